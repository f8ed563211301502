//! What writing an answer will cost, and keeping that within the limits.

use std::io::{self, Write};

use super::{Format, Layout};
use crate::ask::Rolled;
use crate::ask::request::{Finding, List, Report};
use crate::context::{Context, Cost, Reservation};
use crate::error::{Error, Result};
use crate::remedy::Remedy;

/// Estimates can be off this many times on a slow or busy machine. Writing that might then pass the
/// time limit is done in memory first, so that a refusal leaves no partial answer.
const CAUTION: f64 = 10.0;

/// The margin that is asked of writing that cannot be tried in memory.
const STREAMING_CAUTION: f64 = 2.0;

/// Writing that is done sooner than this is never the reason that time ran out.
const SHORT_SECONDS: f64 = 1e-3;

/// Nanoseconds to hand one byte to a file or a pipe.
const BYTE: f64 = 0.4;

/// Nanoseconds for one line: a row of JSON or CSV, a line of text with its bar (laid out twice,
/// once to measure it), and an answer's fields.
const DATA_ROW: f64 = 100.0;
pub(super) const TEXT_LINE: f64 = 2000.0;
const RECORD: f64 = 1500.0;

/// Nanoseconds to fold one row into a bin or a tail.
pub(super) const FOLDED_ROW: f64 = 50.0;

/// Nanoseconds for each word of a count that a recurrence gives in decimal.
const RECURRENT_WORD: f64 = 10.0;

/// The bytes of a line, and of a curve with its legend, apart from labels and long digits.
const LINE_BYTES: f64 = 60.0;
const CURVE_BYTES: f64 = 600.0;

/// Nanoseconds to turn a number of this many 64-bit words into decimal.
fn conversion(words: f64) -> f64 {
    8.0 * words.powf(1.5)
}

/// The time that writing takes, and the bytes written.
pub(super) fn size(report: &Report, layout: &Layout) -> Cost {
    let has_options = matches!(layout.format, Format::Json | Format::Csv | Format::PageCsv);
    let rows = report.choices().flat_map(|(_, choice)| choice.table.rows());
    let choices = rows.map(|row| if has_options { row.means().len().max(1) } else { 1 });
    let choices = choices.sum::<usize>() as f64;
    let choices = Cost::new(choices * RECORD, choices * 2.0 * LINE_BYTES);
    report.findings.iter().fold(choices, |sum, finding| sum + size_of_one(finding, report, layout))
}

pub(super) fn has_moves(rolls: &[Rolled]) -> bool {
    rolls.iter().any(|rolled| !rolled.moves().is_empty())
}

fn size_of_one(finding: &Finding, report: &Report, layout: &Layout) -> Cost {
    let is_text = layout.format == Format::Text;
    let is_overview = layout.format == Format::Svg || (is_text && !layout.all);
    let (lines, each, words) = match &finding.list {
        List::Table(reported) => {
            let (table, is_named) = (&reported.rows.table, reported.rows.is_named());
            if is_overview && !is_named {
                return Cost::new(FOLDED_ROW * table.len() as f64, 0.0);
            }
            (
                table.len() as u64,
                if is_text || is_named { TEXT_LINE } else { DATA_ROW },
                table.words(),
            )
        }
        List::Modes(modes) if !is_overview => (modes.range_count(), DATA_ROW, 0),
        List::Rolls { rolls, .. } if !is_overview && has_moves(rolls) => {
            (rolls.iter().map(|rolled| 1 + rolled.moves().len() as u64).sum(), RECORD, 0)
        }
        List::Rolls { rolls, is_named: true } => (rolls.len() as u64, RECORD, 0),
        List::Rolls { rolls, .. } => (rolls.len() as u64, 2.0 * DATA_ROW, 0),
        _ => (1, RECORD, finding.words()),
    };
    let places = layout.digits.unwrap_or(0) as f64;
    let printed = if report.fractions { words as f64 } else { 0.0 };
    let divided = if layout.digits.is_some() { words as f64 + places / 10.0 + 10.0 } else { 0.0 };
    let (label, copies) = match layout.format {
        Format::Csv | Format::PageCsv => (finding.name.len() as f64, 2.0),
        Format::Text => (3.0 * layout.width as f64, 2.0),
        _ => (0.0, 1.0),
    };
    let bytes = LINE_BYTES + label + places + 20.0 * copies * printed;
    let has_rule = finding.rows().is_some_and(|rows| rows.table.row_rule().is_some());
    let spelling = match (is_text, has_rule) {
        // Each line of text converts its ways and its denominator, in both passes.
        (true, _) if lines > 1 => 8.0 * conversion(printed),
        (false, true) => RECURRENT_WORD * printed,
        _ => conversion(printed),
    };
    let nanoseconds = each + BYTE * bytes + spelling + conversion(divided);
    Cost::new(lines as f64 * nanoseconds, lines as f64 * bytes)
}

/// A chart is built whole before it is written.
pub(super) fn chart_bytes(report: &Report) -> u64 {
    let points = |finding: &Finding| match finding.rows() {
        Some(rows) if rows.is_named() => 4 * rows.table.len(),
        Some(rows) if !report.is_compact => rows.table.len().min(super::svg::MOST_POINTS),
        _ => 4,
    };
    let along = report.sweep.first_len().filter(|_| report.is_compact).unwrap_or(1);
    let points: usize = report.findings.iter().map(points).sum();
    (2.0 * LINE_BYTES * points as f64 + CURVE_BYTES * (report.findings.len() / along) as f64) as u64
}

/// Whether an answer of this cost is written to memory first.
pub(super) fn is_held_back(cost: Cost, ctx: &Context) -> bool {
    !ctx.has_time_for(CAUTION * cost.seconds) && fits_in_memory(cost, ctx)
}

fn fits_in_memory(cost: Cost, ctx: &Context) -> bool {
    2.0 * cost.bytes <= ctx.memory_left() as f64
}

pub(super) fn admit(cost: Cost, ctx: &Context) -> Result<()> {
    let seconds = cost.seconds;
    let is_safe = fits_in_memory(cost, ctx) || ctx.has_time_for(STREAMING_CAUTION * seconds);
    match ctx.admit(Cost { bytes: 0.0, seconds }) {
        Ok(()) if is_safe => Ok(()),
        _ => Err(no_time_to_write(cost, ctx)),
    }
}

/// Blames the writing only if it would not fit the time limit even with all of that to itself.
fn no_time_to_write(cost: Cost, ctx: &Context) -> Error {
    let whole_limit = ctx.renewed();
    if cost.seconds < SHORT_SECONDS || whole_limit.has_time_for(STREAMING_CAUTION * cost.seconds) {
        return Error::out_of_time(
            "working out the answer used up the time limit, and left no time to write it".into(),
        );
    }
    Error::out_of_time("writing out the answer might not end within the time limit".into())
        .with_help("ask for fewer rows or fewer digits")
        .or(Remedy::MoreTime)
}

pub(super) fn tick(ctx: &Context, nanoseconds: u64) -> io::Result<()> {
    ctx.tick(nanoseconds).map_err(io::Error::other)
}

/// An answer in memory, which counts against the limit as it grows.
pub(super) struct HeldText {
    pub(super) bytes: Vec<u8>,
    memory: Reservation,
}

impl HeldText {
    pub(super) fn new(ctx: &Context) -> Result<Self> {
        Ok(Self { bytes: Vec::new(), memory: ctx.reserve(0)? })
    }

    pub(super) fn release(self, out: &mut dyn Write, ctx: &Context) -> io::Result<()> {
        let cost = Cost::new(BYTE * self.bytes.len() as f64, 0.0);
        if !ctx.has_time_for(cost.seconds) {
            return Err(io::Error::other(no_time_to_write(cost, ctx)));
        }
        out.write_all(&self.bytes)
    }
}

impl Write for HeldText {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // Twice over, for a vector that moves as it grows, or a string that the caller copies.
        self.memory.grow(2 * bytes.len() as u64).map_err(io::Error::other)?;
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
