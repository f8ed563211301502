//! Choices between records, by the mean of one field.
//!
//! The rule for that field is an ordinary choice, the *judge*. A rule for anything else of the same
//! choice has no choice to make: it follows the option that the judge takes in its state.

use super::MACHINE_DEPTH;
use super::keys::Keys;
use super::machine::Machine;
use super::rules::Role;
use super::words::Word;
use crate::chain::{BestPlay, Source, StateId};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::Float;
use crate::solve::memo;

/// A judge waits on the native stack while it asks another, which chooses by a different field.
const MOST_JUDGES: usize = 50;

/// A state of a judge: the rule, and its words.
type Case = (u32, Vec<Word>);

#[derive(Clone, Copy, Default)]
enum Verdict {
    #[default]
    Unasked,
    UnderWay,
    OutOfReach,
    Take {
        option: usize,
        is_close: bool,
    },
}

pub(super) struct Verdicts {
    cases: Keys,
    found: Vec<Verdict>,
    /// How many judges are under way.
    depth: usize,
}

impl Verdicts {
    pub(super) fn new(ctx: &Context) -> Result<Self> {
        Ok(Self { cases: Keys::new(ctx)?, found: Vec::new(), depth: 0 })
    }

    fn of(&mut self, (rule, words): &Case) -> Result<&mut Verdict> {
        let number = self.cases.number_of(*rule, words.iter().copied())? as usize;
        self.found.resize(self.found.len().max(number + 1), Verdict::Unasked);
        Ok(&mut self.found[number])
    }
}

impl Machine<'_, '_> {
    fn verdicts(&mut self) -> &mut Verdicts {
        &mut self.solver.tables.verdicts
    }

    /// The option to take in a state that follows a judge, unless that lies out of reach.
    #[inline(never)]
    pub(super) fn verdict(&mut self, state: StateId) -> Result<Option<usize>> {
        let case = self.case_of(state).expect("its rule has a judge");
        if matches!(self.verdicts().of(&case)?, Verdict::Unasked) {
            self.ask_judge(&case, state)?;
        }
        match *self.verdicts().of(&case)? {
            Verdict::Take { option, is_close } => {
                self.is_rounded |= is_close;
                Ok(Some(option))
            }
            Verdict::UnderWay => {
                let error = Error::limit("choices by different fields lie on a cycle here")
                    .with_help(
                        "choose by one field, with `best` for one side and `least` for the other",
                    );
                Err(self.at(error, state))
            }
            Verdict::Unasked | Verdict::OutOfReach => {
                self.doubt = Float::ONE;
                Ok(None)
            }
        }
    }

    fn case_of(&self, state: StateId) -> Option<Case> {
        let mut words = Vec::new();
        let entry = self.states.get(state, &mut words) as usize;
        let own = (self.plan.entries[entry].rule == entry).then(|| self.plan.rule(entry).2)?;
        let judge = own.judge?;
        let slots = own.slots.iter().zip(&self.plan.rule(judge).2.slots);
        let mut needed =
            slots.filter(|it| it.0.role == Role::Kept).map(|it| it.1.role == Role::Kept);
        words.retain(|_| needed.next() == Some(true));
        Some((judge as u32, words))
    }

    fn ask_judge(&mut self, case: &Case, state: StateId) -> Result<()> {
        let mut cases = vec![case.clone()];
        match self.verdicts().depth {
            // The states that wait their turn mostly lead to the same game, which is then solved once.
            0 => {
                self.solver.meter.tick(50 * u64::from(self.states.len() - state))?;
                for later in state + 1..self.states.len() {
                    if let Some(case) = self.case_of(later)
                        && matches!(self.verdicts().of(&case)?, Verdict::Unasked)
                    {
                        cases.push(case);
                    }
                }
            }
            MOST_JUDGES => {
                let message =
                    format!("choices by different fields take turns over {MOST_JUDGES} times");
                return Err(self.at(Error::limit(message).with_help("try a shorter game"), state));
            }
            _ => *self.verdicts().of(case)? = Verdict::UnderWay,
        }
        self.verdicts().depth += 1;
        self.solver.depth += MACHINE_DEPTH;
        let doubt = self.doubt;
        let judge = Machine::new(self.solver, self.plan).map(Box::new);
        let judged = judge.and_then(|mut judge| {
            judge.doubt = doubt;
            judge.judge(&cases).map_err(|error| judge.among_states(error))
        });
        self.solver.depth -= MACHINE_DEPTH;
        self.verdicts().depth -= 1;
        if judged.is_err() {
            *self.verdicts().of(case)? = Verdict::Unasked;
        }
        judged
    }

    /// Gives a verdict in each case, and in all that best play leads to from them.
    fn judge(&mut self, cases: &[Case]) -> Result<()> {
        for (rule, words) in cases {
            self.states.number_of(*rule, words.iter().copied())?;
        }
        let (roots, mut state) = (self.states.len(), 0);
        while state < self.states.len() {
            Source::describe(self, state)?;
            state += 1;
        }
        let Some(play) = self.best_play(roots)? else {
            for case in cases {
                *self.verdicts().of(case)? = Verdict::OutOfReach;
            }
            return Ok(());
        };
        self.record(&play)?;
        let is_close = play.close_call || self.is_rounded;
        for (state, pick) in play.chosen {
            self.solver.memory.grow(memo::entry_bytes(0))?;
            let (option, mut words) = (self.option_of(state, pick as usize)?, Vec::new());
            let rule = self.states.get(state, &mut words);
            *self.verdicts().of(&(rule, words))? = Verdict::Take { option, is_close };
        }
        Ok(())
    }

    /// From each of the first states, unless that lies out of reach.
    fn best_play(&mut self, roots: StateId) -> Result<Option<BestPlay>> {
        if self.is_out_of_reach() {
            return Ok(None);
        }
        let (mut graph, engine) = self.finished_graph()?;
        match graph.decide(roots, engine)? {
            Ok(play) => Ok(Some(play)),
            Err(why) => self.put_off(&why).map(|()| None),
        }
    }
}
