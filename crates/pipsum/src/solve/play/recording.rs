//! From the moves that a graph's choices take back to the options as they were written.

use super::decisions::{Decision, Purpose, Reduction, Strategy};
use super::machine::Machine;
use super::rules::{Part, Role};
use super::term::Site;
use super::words::Word;
use crate::chain::{BestPlay, Move, StateId};
use crate::error::Result;
use crate::solve::memo;

/// Options are compared with this many before them, so that a state has few moves twice.
const REMEMBERED_OPTIONS: usize = 8;

impl Machine<'_, '_> {
    /// Keeps what was chosen, if that is wanted.
    pub(super) fn record(&mut self, play: &BestPlay) -> Result<()> {
        self.solver.decisions.close_call |= play.close_call;
        if self.solver.decisions.taken.is_none() {
            return Ok(());
        }
        play.chosen.iter().try_for_each(|&(state, pick)| self.note(state, pick as usize, play))
    }

    /// The place among all the options of a choice of this one of its different moves.
    pub(super) fn option_of(&mut self, state: StateId, pick: usize) -> Result<usize> {
        self.run_state(state)?;
        let mut options: Vec<_> = self.moves.iter().enumerate().collect();
        drop_repeats(&mut options, |(_, step)| step);
        Ok(options[pick].0)
    }

    fn note(&mut self, state: StateId, pick: usize, play: &BestPlay) -> Result<()> {
        let Some((Site::Choice(node), situation)) = self.situation(state) else { return Ok(()) };
        self.picks = Some(Default::default());
        let option = self.option_of(state, pick)?;
        let offered = self.picks.take().unwrap_or_default().1;
        if offered.len() != self.moves.len() {
            return Ok(());
        }
        let is_known = |taken: &Strategy| taken.reductions.contains_key(&node);
        let reduction = (!self.solver.decisions.taken.as_ref().is_some_and(is_known))
            .then(|| (node, self.reduction(state)));
        let (solver, values) = (&mut *self.solver, situation.len());
        let taken = solver.decisions.taken.get_or_insert_default();
        let (known, weighed) =
            (taken.options.len(), if taken.purpose == Purpose::Weigh { offered.len() } else { 0 });
        let mut number_of = |place: usize| {
            let datum = |&word: &Word| solver.tables.words.datum(word);
            let picks: Vec<_> = offered[place].iter().filter_map(datum).collect();
            let written = if picks.is_empty() { place } else { 0 };
            taken.options.insert_full((node, written, picks)).0 as u32
        };
        let chosen = number_of(option);
        let mean = |place: usize| (number_of(place), play.means.get(&self.moves[place]).cloned());
        let means = (0..weighed).map(mean).collect();
        let decision = Decision { option, chosen, is_forced: offered.len() == 1, means };
        taken.reductions.extend(reduction);
        taken.rows.entry((node, situation)).or_insert(decision);
        let new_options = (taken.options.len() - known) as u64 * memo::entry_bytes(1);
        solver.memory.grow(memo::entry_bytes(values) + 16 * weighed as u64 + new_options)?;
        solver.meter.tick(150 * weighed as u64)
    }

    fn reduction(&self, state: StateId) -> Reduction {
        let rule = self.rule_at(state).2;
        let field = |part| if let Part::Field(field) = part { Some(field) } else { None };
        let places = |wanted: fn(Role) -> bool| {
            let slots = rule.slots.iter().filter(|slot| wanted(slot.role));
            slots.map(|slot| (slot.parameter, field(slot.part))).collect()
        };
        let counter = |&(place, counter): &(usize, _)| {
            let slot = rule.kept().nth(place).filter(|(_, slot)| slot.part != Part::Rest)?.1;
            Some(((slot.parameter, field(slot.part)), counter))
        };
        let entry = &self.plan.entries[self.states.get(state, &mut Vec::new()) as usize];
        Reduction {
            counters: entry.counters.iter().filter_map(counter).collect(),
            folds: rule.folds.clone(),
            idle: places(|role| role != Role::Kept),
            added: places(|role| matches!(role, Role::Added(factor) if factor != 0)),
        }
    }
}

/// A tie goes to the first option, so one that makes the move of an earlier one is never taken.
pub(super) fn drop_repeats<T>(options: &mut Vec<T>, step: impl Fn(&T) -> &Move) {
    let mut kept = 0usize;
    for place in 0..options.len() {
        let earlier = &options[kept.saturating_sub(REMEMBERED_OPTIONS)..kept];
        if !options[..kept.min(1)].iter().chain(earlier).any(|it| step(it) == step(&options[place]))
        {
            options.swap(kept, place);
            kept += 1;
        }
    }
    options.truncate(kept);
}
