//! Writing long answers: what it will cost, and sharing it among threads.

use std::io::{self, Write};

use super::{Body, Format, Layout, Report};
use crate::answer::{Distribution, Row};
use crate::context::{Context, Cost};
use crate::error::{Error, ErrorKind, Result};

/// The time that writing takes, and the bytes written.
pub(super) fn size(report: &Report, layout: &Layout) -> Cost {
    if layout.format == Format::Svg || (layout.format == Format::Text && !layout.all) {
        return Cost::default();
    }
    let size = |output: &super::Output| {
        let label = if layout.format == Format::Csv { output.name.len() as f64 } else { 0.0 };
        let (lines, words) = match &output.body {
            Body::Table(series) if report.fractions || layout.digits.is_some() => {
                (series.rows.table.len() as u64, series.rows.table.words())
            }
            Body::Table(series) => (series.rows.table.len() as u64, 0),
            Body::Modes(modes) => (modes.range_count(), 0),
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
    report.outputs.iter().map(size).fold(Cost::default(), |sum, cost| sum + cost)
}

pub(super) fn check(report: &Report, layout: &Layout, ctx: &Context) -> Result<()> {
    let is_table = matches!(report.question, super::Question::Table { .. });
    let is_residue = matches!(report.question, super::Question::Residue { .. });
    if layout.format == Format::Svg && (is_residue || !(is_table || report.is_sweep)) {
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

/// Writes what `format` makes of each row. `words` is the length of the counts that it prints.
pub(super) fn write_rows(
    out: &mut dyn Write,
    rows: &Distribution,
    words: u64,
    ctx: &Context,
    format: impl Fn(&mut Vec<u8>, Row<'_>) + Sync,
) -> io::Result<()> {
    const BATCH_WORDS: u64 = 1 << 14;
    const BATCHES_AT_ONCE: usize = 8;
    let (table, per_batch) = (&rows.table, (BATCH_WORDS / (words + 8)).max(1) as usize);
    let chance = table.chances();
    let batch = |start: usize| {
        let mut text = Vec::new();
        for at in (start..table.len().min(start + per_batch)).filter(|&at| table.is_possible(at)) {
            format(&mut text, rows.row_with(at, chance(at)));
        }
        Ok(text)
    };
    for round in (0..table.len()).step_by(per_batch * BATCHES_AT_ONCE) {
        let starts = (round..table.len()).step_by(per_batch).take(BATCHES_AT_ONCE);
        for text in ctx.par_map(starts.collect(), batch).map_err(io::Error::other)? {
            out.write_all(&text)?;
            tick(ctx, per_batch as u64 * (130 + 10 * words + 6 * words * words.isqrt()))?;
        }
    }
    Ok(())
}
