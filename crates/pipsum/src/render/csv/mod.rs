//! The CSV form: tidy, with a line per observation. The columns are those of all its lines
//! together, and a line leaves blank the ones that it lacks.

mod grid;
mod page;
mod strategy;

use std::io::{self, Write};
use std::iter::once;

use ::csv::{QuoteStyle, WriterBuilder};
use indexmap::IndexSet;

use super::rows::{self, Piece};
use super::view::rounding::{ShownChance, total_number};
use super::view::wording;
use super::{Format, Layout, cost, safe};
use crate::ask::request::{FieldValue, Finding, List, Report, ReportedTable, Sampling};
use crate::context::Context;
use crate::notation::ParameterValue;
use crate::number::Chance;
use crate::table::{Distribution, Extreme, Outcome, Row};

/// The columns that a field must not be taken for, and those that a situation's name must not.
const BESIDE_FIELDS: [&str; 6] = ["outcome", "outcome_text", "p", "count", "denominator", "detail"];
const BESIDE_NAMES: [&str; 7] =
    ["choice", "option", "place", "candidate", "mean", "mean_fraction", "mean_omits"];
const ON_ANY_LINE: [&str; 4] = ["label", "beyond", "error_bound", "exact"];
const OF_SAMPLES: [&str; 4] = ["p_low", "p_high", "samples", "seed"];

/// Cells under the names of their columns. One line stands for all the rows of a table.
type Line<'a> = Vec<(String, Piece<'a>)>;

/// What one column holds of an outcome.
enum Part {
    /// A number or text.
    Plain,
    Field(String),
    /// All of it, with any fractions as such.
    Exactly,
}

struct Sheet<'a> {
    report: &'a Report,
    places: Option<usize>,
    outcome_columns: Vec<(String, Part)>,
    /// The names in the situations of the choices, if the lines are those in place of the answers.
    situation: Option<IndexSet<&'a String>>,
    beside_names: Vec<&'a str>,
    has_bins: bool,
    has_fields: bool,
    has_bounds: bool,
    has_beyond: bool,
    has_cuts: bool,
    has_samples: bool,
    has_unknown_ends: bool,
}

pub(super) fn write(
    report: &Report,
    out: &mut dyn Write,
    layout: &Layout,
    ctx: &Context,
) -> io::Result<()> {
    let Some(first) = report.findings.first() else {
        return out.write_all(b"label,total,p,exact\n");
    };
    let is_page = layout.format == Format::PageCsv;
    let added = if is_page { page::columns(report) } else { Vec::new() };
    let sheet = Sheet::new(report, layout.digits, &added);
    if layout.is_grid {
        return sheet.write_grid(out, ctx);
    }
    let mut columns = IndexSet::new();
    for line in report.findings.iter().filter_map(|finding| sheet.lines(finding).next()) {
        cost::tick(ctx, 500)?;
        columns.extend(line.into_iter().map(|cell| cell.0));
    }
    let closing = sheet.closing_cells(first).into_iter().map(|cell| cell.0.to_owned());
    let names: Vec<_> = columns.iter().cloned().chain(closing).chain(added.clone()).collect();
    let taken: Vec<_> = names.iter().map(String::as_str).chain(["label"]).collect();
    let swept = report.sweep.names().map(|name| column(name, &taken, "_parameter"));
    let header: Vec<_> = once("label".into()).chain(swept).chain(names.clone()).collect();
    writeln!(out, "{}", header.join(","))?;

    for finding in &report.findings {
        let values = report.sweep.at(finding.point).map(|(_, value)| value_cell(value));
        let start = once(text_cell(&finding.name)).chain(values).collect::<Vec<_>>().join(",");
        let end: String =
            sheet.closing_cells(finding).iter().map(|it| format!(",{}", it.1)).collect();
        for line in sheet.lines(finding) {
            let (mut pieces, mut text) = (Vec::new(), start.clone());
            arrange(line, &columns, &mut pieces, &mut text);
            text += &end;
            if is_page {
                arrange(page::cells(report, finding), &added, &mut pieces, &mut text);
            }
            text.push('\n');
            cost::tick(ctx, 500)?;
            match finding.rows().filter(|_| !pieces.is_empty()) {
                Some(rows) => {
                    pieces.push(Piece::fixed(text));
                    rows::write(out, rows, &pieces, ctx)?;
                }
                None => out.write_all(text.as_bytes())?,
            }
        }
    }
    Ok(())
}

/// Adds the cells of `line` in the order of `columns`. `text` is the fixed text after the `pieces`.
fn arrange<'a, 'n>(
    mut line: Line<'a>,
    columns: impl IntoIterator<Item = &'n String>,
    pieces: &mut Vec<Piece<'a>>,
    text: &mut String,
) {
    for name in columns {
        text.push(',');
        match line.iter().position(|cell| cell.0 == *name).map(|at| line.swap_remove(at).1) {
            Some(Piece::Fixed(cell)) => *text += &cell,
            Some(piece) => pieces.extend([Piece::fixed(std::mem::take(text)), piece]),
            None => {}
        }
    }
}

fn value_cell(value: &ParameterValue) -> String {
    value.number().map_or_else(|| text_cell(&value.to_string()), total_number)
}

/// A user's text as a cell: never a formula, and in quotes where it needs them.
fn text_cell(text: &str) -> String {
    // Spreadsheets in much of the world split at semicolons, and must not find a formula after one.
    let style = if text.contains(';') { QuoteStyle::Always } else { QuoteStyle::Necessary };
    let mut writer =
        WriterBuilder::new().quote_style(style).buffer_capacity(64).from_writer(vec![]);
    // Writing to memory cannot fail. Only the end of a record closes the quotes.
    _ = writer.write_record([safe::cell(text), String::new()]);
    let record = String::from_utf8(writer.into_inner().unwrap_or_default()).unwrap_or_default();
    record.rsplit_once(',').unwrap_or_default().0.into()
}

/// A user's name for a column, with `suffix` if it is taken.
fn column(name: &str, taken: &[&str], suffix: &str) -> String {
    text_cell(&if taken.contains(&name) { format!("{name}{suffix}") } else { name.into() })
}

fn cell<'a>(name: impl Into<String>, text: String) -> (String, Piece<'a>) {
    (name.into(), Piece::fixed(text))
}

fn outcome_cell(outcome: &Outcome) -> String {
    outcome.total().map_or_else(|| text_cell(&outcome.to_string()), total_number)
}

impl Part {
    fn of(&self, outcome: &Outcome) -> String {
        match (self, outcome) {
            (Self::Plain, Outcome::Record(_)) => String::new(),
            (Self::Plain, _) => outcome_cell(outcome),
            (Self::Field(name), _) => outcome.field(name).map(outcome_cell).unwrap_or_default(),
            (Self::Exactly, Outcome::Number(total)) => total.to_string(),
            (Self::Exactly, _) => outcome_cell(outcome),
        }
    }
}

/// The columns for a total, or with text or records those that take their place.
fn outcome_columns(report: &Report, on_any_line: &[&str]) -> Vec<(String, Part)> {
    let (named, plain): (Vec<_>, Vec<_>) = report.findings.iter().partition(|it| it.is_named());
    let mut has_fractions = report.tables().any(|(_, reported)| reported.rows.legend.is_some());
    if named.is_empty() {
        let exactly = has_fractions.then(|| ("total_fraction".into(), Part::Exactly));
        return once(("total".into(), Part::Plain)).chain(exactly).collect();
    }
    let (mut fields, mut has_plain) = (IndexSet::new(), !plain.is_empty());
    let mut note = |outcome: &Outcome| {
        fields.extend(outcome.fields().iter().map(|field| field.0.clone()));
        has_plain |= outcome.fields().is_empty();
        let mut totals = outcome.parts().into_iter().filter_map(Outcome::total);
        has_fractions |= totals.any(|total| total.to_i64().is_none());
    };
    for finding in named {
        match &finding.list {
            List::Table(reported) => reported.rows.rows().for_each(|row| note(&row.outcome())),
            List::Rolls { rolls, .. } => rolls.iter().for_each(|rolled| note(rolled.outcome())),
            _ => {}
        }
    }
    let mut taken = [&BESIDE_FIELDS[..], on_any_line].concat();
    for finding in plain {
        match finding.table() {
            Some(reported) => taken.extend(reported.bins.iter().flat_map(|_| ["from", "to"])),
            None => taken.extend(finding.figures.iter().map(|figure| figure.0)),
        }
    }
    let fields =
        fields.into_iter().map(|name| (column(&name, &taken, "_field"), Part::Field(name)));
    let exactly = has_fractions.then(|| ("outcome_text".into(), Part::Exactly));
    has_plain
        .then(|| ("outcome".into(), Part::Plain))
        .into_iter()
        .chain(fields)
        .chain(exactly)
        .collect()
}

/// How statistics tell an unknown end from an endless one.
fn status(finding: &Finding, end: &str) -> &'static str {
    match finding.figure(end) {
        &FieldValue::OpenEnd(end) if finding.rows().is_none() => wording::status(end),
        _ => wording::status(Extreme::At(0.into())),
    }
}

impl<'a> Sheet<'a> {
    fn new(report: &'a Report, places: Option<usize>, added: &'a [String]) -> Self {
        let added = added.iter().map(String::as_str);
        let any = |test: fn(&Finding) -> bool| report.findings.iter().any(test);
        let sampled = OF_SAMPLES.into_iter().filter(|_| any(|it| it.sampling.is_some()));
        let on_any_line: Vec<_> = ON_ANY_LINE.into_iter().chain(sampled).chain(added).collect();
        let names = report.choices().flat_map(|(_, choice)| choice.table.names());
        Self {
            report,
            places,
            outcome_columns: outcome_columns(report, &on_any_line),
            beside_names: [&BESIDE_NAMES[..], &on_any_line].concat(),
            situation: report.choices().next().map(|_| names.collect()),
            has_bins: report.tables().any(|(_, reported)| reported.bins.is_some()),
            has_fields: any(|it| it.field.is_some()),
            has_bounds: any(|it| it.error_bound().is_some()),
            has_beyond: any(|it| it.rows().and_then(Distribution::beyond).is_some()),
            has_cuts: any(|it| it.rows().is_some_and(Distribution::is_cut_short)),
            has_samples: any(|it| it.sampling.is_some()),
            has_unknown_ends: any(|it| [status(it, "min"), status(it, "max")].contains(&"unknown")),
        }
    }

    /// What every line of a finding ends with.
    fn closing_cells(&self, finding: &Finding) -> Vec<(&'static str, String)> {
        let beyond = finding.rows().and_then(Distribution::beyond);
        let beyond = beyond.map_or("0".into(), |it| ShownChance::from(it).decimal(self.places));
        let bound = finding.error_bound().map(|bound| bound.to_string());
        let is_cut_short = finding.rows().is_some_and(Distribution::is_cut_short);
        let is_exact =
            finding.is_exact() && finding.choices.iter().flatten().all(|it| it.has_exact_means);
        let sampled = |part: fn(Sampling) -> u64| {
            finding.sampling.map(|it| part(it).to_string()).unwrap_or_default()
        };
        let cells = [
            (self.has_beyond, "beyond", beyond),
            (self.has_bounds, "error_bound", bound.unwrap_or_default()),
            (true, "exact", is_exact.to_string()),
            (self.has_samples, "samples", sampled(|it| it.plays)),
            (self.has_samples, "seed", sampled(|it| it.seed)),
            (self.has_unknown_ends, "min_status", status(finding, "min").into()),
            (self.has_unknown_ends, "max_status", status(finding, "max").into()),
            (self.has_cuts, "cut_short", is_cut_short.to_string()),
        ];
        cells.into_iter().filter(|cell| cell.0).map(|(_, name, text)| (name, text)).collect()
    }

    /// All the lines of one finding have the same columns.
    fn lines(&'a self, finding: &'a Finding) -> Box<dyn Iterator<Item = Line<'a>> + 'a> {
        if let Some(names) = &self.situation {
            let lines = move |choice| self.choice_lines(names, choice);
            return Box::new(finding.choices.iter().flatten().flat_map(lines));
        }
        match &finding.list {
            List::None | List::Options(_) => Box::new(once(self.figures(finding))),
            List::Table(reported) => Box::new(once(self.table(reported, finding.sampling))),
            List::Modes(modes) => Box::new(modes.ranges().map(|tie| {
                let ends = [("from", tie.start()), ("to", tie.end())];
                let ends = ends.map(|(name, end)| cell(name, outcome_cell(end)));
                self.figures(finding).into_iter().chain(ends).collect()
            })),
            List::Rolls { rolls, .. } => Box::new(rolls.iter().map(|rolled| {
                let parts = self.outcome_columns.iter();
                let parts = parts.map(|(name, part)| cell(name, part.of(rolled.outcome())));
                parts.chain([cell("detail", text_cell(rolled.detail()))]).collect()
            })),
        }
    }

    fn table(&'a self, reported: &'a ReportedTable, sampling: Option<Sampling>) -> Line<'a> {
        let is_named = reported.rows.is_named();
        let piece = |part: &'a Part| match part {
            Part::Plain if !is_named => Piece::Total,
            Part::Field(_) if !is_named => Piece::fixed(""),
            _ => Piece::of(|row| part.of(&row.outcome())),
        };
        let mut line: Line<'_> = match self.has_bins && !is_named {
            true => vec![
                ("from".into(), Piece::of(|row| total_number(reported.span(row.position).0))),
                ("to".into(), Piece::of(|row| total_number(reported.span(row.position).1))),
            ],
            false => self.outcome_columns.iter().map(|it| (it.0.clone(), piece(&it.1))).collect(),
        };
        line.push(("p".into(), Piece::Chance(self.places)));
        if let Some(sampling) = sampling {
            line.extend([("p_low", 0), ("p_high", 1)].map(|(name, end)| {
                let chance = move |row: Row| Chance::float(sampling.interval(row.chance())[end]);
                (name.into(), Piece::of(move |row| self.spelled(&FieldValue::Chance(chance(row)))))
            }));
        }
        if let Some(whole) = reported.rows.denominator().filter(|_| self.report.fractions) {
            line.extend([("count".into(), Piece::Count), cell("denominator", whole.to_string())]);
        }
        line
    }

    fn figures(&self, finding: &Finding) -> Line<'a> {
        let field = finding.field.as_deref().map(text_cell).unwrap_or_default();
        let mut line = Vec::from_iter(self.has_fields.then(|| cell("field", field)));
        for (name, value) in &finding.figures {
            // The mean of a yes/no roll stands with the other rolls' chances of the threshold.
            let name =
                if finding.is_yes_or_no && self.report.threshold.is_some() { "p" } else { name };
            line.push(cell(name, self.spelled(value)));
            if self.report.fractions && value.is_real() {
                let fraction = value.fraction().map(ToString::to_string);
                line.push(cell(format!("{name}_fraction"), fraction.unwrap_or_default()));
            }
        }
        line
    }

    fn spelled(&self, value: &FieldValue) -> String {
        match (value, self.places) {
            (FieldValue::Outcome(outcome), _) => outcome_cell(outcome),
            (FieldValue::OutOfReach | FieldValue::OpenEnd(_), _) => String::new(),
            (FieldValue::Chance(chance), places) => ShownChance::from(chance).decimal(places),
            (FieldValue::Figure(figure), None)
                if let Some((sign, size)) = figure.beyond_doubles() =>
            {
                format!("{sign}{size}")
            }
            (FieldValue::Figure(figure), None) => figure.value().to_string(),
            (FieldValue::Deviation(deviation), None) => deviation.to_string(),
            (_, places) => wording::value_text(value, places.unwrap_or(0)),
        }
    }
}
