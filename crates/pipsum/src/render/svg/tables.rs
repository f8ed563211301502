//! Tables as bars or curves, binned when they are long.

use super::{Curve, Plot};
use crate::number::{Float, Total};
use crate::render::view::lines::{self, ShownLine, ShownLines};
use crate::render::view::running::RunningChances;
use crate::render::view::wording;
use crate::request::{Finding, Report, ReportedTable, View};

/// More points than this cannot be told apart, so they are binned.
pub(crate) const MOST_POINTS: usize = 160;
const BINS: u64 = 120;

/// Totals this many times their range from zero keep too few digits in a double to be told apart.
const FAR_FROM_ZERO: f64 = 1e12;

/// A stretched end bin with less than this chance is not worth the room that it would take.
const INVISIBLE: f64 = 1e-3;

/// What the tables of one chart share.
struct SharedScale<'a> {
    view: View,
    /// The tables that come as rows, and their lines. The others come in bins of their own.
    listed: Vec<&'a ReportedTable>,
    lines: ShownLines,
    /// The totals worth drawing, if some tails are left out.
    core: Option<(Total, Total)>,
    /// Huge totals that lie close together would collapse as doubles, so they are drawn from here.
    origin: i64,
    bin_width: Option<f64>,
}

pub(super) fn plot(report: &Report) -> Plot {
    let tables: Vec<_> = report.tables().map(|(_, reported)| reported).collect();
    let scale = SharedScale::new(&tables, report.view);
    let curve = |(finding, reported): (&Finding, &ReportedTable)| Curve {
        name: wording::label(report, finding, &finding.name),
        is_cut_short: reported.rows.is_cut_short(),
        points: scale.points(reported),
    };
    let y_title = match (report.view, scale.bin_width) {
        (View::Exactly, Some(width)) => format!("chance per bin of {}", width as f32),
        (View::Exactly, None) => "chance".into(),
        (View::AtLeast, _) => "chance of at least the total".into(),
        (View::AtMost, _) => "chance of at most the total".into(),
    };
    let offset = if scale.origin == 0 { String::new() } else { format!(" above {}", scale.origin) };
    let is_binned = scale.bin_width.is_some() || scale.listed.len() < tables.len();
    let x_title = format!("total{offset}{}", if is_binned { " (binned)" } else { "" });
    let mut plot = Plot::of_chances(report.tables().map(curve).collect(), x_title, y_title);
    if let ([only], View::Exactly) = (&plot.curves[..], report.view) {
        let gaps = only.points.windows(2).map(|pair| pair[1].0 - pair[0].0);
        plot.bar_width = Some(scale.bin_width.or(gaps.min_by(f64::total_cmp)).unwrap_or(1.0));
    }
    plot
}

/// The width of the bins between the ends, which may be stretched or cut.
fn usual_width(lines: &ShownLines) -> Option<f64> {
    let ShownLines::Binned(lines, _) = lines else { return None };
    lines.get(lines.len().saturating_sub(1) / 2).and_then(|&line| width(line))
}

fn width(line: ShownLine) -> Option<f64> {
    let (from, to) = (line.from?, line.to?);
    let distance = to.checked_sub(from).map_or(to.to_f64() - from.to_f64(), Total::to_f64);
    Some(distance + if line.excludes_to { 0.0 } else { 1.0 })
}

impl<'a> SharedScale<'a> {
    fn new(tables: &[&'a ReportedTable], view: View) -> Self {
        let listed: Vec<_> =
            tables.iter().copied().filter(|reported| reported.bins.is_none()).collect();
        let lines = ShownLines::fit(&listed, MOST_POINTS, BINS);
        let core = lines::joint_core(tables);
        let is_far = |(low, high): &(Total, Total)| {
            low.to_f64().abs() > FAR_FROM_ZERO * (high.to_f64() - low.to_f64()).max(1.0)
        };
        let origin = core.filter(is_far).map_or(0, |(low, _)| low.floor());
        let bin_width = match tables.first() {
            Some(&first) if listed.is_empty() => usual_width(&ShownLines::fit(&[first], 0, 0)),
            _ => usual_width(&lines),
        };
        let shows_all = matches!(lines, ShownLines::Every) && listed.len() == tables.len();
        Self { view, listed, lines, core: core.filter(|_| !shows_all), origin, bin_width }
    }

    fn x(&self, total: Total) -> f64 {
        total.checked_sub(self.origin.into()).unwrap_or(total).to_f64()
    }

    fn points(&self, reported: &ReportedTable) -> Vec<(f64, Float)> {
        let Some(last) = reported.rows.table.len().checked_sub(1) else { return Vec::new() };
        let (first, last) = (reported.span(0).0, reported.span(last).1);
        let (low, high) =
            self.core.map_or((first, last), |(low, high)| (low.max(first), high.min(last)));
        let own = reported.bins.is_some().then(|| ShownLines::fit(&[reported], 0, 0));
        let own_width = own.as_ref().and_then(usual_width);
        // Bins of their own are scaled to the width that the axis names.
        let stretch = Float::new(own_width.map_or(1.0, |own| self.bin_width.unwrap_or(1.0) / own));
        let mut reader = RunningChances::new(reported, self.view, false);
        let point = |line: ShownLine| {
            let (y, from, to) = (reader.read(line)?.value, line.from?, line.to?);
            let is_stretched = width(line)? > 2.0 * own_width.unwrap_or(f64::MAX);
            match self.view {
                _ if to < low || from > high || (from == to && y.is_zero()) => None,
                View::Exactly if is_stretched && y < Float::new(INVISIBLE) => None,
                View::Exactly => Some(((self.x(from) + self.x(to)) / 2.0, y * stretch)),
                // A stretched end bin would pull the axis far out for one point at 100%.
                _ if is_stretched => None,
                View::AtLeast => Some((self.x(from), y)),
                View::AtMost => Some((self.x(to), y)),
            }
        };
        own.as_ref().unwrap_or(&self.lines).iter(&self.listed).filter_map(point).collect()
    }
}
