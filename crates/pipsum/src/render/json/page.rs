//! What [`Format::Page`](crate::Format::Page) adds to the JSON: every figure as it is to be shown,
//! so that the web page does no arithmetic or rounding of its own.

use std::io;

use serde_json::{Value, json};

use super::JsonObject;
use crate::ask::request::{
    FieldValue, Finding, List, Question, Report, ReportedChoice, ReportedTable, Sampling, View,
};
use crate::context::{Context, Reservation};
use crate::notation::ParameterValue;
use crate::number::{Chance, Figure, Float, Total};
use crate::render::cost;
use crate::render::view::cells::MeanFormat;
use crate::render::view::curves::{Mark, SharedScale};
use crate::render::view::grid::{FigureGrid, GridSide};
use crate::render::view::lines::ShownLines;
use crate::render::view::outcomes::JointOutcomes;
use crate::render::view::rounding::{
    ShownChance, ceiling_percent, deviation_text, figure_text, trimmed,
};
use crate::render::view::running::RunningChances;
use crate::render::view::strategy::{Guide, Shape};
use crate::render::view::sweep::chance_of_yes;
use crate::render::view::wording;
use crate::table::Distribution;

const PLACES: usize = 2;

/// For what is ranked or searched by, where small differences matter.
const FINE_PLACES: usize = 4;

const VIEWS: [(&str, View); 3] =
    [("exactly", View::Exactly), ("at-least", View::AtLeast), ("at-most", View::AtMost)];

/// More curves than this cannot be told apart, and more totals are put in bins.
const MOST_CURVES: usize = 24;
const MOST_POINTS: usize = 1000;
const BINS: u64 = 500;

/// Further runs of tied modes are left to the table.
const MOST_TIES: usize = 5;

/// A chance within this many times its error of zero is only known to be small.
const LOST_IN_ERROR: f64 = 1000.0;

/// An error this large shows in a figure's last place.
const VISIBLE_ERROR: f64 = 5e-5;

/// What the digits and the text of one chance take.
const CELL_BYTES: u64 = 200;
const CELL_NANOSECONDS: u64 = 600;

/// What each 64 bits of its count add.
const WORD_BYTES: u64 = 20;
const WORD_NANOSECONDS: u64 = 100;

/// `slack` is how far the truth may be from the chance.
fn percent(chance: &ShownChance, slack: Float) -> String {
    let (value, error) = (chance.value.to_f64(), slack.to_f64());
    match chance {
        _ if !slack.is_zero() && value < VISIBLE_ERROR.min(LOST_IN_ERROR * error) => {
            format!("<{}", ceiling_percent(chance.value + slack))
        }
        _ if error > VISIBLE_ERROR => {
            format!("{} ± {}", chance.percent(PLACES), ceiling_percent(slack))
        }
        ShownChance { is_certain: true, .. } => "100%".into(),
        _ if chance.value.is_zero() => "0%".into(),
        _ => chance.percent(PLACES),
    }
}

pub(super) fn chance_text(chance: &Chance) -> String {
    percent(&chance.into(), chance.error_bound().unwrap_or_default())
}

pub(super) fn mean_text(mean: &Figure, format: Option<MeanFormat>) -> String {
    match mean.error_bound().filter(|&error| error > 100.0 * VISIBLE_ERROR) {
        Some(error) => format!("{} ± {}", figure_text(mean, PLACES), deviation_text(error, PLACES)),
        None => format.map_or_else(|| figure_text(mean, PLACES), |format| format.text(mean)),
    }
}

pub(super) fn fine_text(figure: &Figure) -> String {
    match figure.error_bound().filter(|&error| error > VISIBLE_ERROR) {
        Some(error) => {
            format!("{} ± {}", figure_text(figure, FINE_PLACES), deviation_text(error, FINE_PLACES))
        }
        None => figure_text(figure, FINE_PLACES),
    }
}

/// A share of plays may be all of them, where a chance that rounds to 1 is "more than 99.99%".
pub(super) fn share_text(value: Float) -> String {
    percent(&ShownChance { value, ratio: None, is_certain: value >= Float::ONE }, Float::ZERO)
}

/// The ends of an estimated chance's interval, times `scale` for a chart, and the interval in words.
fn chance_interval(sampling: Sampling, share: Float, scale: f64) -> Value {
    let ends = sampling.interval(share);
    let [low, high] = ends.map(share_text);
    json!([scale * ends[0].to_f64(), scale * ends[1].to_f64(), format!("{low} to {high}")])
}

/// Those of the figures that stand once.
fn intervals(finding: &Finding, sampling: Sampling) -> Value {
    let of_share = |share| chance_interval(sampling, Float::new(share), 1.0);
    let mean = match (finding.figure("mean").height(), wording::interval(finding, "mean")) {
        (Some(share), _) if finding.is_yes_or_no => of_share(share),
        (_, Some([FieldValue::Figure(low), FieldValue::Figure(high)])) => {
            let text = format!("{} to {}", mean_text(low, None), mean_text(high, None));
            json!([low.value(), high.value(), text])
        }
        _ => Value::Null,
    };
    json!({"mean": mean, "p": of_share(finding.figure("p").height().unwrap_or(0.0))})
}

/// The digits and the text of each row's chance, and if wanted its ways out of one denominator.
fn column(
    chances: impl Iterator<Item = ShownChance>,
    slack: Float,
    has_counts: bool,
    sampling: Option<Sampling>,
) -> Value {
    let (mut counts, mut denominator, mut intervals) = (Vec::new(), None, Vec::new());
    let cells = |chance: ShownChance| {
        intervals.extend(sampling.map(|sampling| chance_interval(sampling, chance.value, 1.0)));
        if let Some((ways, whole)) = chance.ratio.as_ref().filter(|_| has_counts) {
            counts.push(ways.to_string());
            denominator.get_or_insert_with(|| whole.to_string());
        }
        let digits = if chance.is_certain { "1".into() } else { chance.value.to_string() };
        (digits, percent(&chance, slack))
    };
    let (digits, texts): (Vec<_>, Vec<_>) = chances.map(cells).unzip();
    json!({
        "digits": digits, "texts": texts, "slack": slack.to_f64(), "intervals": intervals,
        "counts": counts, "denominator": denominator,
    })
}

fn table(reported: &ReportedTable, fractions: bool, sampling: Option<Sampling>, shown: &mut Value) {
    let (tables, lines) = ([reported], ShownLines::fit(&[reported], usize::MAX, 0));
    for (name, view) in VIEWS {
        // The rows have their own counts.
        let has_counts = fractions && view != View::Exactly;
        let mut reader = RunningChances::new(reported, view, has_counts);
        let chances = lines.iter(&tables).map(|line| reader.read(line).unwrap_or_default());
        shown["views"][name] = column(chances, reported.slack(view), has_counts, sampling);
    }
    let modes = reported.summary.as_ref().and_then(|summary| summary.modes.as_ref());
    let ends =
        |tie: std::ops::RangeInclusive<Total>| [tie.start().to_string(), tie.end().to_string()];
    shown["ties"] =
        json!(modes.map(|modes| modes.totals().take(MOST_TIES).map(ends).collect::<Vec<_>>()));
}

fn outcomes(rows: &Distribution, is_ranked: bool, sampling: Option<Sampling>, shown: &mut Value) {
    let slack = rows.error_bound.unwrap_or_default();
    shown["views"]["exactly"] = column(rows.rows().map(Into::into), slack, false, sampling);
    shown["names"] = rows.rows().map(|row| row.outcome().to_string()).collect();
    if is_ranked {
        let joint = JointOutcomes::of(&[rows], usize::MAX);
        for (name, view) in &VIEWS[1..] {
            shown["views"][name] =
                column(joint.chances(rows, *view).into_iter(), slack, false, sampling);
        }
        shown["order"] = joint.order_in_words().into();
    }
    shown["absent"] = percent(&ShownChance::default(), slack).into();
    if let Some(grid) = FigureGrid::of_record(rows) {
        let FigureGrid { down, across, cells } = grid.with_sums("any");
        let side = |side: GridSide| json!({"name": side.name, "labels": side.labels});
        let cell = |cell: &Option<FieldValue>| match cell {
            Some(FieldValue::Chance(chance)) => {
                json!({"value": chance.to_f64(), "text": chance_text(chance)})
            }
            _ => Value::Null,
        };
        let cells: Vec<Vec<_>> = cells.iter().map(|row| row.iter().map(cell).collect()).collect();
        shown["grid"] = json!({"down": side(down), "across": side(across), "cells": cells});
    }
}

fn strategy_table(
    ReportedChoice { table, .. }: &ReportedChoice,
    ctx: &Context,
) -> io::Result<Value> {
    const COLUMNS: usize = 120;
    let Guide { shape, across, head, keys, rows, tints, notes, .. } =
        Guide::of(table, COLUMNS, ctx).map_err(io::Error::other)?;
    let shape = match shape {
        Shape::List => "list",
        Shape::Thresholds => "thresholds",
        Shape::Grid => "grid",
    };
    let caption = if across.is_empty() { across } else { format!("{across} across") };
    Ok(json!({
        "choice": table.formula(), "names": table.names(), "shape": shape, "caption": caption,
        "head": head, "keys": keys, "rows": rows, "tints": tints, "notes": notes,
    }))
}

impl JsonObject<'_> {
    /// Counts this many chances, with counts of so many words, against the limits.
    pub(super) fn room_for(&self, cells: u64, words: u64) -> io::Result<Reservation> {
        cost::tick(self.ctx, (CELL_NANOSECONDS + WORD_NANOSECONDS * words) * cells)?;
        self.ctx.reserve((CELL_BYTES + WORD_BYTES * words) * cells).map_err(io::Error::other)
    }

    pub(super) fn shown(&mut self, report: &Report, finding: &Finding) -> io::Result<()> {
        let mut shown = json!({});
        let is_option = finding.figure("loss").is_real();
        for (name, value) in &finding.figures {
            shown[name] = match value {
                FieldValue::Chance(share) if finding.sampling.is_some() => {
                    share_text(share.value())
                }
                FieldValue::Chance(chance) => chance_text(chance),
                FieldValue::Figure(loss) if *name == "loss" && finding.is_yes_or_no => {
                    chance_text(&chance_of_yes(loss))
                }
                // A column keeps its zeros, so that its points stand in line.
                FieldValue::Figure(figure) if is_option || finding.is_figure() => {
                    match is_option || report.sweep.is_swept() {
                        true => fine_text(figure),
                        false => trimmed(&fine_text(figure), figure).into(),
                    }
                }
                FieldValue::Figure(figure) => mean_text(figure, None),
                FieldValue::Deviation(deviation) => deviation_text(*deviation, PLACES),
                _ => continue,
            }
            .into();
        }
        if let (FieldValue::Figure(mean), true) = (finding.figure("mean"), finding.is_yes_or_no) {
            let yes = chance_of_yes(mean);
            shown["yes"] = match finding.sampling {
                Some(_) => share_text(yes.value()),
                None => chance_text(&yes),
            }
            .into();
        }
        if let Some(sampling) = finding.sampling {
            shown["intervals"] = intervals(finding, sampling);
        }
        if report.searched.is_some() {
            let pair = |(name, value): (&str, &ParameterValue)| json!([name, value.to_string()]);
            shown["candidate"] = report.sweep.at(finding.point).map(pair).collect();
        }
        let mut _memory = None;
        if let Some(reported) = finding.table().filter(|_| !report.is_compact) {
            // An interval takes about as much as two chances.
            let (rows, per_row) =
                (&reported.rows.table, if finding.sampling.is_some() { 9 } else { 3 });
            let words = if self.fractions { rows.words() } else { 0 };
            _memory = Some(self.room_for(per_row * rows.len() as u64, words)?);
            shown["beyond"] = reported.rows.beyond().map(chance_text).into();
            match reported.rows.is_named() {
                true => outcomes(&reported.rows, finding.is_ranked(), finding.sampling, &mut shown),
                false => table(reported, self.fractions, finding.sampling, &mut shown),
            }
        }
        if let List::Rolls { rolls, .. } = &finding.list {
            shown["outcomes"] = rolls.iter().map(|rolled| rolled.outcome().to_string()).collect();
        }
        let strategies = finding.choices.iter().flatten().map(|it| strategy_table(it, self.ctx));
        shown["strategies"] = strategies.collect::<io::Result<_>>()?;
        self.field("shown", shown)
    }

    /// For each view, the curves of the tables that have totals to lay along an axis.
    pub(super) fn chart(&mut self, report: &Report) -> io::Result<()> {
        let has_totals = |(place, finding): (usize, _)| {
            let reported = Finding::table(finding)?;
            (!finding.is_yes_or_no && !finding.is_named()).then_some((place, reported))
        };
        let drawn: Vec<_> =
            report.findings.iter().enumerate().filter_map(has_totals).take(MOST_CURVES).collect();
        let tables: Vec<_> = drawn.iter().map(|it| it.1).collect();
        let scale = SharedScale::new(&tables, MOST_POINTS, BINS);
        let mut chart = json!({"origin": scale.origin.to_string(), "bin_width": scale.bin_width});
        for (name, view) in VIEWS {
            let curve = |&(place, reported): &(usize, &ReportedTable)| {
                let (curve, slack) = (scale.curve(reported, view), reported.slack(view));
                let mark = |mark: &Mark| {
                    let (from, to) = mark.totals;
                    let totals =
                        if from == to { from.to_string() } else { format!("{from} to {to}") };
                    // Bins are drawn to the scale of the axis.
                    let (height, share) = (mark.height.to_f64(), mark.chance.value);
                    let scale = if share.is_zero() { 1.0 } else { height / share.to_f64() };
                    let sampling = report.findings[place].sampling;
                    json!([
                        mark.x,
                        height,
                        mark.is_possible,
                        totals,
                        percent(&mark.chance, slack),
                        sampling.map(|sampling| chance_interval(sampling, share, scale))
                    ])
                };
                let corners: Vec<_> = curve.corners.iter().map(|(x, y)| (x, y.to_f64())).collect();
                json!({"output": place, "corners": corners, "marks": curve.marks.iter().map(mark).collect::<Vec<_>>()})
            };
            chart["curves"][name] = drawn.iter().map(curve).collect();
        }
        let dialect = report.dialect.map(|dialect| format!("dialect {dialect}"));
        let fixed = report.fixed.iter().map(|(name, value)| format!("{name} = {value}"));
        let plays = report.findings.iter().find_map(|finding| finding.sampling);
        let plays =
            plays.map(|it| format!("estimated from {} plays, with 95% intervals", it.plays));
        self.strings("settings", &Vec::from_iter(dialect.into_iter().chain(fixed).chain(plays)))?;
        if report.is_compact && matches!(report.question, Question::Table { .. }) {
            self.sweep(report)?;
        }
        self.field("chart", chart)
    }
}
