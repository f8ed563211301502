//! The likeliest totals of a smooth sum, by branch and bound.

use super::ball::Ball;
use super::series::PowerSeries;
use super::survey::Serves;
use super::{FINEST, FloatSolver};
use crate::context::Context;
use crate::error::Result;
use crate::number::Float;

/// Every total that may be the likeliest, in rising order; all others are proven less likely.
/// `None` if that takes more than about `work` nanoseconds. The series' target is its mean.
///
/// If no second difference passes `c`, nothing between two totals `w` apart is more than `c w² / 8`
/// above the likelier of them.
pub(crate) fn likeliest(
    series: &PowerSeries,
    work: f64,
    ctx: &Context,
) -> Result<Option<Vec<i128>>> {
    const MOST_INTERVALS: usize = 2000;
    let mut solver = FloatSolver::new(work, ctx);
    let rule = solver.spectrum(series, &series.untilted(), Serves::Bulk, FINEST, work / 100.0)?;
    let Some(rule) = rule else { return Ok(None) };
    let curvature = rule.curvature() / Float::new(8.0);
    let point = |total: i128| Ok(rule.coefficient(total, ctx)?.map(|chance| (total, chance)));
    let (low, high) = rule.bulk();
    let (Some(low), Some(high)) = (point(low)?, point(high)?) else { return Ok(None) };
    let mut best = low.1.clone();
    let raise = |best: &mut Ball, chance: &Ball| {
        if (chance - best).sign().is_some_and(|sign| sign.is_gt()) {
            *best = chance.clone();
        }
    };
    raise(&mut best, &high.1);
    let may_reach = |chance: &Ball, best: &Ball| !(chance - best).sign().is_some_and(|s| s.is_lt());

    let (mut intervals, mut ends) = (vec![(low, high)], Vec::new());
    while !intervals.is_empty() {
        let mut halves = Vec::new();
        for (low, high) in intervals {
            if high.0 - low.0 <= 1 {
                ends.extend([low, high]);
                continue;
            }
            let Some(middle) = point(low.0.midpoint(high.0))? else { return Ok(None) };
            raise(&mut best, &middle.1);
            halves.extend([(low, middle.clone()), (middle, high)]);
            if !solver.spend(rule.point_work())? || halves.len() + ends.len() > MOST_INTERVALS {
                return Ok(None);
            }
        }
        halves.retain(|(low, high)| {
            let bulge = Ball::from(curvature * Float::new(((high.0 - low.0) as f64).powi(2)));
            may_reach(&(&low.1 + &bulge), &best) || may_reach(&(&high.1 + &bulge), &best)
        });
        intervals = halves;
    }
    let ends = ends.iter().filter(|end| may_reach(&end.1, &best));
    let mut totals: Vec<_> = ends.map(|end| end.0).collect();
    totals.sort();
    totals.dedup();
    Ok(Some(totals))
}
