//! What is rolled later than it is written: `dice` arguments, and the names that they and choices capture.

use std::sync::Arc;

use super::{Ask, Solver, Spread, evaluate, pools, spread};
use crate::error::{Error, Result};
use crate::model::{Datum, Expr, ExprKind, NodeId};

/// What a name stands for. A `dice` parameter is rolled here.
#[inline(never)]
pub(super) fn named(solver: &mut Solver, place: usize, ask: Ask) -> Result<Spread> {
    let named = solver.scope()[place].clone();
    let Spread::Sure(Datum::Deferred(argument)) = named else { return Ok(named) };
    if solver.depth > DEEPEST_DEFERRED {
        return Err(too_deeply_wrapped());
    }
    let expr = solver.program.node(argument.0);
    among_captured(solver, expr, &argument.1, |solver| {
        evaluate::compound_value(solver, expr, Ask::inner(ask.pool), true)
    })
}

/// A `dice` argument that mentions another cannot leave the native stack, as a call can.
const DEEPEST_DEFERRED: usize = 480;

/// Comparing a `dice` argument visits every one that it mentions, as often as it does.
const MOST_WRAPPED: usize = 1000;

fn too_deeply_wrapped() -> Error {
    Error::limit("too many `dice` arguments are wrapped in each other")
        .with_help("hand the parameter on as it is, or pass a count beside it")
}

fn wraps_too_many(data: &[Datum]) -> bool {
    let mut pending: Vec<_> = data.iter().collect();
    let wrapped = std::iter::from_fn(|| {
        while let Some(datum) = pending.pop() {
            if let Datum::Deferred(argument) = datum {
                pending.extend(&argument.1);
                return Some(());
            }
        }
        None
    });
    wrapped.take(MOST_WRAPPED).count() == MOST_WRAPPED
}

/// Runs `work` among the names that `expr` had where it was written.
pub(super) fn among_captured<T>(
    solver: &mut Solver,
    expr: &Expr,
    data: &[Datum],
    work: impl FnOnce(&mut Solver) -> T,
) -> T {
    let names = in_their_places(solver, expr, data.iter().cloned().map(Spread::Sure));
    solver.in_frame(names.iter().filter_map(Spread::as_sure), work)
}

/// The stack of names around `expr`, from the values of those that it mentions.
pub(super) fn in_their_places(
    solver: &Solver,
    expr: &Expr,
    values: impl IntoIterator<Item = Spread>,
) -> Vec<Spread> {
    let reads = &solver.program.reads;
    let mut names = vec![Spread::ZERO; reads.height(expr)];
    reads.names(expr).iter().zip(values).for_each(|(&place, value)| names[place as usize] = value);
    names
}

/// All that a choice or a `dice` argument depends on. What is not sure lies out of reach.
pub(super) fn captured(solver: &mut Solver, expr: &Expr) -> Result<Vec<Spread>> {
    let captures = solver.program.reads.captures(expr.id).iter();
    captures
        .map(|capture| match solver.scope()[capture.place].clone() {
            Spread::Pool(view) if capture.as_pool => pools::items(solver, &view),
            named if capture.as_pool => Ok(named),
            named => pools::total(solver, named),
        })
        .collect()
}

#[inline(never)]
pub(super) fn deferred(solver: &mut Solver, argument: &Expr) -> Result<Spread> {
    if let ExprKind::Name(place) = argument.kind
        && let handed_on @ Spread::Sure(Datum::Deferred(_)) = &solver.scope()[place]
    {
        return Ok(handed_on.clone());
    }
    Ok(match captured(solver, argument)?.iter().map(Spread::as_sure).collect() {
        Some(data) => Spread::Sure(wrapped(argument.id, data)?),
        None => spread::anything(solver)?,
    })
}

/// A node that is not rolled yet, with what it captures.
pub(super) fn wrapped(node: NodeId, data: Vec<Datum>) -> Result<Datum> {
    if wraps_too_many(&data) {
        Err(too_deeply_wrapped())
    } else {
        Ok(Datum::Deferred(Arc::new((node, data))))
    }
}
