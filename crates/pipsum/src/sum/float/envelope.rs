//! Upper bounds on the size of a tilted characteristic function `φ` over arcs of the circle.

use std::f64::consts::PI;

use super::circle::{Complex, Turn};
use super::series::{PowerSeries, SeriesDice, SeriesFaces, WeightedFace};
use super::tilt::Tilted;

pub(super) struct Envelope<'a> {
    parts: Vec<GroupBound<'a>>,
}

struct GroupBound<'a> {
    count: f64,
    step: u128,
    width: f64,
    outline: DieBound<'a>,
}

enum DieBound<'a> {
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
    faces: &'a [WeightedFace],
    chances: Vec<f64>,
    likeliest: i128,
    deviation: f64,
    /// The sum of the changes in chance from each place to the next.
    variation: f64,
    /// The distance between two of the likeliest faces, and four times their chances' product.
    pairs: Vec<(u128, f64)>,
}

impl<'a> Envelope<'a> {
    pub(super) fn new(series: &'a PowerSeries, theta: f64) -> Self {
        let mut envelope = Self::of_dice(series, theta);
        if series.poles > 0 {
            let (count, step) = (series.poles as f64, series.pole_step);
            let near = sharpness(theta * step as f64);
            let outline = DieBound::Even { sides: 1e60, near, far: 0.0, variance: 0.0 };
            envelope.parts.push(GroupBound { count, step, width: f64::INFINITY, outline });
        }
        envelope
    }

    pub(super) fn of_dice(series: &'a PowerSeries, theta: f64) -> Self {
        let part = |dice: &'a SeriesDice| {
            let theta = theta * dice.step as f64;
            let outline = match &dice.faces {
                &SeriesFaces::Even(sides) => DieBound::Even {
                    sides: sides as f64,
                    near: sharpness(theta),
                    far: sharpness(theta * sides as f64),
                    variance: Tilted::even(sides, theta).variance,
                },
                SeriesFaces::Weighted(faces) => DieBound::Weighted(Profile::new(faces, theta)),
            };
            GroupBound {
                count: dice.count as f64,
                step: dice.step,
                width: dice.width() as f64,
                outline,
            }
        };
        Self { parts: series.dice.iter().map(part).collect() }
    }

    pub(super) fn ln_bound(&self, start: Turn, width: Turn) -> f64 {
        self.parts.iter().map(|part| part.count * part.ln_bound(start, width)).sum()
    }

    /// The same for all complex angles within `distance` of the arc, which times the width of any
    /// die must be at most a half.
    pub(super) fn ln_bound_near(&self, start: Turn, width: Turn, distance: f64) -> f64 {
        let each = self.parts.iter().map(|part| {
            let change = 2.0 * distance * part.width;
            let ln_size = part.ln_bound(start, width).max(change.ln());
            part.count * (ln_size + (change / ln_size.exp()).ln_1p())
        });
        each.sum()
    }
}

impl GroupBound<'_> {
    /// For one die.
    fn ln_bound(&self, start: Turn, width: Turn) -> f64 {
        let ln_square = match &self.outline {
            &DieBound::Even { sides, near, far, variance } => {
                // `|φ|` falls until `sides * t` is a half, and after that the sine is at most 1.
                let turns = start.clearance(width, self.step);
                let wave = if sides * turns < 0.5 { sine_squared(sides * turns) } else { 1.0 };
                let (above, below) = (far * wave, near * sine_squared(turns));
                if sides * turns < 0.02 {
                    // The quotient would cancel. `1 - |φ|² = 2 E sin²(π t (X - X'))` is at least:
                    -4.0 * variance * wave / (sides * sides)
                } else if below < 1.0 {
                    ((above - below) / (1.0 + below)).ln_1p()
                } else {
                    ((1.0 + above) / (1.0 + below)).ln()
                }
            }
            DieBound::Weighted(profile) => profile.ln_square(start, width, self.step),
        };
        // A little under a half, which more than covers the rounding.
        0.499 * ln_square
    }
}

impl<'a> Profile<'a> {
    fn new(faces: &'a [WeightedFace], theta: f64) -> Self {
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
            let term = |(face, &chance): (&WeightedFace, &f64)| {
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

fn sharpness(theta: f64) -> f64 {
    (0.5 * theta).sinh().powi(-2)
}

fn sine_squared(turns: f64) -> f64 {
    (PI * turns).sin().powi(2)
}
