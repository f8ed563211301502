//! Whole numbers as flat slices of 64-bit limbs, lowest first, with no zero limb on top.
//!
//! Tables keep their counts this way, because one fused pass over limbs is several times faster
//! than the same steps on big integers. Everything else uses `dashu`.

mod quotient;

use std::borrow::Cow;
use std::cell::Cell;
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

#[cfg(target_arch = "x86_64")]
pub(crate) use quotient::inverse;
pub(crate) use quotient::{Multiple, exact_quotient};
pub(crate) use words::{of, to_big};

/// A carry stays in the processor's flag only within a straight run of additions, of this length.
const RUN: usize = 8;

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
    let ((blocks, rest), (others, other_rest)) =
        (low.as_chunks_mut::<RUN>(), term.as_chunks::<RUN>());
    let mut carry = false;
    for (block, other) in blocks.iter_mut().zip(others) {
        for i in 0..RUN {
            (block[i], carry) = block[i].carrying_add(other[i], carry);
        }
    }
    for (limb, &other) in rest.iter_mut().zip(other_rest) {
        (*limb, carry) = limb.carrying_add(other, carry);
    }
    carry_into(high, carry.into());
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
    let cells = Cell::from_mut(table).as_slice_of_cells();
    let numbers = ([&cells[start..], &cells[start - lag..]], [entering, leaving]);
    // A run reads all its limbs before it writes any, so it can be no longer than the lag.
    let (done, carries) = match lag {
        RUN.. => slide_in_runs::<RUN>(numbers, 0, [false; 2]),
        4.. => slide_in_runs::<4>(numbers, 0, [false; 2]),
        _ => (0, [false; 2]),
    };
    slide_in_runs::<1>(numbers, done, carries);
}

/// As many whole runs as there are from `from` on. Returns where they end, and the two carries.
#[inline(always)]
fn slide_in_runs<const N: usize>(
    ([out, base], [entering, leaving]): ([&[Cell<u64>]; 2], [&[u64]; 2]),
    from: usize,
    [mut carry, mut borrow]: [bool; 2],
) -> (usize, [bool; 2]) {
    let runs = out[from..].as_chunks::<N>().0;
    let changes =
        entering[from..].as_chunks::<N>().0.iter().zip(leaving[from..].as_chunks::<N>().0);
    for ((out, base), (plus, minus)) in
        runs.iter().zip(base[from..].as_chunks::<N>().0).zip(changes)
    {
        let mut limbs = [0; N];
        for i in 0..N {
            (limbs[i], carry) = base[i].get().carrying_add(plus[i], carry);
        }
        for i in 0..N {
            (limbs[i], borrow) = limbs[i].borrowing_sub(minus[i], borrow);
        }
        (0..N).for_each(|i| out[i].set(limbs[i]));
    }
    (from + N * runs.len(), [carry, borrow])
}
