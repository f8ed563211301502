//! What was chosen in each situation, with neighbours that agree on one line.

use std::io;

use super::{BOLD, LABEL_COLUMNS, Page, grid, paint};
use crate::answer::ChoiceRow;
use crate::render::cost;
use crate::render::safe::{printable, shortened};
use crate::render::view::wording;
use crate::request::{Finding, ReportedChoice};

/// Situations that choose alike: each name's value runs by ones from the first's to the last's.
#[derive(Clone, Copy)]
struct Block<'a> {
    first: &'a ChoiceRow,
    last: &'a ChoiceRow,
}

impl Block<'_> {
    fn ends(&self) -> impl Iterator<Item = (&String, &String)> {
        self.first.situation().iter().zip(self.last.situation())
    }

    /// Whether `next` takes up the values of the name `at` where this leaves off, and is otherwise
    /// the same.
    fn is_continued_by(&self, next: &Self, at: usize) -> bool {
        let whole = |row: &ChoiceRow| row.situation()[at].parse::<i64>().ok();
        let after = whole(self.last).and_then(|last| last.checked_add(1));
        after.is_some_and(|after| whole(next.first) == Some(after))
            && (self.first.span(), self.first.picks()) == (next.first.span(), next.first.picks())
            && self.ends().zip(next.ends()).enumerate().all(|(name, (a, b))| name == at || a == b)
    }
}

/// Merges the rows, which are sorted, along each name in turn, from the last.
fn blocks(choice: &ReportedChoice) -> Vec<Block<'_>> {
    let mut blocks: Vec<_> =
        choice.table.rows().iter().map(|row| Block { first: row, last: row }).collect();
    for at in (0..choice.table.names().len()).rev() {
        let alike = |a: &Block<'_>, b: &Block<'_>| a.ends().take(at + 1).eq(b.ends().take(at + 1));
        let mut merged: Vec<Block<'_>> = Vec::new();
        let mut open = 0;
        // The blocks of one value merge with those of the one before only if all of them do.
        for group in blocks.chunk_by(alike) {
            let before = &mut merged[open..];
            if before.len() == group.len()
                && before.iter().zip(group).all(|(a, b)| a.is_continued_by(b, at))
            {
                before.iter_mut().zip(group).for_each(|(a, b)| a.last = b.last);
            } else {
                open = merged.len();
                merged.extend(group);
            }
        }
        blocks = merged;
    }
    blocks
}

impl Page<'_> {
    pub(super) fn strategies(&mut self) -> io::Result<()> {
        self.report.choices().try_for_each(|(finding, choice)| self.strategy(finding, choice))
    }

    fn strategy(&mut self, finding: &Finding, choice: &ReportedChoice) -> io::Result<()> {
        self.line("")?;
        if self.report.findings.iter().filter(|finding| !finding.repeats_roll).nth(1).is_some() {
            let label =
                wording::label(self.report, finding, &shortened(&finding.name, LABEL_COLUMNS));
            self.line(&paint(self.layout, BOLD, &printable(&label)))?;
        }
        let title = printable(&format!("choices at {}", choice.formula()));
        grid::wrap(&title, self.layout.width).iter().try_for_each(|line| self.line(line))?;
        self.line("")?;

        cost::tick(self.ctx, 200 * choice.table.rows().len() as u64)?;
        let blocks = blocks(choice);
        let header: Vec<_> = choice.table.names().iter().map(|name| printable(name)).collect();
        let values = |block: &Block<'_>| {
            let span =
                |(from, to)| if from == to { printable(from) } else { format!("{from}..{to}") };
            block.ends().map(|(from, to)| span((from.as_str(), to.as_str()))).collect::<Vec<_>>()
        };
        // Rows are made twice, once to measure them, so that none need be kept.
        let mut widths = vec![0; header.len()];
        grid::widen(&mut widths, &header);
        blocks.iter().for_each(|block| grid::widen(&mut widths, &values(block)));
        let line = |cells: &[String], option: &str| {
            let cell = |(cell, &width): (&String, _)| grid::flush_right(cell, width) + "  ";
            cells.iter().zip(&widths).map(cell).collect::<String>() + &printable(option)
        };
        self.line(&paint(self.layout, BOLD, &line(&header, "choose")))?;
        blocks.iter().try_for_each(|block| {
            cost::tick(self.ctx, cost::TEXT_LINE as u64)?;
            self.line(&line(&values(block), &choice.option(block.first)))
        })
    }
}
