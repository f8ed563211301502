//! Cycles on which a player can wait at no loss. What is too rare to show in a float, or to be looked
//! into at all, then comes up in the end.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use super::StateId;
use super::algebra::Signed;
use super::graph::{Move, OUT};
use super::groups::Group;
use super::strategy::Search;
use super::ways_out::WaysOut;
use crate::error::{ErrorKind, Result};
use crate::model::End;
use crate::number::Float;

/// A way out must be this many times likelier than an overlooked piece, for that not to show in a float.
const LIKELIER: f64 = 1e16;

/// As shares of a mean: what hardly shows in it, and what is plainly better.
const FAINT: f64 = 1e-9;
const PLAINLY: f64 = 1e-7;

impl<A: Signed> Search<'_, A> {
    /// Better picks, if going on is better than leaving where floats see no gain in a single round.
    pub(super) fn gain_by_waiting(
        &mut self,
        group: Group,
        ways: &WaysOut,
        picks: &[u32],
        known: &[A::Amount],
    ) -> Result<Option<Vec<u32>>> {
        let mut trial = picks.to_vec();
        for (place, &state) in group.states.iter().enumerate().filter(|_| !A::EXACT) {
            let pick = picks[place];
            if ways.choices[place].is_some() && ways.moves(picks, place)[0].to == OUT {
                let waits = |it: &(u32, u32)| it.1 != OUT && self.rank(state, it.0, pick).is_eq();
                trial[place] = ways.options(place).find(waits).map_or(pick, |it| it.0);
            }
        }
        if trial != picks {
            ways.lead_out(&mut trial, None, self.ctx)?;
        }
        if trial == picks {
            return Ok(None);
        }
        let changes = self.changes(group, ways, &trial, known)?;
        for place in (0..picks.len()).filter(|&place| changes[place].is_le()) {
            trial[place] = picks[place];
        }
        ways.lead_out(&mut trial, None, self.ctx)?;
        Ok((trial != picks).then_some(trial))
    }

    /// By state, `Greater` if these picks would give it a better mean than it has.
    pub(super) fn changes(
        &mut self,
        group: Group,
        ways: &WaysOut,
        picks: &[u32],
        known: &[A::Amount],
    ) -> Result<Vec<Ordering>> {
        let mean =
            |search: &Self, state: StateId| search.standing.means.values[state as usize].clone();
        let before: Vec<_> = group.states.iter().map(|&state| mean(self, state)).collect();
        match self.evaluate(group, ways, picks, known) {
            // Picks that have no finite mean leave the means as they are.
            Err(error) if error.kind() != ErrorKind::Input => return Err(error),
            _ => {}
        }
        let change = |(&state, old)| self.order(state, &mean(self, state), old);
        let changes = group.states.iter().zip(&before).map(change).collect();
        self.standing.means.set(group, before);
        Ok(changes)
    }

    /// A choice among these settled states from which best options keep play in a set of states that
    /// chance seldom leaves, and in which an overlooked piece is rolled.
    pub(super) fn waiting_choice(&mut self, states: &[StateId]) -> Result<Option<StateId>> {
        let graph = self.graph;
        if graph.overlooked.is_zero() {
            return Ok(None);
        }
        let chance = |step: &Move| graph.masses.list[step.mass as usize].to_float();
        let seldom = graph.overlooked * Float::new(LIKELIER);
        let is_open = |state: &StateId| !self.standing.doomed[*state as usize];
        let mut kept: FxHashSet<_> = states.iter().copied().filter(is_open).collect();
        let is_rolled = |state: &StateId| graph.moves(*state).iter().any(|it| chance(it) < seldom);
        loop {
            // Those that can stay among the kept ones, and come to such a piece that way.
            let mut leading = FxHashSet::default();
            let mut before = usize::MAX;
            while leading.len() != std::mem::replace(&mut before, leading.len()) {
                for state in states.iter().filter(|it| kept.contains(it)) {
                    let moves = graph.moves(*state);
                    self.ctx.tick(50 * moves.len() as u64)?;
                    let leads = |it: &Move| leading.contains(&it.to);
                    let waits = match graph.choice(*state) {
                        Some(_) => moves
                            .iter()
                            .any(|it| leads(it) && self.beside_mean(*state, *it).is_ge()),
                        None => {
                            moves.iter().all(|it| kept.contains(&it.to) || chance(it) < seldom)
                                && (is_rolled(state) || moves.iter().any(leads))
                        }
                    };
                    leading.extend(waits.then_some(*state));
                }
            }
            if leading.len() == kept.len() {
                return Ok(kept.into_iter().min_by_key(|&it| (graph.choice(it).is_none(), it)));
            }
            kept = leading;
        }
    }

    /// Whether a settled group has a tie, and a faint state on which a player could plainly improve.
    pub(super) fn may_wait(&mut self, group: Group, ways: &WaysOut) -> bool {
        if !ways.has_tie() {
            return false;
        }
        let (graph, mut lowest, mut highest) = (self.graph, f64::INFINITY, f64::NEG_INFINITY);
        for &step in group.states.iter().flat_map(|&state| graph.moves(state)) {
            let worth = A::rough(&self.worth(step));
            (lowest, highest) = (lowest.min(worth), highest.max(worth));
        }
        let [falls, rises] = [End::Low, End::High].map(|it| ways.choices.contains(&Some(it)));
        group.states.iter().any(|&state| {
            let own = A::rough(&self.standing.means.values[state as usize]);
            let size = own.abs().max(self.standing.cancelling().to_f64());
            (falls && own - lowest > PLAINLY * size || rises && highest - own > PLAINLY * size)
                && self.is_faint(state, own, FAINT * size)
        })
    }

    /// Whether chance makes a difference in this state, but no move more than `faint` to its `own` mean.
    fn is_faint(&mut self, state: StateId, own: f64, faint: f64) -> bool {
        let graph = self.graph;
        let moves = if graph.choice(state).is_none() { graph.moves(state) } else { return false };
        let share = |&step: &Move| {
            let chance = graph.masses.list[step.mass as usize].to_float().to_f64();
            chance * (A::rough(&self.worth(step)) - own).abs()
        };
        moves.iter().map(share).all(|it| it <= faint)
            && moves.iter().any(|&step| self.beside_mean(state, step).is_ne())
    }

    /// `Greater` if the move is better than the mean of its state.
    fn beside_mean(&mut self, state: StateId, option: Move) -> Ordering {
        let (worth, best) =
            (self.worth(option), self.standing.means.values[state as usize].clone());
        self.order(state, &worth, &best)
    }
}
