//! The kernels that build the whole table of a sum. Below, `a[k]` is the weight of the total that
//! lies `k` steps above the minimum, and `A(x) = Σ a[k]·x^k`.

mod fair;
mod fair_float;
mod recurrence;
#[cfg(test)]
mod tests;

use dashu_int::UBig;

pub(super) use fair::{RECURRENCE_FROM, fair_dice};
pub(super) use fair_float::fair_floats;
pub(super) use recurrence::Recurrence;

use super::Sum;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::Weight;
use crate::table::{Counts, Table, Totals, Weights};

/// The sum of `times` rolls of `table`, by repeated squaring.
pub(super) fn power(table: &Table, times: u64, ctx: &Context) -> Result<Table> {
    (0..times.ilog2()).rev().try_fold(table.clone(), |power, bit| {
        let square = power.add(&power, ctx)?;
        if times >> bit & 1 == 1 { square.add(table, ctx) } else { Ok(square) }
    })
}

impl Sum {
    /// The number of steps from the lowest total to the highest.
    pub(super) fn reach(&self) -> u64 {
        self.max.abs_diff(self.min) / self.step()
    }

    /// The base-2 logarithm of the number of ways to roll, or slightly more.
    pub(super) fn bits(&self) -> f64 {
        self.groups.iter().map(|group| group.count as f64 * group.die.shape.bits()).sum()
    }

    /// The limbs that hold any count.
    pub(super) fn limbs(&self) -> u64 {
        ((self.bits() / 64.0) as u64).saturating_add(1)
    }

    fn ways(&self) -> UBig {
        let ways = |group: &super::Group| Some(group.die.shape.denominator()?.power(group.count));
        self.groups.iter().filter_map(ways).product()
    }

    /// The table with a row at every step, given all its weights or a symmetric first half.
    fn on_grid(&self, weights: Weights, ctx: &Context) -> Result<Table> {
        let len = usize::try_from(self.reach().saturating_add(1)).map_err(|_| Error::overflow())?;
        Table::new(Totals::Grid { first: self.min, step: self.step() }, weights, len, ctx)
    }

    fn weights(&self, counts: Counts) -> Weights {
        Weights::Exact { counts, denominator: self.ways() }
    }
}
