//! Charts as SVG.

mod axis;
mod canvas;
mod grid;
mod outcomes;
mod sweep;
mod tables;

pub(super) use tables::MOST_POINTS;

use crate::ask::request::Report;
use crate::number::Float;

/// Everything that a chart shows.
struct Plot {
    curves: Vec<Curve>,
    x_title: String,
    y_title: String,
    y_is_chance: bool,
    /// The width of a bar, if the one curve is drawn as bars.
    bar_width: Option<f64>,
}

/// Chances below this have too long an exponent for a tick, and soon leave a double's range.
const SMALLEST_UNSCALED: f64 = 1e-100;

struct Curve<Y = f64> {
    name: String,
    is_cut_short: bool,
    points: Vec<(f64, Y)>,
    /// The corners of its line, where that does not run straight from point to point.
    corners: Option<Vec<(f64, Y)>>,
}

/// One chart of those that stand above each other in a picture.
struct Panel {
    title: String,
    height: f64,
    body: String,
}

pub(super) fn draw(report: &Report) -> String {
    if report.is_compact {
        return canvas::picture(&sweep::panels(report));
    }
    let mut panels = outcomes::panels(report);
    if panels.is_empty() || report.tables().next().is_some() {
        panels.insert(0, canvas::draw(&tables::plot(report)));
    }
    canvas::picture(&panels)
}

impl Plot {
    /// Chances too small for a double are drawn in a unit that the axis names.
    fn of_chances(curves: Vec<Curve<Float>>, x_title: String, mut y_title: String) -> Self {
        let top = curves.iter().flat_map(|curve| &curve.points).map(|point| point.1).max();
        let mut unit = Float::ONE;
        if let Some(top) = top.filter(|&top| !top.is_zero() && top < Float::new(SMALLEST_UNSCALED))
        {
            let (digits, tens) = top.decimal();
            unit = top / Float::new(digits);
            y_title = format!("{y_title}, in units of 1e{tens}");
        }
        let scaled = |points: Vec<(_, Float)>| {
            points.into_iter().map(|(x, y)| (x, (y / unit).to_f64())).collect()
        };
        let in_units = |curve: Curve<Float>| Curve {
            points: scaled(curve.points),
            corners: curve.corners.map(scaled),
            name: curve.name,
            is_cut_short: curve.is_cut_short,
        };
        let curves = curves.into_iter().map(in_units).collect();
        Self { curves, x_title, y_title, y_is_chance: unit == Float::ONE, bar_width: None }
    }
}
