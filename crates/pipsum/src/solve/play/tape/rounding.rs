//! A proved bound on what doubles lose as tapes are replayed.
//!
//! After `n` roundings on any way to a result, a sum of terms of one sign is off by at most `n ε` of
//! itself, and a maximum adds nothing to that. Where signs are mixed, it is `n ε` of the largest term,
//! times the most that a result is multiplied by.

use super::steps::Tape;
use crate::number::Figure;

/// What a float promises, as a share of its size, unless it states a bound.
const PROMISED: f64 = 1e-12;

/// Past this share of the largest term, the machine's 30 digits are worth their time.
const LOOSEST: f64 = 1e-10;

/// The most that one rounding loses, with a little to spare for the products of such errors.
const EPSILON: f64 = 0.51 * f64::EPSILON;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Rounding {
    count: f64,
    /// The logarithm of the gain.
    growth: f64,
    largest: f64,
    largest_square: f64,
    is_mixed: bool,
}

impl Rounding {
    pub(super) fn of(tape: &Tape) -> Self {
        Self {
            count: tape.roundings,
            growth: tape.gain.ln(),
            is_mixed: tape.may_negate,
            ..Self::default()
        }
    }

    pub(super) fn meet_means(&mut self, [low, high]: [f64; 2]) {
        self.largest = self.largest.max(high).max(-low);
        self.is_mixed |= low < 0.0;
    }

    pub(super) fn meet_square(&mut self, square: f64) {
        self.largest_square = self.largest_square.max(square);
    }

    /// For states of one layer.
    pub(super) fn beside(self, other: Self) -> Self {
        Self {
            count: self.count.max(other.count),
            growth: self.growth.max(other.growth),
            largest: self.largest.max(other.largest),
            largest_square: self.largest_square.max(other.largest_square),
            is_mixed: self.is_mixed || other.is_mixed,
        }
    }

    /// With one more layer.
    pub(super) fn then(self, next: Self) -> Self {
        Self {
            count: self.count + next.count,
            growth: self.growth + next.growth,
            ..self.beside(next)
        }
    }

    /// The size of the terms that may cancel.
    pub(super) fn cancelling(&self) -> f64 {
        if self.is_mixed { self.largest } else { 0.0 }
    }

    /// Whether the bounds are worth stating.
    pub(super) fn is_tight(&self) -> bool {
        let growth = if self.is_mixed { 2.0 * self.growth } else { 0.0 };
        (self.largest + self.largest_square).is_finite()
            && self.count * EPSILON * growth.exp() < LOOSEST
    }

    fn error(&self, mean: f64) -> f64 {
        self.count * EPSILON * mean.abs().max(self.cancelling() * self.growth.exp())
    }

    pub(super) fn mean(&self, mean: f64, added: f64) -> Figure {
        figure(mean + added, self.error(mean) + EPSILON * added.abs())
    }

    /// A square takes up to three times the roundings of a mean.
    pub(super) fn variance(&self, [mean, square]: [f64; 2]) -> Figure {
        let cancelling =
            if self.is_mixed { self.largest_square * (2.0 * self.growth).exp() } else { 0.0 };
        let error = 3.0 * (self.count + 1.0) * EPSILON * square.max(cancelling);
        figure((square - mean * mean).max(0.0), error + 2.0 * mean.abs() * self.error(mean))
    }
}

fn figure(value: f64, error: f64) -> Figure {
    if error <= PROMISED * value.abs() {
        Figure::float(value)
    } else {
        Figure::bounded(value, error)
    }
}
