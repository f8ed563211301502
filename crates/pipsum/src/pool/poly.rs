//! Polynomials whose exponents are partial totals, in the narrowest storage that holds them.

use std::marker::PhantomData;

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::budget::{Budget, Storage};
use crate::context::Context;
use crate::error::Result;
use crate::number::{Float, Weight};

/// The exponents worth keeping, both ends included.
pub(super) type Window = (i64, i64);

pub(super) const EVERYTHING: Window = (i64::MIN, i64::MAX);

/// The exponent under which dense floats report all that fell outside a window. Counts need no
/// report, since subtraction finds it exactly.
pub(super) const SPILLED: i64 = i64::MIN;

/// Exponents with their weights, rising, and none with weight zero.
pub(super) type Monomials<W> = Vec<(i64, W)>;

/// A polynomial with non-negative coefficients. The default is zero.
pub(super) trait Poly: Default {
    type Weight: Weight;

    fn one() -> Self;
    /// The terms that it has room for.
    fn len(&self) -> usize;
    /// `self += factor * x^shift * other`, for the exponents of the result inside `window`.
    fn add_scaled(
        &mut self,
        other: &Self,
        shift: i64,
        factor: &Self::Weight,
        window: Window,
        budget: &mut Budget,
    ) -> Result<()>;
    fn into_terms(self) -> Monomials<Self::Weight>;

    /// Drops it, and returns its memory to the budget.
    fn discard(self, budget: &mut Budget) {
        budget.release(self.len() as u64);
    }
}

/// Its coefficients are of type `C`, and stand for weights of type `W`.
#[derive(Default)]
struct Dense<W, C> {
    weight: PhantomData<W>,
    start: i64,
    coefficients: Vec<C>,
    /// In floats, the weight that fell outside a window.
    spill: C,
}

impl<W, C: Weight> Dense<W, C> {
    /// The coefficients from `low` to `high`, after making room for them.
    #[inline]
    fn stretch(&mut self, low: i64, high: i64, budget: &mut Budget) -> Result<&mut [C]> {
        if self.coefficients.is_empty() {
            self.start = low;
        }
        if low < self.start {
            let missing = self.start.abs_diff(low);
            budget.hold(missing)?;
            budget.products(self.coefficients.len() / 8)?;
            self.coefficients.splice(..0, (0..missing).map(|_| C::default()));
            self.start = low;
        }
        let end = high.abs_diff(self.start) + 1;
        if end > self.coefficients.len() as u64 {
            budget.hold(end - self.coefficients.len() as u64)?;
            self.coefficients.resize(end as usize, C::default());
        }
        Ok(&mut self.coefficients[low.abs_diff(self.start) as usize..end as usize])
    }
}

impl<W: Weight, C: Weight> Poly for Dense<W, C> {
    type Weight = W;

    fn one() -> Self {
        Self { coefficients: vec![C::one()], ..Self::default() }
    }

    fn len(&self) -> usize {
        self.coefficients.len()
    }

    fn add_scaled(
        &mut self,
        other: &Self,
        shift: i64,
        factor: &W,
        window: Window,
        budget: &mut Budget,
    ) -> Result<()> {
        let start = other.start + shift;
        let (low, high) = (start.max(window.0), (start + (other.len() as i64 - 1)).min(window.1));
        if factor.is_zero() {
            return Ok(());
        }
        let factor: C = factor.cast();
        if !C::EXACT {
            let place = |exponent: i64| {
                exponent.saturating_sub(start).clamp(0, other.len() as i64) as usize
            };
            let (first, end) = (place(low), place(high.saturating_add(1)).max(place(low)));
            let outside = [&other.coefficients[..first], &other.coefficients[end..]].map(C::total);
            budget.products(other.len() - (end - first))?;
            self.spill.add_product(&C::total(outside.iter().chain([&other.spill])), &factor);
        }
        if low > high {
            return Ok(());
        }
        let sums = self.stretch(low, high, budget)?;
        let terms = &other.coefficients[low.abs_diff(start) as usize..];
        for (sums, terms) in sums.chunks_mut(4096).zip(terms.chunks(4096)) {
            budget.products(sums.len())?;
            sums.iter_mut().zip(terms).for_each(|(sum, term)| sum.add_product(term, &factor));
        }
        Ok(())
    }

    fn into_terms(self) -> Monomials<W> {
        let terms = self.coefficients.into_iter().zip(0..);
        let terms = terms.map(|(coefficient, place)| (self.start + place, coefficient.cast::<W>()));
        let spill = [(SPILLED, self.spill.cast::<W>())].into_iter();
        spill.chain(terms).filter(|(_, weight)| !weight.is_zero()).collect()
    }
}

#[derive(Default)]
struct Sparse<W>(FxHashMap<i64, W>);

impl<W: Weight> Poly for Sparse<W> {
    type Weight = W;

    fn one() -> Self {
        Self([(0, W::one())].into_iter().collect())
    }

    fn len(&self) -> usize {
        self.0.len()
    }

    fn add_scaled(
        &mut self,
        other: &Self,
        shift: i64,
        factor: &W,
        window: Window,
        budget: &mut Budget,
    ) -> Result<()> {
        if factor.is_zero() {
            return Ok(());
        }
        for (exponent, weight) in &other.0 {
            budget.products(1)?;
            if (window.0..=window.1).contains(&(exponent + shift)) {
                let before = self.0.len();
                self.0.entry(exponent + shift).or_default().add_product(weight, factor);
                budget.hold((self.0.len() - before) as u64)?;
            }
        }
        Ok(())
    }

    fn into_terms(self) -> Monomials<W> {
        let mut terms: Monomials<W> = self.0.into_iter().collect();
        terms.sort_unstable_by_key(|&(exponent, _)| exponent);
        terms
    }
}

/// A method that works on polynomials of any storage.
pub(super) trait PolyJob<W> {
    fn run<P: Poly<Weight = W>>(&self, budget: &mut Budget) -> Result<P>;
}

/// A weight that knows which storage suits it.
pub(super) trait Stored: Weight {
    fn run(job: &impl PolyJob<Self>, storage: Storage, ctx: &Context) -> Result<Monomials<Self>> {
        let budget = &mut Budget::new(storage, ctx)?;
        if storage.sparse {
            job.run(budget).map(Sparse::into_terms)
        } else {
            Self::run_dense(job, storage, budget)
        }
    }

    fn run_dense(
        job: &impl PolyJob<Self>,
        _: Storage,
        budget: &mut Budget,
    ) -> Result<Monomials<Self>> {
        job.run(budget).map(Dense::<Self, Self>::into_terms)
    }
}

impl Stored for Float {}

impl Stored for UBig {
    fn run_dense(
        job: &impl PolyJob<Self>,
        storage: Storage,
        budget: &mut Budget,
    ) -> Result<Monomials<Self>> {
        // The margin covers the rounding of the logarithms that `bits` comes from.
        match storage.bits.unwrap_or(f64::INFINITY) {
            ..63.99 => job.run(budget).map(Dense::<Self, u64>::into_terms),
            ..127.99 => job.run(budget).map(Dense::<Self, u128>::into_terms),
            _ => job.run(budget).map(Dense::<Self, Self>::into_terms),
        }
    }
}
