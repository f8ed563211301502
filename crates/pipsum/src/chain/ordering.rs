//! The order of a group's states that keeps its elimination sparse.

use super::graph::{Move, OUT};
use super::rows::Rows;
use crate::context::Context;
use crate::error::Result;

/// If this many states lie on every cycle of a group, eliminating them last leaves no row with more
/// entries than that, and no better order is worth the search.
const FEW_HUBS: usize = 16;

/// An order for rows that come as a search finished them. Every cycle then has a move to a later
/// row, a *hub*. With many hubs it is the approximate minimum degree order of Amestoy, Davis and Duff.
pub(super) fn sparse_order(rows: &Rows<Move>, ctx: &Context) -> Result<Vec<usize>> {
    let count = rows.len();
    let _memory = ctx.reserve(9 * count as u64)?;
    let mut is_hub = vec![false; count];
    for (from, row) in (0..).zip(rows.iter()) {
        let later = row.iter().filter(|step| step.to > from && step.to != OUT);
        later.for_each(|step| is_hub[step.to as usize] = true);
    }
    let mut order: Vec<_> = (0..count).filter(|&row| !is_hub[row]).collect();
    let has_few_hubs = count - order.len() <= FEW_HUBS;
    order.extend((0..count).filter(|&row| is_hub[row]));
    if has_few_hubs {
        return Ok(order);
    }
    let size = (2 * count + rows.items().len()) as u64;
    let _memory = ctx.reserve(48 * size)?;
    ctx.tick(60 * size)?;
    let (mut starts, mut targets, mut own) = (vec![0], Vec::new(), Vec::new());
    for row in rows.iter() {
        own.extend(row.iter().filter(|step| step.to != OUT).map(|step| step.to as usize));
        own.sort_unstable();
        own.dedup();
        targets.append(&mut own);
        starts.push(targets.len());
    }
    let found = amd::order(count, &starts, &targets, &amd::Control::default());
    Ok(found.map_or(order, |(order, ..)| order))
}
