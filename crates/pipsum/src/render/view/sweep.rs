//! A sweep reduced to one figure for each roll at each point.

use std::borrow::Cow;

use super::outcomes::JointOutcomes;
use super::record::{self, FieldValue};
use super::wording::{SIDES, column_name};
use crate::ask::request::{Content, Finding, Report};
use crate::number::{Chance, Float};
use crate::table::Outcome;

/// Floats closer than this are a tie: each may be off by 1e-12.
const TIE: f64 = 2e-12;

/// One figure at every point of a sweep: a column of text, or curves in a chart.
pub(crate) struct Trend<'a> {
    pub(crate) name: String,
    pub(crate) findings: &'a [Finding],
    pick: Pick<'a>,
}

/// Which of each finding's figures, where it has several of equal rank.
enum Pick<'a> {
    Field(usize),
    Outcome(&'a Outcome),
}

/// The trends of the rolls that do not have named outcomes.
pub(crate) fn trends<'a>(report: &'a Report) -> Vec<Trend<'a>> {
    let of_roll = |findings: &'a [Finding]| {
        let names = match findings[0].content {
            Content::Versus(_) => SIDES.map(String::from).into(),
            Content::Outcomes(_) => Vec::new(),
            _ => vec![column_name(report, &findings[0], str::to_owned)],
        };
        let trend = move |(field, name)| Trend { name, findings, pick: Pick::Field(field) };
        names.into_iter().enumerate().map(trend)
    };
    report.findings.chunks(report.sweep.points()).flat_map(of_roll).collect()
}

/// The chance of each named outcome of one roll.
pub(crate) struct OutcomeTrends<'a> {
    pub(crate) findings: &'a [Finding],
    pub(crate) trends: Vec<Trend<'a>>,
    /// How many unlikely outcomes have no trend.
    pub(crate) left_out: usize,
}

/// For each roll with named outcomes, the `most` likeliest.
pub(crate) fn outcome_trends<'a>(report: &'a Report, most: usize) -> Vec<OutcomeTrends<'a>> {
    let of_roll = |findings: &'a [Finding]| {
        let tables: Vec<_> = findings.iter().map(Finding::outcomes).collect::<Option<_>>()?;
        let joint = JointOutcomes::of(&tables).likeliest(&tables, most);
        let trend =
            |&outcome| Trend { name: joint.name(outcome), findings, pick: Pick::Outcome(outcome) };
        let trends = joint.outcomes.iter().map(trend).collect();
        Some(OutcomeTrends { findings, trends, left_out: joint.others.len() })
    };
    report.findings.chunks(report.sweep.points()).filter_map(of_roll).collect()
}

impl<'a> Trend<'a> {
    pub(crate) fn at(&self, point: usize) -> FieldValue<'a> {
        let finding = &self.findings[point];
        let field = match (&self.pick, finding.outcomes()) {
            (Pick::Outcome(outcome), Some(table)) => return table.chance_of(outcome).into(),
            (Pick::Outcome(_), None) => return FieldValue::Total(None),
            (&Pick::Field(field), _) => field,
        };
        let mean = match &finding.content {
            Content::Table(reported) => match &reported.summary {
                Some(summary) => &summary.stats.mean,
                None => return FieldValue::Total(None),
            },
            Content::Stats(stats) => &stats.mean,
            Content::Mean(mean) => mean,
            other => return record::fields(other).swap_remove(field).1,
        };
        FieldValue::Chance(Cow::Owned(match mean.fraction() {
            _ if !finding.is_yes_or_no => return FieldValue::Figure(mean),
            Some(exact) => Chance::exact(exact.clone()),
            None => Chance::float(Float::new(mean.value())),
        }))
    }
}

impl FieldValue<'_> {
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

pub(crate) fn highest<'a>(figures: impl Iterator<Item = FieldValue<'a>>) -> Option<FieldValue<'a>> {
    let known = figures.filter(|figure| figure.height().is_some());
    known.reduce(|best, figure| if best.is_below(&figure) { figure } else { best })
}
