//! What to say of a process that has no answer.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::decisions::Purpose;
use super::machine::Machine;
use super::term::Site;
use crate::chain::{Solved, StateId};
use crate::error::{Error, ErrorKind};
use crate::solve::{calls, conditions};

impl Machine<'_, '_> {
    /// The call that a state stands for, if it does. An argument that is no part of it shows as `…`.
    pub(super) fn call_of(&self, state: StateId) -> Option<String> {
        let (Site::Def(def), data) = self.situation(state)? else { return None };
        let (program, rule) = (&self.plan.program, self.rule_at(state).2);
        let mut arguments = vec!["…".into(); program.defs[def].parameters.len()];
        for (place, (parameter, datum)) in rule.parameters.iter().zip(data).enumerate() {
            if rule.kept().any(|(_, slot)| slot.parameter == place) {
                arguments[parameter.place] = program.spell(&datum);
            }
        }
        Some(program.call_with(def, &arguments))
    }

    fn in_words(&self, state: StateId) -> String {
        let (site, program) = (self.rule_at(state).0, &self.plan.program);
        let what = if matches!(site, Site::Choice(_)) { "this choice" } else { "this roll" };
        match (self.call_of(state), site.def(program)) {
            (Some(call), _) => format!("`{call}`"),
            (None, Some(def)) => format!("{what} in `{}`", program.defs[def].name),
            (None, None) => what.into(),
        }
    }

    pub(super) fn at(&self, error: Error, state: StateId) -> Error {
        let program = &self.plan.program;
        error.with_span(match self.rule_at(state).0 {
            Site::Def(def) => program.defs[def].span.clone(),
            site => site.expr(program).span.clone(),
        })
    }

    /// Names the call in which a fault was met. The first is named by whoever made it.
    pub(super) fn in_state(&self, error: Error, state: StateId) -> Error {
        match (self.rule_at(state).0, error.kind()) {
            (Site::Def(def), ErrorKind::Input) if state > 0 => {
                let def = &self.plan.program.defs[def];
                error.with_call(self.call_of(state).unwrap_or(def.name.clone()), def.span.clone())
            }
            _ => error,
        }
    }

    pub(super) fn no_options(&self, state: StateId) -> Error {
        let error = Error::input("there can be no option to choose from here")
            .with_help("make sure that the `for` always leaves one");
        self.at(error, state)
    }

    pub(super) fn unsolved(&self, why: &Solved) -> Error {
        let (error, state) = match *why {
            Solved::NeverEnds(state) => match self.rule_at(state).0 {
                Site::Given(_) => (conditions::never_holds(), state),
                _ => (calls::never_ends(&self.in_words(state)), state),
            },
            Solved::NoBest(state) => (
                Error::input("no option is best here: going on always pays more, without limit")
                    .with_help("give going on a cost, a risk or an end"),
                state,
            ),
            Solved::Stalemate(state) => (
                Error::input(
                    "this choice can lead to a stalemate: both players would rather pass for ever than end the game",
                )
                .with_help("say what happens then: count the passes in an argument, and end the game after two in a row"),
                state,
            ),
            Solved::Waits(state) => (
                Error::limit(
                    "the best play is not known: it costs nothing to wait for any total of an endless roll, however rare",
                )
                .with_help("give going on a cost, a risk or an end, or cap the roll, as in `min(d6!, 100)`"),
                state,
            ),
            Solved::Result(_) => unreachable!("that is an answer"),
        };
        self.at(error, state)
    }

    /// Says of a limit met among many states how many there were, and which name has most values.
    pub(super) fn among_states(&self, error: Error) -> Error {
        const SAMPLE: StateId = 10_000;
        let (count, program) = (self.states.len(), &self.plan.program);
        if error.kind() != ErrorKind::Limit || count < SAMPLE {
            return error;
        }
        let mut seen = BTreeMap::<_, (FxHashSet<_>, StateId)>::new();
        for state in (0..count).step_by((count / SAMPLE) as usize) {
            let Some((Site::Def(def), data)) = self.situation(state) else { continue };
            for (parameter, datum) in self.rule_at(state).2.parameters.iter().zip(data) {
                let key = (def, parameter.place);
                seen.entry(key).or_insert((FxHashSet::default(), state)).0.insert(datum);
            }
        }
        let widest = seen.iter().max_by_key(|(_, (values, _))| values.len());
        let cause = widest.map_or(String::new(), |(&(def, place), _)| {
            let def = &program.defs[def];
            format!(
                ", in which `{}` of `{}` takes the most values",
                def.parameters[place].name, def.name
            )
        });
        let count = self.taped_states.max(count.into());
        let message =
            format!("this game has too many states, {count} so far{cause}: {}", error.message());
        let help = match self.solver.decisions.wants_mean {
            _ if self.solver.decisions.purpose() > Purpose::Play => {
                "ask without the strategy, which lists every situation, or try a smaller game"
            }
            true => "try a smaller game, or give the arguments fewer values",
            false => "ask for the mean alone, which takes far less, or try a smaller game",
        };
        let error = Error::limit(message).rewording(&error).with_help(help);
        self.at(error, widest.map_or(0, |(_, (_, state))| *state))
    }
}
