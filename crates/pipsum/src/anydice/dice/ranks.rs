//! Sums of the dice at chosen places in a sorted roll.

use std::ops::Range;

use super::tables::bits_of_sum;
use super::{Calculator, Operation};
use crate::context::Precision;
use crate::error::Result;
use crate::pool::{RankRun, rank_sum};
use crate::sum::Sum;
use crate::table::Table;

/// Pools rolled together, and how often each rank counts. Rank 0 is the highest die.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct ChosenRanks {
    pools: Vec<(u64, Sum)>,
    taken: Vec<(Range<u64>, i64)>,
}

impl ChosenRanks {
    pub(crate) fn new(pools: Vec<(u64, Sum)>) -> Self {
        Self { pools, taken: Vec::new() }
    }

    /// Counts `ranks`, none of which is counted yet, `times` times each.
    pub(crate) fn take(&mut self, ranks: Range<u64>, times: i64) {
        match self.taken.last_mut() {
            _ if ranks.is_empty() => {}
            Some((last, same)) if *same == times && last.end == ranks.start => last.end = ranks.end,
            Some((last, same)) if *same == times && last.start == ranks.end => {
                last.start = ranks.start
            }
            _ => self.taken.push((ranks, times)),
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        size_of_val(&self.taken[..]) as u64
    }
}

impl Calculator<'_> {
    pub(crate) fn ranked(&mut self, mut ranks: ChosenRanks) -> Result<Sum> {
        match (&ranks.pools[..], &ranks.taken[..]) {
            (_, []) => Ok(Sum::default()),
            ([(count, die)], [(taken, times)]) if *taken == (0..*count) => {
                die.clone().repeated(*count)?.scaled(*times)
            }
            _ => {
                ranks.taken.sort_by_key(|(taken, _)| taken.start);
                self.evaluate(Operation::Ranks(ranks))
            }
        }
    }

    pub(super) fn rank_table(&mut self, ranks: &ChosenRanks) -> Result<Table> {
        let tables =
            ranks.pools.iter().map(|(_, die)| self.table(die)).collect::<Result<Vec<_>>>()?;
        let pools: Vec<_> = ranks.pools.iter().map(|pool| pool.0).zip(&tables).collect();
        let (mut runs, mut next) = (Vec::new(), 0);
        for (taken, times) in &ranks.taken {
            runs.push(RankRun { len: taken.start - next, multiplier: 0 });
            runs.push(RankRun { len: taken.end - taken.start, multiplier: *times });
            next = taken.end;
        }
        let bits = ranks.pools.iter().map(|(count, die)| *count as f64 * bits_of_sum(die)).sum();
        let precision =
            if self.affords_products(bits, 0.0) { self.precision } else { Precision::Float };
        rank_sum(&pools, &runs, precision, self.ctx)
    }
}
