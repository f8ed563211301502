//! The table of what each choice takes.

use std::io;

use super::{BOLD, LABEL_COLUMNS, Page, grid, paint};
use crate::ask::request::{Finding, ReportedChoice};
use crate::render::cost;
use crate::render::safe::{printable, shortened};
use crate::render::view::strategy::{Block, blocks};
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
            self.line(&paint(self.layout, BOLD, &printable(&label)))?;
        }
        let title = printable(&format!("choices at {}", choice.formula()));
        grid::wrap(&title, self.layout.width).iter().try_for_each(|line| self.line(line))?;
        self.line("")?;

        cost::tick(self.ctx, 200 * choice.table.rows().len() as u64)?;
        let blocks = blocks(choice);
        let header: Vec<_> = choice.table.names().iter().map(|name| printable(name)).collect();
        let values =
            |block: &Block<'_>| block.values().iter().map(|it| printable(it)).collect::<Vec<_>>();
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
