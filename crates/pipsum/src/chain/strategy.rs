//! The best strategy: by backward induction, and inside a group by improving it until it stays.
//!
//! Every choice that can gain switches at once (Howard 1960). With two players that can go round in
//! circles, so once a strategy comes up again only the first such choice switches. That rule (Murty
//! 1974) comes to an end in any game that must end itself.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use dashu_ratio::RBig;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::algebra::{Direction, Exact, Rounded, Signed};
use super::cost::Job;
use super::first_picks::{self, RoughMove};
use super::graph::{CERTAIN, Graph, Move, OUT, PLAIN};
use super::groups::{Group, Groups};
use super::means::{self, Divergence, Term, Unknowns};
use super::rows::{Rows, lengthen};
use super::ways_out::WaysOut;
use super::{OptionMeans, Solved, StateId, stalemate};
use crate::context::{Context, Reservation};
use crate::error::{Error, Result};
use crate::model::End;
use crate::number::{Figure, Float, Fraction, Total};
use crate::quantity::{Engine, Moments, Quantity, list, moments};

/// The lists go by state.
#[derive(Default)]
pub(super) struct Strategy {
    /// The index of the option taken.
    pub(super) picks: Vec<u32>,
    /// Floats could not tell that option from another.
    pub(super) close: Vec<bool>,
    pub(super) means: OptionMeans,
}

/// About how many passes over a graph with cycles it takes to find a strategy.
const ROUNDS: f64 = 12.0;

/// A group of up to this many states is improved as quickly from any first strategy.
const FEW_STATES: usize = 16;

/// The strategy, or why there is none.
pub(super) fn best(
    graph: &Graph,
    groups: &Groups,
    engine: Engine,
) -> Result<Result<Strategy, Solved>> {
    let ctx = engine.ctx;
    let used = graph.survey(groups, ctx)?.used;
    let terms = means::terms(graph, &used, |addend| near_moments(addend, engine.for_parts()), ctx)?
        .ok_or_else(|| {
            Error::limit("an option has a mean that can only be bounded, so the best is not known")
                .with_help("cap what is endless in it, as in `min(d6!, 100)`")
        })?;
    let from_exact = graph.masses.are_exact() && terms.iter().all(|term| term.addend.exact);
    let job = Job { name: "the best choices", graph, groups, passes: 2.0, from_exact };
    let in_floats = || {
        let passes = if groups.has_cycle() { ROUNDS } else { 1.0 };
        ctx.admit(Job { passes, ..job }.float_cost())?;
        Standing::new(Rounded::default(), ctx)?.strategy(graph, groups, &terms, ctx)
    };
    // On cycles floats go first, so that fractions seldom have more to do than to confirm them.
    let rough = groups.has_cycle().then(in_floats);
    let exact = job.if_exact(engine, |ctx| {
        let mut standing = Standing::new(Exact::new(ctx)?, ctx)?;
        if let Some(Ok(Ok(strategy))) = &rough {
            standing.strategy.picks.clone_from(&strategy.picks);
        }
        standing.strategy(graph, groups, &terms, ctx)
    })?;
    exact.map_or_else(|| rough.unwrap_or_else(in_floats), Ok)
}

/// Where there is no formula, those of the rows do, once the rest is too rare to sway a choice that
/// is not close anyway.
fn near_moments(number: &Quantity, mut engine: Engine) -> Result<Option<Moments>> {
    const NEGLIGIBLE: f64 = 1e-15;
    const MOST_DOUBLINGS: u32 = 8;
    if let Some(moments) = moments::of(engine, number)? {
        return Ok(Some(moments));
    }
    for _ in 0..if number.is_partial() { 1 } else { MOST_DOUBLINGS } {
        let listing = list::remembered(engine, number)?;
        let size = number.growth().norm(2.0).min(listing.range().size());
        if size * listing.unlisted().to_float().to_f64().sqrt() < NEGLIGIBLE {
            return Ok(
                moments::of_rows(engine, &listing)?.map(|rows| Moments { exact: false, ..rows })
            );
        }
        engine.reach *= 2;
    }
    Ok(None)
}

/// What is known so far of the states of a graph, which may still grow.
pub(super) struct Standing<A: Signed> {
    pub(super) arithmetic: A,
    masses: Vec<A::Factor>,
    pub(super) means: Unknowns<A>,
    divergence: Divergence,
    strategy: Strategy,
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
        lengthen(&mut self.strategy.picks, count, 0, &mut self.memory)?;
        lengthen(&mut self.strategy.close, count, false, &mut self.memory)?;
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
        let cancelling = if self.signs == [true; 2] { self.largest } else { Float::ZERO };
        self.arithmetic.set_tolerance(self.from_exact, cancelling);
        Ok(())
    }

    /// The strategy for a whole graph, or why there is none.
    fn strategy(
        mut self,
        graph: &Graph,
        groups: &Groups,
        terms: &[Term],
        ctx: &Context,
    ) -> Result<Result<Strategy, Solved>> {
        self.catch_up(graph, terms, ctx)?;
        let failure = Search { graph, standing: &mut self, ctx }.run(groups)?;
        self.strategy.picks.truncate(graph.state_count());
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
    /// Gives the reason if there is no best strategy.
    fn run(mut self, groups: &Groups) -> Result<Option<Solved>> {
        let mut meter = self.ctx.meter();
        for group in groups.iter() {
            if !group.is_cyclic {
                self.settle_state(group.states[0]);
            } else if let Some(failure) = self.settle_group(group)? {
                return Ok(Some(failure));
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

    fn is_open(&self, step: &Move) -> bool {
        step.to == OUT || !self.standing.doomed[step.to as usize]
    }

    /// The mean of the result of an option.
    #[inline]
    fn worth(&mut self, option: Move) -> A::Amount {
        self.standing.means.result(&mut self.standing.arithmetic, option)
    }

    /// `Greater` if the first of two means is the better at this state.
    #[inline]
    fn order(&mut self, state: StateId, first: &A::Amount, second: &A::Amount) -> Ordering {
        let order = self.standing.arithmetic.compare(first, second);
        if self.graph.choice(state) == Some(End::Low) { order.reverse() } else { order }
    }

    /// The same for two of its options.
    #[inline]
    fn rank(&mut self, state: StateId, first: u32, second: u32) -> Ordering {
        let [a, b] = [first, second].map(|at| self.worth(self.graph.moves(state)[at as usize]));
        self.order(state, &a, &b)
    }

    /// Takes the pick among the best options, and notes whether floats left another move as good.
    fn decide(&mut self, state: StateId, pick: u32, mut best: impl Iterator<Item = u32>) {
        let (moves, strategy) = (self.graph.moves(state), &mut self.standing.strategy);
        let close = !A::EXACT && best.any(|option| moves[option as usize] != moves[pick as usize]);
        (strategy.picks[state as usize], strategy.close[state as usize]) = (pick, close);
    }

    pub(super) fn settle_state(&mut self, state: StateId) {
        let (moves, at) = (self.graph.moves(state), state as usize);
        if self.graph.choice(state).is_some() {
            let mut best = None::<(Move, A::Amount)>;
            for (option, &step) in (0..).zip(moves) {
                if !self.is_open(&step) {
                    continue;
                }
                let worth = self.worth(step);
                match best.as_ref().map(|best| (self.order(state, &worth, &best.1), best.0)) {
                    Some((Ordering::Less, _)) => {}
                    Some((Ordering::Equal, taken)) => {
                        self.standing.strategy.close[at] |= !A::EXACT && step != taken
                    }
                    _ => {
                        (self.standing.strategy.picks[at], self.standing.strategy.close[at]) =
                            (option, false);
                        best = Some((step, worth));
                    }
                }
            }
            self.standing.doomed[at] = best.is_none();
            self.standing.means.values[at] = best.map(|best| best.1).unwrap_or_default();
            return;
        }
        self.standing.doomed[state as usize] =
            moves.is_empty() || !moves.iter().all(|step| self.is_open(step));
        self.standing.means.values[state as usize] =
            self.standing.means.sum(&mut self.standing.arithmetic, &self.standing.masses, moves);
    }

    /// Gives the reason if the group has no best strategy.
    pub(super) fn settle_group(&mut self, group: Group) -> Result<Option<Solved>> {
        let (graph, ctx, states) = (self.graph, self.ctx, group.states);
        let all_moves = states.iter().flat_map(|&state| graph.moves(state));
        let open: Vec<_> = all_moves.map(|step| self.is_open(step)).collect();
        let _memory = ctx.reserve(160 * states.len() as u64 + 8 * open.len() as u64)?;
        let choices = states.iter().map(|&state| graph.choice(state)).collect();
        let mut ways =
            WaysOut::new(group.rows(|state| graph.moves(state), ctx)?, choices, open, ctx)?;
        let mut picks: Vec<_> =
            states.iter().map(|&state| self.standing.strategy.picks[state as usize]).collect();
        if !A::EXACT && states.len() > FEW_STATES && ways.choices.iter().any(Option::is_some) {
            first_picks::improve(&self.rough_rows(group, &ways)?, &ways.choices, &mut picks, ctx)?;
        }
        let mut known = Vec::with_capacity(states.len());
        for (&state, doomed) in states.iter().zip(ways.prune(&mut picks, ctx)?) {
            self.standing.doomed[state as usize] = doomed;
            let moves = if graph.choice(state).is_some() { &[] } else { graph.moves(state) };
            known.push(self.standing.means.sum(
                &mut self.standing.arithmetic,
                &self.standing.masses,
                moves,
            ));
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
                Switch::Needless => break,
                Switch::Barred(place) => {
                    return Ok(Some(Solved::Stalemate(states[place as usize])));
                }
                Switch::Unbounded(place) => {
                    return Ok(Some(Solved::NoBest(states[place as usize])));
                }
            }
        }
        let has_worse = self.break_ties(group, &mut ways, &mut picks)?;
        Ok(self
            .stalemate(&ways, &has_worse)?
            .map(|place| Solved::Stalemate(states[place as usize])))
    }

    /// The moves of a group whose means are still 0, in doubles.
    fn rough_rows(&mut self, group: Group, ways: &WaysOut) -> Result<Rows<RoughMove>> {
        let mut rows = Rows::with_room(group.states.len(), ways.open.len(), self.ctx)?;
        let mut inside = ways.rows.items().iter().zip(&ways.open);
        for &state in group.states {
            for (&step, (&Move { to, .. }, &is_open)) in
                self.graph.moves(state).iter().zip(&mut inside)
            {
                let chance = A::rough_factor(&self.standing.masses[step.mass as usize]);
                let is_barred = !is_open && self.graph.choice(state).is_some();
                let gain = if is_barred { f64::NAN } else { chance * A::rough(&self.worth(step)) };
                let weight =
                    chance * A::rough_factor(&self.standing.means.scales[step.effect as usize]);
                rows.push(RoughMove { to, gain, weight })?;
            }
            rows.end_row()?;
        }
        self.ctx.tick(10 * ways.open.len() as u64)?;
        Ok(rows)
    }

    fn stalemate(&self, ways: &WaysOut, has_worse: &[bool]) -> Result<Option<u32>> {
        let turn = |step: &Move| match self.graph.effects[step.effect as usize].scale {
            scale if scale.to_f64().abs() < 1.0 => Ordering::Equal,
            scale => scale.cmp(&Total::ZERO),
        };
        let has_two_sides = ways.rows.items().iter().any(|step| turn(step).is_lt())
            || [End::Low, End::High].iter().all(|&end| ways.choices.contains(&Some(end)));
        // Without a tie there is only the strategy found, and that ends.
        let is_tied =
            |place: usize| ways.choices[place].is_some() && ways.options(place).nth(1).is_some();
        if has_two_sides && (0..has_worse.len()).any(is_tied) {
            return stalemate::find(ways, has_worse, turn, self.ctx);
        }
        Ok(None)
    }

    /// Sets the means of the group under a strategy. `known` is what chance gains outside it.
    fn evaluate(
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
        let system = if group.is_iterated { A::iterated } else { A::system };
        let system = system(&rows, &self.standing.masses, &self.standing.means.scales, self.ctx)?;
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

    /// Takes the first of equally good options, unless the process would then never end. Closes the
    /// worse ones, and tells which states had any.
    fn break_ties(
        &mut self,
        group: Group,
        ways: &mut WaysOut,
        picks: &mut [u32],
    ) -> Result<Vec<bool>> {
        let is_choice = |&(place, &state): &(usize, &StateId)| {
            ways.choices[place].is_some() && !self.standing.doomed[state as usize]
        };
        let choices: Vec<_> = group.states.iter().enumerate().filter(is_choice).collect();
        let (mut changed, mut has_worse) = (false, vec![false; picks.len()]);
        for &(place, &state) in &choices {
            let pick = picks[place];
            for (option, open) in (0..).zip(&mut ways.open[ways.rows.span(place)]) {
                if *open && option != pick && self.rank(state, option, pick).is_ne() {
                    (*open, has_worse[place]) = (false, true);
                }
            }
            picks[place] = ways.options(place).next().map_or(pick, |(first, _)| first);
            changed |= picks[place] != pick;
        }
        if changed {
            ways.lead_out(picks, None, self.ctx)?;
        }
        for (place, &state) in choices {
            self.decide(state, picks[place], ways.options(place).map(|(option, _)| option));
        }
        self.ctx.tick(self.standing.arithmetic.account(ways.open.len(), 0)?)?;
        Ok(has_worse)
    }
}
