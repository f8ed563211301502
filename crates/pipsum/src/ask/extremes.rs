//! The lowest and the highest total. Each is proved, or is said not to be known.

use std::cell::Cell;

use super::quantile::sides;
use super::{Attempt, VANISHING};
use crate::error::Result;
use crate::model::End;
use crate::number::{Float, Total};
use crate::quantity::{Range, chance, list};
use crate::table::Extreme;

/// The longest reach that is tried only to see rows arrive at their bound.
const LONGEST_REACH: f64 = 1024.0;

fn end_of(range: Range, end: End) -> Option<Total> {
    if end == End::Low { range.low } else { range.high }
}

impl Attempt<'_> {
    /// `None` asks for a longer reach.
    pub(super) fn extreme(&self, end: End) -> Result<Option<Extreme>> {
        match end_of(self.value.range(), end) {
            None if self.value.is_endless(end) => Ok(Some(Extreme::Endless)),
            Some(bound) if self.value.is_tight() => Ok(Some(Extreme::At(bound))),
            Some(bound) if !self.value.is_partial() => self.sought_extreme(end, bound),
            _ => self.listed_extreme(end),
        }
    }

    fn sought_extreme(&self, end: End, bound: Total) -> Result<Option<Extreme>> {
        let is_proved = Cell::new(true);
        let is_possible = |total| {
            let odds =
                chance::of_interval(self.engine.for_parts(), self.value, sides(end, total)[0])?;
            if !odds.sure.is_zero() || odds.slack.is_zero() {
                return Ok(Some(!odds.sure.is_zero()));
            }
            is_proved.set(false);
            Ok((self.thorough && odds.slack.to_float() < Float::new(VANISHING)).then_some(false))
        };
        let found = self.search(end, is_possible)?;
        Ok(found
            .map(|total| if is_proved.get() { Extreme::At(total) } else { Extreme::Within(bound) }))
    }

    /// Of a value that is partly out of reach: a row that lies on the bound of all the rest.
    fn listed_extreme(&self, end: End) -> Result<Option<Extreme>> {
        let listing = list::remembered(self.engine.for_parts(), self.value)?;
        let listed = listing.listed_range().and_then(|range| end_of(range, end));
        let Some(bound) = end_of(listing.range().within(self.value.range()), end) else {
            return Ok((self.thorough && listed.is_some()).then_some(Extreme::Unknown));
        };
        if listed == Some(bound) {
            return Ok(Some(Extreme::At(bound)));
        }
        let earlier = self.earlier.and_then(|range| end_of(range, end));
        let Some((listed, earlier)) = listed.zip(earlier).filter(|_| self.thorough) else {
            return Ok(None);
        };
        // Whole rows that spread in step with the reach may yet get there.
        let distance = |total: Total| (listed.to_f64() - total.to_f64()).abs();
        let doublings_worth = 2.0 * (LONGEST_REACH / self.engine.reach as f64 - 1.0);
        let may_arrive =
            listed.to_i64().is_some() && distance(bound) <= doublings_worth * distance(earlier);
        Ok((!may_arrive).then_some(Extreme::Within(bound)))
    }
}
