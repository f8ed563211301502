//! A sweep as the web page shows it: a track of figures for each roll, or for each of its outcomes.

use std::io;

use serde_json::{Value, json};

use super::JsonObject;
use super::page::{chance_text, fine_text, mean_text, share_text};
use crate::ask::request::{FieldValue, Finding, Report};
use crate::render::view::cells::SweepCells;
use crate::render::view::sweep::{self, Trend, TrendGroup};
use crate::render::view::wording;

/// What a chart and a table have room for.
const MOST_TRACKS: usize = 24;

/// Outcomes share the room that the other rolls leave. Each roll keeps at least its likeliest.
fn fitting_groups(report: &Report) -> Vec<TrendGroup<'_>> {
    let all = sweep::groups(report, MOST_TRACKS);
    let fits = |most: &usize| {
        let kept = |it: &TrendGroup| it.trends.len().min(if it.is_named { *most } else { !0 });
        all.iter().map(kept).sum::<usize>() <= MOST_TRACKS
    };
    match (1..=MOST_TRACKS).rfind(fits).unwrap_or(1) {
        MOST_TRACKS => all,
        most => sweep::groups(report, most),
    }
}

fn tracks(report: &Report, group: &TrendGroup<'_>) -> Vec<Value> {
    let (cells, first) = (SweepCells::new(group, &report.sweep, None), &group.rolls[0][0]);
    let text = |figure: &FieldValue| match figure {
        FieldValue::Chance(share) if first.sampling.is_some() => share_text(share.value()),
        FieldValue::Chance(chance) => chance_text(chance),
        FieldValue::Figure(value) if first.is_figure() => fine_text(value),
        FieldValue::Figure(mean) => mean_text(mean, Some(cells.means)),
        _ => "?".into(),
    };
    // The values of two lines need have nothing in common, and a mark on all would say nothing.
    let has_highest = |point| {
        !first.is_figure()
            && group.trends.iter().any(|it| !cells.is_marked(it, point))
            && group.trends.len() > 1
    };
    let has_highest: Vec<_> = (0..group.points()).map(has_highest).collect();
    let figure = |trend: &Trend<'_>, point: usize| {
        let (figure, interval) = (trend.at(point), trend.interval(point));
        let interval = interval.map(|[low, high]| {
            json!([low.height(), high.height(), format!("{} to {}", text(&low), text(&high))])
        });
        json!({
            "value": figure.height(), "text": text(&figure), "interval": interval,
            "fraction": figure.fraction().filter(|_| report.fractions).map(ToString::to_string),
            "isHighest": has_highest[point] && cells.is_marked(trend, point),
        })
    };
    let track = |trend: &Trend<'_>| {
        let mut rolls = report.findings.chunks(group.points());
        json!({
            "source": rolls.position(|own| std::ptr::eq(own, trend.findings)),
            "outcome": group.is_named.then_some(&trend.name),
            "kind": match trend.at(0) {
                _ if first.is_figure() => "value",
                FieldValue::Chance(_) => "chance",
                _ => "mean",
            },
            "figures": Value::from_iter((0..group.points()).map(|point| figure(trend, point))),
        })
    };
    group.trends.iter().map(track).collect()
}

impl JsonObject<'_> {
    pub(super) fn sweep(&mut self, report: &Report) -> io::Result<()> {
        let groups = fitting_groups(report);
        let cells = groups.iter().map(|group| group.trends.len() * group.points()).sum::<usize>();
        let words = report.findings.iter().map(Finding::words).max().unwrap_or(0);
        // A figure is an object, which takes about as much as four chances in a column.
        let _memory = self.room_for(4 * cells as u64, words / 4)?;
        let tracks: Value = groups.iter().flat_map(|group| tracks(report, group)).collect();
        let left_out: usize = groups.iter().map(|group| group.left_out).sum();
        let accuracy = wording::joint_accuracy(&report.findings);
        self.field("sweep", json!({"tracks": tracks, "left_out": left_out, "accuracy": accuracy}))
    }
}
