//! Answers from a sample, each figure with its 95% interval.

use super::answer::not_yes_or_no;
use super::wanted;
use super::{FieldValue, Finding, List, Question, ReportedTable, Request};
use crate::ask::outcomes::quoted;
use crate::ask::sample::Sample;
use crate::ask::{Estimate, Roll};
use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::number::{Chance, Figure, Float, MeanEstimate, Total, chance_interval, median_ranks};
use crate::table::Extreme;

const ALL_AGREE: &str = "every play came to the same total, so no interval can be given";

type Figures = Vec<(&'static str, FieldValue)>;

/// How many plays an estimate is made from, and which.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sampling {
    pub(crate) plays: u64,
    pub(crate) seed: u64,
}

impl Sampling {
    /// The interval for a chance of which this share was seen.
    pub(crate) fn interval(self, share: Float) -> [Float; 2] {
        let hits = (share.to_f64() * self.plays as f64).round() as u64;
        chance_interval(hits.min(self.plays), self.plays).map(Float::new)
    }

    pub(super) fn check(self, request: &Request) -> Result<()> {
        let (message, help) = match request.precision {
            Precision::Exact => {
                ("an estimate from a sample is never exact", "ask for one or the other")
            }
            _ if request.question.can_be_sampled() => return Ok(()),
            _ => (
                "this question cannot be answered from a sample",
                "ask for a table, a chance, the mean or statistics",
            ),
        };
        Err(Error::input(message).with_help(help))
    }

    pub(super) fn estimate(
        self,
        roll: &Roll,
        request: &Request,
        wants_mean_alone: bool,
        ctx: &Context,
    ) -> Result<Finding> {
        if request.question.wants_yes_or_no() && !roll.is_yes_or_no() {
            return Err(not_yes_or_no(None));
        }
        let sample = roll.sample(self.plays, self.seed, ctx)?;
        let rows = || sample.table(ctx);
        let found = match request.question {
            Question::Named { ref text, .. } => {
                let rows = rows()?;
                let Some(outcome) = wanted::outcome(text, roll, rows.fields())? else {
                    let seen = format!("the plays came to {}", quoted(&rows));
                    return Err(wanted::not_found(
                        text,
                        if roll.is_named() { &seen } else { wanted::ONLY_NUMBERS },
                    ));
                };
                self.chance(rows.get(outcome).map_or(Float::ZERO, |row| row.chance()))
            }
            Question::Chance { at_least: Some(low), at_most: Some(high) } if low == high => {
                self.chance(rows()?.chance_of(low.into()).value())
            }
            Question::Chance { at_least, at_most } => {
                let yes = request.question.wants_yes_or_no().then_some(Total::ONE);
                self.chance(Float::new(sample.chance(at_least.or(yes), at_most)?.value))
            }
            Question::Table { .. } if !wants_mean_alone || sample.totals().is_none() => {
                self.table(&sample, request, ctx)?
            }
            Question::Stats if !wants_mean_alone => self.stats(&sample)?,
            _ => with_note(mean_of(&sample)?),
        };
        let from =
            |total| Some(Chance::float(Float::new(sample.chance(Some(total), None).ok()?.value)));
        let at_least = request.threshold.and_then(from);
        Ok(Finding { sampling: Some(self), at_least, ..found })
    }

    pub(super) fn chance(self, share: Float) -> Finding {
        let [low, high] = self.interval(share);
        let figures = [("p", share), ("p_low", low), ("p_high", high)];
        Finding::of(figures.map(|(name, it)| (name, FieldValue::Chance(Chance::float(it)))))
    }

    fn table(self, sample: &Sample, request: &Request, ctx: &Context) -> Result<Finding> {
        let mut reported = ReportedTable::of_rows(&sample.table(ctx)?, request, ctx)?;
        let mut figures = Vec::new();
        if let Some(summary) = reported.summary.as_mut().filter(|_| sample.totals().is_some()) {
            (summary.stats.lowest, summary.stats.highest) = (Extreme::Unknown, Extreme::Unknown);
            (summary.modes, figures) = (None, mean_of(sample)?);
        }
        Ok(Finding { list: List::Table(reported.into()), ..Finding::of(figures) })
    }

    fn stats(self, sample: &Sample) -> Result<Finding> {
        let (totals, MeanEstimate { mean, variance, interval }) =
            (sample.numbers()?, sample.moments()?);
        // The variance is the mean of the squares about the true mean, which is not known either.
        let squares =
            MeanEstimate::of(totals.iter().map(|it| ((it.0.to_f64() - mean).powi(2), it.1)));
        let [low, high] = squares.interval.unwrap_or([squares.mean; 2]);
        let spread = interval.filter(|_| totals.len() > 1).map(|[least, most]| {
            let doubt = (most - mean).max(mean - least).powi(2);
            [(low - doubt).max(0.0), high.max(variance) + doubt]
        });
        let ranked = |rank: Option<u64>| {
            let (rank, mut seen) = (rank?, 0);
            totals
                .iter()
                .find(|it| {
                    seen += it.1;
                    seen >= rank
                })
                .map(|it| it.0)
        };
        let ([below, above], middle) = (median_ranks(self.plays), Some(self.plays.div_ceil(2)));
        let commonest = totals.iter().rev().max_by_key(|it| it.1);
        let deviation = |square: f64| FieldValue::Deviation(square.sqrt());
        let figures = [
            mean_of(sample)?,
            with_interval(["variance", "variance_low", "variance_high"], variance, spread, figure)
                .into(),
            with_interval(["sd", "sd_low", "sd_high"], variance, spread, deviation).into(),
            [("median", middle), ("median_low", below), ("median_high", above)]
                .map(|(name, rank)| (name, ranked(rank).into()))
                .into(),
            [("min_seen", totals.first()), ("max_seen", totals.last()), ("mode_seen", commonest)]
                .map(|(name, seen)| (name, seen.map(|it| it.0).into()))
                .into(),
        ];
        Ok(with_note(figures.concat()))
    }
}

fn mean_of(sample: &Sample) -> Result<Figures> {
    let Estimate { value, interval } = sample.mean()?;
    Ok(with_interval(["mean", "mean_low", "mean_high"], value, interval, figure).into())
}

fn figure(value: f64) -> FieldValue {
    FieldValue::Figure(Figure::float(value))
}

fn with_interval(
    [name, low, high]: [&'static str; 3],
    value: f64,
    interval: Option<[f64; 2]>,
    kind: impl Fn(f64) -> FieldValue,
) -> [(&'static str, FieldValue); 3] {
    let end = |end: usize| interval.map_or(FieldValue::OutOfReach, |ends| kind(ends[end]));
    [(name, kind(value)), (low, end(0)), (high, end(1))]
}

fn with_note(figures: Figures) -> Finding {
    let found = Finding::of(figures);
    let notes = Vec::from_iter((!found.figure("mean_low").is_real()).then(|| ALL_AGREE.into()));
    Finding { notes, ..found }
}
