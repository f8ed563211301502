//! A running sum of floats whose error does not grow with the number of terms.

use super::banded::DOWN;
use super::{Double, Float};

/// A compensated sum: `sum * 2^(512 * band)`, with the rounding errors gathered in `sum.lo`.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct FloatSum {
    sum: Double,
    band: i64,
}

impl FloatSum {
    #[inline(always)]
    pub(crate) fn add(&mut self, term: Float) {
        let (mut mantissa, band) = term.banded();
        if band != self.band {
            if term.is_zero() {
                return;
            }
            if band > self.band || self.sum.hi == 0.0 {
                self.move_to(band);
            }
            mantissa = term.mantissa_in(self.band);
        }
        let next = Double::sum(self.sum.hi, mantissa);
        self.sum = Double { hi: next.hi, lo: self.sum.lo + next.lo };
    }

    fn move_to(&mut self, band: i64) {
        let adjacent = band.checked_sub(self.band) == Some(1);
        self.sum = self.sum.scaled(if adjacent { DOWN } else { 0.0 });
        self.band = band;
    }

    #[inline(always)]
    pub(crate) fn value(&self) -> Float {
        Float::in_band(self.sum.hi + self.sum.lo, self.band)
    }

    /// The share by which the sum exceeds its [`value`](Self::value).
    pub(crate) fn rounding(&self) -> f64 {
        let sum = Double::sum(self.sum.hi, self.sum.lo);
        if sum.lo == 0.0 { 0.0 } else { sum.lo / sum.hi }
    }
}

impl std::iter::Sum for Float {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        let mut sum = FloatSum::default();
        terms.for_each(|term| sum.add(term));
        sum.value()
    }
}
