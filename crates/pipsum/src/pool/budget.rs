//! The time and memory of the pool kernels, counted in terms of a polynomial.

use crate::context::{Context, Cost, Meter, Reservation};
use crate::error::Result;

/// What decides how polynomials are stored, and so what they cost.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Storage {
    /// The size of the largest count; `None` for floats.
    pub(crate) bits: Option<f64>,
    /// Most exponents between the lowest and the highest have no term.
    pub(crate) sparse: bool,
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
    pub(crate) fn cost(self, products: f64, held: f64) -> Cost {
        Cost::new(products * self.term_nanoseconds(), held * self.term_bytes())
    }
}

/// Charges a kernel's time and memory to the context.
pub(crate) struct Budget<'c> {
    meter: Meter<'c>,
    memory: Reservation,
    term_bytes: u64,
    term_nanoseconds: u64,
    /// The terms that polynomials hold now, and the most that they have held.
    held: u64,
    peak: u64,
}

impl<'c> Budget<'c> {
    pub(crate) fn new(storage: Storage, ctx: &'c Context) -> Result<Self> {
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
    pub(crate) fn scalars(&mut self, count: u64) -> Result<()> {
        self.meter.tick(count.saturating_mul(self.term_nanoseconds + 10))
    }

    #[inline]
    pub(crate) fn products(&mut self, count: usize) -> Result<()> {
        self.meter.tick((count as u64).saturating_mul(self.term_nanoseconds) + 10)
    }

    /// Call before making room for `terms` more.
    #[inline]
    pub(crate) fn hold(&mut self, terms: u64) -> Result<()> {
        self.held = self.held.saturating_add(terms);
        if self.held > self.peak {
            let more = (self.held - self.peak).max(self.peak / 8).max(16);
            self.memory.grow(more.saturating_mul(self.term_bytes))?;
            self.peak += more;
        }
        Ok(())
    }

    pub(crate) fn release(&mut self, terms: u64) {
        self.held = self.held.saturating_sub(terms);
    }
}
