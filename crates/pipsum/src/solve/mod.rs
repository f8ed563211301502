//! From the model of a roll to the chances of its outcomes.
//!
//! Each node comes to a [`Spread`], and separate spreads are independent. Only a name can be read
//! twice, so all that is joint happens where one is bound: [`names`] for numbers, text and records,
//! [`pools::hidden`] for pools. [`calls`] works out each distinct call once, and hands each
//! process and each choice to [`play`].

mod calls;
mod captures;
mod certain;
mod choices;
mod conditions;
mod counted;
mod cycles;
mod evaluate;
mod linear_form;
mod lists;
mod memo;
mod names;
mod one_of;
mod operators;
mod pieces;
mod play;
mod pools;
mod records;
mod residual;
mod slope;
mod spread;
mod stand_ins;
mod steps;
mod tabulate;
mod term;
mod tuples;

use calls::Calls;
use memo::Memo;
pub(crate) use play::{
    Decision, Decisions, KeptPlay, KeptProcess, Purpose, Sheet, Strategy, Taped,
};
use play::{Plan, Site, Tables, View};
use pools::Hidden;
use spread::Spread;

use crate::context::{Meter, Reservation};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Datum, Expr, ExprKind, NodeId, Program};
use crate::number::Mass;
use crate::quantity::{Engine, Quantity, cut, moments};

struct Solver<'a> {
    engine: Engine<'a>,
    program: &'a Program,
    /// The code of its processes and choices, if it has any.
    plan: Option<&'a Plan>,
    tables: Tables,
    meter: Meter<'a>,
    /// Covers all that is remembered.
    memory: Reservation,
    /// What each name stands for. Those of the def under way start at `frame`.
    names: Vec<Spread>,
    frame: usize,
    /// How many nodes are under way, as a measure of the native stack.
    depth: usize,
    /// How many names are being taken case by case, and how many of those stand for a whole roll.
    rolled_names: usize,
    lazy_names: usize,
    /// How many [stand-ins](stand_ins) the run under way has used.
    stand_ins: u64,
    memo: Memo,
    hidden: Hidden,
    calls: Calls,
    decisions: Decisions,
}

/// What is asked of a node.
#[derive(Clone, Copy)]
struct Ask {
    /// Whether a pool should stay one, or be added up.
    pool: bool,
    /// The first of the hidden pools that nothing reads after this node.
    last_reader_of: usize,
}

impl Ask {
    const TOTAL: Self = Self::inner(false);
    const POOL: Self = Self::inner(true);

    /// For a node whose result is worked on further.
    const fn inner(pool: bool) -> Self {
        Self { pool, last_reader_of: usize::MAX }
    }
}

impl<'a> Solver<'a> {
    fn new(
        program: &'a Program,
        plan: Option<&'a Plan>,
        engine: Engine<'a>,
        decisions: Decisions,
    ) -> Result<Self> {
        Ok(Self {
            engine: engine.for_parts(),
            program: plan.map_or(program, |plan| &plan.program),
            plan,
            tables: Tables::new(engine.ctx)?,
            meter: engine.ctx.meter(),
            memory: engine.ctx.reserve(0)?,
            names: Vec::new(),
            frame: 0,
            depth: 0,
            rolled_names: 0,
            lazy_names: 0,
            stand_ins: 0,
            memo: Memo::default(),
            hidden: Hidden::default(),
            calls: Calls::new(engine.precision),
            decisions,
        })
    }

    fn rule_of(&self, site: Site, view: View) -> Option<usize> {
        self.plan?.rule_of(site, view)
    }

    /// The estimated work so far, with all that its meter holds.
    fn seconds_worked(&mut self) -> f64 {
        self.meter = self.engine.ctx.meter();
        self.engine.ctx.seconds_worked()
    }

    /// The names of the def under way.
    fn scope(&self) -> &[Spread] {
        &self.names[self.frame..]
    }

    /// Runs `work` with one more name.
    fn with_name<T>(&mut self, named: Spread, work: impl FnOnce(&mut Self) -> T) -> T {
        let is_lazy = usize::from(matches!(named, Spread::Rolled(_)));
        self.names.push(named);
        (self.rolled_names, self.lazy_names) = (self.rolled_names + 1, self.lazy_names + is_lazy);
        let result = work(self);
        (self.rolled_names, self.lazy_names) = (self.rolled_names - 1, self.lazy_names - is_lazy);
        self.names.pop();
        result
    }

    /// Runs `work` with these names in place of all others.
    fn in_frame<T>(
        &mut self,
        names: impl IntoIterator<Item = Datum>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.frame, self.names.len());
        self.names.extend(names.into_iter().map(Spread::Sure));
        let result = work(self);
        self.names.truncate(self.frame);
        self.frame = outer;
        result
    }
}

/// The share of a game's work that may go into listing its outcomes for the next question.
const SHARE_FOR_KEEPING: f64 = 0.05;

/// The outcomes, if they are few, and answer each question as the spread itself would.
fn kept(total: &Spread, engine: Engine) -> Result<Option<Vec<(Mass, Datum)>>> {
    let mut rows = Vec::new();
    for (share, part) in total.weighted() {
        match part {
            Spread::Sure(datum) => rows.push((share.clone(), datum.clone())),
            Spread::Rolled(number) if number.is_narrow(engine) => {
                let totals = cut::into_totals(engine, number)?;
                let is_rounded = totals.iter().any(|(mass, _)| !mass.is_exact());
                if is_rounded && moments::of(engine, number)?.is_some_and(|it| it.exact) {
                    return Ok(None);
                }
                let row = |(mass, total): &(Mass, Quantity)| {
                    Some((mass.times(share), total.fixed()?.into()))
                };
                let Some(own) = totals.iter().map(row).collect::<Option<Vec<_>>>() else {
                    return Ok(None);
                };
                rows.extend(own);
            }
            _ => return Ok(None),
        }
    }
    Ok(Some(rows))
}

/// Solves `expr`, given what it needs of the names around it, and makes something of the result.
fn solve<T>(
    program: &Program,
    (expr, captured): (&Expr, Option<&[Datum]>),
    engine: Engine,
    decisions: &mut Decisions,
    finish: impl Fn(&mut Solver, Spread) -> Result<T>,
) -> Result<T> {
    let is_main = expr.id == program.main.id;
    let known = decisions.outcomes.clone().filter(|_| is_main);
    let plan = if known.is_some() { None } else { Plan::of(program, engine.ctx)? };
    let mut solver = Solver::new(program, plan.as_ref(), engine, std::mem::take(decisions))?;
    let main = solver.rule_of(Site::Main, View::Total).filter(|_| is_main);
    let (started, total) = (engine.ctx.seconds_worked(), |solver: &mut Solver| {
        evaluate::value(solver, expr, Ask::TOTAL)
    });
    let total = calls::drive(&mut solver, &mut |solver| match (&known, main, captured) {
        (Some(rows), ..) => {
            let rows = rows.iter().map(|(mass, datum)| (mass.clone(), Spread::Sure(datum.clone())));
            Ok(spread::mix(solver, rows.collect())?)
        }
        (_, Some(rule), _) => play::solve(solver, rule, &[]),
        (.., Some(data)) => captures::among_captured(solver, expr, data, total),
        _ => total(solver),
    });
    let result = total.and_then(|total| {
        if is_main && plan.is_some() && solver.decisions.mean.is_none() {
            let seconds = SHARE_FOR_KEEPING * (engine.ctx.seconds_worked() - started);
            let outcomes = engine
                .ctx
                .optionally(seconds, |ctx| kept(&total, Engine { ctx, ..solver.engine }))?;
            solver.decisions.outcomes = outcomes.flatten().map(Into::into);
        }
        finish(&mut solver, total)
    });
    *decisions = solver.decisions;
    result.map_err(|error| error.with_span(expr.span.clone()))
}

/// The total of `expr`, which is the program's roll or a part of it that mentions no names. Fails
/// if rolling it could meet a fault, or give anything but a number.
pub(crate) fn value_of(
    program: &Program,
    expr: &Expr,
    engine: Engine,
    decisions: &mut Decisions,
) -> Result<Quantity> {
    solve(program, (expr, None), engine, decisions, |_, total| total.number())
}

/// The outcomes of a roll that need not be numbers.
pub(crate) struct Listed {
    /// Rising, and each once.
    pub(crate) rows: Vec<(Datum, Mass)>,
    /// The chance of all that lies out of reach.
    pub(crate) unlisted: Mass,
}

pub(crate) fn outcomes_of(
    program: &Program,
    engine: Engine,
    decisions: &mut Decisions,
) -> Result<Listed> {
    let cases = solve(program, (&program.main, None), engine, decisions, |solver, total| {
        spread::cases(solver, &total)
    });
    let (mut rows, mut unlisted) = (std::collections::BTreeMap::new(), Mass::ZERO);
    for (mass, case) in cases?.iter() {
        engine.ctx.tick(mass.work())?;
        let sum = match case {
            Spread::Sure(datum) => rows.entry(datum.clone()).or_insert(Mass::ZERO),
            _ => &mut unlisted,
        };
        *sum = sum.plus(mass);
    }
    Ok(Listed { rows: rows.into_iter().collect(), unlisted })
}

/// Finds the faults that rolling could meet, and lists nothing.
pub(crate) fn check(program: &Program, engine: Engine, decisions: &mut Decisions) -> Result<()> {
    solve(program, (&program.main, None), engine, decisions, |_, _| Ok(()))
}

/// Finds what is chosen in the roll, or from a choice on that captures these values. Of records,
/// the field that is played for tells that with far less work than all the fields together.
pub(crate) fn decide(
    program: &Program,
    (expr, captured): (&Expr, Option<&[Datum]>),
    engine: Engine,
    decisions: &mut Decisions,
) -> Result<()> {
    let site = if captured.is_some() { Site::Choice(expr.id) } else { Site::Main };
    if let Some(plan) = Plan::of(program, engine.ctx)?
        && let Some(rule) = plan.scoring_rule(site)
    {
        let mut solver = Solver::new(program, Some(&plan), engine, std::mem::take(decisions))?;
        let values = captured.unwrap_or_default().iter().cloned().map(Spread::Sure);
        let names = captures::in_their_places(&solver, expr, values);
        let result = calls::drive(&mut solver, &mut |solver| play::solve(solver, rule, &names));
        *decisions = solver.decisions;
        match result {
            Ok(_) => return Ok(()),
            Err(error) if error.kind() != ErrorKind::Input => return Err(error),
            // The roll may have outcomes that are no records.
            Err(_) => {}
        }
    }
    solve(program, (expr, captured), engine, decisions, |_, _| Ok(()))
}

/// The states of a `steady` from this start, with their shares.
pub(crate) fn long_run_of(
    program: &Program,
    steady: NodeId,
    start: &Datum,
    engine: Engine,
) -> Result<Vec<(Mass, Datum)>> {
    let (plan, expr) = (Plan::of(program, engine.ctx)?, program.node(steady));
    let ExprKind::Steady(written) = &expr.kind else { unreachable!("only that has a long run") };
    let mut solver = Solver::new(program, plan.as_ref(), engine, Decisions::default())?;
    let shares = steps::long_run(&mut solver, written, &Spread::Sure(start.clone()));
    shares.map_err(|error| error.with_span(expr.span.clone()))
}

/// What tapes find of a choice that captures these values, if they suit the game.
pub(crate) fn taped_choice(
    program: &Program,
    choice: NodeId,
    captured: &[Datum],
    engine: Engine,
    decisions: &mut Decisions,
) -> Result<Option<Taped>> {
    let plan = Plan::of(program, engine.ctx)?;
    let mut solver = Solver::new(program, plan.as_ref(), engine, std::mem::take(decisions))?;
    let choice = program.node(choice);
    let taped = captures::among_captured(&mut solver, choice, captured, |solver| {
        play::taped_choice(solver, choice)
    });
    *decisions = solver.decisions;
    taped
}

/// The option that a choice takes when it captures these values.
pub(crate) fn option_in(
    program: &Program,
    choice: NodeId,
    captured: &[Datum],
    engine: Engine,
) -> Result<usize> {
    let mut decisions = Decisions { taken: Some(Strategy::default()), ..Decisions::default() };
    decide(program, (program.node(choice), Some(captured)), engine, &mut decisions)?;
    let taken = decisions.taken.and_then(|taken| taken.option(choice, captured));
    taken.ok_or_else(|| Error::limit("no option could be found for this choice"))
}
