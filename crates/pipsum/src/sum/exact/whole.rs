//! Counting in whole numbers.

use dashu_int::{IBig, UBig};

use super::exclusion::{BinomialSource, Numerator};
use super::ring::Ring;
use super::splitting;
use crate::context::Context;
use crate::error::Result;
use crate::sum::costs::multiplication;

pub(crate) struct Whole;

impl Ring for Whole {
    type Number = IBig;

    fn number(&self, value: &IBig) -> IBig {
        value.clone()
    }

    fn small(&self, value: i128) -> IBig {
        value.into()
    }

    fn add(&self, sum: &mut IBig, term: &IBig) {
        *sum += term;
    }

    fn scale(&self, value: &mut IBig, factor: i128) {
        *value *= factor;
    }

    fn times(&self, a: &IBig, b: &IBig) -> IBig {
        a * b
    }

    fn power(&self, base: &IBig, exponent: u64) -> IBig {
        base.pow(exponent as usize)
    }

    fn divisors(&self, values: Vec<IBig>) -> Vec<IBig> {
        values
    }

    fn divide(&self, value: &mut IBig, divisor: &IBig) {
        if !divisor.is_one() {
            *value /= divisor;
        }
    }

    fn words(&self, bits: f64) -> u64 {
        (bits / 64.0) as u64 + 4
    }

    fn alternating_sum(
        &self,
        factor: Numerator,
        order: u128,
        target: u128,
        binomials: BinomialSource,
        ctx: &Context,
    ) -> Result<IBig> {
        if binomials == BinomialSource::Stepped {
            return splitting::alternating_sum(factor, order, target, ctx);
        }
        let rising = |above: u128| product_of_small((1..=order).map(|i| above + i), ctx);
        let mut sum = IBig::ZERO;
        for (offset, ways) in factor.terms(target) {
            sum += ways * rising(target - offset)?;
        }
        Ok(sum / rising(0)?)
    }
}

/// Multiplies neighbours, and their products, so that the sizes stay balanced.
pub(super) fn product(mut factors: Vec<UBig>, ctx: &Context) -> Result<UBig> {
    while factors.len() > 1 {
        let pair = |pair: &[UBig]| {
            ctx.tick(multiplication(pair[0].as_words().len() as f64) as u64)?;
            Ok(pair.get(1).map_or_else(|| pair[0].clone(), |second| &pair[0] * second))
        };
        factors = factors.chunks(2).map(pair).collect::<Result<_>>()?;
    }
    Ok(factors.pop().unwrap_or(UBig::ONE))
}

/// Packs the factors into words, and those into short numbers, before it multiplies in pairs.
pub(super) fn product_of_small(
    mut factors: impl Iterator<Item = u128>,
    ctx: &Context,
) -> Result<UBig> {
    const LEAF_WORDS: usize = 24;
    let (mut leaves, mut leaf, mut word) = (Vec::new(), UBig::ONE, 1u128);
    // Unlike a `for` loop, this runs nested iterators as nested loops.
    factors.try_for_each(|factor| {
        if word.leading_zeros() + factor.leading_zeros() >= 128 {
            word *= factor;
            return Ok(());
        }
        leaf *= std::mem::replace(&mut word, factor);
        if leaf.as_words().len() < LEAF_WORDS {
            return Ok(());
        }
        leaves.push(std::mem::replace(&mut leaf, UBig::ONE));
        ctx.tick(500)
    })?;
    if leaves.is_empty() {
        return Ok(leaf * word);
    }
    leaves.push(leaf * word);
    product(leaves, ctx)
}
