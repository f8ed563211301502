//! Working out each node only once for each value of the names that it mentions.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::certain::Certain;
use super::spread::Cases;
use super::stand_ins::Remembered;
use super::{Ask, Solver, Spread, evaluate};
use crate::error::Result;
use crate::model::{Expr, NodeId};
use crate::number::Total;
use crate::quantity::Quantity;

/// A node, whether it is asked for a pool, and all that it depends on.
pub(super) type MemoKey = (NodeId, bool, SmallVec<[Spread; 2]>);

#[derive(Default)]
pub(super) struct Memo {
    /// By the names that a node mentions.
    nodes: FxHashMap<MemoKey, Remembered>,
    /// By the arguments and entries of a term of dice, or by what a choice captures.
    pub(super) by_inputs: FxHashMap<MemoKey, Spread>,
    pub(super) certain: Certain,
    pub(super) sums: FxHashMap<Vec<(Total, Quantity)>, Quantity>,
    pub(super) totals: FxHashMap<Quantity, Cases>,
}

/// An entry of a hash map that is half full, and the values in its key.
pub(super) fn entry_bytes(values: usize) -> u64 {
    200 + 48 * values as u64
}

/// Whether the node can come up again with the same names, and costs more than looking it up.
pub(super) fn is_worthwhile(solver: &Solver, expr: &Expr) -> bool {
    let reads = &solver.program.reads;
    solver.engine.tuning.remember
        && reads.names(expr).len() < reads.height(expr)
        && !reads.is_arithmetic(expr)
}

#[inline(never)]
pub(super) fn remembered(solver: &mut Solver, expr: &Expr, ask: Ask) -> Result<Spread> {
    let Some(key) = key_of(solver, expr, ask) else { return evaluate::afresh(solver, expr, ask) };
    if let Some(known) = solver.recalled(solver.memo.nodes.get(&*key).cloned())? {
        return Ok(known);
    }
    let stand_ins = solver.stand_ins;
    let spread = evaluate::afresh(solver, expr, ask)?;
    remember(solver, key, spread, stand_ins)
}

/// `None` if the names do not settle the result: more may be learnt of a hidden pool, and a call
/// into the circle under way may stand for something else next time.
#[inline(never)]
fn key_of(solver: &Solver, expr: &Expr, ask: Ask) -> Option<Box<MemoKey>> {
    if solver.program.recursion.calls_back(expr) {
        return None;
    }
    let named = |&place: &u32| {
        Some(&solver.scope()[place as usize]).filter(|it| !matches!(it, Spread::Pool(_))).cloned()
    };
    let names = solver.program.reads.names(expr).iter().map(named).collect::<Option<_>>()?;
    Some(Box::new((expr.id, ask.pool, names)))
}

#[inline(never)]
#[expect(clippy::boxed_local, reason = "the box keeps the caller's frame small")]
fn remember(
    solver: &mut Solver,
    key: Box<MemoKey>,
    spread: Spread,
    stand_ins: u64,
) -> Result<Spread> {
    solver.meter.tick(100)?;
    solver.memory.grow(entry_bytes(key.2.len()))?;
    solver.memo.nodes.insert(*key, solver.to_remember(&spread, stand_ins));
    Ok(spread)
}
