//! Chooses the kernels for the whole table of a sum.

use crate::answer::Precision;
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::sum::{Sum, kernel};
use crate::table::Table;

impl Sum {
    /// An upper bound on the number of possible totals.
    pub(crate) fn row_bound(&self) -> u64 {
        (self.max().abs_diff(self.min()) / self.step()).saturating_add(1)
    }

    /// What the whole table would take, in exact counts or in floats.
    pub(crate) fn table_cost(&self, exact: bool) -> Cost {
        if exact && !self.is_exact() {
            return Cost::IMPOSSIBLE;
        }
        let bits: f64 =
            self.groups().iter().map(|group| group.count as f64 * group.die.shape.bits()).sum();
        let words = self.row_bound() as f64 * if exact { bits / 64.0 + 2.0 } else { 2.0 };
        Cost::new(10.0 * words, 8.0 * words)
    }

    /// Every total with its chance.
    pub(crate) fn table(&self, precision: Precision, ctx: &Context) -> Result<Table> {
        let exact = match precision {
            Precision::Auto => self.table_cost(true).seconds < 0.02,
            other => other == Precision::Exact,
        };
        let mut table = Table::certain(self.min());
        for group in self.groups() {
            let part = kernel::by_squaring(group, exact, ctx)?.affine(group.die.step.into(), 0)?;
            table = table.add(&part, ctx)?;
        }
        if exact { Ok(table) } else { table.to_float(ctx) }
    }
}
