//! Comparing two dice, and taking the higher or lower, in one pass over both tables.
//!
//! Only sums and products of weights are used, so floats keep their relative accuracy.

use std::cmp::Ordering;

use dashu_int::UBig;

use super::Calculator;
use crate::error::Result;
use crate::model::{Comparison, End};
use crate::number::{Float, Mass, Weight};
use crate::sum::Sum;
use crate::table::{Table, Tally};

/// Longer sums are compared without their tables.
const MAX_COMPARED_ROWS: u64 = 1 << 20;

impl Calculator<'_> {
    /// The table of 1 where the test holds and 0 where it does not.
    pub(super) fn chance_that(
        &mut self,
        test: Comparison,
        left: &Sum,
        right: &Sum,
    ) -> Result<Table> {
        if !self.tuning.formulas {
            return self.pairs(left, right, |a, b| Ok(test.holds(a, b).into()));
        }
        if left.row_bound().max(right.row_bound()) > MAX_COMPARED_ROWS
            && let Some(table) = self.without_tables(test, left, right)?
        {
            return Ok(table);
        }
        match (left.groups(), right.groups()) {
            (_, []) => self.against_number(test, left, right.min()),
            ([], _) => self.against_number(test.mirrored(), right, left.min()),
            _ => {
                self.by_winner(End::High, left, right, |_, ordering| test.accepts(ordering).into())
            }
        }
    }

    fn against_number(&mut self, test: Comparison, die: &Sum, number: i64) -> Result<Table> {
        let table = self.table(die)?;
        self.spend(table.len() as u64 * (3 + table.words()))?;
        let equal = table.positions(Some(number), Some(number));
        let parts = [
            (Ordering::Less, 0..equal.start),
            (Ordering::Greater, equal.end..table.len()),
            (Ordering::Equal, equal),
        ];
        let parts =
            parts.into_iter().map(|(ordering, rows)| (i64::from(test.accepts(ordering)), rows));
        match table.denominator() {
            Some(whole) => {
                let rows = parts.map(|(total, rows)| Ok((total, table.count_of(rows, self.ctx)?)));
                Table::from_rows(rows.collect::<Result<_>>()?, whole.clone(), self.ctx)
            }
            None => {
                let rows = parts.map(|(total, rows)| (total, rows.map(table.chances()).sum()));
                Table::from_rows(rows.collect(), Float::ONE, self.ctx)
            }
        }
    }

    /// Asks the sums for just three chances. `None` if they can only bound them.
    fn without_tables(
        &mut self,
        test: Comparison,
        left: &Sum,
        right: &Sum,
    ) -> Result<Option<Table>> {
        let versus = left.versus(right, self.precision, self.ctx)?;
        let chances = [
            (Ordering::Greater, &versus.win),
            (Ordering::Equal, &versus.tie),
            (Ordering::Less, &versus.lose),
        ];
        if chances.iter().any(|(_, chance)| chance.error_bound().is_some()) {
            return Ok(None);
        }
        let rows =
            chances.map(|(ordering, chance)| (test.accepts(ordering), Mass::from(chance.clone())));
        Table::of_masses(&rows.each_ref().map(|(holds, mass)| (i64::from(*holds), mass)), self.ctx)
            .map(Some)
    }

    pub(super) fn extreme(&mut self, end: End, left: &Sum, right: &Sum) -> Result<Table> {
        self.by_winner(end, left, right, |winner, _| winner)
    }

    /// The table of `f(the total nearer to end, how the left total compares with the right)`.
    fn by_winner(
        &mut self,
        end: End,
        left: &Sum,
        right: &Sum,
        f: impl Fn(i64, Ordering) -> i64,
    ) -> Result<Table> {
        let (left, right) = (self.table(left)?, self.table(right)?);
        let products = (left.len() + right.len()) as f64;
        if self.affords_products(left.bits() + right.bits(), products) {
            self.by_winner_as::<UBig>(end, [&left, &right], f)
        } else {
            self.by_winner_as::<Float>(end, [&left, &right], f)
        }
    }

    /// A total wins against all that the walk toward `end` has passed on the other side.
    fn by_winner_as<W: Weight>(
        &mut self,
        end: End,
        tables: [&Table; 2],
        f: impl Fn(i64, Ordering) -> i64,
    ) -> Result<Table> {
        let mut sides = [tables[0].rows::<W>()?, tables[1].rows::<W>()?];
        let mut next = |side: usize| match end {
            End::High => sides[side].next(),
            End::Low => sides[side].next_back(),
        };
        let mut heads = [next(0), next(1)];
        let mut passed = [W::Running::default(), W::Running::default()];
        let left_wins = if end == End::High { Ordering::Greater } else { Ordering::Less };
        let mut tally = Tally::new(self.ctx)?;
        let cost = 40 + tables[0].words() * tables[1].words();
        loop {
            let totals = heads.iter().flatten().map(|head| head.0);
            let Some(total) = (if end == End::High { totals.min() } else { totals.max() }) else {
                return tally.into_table(tables[0].whole::<W>()?.times(&tables[1].whole()?));
            };
            self.spend(cost)?;
            let here = [0, 1].map(|side| heads[side].take_if(|head| head.0 == total));
            if let [Some((_, left)), Some((_, right))] = &here {
                tally.add(f(total, Ordering::Equal), &left.times(right))?;
            }
            for (side, ordering) in [(0, left_wins), (1, left_wins.reverse())] {
                if let Some((_, weight)) = &here[side] {
                    let beaten = W::settle(passed[1 - side].clone());
                    tally.add(f(total, ordering), &weight.times(&beaten))?;
                }
            }
            for (side, row) in here.iter().enumerate() {
                if let Some((_, weight)) = row {
                    W::accumulate(&mut passed[side], weight);
                    heads[side] = next(side);
                }
            }
        }
    }
}
