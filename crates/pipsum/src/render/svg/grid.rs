//! A grid of figures, each cell shaded by its size.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::Panel;
use super::canvas::{COLOURS, GLYPH, LEGEND_ROW, MARGIN, WIDTH, extent, text};
use crate::ask::request::FieldValue;
use crate::render::safe::{shortened, xml};
use crate::render::view::grid::{FigureGrid, GridSide};
use crate::render::view::wording::value_text;

const ROW: f64 = 24.0;
const WIDEST_CELL: f64 = 110.0;
const LABEL_COLUMNS: usize = 20;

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
    let short = |label: &String| shortened(label, LABEL_COLUMNS);
    let longest = |side: &GridSide| {
        GLYPH * side.labels.iter().map(|label| short(label).width()).max().unwrap_or(0) as f64
    };
    let left = MARGIN + longest(down).max(GLYPH * short(&down.name).width() as f64) + 8.0;
    let width = ((WIDTH - MARGIN - left) / across.labels.len() as f64).min(WIDEST_CELL);
    let top = MARGIN + 3.0 * LEGEND_ROW;

    let mut svg = String::new();
    text(&mut svg, (MARGIN, MARGIN + 8.0), "start", &shortened(&format!("{subject}: {name}"), 95));
    let middle = left + width * across.labels.len() as f64 / 2.0;
    text(&mut svg, (middle, top - 8.0 - LEGEND_ROW), "middle", &short(&across.name));
    text(&mut svg, (left - 8.0, top - 8.0), "end", &short(&down.name));
    let every = ((longest(across) + 4.0) / width).ceil() as usize;
    for (column, label) in across.labels.iter().enumerate().step_by(every.max(1)) {
        text(&mut svg, (left + width * (column as f64 + 0.5), top - 8.0), "middle", &short(label));
    }
    let all = || cells.iter().flatten().flatten();
    let (low, high) = extent(all().filter_map(FieldValue::height));
    let low = if all().all(|cell| matches!(cell, FieldValue::Chance(_))) { 0.0 } else { low };
    for (row, (label, cells)) in down.labels.iter().zip(cells).enumerate() {
        let y = top + ROW * row as f64;
        text(&mut svg, (left - 8.0, y + 16.5), "end", &short(label));
        for (column, cell) in cells.iter().enumerate() {
            let Some(cell) = cell else { continue };
            let x = left + width * column as f64;
            let part =
                cell.height().filter(|_| high > low).map_or(0.0, |at| (at - low) / (high - low));
            let (figure, is_marked) = spell(cell, row * cells.len() + column);
            let (mark, other) = (if is_marked { "*" } else { "" }, &across.labels[column]);
            _ = writeln!(
                svg,
                "<path d=\"M{x:.1} {y:.1}h{:.1}v{}H{x:.1}z\" fill=\"{}\" fill-opacity=\"{:.3}\">\
                 <title>{}</title></path>",
                width - 1.0,
                ROW - 1.0,
                COLOURS[0],
                SHADES.0 + part * (SHADES.1 - SHADES.0),
                xml(&format!("{} {label}, {} {other}: {figure}", down.name, across.name)),
            );
            let fits = |figure: &String| GLYPH * figure.width() as f64 <= width;
            let shorter = [1, 0].map(|places| value_text(cell, places));
            let spellings =
                [figure].into_iter().chain(shorter.into_iter().filter(|it| !it.contains('e')));
            if let Some(figure) = spellings.chain([String::new()]).map(|it| it + mark).find(fits) {
                text(&mut svg, (x + width / 2.0, y + 16.5), "middle", &figure);
            }
        }
    }
    Panel {
        title: format!("{subject} by {} and {}", down.name, across.name),
        height: top + ROW * down.labels.len() as f64 + MARGIN,
        body: svg,
    }
}
