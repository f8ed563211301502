//! Counts that are a little too large for a `u128`, kept without an allocation.

use std::borrow::Cow;

use dashu_int::UBig;

use super::{Float, Weight, limbs};

/// It wraps as a machine word does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FourWords {
    high: u128,
    low: u128,
}

impl FourWords {
    /// The rest is room for the rounding of an estimate.
    pub(crate) const BITS: f64 = 255.0;

    fn big(self) -> UBig {
        if self.high == 0 { self.low.into() } else { UBig::from(self.high) << 128 | self.low }
    }
}

impl Weight for FourWords {
    type Running = Self;

    const EXACT: bool = true;

    fn from_u64(value: u64) -> Self {
        Self { high: 0, low: value.into() }
    }

    fn from_big(value: UBig) -> Self {
        let limbs = limbs::of(&value);
        let limb = |place: usize| u128::from(limbs.get(place).copied().unwrap_or(0));
        Self { high: limb(2) | limb(3) << 64, low: limb(0) | limb(1) << 64 }
    }

    fn as_big(&self) -> Option<Cow<'_, UBig>> {
        Some(Cow::Owned(self.big()))
    }

    fn to_float(&self) -> Float {
        Float::from_big(&self.big())
    }

    #[inline(always)]
    fn plus(&mut self, other: &Self) {
        let (low, carry) = self.low.overflowing_add(other.low);
        *self = Self { high: self.high.wrapping_add(other.high).wrapping_add(carry.into()), low };
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        let (low, carry) = self.low.carrying_mul(other.low, 0);
        let cross =
            self.high.wrapping_mul(other.low).wrapping_add(self.low.wrapping_mul(other.high));
        Self { high: carry.wrapping_add(cross), low }
    }

    fn over(&self, other: &Self) -> Self {
        Self::from_big(self.big() / other.big())
    }

    fn power(&self, exponent: u64) -> Self {
        Self::from_big(self.big().power(exponent))
    }

    fn accumulate(sum: &mut Self, term: &Self) {
        sum.plus(term);
    }

    fn settle(sum: Self) -> Self {
        sum
    }
}
