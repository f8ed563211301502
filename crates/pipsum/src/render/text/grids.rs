//! A grid of figures, in as many bands of columns as the page's width takes.

use std::io;

use unicode_width::UnicodeWidthStr;

use super::columns::{flush_right, title_lines, wrap};
use super::{BOLD, LABEL_COLUMNS, Page, paint};
use crate::render::cost;
use crate::render::safe::shortened;
use crate::render::view::grid::GridSide;

/// The nanoseconds to spell one figure.
const CELL_NANOSECONDS: u64 = 1000;

/// The figure in a row and a column, and whether it is marked as the highest.
type Cells<'a> = &'a dyn Fn(usize, usize) -> (String, bool);

/// A bar for a row, in the room that it is given.
type RowBar<'a> = &'a dyn Fn(usize, usize) -> String;

/// A longer title of a column takes several lines.
const TITLE_COLUMNS: usize = 24;

/// A bar with less room than this is left out.
const LEAST_BAR_ROOM: usize = 16;

/// One side of a grid, with the width that each of its labels would need as a column.
struct MeasuredSide {
    name: String,
    labels: Vec<String>,
    /// The lines of each label, where it heads a column.
    titles: Vec<Vec<String>>,
    widths: Vec<usize>,
}

impl MeasuredSide {
    fn new(side: &GridSide) -> Self {
        let labels: Vec<_> = side.labels.iter().map(|it| shortened(it, LABEL_COLUMNS)).collect();
        let titles: Vec<_> = labels.iter().map(|label| wrap(label, TITLE_COLUMNS)).collect();
        let widest = |title: &Vec<String>| title.iter().map(|line| line.trim().width()).max();
        let widths = titles.iter().map(|title| widest(title).unwrap_or(0)).collect();
        Self { name: shortened(&side.name, LABEL_COLUMNS), labels, titles, widths }
    }

    /// The width of its labels when they head the rows.
    fn indent(&self) -> usize {
        self.labels.iter().map(|label| label.width()).fold(self.name.width(), usize::max)
    }
}

impl Page<'_> {
    /// A grid that is too wide is turned on its side, if that makes it narrower. It says whether
    /// there was room for the bars.
    pub(super) fn grid(
        &mut self,
        sides: [&GridSide; 2],
        cells: Cells<'_>,
        bar: Option<RowBar<'_>>,
    ) -> io::Result<bool> {
        let ([mut down, mut across], mut gap) = (sides.map(MeasuredSide::new), 2);
        for (row, row_width) in down.widths.iter_mut().enumerate() {
            cost::tick(self.ctx, 2 * CELL_NANOSECONDS * across.widths.len() as u64)?;
            for (column, column_width) in across.widths.iter_mut().enumerate() {
                let (figure, is_marked) = cells(row, column);
                let width = figure.width();
                (*row_width, *column_width) = (width.max(*row_width), width.max(*column_width));
                gap = gap.max(2 + 2 * usize::from(is_marked));
            }
        }
        let width = |down: &MeasuredSide, across: &MeasuredSide| {
            down.indent() + across.widths.iter().map(|width| width + gap).sum::<usize>()
        };
        if width(&down, &across) > self.layout.width.max(width(&across, &down)) {
            let turned = |row, column| cells(column, row);
            return self.bands([&across, &down], gap, &turned, &|_| String::new()).map(|()| false);
        }
        let room = self.layout.width.saturating_sub(width(&down, &across) + 2);
        let bar = bar.filter(|_| room >= LEAST_BAR_ROOM);
        let end = |row| bar.map(|bar| format!("  {}", bar(row, room))).unwrap_or_default();
        self.bands([&down, &across], gap, cells, &end).map(|()| bar.is_some())
    }

    /// Each column takes `gap` more than its width: two before it, and any room for a mark after.
    fn bands(
        &mut self,
        [down, across]: [&MeasuredSide; 2],
        gap: usize,
        cells: Cells<'_>,
        end_of_row: &dyn Fn(usize) -> String,
    ) -> io::Result<()> {
        let (indent, no_mark, mut start) = (down.indent(), " ".repeat(gap - 2), 0);
        while start < across.widths.len() {
            let mut used = indent;
            let fitting = across.widths[start..].iter().take_while(|&width| {
                used += width + gap;
                used <= self.layout.width
            });
            let band = start..start + fitting.count().max(1);
            start = band.end;
            if !across.name.is_empty() {
                self.bold(&(" ".repeat(indent + 2) + &across.name))?;
            }
            let mut titles = title_lines(&across.titles[band.clone()]).peekable();
            while let Some(line) = titles.next() {
                let corner = if titles.peek().is_none() { &down.name[..] } else { "" };
                let widths = line.iter().zip(&across.widths[band.clone()]);
                let line = widths.map(|(text, width)| flush_right(text, width + 2) + &no_mark);
                self.bold(&(flush_right(corner, indent) + &line.collect::<String>()))?;
            }
            for (row, label) in down.labels.iter().enumerate() {
                let mut line = flush_right(label, indent);
                for column in band.clone() {
                    let (figure, is_marked) = cells(row, column);
                    let text = flush_right(&figure, across.widths[column] + 2);
                    line += &match is_marked {
                        true => paint(self.layout, BOLD, &(text + " *")),
                        false => text + &no_mark,
                    };
                }
                self.line(&(line + &end_of_row(row)))?;
            }
            self.line("")?;
        }
        Ok(())
    }
}
