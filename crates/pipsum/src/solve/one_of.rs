//! A pick by weight: among rolls, or between yes and no.

use super::{Ask, Solver, Spread, evaluate, spread};
use crate::context::Precision;
use crate::error::{Error, Result};
use crate::model::{Expr, Shares, odds};
use crate::number::Mass;

#[inline(never)]
pub(super) fn one_of(solver: &mut Solver, shares: &Shares, options: &[Expr]) -> Result<Spread> {
    if solver.calls.precision == Precision::Exact && !shares.are_exact() {
        return Err(Error::not_exact("this roll was made from chances that were not exact")
            .with_help("ask for exact fractions when making it, too"));
    }
    let (mut parts, _memory) = solver.engine.ctx.allocate(options.len() as u64)?;
    for (chance, option) in shares.chances.iter().zip(options) {
        solver.meter.tick(30 + chance.words())?;
        parts.push((chance.clone(), evaluate::value(solver, option, Ask::TOTAL)?));
    }
    spread::mix(solver, parts)
}

#[inline(never)]
pub(super) fn chance(solver: &mut Solver, written: &Expr) -> Result<Spread> {
    let chances = evaluate::value(solver, written, Ask::TOTAL)?;
    let (chances, [no, yes]) =
        (spread::cases(solver, &chances)?, [false, true].map(|it| Spread::Sure(it.into())));
    spread::mix_over(solver, &chances, &mut |solver, chance| {
        let Spread::Sure(chance) = chance else { return spread::blurred(solver, [&no, &yes]) };
        let odds = chance.number().and_then(odds);
        let (ways, all) = odds.map_err(|error| error.with_span(written.span.clone()))?;
        let parts = [(all - ways, &no), (ways, &yes)]
            .map(|(ways, it)| (Mass::ratio(ways, all), it.clone()));
        spread::mix(solver, parts.into())
    })
}
