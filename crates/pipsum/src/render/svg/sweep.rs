//! A sweep as curves: the first swept parameter runs along the axis, and each roll has a curve for
//! each value of the others. Named outcomes have a curve each, and two parameters of a game a grid.

use super::{Curve, Panel, Plot, canvas, grid};
use crate::ask::request::Report;
use crate::render::view::grid::FigureGrid;
use crate::render::view::record::FieldValue;
use crate::render::view::sweep::{self, Trend};
use crate::render::view::wording;

/// More curves or grids than this, for the outcomes of one roll, cannot be told apart.
const MOST_OUTCOMES: usize = 14;

/// The rolls that give numbers come first and together, then each with named outcomes.
pub(super) fn panels(report: &Report) -> Vec<Panel> {
    let mut panels = panels_of(report, &sweep::trends(report), wording::subject(report));
    for named in sweep::outcome_trends(report, MOST_OUTCOMES) {
        let subject = match named.left_out {
            0 => "chance".into(),
            _ => format!("chance (the {MOST_OUTCOMES} likeliest outcomes)"),
        };
        panels.push(canvas::heading(&named.findings[0].name));
        panels.extend(panels_of(report, &named.trends, subject));
    }
    panels
}

/// A grid for each trend, or else one plot of them all.
fn panels_of(report: &Report, trends: &[Trend<'_>], subject: String) -> Vec<Panel> {
    let fits =
        |sides: [(_, Vec<_>); 2]| sides.iter().all(|side| side.1.len() <= grid::LONGEST_SIDE);
    let has_room = report.sweep.sides().is_some_and(fits);
    let shaded = |trend: &Trend<'_>| {
        let figures = has_room.then(|| FigureGrid::of_sweep(report, trend))??;
        Some(grid::shaded(&figures, &trend.name, &subject))
    };
    let grids: Option<_> = trends.iter().map(shaded).collect();
    grids.unwrap_or_else(|| vec![canvas::draw(&plot(report, trends, subject))])
}

fn plot(report: &Report, trends: &[Trend<'_>], y_title: String) -> Plot {
    let x_title = report.sweep.axis().0;
    let is_chance = |trend: &Trend<'_>| {
        (0..report.sweep.points()).all(|point| matches!(trend.at(point), FieldValue::Chance(_)))
    };
    if trends.iter().all(is_chance) {
        let chance = |figure: &FieldValue<'_>| match figure {
            FieldValue::Chance(chance) => Some(chance.value()),
            _ => None,
        };
        return Plot::of_chances(curves(report, trends, chance), x_title, y_title);
    }
    let curves = curves(report, trends, |figure| figure.height());
    Plot { curves, x_title, y_title, y_is_chance: false, bar_width: None }
}

fn curves<Y>(
    report: &Report,
    trends: &[Trend<'_>],
    height: fn(&FieldValue<'_>) -> Option<Y>,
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
