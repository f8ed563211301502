//! Processes that move from state to state, by chance or by choice, until they end.
//!
//! The caller describes a [`Graph`]. Solving it fixes a strategy, if there are choices, and then
//! finds the root's result: as the chance of each ending where those are few, and otherwise as a
//! quantity that is listed when a question asks. Where its mean says all, a large process is
//! [folded](fold) as it is described.

mod algebra;
mod bounds;
mod cost;
mod fold;
mod forward;
mod graph;
mod groups;
mod improvement;
mod ladder;
mod levels;
mod linear;
mod long_run;
mod means;
mod ordering;
mod process;
mod ranges;
mod refinement;
mod relaxation;
mod rows;
mod stalemate;
mod strategy;
mod sweeps;
mod tallies;
#[cfg(test)]
mod tests;
mod unfold;
mod waiting;
mod ways_out;

pub(crate) use algebra::TOO_CLOSE_IF_ROUNDED;
pub(crate) use fold::{Folded, Source, fold};
pub(crate) use graph::{Graph, Masses, Move, OUT, PLAIN, Settled, UNEXPLORED};
pub(crate) use linear::{Equation, solve_linear};
pub(crate) use rows::lengthen;
pub(crate) use tallies::Tallies;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::context::{Context, Precision};
use crate::error::Result;
use crate::number::{Figure, Float, Mass};
use crate::quantity::{Engine, Quantity};
use algebra::Rounded;
use groups::Groups;
use strategy::Strategy;
use unfold::Carry;

/// States are numbered from 0, the root, without gaps.
pub(crate) type StateId = u32;

/// The place of a chance among the different ones of a graph.
pub(crate) type ChanceId = u32;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Ending {
    Number(Quantity),
    /// The caller's index of a text, record or pool. A graph with one has no choices, and no move
    /// of it scales or adds.
    Other(u32),
    Unexplored,
}

#[derive(Debug)]
pub(crate) enum Solved {
    Result(Solution),
    /// A state that can be reached, and from which there is no way out.
    NeverEnds(StateId),
    /// A choice whose mean has no limit.
    NoBest(StateId),
    /// A choice at which two players would each rather pass than end the game.
    Stalemate(StateId),
    /// A choice at which play can wait for what was [overlooked](Graph::overlooked).
    Waits(StateId),
}

#[derive(Debug)]
pub(crate) struct Solution {
    /// The root's result. The chances add up to 1.
    pub(crate) parts: Vec<(Mass, Ending)>,
    pub(crate) play: BestPlay,
    /// If the graph [is to be kept](Graph::is_kept), and can be.
    pub(crate) settled: Option<Box<Settled>>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct BestPlay {
    /// Each choice that the strategy can reach, in rising order, with the index of its option.
    pub(crate) chosen: Vec<(StateId, u32)>,
    /// Floats could not tell apart two different options of such a choice.
    pub(crate) close_call: bool,
    pub(crate) means: OptionMeans,
}

/// By the option's move, if the graph [weighs](Graph::weighs_options) them and it is sure to end.
pub(crate) type OptionMeans = FxHashMap<Move, Arc<Figure>>;

/// A glance at a graph may take this long for each move, which sparse elimination stays within.
const GLANCE_SECONDS_PER_MOVE: f64 = 2e-6;

/// And this long in any case, which nobody notices.
const GLANCE_SECONDS: f64 = 2e-3;

impl Graph {
    /// For a graph without choices, the chance of reaching a state that is not described yet, or 1
    /// if that cannot be told quickly.
    pub(crate) fn chance_of_undescribed(&self, ctx: &Context) -> Result<Float> {
        let glance = |ctx: &Context| {
            let groups = self.groups(ctx)?;
            let endings = forward::push(self, &groups, Rounded::default(), ctx)?;
            let found = endings.into_iter().find(|&(effect, _)| effect == UNEXPLORED);
            Ok(found.map_or(Float::ZERO, |(_, mass)| mass.to_float()))
        };
        let seconds = GLANCE_SECONDS + GLANCE_SECONDS_PER_MOVE * self.move_count() as f64;
        Ok(ctx.optionally(seconds, glance)?.unwrap_or(Float::ONE))
    }

    /// States that are not described end as [`Ending::Unexplored`], and rule out choices.
    pub(crate) fn solve(mut self, mut engine: Engine) -> Result<Solved> {
        let play = match self.has_choices().then(|| self.decide(1, engine)).transpose()? {
            Some(Ok(play)) => play,
            Some(Err(failure)) => return Ok(failure),
            None => BestPlay::default(),
        };
        let groups = self.groups(engine.ctx)?;
        if let Some(state) = play.chosen.is_empty().then(|| self.trap(&groups)).flatten() {
            return Ok(Solved::NeverEnds(state));
        }
        if play.close_call {
            // Fractions would claim more than is known of the strategy.
            engine.precision = Precision::Float;
        }
        let settled = self.is_kept.then(|| self.settled()).flatten().map(Box::new);
        let parts = result(self, groups, engine)?;
        Ok(Solved::Result(Solution { parts, play, settled }))
    }

    /// Leaves each choice with its best option, where play may start at any of the first `roots`
    /// states. Gives the reason if there is no best strategy.
    pub(crate) fn decide(
        &mut self,
        roots: StateId,
        engine: Engine,
    ) -> Result<Result<BestPlay, Solved>> {
        if let Some(play) = self.known_play.take() {
            let (mut picks, _memory) = engine.ctx.allocate_filled(self.state_count() as u64, 0)?;
            play.chosen.iter().for_each(|&(state, pick)| picks[state as usize] = pick);
            self.follow(&picks);
            return Ok(Ok(play));
        }
        let Strategy { picks, close, means, .. } =
            match strategy::best(self, &self.groups_from(roots, engine.ctx)?, engine)? {
                Ok(strategy) => strategy,
                Err(failure) => return Ok(Err(failure)),
            };
        self.follow(&picks);
        let groups = self.groups_from(roots, engine.ctx)?;
        let choices = (0..).zip(picks).filter(|&(state, _)| self.choice(state).is_some());
        let chosen: Vec<_> = choices.filter(|&(state, _)| groups.reaches(state)).collect();
        let close_call = chosen.iter().any(|&(state, _)| close[state as usize]);
        Ok(Ok(BestPlay { chosen, close_call, means }))
    }
}

/// Of a graph that always ends, and whose choices are made.
fn result(graph: Graph, groups: Groups, engine: Engine) -> Result<Vec<(Mass, Ending)>> {
    let survey = graph.survey(&groups, engine.ctx)?;
    if survey.scales || survey.adds {
        let endless = survey.adds_on_cycle && !survey.scales;
        let carries = [
            (!survey.adds_rolls && !endless).then_some(Carry::ScaleAndOffset),
            survey.scales.then_some(Carry::Scale),
        ];
        for carry in carries.into_iter().flatten() {
            if let Some(unfolded) = unfold::unfolded(&graph, carry, engine)? {
                drop((graph, groups));
                let groups = unfolded.groups(engine.ctx)?;
                // Unfolding leaves no scales, so this goes at most twice deep.
                return result(unfolded, groups, engine);
            }
        }
        return process::parts(graph, groups, &survey, engine);
    }
    forward::endings(&graph, &groups, engine)
}
