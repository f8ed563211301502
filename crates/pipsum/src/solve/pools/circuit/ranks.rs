//! The pool functions that go through the items in their order.

use std::rc::Rc;

use super::counts::Counts;
use super::gates::{Bounds, Node, Op, ZERO};
use super::{Circuit, Made, Value};
use crate::model::{Datum, End};
use crate::number::Total;
use crate::solve::pools::scan::Scan;

impl Circuit<'_> {
    /// Each number that any of the pools may hold, from one end, with its copies in each.
    pub(super) fn levels(&mut self, pools: &[&Counts], from: End) -> Made<Vec<(Total, Vec<Node>)>> {
        let rows = self.side_by_side(pools)?.into_iter();
        let levels = rows.map(|(item, counts)| Ok((item.number()?, counts)));
        let mut levels = levels.collect::<Made<Vec<_>>>()?;
        if from == End::High {
            levels.reverse();
        }
        Ok(levels)
    }

    /// Up to `take` items, after the first `skip` from one end.
    pub(super) fn window(&mut self, pool: &Counts, end: End, skip: u64, take: u64) -> Made<Counts> {
        let most = self.gates.bounds(pool.size).high;
        let [first, last] = [skip, skip.saturating_add(take)].map(|it| it.min(most as u64) as i64);
        let places = Bounds::new(first, last);
        let entries = match (end == self.from, self.as_fixed(pool.size)) {
            _ if !pool.is_tallied() => self.by_rank(pool, end, places)?,
            (false, Some(size)) => {
                self.by_level(pool, self.from, Bounds::new(size - last, size - first))?
            }
            (false, None) if last < most => self.by_rank(pool, end, places)?,
            _ => self.by_level(pool, end, places)?,
        };
        let reached = self.clamped(pool.size, places)?;
        let total = self.peak_of(pool, end, skip, take)?;
        let (size, total) = (self.sum(&[(reached, 1)], -first)?, total.map(Rc::new));
        Ok(Counts { size, total, ..self.pool(entries)? })
    }

    /// A level has as many items as it adds to the places that are filled.
    fn by_level(&mut self, pool: &Counts, from: End, places: Bounds) -> Made<Vec<(Value, Node)>> {
        let sizes = Bounds::new(0, self.gates.bounds(pool.size).high);
        let (mut passed, mut filled, mut entries) = (ZERO, self.fixed(places.low)?, Vec::new());
        for (level, counts) in self.levels(&[pool], from)? {
            passed = self.running(passed, (counts[0], 1), sizes)?;
            let before = std::mem::replace(&mut filled, self.clamped(passed, places)?);
            let count = self.sum(&[(filled, 1), (before, -1)], 0)?;
            self.gates.narrow(count, Bounds::new(0, self.gates.bounds(counts[0]).high));
            entries.push((Value::Known(level.into()), count));
        }
        Ok(entries)
    }

    /// For items that come in any order: those nearest the end are collected, and then told.
    fn by_rank(&mut self, pool: &Counts, end: End, places: Bounds) -> Made<Vec<(Value, Node)>> {
        let sign = if end == End::High { 1 } else { -1 };
        let (items, unit) = self.numerators_of(pool)?;
        let items = items.iter().map(|&item| self.sum(&[(item, sign)], 0));
        let items = items.collect::<Made<Vec<_>>>()?;
        let Some(bounds) = self.hull(&items) else { return Ok(Vec::new()) };
        let (kept, absent) = (self.collect(&items, pool, places.high as u64)?, bounds.low - 1);
        let entry = |skip| {
            let rank = Op::Rank { skip: skip as u64, absent };
            let rank = self.gate(rank, &[kept], Bounds::new(absent, bounds.high))?;
            let item = self.sum(&[(rank, sign)], 0)?;
            Ok((self.number(item, unit), self.at_least(rank, bounds.low)?))
        };
        (places.low..places.high).map(entry).collect()
    }

    fn numerators_of(&mut self, pool: &Counts) -> Made<(Vec<Node>, i64)> {
        self.numerators(&pool.entries.iter().map(|entry| &entry.0).collect::<Vec<_>>())
    }

    fn hull(&self, nodes: &[Node]) -> Option<Bounds> {
        nodes.iter().map(|&node| self.gates.bounds(node)).reduce(Bounds::hull)
    }

    /// The total of a [`window`](Self::window).
    pub(super) fn window_total(
        &mut self,
        pool: &Counts,
        end: End,
        skip: u64,
        take: u64,
    ) -> Made<Value> {
        if let Some(peak) = self.peak_of(pool, end, skip, take)? {
            return Ok(peak);
        }
        let window = self.window(pool, end, skip, take)?;
        self.pool_total(&window)
    }

    /// The total of a window of just the item at one end, for which the items may come in any order.
    fn peak_of(&mut self, pool: &Counts, end: End, skip: u64, take: u64) -> Made<Option<Value>> {
        // A peak at the far end would change with every level, where its place is known beforehand.
        let is_last = end != self.from && pool.is_tallied() && self.as_fixed(pool.size).is_some();
        if (skip, take) != (0, 1) || is_last {
            return Ok(None);
        }
        let (items, unit) = self.numerators_of(pool)?;
        let Some(Bounds { low, high }) = self.hull(&items) else { return Ok(None) };
        let is_filled = self.at_least(pool.size, 1)?;
        let worst = match (end, self.as_fixed(is_filled)) {
            (End::High, Some(1)) => low,
            (End::Low, Some(1)) => high,
            (End::High, _) => low.min(0),
            (End::Low, _) => high.max(0),
        };
        let mut rivals = vec![self.fixed(worst)?];
        for (&item, (_, count)) in items.iter().zip(pool.entries.iter()) {
            let is_there = self.at_least(*count, 1)?;
            rivals.push(self.either(is_there, item, rivals[0])?);
        }
        let peak = self.peak(end, &rivals)?;
        let peak = if worst == 0 { peak } else { self.either(is_filled, peak, ZERO)? };
        Ok(Some(self.number(peak, unit)))
    }

    pub(super) fn straight(&mut self, pool: &Counts) -> Made {
        let lengths = Bounds::new(0, self.gates.bounds(pool.size).high);
        let (mut last, mut run, mut runs) = (None::<i64>, ZERO, vec![ZERO]);
        for (level, counts) in self.levels(&[pool], self.from)? {
            let Some(whole) = level.to_i64() else { continue };
            let follows = last.replace(whole).is_some_and(|last| last.abs_diff(whole) == 1);
            let longer = self.sum(&[(run, follows.into())], 1)?;
            let is_there = self.at_least(counts[0], 1)?;
            run = self.either(is_there, longer, ZERO)?;
            self.gates.narrow(run, lengths);
            runs.push(run);
        }
        self.peak(End::High, &runs)
    }

    /// An item of the rival loses to each higher one that still waits for a partner.
    pub(super) fn beats(&mut self, pool: &Counts, rival: &Counts) -> Made {
        let [mine, theirs] = [pool, rival].map(|it| self.gates.bounds(it.size).high);
        let (leads, mut lead, mut wins) = (Bounds::new(-theirs, mine), ZERO, Vec::new());
        for (_, counts) in self.levels(&[pool, rival], End::High)? {
            let waiting = self.peak(End::High, &[lead, ZERO])?;
            wins.push(self.peak(End::Low, &[waiting, counts[1]])?);
            lead = self.running(lead, (counts[1], -1), leads)?;
            lead = self.running(lead, (counts[0], 1), leads)?;
        }
        let wins = self.total(wins)?;
        self.gates.narrow(wins, Bounds::new(0, mine.min(theirs)));
        Ok(wins)
    }

    /// A scan whose steps are left to the solver.
    pub(super) fn stepped(&mut self, scan: &Rc<Scan>, pools: &[&Counts]) -> Made<Value> {
        let mut state = self.label(&Value::Known(Datum::clone(&scan.start)))?;
        for (level, counts) in self.levels(pools, End::High)? {
            let inputs = [&[state], &counts[..]].concat();
            state = self.gate(Op::Step(scan.clone(), level), &inputs, Bounds::NUMBERED)?;
        }
        Ok(Value::Label(state))
    }
}
