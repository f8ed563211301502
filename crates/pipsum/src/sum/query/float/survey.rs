//! Which nodes of the trapezoid rule matter, found by branch and bound around the whole circle.
//!
//! Gappy dice and mixed steps give the characteristic function `φ` further peaks, anywhere. An arc
//! is left out only when an upper bound on `|φ|` over all of it says so, and that bound is added to
//! the error.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use super::circle::{Complex, Turn};
use super::series::{Dice, Face, Faces, Series};
use super::tilt::{Saddle, Tilted};
use crate::context::Context;
use crate::error::Result;

/// The nodes to evaluate, and bounds on all that they leave out.
#[derive(Debug)]
pub(crate) struct Survey {
    /// The circle is cut into `2^bits` parts. Only its upper half is listed.
    pub(super) bits: u32,
    pub(super) runs: Vec<RangeInclusive<u128>>,
    pub(crate) nodes: u64,
    /// The rule adds up totals that are `2^bits` apart, so it serves those with no such twin here.
    pub(super) bulk: (i128, i128),
    /// What aliasing and the nodes left out can add to a tilted chance.
    pub(super) error: f64,
    /// The error in a tilted chance that was aimed for.
    pub(super) allowance: f64,
}

/// The totals that a rule must be good for.
#[derive(Debug, Clone, Copy)]
pub(super) enum Serves {
    Target,
    Bulk,
}

impl Survey {
    /// `None` if more than `most` nodes matter, or as many arcs have to be looked at. Also gives the
    /// number of arcs that were.
    pub(super) fn new(
        series: &Series,
        saddle: &Saddle,
        serves: Serves,
        tolerance: f64,
        most: u64,
        ctx: &Context,
    ) -> Result<(Option<Self>, u64)> {
        let allowance = tolerance / (1.0 + 2.5 * saddle.tilted.variance.sqrt());
        let bulk = series.bulk(saddle, (16.0 / allowance).ln());
        let reach = match serves {
            Serves::Target => (series.target - bulk.0).max(bulk.1 - series.target),
            Serves::Bulk => bulk.1 - bulk.0,
        };
        let bits = reach.max(1).ilog2() + 1;
        let (half, unit) = (1u128 << (bits - 1), 1u128 << (128 - bits));
        let envelope = Envelope::new(series, saddle.theta);
        let share = |first: u128, last: u128| {
            let ln_size = envelope.ln_bound(Turn(first * unit), Turn((last - first) * unit));
            ln_size.exp() * (last - first + 1) as f64 / half as f64
        };
        let matters = |node: u128| node <= half && share(node, node) > allowance / 64.0;
        if matters(u128::from(most) + 1) && matters(u128::from(most) * 7 / 5 + 2) {
            return Ok((None, 2));
        }
        let error = allowance / 4.0;
        let mut survey = Self { bits, runs: Vec::new(), nodes: 0, bulk, error, allowance };
        let (mut arcs, mut dropped, mut visited) = (vec![(1, half)], 0.0, 0);
        let mut memory = ctx.reserve(0)?;
        while let Some((first, last)) = arcs.pop() {
            ctx.tick(40 * series.size() as u64)?;
            visited += 1;
            let share = share(first, last);
            if share <= allowance / (32.0 + 4.0 * dropped) {
                survey.error += share;
                dropped += 1.0;
            } else if last - first < 4 + u128::from(survey.nodes.min(1024) / 16) {
                survey.nodes += (last - first + 1) as u64;
                memory.grow(64)?;
                survey.runs.push(first..=last);
            } else {
                let middle = first.midpoint(last).min(2 * first + 6);
                arcs.extend([(middle + 1, last), (first, middle)]);
            }
            if survey.nodes.max(visited) > most {
                return Ok((None, visited));
            }
        }
        Ok((Some(survey), visited))
    }
}

/// Upper bounds on `|φ|` over arcs.
struct Envelope<'a> {
    /// Each die's count and step, and its outline.
    dice: Vec<(f64, u128, Outline<'a>)>,
}

enum Outline<'a> {
    /// `|φ|² = (1 + far * sin²(π * sides * t)) / (1 + near * sin²(πt))`, at `t` turns.
    Even {
        sides: f64,
        near: f64,
        far: f64,
        variance: f64,
    },
    Weighted(Profile<'a>),
}

struct Profile<'a> {
    faces: &'a [Face],
    chances: Vec<f64>,
    likeliest: i128,
    deviation: f64,
    /// The sum of the changes in chance from each place to the next.
    variation: f64,
    /// The distance between two of the likeliest faces, and four times their chances' product.
    pairs: Vec<(u128, f64)>,
}

impl<'a> Envelope<'a> {
    fn new(series: &'a Series, theta: f64) -> Self {
        let sharpness = |x: f64| (0.5 * x).sinh().powi(-2);
        let outline = |dice: &'a Dice| {
            let theta = theta * dice.step as f64;
            let outline = match &dice.faces {
                &Faces::Even(sides) => Outline::Even {
                    sides: sides as f64,
                    near: sharpness(theta),
                    far: sharpness(theta * sides as f64),
                    variance: Tilted::even(sides, theta).variance,
                },
                Faces::Weighted(faces) => Outline::Weighted(Profile::new(faces, theta)),
            };
            (dice.count as f64, dice.step, outline)
        };
        let mut dice: Vec<_> = series.dice.iter().map(outline).collect();
        let pole = Outline::Even { sides: 1e60, near: sharpness(theta), far: 0.0, variance: 0.0 };
        dice.extend((series.poles > 0).then_some((series.poles as f64, 1, pole)));
        Self { dice }
    }

    fn ln_bound(&self, start: Turn, width: Turn) -> f64 {
        let ln_square = |step: u128, outline: &Outline| match outline {
            &Outline::Even { sides, near, far, variance } => {
                // `|φ|` falls until `sides * t` is a half, and after that the sine is at most 1.
                let turns = start.clearance(width, step);
                let wave = if sides * turns < 0.5 { sine_squared(sides * turns) } else { 1.0 };
                if sides * turns < 0.02 {
                    // The quotient would cancel. `1 - |φ|² = 2 E sin²(π t (X - X'))` is at least:
                    return -4.0 * variance * wave / (sides * sides);
                }
                let (above, below) = (far * wave, near * sine_squared(turns));
                if below < 1.0 {
                    ((above - below) / (1.0 + below)).ln_1p()
                } else {
                    ((1.0 + above) / (1.0 + below)).ln()
                }
            }
            Outline::Weighted(profile) => profile.ln_square(start, width, step),
        };
        let each = self.dice.iter().map(|(count, step, outline)| count * ln_square(*step, outline));
        // A little under a half, which more than covers the rounding.
        0.499 * each.sum::<f64>()
    }
}

impl<'a> Profile<'a> {
    fn new(faces: &'a [Face], theta: f64) -> Self {
        const PAIRED_FACES: usize = 7;
        let (tilted, chances) = Tilted::weighted(faces, theta);
        let mut ranked: Vec<_> = faces.iter().map(|face| face.place).zip(chances.clone()).collect();
        let overlap = |pair: &[(u128, f64)]| {
            if pair[1].0 - pair[0].0 == 1 { pair[0].1.min(pair[1].1) } else { 0.0 }
        };
        let variation = 2.0 * (1.0 - ranked.windows(2).map(overlap).sum::<f64>()) + 1e-9;
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.truncate(PAIRED_FACES);
        let pairs = (0..ranked.len())
            .flat_map(|i| ranked[..i].iter().zip(std::iter::repeat(ranked[i])))
            .map(|(a, b)| (a.0.abs_diff(b.0), 4.0 * a.1 * b.1))
            .collect();
        let likeliest = ranked.first().map_or(0, |face| face.0 as i128);
        Self { faces, chances, likeliest, deviation: tilted.variance.sqrt(), variation, pairs }
    }

    /// The best of three bounds. The loss `1 - |φ|²` is a sum over pairs of faces; its square root
    /// changes no faster than the deviation; and by parts, `|φ| <= variation / |2 sin πt|`.
    fn ln_square(&self, start: Turn, width: Turn, step: u128) -> f64 {
        let pair = |&(distance, weight): &(u128, f64)| {
            weight * sine_squared(start.clearance(width, distance * step))
        };
        let mut loss: f64 = self.pairs.iter().map(pair).sum();
        let drift = self.deviation * step as f64 * width.radians() / 2.0;
        if drift < 1.0 {
            let middle = Turn(start.0 + width.0 / 2).times(step as i128);
            let term = |(face, &chance): (&Face, &f64)| {
                let angle = middle.times(face.place as i128 - self.likeliest);
                angle.chord::<f64>() * Complex::real(chance)
            };
            let terms = self.faces.iter().zip(&self.chances).map(term);
            let excess = terms.fold(Complex::real(0.0), |sum, term| sum + term);
            let at_middle = (-2.0 * excess.re - excess.size().powi(2)).max(0.0);
            loss = loss.max((at_middle.sqrt() - drift).max(0.0).powi(2));
        }
        let by_parts = self.variation.powi(2) / (4.0 * sine_squared(start.clearance(width, step)));
        (-loss * (1.0 - 1e-9)).ln_1p().min(by_parts.ln())
    }
}

fn sine_squared(turns: f64) -> f64 {
    (PI * turns).sin().powi(2)
}
