//! Named outcomes as labelled bars, a bar for each table.

use super::canvas::{COLOURS, GLYPH, LEGEND_ROW, MARGIN, WIDTH, block, legend, length, rule, text};
use super::{Panel, grid};
use crate::ask::request::{FieldValue, Finding, Report, View};
use crate::number::Float;
use crate::render::safe::shortened;
use crate::render::view::grid::FigureGrid;
use crate::render::view::outcomes::{JointOutcomes, are_comparable, view_of};
use crate::render::view::wording;

/// More outcomes than this make a chart too tall to take in, so the unlikely ones share a bar.
const MOST_OUTCOMES: usize = 60;
const NAME_COLUMNS: usize = 44;
const BAR: f64 = 16.0;
const GAP: f64 = 8.0;

/// Room for a percentage after the longest bar.
const FIGURE_ROOM: f64 = 10.0 * GLYPH;

/// Tables that have outcomes in common share a panel, while there are colours for them.
pub(super) fn panels(report: &Report) -> Vec<Panel> {
    let (mut grids, mut listed) = (Vec::new(), Vec::new());
    let spell = |chance: &FieldValue, _| (wording::value_text(chance, 2), false);
    for finding in report.findings.iter().filter(|finding| finding.is_named()) {
        let name = wording::label(report, finding, &finding.name);
        match finding.rows().and_then(FigureGrid::of_record) {
            Some(figures) => grids.push(grid::shaded(&figures, &name, "chance", &spell)),
            None => listed.push(finding),
        }
    }
    let tables: Vec<_> = listed.iter().filter_map(|finding| finding.rows()).collect();
    let together = if are_comparable(&tables) { COLOURS.len() } else { 1 };
    listed.chunks(together).map(|findings| bars(report, findings)).chain(grids).collect()
}

fn bars(report: &Report, findings: &[&Finding]) -> Panel {
    let tables: Vec<_> = findings.iter().filter_map(|finding| finding.rows()).collect();
    let joint = JointOutcomes::of(&tables, MOST_OUTCOMES);
    let names = joint.outcomes.iter().map(|outcome| shortened(&outcome.to_string(), NAME_COLUMNS));
    let view = view_of(findings.iter().copied(), report.view);
    let has_others = !joint.others.is_empty() && view == View::Exactly;
    let others = has_others.then(|| format!("{} others", joint.others.len()));
    let names: Vec<_> = names.chain(others).collect();
    let shares: Vec<_> = tables.iter().map(|rows| joint.chances(rows, view)).collect();

    let label = |it: &&Finding| shortened(&wording::label(report, it, &it.name), 90);
    let (mut svg, mut y) = legend(findings.iter().map(label), Some(1.0), 0.0);
    if let Some(bound) = wording::running(view) {
        let caption =
            format!("chance of {bound} each outcome; each ranks above those listed before it");
        text(&mut svg, (MARGIN, y + 4.0), "start", &caption);
        y += LEGEND_ROW;
    }
    let (left, top) = (MARGIN + GAP + names.iter().map(|name| length(name)).fold(0.0, f64::max), y);
    let highest = shares.iter().flatten().map(|share| share.value).max();
    for (row, name) in names.iter().enumerate() {
        y += GAP / 2.0;
        text(&mut svg, (left - GAP, y + BAR * shares.len() as f64 / 2.0 + 4.0), "end", name);
        for (share, colour) in shares.iter().map(|own| &own[row]).zip(0..) {
            if !share.value.is_zero() {
                let part = (share.value / highest.unwrap_or(Float::ONE)).to_f64();
                let length = part * (WIDTH - MARGIN - FIGURE_ROOM - left);
                block(&mut svg, (left, y + 1.0), (length, BAR - 2.0), colour, 1.0);
                text(&mut svg, (left + length + 6.0, y + BAR - 3.5), "start", &share.percent(2));
            }
            y += BAR;
        }
        y += GAP / 2.0;
    }
    rule(&mut svg, "axis", (left, top), (left, y));
    Panel { title: "chance by outcome".into(), height: y + MARGIN, body: svg }
}
