//! Means of results, from the endings back to the root.
//!
//! Over the moves of a state, with chance `p`, scale `s`, addend `A` and target `t`, the mean is
//! `m = Σ p (E[A] + s m_t)` and the mean square is `q = Σ p (E[A²] + 2 s E[A] m_t + s² q_t)`.

use dashu_base::Abs;
use dashu_ratio::RBig;

use super::algebra::{Arithmetic, Direction, Exact, Rounded, Signed};
use super::cost::Job;
use super::graph::{Graph, Move, OUT, PLAIN};
use super::groups::{Group, Groups};
use super::rows::{Rows, lengthen};
use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::number::{Fraction, Total};
use crate::quantity::moments::Estimate;
use crate::quantity::{Engine, Moments, Quantity, moments};

/// An effect in figures.
pub(super) struct Term {
    pub(super) scale: RBig,
    pub(super) addend: Moments,
}

impl Term {
    pub(super) fn new(scale: Total, addend: Moments) -> Self {
        Self { scale: Fraction::from(scale).to_ratio(), addend }
    }
}

/// By effect, with zeros for those that are not used. `None` if `moments_of` some addend is.
pub(super) fn terms(
    graph: &Graph,
    used: &[bool],
    moments_of: impl Fn(&Quantity) -> Result<Option<Moments>>,
    ctx: &Context,
) -> Result<Option<Vec<Term>>> {
    let mut terms = Vec::with_capacity(used.len());
    for (effect, &is_used) in graph.effects.iter().zip(used) {
        ctx.tick(500)?;
        let (scale, addend) =
            if is_used { (effect.scale, effect.number()) } else { (0.into(), 0.into()) };
        let Some(addend) = moments_of(&addend)? else { return Ok(None) };
        terms.push(Term::new(scale, addend));
    }
    Ok(Some(terms))
}

/// Tells whether scales above 1 outgrow the chance of leaving a group.
#[derive(Default)]
pub(super) struct Divergence {
    masses: Vec<<Rounded as Arithmetic>::Factor>,
    sizes: Vec<<Rounded as Arithmetic>::Factor>,
    magnifies: Vec<bool>,
}

impl Divergence {
    /// Takes in the graph's new chances, and the terms of its new effects, for the mean of this power
    /// of the result.
    pub(super) fn catch_up(&mut self, graph: &Graph, terms: &[Term], power: isize) {
        self.masses.extend(Rounded::factors(&graph.masses.list[self.masses.len()..]));
        for size in terms.iter().map(|term| term.scale.clone().abs().pow(power)) {
            self.magnifies.push(size > RBig::ONE);
            self.sizes.push(Rounded::ratio(&size));
        }
    }

    pub(super) fn occurs_in(&self, rows: &Rows<Move>, ctx: &Context) -> Result<bool> {
        let magnifies = |step: &Move| step.to != OUT && self.magnifies[step.effect as usize];
        Ok(rows.items().iter().any(magnifies)
            && !Rounded::converges(rows, &self.masses, &self.sizes, ctx)?)
    }
}

/// The unknowns of `x = Σ p (gain + scale x_t)`, which are zero until their group is solved.
pub(super) struct Unknowns<A: Signed> {
    /// These two go by effect. A plain move gains nothing.
    pub(super) scales: Vec<A::Factor>,
    pub(super) gains: Vec<A::Amount>,
    pub(super) values: Vec<A::Amount>,
    memory: Reservation,
}

impl<A: Signed> Unknowns<A> {
    pub(super) fn new(
        arithmetic: &mut A,
        graph: &Graph,
        scales_and_gains: impl Iterator<Item = (RBig, RBig)>,
        ctx: &Context,
    ) -> Result<Self> {
        let mut unknowns = Self::none(ctx)?;
        unknowns.catch_up(arithmetic, graph.state_count(), scales_and_gains, ctx)?;
        Ok(unknowns)
    }

    pub(super) fn none(ctx: &Context) -> Result<Self> {
        let (scales, gains, values) = Default::default();
        Ok(Self { scales, gains, values, memory: ctx.reserve(0)? })
    }

    /// Makes room for this many states, and takes in new effects.
    pub(super) fn catch_up(
        &mut self,
        arithmetic: &mut A,
        states: usize,
        scales_and_gains: impl Iterator<Item = (RBig, RBig)>,
        ctx: &Context,
    ) -> Result<()> {
        lengthen(&mut self.values, states, A::Amount::default(), &mut self.memory)?;
        let mut one = A::one();
        for (scale, gain) in scales_and_gains {
            let mut amount = A::Amount::default();
            arithmetic.add_product(&mut amount, &mut one, &A::ratio(&gain));
            ctx.tick(200 + arithmetic.account(1, self.gains.len())?)?;
            self.memory.grow(256)?;
            self.scales.push(A::ratio(&scale));
            self.gains.push(amount);
        }
        Ok(())
    }

    /// The sum over some moves, as far as it is known.
    #[inline]
    pub(super) fn sum(
        &mut self,
        arithmetic: &mut A,
        masses: &[A::Factor],
        moves: &[Move],
    ) -> A::Amount {
        let mut sum = A::Amount::default();
        for step in moves {
            let mass = &masses[step.mass as usize];
            if step.effect == PLAIN {
                arithmetic.add_product(&mut sum, &mut self.values[step.to as usize], mass);
                continue;
            }
            let mut result = self.result(arithmetic, *step);
            arithmetic.add_product(&mut sum, &mut result, mass);
        }
        sum
    }

    /// `gain + scale x_t` of one move.
    #[inline]
    pub(super) fn result(&mut self, arithmetic: &mut A, step: Move) -> A::Amount {
        let (effect, value) = (step.effect as usize, self.values.get_mut(step.to as usize));
        if step.effect == PLAIN {
            return value.cloned().unwrap_or_default();
        }
        let mut result = self.gains[effect].clone();
        if let Some(value) = value {
            arithmetic.add_product(&mut result, value, &self.scales[effect]);
        }
        result
    }

    /// Solves every group of a graph without choices.
    pub(super) fn solve(
        &mut self,
        arithmetic: &mut A,
        graph: &Graph,
        groups: &Groups,
        ctx: &Context,
    ) -> Result<()> {
        let (masses, mut sums, mut meter) =
            (A::factors(&graph.masses.list), Vec::new(), ctx.meter());
        for group in groups.iter() {
            let held = group.start as usize + group.states.len();
            for &state in group.states {
                sums.push(self.sum(arithmetic, &masses, graph.moves(state)));
                meter.tick(arithmetic.account(2 * graph.moves(state).len(), held)?)?;
            }
            if group.is_cyclic {
                let rows = group.rows(|state| graph.moves(state), ctx)?;
                let system = A::system(&rows, &masses, &self.scales, ctx)?;
                arithmetic.solve(&system, Direction::Backward, &mut sums, ctx)?;
            }
            self.set(group, sums.drain(..));
        }
        Ok(())
    }

    pub(super) fn set(&mut self, group: Group, values: impl IntoIterator<Item = A::Amount>) {
        for (&state, value) in group.states.iter().zip(values) {
            self.values[state as usize] = value;
        }
    }
}

/// Of the root's result; `None` where they diverge, or those of an addend are not known.
pub(super) fn moments(
    graph: &Graph,
    groups: &Groups,
    used: &[bool],
    engine: Engine,
) -> Result<Option<Moments>> {
    let moments_of =
        |addend: &Quantity| moments::near(engine.for_parts(), addend, Estimate::keeps_digits);
    let Some(terms) = terms(graph, used, moments_of, engine.ctx)? else { return Ok(None) };
    let from_exact = graph.masses.are_exact() && terms.iter().all(|term| term.addend.exact);
    let job = Job { name: "mean and variance", graph, groups, passes: 4.0, from_exact };
    match job.if_exact(engine, |ctx| moments_in(Exact::new(ctx)?, graph, groups, &terms, ctx))? {
        Some(moments) => Ok(moments),
        None => {
            engine.ctx.admit(job.float_cost())?;
            moments_in(Rounded::default(), graph, groups, &terms, engine.ctx)
        }
    }
}

fn moments_in<A: Signed>(
    mut arithmetic: A,
    graph: &Graph,
    groups: &Groups,
    terms: &[Term],
    ctx: &Context,
) -> Result<Option<Moments>> {
    let (arithmetic, masses) = (&mut arithmetic, A::factors(&graph.masses.list));
    let mut divergence = Divergence::default();
    divergence.catch_up(graph, terms, 2);
    let of_mean = |term: &Term| (term.scale.clone(), term.addend.mean.clone());
    let of_square =
        |term: &Term| (term.scale.sqr(), term.addend.mean.sqr() + &term.addend.variance);
    let of_cross = |term: &Term| A::ratio(&(&term.scale * &term.addend.mean * RBig::from(2)));
    let mut means = Unknowns::new(arithmetic, graph, terms.iter().map(of_mean), ctx)?;
    let mut squares = Unknowns::new(arithmetic, graph, terms.iter().map(of_square), ctx)?;
    let crosses: Vec<_> = terms.iter().map(of_cross).collect();
    let same_system = terms.iter().all(|term| term.scale.is_zero() || term.scale.is_one());
    let (mut sums, mut meter) = (Vec::new(), ctx.meter());
    for group in groups.iter() {
        // A system also rescales rounded masses to add up to 1, or their error would swamp a
        // variance that is small beside the mean.
        let needs_system = group.is_cyclic || !graph.masses.are_exact();
        let rows = needs_system.then(|| group.rows(|state| graph.moves(state), ctx)).transpose()?;
        let held = 2 * (group.start as usize + group.states.len());
        for &state in group.states {
            sums.push(means.sum(arithmetic, &masses, graph.moves(state)));
            meter.tick(arithmetic.account(2 * graph.moves(state).len(), held)?)?;
        }
        let mut system = None;
        if let Some(rows) = &rows {
            if divergence.occurs_in(rows, ctx)? {
                return Ok(None);
            }
            let system = system.insert(A::system(rows, &masses, &means.scales, ctx)?);
            arithmetic.solve(system, Direction::Backward, &mut sums, ctx)?;
        }
        means.set(group, sums.drain(..));
        for &state in group.states {
            let mut sum = squares.sum(arithmetic, &masses, graph.moves(state));
            for step in graph.moves(state).iter().filter(|step| step.effect != PLAIN) {
                let Some(mean) = means.values.get_mut(step.to as usize) else { continue };
                let mut cross = A::Amount::default();
                arithmetic.add_product(&mut cross, mean, &crosses[step.effect as usize]);
                arithmetic.add_product(&mut sum, &mut cross, &masses[step.mass as usize]);
            }
            sums.push(sum);
            meter.tick(arithmetic.account(4 * graph.moves(state).len(), held)?)?;
        }
        if let Some(rows) = &rows {
            let system = match system.filter(|_| same_system) {
                Some(system) => system,
                None => A::system(rows, &masses, &squares.scales, ctx)?,
            };
            arithmetic.solve(&system, Direction::Backward, &mut sums, ctx)?;
        }
        squares.set(group, sums.drain(..));
    }
    let mean = arithmetic.to_ratio(&mut means.values[0], ctx)?;
    let square = arithmetic.to_ratio(&mut squares.values[0], ctx)?;
    Ok(Some(Moments { variance: (square - mean.sqr()).max(RBig::ZERO), mean, exact: A::EXACT }))
}

/// The most moves other than plain ones that the process makes on average, from any state on.
pub(super) fn longest_stay(graph: &Graph, groups: &Groups, ctx: &Context) -> Result<f64> {
    let (mut arithmetic, ones) =
        (Rounded::default(), graph.effects.iter().map(|_| (RBig::ONE, RBig::ONE)));
    let mut stays = Unknowns::new(&mut arithmetic, graph, ones, ctx)?;
    stays.solve(&mut arithmetic, graph, groups, ctx)?;
    stays.values.iter_mut().try_fold(1f64, |longest, stay| {
        Ok(longest.max(arithmetic.mass(stay, ctx)?.to_float().to_f64()))
    })
}
