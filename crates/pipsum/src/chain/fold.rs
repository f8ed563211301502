//! The mean of a large process, without its graph.
//!
//! The search goes depth first, and has each state described as it comes to it. A group is settled
//! as soon as it is complete, and its moves are dropped. All that stays of a state is its mean.

use dashu_ratio::RBig;
use rustc_hash::FxHashMap;

use super::algebra::{Rounded, Signed};
use super::graph::{Graph, Move, UNEXPLORED};
use super::groups::{self, Groups, Walk};
use super::means::Term;
use super::relaxation::Relaxation;
use super::strategy::{Search, Standing};
use super::{Ending, Solved, StateId};
use crate::context::Context;
use crate::error::{Error, ErrorKind};
use crate::quantity::{Engine, Moments, Quantity, moments};

/// Whatever can describe the states of a graph when asked.
pub(crate) trait Source {
    fn graph(&self) -> &Graph;
    fn graph_mut(&mut self) -> &mut Graph;
    fn describe(&mut self, state: StateId) -> Result<(), Error>;
}

pub(crate) enum Folded {
    /// With whether nothing that went into it was rounded to a double.
    Mean(RBig, bool),
    Unsolved(Solved),
    /// Only the whole graph can answer.
    Unfit,
    Failed(Error),
}

impl From<Error> for Folded {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

struct Folding<'a, S> {
    source: &'a mut S,
    /// The states before this one were described already.
    described: StateId,
    /// What an ending counts as.
    score: &'a dyn Fn(&Ending) -> Option<Quantity>,
    standing: Standing<Rounded>,
    /// Holds the group that is being settled.
    groups: Groups,
    sweeps: Relaxation,
    /// For each state that is not settled yet, how many moves the graph had before its own.
    marks: Vec<usize>,
    /// The first state found from which there is no way out.
    trap: Option<StateId>,
    engine: Engine<'a>,
}

/// Leaves the graph as it was: with the states before `described`.
pub(crate) fn fold<S: Source>(
    source: &mut S,
    described: StateId,
    score: &dyn Fn(&Ending) -> Option<Quantity>,
    engine: Engine,
) -> Folded {
    let (ctx, moves) = (engine.ctx, source.graph().move_count());
    let mut attempt = || {
        let (standing, groups) = (Standing::new(Rounded::default(), ctx)?, Groups::none(ctx)?);
        let ((marks, trap), sweeps) = (Default::default(), Relaxation::new(ctx)?);
        let mut folding =
            Folding { source, described, score, standing, groups, sweeps, marks, trap, engine };
        groups::search(&mut folding, 0..1, ctx)?;
        folding.result(ctx)
    };
    let (Ok(folded) | Err(folded)) = attempt();
    source.graph_mut().forget(described, moves);
    folded
}

impl<S: Source> Folding<'_, S> {
    fn result(mut self, ctx: &Context) -> Result<Folded, Folded> {
        if let Some(trap) = self.trap.filter(|_| self.standing.doomed[0]) {
            return Ok(Folded::Unsolved(Solved::NeverEnds(trap)));
        }
        let Standing { arithmetic, means, from_exact, .. } = &mut self.standing;
        Ok(Folded::Mean(arithmetic.to_ratio(&mut means.values[0], ctx)?, *from_exact))
    }

    #[cold]
    fn catch_up(&mut self) -> Result<(), Folded> {
        let (graph, mut terms) = (self.source.graph(), Vec::new());
        for (place, effect) in (0..).zip(&graph.effects).skip(self.standing.means.scales.len()) {
            let addend = match &effect.addend {
                _ if place <= UNEXPLORED => Quantity::ZERO,
                ending => (self.score)(ending).ok_or(Folded::Unfit)?,
            };
            let addend: Option<Moments> = moments::of(self.engine.for_parts(), &addend)?;
            terms.push(Term::new(effect.scale, addend.ok_or(Folded::Unfit)?));
        }
        Ok(self.standing.catch_up(graph, &terms, self.engine.ctx)?)
    }
}

impl<S: Source> Walk for Folding<'_, S> {
    type Error = Folded;

    #[inline]
    fn enter(&mut self, state: StateId) -> Result<usize, Self::Error> {
        self.marks.push(self.source.graph().move_count());
        if state >= self.described {
            self.source.describe(state)?;
        }
        if self.moves(state).iter().any(|step| step.effect == UNEXPLORED) {
            return Err(Folded::Unfit);
        }
        if !self.standing.covers(self.source.graph()) {
            self.catch_up()?;
        }
        Ok(self.source.graph().state_count())
    }

    #[inline]
    fn moves(&self, state: StateId) -> &[Move] {
        self.source.graph().moves(state)
    }

    #[inline]
    fn finish(&mut self, members: &[StateId], has_loop: bool) -> Result<(), Self::Error> {
        let (graph, ctx) = (self.source.graph(), self.engine.ctx);
        let mut search = Search { graph, standing: &mut self.standing, ctx };
        if let ([only], false) = (members, has_loop) {
            search.settle_state(*only);
        } else if let Some(picks) =
            search.refine(self.groups.only(members, graph)?, &mut self.sweeps)?
        {
            let picks: FxHashMap<_, _> = members.iter().copied().zip(picks).collect();
            let group = self.groups.order_last(|state| graph.moves(state), ctx)?;
            match search.settle_group(group, group.states.iter().map(|it| picks[it]).collect()) {
                Ok(None) => {}
                Ok(Some(why)) => return Err(Folded::Unsolved(why)),
                // A mean that is not finite is best explained by the methods that can bound it.
                Err(error) if error.kind() == ErrorKind::Input => return Err(Folded::Unfit),
                Err(error) => return Err(error.into()),
            }
        }
        if (has_loop || members.len() > 1) && search.waiting_choice(members)?.is_some() {
            return Err(Folded::Unfit);
        }
        if self.trap.is_none() {
            self.trap =
                members.iter().copied().filter(|&it| self.standing.doomed[it as usize]).min();
        }
        let first = self.marks.len() - members.len();
        self.source.graph_mut().drop_moves_from(self.marks[first]);
        self.marks.truncate(first);
        Ok(())
    }
}
