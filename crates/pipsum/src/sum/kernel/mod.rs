//! The kernels that build the whole table of a sum, and the choice among them. Below, `a[k]` is the
//! weight of the total that lies `k` steps above the minimum, and `A(x) = Σ a[k]·x^k`.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod fair;
mod fair_float;
mod groups;
mod recurrence;
mod squaring;
#[cfg(test)]
mod tests;
#[cfg_attr(not(target_arch = "x86_64"), path = "no_wavefront.rs")]
mod wavefront;

use std::fmt;

use self::recurrence::Recurrence;
use super::costs::cheapest;
use super::{DiceGroup, Sum};
use crate::context::{Context, Cost, Occasion, Precision};
use crate::error::{Error, Result};
use crate::number::Weight;
use crate::remedy::Remedy;
use crate::table::{Counts, Table, Totals, Weights};

/// A way to build a table.
#[derive(Debug)]
enum TableMethod {
    Recurrence(Recurrence),
    SparseRecurrence(Recurrence),
    FairDice,
    FairFloats,
    /// One group, by squaring the table of this many of its dice.
    Squaring(u64),
    /// Each group by itself, then added to those before; `None` is a moving sum for each die.
    GroupByGroup(Vec<(DiceGroup, Option<Self>)>),
    /// The exact table, rounded.
    Rounded(Box<Self>),
}

impl fmt::Display for TableMethod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Recurrence(terms) => write!(f, "a recurrence of {} terms", terms.len()),
            Self::SparseRecurrence(terms) => {
                write!(f, "a recurrence of {} terms over the possible totals", terms.len())
            }
            Self::FairDice => f.write_str("running sums over fair dice"),
            Self::FairFloats => f.write_str("a recurrence in double-double"),
            Self::Squaring(_) => f.write_str("repeated squaring"),
            Self::GroupByGroup(_) => f.write_str("adding one group of dice at a time"),
            Self::Rounded(exact) => write!(f, "{exact}, rounded"),
        }
    }
}

impl TableMethod {
    fn build(&self, sum: &Sum, exact: bool, ctx: &Context) -> Result<Table> {
        match self {
            Self::Recurrence(recurrence) => recurrence.dense(sum, ctx),
            Self::SparseRecurrence(recurrence) => recurrence.sparse(sum, sum.row_bound(), ctx),
            Self::FairDice => fair::table(sum, ctx),
            Self::FairFloats => fair_float::table(sum, ctx),
            Self::Squaring(chunk) => squaring::table(sum, *chunk, exact, ctx),
            Self::GroupByGroup(steps) => groups::table(sum, steps, exact, ctx),
            Self::Rounded(method) => method.build(sum, true, ctx)?.to_float(ctx),
        }
    }
}

impl Sum {
    /// What the whole table would take, in exact counts or in floats.
    pub(crate) fn table_cost(&self, exact: bool) -> Cost {
        cheapest(methods(self, exact), u64::MAX).map_or(Cost::IMPOSSIBLE, |choice| choice.1)
    }

    /// Every total with its chance.
    pub(crate) fn table(&self, precision: Precision, ctx: &Context) -> Result<Table> {
        let room = ctx.memory_left();
        let exact =
            (precision != Precision::Float).then(|| cheapest(methods(self, true), room)).flatten();
        let float = || cheapest(methods(self, false), room);
        let in_counts = || exact.as_ref().map_or(Cost::IMPOSSIBLE, |choice| choice.1);
        let is_exact =
            precision.keeps_exact(Occasion::SumTable, in_counts, || self.table_cost(false), ctx);
        let choice = if is_exact { exact } else { float() };
        let (method, cost) = choice.ok_or_else(Error::only_in_floats)?;
        ctx.admit(cost).map_err(|error| {
            let in_floats = is_exact && float().is_some_and(|(_, cost)| ctx.fits(cost));
            let remedies = match in_floats {
                true => [Remedy::Floats, Remedy::FewerRows, Remedy::OneChance],
                false => [Remedy::FewerRows, Remedy::OneChance, Remedy::Statistics],
            };
            let (rows, cause) = (self.row_bound(), error.message());
            Error::limit(format!("the table of up to {rows} totals does not fit: {cause}"))
                .rewording(&error)
                .with_remedies(remedies)
        })?;
        ctx.explain(|| {
            let kind = if is_exact { "exact" } else { "float" };
            format!("{kind} table of a sum by {method}, the cheapest way to its rows ({cost})")
        });
        let table = method.build(self, is_exact, ctx)?;
        let rule = recurrence::rule_for_printing(self, &table);
        Ok(table.with_row_rule(rule))
    }
}

/// Every method that applies.
fn methods(sum: &Sum, exact: bool) -> Vec<(TableMethod, Cost)> {
    let mut methods = Vec::new();
    if sum.is_exact() {
        methods.extend(recurrence::plan(sum));
        methods.extend(fair::cost(sum).map(|cost| (TableMethod::FairDice, cost)));
    } else if exact {
        return methods;
    }
    if !exact {
        let rows = sum.row_bound() as f64;
        let rounding = Cost::new(25.0 * rows, 16.0 * rows);
        let round = |(method, cost)| (TableMethod::Rounded(Box::new(method)), cost + rounding);
        methods = methods.into_iter().map(round).collect();
    }
    match sum.groups() {
        [group] if !group.die.is_fair() => methods.extend(squaring::plan(group, exact)),
        [group] if !exact && group.count >= fair::RECURRENCE_FROM => {
            methods.push((TableMethod::FairFloats, fair_float::cost(sum)));
        }
        _ => methods.extend(groups::plan(sum, exact)),
    }
    methods
}

/// The table with a row at every step, given all its weights or a symmetric first half.
fn on_grid(sum: &Sum, weights: Weights, ctx: &Context) -> Result<Table> {
    let len = usize::try_from(sum.reach().saturating_add(1)).map_err(|_| Error::overflow())?;
    Table::new(Totals::Grid { first: sum.min, step: sum.step() }, weights, len, ctx)
}

fn weights(sum: &Sum, counts: Counts) -> Weights {
    let ways = |group: &DiceGroup| Some(group.die.shape.denominator()?.power(group.count));
    Weights::Exact { counts, denominator: sum.groups.iter().filter_map(ways).product() }
}
