//! The long-run share of each state, in a process that never ends.
//!
//! It ends up in a closed group `C`, which has a *home* `h`. With `a` the chance of getting there,
//! and `v(s)` the mean visits to `s` from one at `h` to the next, the share of `s` is
//! `a v(s) / Σ_C v`, whatever the period. So every move into `C` is sent to `h`, and every move from
//! within to `h` ends the process; then `s` is visited `a v(s)` times, and `h` itself `a` times.

use rustc_hash::FxHashMap;

use super::algebra::{Arithmetic, Exact, Rounded};
use super::cost::Job;
use super::forward::push_visiting;
use super::graph::{Graph, Move, OUT};
use super::groups::Groups;
use super::{Ending, StateId};
use crate::context::Context;
use crate::error::Result;
use crate::number::{Mass, Total};
use crate::quantity::Engine;

impl Graph {
    /// The states whose share is not zero. No move may lead back to the root, or end the process.
    pub(crate) fn long_run(&self, engine: Engine) -> Result<Vec<(StateId, Mass)>> {
        let ctx = engine.ctx;
        let (mut homes, _memory) = ctx.allocate_filled(self.state_count() as u64, OUT)?;
        for group in self.groups(ctx)?.iter().filter(|it| it.is_closed(|state| self.moves(state))) {
            let home = group.states.iter().copied().min().unwrap_or(OUT);
            group.states.iter().for_each(|&state| homes[state as usize] = home);
        }
        let graph = &self.cut_at(&homes, ctx)?;
        let groups = &graph.groups(ctx)?;
        let from_exact = graph.masses.are_exact();
        let job = Job { name: "the long run", graph, groups, passes: 2.0, from_exact };
        match job.if_exact(engine, |ctx| shares(graph, groups, &homes, Exact::new(ctx)?, ctx))? {
            Some(exact) => Ok(exact),
            None => shares(graph, groups, &homes, Rounded::default(), ctx),
        }
    }

    /// `homes` has the home of each state's group, or `OUT` if that is not closed.
    fn cut_at(&self, homes: &[StateId], ctx: &Context) -> Result<Self> {
        let mut cut = self.with_same_masses(ctx)?;
        let effect = cut.effect(Total::ZERO, Ending::Other(0))?;
        for (state, &own) in (0..).zip(homes) {
            let rerouted = |&step: &Move| match homes[step.to as usize] {
                home if own == OUT && home != OUT => Move { to: home, ..step },
                home if home == step.to => Move { to: OUT, effect, ..step },
                _ => step,
            };
            let moves: Vec<_> = self.moves(state).iter().map(rerouted).collect();
            ctx.tick(50 + 10 * moves.len() as u64)?;
            cut.describe(state, &moves, None)?;
        }
        Ok(cut)
    }
}

fn shares<A: Arithmetic>(
    graph: &Graph,
    groups: &Groups,
    homes: &[StateId],
    arithmetic: A,
    ctx: &Context,
) -> Result<Vec<(StateId, Mass)>> {
    let (mut shares, mut memory) = (Vec::new(), ctx.reserve(0)?);
    // By home: its own visits, and those of its whole group.
    let mut sums = FxHashMap::<StateId, (Mass, Mass)>::default();
    push_visiting(graph, groups, arithmetic, ctx, |arithmetic, state, visits| {
        let home = homes[state as usize];
        if home != OUT {
            let visits = arithmetic.mass(visits, ctx)?;
            memory.grow(128 + 32 * visits.words())?;
            // A home comes before the rest of its group.
            let (_, all) = sums.entry(home).or_insert_with(|| (visits.clone(), Mass::ZERO));
            *all = all.plus(&visits);
            ctx.tick(all.work())?;
            shares.push((state, visits));
        }
        Ok(())
    })?;
    let scales: FxHashMap<_, _> =
        sums.iter().map(|(home, (own, all))| (*home, own.over(all))).collect();
    for (state, share) in &mut shares {
        *share = share.times(&scales[&homes[*state as usize]]);
        ctx.tick(share.work())?;
    }
    Ok(shares)
}
