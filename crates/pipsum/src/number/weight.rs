//! What exact counts and floats have in common, so that a method is written once for both.

use std::fmt::Debug;

use dashu_int::UBig;

use super::{Float, FloatSum};

/// A non-negative weight: an exact count, or a float.
pub(crate) trait Weight: Clone + Debug + Default + Ord + Send + Sync + 'static {
    /// A running sum that stays accurate over any number of terms.
    type Running: Clone + Default + Send;

    const EXACT: bool;

    fn from_u64(value: u64) -> Self;
    fn from_big(value: UBig) -> Self;
    /// `None` where that would pass a rounded figure off as exact.
    fn from_float(value: Float) -> Option<Self>;
    fn as_big(&self) -> Option<&UBig>;
    fn to_float(&self) -> Float;
    /// The 64-bit words that the value takes, as a measure of time and memory.
    fn words(&self) -> u64;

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

impl Weight for UBig {
    type Running = Self;

    const EXACT: bool = true;

    fn from_u64(value: u64) -> Self {
        value.into()
    }

    fn from_big(value: UBig) -> Self {
        value
    }

    fn from_float(_: Float) -> Option<Self> {
        None
    }

    fn as_big(&self) -> Option<&UBig> {
        Some(self)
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

    fn as_big(&self) -> Option<&UBig> {
        None
    }

    fn to_float(&self) -> Float {
        *self
    }

    fn words(&self) -> u64 {
        1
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
