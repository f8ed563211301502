//! The alternating sum for many small dice, by binary splitting with common primes cancelled.
//!
//! With `m = target - j * length`, term `j + 1` is term `j` times
//! `-(count - j)/(j + 1) * Π_{i < length} (m - i)/(m + order - i)`. Every term is thus a product of
//! known primes, and a block of terms is kept as their common factor, in exponents, times one whole
//! number. No number grows past the size of a term, and nothing large is ever divided.

use dashu_int::IBig;
use rustc_hash::FxHashMap;

use super::exclusion::Numerator;
use super::whole::product_of_small;
use crate::context::Context;
use crate::error::Result;
use crate::sum::costs::multiplication;

/// A prime's exponents in a block, relative to the block's first term.
#[derive(Debug, Clone, Copy, Default)]
struct PrimeExponents {
    prime: u32,
    /// In the common factor; never above zero.
    lowest: i32,
    /// In the term after the block.
    next: i32,
}

/// The sum of the terms is the first one, without its sign, times `sum * Π prime^lowest`.
struct TermRun {
    sum: IBig,
    /// By rising prime.
    powers: Vec<PrimeExponents>,
}

struct Splitting<'a> {
    count: u32,
    length: u32,
    order: u32,
    target: u32,
    last: u32,
    /// The least prime factor of each number; 0 for a prime.
    least_factor: Vec<u16>,
    ctx: &'a Context,
}

/// `target + order` must be below 2^31, and `count` at most `order + 1`.
pub(super) fn alternating_sum(
    factor: Numerator,
    order: u128,
    target: u128,
    ctx: &Context,
) -> Result<IBig> {
    let top = (target + order + 1) as usize;
    let (mut least_factor, _memory) = ctx.allocate_filled(top as u64 + 1, 0u16)?;
    for prime in 2..=top.isqrt() {
        if least_factor[prime] == 0 {
            ctx.tick((2 * top / prime) as u64)?;
            let multiples = least_factor[prime * prime..].iter_mut().step_by(prime);
            multiples.filter(|least| **least == 0).for_each(|least| *least = prime as u16);
        }
    }
    let (last, length) = (factor.last(target) as u32, factor.length.min(target + 1) as u32);
    let (count, order, target) = (factor.count as u32, order as u32, target as u32);
    let splitting = Splitting { count, length, order, target, last, least_factor, ctx };
    let TermRun { sum, powers } = splitting.block(0, last + 1)?;

    // The first term is `C(target + order, order)`, whose exponents Legendre's formula gives.
    let mut powers = powers.iter().peekable();
    let primes = (2..=top as u32).filter(|&n| splitting.least_factor[n as usize] == 0);
    let factors = primes.flat_map(|prime| {
        let in_factorial = |n: u32| {
            let quotients = std::iter::successors(Some(n / prime), |n| (*n > 0).then(|| n / prime));
            quotients.sum::<u32>() as i32
        };
        let lowest = powers.next_if(|power| power.prime == prime).map_or(0, |power| power.lowest);
        let first = in_factorial(target + order) - in_factorial(target) - in_factorial(order);
        repeated(prime, first + lowest)
    });
    Ok(sum * product_of_small(factors, ctx)?)
}

fn repeated(prime: u32, times: i32) -> impl Iterator<Item = u128> {
    std::iter::repeat_n(prime.into(), times as usize)
}

impl Splitting<'_> {
    /// The terms from `start` up to, but not including, `end`.
    fn block(&self, start: u32, end: u32) -> Result<TermRun> {
        const LEAF_FACTORS: u32 = 256;
        if end - start <= (LEAF_FACTORS / (self.length + 1)).max(1) {
            return self.leaf(start, end);
        }
        let middle = start.midpoint(end);
        let (left, right) = (self.block(start, middle)?, self.block(middle, end)?);
        let mut powers = Vec::with_capacity(left.powers.len() + right.powers.len());
        // What each half's common factor has over that of the whole.
        let mut surplus = [Vec::new(), Vec::new()];
        let (mut lefts, mut rights) =
            (left.powers.iter().peekable(), right.powers.iter().peekable());
        while let Some(prime) =
            [lefts.peek(), rights.peek()].iter().flatten().map(|p| p.prime).min()
        {
            let a = lefts.next_if(|power| power.prime == prime).copied().unwrap_or_default();
            let b = rights.next_if(|power| power.prime == prime).copied().unwrap_or_default();
            let (lowest, next) = (a.lowest.min(a.next + b.lowest), a.next + b.next);
            match a.lowest - (a.next + b.lowest) {
                0 => {}
                times @ 1.. => surplus[0].push((prime, times)),
                times => surplus[1].push((prime, -times)),
            }
            if (lowest, next) != (0, 0) {
                powers.push(PrimeExponents { prime, lowest, next });
            }
        }
        let mut sum = IBig::ZERO;
        for (half, surplus) in [left.sum, right.sum].into_iter().zip(surplus) {
            let factors = surplus.into_iter().flat_map(|(prime, times)| repeated(prime, times));
            let factor = product_of_small(factors, self.ctx)?;
            self.ctx.tick(multiplication(factor.as_words().len() as f64) as u64)?;
            sum += half * factor;
        }
        Ok(TermRun { sum, powers })
    }

    fn leaf(&self, start: u32, end: u32) -> Result<TermRun> {
        self.ctx.tick(200 * u64::from(end - start) * u64::from(self.length + 1))?;
        let mut exponents: FxHashMap<u32, PrimeExponents> =
            FxHashMap::with_capacity_and_hasher(448, Default::default());
        for j in start..end.min(self.last) {
            let [above, below] = self.ratio(j);
            for (mut n, change) in above.map(|n| (n, 1)).chain(below.map(|n| (n, -1))) {
                while n > 1 {
                    let least = u32::from(self.least_factor[n as usize]);
                    let prime = if least == 0 { n } else { least };
                    let times = if prime == 2 { n.trailing_zeros() } else { 1 };
                    n = if prime == 2 { n >> times } else { n / prime };
                    let power = exponents.entry(prime).or_insert(PrimeExponents {
                        prime,
                        lowest: 0,
                        next: 0,
                    });
                    power.next += change * times as i32;
                    power.lowest = power.lowest.min(power.next);
                }
            }
        }
        let mut powers: Vec<_> = exponents.into_values().collect();
        powers.sort_unstable_by_key(|power| power.prime);

        let factors = powers.iter().flat_map(|power| repeated(power.prime, -power.lowest));
        let mut term = IBig::from(product_of_small(factors, self.ctx)?);
        let mut sum = term.clone();
        for j in start..end - 1 {
            let [above, below] =
                self.ratio(j).map(|n| product_of_small(n.map(u128::from), self.ctx));
            term = -(term * above? / below?);
            sum += &term;
        }
        Ok(TermRun { sum: if start.is_multiple_of(2) { sum } else { -sum }, powers })
    }

    /// The factors above and below the line that lead from term `j` to the next.
    fn ratio(&self, j: u32) -> [impl Iterator<Item = u32>; 2] {
        let lowest = self.target - (j + 1) * self.length + 1;
        let run = |first: u32, extra: u32| (first..first + self.length).chain([extra]);
        [run(lowest, self.count - j), run(lowest + self.order, j + 1)]
    }
}
