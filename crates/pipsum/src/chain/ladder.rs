//! A graph that only adds, recast so that every move climbs by a whole number of levels.
//!
//! With `low` the lowest result of a state, a move from `s` to `t` that adds `a` climbs
//! `a + low(t) - low(s)`, which is never negative (Johnson 1977). A path's climbs add up to its
//! total less the lowest of all. Where only the highest result is finite, all is mirrored.

use std::ops::Range as Span;

use super::graph::{Graph, Masses, Move, OUT, PLAIN, UNEXPLORED};
use super::groups::Groups;
use super::ranges::Ranges;
use super::rows::Rows;
use crate::context::Reservation;
use crate::error::{Error, Result};
use crate::model::End;
use crate::number::{Mass, Total, gcd};
use crate::quantity::{Cut, Engine, Interval, Quantity, Range, list};

/// The node at which the process has ended.
pub(super) const FINISHED: u32 = 0;

/// The node for what is unexplored, or adds more than was listed.
pub(super) const LOST: u32 = 1;

/// The nodes for the states come after those.
const SINKS: u32 = 2;

#[derive(Debug, Clone, Copy)]
pub(super) struct Hop {
    pub(super) to: u32,
    pub(super) mass: u32,
    pub(super) climb: u64,
}

/// The totals that stand for levels.
#[derive(Debug, Clone, Copy)]
pub(super) struct Grid {
    /// The end of the range at level 0.
    pub(super) from: End,
    pub(super) unit: i64,
}

pub(super) struct Ladder {
    /// By node. A hop that does not climb leads to a lower node, and none stays within a cycle.
    pub(super) hops: Rows<Hop>,
    pub(super) masses: Masses,
    /// The groups of nodes that can go round without climbing, in rising order, with their moves.
    pub(super) cycles: Vec<(Span<usize>, Rows<Move>)>,
    pub(super) root: u32,
    pub(super) grid: Grid,
    /// The total of level 0 and the size of a level, both times the unit.
    origin: i128,
    step: u64,
    /// The first level to which an addend that is only partly listed could lead.
    pub(super) horizon: Option<u64>,
    _memory: Reservation,
}

impl Grid {
    fn sign(self) -> i128 {
        if self.from == End::Low { 1 } else { -1 }
    }

    /// How far up a total lies, rounded down.
    fn height(self, total: Total) -> i128 {
        let scaled = self.sign() * i128::from(total.numerator()) * i128::from(self.unit);
        scaled.div_euclid(total.denominator().into())
    }

    fn foot(self, range: Range) -> Result<i128> {
        let end = if self.from == End::Low { range.low } else { range.high };
        end.map(|end| self.height(end)).ok_or_else(Error::overflow)
    }

    /// The heights of an addend with their chances, and whether each is only a bound.
    fn outcomes(self, addend: &Quantity, engine: Engine) -> Result<Vec<(i128, Mass, bool)>> {
        if let Some(total) = addend.fixed() {
            return Ok(vec![(self.height(total), Mass::ONE, false)]);
        }
        let listing = if addend.is_finite() {
            list::remembered(engine.for_parts(), addend)?
        } else {
            let far = self.foot(addend.range())? / i128::from(self.unit) + i128::from(engine.reach);
            let far = Total::ratio(self.sign() * (far + 1), 1).ok_or_else(Error::overflow)?;
            let within = match self.from {
                End::Low => Interval::up_to(Cut::above(far)),
                End::High => Interval::beyond(Cut::below(far)),
            };
            list::across(engine.for_parts(), addend, within)?
        };
        let (mut outcomes, _memory) = engine.ctx.allocate(listing.table.len() as u64 + 1)?;
        for (total, mass) in listing.rows() {
            engine.ctx.tick(mass.work())?;
            outcomes.push((self.height(total), mass, false));
        }
        for leftover in &listing.leftovers {
            let foot = self.foot(leftover.range.within(addend.range()))?;
            outcomes.push((foot, leftover.mass.clone(), true));
        }
        Ok(outcomes)
    }
}

impl Ladder {
    pub(super) fn new(
        graph: &Graph,
        groups: &Groups,
        ranges: &Ranges,
        grid: Grid,
        engine: Engine,
    ) -> Result<Self> {
        let (ctx, count) = (engine.ctx, groups.order().len());
        let (mut masses, mut memory) = (Masses::new(), ctx.reserve(0)?);
        // By a move's mass and effect, its outcomes with the places of their masses.
        let mut known = rustc_hash::FxHashMap::<(u32, u32), Vec<(i128, u32, bool)>>::default();
        let mut hops = Rows::with_room(count, graph.move_count(), ctx)?;
        let (mut step, mut horizon, mut meter) = (0, None::<u64>, ctx.meter());
        for &state in groups.order() {
            let foot = grid.foot(ranges.of(state))?;
            for &Move { to, mass, effect } in graph.moves(state) {
                let outcomes = known.entry((mass, effect)).or_default();
                if outcomes.is_empty() {
                    let addend = graph.effects[effect as usize].number();
                    for (height, share, is_bound) in grid.outcomes(&addend, engine)? {
                        let share = share.times(&graph.masses.list[mass as usize]);
                        meter.tick(share.work())?;
                        memory.grow(64)?;
                        outcomes.push((height, masses.place(&share, &mut memory)?, is_bound));
                    }
                }
                let (node, onward) = match to {
                    OUT => (if effect == UNEXPLORED { LOST } else { FINISHED }, 0),
                    _ => (groups.place(to) + SINKS, grid.foot(ranges.of(to))?),
                };
                meter.tick(60 + 30 * outcomes.len() as u64)?;
                for &(height, mass, is_bound) in &*outcomes {
                    let climb =
                        u64::try_from(height + onward - foot).map_err(|_| Error::overflow())?;
                    if is_bound {
                        horizon = Some(horizon.map_or(climb, |horizon| horizon.min(climb)));
                    }
                    let hop = match is_bound || node == LOST {
                        true => Hop { to: LOST, mass, climb: 0 },
                        false => Hop { to: node, mass, climb },
                    };
                    step = if step == 1 { 1 } else { gcd(step, hop.climb) };
                    hops.push(hop)?;
                }
            }
            hops.end_row()?;
        }
        let step = if horizon.is_some() { 1 } else { step.max(1) };
        hops.items_mut().iter_mut().for_each(|hop| hop.climb /= step);
        let (root, origin) = (groups.place(0) + SINKS, grid.foot(ranges.of(0))?);
        let cycles = Vec::new();
        Self { hops, masses, cycles, root, grid, origin, step, horizon, _memory: memory }
            .sorted(engine)
    }

    /// Numbers the nodes by the hops that do not climb, and sets their cycles apart.
    fn sorted(mut self, engine: Engine) -> Result<Self> {
        let (ctx, count, all) = (engine.ctx, self.hops.len(), self.hops.items().len());
        let level_target =
            |hop: &Hop| hop.to.checked_sub(SINKS).filter(|_| hop.climb == 0).unwrap_or(OUT);
        ctx.tick(20 * all as u64)?;
        let mut flat = Rows::with_room(count, all, ctx)?;
        for hops in self.hops.iter() {
            for hop in hops {
                flat.push(Move { to: level_target(hop), mass: hop.mass, effect: PLAIN })?;
            }
            flat.end_row()?;
        }
        let moves = |state: u32| &flat[state as usize];
        let groups = Groups::new(count, 0..count as u32, moves, ctx)?;
        let renamed =
            |node: u32| node.checked_sub(SINKS).map_or(node, |old| groups.place(old) + SINKS);
        let mut sorted = Rows::with_room(count + SINKS as usize, all, ctx)?;
        (0..SINKS).try_for_each(|_| sorted.end_row())?;
        for group in groups.iter() {
            if group.is_cyclic {
                let nodes = sorted.len()..sorted.len() + group.states.len();
                self.cycles.push((nodes, group.rows(moves, ctx)?));
            }
            for &state in group.states {
                let hops = self.hops[state as usize].iter();
                for hop in hops.filter(|hop| group.place(level_target(hop)) == OUT) {
                    sorted.push(Hop { to: renamed(hop.to), ..*hop })?;
                }
                sorted.end_row()?;
            }
        }
        Ok(Self { hops: sorted, root: renamed(self.root), ..self })
    }

    /// The first level that lies more than `reach` from the end of the range, or past the horizon.
    pub(super) fn level_past(&self, reach: u64) -> u64 {
        let level = (reach.saturating_mul(self.grid.unit as u64) / self.step).saturating_add(1);
        self.horizon.map_or(level, |horizon| horizon.min(level))
    }

    /// The total of a level, times the unit.
    pub(super) fn key(&self, level: u64) -> Result<i64> {
        let height = i128::from(level).checked_mul(self.step.into());
        let key = height.and_then(|height| height.checked_add(self.origin));
        key.and_then(|key| (self.grid.sign() * key).try_into().ok()).ok_or_else(Error::overflow)
    }

    /// The totals from a level on.
    pub(super) fn range_from(&self, level: u64) -> Result<Range> {
        let first = Total::ratio(self.key(level)?.into(), self.grid.unit.into());
        Ok(match self.grid.from {
            End::Low => Range { low: first, high: None },
            End::High => Range { low: None, high: first },
        })
    }
}
