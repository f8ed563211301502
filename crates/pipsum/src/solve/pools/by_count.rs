//! Items that each depend on a count of their own, as in `{count(p == f) for f in {1..6}}`.
//!
//! As facts, the counts would multiply the runs of the formula. So each item is worked out beforehand
//! for every count, and the walk looks it up and forgets the count.

use std::rc::Rc;

use super::hidden;
use super::reading::{Measure, Reading};
use super::view::{PoolShape, PoolView};
use crate::error::ErrorKind;
use crate::model::{Datum, Expr, ExprKind, Items};
use crate::solve::{Flow, Solver, Spread, Stop};

/// Two counts have no more joint values than it takes to look them up.
const FEWEST_ITEMS: usize = 3;

/// A larger pool is out of reach either way.
const LARGEST_COUNT: u64 = 4096;

/// Whether this reading, which is the first that `item` needs, is worth looking up.
pub(super) fn suits(solver: &Solver, reading: &Reading, items: usize, item: &Expr) -> bool {
    let (pool, heaps, program) = (&reading.pools[0], &solver.hidden.heaps, solver.program);
    let rolls: f64 = pool.hidden().map(|heap| heaps[heap].outcomes()).product();
    // A count that has no chance could start a recursion that never ends.
    let may_recur = || {
        item.descendants().any(|inner| matches!(inner.kind, ExprKind::Call(..)))
            && (0..program.defs.len()).any(|def| program.recursion.circle_of(def).is_some())
    };
    items >= FEWEST_ITEMS
        && matches!(reading.measure, Measure::Count(_))
        && pool.is_itemwise()
        && pool.size(heaps).1 <= LARGEST_COUNT
        && rolls > solver.engine.tuning.few_pool_rolls
        && !may_recur()
}

/// So many copies of what `result` gives for the count. If that is not always sure, the count must
/// be read after all.
pub(super) fn pool(
    solver: &mut Solver,
    count: Rc<Reading>,
    copies: u64,
    result: impl Fn(&mut Solver) -> Flow,
) -> Flow {
    let Measure::Count(test) = count.measure.clone() else { return Err(Stop::Unread(count)) };
    let mut pools = Vec::new();
    for value in 0..=count.pools[0].size(&solver.hidden.heaps).1 {
        let copied = |(item, own): &(Datum, u64)| (item.clone(), own.saturating_mul(copies));
        pools.push(
            match hidden::supposing(solver, (count.clone(), Datum::count(value)?), &result) {
                Ok(Spread::Sure(Datum::Pool(inner))) => inner.runs().iter().map(copied).collect(),
                Ok(Spread::Sure(item)) => Items::from_iter([(item, copies)]),
                Ok(Spread::Rejected(None)) => Items::default(),
                // A fault counts only if that count comes up, and is then met again.
                Err(Stop::Failed(error)) if error.kind() != ErrorKind::Cancelled => {
                    return Err(Stop::Unread(count));
                }
                Ok(_) => return Err(Stop::Unread(count)),
                Err(stop) => return Err(stop),
            },
        );
    }
    Ok(PoolView::of(PoolShape::ByCount { test, pools: pools.into() }, count.pools.clone())?
        .spread())
}
