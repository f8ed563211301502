//! A sweep reduced to one figure for each roll at each point.

use super::outcomes::{JointOutcomes, view_of};
use super::wording::{self, SIDES};
use crate::ask::request::{FieldValue, Finding, Question, Report, View};
use crate::number::{Chance, Figure, Float};
use crate::table::Outcome;

/// Figures of one kind, which may be compared and share an axis. Chances never stand with means.
pub(crate) struct TrendGroup<'a> {
    /// What the figures are.
    pub(crate) subject: String,
    /// The findings of each roll, point by point.
    pub(crate) rolls: Vec<&'a [Finding]>,
    pub(crate) trends: Vec<Trend<'a>>,
    /// Whether the trends are the outcomes of one roll.
    pub(crate) is_named: bool,
    /// How many more outcomes it has, which are less likely.
    pub(crate) left_out: usize,
    /// How they are ranked, if their chances are running ones.
    pub(crate) order: Option<String>,
}

/// One figure at every point of a sweep: a column of text, or curves in a chart.
pub(crate) struct Trend<'a> {
    pub(crate) name: String,
    pub(crate) findings: &'a [Finding],
    pick: Pick,
}

/// Which figure of each finding.
enum Pick {
    Figure(&'static str),
    Chances(Vec<Chance>),
}

/// The rolls that give numbers come first, and then the `most` likeliest outcomes of each other.
pub(crate) fn groups<'a>(report: &'a Report, most: usize) -> Vec<TrendGroup<'a>> {
    let rolls = report.findings.chunks(report.sweep.points());
    let (named, plain): (Vec<_>, Vec<_>) = rolls.partition(|own| own.iter().any(Finding::is_named));
    let of_means = report.threshold.is_none()
        && matches!(report.question, Question::Table { .. } | Question::Mean | Question::Stats);
    let (figures, plain): (Vec<_>, Vec<_>) = plain.into_iter().partition(|own| own[0].is_figure());
    let is_chance =
        |own: &&[Finding]| own.iter().all(|it| matches!(it.figures[0].1, FieldValue::Chance(_)));
    let (chance_figures, figures) = figures.into_iter().partition(is_chance);
    let (chances, others) = plain.into_iter().partition(|own| of_means && own[0].is_yes_or_no);
    let trends = |&findings: &&'a [Finding]| {
        let trend = |name, figure| Trend { name, findings, pick: Pick::Figure(figure) };
        let (first, name) =
            (&findings[0], wording::column_name(report, &findings[0], str::to_owned));
        match report.question {
            Question::Versus => SIDES.map(|(figure, side)| trend(side.into(), figure)).into(),
            _ => vec![trend(
                name,
                if of_means && !first.is_figure() { "mean" } else { first.figures[0].0 },
            )],
        }
    };
    let of_plain = |(subject, rolls): (String, Vec<_>)| {
        let trends = rolls.iter().flat_map(trends).collect();
        (!rolls.is_empty()).then_some(TrendGroup {
            subject,
            rolls,
            trends,
            is_named: false,
            left_out: 0,
            order: None,
        })
    };
    let of_named = |findings: &'a [Finding]| {
        let tables: Vec<_> = findings.iter().filter_map(Finding::rows).collect();
        let (joint, view) = (JointOutcomes::of(&tables, most), view_of(findings, report.view));
        let bound = wording::running(view).map(|words| format!("{words} ")).unwrap_or_default();
        let subject = match joint.others.len() {
            0 => format!("chance of {bound}each outcome"),
            count => format!("chance of {bound}each outcome but the {count} least likely"),
        };
        let mut columns = vec![Vec::new(); joint.outcomes.len()];
        for rows in tables {
            columns.iter_mut().zip(joint.in_view(rows, view)).for_each(|(all, it)| all.push(it));
        }
        let trend = |(place, chances)| Trend {
            name: joint.run_in_words(place, view),
            findings,
            pick: Pick::Chances(chances),
        };
        let trends = columns.into_iter().enumerate().map(trend).collect();
        let order = (view != View::Exactly).then(|| joint.order_in_words());
        TrendGroup {
            subject,
            rolls: vec![findings],
            trends,
            is_named: true,
            left_out: joint.others.len(),
            order,
        }
    };
    let plain = [
        (wording::subject(report), others),
        ("chance".into(), chances),
        ("value".into(), figures),
        ("chance".into(), chance_figures),
    ];
    plain.into_iter().filter_map(of_plain).chain(named.into_iter().map(of_named)).collect()
}

/// The mean of a yes/no roll is its chance of yes.
pub(crate) fn chance_of_yes(mean: &Figure) -> Chance {
    match (mean.fraction(), mean.error_bound()) {
        (Some(exact), _) => Chance::exact(exact.clone()),
        (_, Some(bound)) => Chance::bounded(Float::new(mean.value()), Float::new(bound)),
        _ => Chance::float(Float::new(mean.value())),
    }
}

impl Trend<'_> {
    pub(crate) fn at(&self, point: usize) -> FieldValue {
        let finding = &self.findings[point];
        match &self.pick {
            Pick::Chances(chances) => {
                chances.get(point).cloned().map_or(FieldValue::OutOfReach, FieldValue::Chance)
            }
            Pick::Figure(name) => match finding.figure(name) {
                FieldValue::Figure(mean) if finding.is_yes_or_no => {
                    FieldValue::Chance(chance_of_yes(mean))
                }
                other => other.clone(),
            },
        }
    }

    /// The ends of its 95% interval there, if it is an estimate.
    pub(crate) fn interval(&self, point: usize) -> Option<[FieldValue; 2]> {
        let (finding, chance) =
            (&self.findings[point], |end| FieldValue::Chance(Chance::float(end)));
        match (finding.sampling?, self.at(point)) {
            (sampling, FieldValue::Chance(share)) => {
                Some(sampling.interval(share.value()).map(chance))
            }
            _ => wording::interval(finding, "mean").map(|ends| ends.map(Clone::clone)),
        }
    }
}

impl TrendGroup<'_> {
    pub(crate) fn points(&self) -> usize {
        self.rolls[0].len()
    }

    /// Whether the trends are the parts of one whole at each point.
    pub(crate) fn are_shares(&self) -> bool {
        self.is_named && self.order.is_none()
    }
}

impl FieldValue {
    /// Its place on an axis, if it is something that can be higher or lower.
    pub(crate) fn height(&self) -> Option<f64> {
        match self {
            Self::Chance(chance) => Some(chance.to_f64()),
            Self::Figure(figure) => Some(figure.value()),
            Self::Outcome(Outcome::Number(total)) => Some(total.to_f64()),
            _ => None,
        }
    }

    /// Whether this is certainly lower than `other`.
    pub(crate) fn is_below(&self, other: &Self) -> bool {
        match (self, other, self.fraction().zip(other.fraction())) {
            (_, _, Some((mine, theirs))) => mine < theirs,
            (Self::Outcome(mine), Self::Outcome(theirs), _) => mine.total() < theirs.total(),
            (Self::Chance(mine), Self::Chance(theirs), _) => {
                mine.value() * Float::new(1.0 + Float::TOO_CLOSE) < theirs.value()
            }
            _ => (self.height().zip(other.height()))
                .is_some_and(|(mine, theirs)| mine + Float::TOO_CLOSE * mine.abs() < theirs),
        }
    }
}
