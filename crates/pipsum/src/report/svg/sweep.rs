//! A sweep as curves: the first swept parameter runs along the axis, and each roll has a curve for
//! each value of the others.

use super::{Curve, Plot};
use crate::report::sweep::{Column, Score};
use crate::report::{Report, parameter};

pub(super) fn plot(report: &Report) -> Plot {
    let (columns, x_title, y_title) = (report.columns(), report.swept[0].clone(), report.subject());
    let chance = |score: &Score| match score {
        Score::Chance(chance) => Some(chance.value()),
        _ => None,
    };
    if columns.iter().flat_map(|column| &column.scores).all(|score| chance(score).is_some()) {
        return Plot::of_chances(curves(report, &columns, chance), x_title, y_title);
    }
    let curves = curves(report, &columns, Score::value);
    Plot { curves, x_title, y_title, y_is_chance: false, bar_width: None }
}

fn curves<Y>(
    report: &Report,
    columns: &[Column],
    height: fn(&Score) -> Option<Y>,
) -> Vec<Curve<Y>> {
    let mut rising: Vec<_> = (0..report.per_roll).collect();
    rising.sort_by_key(|&row| report.outputs[row].values[0]);
    let mut curves = Vec::new();
    for column in columns {
        let mut places = rustc_hash::FxHashMap::default();
        for &row in &rising {
            let values = &report.outputs[row].values;
            let others = parameter::describe(&report.swept[1..], &values[1..]);
            let prefix = if others.is_empty() { String::new() } else { format!("[{others}] ") };
            let place = *places.entry(others).or_insert(curves.len());
            if place == curves.len() {
                curves.push(Curve { name: prefix + &column.name, points: Vec::new() });
            }
            curves[place]
                .points
                .extend(height(&column.scores[row]).map(|y| (values[0].to_f64(), y)));
        }
    }
    curves
}
