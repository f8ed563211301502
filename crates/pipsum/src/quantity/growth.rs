//! How heavy the tail of a total can be, which bounds what its unlisted part adds to a mean.

use super::Range;
use crate::number::Mass;

/// For every `p >= 1`, the total has `E[|X|^p]^(1/p) <= scale * p^degree`. The rules below follow
/// from the inequalities of Minkowski and Hölder, so they hold for dependent totals too.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Growth {
    scale: f64,
    degree: f64,
}

impl Growth {
    pub(crate) const UNKNOWN: Self = Self::at_most(f64::INFINITY);

    pub(crate) const fn at_most(size: f64) -> Self {
        Self { scale: size, degree: 0.0 }
    }

    /// The number of tries up to the first success, if each has at least the chance `1 / odds`.
    pub(crate) fn tries(odds: Self) -> Self {
        odds.times(Self { scale: 2.0, degree: 1.0 })
    }

    /// The better of this and what a finite range gives.
    pub(super) fn within(self, range: Range) -> Self {
        if range.ends().is_some() { Self::at_most(range.size()) } else { self }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self { scale: self.scale + other.scale, degree: self.degree.max(other.degree) }
    }

    pub(crate) fn either(self, other: Self) -> Self {
        Self { scale: self.scale.max(other.scale), degree: self.degree.max(other.degree) }
    }

    /// A product, or the sum of a number of rolls.
    pub(crate) fn times(self, other: Self) -> Self {
        if self.scale == 0.0 || other.scale == 0.0 {
            return Self::at_most(0.0);
        }
        let degree = self.degree + other.degree;
        let doubling = if self.degree.min(other.degree) > 0.0 { degree.exp2() } else { 1.0 };
        Self { scale: self.scale * other.scale * doubling, degree }
    }

    /// Any power from 0 to `exponent`.
    pub(super) fn power(self, exponent: f64) -> Self {
        let exponent = exponent.max(1.0);
        let degree = self.degree * exponent;
        Self { scale: 1.0 + self.scale.powf(exponent) * exponent.powf(degree), degree }
    }

    /// Given an event of this chance. At `p >= ln(1 / chance)` that costs a factor of `e`.
    pub(crate) fn given(self, chance: &Mass) -> Self {
        let rarity = (-chance.to_float().ln()).max(1.0);
        Self { scale: self.scale * 3.0 * rarity.powf(self.degree), ..self }
    }

    pub(crate) fn norm(self, p: f64) -> f64 {
        self.scale * p.powf(self.degree)
    }
}
