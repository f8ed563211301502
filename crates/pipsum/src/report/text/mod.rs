//! The text form, for people.

mod answers;
mod grid;
mod sweep;
mod table;

use std::io::{self, Write};

use super::figures::scientific;
use super::safe::{printable, shortened};
use super::{Body, Layout, Output, Question, Report};
use crate::context::Context;

const BOLD: &str = "1";
const DIM: &str = "2";

/// The longest label that a heading repeats in full.
const LABEL_COLUMNS: usize = 100;

struct Page<'a> {
    out: &'a mut dyn Write,
    report: &'a Report,
    layout: &'a Layout,
    ctx: &'a Context,
}

pub(super) fn write(
    report: &Report,
    out: &mut dyn Write,
    layout: &Layout,
    ctx: &Context,
) -> io::Result<()> {
    let mut page = Page { out, report, layout, ctx };
    match report.question {
        _ if report.is_sweep => page.sweep(),
        Question::Table { .. } => page.tables(),
        Question::Stats => page.stats(),
        _ => page.answers(),
    }
}

/// How each roll was read, and its notes. A sweep is read at its first values.
pub(super) fn readings(report: &Report, columns: usize) -> Vec<String> {
    let step = if report.is_sweep { report.per_roll } else { 1 };
    let read = report.outputs.iter().step_by(step).filter(|output| output.reading.is_some());
    read.flat_map(|output| heading(report, output, columns, &|label| label)).collect()
}

fn heading(
    report: &Report,
    output: &Output,
    columns: usize,
    paint: &dyn Fn(String) -> String,
) -> Vec<String> {
    let label = shortened(&output.name, LABEL_COLUMNS);
    let values = printable(&report.values_of(output));
    let values = if values.is_empty() { values } else { format!(" [{values}]") };
    let Some(reading) = &output.reading else { return vec![paint(label)] };
    let mut lines = grid::wrap(&format!("{label}{values}: {}", printable(reading)), columns);
    if let Some(rest) = lines[0].strip_prefix(&label) {
        lines[0] = paint(label.clone()) + rest;
    }
    lines.extend(
        output
            .notes
            .iter()
            .flat_map(|note| grid::wrap(&format!("note: {}", printable(note)), columns)),
    );
    lines
}

/// How far a body's figures can be trusted.
fn accuracy(body: &Body) -> String {
    match body.error_bound() {
        Some(bound) if matches!(body, Body::Mean(_) | Body::Stats(_)) => {
            format!("bounded to within {}", scientific(bound * crate::Float::new(1.05), 1))
        }
        Some(bound) => format!("bounded to within {}", super::figures::ceiling_percent(bound)),
        None if body.is_exact() => "exact".into(),
        None => "floating point".into(),
    }
}

/// The accuracy of the least accurate output.
fn joint_accuracy(outputs: &[Output]) -> String {
    let worst = outputs
        .iter()
        .map(|output| &output.body)
        .max_by_key(|body| (body.error_bound(), !body.is_exact()));
    worst.map(accuracy).unwrap_or_default()
}

fn paint(layout: &Layout, style: &str, text: &str) -> String {
    if layout.colour && !text.is_empty() {
        format!("\x1b[{style}m{text}\x1b[0m")
    } else {
        text.into()
    }
}

impl Page<'_> {
    fn line(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.out, "{}", text.trim_end())
    }

    fn remark(&mut self, text: &str) -> io::Result<()> {
        grid::wrap(text, self.layout.width)
            .iter()
            .try_for_each(|line| self.line(&paint(self.layout, DIM, line)))
    }

    fn heading(&mut self, output: &Output) -> io::Result<()> {
        let layout = self.layout;
        let lines =
            heading(self.report, output, layout.width, &|label| paint(layout, BOLD, &label));
        lines.iter().try_for_each(|line| self.line(line))
    }

    fn places(&self) -> usize {
        self.layout.digits.unwrap_or(2)
    }
}
