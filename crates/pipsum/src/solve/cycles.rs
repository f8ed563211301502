//! Calls that reach themselves, and do more with the result than scale it or add to it.
//!
//! Each call's body is run on guesses at the calls that it makes. If a run makes at most one, the
//! chances are linear in those of the guesses, and are solved exactly. Otherwise the guesses start
//! as "anything" and improve round by round, which bounds the chances from below.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::calls::Situation;
use super::{Solver, Spread, calls, memo, slope, spread};
use crate::chain::{Equation, solve_linear};
use crate::error::{Error, Result};
use crate::model::Datum;
use crate::number::{Float, Fraction, Mass};
use crate::quantity::{Engine, Growth, Range, node};

/// With more outcomes of one call than this, they are taken to have no end.
const MOST_OUTCOMES: usize = 1000;

/// Nor is a system solved with more pairs of a call and an outcome than this.
const MOST_UNKNOWNS: usize = 50_000;

/// For each unit of reach, an outcome must be 2^-4 as likely to be left unlisted. Without that, each
/// round could double the rows.
const RARITY_IN_REACH: f64 = 1.0 / 16.0;

pub(super) struct Guessing {
    pub(super) circle: usize,
    guesses: IndexMap<Situation, Spread, FxBuildHasher>,
    /// The guesses that the latest run asked for.
    asked: Vec<usize>,
}

fn guessing<'s>(solver: &'s mut Solver) -> &'s mut Guessing {
    solver.calls.guessing.as_mut().expect("calls are being guessed")
}

pub(super) fn guess(solver: &mut Solver, call: Situation) -> Result<Spread> {
    if !guessing(solver).guesses.contains_key(&call) {
        solver.memory.grow(memo::entry_bytes(call.data.len()))?;
        let anything = spread::anything(solver)?;
        guessing(solver).guesses.insert(call.clone(), anything);
    }
    let Guessing { guesses, asked, .. } = guessing(solver);
    asked.extend(guesses.get_index_of(&call));
    Ok(guesses[&call].clone())
}

/// Records the result of these calls, and of all in their circle that they lead to.
#[inline(never)]
pub(super) fn solve(solver: &mut Solver, circle: usize, calls: [Situation; 2]) -> Result<()> {
    let outer = solver.calls.guessing.replace(Box::new(Guessing {
        circle,
        guesses: <_>::default(),
        asked: Vec::new(),
    }));
    let guessed = calls.into_iter().try_for_each(|call| guess(solver, call).map(drop));
    let result = guessed.and_then(|()| {
        let is_solved = solver.program.recursion.circles[circle].calls_once && exactly(solver)?;
        if is_solved { Ok(()) } else { by_rounds(solver) }
    });
    let guessing = std::mem::replace(&mut solver.calls.guessing, outer);
    let guesses = result.map(|()| guessing.expect("it was put there above").guesses)?;
    guesses.into_iter().for_each(|(call, result)| solver.calls.record(call, result));
    Ok(())
}

type SureOutcomes = IndexMap<Datum, Mass, FxBuildHasher>;

/// One run of a call on the present guesses: its sure outcomes, and the chance of all else.
fn run(solver: &mut Solver, call: usize) -> Result<(SureOutcomes, Float)> {
    let situation = guessing(solver).guesses.get_index(call).expect("it has a guess").0.clone();
    guessing(solver).asked.clear();
    let result = calls::settled(solver, &mut |solver| calls::body(solver, &situation))?;
    let (mut rows, mut unlisted) = (IndexMap::default(), Float::ZERO);
    for (mass, case) in spread::cases(solver, &result)?.iter() {
        solver.meter.tick(mass.work())?;
        if let Spread::Sure(datum) = case {
            let sum = rows.entry(datum.clone()).or_insert(Mass::ZERO);
            *sum = mass.plus(sum);
        } else {
            unlisted += mass.to_float();
        }
    }
    Ok((rows, unlisted))
}

/// Makes each guess the call's result. Fails to if the outcomes are too many, or some chance is not
/// exact. The unknowns are the chances that one call has one outcome.
fn exactly(solver: &mut Solver) -> Result<bool> {
    let mut unknowns = IndexMap::<(usize, Datum), Equation, FxBuildHasher>::default();
    let (mut alone, mut callers) = (Vec::new(), FxHashMap::<usize, IndexSet<usize>>::default());
    let equation = |constant| Equation { constant, factors: Vec::new() };
    while alone.len() < guessing(solver).guesses.len() {
        let (call, rows) = (alone.len(), run(solver, alone.len())?.0);
        for &called in &guessing(solver).asked {
            callers.entry(called).or_default().insert(call);
        }
        if call > MOST_OUTCOMES * 2 || !rows.values().all(Mass::is_exact) {
            return Ok(false);
        }
        unknowns.extend(rows.iter().map(|(it, mass)| ((call, it.clone()), equation(mass.clone()))));
        alone.push(rows);
    }
    let mut outcomes = vec![0; alone.len()];
    for unknown in 0.. {
        let Some(((called, outcome), _)) = unknowns.get_index(unknown as usize) else { break };
        let (called, assumed) = (*called, Spread::Sure(outcome.clone()));
        outcomes[called] += 1;
        if outcomes[called] > MOST_OUTCOMES || unknowns.len() > MOST_UNKNOWNS {
            return Ok(false);
        }
        let anything = std::mem::replace(&mut guessing(solver).guesses[called], assumed);
        let callers = callers.get(&called).into_iter().flatten();
        let runs: Result<Vec<_>> =
            callers.map(|&caller| Ok((caller, run(solver, caller)?.0))).collect();
        guessing(solver).guesses[called] = anything;
        // An outcome that keeps growing may overflow before there are too many.
        let runs = match runs {
            Err(error) if error.is_overflow() => return Ok(false),
            runs => runs?,
        };
        for (caller, rows) in runs {
            for (outcome, mass) in rows {
                if !mass.is_exact() {
                    return Ok(false);
                }
                let before = alone[caller].get(&outcome).unwrap_or(&Mass::ZERO).to_ratio();
                let more = Mass::Exact(Fraction::from_ratio(mass.to_ratio() - before));
                if !more.is_zero() {
                    let own = unknowns.entry((caller, outcome)).or_insert(equation(Mass::ZERO));
                    own.factors.push((unknown, more));
                }
            }
        }
    }
    let (keys, equations): (Vec<_>, Vec<_>) = unknowns.into_iter().unzip();
    if equations.is_empty() {
        return Ok(false);
    }
    let engine = Engine { precision: solver.calls.precision.for_parts(), ..solver.engine };
    let mut results = vec![Vec::new(); alone.len()];
    for ((call, outcome), chance) in keys.into_iter().zip(solve_linear(&equations, engine)?) {
        results[call].push((chance, Spread::Sure(outcome)));
    }
    let is_whole = |parts: &Vec<(Mass, Spread)>| match Mass::total(parts.iter().map(|it| &it.0)) {
        Mass::Float(sum) => (sum.to_f64() - 1.0).abs() < 1e-13,
        exact => exact.is_one(),
    };
    if !results.iter().all(is_whole) {
        return Ok(false);
    }
    engine.ctx.explain(|| "calls that reach themselves: a linear system in their outcomes".into());
    for (call, parts) in results.into_iter().enumerate() {
        guessing(solver).guesses[call] = spread::mix(solver, parts)?;
    }
    Ok(true)
}

fn by_rounds(solver: &mut Solver) -> Result<()> {
    let (reach, mut unlisted) = (solver.engine.reach, [1.0; 2]);
    let negligible = Float::new(RARITY_IN_REACH).pow(reach);
    solver.engine.ctx.explain(|| format!("calls that reach themselves: bounded in {reach} rounds"));
    let (mut calls, mut most_unlisted) = (0, 1f64);
    for round in 0..reach {
        (calls, most_unlisted) = (guessing(solver).guesses.len(), 0.0);
        for call in (0..calls).rev() {
            let ((rows, mut rest), mut parts) = (run(solver, call)?, Vec::new());
            for (outcome, mass) in rows {
                match mass.to_float() {
                    chance if chance > negligible => {
                        parts.push((Mass::Float(chance), Spread::Sure(outcome)))
                    }
                    chance => rest += chance,
                }
            }
            // Left alone, the rounding in a guess would double with each round.
            let whole = Mass::Float(parts.iter().map(|part| part.0.to_float()).chain([rest]).sum());
            parts.push((Mass::Float(rest), unknown_result(solver, call)?));
            parts.iter_mut().for_each(|part| part.0 = part.0.over(&whole));
            guessing(solver).guesses[call] = spread::mix(solver, parts)?;
            most_unlisted = most_unlisted.max(rest.to_f64());
            if call == 0 {
                unlisted[usize::from(round >= reach / 2)] = rest.to_f64();
            }
        }
    }
    // By now a process that ends has long been losing its unlisted chance geometrically.
    const ROUNDS_TO_JUDGE: u64 = 256;
    let [halfway, last] = unlisted;
    if reach >= ROUNDS_TO_JUDGE && last > 1e-9 && last > halfway * (1.0 - 1e-9) {
        let root = guessing(solver).guesses.get_index(0).expect("the root has a guess").0.clone();
        return Err(may_not_end(solver, &root, last));
    }
    if calls == guessing(solver).guesses.len() && most_unlisted < 0.5 {
        // The rounds went at most so many calls deep, and that settles half of the runs.
        bound_growth(solver, 2.0 * (reach as f64) * (calls as f64))?;
    }
    Ok(())
}

/// Bounds what is unlisted of each guess, if no call can do more than add to the size of the next one's
/// result. From any call on, there are no more than `depth` on average.
fn bound_growth(solver: &mut Solver, depth: f64) -> Result<()> {
    let (program, Guessing { circle, guesses, .. }) = (solver.program, guessing(solver));
    let defs: IndexSet<_> = guesses.keys().map(|call| call.def as usize).collect();
    if !program.recursion.circles[*circle].calls_once
        || !defs.into_iter().all(|def| slope::of_def(program, def) <= 1.0)
    {
        return Ok(());
    }
    // What a run comes to on a small result bounds what it can add.
    let (found, mut step) = (guesses.clone(), Growth::at_most(0.0));
    let small = Spread::from(node::unknown(solver.engine, Range::ALL, Growth::at_most(1.0))?);
    guessing(solver).guesses.values_mut().for_each(|guess| *guess = small.clone());
    for call in found.keys() {
        step =
            step.either(calls::settled(solver, &mut |solver| calls::body(solver, call))?.growth());
    }
    let growth = Growth::tries(Growth::at_most(depth)).times(step);
    for (call, result) in found {
        let result = spread::growing_as(solver, result, growth)?;
        guessing(solver).guesses.insert(call, result);
    }
    Ok(())
}

fn unknown_result(solver: &mut Solver, call: usize) -> Result<Spread> {
    let Situation { def, pool, .. } = guessing(solver).guesses.keys()[call];
    let is_test =
        !pool && solver.program.types.of(&solver.program.defs[def as usize].body).is_yes_or_no();
    if is_test {
        spread::blurred(solver, &[false, true].map(|it| Spread::Sure(it.into())))
    } else {
        spread::anything(solver)
    }
}

/// For calls that make more calls than they end.
fn may_not_end(solver: &Solver, call: &Situation, chance: f64) -> Error {
    let message = format!(
        "this may never end: `{}` is still going {:.3}% of the time, however long it runs",
        solver.program.spell_call(call.def as usize, &call.data),
        100.0 * chance
    );
    Error::input(message)
        .with_help(
            "make further calls less likely, or count them in an argument and stop at a bound",
        )
        .with_span(solver.program.defs[call.def as usize].span.clone())
}
