//! What answers are called, and how far they can be trusted.

use super::record;
use super::rounding::{self, ShownChance};
use crate::answer::{Chance, Extreme, Stats};
use crate::number::{Fraction, Total};
use crate::request::{Content, Finding, Question, Report};

/// The fields of a contest between two rolls, in words.
pub(crate) const SIDES: [&str; 3] = ["first higher", "tie", "second higher"];

/// `name`, and after it any swept values as `[AC=12, bonus=3]`.
pub(crate) fn label(report: &Report, finding: &Finding, name: &str) -> String {
    match report.sweep.describe(finding.point, 0) {
        values if values.is_empty() => name.into(),
        values => format!("{name} [{values}]"),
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
        Question::Table { .. } | Question::Stats
            if report.findings.iter().all(|finding| finding.is_yes_or_no) =>
        {
            "chance".into()
        }
        Question::Table { .. } | Question::Stats | Question::Rolls { .. } => "mean".into(),
        &Question::Chance { at_least, at_most } => event(at_least, at_most),
        &Question::Residue { at_least, at_most, prime } => {
            format!("{} modulo {prime}", event(at_least, at_most))
        }
        Question::Mode => "mode".into(),
        Question::Quantile(share) => format!("{} quantile", percent(share)),
        Question::Target(share) => format!("highest target met {} of the time", percent(share)),
        Question::Versus => "chance".into(),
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
pub(crate) fn accuracy(content: &Content) -> String {
    match record::error_bound(content) {
        Some(bound) if matches!(content, Content::Mean(_) | Content::Stats(_)) => {
            format!("bounded to within {}", rounding::ceiling(bound))
        }
        Some(bound) => format!("bounded to within {}", rounding::ceiling_percent(bound)),
        None if record::is_cut_short(content) => {
            let floats = if record::is_exact(content) { "" } else { "floating point, and " };
            format!("{floats}cut short by a depth setting")
        }
        None if record::is_exact(content) => "exact".into(),
        None => "floating point".into(),
    }
}

/// The accuracy of the least accurate finding.
pub(crate) fn joint_accuracy(findings: &[Finding]) -> String {
    let worst = findings
        .iter()
        .map(|finding| &finding.content)
        .max_by_key(|content| (record::error_bound(content), !record::is_exact(content)));
    worst.map(accuracy).unwrap_or_default()
}
