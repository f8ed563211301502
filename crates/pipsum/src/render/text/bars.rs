//! Chances with their bars: a line for each outcome or range, and a column for each table.

use std::io;

use unicode_width::UnicodeWidthStr;

use super::columns::{self, flush_left, flush_right};
use super::{LABEL_COLUMNS, Page, paint};
use crate::ask::request::{Finding, Report};
use crate::number::Float;
use crate::render::cost;
use crate::render::safe::{printable, shortened};
use crate::render::view::rounding::ShownChance;
use crate::render::view::wording;

const LONGEST_BAR: usize = 60;
pub(super) const SHORTEST_BAR: usize = 6;
pub(super) const COLOURS: [&str; 6] = ["34", "33", "36", "35", "32", "31"];

/// The name of a line, and each table's chance on it; `None` where the table stops short of it.
pub(super) type BarLine = (String, Vec<Option<ShownChance>>);

impl Page<'_> {
    /// `lines` are made twice, once to measure them, and each takes `nanoseconds`.
    pub(super) fn bars<I: Iterator<Item = BarLine>>(
        &mut self,
        (findings, first_colour): (&[Finding], usize),
        corner: &str,
        lines: impl Fn() -> I,
        nanoseconds: u64,
    ) -> io::Result<()> {
        let (mut name, mut percent, mut ways) = (corner.width(), "chance".len(), 0);
        let mut top = Float::ZERO;
        for (own_name, shares) in lines() {
            cost::tick(self.ctx, nanoseconds)?;
            name = name.max(own_name.width());
            for share in shares {
                let cells = self.cells(share.as_ref());
                (percent, ways) = (percent.max(cells.0.width()), ways.max(cells.1.len()));
                top = top.max(share.unwrap_or_default().value);
            }
        }
        let room = self.layout.width.saturating_sub(name) / findings.len();
        let bar = bar_length(room.saturating_sub(percent + ways + 3));
        let column = percent + ways + 1 + bar;
        match findings {
            [_] => self.bold(&(flush_right(corner, name) + &flush_right("chance", percent + 2)))?,
            _ => self.titles(findings, &flush_right(corner, name), column)?,
        }
        for (own_name, shares) in lines() {
            cost::tick(self.ctx, nanoseconds)?;
            let mut text = flush_right(&own_name, name);
            for (colour, share) in (first_colour..).zip(shares) {
                let cells = self.cells(share.as_ref());
                let figures = flush_right(&cells.0, percent) + &flush_right(&cells.1, ways);
                let drawn =
                    self.bar(share.map_or(0.0, |it| (it.value / top).to_f64()), bar, colour);
                text += &format!("  {figures} {drawn}");
            }
            self.line(&text)?;
        }
        self.line("")
    }

    /// Each table's name over its column, on as many lines as it takes.
    fn titles(&mut self, findings: &[Finding], corner: &str, column: usize) -> io::Result<()> {
        let report = self.report;
        let title = |finding: &Finding| {
            let lines = columns::wrap(&label(report, finding), column);
            lines.iter().map(|line| shortened(line.trim(), column)).collect::<Vec<_>>()
        };
        self.headings(findings.iter(), |finding| title(finding).join(" "))?;
        let titles: Vec<_> = findings.iter().map(title).collect();
        let mut lines = columns::title_lines(&titles).peekable();
        while let Some(line) = lines.next() {
            let start = if lines.peek().is_none() { corner } else { &" ".repeat(corner.width()) };
            let cells = line.iter().map(|text| format!("  {}", flush_left(text, column)));
            self.bold(&(start.to_owned() + &cells.collect::<String>()))?;
        }
        Ok(())
    }

    /// A bar of `share` of `length`, filled out with blanks.
    pub(super) fn bar(&self, share: f64, length: usize, colour: usize) -> String {
        let drawn = columns::bar(share, length);
        paint(self.layout, COLOURS[colour % COLOURS.len()], &drawn)
            + &" ".repeat(length - drawn.chars().count())
    }

    /// The percentage, and the fraction if that was asked for.
    fn cells(&self, share: Option<&ShownChance>) -> (String, String) {
        let Some(share) = share else { return ("…".into(), String::new()) };
        if share.value.is_zero() {
            return Default::default();
        }
        let ratio = share.ratio.as_ref().filter(|_| self.report.fractions);
        let ways = ratio.map(|(ways, whole)| format!("  {ways}/{whole}"));
        (share.percent(self.places()), ways.unwrap_or_default())
    }
}

/// The roll's name, and any swept values.
pub(super) fn label(report: &Report, finding: &Finding) -> String {
    printable(&wording::label(report, finding, &shortened(&finding.name, LABEL_COLUMNS)))
}

pub(super) fn bar_length(room: usize) -> usize {
    room.clamp(SHORTEST_BAR, LONGEST_BAR)
}
