//! Unlike dice, one group at a time.

use super::fair::RECURRENCE_FROM;
use super::{TableMethod, methods};
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::sum::costs::{cheapest, in_turn};
use crate::sum::{DiceGroup, Sum};
use crate::table::{Table, TableSize};

/// One group with the minimum `min`.
pub(super) fn alone(min: i64, group: DiceGroup) -> Result<Sum> {
    Sum::from_groups(min, [group])
}

/// A minimum from which the group's totals all fit, however wide it is.
pub(super) fn centred(group: &DiceGroup) -> i64 {
    (-i128::from(group.span().div_ceil(2))) as i64
}

pub(super) fn plan(sum: &Sum, exact: bool) -> Option<(TableMethod, Cost)> {
    let mut groups: Vec<_> = sum.groups().iter().collect();
    // Custom dice go first, while the table that they must multiply is still narrow.
    groups.sort_by_key(|group| (group.die.is_fair(), group.count < RECURRENCE_FROM, group.span()));
    let mut so_far =
        TableSize { rows: 1.0, span: 0.0, step: 0, bits: exact.then_some(0.0), bulk: 0.0 };
    let (mut steps, mut cost) = (Vec::new(), Cost::default());
    for group in &groups {
        let (size, is_fair) = (group.table_size(exact), group.die.is_fair());
        let both = so_far.plus(size);
        let window = both.window_cost();
        let mut best = is_fair.then_some((
            None,
            Cost { seconds: group.count as f64 * (2e-7 + window.seconds), ..window },
        ));
        if groups.len() > 1 {
            let (method, own) =
                cheapest(methods(&alone(centred(group), (*group).clone()).ok()?, exact), u64::MAX)?;
            let table =
                own + if steps.is_empty() { Cost::default() } else { so_far.add_cost(size) };
            best = best
                .filter(|(_, window)| window.seconds < table.seconds)
                .or(Some((Some(method), table)));
        }
        let (method, step_cost) = best?;
        steps.push(((*group).clone(), method));
        (so_far, cost) = (both, in_turn(cost, step_cost));
    }
    Some((TableMethod::GroupByGroup(steps), cost))
}

pub(super) fn table(
    sum: &Sum,
    steps: &[(DiceGroup, Option<TableMethod>)],
    exact: bool,
    ctx: &Context,
) -> Result<Table> {
    let start = Table::certain(sum.min());
    let start = if exact { start } else { start.to_float(ctx)? };
    steps.iter().try_fold(start, |table, (group, method)| match method {
        None => (0..group.count).try_fold(table, |table, _| {
            table.add_fair_die(group.die.shape.faces(), group.die.step, ctx)
        }),
        Some(method) if table.len() == 1 => {
            method.build(&alone(sum.min(), group.clone())?, exact, ctx)
        }
        Some(method) => {
            let own = method.build(&alone(centred(group), group.clone())?, exact, ctx)?;
            table.affine(1, -i128::from(centred(group)))?.add(&own, ctx)
        }
    })
}
