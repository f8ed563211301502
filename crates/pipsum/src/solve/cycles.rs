//! Calls that reach themselves, and do more with the result than scale it or add to it.
//!
//! Each call's body is run on guesses at the calls that it makes. If a run makes at most one, the
//! chances are linear in those of the guesses, and are solved exactly. Otherwise the guesses start
//! as "anything" and improve round by round, which bounds the chances from below.

use dashu_ratio::RBig;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::calls::Situation;
use super::{Flow, Solver, Spread, calls, memo, process, spread};
use crate::error::Result;
use crate::model::{CallShape, Datum};
use crate::number::{Float, Fraction, Mass};

/// With more pairs of a call and an outcome than this, the outcomes are taken to have no end.
const MOST_UNKNOWNS: usize = 2000;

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

#[inline(never)]
pub(super) fn solve(solver: &mut Solver, circle: usize, root: &Situation) -> Flow {
    let outer = solver.calls.guessing.replace(Box::new(Guessing {
        circle,
        guesses: <_>::default(),
        asked: Vec::new(),
    }));
    let is_linear = solver.program.recursion.circles[circle].shape <= CallShape::Single;
    let result = guess(solver, root.clone()).map_err(Into::into).and_then(|_| match is_linear {
        true => exactly(solver)?.map_or_else(|| by_rounds(solver), Ok),
        false => by_rounds(solver),
    });
    solver.calls.guessing = outer;
    result
}

type SureOutcomes = IndexMap<Datum, Mass, FxBuildHasher>;

/// One run of a call on the present guesses: its sure outcomes, and the chance of all else.
fn run(solver: &mut Solver, call: usize) -> Flow<(SureOutcomes, Float)> {
    let situation = guessing(solver).guesses.get_index(call).expect("it has a guess").0.clone();
    guessing(solver).asked.clear();
    let result = calls::drive(solver, &mut |solver| calls::body(solver, &situation))?;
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

/// `x = constant + Σ factor * other`, for the chance `x` that one call has one outcome.
#[derive(Default)]
struct OutcomeEquation {
    constant: RBig,
    factors: FxHashMap<usize, RBig>,
}

/// `None` if the outcomes are too many, or some chance is not exact.
fn exactly(solver: &mut Solver) -> Flow<Option<Spread>> {
    let mut unknowns = IndexMap::<(usize, Datum), OutcomeEquation, FxBuildHasher>::default();
    let (mut alone, mut callers) = (Vec::new(), FxHashMap::<usize, IndexSet<usize>>::default());
    while alone.len() < guessing(solver).guesses.len() {
        let (call, rows) = (alone.len(), run(solver, alone.len())?.0);
        guessing(solver)
            .asked
            .iter()
            .for_each(|&called| _ = callers.entry(called).or_default().insert(call));
        if call > MOST_UNKNOWNS || !rows.values().all(Mass::is_exact) {
            return Ok(None);
        }
        unknowns.extend(rows.iter().map(|(outcome, mass)| {
            (
                (call, outcome.clone()),
                OutcomeEquation { constant: mass.to_ratio(), ..<_>::default() },
            )
        }));
        alone.push(rows);
    }
    for unknown in 0.. {
        let Some(((called, outcome), _)) = unknowns.get_index(unknown) else { break };
        let (called, assumed) = (*called, Spread::Sure(outcome.clone()));
        let anything = std::mem::replace(&mut guessing(solver).guesses[called], assumed);
        let callers = callers.get(&called).into_iter().flatten();
        let runs: Flow<Vec<_>> =
            callers.map(|&caller| Ok((caller, run(solver, caller)?.0))).collect();
        guessing(solver).guesses[called] = anything;
        // An outcome that keeps growing may overflow before there are too many.
        let runs = match runs {
            Err(super::Stop::Failed(error)) if error.is_overflow() => return Ok(None),
            runs => runs?,
        };
        for (caller, rows) in runs {
            for (outcome, mass) in rows {
                let more = mass.to_ratio()
                    - alone[caller].get(&outcome).map_or(RBig::ZERO, Mass::to_ratio);
                if !mass.is_exact() || unknowns.len() > MOST_UNKNOWNS {
                    return Ok(None);
                }
                if !more.is_zero() {
                    unknowns.entry((caller, outcome)).or_default().factors.insert(unknown, more);
                }
            }
        }
    }
    let (keys, equations): (Vec<_>, Vec<_>) = unknowns.into_iter().unzip();
    let Some(chances) = eliminate(solver, equations)? else { return Ok(None) };
    let of_root = keys.into_iter().zip(chances).filter(|((call, _), _)| *call == 0);
    let parts: Vec<_> = of_root
        .map(|((_, outcome), chance)| {
            (Mass::Exact(Fraction::from_ratio(chance)), Spread::Sure(outcome))
        })
        .collect();
    if !Mass::total(parts.iter().map(|part| &part.0)).is_one() {
        return Ok(None);
    }
    solver
        .engine
        .ctx
        .explain(|| "calls that reach themselves: a linear system in their outcomes".into());
    Ok(Some(spread::mix(solver, parts)?))
}

/// Substitutes each equation into all the others.
fn eliminate(
    solver: &mut Solver,
    mut equations: Vec<OutcomeEquation>,
) -> Result<Option<Vec<RBig>>> {
    for pivot in 0..equations.len() {
        let mut own = std::mem::take(&mut equations[pivot]);
        let leaves = RBig::ONE - own.factors.remove(&pivot).unwrap_or_default();
        if leaves.is_zero() {
            return Ok(None);
        }
        own.factors.values_mut().chain([&mut own.constant]).for_each(|term| *term /= &leaves);
        let work = Mass::Exact(Fraction::from_ratio(leaves)).work();
        for other in &mut equations {
            let Some(factor) = other.factors.remove(&pivot) else { continue };
            solver.meter.tick(2 * work * (own.factors.len() as u64 + 1))?;
            other.constant += &factor * &own.constant;
            own.factors.iter().for_each(|(&unknown, term)| {
                *other.factors.entry(unknown).or_default() += &factor * term
            });
        }
        equations[pivot] = own;
    }
    Ok(Some(equations.into_iter().map(|equation| equation.constant).collect()))
}

fn by_rounds(solver: &mut Solver) -> Flow {
    let (reach, mut unlisted) = (solver.engine.reach, [1.0; 2]);
    let negligible = Float::new(RARITY_IN_REACH).pow(reach);
    solver.engine.ctx.explain(|| format!("calls that reach themselves: bounded in {reach} rounds"));
    for round in 0..reach {
        let calls = guessing(solver).guesses.len();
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
            parts.push((Mass::Float(rest), spread::anything(solver)?));
            parts.iter_mut().for_each(|part| part.0 = part.0.over(&whole));
            guessing(solver).guesses[call] = spread::mix(solver, parts)?;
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
        return Err(process::may_not_end(solver.program, &root, last).into());
    }
    Ok(guessing(solver).guesses[0].clone())
}
