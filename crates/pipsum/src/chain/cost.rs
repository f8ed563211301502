//! The choice between fractions and floats for a pass over a whole graph.

use super::graph::{Graph, OUT};
use super::groups::Groups;
use crate::context::{Context, Cost, Occasion, Precision, arithmetic_in_words};
use crate::error::Result;
use crate::number::{Mass, Weight};
use crate::quantity::Engine;

/// How far the lengths of fractions and the fill of a system can outrun their estimates, and so how
/// many times its allowance exact work gets before floats take over after all.
const MISJUDGED: f64 = 10.0;

/// The nanoseconds that a pass takes for each move.
const FLOAT_MOVE: f64 = 25.0;
const EXACT_MOVE: f64 = 70.0;

/// A job of some passes over a graph.
pub(super) struct Job<'a> {
    pub(super) name: &'a str,
    pub(super) graph: &'a Graph,
    pub(super) groups: &'a Groups,
    pub(super) passes: f64,
    /// All that goes into it is exact.
    pub(super) from_exact: bool,
}

impl Job<'_> {
    /// The result of `exactly`, or `None` if the job is to be done in floats.
    pub(super) fn if_exact<T>(
        &self,
        engine: Engine,
        exactly: impl FnOnce(&Context) -> Result<T>,
    ) -> Result<Option<T>> {
        let Engine { ctx, precision, .. } = engine;
        let mut found = None;
        // Fractions are never the faster way here, so an answer in floats needs no estimate.
        if self.from_exact && precision != Precision::Float {
            let cost = self.exact_cost(ctx)?;
            if precision == Precision::Exact {
                ctx.admit(cost)?;
                found = Some(exactly(ctx)?);
            } else if precision.keeps_exact(Occasion::Once, || cost, || self.float_cost(), ctx) {
                let seconds = MISJUDGED * Occasion::Once.allowance().max(cost.seconds);
                found = ctx.optionally(seconds, exactly)?;
            }
        }
        ctx.explain(|| {
            let (states, arithmetic) =
                (self.groups.order().len(), arithmetic_in_words(found.is_some()));
            format!("{} of a process of {states} states, in {arithmetic}", self.name)
        });
        Ok(found)
    }

    pub(super) fn float_cost(&self) -> Cost {
        Cost::new(self.passes * FLOAT_MOVE * self.graph.move_count() as f64, 0.0)
    }

    /// The denominator gathers those of the moves along the longest path, and the determinant of
    /// every group, which tends to be half as long as the denominators of all its states.
    pub(super) fn exact_cost(&self, ctx: &Context) -> Result<Cost> {
        let Self { graph, groups, .. } = *self;
        let length = |mass: &Mass| match mass {
            Mass::Exact(fraction) => fraction.parts().1.to_float().ln() / 44.0,
            Mass::Float(_) => 0.0,
        };
        let lengths: Vec<_> = graph.masses.list.iter().map(length).collect();
        let (mut depths, _memory) = ctx.allocate_filled(graph.state_count() as u64, 0.0)?;
        ctx.tick(4 * graph.move_count() as u64)?;
        let (mut determinants, mut nanoseconds, mut bytes) = (0.0, 0.0, 0.0);
        for group in groups.iter() {
            let (mut moves, mut own, mut depth) = (0.0, 0.0, 0.0f64);
            for &state in group.states {
                let mut longest = 0.0f64;
                for step in graph.moves(state) {
                    longest = longest.max(lengths[step.mass as usize]);
                    depth = depth.max(if step.to == OUT { 0.0 } else { depths[step.to as usize] });
                }
                moves += graph.moves(state).len() as f64;
                own += longest;
            }
            let states = group.states.len() as f64;
            if states > 1.0 {
                determinants += own / 2.0;
                let words = depth + determinants;
                let steps = 2.0 + words + own / 2.0;
                nanoseconds += steps * (30.0 * moves + states * (120.0 + 6.0 * words));
                bytes = f64::max(bytes, 16.0 * states * steps);
            } else {
                depth += own;
                nanoseconds += moves * 6.0 * (depth + determinants) * (1.0 + own);
            }
            nanoseconds += moves * EXACT_MOVE;
            group.states.iter().for_each(|&state| depths[state as usize] = depth);
        }
        let words = depths[0] + determinants;
        let reducing = graph.effects.len() as f64 * words * (200.0 + 4.0 * words);
        Ok(Cost::new(self.passes * nanoseconds + reducing, bytes))
    }
}
