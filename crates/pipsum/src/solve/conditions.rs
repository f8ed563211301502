//! `if`, `and`, `or` and `given`: conditions that are tried in turn.

use super::{Ask, Solver, Spread, evaluate, pools, spread};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Comparison, Datum, Expr};
use crate::number::{Mass, Total};
use crate::quantity::{Engine, Quantity, arithmetic, node};

/// The outcomes so far of a row of conditions.
struct Conditions {
    parts: Vec<(Mass, Spread)>,
    /// The chance of surely getting to the next condition.
    ahead: Mass,
    /// The chance of a condition that was out of reach, and all that could follow from one.
    doubt: Mass,
    outcomes_in_doubt: Vec<Spread>,
    /// The chance of surely stopping at the last condition.
    stopping: Mass,
}

/// What a condition leaves possible.
#[derive(Clone, Copy)]
struct Possible {
    stop: bool,
    go_on: bool,
}

impl Conditions {
    #[inline(never)]
    fn new() -> Box<Self> {
        let (parts, outcomes_in_doubt) = Default::default();
        Box::new(Self {
            parts,
            ahead: Mass::ONE,
            doubt: Mass::ZERO,
            outcomes_in_doubt,
            stopping: Mass::ZERO,
        })
    }

    /// Tries a condition that stops the row when its truth is `stops`.
    #[inline(never)]
    fn test(&mut self, condition: Quantity, stops: bool, engine: Engine) -> Result<Possible> {
        let [yes, no, doubt] =
            arithmetic::verdict(engine, &condition, Comparison::NotEqual, Total::ZERO)?;
        let (stop, go_on) = if stops { (yes, no) } else { (no, yes) };
        let open = !doubt.is_zero();
        self.doubt = self.doubt.plus(&doubt.times(&self.ahead));
        engine.ctx.tick(2 * self.ahead.work())?;
        (self.stopping, self.ahead) = (stop.times(&self.ahead), go_on.times(&self.ahead));
        Ok(Possible { stop: open || !stop.is_zero(), go_on: open || !go_on.is_zero() })
    }

    #[inline(never)]
    fn stop_with(&mut self, outcome: Spread) {
        if !self.doubt.is_zero() {
            self.outcomes_in_doubt.push(outcome.clone());
        }
        self.parts.push((std::mem::replace(&mut self.stopping, Mass::ZERO), outcome));
    }

    #[inline(never)]
    fn end_with(&mut self, outcome: Spread, solver: &mut Solver) -> Result<Spread> {
        std::mem::swap(&mut self.stopping, &mut self.ahead);
        self.stop_with(outcome);
        self.spread(solver)
    }

    #[inline(never)]
    fn spread(&mut self, solver: &mut Solver) -> Result<Spread> {
        if !self.outcomes_in_doubt.is_empty() {
            self.parts
                .push((self.doubt.clone(), spread::blurred(solver, &self.outcomes_in_doubt)?));
        }
        spread::mix(solver, std::mem::take(&mut self.parts))
    }
}

/// A fault counts only where it is sure that the roll can get there.
fn reached(solver: &mut Solver, expr: &Expr, ask: Ask, surely: bool) -> Result<Spread> {
    if !surely && solver.is_dry_run() {
        return solver.stand_in();
    }
    match evaluate::value(solver, expr, ask) {
        Err(error) if !surely && error.kind() == ErrorKind::Input => Ok(spread::anything(solver)?),
        spread => spread,
    }
}

fn truth_of(condition: &Spread, expr: &Expr) -> Result<Quantity> {
    condition.number().map_err(|error| error.with_span(expr.span.clone()))
}

#[inline(never)]
pub(super) fn first_that_holds(
    solver: &mut Solver,
    branches: &[(Expr, Expr)],
    otherwise: &Expr,
    ask: Ask,
) -> Result<Spread> {
    let mut row: Option<Box<Conditions>> = None;
    for (written, outcome) in branches {
        let surely = row.as_ref().is_none_or(|row| !row.ahead.is_zero());
        let condition = match reached(solver, written, Ask::TOTAL, surely)? {
            Spread::Sure(Datum::Number(Total::ZERO)) => continue,
            Spread::Sure(Datum::Number(_)) if row.is_none() => {
                return evaluate::value(solver, outcome, ask);
            }
            condition => truth_of(&condition, written)?,
        };
        let row = row.get_or_insert_with(Conditions::new);
        let possible = row.test(condition, true, solver.engine)?;
        if possible.stop {
            let outcome = reached(solver, outcome, ask, !row.stopping.is_zero())?;
            row.stop_with(outcome);
        }
        if !possible.go_on {
            return row.spread(solver);
        }
    }
    let Some(mut row) = row else { return evaluate::value(solver, otherwise, ask) };
    let outcome = reached(solver, otherwise, ask, !row.ahead.is_zero())?;
    row.end_with(outcome, solver)
}

/// `or` if `stops`, else `and`: that truth as soon as a part has it, or else the opposite.
#[inline(never)]
pub(super) fn until(solver: &mut Solver, parts: &[Expr], stops: bool) -> Result<Spread> {
    let truth = |holds: bool| Spread::Sure(holds.into());
    let mut row = None::<Box<Conditions>>;
    for written in parts {
        let surely = row.as_ref().is_none_or(|row| !row.ahead.is_zero());
        let part = match reached(solver, written, Ask::TOTAL, surely)? {
            Spread::Sure(Datum::Number(total)) if (total != 0) != stops => continue,
            Spread::Sure(Datum::Number(_)) if row.is_none() => return Ok(truth(stops)),
            part => truth_of(&part, written)?,
        };
        let row = row.get_or_insert_with(Conditions::new);
        let possible = row.test(part, stops, solver.engine)?;
        row.stop_with(truth(stops));
        if !possible.go_on {
            return row.spread(solver);
        }
    }
    match row {
        Some(mut row) => row.end_with(truth(!stops), solver),
        None => Ok(truth(!stops)),
    }
}

/// The runs that meet their condition share all the chance.
#[inline(never)]
pub(super) fn given(solver: &mut Solver, inner: &Expr, ask: Ask) -> Result<Spread> {
    let runs = pools::apart(solver, |solver| evaluate::value(solver, inner, Ask::inner(ask.pool)))?;
    let kept: Vec<_> = runs.weighted().filter(|(_, run)| **run != Spread::Rejected(None)).collect();
    if kept.is_empty() {
        return Err(never_holds());
    }
    let share = Mass::total(kept.iter().map(|run| run.0));
    let mut parts = Vec::with_capacity(kept.len());
    for &(mass, run) in &kept {
        solver.meter.tick(2 * share.work())?;
        let run = match run {
            // If those runs are rejected after all, their chance goes to all the others.
            Spread::Rejected(_) => match spread::blurred(solver, [&runs])? {
                Spread::Rejected(Some(any)) => {
                    node::unknown(solver.engine, any.range(), any.growth().given(mass))?.into()
                }
                _ => spread::anything(solver)?,
            },
            run => run.clone(),
        };
        parts.push((mass.over(&share), run));
    }
    spread::mix(solver, parts)
}

pub(super) fn never_holds() -> Error {
    Error::input("this condition can never hold").with_help(
        "`given` rolls the names before it again until it does, so some roll must meet it",
    )
}
