//! A sweep as curves: the first swept parameter runs along the axis, and each roll has a curve for
//! each value of the others.

use super::{Curve, Plot};
use crate::render::view::record::Datum;
use crate::render::view::{sweep, wording};
use crate::request::Report;

pub(super) fn plot(report: &Report) -> Plot {
    let (x_title, y_title) = (report.sweep.axis().0, wording::subject(report));
    let is_chance = |trend: &sweep::Trend<'_>| {
        (0..report.sweep.points()).all(|point| matches!(trend.at(point), Datum::Chance(_)))
    };
    if sweep::trends(report).iter().all(is_chance) {
        let chance = |figure: &Datum<'_>| match figure {
            Datum::Chance(chance) => Some(chance.value()),
            _ => None,
        };
        return Plot::of_chances(curves(report, chance), x_title, y_title);
    }
    let curves = curves(report, |figure| figure.height());
    Plot { curves, x_title, y_title, y_is_chance: false, bar_width: None }
}

fn curves<Y>(report: &Report, height: fn(&Datum<'_>) -> Option<Y>) -> Vec<Curve<Y>> {
    let (_, along) = report.sweep.axis();
    let mut rising: Vec<_> =
        (0..report.sweep.points()).map(|point| (along(point), point)).collect();
    rising.sort();
    let mut curves = Vec::new();
    for trend in sweep::trends(report) {
        let mut places = rustc_hash::FxHashMap::default();
        for &(x, point) in &rising {
            let others = report.sweep.describe(point, 1);
            let prefix = if others.is_empty() { String::new() } else { format!("[{others}] ") };
            let place = *places.entry(others).or_insert(curves.len());
            if place == curves.len() {
                curves.push(Curve {
                    name: prefix + trend.name,
                    is_cut_short: false,
                    points: Vec::new(),
                });
            }
            curves[place].points.extend(height(&trend.at(point)).map(|y| (x.to_f64(), y)));
        }
    }
    curves
}
