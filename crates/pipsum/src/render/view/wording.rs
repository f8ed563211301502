//! What answers are called, and how far they can be trusted.

use std::sync::Arc;

use super::rounding::{self, ShownChance};
use crate::ask::request::{FieldValue, Finding, Question, Report, Sampling, View};
use crate::number::{Chance, Float, Fraction, Total};
use crate::render::safe::printable;
use crate::table::{Distribution, Extreme, Stats};

/// The figures of a contest between two rolls, by name and in words.
pub(crate) const SIDES: [(&str, &str); 3] =
    [("win", "first higher"), ("tie", "tie"), ("lose", "second higher")];

/// `name`, and after it any swept values as `[AC=12, bonus=3]`.
pub(crate) fn label(report: &Report, finding: &Finding, name: &str) -> String {
    match report.sweep.describe(finding.point, 0) {
        values if values.is_empty() => name.into(),
        values => format!("{name} [{values}]"),
    }
}

/// What heads a finding's column: its roll, its field, or both if there are several rolls.
pub(crate) fn column_name(
    report: &Report,
    finding: &Finding,
    shorten: fn(&str) -> String,
) -> String {
    let is_only_roll = || {
        report.findings.last().is_some_and(|last| {
            last.field.is_some() && Arc::ptr_eq(&last.name, &report.findings[0].name)
        })
    };
    match &finding.field {
        None => shorten(&finding.name),
        Some(field) if is_only_roll() => printable(field),
        Some(field) => format!("{}.{}", shorten(&finding.name), printable(field)),
    }
}

/// What the question's figure is, in words.
pub(crate) fn subject(report: &Report) -> String {
    let percent =
        |share: &Fraction| ShownChance::from(&Chance::exact(share.clone())).long_percent(None);
    let event = |at_least: Option<Total>, at_most: Option<Total>| match (at_least, at_most) {
        (Some(low), Some(high)) if low == high => format!("chance of exactly {low}"),
        (Some(low), Some(high)) => format!("chance of {low} to {high}"),
        (Some(low), None) => format!("chance of at least {low}"),
        (None, Some(high)) => format!("chance of at most {high}"),
        (None, None) => "chance".into(),
    };
    match &report.question {
        Question::Table { .. } | Question::Mean | Question::Stats | Question::Rolls { .. } => {
            "mean".into()
        }
        &Question::Chance { at_least, at_most } => event(at_least, at_most),
        &Question::Residue { at_least, at_most, prime } => {
            format!("{} modulo {prime}", event(at_least, at_most))
        }
        Question::Named { text, prime } => {
            let modulo = prime.map(|prime| format!(" modulo {prime}")).unwrap_or_default();
            format!("chance of \"{}\"{modulo}", printable(text))
        }
        Question::Choose => "mean".into(),
        Question::Mode => "mode".into(),
        Question::Quantile(share) => format!("{} quantile", percent(share)),
        Question::Target(share) => format!("highest target met {} of the time", percent(share)),
        Question::Versus => "chance".into(),
    }
}

/// What heads the outcomes of a table in this view, if not their own name.
pub(crate) fn running(view: View) -> Option<&'static str> {
    match view {
        View::Exactly => None,
        View::AtLeast => Some("at least"),
        View::AtMost => Some("at most"),
    }
}

/// A value for people to read.
pub(crate) fn value_text(value: &FieldValue, places: usize) -> String {
    match value {
        FieldValue::Outcome(outcome) => printable(&outcome.to_string()),
        FieldValue::OutOfReach => "?".into(),
        &FieldValue::OpenEnd(end) => extreme(end, "past"),
        FieldValue::Chance(chance) => rounding::chance_text(chance, Some(places)),
        FieldValue::Figure(figure) => rounding::figure_text(figure, places),
        &FieldValue::Deviation(deviation) => rounding::deviation_text(deviation, places),
        FieldValue::Residue(residue) => residue.to_string(),
    }
}

/// What JSON and CSV call an end of the totals.
pub(crate) fn status(extreme: Extreme) -> &'static str {
    match extreme {
        Extreme::At(_) => "reached",
        Extreme::Endless => "endless",
        Extreme::Within(_) | Extreme::Unknown => "unknown",
    }
}

/// `past` is "below" or "above".
pub(crate) fn extreme(extreme: Extreme, past: &str) -> String {
    match extreme {
        Extreme::At(total) => total.to_string(),
        Extreme::Endless => "none".into(),
        Extreme::Within(bound) => format!("unknown (never {past} {bound})"),
        Extreme::Unknown => "unknown".into(),
    }
}

pub(crate) fn range(stats: &Stats) -> String {
    let (min, max) = (extreme(stats.lowest, "below"), extreme(stats.highest, "above"));
    match (stats.lowest, stats.highest) {
        (Extreme::Endless, Extreme::Endless) => "without end either way".into(),
        (Extreme::Endless, _) => format!("without end up to {max}"),
        (_, Extreme::Endless) => format!("from {min} without end"),
        _ => format!("range {min} to {max}"),
    }
}

/// How far an answer's figures can be trusted.
pub(crate) fn accuracy(finding: &Finding) -> String {
    if let Some(Sampling { plays, seed }) = finding.sampling {
        let margin = margin(finding).map(|(_, words)| format!("; with 95% confidence, {words}"));
        return format!("estimated from {plays} plays, seed {seed}{}", margin.unwrap_or_default());
    }
    let is_figure = |name| matches!(finding.figure(name), FieldValue::Figure(_));
    let is_mean = finding.rows().is_none() && (is_figure("mean") || is_figure("value"));
    match finding.error_bound() {
        Some(bound) if is_mean => format!("bounded to within {}", rounding::ceiling(bound)),
        Some(bound) => format!("bounded to within {}", rounding::ceiling_percent(bound)),
        None if finding.rows().is_some_and(Distribution::is_cut_short) => {
            let floats = if finding.is_exact() { "" } else { "floating point, and " };
            format!("{floats}cut short by a depth setting")
        }
        None if finding.is_exact() => "exact".into(),
        None => "floating point".into(),
    }
}

/// The interval of an estimate's figure.
pub(crate) fn interval<'a>(finding: &'a Finding, name: &str) -> Option<[&'a FieldValue; 2]> {
    let ends = ["low", "high"].map(|end| finding.figure(&format!("{name}_{end}")));
    Some(ends).filter(|ends| !ends.iter().any(|end| matches!(end, FieldValue::OutOfReach)))
}

/// How far an estimate's interval reaches from it, and that in words. Of rows, the widest.
fn margin(finding: &Finding) -> Option<(Float, String)> {
    let sampling = finding.sampling?;
    let of_chance = |share: Float| {
        let [low, high] = sampling.interval(share);
        high.saturating_sub(share).max(share.saturating_sub(low))
    };
    let chance = match (finding.rows(), finding.figure("p"), finding.figure("mean").height()) {
        // Bins and running chances add rows up, and may come to a half.
        (Some(rows), ..) if !rows.is_named() => of_chance(Float::new(0.5)),
        (Some(rows), ..) => rows.rows().map(|row| of_chance(row.chance())).max()?,
        (_, FieldValue::Chance(chance), _) => of_chance(chance.value()),
        (.., mean) if finding.is_yes_or_no => of_chance(Float::new(mean?)),
        (.., mean) => {
            let [low, high] = interval(finding, "mean")?.map(FieldValue::height);
            let reach = (high? - mean?).max(mean? - low?).max(0.0);
            return Some((
                Float::new(reach),
                format!("a mean is within {}", rounding::two_digits(reach)),
            ));
        }
    };
    Some((chance, format!("a chance is within {}%", rounding::two_digits(100.0 * chance.to_f64()))))
}

/// The accuracy of the least accurate finding.
pub(crate) fn joint_accuracy<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let doubt = |it: &&Finding| {
        (it.sampling.is_some(), margin(it).map(|it| it.0), it.error_bound(), !it.is_exact())
    };
    let worst = findings.into_iter().max_by_key(doubt);
    worst.map(accuracy).unwrap_or_default()
}
