//! Quantiles and target numbers, by a search on tails in which every comparison is certain.

use std::cmp::Ordering;

use dashu_ratio::RBig;

use super::chance::{Estimate, approximate, first_possible};
use crate::context::Context;
use crate::error::Result;
use crate::number::{Float, Fraction, Probe, first_reached};
use crate::sum::costs::is_cheap;
use crate::sum::exact::ExactPlan;
use crate::sum::float::ball::Ball;
use crate::sum::float::series::PowerSeries;
use crate::sum::float::{Aim, FINEST, FloatSolver, LEAST_PATIENCE, USUAL};
use crate::sum::moments::moments_of;
use crate::sum::pile::Pile;

/// The seconds for an exact table that is quicker than a dozen separate tails.
const TABLE_FOR_SEARCH: f64 = 2e-3;

/// Gives up (`None`) where one comparison takes more than `seconds`, or the dice are too rounded for it.
pub(super) struct TailSearch<'a> {
    pub(super) pile: &'a Pile,
    pub(super) level: &'a Fraction,
    pub(super) seconds: f64,
    pub(super) ctx: &'a Context,
}

impl TailSearch<'_> {
    /// The first place by which the chance adds up to the level.
    pub(super) fn run(&self) -> Result<Option<i128>> {
        let Self { pile, level, ctx, .. } = *self;
        if *level == Fraction::ZERO || *level == Fraction::ONE {
            return Ok(Some(if *level == Fraction::ZERO { 0 } else { pile.span }));
        }
        if *level == level.complement() && pile.is_symmetric()? {
            // The median is the last possible total up to the middle, whatever the chances are.
            pile.explain(ctx, || "median by symmetry".into());
            let middle = pile.span - pile.span / 2;
            let first = if pile.is_gapless() {
                Some(middle)
            } else {
                first_possible(pile, middle, pile.span, self.seconds, ctx)?
            };
            return Ok(first.map(|first| pile.span - first));
        }
        if is_cheap(pile.table_cost(true), TABLE_FOR_SEARCH, ctx) {
            pile.table(true, ctx)?;
        }
        let (below, above) = self.bracket()?;
        first_reached(Some(below), Some(above), |place| self.probe(place))
    }

    /// A total short of the level and one that reaches it, by Cantelli's inequality.
    fn bracket(&self) -> Result<(i128, i128)> {
        let (mean, variance) = moments_of(&self.pile.groups, self.ctx)?;
        let odds = (self.level.magnitude() / self.level.complement().magnitude()).to_f64();
        let (centre, variance) =
            (i128::try_from(mean.floor()).unwrap_or(0), variance.to_f64().value());
        // The moments of dice in floats are rounded.
        let rounding = if self.pile.is_exact() { 0 } else { self.pile.span >> 40 };
        let reach = |odds: f64| {
            (1.01 * (variance.max(1e-300) * odds).sqrt()).min(1e30) as i128 + 3 + rounding
        };
        Ok(((centre - reach(1.0 / odds)).max(-1), (centre + reach(odds)).min(self.pile.span)))
    }

    fn probe(&self, place: i128) -> Result<Option<Probe>> {
        let Self { pile, seconds, ctx, .. } = *self;
        // A level near 1 is told from its neighbours by the upper tail.
        let complement = self.level.complement();
        let upper = *self.level > complement;
        let (tail, level) = if upper {
            (pile.between(place + 1, pile.span), &complement)
        } else {
            (pile.between(0, place), self.level)
        };
        let (plan, wanted) = (ExactPlan::at_a_glance(tail, ctx)?, Ball::from(level));
        let probe = |order: Ordering, size: f64| {
            let reaches = if upper { order.is_le() } else { order.is_ge() };
            Ok(Some(Probe { reaches, distance: size }))
        };
        for relative in [USUAL, FINEST] {
            let (near, order) = match approximate(&plan, relative, seconds, ctx)? {
                Some(Estimate::Exact(chance)) => (Ball::from(&chance), Some(chance.cmp(level))),
                Some(Estimate::Near(near)) => (near.clone(), (&near - &wanted).sign()),
                None => break,
            };
            let gap = (&near - &wanted).magnitude()
                / near.magnitude().min(wanted.magnitude()).max(wanted.error());
            let size =
                if gap < Float::ONE { gap.to_f64().ln_1p() } else { (gap + Float::ONE).ln() };
            match order {
                // The faces of a die in floats are rounded, which no method can undo.
                _ if !pile.is_exact() && size < Float::TOO_CLOSE => return Ok(None),
                Some(order) => return probe(order, size),
                None => {}
            }
        }
        if !pile.is_exact() {
            return Ok(None);
        }
        if let Some(order) = self.on_slope(place)? {
            return probe(if upper { order.reverse() } else { order }, 0.0);
        }
        let plan = ExactPlan::new(tail, ctx)?;
        if is_cheap(plan.cost, seconds, ctx) {
            probe(plan.run(ctx)?.cmp(level), 0.0)
        } else {
            Ok(None)
        }
    }

    /// Where one die of `s` sides dwarfs the rest `R`, the tail can miss the level by next to
    /// nothing: `s P(T <= t) = t + 1 - E R + E (R - t - 1)⁺ - E (t + 1 - s - R)⁺`. If the first part
    /// hits the level, the two small ones decide.
    fn on_slope(&self, place: i128) -> Result<Option<Ordering>> {
        let Some((sides, others)) = self.pile.without_widest() else { return Ok(None) };
        let line =
            (RBig::from(place + 1) - moments_of(&others.groups, self.ctx)?.0) / RBig::from(sides);
        if Fraction::from_ratio(line) != *self.level {
            return Ok(None);
        }
        let excess = |dice: &Pile, target: i128| {
            let aim = Aim { relative: USUAL, slack: Float::ZERO, patience: 64.0 * LEAST_PATIENCE };
            let series = PowerSeries { poles: 2, target, ..dice.series(self.ctx)?.clone() };
            FloatSolver::new(64.0 * aim.patience, self.ctx).coefficient(series, aim)
        };
        let (above, below) =
            (excess(others.mirror()?, others.span - place - 2)?, excess(&others, place - sides)?);
        Ok(above.zip(below).and_then(|(above, below)| (&above - &below).sign()))
    }
}
