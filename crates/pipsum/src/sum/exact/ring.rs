//! What whole numbers and residues have in common, so that a method is written once for both.

use dashu_int::IBig;

use super::exclusion::{BinomialSource, Numerator};
use super::residues::PrimePower;
use crate::context::Context;
use crate::error::Result;

pub(crate) trait Ring {
    type Number: Clone;

    fn number(&self, value: &IBig) -> Self::Number;
    fn small(&self, value: i128) -> Self::Number;
    fn add(&self, sum: &mut Self::Number, term: &Self::Number);
    fn scale(&self, value: &mut Self::Number, factor: i128);
    fn times(&self, a: &Self::Number, b: &Self::Number) -> Self::Number;
    fn power(&self, base: &Self::Number, exponent: u64) -> Self::Number;
    /// Makes invertible numbers ready for [`divide`](Self::divide); many at once are cheaper.
    fn divisors(&self, values: Vec<Self::Number>) -> Vec<Self::Number>;
    /// A division that leaves no remainder.
    fn divide(&self, value: &mut Self::Number, divisor: &Self::Number);
    /// The 64-bit words of a value that would have this many bits as a whole number.
    fn words(&self, bits: f64) -> u64;

    /// The coefficient of `z^target` in `(1 - z^length)^count / (1 - z)^(order + 1)`, which is
    /// `Σ_j (-1)^j C(count, j) C(target - j * length + order, order)`.
    fn alternating_sum(
        &self,
        factor: Numerator,
        order: u128,
        target: u128,
        binomials: BinomialSource,
        ctx: &Context,
    ) -> Result<Self::Number>;

    fn divisor(&self, value: Self::Number) -> Self::Number {
        self.divisors(vec![value]).swap_remove(0)
    }
}

/// Which ring a method is costed for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NumberSystem {
    Whole,
    Modulo(PrimePower),
}

impl NumberSystem {
    /// The 64-bit words of a number that has this many bits in full.
    pub(super) fn words(self, bits: f64) -> f64 {
        if self == Self::Whole { bits / 64.0 + 1.0 } else { 1.0 }
    }

    /// Whether every number from 1 to `top` can be divided by.
    pub(super) fn divides_up_to(self, top: u128) -> bool {
        !matches!(self, Self::Modulo(PrimePower { prime, .. }) if u128::from(prime) <= top)
    }
}
