//! A grid of figures, in as many bands of columns as the page's width takes.

use std::io;

use unicode_width::UnicodeWidthStr;

use super::{BOLD, Page, datum_text, grid, paint};
use crate::render::cost;
use crate::render::safe::shortened;
use crate::render::view::grid::FigureGrid;
use crate::render::view::record::FieldValue;

/// The longest label of a row or a column.
const SIDE_COLUMNS: usize = 48;

impl Page<'_> {
    /// A figure, after its fraction if that was asked for.
    pub(super) fn figure(&self, figure: &FieldValue<'_>) -> String {
        let fraction = figure.fraction().filter(|_| self.report.fractions);
        fraction.map(|fraction| format!("({fraction}) ")).unwrap_or_default()
            + &datum_text(figure, self.places())
    }

    /// Each column with its label on top, and flush right. The first holds the rows' labels.
    fn columns(&self, figures: &FigureGrid<'_>) -> io::Result<Vec<Vec<String>>> {
        let short = |label: &String| shortened(label, SIDE_COLUMNS);
        let down = std::iter::once(&figures.down.name).chain(&figures.down.labels);
        let mut columns = vec![down.map(short).collect::<Vec<_>>()];
        for (at, label) in figures.across.labels.iter().enumerate() {
            cost::tick(self.ctx, 1000 * figures.cells.len() as u64)?;
            let cell = |row: &Vec<Option<FieldValue<'_>>>| {
                row[at].as_ref().map(|figure| self.figure(figure)).unwrap_or_default()
            };
            columns
                .push([short(label)].into_iter().chain(figures.cells.iter().map(cell)).collect());
        }
        for column in &mut columns {
            let width = column.iter().map(|cell| cell.width()).max().unwrap_or(0);
            column.iter_mut().for_each(|cell| *cell = grid::flush_right(cell, width));
        }
        Ok(columns)
    }

    /// A grid that is too wide is turned on its side, if that makes it narrower.
    pub(super) fn figure_grid(&mut self, mut figures: FigureGrid<'_>) -> io::Result<()> {
        let width = |columns: &[Vec<String>]| -> usize {
            columns.iter().map(|column| column[0].width() + 2).sum::<usize>() - 2
        };
        let (mut columns, mut across) = (self.columns(&figures)?, figures.across.name.clone());
        if width(&columns) > self.layout.width {
            figures = figures.turned();
            let turned = self.columns(&figures)?;
            if width(&turned) < width(&columns) {
                (columns, across) = (turned, figures.across.name);
            }
        }
        let (labels, mut rest) = (&columns[0], &columns[1..]);
        let indent = labels[0].width() + 2;
        while !rest.is_empty() {
            let fits = |count: &usize| indent + width(&rest[..*count]) <= self.layout.width;
            let band;
            (band, rest) = rest.split_at((2..=rest.len()).take_while(fits).last().unwrap_or(1));
            if !across.is_empty() {
                let title = " ".repeat(indent) + &shortened(&across, SIDE_COLUMNS);
                self.line(&paint(self.layout, BOLD, &title))?;
            }
            for (row, label) in labels.iter().enumerate() {
                let cells =
                    band.iter().fold(label.clone(), |line, column| line + "  " + &column[row]);
                self.line(&if row == 0 { paint(self.layout, BOLD, &cells) } else { cells })?;
            }
            self.line("")?;
        }
        Ok(())
    }
}
