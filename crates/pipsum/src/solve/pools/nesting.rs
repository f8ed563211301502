//! Keeps views shallow. A chain of calls can wrap one in the next without end, and everything that
//! builds, compares, walks or drops a view recurses through it.

use std::rc::Rc;

use super::view::{PoolShape, PoolView};
use super::{hidden, make};
use crate::context::{Cost, Occasion};
use crate::error::Result;
use crate::model::{End, Expr};
use crate::number::Mass;
use crate::solve::{Ask, Solver, Spread, evaluate, spread};

/// Each heap doubles the states of a walk, so a view that gathers them as it deepens is listed early.
const DEEPEST_GATHERING: u32 = 4;
const MOST_GATHERED: usize = 4;

/// The pool that a function is applied to. If it has been wrapped too often, it is listed.
pub(crate) fn operand(solver: &mut Solver, pool: &Expr) -> Result<Spread> {
    let pool = evaluate::value(solver, pool, Ask::POOL)?;
    let deepest = solver.engine.tuning.deepest_view;
    let is_overgrown = |part: &Spread| {
        let Spread::Pool(view) = part else { return false };
        let mut heaps = view.views().filter(|it| matches!(it.shape, PoolShape::Fresh(_)));
        view.depth > deepest
            || (view.depth > DEEPEST_GATHERING && heaps.nth(MOST_GATHERED).is_some())
    };
    if pool.parts().any(is_overgrown) { listed(solver, &pool) } else { Ok(pool) }
}

#[inline(never)]
fn listed(solver: &mut Solver, pool: &Spread) -> Result<Spread> {
    let rolls = spread::each_part(solver, pool, &mut |solver, part| match part {
        Spread::Pool(view) => hidden::listed(solver, view, Ask::POOL, &mut |_, roll, _| Ok(roll)),
        _ => Ok(part.clone()),
    })?;
    // The next listing goes from each of these rolls to each, and lengthens their fractions.
    let masses = || rolls.weighted().map(|(mass, _)| mass);
    let bits = 64.0 * masses().map(Mass::words).max().unwrap_or(0) as f64;
    let cost = || {
        let work: u64 = masses().map(Mass::work).sum();
        Cost::new(work as f64 * masses().count() as f64, 0.0)
    };
    let (precision, ctx) = (solver.engine.precision, solver.engine.ctx);
    if precision.keeps_exact(Occasion::Looped { bits }, cost, Cost::default, ctx) {
        return Ok(rolls);
    }
    let rounded = rolls.weighted().map(|(mass, roll)| (Mass::Float(mass.to_float()), roll.clone()));
    spread::mix(solver, rounded.collect())
}

/// The pool for one who reads only the first `read` items from one end. A part that was cut down
/// to at least as many from that end need not have been.
pub(super) fn uncut(
    solver: &mut Solver,
    pool: Rc<PoolView>,
    end: End,
    read: u64,
) -> Result<Rc<PoolView>> {
    let is_needless = |part: &PoolView| matches!(part.shape, PoolShape::Window { end: own, skip: 0, take } if own == end && take >= read);
    let parts = pool.summands();
    if !parts.iter().any(|part| is_needless(part)) {
        return Ok(pool);
    }
    let whole = |part: &Rc<PoolView>| if is_needless(part) { &part.parts[0] } else { part }.clone();
    let joined = make::joined(solver, parts.iter().map(|part| whole(part).spread()).collect())?;
    make::view_of(solver, &joined)
}
