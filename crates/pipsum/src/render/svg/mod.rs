//! Charts as SVG.

mod axis;
mod canvas;
mod frame;
mod grid;
mod outcomes;
mod small;
mod stacked;
mod strategy;
mod sweep;
mod tables;

pub(super) use strategy::panels as strategies;
pub(super) use tables::MOST_POINTS;

use crate::ask::request::Report;
use crate::context::Context;
use crate::error::Result;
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
    /// What sets it apart in a sweep: its roll or outcome, and the values that hold all along it.
    traits: Vec<String>,
    is_cut_short: bool,
    points: Vec<(f64, f64)>,
    /// The corners of its line, where that does not run straight from point to point.
    corners: Option<Vec<(f64, f64)>>,
}

/// One chart of those that stand above each other in a picture.
pub(super) struct Panel {
    title: String,
    height: f64,
    body: String,
}

pub(super) fn draw(report: &Report, ctx: &Context) -> Result<String> {
    let mut panels = if report.has_chart() { answer(report)? } else { Vec::new() };
    panels.extend(strategies(report, ctx)?);
    Ok(canvas::picture(&panels))
}

fn answer(report: &Report) -> Result<Vec<Panel>> {
    if report.is_compact {
        return sweep::panels(report);
    }
    let mut panels = outcomes::panels(report);
    if panels.is_empty() || report.tables().next().is_some() {
        let (plot, is_swept) = (tables::plot(report), report.sweep.is_swept());
        panels.insert(0, if is_swept { small::draw(&plot)? } else { canvas::draw(&plot) });
    }
    Ok(panels)
}

/// `name`, and the values at `point` of all but the first `skipped` parameters.
fn traits(report: &Report, name: &str, point: usize, skipped: usize) -> Vec<String> {
    let values = report.sweep.at(point).skip(skipped).map(|(name, it)| format!("{name}={it}"));
    [name.to_owned()].into_iter().chain(values).collect()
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
