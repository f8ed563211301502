//! Which nodes of the trapezoid rule matter, found by branch and bound around the whole circle.
//!
//! Gappy dice and mixed steps give the characteristic function `φ` further peaks, anywhere. An arc
//! is left out only when an upper bound on `|φ|` over all of it says so, and that bound is added to
//! the error.

use std::ops::RangeInclusive;

use super::circle::Turn;
use super::envelope::Envelope;
use super::series::PowerSeries;
use super::spectrum::node;
use super::tilt::Saddle;
use crate::context::Context;
use crate::error::Result;

/// Bounding one arc of the circle takes as long as this many nodes.
pub(super) const ARC_IN_NODES: u64 = 4;

/// A smooth sum needs some hundred arcs and nodes, and no reduction would help it however long they
/// take. The more kinds of dice there are, the more reductions it takes to get anywhere.
pub(super) fn most_nodes(series: &PowerSeries, patience: f64) -> u64 {
    ((patience / node(series)) as u64).max(800 + 300 * series.dice.len().min(50) as u64)
}

/// The nodes to evaluate, and bounds on all that they leave out.
#[derive(Debug)]
pub(crate) struct Survey {
    /// The circle is cut into `2^bits` parts. Only its upper half is listed.
    pub(super) bits: u32,
    pub(super) runs: Vec<RangeInclusive<u128>>,
    pub(crate) nodes: u64,
    /// The rule adds up totals that are `2^bits` apart, so it serves those with no such twin here.
    pub(super) bulk: (i128, i128),
    /// What aliasing and the nodes left out can add to a tilted chance.
    pub(super) error: f64,
    /// The error in a tilted chance that was aimed for.
    pub(super) allowance: f64,
}

/// The totals that a rule must be good for.
#[derive(Debug, Clone, Copy)]
pub(super) enum Serves {
    Target,
    Bulk,
}

impl Survey {
    /// `None` if more than `most` nodes matter, or finding them takes as long. Also gives the
    /// number of arcs that were.
    pub(super) fn new(
        series: &PowerSeries,
        saddle: &Saddle,
        serves: Serves,
        tolerance: f64,
        most: u64,
        ctx: &Context,
    ) -> Result<(Option<Self>, u64)> {
        let allowance = (tolerance / saddle.breadth()).min(1.0);
        let bulk = series.bulk(saddle, (16.0 / allowance).ln());
        let reach = match serves {
            Serves::Target => (series.target - bulk.0).max(bulk.1 - series.target),
            Serves::Bulk => bulk.1 - bulk.0,
        };
        let bits = reach.max(1).ilog2() + 1;
        let (half, unit) = (1u128 << (bits - 1), 1u128 << (128 - bits));
        let envelope = Envelope::new(series, saddle.theta);
        let share = |first: u128, last: u128| {
            let ln_size = envelope.ln_bound(Turn(first * unit), Turn((last - first) * unit));
            ln_size.exp() * (last - first + 1) as f64 / half as f64
        };
        let matters = |node: u128| node <= half && share(node, node) > allowance / 64.0;
        if matters(u128::from(most) + 1) && matters(u128::from(most) * 7 / 5 + 2) {
            return Ok((None, 2));
        }
        let error = allowance / 4.0;
        let mut survey = Self { bits, runs: Vec::new(), nodes: 0, bulk, error, allowance };
        let (mut arcs, mut dropped, mut visited) = (vec![(1, half)], 0.0, 0);
        let (mut memory, mut run_start) = (ctx.reserve(0)?, 1);
        while let Some((first, last)) = arcs.pop() {
            ctx.tick(ARC_IN_NODES * node(series) as u64)?;
            visited += 1;
            let share = share(first, last);
            if share <= allowance / (32.0 + 4.0 * dropped) {
                survey.error += share;
                (dropped, run_start) = (dropped + 1.0, last + 1);
            } else if last - first < 4 + (first - run_start) / 4 {
                // The longer a run has been, the less it pays to find just where it ends.
                survey.nodes += (last - first + 1) as u64;
                if run_start == first {
                    memory.grow(64)?;
                } else {
                    survey.runs.pop();
                }
                survey.runs.push(run_start..=last);
            } else {
                let middle = first.midpoint(last).min(2 * first + 6);
                arcs.extend([(middle + 1, last), (first, middle)]);
            }
            if survey.nodes.max(ARC_IN_NODES * visited) > most {
                return Ok((None, visited));
            }
        }
        Ok((Some(survey), visited))
    }
}
