//! Polynomials whose exponents are partial totals, in the narrowest storage that holds them.

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use crate::context::{Context, Cost, Meter, Reservation};
use crate::error::Result;
use crate::number::{Float, Weight, limbs};

/// The exponents worth keeping, both ends included.
pub(super) type Window = (i64, i64);

pub(super) const EVERYTHING: Window = (i64::MIN, i64::MAX);

/// The exponent under which dense floats report all that fell outside a window. Counts need no
/// report, since subtraction finds it exactly.
pub(super) const SPILLED: i64 = i64::MIN;

/// Exponents with their weights, rising, and none with weight zero.
pub(super) type Terms<W> = Vec<(i64, W)>;

/// What decides how polynomials are stored, and so what they cost.
#[derive(Debug, Clone, Copy)]
pub(super) struct Storage {
    /// The size of the largest count; `None` for floats.
    pub(super) bits: Option<f64>,
    /// Most exponents between the lowest and the highest have no term.
    pub(super) sparse: bool,
}

impl Storage {
    fn words(self) -> f64 {
        self.bits.map_or(1.0, |bits| (bits / 64.0).ceil())
    }

    fn term_bytes(self) -> f64 {
        let heap = if self.words() > 2.0 { 8.0 + 8.0 * self.words() } else { 0.0 };
        heap + if self.sparse { 64.0 } else { 16.0 }
    }

    fn term_nanoseconds(self) -> f64 {
        let product = match (self.bits, self.words()) {
            (None, _) => 2.0,
            (_, words) if words <= 2.0 => 0.7 * words,
            (_, words) => 30.0 + words * (1.0 + words.min(300.0) / 30.0),
        };
        product + if self.sparse { 20.0 } else { 0.0 }
    }

    /// The cost of this many products of terms, with this many terms held at once.
    pub(super) fn cost(self, products: f64, held: f64) -> Cost {
        Cost::new(products * self.term_nanoseconds(), held * self.term_bytes())
    }
}

/// Charges a kernel's time and memory to the context.
pub(super) struct Budget<'c> {
    meter: Meter<'c>,
    memory: Reservation,
    term_bytes: u64,
    term_nanoseconds: u64,
    /// The terms that polynomials hold now, and the most that they have held.
    held: u64,
    peak: u64,
}

impl<'c> Budget<'c> {
    pub(super) fn new(storage: Storage, ctx: &'c Context) -> Result<Self> {
        Ok(Self {
            meter: ctx.meter(),
            memory: ctx.reserve(0)?,
            term_bytes: storage.term_bytes() as u64,
            term_nanoseconds: storage.term_nanoseconds().ceil() as u64,
            held: 0,
            peak: 0,
        })
    }

    /// Accounts for a few operations on single weights.
    #[inline]
    pub(super) fn scalars(&mut self, count: u64) -> Result<()> {
        self.meter.tick(count.saturating_mul(self.term_nanoseconds + 10))
    }

    #[inline]
    fn products(&mut self, count: usize) -> Result<()> {
        self.meter.tick((count as u64).saturating_mul(self.term_nanoseconds) + 10)
    }

    /// Call before making room for `terms` more.
    #[inline]
    pub(super) fn hold(&mut self, terms: u64) -> Result<()> {
        self.held = self.held.saturating_add(terms);
        if self.held > self.peak {
            let more = (self.held - self.peak).max(self.peak / 8).max(16);
            self.memory.grow(more.saturating_mul(self.term_bytes))?;
            self.peak += more;
        }
        Ok(())
    }

    pub(super) fn discard(&mut self, poly: impl Poly) {
        self.held = self.held.saturating_sub(poly.len() as u64);
    }
}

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
    fn into_terms(self) -> Terms<Self::Weight>;
}

/// A coefficient. Machine words wrap, which is harmless as long as the final counts fit.
trait Coefficient: Clone + Default {
    type Weight: Weight;

    fn narrow(weight: &Self::Weight) -> Self;
    fn widen(self) -> Self::Weight;
    fn multiply_add(&mut self, a: &Self, b: &Self);
}

macro_rules! word_coefficient {
    ($word:ty) => {
        impl Coefficient for $word {
            type Weight = UBig;

            #[inline]
            fn narrow(weight: &UBig) -> Self {
                let limbs = limbs::of(weight);
                let limb = |place: usize| u128::from(limbs.get(place).copied().unwrap_or(0));
                (limb(0) | limb(1) << 64) as Self
            }

            fn widen(self) -> UBig {
                self.into()
            }

            #[inline(always)]
            fn multiply_add(&mut self, a: &Self, b: &Self) {
                *self = self.wrapping_add(a.wrapping_mul(*b));
            }
        }
    };
}

word_coefficient!(u64);
word_coefficient!(u128);

#[derive(Clone, Default)]
struct Wide<W>(W);

impl<W: Weight> Coefficient for Wide<W> {
    type Weight = W;

    fn narrow(weight: &W) -> Self {
        Self(weight.clone())
    }

    fn widen(self) -> W {
        self.0
    }

    #[inline(always)]
    fn multiply_add(&mut self, a: &Self, b: &Self) {
        if !(W::EXACT && a.0.is_zero()) {
            self.0.add_product(&a.0, &b.0);
        }
    }
}

#[derive(Default)]
struct Dense<C> {
    start: i64,
    coefficients: Vec<C>,
    /// In floats, the weight that fell outside a window.
    spill: C,
}

impl<C: Coefficient> Dense<C> {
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

impl<C: Coefficient> Poly for Dense<C> {
    type Weight = C::Weight;

    fn one() -> Self {
        Self { start: 0, coefficients: vec![C::narrow(&Weight::one())], spill: C::default() }
    }

    fn len(&self) -> usize {
        self.coefficients.len()
    }

    fn add_scaled(
        &mut self,
        other: &Self,
        shift: i64,
        factor: &C::Weight,
        window: Window,
        budget: &mut Budget,
    ) -> Result<()> {
        let start = other.start + shift;
        let (low, high) = (start.max(window.0), (start + (other.len() as i64 - 1)).min(window.1));
        if factor.is_zero() {
            return Ok(());
        }
        let factor = C::narrow(factor);
        if !C::Weight::EXACT {
            let place = |exponent: i64| {
                exponent.saturating_sub(start).clamp(0, other.len() as i64) as usize
            };
            let (first, end) = (place(low), place(high.saturating_add(1)).max(place(low)));
            let outside = other.coefficients[..first].iter().chain(&other.coefficients[end..]);
            budget.products(other.len() - (end - first))?;
            outside.chain([&other.spill]).for_each(|term| self.spill.multiply_add(term, &factor));
        }
        if low > high {
            return Ok(());
        }
        let sums = self.stretch(low, high, budget)?;
        let terms = &other.coefficients[low.abs_diff(start) as usize..];
        for (sums, terms) in sums.chunks_mut(4096).zip(terms.chunks(4096)) {
            budget.products(sums.len())?;
            sums.iter_mut().zip(terms).for_each(|(sum, term)| sum.multiply_add(term, &factor));
        }
        Ok(())
    }

    fn into_terms(self) -> Terms<C::Weight> {
        let terms = self.coefficients.into_iter().zip(0..);
        let terms = terms.map(|(coefficient, place)| (self.start + place, coefficient.widen()));
        let spill = [(SPILLED, self.spill.widen())].into_iter();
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

    fn into_terms(self) -> Terms<W> {
        let mut terms: Terms<W> = self.0.into_iter().collect();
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
    fn run(job: &impl PolyJob<Self>, storage: Storage, ctx: &Context) -> Result<Terms<Self>> {
        let budget = &mut Budget::new(storage, ctx)?;
        if storage.sparse {
            job.run(budget).map(Sparse::into_terms)
        } else {
            Self::run_dense(job, storage, budget)
        }
    }

    fn run_dense(job: &impl PolyJob<Self>, _: Storage, budget: &mut Budget) -> Result<Terms<Self>> {
        job.run(budget).map(Dense::<Wide<Self>>::into_terms)
    }
}

impl Stored for Float {}

impl Stored for UBig {
    fn run_dense(
        job: &impl PolyJob<Self>,
        storage: Storage,
        budget: &mut Budget,
    ) -> Result<Terms<Self>> {
        // The margin covers the rounding of the logarithms that `bits` comes from.
        match storage.bits.unwrap_or(f64::INFINITY) {
            ..63.99 => job.run(budget).map(Dense::<u64>::into_terms),
            ..127.99 => job.run(budget).map(Dense::<u128>::into_terms),
            _ => job.run(budget).map(Dense::<Wide<Self>>::into_terms),
        }
    }
}
