//! A sweep as curves: the first swept parameter runs along the axis, and each trend has a curve for
//! each value of the others. A sweep of just two parameters is a grid for each trend.

use indexmap::IndexMap;

use super::{Curve, Panel, Plot, canvas, grid, unit_of_chance};
use crate::ask::request::{FieldValue, Report};
use crate::number::Float;
use crate::render::view::grid::FigureGrid;
use crate::render::view::sweep::{self, Trend, TrendGroup};

/// More curves or grids than this, for the outcomes of one roll, cannot be told apart.
const MOST_OUTCOMES: usize = 14;

pub(super) fn panels(report: &Report) -> Vec<Panel> {
    let fits =
        |sides: [(_, Vec<_>); 2]| sides.iter().all(|side| side.1.len() <= grid::LONGEST_SIDE);
    let (mut panels, has_grids) = (Vec::new(), report.sweep.sides().is_some_and(fits));
    for TrendGroup { subject, rolls, trends, is_named } in sweep::groups(report, MOST_OUTCOMES) {
        panels.extend(is_named.then(|| canvas::heading(&rolls[0][0].name)));
        let shaded = |trend: &Trend<'_>| {
            Some(grid::shaded(&FigureGrid::of_trend(&report.sweep, trend)?, &trend.name, &subject))
        };
        match has_grids {
            true => panels.extend(trends.iter().filter_map(shaded)),
            false => panels.push(canvas::draw(&plot(report, &trends, subject))),
        }
    }
    panels
}

fn plot(report: &Report, trends: &[Trend<'_>], mut y_title: String) -> Plot {
    let ((x_title, along), points) = (report.sweep.axis(), 0..report.sweep.points());
    let chance = |figure| if let FieldValue::Chance(it) = figure { Some(it.value()) } else { None };
    let figures = trends.iter().flat_map(|trend| points.clone().map(|point| trend.at(point)));
    let unit = figures.filter_map(chance).max().map(|top| unit_of_chance(top, &mut y_title));
    let height = |figure: FieldValue| match unit {
        Some(unit) => chance(figure).map(|chance| (chance / unit).to_f64()),
        None => figure.height(),
    };
    let mut rising: Vec<_> = points.map(|point| (along(point), point)).collect();
    rising.sort();
    let mut curves = IndexMap::<_, Curve>::new();
    for (index, trend) in trends.iter().enumerate() {
        for &(x, point) in &rising {
            let others = report.sweep.describe(point, 1);
            let prefix = if others.is_empty() { String::new() } else { format!("[{others}] ") };
            let new = || Curve { name: prefix + &trend.name, ..Curve::default() };
            let curve = curves.entry((index, others)).or_insert_with(new);
            curve.points.extend(height(trend.at(point)).map(|y| (x.to_f64(), y)));
        }
    }
    let (curves, y_is_chance) = (curves.into_values().collect(), unit == Some(Float::ONE));
    Plot { curves, x_title, y_title, y_is_chance, bar_width: None }
}
