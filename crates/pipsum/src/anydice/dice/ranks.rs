//! Sums of the dice at chosen places in a sorted roll.

use super::{Calculator, Operation};
use crate::context::Precision;
use crate::error::Result;
use crate::pool::{Ranks, rank_sum};
use crate::sum::Sum;
use crate::table::Table;

impl Calculator<'_> {
    /// Rolls the pools of `(count, die)` together, and adds up their `ranks`, from the highest.
    pub(crate) fn ranked(&mut self, pools: Vec<(u64, Sum)>, ranks: Ranks) -> Result<Sum> {
        match (&pools[..], ranks.runs()) {
            _ if ranks.counted() == 0 => Ok(Sum::default()),
            ([(count, die)], [all]) => die.clone().repeated(*count)?.scaled(all.multiplier),
            _ => self.evaluate(Operation::Ranks(pools, ranks)),
        }
    }

    pub(super) fn rank_table(&mut self, pools: &[(u64, Sum)], ranks: &Ranks) -> Result<Table> {
        let tables = pools.iter().map(|(_, die)| self.table(die)).collect::<Result<Vec<_>>>()?;
        let groups: Vec<_> = pools.iter().map(|pool| pool.0).zip(&tables).collect();
        let bits = pools.iter().map(|(count, die)| *count as f64 * die.bits()).sum();
        let precision =
            if self.affords_products(bits, 0.0) { self.precision } else { Precision::Float };
        rank_sum(&groups, ranks.runs(), precision, self.ctx)
    }
}
