//! Counts of one fixed width, modulo `2^(64 * width)`.
//!
//! Alternating sums pass through huge and negative values, but end in counts that fit. Wrapping
//! round on the way changes nothing in the end, and needs no signs and no allocation.

use dashu_int::UBig;

use super::poly::Monomials;
use crate::number::limbs;

#[inline(always)]
pub(super) fn subtract(sum: &mut [u64], term: &[u64]) {
    let mut borrow = false;
    for (limb, &other) in sum.iter_mut().zip(term) {
        let (partial, first) = limb.overflowing_sub(other);
        let (whole, second) = partial.overflowing_sub(borrow.into());
        (*limb, borrow) = (whole, first | second);
    }
}

/// `product = full * short`, where `full` is as wide as `product`.
#[inline(always)]
pub(super) fn multiply(product: &mut [u64], full: &[u64], short: &[u64]) {
    let (first, mut carry) = (short.first().copied().unwrap_or(0), 0);
    for (limb, &other) in product.iter_mut().zip(full) {
        let wide = u128::from(other) * u128::from(first) + u128::from(carry);
        (*limb, carry) = (wide as u64, (wide >> 64) as u64);
    }
    for (shift, &factor) in short.iter().enumerate().take(product.len()).skip(1) {
        let mut carry = 0;
        for (limb, &other) in product[shift..].iter_mut().zip(full) {
            let wide = u128::from(other) * u128::from(factor) + u128::from(*limb);
            let wide = wide + u128::from(carry);
            (*limb, carry) = (wide as u64, (wide >> 64) as u64);
        }
    }
}

pub(super) fn assign(target: &mut [u64], value: &UBig) {
    let limbs = limbs::of(value);
    let shared = limbs.len().min(target.len());
    target[..shared].copy_from_slice(&limbs[..shared]);
    target[shared..].fill(0);
}

/// Numbers counts of `width` limbs each from 0 upwards.
pub(super) fn terms<'a>(counts: impl Iterator<Item = &'a [u64]>) -> Monomials<UBig> {
    (0..).zip(counts.map(|count| limbs::to_big(limbs::trim(count)))).collect()
}
