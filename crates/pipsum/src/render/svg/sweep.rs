//! A sweep as curves: the first swept parameter runs along the axis, and each trend has a curve for
//! each value of the others. A sweep of just two parameters is a grid for each trend.

use super::{Curve, Panel, Plot, canvas, grid};
use crate::ask::request::{FieldValue, Report};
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

fn plot(report: &Report, trends: &[Trend<'_>], y_title: String) -> Plot {
    let x_title = report.sweep.axis().0;
    if matches!(trends[0].at(0), FieldValue::Chance(_)) {
        let chance = |figure: &FieldValue| match figure {
            FieldValue::Chance(chance) => Some(chance.value()),
            _ => None,
        };
        return Plot::of_chances(curves(report, trends, chance), x_title, y_title);
    }
    let curves = curves(report, trends, FieldValue::height);
    Plot { curves, x_title, y_title, y_is_chance: false, bar_width: None }
}

fn curves<Y>(
    report: &Report,
    trends: &[Trend<'_>],
    height: fn(&FieldValue) -> Option<Y>,
) -> Vec<Curve<Y>> {
    let (_, along) = report.sweep.axis();
    let mut rising: Vec<_> =
        (0..report.sweep.points()).map(|point| (along(point), point)).collect();
    rising.sort();
    let mut curves = Vec::new();
    for trend in trends {
        let mut places = rustc_hash::FxHashMap::default();
        for &(x, point) in &rising {
            let others = report.sweep.describe(point, 1);
            let prefix = if others.is_empty() { String::new() } else { format!("[{others}] ") };
            let place = *places.entry(others).or_insert(curves.len());
            if place == curves.len() {
                curves.push(Curve {
                    name: prefix + &trend.name,
                    is_cut_short: false,
                    points: Vec::new(),
                    corners: None,
                });
            }
            curves[place].points.extend(height(&trend.at(point)).map(|y| (x.to_f64(), y)));
        }
    }
    curves
}
