//! Sequences of numbers.
//!
//! A sequence may be *watched*: it is then one roll that stands for a whole class of rolls, and
//! every way of reading it tells its [`Watch`] what was asked. The elements are private to this
//! file so that nothing can read them unnoticed.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::watch::{Topic, Watch};
use crate::context::{Context, Reservation};
use crate::error::{Error, Result};
use crate::model::Comparison;

/// Shorter sequences are too small to count against the memory limit.
const UNCOUNTED_ITEMS: usize = 32;
/// Writing this many elements takes long enough to look at the clock.
const BATCH: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct Sequence {
    items: Vec<i64>,
    watch: Option<Arc<Watch>>,
    /// Whether it is the watched roll backwards.
    is_mirrored: bool,
    reservation: Option<Reservation>,
}

impl Sequence {
    pub(crate) fn short(items: Vec<i64>) -> Self {
        Self { items, ..Self::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }

    pub(crate) fn is_watched(&self) -> bool {
        self.watch.is_some()
    }

    #[inline]
    fn ask(&self, topic: Topic, operands: &[i64]) -> &[i64] {
        if let Some(watch) = &self.watch {
            watch.ask(topic, operands);
        }
        &self.items
    }

    #[inline]
    pub(crate) fn items(&self) -> &[i64] {
        if let Some(watch) = &self.watch {
            watch.reveal();
        }
        &self.items
    }

    pub(crate) fn sum(&self) -> Result<i64> {
        checked_sum(self.ask(Topic::Sum, &[]).iter().copied())
    }

    /// How many elements pass `element <test> number`.
    #[inline]
    pub(crate) fn passing(&self, test: Comparison, number: i64) -> i64 {
        let items = self.ask(Topic::Passing(test), &[number]);
        let (mut below, mut above) = (0, 0);
        for &item in items {
            below += i64::from(item < number);
            above += i64::from(item > number);
        }
        let counts = [(Less, below), (Equal, items.len() as i64 - below - above), (Greater, above)];
        counts.iter().map(|&(ordering, count)| i64::from(test.accepts(ordering)) * count).sum()
    }

    /// How many pairs of an element and one of `values` are equal.
    pub(crate) fn matching(&self, values: &[i64], ctx: &Context) -> Result<i64> {
        let items = self.ask(Topic::Matching, values);
        if items.len().min(values.len()) <= UNCOUNTED_ITEMS {
            let count = |value| items.iter().filter(|&item| item == value).count() as i64;
            return Ok(values.iter().map(count).sum());
        }
        let sorted = Self::sorted(values, ctx)?;
        let mut meter = ctx.meter();
        items.iter().try_fold(0, |pairs, &item| {
            meter.tick(100)?;
            Ok(pairs + occurrences(&sorted.items, item))
        })
    }

    #[inline]
    fn ask_positions(&self, positions: &[i64]) -> &[i64] {
        if !self.is_mirrored {
            return self.ask(Topic::Positions, positions);
        }
        let mirrored = |position: &i64| (self.len() as i64 + 1).saturating_sub(*position);
        self.ask(Topic::Positions, &positions.iter().map(mirrored).collect::<Vec<_>>())
    }

    /// The element at a position counted from 1, or 0 if there is none.
    #[inline]
    pub(crate) fn at(&self, position: i64) -> i64 {
        element(self.ask_positions(&[position]), position)
    }

    pub(crate) fn sum_at(&self, positions: &[i64]) -> Result<i64> {
        let items = self.ask_positions(positions);
        checked_sum(positions.iter().map(|&position| element(items, position)))
    }

    pub(crate) fn copied(items: &[i64], ctx: &Context) -> Result<Self> {
        let mut copy = Self::default();
        copy.append(items, ctx)?;
        Ok(copy)
    }

    /// A copy in rising order.
    pub(crate) fn sorted(items: &[i64], ctx: &Context) -> Result<Self> {
        let mut copy = Self::copied(items, ctx)?;
        if !items.is_sorted() {
            sort(&mut copy.items, ctx)?;
        }
        Ok(copy)
    }

    pub(crate) fn reverse(&mut self) {
        self.items.reverse();
    }

    /// A watched roll reversed, or else sorted as it was rolled. Neither reads it.
    pub(crate) fn rearranged(&self, reverses: bool, ctx: &Context) -> Result<Self> {
        let mut copy = Self::copied(&self.items, ctx)?;
        (copy.watch, copy.is_mirrored) = (self.watch.clone(), reverses && !self.is_mirrored);
        if copy.is_mirrored != self.is_mirrored {
            copy.reverse();
        }
        Ok(copy)
    }

    /// Reads the sequence whole, so that it may be changed.
    pub(crate) fn stop_watching(&mut self) {
        self.is_mirrored = false;
        if let Some(watch) = self.watch.take() {
            watch.reveal();
        }
    }

    /// Empties the sequence for reuse, keeping its memory.
    #[inline]
    pub(crate) fn reset(&mut self, watch: Option<&Arc<Watch>>) {
        self.items.clear();
        self.is_mirrored = false;
        if self.watch.as_ref().map(Arc::as_ptr) != watch.map(Arc::as_ptr) {
            self.watch = watch.cloned();
        }
    }

    #[inline]
    fn make_room(&mut self, extra: u64, ctx: &Context) -> Result<()> {
        if extra <= (self.items.capacity() - self.items.len()) as u64 {
            return Ok(());
        }
        self.grow(extra.saturating_add(self.items.len() as u64), ctx)
    }

    #[inline(never)]
    fn grow(&mut self, needed: u64, ctx: &Context) -> Result<()> {
        let capacity = needed.max(2 * self.items.len() as u64).max(8);
        if capacity > UNCOUNTED_ITEMS as u64 {
            self.reservation = None;
            let reservation = ctx.reserve(capacity.saturating_mul(8)).map_err(|error| {
                Error::limit(format!("a sequence of {needed} numbers is too long"))
                    .with_help(error.message())
            })?;
            self.reservation = Some(reservation);
        }
        let extra = capacity as usize - self.items.len();
        self.items.try_reserve_exact(extra).map_err(|_| {
            Error::limit(format!("the system has no memory for a sequence of {needed} numbers"))
        })
    }

    #[inline(always)]
    pub(crate) fn append(&mut self, items: &[i64], ctx: &Context) -> Result<()> {
        if items.len() >= BATCH {
            return self.extend(items.iter().copied(), items.len() as u64, ctx);
        }
        self.make_room(items.len() as u64, ctx)?;
        match items {
            &[only] => self.items.push(only),
            _ => self.items.extend_from_slice(items),
        }
        Ok(())
    }

    /// Appends `items`, of which there are `count`.
    #[inline]
    pub(crate) fn extend(
        &mut self,
        mut items: impl Iterator<Item = i64>,
        count: u64,
        ctx: &Context,
    ) -> Result<()> {
        self.make_room(count, ctx)?;
        for _ in 0..count as usize / BATCH {
            self.items.extend(items.by_ref().take(BATCH));
            ctx.tick(4 * BATCH as u64)?;
        }
        self.items.extend(items);
        Ok(())
    }

    /// Makes the elements from `start` on occur `times` times in all.
    pub(crate) fn repeat_from(&mut self, start: usize, times: u64, ctx: &Context) -> Result<()> {
        let period = self.items.len() - start;
        let extra = (period as u64).saturating_mul(times - 1);
        self.make_room(extra, ctx)?;
        let end = self.items.len() + extra as usize;
        while self.items.len() < end {
            let written = self.items.len() - start;
            let (phase, left) = (written % period, end - self.items.len());
            let batch = (written - phase).min(left).min(BATCH);
            self.items.extend_from_within(start + phase..start + phase + batch);
            ctx.tick(4 * batch as u64)?;
        }
        Ok(())
    }
}

/// Splits long lists about their median first, so that the time limit can interrupt.
fn sort(items: &mut [i64], ctx: &Context) -> Result<()> {
    if items.len() <= 16 * BATCH {
        items.sort_unstable();
        return if items.len() > UNCOUNTED_ITEMS {
            ctx.tick(20 * items.len() as u64)
        } else {
            Ok(())
        };
    }
    ctx.tick(4 * items.len() as u64)?;
    let (lower, _, upper) = items.select_nth_unstable(items.len() / 2);
    sort(lower, ctx)?;
    sort(upper, ctx)
}

/// How often `value` occurs in a rising list.
pub(crate) fn occurrences(sorted: &[i64], value: i64) -> i64 {
    let start = sorted.partition_point(|&item| item < value);
    sorted[start..].partition_point(|&item| item == value) as i64
}

#[inline]
fn element(items: &[i64], position: i64) -> i64 {
    let index = usize::try_from(position.wrapping_sub(1)).ok();
    index.and_then(|index| items.get(index)).copied().unwrap_or(0)
}

fn checked_sum(terms: impl Iterator<Item = i64>) -> Result<i64> {
    terms.map(i128::from).sum::<i128>().try_into().map_err(|_| Error::overflow())
}

impl PartialEq for Sequence {
    fn eq(&self, other: &Self) -> bool {
        self.items() == other.items()
    }
}

impl Eq for Sequence {}

impl Hash for Sequence {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.items().hash(state);
    }
}
