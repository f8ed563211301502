//! The alternating sum for many small dice, by binary splitting with common primes cancelled.
//!
//! With `m = target - j * length`, term `j + 1` is term `j` times
//! `-(count - j)/(j + 1) * Π_{i < length} (m - i)/(m + order - i)`. Every term is thus a product of
//! known primes, and a block of terms is kept as their common factor, in exponents, times one whole
//! number. No number grows much past the size of a term, and nothing large is ever divided.

use std::ops::Range;

use dashu_int::{IBig, UBig};

use super::exclusion::Numerator;
use super::primes::Primes;
use super::whole::product_of_small;
use crate::context::Context;
use crate::error::Result;
use crate::sum::costs::multiplication;

/// Up to about this many small factors, Horner's rule is quicker than
/// halving the block again.
const LEAF_FACTORS: u32 = 768;

/// The work for each factor of a term's ratio to the next, above and below the line together.
pub(super) const FACTOR_NANOSECONDS: u64 = 100;

/// A prime's exponents in a block, relative to the block's first term.
#[derive(Debug, Clone, Copy, Default)]
struct PrimeExponents {
    /// In the common factor; never above zero.
    lowest: i32,
    /// In the term after the block.
    next: i32,
}

impl PrimeExponents {
    fn is_zero(self) -> bool {
        self.lowest | self.next == 0
    }
}

/// The sum of the terms is the first one, without its sign, times `sum * Π prime^lowest`.
struct TermRun {
    sum: IBig,
    /// Each with the rank of its prime, in no order.
    powers: Vec<(u32, PrimeExponents)>,
}

struct Splitting<'a> {
    count: u32,
    length: u32,
    order: u32,
    target: u32,
    last: u32,
    primes: &'a Primes,
    /// By rank, the exponents of the block at hand. All zero between blocks.
    exponents: Vec<PrimeExponents>,
    ctx: &'a Context,
}

/// `target + order` must be below 2^31, and `count` at most `order + 1`.
pub(super) fn alternating_sum(
    factor: Numerator,
    order: u128,
    target: u128,
    ctx: &Context,
) -> Result<IBig> {
    let primes = &Primes::up_to((target + order + 1) as u32, ctx)?;
    let (exponents, _memory) =
        ctx.allocate_filled(primes.list.len() as u64, PrimeExponents::default())?;
    let (last, length) = (factor.last(target) as u32, factor.length.min(target + 1) as u32);
    let (count, order, target) = (factor.count as u32, order as u32, target as u32);
    let mut splitting = Splitting { count, length, order, target, last, primes, exponents, ctx };
    let TermRun { sum, powers } = splitting.block(0, last + 1)?;

    // The first term is `C(target + order, order)`, whose exponents Legendre's formula gives.
    powers.into_iter().for_each(|(rank, power)| splitting.exponents[rank as usize] = power);
    let powers = (0..).zip(&primes.list).zip(splitting.exponents).map(|((rank, &prime), power)| {
        let in_factorial = |n: u32| {
            let quotients = std::iter::successors(Some(n / prime), |n| (*n > 0).then(|| n / prime));
            quotients.sum::<u32>() as i32
        };
        let first = in_factorial(target + order) - in_factorial(target) - in_factorial(order);
        (rank, first + power.lowest)
    });
    let powers: Vec<_> = powers.collect();
    let side = |sign: i32| {
        primes.product(powers.iter().map(|&(rank, times)| (rank, (sign * times).max(0))), ctx)
    };
    Ok(sum / side(-1)? * side(1)?)
}

/// A list that is filled without a branch on what to keep, which no processor could predict.
struct Sifted<T> {
    items: Vec<T>,
    len: usize,
}

impl<T: Copy + Default> Sifted<T> {
    fn with_room(offers: usize) -> Self {
        Self { items: vec![T::default(); offers], len: 0 }
    }

    fn offer(&mut self, item: T, is_kept: bool) {
        self.items[self.len] = item;
        self.len += usize::from(is_kept);
    }

    fn kept(mut self) -> Vec<T> {
        self.items.truncate(self.len);
        self.items
    }
}

impl Splitting<'_> {
    /// The terms from `start` up to, but not including, `end`.
    fn block(&mut self, start: u32, end: u32) -> Result<TermRun> {
        if end - start <= (LEAF_FACTORS / (self.length + 1)).max(1) {
            return self.leaf(start, end);
        }
        let middle = start.midpoint(end);
        let (left, right) = (self.block(start, middle)?, self.block(middle, end)?);
        let room = left.powers.len() + right.powers.len();
        // What each half's common factor has over that of the whole.
        let (mut powers, mut surplus) = (Sifted::with_room(room), [room; 2].map(Sifted::with_room));
        right.powers.iter().for_each(|&(rank, power)| self.exponents[rank as usize] = power);
        // A prime of both halves comes up twice, and the second time finds nothing.
        for (list, is_left) in [(&left.powers, true), (&right.powers, false)] {
            for &(rank, own) in list {
                let a = if is_left { own } else { PrimeExponents::default() };
                let b = std::mem::take(&mut self.exponents[rank as usize]);
                let both = PrimeExponents {
                    lowest: a.lowest.min(a.next + b.lowest),
                    next: a.next + b.next,
                };
                powers.offer((rank, both), !both.is_zero());
                let excess = a.lowest - (a.next + b.lowest);
                surplus[0].offer((rank, excess), excess > 0);
                surplus[1].offer((rank, -excess), excess < 0);
            }
        }
        let mut sum = IBig::ZERO;
        for (half, surplus) in [left.sum, right.sum].into_iter().zip(surplus) {
            let factor = self.primes.product(surplus.kept().into_iter(), self.ctx)?;
            self.ctx.tick(multiplication(factor.as_words().len() as f64) as u64)?;
            sum += half * factor;
        }
        Ok(TermRun { sum, powers: powers.kept() })
    }

    /// The common factor is one over all that is below the line in the block's ratios.
    fn leaf(&mut self, start: u32, end: u32) -> Result<TermRun> {
        self.ctx.tick(FACTOR_NANOSECONDS * u64::from(end - start) * u64::from(self.length + 1))?;
        let steps = start..end.min(self.last);
        let _memory = self.ctx.reserve(48 * steps.len() as u64 * u64::from(self.length))?;
        let [ups, downs] = [0, 1].map(|side| self.factors(steps.clone(), side));
        // Horner's rule, from the last term.
        let (mut sum, mut below) = (IBig::from(end > self.last), UBig::ONE);
        let product =
            |factors: &[u32]| product_of_small(factors.iter().map(|&n| n.into()), self.ctx);
        let each = self.length as usize + 1;
        for (up, down) in ups.rchunks(each).zip(downs.rchunks(each)) {
            below *= product(down)?;
            sum = &below - sum * product(up)?;
        }

        let mut seen = Vec::with_capacity(8 * ups.len() + 2);
        for (factors, lowest, next) in [(ups, 0, 1), (downs, -1, -1)] {
            self.primes.factor_all(factors, |rank, times| {
                let power = &mut self.exponents[rank as usize];
                power.lowest += lowest * times;
                power.next += next * times;
                seen.push(rank);
            });
        }
        let mut powers = Sifted::with_room(seen.len());
        for rank in seen {
            let power = std::mem::take(&mut self.exponents[rank as usize]);
            powers.offer((rank, power), !power.is_zero());
        }
        Ok(TermRun { sum: if start.is_multiple_of(2) { sum } else { -sum }, powers: powers.kept() })
    }

    /// The factors above the line (`side` 0) or below it (1) that lead from each term to the next.
    fn factors(&self, terms: Range<u32>, side: u32) -> Vec<u32> {
        let mut factors = Vec::with_capacity(terms.len() * (self.length as usize + 1));
        for j in terms {
            let first = self.target - (j + 1) * self.length + 1 + side * self.order;
            factors.extend(first..first + self.length);
            factors.push(if side == 0 { self.count - j } else { j + 1 });
        }
        factors
    }
}
