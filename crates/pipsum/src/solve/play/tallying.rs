//! Processes with a *tally*: a number that goes on without end, and that only their endings read.
//!
//! It is an argument, as the points that a bust throws away, or a field that each move adds to the
//! result. A [second rule](super::tally_code) leaves it out of the states, and has it handed to each
//! ending as the quantity that it is there. Where it has an end, the usual rule does better.

use super::MACHINE_DEPTH;
use super::code::{Action, Finish, Register};
use super::machine::{Halt, Machine, Run, Stage};
use super::plan::Tallied;
use super::rules::View;
use super::term::Site;
use super::words::{Value, Word};
use crate::chain::{Ending, OUT, Solved, Source, StateId, Tallies};
use crate::error::{ErrorKind, Result};
use crate::model::Datum;
use crate::number::Total;
use crate::quantity::{Addend, Quantity, linear};
use crate::solve::{Solver, Spread, calls, counted, records, spread};

/// With more states than this, something else has no end either.
const MOST_STATES: StateId = 100_000;

/// A rule is no longer tried once it has found this many states in vain. Each try counts as some.
const STATES_IN_VAIN: StateId = 256;
const STATES_PER_TRY: StateId = 32;

/// The result of a call, if its tally has no end.
#[inline(never)]
pub(crate) fn tallied(solver: &mut Solver, def: usize, data: &[Datum]) -> Result<Option<Spread>> {
    let Some(plan) = solver.plan else { return Ok(None) };
    let rule = plan.rules.list.get_index_of(&(Site::Def(def), View::Total));
    rule.and_then(|it| plan.entries[it].tallied).map_or(Ok(None), |it| by_tally(solver, it, data))
}

fn by_tally(solver: &mut Solver, tallied: Tallied, data: &[Datum]) -> Result<Option<Spread>> {
    if *solver.tables.states_in_vain.entry(tallied.rule).or_default() >= STATES_IN_VAIN {
        return Ok(None);
    }
    solver.depth += MACHINE_DEPTH;
    let plan = solver.plan.expect("a rule is part of a plan");
    let result = Machine::new(solver, plan).map(Box::new).and_then(|mut machine| {
        let result = machine.tallied_result(tallied, data)?;
        let in_vain = if result.is_none() { machine.states.len() + STATES_PER_TRY } else { 0 };
        *machine.solver.tables.states_in_vain.entry(tallied.rule).or_default() += in_vain;
        Ok(result)
    });
    solver.depth -= MACHINE_DEPTH;
    result
}

impl Machine<'_, '_> {
    /// The result of a state that another process has come to, if its tally has no end.
    #[cold]
    pub(super) fn tallied_state(&mut self, state: StateId, it: Tallied) -> Result<Option<Word>> {
        let ((_, view, rule), Some((_, values))) = (self.rule_at(state), self.situation(state))
        else {
            return Ok(None);
        };
        let mut data = vec![Datum::ZERO; rule.parameters.last().map_or(0, |it| it.place + 1)];
        rule.parameters.iter().zip(values).for_each(|(own, value)| data[own.place] = value);
        let Some(mut result) = by_tally(self.solver, it, &data)? else { return Ok(None) };
        if let View::Field(field) = view {
            result = records::field_of(self.solver, &result, field)?;
        }
        self.words().word(Value::Roll(result)).map(Some)
    }

    /// Ends a run at the instruction in this place, which makes the result once the tally is known.
    #[inline(never)]
    pub(super) fn finish(&mut self, place: usize, stage: Stage) -> Run {
        let instruction = &self.plan.code[place];
        let registers = [&instruction.a, &instruction.b].into_iter().chain(&instruction.list);
        let words: Box<[_]> = registers.map(|&it: &Register| self.registers[it as usize]).collect();
        let values = &self.solver.tables.words;
        // The solver takes each for a separate roll.
        if !values.are_independent(&words)
            || words.iter().any(|&word| values.value(word).into_spread().is_none())
        {
            return Err(Halt::Undecided);
        }
        self.solver.meter.tick(200)?;
        let number = self.finishes.insert_full((place, words)).0;
        let effect = self.graph.effect(Total::ZERO, Ending::Other(number as u32))?;
        self.add_move(OUT, effect, stage);
        Ok(())
    }

    fn finish_of(&self, number: u32) -> (Finish, &[Word]) {
        let (place, words) = &self.finishes[number as usize];
        let Action::Finish(finish) = &self.plan.code[*place].action else {
            unreachable!("nothing else ends such a rule")
        };
        (**finish, words)
    }

    fn tallied_result(&mut self, tallied: Tallied, data: &[Datum]) -> Result<Option<Spread>> {
        let names: Vec<_> = data.iter().cloned().map(Spread::Sure).collect();
        let start = match self.explored(tallied.rule, &names) {
            // The usual rule says where a fault lies.
            Err(error) if error.kind() == ErrorKind::Input || error.is_overflow() => None,
            start => start?,
        };
        let Some(start) = start else { return Ok(None) };
        let (graph, engine) = self.finished_graph()?;
        let is_read = |ending: &Ending| matches!(*ending, Ending::Other(it) if self.finish_of(it).0.tally.is_some());
        let endings = match graph.tallies(start, tallied.sides, &is_read, engine)? {
            Tallies::Found(endings) => endings,
            Tallies::NeverEnds(state) => return Err(self.unsolved(&Solved::NeverEnds(state))),
            Tallies::Needless => return Ok(None),
        };
        let states = self.states.len();
        engine.ctx.explain(|| format!("a process of {states} states, and a count at its endings"));
        let mut parts = Vec::with_capacity(endings.len());
        for (mass, ending, tally) in endings {
            let result = match ending {
                Ending::Other(number) => self.finished(number, tally)?,
                _ => self.unknown()?,
            };
            parts.push((mass, result));
        }
        spread::mix(self.solver, parts).map(Some)
    }

    /// Describes all the states, and gives the first tally.
    fn explored(&mut self, rule: usize, names: &[Spread]) -> Result<Option<Total>> {
        let (start, mut state) = (self.start(rule, names)?, 0);
        while state < self.states.len() {
            if self.states.len() > MOST_STATES {
                return Ok(None);
            }
            self.describe(state)?;
            state += 1;
        }
        Ok(start.and_then(|start| start.as_sure()?.as_number()))
    }

    fn finished(&mut self, number: u32, tally: Quantity) -> Result<Spread> {
        let (finish, words) = self.finish_of(number);
        let span = (*self.plan.code[self.finishes[number as usize].0].span).clone();
        let value = |&word: &Word| self.solver.tables.words.value(word).into_spread();
        let mut values: Vec<_> = words.iter().filter_map(value).collect();
        let (mut inputs, solver) = (values.split_off(2), &mut *self.solver);
        if let Some((place, field)) = finish.tally {
            let factor = values[0].number()?.fixed().expect("it is a constant");
            let terms = [Addend::once(factor, tally), Addend::once(1, values[1].number()?)];
            let count = linear::sum_of(solver.engine, terms, Total::ZERO)?;
            inputs[place] = match field {
                Some(field) => counted::with_count(solver, inputs[place].clone(), field, count)
                    .map_err(|error| error.with_span(span))?,
                None => count.into(),
            };
        }
        match finish.formula {
            Some(it) => calls::formula_of(solver, self.plan.first_formula + it as usize, &inputs),
            None => Ok(inputs.swap_remove(0)),
        }
    }
}
