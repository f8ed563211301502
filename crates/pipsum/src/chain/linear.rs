//! Chances that are linear in each other, but are not those of one process's moves.

use dashu_ratio::RBig;

use super::Ending;
use super::algebra::{Exact, Rounded, Signed};
use super::cost::Job;
use super::graph::{Graph, Move, OUT};
use super::groups::Groups;
use super::means::Unknowns;
use crate::context::Context;
use crate::error::Result;
use crate::number::{Mass, Total};
use crate::quantity::{Engine, Quantity};

/// `x = constant + Σ factor * other`, with each factor at most 1.
#[derive(Clone)]
pub(crate) struct Equation {
    pub(crate) constant: Mass,
    pub(crate) factors: Vec<(u32, Mass)>,
}

/// The unknowns, which must be known to be finite.
pub(crate) fn solve_linear(equations: &[Equation], engine: Engine) -> Result<Vec<Mass>> {
    let (ctx, mut graph) = (engine.ctx, Graph::new(engine.ctx)?);
    // A state's chances add up to 1, so each of n terms gets 1/n of its factor, and the scale n.
    for (state, Equation { constant, factors }) in (0..).zip(equations) {
        let count = factors.len() as u64 + 2;
        let (share, scale) = (Mass::of_words(1, count), Total::from(count as i64));
        let onward = graph.effect(scale, Ending::Number(Quantity::ZERO))?;
        let gain = graph.effect(Total::ZERO, Ending::Number(Quantity::Fixed(scale)))?;
        let terms = factors.iter().map(|(to, factor)| (*to, factor, onward));
        let (mut moves, mut taken) = (Vec::new(), Mass::ZERO);
        for (to, factor, effect) in
            terms.chain([(OUT, constant, gain)]).filter(|it| !it.1.is_zero())
        {
            let mass = factor.times(&share);
            ctx.tick(3 * mass.work())?;
            moves.push(Move { to, mass: graph.chance(&mass)?, effect });
            taken = taken.plus(&mass);
        }
        let effect = graph.effect(Total::ZERO, Ending::Number(Quantity::ZERO))?;
        moves.push(Move { to: OUT, mass: graph.chance(&taken.complement())?, effect });
        graph.describe(state, &moves, None)?;
    }
    let count = equations.len();
    let groups = Groups::new(count, 0..count as u32, |state| graph.moves(state), ctx)?;
    let job =
        Job { name: "the outcomes", graph: &graph, groups: &groups, passes: 2.0, from_exact: true };
    match job.if_exact(engine, |ctx| values(Exact::new(ctx)?, &graph, &groups, ctx))? {
        Some(exact) => Ok(exact),
        None => values(Rounded::default(), &graph, &groups, ctx),
    }
}

fn values<A: Signed>(
    mut arithmetic: A,
    graph: &Graph,
    groups: &Groups,
    ctx: &Context,
) -> Result<Vec<Mass>> {
    let ratio = |total: Total| RBig::from(total.numerator());
    let gain = |number: Quantity| number.fixed().map_or(RBig::ZERO, ratio);
    let figures = graph.effects.iter().map(|effect| (ratio(effect.scale), gain(effect.number())));
    let mut unknowns = Unknowns::new(&mut arithmetic, graph, figures, ctx)?;
    unknowns.solve(&mut arithmetic, graph, groups, ctx)?;
    unknowns.values.iter_mut().map(|value| arithmetic.mass(value, ctx)).collect()
}
