//! Exact solutions by p-adic lifting (Dixon 1982).
//!
//! The system `A x = b` in whole numbers is eliminated once, modulo a prime `p`. Each step then
//! finds the next digit of `x` in base `p`, `d = A⁻¹ r mod p`, and goes on with `r = (r - A d) / p`.
//! Fractions are read off the digits as soon as there are enough to prove them, so the work follows
//! the true length of the answer, which is often far below any bound.

use dashu_base::{BitTest, DivRem, Gcd, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use num_modular::{Montgomery, Reducer};

use super::Direction;
use super::elimination::{Eliminated, Field};
use crate::chain::graph::OUT;
use crate::chain::rows::Rows;
use crate::context::{Context, Reservation};
use crate::error::{Error, Result};
use crate::number::Weight;

/// The next is tried if one divides a pivot.
const PRIMES: [u64; 4] = [(1 << 62) - 57, (1 << 62) - 87, (1 << 62) - 117, (1 << 62) - 143];

struct Residues(Montgomery<u64>);

impl Residues {
    fn of(&self, whole: &IBig) -> u64 {
        let prime = self.0.modulus();
        let signed = whole % prime as i64;
        self.0.transform(if signed < 0 { signed + prime as i64 } else { signed } as u64)
    }
}

impl Field for Residues {
    type Number = u64;

    const WORK: u64 = 4;

    #[inline(always)]
    fn plus(&self, a: u64, b: u64) -> u64 {
        self.0.add(&a, &b)
    }

    #[inline(always)]
    fn times(&self, a: u64, b: u64) -> u64 {
        self.0.mul(&a, &b)
    }

    fn inverse(&self, number: u64) -> Option<u64> {
        self.0.inv(number)
    }
}

/// `A = diag(wholes) - counts`, which is `I - W` with each row over its own denominator.
pub(crate) struct WholeSystem {
    wholes: Vec<IBig>,
    counts: Rows<(u32, IBig)>,
    /// Bounds the sum of the sizes in any row or column of `A`.
    norm_bits: usize,
    field: Residues,
    eliminated: Eliminated<u64>,
    _memory: Reservation,
}

impl WholeSystem {
    /// `weights` gives a row of `W`, by target.
    pub(super) fn new(
        count: usize,
        weights: impl Fn(usize) -> Vec<(u32, RBig)>,
        ctx: &Context,
    ) -> Result<Self> {
        let (mut wholes, mut memory) = ctx.allocate::<IBig>(count as u64)?;
        let (mut counts, mut norm) = (Rows::with_room(count, count, ctx)?, UBig::ZERO);
        for weights in (0..count).map(weights) {
            let mut whole = UBig::ONE;
            for (_, weight) in &weights {
                whole *= weight.denominator() / (&whole).gcd(weight.denominator());
            }
            let words = whole.words();
            ctx.tick((weights.len() as u64 + 1) * (150 + 10 * words * words))?;
            memory.grow((weights.len() as u64 + 1) * 8 * words)?;
            for (to, weight) in weights {
                let count = weight.numerator() * (&whole / weight.denominator());
                norm += (&count).unsigned_abs();
                counts.push((to, count))?;
            }
            counts.end_row()?;
            norm += &whole;
            wholes.push(whole.into());
        }
        for prime in PRIMES {
            let field = Residues(Montgomery::<u64>::new(prime));
            let terms = |row: usize| {
                let leak = counts[row].iter().fold(wholes[row].clone(), |rest, (_, n)| rest - n);
                let weights = counts[row].iter().map(|(to, count)| (*to, field.of(count)));
                weights.chain([(OUT, field.of(&leak))])
            };
            if let Some(eliminated) = Eliminated::new(&field, count, terms, ctx)? {
                let norm_bits = norm.bit_len();
                return Ok(Self { wholes, counts, norm_bits, field, eliminated, _memory: memory });
            }
        }
        Err(Error::limit("the equations of this process could not be solved in fractions"))
    }

    /// Replaces `b` with the numerators of `x`, and gives their denominator.
    pub(super) fn solve(
        &self,
        direction: Direction,
        amounts: &mut Vec<IBig>,
        ctx: &Context,
    ) -> Result<UBig> {
        let times_wholes = |amounts: &mut [IBig]| {
            amounts.iter_mut().zip(&self.wholes).for_each(|(amount, whole)| *amount *= whole);
        };
        if direction == Direction::Backward {
            times_wholes(amounts);
        }
        let denominator = self.lift(direction, amounts, ctx)?;
        if direction == Direction::Forward {
            times_wholes(amounts);
        }
        Ok(denominator)
    }

    fn lift(&self, direction: Direction, rest: &mut Vec<IBig>, ctx: &Context) -> Result<UBig> {
        let (count, prime) = (rest.len(), self.field.0.modulus());
        let given_bits = rest.iter().map(|b| b.unsigned_abs().bit_len()).max().unwrap_or(0);
        let mut memory = ctx.reserve(count as u64 * (96 + given_bits as u64 / 8))?;
        let (mut lifted, mut digits) = (vec![UBig::ZERO; count], Vec::with_capacity(count));
        let (mut modulus, mut next_try) = (UBig::ONE, 2);
        loop {
            digits.clear();
            digits.extend(rest.iter().map(|rest| self.field.of(rest)));
            self.eliminated.solve(&self.field, direction, &mut digits, ctx)?;
            digits.iter_mut().for_each(|digit| *digit = self.field.0.residue(*digit));
            for (row, &digit) in digits.iter().enumerate() {
                lifted[row] += &modulus * digit;
                rest[row] -= &self.wholes[row] * digit;
                for (to, weight) in &self.counts[row] {
                    match direction {
                        Direction::Backward => rest[row] += weight * digits[*to as usize],
                        Direction::Forward => rest[*to as usize] += weight * digit,
                    }
                }
            }
            rest.iter_mut().for_each(|rest| *rest /= prime);
            modulus *= prime;
            let (words, terms) = (modulus.words(), self.counts.items().len() as u64);
            memory.grow(16 * count as u64)?;
            ctx.tick(count as u64 * (120 + 8 * words) + terms * (30 + self.norm_bits as u64 / 32))?;
            let spare = modulus.bit_len().saturating_sub(given_bits + self.norm_bits + 3) / 2;
            if spare >= next_try {
                // Trying at every step would cost more than the steps.
                next_try = spare + spare / 4;
                if let Some(found) = fractions(&lifted, &modulus, given_bits + spare, spare, ctx)? {
                    *rest = found.0;
                    return Ok(found.1);
                }
            }
        }
    }
}

/// Numerators `y` and a denominator `d` of at most these lengths, with `y ≡ d x`. The caller's
/// lengths keep `A y - d b`, a multiple of the modulus, below it: so that is zero.
fn fractions(
    residues: &[UBig],
    modulus: &UBig,
    numerator_bits: usize,
    denominator_bits: usize,
    ctx: &Context,
) -> Result<Option<(Vec<IBig>, UBig)>> {
    let (mut numerators, mut denominator) = (Vec::<IBig>::new(), UBig::ONE);
    let (words, mut meter) = (modulus.words(), ctx.meter());
    for residue in residues {
        meter.tick(200 + 3 * words * denominator.words())?;
        // Euclid's algorithm keeps `remainder ≡ multiplier * residue * denominator`.
        let mut before = (modulus.clone(), IBig::ZERO);
        let (mut remainder, mut multiplier) = (residue * &denominator % modulus, IBig::ONE);
        while remainder.bit_len() > numerator_bits {
            meter.tick(100 + 5 * words)?;
            let (quotient, next) = before.0.div_rem(&remainder);
            let next_multiplier = before.1 - &multiplier * quotient;
            before = (remainder, multiplier);
            (remainder, multiplier) = (next, next_multiplier);
        }
        let (sign, factor): (Sign, _) = multiplier.into_parts();
        if !factor.is_one() {
            denominator *= &factor;
            if denominator.bit_len() > denominator_bits {
                return Ok(None);
            }
            meter.tick(numerators.len() as u64 * (40 + words * factor.words()))?;
            numerators.iter_mut().for_each(|numerator| *numerator *= &factor);
        }
        numerators.push(IBig::from_parts(sign, remainder));
    }
    let fit = numerators.iter().all(|y| y.unsigned_abs().bit_len() <= numerator_bits);
    Ok(fit.then_some((numerators, denominator)))
}
