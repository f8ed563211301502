//! Calls: each distinct one is worked out once, and no depth of them overflows the stack.
//!
//! A def that is a process goes to the [machine](play). Any other is a formula over the results of
//! the calls that it makes, and has [`cycles`] to answer for it if one of them leads back to it.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::play::{self, View};
use super::{Ask, Solver, Spread, captures, cycles, evaluate, memo, names, spread, stand_ins};
use crate::context::Precision;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Datum, Expr, ExprKind, Program};

/// Where fractions are not asked for, a rolled recursion is followed this many calls deep for each
/// unit of reach, and the rest is left unlisted.
const CALLS_IN_REACH: u64 = 32;

/// A call with all that it depends on.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Situation {
    pub(super) def: u32,
    /// Whether a pool is wanted of it.
    pub(super) pool: bool,
    pub(super) data: SmallVec<[Datum; 3]>,
}

enum Status {
    New,
    UnderWay,
    Done(Spread),
    Failed(Error),
}

pub(super) struct Calls {
    known: IndexMap<Situation, Status, FxBuildHasher>,
    /// The circle of the innermost call under way.
    pub(super) circle: Option<usize>,
    /// The call by which that circle was entered.
    first: usize,
    under_way: u64,
    /// The calls for which the run under way has used stand-ins.
    wanted: Vec<usize>,
    pub(super) guessing: Option<Box<cycles::Guessing>>,
    /// What was asked for. Small parts are worked out exactly in any case.
    pub(super) precision: Precision,
}

impl Calls {
    pub(super) fn new(precision: Precision) -> Self {
        let (known, wanted) = Default::default();
        Self { known, circle: None, first: 0, under_way: 0, wanted, guessing: None, precision }
    }

    fn result_of(&self, situation: &Situation) -> Option<&Spread> {
        match self.known.get(situation)? {
            Status::Done(result) => Some(result),
            _ => None,
        }
    }

    pub(super) fn record(&mut self, situation: Situation, result: Spread) {
        self.known.insert(situation, Status::Done(result));
    }
}

/// Runs `work` until it wants no more calls, and works those out in between.
pub(super) fn drive<'a>(
    solver: &mut Solver<'a>,
    work: &mut dyn FnMut(&mut Solver<'a>) -> Result<Spread>,
) -> Result<Spread> {
    let outer = (std::mem::take(&mut solver.calls.wanted), solver.stand_ins);
    let result = loop {
        solver.stand_ins = 0;
        let result = work(solver);
        if solver.calls.wanted.is_empty() {
            break result;
        } else if let Err(error) = stand_ins::drop_result(result).and_then(|()| catch_up(solver)) {
            break Err(error);
        }
    };
    (solver.calls.wanted, solver.stand_ins) = outer;
    result
}

/// For work whose result is kept by one who knows nothing of stand-ins. Where it is too deep to
/// [`drive`] and uses one, it fails, and that is dropped with the rest of the dry run.
pub(super) fn settled<'a>(
    solver: &mut Solver<'a>,
    work: &mut dyn FnMut(&mut Solver<'a>) -> Result<Spread>,
) -> Result<Spread> {
    if solver.depth <= 2 * solver.engine.tuning.deepest_call {
        return drive(solver, work);
    }
    let (stand_ins, result) = (solver.stand_ins, work(solver));
    if solver.stand_ins == stand_ins {
        return result;
    }
    stand_ins::drop_result(result)?;
    Err(Error::limit("these calls lie too deep in each other"))
}

/// Works out the wanted calls, and first those that they want in turn, on a stack of its own.
#[inline(never)]
fn catch_up(solver: &mut Solver) -> Result<()> {
    // Each with whether it has had a run.
    let (mut stack, under_way) = (Vec::<(usize, bool)>::new(), solver.calls.under_way);
    loop {
        stack.extend(solver.calls.wanted.drain(..).rev().map(|call| (call, false)));
        let Some(&mut (call, ref mut has_run)) = stack.last_mut() else { return Ok(()) };
        if matches!(solver.calls.known[call], Status::Done(_) | Status::Failed(_)) {
            solver.calls.under_way -= u64::from(*has_run);
            stack.pop();
            continue;
        }
        solver.calls.under_way += u64::from(!std::mem::replace(has_run, true));
        solver.stand_ins = 0;
        let status = match run(solver, call) {
            dry if !solver.calls.wanted.is_empty() => {
                stand_ins::drop_result(dry).map(|()| Status::UnderWay)
            }
            // Whether a fault counts is for the caller to say.
            Err(error) if error.kind() == ErrorKind::Input => Ok(Status::Failed(error)),
            result => result.map(Status::Done),
        };
        match status {
            Ok(status) => solver.calls.known[call] = status,
            Err(error) => {
                let begun = stack.iter().filter(|(_, has_run)| *has_run);
                begun.for_each(|&(call, _)| solver.calls.known[call] = Status::New);
                solver.calls.under_way = under_way;
                return Err(error);
            }
        }
    }
}

#[inline(never)]
pub(super) fn call(
    solver: &mut Solver,
    expr: &Expr,
    def: usize,
    written: &[Expr],
    ask: Ask,
) -> Result<Spread> {
    let program = solver.program;
    let (called, mut arguments) = (&program.defs[def], SmallVec::<[Spread; 3]>::new());
    for (place, (argument, parameter)) in written.iter().zip(&called.parameters).enumerate() {
        let value = match parameter.deferred {
            true => captures::deferred(solver, argument)?,
            false => evaluate::value(
                solver,
                argument,
                Ask::inner(program.reads.parameter_as_pool(def, place)),
            )?,
        };
        let is_read = program.reads.names(&called.body).contains(&(place as u32));
        arguments.push(if is_read { value } else { Spread::ZERO });
    }
    let situation = |data| Situation { def: def as u32, pool: ask.pool, data };
    let mut data = SmallVec::new();
    arguments.iter().map_while(Spread::as_sure).for_each(|datum| data.push(datum));
    let result = match (data.len() == arguments.len()).then_some(data) {
        Some(data) => invoke(solver, def, situation(data)),
        None if program.recursion.circle_of(def).is_none() && has_room(solver) => {
            names::bind_passed(solver, &arguments, &called.body, ask)
        }
        None => {
            spread::each_combination(solver, &arguments, &mut Vec::new(), &mut |solver, data| {
                invoke(solver, def, situation(data.into()))
            })
        }
    };
    result.map_err(|error| in_call(solver, error, expr, def, &arguments))
}

/// Names a call in an error, with its arguments if they are known.
#[cold]
fn in_call(solver: &Solver, error: Error, expr: &Expr, def: usize, arguments: &[Spread]) -> Error {
    let program = solver.program;
    let is_all_read = program.reads.names(&program.defs[def].body).len() == arguments.len();
    let data: Option<Vec<_>> = arguments.iter().map(Spread::as_sure).collect();
    let name = program.spell_call(def, &data.filter(|_| is_all_read).unwrap_or_default());
    error.with_call(name, expr.span.clone())
}

#[inline(never)]
fn invoke(solver: &mut Solver, def: usize, situation: Situation) -> Result<Spread> {
    solver.meter.tick(60)?;
    let circle = solver.program.recursion.circle_of(def);
    let is_played = rule_of(solver, &situation).is_some();
    if !is_played
        && solver.calls.guessing.as_ref().is_some_and(|it| Some(it.circle) == circle)
        && solver.calls.result_of(&situation).is_none()
    {
        return cycles::guess(solver, situation);
    }
    let (known, values) = (solver.calls.known.len(), situation.data.len());
    let entry = solver.calls.known.entry(situation);
    let call = entry.index();
    match entry.or_insert(Status::New) {
        Status::Done(result) => return Ok(result.clone()),
        Status::Failed(error) => return Err(error.clone()),
        Status::UnderWay => return reached_itself(solver, circle, call),
        Status::New if call == known => solver.memory.grow(memo::entry_bytes(values))?,
        Status::New => {}
    }
    if let Some(number) = circle.filter(|_| circle == solver.calls.circle && !is_played)
        && !solver.program.recursion.circles[number].is_certain
        && solver.calls.precision != Precision::Exact
        && solver.calls.under_way / CALLS_IN_REACH > solver.engine.reach
    {
        return spread::anything(solver);
    }
    if !has_room(solver) {
        solver.calls.wanted.push(call);
        return solver.stand_in();
    }
    solver.calls.under_way += 1;
    let result = drive(solver, &mut |solver| run(solver, call));
    solver.calls.under_way -= 1;
    solver.calls.known[call] = result.as_ref().map_or(Status::New, |it| Status::Done(it.clone()));
    result
}

/// Whether a call may run on the native stack.
fn has_room(solver: &Solver) -> bool {
    solver.depth < solver.engine.tuning.deepest_call
}

fn wants_pool(solver: &Solver, call: &Situation) -> bool {
    call.pool && solver.program.reads.as_pool(&solver.program.defs[call.def as usize].body)
}

fn rule_of(solver: &Solver, call: &Situation) -> Option<usize> {
    let view = if wants_pool(solver, call) { View::Pool } else { View::Total };
    solver.rule_of(play::Site::Def(call.def as usize), view)
}

fn situation_of(solver: &Solver, call: usize) -> (usize, Box<Situation>) {
    let situation = solver.calls.known.get_index(call).expect("calls are never forgotten").0;
    (situation.def as usize, Box::new(situation.clone()))
}

#[cold]
fn reached_itself(solver: &mut Solver, circle: Option<usize>, call: usize) -> Result<Spread> {
    let circle = circle.expect("only a def in a circle can reach itself");
    let (program, (def, situation)) = (solver.program, situation_of(solver, call));
    if program.recursion.circles[circle].is_certain {
        let error = never_ends(&format!("`{}`", program.spell_call(def, &situation.data)));
        return Err(error.with_span(program.defs[def].span.clone()));
    }
    // All that the circle's first call leads to is solved at once, which is quicker than cycle by cycle.
    let first = situation_of(solver, solver.calls.first).1;
    cycles::solve(solver, circle, [*first, *situation.clone()])?;
    Ok(solver.calls.result_of(&situation).expect("it was just solved").clone())
}

pub(super) fn never_ends(stuck: &str) -> Error {
    Error::input(format!("this may never end: there is no way out of {stuck}"))
        .with_help("give that call some chance of a result that makes no further call")
}

fn run(solver: &mut Solver, call: usize) -> Result<Spread> {
    let (def, situation) = situation_of(solver, call);
    let circle = solver.program.recursion.circle_of(def);
    let outer = std::mem::replace(&mut solver.calls.circle, circle);
    let first = solver.calls.first;
    if outer != circle {
        solver.calls.first = call;
    }
    solver.calls.known[call] = Status::UnderWay;
    solver.depth += 1;
    let is_new = outer != circle && !wants_pool(solver, &situation);
    let tallied = if is_new { play::tallied(solver, def, &situation.data) } else { Ok(None) };
    let result = tallied.transpose().unwrap_or_else(|| match rule_of(solver, &situation) {
        Some(rule) => play::solve(
            solver,
            rule,
            &situation.data.iter().cloned().map(Spread::Sure).collect::<Vec<_>>(),
        ),
        None => body(solver, &situation),
    });
    solver.depth -= 1;
    (solver.calls.circle, solver.calls.first) = (outer, first);
    result
}

/// What one of the machine's formulas comes to for these inputs.
pub(super) fn formula(solver: &mut Solver, def: usize, inputs: &[Datum]) -> Result<Spread> {
    let (body, ask) = body_of_formula(solver.program, def);
    settled(solver, &mut |solver| {
        solver.in_frame(inputs.iter().cloned(), |solver| evaluate::value(solver, body, ask))
    })
}

/// The same for inputs that are each rolled once.
pub(super) fn formula_of(solver: &mut Solver, def: usize, inputs: &[Spread]) -> Result<Spread> {
    let (body, ask) = body_of_formula(solver.program, def);
    settled(solver, &mut |solver| names::bind_passed(solver, inputs, body, ask))
}

fn body_of_formula(program: &Program, def: usize) -> (&Expr, Ask) {
    let ExprKind::Tuple(only) = &program.defs[def].body.kind else {
        unreachable!("the tuple says whether a pool is wanted")
    };
    (&only[0].1, Ask::inner(only[0].0))
}

/// One run of the def that is called.
pub(super) fn body(solver: &mut Solver, call: &Situation) -> Result<Spread> {
    let body = &solver.program.defs[call.def as usize].body;
    solver.in_frame(call.data.iter().cloned(), |solver| {
        evaluate::value(solver, body, Ask::inner(call.pool))
    })
}
