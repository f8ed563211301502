//! A grid of figures, in as many bands of columns as the page's width takes.

use std::io;

use unicode_width::UnicodeWidthStr;

use super::columns::flush_right;
use super::{BOLD, LABEL_COLUMNS, Page, paint};
use crate::ask::request::FieldValue;
use crate::render::cost;
use crate::render::safe::shortened;
use crate::render::view::grid::GridSide;
use crate::render::view::wording::value_text;

/// The nanoseconds to spell one figure.
const CELL_NANOSECONDS: u64 = 1000;

/// The figure in a row and a column, and whether it is marked as the highest.
type Cells<'a> = &'a dyn Fn(usize, usize) -> (Option<FieldValue>, bool);

/// One side of a grid, with the width that each of its labels would need as a column.
struct MeasuredSide {
    name: String,
    labels: Vec<String>,
    widths: Vec<usize>,
}

impl MeasuredSide {
    fn new(side: &GridSide) -> Self {
        let labels: Vec<_> = side.labels.iter().map(|it| shortened(it, LABEL_COLUMNS)).collect();
        let widths = labels.iter().map(|label| label.width()).collect();
        Self { name: shortened(&side.name, LABEL_COLUMNS), labels, widths }
    }

    /// The width of its labels when they head the rows.
    fn indent(&self) -> usize {
        self.labels.iter().map(|label| label.width()).fold(self.name.width(), usize::max)
    }
}

impl Page<'_> {
    /// A grid that is too wide is turned on its side, if that makes it narrower.
    pub(super) fn grid(&mut self, sides: [&GridSide; 2], cells: Cells<'_>) -> io::Result<()> {
        let ([mut down, mut across], mut gap) = (sides.map(MeasuredSide::new), 2);
        for (row, row_width) in down.widths.iter_mut().enumerate() {
            cost::tick(self.ctx, 2 * CELL_NANOSECONDS * across.widths.len() as u64)?;
            for (column, column_width) in across.widths.iter_mut().enumerate() {
                let (figure, is_marked) = cells(row, column);
                let width = self.figure(figure).width();
                (*row_width, *column_width) = (width.max(*row_width), width.max(*column_width));
                gap = gap.max(2 + 2 * usize::from(is_marked));
            }
        }
        let width = |down: &MeasuredSide, across: &MeasuredSide| {
            down.indent() + across.widths.iter().map(|width| width + gap).sum::<usize>()
        };
        if width(&down, &across) > self.layout.width.max(width(&across, &down)) {
            return self.bands([&across, &down], gap, &|row, column| cells(column, row));
        }
        self.bands([&down, &across], gap, cells)
    }

    /// Each column takes `gap` more than its width: two before it, and any room for a mark after.
    fn bands(
        &mut self,
        [down, across]: [&MeasuredSide; 2],
        gap: usize,
        cells: Cells<'_>,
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
            let title = |at: usize| {
                format!("  {}{no_mark}", flush_right(&across.labels[at], across.widths[at]))
            };
            self.bold(
                &(flush_right(&down.name, indent) + &band.clone().map(title).collect::<String>()),
            )?;
            for (row, label) in down.labels.iter().enumerate() {
                let mut line = flush_right(label, indent);
                for column in band.clone() {
                    let (figure, is_marked) = cells(row, column);
                    let text = flush_right(&self.figure(figure), across.widths[column] + 2);
                    line += &match is_marked {
                        true => paint(self.layout, BOLD, &(text + " *")),
                        false => text + &no_mark,
                    };
                }
                self.line(&line)?;
            }
            self.line("")?;
        }
        Ok(())
    }

    /// A figure, after its fraction if that was asked for.
    fn figure(&self, figure: Option<FieldValue>) -> String {
        let Some(figure) = figure else { return String::new() };
        let fraction = figure.fraction().filter(|_| self.report.fractions);
        fraction.map(|fraction| format!("({fraction}) ")).unwrap_or_default()
            + &value_text(&figure, self.places())
    }
}
