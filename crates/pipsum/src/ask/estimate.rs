//! What a sample says of chances and of the mean.

use super::outcomes::first_few;
use super::sample::Sample;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::{MeanEstimate, Total, chance_interval};
use crate::table::Outcome;

/// A figure from a [`Sample`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// What the plays came to.
    pub value: f64,
    /// The 95% interval. A mean has none if all the plays agree.
    pub interval: Option<[f64; 2]>,
}

impl Sample {
    /// Each outcome that was seen, in the order of a table, with its chance.
    pub fn outcomes(&self, ctx: &Context) -> Result<Vec<(Outcome, Estimate)>> {
        let hits = |share: f64| (share * self.plays as f64).round() as u64;
        let table = self.table(ctx)?;
        Ok(table
            .rows()
            .map(|row| (row.outcome(), self.share(hits(row.chance().to_f64()))))
            .collect())
    }

    /// The chance of one outcome.
    pub fn chance_of(&self, outcome: &Outcome) -> Estimate {
        let mut counts = self.counts.iter();
        let seen = counts.find(|(datum, _)| self.roll.program().outcome(datum) == *outcome);
        self.share(seen.map_or(0, |it| *it.1))
    }

    /// The chance of a total from `low` to `high`, both included.
    ///
    /// # Errors
    ///
    /// Fails if some play came to anything but a number.
    pub fn chance(&self, low: Option<Total>, high: Option<Total>) -> Result<Estimate> {
        let passes = |it: &&(Total, u64)| {
            low.is_none_or(|low| it.0 >= low) && high.is_none_or(|high| it.0 <= high)
        };
        Ok(self.share(self.numbers()?.iter().filter(passes).map(|it| it.1).sum()))
    }

    /// The average total.
    ///
    /// # Errors
    ///
    /// As [`chance`](Self::chance).
    pub fn mean(&self) -> Result<Estimate> {
        let MeanEstimate { mean, interval, .. } = self.moments()?;
        Ok(Estimate { value: mean, interval })
    }

    /// The mean of yes or no is a chance, and has the interval of one.
    pub(super) fn moments(&self) -> Result<MeanEstimate> {
        let mut estimate = MeanEstimate::of(self.numbers()?.iter().map(|it| (it.0.to_f64(), it.1)));
        if self.roll.is_yes_or_no() {
            estimate.interval = self.chance(Some(Total::ONE), None)?.interval;
        }
        Ok(estimate)
    }

    /// The totals with their counts.
    pub(super) fn numbers(&self) -> Result<Vec<(Total, u64)>> {
        self.totals().ok_or_else(|| {
            let seen = self.counts.keys().map(|datum| self.roll.program().outcome(datum));
            Error::input("this roll can come to more than numbers, which have no order and no mean")
                .with_help(format!(
                    "ask for a table, or for one outcome among {}",
                    first_few(seen, false)
                ))
        })
    }

    fn share(&self, hits: u64) -> Estimate {
        let interval = Some(chance_interval(hits, self.plays));
        Estimate { value: hits as f64 / self.plays as f64, interval }
    }
}
