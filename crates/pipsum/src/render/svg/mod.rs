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

#[derive(Default)]
struct Curve {
    name: String,
    is_cut_short: bool,
    points: Vec<(f64, f64)>,
    /// The corners of its line, where that does not run straight from point to point.
    corners: Option<Vec<(f64, f64)>>,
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

/// The unit to draw chances up to `top` in. One too small for a double is added to the axis's title.
fn unit_of_chance(top: Float, title: &mut String) -> Float {
    if top.is_zero() || top >= Float::new(SMALLEST_UNSCALED) {
        return Float::ONE;
    }
    let (digits, tens) = top.decimal();
    *title += &format!(", in units of 1e{tens}");
    top / Float::new(digits)
}
