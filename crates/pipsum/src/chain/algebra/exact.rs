//! Fractions over one denominator, which grows whenever a division would leave a remainder.
//!
//! No step takes the gcd of two long numbers. An amount remembers how often the denominator had
//! grown when it was last used, its *age*, and catches up when it is used again.

use std::cmp::Ordering;
use std::ops::Range;

use dashu_base::{BitTest, DivRem, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::lifting::WholeSystem;
use super::{Arithmetic, Direction, Signed, Tabular};
use crate::chain::graph::{Move, OUT};
use crate::chain::rows::Rows;
use crate::context::{Context, Reservation};
use crate::error::{Error, Result};
use crate::number::{Float, Fraction, Mass, Weight};
use crate::table::Table;

#[derive(Debug, Clone, Default)]
pub(crate) struct Share {
    count: IBig,
    age: usize,
}

pub(crate) struct Exact {
    denominator: UBig,
    /// The factors by which it grew.
    growths: Vec<UBig>,
    /// The product of some of those, since amounts of like age tend to catch up together.
    run: (Range<usize>, UBig),
    /// Nanoseconds not yet accounted for.
    work: u64,
    reserved: u64,
    memory: Reservation,
}

pub(crate) enum ExactSystem {
    /// `1 / (1 - w)`, for a lone state.
    Lone(RBig),
    Several(Box<WholeSystem>),
}

/// An amount that is only this far behind takes the growths one by one.
const FEW_GROWTHS: usize = 3;

impl Exact {
    pub(crate) fn new(ctx: &Context) -> Result<Self> {
        let (denominator, run, memory) = (UBig::ONE, (0..0, UBig::ONE), ctx.reserve(0)?);
        Ok(Self { denominator, growths: Vec::new(), run, work: 0, reserved: 0, memory })
    }

    fn grow(&mut self, factor: UBig) {
        self.denominator *= &factor;
        self.growths.push(factor);
    }

    #[inline]
    fn catch_up(&mut self, amount: &mut Share) {
        let missed = amount.age..self.growths.len();
        amount.age = missed.end;
        if missed.is_empty() || amount.count.is_zero() {
            return;
        }
        if missed.len() <= FEW_GROWTHS {
            for factor in &self.growths[missed] {
                self.work += 20 + self.denominator.words() * factor.words();
                amount.count *= factor;
            }
        } else {
            self.move_run(missed);
            let (all, own) = (self.denominator.words(), self.run.1.words());
            self.work += 40 + own * (all - own + 1);
            amount.count *= &self.run.1;
        }
    }

    fn move_run(&mut self, wanted: Range<usize>) {
        let (known, product) = &mut self.run;
        if known.start.abs_diff(wanted.start) + (wanted.end - known.end) >= wanted.len() {
            (*known, *product) = (wanted.start..wanted.start, UBig::ONE);
        }
        let before = &self.growths[wanted.start.min(known.start)..known.start];
        for factor in before.iter().chain(&self.growths[known.end..]) {
            self.work += 20 + product.words() * factor.words();
            *product *= factor;
        }
        for factor in &self.growths[known.start..wanted.start.max(known.start)] {
            self.work += 20 + 4 * product.words() * factor.words();
            *product /= factor;
        }
        *known = wanted;
    }

    fn fraction(&mut self, amount: &mut Share, ctx: &Context) -> Result<Fraction> {
        self.catch_up(amount);
        let words = self.denominator.words();
        ctx.tick(std::mem::take(&mut self.work) + words * (200 + 4 * words))?;
        Ok(Fraction::new(amount.count.clone(), self.denominator.clone()))
    }
}

impl Arithmetic for Exact {
    type Amount = Share;
    type Factor = RBig;
    type System = ExactSystem;

    fn factor(mass: &Mass) -> RBig {
        mass.to_ratio()
    }

    fn one() -> Share {
        Share { count: IBig::ONE, age: 0 }
    }

    fn is_zero(amount: &Share) -> bool {
        amount.count.is_zero()
    }

    fn add_product(&mut self, sum: &mut Share, amount: &mut Share, factor: &RBig) {
        if amount.count.is_zero() || factor.is_zero() {
            return;
        }
        self.catch_up(amount);
        let (above, below) = (factor.numerator(), factor.denominator());
        self.work += 6 * self.denominator.words() * below.words();
        let mut term = if below.is_one() {
            amount.count.clone()
        } else {
            let (quotient, remainder) = (&amount.count).div_rem(below.as_ibig());
            if remainder.is_zero() {
                quotient
            } else {
                let common = remainder.unsigned_abs().gcd(below);
                self.grow(below / &common);
                &amount.count / common
            }
        };
        if !above.is_one() {
            term *= above;
        }
        self.catch_up(sum);
        sum.count = term + &sum.count;
    }

    fn account(&mut self, products: usize, held: usize) -> Result<u64> {
        let needed = (held as u64 + 4) * 9 * self.denominator.words()
            + (self.growths.capacity() * size_of::<UBig>()) as u64;
        if needed > self.reserved {
            let more = needed - self.reserved + needed / 16;
            self.memory.grow(more)?;
            self.reserved += more;
        }
        Ok(50 * products as u64 + std::mem::take(&mut self.work))
    }

    fn system(
        rows: &Rows<Move>,
        masses: &[RBig],
        scales: &[RBig],
        ctx: &Context,
    ) -> Result<ExactSystem> {
        let weight = |step: &Move| match scales.get(step.effect as usize) {
            Some(scale) if !scale.is_one() => scale * &masses[step.mass as usize],
            _ => masses[step.mass as usize].clone(),
        };
        let inside = |row: usize| rows[row].iter().filter(|step| step.to != OUT);
        if rows.len() > 1 {
            let weights = |row| inside(row).map(|step| (step.to, weight(step))).collect();
            let system = WholeSystem::new(rows.len(), weights, ctx)?;
            return Ok(ExactSystem::Several(Box::new(system)));
        }
        ctx.tick(200 * inside(0).count() as u64)?;
        match inside(0).fold(RBig::ONE, |rest, step| rest - weight(step)) {
            leak if leak.is_zero() => Err(Error::limit("the mean of this process diverges")),
            leak => Ok(ExactSystem::Lone(RBig::ONE / leak)),
        }
    }

    fn solve(
        &mut self,
        system: &ExactSystem,
        direction: Direction,
        amounts: &mut [Share],
        ctx: &Context,
    ) -> Result<()> {
        let system = match system {
            ExactSystem::Several(system) => system,
            ExactSystem::Lone(factor) => {
                let mut given = std::mem::take(&mut amounts[0]);
                self.add_product(&mut amounts[0], &mut given, factor);
                return Ok(());
            }
        };
        let mut counts = Vec::with_capacity(amounts.len());
        for amount in amounts.iter_mut() {
            self.catch_up(amount);
            ctx.tick(std::mem::take(&mut self.work))?;
            counts.push(std::mem::take(&mut amount.count));
        }
        let denominator = system.solve(direction, &mut counts, ctx)?;
        if !denominator.is_one() {
            self.grow(denominator);
        }
        for (amount, count) in amounts.iter_mut().zip(counts) {
            *amount = Share { count, age: self.growths.len() };
        }
        Ok(())
    }

    fn mass(&mut self, amount: &mut Share, ctx: &Context) -> Result<Mass> {
        self.fraction(amount, ctx).map(Mass::Exact)
    }
}

impl Signed for Exact {
    const EXACT: bool = true;

    fn ratio(ratio: &RBig) -> RBig {
        ratio.clone()
    }

    fn to_ratio(&mut self, amount: &mut Share, ctx: &Context) -> Result<RBig> {
        Ok(self.fraction(amount, ctx)?.to_ratio())
    }

    fn compare(&mut self, a: &Share, b: &Share) -> Ordering {
        if a.age == b.age {
            return a.count.cmp(&b.count);
        }
        let [a, b] = [a, b].map(|amount| {
            let mut amount = amount.clone();
            self.catch_up(&mut amount);
            amount.count
        });
        a.cmp(&b)
    }
}

impl Tabular for Exact {
    fn bits(&self) -> f64 {
        self.denominator.bit_len() as f64
    }

    fn to_float(&mut self, amount: &mut Share) -> Float {
        self.catch_up(amount);
        Float::from_ratio(&(&amount.count).unsigned_abs(), &self.denominator)
    }

    fn table(&mut self, rows: &mut [(i64, Share)], ctx: &Context) -> Result<Table> {
        let _memory = ctx.reserve(rows.len() as u64 * (32 + 16 * self.denominator.words()))?;
        // From the youngest, so that the run only lengthens.
        for (_, amount) in rows.iter_mut().rev() {
            self.catch_up(amount);
            ctx.tick(50 + std::mem::take(&mut self.work))?;
        }
        let counts = rows.iter().map(|(key, amount)| (*key, (&amount.count).unsigned_abs()));
        Table::from_rows(counts.collect(), self.denominator.clone(), ctx)
    }
}
