//! A sweep reduced to one figure for each roll at each point.

use std::borrow::Cow;

use super::record::{self, Datum};
use super::wording::SIDES;
use crate::answer::Chance;
use crate::number::Float;
use crate::request::{Content, Finding, Report};

/// Floats closer than this are a tie: each may be off by 1e-12.
const TIE: f64 = 2e-12;

/// One figure at every point of a sweep: a column of text, or curves in a chart.
pub(crate) struct Trend<'a> {
    pub(crate) name: &'a str,
    findings: &'a [Finding],
    /// Which of each finding's fields, where it has several of equal rank.
    field: usize,
}

pub(crate) fn trends<'a>(report: &'a Report) -> Vec<Trend<'a>> {
    let of_roll = |findings: &'a [Finding]| {
        let first = &findings[0];
        let names =
            if let Content::Versus(_) = first.content { SIDES.into() } else { vec![&*first.name] };
        names.into_iter().enumerate().map(move |(field, name)| Trend { name, findings, field })
    };
    report.findings.chunks(report.sweep.points()).flat_map(of_roll).collect()
}

impl<'a> Trend<'a> {
    pub(crate) fn at(&self, point: usize) -> Datum<'a> {
        let finding = &self.findings[point];
        let mean = match &finding.content {
            Content::Table(reported) => match &reported.summary {
                Some(summary) => &summary.stats.mean,
                None => return Datum::Total(None),
            },
            Content::Stats(stats) => &stats.mean,
            Content::Mean(mean) => mean,
            other => return record::fields(other).swap_remove(self.field).1,
        };
        Datum::Chance(Cow::Owned(match mean.fraction() {
            _ if !finding.is_yes_or_no => return Datum::Figure(mean),
            Some(exact) => Chance::exact(exact.clone()),
            None => Chance::float(Float::new(mean.value())),
        }))
    }
}

impl Datum<'_> {
    /// Its place on an axis, if it is something that can be higher or lower.
    pub(crate) fn height(&self) -> Option<f64> {
        match self {
            Self::Chance(chance) => Some(chance.to_f64()),
            Self::Figure(figure) => Some(figure.value()),
            Self::Total(total) => total.map(|total| total.to_f64()),
            _ => None,
        }
    }

    /// Whether this is certainly lower than `other`.
    pub(crate) fn is_below(&self, other: &Self) -> bool {
        match (self, other, self.fraction().zip(other.fraction())) {
            (_, _, Some((mine, theirs))) => mine < theirs,
            (Self::Total(Some(mine)), Self::Total(Some(theirs)), _) => mine < theirs,
            (Self::Chance(mine), Self::Chance(theirs), _) => {
                mine.value() * Float::new(1.0 + TIE) < theirs.value()
            }
            _ => (self.height().zip(other.height()))
                .is_some_and(|(mine, theirs)| mine + TIE * mine.abs() < theirs),
        }
    }
}

pub(crate) fn highest<'a>(figures: impl Iterator<Item = Datum<'a>>) -> Option<Datum<'a>> {
    let known = figures.filter(|figure| figure.height().is_some());
    known.reduce(|best, figure| if best.is_below(&figure) { figure } else { best })
}
