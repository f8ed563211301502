//! Exponential tilting in plain doubles: the saddle point, and the bounds that follow from it.
//!
//! Tilting by `θ` multiplies the weight of the total `t` by `e^(θt)`. Nothing here enters an answer
//! except as an error bound: any tilt gives the same coefficient, and a good one gives it cheaply.

use std::f64::consts::LN_2;

use super::series::{PowerSeries, SeriesDice, SeriesFaces, WeightedFace};
use crate::number::Float;

/// A tilted distribution. The mean is `centre + offset`, so that it stays sharp beside a deviation
/// that is far smaller than itself.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tilted {
    centre: i128,
    offset: f64,
    pub(crate) variance: f64,
    ln_mass: f64,
    /// The size of the terms of `ln_mass`, which bounds its rounding error.
    ln_terms: f64,
}

impl Tilted {
    /// How far the mean lies above `total`.
    pub(crate) fn above(&self, total: i128) -> f64 {
        (self.centre - total) as f64 + self.offset
    }

    fn plus(self, die: Self, count: u128, step: u128) -> Self {
        let (times, size) = (count as f64, step as f64);
        Self {
            centre: self.centre + die.centre * (count * step) as i128,
            offset: self.offset + die.offset * times * size,
            variance: self.variance + die.variance * times * size * size,
            ln_mass: self.ln_mass + die.ln_mass * times,
            ln_terms: self.ln_terms + (die.ln_terms + 1.0) * times,
        }
    }

    /// Weights `e^(-decay * k)` for every `k` from 0 up.
    fn pole(decay: f64) -> Self {
        let offset = 1.0 / decay.exp_m1();
        let ln_mass = offset.ln_1p();
        Self { centre: 0, offset, variance: offset * (1.0 + offset), ln_mass, ln_terms: ln_mass }
    }

    pub(super) fn even(sides: u128, theta: f64) -> Self {
        let (size, decay) = (sides as f64, theta.abs().max(1e-100));
        // The mean and variance of a pole, less the `1/x` and `1/x²` that would cancel.
        let regular = |x: f64| {
            let y = x * x;
            if x < 0.1 {
                let odd = 1.0 / 12.0 - y * (1.0 / 720.0 - y * (1.0 / 30240.0 - y / 1_209_600.0));
                (x * odd - 0.5, y * (1.0 / 240.0 - y / 6048.0) - 1.0 / 12.0)
            } else {
                let mean = 1.0 / x.exp_m1();
                (mean - 1.0 / x, mean * (1.0 + mean) - 1.0 / y)
            }
        };
        let plain = |x: f64| (1.0 / x.exp_m1(), 0.25 / (0.5 * x).sinh().powi(2));
        let part = |x: f64| if decay < 1.0 { regular(x) } else { plain(x) };
        let (near, far) = (part(decay), part(size * decay));
        let (offset, variance) = (near.0 - size * far.0, (near.1 - size * size * far.1).max(0.0));
        let ln_mass = ((-size * decay).exp_m1() / (-decay).exp_m1()).ln();
        if theta <= 0.0 {
            return Self { centre: 0, offset, variance, ln_mass, ln_terms: ln_mass };
        }
        let ln_mass = ln_mass + theta * (size - 1.0);
        Self { centre: sides as i128 - 1, offset: -offset, variance, ln_mass, ln_terms: ln_mass }
    }

    /// Also gives the chance of each face. The centre is the likeliest face.
    pub(crate) fn weighted(faces: &[WeightedFace], theta: f64) -> (Self, Vec<f64>) {
        let ln_tilted = |face: &WeightedFace| face.ln_weight + theta * face.place as f64;
        let Some(top) = faces.iter().max_by(|a, b| ln_tilted(a).total_cmp(&ln_tilted(b))) else {
            return Default::default();
        };
        let centre = top.place as i128;
        let distance = |face: &WeightedFace| (face.place as i128 - centre) as f64;
        let share =
            |face: &WeightedFace| (face.ln_weight - top.ln_weight + theta * distance(face)).exp();
        let mut chances: Vec<f64> = faces.iter().map(share).collect();
        let mass: f64 = chances.iter().sum();
        chances.iter_mut().for_each(|chance| *chance /= mass);
        let rows = || faces.iter().map(distance).zip(&chances);
        let offset: f64 = rows().map(|(x, chance)| x * chance).sum();
        let variance = rows().map(|(x, chance)| (x - offset).powi(2) * chance).sum();
        let ln_terms = top.ln_weight.abs() + (theta * centre as f64).abs() + faces.len() as f64;
        (Self { centre, offset, variance, ln_mass: ln_tilted(top) + mass.ln(), ln_terms }, chances)
    }
}

impl SeriesDice {
    pub(crate) fn tilted(&self, theta: f64) -> Tilted {
        Tilted::default().plus(self.one_tilted(theta), self.count, self.step)
    }

    fn one_tilted(&self, theta: f64) -> Tilted {
        let theta = theta * self.step as f64;
        match &self.faces {
            SeriesFaces::Even(sides) => Tilted::even(*sides, theta),
            SeriesFaces::Weighted(faces) => Tilted::weighted(faces, theta).0,
        }
    }
}

/// The tilt, below zero, that brings the mean close to the target.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Saddle {
    pub(crate) theta: f64,
    pub(crate) tilted: Tilted,
}

impl Saddle {
    /// About how many totals share the tilted chance.
    pub(super) fn breadth(&self) -> f64 {
        1.0 + 2.5 * self.tilted.variance.sqrt()
    }
}

impl PowerSeries {
    /// The dice alone, without the poles.
    pub(super) fn dice_tilted(&self, theta: f64) -> Tilted {
        let add = |sum: Tilted, dice: &SeriesDice| {
            sum.plus(dice.one_tilted(theta), dice.count, dice.step)
        };
        self.dice.iter().fold(Tilted::default(), add)
    }

    fn tilted(&self, theta: f64) -> Tilted {
        let dice = self.dice_tilted(theta);
        let pole = || Tilted::pole(-theta * self.pole_step as f64);
        if self.poles == 0 { dice } else { dice.plus(pole(), self.poles, self.pole_step) }
    }

    /// By more than rounding, so that this never holds for the mirror image too.
    pub(super) fn is_above_mean(&self) -> bool {
        let plain = self.dice_tilted(0.0);
        plain.above(self.target) < -1e-4 * plain.variance.sqrt()
    }

    /// Whether only the mirror image has its saddle point below zero.
    pub(super) fn needs_mirror(&self) -> bool {
        self.poles == 0 && self.is_above_mean()
    }

    /// The tilt nearest to none that the formulas allow.
    pub(super) fn untilted(&self) -> Saddle {
        let theta = -1e-3 / (self.span() + 1) as f64;
        Saddle { theta, tilted: self.tilted(theta) }
    }

    /// Newton's method on the logarithm of the mean, inside a bracket.
    pub(super) fn saddle(&self) -> Saddle {
        let aim = (self.target as f64).max(1e-3);
        let step = self.pole_step as f64;
        let least = (1e-3 / (self.span() as f64 + aim + 1.0))
            .max((self.poles as f64 * step / aim).ln_1p() / step);
        let (mut low, mut high, mut decay) = (least, f64::INFINITY, least);
        let mut tilted = self.tilted(-decay);
        for _ in 0..200 {
            let excess = tilted.above(self.target);
            if excess.abs() <= 0.01 + 0.05 * tilted.variance.sqrt() {
                break;
            }
            *(if excess > 0.0 { &mut low } else { &mut high }) = decay;
            if high <= low * (1.0 + 1e-15) {
                break;
            }
            let newton = decay + (excess / aim).ln_1p() * (aim + excess) / tilted.variance;
            decay = if low < newton && newton < high.min(1e3 * low + 50.0) {
                newton
            } else if high.is_finite() {
                (low * high).sqrt()
            } else {
                4.0 * low + 1.0
            };
            tilted = self.tilted(-decay);
        }
        Saddle { theta: -decay, tilted }
    }

    /// A pole's long tail forces many nodes on the rule. A steeper tilt shortens it, and loses a
    /// digit or so.
    pub(super) fn steeper_than(&self, saddle: &Saddle) -> Saddle {
        let steepness = -saddle.theta * self.dice_tilted(saddle.theta).variance.sqrt();
        if self.poles == 0 || !(0.5..2.5).contains(&steepness) {
            return *saddle;
        }
        let theta = saddle.theta * (2.5 / steepness).min(2.5);
        Saddle { theta, tilted: self.tilted(theta) }
    }

    /// Chernoff's bound: the coefficient is at most `series(z) / z^target`. Its logarithm is a
    /// concave function of the counts and the target.
    pub(crate) fn ln_bound(&self) -> f64 {
        if self.is_out_of_range() {
            f64::NEG_INFINITY
        } else if self.needs_mirror() {
            let mirrored = self.mirrored();
            mirrored.ln_bound_at(&mirrored.saddle())
        } else {
            self.ln_bound_at(&self.saddle())
        }
    }

    pub(super) fn ln_bound_at(&self, saddle: &Saddle) -> f64 {
        let (scale, shift) = (self.scale.ceiling().ln(), -saddle.theta * self.target as f64);
        let rounding = 4e-15 * (saddle.tilted.ln_terms + scale.abs() + shift);
        scale + saddle.tilted.ln_mass + shift + rounding
    }

    /// The totals beyond which, on either side, the tilted chance is at most `e^-depth`.
    pub(super) fn bulk(&self, saddle: &Saddle, depth: f64) -> (i128, i128) {
        let top = if self.poles == 0 { self.span() } else { i128::MAX };
        let below = self.reach(saddle, depth, -1.0).min(self.target);
        let above = self.reach(saddle, depth, 1.0).min(top - self.target);
        (self.target - below, self.target + above)
    }

    /// Chernoff's bound again: `ln P(T > t) <= ∫ (mean(θ + x) - t) dx` from 0 to any `λ`. The mean
    /// rises with the tilt, so its values at the right ends of three parts bound the integral.
    fn reach(&self, saddle: &Saddle, depth: f64, side: f64) -> i128 {
        let mut lambda = ((1.5 * depth / saddle.tilted.variance).sqrt()).min(depth);
        if self.poles > 0 && side > 0.0 {
            lambda = lambda.min(-0.8 * saddle.theta);
        }
        let mut best = 1e30;
        while depth / lambda < best {
            let mean = |part: f64| self.tilted(saddle.theta + side * lambda * part / 3.0);
            let distance = [1.0, 2.0, 3.0].map(|part| side * mean(part).above(self.target));
            best = f64::min(best, distance.iter().sum::<f64>() / 3.0 + depth / lambda);
            lambda /= 2.0;
        }
        (best * 1.001).max(0.0) as i128 + 1
    }
}

/// `e^x` at any size.
pub(crate) fn exp(x: f64) -> Float {
    if x == f64::NEG_INFINITY {
        return Float::ZERO;
    }
    let twos = x / LN_2;
    Float::scaled((twos - twos.floor()).exp2(), twos.floor() as i128)
}
