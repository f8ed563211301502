//! Gathers weights by total, in any order, into a table.

use rustc_hash::FxHashMap;

use super::Table;
use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::number::Weight;

/// Totals this close to the first one seen are found by index; the rest are hashed.
const NEAR: usize = 512;

/// A table under construction.
pub(crate) struct Tally<'a, W: Weight> {
    ctx: &'a Context,
    sums: Vec<(i64, W::Running)>,
    /// For totals from `origin`: the place in `sums` plus one, or 0.
    near: [u32; NEAR],
    origin: i64,
    far: FxHashMap<i64, usize>,
    /// The words of the widest term so far, which every sum is assumed to reach.
    width: u64,
    reserved: u64,
    memory: Reservation,
}

impl<'a, W: Weight> Tally<'a, W> {
    pub(crate) fn new(ctx: &'a Context) -> Result<Self> {
        Ok(Self {
            ctx,
            sums: Vec::new(),
            near: [0; NEAR],
            origin: 0,
            far: FxHashMap::default(),
            width: 1,
            reserved: 0,
            memory: ctx.reserve(0)?,
        })
    }

    /// Adds `weight` to the row of `total`. The caller accounts for the time.
    #[inline]
    pub(crate) fn add(&mut self, total: i64, weight: &W) -> Result<()> {
        let offset = total.wrapping_sub(self.origin) as u64;
        let place = match self.near.get(offset.min(NEAR as u64) as usize) {
            Some(&known) if known > 0 => known as usize - 1,
            _ => self.find_or_open(total)?,
        };
        if weight.words() > self.width {
            self.width = weight.words();
            self.cover()?;
        }
        W::accumulate(&mut self.sums[place].1, weight);
        Ok(())
    }

    fn find_or_open(&mut self, total: i64) -> Result<usize> {
        let next = self.sums.len();
        if next == 0 {
            self.origin = total.wrapping_sub(NEAR as i64 / 4);
        }
        let offset = total.wrapping_sub(self.origin) as u64;
        match u32::try_from(next + 1) {
            Ok(mark) if offset < NEAR as u64 => self.near[offset as usize] = mark,
            _ => match *self.far.entry(total).or_insert(next) {
                known if known < next => return Ok(known),
                _ => self.ctx.tick(60)?,
            },
        }
        self.sums.push((total, W::Running::default()));
        self.cover()?;
        Ok(next)
    }

    /// Reserves for the sums, their index, and the finished table beside them.
    fn cover(&mut self) -> Result<()> {
        let needed = self.sums.len() as u64 * (112 + 16 * self.width);
        if needed > self.reserved {
            let more = needed - self.reserved + needed / 8;
            self.memory.grow(more)?;
            self.reserved += more;
        }
        Ok(())
    }

    /// The table in which each row's chance is its weight over `denominator`.
    pub(crate) fn into_table(self, denominator: W) -> Result<Table> {
        drop(self.far);
        let mut rows: Vec<_> =
            self.sums.into_iter().map(|(total, sum)| (total, W::settle(sum))).collect();
        rows.sort_unstable_by_key(|row| row.0);
        drop(self.memory);
        Table::from_rows(rows, denominator, self.ctx)
    }
}
