//! Charts as SVG: what to plot for a table or a sweep.

mod axis;
mod canvas;

use super::lines::{self, Line, Lines, Reader};
use super::series::Series;
use super::sweep::Score;
use super::{Report, View, parameter};
use crate::number::Total;

/// More points than this cannot be told apart, so they are binned.
const MOST_POINTS: usize = 160;
const BINS: u64 = 120;

/// Everything that a chart shows.
struct Plot {
    curves: Vec<Curve>,
    x_title: String,
    y_title: String,
    y_is_chance: bool,
    /// The width of a bar, if the one curve is drawn as bars.
    bar_width: Option<f64>,
}

struct Curve {
    name: String,
    points: Vec<(f64, f64)>,
}

pub(super) fn draw(report: &Report) -> String {
    canvas::draw(&if report.is_sweep { of_sweep(report) } else { of_tables(report) })
}

/// The first swept parameter runs along the axis; each value of the others is a curve.
fn of_sweep(report: &Report) -> Plot {
    let (columns, mut curves) = (report.columns(), Vec::<Curve>::new());
    for column in &columns {
        let mut places = rustc_hash::FxHashMap::default();
        for (output, score) in report.outputs.iter().zip(&column.scores) {
            let others = parameter::describe(&report.swept[1..], &output.values[1..]);
            let place = *places.entry(others.clone()).or_insert(curves.len());
            if place == curves.len() {
                let name = if others.is_empty() {
                    column.name.clone()
                } else {
                    format!("[{others}] {}", column.name)
                };
                curves.push(Curve { name, points: Vec::new() });
            }
            curves[place].points.extend(score.value().map(|y| (output.values[0].to_f64(), y)));
        }
    }
    curves.iter_mut().for_each(|curve| curve.points.sort_by(|a, b| a.0.total_cmp(&b.0)));
    let y_is_chance = columns
        .iter()
        .flat_map(|column| &column.scores)
        .all(|score| matches!(score, Score::Chance(_)));
    let (x_title, y_title) = (report.swept[0].clone(), report.subject());
    Plot { curves, x_title, y_title, y_is_chance, bar_width: None }
}

fn of_tables(report: &Report) -> Plot {
    let tables: Vec<_> = report.tables().map(|(_, series)| series).collect();
    let listed: Vec<_> = tables.iter().copied().filter(|series| series.bins.is_none()).collect();
    let shared = Lines::fit(&listed, MOST_POINTS, BINS);
    let core = tables
        .iter()
        .filter_map(|series| lines::core(series))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    // Huge totals that lie close together would collapse as doubles, so they get an origin.
    let is_far = |(low, high): &(Total, Total)| {
        low.to_f64().abs() > 1e12 * (high.to_f64() - low.to_f64()).max(1.0)
    };
    let x_origin = core.filter(is_far).map_or(0, |(low, _)| low.floor());
    let x = |total: Total| total.checked_sub(x_origin.into()).unwrap_or(total).to_f64();

    let span =
        |line: &Line| Some(x(line.to?) - x(line.from?) + if line.excludes_to { 0.0 } else { 1.0 });
    let middle_span = |lines: &[Line]| lines.get(lines.len() / 2).and_then(span).unwrap_or(1.0);
    let own_bins = tables
        .iter()
        .find(|series| series.bins.is_some())
        .map(|series| Lines::fit(&[series], 0, 0));
    // Tables that come in bins of their own are scaled to the width that the axis names.
    let bin_width = match (&shared, &own_bins) {
        (Lines::Binned(lines, _), _) => Some(middle_span(lines)),
        (_, Some(Lines::Binned(lines, _))) if listed.is_empty() => Some(middle_span(lines)),
        _ => None,
    };

    let curve = |(output, series): (&super::Output, &Series)| {
        let own = series.bins.is_some().then(|| Lines::fit(&[series], 0, 0));
        let mut reader = Reader::new(series, report.view, false);
        let ends = series
            .rows
            .table
            .len()
            .checked_sub(1)
            .map(|last| (series.span(0).0, series.span(last).1));
        let point = |line: Line| {
            let y = reader.read(line)?.value.to_f64();
            let ((first, last), from, to) = (ends?, line.from?, line.to?);
            let is_wide_tail =
                own.is_some() && span(&line)? > 2.0 * bin_width.unwrap_or(f64::MAX) && y < 1e-3;
            if to < first || from > last || (from == to && y == 0.0) {
                return None;
            }
            match report.view {
                View::Exactly if is_wide_tail => None,
                View::Exactly if own.is_some() => {
                    Some(((x(from) + x(to)) / 2.0, y * bin_width.unwrap_or(1.0) / span(&line)?))
                }
                View::Exactly => Some(((x(from) + x(to)) / 2.0, y)),
                View::AtLeast => Some((x(from), y)),
                View::AtMost => Some((x(to), y)),
            }
        };
        let points = own.as_ref().unwrap_or(&shared).iter(&listed).filter_map(point).collect();
        Curve { name: report.label(output), points }
    };
    let mut curves: Vec<_> = report.tables().map(curve).collect();
    if let (Some((low, high)), true) =
        (core, own_bins.is_some() || tables.iter().any(|series| series.rows.beyond.is_some()))
    {
        curves
            .iter_mut()
            .for_each(|curve| curve.points.retain(|point| (x(low)..=x(high)).contains(&point.0)));
    }

    let y_title = match (report.view, bin_width) {
        (View::Exactly, Some(width)) => format!("chance per bin of {}", width as f32),
        (View::Exactly, None) => "chance".into(),
        (View::AtLeast, _) => "chance of at least the total".into(),
        (View::AtMost, _) => "chance of at most the total".into(),
    };
    let offset = if x_origin == 0 { String::new() } else { format!(" above {x_origin}") };
    let is_binned = bin_width.is_some() || own_bins.is_some();
    let x_title = format!("total{offset}{}", if is_binned { " (binned)" } else { "" });
    let bar_width = match &curves[..] {
        [only] if report.view == View::Exactly => {
            let gaps = only.points.windows(2).map(|pair| pair[1].0 - pair[0].0);
            Some(bin_width.or(gaps.min_by(f64::total_cmp)).unwrap_or(1.0))
        }
        _ => None,
    };
    Plot { curves, x_title, y_title, y_is_chance: true, bar_width }
}
