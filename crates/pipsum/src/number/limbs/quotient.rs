//! A sum of multiples of long numbers, divided by a word that leaves no remainder.
//!
//! The division runs from the low end, by multiplying with the divisor's inverse modulo a power of
//! two (Jebelean 1993), in the same pass as the last of the products.

/// A signed factor and the number that it multiplies.
pub(crate) type Multiple<'a> = (i64, &'a [u64]);

/// Sets `out` to `Σ factor·number / divisor`, perhaps with zero limbs on top. The quotient must be
/// whole and not negative, and the factors' sizes must add up to less than 2^63.
#[multiversion::multiversion(targets("x86_64+avx2+bmi2"))]
pub(crate) fn exact_quotient(out: &mut Vec<u64>, terms: &[Multiple<'_>], divisor: u64) {
    out.clear();
    out.resize(terms.iter().map(|term| term.1.len()).max().unwrap_or(0) + 1, 0);
    let mut rest = terms;
    while let [a, b, c, d, more @ ..] = rest
        && !more.is_empty()
    {
        accumulate(out, [*a, *b, *c, *d], true, None);
        rest = more;
    }
    let twos = divisor.trailing_zeros();
    let division = Some(OddDivision::by(divisor >> twos));
    // Three terms alone are the commonest case, and quicker for not reading `out`.
    match *rest {
        [a] => accumulate(out, [a], true, division),
        [a, b] => accumulate(out, [a, b], true, division),
        [a, b, c] if terms.len() == 3 => accumulate(out, [a, b, c], false, division),
        [a, b, c] => accumulate(out, [a, b, c], true, division),
        [a, b, c, d] => accumulate(out, [a, b, c, d], true, division),
        _ => {}
    }
    if twos > 0 {
        for i in 1..out.len() {
            out[i - 1] = out[i - 1] >> twos | out[i] << (64 - twos);
        }
        out.last_mut().into_iter().for_each(|top| *top >>= twos);
    }
}

/// The inverse of an odd number modulo 2^64. Each Newton step doubles the correct bits, from five.
#[inline(always)]
pub(crate) fn inverse(odd: u64) -> u64 {
    let refine =
        |inverse: u64, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse)));
    (0..4).fold(odd.wrapping_mul(3) ^ 2, refine)
}

/// A division under way.
#[derive(Clone, Copy)]
struct OddDivision {
    odd: u64,
    /// Modulo 2^128.
    inverse: u128,
    borrow: u64,
}

impl OddDivision {
    #[inline(always)]
    fn by(odd: u64) -> Self {
        let low = inverse(odd);
        let high = low.carrying_mul(odd, 0).1.wrapping_mul(low).wrapping_neg();
        Self { odd, inverse: u128::from(high) << 64 | u128::from(low), borrow: 0 }
    }

    #[inline(always)]
    fn one(&mut self, limb: u64) -> u64 {
        let (reduced, wrapped) = limb.overflowing_sub(self.borrow);
        let quotient = reduced.wrapping_mul(self.inverse as u64);
        self.borrow = quotient.carrying_mul(self.odd, 0).1 + u64::from(wrapped);
        quotient
    }

    /// Two limbs take no more products together than apart, and fewer wait for each other.
    #[inline(always)]
    fn two(&mut self, [low, high]: [u64; 2]) -> [u64; 2] {
        let both = u128::from(high) << 64 | u128::from(low);
        let (reduced, wrapped) = both.overflowing_sub(self.borrow.into());
        let quotient = reduced.wrapping_mul(self.inverse);
        let (middle, top) = ((quotient >> 64) as u64).carrying_mul(self.odd, 0);
        // The whole product matches `reduced`, which tells whether its middle limb carried.
        self.borrow = top + u64::from(wrapped) + u64::from(((reduced >> 64) as u64) < middle);
        [quotient as u64, (quotient >> 64) as u64]
    }
}

/// Adds the terms to `out`, which holds zeros unless `adds`, wrapping at its width, and divides the sum if asked to.
/// A negative term is added as `|factor|·(!number + 1)`, so that all arithmetic is unsigned.
#[inline(always)]
fn accumulate<const N: usize>(
    out: &mut [u64],
    terms: [Multiple<'_>; N],
    adds: bool,
    mut division: Option<OddDivision>,
) {
    let pairs = terms.iter().map(|term| term.1.len()).min().unwrap_or(0) / 2;
    let (low, high) = out.split_at_mut(2 * pairs);
    let (mut sizes, mut masks, mut numbers, mut carry) = ([0; N], [0; N], [&[][..]; N], 0);
    for j in 0..N {
        (sizes[j], masks[j]) = (terms[j].0.unsigned_abs(), (terms[j].0 >> 63) as u64);
        carry += sizes[j] & masks[j];
        numbers[j] = &terms[j].1.as_chunks::<2>().0[..pairs];
    }
    // Plain loops, since the compiler may leave a closure out of line, and without the processor's
    // newer instructions.
    for (i, pair) in low.as_chunks_mut::<2>().0[..pairs].iter_mut().enumerate() {
        let mut sums = if adds { *pair } else { [0; 2] };
        for half in 0..2 {
            let mut wide = u128::from(sums[half]);
            for j in 0..N {
                wide += u128::from(sizes[j]) * u128::from(numbers[j][i][half] ^ masks[j]);
            }
            wide += u128::from(carry);
            (sums[half], carry) = (wide as u64, (wide >> 64) as u64);
        }
        *pair = if let Some(division) = &mut division { division.two(sums) } else { sums };
    }
    for (limb, i) in high.iter_mut().zip(2 * pairs..) {
        let mut wide = u128::from(*limb) + u128::from(carry);
        for j in 0..N {
            let input = terms[j].1.get(i).copied().unwrap_or(0);
            wide += u128::from(sizes[j]) * u128::from(input ^ masks[j]);
        }
        (*limb, carry) = (wide as u64, (wide >> 64) as u64);
        if let Some(division) = &mut division {
            *limb = division.one(*limb);
        }
    }
}
