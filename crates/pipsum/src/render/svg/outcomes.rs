//! Named outcomes as labelled bars, a bar for each table.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::canvas::{COLOURS, GLYPH, LEGEND_ROW, MARGIN, WIDTH, rule, text};
use super::{Panel, grid};
use crate::ask::request::{Finding, Report, ReportedOutcomes};
use crate::number::Float;
use crate::render::safe::shortened;
use crate::render::view::grid::FigureGrid;
use crate::render::view::outcomes::{JointOutcomes, are_comparable};
use crate::render::view::rounding::ShownChance;
use crate::render::view::wording;
use crate::table::Outcome;

/// More outcomes than this make a chart too tall to take in, so the unlikely ones share a bar.
const MOST_OUTCOMES: usize = 60;
const NAME_COLUMNS: usize = 44;
const BAR: f64 = 16.0;
const GAP: f64 = 8.0;

/// Room for a percentage after the longest bar.
const FIGURE_ROOM: f64 = 10.0 * GLYPH;

/// Tables that have outcomes in common share a panel, while there are colours for them.
pub(super) fn panels(report: &Report) -> Vec<Panel> {
    let (mut grids, mut entries) = (Vec::new(), Vec::new());
    for (finding, table) in report.findings.iter().filter_map(|it| Some((it, it.outcomes()?))) {
        let name = wording::label(report, finding, &finding.name);
        match FigureGrid::of_record(table) {
            Some(figures) => grids.push(grid::shaded(&figures, &name, "chance")),
            None => entries.push((finding, table)),
        }
    }
    let tables: Vec<_> = entries.iter().map(|entry| entry.1).collect();
    let together = if are_comparable(&tables) { COLOURS.len() } else { 1 };
    entries.chunks(together).map(|entries| bars(report, entries)).chain(grids).collect()
}

fn bars(report: &Report, entries: &[(&Finding, &ReportedOutcomes)]) -> Panel {
    let tables: Vec<_> = entries.iter().map(|entry| entry.1).collect();
    let joint = JointOutcomes::of(&tables).likeliest(&tables, MOST_OUTCOMES);
    let row = |outcome: &&Outcome| {
        let shares = tables.iter().map(|table| table.rows.get(*outcome).map(ShownChance::from));
        (shortened(&joint.name(outcome), NAME_COLUMNS), shares.collect())
    };
    let mut rows: Vec<(_, Vec<_>)> = joint.outcomes.iter().map(row).collect();
    if !joint.others.is_empty() {
        let shares = tables.iter().map(|table| Some(joint.chance_of_others(table)));
        rows.push((format!("{} others", joint.others.len()), shares.collect()));
    }

    let (mut svg, mut y) = (String::new(), MARGIN + 4.0);
    for ((finding, _), colour) in entries.iter().zip(COLOURS.iter().cycle()) {
        block(&mut svg, (MARGIN + 10.0, y - 6.0), (16.0, 12.0), colour);
        let name = shortened(&wording::label(report, finding, &finding.name), 90);
        text(&mut svg, (MARGIN + 32.0, y + 4.0), "start", &name);
        y += LEGEND_ROW;
    }
    let longest = rows.iter().map(|row| row.0.width()).max().unwrap_or(0);
    let (left, top) = (MARGIN + GLYPH * longest as f64 + GAP, y);
    let highest = rows.iter().flat_map(|row| row.1.iter().flatten()).map(|share| share.value).max();
    for (name, shares) in &rows {
        y += GAP / 2.0;
        text(&mut svg, (left - GAP, y + BAR * shares.len() as f64 / 2.0 + 4.0), "end", name);
        for (share, colour) in shares.iter().zip(COLOURS.iter().cycle()) {
            if let Some(share) = share {
                let part = (share.value / highest.unwrap_or(Float::ONE)).to_f64();
                let length = part * (WIDTH - MARGIN - FIGURE_ROOM - left);
                block(&mut svg, (left, y + 1.0), (length, BAR - 2.0), colour);
                text(&mut svg, (left + length + 6.0, y + BAR - 3.5), "start", &share.percent(2));
            }
            y += BAR;
        }
        y += GAP / 2.0;
    }
    rule(&mut svg, "axis", (left, top), (left, y));
    Panel { title: "chance by outcome".into(), height: y + MARGIN, body: svg }
}

fn block(svg: &mut String, (x, y): (f64, f64), (width, height): (f64, f64), colour: &str) {
    let path = format!("M{x:.1} {y:.1}h{width:.1}v{height:.1}H{x:.1}z");
    _ = writeln!(svg, "<path d=\"{path}\" fill=\"{colour}\"/>");
}
