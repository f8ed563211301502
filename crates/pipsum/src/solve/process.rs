//! The calls of a circle of defs as the states of a process, which [`chain`](crate::chain) solves.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::calls::{Route, Site, Situation};
use super::{Flow, Solver, Spread, Stop, best, calls, spread};
use crate::chain::{Ending, Graph, Next, Solved, StateId};
use crate::context::{Precision, Reservation};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{ExprKind, Program};
use crate::number::{Float, Total};
use crate::quantity::{Engine, Quantity};

/// For each unit of reach, this many states are explored before any is left out as too unlikely, so
/// that a process of everyday size is exact however it dwindles.
const STATES_IN_REACH: u64 = 700;

/// And what is left out must have a chance below 2^-5 for each: 1e-36 at the first reach.
const RARITY_IN_REACH: f64 = 1.0 / 32.0;

/// A situation in a hash set that is half full.
const STATE_BYTES: u64 = size_of::<Situation>() as u64 * 3 / 2 + 40;

pub(super) struct Exploring {
    pub(super) circle: usize,
    /// In the order found, which is the order in which they are described.
    states: IndexMap<Situation, StateId, FxBuildHasher>,
    /// The options of a choice are states too, but have no situation.
    count: StateId,
    memory: Reservation,
}

impl Exploring {
    #[inline]
    pub(super) fn state_of(&mut self, situation: Situation) -> Result<StateId> {
        let state = *self.states.entry(situation).or_insert(self.count);
        if state == self.count {
            self.fresh_state()?;
        }
        Ok(state)
    }

    fn fresh_state(&mut self) -> Result<StateId> {
        const BATCH: u32 = 64;
        if self.count.is_multiple_of(BATCH) {
            self.memory.grow(u64::from(BATCH) * STATE_BYTES)?;
        }
        self.count = self
            .count
            .checked_add(1)
            .ok_or_else(|| Error::limit("a process cannot have 2^32 states"))?;
        Ok(self.count - 1)
    }

    fn situation_of(&self, state: StateId) -> &Situation {
        let place = self.states.partition_point(|_, &id| id <= state);
        self.states.get_index(place.saturating_sub(1)).expect("the root is a state").0
    }
}

/// The graph so far, and what the solver will need to know of it.
struct Description {
    graph: Graph,
    others: IndexSet<Spread, FxBuildHasher>,
    has_steps: bool,
    has_choices: bool,
}

/// For a process that turns out to add something other than numbers.
pub(super) fn give_up(solver: &Solver) -> Stop {
    let exploring = solver.calls.exploring.as_ref().expect("a call is pending only in a process");
    Stop::Reroute(exploring.circle, Route::DirectOnly)
}

#[inline(never)]
pub(super) fn solve(solver: &mut Solver, circle: usize, root: &Situation) -> Flow {
    let (program, ctx) = (solver.program, solver.engine.ctx);
    let mut exploring =
        Box::new(Exploring { circle, states: <_>::default(), count: 0, memory: ctx.reserve(0)? });
    exploring.state_of(root.clone())?;
    let mut described = Description {
        graph: Graph::new(ctx)?,
        others: <_>::default(),
        has_steps: false,
        has_choices: false,
    };
    let outer = solver.calls.exploring.replace(exploring);
    let explored = explore(solver, &mut described);
    let exploring =
        std::mem::replace(&mut solver.calls.exploring, outer).expect("it was put there above");
    explored.map_err(|stop| {
        stop.map_error(|error| with_growing_argument(error, program, &exploring))
    })?;
    ctx.explain(|| format!("{}: a process of {} states", spell(program, root), exploring.count));

    let engine = Engine { precision: solver.calls.precision, ..solver.engine };
    let solution = match described.graph.solve(engine)? {
        Solved::Result(solution) => solution,
        Solved::NeverEnds(state) => {
            return Err(never_ends(program, exploring.situation_of(state)).into());
        }
        Solved::NoBest(state) => {
            let error =
                Error::input("no option is best here: going on always pays more, without limit")
                    .with_help("give going on a cost, a risk or an end");
            return Err(at(error, program, exploring.situation_of(state)).into());
        }
    };
    solver.decisions.close_call |= solution.close_call;
    for &(state, option) in
        solution.chosen.iter().take_while(|_| solver.decisions.taken.is_some()).collect::<Vec<_>>()
    {
        best::note(solver, exploring.situation_of(state), option as usize)?;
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

fn exploring<'s>(solver: &'s mut Solver) -> &'s mut Exploring {
    solver.calls.exploring.as_mut().expect("a process is being explored")
}

fn explore(solver: &mut Solver, described: &mut Description) -> Flow<()> {
    let (Engine { ctx, reach, .. }, circle) = (solver.engine, exploring(solver).circle);
    let may_dwindle = solver.program.recursion.circles[circle].rolls
        && solver.calls.precision != Precision::Exact;
    let mut next_glance = reach.saturating_mul(STATES_IN_REACH);
    for place in 0.. {
        let Some((situation, &state)) = exploring(solver).states.get_index(place) else { break };
        let situation = situation.clone();
        if place as u64 == next_glance && may_dwindle && !described.has_choices {
            if described.graph.chance_of_undescribed(ctx)? < Float::new(RARITY_IN_REACH).pow(reach)
            {
                break;
            }
            next_glance *= 4;
        }
        solver.meter.tick(300)?;
        match situation.site {
            Site::Call { .. } => {
                let moves = calls::drive(solver, &mut |solver| calls::body(solver, &situation));
                let moves = moves.map_err(|stop| {
                    stop.map_error(|error| in_call(error, solver.program, &situation, place))
                })?;
                described.add(state, &moves)?;
            }
            Site::Choice(node) => {
                let expr = solver.program.node(node);
                let ExprKind::Choose(choice) = &expr.kind else {
                    unreachable!("only a choice is one")
                };
                let mut options = Vec::new();
                calls::drive(solver, &mut |solver| {
                    options = calls::among_captured(solver, expr, &situation.data, |solver| {
                        best::options(solver, expr, choice)
                    })?;
                    Ok(Spread::ZERO)
                })?;
                let states = options.iter().map(|option| match option {
                    Spread::Pending(state, None) => Ok(*state),
                    moves => exploring(solver)
                        .fresh_state()
                        .and_then(|state| described.add(state, moves).map(|()| state)),
                });
                let states = states.collect::<Result<Vec<_>>>()?;
                described.graph.set_choice(state, choice.end, &states)?;
                described.has_choices = true;
            }
        }
        if !described.others.is_empty() && (described.has_steps || described.has_choices) {
            return Err(give_up(solver));
        }
    }
    Ok(())
}

impl Description {
    fn add(&mut self, state: StateId, moves: &Spread) -> Result<()> {
        let (others, has_steps) = (&mut self.others, &mut self.has_steps);
        let mut next = |spread: &Spread| match spread {
            Spread::Pending(state, step) => {
                *has_steps |= step.is_some();
                let (scale, addend) =
                    step.as_deref().cloned().unwrap_or((Total::ONE, Quantity::ZERO));
                Next::State { state: *state, scale, addend }
            }
            _ => Next::End(spread.as_number().map_or_else(
                || Ending::Other(others.insert_full(spread.clone()).0 as u32),
                Ending::Number,
            )),
        };
        self.graph.set_moves(state, moves.weighted().map(|(mass, spread)| (mass, next(spread))))
    }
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
fn in_call(error: Error, program: &Program, situation: &Situation, place: usize) -> Error {
    match situation.site {
        Site::Call { def, .. } if place > 0 && error.kind() == ErrorKind::Input => error.with_call(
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

/// Says of a limit met among many states which argument has the most different values.
fn with_growing_argument(error: Error, program: &Program, exploring: &Exploring) -> Error {
    const SAMPLE: usize = 10_000;
    if error.kind() != ErrorKind::Limit || exploring.states.len() < SAMPLE {
        return error;
    }
    let mut seen = IndexMap::<(u32, usize), FxHashSet<_>, FxBuildHasher>::default();
    for situation in exploring.states.keys().step_by(exploring.states.len() / SAMPLE) {
        if let Site::Call { def, .. } = situation.site {
            situation
                .data
                .iter()
                .enumerate()
                .for_each(|(place, datum)| _ = seen.entry((def, place)).or_default().insert(datum));
        }
    }
    let Some((&(def, place), _)) = seen.iter().max_by_key(|(_, values)| values.len()) else {
        return error;
    };
    let def = &program.defs[def as usize];
    let (name, argument) = (&def.name, &def.parameters[place].name);
    Error::limit(format!("`{name}` has too many different calls, as its argument `{argument}` keeps growing: {}", error.message()))
        .rewording(&error)
        .with_span(def.span.clone())
        .with_help(format!(
            "stop at a bound, as in `if {argument} >= 100 then …`; or if `{argument}` only collects a total, add to the result instead, as in `r + {name}`"
        ))
}
