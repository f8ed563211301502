//! Counting modulo a power of a prime.

use dashu_int::IBig;
use num_modular::{ModularCoreOps, ModularUnaryOps};

use super::exclusion::{BinomialSource, Numerator};
use super::ring::Ring;
use crate::context::Context;
use crate::error::Result;
use crate::number::power_of;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct PrimePower {
    pub(crate) prime: u64,
    /// A power of the prime.
    pub(crate) modulus: u64,
}

/// `prime^power * above / below`, where the prime divides neither. In this form a binomial can be
/// built from factors that the prime divides.
#[derive(Debug, Clone, Copy)]
struct Ratio {
    power: i128,
    above: u64,
    below: u64,
}

impl Ratio {
    const ONE: Self = Self { power: 0, above: 1, below: 1 };

    fn inverse(self) -> Self {
        Self { power: -self.power, above: self.below, below: self.above }
    }
}

impl PrimePower {
    #[inline]
    pub(super) fn mul(&self, a: u64, b: u64) -> u64 {
        // A product that fits a word needs no long division.
        if self.modulus >> 32 == 0 { a * b % self.modulus } else { a.mulm(b, &self.modulus) }
    }

    #[inline]
    fn reduce(&self, value: u128) -> u64 {
        if value < self.modulus.into() {
            value as u64
        } else {
            (value % u128::from(self.modulus)) as u64
        }
    }

    pub(super) fn inverse(&self, unit: u64) -> u64 {
        unit.invm(&self.modulus).expect("the prime does not divide a unit")
    }

    fn product(&self, a: Ratio, b: Ratio) -> Ratio {
        let (above, below) = (self.mul(a.above, b.above), self.mul(a.below, b.below));
        Ratio { power: a.power + b.power, above, below }
    }

    /// `(from + 1) * (from + 2) * .. * (from + length)`.
    fn rising(&self, from: u128, length: u128, ctx: &Context) -> Result<Ratio> {
        const BATCH: u128 = 1 << 16;
        let (mut product, prime) = (Ratio::ONE, u128::from(self.prime));
        let mut multiple = if from < prime { prime } else { from - from % prime + prime };
        for mut factor in from + 1..from + length + 1 {
            if factor.is_multiple_of(BATCH) {
                ctx.tick(5 * length.min(BATCH) as u64)?;
            }
            if factor == multiple {
                multiple += prime;
                while factor.is_multiple_of(prime) {
                    (factor, product.power) = (factor / prime, product.power + 1);
                }
            }
            product.above = self.mul(product.above, self.reduce(factor));
        }
        Ok(product)
    }

    /// `units[i]` is the product of the numbers up to `i` that the prime does not divide. Such
    /// products repeat with the modulus, but for their sign.
    fn factorial(&self, mut n: u128, units: &[u64]) -> Ratio {
        let (mut product, modulus) = (Ratio::ONE, u128::from(self.modulus));
        while n > 0 {
            product.above = self.mul(product.above, units[self.reduce(n) as usize]);
            if n >= modulus && n / modulus % 2 == 1 {
                product.above = self.mul(product.above, units[self.modulus as usize - 1]);
            }
            n /= u128::from(self.prime);
            product.power += n as i128;
        }
        product
    }
}

impl Ring for PrimePower {
    type Number = u64;

    fn number(&self, value: &IBig) -> u64 {
        self.small(value % i128::from(self.modulus))
    }

    fn small(&self, value: i128) -> u64 {
        match self.reduce(value.unsigned_abs()) {
            size if value < 0 && size > 0 => self.modulus - size,
            size => size,
        }
    }

    fn add(&self, sum: &mut u64, term: &u64) {
        let room = self.modulus - term;
        *sum = if *sum >= room { *sum - room } else { *sum + term };
    }

    fn scale(&self, value: &mut u64, factor: i128) {
        *value = self.mul(*value, self.small(factor));
    }

    fn times(&self, a: &u64, b: &u64) -> u64 {
        self.mul(*a, *b)
    }

    fn power(&self, base: &u64, exponent: u64) -> u64 {
        power_of(base, exponent.into(), |a, b| self.mul(*a, *b)).unwrap_or(1)
    }

    /// One inversion of the product serves for all.
    fn divisors(&self, mut values: Vec<u64>) -> Vec<u64> {
        let mut product = 1;
        let step = |&value: &u64| {
            let earlier = product;
            product = self.mul(product, value);
            earlier
        };
        let earlier: Vec<_> = values.iter().map(step).collect();
        let mut inverse = self.inverse(product);
        for (value, earlier) in values.iter_mut().zip(earlier).rev() {
            (*value, inverse) = (self.mul(inverse, earlier), self.mul(inverse, *value));
        }
        values
    }

    fn divide(&self, value: &mut u64, divisor: &u64) {
        *value = self.mul(*value, *divisor);
    }

    fn words(&self, _: f64) -> u64 {
        1
    }

    fn alternating_sum(
        &self,
        factor: Numerator,
        order: u128,
        target: u128,
        binomials: BinomialSource,
        ctx: &Context,
    ) -> Result<u64> {
        let listed = if binomials == BinomialSource::Tabled { target + order + 1 } else { 0 };
        let listed = listed.min(self.modulus.into()) as u64;
        let (mut units, _memory) = ctx.allocate(listed)?;
        let (mut unit, mut meter) = (1, ctx.meter());
        for n in 0..listed {
            meter.tick(8)?;
            unit = if n.is_multiple_of(self.prime) { unit } else { self.mul(unit, n) };
            units.push(unit);
        }
        let rising = |from: u128, length: u128| match binomials {
            BinomialSource::Tabled => {
                let [top, bottom] = [from + length, from].map(|n| self.factorial(n, &units));
                Ok(self.product(top, bottom.inverse()))
            }
            _ => self.rising(from, length, ctx),
        };

        // The term is `ways * run`. Stepping changes the two ends of the run.
        let short = if binomials == BinomialSource::Stepped { order.min(target) } else { order };
        let mut ways = rising(0, short)?.inverse();
        let mut run = rising(target + order - short, short)?;
        let (mut above, mut below) = (0, 1);
        let (last, length) = (factor.last(target), factor.length);
        let work =
            if binomials == BinomialSource::Tabled { 0 } else { length.min(order).min(1 << 16) };
        for j in 0..=last {
            meter.tick(60 + 8 * work as u64)?;
            let term = self.product(ways, run);
            let multiple = u32::try_from(term.power).ok().and_then(|n| self.prime.checked_pow(n));
            if let Some(multiple) = multiple.filter(|&multiple| multiple < self.modulus) {
                let size = self.mul(self.mul(term.above, multiple), below);
                above = self.mul(above, term.below);
                self.add(
                    &mut above,
                    &self.small(if j % 2 == 0 { size.into() } else { -i128::from(size) }),
                );
                below = self.mul(below, term.below);
            }
            if j == last {
                break;
            }
            let [up, down] = [u128::from(factor.count) - j - 1, j].map(|n| self.rising(n, 1, ctx));
            ways = self.product(ways, self.product(up?, down?.inverse()));
            let left = target - (j + 1) * length;
            run = match binomials {
                BinomialSource::Stepped => {
                    let (gained, lost) = (rising(left, length)?, rising(left + order, length)?);
                    self.product(run, self.product(gained, lost.inverse()))
                }
                _ => rising(left, order)?,
            };
        }
        Ok(self.mul(above, self.inverse(below)))
    }
}
