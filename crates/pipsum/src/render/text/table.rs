//! Tables with their bar charts, side by side where they fit.

use std::io;

use unicode_width::UnicodeWidthStr;

use super::{BOLD, Page, grid, paint};
use crate::ask::request::{Finding, ReportedTable, View};
use crate::number::{Chance, Float, Total};
use crate::render::cost;
use crate::render::safe::shortened;
use crate::render::view::lines::{self, ShownLine, ShownLines};
use crate::render::view::rounding::{self, ShownChance};
use crate::render::view::running::RunningChances;
use crate::render::view::wording::{self, accuracy};
use crate::table::Modes;

/// A `d100` still gets a line for each face.
pub(super) const MOST_LINES: usize = 120;
/// About a screenful.
const BINS: u64 = 50;
/// A table that spans fewer bins than this beside the others has no shape left, and stands alone.
const FEWEST_BINS: f64 = 5.0;
/// A percentage to more places than this outruns the accuracy of floats, and is taken from counts.
const MOST_FLOAT_PLACES: usize = 9;
pub(super) const LONGEST_BAR: usize = 60;
pub(super) const SHORTEST_BAR: usize = 6;
pub(super) const COLOURS: [&str; 6] = ["34", "33", "36", "35", "32", "31"];

type NamedTable<'a> = (&'a Finding, &'a ReportedTable);

/// The widths of a block's columns, and the chance that fills a bar.
#[derive(Default)]
struct Measures {
    total: usize,
    percent: usize,
    fraction: usize,
    top: Float,
}

fn modes_in_words(modes: &Modes) -> String {
    match &modes.ranges().take(3).map(|range| range.into_inner()).collect::<Vec<_>>()[..] {
        [(first, last)] if first == last => format!("mode {first}"),
        [(first, last)] if last.floor().abs_diff(first.floor()) > 1 => {
            format!("modes {first} to {last}")
        }
        [(first, last)] => format!("modes {first} and {last}"),
        [(a, b), (c, d)] if a == b && c == d => format!("modes {a} and {c}"),
        _ => format!("modes {} and others", modes.smallest()),
    }
}

/// The nanoseconds to read one line off the tables and lay it out.
fn line_cost(tables: &[&ReportedTable], lines: &ShownLines) -> u64 {
    let folded = |reported: &&ReportedTable| match lines {
        ShownLines::Every => 0,
        _ => cost::FOLDED_ROW as u64 * reported.rows.table.len() as u64 / BINS,
    };
    tables.iter().map(|reported| cost::TEXT_LINE as u64 + folded(reported)).sum::<u64>() / 2
}

impl Page<'_> {
    pub(super) fn tables(&mut self) -> io::Result<()> {
        let findings = &self.report.findings;
        if findings.is_empty() {
            return self.remark("no outputs");
        }
        let are_alike = |a: &Finding, b: &Finding| a.outcomes().is_some() == b.outcomes().is_some();
        for (index, run) in findings.chunk_by(are_alike).enumerate() {
            if index > 0 {
                self.line("")?;
            }
            let named: Vec<_> = run.iter().filter_map(|it| Some((it, it.outcomes()?))).collect();
            match &named[..] {
                [] => self.number_tables(
                    &run.iter().filter_map(Finding::with_table).collect::<Vec<_>>(),
                )?,
                named => self.outcome_tables(named)?,
            }
        }
        Ok(())
    }

    fn number_tables(&mut self, entries: &[NamedTable<'_>]) -> io::Result<()> {
        if self.fit_side_by_side(entries) {
            return self.block(entries, 0);
        }
        for (index, entry) in entries.iter().enumerate() {
            if index > 0 {
                self.line("")?;
            }
            self.block(&[*entry], index)?;
        }
        Ok(())
    }

    /// They must fit the width, and none may be squeezed into a line or two by the others' range.
    fn fit_side_by_side(&self, entries: &[NamedTable<'_>]) -> bool {
        if entries.len() == 1 {
            return true;
        }
        let column = self.places() + 9 + SHORTEST_BAR + if self.report.fractions { 12 } else { 0 };
        let is_plain =
            |reported: &ReportedTable| reported.bins.is_none() && !reported.rows.is_empty();
        if 8 + entries.len() * column > self.layout.width
            || !entries.iter().all(|entry| is_plain(entry.1))
        {
            return false;
        }
        let tables: Vec<_> = entries.iter().map(|entry| entry.1).collect();
        let ShownLines::Binned(_, width) = self.lines(&tables) else { return true };
        let spans_bins = |(low, high): (Total, Total)| {
            high.to_f64() - low.to_f64() >= FEWEST_BINS * width.unwrap_or(0) as f64
        };
        tables.iter().filter_map(|reported| lines::core(reported)).all(spans_bins)
    }

    fn lines(&self, tables: &[&ReportedTable]) -> ShownLines {
        ShownLines::fit(tables, if self.layout.all { usize::MAX } else { MOST_LINES }, BINS)
    }

    fn readers<'a>(&self, tables: &[&'a ReportedTable]) -> Vec<RunningChances<'a>> {
        let exact = self.report.fractions || self.places() > MOST_FLOAT_PLACES;
        tables
            .iter()
            .map(|reported| RunningChances::new(reported, self.report.view, exact))
            .collect()
    }

    pub(super) fn cells(&self, share: Option<&ShownChance>) -> (String, String) {
        let Some(share) = share else { return ("…".into(), String::new()) };
        if share.value.is_zero() {
            return Default::default();
        }
        let ratio = share.ratio.as_ref().filter(|_| self.report.fractions);
        (
            share.percent(self.places()),
            ratio.map(|(ways, whole)| format!("{ways}/{whole}")).unwrap_or_default(),
        )
    }

    fn line_name(&self, line: ShownLine) -> String {
        match (self.report.view, line.from, line.to) {
            (_, Some(from), Some(to)) if from == to => from.to_string(),
            (View::AtLeast, Some(from), _) => from.to_string(),
            (View::AtMost, _, Some(to)) => {
                format!("{}{to}", if line.excludes_to { "<" } else { "" })
            }
            (View::AtLeast, None, _) | (View::AtMost, _, None) | (_, None, None) => "any".into(),
            (_, Some(from), Some(to)) if line.excludes_to => {
                format!("{}..<{}", from.to_f64(), to.to_f64())
            }
            (_, Some(from), Some(to)) => format!("{from}..{to}"),
            (_, None, Some(to)) => format!("≤{to}"),
            (_, Some(from), None) => format!("≥{from}"),
        }
    }

    fn measure(&self, tables: &[&ReportedTable], lines: &ShownLines) -> io::Result<Measures> {
        let (mut readers, mut measures) = (self.readers(tables), Measures::default());
        for line in lines.iter(tables) {
            cost::tick(self.ctx, line_cost(tables, lines))?;
            measures.total = measures.total.max(self.line_name(line).width());
            for share in readers.iter_mut().map(|reader| reader.read(line)) {
                let (percent, fraction) = self.cells(share.as_ref());
                measures.percent = measures.percent.max(percent.width());
                measures.fraction = measures.fraction.max(fraction.len());
                measures.top = measures.top.max(share.map_or(Float::ZERO, |share| share.value));
            }
        }
        Ok(measures)
    }

    fn block(&mut self, entries: &[NamedTable<'_>], first_colour: usize) -> io::Result<()> {
        let is_alone = entries.len() == 1;
        let mut headed =
            entries.iter().filter(|(finding, _)| is_alone || finding.reading.is_some()).peekable();
        if headed.peek().is_some() {
            headed.try_for_each(|(finding, _)| self.heading(finding))?;
            self.line("")?;
        }
        let tables: Vec<_> = entries.iter().map(|entry| entry.1).collect();
        let lines = self.lines(&tables);
        if tables.iter().all(|reported| reported.rows.is_empty()) {
            self.line(if tables[0].is_window {
                "no possible total in that range"
            } else {
                "no possible total"
            })?;
        } else {
            self.chart(entries, &lines, first_colour)?;
        }
        self.line("")?;
        entries.iter().try_for_each(|entry| self.summary(entry, &lines, is_alone))?;
        let abridged = match lines {
            ShownLines::Every => return Ok(()),
            ShownLines::Trimmed(_) => "the tails are trimmed to a line each",
            ShownLines::Binned(..) => "binned: each line is a range of totals",
        };
        match &self.layout.advice {
            Some([_, some_rows]) if tables[0].bins.is_some() => {
                self.remark(&format!("{abridged}; {some_rows}"))
            }
            Some([every_row, _]) => self.remark(&format!("{abridged}; {every_row}")),
            None => self.remark(abridged),
        }
    }

    fn chart(
        &mut self,
        entries: &[NamedTable<'_>],
        lines: &ShownLines,
        first_colour: usize,
    ) -> io::Result<()> {
        let tables: Vec<_> = entries.iter().map(|entry| entry.1).collect();
        let measures = self.measure(&tables, lines)?;
        let corner = match self.report.view {
            View::Exactly => "total",
            View::AtLeast => "at least",
            View::AtMost => "at most",
        };
        let (total, percent) =
            (measures.total.max(corner.len()), measures.percent.max("chance".len()));
        let fraction = if measures.fraction > 0 { measures.fraction + 2 } else { 0 };
        let room = self.layout.width.saturating_sub(total) / entries.len();
        let bar = room.saturating_sub(2 + percent + fraction + 1).clamp(SHORTEST_BAR, LONGEST_BAR);
        let column = percent + fraction + 1 + bar;

        let mut header = grid::flush_right(corner, total);
        for (finding, _) in entries {
            let title = match entries.len() {
                1 => grid::flush_right("chance", percent),
                _ => grid::flush_left(&self.short_label(finding, column), column),
            };
            header += &format!("  {title}");
        }
        self.line(&paint(self.layout, BOLD, header.trim_end()))?;

        let mut readers = self.readers(&tables);
        for line in lines.iter(&tables) {
            cost::tick(self.ctx, line_cost(&tables, lines))?;
            let mut text = grid::flush_right(&self.line_name(line), total);
            for (index, share) in readers.iter_mut().map(|reader| reader.read(line)).enumerate() {
                let (chance, ways) = self.cells(share.as_ref());
                let drawn = grid::bar(
                    share.map_or(0.0, |share| (share.value / measures.top).to_f64()),
                    bar,
                );
                let colour = COLOURS[(first_colour + index) % COLOURS.len()];
                text += &format!(
                    "  {}{} ",
                    grid::flush_right(&chance, percent),
                    grid::flush_right(&ways, fraction)
                );
                text += &(paint(self.layout, colour, &drawn)
                    + &" ".repeat(bar - drawn.chars().count()));
            }
            self.line(&text)?;
        }
        Ok(())
    }

    /// In a sweep the values tell the columns apart, so they are the last to be cut.
    pub(super) fn short_label(&self, finding: &Finding, columns: usize) -> String {
        match wording::label(self.report, finding, &finding.name) {
            label if label.width() <= columns || self.report.sweep.points() == 1 => {
                shortened(&label, columns)
            }
            _ => shortened(&self.report.sweep.describe(finding.point, 0), columns),
        }
    }

    pub(super) fn beyond(&self, beyond: &Chance) -> String {
        let fraction = beyond.fraction().filter(|_| self.report.fractions);
        let fraction = fraction.map(|fraction| format!(" = {fraction}")).unwrap_or_default();
        format!("beyond these rows {}{fraction}", ShownChance::from(beyond).percent(self.places()))
    }

    fn summary(
        &mut self,
        (finding, reported): &NamedTable<'_>,
        lines: &ShownLines,
        is_alone: bool,
    ) -> io::Result<()> {
        let mut parts = Vec::new();
        if let Some(summary) = &reported.summary {
            parts.push(format!(
                "mean {}",
                rounding::figure_text(&summary.stats.mean, self.places())
            ));
            parts.push(format!(
                "deviation {}",
                rounding::deviation_text(summary.stats.deviation(), self.places())
            ));
            parts.extend(summary.modes.as_ref().map(modes_in_words));
            parts.push(wording::range(&summary.stats));
        }
        if let Some(beyond) =
            reported.rows.beyond().filter(|_| reported.is_window || !lines.has_tail())
        {
            parts.push(self.beyond(beyond));
        }
        let name = if is_alone { String::new() } else { self.short_label(finding, 24) + ": " };
        let last = parts.pop().map(|part| part + " ");
        let pieces = parts.into_iter().map(|part| part + ", ").chain(last);
        let pieces: Vec<_> = [name]
            .into_iter()
            .chain(pieces)
            .chain([format!("({})", accuracy(&finding.content))])
            .collect();
        grid::flow(pieces.iter().map(String::as_str), self.layout.width)
            .iter()
            .try_for_each(|line| self.line(line))
    }
}
