//! Tables of named outcomes: labelled bars, side by side where they fit, or a grid of two fields.

use std::io;

use indexmap::IndexMap;
use unicode_width::UnicodeWidthStr;

use super::table::{COLOURS, LONGEST_BAR, MOST_LINES, SHORTEST_BAR};
use super::{BOLD, Page, grid, paint};
use crate::ask::Played;
use crate::ask::request::{Finding, ReportedOutcomes, field_of};
use crate::number::Float;
use crate::render::cost;
use crate::render::safe::shortened;
use crate::render::view::grid::FigureGrid;
use crate::render::view::outcomes::{JointOutcomes, are_comparable};
use crate::render::view::rounding::ShownChance;
use crate::render::view::wording::accuracy;
use crate::table::Outcome;

/// The longest text that names a row.
const NAME_COLUMNS: usize = 60;

/// Fewer random rolls than this are counted at a glance.
const FEWEST_TALLIED: usize = 10;

type Entry<'a> = (&'a Finding, &'a ReportedOutcomes);

/// Rows of cells as lines, each column flush left.
fn aligned(rows: &[Vec<String>], is_flush_right: bool) -> Vec<String> {
    let mut widths = vec![0; rows[0].len()];
    rows.iter().for_each(|row| grid::widen(&mut widths, row));
    let flush = if is_flush_right { grid::flush_right } else { grid::flush_left };
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| flush(cell, width));
        cells.collect::<Vec<_>>().join("  ")
    };
    rows.iter().map(line).collect()
}

/// The heading and the name of each row, all equally wide. Records get a column for each field.
fn row_names(joint: &JointOutcomes<'_>) -> Vec<String> {
    let are_records = joint.are_records();
    let short = |text: String| shortened(&text, NAME_COLUMNS);
    let titles = if are_records { &joint.fields[..] } else { &["outcome"] };
    let cells = |outcome: &&Outcome| match are_records {
        true => {
            let values = joint.fields.iter().filter_map(|name| field_of(outcome, name));
            values.map(|value| short(value.to_string())).collect()
        }
        false => vec![short(joint.name(outcome))],
    };
    let mut rows = vec![titles.iter().map(|&title| short(title.into())).collect::<Vec<_>>()];
    rows.extend(joint.outcomes.iter().map(cells));
    if !joint.others.is_empty() {
        let blanks = std::iter::repeat_n(String::new(), titles.len() - 1);
        rows.push(blanks.chain(["others".into()]).collect());
    }
    aligned(&rows, are_records)
}

impl Page<'_> {
    pub(super) fn outcome_tables(&mut self, entries: &[Entry<'_>]) -> io::Result<()> {
        let together = if self.stand_side_by_side(entries) { entries.len() } else { 1 };
        for (index, block) in entries.chunks(together).enumerate() {
            if index > 0 {
                self.line("")?;
            }
            self.outcome_block(block, index)?;
        }
        Ok(())
    }

    fn record_grid<'a>(&self, table: &'a ReportedOutcomes) -> Option<FigureGrid<'a>> {
        FigureGrid::of_record(table).filter(|_| !self.layout.all && !self.report.fractions)
    }

    fn shown<'a>(&self, entries: &[Entry<'a>]) -> JointOutcomes<'a> {
        let tables: Vec<_> = entries.iter().map(|entry| entry.1).collect();
        let joint = JointOutcomes::of(&tables);
        if self.layout.all { joint } else { joint.likeliest(&tables, MOST_LINES) }
    }

    /// They must have outcomes in common to compare, and fit the width.
    fn stand_side_by_side(&self, entries: &[Entry<'_>]) -> bool {
        let tables: Vec<_> = entries.iter().map(|entry| entry.1).collect();
        let column = |(_, table): &Entry<'_>| {
            let digits = table.denominator.as_ref().map(|whole| whole.to_string().len());
            self.places() + 8 + SHORTEST_BAR + digits.map_or(0, |digits| 2 * digits + 3)
        };
        let columns: usize = entries.iter().map(column).sum();
        columns < self.layout.width
            && are_comparable(&tables)
            && tables.iter().all(|table| self.record_grid(table).is_none())
            && row_names(&self.shown(entries))[0].width() + columns <= self.layout.width
    }

    fn outcome_block(&mut self, entries: &[Entry<'_>], first_colour: usize) -> io::Result<()> {
        entries.iter().try_for_each(|(finding, _)| self.heading(finding))?;
        self.line("")?;
        let mut left_out = 0;
        if let [(_, only)] = entries
            && let Some(figures) = self.record_grid(only)
        {
            self.figure_grid(figures.with_sums("any"))?;
        } else {
            let joint = self.shown(entries);
            self.outcome_bars(entries, &joint, first_colour)?;
            self.line("")?;
            left_out = joint.others.len();
        }
        for (finding, table) in entries {
            let name = match entries.len() {
                1 => String::new(),
                _ => self.short_label(finding, 24) + ": ",
            };
            let count = match table.rows.len() {
                1 => "1 outcome".into(),
                count => format!("{count} outcomes"),
            };
            let beyond = table.beyond.as_ref().map(|beyond| format!(", {}", self.beyond(beyond)));
            let accuracy = accuracy(&finding.content);
            self.line(&format!("{name}{count}{} ({accuracy})", beyond.unwrap_or_default()))?;
        }
        if left_out == 0 {
            return Ok(());
        }
        let advice = self.layout.advice.as_ref().map(|[every_row, _]| format!("; {every_row}"));
        let advice = advice.unwrap_or_default();
        self.remark(&format!("the {left_out} least likely outcomes share the last line{advice}"))
    }

    /// One table's chance on each line.
    fn shares(
        &self,
        table: &ReportedOutcomes,
        joint: &JointOutcomes<'_>,
    ) -> Vec<Option<ShownChance>> {
        let share = |outcome: &&Outcome| {
            let chance = table.rows.get(*outcome)?;
            let mut share = ShownChance::from(chance);
            share.ratio = table.count(chance).zip(table.denominator.clone()).or(share.ratio);
            share.is_certain |= table.rows.len() == 1 && table.beyond.is_none();
            Some(share)
        };
        let others = (!joint.others.is_empty()).then(|| Some(joint.chance_of_others(table)));
        joint.outcomes.iter().map(share).chain(others).collect()
    }

    fn outcome_bars(
        &mut self,
        entries: &[Entry<'_>],
        joint: &JointOutcomes<'_>,
        first_colour: usize,
    ) -> io::Result<()> {
        let mut lines = row_names(joint);
        let room = self.layout.width.saturating_sub(lines[0].width()) / entries.len();
        let shares: Vec<_> = entries.iter().map(|entry| self.shares(entry.1, joint)).collect();
        let top = shares.iter().flatten().flatten().map(|share| share.value).max();
        for (index, ((finding, _), shares)) in entries.iter().zip(&shares).enumerate() {
            cost::tick(self.ctx, cost::TEXT_LINE as u64 * shares.len() as u64)?;
            let cells = |share: &Option<ShownChance>| {
                let (percent, ways) =
                    share.as_ref().map(|s| self.cells(Some(s))).unwrap_or_default();
                let percent = grid::flush_right(&percent, "chance".len());
                if self.report.fractions { vec![percent, ways] } else { vec![percent] }
            };
            let figures = aligned(&shares.iter().map(cells).collect::<Vec<_>>(), true);
            let used = figures[0].width();
            let bar = room.saturating_sub(used + 3).clamp(SHORTEST_BAR, LONGEST_BAR);
            let title = match entries.len() {
                1 => "chance".into(),
                _ => self.short_label(finding, used + 1 + bar),
            };
            lines[0] += &format!("  {}", grid::flush_left(&title, used + 1 + bar));
            let colour = COLOURS[(first_colour + index) % COLOURS.len()];
            for ((line, figure), share) in lines[1..].iter_mut().zip(figures).zip(shares) {
                let value = share.as_ref().map_or(Float::ZERO, |share| share.value);
                let drawn = grid::bar((value / top.unwrap_or(Float::ONE)).to_f64(), bar);
                let blank = " ".repeat(bar - drawn.chars().count());
                *line += &format!("  {figure} {}{blank}", paint(self.layout, colour, &drawn));
            }
        }
        lines[0] = paint(self.layout, BOLD, lines[0].trim_end());
        lines.iter().try_for_each(|line| self.line(line))
    }

    /// Random rolls with their dice, and how often each outcome came up.
    pub(super) fn plays(&mut self, plays: &[Played]) -> io::Result<()> {
        let mut tally = IndexMap::<_, usize>::new();
        plays.iter().for_each(|played| *tally.entry(played.outcome()).or_default() += 1);
        let name = |outcome: &Outcome| shortened(&outcome.to_string(), usize::MAX);
        let width = tally.keys().map(|outcome| name(outcome).width()).max().unwrap_or(0);
        let name = |outcome| grid::flush_left(&name(outcome), width.min(NAME_COLUMNS));
        for played in plays {
            cost::tick(self.ctx, 500)?;
            let outcome = paint(self.layout, BOLD, &name(played.outcome()));
            self.line(&format!("{outcome} = {}", shortened(played.detail(), usize::MAX)))?;
        }
        if plays.len() < FEWEST_TALLIED {
            return Ok(());
        }
        tally.sort_by(|_, a, _, b| b.cmp(a));
        let (top, digits) = (tally[0], plays.len().to_string().len());
        let bar =
            self.layout.width.saturating_sub(width + digits + 3).clamp(SHORTEST_BAR, LONGEST_BAR);
        self.line("")?;
        self.line(&paint(self.layout, BOLD, &format!("in these {} rolls", plays.len())))?;
        tally.iter().try_for_each(|(outcome, &count)| {
            let drawn = paint(self.layout, COLOURS[0], &grid::bar(count as f64 / top as f64, bar));
            self.line(&format!("{}  {count:>digits$} {drawn}", name(outcome)))
        })
    }
}
