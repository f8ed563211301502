//! Quantiles and target numbers, by a search on tails in which every comparison is certain.

use std::cmp::Ordering;

use dashu_ratio::RBig;

use super::ball::Ball;
use super::float::series::Series;
use super::float::{Aim, FINEST, Solver, USUAL};
use super::moments::moments_of;
use super::pile::Pile;
use crate::answer::Threshold;
use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::number::{Float, Fraction};
use crate::sum::Sum;
use crate::sum::plan::query::exact::ExactPlan;
use crate::sum::plan::query::float::LEAST_PATIENCE;
use crate::sum::plan::query::{CHEAP_TABLE, OPTIONAL, Value, approximate, is_cheap};

impl Sum {
    /// The smallest total `t` with `P(total <= t) >= level`.
    pub(crate) fn quantile(
        &self,
        level: &Fraction,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Threshold> {
        let (pile, grid) = self.pile();
        let place = pile.threshold(level, precision, ctx)?;
        let chance = pile.between(0, place).chance(precision, ctx)?;
        Ok(Threshold { total: grid.total(place).into(), chance })
    }

    /// The highest total `t` with `P(total >= t) >= level`.
    pub(crate) fn target(
        &self,
        level: &Fraction,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Threshold> {
        let (pile, grid) = self.pile();
        let mirror = pile.mirror()?;
        let place = mirror.threshold(level, precision, ctx)?;
        let chance = mirror.between(0, place).chance(precision, ctx)?;
        Ok(Threshold { total: grid.total(pile.span - place).into(), chance })
    }

    pub(super) fn median_if_quick(&self, ctx: &Context) -> Result<Option<i64>> {
        let (pile, grid) = self.pile();
        let search = Search {
            pile: &pile,
            level: &Fraction::reduced(1, 2u8.into()),
            seconds: OPTIONAL / 8.0,
            ctx,
        };
        Ok(search.run()?.map(|place| grid.total(place)))
    }
}

impl Pile {
    fn threshold(&self, level: &Fraction, precision: Precision, ctx: &Context) -> Result<i128> {
        if level.is_negative() || *level > Fraction::ONE {
            return Err(Error::input("the chance must be from 0 to 1")
                .with_help("write it like 0.65, 65% or 13/20"));
        }
        if precision == Precision::Exact {
            self.require_exact()?;
        }
        Search { pile: self, level, seconds: f64::INFINITY, ctx }.run()?.ok_or_else(|| {
            Error::limit("no method tells within the limits at which total this chance is reached")
                .with_help("try a slightly different chance, or raise the limits")
        })
    }
}

/// Gives up (`None`) where one comparison takes more than `seconds`.
struct Search<'a> {
    pile: &'a Pile,
    level: &'a Fraction,
    seconds: f64,
    ctx: &'a Context,
}

/// A total whose tail was compared with the level.
#[derive(Debug, Clone, Copy)]
struct Probe {
    place: i128,
    reaches: bool,
    /// The logarithm of the ratio of the two, to steer by.
    distance: f64,
}

impl Search<'_> {
    fn run(&self) -> Result<Option<i128>> {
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
                pile.first_possible(middle, pile.span, self.seconds, ctx)?
            };
            return Ok(first.map(|first| pile.span - first));
        }
        if is_cheap(pile.table_cost(true), CHEAP_TABLE / 10.0, ctx) {
            pile.table(true, ctx)?;
        }
        let (below, above) = self.bracket()?;
        let end = |place, reaches| Probe { place, reaches, distance: f64::NAN };
        let mut ends = [end(below, false), end(above, true)];
        let (mut last_side, mut widths) = (None, [i128::MAX; 3]);
        loop {
            let [low, high] = ends;
            let width = high.place - low.place;
            if width <= 1 {
                return Ok(Some(high.place));
            }
            // False position, Illinois style; but halve if three steps have not done as much.
            let share = low.distance / (low.distance - high.distance);
            let step = if share.is_finite() && width <= widths[0] / 2 {
                (share * width as f64) as i128
            } else {
                width / 2
            };
            widths = [widths[1], widths[2], width];
            let Some(probe) = self.probe(low.place + step.clamp(1, width - 1))? else {
                return Ok(None);
            };
            let side = usize::from(probe.reaches);
            if last_side.replace(side) == Some(side) {
                ends[1 - side].distance /= 2.0;
            }
            ends[side] = probe;
        }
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
            Ok(Some(Probe { place, reaches, distance: if reaches { size } else { -size } }))
        };
        for relative in [USUAL, FINEST] {
            let (near, order) = match approximate(&plan, relative, seconds, ctx)? {
                Some(Value::Exact(chance)) => (Ball::from(&chance), Some(chance.cmp(level))),
                Some(Value::Near(near)) => (near.clone(), (&near - &wanted).sign()),
                None => break,
            };
            let gap = (&near - &wanted).magnitude()
                / near.magnitude().min(wanted.magnitude()).max(wanted.error());
            let size =
                if gap < Float::ONE { gap.to_f64().ln_1p() } else { (gap + Float::ONE).ln() };
            match order {
                // The faces of a die in floats are rounded, so a near miss may be a hit.
                _ if !pile.is_exact() && size < 1e-14 => return probe(Ordering::Equal, 0.0),
                Some(order) => return probe(order, size),
                None if !pile.is_exact() => return probe(Ordering::Equal, 0.0),
                None => {}
            }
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
            let series = Series { poles: 2, target, ..dice.series(self.ctx)?.clone() };
            Solver::new(64.0 * aim.patience, self.ctx).coefficient(series, aim)
        };
        let (above, below) =
            (excess(others.mirror()?, others.span - place - 2)?, excess(&others, place - sides)?);
        Ok(above.zip(below).and_then(|(above, below)| (&above - &below).sign()))
    }
}
