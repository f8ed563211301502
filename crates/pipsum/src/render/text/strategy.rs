//! The table of what each choice takes.

use std::io;

use super::{LABEL_COLUMNS, Page, columns};
use crate::ask::request::{Finding, ReportedChoice};
use crate::render::cost;
use crate::render::safe::{printable, shortened};
use crate::render::view::strategy::blocks;
use crate::render::view::wording;

impl Page<'_> {
    pub(super) fn strategies(&mut self) -> io::Result<()> {
        self.report.choices().try_for_each(|(finding, choice)| self.strategy(finding, choice))
    }

    fn strategy(&mut self, finding: &Finding, choice: &ReportedChoice) -> io::Result<()> {
        self.line("")?;
        if self.report.findings.iter().filter(|finding| !finding.repeats_roll).nth(1).is_some() {
            let label =
                wording::label(self.report, finding, &shortened(&finding.name, LABEL_COLUMNS));
            self.bold(&printable(&label))?;
        }
        let title = printable(&format!("choices at {}", choice.formula()));
        columns::wrap(&title, self.layout.width).iter().try_for_each(|line| self.line(line))?;
        self.line("")?;

        cost::tick(self.ctx, 200 * choice.table.rows().len() as u64)?;
        let blocks = blocks(choice);
        // The options follow an empty cell, since they stand flush left.
        let cells = |values: &[String]| {
            values.iter().map(|it| printable(it)).chain([String::new()]).collect()
        };
        let rows = blocks.iter().map(|block| cells(&block.values()));
        let rows = std::iter::once(cells(choice.table.names())).chain(rows);
        let mut lines = columns::aligned(rows, columns::flush_right);
        self.bold(&(lines.next().unwrap_or_default() + "choose"))?;
        lines.zip(&blocks).try_for_each(|(line, block)| {
            cost::tick(self.ctx, cost::TEXT_LINE as u64)?;
            self.line(&(line + &printable(&choice.option(block.first))))
        })
    }
}
