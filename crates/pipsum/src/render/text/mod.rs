//! The text form, for people.

mod answers;
mod bars;
mod columns;
mod grids;
mod options;
mod rolls;
mod search;
mod strategy;
mod sweep;
mod table;

use std::io::{self, Write};

use super::Layout;
use super::safe::{printable, shortened};
use super::view::wording;
use crate::ask::request::{Finding, Question, Report};
use crate::context::Context;

const BOLD: &str = "1";
const DIM: &str = "2";

/// A `d100` still gets a line for each face.
const MOST_LINES: usize = 120;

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
    match &report.searched {
        Some(searched) if report.is_compact => page.search(searched),
        _ if report.is_compact => page.sweep(),
        _ if report.findings.is_empty() => page.remark("no outputs"),
        _ => page.one_by_one(),
    }?;
    page.strategies()
}

/// How each roll was read, and its notes. A sweep is read at its first values.
pub(super) fn readings(report: &Report, columns: usize) -> Vec<String> {
    let step = if report.is_compact { report.sweep.points() } else { 1 };
    let read = report.findings.iter().step_by(step).filter(|finding| has_more_to_say(finding));
    read.flat_map(|finding| heading(report, finding, columns, &|label| label)).collect()
}

/// Whether a heading would hold more than the roll's name.
fn has_more_to_say(finding: &Finding) -> bool {
    finding.has_words || !finding.notes.is_empty()
}

fn heading(
    report: &Report,
    finding: &Finding,
    columns: usize,
    paint: &dyn Fn(String) -> String,
) -> Vec<String> {
    if finding.repeats_roll {
        return Vec::new();
    }
    let label = shortened(&finding.name, LABEL_COLUMNS);
    let Some(reading) = &finding.reading else { return vec![paint(label)] };
    let words = if finding.has_words { format!(": {reading}") } else { String::new() };
    // Words hold at one point of a sweep, and a name at all of them.
    let heading = match report.is_compact && !finding.has_words {
        true => label.clone(),
        false => wording::label(report, finding, &label) + &words,
    };
    let mut lines = columns::wrap(&printable(&heading), columns);
    if let Some(rest) = lines[0].strip_prefix(&label) {
        lines[0] = paint(label.clone()) + rest;
    }
    for note in &finding.notes {
        lines.extend(columns::wrap(&format!("note: {}", printable(note)), columns));
    }
    lines
}

fn paint(layout: &Layout, style: &str, text: &str) -> String {
    if layout.colour && !text.is_empty() {
        format!("\x1b[{style}m{text}\x1b[0m")
    } else {
        text.into()
    }
}

impl Page<'_> {
    fn one_by_one(&mut self) -> io::Result<()> {
        let report = self.report;
        for (index, run) in
            report.findings.chunk_by(|a, b| a.is_figure() == b.is_figure()).enumerate()
        {
            if index > 0 && !report.question.is_bare() {
                self.line("")?;
            }
            match report.question {
                Question::Table { .. } if !run[0].is_figure() => self.tables(run),
                Question::Stats if !run[0].is_figure() => self.stats(run),
                Question::Choose => self.options(),
                _ => self.answers(run),
            }?;
        }
        match report.question {
            Question::Rolls { seed, .. } => self.remark(&format!("seed {seed}")),
            _ => Ok(()),
        }
    }

    fn line(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.out, "{}", text.trim_end())
    }

    fn remark(&mut self, text: &str) -> io::Result<()> {
        columns::wrap(text, self.layout.width)
            .iter()
            .try_for_each(|line| self.line(&paint(self.layout, DIM, line)))
    }

    fn heading(&mut self, finding: &Finding) -> io::Result<()> {
        let layout = self.layout;
        let lines =
            heading(self.report, finding, layout.width, &|label| paint(layout, BOLD, &label));
        lines.iter().try_for_each(|line| self.line(line))
    }

    /// The headings of rolls that stand in columns, where the columns' titles do not say it all.
    fn headings<'f>(
        &mut self,
        findings: impl Iterator<Item = &'f Finding>,
        title: impl Fn(&Finding) -> String,
    ) -> io::Result<()> {
        let is_unsaid = |it: &Finding| has_more_to_say(it) || !title(it).contains(&*it.name);
        let unsaid: Vec<_> = findings.filter(|it| it.reading.is_some() && is_unsaid(it)).collect();
        unsaid.iter().try_for_each(|finding| self.heading(finding))?;
        if unsaid.is_empty() { Ok(()) } else { self.line("") }
    }

    fn bold(&mut self, text: &str) -> io::Result<()> {
        self.line(&paint(self.layout, BOLD, text.trim_end()))
    }

    fn most_lines(&self) -> usize {
        if self.layout.all { usize::MAX } else { MOST_LINES }
    }

    /// Says what is left out, and how to see it.
    fn abridged(&mut self, what: &str) -> io::Result<()> {
        match &self.layout.advice {
            Some([every_row, _]) => self.remark(&format!("{what}; {every_row}")),
            None => self.remark(what),
        }
    }

    fn places(&self) -> usize {
        self.layout.digits.unwrap_or(2)
    }
}
