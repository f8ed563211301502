//! What each choice takes, in about a screen or two for all of them.

use std::io;

use unicode_width::UnicodeWidthStr;

use super::{DIM, LABEL_COLUMNS, MOST_LINES, Page, columns, paint};
use crate::ask::request::{Finding, ReportedChoice};
use crate::render::cost;
use crate::render::safe::{printable, shortened};
use crate::render::view::strategy::{Guide, Shape};
use crate::render::view::wording;

/// What a table takes beside its rows and notes: its titles, its head, the gaps and how to narrow it.
const FRAME_LINES: usize = 8;

/// More tables than this would get too few rows each.
const MOST_TABLES: usize = 10;

/// A table that cannot be shown whole is only a sample, and gets no more lines than this.
const SAMPLE_LINES: usize = 20;

/// A table laid out: its head, and the lines of each row.
struct Laid {
    guide: Guide,
    head: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Laid {
    /// A value that is too long is cut short, and what is chosen runs on over further lines.
    fn out(guide: Guide, width: usize, whole: bool) -> Self {
        let is_grid = guide.shape == Shape::Grid;
        let count = if is_grid { guide.head.len() } else { guide.keys };
        let widest =
            |at: usize| guide.rows.iter().chain([&guide.head]).map(|row| row[at].width()).max();
        let mut widths: Vec<_> = (0..count).filter_map(widest).collect();
        let room = if is_grid || whole { usize::MAX } else { (2 * width / 3).max(4 * count) };
        let fits = |most: &usize| widths.iter().map(|it| it.min(most) + 2).sum::<usize>() <= room;
        if let Some(most) = (1..=widths.iter().copied().max().unwrap_or(0)).rev().find(fits) {
            widths.iter_mut().for_each(|it| *it = most.min(*it));
        }
        let is_pool =
            |at: usize| guide.rows.iter().any(|row| row[at].starts_with(['{', '[', '(', '"']));
        let flush: Vec<_> = (0..count)
            .map(|at| {
                if at < guide.keys && is_pool(at) {
                    columns::flush_left
                } else {
                    columns::flush_right
                }
            })
            .collect();
        let lines = |row: &Vec<String>| {
            let cell = |at: usize| flush[at](&shortened(&row[at], widths[at]), widths[at]) + "  ";
            let (start, rest) =
                ((0..count).map(cell).collect::<String>(), printable(&row[count..].concat()));
            let room = width.saturating_sub(start.width()).max(width / 3);
            let words = rest
                .split_inclusive("; ")
                .flat_map(|it| it.split_inclusive(if it.width() > room { " " } else { "\n" }));
            let mut margin = start.clone();
            let indented =
                |line: String| std::mem::replace(&mut margin, " ".repeat(start.width())) + &line;
            columns::flow(words, room).into_iter().map(indented).collect::<Vec<_>>()
        };
        let mut head = lines(&guide.head);
        if is_grid {
            let margin: usize = widths[..guide.keys].iter().map(|it| it + 2).sum();
            head.insert(
                0,
                " ".repeat(margin) + &shortened(&guide.across, width.saturating_sub(margin)),
            );
        }
        Self { head, rows: guide.rows.iter().map(lines).collect(), guide }
    }

    fn lines(&self) -> usize {
        self.rows.iter().map(Vec::len).sum()
    }
}

/// How many lines of rows each table gets. The short ones are served first.
fn shares(tables: &[Laid]) -> Vec<usize> {
    let frames: usize = tables.iter().map(|it| FRAME_LINES + it.guide.notes.len()).sum();
    let (mut left, mut shares) = (MOST_LINES.saturating_sub(frames), vec![0; tables.len()]);
    let mut order: Vec<_> = (0..tables.len()).collect();
    order.sort_by_key(|&at| tables[at].lines());
    for (served, at) in order.into_iter().enumerate() {
        let (wanted, later) = (tables[at].lines(), tables.len() - served - 1);
        shares[at] = match wanted + later * SAMPLE_LINES / 4 <= left {
            true => wanted,
            false => (left / (later + 1)).clamp(1, SAMPLE_LINES),
        };
        left = left.saturating_sub(shares[at]);
    }
    shares
}

impl Page<'_> {
    pub(super) fn strategies(&mut self) -> io::Result<()> {
        let (report, layout) = (self.report, self.layout);
        let shown = || report.choices().take(if layout.all { usize::MAX } else { MOST_TABLES });
        let mut tables = Vec::new();
        for (_, choice) in shown() {
            let guide =
                Guide::of(&choice.table, layout.width, self.ctx).map_err(io::Error::other)?;
            cost::tick(self.ctx, cost::TEXT_LINE as u64 * guide.rows.len() as u64)?;
            tables.push(Laid::out(guide, layout.width, layout.all));
        }
        let shares = if layout.all { vec![usize::MAX; tables.len()] } else { shares(&tables) };
        for (((finding, choice), table), share) in shown().zip(&tables).zip(shares) {
            self.strategy_title(finding, choice)?;
            self.strategy(choice, table, share)?;
        }
        let more = report.choices().count() - tables.len();
        if more > 0 {
            self.line("")?;
            self.remark(&format!(
                "{more} more tables of choices are left out; CSV and JSON have them all"
            ))?;
        }
        let sums_up = |((_, choice), table): ((_, &ReportedChoice), &Laid)| {
            table.guide.shape != Shape::List || table.guide.keys < choice.table.names().len()
        };
        if shown().zip(&tables).any(|it| it.0.1.table.rows().len() > 1 && sums_up(it)) {
            self.line("")?;
            self.remark("this holds in the situations that best play can reach")?;
        }
        Ok(())
    }

    fn strategy_title(&mut self, finding: &Finding, choice: &ReportedChoice) -> io::Result<()> {
        self.line("")?;
        if self.report.findings.iter().filter(|finding| !finding.repeats_roll).nth(1).is_some() {
            let label =
                wording::label(self.report, finding, &shortened(&finding.name, LABEL_COLUMNS));
            self.bold(&printable(&label))?;
        }
        self.line(&shortened(
            &format!("choices at {}", choice.table.formula()),
            self.layout.width,
        ))?;
        self.line("")
    }

    fn strategy(
        &mut self,
        choice: &ReportedChoice,
        table: &Laid,
        mut share: usize,
    ) -> io::Result<()> {
        table.head.iter().try_for_each(|line| self.bold(line))?;
        let mut rows = table.rows.iter().peekable();
        while let Some(row) = rows.next_if(|row| row.len() <= share) {
            share -= row.len();
            row.iter().try_for_each(|line| self.line(line))?;
        }
        if rows.len() > 0 {
            self.remark(&format!(
                "and {} more rows: {}",
                rows.len(),
                self.how_to_narrow(choice, &table.guide)
            ))?;
        }
        for note in &table.guide.notes {
            self.line(&paint(self.layout, DIM, &shortened(note, self.layout.width)))?;
        }
        Ok(())
    }

    fn how_to_narrow(&self, choice: &ReportedChoice, guide: &Guide) -> String {
        let (names, rows) = (choice.table.names(), choice.table.rows());
        let column = names.iter().position(|name| guide.head[..guide.keys].contains(name));
        let Some(column) = column.filter(|_| rows.len() > 1) else {
            return "CSV and JSON have them all".into();
        };
        let value = rows[rows.len() / 2].situation()[column].replace(", ", ",");
        let example =
            shortened(&format!("{}={value}", names[column].replace(' ', "")), LABEL_COLUMNS);
        let how = self.layout.narrowing.as_deref().unwrap_or("a situation such as");
        format!("narrow them with {how} '{example}', or get them all as CSV or JSON")
    }
}
