//! `best` and `least`, each of which is a rule for the [machine](super::play).

use super::{Solver, Spread, captures, memo, play};
use crate::error::{Error, Result};
use crate::model::Expr;

#[inline(never)]
pub(super) fn choose(solver: &mut Solver, expr: &Expr) -> Result<Spread> {
    let guessed = solver.calls.guessing.as_ref().map(|it| it.circle);
    if solver.program.recursion.calls_back(expr)
        && guessed.is_some()
        && guessed == solver.calls.circle
    {
        return Err(Error::limit("this choice lies on a cycle of calls that cannot be solved")
            .with_help("use a call's result only as it is, scaled or added to, as in `1 + turn(n)` or `1 - win(you, me)`"));
    }
    let captured = captures::captured(solver, expr)?;
    let is_sure = captured.iter().all(|it| matches!(it, Spread::Sure(_)));
    if !is_sure && solver.is_dry_run() {
        return solver.stand_in();
    }
    let key = is_sure.then(|| (expr.id, false, captured[..].into()));
    if let Some(known) = key.as_ref().and_then(|key| solver.memo.by_inputs.get(key)) {
        return Ok(known.clone());
    }
    let rule = solver.rule_of(play::Site::Choice(expr.id), play::View::Total);
    let names = captures::in_their_places(solver, expr, captured);
    let result = play::solve(solver, rule.expect("each choice has a rule"), &names)?;
    if let Some(key) = key {
        solver.memory.grow(memo::entry_bytes(key.2.len()))?;
        solver.memo.by_inputs.insert(key, result.clone());
    }
    Ok(result)
}
