//! A strategy as a grid, with a colour for each option.

use super::Panel;
use super::canvas::{self, LEGEND_ROW, MARGIN, block, length, text};
use super::frame::{Frame, TEXT};
use crate::ask::request::Report;
use crate::context::Context;
use crate::error::Result;
use crate::render::safe::shortened;
use crate::render::view::grid::GridSide;
use crate::render::view::strategy::Guide;
use crate::render::view::wording;

/// Rows shrink so that a grid is no taller than this.
const TALLEST: f64 = 800.0;

/// Text stays legible on a colour this faint, light or dark.
const SHADE: f64 = 0.55;

const MOST_PANELS: usize = 12;

/// One for each choice that makes a grid.
pub(in crate::render) fn panels(report: &Report, ctx: &Context) -> Result<Vec<Panel>> {
    let mut panels = Vec::new();
    let (count, mut choices) = (report.choices().count(), report.choices());
    while let Some((finding, choice)) = choices.next().filter(|_| panels.len() < MOST_PANELS) {
        let title = format!(
            "{}: {}",
            wording::label(report, finding, &finding.name),
            choice.table.formula()
        );
        panels.extend(Guide::picture(&choice.table, ctx)?.map(|guide| coloured(&guide, &title)));
    }
    if (1..count).contains(&panels.len()) {
        let more = count - panels.len();
        panels.push(canvas::heading(&format!("not drawn: {more} of the {count} choices")));
    }
    Ok(panels)
}

fn coloured(guide: &Guide, title: &str) -> Panel {
    let Guide { across, head, keys, rows, tints, options, notes, .. } = guide;
    let key = |row: &Vec<String>| row[..*keys].join(", ");
    let down = GridSide { name: key(head), labels: rows.iter().map(key).collect() };
    let across = GridSide { name: across.clone(), labels: head[*keys..].to_vec() };
    let Panel { body, height, .. } = canvas::heading(title);
    let (legend, top) =
        canvas::legend(options.iter().map(|it| shortened(it, 80)), Some(SHADE), height);
    let mut svg = body + &legend;
    let frame = Frame::draw(&mut svg, [&down, &across], top, TALLEST);
    let Frame { width, height, .. } = frame;
    let has_words = height >= TEXT && options.iter().all(|name| length(name) <= width);
    for (row, tints) in tints.iter().enumerate() {
        let (mut x, y) = frame.corner(row, 0);
        // Cells too small for a word each are drawn as one band.
        for run in tints.chunk_by(|a, b| a == b && !has_words) {
            let span = width * run.len() as f64;
            if let Some(option) = run[0] {
                let gap = if height >= TEXT { 1.0 } else { 0.0 };
                block(&mut svg, (x, y), (span - gap, height - gap), option, SHADE);
                if height >= TEXT && length(&options[option]) <= span {
                    text(
                        &mut svg,
                        (x + span / 2.0, frame.baseline(row)),
                        "middle",
                        &options[option],
                    );
                }
            }
            x += span;
        }
    }
    let mut bottom = frame.corner(rows.len(), 0).1;
    for note in notes {
        bottom += LEGEND_ROW;
        text(&mut svg, (MARGIN, bottom), "start", &shortened(note, 95));
    }
    Panel {
        title: format!("what to choose at {}", shortened(title, 95)),
        height: bottom + MARGIN,
        body: svg,
    }
}
