//! What a number that is carried forwards has come to at each ending.
//!
//! Here a move's effect is on a *tally*, which becomes `scale * tally + addend`. Seen from an ending,
//! the way there is a process too: with `v` the mean visits to each state, it goes back from `t` along
//! a move of chance `p` from `s` with the chance `v(s) p / v(t)`. Its result is the tally.

use super::algebra::{Arithmetic, Exact, Rounded};
use super::cost::Job;
use super::forward::push_visiting;
use super::graph::{Graph, Move, OUT, PLAIN};
use super::groups::Groups;
use super::{Ending, StateId};
use crate::context::Context;
use crate::error::Result;
use crate::number::{Mass, Total};
use crate::quantity::{Engine, Quantity, compound};

/// Each ending that reads the tally has a graph of its own. Together they may have this many moves.
const MOST_MOVES: usize = 2_000_000;

pub(crate) enum Tallies {
    /// Each ending with its chance, and the tally there if it is read.
    Found(Vec<(Mass, Ending, Quantity)>),
    NeverEnds(StateId),
    /// The tally has an end wherever that was asked, or too many endings read it.
    Needless,
}

/// The moves into one state or ending: where each comes from, how often it is made, and its effect.
type Arrivals = Vec<(StateId, Mass, u32)>;

impl Graph {
    /// For a graph without choices. `sides` says whether it matters if the tally falls without end, and
    /// if it rises so.
    pub(crate) fn tallies(
        &self,
        start: Total,
        sides: [bool; 2],
        is_read: &dyn Fn(&Ending) -> bool,
        engine: Engine,
    ) -> Result<Tallies> {
        let (ctx, groups) = (engine.ctx, &self.groups(engine.ctx)?);
        let readers = self.effects.iter().filter(|effect| is_read(&effect.addend)).count();
        if !self.is_endless(groups, sides) || readers * self.move_count() > MOST_MOVES {
            return Ok(Tallies::Needless);
        } else if let Some(state) = self.trap(groups) {
            return Ok(Tallies::NeverEnds(state));
        }
        let from_exact = self.masses.are_exact();
        let job = Job { name: "the visits", graph: self, groups, passes: 2.0, from_exact };
        let visits = match job.if_exact(engine, |ctx| self.visits(groups, Exact::new(ctx)?, ctx))? {
            Some(exact) => exact,
            None => self.visits(groups, Rounded::default(), ctx)?,
        };
        let (mut into_states, mut into_endings) =
            (vec![Arrivals::new(); visits.len()], vec![Arrivals::new(); self.effects.len()]);
        let mut memory = ctx.reserve(0)?;
        for (from, visits) in (0..).zip(&visits) {
            for step in self.moves(from) {
                let flow = visits.times(&self.masses.list[step.mass as usize]);
                ctx.tick(flow.work())?;
                memory.grow(128 + 32 * flow.words())?;
                match step.to {
                    OUT => into_endings[step.effect as usize].push((from, flow, PLAIN)),
                    to => into_states[to as usize].push((from, flow, step.effect)),
                }
            }
        }
        let mut found = Vec::new();
        for (effect, last) in self.effects.iter().zip(&into_endings).filter(|it| !it.1.is_empty()) {
            let tally = match is_read(&effect.addend) {
                true => self.backwards(last, &into_states, start, engine)?,
                false => Quantity::ZERO,
            };
            found.push((Mass::total(last.iter().map(|it| &it.1)), effect.addend.clone(), tally));
        }
        Ok(Tallies::Found(found))
    }

    /// Whether some move adds an endless roll towards one of these sides, or some cycle adds anything.
    fn is_endless(&self, groups: &Groups, [falls, rises]: [bool; 2]) -> bool {
        groups.iter().any(|group| {
            let moves = group.states.iter().flat_map(|&state| self.moves(state));
            moves.filter(|step| step.to != OUT && step.effect != PLAIN).any(|step| {
                let effect = &self.effects[step.effect as usize];
                let (added, repeats) =
                    (effect.number().range(), effect.scale != 0 && group.place(step.to) != OUT);
                repeats && effect.scale != 1
                    || falls && added.low.is_none_or(|low| repeats && low < Total::ZERO)
                    || rises && added.high.is_none_or(|high| repeats && high > Total::ZERO)
            })
        })
    }

    fn visits<A: Arithmetic>(
        &self,
        groups: &Groups,
        arithmetic: A,
        ctx: &Context,
    ) -> Result<Vec<Mass>> {
        let mut all = vec![Mass::ZERO; self.state_count()];
        push_visiting(self, groups, arithmetic, ctx, |arithmetic, state, visits| {
            arithmetic.mass(visits, ctx).map(|visits| all[state as usize] = visits)
        })?;
        Ok(all)
    }

    /// The tally after one of the `last` moves. They are the root here, so each state is one later.
    fn backwards(
        &self,
        last: &Arrivals,
        into_states: &[Arrivals],
        start: Total,
        engine: Engine,
    ) -> Result<Quantity> {
        let mut graph = Self::new(engine.ctx)?;
        let begin = graph.effect(Total::ZERO, Ending::Number(Quantity::Fixed(start)))?;
        for (state, arrivals) in (0..).zip([last].into_iter().chain(into_states)) {
            let starts = (state == 1).then_some(Mass::ONE);
            let all = Mass::total(arrivals.iter().map(|it| &it.1).chain(&starts));
            let mut moves = Vec::new();
            for (from, flow, effect) in arrivals {
                engine.ctx.tick(200 + 3 * all.work())?;
                let own = &self.effects[*effect as usize];
                moves.push(Move {
                    to: if own.scale == 0 { OUT } else { from + 1 },
                    mass: graph.chance(&flow.over(&all))?,
                    effect: graph.effect(own.scale, own.addend.clone())?,
                });
            }
            if let Some(once) = starts {
                moves.push(Move { to: OUT, mass: graph.chance(&once.over(&all))?, effect: begin });
            }
            graph.describe(state, &moves, None)?;
        }
        let groups = graph.groups(engine.ctx)?;
        let number = |(mass, ending)| match ending {
            Ending::Number(number) => (mass, number),
            _ => unreachable!("each way back ends in a number"),
        };
        let parts = super::result(graph, groups, engine)?;
        compound::mixture(engine, parts.into_iter().map(number).collect())
    }
}
