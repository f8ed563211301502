//! Gathers weights by total, in any order, into a table.

use rustc_hash::FxHashMap;

use super::Table;
use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::number::Weight;

/// Totals this close to the first one seen are found by index; the rest are hashed.
const NEAR: usize = 512;

/// A hash table of more totals falls out of the cache, so they are then set aside as a sorted run.
const MOST_OPEN: usize = 1 << 15;

/// A table under construction.
pub(crate) struct Tally<'a, W: Weight> {
    ctx: &'a Context,
    sums: Vec<(i64, W::Running)>,
    /// For totals from `origin`: the place in `sums` plus one, or 0.
    near: [u16; NEAR],
    origin: i64,
    far: FxHashMap<i64, u32>,
    /// Sorted rows, each run less than half as long as the one before.
    runs: Vec<Vec<(i64, W)>>,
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
            runs: Vec::new(),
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
        if self.sums.len() == MOST_OPEN {
            self.set_aside(2)?;
        }
        let next = self.sums.len();
        if next == 0 {
            self.origin = total.wrapping_sub(NEAR as i64 / 4);
        }
        let offset = total.wrapping_sub(self.origin) as u64;
        if offset < NEAR as u64 {
            self.near[offset as usize] = next as u16 + 1;
        } else {
            let place = *self.far.entry(total).or_insert(next as u32) as usize;
            if place < next {
                return Ok(place);
            }
        }
        self.sums.push((total, W::Running::default()));
        self.cover()?;
        Ok(next)
    }

    /// Reserves for the rows, for a merged copy of them, and for the finished table.
    fn cover(&mut self) -> Result<()> {
        let rows = self.sums.len() + self.runs.iter().map(Vec::len).sum::<usize>();
        let needed = rows as u64 * (80 + 16 * self.width);
        if needed > self.reserved {
            let more = needed - self.reserved + needed / 8;
            self.memory.grow(more)?;
            self.reserved += more;
        }
        Ok(())
    }

    /// Makes a run of the open sums, and merges into it each run at most `ratio` times as long.
    fn set_aside(&mut self, ratio: usize) -> Result<()> {
        self.ctx.tick(40 * self.sums.len() as u64)?;
        let mut run: Vec<_> =
            self.sums.drain(..).map(|(total, sum)| (total, W::settle(sum))).collect();
        run.sort_by_key(|row| row.0);
        while let Some(earlier) =
            self.runs.pop_if(|earlier| earlier.len() <= run.len().max(1).saturating_mul(ratio))
        {
            run = merge(earlier, run, self.ctx)?;
        }
        self.runs.push(run);
        self.near.fill(0);
        self.far.clear();
        Ok(())
    }

    /// Empties the tally into its rows, in rising order.
    pub(crate) fn take_rows(&mut self) -> Result<Vec<(i64, W)>> {
        self.set_aside(usize::MAX)?;
        Ok(self.runs.pop().unwrap_or_default())
    }

    /// The table in which each row's chance is its weight over `denominator`.
    pub(crate) fn into_table(mut self, denominator: W) -> Result<Table> {
        let rows = self.take_rows()?;
        drop(self.memory);
        Table::from_rows(rows, denominator, self.ctx)
    }
}

fn merge<W: Weight>(a: Vec<(i64, W)>, b: Vec<(i64, W)>, ctx: &Context) -> Result<Vec<(i64, W)>> {
    let (mut merged, mut meter) = (Vec::with_capacity(a.len() + b.len()), ctx.meter());
    let mut others = b.into_iter().peekable();
    for (total, mut weight) in a {
        while let Some(other) = others.next_if(|other| other.0 <= total) {
            if other.0 == total { weight.plus(&other.1) } else { merged.push(other) }
        }
        merged.push((total, weight));
        meter.tick(15)?;
    }
    merged.extend(others);
    Ok(merged)
}
