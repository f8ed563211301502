//! The lowest and highest result of every state, as longest paths (Bellman and Ford).

use std::collections::VecDeque;

use super::StateId;
use super::graph::{Graph, Move};
use super::groups::{Group, Groups, arrivals};
use crate::context::{Context, Reservation};
use crate::error::{Error, Result};
use crate::number::Total;
use crate::quantity::Range;

/// The highest that something is known to get.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Top {
    NotYet,
    /// With whether it gets there, rather than only ever closer.
    At(Total, bool),
    Endless,
}

/// The tops of a result's negative and of the result, so that one rule serves both ends.
type Tops = [Top; 2];

/// The node that last raised another, and through which effect.
type Cause = Option<(usize, u32)>;

/// An unexplored ending counts as zero.
#[derive(Debug)]
pub(super) struct Ranges {
    tops: Vec<Tops>,
    /// By effect: the tops of the addend, the size of the scale, and whether that is negative.
    effects: Vec<(Tops, Total, bool)>,
    /// An end may be missing although there is one, since some figure did not fit.
    pub(super) is_guess: bool,
    _memory: Reservation,
}

fn negative(total: Total) -> Result<Total> {
    Total::ZERO.checked_sub(total).ok_or_else(Error::overflow)
}

impl Ranges {
    pub(super) fn new(graph: &Graph, groups: &Groups, ctx: &Context) -> Result<Self> {
        let (tops, mut memory) =
            ctx.allocate_filled(graph.state_count() as u64, [Top::NotYet; 2])?;
        memory.grow(80 * graph.effects.len() as u64)?;
        let mut ranges = Self { tops, effects: Vec::new(), is_guess: false, _memory: memory };
        for effect in &graph.effects {
            let Range { low, high } = effect.number().range();
            let tops = [low.map(negative).transpose()?, high]
                .map(|top| top.map_or(Top::Endless, |top| Top::At(top, true)));
            let size = effect.scale.max(negative(effect.scale)?);
            ranges.effects.push((tops, size, effect.scale < Total::ZERO));
        }
        let mut meter = ctx.meter();
        for group in groups.iter() {
            for &state in group.states {
                meter.tick(40 * graph.moves(state).len() as u64)?;
                let mut tops = [Top::NotYet; 2];
                for step in graph.moves(state) {
                    for (side, top) in tops.iter_mut().enumerate() {
                        *top = ranges.through(step, side, group)?.max(*top);
                    }
                }
                ranges.tops[state as usize] = tops;
            }
            if group.is_cyclic {
                ranges.spread(graph, group, ctx)?;
            }
        }
        Ok(ranges)
    }

    /// Holds all the results of a state.
    pub(super) fn of(&self, state: StateId) -> Range {
        self.range(state, true)
    }

    /// The same for the root, without an end that results only come ever closer to.
    pub(super) fn extremes(&self) -> Range {
        self.range(0, false)
    }

    fn range(&self, state: StateId, with_limits: bool) -> Range {
        let [low, high] = self.tops[state as usize].map(|top| match top {
            Top::At(total, reached) if reached || with_limits => Some(total),
            _ => None,
        });
        Range { low: low.and_then(|low| negative(low).ok()), high }
    }

    #[inline]
    fn through(&mut self, step: &Move, side: usize, group: Group) -> Result<Top> {
        let (addend, size, turns) = self.effects[step.effect as usize];
        if size == 0 {
            return Ok(addend[side]);
        }
        Ok(match (addend[side], self.tops[step.to as usize][side ^ usize::from(turns)]) {
            (_, Top::NotYet) => Top::NotYet,
            (Top::At(addend, _), Top::At(top, reached)) => {
                match top.checked_mul(size).and_then(|top| top.checked_add(addend)) {
                    Some(top) => Top::At(top, reached),
                    None if !group.is_cyclic && size == 1 => return Err(Error::overflow()),
                    None => {
                        self.is_guess = true;
                        Top::Endless
                    }
                }
            }
            _ => Top::Endless,
        })
    }

    /// Hands every rise on to the states that lead there. A *node* is a state's place and a side.
    fn spread(&mut self, graph: &Graph, group: Group, ctx: &Context) -> Result<()> {
        let rows = group.rows(|state| graph.moves(state), ctx)?;
        let (arrivals, nodes) = (arrivals(&rows, ctx)?, 2 * rows.len());
        let _memory = ctx.reserve(40 * nodes as u64)?;
        let (mut queue, mut queued) = ((0..nodes).collect::<VecDeque<_>>(), vec![true; nodes]);

        let (mut causes, mut rises, mut meter) = (vec![None; nodes], 0, ctx.meter());
        while let Some(node) = queue.pop_front() {
            queued[node] = false;
            let mut raised = Vec::new();
            meter.tick(20 + 30 * arrivals[node / 2].len() as u64)?;
            for &(from, index) in &arrivals[node / 2] {
                let state = group.states[from as usize];
                let step = &graph.moves(state)[index as usize];
                let side = (node % 2) ^ usize::from(self.effects[step.effect as usize].2);
                let top = self.through(step, side, group)?;
                if top > self.tops[state as usize][side] {
                    self.tops[state as usize][side] = top;
                    causes[2 * from as usize + side] =
                        (top != Top::Endless).then_some((node, step.effect));
                    raised.push(2 * from as usize + side);
                }
            }
            rises += raised.len();
            if rises >= nodes {
                rises = 0;
                // Whatever has raised itself will do so again and again.
                for node in on_cycles(&causes) {
                    let limit = self.limit(node, &causes);
                    self.is_guess |= limit.is_none();
                    let top = &mut self.tops[group.states[node / 2] as usize][node % 2];
                    *top = limit.unwrap_or(Top::Endless).max(*top);
                    causes[node] = None;
                    raised.push(node);
                }
            }
            queue.extend(
                raised.into_iter().filter(|&node| !std::mem::replace(&mut queued[node], true)),
            );
        }
        Ok(())
    }

    /// Where going round a cycle leads: `x = offset + scale * x` has the limit `offset / (1 - scale)`
    /// if the scale is below 1. `None` if a figure does not fit.
    fn limit(&self, start: usize, causes: &[Cause]) -> Option<Top> {
        let (mut scale, mut offset, mut node) = (Total::ONE, Some(Total::ZERO), start);
        loop {
            let (next, effect) = causes[node]?;
            let (addend, size, _) = self.effects[effect as usize];
            let Top::At(addend, _) = addend[node % 2] else { return Some(Top::Endless) };
            offset = offset.and_then(|offset| offset.checked_add(scale.checked_mul(addend)?));
            (scale, node) = (scale.checked_mul(size)?, next);
            if node == start {
                break;
            }
        }
        if scale >= Total::ONE {
            return Some(Top::Endless);
        }
        Some(Top::At(offset?.checked_div(Total::ONE.checked_sub(scale)?)?, false))
    }
}

/// A node of each cycle.
fn on_cycles(causes: &[Cause]) -> Vec<usize> {
    let (mut walks, mut found) = (vec![usize::MAX; causes.len()], Vec::new());
    for start in 0..causes.len() {
        let mut at = Some(start);
        while let Some(node) = at.filter(|&node| walks[node] == usize::MAX) {
            walks[node] = start;
            at = causes[node].map(|(next, _)| next);
        }
        found.extend(at.filter(|&node| walks[node] == start));
    }
    found
}
