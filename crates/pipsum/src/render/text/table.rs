//! Tables with their summaries, side by side where they fit.

use std::io;

use unicode_width::UnicodeWidthStr;

use super::bars::{SHORTEST_BAR, label};
use super::{Page, columns};
use crate::ask::request::{Finding, ReportedTable, View};
use crate::number::Total;
use crate::render::cost;
use crate::render::safe::shortened;
use crate::render::view::grid::FigureGrid;
use crate::render::view::lines::{self, ShownLine, ShownLines};
use crate::render::view::outcomes::{JointOutcomes, are_comparable, view_of};
use crate::render::view::rounding::{self, ShownChance};
use crate::render::view::running::RunningChances;
use crate::render::view::wording::{self, accuracy};
use crate::table::{Distribution, Modes, Outcome};

/// About a screenful.
const BINS: u64 = 50;
/// A table that spans fewer bins than this beside the others has no shape left, and stands alone.
const FEWEST_BINS: f64 = 5.0;
/// A percentage to more places than this outruns the accuracy of floats, and is taken from counts.
const MOST_FLOAT_PLACES: usize = 9;
/// The longest text that names a row.
const NAME_COLUMNS: usize = 60;

/// Tables that stand side by side, and the colour of the first.
type Block<'a> = (&'a [Finding], usize);

fn modes_in_words(modes: &Modes) -> String {
    match &modes.totals().take(3).map(|range| range.into_inner()).collect::<Vec<_>>()[..] {
        [(first, last)] if first == last => format!("mode {first}"),
        [(first, last)] if last.floor().abs_diff(first.floor()) > 1 => {
            format!("modes {first} to {last}")
        }
        [(first, last)] => format!("modes {first} and {last}"),
        [(a, b), (c, d)] if a == b && c == d => format!("modes {a} and {c}"),
        _ => format!("modes {} and others", modes.smallest()),
    }
}

fn line_name(view: View, line: ShownLine) -> String {
    match (view, line.from, line.to) {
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

/// The heading and the name of each line, all equally wide. Records get a column for each field.
fn outcome_names(joint: &JointOutcomes, view: View) -> Vec<String> {
    let are_records = joint.outcomes.iter().all(|outcome| !outcome.fields().is_empty());
    let short = |text: &dyn ToString| shortened(&text.to_string(), NAME_COLUMNS);
    let (titles, flush): (Vec<_>, fn(&str, usize) -> String) = match are_records {
        true => (
            joint.outcomes[0].fields().iter().map(|it| short(&it.0)).collect(),
            columns::flush_right,
        ),
        false => (vec![wording::running(view).unwrap_or("outcome").into()], columns::flush_left),
    };
    let cells = |outcome: &Outcome| match are_records {
        true => outcome.parts().iter().map(|part| short(part)).collect(),
        false => vec![short(outcome)],
    };
    let others = [vec![String::new(); titles.len() - 1], vec!["others".into()]].concat();
    let others = Some(others).filter(|_| !joint.others.is_empty() && view == View::Exactly);
    let rows = std::iter::once(titles).chain(joint.outcomes.iter().map(cells)).chain(others);
    columns::aligned(rows, flush).collect()
}

impl Page<'_> {
    pub(super) fn tables(&mut self, findings: &[Finding]) -> io::Result<()> {
        for (index, run) in findings.chunk_by(|a, b| a.is_named() == b.is_named()).enumerate() {
            let together = if run.len() > 1 && self.fit_side_by_side(run) { run.len() } else { 1 };
            for (colour, block) in run.chunks(together).enumerate() {
                if index + colour > 0 {
                    self.line("")?;
                }
                self.block((block, colour))?;
            }
        }
        Ok(())
    }

    fn record_grid(&self, rows: &Distribution) -> Option<FigureGrid> {
        FigureGrid::of_record(rows).filter(|_| !self.layout.all && !self.report.fractions)
    }

    /// They must fit the width, and have something to compare: outcomes in common, or ranges that do
    /// not squeeze any of them into a line or two.
    fn fit_side_by_side(&self, findings: &[Finding]) -> bool {
        let column = self.places() + 9 + SHORTEST_BAR + if self.report.fractions { 12 } else { 0 };
        let fit_after = |names: usize| names + findings.len() * column <= self.layout.width;
        let tables: Vec<_> = findings.iter().filter_map(Finding::table).collect();
        if !fit_after(8) || tables.iter().any(|it| it.bins.is_some() || it.rows.is_empty()) {
            return false;
        }
        if findings[0].is_named() {
            let tables: Vec<_> = findings.iter().filter_map(Finding::rows).collect();
            return are_comparable(&tables)
                && tables.iter().all(|rows| self.record_grid(rows).is_none())
                && fit_after(
                    outcome_names(&JointOutcomes::of(&tables, self.most_lines()), View::Exactly)[0]
                        .width(),
                );
        }
        let ShownLines::Binned(_, width) = ShownLines::fit(&tables, self.most_lines(), BINS) else {
            return true;
        };
        let spans_bins = |(low, high): (Total, Total)| {
            high.to_f64() - low.to_f64() >= FEWEST_BINS * width.unwrap_or(0) as f64
        };
        tables.iter().filter_map(|reported| lines::core(reported)).all(spans_bins)
    }

    fn block(&mut self, block @ (findings, _): Block<'_>) -> io::Result<()> {
        let is_alone = findings.len() == 1;
        if is_alone {
            self.heading(&findings[0])?;
            self.line("")?;
        }
        let tables: Vec<_> = findings.iter().filter_map(Finding::table).collect();
        let (abridged, has_tail) = if findings[0].is_named() {
            (self.outcomes(block)?, false)
        } else {
            let lines = ShownLines::fit(&tables, self.most_lines(), BINS);
            (self.totals(block, &tables, &lines)?.map(String::from), lines.has_tail())
        };
        for (finding, reported) in findings.iter().zip(&tables) {
            let name = if is_alone { String::new() } else { label(self.report, finding) + ": " };
            self.summary(name, finding, reported, has_tail)?;
        }
        let Some(abridged) = abridged else { return Ok(()) };
        match &self.layout.advice {
            Some([_, some_rows]) if tables[0].bins.is_some() => {
                self.remark(&format!("{abridged}; {some_rows}"))
            }
            _ => self.abridged(&abridged),
        }
    }

    /// The lines of tables with text or records. It gives the words for any that were left out.
    fn outcomes(&mut self, block: Block<'_>) -> io::Result<Option<String>> {
        let tables: Vec<_> = block.0.iter().filter_map(Finding::rows).collect();
        if let Some(figures) = self.record_grid(tables[0]) {
            let FigureGrid { down, across, cells } = figures.with_sums("any");
            let places = self.places();
            let cell = |row: usize, column: usize| {
                let text = cells[row][column].as_ref().map(|it| wording::value_text(it, places));
                (text.unwrap_or_default(), false)
            };
            self.grid([&down, &across], &cell, None)?;
            return Ok(None);
        }
        let joint = JointOutcomes::of(&tables, self.most_lines());
        let view = view_of(block.0, self.report.view);
        let names = outcome_names(&joint, view);
        let shares: Vec<_> = tables.iter().map(|rows| joint.chances(rows, view)).collect();
        let line = |(at, name): (usize, &String)| {
            (name.clone(), shares.iter().map(|own| Some(own[at].clone())).collect())
        };
        let lines = || names[1..].iter().enumerate().map(line);
        self.bars(block, &names[0], lines, cost::TEXT_LINE as u64 * tables.len() as u64 / 2)?;
        let left_out = Some(joint.others.len()).filter(|&count| count > 0);
        if view != View::Exactly {
            self.remark(&joint.order_in_words())?;
        }
        let fate = if view == View::Exactly { "share the last line" } else { "have no line" };
        Ok(left_out.map(|count| format!("the {count} least likely outcomes {fate}")))
    }

    /// The same for tables of numbers.
    fn totals(
        &mut self,
        block: Block<'_>,
        tables: &[&ReportedTable],
        lines: &ShownLines,
    ) -> io::Result<Option<&'static str>> {
        if tables.iter().all(|reported| reported.rows.is_empty()) {
            let range = if tables[0].is_window { " in that range" } else { "" };
            self.line(&format!("no possible total{range}"))?;
            return self.line("").map(|()| None);
        }
        let view = self.report.view;
        let exact = self.report.fractions || self.places() > MOST_FLOAT_PLACES;
        let read = || {
            let readers = tables.iter().map(|reported| RunningChances::new(reported, view, exact));
            let mut readers: Vec<_> = readers.collect();
            lines.iter(tables).map(move |line| {
                (
                    line_name(view, line),
                    readers.iter_mut().map(|reader| reader.read(line)).collect(),
                )
            })
        };
        let corner = wording::running(view).unwrap_or("total");
        let abridged = match lines {
            ShownLines::Every => None,
            ShownLines::Trimmed(_) => Some("the tails are trimmed to a line each"),
            ShownLines::Binned(..) => Some("binned: each line is a range of totals"),
        };
        let rows =
            tables.iter().filter(|_| abridged.is_some()).map(|it| it.rows.table.len() as u64);
        let folding = cost::FOLDED_ROW as u64 * rows.sum::<u64>() / BINS;
        self.bars(
            block,
            corner,
            read,
            (cost::TEXT_LINE as u64 * tables.len() as u64 + folding) / 2,
        )?;
        Ok(abridged)
    }

    fn summary(
        &mut self,
        name: String,
        finding: &Finding,
        reported: &ReportedTable,
        has_tail: bool,
    ) -> io::Result<()> {
        let (mut parts, places) = (Vec::new(), self.places());
        if reported.rows.is_named() {
            let count = reported.rows.len();
            parts.push(format!("{count} outcome{}", if count == 1 { "" } else { "s" }));
        }
        if let Some(summary) = &reported.summary {
            let deviation = rounding::deviation_text(summary.stats.deviation(), places);
            let ends = wording::interval(finding, "mean")
                .map(|it| it.map(|end| wording::value_text(end, places)));
            let ends = ends.map(|[low, high]| format!(" ({low} to {high})")).unwrap_or_default();
            parts
                .push(format!("mean {}{ends}", rounding::figure_text(&summary.stats.mean, places)));
            parts.push(format!("deviation {deviation}"));
            parts.extend(summary.modes.as_ref().map(modes_in_words));
            parts.extend(finding.sampling.is_none().then(|| wording::range(&summary.stats)));
        }
        if let Some(beyond) = reported.rows.beyond().filter(|_| reported.is_window || !has_tail) {
            let fraction = beyond.fraction().filter(|_| self.report.fractions);
            let fraction = fraction.map(|fraction| format!(" = {fraction}")).unwrap_or_default();
            parts.push(format!(
                "beyond these rows {}{fraction}",
                ShownChance::from(beyond).percent(places)
            ));
        }
        let last = parts.pop().map(|part| part + " ");
        let pieces = parts.into_iter().map(|part| part + ", ").chain(last);
        let pieces: Vec<_> = [name].into_iter().chain(pieces).collect();
        let accuracy = format!("({})", accuracy(finding));
        let pieces = pieces.iter().map(String::as_str).chain(accuracy.split_inclusive("; "));
        let lines = columns::flow(pieces, self.layout.width);
        lines.iter().try_for_each(|line| self.line(line))
    }
}
