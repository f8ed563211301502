//! `best` and `least`: the option with the highest or the lowest mean.

use dashu_base::Abs;
use dashu_ratio::RBig;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::calls::{Site, Situation};
use super::{Ask, Flow, Solver, Spread, calls, evaluate, memo, spread};
use crate::context::Cost;
use crate::error::{Error, Result};
use crate::model::{Choice, Datum, End, Expr, ExprKind, NodeId};
use crate::quantity::{Quantity, list, moments};

/// Means in floats that agree to this share of their size may be in either order.
const TOO_CLOSE: f64 = 1e-11;

/// What the choices came to.
#[derive(Debug, Default)]
pub(crate) struct Decisions {
    /// `None` if nobody asked.
    pub(crate) taken: Option<Strategy>,
    /// Whether floats could not tell some options apart.
    pub(crate) close_call: bool,
}

/// By choice and by all that it captures.
pub(crate) type Strategy = IndexMap<(NodeId, Vec<Datum>), Decision, FxBuildHasher>;

#[derive(Debug, Clone)]
pub(crate) struct Decision {
    pub(crate) option: usize,
    /// What each `for` of the choice picked for it.
    pub(crate) picks: Vec<Datum>,
}

#[inline(never)]
pub(super) fn choose(solver: &mut Solver, expr: &Expr, choice: &Choice) -> Flow {
    let Some(data) = calls::captured(solver, expr)? else { return Ok(spread::anything(solver)?) };
    let situation = Situation { site: Site::Choice(expr.id), data };
    let calls_back = solver.program.recursion.calls_back(expr);
    if let Some(exploring) = solver
        .calls
        .exploring
        .as_mut()
        .filter(|it| calls_back && Some(it.circle) == solver.calls.circle)
    {
        return Ok(Spread::Pending(exploring.state_of(situation)?, None));
    }
    if calls_back
        && solver.calls.guessing.as_ref().is_some_and(|it| Some(it.circle) == solver.calls.circle)
    {
        return Err(Error::limit("this choice lies on a cycle of calls that cannot be solved")
            .with_help("use a call's result only as it is, scaled or added to, as in `1 + turn(n)` or `1 - win(you, me)`")
            .into());
    }
    if let Some(known) = solver.calls.result_of(&situation) {
        return Ok(known.clone());
    }
    let mut options = calls::among_captured(solver, expr, &situation.data, |solver| {
        options(solver, expr, choice)
    })?;
    let option = best_of(solver, &options, choice.end)?;
    note(solver, &situation, option)?;
    solver.memory.grow(memo::entry_bytes(situation.data.len()))?;
    solver.calls.record(situation, options[option].clone());
    Ok(options.swap_remove(option))
}

pub(super) fn options(solver: &mut Solver, expr: &Expr, choice: &Choice) -> Flow<Vec<Spread>> {
    let mut options = Vec::new();
    each_pick(solver, choice, 0, &mut |solver| {
        for option in &choice.options {
            options.push(evaluate::value(solver, option, Ask::TOTAL)?);
        }
        Ok(())
    })?;
    if options.is_empty() {
        let error = Error::input("there can be no option to choose from here")
            .with_help("make sure that the `for` always leaves one");
        return Err(error.with_span(expr.span.clone()).into());
    }
    Ok(options)
}

/// Runs `then` with the names of the loops from `first` on bound in each way that passes the test.
fn each_pick(
    solver: &mut Solver,
    choice: &Choice,
    first: usize,
    then: &mut dyn FnMut(&mut Solver) -> Flow<()>,
) -> Flow<()> {
    let Some(over) = choice.loops.get(first) else {
        let passes = match &choice.test {
            Some(test) => certain(solver, test, Ask::TOTAL)?.number()? != 0,
            None => true,
        };
        return if passes { then(solver) } else { Ok(()) };
    };
    let source = certain(solver, &over.source, Ask::POOL)?;
    let items = source.items().map_err(|error| error.with_span(over.source.span.clone()))?;
    let picks: Vec<_> = if over.subsets {
        let bytes = 100.0 + 32.0 * items.runs().len() as f64;
        solver
            .engine
            .ctx
            .admit(Cost::new(1e3 * items.subset_count(), bytes * items.subset_count()))?;
        items.subsets().into_iter().map(Datum::Pool).collect()
    } else {
        items.runs().iter().map(|run| run.0.clone()).collect()
    };
    picks.into_iter().try_for_each(|pick| {
        solver.with_name(Spread::Sure(pick), |solver| each_pick(solver, choice, first + 1, then))
    })
}

fn certain(solver: &mut Solver, expr: &Expr, ask: Ask) -> Flow<Datum> {
    match evaluate::value(solver, expr, ask)? {
        Spread::Sure(datum) => Ok(datum),
        _ => Err(Error::input("the options of a choice cannot be left to chance")
            .with_help("roll this first, as in `let p = 5d6; best(… for kept in subsets(p))`")
            .with_span(expr.span.clone())
            .into()),
    }
}

fn best_of(solver: &mut Solver, options: &[Spread], end: End) -> Result<usize> {
    let numbers =
        options.iter().map(Spread::number).collect::<Result<Vec<_>>>().map_err(|error| {
            error.with_help("`best` and `least` compare means, so score each option with a number")
        })?;
    let means = numbers.iter().map(|number| mean_of(solver, number)).collect::<Result<Vec<_>>>()?;
    let beats = |a: &RBig, b: &RBig| if end == End::High { a > b } else { a < b };
    let best = (1..means.len())
        .fold(0, |best, next| if beats(&means[next].0, &means[best].0) { next } else { best });
    let is_close = |other: usize| {
        let ((mine, my_exact), (theirs, their_exact)) = (&means[best], &means[other]);
        let size = || mine.to_f64().value().abs().max(theirs.to_f64().value().abs());
        !(*my_exact && *their_exact)
            && numbers[other] != numbers[best]
            && (mine - theirs).abs().to_f64().value() <= TOO_CLOSE * size()
    };
    let first_close = (0..means.len()).find(|&other| is_close(other));
    solver.decisions.close_call |= first_close.is_some();
    Ok(first_close.map_or(best, |close| close.min(best)))
}

/// The mean, and whether it is exact.
fn mean_of(solver: &mut Solver, number: &Quantity) -> Result<(RBig, bool)> {
    let mut engine = solver.engine;
    solver.meter.tick(200)?;
    if let Some(moments) = moments::of(engine, number)? {
        return Ok((moments.mean, moments.exact));
    }
    // What is unlisted must be too rare to sway a choice that is not close anyway.
    const NEGLIGIBLE: f64 = 1e-15;
    const MOST_DOUBLINGS: u32 = 8;
    for _ in 0..MOST_DOUBLINGS {
        let listing = list::remembered(engine, number)?;
        let size = number.growth().norm(2.0).min(listing.range().size());
        if size * listing.unlisted().to_float().to_f64().sqrt() < NEGLIGIBLE
            && let Some(moments) = moments::of_rows(engine, &listing)?
        {
            return Ok((moments.mean, false));
        }
        if number.is_partial() {
            break;
        }
        engine.reach *= 2;
    }
    Err(Error::limit(
        "the mean of an option can only be bounded, so the options cannot be compared",
    )
    .with_help("cap the exploding dice in it, as in `min(d6!, 100)`"))
}

/// Records the option taken, if that was asked for.
pub(super) fn note(solver: &mut Solver, situation: &Situation, option: usize) -> Flow<()> {
    let (Site::Choice(node), Some(_)) = (situation.site, &solver.decisions.taken) else {
        return Ok(());
    };
    let expr = solver.program.node(node);
    let ExprKind::Choose(choice) = &expr.kind else { return Ok(()) };
    let (mut seen, mut picks) = (0, Vec::new());
    if !choice.loops.is_empty() {
        calls::among_captured(solver, expr, &situation.data, |solver| {
            each_pick(solver, choice, 0, &mut |solver| {
                if seen == option {
                    let names = &solver.names[solver.names.len() - choice.loops.len()..];
                    picks.extend(names.iter().filter_map(|name| {
                        if let Spread::Sure(pick) = name { Some(pick.clone()) } else { None }
                    }));
                }
                seen += 1;
                Ok(())
            })
        })?;
    }
    solver.memory.grow(memo::entry_bytes(situation.data.len()))?;
    let taken = solver.decisions.taken.get_or_insert_default();
    taken.entry((node, situation.data.to_vec())).or_insert(Decision { option, picks });
    Ok(())
}
