//! Processes and choices, compiled and run as a machine.
//!
//! A [`Plan`] has the code of each *rule*: a def that calls itself, a choice, or the roll that starts
//! them. A *state* is a place in that code with the values that are still to be read. The
//! [machine](machine) runs a state up to its moves, and has the solver describe each roll once for
//! each value of its inputs. [`chain`](crate::chain) solves the graph of the states.

mod addends;
mod amount;
mod assuming;
mod bounds;
mod code;
mod counters;
mod decisions;
mod exploring;
mod faults;
mod flatten;
mod folds;
mod forecast;
mod formula;
mod gather;
mod judging;
mod jumps;
mod keys;
mod leaving;
mod machine;
mod plan;
mod recording;
mod rows;
mod rules;
mod shortcuts;
mod tally_code;
mod tallying;
mod tape;
mod term;
mod words;
mod writer;

pub(crate) use decisions::{Decision, Decisions, KeptPlay, KeptProcess, Purpose, Strategy};
pub(super) use plan::Plan;
pub(super) use rules::View;
pub(super) use tallying::tallied;
pub(crate) use tape::{Sheet, Taped};
pub(super) use term::Site;

use rustc_hash::FxHashMap;

use super::{Solver, Spread, operators};
use crate::chain::StateId;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Datum, Expr, Operator};
use crate::number::{Float, Total};
use crate::quantity::Range;
use code::Calculation;
use judging::Verdicts;
use keys::Keys;
use machine::Machine;
use rules::{Part, Role, Rule};
use words::{Value, Word, Words};

/// The nodes of a formula that take as much of the native stack as the machine does.
const MACHINE_DEPTH: usize = 8;

/// What all the processes of one roll share.
pub(super) struct Tables {
    words: Words,
    /// Each formula with the values of its inputs.
    inputs: Keys,
    /// What those came to. After that, a table for each formula of one pool or record, by its number.
    described: Vec<Vec<Word>>,
    /// The rows that a piece with a chance is cut into, by the roll if only its remainder is read.
    cuts: FxHashMap<(Word, u32, Option<u32>), std::ops::Range<u32>>,
    /// What is made of a piece as a whole, where that can be added to a result.
    addends: FxHashMap<addends::Step, Option<Word>>,
    verdicts: Verdicts,
    /// By rule.
    dealing: FxHashMap<u32, tape::Dealing>,
    states_in_vain: FxHashMap<usize, StateId>,
}

impl Tables {
    pub(super) fn new(ctx: &Context) -> Result<Self> {
        let (described, cuts, addends, dealing, states_in_vain) = Default::default();
        let verdicts = Verdicts::new(ctx)?;
        Ok(Self {
            words: Words::new(ctx)?,
            inputs: Keys::new(ctx)?,
            described,
            cuts,
            addends,
            verdicts,
            dealing,
            states_in_vain,
        })
    }
}

/// The result of a rule. `names` are those around it, each sure or a number out of reach.
#[inline(never)]
pub(super) fn solve(solver: &mut Solver, rule: usize, names: &[Spread]) -> Result<Spread> {
    let plan = solver.plan.expect("a rule is part of a plan");
    solver.depth += MACHINE_DEPTH;
    let result = Machine::new(solver, plan).map(Box::new).and_then(|mut machine| {
        let added = machine.start(rule, names)?;
        let result = machine.result()?;
        let Some(added) = added else { return machine.unknown() };
        if added == Spread::ZERO {
            Ok(result)
        } else {
            operators::add(machine.solver, &added, &result, 1)
        }
    });
    solver.depth -= MACHINE_DEPTH;
    result
}

/// What tapes find of a choice, if they suit the game.
pub(super) fn taped_choice(solver: &mut Solver, choice: &Expr) -> Result<Option<Taped>> {
    let rule = solver.rule_of(Site::Choice(choice.id), View::Total);
    let (Some(plan), Some(rule)) = (solver.plan, rule) else { return Ok(None) };
    let names = solver.scope().to_vec();
    let mut machine = Box::new(Machine::new(solver, plan)?);
    match machine.start(rule, &names)?.and_then(|added| added.as_sure()?.as_number()) {
        Some(added) => machine.taped(false, 0, added.to_f64()),
        None => Ok(None),
    }
}

impl Machine<'_, '_> {
    /// Makes the first state. Gives what the arguments add to its result, or its tally, if that is known.
    fn start(&mut self, rule: usize, names: &[Spread]) -> Result<Option<Spread>> {
        let (engine, Rule { slots, parameters, folds, .. }) =
            (self.solver.engine, self.plan.rule(rule).2);
        let (mut values, mut state, mut added) = (Vec::new(), Vec::new(), Some(Datum::ZERO));
        for parameter in parameters {
            let value = match &names[parameter.place] {
                Spread::Sure(datum) => Value::Known(datum.clone()),
                other => {
                    self.doubt = Float::ONE;
                    Value::Within(other.as_number().map_or(Range::ALL, |it| it.range()))
                }
            };
            values.push(self.words().word(value)?);
        }
        for fold in folds {
            let how = if fold.sign < 0 { Calculation::Subtract } else { Calculation::Add };
            let sum = self.words().calculate(how, values[fold.into], values[fold.from], engine)?;
            values[fold.into] =
                sum.map_or_else(|| self.words().word(Value::Within(Range::ALL)), Ok)?;
        }
        for slot in slots {
            let whole = values[slot.parameter];
            let part = match slot.part {
                Part::Whole => Some(whole),
                Part::Field(it) => {
                    self.words().calculate(Calculation::FieldOrZero(it), whole, 0, engine)?
                }
                Part::Rest => self.words().calculate(Calculation::Rest, whole, 0, engine)?,
            };
            let word = part.unwrap_or(whole);
            match slot.role {
                Role::Kept => state.push(word),
                Role::Open | Role::Added(Total::ZERO) => {}
                Role::Tally => added = self.words().datum(word),
                Role::Added(factor) => {
                    let add = |(sum, more): (Datum, Datum)| {
                        sum.plus(&Operator::Multiply.apply(more.number()?, factor)?.into(), 1)
                    };
                    added = added.zip(self.words().datum(word)).map(add).transpose()?;
                }
            }
        }
        self.states.number_of(rule as u32, state.into_iter())?;
        Ok(added.map(Spread::Sure))
    }

    fn rule_at(&self, state: StateId) -> (Site, View, &Rule) {
        let entry = self.states.get(state, &mut Vec::new());
        self.plan.rule(self.plan.entries[entry as usize].rule)
    }

    /// Its rule, and its arguments if all are known.
    fn first_state(&self) -> Option<(u32, Vec<Datum>)> {
        let mut words = Vec::new();
        let rule = self.states.get(0, &mut words);
        let data = words.into_iter().map(|word| self.solver.tables.words.datum(word));
        Some((rule, data.collect::<Option<_>>()?))
    }

    /// If a rule starts at the state: the value of each parameter, with 0 for what is no part of it.
    fn situation(&self, state: StateId) -> Option<(Site, Vec<Datum>)> {
        let mut words = Vec::new();
        let entry = self.states.get(state, &mut words) as usize;
        let (site, _, rule) =
            (self.plan.entries[entry].rule == entry).then(|| self.plan.rule(entry))?;
        let mut data = vec![Datum::ZERO; rule.parameters.len()];
        for ((_, slot), word) in rule.kept().zip(words) {
            let (datum, own) = (self.solver.tables.words.datum(word)?, &mut data[slot.parameter]);
            match slot.part {
                _ if datum == Datum::ZERO => {}
                Part::Field(field) => {
                    *own = own.plus(&Datum::record([(field, datum)]).ok()?, 1).ok()?
                }
                _ => *own = datum,
            }
        }
        Some((site, data))
    }
}
