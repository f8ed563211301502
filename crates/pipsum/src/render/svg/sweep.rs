//! A sweep as curves: the first swept parameter runs along the axis, and each trend has a curve for
//! each value of the others. A sweep of just two parameters is a grid for each trend, and the
//! outcomes of a roll are otherwise stacked.

use indexmap::IndexMap;

use super::{Curve, Panel, Plot, canvas, grid, small, stacked, traits, unit_of_chance};
use crate::ask::request::{FieldValue, Report};
use crate::error::Result;
use crate::number::Float;
use crate::render::view::cells::SweepCells;
use crate::render::view::grid::FigureGrid;
use crate::render::view::sweep::{self, Trend, TrendGroup};

pub(super) fn panels(report: &Report) -> Result<Vec<Panel>> {
    let fits =
        |sides: [(_, Vec<_>); 2]| sides.iter().all(|side| side.1.len() <= grid::LONGEST_SIDE);
    let (mut panels, has_grids) = (Vec::new(), report.sweep.sides().is_some_and(fits));
    for group in sweep::groups(report, small::MOST_CURVES) {
        panels.extend(group.is_named.then(|| canvas::heading(&group.rolls[0][0].name)));
        panels.extend(group.order.as_deref().map(canvas::heading));
        if has_grids {
            panels.extend(grids(report, &group));
        } else if group.are_shares() && group.points() <= grid::LONGEST_SIDE {
            panels.push(stacked::draw(&report.sweep, &group));
        } else {
            panels.push(small::draw(&plot(report, &group.trends, group.subject))?);
        }
    }
    Ok(panels)
}

fn grids(report: &Report, group: &TrendGroup<'_>) -> Vec<Panel> {
    let cells = SweepCells::new(group, &report.sweep, None);
    let marks = cells.marked.as_ref().map(|it| format!(" (* {it})")).unwrap_or_default();
    let shaded = |trend: &Trend<'_>| {
        let spell =
            |figure: &FieldValue, point| (cells.text(figure), cells.is_marked(trend, point));
        let figures = FigureGrid::of_trend(&report.sweep, trend)?;
        Some(grid::shaded(&figures, &format!("{}{marks}", trend.name), &group.subject, &spell))
    };
    group.trends.iter().filter_map(shaded).collect()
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
            let new = || Curve {
                name: prefix + &trend.name,
                traits: traits(report, &trend.name, point, 1),
                ..Curve::default()
            };
            let curve = curves.entry((index, others)).or_insert_with(new);
            curve.points.extend(height(trend.at(point)).map(|y| (x.to_f64(), y)));
        }
    }
    let (curves, y_is_chance) = (curves.into_values().collect(), unit == Some(Float::ONE));
    Plot { curves, x_title, y_title, y_is_chance, bar_width: None }
}
