//! What exact counts and floats have in common, so that a method is written once for both.

use std::borrow::Cow;
use std::fmt::Debug;

use dashu_int::UBig;

use super::{Float, FloatSum, limbs};

/// Counts of up to this many bits are kept in a `u128`. The rest is room for one more small factor.
pub(crate) const WORD_BITS: f64 = 120.0;

/// A non-negative weight: an exact count in a machine word or of any size, or a float.
///
/// Machine words wrap, which is harmless in sums and products as long as the final counts fit.
pub(crate) trait Weight: Clone + Debug + Default + Ord + Send + Sync + 'static {
    /// A running sum that stays accurate over any number of terms.
    type Running: Clone + Default + Send;

    const EXACT: bool;

    fn from_u64(value: u64) -> Self;
    fn from_big(value: UBig) -> Self;
    /// `None` where that would pass a rounded figure off as exact.
    fn from_float(_: Float) -> Option<Self> {
        None
    }
    fn as_big(&self) -> Option<Cow<'_, UBig>>;
    fn to_float(&self) -> Float;
    /// The 64-bit words that the value takes, as a measure of time and memory.
    fn words(&self) -> u64 {
        1
    }

    fn plus(&mut self, other: &Self);
    fn times(&self, other: &Self) -> Self;
    /// Division by a non-zero weight that, for counts, leaves no remainder.
    fn over(&self, other: &Self) -> Self;
    fn power(&self, exponent: u64) -> Self;
    fn accumulate(sum: &mut Self::Running, term: &Self);
    fn settle(sum: Self::Running) -> Self;

    /// The share by which a sum exceeds its settled value.
    fn rounding(_: &Self::Running) -> f64 {
        0.0
    }

    /// The same weight in another type. A float is no count, and gives zero.
    #[inline]
    fn cast<V: Weight>(&self) -> V {
        match self.as_big() {
            Some(count) if V::EXACT => V::from_big(count.into_owned()),
            _ => V::from_float(self.to_float()).unwrap_or_default(),
        }
    }

    fn total<'a>(terms: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::Running::default();
        terms.into_iter().for_each(|term| Self::accumulate(&mut sum, term));
        Self::settle(sum)
    }

    fn zero() -> Self {
        Self::default()
    }

    fn one() -> Self {
        Self::from_u64(1)
    }

    fn is_zero(&self) -> bool {
        *self == Self::zero()
    }

    /// `self += a * b`.
    #[inline]
    fn add_product(&mut self, a: &Self, b: &Self) {
        self.plus(&a.times(b));
    }
}

macro_rules! word_weight {
    ($word:ty) => {
        impl Weight for $word {
            type Running = Self;

            const EXACT: bool = true;

            fn from_u64(value: u64) -> Self {
                value.into()
            }

            #[inline]
            fn from_big(value: UBig) -> Self {
                let limbs = limbs::of(&value);
                let limb = |place: usize| u128::from(limbs.get(place).copied().unwrap_or(0));
                (limb(0) | limb(1) << 64) as Self
            }

            fn as_big(&self) -> Option<Cow<'_, UBig>> {
                Some(Cow::Owned((*self).into()))
            }

            fn to_float(&self) -> Float {
                Float::new(*self as f64)
            }

            #[inline(always)]
            fn plus(&mut self, other: &Self) {
                *self = self.wrapping_add(*other);
            }

            #[inline(always)]
            fn times(&self, other: &Self) -> Self {
                self.wrapping_mul(*other)
            }

            fn over(&self, other: &Self) -> Self {
                self / other
            }

            fn power(&self, exponent: u64) -> Self {
                self.wrapping_pow(u32::try_from(exponent).unwrap_or(u32::MAX))
            }

            #[inline(always)]
            fn accumulate(sum: &mut Self, term: &Self) {
                sum.plus(term);
            }

            fn settle(sum: Self) -> Self {
                sum
            }
        }
    };
}

word_weight!(u64);
word_weight!(u128);

impl Weight for UBig {
    type Running = Self;

    const EXACT: bool = true;

    fn from_u64(value: u64) -> Self {
        value.into()
    }

    fn from_big(value: UBig) -> Self {
        value
    }

    fn as_big(&self) -> Option<Cow<'_, UBig>> {
        Some(Cow::Borrowed(self))
    }

    fn to_float(&self) -> Float {
        Float::from_big(self)
    }

    #[inline]
    fn words(&self) -> u64 {
        size_of_val(self.as_words()).div_ceil(8).max(1) as u64
    }

    #[inline]
    fn plus(&mut self, other: &Self) {
        *self += other;
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        self * other
    }

    #[inline]
    fn add_product(&mut self, a: &Self, b: &Self) {
        if !a.is_zero() {
            *self += a * b;
        }
    }

    fn over(&self, other: &Self) -> Self {
        self / other
    }

    /// The caller has checked that the result fits in memory.
    fn power(&self, exponent: u64) -> Self {
        self.pow(usize::try_from(exponent).unwrap_or(usize::MAX))
    }

    #[inline]
    fn accumulate(sum: &mut Self, term: &Self) {
        *sum += term;
    }

    fn settle(sum: Self) -> Self {
        sum
    }
}

impl Weight for Float {
    type Running = FloatSum;

    const EXACT: bool = false;

    fn from_u64(value: u64) -> Self {
        Self::new(value as f64)
    }

    fn from_big(value: UBig) -> Self {
        Self::from_big(&value)
    }

    fn from_float(value: Float) -> Option<Self> {
        Some(value)
    }

    fn as_big(&self) -> Option<Cow<'_, UBig>> {
        None
    }

    fn to_float(&self) -> Float {
        *self
    }

    #[inline(always)]
    fn plus(&mut self, other: &Self) {
        *self += *other;
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        *self * *other
    }

    fn over(&self, other: &Self) -> Self {
        *self / *other
    }

    fn power(&self, exponent: u64) -> Self {
        self.pow(exponent)
    }

    #[inline(always)]
    fn accumulate(sum: &mut FloatSum, term: &Self) {
        sum.add(*term);
    }

    fn settle(sum: FloatSum) -> Self {
        sum.value()
    }

    fn rounding(sum: &FloatSum) -> f64 {
        sum.rounding()
    }
}
