//! A distribution as rows: whole totals in rising order, each with an exact count or a float.

mod combine;
mod convolve;
mod counts;
mod distribution;
mod mixer;
mod modes;
mod outcome;
mod product;
mod ranges;
mod reshape;
mod rule;
mod statistics;
mod summary;
mod tally;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use dashu_base::BitTest;
use dashu_int::UBig;

pub(crate) use convolve::TableSize;
pub(crate) use counts::Counts;
pub(crate) use distribution::Names;
pub use distribution::{Bin, Distribution, Histogram, Row};
pub(crate) use mixer::{Cover, Mixer};
pub use modes::Modes;
pub use outcome::Outcome;
pub(crate) use rule::{EarlierRow, RowRule};
pub use summary::{Extreme, Stats, Threshold, Versus};
pub(crate) use tally::Tally;

use crate::context::{Context, Reservation};
use crate::error::{Error, Result};
use crate::number::{Divisor, Float, Weight, limbs};

/// Totals with their chances. These may add up to less than 1, the rest being left out, and a
/// table may be empty.
///
/// Cloning is cheap, and so are shifting, scaling and slicing an evenly spaced table. Positions
/// run from 0 to `len()`; those between the ends may hold an impossible total, which
/// [`possible`](Self::possible) and all that is built on it skip.
#[derive(Debug, Clone)]
pub(crate) struct Table {
    totals: Totals,
    column: Arc<Column>,
    /// The part of the column in view, and whether it is read backwards.
    start: usize,
    len: usize,
    reversed: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Totals {
    /// `first`, `first + step`, and so on; the last must fit in an `i64`.
    Grid {
        first: i64,
        step: u64,
    },
    Listed(Arc<[i64]>),
}

#[derive(Debug)]
pub(crate) enum Weights {
    Exact { counts: Counts, denominator: UBig },
    Float(Vec<Float>),
}

#[derive(Debug)]
struct Column {
    weights: Weights,
    /// A symmetric table stores only its first half; rows past it are read in the mirror.
    stored: usize,
    len: usize,
    blocks: OnceLock<ranges::BlockSums>,
    rule: Option<RowRule>,
    _memory: Option<Reservation>,
}

impl Weights {
    fn len(&self) -> usize {
        match self {
            Self::Exact { counts, .. } => counts.len(),
            Self::Float(chances) => chances.len(),
        }
    }

    fn bytes(&self) -> u64 {
        match self {
            Self::Exact { counts, denominator } => counts.bytes() + 8 * denominator.words(),
            Self::Float(chances) => size_of_val(&chances[..]) as u64,
        }
    }
}

impl Table {
    /// A table of `len` rows. Given fewer weights, at least half, it is symmetric.
    ///
    /// It reserves its own memory, so release what covered `weights` first.
    pub(crate) fn new(totals: Totals, weights: Weights, len: usize, ctx: &Context) -> Result<Self> {
        let listed = if matches!(totals, Totals::Listed(_)) { 8 * len as u64 } else { 0 };
        let memory = ctx.reserve(weights.bytes() + listed)?;
        let table = Self::assemble(totals, weights, len, Some(memory));
        Ok(table.slice(0..len))
    }

    fn assemble(totals: Totals, weights: Weights, len: usize, memory: Option<Reservation>) -> Self {
        let column = Column {
            stored: weights.len(),
            len,
            weights,
            blocks: OnceLock::new(),
            rule: None,
            _memory: memory,
        };
        Self { totals, column: Arc::new(column), start: 0, len, reversed: false }
    }

    /// The exact table with no rows.
    pub(crate) fn empty() -> Self {
        Self::of_words(0, Vec::new())
    }

    /// The exact table of a total that is certain.
    pub(crate) fn certain(total: i64) -> Self {
        Self::of_words(total, vec![1])
    }

    fn of_words(first: i64, counts: Vec<u64>) -> Self {
        let len = counts.len();
        let weights = Weights::Exact { counts: Counts::of_words(counts), denominator: UBig::ONE };
        Self::assemble(Totals::Grid { first, step: 1 }, weights, len, None)
    }

    /// Machine-word counts of `first`, `first + step`, and so on, whose last must fit an `i64`.
    pub(crate) fn from_words(
        first: i64,
        step: u64,
        counts: Vec<u64>,
        denominator: UBig,
        ctx: &Context,
    ) -> Result<Self> {
        let len = counts.len();
        let weights = Weights::Exact { counts: Counts::of_words(counts), denominator };
        Self::new(Totals::Grid { first, step }, weights, len, ctx)
    }

    /// Each row's chance is `weight / denominator`. Rows may repeat and come in any order.
    pub(crate) fn from_rows<W: Weight>(
        mut rows: Vec<(i64, W)>,
        denominator: W,
        ctx: &Context,
    ) -> Result<Self> {
        if !rows.is_sorted_by(|a, b| a.0 < b.0) {
            let mut tally = Tally::new(ctx)?;
            rows.iter().try_for_each(|(total, weight)| tally.add(*total, weight))?;
            return tally.into_table(denominator);
        }
        rows.retain(|(_, weight)| !weight.is_zero());
        let words: u64 = rows.iter().map(|(_, weight)| weight.words() + 1).sum();
        ctx.tick(4 * words)?;
        let weights = match denominator.as_big() {
            Some(denominator) => {
                let mut counts = Counts::default();
                let bigs = rows.iter().filter_map(|(_, weight)| weight.as_big());
                bigs.for_each(|count| counts.push(&limbs::of(&count)));
                Weights::Exact { counts, denominator: denominator.into_owned() }
            }
            None => {
                let whole = denominator.to_float();
                Weights::Float(rows.iter().map(|(_, weight)| weight.to_float() / whole).collect())
            }
        };
        let totals = Totals::of(rows.iter().map(|row| row.0));
        Self::new(totals, weights, rows.len(), ctx)
    }

    /// The number of positions, which bounds the number of possible totals.
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.denominator().is_some()
    }

    /// What the counts are out of; `None` for a table of floats.
    pub(crate) fn denominator(&self) -> Option<&UBig> {
        match &self.column.weights {
            Weights::Exact { denominator, .. } => Some(denominator),
            Weights::Float(_) => None,
        }
    }

    /// The 64-bit words in the denominator, which bound those of a count; 1 for floats.
    pub(crate) fn words(&self) -> u64 {
        self.denominator().map_or(1, Weight::words)
    }

    /// The length of the denominator; infinite for a table of floats.
    pub(crate) fn bits(&self) -> f64 {
        self.denominator().map_or(f64::INFINITY, |denominator| denominator.bit_len() as f64)
    }

    /// The memory that the weights hold.
    pub(crate) fn bytes(&self) -> u64 {
        self.column.weights.bytes()
    }

    #[inline]
    pub(crate) fn total(&self, position: usize) -> i64 {
        match &self.totals {
            Totals::Grid { first, step } => first.wrapping_add_unsigned(step * position as u64),
            Totals::Listed(totals) => totals[position],
        }
    }

    /// The lowest and highest possible totals.
    pub(crate) fn range(&self) -> Option<(i64, i64)> {
        (self.len > 0).then(|| (self.total(0), self.total(self.len - 1)))
    }

    /// The greatest distance of a total from zero.
    pub(crate) fn largest(&self) -> u64 {
        self.range().map_or(0, |(low, high)| low.unsigned_abs().max(high.unsigned_abs()))
    }

    /// A number that divides the distance between any two totals; 0 with fewer than two.
    pub(crate) fn step(&self) -> u64 {
        match &self.totals {
            _ if self.len < 2 => 0,
            Totals::Grid { step, .. } => *step,
            Totals::Listed(totals) => totals
                .iter()
                .fold(0, |step, total| crate::number::gcd(step, total.abs_diff(totals[0]))),
        }
    }

    #[inline]
    fn slot(&self, position: usize) -> usize {
        let index = self.start + if self.reversed { self.len - 1 - position } else { position };
        if index < self.column.stored { index } else { self.column.len - 1 - index }
    }

    /// The limbs of the count at `position`; none in a table of floats.
    #[inline]
    pub(crate) fn count(&self, position: usize) -> &[u64] {
        match &self.column.weights {
            Weights::Exact { counts, .. } => counts.row(self.slot(position)),
            Weights::Float(_) => &[],
        }
    }

    #[inline]
    pub(crate) fn is_possible(&self, position: usize) -> bool {
        match &self.column.weights {
            Weights::Exact { counts, .. } => !counts.row(self.slot(position)).is_empty(),
            Weights::Float(chances) => !chances[self.slot(position)].is_zero(),
        }
    }

    /// The positions of the possible totals.
    pub(crate) fn possible(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.len).filter(|&position| self.is_possible(position))
    }

    /// A function from a position to its chance.
    pub(crate) fn chances(&self) -> impl Fn(usize) -> Float + Copy {
        let divisor = Divisor::new(self.denominator().unwrap_or(&UBig::ONE));
        move |position| match &self.column.weights {
            Weights::Exact { counts, .. } => divisor.divide(counts.row(self.slot(position))),
            Weights::Float(chances) => chances[self.slot(position)],
        }
    }

    /// The possible totals with their counts (`UBig`) or their chances (`Float`). Asking a table
    /// of floats for counts is an error.
    pub(crate) fn rows<W: Weight>(&self) -> Result<impl DoubleEndedIterator<Item = (i64, W)>> {
        self.whole::<W>()?;
        let chance = self.chances();
        Ok(self.possible().map(move |position| {
            let weight = match W::EXACT {
                true => W::from_big(limbs::to_big(self.count(position))),
                false => W::from_float(chance(position)).unwrap_or_default(),
            };
            (self.total(position), weight)
        }))
    }

    /// What the weights of [`rows`](Self::rows) are out of: the denominator, or 1 for chances.
    pub(crate) fn whole<W: Weight>(&self) -> Result<W> {
        match self.denominator() {
            _ if !W::EXACT => Ok(W::one()),
            Some(denominator) => Ok(W::from_big(denominator.clone())),
            None => Err(Error::only_in_floats()),
        }
    }
}

impl Totals {
    /// Rising totals, as a grid if they are evenly spaced.
    fn of(totals: impl Iterator<Item = i64> + Clone) -> Self {
        let mut gaps = totals.clone().zip(totals.clone().skip(1)).map(|(a, b)| b.abs_diff(a));
        let step = gaps.next().unwrap_or(1);
        if gaps.all(|gap| gap == step) {
            Self::Grid { first: totals.clone().next().unwrap_or(0), step }
        } else {
            Self::Listed(totals.collect())
        }
    }
}

/// Tables are equal when they hold the same rows over the same denominator.
impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        let view =
            |table: &Self| (Arc::as_ptr(&table.column), table.start, table.len, table.reversed);
        if view(self) == view(other) && self.totals == other.totals {
            return true;
        }
        let same_row = |(mine, theirs)| {
            self.total(mine) == other.total(theirs)
                && match (&self.column.weights, &other.column.weights) {
                    (Weights::Float(a), Weights::Float(b)) => {
                        a[self.slot(mine)] == b[other.slot(theirs)]
                    }
                    _ => self.count(mine) == other.count(theirs),
                }
        };
        self.range() == other.range()
            && self.denominator() == other.denominator()
            && self.possible().zip(other.possible()).all(same_row)
    }
}

impl Eq for Table {}

/// Hashes a few rows from each end, so that a long table is a cheap key.
impl Hash for Table {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for position in self.possible().take(6).chain(self.possible().rev().take(2)) {
            (self.total(position), self.count(position).first()).hash(state);
            if let Weights::Float(chances) = &self.column.weights {
                chances[self.slot(position)].hash(state);
            }
        }
    }
}
