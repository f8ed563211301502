//! The best strategy in a cyclic group, by improving one until it stays.
//!
//! Every choice that can gain switches at once (Howard 1960). With two players that can go round in
//! circles, so once a strategy comes up again only the first such choice switches. That rule (Murty
//! 1974) comes to an end in any game that must end itself.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::algebra::{Direction, Signed};
use super::graph::{CERTAIN, Move, OUT, PLAIN};
use super::groups::{Group, Groups};
use super::rows::Rows;
use super::strategy::Search;
use super::ways_out::WaysOut;
use super::{Solved, StateId, stalemate};
use crate::error::{Error, Result};
use crate::model::End;
use crate::number::Total;

/// What came of switching some picks.
enum Switch {
    Made(Vec<u32>),
    /// No choice can gain.
    Needless,
    /// This state would gain, but the process would then never end.
    Barred(u32),
    /// This state can gain without limit.
    Unbounded(u32),
}

impl<A: Signed> Search<'_, A> {
    /// `Greater` if the first of two options is the better.
    #[inline]
    pub(super) fn rank(&mut self, state: StateId, first: u32, second: u32) -> Ordering {
        let [a, b] = [first, second].map(|at| self.worth(self.graph.moves(state)[at as usize]));
        self.order(state, &a, &b)
    }

    /// Takes the pick among the best options, and notes whether floats left another move as good.
    fn decide(&mut self, state: StateId, pick: u32, mut best: impl Iterator<Item = u32>) {
        let moves = self.graph.moves(state);
        let close = !A::EXACT && best.any(|option| moves[option as usize] != moves[pick as usize]);
        self.standing.strategy.take(state, pick, close);
    }

    /// Gives the reason if the group has no best strategy.
    pub(super) fn settle_group(
        &mut self,
        group: Group,
        mut picks: Vec<u32>,
    ) -> Result<Option<Solved>> {
        let (graph, ctx, states) = (self.graph, self.ctx, group.states);
        let all_moves = states.iter().flat_map(|&state| graph.moves(state));
        let open: Vec<_> = all_moves.map(|step| self.is_open(step)).collect();
        let _memory = ctx.reserve(160 * states.len() as u64 + 8 * open.len() as u64)?;
        let choices = states.iter().map(|&state| graph.choice(state)).collect();
        let mut ways =
            WaysOut::new(group.rows(|state| graph.moves(state), ctx)?, choices, open, ctx)?;
        let mut known = Vec::with_capacity(states.len());
        for (&state, doomed) in states.iter().zip(ways.prune(&mut picks, ctx)?) {
            self.standing.doomed[state as usize] = doomed;
            let moves = if graph.choice(state).is_some() { &[] } else { graph.moves(state) };
            known.push(self.expected(moves));
            ctx.tick(
                self.standing
                    .arithmetic
                    .account(moves.len(), group.start as usize + 3 * states.len())?,
            )?;
        }
        let (mut seen, mut one_at_a_time) = (FxHashSet::default(), false);
        loop {
            self.evaluate(group, &ways, &picks, &known)?;
            if !seen.insert((one_at_a_time, FxBuildHasher.hash_one(&picks))) {
                if one_at_a_time {
                    let choice = states.iter().find(|&&state| graph.choice(state).is_some());
                    return Ok(choice.copied().map(Solved::Stalemate));
                }
                one_at_a_time = true;
            }
            match self.improve(group, &ways, &picks, one_at_a_time)? {
                Switch::Made(better) => picks = better,
                Switch::Needless => match self.gain_by_waiting(group, &ways, &picks, &known)? {
                    Some(better) => picks = better,
                    None => break,
                },
                Switch::Barred(place) => {
                    return Ok(Some(Solved::Stalemate(states[place as usize])));
                }
                Switch::Unbounded(place) => {
                    return Ok(Some(Solved::NoBest(states[place as usize])));
                }
            }
        }
        let has_worse = self.break_ties(group, &mut ways, &mut picks, &known)?;
        self.standing.strategy.may_wait |= !A::EXACT && self.may_wait(group, &ways);
        Ok(self
            .stalemate(&ways, &has_worse)?
            .map(|place| Solved::Stalemate(states[place as usize])))
    }

    fn stalemate(&self, ways: &WaysOut, has_worse: &[bool]) -> Result<Option<u32>> {
        let turn = |step: &Move| match self.graph.effects[step.effect as usize].scale {
            scale if scale.to_f64().abs() < 1.0 => Ordering::Equal,
            scale => scale.cmp(&Total::ZERO),
        };
        let has_two_sides = ways.rows.items().iter().any(|step| turn(step).is_lt())
            || [End::Low, End::High].iter().all(|&end| ways.choices.contains(&Some(end)));
        // Without a tie there is only the strategy found, and that ends.
        if has_two_sides && ways.has_tie() {
            return stalemate::find(ways, has_worse, turn, self.ctx);
        }
        Ok(None)
    }

    /// Sets the means of the group under a strategy. `known` is what chance gains outside it.
    pub(super) fn evaluate(
        &mut self,
        group: Group,
        ways: &WaysOut,
        picks: &[u32],
        known: &[A::Amount],
    ) -> Result<()> {
        const STOP: [Move; 1] = [Move { to: OUT, mass: CERTAIN, effect: PLAIN }];
        let mut rows = Rows::with_room(picks.len(), ways.open.len(), self.ctx)?;
        let mut sums = known.to_vec();
        for (place, &state) in group.states.iter().enumerate() {
            let is_doomed = self.standing.doomed[state as usize];
            let moves = if is_doomed { &STOP } else { ways.moves(picks, place) };
            if !is_doomed && ways.choices[place].is_some() {
                let option = self.graph.moves(state)[picks[place] as usize];
                let to = if moves[0].to == OUT { option.to } else { OUT };
                sums[place] = self.worth(Move { to, ..option });
            }
            moves.iter().try_for_each(|&step| rows.push(step))?;
            rows.end_row()?;
        }
        if self.standing.divergence.occurs_in(&rows, self.ctx)? {
            return Err(Error::input("an option has no finite mean, so the best is not known")
                .with_help("cap the number of times that the result is multiplied"));
        }
        let system =
            A::system(&rows, &self.standing.masses, &self.standing.means.scales, self.ctx)?;
        self.standing.arithmetic.solve(&system, Direction::Backward, &mut sums, self.ctx)?;
        self.standing.means.set(group, sums);
        self.ctx.tick(self.standing.arithmetic.account(ways.open.len(), 0)?)
    }

    fn improve(
        &mut self,
        group: Group,
        ways: &WaysOut,
        picks: &[u32],
        one_at_a_time: bool,
    ) -> Result<Switch> {
        let (mut gains, mut best) = (Vec::new(), picks.to_vec());
        for (place, &state) in group.states.iter().enumerate() {
            let pick = picks[place];
            for (option, _) in ways.options(place).take_while(|_| ways.choices[place].is_some()) {
                if option != pick && self.rank(state, option, pick).is_gt() {
                    gains.push((place, option));
                    if best[place] == pick || self.rank(state, option, best[place]).is_gt() {
                        best[place] = option;
                    }
                }
            }
        }
        let Some(&(gainer, _)) = gains.first() else { return Ok(Switch::Needless) };
        let all = (!one_at_a_time).then_some((best, None));
        let each = gains.into_iter().map(|(place, option)| {
            let mut trial = picks.to_vec();
            trial[place] = option;
            (trial, Some(place as u32))
        });
        for (trial, kept) in all.into_iter().chain(each) {
            let mut mended = trial.clone();
            if let Some(trapped) = ways.lead_out(&mut mended, kept, self.ctx)?.trapped
                && let Some(place) = self.sole_gainer(ways, &trial, trapped)?
            {
                return Ok(Switch::Unbounded(place));
            }
            if mended != picks {
                return Ok(Switch::Made(mended));
            }
        }
        Ok(Switch::Barred(gainer as u32))
    }

    /// A choice on the cycle that an improved strategy never leaves, if one side makes them all.
    /// That side gains on every round, and can go round as often as it likes.
    fn sole_gainer(&self, ways: &WaysOut, picks: &[u32], trapped: u32) -> Result<Option<u32>> {
        let moves = |place: u32| ways.moves(picks, place as usize);
        let groups = Groups::new(picks.len(), trapped..trapped + 1, moves, self.ctx)?;
        let cycle = groups.iter().next().map_or(&[][..], |group| group.states);
        let turns = |step: &Move| self.graph.effects[step.effect as usize].scale < Total::ZERO;
        let end = |place: u32| ways.choices[place as usize];
        let choices = || cycle.iter().copied().filter(|&place| end(place).is_some());
        let one_side = |&first: &u32| {
            choices().all(|place| end(place) == end(first))
                && !cycle.iter().flat_map(|&place| moves(place)).any(turns)
        };
        Ok(choices().next().filter(one_side))
    }

    /// Takes the first of equally good options, unless the process would then never end or they
    /// only seem equal. Closes the worse ones, and tells which states had any.
    fn break_ties(
        &mut self,
        group: Group,
        ways: &mut WaysOut,
        picks: &mut [u32],
        known: &[A::Amount],
    ) -> Result<Vec<bool>> {
        let is_choice = |&(place, &state): &(usize, &StateId)| {
            ways.choices[place].is_some() && !self.standing.doomed[state as usize]
        };
        let choices: Vec<_> = group.states.iter().enumerate().filter(is_choice).collect();
        let (found, mut has_worse) = (picks.to_vec(), vec![false; picks.len()]);
        for &(place, &state) in &choices {
            let pick = picks[place];
            for (option, open) in (0..).zip(&mut ways.open[ways.rows.span(place)]) {
                if *open && option != pick && self.rank(state, option, pick).is_ne() {
                    (*open, has_worse[place]) = (false, true);
                }
            }
            picks[place] = ways.options(place).next().map_or(pick, |(first, _)| first);
        }
        if *picks != found {
            ways.lead_out(picks, None, self.ctx)?;
            if !A::EXACT && self.changes(group, ways, picks, known)?.iter().any(|it| it.is_ne()) {
                picks.copy_from_slice(&found);
            }
        }
        for (place, &state) in choices {
            self.decide(state, picks[place], ways.options(place).map(|(option, _)| option));
        }
        self.ctx.tick(self.standing.arithmetic.account(ways.open.len(), 0)?)?;
        Ok(has_worse)
    }
}
