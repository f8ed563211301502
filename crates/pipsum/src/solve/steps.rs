//! Defs that take one state to the next, and `steady`, which follows one for ever.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Ask, Solver, Spread, calls, evaluate, memo, spread};
use crate::chain::{Graph, Move, PLAIN, StateId};
use crate::error::{Error, Result, Span};
use crate::model::{Datum, Expr, Program, Steps};
use crate::number::Mass;
use crate::quantity::Engine;

/// With more states than this, they have most likely no end.
const MOST_STATES: usize = 1_000_000;

/// The call that makes a step.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct StepCall {
    pub(super) def: usize,
    /// Whether a state may stay a pool.
    pub(super) keeps_pools: bool,
    span: Span,
}

impl StepCall {
    pub(super) fn of(steps: &Steps, program: &Program) -> Self {
        let keeps_pools = program.reads.as_pool(&steps.step);
        Self { def: steps.def(), keeps_pools, span: steps.step.span.clone() }
    }

    /// Whoever steps keeps track of the states, so the call is not remembered.
    pub(super) fn run(&self, solver: &mut Solver, arguments: &[Datum]) -> Result<Spread> {
        let (program, ask) = (solver.program, Ask::inner(self.keeps_pools));
        let next = calls::settled(solver, &mut |solver| {
            solver.in_frame(arguments.iter().cloned(), |solver| {
                evaluate::value(solver, &program.defs[self.def].body, ask)
            })
        });
        next.map_err(|error| {
            error.with_call(program.spell_call(self.def, arguments), self.span.clone())
        })
    }
}

pub(super) fn start(solver: &mut Solver, steps: &Steps) -> Result<Spread> {
    evaluate::value(solver, &steps.start, Ask::inner(solver.program.reads.as_pool(&steps.start)))
}

#[inline(never)]
pub(super) fn steady(solver: &mut Solver, expr: &Expr, steps: &Steps) -> Result<Spread> {
    let start = start(solver, steps)?;
    // More may yet be learnt of a hidden pool.
    let is_settled = !start.parts().any(|part| matches!(part, Spread::Pool(_)));
    let key = (expr.id, false, [start.clone()].into_iter().collect());
    if let Some(known) = solver.memo.by_inputs.get(&key) {
        return Ok(known.clone());
    }
    let shares = long_run(solver, steps, &start)?.into_iter();
    let result =
        spread::mix(solver, shares.map(|(share, state)| (share, Spread::Sure(state))).collect())?;
    if is_settled {
        solver.memory.grow(memo::entry_bytes(1))?;
        solver.memo.by_inputs.insert(key, result.clone());
    }
    Ok(result)
}

/// Each state whose share is not zero.
pub(super) fn long_run(
    solver: &mut Solver,
    steps: &Steps,
    start: &Spread,
) -> Result<Vec<(Mass, Datum)>> {
    let (ctx, step) = (solver.engine.ctx, StepCall::of(steps, solver.program));
    let (mut graph, mut memory) = (Graph::new(ctx)?, ctx.reserve(0)?);
    // The root of the graph rolls the start, so a state's number is one more than its place.
    let (mut states, mut moves) = (IndexSet::<Datum, FxBuildHasher>::default(), Vec::new());
    let mut next = start.clone();
    for from in 0.. {
        moves.clear();
        for (mass, case) in spread::cases(solver, &next)?.iter() {
            let state = case.as_sure().ok_or_else(|| too_many_states("endlessly many"))?;
            let length = state.length();
            solver.meter.tick(100 + 10 * length)?;
            let (place, is_new) = states.insert_full(state);
            memory.grow(if is_new { memo::entry_bytes(length as usize) } else { 0 })?;
            moves.push(Move { to: place as StateId + 1, mass: graph.chance(mass)?, effect: PLAIN });
        }
        graph.describe(from, &moves, None)?;
        if states.len() > MOST_STATES {
            return Err(too_many_states(&format!("more than {MOST_STATES}")));
        }
        let Some(state) = states.get_index(from as usize) else { break };
        next = step.run(solver, std::slice::from_ref(state))?;
    }
    let shares = graph.long_run(Engine { precision: solver.calls.precision, ..solver.engine })?;
    Ok(shares
        .into_iter()
        .map(|(state, share)| (share, states[state as usize - 1].clone()))
        .collect())
}

fn too_many_states(how_many: &str) -> Error {
    Error::limit(format!("these steps reach {how_many} states, and `steady` needs them all"))
        .with_help("keep the state within bounds, as `min(s + d6, 100)` and `(s + d6) % 40` do")
}
