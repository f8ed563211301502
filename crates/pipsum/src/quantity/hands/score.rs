//! What the dice that are left add to the total.

use super::hand::{Amount, Batch, Class, Hand, Worth};
use super::{PoolRun, cases, divide, keep, split};
use crate::error::{Error, Result};
use crate::model::{Condition, End, Points, Score, Test};
use crate::number::Total;
use crate::quantity::{Growth, Quantity, Range, compound, linear, list, node};

/// The points of one die.
pub(super) fn points_of(run: &PoolRun, face: &Quantity, worth: Worth) -> Result<Quantity> {
    let engine = run.engine;
    let worth_of = |face: Quantity| match worth {
        Worth::FacePlus(offset) => linear::shifted(engine, face, offset),
        Worth::Fixed(worth) => Ok(Quantity::Fixed(worth)),
    };
    let Score::Each { bonus, rules, otherwise } = run.score else {
        return worth_of(face.clone());
    };
    let tests: Vec<&Test> = rules.iter().map(|(test, _)| test).collect();
    let mut parts = Vec::new();
    for ((mass, piece), sample) in divide::pieces_of(run, face, &tests, *bonus)? {
        let Some(sample) = sample else {
            parts.push((mass, node::unknown(engine, range_of_points(run), Growth::UNKNOWN)?));
            continue;
        };
        let sample = sample.checked_add(*bonus).ok_or_else(Error::overflow)?;
        let rule = rules.iter().find(|(test, _)| test.passes(sample));
        let points = match rule.map_or(otherwise, |(_, points)| points) {
            Points::Zero => Quantity::ZERO,
            Points::One => Quantity::ONE,
            Points::MinusOne => Quantity::from(-1),
            Points::Worth => linear::shifted(engine, worth_of(piece)?, *bonus)?,
            Points::MinusFace => linear::negated(engine, linear::shifted(engine, piece, *bonus)?)?,
        };
        parts.push((mass, points));
    }
    compound::mixture(engine, parts)
}

/// Holds the points of any one die.
fn range_of_points(run: &PoolRun) -> Range {
    let Score::Each { rules, otherwise, .. } = run.score else { return run.range };
    let range = |points: &Points| match points {
        Points::Zero => Range::new(0, 0),
        Points::One => Range::new(1, 1),
        Points::MinusOne => Range::new(-1, -1),
        Points::Worth | Points::MinusFace => run.range,
    };
    rules.iter().map(|(_, points)| range(points)).fold(range(otherwise), Range::hull)
}

/// The end of the ranking where the most points are, if ranking the dice by their points
/// comes to the same as ranking them by face.
pub(super) fn scoring_order(run: &PoolRun, batches: &[Batch]) -> Option<End> {
    if batches.iter().any(|batch| batch.worth != Worth::FACE) {
        return None;
    }
    let Score::Each { bonus, rules, .. } = run.score else { return Some(End::High) };
    if batches.iter().any(|batch| batch.face.unit() != Some(1)) {
        return None;
    }
    // The points change course only at the tests, so a few faces around each show the order.
    let range = batches.iter().map(|batch| batch.face.range()).reduce(Range::hull)?;
    let mut turns: Vec<_> =
        [range.low, range.high].into_iter().flatten().map(Total::floor).collect();
    for condition in rules.iter().flat_map(|(test, _)| &test.0) {
        let Condition::Compare(_, level) = condition else { return None };
        turns.push(level.checked_sub(*bonus)?.floor());
    }
    let near =
        turns.iter().flat_map(|turn| (-2..=2).map(|by| Total::from(turn.saturating_add(by))));
    let mut faces: Vec<_> =
        near.filter(|&face| range.interval().covers(Range::point(face))).collect();
    faces.sort_unstable();
    let points = faces.into_iter().map(|face| run.score.points(face, face).ok());
    let points: Vec<_> = points.collect::<Option<_>>()?;
    let falling = || points.is_sorted_by(|a, b| a >= b).then_some(End::Low);
    points.is_sorted().then_some(End::High).or_else(falling)
}

/// How many faces appear at least twice.
pub(super) fn count_matches(run: &PoolRun, hand: Hand) -> Result<Quantity> {
    let sized = cases::each_batch(run, &hand, |batch| match &batch.count {
        // Past the second, more dice of one face make no difference.
        Amount::Chained(_) if batch.face.fixed().is_some() => {
            let mut hands = keep::shorter_than(run, batch, 2)?;
            let (_, more) = batch.count.fewer_than(2, Class::ANY, run.engine)?;
            hands.push(Hand::new(more, [batch.with(2, &batch.face)]));
            Ok(hands)
        }
        _ => divide::unchain(run, batch),
    })?;
    cases::each_hand(run, split::all_within_reach(run, sized)?, |hand| {
        let dice = hand.batches.iter().map(|batch| (batch.size().unwrap_or(0), &batch.face));
        list::matches(run.engine, &dice.collect::<Vec<_>>())
    })
}
