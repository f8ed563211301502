//! What the dice that are left add to the total.

use super::Dealer;
use super::hand::{Bunch, Count, Hand, Worth};
use crate::error::{Error, Result};
use crate::model::{Condition, End, Points, Score, Test};
use crate::number::{Mass, Total};
use crate::quantity::{Growth, Range, Value};

impl Dealer<'_> {
    /// The points of one die.
    pub(super) fn points(&self, face: &Value, worth: Worth) -> Result<Value> {
        let engine = self.engine;
        let worth_of = |face: Value| match worth {
            Worth::FacePlus(offset) => engine.shifted(face, offset),
            Worth::Fixed(worth) => Ok(Value::Fixed(worth)),
        };
        let Score::Each { bonus, rules, otherwise } = self.score else {
            return worth_of(face.clone());
        };
        let tests: Vec<&Test> = rules.iter().map(|(test, _)| test).collect();
        let mut parts = Vec::new();
        for ((mass, piece), sample) in self.pieces(face, &tests, *bonus)? {
            let Some(sample) = sample else {
                parts.push((
                    mass,
                    engine.unknown(self.range_of_points(), Growth::UNKNOWN, &[&piece])?,
                ));
                continue;
            };
            let sample = sample.checked_add(*bonus).ok_or_else(Error::overflow)?;
            let rule = rules.iter().find(|(test, _)| test.passes(sample));
            let points = match rule.map_or(otherwise, |(_, points)| points) {
                Points::Zero => Value::ZERO,
                Points::One => Value::ONE,
                Points::MinusOne => Value::from(-1),
                Points::Worth => engine.shifted(worth_of(piece)?, *bonus)?,
                Points::MinusFace => engine.negated(engine.shifted(piece, *bonus)?)?,
            };
            parts.push((mass, points));
        }
        engine.mixture(parts)
    }

    /// Holds the points of any one die.
    fn range_of_points(&self) -> Range {
        let Score::Each { rules, otherwise, .. } = self.score else { return self.range };
        let range = |points: &Points| match points {
            Points::Zero => Range::new(0, 0),
            Points::One => Range::new(1, 1),
            Points::MinusOne => Range::new(-1, -1),
            Points::Worth | Points::MinusFace => self.range,
        };
        rules.iter().map(|(_, points)| range(points)).fold(range(otherwise), Range::hull)
    }

    /// The end of the ranking where the most points are, if ranking the dice by their points
    /// comes to the same as ranking them by face.
    pub(super) fn scoring_order(&self, bunches: &[Bunch]) -> Option<End> {
        if bunches.iter().any(|bunch| bunch.worth != Worth::FACE) {
            return None;
        }
        let Score::Each { bonus, rules, .. } = self.score else { return Some(End::High) };
        if bunches.iter().any(|bunch| bunch.face.unit() != Some(1)) {
            return None;
        }
        // The points change course only at the tests, so a few faces around each show the order.
        let range = bunches.iter().map(|bunch| bunch.face.range()).reduce(Range::hull)?;
        let mut turns: Vec<_> =
            [range.low, range.high].into_iter().flatten().map(Total::floor).collect();
        for condition in rules.iter().flat_map(|(test, _)| &test.0) {
            let Condition::Compare(_, level) = condition else { return None };
            turns.push(level.checked_sub(*bonus)?.floor());
        }
        let near =
            turns.iter().flat_map(|turn| (-2..=2).map(|by| Total::from(turn.saturating_add(by))));
        let mut faces: Vec<_> =
            near.filter(|&face| range.span().covers(Range::point(face))).collect();
        faces.sort_unstable();
        let points = faces.into_iter().map(|face| self.score.points(face, face).ok());
        let points: Vec<_> = points.collect::<Option<_>>()?;
        let falling = || points.is_sorted_by(|a, b| a >= b).then_some(End::Low);
        points.is_sorted().then_some(End::High).or_else(falling)
    }

    /// How many faces appear at least twice.
    pub(super) fn matches(&self, hand: Hand) -> Result<Value> {
        let sized = self.each_bunch(&hand, |bunch| match &bunch.count {
            // Past the second, more dice of one face make no difference.
            Count::Chained(_) if bunch.face.fixed().is_some() => {
                let mut hands = self.shorter_than(bunch, 2)?;
                let any = super::hand::Class { hit: &Mass::ONE, miss: &Mass::ZERO };
                let (_, more) = bunch.count.fewer_than(2, any, self.engine)?;
                hands.push(Hand::new(more, [bunch.with(2, &bunch.face)]));
                Ok(hands)
            }
            _ => self.unchain(bunch),
        })?;
        let listed =
            self.advance(sized, |hand| self.each_bunch(hand, |bunch| self.within_reach(bunch)))?;
        self.each_hand(listed, |hand| {
            let dice = hand.bunches.iter().map(|bunch| (bunch.size().unwrap_or(0), &bunch.face));
            self.engine.matches(&dice.collect::<Vec<_>>())
        })
    }
}
