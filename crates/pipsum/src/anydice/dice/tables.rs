//! From a die's description to its table, and back.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Calculator;
use crate::context::{Cost, Occasion, Precision};
use crate::error::Result;
use crate::sum::{DiceGroup, Die, Shape, Sum};
use crate::table::Table;

/// How many of the latest tables are tried as a start for the next one.
const RECENT: usize = 6;
/// Nanoseconds below which a table is simply built afresh.
const WORTH_BUILDING_ON: f64 = 10e3;

/// Only a rounded figure raised to a vast power gets this small, and its error is raised with it.
const LEAST_TRUSTED_LOG: f64 = -1e12 * std::f64::consts::LN_10;

/// Nanoseconds for a sum's table, from the terms that each row takes. It is far quicker than
/// asking the planner, and good enough to tell cheap from dear.
fn rough_cost(sum: &Sum, exact: bool) -> f64 {
    let rows = (sum.max().abs_diff(sum.min()) / sum.step()) as f64 + 1.0;
    let words = |bits: f64| if exact { 1.0 + bits / 64.0 } else { 1.0 };
    let terms = |group: &DiceGroup| match &group.die.shape {
        Shape::Uniform(_) => 3.0,
        Shape::Custom(table) if exact => table.len() as f64 * table.words() as f64,
        Shape::Custom(table) => table.len() as f64 * group.count as f64 / 16.0,
    };
    rows * (4.0 + words(sum.bits())) * sum.groups().iter().map(terms).sum::<f64>() / 2.0
}

/// The groups as a sum that starts at 0, in an order that does not depend on how it was written.
pub(super) fn canonical(mut groups: Vec<DiceGroup>) -> Result<Sum> {
    if groups.len() > 1 {
        groups.sort_by_cached_key(|group| FxBuildHasher.hash_one(&group.die));
    }
    Sum::from_groups(0, groups)
}

/// How many dice like those of `group` are among `groups`.
pub(super) fn count_in(groups: &[DiceGroup], group: &DiceGroup) -> u64 {
    groups.iter().find(|other| other.die == group.die).map_or(0, |other| other.count)
}

/// The groups of `whole` less those of `part`, which it must hold.
pub(super) fn without(whole: &[DiceGroup], part: &[DiceGroup]) -> Vec<DiceGroup> {
    let rest = |group: &DiceGroup| {
        let count = group.count - count_in(part, group);
        (count > 0).then(|| DiceGroup { count, die: group.die.clone() })
    };
    whole.iter().filter_map(rest).collect()
}

/// The table of a constant, or of one die that holds its own.
fn at_hand(sum: &Sum) -> Option<Result<Table>> {
    match sum.groups() {
        [] => Some(Ok(Table::certain(sum.min()))),
        [DiceGroup { count: 1, die: Die { shape: Shape::Custom(table), step } }] => {
            Some(table.affine((*step).into(), sum.min().into()))
        }
        _ => None,
    }
}

impl Calculator<'_> {
    /// The die that rolls `table`, which must have rows. Floats are scaled to add up to 1 again,
    /// or their error would compound in a program that feeds a die back into itself.
    pub(super) fn die(&mut self, table: &Table) -> Result<Sum> {
        self.spend(500 + table.len() as u64 * (30 + 4 * table.words()))?;
        if table.is_exact() {
            Sum::custom(1, table, self.ctx)
        } else {
            let least = table.possible().map(table.chances()).min();
            self.lost_digits |= least.is_some_and(|chance| chance.ln() < LEAST_TRUSTED_LOG);
            Sum::custom(1, &table.normalized(self.ctx)?, self.ctx)
        }
    }

    pub(crate) fn table(&mut self, sum: &Sum) -> Result<Table> {
        if let Some(table) = at_hand(sum) {
            return table;
        }
        if !self.tuning.reuse_tables || sum.max().checked_sub(sum.min()).is_none() {
            return self.afresh(sum, self.is_affordable(sum));
        }
        let key = canonical(sum.groups().to_vec())?;
        self.spend(100 * sum.groups().len() as u64)?;
        if let Some(known) = self.tables.get(&key) {
            return known.shifted(sum.min());
        }
        let exact = self.is_affordable(&key);
        let table = match self.on_a_recent_table(&key, exact)? {
            Some(table) => table,
            None => self.afresh(&key, exact)?,
        };
        self.recent.truncate(RECENT - 1);
        self.recent.push_front(key.clone());
        self.tables.insert(key, table.clone(), 200 + 100 * sum.groups().len() as u64, self.ctx);
        table.shifted(sum.min())
    }

    /// Whether [`table`](Self::table) is to give exact counts.
    pub(super) fn is_affordable(&self, sum: &Sum) -> bool {
        let occasion = Occasion::Looped { bits: sum.bits() };
        let in_counts = || match Cost::new(rough_cost(sum, true), 0.0) {
            rough if rough.seconds <= occasion.allowance() => rough,
            _ => sum.table_cost(true),
        };
        self.precision.keeps_exact(occasion, in_counts, || sum.table_cost(false), self.ctx)
    }

    /// The table of an output. It is built once and feeds nothing, as that of a formula is.
    pub(crate) fn final_table(&mut self, sum: &Sum) -> Result<Table> {
        if self.precision == Precision::Auto
            && sum.is_exact()
            && at_hand(sum).is_none()
            && !self.is_affordable(sum)
        {
            return sum.table(self.precision, self.ctx);
        }
        self.table(sum)
    }

    fn afresh(&mut self, sum: &Sum, exact: bool) -> Result<Table> {
        if let Some(table) = at_hand(sum) {
            return table;
        }
        let table = sum.table(if exact { Precision::Exact } else { Precision::Float }, self.ctx)?;
        self.spend(500 + table.len() as u64 * 10 * table.words())?;
        Ok(table)
    }

    /// Programs often add a little to a sum whose table they have just used.
    fn on_a_recent_table(&mut self, sum: &Sum, exact: bool) -> Result<Option<Table>> {
        let afresh = rough_cost(sum, exact);
        if afresh < WORTH_BUILDING_ON {
            return Ok(None);
        }
        let holds =
            |part: &&Sum| part.groups().iter().all(|g| g.count <= count_in(sum.groups(), g));
        let best = self.recent.iter().filter(holds).max_by_key(|part| part.max());
        let Some((part, start)) = best.and_then(|part| Some((part, self.tables.get(part)?))) else {
            return Ok(None);
        };
        let rest = Sum::from_groups(0, without(sum.groups(), part.groups()))?;
        if exact && !start.is_exact() || rough_cost(&rest, exact) > afresh / 2.0 {
            return Ok(None);
        }
        let start = start.clone();
        let rest = self.afresh(&rest, exact)?;
        if start.add_cost(&rest, exact).seconds * 1e9 > afresh {
            return Ok(None);
        }
        self.add(&start, &rest, exact).map(Some)
    }

    pub(super) fn add(&mut self, left: &Table, right: &Table, exact: bool) -> Result<Table> {
        let table = if exact {
            left.add(right, self.ctx)?
        } else {
            left.to_float(self.ctx)?.add(&right.to_float(self.ctx)?, self.ctx)?
        };
        self.spend(500 + table.len() as u64 * 20 * table.words())?;
        Ok(table)
    }
}
