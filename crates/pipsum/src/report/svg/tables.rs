//! Tables as bars or curves, binned when they are long.

use super::{Curve, Plot};
use crate::number::{Float, Total};
use crate::report::lines::{self, Line, Lines, Reader};
use crate::report::series::Series;
use crate::report::{Report, View};

/// More points than this cannot be told apart, so they are binned.
const MOST_POINTS: usize = 160;
const BINS: u64 = 120;

/// What the tables of one chart share.
struct Frame<'a> {
    view: View,
    /// The tables that come as rows, and their lines. The others come in bins of their own.
    listed: Vec<&'a Series>,
    lines: Lines,
    /// The totals worth drawing, if some tails are left out.
    core: Option<(Total, Total)>,
    /// Huge totals that lie close together would collapse as doubles, so they are drawn from here.
    origin: i64,
    bin_width: Option<f64>,
}

pub(super) fn plot(report: &Report) -> Plot {
    let tables: Vec<_> = report.tables().map(|(_, series)| series).collect();
    let frame = Frame::new(&tables, report.view);
    let curve =
        |(output, series)| Curve { name: report.label(output), points: frame.points(series) };
    let y_title = match (report.view, frame.bin_width) {
        (View::Exactly, Some(width)) => format!("chance per bin of {}", width as f32),
        (View::Exactly, None) => "chance".into(),
        (View::AtLeast, _) => "chance of at least the total".into(),
        (View::AtMost, _) => "chance of at most the total".into(),
    };
    let offset = if frame.origin == 0 { String::new() } else { format!(" above {}", frame.origin) };
    let is_binned = frame.bin_width.is_some() || frame.listed.len() < tables.len();
    let x_title = format!("total{offset}{}", if is_binned { " (binned)" } else { "" });
    let mut plot = Plot::of_chances(report.tables().map(curve).collect(), x_title, y_title);
    if let ([only], View::Exactly) = (&plot.curves[..], report.view) {
        let gaps = only.points.windows(2).map(|pair| pair[1].0 - pair[0].0);
        plot.bar_width = Some(frame.bin_width.or(gaps.min_by(f64::total_cmp)).unwrap_or(1.0));
    }
    plot
}

/// The width of the bins between the ends, which may be stretched or cut.
fn usual_width(lines: &Lines) -> Option<f64> {
    let Lines::Binned(lines, _) = lines else { return None };
    lines.get(lines.len().saturating_sub(1) / 2).and_then(|&line| width(line))
}

fn width(line: Line) -> Option<f64> {
    let (from, to) = (line.from?, line.to?);
    let distance = to.checked_sub(from).map_or(to.to_f64() - from.to_f64(), Total::to_f64);
    Some(distance + if line.excludes_to { 0.0 } else { 1.0 })
}

impl<'a> Frame<'a> {
    fn new(tables: &[&'a Series], view: View) -> Self {
        let listed: Vec<_> =
            tables.iter().copied().filter(|series| series.bins.is_none()).collect();
        let lines = Lines::fit(&listed, MOST_POINTS, BINS);
        let cores = tables.iter().filter_map(|series| lines::core(series));
        let core = cores.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let is_far = |(low, high): &(Total, Total)| {
            low.to_f64().abs() > 1e12 * (high.to_f64() - low.to_f64()).max(1.0)
        };
        let origin = core.filter(is_far).map_or(0, |(low, _)| low.floor());
        let bin_width = match tables.first() {
            Some(&first) if listed.is_empty() => usual_width(&Lines::fit(&[first], 0, 0)),
            _ => usual_width(&lines),
        };
        let shows_all = matches!(lines, Lines::Every) && listed.len() == tables.len();
        Self { view, listed, lines, core: core.filter(|_| !shows_all), origin, bin_width }
    }

    fn x(&self, total: Total) -> f64 {
        total.checked_sub(self.origin.into()).unwrap_or(total).to_f64()
    }

    fn points(&self, series: &Series) -> Vec<(f64, Float)> {
        let Some(last) = series.rows.table.len().checked_sub(1) else { return Vec::new() };
        let (first, last) = (series.span(0).0, series.span(last).1);
        let (low, high) =
            self.core.map_or((first, last), |(low, high)| (low.max(first), high.min(last)));
        let own = series.bins.is_some().then(|| Lines::fit(&[series], 0, 0));
        let own_width = own.as_ref().and_then(usual_width);
        // Bins of their own are scaled to the width that the axis names.
        let scale = Float::new(own_width.map_or(1.0, |own| self.bin_width.unwrap_or(1.0) / own));
        let mut reader = Reader::new(series, self.view, false);
        let point = |line: Line| {
            let (y, from, to) = (reader.read(line)?.value, line.from?, line.to?);
            let is_thin_tail =
                width(line)? > 2.0 * own_width.unwrap_or(f64::MAX) && y < Float::new(1e-3);
            match self.view {
                _ if to < low || from > high || (from == to && y.is_zero()) => None,
                View::Exactly if is_thin_tail => None,
                View::Exactly => Some(((self.x(from) + self.x(to)) / 2.0, y * scale)),
                // A stretched end bin would pull the axis far out for one point at 100%.
                _ if width(line)? > 2.0 * own_width.unwrap_or(f64::MAX) => None,
                View::AtLeast => Some((self.x(from), y)),
                View::AtMost => Some((self.x(to), y)),
            }
        };
        own.as_ref().unwrap_or(&self.lines).iter(&self.listed).filter_map(point).collect()
    }
}
