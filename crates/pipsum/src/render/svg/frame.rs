//! The labels along the top and the left of a grid, and where its cells lie.

use super::canvas::{LEGEND_ROW, MARGIN, WIDTH, length, text};
use crate::render::safe::shortened;
use crate::render::view::grid::GridSide;

const ROW: f64 = 24.0;
const WIDEST_CELL: f64 = 110.0;
const LABEL_COLUMNS: usize = 24;

/// The height that a line of text needs.
pub(super) const TEXT: f64 = 16.0;

pub(super) struct Frame {
    left: f64,
    top: f64,
    /// Of one cell.
    pub(super) width: f64,
    pub(super) height: f64,
}

impl Frame {
    /// Draws the labels from `start` down. Rows shrink so that the cells are no taller than `tallest`.
    pub(super) fn draw(
        svg: &mut String,
        [down, across]: [&GridSide; 2],
        start: f64,
        tallest: f64,
    ) -> Self {
        let short = |label: &String| shortened(label, LABEL_COLUMNS);
        let longest =
            |side: &GridSide| side.labels.iter().map(|it| length(&short(it))).fold(0.0, f64::max);
        let left = MARGIN + 8.0 + longest(down).max(length(&short(&down.name)));
        let width = ((WIDTH - MARGIN - left) / across.labels.len() as f64).min(WIDEST_CELL);
        let (top, height) = (start + 2.0 * LEGEND_ROW, ROW.min(tallest / down.labels.len() as f64));
        let (frame, middle) =
            (Self { left, top, width, height }, left + width * across.labels.len() as f64 / 2.0);
        text(svg, (middle, top - 8.0 - LEGEND_ROW), "middle", &short(&across.name));
        text(svg, (left - 8.0, top - 8.0), "end", &short(&down.name));
        let every = ((longest(across) + 6.0) / width).ceil() as usize;
        for (column, label) in across.labels.iter().enumerate().step_by(every) {
            text(svg, (left + width * (column as f64 + 0.5), top - 8.0), "middle", &short(label));
        }
        for (row, label) in down.labels.iter().enumerate().step_by((TEXT / height).ceil() as usize)
        {
            text(svg, (left - 8.0, frame.baseline(row)), "end", &short(label));
        }
        frame
    }

    /// The top left corner of a cell.
    pub(super) fn corner(&self, row: usize, column: usize) -> (f64, f64) {
        (self.left + self.width * column as f64, self.top + self.height * row as f64)
    }

    pub(super) fn baseline(&self, row: usize) -> f64 {
        self.corner(row, 0).1 + self.height / 2.0 + 4.5
    }
}
