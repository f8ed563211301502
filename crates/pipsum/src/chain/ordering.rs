//! The order of a group's states: one that keeps its elimination sparse, unless it is better iterated.

use super::StateId;
use super::graph::{Graph, Move, OUT};
use super::rows::Rows;
use crate::context::Context;
use crate::error::Result;

/// If this many states lie on every cycle of a group, eliminating them last leaves no row with more
/// entries than that, and no better order is worth the search.
const FEW_HUBS: usize = 16;

/// Up to this many states, ordering and elimination are quick however the rows fill in.
const FEW_STATES: usize = 2000;

/// A group is iterated if, after so many sweeps, one more leaves less than this share of the rest.
const TRIAL_SWEEPS: u32 = 16;
const SLOWEST_DRAINING: f64 = 0.9;

/// Whether play soon leaves the group, if options are taken at random. Only speed rests on it.
pub(super) fn drains(
    rows: &Rows<Move>,
    states: &[StateId],
    graph: &Graph,
    ctx: &Context,
) -> Result<bool> {
    if rows.len() <= FEW_STATES {
        return Ok(false);
    }
    let chances: Vec<_> = graph.masses.list.iter().map(|mass| mass.to_float().to_f64()).collect();
    let (mut staying, _memory) = ctx.allocate_filled(rows.len() as u64, 1.0)?;
    let mut sums = [0.0; 2];
    for _ in 0..TRIAL_SWEEPS {
        ctx.tick(2 * rows.items().len() as u64)?;
        for (place, moves) in rows.iter().enumerate() {
            let stays = |step: &Move| {
                chances[step.mass as usize] * staying.get(step.to as usize).unwrap_or(&0.0)
            };
            let options = if graph.choice(states[place]).is_some() { moves.len() } else { 1 };
            staying[place] = moves.iter().map(stays).sum::<f64>() / options as f64;
        }
        sums = [sums[1], staying.iter().sum()];
    }
    Ok(sums[1] <= SLOWEST_DRAINING * sums[0])
}

/// An order for rows that come as a search finished them. Every cycle then has a move to a later
/// row, a *hub*. With many hubs it is the approximate minimum degree order of Amestoy, Davis and Duff.
/// It is `None` if there are many, and the rows are better left as they are, to be iterated.
pub(super) fn sparse_order(
    rows: &Rows<Move>,
    is_iterated: impl FnOnce() -> Result<bool>,
    ctx: &Context,
) -> Result<Option<Vec<usize>>> {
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
        return Ok(Some(order));
    } else if is_iterated()? {
        return Ok(None);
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
    Ok(Some(found.map_or(order, |(order, ..)| order)))
}
