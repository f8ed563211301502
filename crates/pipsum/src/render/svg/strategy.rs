//! A strategy as a grid, with a colour for each option.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::Panel;
use super::canvas::{COLOURS, GLYPH, LEGEND_ROW, MARGIN, WIDTH, text};
use crate::ask::request::Report;
use crate::context::Context;
use crate::error::Result;
use crate::render::safe::shortened;
use crate::render::view::strategy::Guide;
use crate::render::view::wording;

const ROW: f64 = 24.0;
const WIDEST_CELL: f64 = 110.0;
const LABEL_COLUMNS: usize = 24;

/// Rows shrink so that a grid is no taller than this.
const TALLEST: f64 = 800.0;

/// The height that a line of text needs.
const TEXT: f64 = 16.0;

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
        panels.push(super::canvas::heading(&format!("not drawn: {more} of the {count} choices")));
    }
    Ok(panels)
}

fn patch(svg: &mut String, (x, y): (f64, f64), (width, height): (f64, f64), option: usize) {
    let (path, colour) =
        (format!("M{x:.1} {y:.1}h{width:.1}v{height:.1}H{x:.1}z"), COLOURS[option]);
    _ = writeln!(svg, "<path d=\"{path}\" fill=\"{colour}\" fill-opacity=\"{SHADE}\"/>");
}

/// Gives the height at which it ends.
fn legend(svg: &mut String, options: &[String]) -> f64 {
    let (mut x, mut y) = (MARGIN, MARGIN + 8.0 + 1.3 * LEGEND_ROW);
    for (option, name) in options.iter().map(|name| shortened(name, 80)).enumerate() {
        let width = 36.0 + GLYPH * name.width() as f64;
        if x > MARGIN && x + width > WIDTH - MARGIN {
            (x, y) = (MARGIN, y + LEGEND_ROW);
        }
        patch(svg, (x, y - 11.0), (16.0, 13.0), option);
        text(svg, (x + 22.0, y), "start", &name);
        x += width;
    }
    y
}

fn coloured(guide: &Guide, title: &str) -> Panel {
    let Guide { across, head, keys, rows, tints, options, notes, .. } = guide;
    let key = |row: &Vec<String>| shortened(&row[..*keys].join(", "), LABEL_COLUMNS);
    let length = |label: &str| GLYPH * label.width() as f64;
    let left =
        MARGIN + 8.0 + rows.iter().chain([head]).map(|row| length(&key(row))).fold(0.0, f64::max);
    let labels: Vec<_> = head[*keys..].iter().map(|it| shortened(it, LABEL_COLUMNS)).collect();
    let width = ((WIDTH - MARGIN - left) / labels.len() as f64).min(WIDEST_CELL);
    let height = ROW.min(TALLEST / rows.len() as f64);

    let mut svg = String::new();
    text(&mut svg, (MARGIN, MARGIN + 8.0), "start", &shortened(title, 95));
    let top = legend(&mut svg, options) + 2.8 * LEGEND_ROW;
    let middle = left + width * labels.len() as f64 / 2.0;
    text(&mut svg, (middle, top - 8.0 - LEGEND_ROW), "middle", &shortened(across, LABEL_COLUMNS));
    text(&mut svg, (left - 8.0, top - 8.0), "end", &key(head));
    let every =
        ((labels.iter().map(|it| length(it)).fold(0.0, f64::max) + 8.0) / width).ceil() as usize;
    for (column, label) in labels.iter().enumerate().step_by(every.max(1)) {
        text(&mut svg, (left + width * (column as f64 + 0.5), top - 8.0), "middle", label);
    }
    let has_words = height >= TEXT && options.iter().all(|name| length(name) <= width);
    for (place, (row, tints)) in rows.iter().zip(tints).enumerate() {
        let y = top + height * place as f64;
        let baseline = y + height / 2.0 + 4.5;
        if place % (TEXT / height).ceil() as usize == 0 {
            text(&mut svg, (left - 8.0, baseline), "end", &key(row));
        }
        let mut x = left;
        // Cells too small for a word each are drawn as one band.
        for run in tints.chunk_by(|a, b| a == b && !has_words) {
            let span = width * run.len() as f64;
            if let Some(option) = run[0] {
                let gap = if height >= TEXT { 1.0 } else { 0.0 };
                patch(&mut svg, (x, y), (span - gap, height - gap), option);
                if height >= TEXT && length(&options[option]) <= span {
                    text(&mut svg, (x + span / 2.0, baseline), "middle", &options[option]);
                }
            }
            x += span;
        }
    }
    let mut bottom = top + height * rows.len() as f64;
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
