//! What holds of a result even if a small share of each state's chances goes to its moves in other ways.

use super::graph::{Graph, Move};
use super::ranges::Ranges;
use super::{Ending, StateId, means};
use crate::context::Context;
use crate::error::Result;
use crate::number::{Float, Total};
use crate::quantity::{Growth, Quantity, Range};

impl Graph {
    /// The range and the growth of the root's result, where that share is at most `doubt`, and
    /// what follows from it is left to chance again within `detour` moves.
    pub(crate) fn bounds(
        &self,
        doubt: Float,
        detour: usize,
        ctx: &Context,
    ) -> Result<(Range, Growth)> {
        let groups = self.groups(ctx)?;
        if self.trap(&groups).is_some() {
            return Ok((Range::ALL, Growth::UNKNOWN));
        }
        let range = match Ranges::new(self, &groups, ctx) {
            Err(error) if error.is_overflow() => Range::ALL,
            ranges => ranges?.of(0),
        };
        let moves = if self.effects.iter().any(|effect| effect.scale.to_f64().abs() > 1.0) {
            Growth::UNKNOWN
        } else if !groups.has_cycle() {
            Growth::at_most(self.state_count() as f64)
        } else if self.has_choices() {
            Growth::UNKNOWN
        } else {
            // Within twice the mean stay, half the runs end, and at most a quarter meet that share.
            let stay = means::longest_stay(&self.counting_moves(ctx)?, &groups, ctx)?;
            let odds = if stay * doubt.to_f64() <= 0.125 {
                8.0 * (stay + detour as f64)
            } else {
                f64::INFINITY
            };
            Growth::tries(Growth::at_most(odds))
        };
        let addends = self.effects.iter().map(|effect| effect.number().growth());
        let largest = addends.fold(Growth::at_most(0.0), Growth::either);
        Ok((range, moves.times(largest.plus(largest))))
    }

    /// The same graph, in which no move is plain.
    fn counting_moves(&self, ctx: &Context) -> Result<Self> {
        let mut graph = self.with_same_masses(ctx)?;
        let effect = graph.effect(Total::ONE, Ending::Number(Quantity::ONE))?;
        for state in 0..self.state_count() as StateId {
            let moves: Vec<_> = self.moves(state).iter().map(|&it| Move { effect, ..it }).collect();
            ctx.tick(50 + 10 * moves.len() as u64)?;
            graph.describe(state, &moves, None)?;
        }
        Ok(graph)
    }
}
