//! A grid of figures, each cell shaded by its size.

use super::Panel;
use super::canvas::{self, MARGIN, block, extent, length, text};
use super::frame::Frame;
use crate::ask::request::FieldValue;
use crate::render::view::grid::FigureGrid;
use crate::render::view::wording::value_text;

/// The opacity of the lowest and the highest cell. Text stays legible on both, light or dark.
const SHADES: (f64, f64) = (0.06, 0.66);

/// A grid with a longer side than this has cells too small to see.
pub(super) const LONGEST_SIDE: usize = 60;

/// `spell` gives the text of a figure at its place, counted row by row, and whether it is marked.
pub(super) fn shaded(
    figures: &FigureGrid,
    name: &str,
    subject: &str,
    spell: &dyn Fn(&FieldValue, usize) -> (String, bool),
) -> Panel {
    let FigureGrid { down, across, cells } = figures;
    let Panel { body: mut svg, height, .. } = canvas::heading(&format!("{subject}: {name}"));
    let frame = Frame::draw(&mut svg, [down, across], height + 12.0, f64::INFINITY);
    let size = (frame.width - 1.0, frame.height - 1.0);
    let all = || cells.iter().flatten().flatten();
    let (low, high) = extent(all().filter_map(FieldValue::height));
    let low = if all().all(|cell| matches!(cell, FieldValue::Chance(_))) { 0.0 } else { low };
    for (row, (label, cells)) in down.labels.iter().zip(cells).enumerate() {
        for (column, cell) in cells.iter().enumerate() {
            let Some(cell) = cell else { continue };
            let corner = frame.corner(row, column);
            let part =
                cell.height().filter(|_| high > low).map_or(0.0, |at| (at - low) / (high - low));
            let (figure, is_marked) = spell(cell, row * cells.len() + column);
            let (mark, other) = (if is_marked { "*" } else { "" }, &across.labels[column]);
            canvas::tip(
                &mut svg,
                &format!("{} {label}, {} {other}: {figure}", down.name, across.name),
            );
            block(&mut svg, corner, size, 0, SHADES.0 + part * (SHADES.1 - SHADES.0));
            let fits = |figure: &String| length(figure) <= frame.width;
            let shorter = [1, 0].map(|places| value_text(cell, places));
            let spellings =
                [figure].into_iter().chain(shorter.into_iter().filter(|it| !it.contains('e')));
            if let Some(figure) = spellings.chain([String::new()]).map(|it| it + mark).find(fits) {
                text(
                    &mut svg,
                    (corner.0 + frame.width / 2.0, frame.baseline(row)),
                    "middle",
                    &figure,
                );
            }
            svg += "</g>\n";
        }
    }
    Panel {
        title: format!("{subject} by {} and {}", down.name, across.name),
        height: frame.corner(cells.len(), 0).1 + MARGIN,
        body: svg,
    }
}
