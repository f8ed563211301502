//! A pick among rolls, by weight.

use super::{Ask, Flow, Solver, evaluate, spread};
use crate::context::Precision;
use crate::error::Error;
use crate::model::{Expr, Shares};

#[inline(never)]
pub(super) fn one_of(solver: &mut Solver, shares: &Shares, options: &[Expr]) -> Flow {
    if solver.calls.precision == Precision::Exact && !shares.are_exact() {
        return Err(Error::not_exact("this roll was made from chances that were not exact")
            .with_help("ask for exact fractions when making it, too")
            .into());
    }
    let (mut parts, _memory) = solver.engine.ctx.allocate(options.len() as u64)?;
    for (chance, option) in shares.chances.iter().zip(options) {
        solver.meter.tick(30 + chance.words())?;
        parts.push((chance.clone(), evaluate::value(solver, option, Ask::TOTAL)?));
    }
    Ok(spread::mix(solver, parts)?)
}
