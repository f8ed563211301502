//! Many of one custom die, by repeated squaring.

use super::TableMethod;
use super::groups::{alone, centred};
use crate::context::{Context, Cost, Precision};
use crate::error::Result;
use crate::number::by_squaring;
use crate::sum::costs::in_turn;
use crate::sum::{DiceGroup, Die, Sum};
use crate::table::Table;

/// Squaring doubles a float's relative error, so floats stand in for at most this many factors,
/// each of them computed exactly and rounded once.
const MOST_FLOAT_FACTORS: u64 = 512;

pub(super) fn plan(group: &DiceGroup, exact: bool) -> Option<(TableMethod, Cost)> {
    let size = |count| group.with_count(count).table_size(exact);
    let is_chunked = !exact && group.die.is_exact();
    let chunk = if is_chunked { group.count.div_ceil(MOST_FLOAT_FACTORS) } else { 1 };
    let mut cost = match chunk {
        1 => Cost::default(),
        _ => alone(centred(group), group.with_count(chunk)).ok()?.table_cost(true),
    };
    let (times, base) = (group.count / chunk, size(chunk));
    for bit in (0..times.ilog2()).rev() {
        let half = size(chunk * (times >> (bit + 1)));
        let square = size(chunk * (times >> bit));
        cost = in_turn(cost, half.add_cost(half));
        if times >> bit & 1 == 1 {
            cost = in_turn(cost, square.add_cost(base));
        }
    }
    Some((TableMethod::Squaring(chunk), cost))
}

/// The table of a sum that is one group, from that of `chunk` of its dice.
pub(super) fn table(sum: &Sum, chunk: u64, exact: bool, ctx: &Context) -> Result<Table> {
    let (DiceGroup { count, die }, step) = (&sum.groups()[0], sum.step());
    // Centred on 0, the totals fit wherever the sum's own do.
    let middle = i128::from(die.shape.top() / 2);
    let rounded = |count: u64| {
        let table = match count {
            1 => die.shape.table(ctx)?,
            _ => alone(0, DiceGroup { count, die: Die { step: 1, ..die.clone() } })?
                .table(Precision::Exact, ctx)?,
        };
        let table = table.affine(1, -middle * i128::from(count))?;
        if exact { Ok(table) } else { table.to_float(ctx) }
    };
    let mut table = by_squaring(&rounded(chunk)?, count / chunk, |a, b| a.add(b, ctx))?;
    if count % chunk > 0 {
        table = table.add(&rounded(count % chunk)?, ctx)?;
    }
    // A die that came in floats does not add up to exactly 1, and powers would show it.
    let table = if sum.is_exact() { table } else { table.normalized(ctx)? };
    table.affine(step.into(), i128::from(sum.min()) + middle * i128::from(count * step))
}
