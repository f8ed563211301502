//! A process that is started again and again with a different deck, as a dealer's hand is.
//!
//! If the deck only gives the chances of draws, one tape serves for all. The chance of each ending
//! then follows from one pass over it, from the first state on.

use super::library::Library;
use super::scalars;
use super::steps::{Step, Tape};
use super::trace::{Snag, Trace, Tracer};
use super::values::Traced;
use crate::error::Result;
use crate::number::{Float, Mass};
use crate::solve::play::machine::Machine;
use crate::solve::{Spread, spread};

/// A rule gets tapes once it has been started this often.
const MANY_STARTS: u64 = 8;

/// Its states each make a roll of their own, which takes the machine this many times as long as usual.
const SOONER: u64 = 16;

/// Tracing may do this much work, and so much more for each state that it spares the machine.
const FIRST_BUDGET: u64 = 10_000_000;
const BUDGET_PER_STATE: u64 = 10;

/// What is known of one rule.
#[derive(Default)]
pub(in crate::solve::play) struct Dealing {
    starts: u64,
    /// Over all its starts.
    states: u64,
    library: Option<Library>,
    is_unfit: bool,
}

impl Machine<'_, '_> {
    /// Notes that the machine has solved the first state's rule once more.
    pub(in crate::solve::play) fn count_start(&mut self) {
        let own =
            self.solver.tables.dealing.entry(self.states.get(0, &mut Vec::new())).or_default();
        (own.starts, own.states) = (own.starts + 1, own.states + u64::from(self.states.len()));
    }

    /// The result of the first state, if its rule has come to `many` states and has tapes.
    pub(in crate::solve::play) fn dealt(&mut self, many: u64) -> Result<Option<Spread>> {
        let mut words = Vec::new();
        let rule = self.states.get(0, &mut words);
        let own = self.solver.tables.dealing.entry(rule).or_default();
        if own.is_unfit || own.starts < MANY_STARTS.min(many) || own.states < many / SOONER {
            return Ok(None);
        }
        if words.iter().any(|&word| self.solver.tables.words.datum(word).is_none()) {
            return Ok(None);
        }
        let own = self.solver.tables.dealing.entry(rule).or_default();
        let (arguments, is_new) =
            (Vec::from_iter(words.into_iter().map(Traced::Known)), own.library.is_none());
        let mut library = own.library.take().unwrap_or_default();
        library.budget += if is_new { FIRST_BUDGET } else { 0 };
        let result = loop {
            match self.outcomes(rule, &arguments, &mut library) {
                Err(Snag::Unfit(1.., _)) => {}
                result => break result,
            }
        };
        if is_new {
            self.explain_tapes(&library, result.as_ref().err(), "a process that is started often");
        }
        let own = self.solver.tables.dealing.entry(rule).or_default();
        (own.library, own.is_unfit) = (Some(library), matches!(result, Err(Snag::Unfit(..))));
        match result {
            Ok(Some(parts)) => Ok(Some(spread::mix(self.solver, parts)?)),
            Err(Snag::Stopped(stop)) => Err(stop),
            _ => Ok(None),
        }
    }

    fn outcomes(
        &mut self,
        rule: u32,
        arguments: &[Traced],
        library: &mut Library,
    ) -> Trace<Option<Vec<(Mass, Spread)>>> {
        let mut tracer = Tracer::new(self, library)?;
        let call = tracer.call(rule, arguments)?;
        let Some(inputs) = tracer.known_inputs(&call) else { return Ok(None) };
        library.trace(call.tape, self)?;
        library.budget += BUDGET_PER_STATE * library.tape(call.tape).states;
        self.solver.meter.tick(2 * library.tape(call.tape).size)?;
        Ok(endings(library.tape(call.tape), &inputs))
    }
}

/// `None` if a fault can be met, or a chance is too small for a double.
fn endings(tape: &Tape, inputs: &[f64]) -> Option<Vec<(Mass, Spread)>> {
    let (mut cells, mut parts) = (Vec::with_capacity(tape.scalars.len()), Vec::new());
    scalars::evaluate(&tape.scalars, |place| [inputs[place]], &mut cells);
    let mut chances = vec![0.0; tape.steps.len()];
    chances[tape.result as usize] = 1.0;
    for (place, step) in tape.steps.iter().enumerate().rev() {
        let chance = chances[place];
        match step {
            _ if chance == 0.0 => {}
            _ if chance < super::SMALLEST.sqrt() => return None,
            Step::Chance(terms) => terms
                .iter()
                .for_each(|&(share, to)| chances[to as usize] += chance * cells[share as usize][0]),
            Step::Outcome(datum) => {
                parts.push((Mass::Float(Float::new(chance)), Spread::Sure(datum.clone())))
            }
            _ => return None,
        }
    }
    Some(parts)
}
