//! The chance of each ending, by pushing chances from the root through one group after another.

use std::mem::take;

use super::algebra::{Arithmetic, Direction, Exact, Rounded};
use super::cost::Job;
use super::graph::{Graph, OUT};
use super::groups::Groups;
use super::{Ending, StateId};
use crate::context::Context;
use crate::error::Result;
use crate::number::Mass;
use crate::quantity::Engine;

/// Of a graph in which no move scales or adds.
pub(super) fn endings(
    graph: &Graph,
    groups: &Groups,
    engine: Engine,
) -> Result<Vec<(Mass, Ending)>> {
    let from_exact = graph.masses.are_exact();
    let job = Job { name: "the endings", graph, groups, passes: 1.0, from_exact };
    let found = match job.if_exact(engine, |ctx| push(graph, groups, Exact::new(ctx)?, ctx))? {
        Some(found) => found,
        None => {
            engine.ctx.admit(job.float_cost())?;
            push(graph, groups, Rounded::default(), engine.ctx)?
        }
    };
    let ending = |(effect, mass): (u32, _)| (mass, graph.effects[effect as usize].addend.clone());
    Ok(found.into_iter().map(ending).collect())
}

/// The chance of each effect that ends the process. What enters a closed group is lost.
pub(super) fn push<A: Arithmetic>(
    graph: &Graph,
    groups: &Groups,
    arithmetic: A,
    ctx: &Context,
) -> Result<Vec<(u32, Mass)>> {
    push_visiting(graph, groups, arithmetic, ctx, |_, _, _| Ok(()))
}

/// The same, and tells how often each state is visited on average.
pub(super) fn push_visiting<A: Arithmetic>(
    graph: &Graph,
    groups: &Groups,
    mut arithmetic: A,
    ctx: &Context,
    mut visited: impl FnMut(&mut A, StateId, &mut A::Amount) -> Result<()>,
) -> Result<Vec<(u32, Mass)>> {
    let (masses, moves) = (A::factors(&graph.masses.list), |state| graph.moves(state));
    // By place, so that a group's amounts lie together; then those of the endings.
    let states = groups.order().len();
    let (mut amounts, mut memory) =
        ctx.allocate_filled((states + graph.effects.len()) as u64, A::Amount::default())?;
    amounts[groups.place(0) as usize] = A::one();
    let (mut held, mut meter) = (1usize, ctx.meter());
    for group in groups.iter().rev() {
        let places = group.start as usize..group.start as usize + group.states.len();
        if group.is_cyclic {
            if group.is_closed(moves) {
                continue;
            }
            let inflows = &mut amounts[places.clone()];
            held += inflows.iter().filter(|inflow| A::is_zero(inflow)).count();
            let system = A::system(&group.rows(moves, ctx)?, &masses, &[], ctx)?;
            arithmetic.solve(&system, Direction::Forward, inflows, ctx)?;
        }
        for (place, &state) in places.clone().zip(group.states) {
            let mut visits = take(&mut amounts[place]);
            for step in moves(state) {
                let to = match step.to {
                    OUT => states + step.effect as usize,
                    to => groups.place(to) as usize,
                };
                if !places.contains(&to) {
                    held += usize::from(A::is_zero(&amounts[to]));
                    arithmetic.add_product(
                        &mut amounts[to],
                        &mut visits,
                        &masses[step.mass as usize],
                    );
                }
            }
            visited(&mut arithmetic, state, &mut visits)?;
            meter.tick(10 + arithmetic.account(moves(state).len(), held)?)?;
            held = held.saturating_sub(1);
        }
    }
    let mut endings = Vec::new();
    for (effect, amount) in (0..).zip(&mut amounts[states..]) {
        if !A::is_zero(amount) {
            let mass = arithmetic.mass(&mut take(amount), ctx)?;
            memory.grow(128 + 16 * mass.words())?;
            endings.push((effect, mass));
        }
    }
    Ok(endings)
}
