//! The calls of a circle of defs as the states of a process, which [`chain`](crate::chain) solves.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::calls::{Route, Site, Situation};
use super::moves::Description;
use super::states::States;
use super::{Flow, Solver, Spread, Stop, best, calls, spread};
use crate::chain::{Ending, Graph, Solved, StateId};
use crate::context::Precision;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Datum, ExprKind, NodeId, Program};
use crate::number::Float;
use crate::quantity::Engine;

/// For each unit of reach, this many states are explored before any is left out as too unlikely, so
/// that a process of everyday size is exact however it dwindles.
const STATES_IN_REACH: u64 = 700;

/// And what is left out must have a chance below 2^-5 for each: 1e-36 at the first reach.
const RARITY_IN_REACH: f64 = 1.0 / 32.0;

/// For a process that turns out to add something other than numbers.
pub(super) fn give_up(solver: &Solver) -> Stop {
    let exploring = solver.calls.exploring.as_ref().expect("a call is pending only in a process");
    Stop::Reroute(exploring.circle, Route::DirectOnly)
}

#[inline(never)]
pub(super) fn solve(solver: &mut Solver, circle: usize, root: &Situation) -> Flow {
    let (program, ctx) = (solver.program, solver.engine.ctx);
    let mut exploring = Box::new(States::new(circle, ctx)?);
    exploring.state_of(root.clone())?;
    let mut described = Box::new(Description::new(Graph::new(ctx)?));
    let outer = solver.calls.exploring.replace(exploring);
    let explored = explore(solver, &mut described);
    let exploring =
        std::mem::replace(&mut solver.calls.exploring, outer).expect("it was put there above");
    explored.map_err(|stop| stop.map_error(|error| with_ranges(error, program, &exploring)))?;
    ctx.explain(|| format!("{}: a process of {} states", spell(program, root), exploring.count()));

    let engine = Engine { precision: solver.calls.precision, ..solver.engine };
    let solution = match described.graph.solve(engine)? {
        Solved::Result(solution) => solution,
        Solved::NeverEnds(state) => {
            return Err(never_ends(program, &exploring.nearest_situation(state)).into());
        }
        Solved::Stalemate(state) => {
            let error = Error::input(
                "this choice can lead to a stalemate: both players would rather pass for ever than end the game",
            )
            .with_help("say what happens then: count the passes in an argument, and end the game after two in a row");
            return Err(at(error, program, &exploring.nearest_situation(state)).into());
        }
        Solved::NoBest(state) => {
            let error =
                Error::input("no option is best here: going on always pays more, without limit")
                    .with_help("give going on a cost, a risk or an end");
            return Err(at(error, program, &exploring.nearest_situation(state)).into());
        }
    };
    solver.decisions.close_call |= solution.close_call;
    for &(state, option) in
        solution.chosen.iter().take_while(|_| solver.decisions.taken.is_some()).collect::<Vec<_>>()
    {
        best::note(solver, &exploring.nearest_situation(state), option as usize)?;
    }
    let mut parts = Vec::with_capacity(solution.parts.len());
    for (mass, ending) in solution.parts {
        parts.push((
            mass,
            match ending {
                Ending::Number(number) => number.into(),
                Ending::Other(place) => described.others[place as usize].clone(),
                Ending::Unexplored => spread::anything(solver)?,
            },
        ));
    }
    Ok(spread::mix(solver, parts)?)
}

pub(super) fn states<'s>(solver: &'s mut Solver) -> &'s mut States {
    solver.calls.exploring.as_mut().expect("a process is being explored")
}

fn explore<'a>(solver: &mut Solver<'a>, described: &mut Description<'a>) -> Flow<()> {
    let (Engine { ctx, reach, .. }, circle) = (solver.engine, states(solver).circle);
    let may_dwindle = solver.program.recursion.circles[circle].rolls
        && solver.calls.precision != Precision::Exact;
    let mut next_glance = reach.saturating_mul(STATES_IN_REACH);
    for state in 0.. {
        if state == states(solver).count() {
            break;
        }
        let Some(situation) = states(solver).situation(state) else { continue };
        if u64::from(state) == next_glance && may_dwindle && !described.has_choices {
            if described.graph.chance_of_undescribed(ctx)? < Float::new(RARITY_IN_REACH).pow(reach)
            {
                break;
            }
            next_glance *= 4;
        }
        solver.meter.tick(150)?;
        match situation.site {
            Site::Call { def, pool } => {
                describe_call(solver, described, &situation, def as usize, pool).map_err(
                    |stop| {
                        stop.map_error(|error| in_call(error, solver.program, &situation, state))
                    },
                )?;
                described.graph.end_moves(state)?;
            }
            Site::Choice(node) => describe_choice(solver, described, state, node, &situation.data)?,
        }
        if !described.others.is_empty() && (described.has_steps || described.has_choices) {
            return Err(give_up(solver));
        }
    }
    Ok(())
}

fn describe_call<'a>(
    solver: &mut Solver<'a>,
    described: &mut Description<'a>,
    call: &Situation,
    def: usize,
    pool: bool,
) -> Flow {
    let body = &solver.program.defs[def].body;
    calls::drive(solver, &mut |solver| {
        described.graph.forget_moves();
        if pool || !solver.engine.tuning.remember {
            described.add(&calls::body(solver, call)?, Graph::CERTAIN)?;
        } else {
            solver.in_frame(call.data.iter().cloned(), |solver| {
                described.follow(solver, body, Graph::CERTAIN)
            })?;
        }
        Ok(Spread::ZERO)
    })
}

fn describe_choice(
    solver: &mut Solver,
    described: &mut Description,
    state: StateId,
    node: NodeId,
    data: &[Datum],
) -> Flow<()> {
    let expr = solver.program.node(node);
    let ExprKind::Choose(choice) = &expr.kind else { unreachable!("only a choice is one") };
    let mut options = Vec::new();
    calls::drive(solver, &mut |solver| {
        options = calls::among_captured(solver, expr, data, |solver| {
            best::options(solver, expr, choice)
        })?;
        Ok(Spread::ZERO)
    })?;
    let state_of = |option: &Spread| match option {
        Spread::Pending(state, None) => Ok(*state),
        moves => {
            let state = states(solver).state_of_option()?;
            described.add(moves, Graph::CERTAIN)?;
            described.graph.end_moves(state).map(|()| state)
        }
    };
    let options = options.iter().map(state_of).collect::<Result<Vec<_>>>()?;
    described.has_choices = true;
    Ok(described.graph.set_choice(state, choice.end, &options)?)
}

fn spell(program: &Program, situation: &Situation) -> String {
    match situation.site {
        Site::Call { def, .. } => {
            format!("`{}`", program.spell_call(def as usize, &situation.data))
        }
        Site::Choice(_) => "this choice".into(),
    }
}

fn at(error: Error, program: &Program, situation: &Situation) -> Error {
    error.with_span(match situation.site {
        Site::Call { def, .. } => program.defs[def as usize].span.clone(),
        Site::Choice(node) => program.node(node).span.clone(),
    })
}

/// Names the state in which a fault was met. The root is named by its own call.
fn in_call(error: Error, program: &Program, situation: &Situation, state: StateId) -> Error {
    match situation.site {
        Site::Call { def, .. } if state > 0 && error.kind() == ErrorKind::Input => error.with_call(
            program.spell_call(def as usize, &situation.data),
            program.defs[def as usize].span.clone(),
        ),
        _ => error,
    }
}

pub(super) fn never_ends(program: &Program, stuck: &Situation) -> Error {
    let error = Error::input(format!(
        "this may never end: there is no way out of {}",
        spell(program, stuck)
    ))
    .with_help("give that call some chance of a result that makes no further call");
    at(error, program, stuck)
}

/// For calls that make more calls than they end.
pub(super) fn may_not_end(program: &Program, call: &Situation, chance: f64) -> Error {
    let message = format!(
        "this may never end: {} is still going {:.3}% of the time, however long it runs",
        spell(program, call),
        100.0 * chance
    );
    at(
        Error::input(message).with_help(
            "make further calls less likely, or count them in an argument and stop at a bound",
        ),
        program,
        call,
    )
}

/// Says of a limit met among many states how many there were, and how far each argument ran.
fn with_ranges(error: Error, program: &Program, exploring: &States) -> Error {
    const SAMPLE: StateId = 10_000;
    if error.kind() != ErrorKind::Limit || exploring.count() < SAMPLE {
        return error;
    }
    let mut seen = IndexMap::<(u32, usize), FxHashSet<_>, FxBuildHasher>::default();
    let sample = (0..exploring.count()).step_by((exploring.count() / SAMPLE) as usize);
    for situation in sample.filter_map(|state| exploring.situation(state)) {
        if let Site::Call { def, .. } = situation.site {
            situation
                .data
                .into_iter()
                .enumerate()
                .for_each(|(place, datum)| _ = seen.entry((def, place)).or_default().insert(datum));
        }
    }
    let Some((&(def, place), _)) = seen.iter().max_by_key(|(_, values)| values.len()) else {
        return error;
    };
    let def = &program.defs[def as usize];
    let (name, argument) = (&def.name, &def.parameters[place].name);
    let count = exploring.count();
    Error::limit(format!("`{name}` has too many different calls, {count} so far, and `{argument}` takes the most values: {}", error.message()))
        .rewording(&error)
        .with_span(def.span.clone())
        .with_help("try a smaller game, or give the arguments fewer values")
}
