//! What writing an answer will cost.

use std::io;

use super::{Format, Layout};
use crate::context::{Context, Cost};
use crate::error::{Error, ErrorKind, Result};
use crate::request::{Content, Finding, Question, Report};

/// The time that writing takes, and the bytes written.
pub(super) fn size(report: &Report, layout: &Layout) -> Cost {
    if layout.format == Format::Svg || (layout.format == Format::Text && !layout.all) {
        return Cost::default();
    }
    let size = |finding: &Finding| {
        let label = if layout.format == Format::Csv { finding.name.len() as f64 } else { 0.0 };
        let (lines, words) = match &finding.content {
            Content::Table(listing) if report.fractions || layout.digits.is_some() => {
                (listing.rows.table.len() as u64, listing.rows.table.words())
            }
            Content::Table(listing) => (listing.rows.table.len() as u64, 0),
            Content::Modes(modes) => (modes.range_count(), 0),
            _ => (1, 0),
        };
        let places = layout.digits.unwrap_or(0) as f64;
        let bytes =
            60.0 + label + places + if report.fractions { 20.0 * words as f64 } else { 0.0 };
        let words = words as f64 + places / 10.0;
        // Text is laid out twice, once to measure it.
        let passes = if layout.format == Format::Text { 4.0 } else { 1.0 };
        Cost::new(
            passes * lines as f64 * (100.0 + bytes / 2.0 + 6.0 * words.powf(1.5)),
            lines as f64 * bytes,
        )
    };
    report.findings.iter().map(size).fold(Cost::default(), |sum, cost| sum + cost)
}

pub(super) fn check(report: &Report, layout: &Layout, ctx: &Context) -> Result<()> {
    let is_table = matches!(report.question, Question::Table { .. });
    let is_residue = matches!(report.question, Question::Residue { .. });
    if layout.format == Format::Svg && (is_residue || !(is_table || report.is_compact)) {
        return Err(Error::input("this answer has nothing to chart")
            .with_help("chart a table, a program's outputs, or a sweep of a parameter"));
    }
    ctx.admit(Cost { bytes: 0.0, ..size(report, layout) }).map_err(|error| {
        Error::limit(format!("the answer is too long to write out: {}", error.message()))
            .with_help("ask for fewer rows or for the text overview, or raise the time limit")
    })
}

/// Shows progress and heeds cancelling, but lets an answer that has begun run past the time limit.
pub(super) fn tick(ctx: &Context, nanoseconds: u64) -> io::Result<()> {
    match ctx.tick(nanoseconds) {
        Err(error) if error.kind() == ErrorKind::Cancelled => Err(io::Error::other(error)),
        _ => Ok(()),
    }
}
