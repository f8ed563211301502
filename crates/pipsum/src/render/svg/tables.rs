//! Tables as bars or curves, binned when they are long.

use super::{Curve, Plot, traits, unit_of_chance};
use crate::ask::request::{Report, View};
use crate::number::Float;
use crate::render::view::curves::{SharedScale, TableCurve};
use crate::render::view::wording;

/// More points than this cannot be told apart, so they are binned.
pub(crate) const MOST_POINTS: usize = 160;
const BINS: u64 = 120;

pub(super) fn plot(report: &Report) -> Plot {
    let tables: Vec<_> = report.tables().map(|(_, reported)| reported).collect();
    let scale = SharedScale::new(&tables, MOST_POINTS, BINS);
    let mut y_title = match (report.view, scale.bin_width) {
        (View::Exactly, Some(width)) => format!("chance per bin of {}", width as f32),
        (View::Exactly, None) => "chance".into(),
        (View::AtLeast, _) => "chance of at least the total".into(),
        (View::AtMost, _) => "chance of at most the total".into(),
    };
    let offset = if scale.origin == 0 { String::new() } else { format!(" above {}", scale.origin) };
    let x_title = format!("total{offset}{}", if scale.has_bins { " (binned)" } else { "" });
    let drawn: Vec<_> = tables.iter().map(|reported| scale.curve(reported, report.view)).collect();
    let top = drawn.iter().flat_map(|curve| &curve.marks).map(|mark| mark.height).max();
    let unit = unit_of_chance(top.unwrap_or_default(), &mut y_title);
    let (point, mut curves) = (|(x, y): (f64, Float)| (x, (y / unit).to_f64()), Vec::new());
    for ((finding, reported), TableCurve { marks, corners }) in report.tables().zip(drawn) {
        let marks = marks.iter().filter(|mark| mark.is_possible);
        curves.push(Curve {
            name: wording::label(report, finding, &finding.name),
            traits: traits(report, &finding.name, finding.point, 0),
            is_cut_short: reported.rows.is_cut_short(),
            points: marks.map(|mark| point((mark.x, mark.height))).collect(),
            corners: Some(corners.into_iter().map(point).collect()),
        });
    }
    let mut plot =
        Plot { curves, x_title, y_title, y_is_chance: unit == Float::ONE, bar_width: None };
    if let ([only], View::Exactly) = (&plot.curves[..], report.view) {
        let gaps = only.points.windows(2).map(|pair| pair[1].0 - pair[0].0);
        plot.bar_width = Some(scale.bin_width.or(gaps.min_by(f64::total_cmp)).unwrap_or(1.0));
    }
    plot
}
