//! The move that a run comes to: on to another state, or out with a result.

use smallvec::SmallVec;

use super::code::Register;
use super::counters::Counter;
use super::decisions::Purpose;
use super::machine::{Halt, Machine, NEGLIGIBLE, ONE, Run, Stage};
use super::words::{Value, Word};
use crate::chain::{Ending, Move, OUT, PLAIN, StateId};
use crate::context::Precision;
use crate::error::Result;
use crate::number::{Float, Total};
use crate::solve::Spread;

impl Machine<'_, '_> {
    #[inline(always)]
    pub(super) fn add_move(&mut self, to: StateId, effect: u32, stage: Stage) {
        self.moves.push(Move { to, mass: stage.chance(), effect });
        if let Some((picked, each)) = &mut self.picks {
            each.push(picked.clone());
        }
    }

    #[inline(always)]
    pub(super) fn jump(
        &mut self,
        entry: u32,
        list: &[Register],
        factor: Word,
        addend: Word,
        stage: Stage,
    ) -> Run {
        let effect = match (factor, addend) {
            (ONE, 0) => PLAIN,
            _ if let Some(&known) = self.effects.get(&(Some(factor), addend)) => known,
            _ => self.new_effect(Some(factor), addend)?,
        };
        let state = list.iter().map(|&register| self.registers[register as usize]);
        let words = &self.solver.tables.words;
        let is_beyond = |&(place, counter): &(usize, Counter)| {
            let word = self.registers[list[place] as usize];
            word & 1 == 1 || counter.reduced(word >> 1) != word >> 1
        };
        let is_merged = self.plan.entries[entry as usize].counters.iter().any(is_beyond)
            || words.has_pieces && state.clone().any(|word| words.is_piece(word));
        if is_merged {
            return self.merged_jump(entry, list, addend, effect, stage);
        }
        let to = self.states.number_of(entry, state)?;
        self.add_move(to, effect, stage);
        Ok(())
    }

    #[inline(never)]
    fn merged_jump(
        &mut self,
        entry: u32,
        list: &[Register],
        addend: Word,
        effect: u32,
        stage: Stage,
    ) -> Run {
        let assumed = self.takes_every_way().then(|| self.assumed_values(entry, list));
        let Some((register, values)) = assumed.flatten() else {
            let to = self.merged_state(entry, list, addend)?;
            self.add_move(to, effect, stage);
            return Ok(());
        };
        let (piece, stage) =
            (self.registers[register as usize], self.shared(stage, values.len() as u64)?);
        for value in values {
            self.set(register, value);
            self.merged_jump(entry, list, addend, effect, stage)?;
        }
        self.set(register, piece);
        Ok(())
    }

    /// The state that stands for this one, if a counter has passed its bounds or a roll is still in
    /// pieces. Where a strategy is to be listed, each count stays as it is.
    ///
    /// A piece keeps its chances in the next state only if nothing else depends on where it lies,
    /// and no player can act on that, or it is too rare for that to show in a float.
    fn merged_state(&mut self, entry: u32, list: &[Register], addend: Word) -> Run<StateId> {
        let mut state: SmallVec<[_; 8]> =
            list.iter().map(|&it| self.registers[it as usize]).collect();
        let words = &mut self.solver.tables.words;
        let counters = &self.plan.entries[entry as usize].counters;
        for &(place, counter) in
            counters.iter().filter(|_| self.solver.decisions.purpose() == Purpose::Play)
        {
            let count = match words.other(state[place]) {
                None => Some(counter.reduced(state[place] >> 1)),
                Some(Value::Known(_)) => None,
                Some(piece) => piece.range().and_then(|range| counter.standing_for(range)),
            };
            state[place] = count.map_or(state[place], |count| 2 * count);
        }
        if !state.iter().any(|&word| words.is_piece(word)) {
            return Ok(self.states.number_of(entry, state.iter().copied())?);
        } else if self.may_cut
            || self.assumptions.is_none() && state.iter().any(|&word| words.is_one_of_few(word))
        {
            return Err(Halt::Undecided);
        }
        let is_tangled = !words.are_independent(state.iter().chain([&addend]));
        let is_overlooked =
            self.doubt < Float::new(NEGLIGIBLE) && self.solver.calls.precision != Precision::Exact;
        if self.assumptions.is_none() && (is_tangled || self.plan.has_choices && !is_overlooked) {
            state = state.into_iter().map(|word| words.blurred(word)).collect::<Result<_>>()?;
        } else {
            if self.plan.has_choices {
                (self.is_rounded, self.graph.overlooked) = (true, self.doubt);
            }
            for (place, word) in state.iter_mut().enumerate() {
                *word = words.carried(*word, place, is_tangled)?;
            }
        }
        Ok(self.states.number_of(entry, state.iter().copied())?)
    }

    #[inline(always)]
    pub(super) fn end(&mut self, result: Word, stage: Stage) -> Run {
        let effect = match self.effects.get(&(None, result)) {
            Some(&known) => known,
            None => match self.words().value(result) {
                Value::Roll(Spread::Mixed(mixed)) if !self.plan.rule(self.rule).2.is_numeric => {
                    for (share, part) in mixed.parts.iter() {
                        let (ending, chance) = (self.ending(part.clone())?, stage.chance());
                        let mass = self.graph.share_of(chance, share)?;
                        let effect = self.graph.effect(Total::ZERO, ending)?;
                        self.moves.push(Move { to: OUT, mass, effect });
                    }
                    return Ok(());
                }
                _ => self.new_effect(None, result)?,
            },
        };
        self.add_move(OUT, effect, stage);
        Ok(())
    }

    #[inline(never)]
    fn new_effect(&mut self, factor: Option<Word>, addend: Word) -> Run<u32> {
        let scale = self.words().datum(factor.unwrap_or(0)).ok_or(Halt::Undecided)?.number()?;
        let is_added = self.assumptions.is_none() && self.plan.rule(self.rule).2.is_numeric;
        if is_added && self.is_vague(addend)? {
            return Err(Halt::Undecided);
        }
        let ending = self.words().value(addend).into_spread().ok_or(Halt::Undecided)?;
        let ending = self.ending(ending)?;
        let effect = self.graph.effect(scale, ending)?;
        self.effects.insert((factor, addend), effect);
        Ok(effect)
    }

    fn ending(&mut self, result: Spread) -> Result<Ending> {
        if !result.is_number() && !self.plan.rule(self.rule).2.is_numeric {
            return Ok(Ending::Other(self.others.insert_full(result).0 as u32));
        }
        // Only a choice is taken for a number whatever its type.
        result.number().map(Ending::Number).map_err(|error| {
            error.with_help("`best` and `least` compare means, so score each option with a number, or name a field of records, as in `best(a, b, by: score)`")
        })
    }
}
