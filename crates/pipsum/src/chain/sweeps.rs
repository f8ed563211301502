//! Listing the result of any process, from the listings of the states that each leads to.
//!
//! In a cycle every state starts as one leftover over its range, and each sweep turns more of that
//! into rows. So these rows may be only bounds, where those of a ladder are exact.

use std::rc::Rc;

use super::StateId;
use super::graph::{Graph, OUT, UNEXPLORED};
use super::groups::Groups;
use crate::context::{Cost, Occasion};
use crate::error::Result;
use crate::number::Mass;
use crate::quantity::{Engine, Listing, Range, lazy, list};

/// Scales can multiply the rows at every sweep, so sweeps stop at this many for each unit of reach.
const ROWS_PER_REACH: u64 = 256;

/// `range` holds the results of a state.
pub(super) fn listing(
    graph: &Graph,
    groups: &Groups,
    range: impl Fn(StateId) -> Range,
    engine: Engine,
) -> Result<Listing> {
    let (ctx, count) = (engine.ctx, graph.state_count() as u64);
    let (mut listings, mut memory) = ctx.allocate_filled(count, None::<Rc<Listing>>)?;
    memory.grow(256 * count)?;
    let targets = |state| graph.moves(state).iter().map(|step| step.to).filter(|&to| to != OUT);
    // A listing is let go once every move to it has been followed.
    let mut uses = vec![0u32; listings.len()];
    groups.order().iter().flat_map(|&state| targets(state)).for_each(|to| uses[to as usize] += 1);
    uses[0] += 1;
    for group in groups.iter() {
        let sweeps = if group.is_cyclic { engine.reach.max(1) } else { 1 };
        for &state in group.states {
            listings[state as usize] = Some(Rc::new(lazy::unlisted(range(state))));
        }
        'sweeps: for _ in 0..sweeps {
            let mut rows = 0;
            for &state in group.states {
                match of_state(graph, state, &listings, sweeps, engine) {
                    Err(error) if error.is_overflow() && group.is_cyclic => break 'sweeps,
                    listing => {
                        let listing = listings[state as usize].insert(Rc::new(listing?));
                        rows = rows.max(listing.table.len() as u64);
                    }
                }
            }
            if rows > ROWS_PER_REACH.saturating_mul(engine.reach) {
                break;
            }
        }
        for to in group.states.iter().flat_map(|&state| targets(state)) {
            uses[to as usize] -= 1;
            listings[to as usize].take_if(|_| uses[to as usize] == 0);
        }
    }
    Ok(listings.swap_remove(0).map_or_else(|| lazy::unlisted(Range::ALL), Rc::unwrap_or_clone))
}

fn of_state(
    graph: &Graph,
    state: StateId,
    listings: &[Option<Rc<Listing>>],
    sweeps: u64,
    engine: Engine,
) -> Result<Listing> {
    let mut parts = Vec::new();
    for step in graph.moves(state) {
        engine.ctx.tick(1500)?;
        let effect = &graph.effects[step.effect as usize];
        let listing = match listings.get(step.to as usize) {
            Some(Some(next)) if effect.scale != 0 => {
                Rc::new(lazy::scaled_plus(engine, next, effect.scale, &effect.number())?)
            }
            _ if step.effect == UNEXPLORED => Rc::new(lazy::unlisted(Range::ALL)),
            _ => list::remembered(engine, &effect.number())?,
        };
        parts.push((graph.masses.list[step.mass as usize].clone(), listing));
    }
    let mut mixed = lazy::mixed(engine, &parts)?;
    let longest = mixed.leftovers.iter().map(|leftover| leftover.mass.words()).max();
    let words = mixed.table.words().max(longest.unwrap_or(1)) as f64;
    let rows = (mixed.table.len() + 1) as f64 * parts.len() as f64 * sweeps as f64;
    let costs = [40.0 + 10.0 * words, 20.0].map(|row| Cost::new(rows * row, 0.0));
    let occasion = Occasion::Looped { bits: 64.0 * words };
    if !engine.precision.keeps_exact(occasion, || costs[0], || costs[1], engine.ctx) {
        mixed.table = mixed.table.to_float(engine.ctx)?;
        for leftover in &mut mixed.leftovers {
            leftover.mass = Mass::Float(leftover.mass.to_float());
        }
    }
    Ok(mixed)
}
