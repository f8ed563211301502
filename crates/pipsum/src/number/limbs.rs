//! Whole numbers as flat slices of 64-bit limbs, lowest first, with no zero limb on top.
//!
//! Tables keep their counts this way, because one fused pass over limbs is several times faster
//! than the same steps on big integers. Everything else uses `dashu`.

use std::borrow::Cow;
use std::cmp::Ordering;

use dashu_int::UBig;

use super::Double;

#[cfg(all(target_pointer_width = "64", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod words {
    use super::{Cow, UBig};

    pub(crate) fn of(value: &UBig) -> Cow<'_, [u64]> {
        Cow::Borrowed(value.as_words())
    }

    pub(crate) fn to_big(limbs: &[u64]) -> UBig {
        UBig::from_words(limbs)
    }
}

/// Elsewhere `dashu`'s words may be narrower than a limb.
#[cfg(not(all(
    target_pointer_width = "64",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
mod words {
    use dashu_int::Word;

    use super::{Cow, UBig};

    const PER_LIMB: usize = (u64::BITS / Word::BITS) as usize;

    pub(crate) fn of(value: &UBig) -> Cow<'_, [u64]> {
        let join = |words: &[Word]| {
            words.iter().rfold(0, |limb: u64, &word| limb.wrapping_shl(Word::BITS) | word as u64)
        };
        value.as_words().chunks(PER_LIMB).map(join).collect()
    }

    pub(crate) fn to_big(limbs: &[u64]) -> UBig {
        if let &[limb] = limbs {
            return limb.into();
        }
        let split =
            |&limb: &u64| (0..PER_LIMB as u32).map(move |i| (limb >> (i * Word::BITS)) as Word);
        UBig::from_words(&limbs.iter().flat_map(split).collect::<Vec<_>>())
    }
}

pub(crate) use words::{of, to_big};

/// Drops zero limbs from the top.
#[inline]
pub(crate) fn trim(limbs: &[u64]) -> &[u64] {
    &limbs[..limbs.iter().rposition(|&limb| limb != 0).map_or(0, |top| top + 1)]
}

pub(crate) fn compare(a: &[u64], b: &[u64]) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()))
}

/// The value as `top * 2^exponent`, to double-double precision.
pub(crate) fn leading(limbs: &[u64]) -> (Double, i128) {
    let dropped = limbs.len().saturating_sub(3);
    let push = |top: Double, &limb: &u64| top.scaled(super::power_of_two(64)) + Double::from(limb);
    (limbs[dropped..].iter().rfold(Double::ZERO, push), 64 * dropped as i128)
}

/// `sum += term`, where `sum` is wide enough for the result.
#[inline]
pub(crate) fn add(sum: &mut [u64], term: &[u64]) {
    let (low, high) = sum.split_at_mut(term.len());
    let mut carry = 0;
    for (limb, &other) in low.iter_mut().zip(term) {
        let wide = u128::from(*limb) + u128::from(other) + u128::from(carry);
        (*limb, carry) = (wide as u64, (wide >> 64) as u64);
    }
    carry_into(high, carry);
}

/// `sum += a * b`, where `sum` is wide enough for the result.
#[inline]
pub(crate) fn add_product(sum: &mut [u64], a: &[u64], b: &[u64]) {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    for (shift, &factor) in short.iter().enumerate() {
        let (low, high) = sum[shift..].split_at_mut(long.len());
        let mut carry = 0;
        for (limb, &other) in low.iter_mut().zip(long) {
            let wide =
                u128::from(other) * u128::from(factor) + u128::from(*limb) + u128::from(carry);
            (*limb, carry) = (wide as u64, (wide >> 64) as u64);
        }
        carry_into(high, carry);
    }
}

#[inline]
fn carry_into(limbs: &mut [u64], mut carry: u64) {
    for limb in limbs {
        if carry == 0 {
            break;
        }
        let (sum, overflow) = limb.overflowing_add(carry);
        (*limb, carry) = (sum, overflow.into());
    }
}

/// `sum += entering - leaving`, where `sum` holds the result and is as wide as either.
#[inline]
pub(crate) fn slide(sum: &mut [u64], entering: &[u64], leaving: &[u64]) {
    let shared = entering.len().min(leaving.len());
    let mut carry = 0i64;
    let mut step = |limb: &mut u64, plus: u64, minus: u64| {
        let wide = i128::from(*limb) + i128::from(plus) - i128::from(minus) + i128::from(carry);
        (*limb, carry) = (wide as u64, (wide >> 64) as i64);
    };
    let (low, high) = sum.split_at_mut(shared);
    for ((limb, &plus), &minus) in low.iter_mut().zip(entering).zip(leaving) {
        step(limb, plus, minus);
    }
    let at = |limbs: &[u64], i: usize| limbs.get(i).copied().unwrap_or(0);
    for (limb, i) in high.iter_mut().zip(shared..) {
        step(limb, at(entering, i), at(leaving, i));
    }
}

/// Fills `table[start..]` with `table[start − lag..] + entering − leaving`, read as long numbers
/// whose result fits. The limbs that are written may be among those that are read later.
pub(crate) fn slide_along(
    table: &mut [u64],
    start: usize,
    lag: usize,
    entering: &[u64],
    leaving: &[u64],
) {
    /// Four additions in a row, then four subtractions, keep each carry in the processor's flag.
    const BLOCK: usize = 4;
    let cells = std::cell::Cell::from_mut(table).as_slice_of_cells();
    let (out, base) = (&cells[start..], &cells[start - lag..]);
    let in_blocks = if lag < BLOCK { 0 } else { out.len() / BLOCK * BLOCK };
    let (mut carry, mut borrow) = (false, false);
    let blocks = out[..in_blocks].as_chunks::<BLOCK>().0.iter().zip(base.as_chunks::<BLOCK>().0);
    let changes = entering.as_chunks::<BLOCK>().0.iter().zip(leaving.as_chunks::<BLOCK>().0);
    for ((out, base), (plus, minus)) in blocks.zip(changes) {
        let mut limbs = [0; BLOCK];
        for i in 0..BLOCK {
            (limbs[i], carry) = base[i].get().carrying_add(plus[i], carry);
        }
        for i in 0..BLOCK {
            (limbs[i], borrow) = limbs[i].borrowing_sub(minus[i], borrow);
        }
        (0..BLOCK).for_each(|i| out[i].set(limbs[i]));
    }
    for i in in_blocks..out.len() {
        let mut limb;
        (limb, carry) = base[i].get().carrying_add(entering[i], carry);
        (limb, borrow) = limb.borrowing_sub(leaving[i], borrow);
        out[i].set(limb);
    }
}

/// A signed factor and the number that it multiplies.
pub(crate) type Multiple<'a> = (i64, &'a [u64]);

/// Sets `out` to `Σ factor·number / divisor`, perhaps with zero limbs on top. The quotient must be
/// whole and not negative, and the factors' sizes must add up to less than 2^63.
///
/// The last pass also divides, from the low end, by multiplying with the divisor's inverse modulo
/// 2^64 (Jebelean 1993).
#[inline]
pub(crate) fn exact_quotient(out: &mut Vec<u64>, terms: &[Multiple<'_>], divisor: u64) {
    out.clear();
    out.resize(terms.iter().map(|term| term.1.len()).max().unwrap_or(0) + 1, 0);
    let mut rest = terms;
    while let [a, b, c, d, more @ ..] = rest
        && !more.is_empty()
    {
        accumulate(out, [*a, *b, *c, *d], |limb| limb);
        rest = more;
    }
    let twos = divisor.trailing_zeros();
    let odd = divisor >> twos;
    // Each Newton step doubles the correct bits, from five.
    let refine =
        |inverse: u64, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse)));
    let inverse = (0..4).fold(odd.wrapping_mul(3) ^ 2, refine);
    let mut borrow = 0;
    let divide = |limb: u64| {
        let (reduced, wrapped) = limb.overflowing_sub(borrow);
        let quotient = reduced.wrapping_mul(inverse);
        borrow = ((u128::from(quotient) * u128::from(odd)) >> 64) as u64 + u64::from(wrapped);
        quotient
    };
    match *rest {
        [a] => accumulate(out, [a], divide),
        [a, b] => accumulate(out, [a, b], divide),
        [a, b, c] => accumulate(out, [a, b, c], divide),
        [a, b, c, d] => accumulate(out, [a, b, c, d], divide),
        _ => {}
    }
    if twos > 0 {
        for i in 1..out.len() {
            out[i - 1] = out[i - 1] >> twos | out[i] << (64 - twos);
        }
        out.last_mut().into_iter().for_each(|top| *top >>= twos);
    }
}

/// Adds the terms to `out`, wrapping at its width, and passes each new limb through `finish`.
/// A negative term is added as `|factor|·(!number + 1)`, so that all arithmetic is unsigned.
#[inline(always)]
fn accumulate<const N: usize>(
    out: &mut [u64],
    terms: [Multiple<'_>; N],
    mut finish: impl FnMut(u64) -> u64,
) {
    let sizes = terms.map(|(factor, _)| factor.unsigned_abs());
    let masks = terms.map(|(factor, _)| (factor >> 63) as u64);
    let mut carry: u64 = (0..N).map(|j| sizes[j] & masks[j]).sum();
    let mut step = |limb: &mut u64, inputs: [u64; N]| {
        let product = |j: usize| u128::from(sizes[j]) * u128::from(inputs[j] ^ masks[j]);
        let wide = (0..N).map(product).sum::<u128>() + u128::from(*limb) + u128::from(carry);
        (*limb, carry) = (finish(wide as u64), (wide >> 64) as u64);
    };
    let shared = terms.iter().map(|term| term.1.len()).min().unwrap_or(0);
    let (low, high) = out.split_at_mut(shared);
    let numbers = terms.map(|term| &term.1[..shared]);
    for (i, limb) in low.iter_mut().enumerate() {
        step(limb, numbers.map(|number| number[i]));
    }
    for (limb, i) in high.iter_mut().zip(shared..) {
        step(limb, terms.map(|term| term.1.get(i).copied().unwrap_or(0)));
    }
}
