//! Exact counts for any mix of fair dice. The table is symmetric, so only half is computed.

use super::recurrence::{MOST_JOINT_GROUPS, Recurrence};
use super::wavefront::Wavefront;
use super::{on_grid, weights};
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::number::limbs;
use crate::sum::{DiceGroup, Sum};
use crate::table::{Counts, Table};

/// From this many of one die, a term in the recurrence is cheaper than a window for each.
pub(super) const RECURRENCE_FROM: u64 = 4;

/// In vector lanes, this many terms of a recurrence take as long as one running sum does here.
const TERMS_PER_SUM: usize = 9;

/// With shorter counts, too many rows come before the lanes take over.
const LONG_LIMBS: u64 = 48;

const BATCH_LIMBS: usize = 1024;

/// The table of a sum whose dice are all fair: the large groups together by recurrence, then the
/// other dice one at a time, smallest first.
pub(super) fn table(sum: &Sum, ctx: &Context) -> Result<Table> {
    let (many, mut few): (Vec<_>, Vec<_>) =
        sum.groups().iter().partition(|group| group.count >= RECURRENCE_FROM);
    if few.is_empty()
        && let Some(joint) = joint_in_lanes(sum, ctx)
    {
        return joint.dense_at(row_time(many.len(), sum.limbs()), sum, ctx);
    }
    let step = sum.step();
    let reach = many.iter().map(|group| group.span() / step).sum();
    let bits = many.iter().map(|group| group.bits()).sum();
    let mut counts = by_recurrence(&many, step, reach, limbs_for(bits), ctx)?;
    if !few.is_empty() {
        few.sort_by_key(|group| group.die.span());
        let mut rows = Padded::new(counts, reach as usize, bits, sum, ctx)?;
        for DiceGroup { count, die } in few {
            let (gap, sides) = ((die.step / step) as usize, die.shape.faces() as usize);
            (0..*count).try_for_each(|_| rows.add_die(sides, gap, die.shape.bits(), ctx))?;
        }
        counts = Counts::of_padded(std::mem::take(&mut rows.now), rows.width);
    }
    on_grid(sum, weights(sum, counts), ctx)
}

/// One recurrence for all the dice, where this processor makes that the quicker way to the counts.
fn joint_in_lanes(sum: &Sum, ctx: &Context) -> Option<Recurrence> {
    let groups = sum.groups().len();
    if groups > MOST_JOINT_GROUPS || sum.limbs() < LONG_LIMBS {
        return None;
    }
    let joint = Recurrence::of(sum).filter(|joint| joint.len() <= TERMS_PER_SUM * (groups + 1))?;
    Wavefront::new(&joint, sum.reach() / 2, sum.limbs(), ctx)?;
    Some(joint)
}

/// The work counted for a row, which must not depend on the processor.
fn row_time(groups: usize, limbs: u64) -> u64 {
    30 + (groups as u64 + 1) * (10 + 2 * limbs)
}

fn limbs_for(bits: f64) -> usize {
    (bits / 64.0) as usize + 1
}

/// With `A = Π (1 − x^m)^e`: `k·a[k] = −Σ e·m·B_m[k]`, where `B_m[k] = a[k−m] + B_m[k−m]`.
fn by_recurrence(
    groups: &[&DiceGroup],
    step: u64,
    reach: u64,
    width: usize,
    ctx: &Context,
) -> Result<Counts> {
    let last = reach / 2;
    let (mut counts, _memory) = Counts::with_room(last + 1, width as u64, ctx)?;
    counts.push(&[1]);
    let mut powers = std::collections::BTreeMap::<u64, i64>::new();
    for DiceGroup { count, die } in groups {
        let gap = die.step / step;
        *powers.entry(gap * die.shape.faces()).or_default() += *count as i64;
        *powers.entry(gap).or_default() -= *count as i64;
    }
    let factors = powers.into_iter().filter(|&(period, power)| period <= last && power != 0);
    let mut rings = Vec::new();
    for (period, power) in factors {
        // A sum of counts is at most the number of ways, so it needs no more limbs than they do.
        let (sums, memory) = ctx.allocate_filled(period * width as u64, 0)?;
        rings.push((period as usize, -power * period as i64, sums, memory));
    }
    let (mut row, mut used, mut meter) = (Vec::new(), 1, ctx.meter());
    for k in 1..=last as usize {
        let mut terms = smallvec::SmallVec::<[limbs::Multiple<'_>; 16]>::new();
        used = used.max(counts.row(k - 1).len() + 1).min(width);
        for (period, factor, sums, _) in rings.iter_mut().take_while(|ring| ring.0 <= k) {
            let sum = &mut sums[k % *period * width..][..used];
            limbs::add(sum, counts.row(k - *period));
            terms.push((*factor, sum));
        }
        limbs::exact_quotient(&mut row, &terms, k as u64);
        counts.push(&row);
        meter.tick(row_time(groups.len(), width as u64))?;
    }
    Ok(counts)
}

/// The first half of a symmetric table, every row padded to one width, and room for the next.
struct Padded {
    now: Vec<u64>,
    next: Vec<u64>,
    width: usize,
    reach: usize,
    bits: f64,
    _memory: [crate::context::Reservation; 2],
}

impl Padded {
    fn new(half: Counts, reach: usize, bits: f64, sum: &Sum, ctx: &Context) -> Result<Self> {
        let (room, width) = ((sum.reach() / 2 + 1).saturating_mul(sum.limbs()), limbs_for(bits));
        let (mut now, first) = ctx.allocate(room)?;
        for k in 0..half.len() {
            now.extend_from_slice(half.row(k));
            now.resize((k + 1) * width, 0);
        }
        drop(half);
        let (next, second) = ctx.allocate(room)?;
        Ok(Self { now, next, width, reach, bits, _memory: [first, second] })
    }

    fn widen(&mut self, width: usize) {
        self.next.clear();
        for row in self.now.chunks(self.width) {
            self.next.extend_from_slice(row);
            self.next.resize(self.next.len() + width - row.len(), 0);
        }
        std::mem::swap(&mut self.now, &mut self.next);
        self.width = width;
    }

    /// `c[k] = c[k−g] + a[k] − a[k−sg]` for a die of `s` faces that lie `g` apart.
    fn add_die(&mut self, sides: usize, gap: usize, bits: f64, ctx: &Context) -> Result<()> {
        self.bits += bits;
        if limbs_for(self.bits) > self.width {
            self.widen(limbs_for(self.bits));
        }
        let (width, reach, mut meter) = (self.width, self.reach + (sides - 1) * gap, ctx.meter());
        let rows = reach / 2 + 1;
        for k in self.reach / 2 + 1..rows {
            match self.reach.checked_sub(k) {
                Some(mirror) => self.now.extend_from_within(mirror * width..(mirror + 1) * width),
                None => self.now.resize((k + 1) * width, 0),
            }
            meter.tick(5 + width as u64)?;
        }
        self.next.resize(rows * width, 0);
        // No row overflows its width, so many rows at a time can be treated as one long number.
        let (lag, period, end) = (gap * width, (sides * gap).saturating_mul(width), rows * width);
        let mut start = lag.min(end);
        self.next[..start].copy_from_slice(&self.now[..start]);
        let batch = BATCH_LIMBS.next_multiple_of(width);
        let zeros = vec![0; batch.min(period)];
        while start < end {
            let stop = (start + batch).min(if start < period { period.min(end) } else { end });
            let leaving = start.checked_sub(period).map_or(&zeros[..], |from| &self.now[from..]);
            limbs::slide_along(&mut self.next[..stop], start, lag, &self.now[start..], leaving);
            meter.tick((stop - start) as u64)?;
            start = stop;
        }
        std::mem::swap(&mut self.now, &mut self.next);
        self.reach = reach;
        Ok(())
    }
}

pub(super) fn cost(sum: &Sum) -> Option<Cost> {
    let mut groups: Vec<_> = sum.groups().iter().collect();
    if !groups.iter().all(|group| group.die.is_fair()) {
        return None;
    }
    groups.sort_by_key(|group| (group.count < RECURRENCE_FROM, group.die.span()));
    let (step, many) =
        (sum.step() as f64, groups.partition_point(|group| group.count >= RECURRENCE_FROM));
    let (mut rows, mut limbs, mut time, mut periods) = (1.0, 1.0, 300.0, 0.0);
    for (index, group) in groups.iter().enumerate() {
        rows += group.span() as f64 / step / 2.0;
        limbs += group.bits() / 64.0;
        if index >= many {
            time += group.count as f64 * rows * (1.0 + limbs);
            continue;
        }
        periods += (group.die.span() as f64 + 2.0 * group.die.step as f64) / step;
        if index + 1 == many {
            time += rows * (30.0 + (many as f64 + 1.0) * (10.0 + 1.6 * limbs) + 1.5 * limbs);
        }
    }
    let spare_rows = if many < groups.len() { rows.max(periods) } else { periods };
    Some(Cost::new(time, 8.0 * ((rows + spare_rows) * limbs.floor() + rows)))
}
