//! The best strategy, by backward induction. A cyclic group is [refined](super::refinement), or else
//! [improved](super::improvement).

use std::cmp::Ordering;

use dashu_ratio::RBig;

use super::algebra::{Exact, Rounded, Signed};
use super::cost::Job;
use super::graph::{Graph, Move, OUT};
use super::groups::{Group, Groups};
use super::means::{self, Divergence, Term, Unknowns};
use super::relaxation::Relaxation;
use super::rows::lengthen;
use super::{OptionMeans, Solved, StateId};
use crate::context::{Context, Precision, Reservation};
use crate::error::{Error, Result};
use crate::model::End;
use crate::number::{Figure, Float, Fraction};
use crate::quantity::{Engine, Moments, Quantity, moments};

/// The lists go by state.
#[derive(Default)]
pub(super) struct Strategy {
    /// The index of the option taken.
    pub(super) picks: Vec<u32>,
    /// Floats could not tell that option from another.
    pub(super) close: Vec<bool>,
    /// Tied options share a cycle with what is too rare for floats to show, though waiting brings it up.
    pub(super) may_wait: bool,
    pub(super) means: OptionMeans,
}

impl Strategy {
    #[inline]
    pub(super) fn take(&mut self, state: StateId, pick: u32, is_close: bool) {
        if let Some(own) = self.picks.get_mut(state as usize) {
            (*own, self.close[state as usize]) = (pick, is_close);
        }
    }
}

/// About how many passes over a graph with cycles it takes to find a strategy.
const ROUNDS: f64 = 12.0;

/// Fractions may take this long to check a strategy that [may wait](Strategy::may_wait).
const SECONDS_IN_DOUBT: f64 = 5.0;

/// The strategy, or why there is none.
pub(super) fn best(
    graph: &Graph,
    groups: &Groups,
    mut engine: Engine,
) -> Result<Result<Strategy, Solved>> {
    let ctx = engine.ctx;
    let used = graph.survey(groups, ctx)?.used;
    // So small an error cannot sway a choice that is not close anyway.
    let near = |it: &Quantity| moments::near(engine.for_parts(), it, |it| it.mean_error < 1e-20);
    let terms = means::terms(graph, &used, near, ctx)?.ok_or_else(|| {
        Error::limit("an option has a mean that can only be bounded, so the best is not known")
            .with_help("cap what is endless in it, as in `min(d6!, 100)`")
    })?;
    let from_exact = graph.masses.are_exact() && terms.iter().all(|term| term.addend.exact);
    let job = Job { name: "the best choices", graph, groups, passes: 2.0, from_exact };
    let in_floats = || {
        let passes = if groups.has_cycle() { ROUNDS } else { 1.0 };
        ctx.admit(Job { passes, ..job }.float_cost())?;
        let mut sweeps = Relaxation::new(ctx)?;
        let refine = |search: &mut Search<_>, group: Group| search.refine(group, &mut sweeps);
        Standing::new(Rounded::default(), ctx)?.strategy(graph, groups, &terms, refine, ctx)
    };
    // On cycles floats go first, so that fractions seldom have more to do than to confirm them.
    let rough = groups.has_cycle().then(in_floats);
    let found = rough.iter().flatten().flatten().next();
    if found.is_some_and(|it| it.may_wait) && job.exact_cost(ctx)?.seconds < SECONDS_IN_DOUBT {
        engine.precision = Precision::Exact;
    }
    let exact = job.if_exact(engine, |ctx| {
        let known = found.map_or(&[][..], |it| &it.picks);
        let pick = |&state: &StateId| known.get(state as usize).copied().unwrap_or(0);
        let first_picks =
            |_: &mut Search<_>, group: Group| Ok(Some(group.states.iter().map(pick).collect()));
        Standing::new(Exact::new(ctx)?, ctx)?.strategy(graph, groups, &terms, first_picks, ctx)
    })?;
    exact.map_or_else(|| rough.unwrap_or_else(in_floats), Ok)
}

/// What is known so far of the states of a graph, which may still grow.
pub(super) struct Standing<A: Signed> {
    pub(super) arithmetic: A,
    pub(super) masses: Vec<A::Factor>,
    pub(super) means: Unknowns<A>,
    pub(super) divergence: Divergence,
    /// Empty if only means are wanted.
    pub(super) strategy: Strategy,
    /// By state, whether every strategy from it may go on for ever.
    pub(super) doomed: Vec<bool>,
    /// Whether all that goes into the means is exact.
    pub(super) from_exact: bool,
    /// The largest gain, and whether some term is below zero and some above, so that they may cancel.
    largest: Float,
    signs: [bool; 2],
    memory: Reservation,
}

impl<A: Signed> Standing<A> {
    pub(super) fn new(arithmetic: A, ctx: &Context) -> Result<Self> {
        let (masses, divergence, strategy, doomed, largest, signs) = Default::default();
        let (means, memory) = (Unknowns::none(ctx)?, ctx.reserve(0)?);
        Ok(Self {
            arithmetic,
            masses,
            means,
            divergence,
            strategy,
            doomed,
            from_exact: true,
            largest,
            signs,
            memory,
        })
    }

    #[inline]
    pub(super) fn covers(&self, graph: &Graph) -> bool {
        self.doomed.len() >= graph.state_count()
            && self.masses.len() == graph.masses.list.len()
            && self.means.scales.len() == graph.effects.len()
    }

    /// Takes in the graph's new states and chances, and the terms of its new effects.
    pub(super) fn catch_up(&mut self, graph: &Graph, terms: &[Term], ctx: &Context) -> Result<()> {
        // Some more than there are, so that a graph that grows seldom needs this.
        let count = self.doomed.len().max(graph.state_count() + graph.state_count().min(1024));
        lengthen(&mut self.doomed, count, false, &mut self.memory)?;
        let figures = terms.iter().map(|term| (term.scale.clone(), term.addend.mean.clone()));
        self.means.catch_up(&mut self.arithmetic, count, figures, ctx)?;
        self.masses.extend(A::factors(&graph.masses.list[self.masses.len()..]));
        self.divergence.catch_up(graph, terms, 1);
        self.from_exact &= graph.masses.are_exact() && terms.iter().all(|term| term.addend.exact);
        for Term { scale, addend: Moments { mean, .. } } in terms {
            self.largest = self.largest.max(Fraction::from_ratio(mean.clone()).magnitude());
            self.signs[0] |= *mean < RBig::ZERO || *scale < RBig::ZERO;
            self.signs[1] |= *mean > RBig::ZERO || *scale < RBig::ZERO;
        }
        self.arithmetic.set_tolerance(self.from_exact, self.cancelling());
        Ok(())
    }

    /// The size of the terms that may cancel.
    pub(super) fn cancelling(&self) -> Float {
        if self.signs == [true; 2] { self.largest } else { Float::ZERO }
    }

    /// The strategy for a whole graph, or why there is none. `refine` either sets the means of a
    /// cyclic group, or gives picks to start from.
    fn strategy(
        mut self,
        graph: &Graph,
        groups: &Groups,
        terms: &[Term],
        refine: impl FnMut(&mut Search<A>, Group) -> Result<Option<Vec<u32>>>,
        ctx: &Context,
    ) -> Result<Result<Strategy, Solved>> {
        self.catch_up(graph, terms, ctx)?;
        lengthen(&mut self.strategy.picks, graph.state_count(), 0, &mut self.memory)?;
        lengthen(&mut self.strategy.close, graph.state_count(), false, &mut self.memory)?;
        let failure = Search { graph, standing: &mut self, ctx }.run(groups, refine)?;
        if graph.weighs_options && failure.is_none() {
            Search { graph, standing: &mut self, ctx }.weigh_options(groups)?;
        }
        Ok(failure.map_or(Ok(self.strategy), Err))
    }
}

/// Settles the states of a graph, each after all that it can reach.
pub(super) struct Search<'a, A: Signed> {
    pub(super) graph: &'a Graph,
    pub(super) standing: &'a mut Standing<A>,
    pub(super) ctx: &'a Context,
}

impl<A: Signed> Search<'_, A> {
    /// Gives the reason if there is no best strategy.
    fn run(
        mut self,
        groups: &Groups,
        mut refine: impl FnMut(&mut Self, Group) -> Result<Option<Vec<u32>>>,
    ) -> Result<Option<Solved>> {
        let mut meter = self.ctx.meter();
        for group in groups.iter() {
            if !group.is_cyclic {
                self.settle_state(group.states[0]);
            } else if let Some(picks) = refine(&mut self, group)? {
                if let Some(failure) = self.settle_group(group, picks)? {
                    return Ok(Some(failure));
                }
            } else {
                group.states.iter().for_each(|&state| _ = self.choose(state));
            }
            if group.is_cyclic
                && let Some(state) = self.waiting_choice(group.states)?
            {
                return Ok(Some(Solved::Waits(state)));
            }
            let held = group.start as usize + group.states.len();
            meter.tick(
                self.standing
                    .arithmetic
                    .account(2 * self.graph.moves(group.states[0]).len(), held)?,
            )?;
        }
        Ok(self.standing.doomed[0].then(|| Solved::NeverEnds(self.graph.trap(groups).unwrap_or(0))))
    }

    fn weigh_options(mut self, groups: &Groups) -> Result<()> {
        let (graph, ctx) = (self.graph, self.ctx);
        let choices = groups.order().iter().filter(|&&state| graph.choice(state).is_some());
        for &option in choices.flat_map(|&state| graph.moves(state)) {
            ctx.tick(20)?;
            if !self.is_open(&option) || self.standing.strategy.means.contains_key(&option) {
                continue;
            }
            let mut worth = self.worth(option);
            let mean = match A::EXACT {
                true => {
                    let ratio = self.standing.arithmetic.to_ratio(&mut worth, ctx)?;
                    Figure::exact(Fraction::from_ratio(ratio))
                }
                false => Figure::float(A::rough(&worth)),
            };
            self.standing.memory.grow(160 + 8 * mean.fraction().map_or(0, Fraction::words))?;
            self.standing.strategy.means.insert(option, mean.into());
        }
        Ok(())
    }

    #[inline]
    pub(super) fn is_open(&self, step: &Move) -> bool {
        step.to == OUT || !self.standing.doomed[step.to as usize]
    }

    /// The mean of the result of an option.
    #[inline]
    pub(super) fn worth(&mut self, option: Move) -> A::Amount {
        self.standing.means.result(&mut self.standing.arithmetic, option)
    }

    /// What chance makes of these moves, as far as it is known.
    #[inline]
    pub(super) fn expected(&mut self, moves: &[Move]) -> A::Amount {
        self.standing.means.sum(&mut self.standing.arithmetic, &self.standing.masses, moves)
    }

    /// `Greater` if the first of two means is the better at this state.
    #[inline]
    pub(super) fn order(
        &mut self,
        state: StateId,
        first: &A::Amount,
        second: &A::Amount,
    ) -> Ordering {
        let order = self.standing.arithmetic.compare(first, second);
        if self.graph.choice(state) == Some(End::Low) { order.reverse() } else { order }
    }

    /// If the state is a choice, takes the first of its best open options. Gives that with its mean.
    pub(super) fn choose(&mut self, state: StateId) -> Option<(u32, A::Amount)> {
        self.graph.choice(state)?;
        let (moves, mut best, mut is_close) = (self.graph.moves(state), None::<(u32, _)>, false);
        for (option, &step) in (0..).zip(moves) {
            if !self.is_open(&step) {
                continue;
            }
            let worth = self.worth(step);
            match best.as_ref().map(|best| (self.order(state, &worth, &best.1), best.0)) {
                Some((Ordering::Less, _)) => {}
                Some((Ordering::Equal, taken)) => is_close |= step != moves[taken as usize],
                _ => (is_close, best) = (false, Some((option, worth))),
            }
        }
        best.inspect(|best| self.standing.strategy.take(state, best.0, is_close && !A::EXACT))
    }

    pub(super) fn settle_state(&mut self, state: StateId) {
        let moves = self.graph.moves(state);
        let mean = match self.graph.choice(state) {
            Some(_) => self.choose(state).map(|best| best.1),
            None if moves.is_empty() || !moves.iter().all(|step| self.is_open(step)) => None,
            None => Some(self.expected(moves)),
        };
        self.standing.doomed[state as usize] = mean.is_none();
        self.standing.means.values[state as usize] = mean.unwrap_or_default();
    }
}
