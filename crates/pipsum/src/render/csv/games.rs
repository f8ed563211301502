//! The CSV of named outcomes and of choices.

use indexmap::IndexSet;

use super::{NamedCells, Sheet};
use crate::ask::request::{Content, Finding, Report, ReportedChoice, field_of, with_fields};
use crate::number::Chance;
use crate::render::safe;
use crate::render::view::outcomes::{JointOutcomes, fields_in, has_number};
use crate::render::view::rounding::total_number;
use crate::table::Outcome;

/// The columns that a field must not be taken for, and those that a situation's name must not.
const BESIDE_FIELDS: [&str; 8] =
    ["outcome", "outcome_text", "p", "count", "denominator", "beyond", "error_bound", "detail"];
const BESIDE_NAMES: [&str; 5] = ["choice", "option", "place", "beyond", "error_bound"];

type Rows<'a> = Box<dyn Iterator<Item = NamedCells> + 'a>;

fn column(name: &str, taken: &[&str], suffix: &str) -> String {
    let is_taken = ["label", "exact"].iter().chain(taken).any(|&other| other == name);
    safe::cell(name) + if is_taken { suffix } else { "" }
}

pub(super) fn cell(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Number(total) => total_number(*total),
        other => safe::cell(&other.to_string()),
    }
}

/// The columns that take the place of `total` in a report with named outcomes.
pub(super) struct OutcomeColumns<'a> {
    fields: Vec<&'a str>,
    /// Whether some outcome is no record.
    has_outcome: bool,
    has_fractions: bool,
}

fn named_in(finding: &Finding) -> Box<dyn Iterator<Item = &Outcome> + '_> {
    match &finding.content {
        Content::Outcomes(table) => Box::new(table.rows.keys()),
        Content::Plays(plays) => Box::new(plays.iter().map(|played| played.outcome())),
        _ => Box::new(std::iter::empty()),
    }
}

fn fields_of(finding: &Finding) -> Vec<&str> {
    match finding.outcomes() {
        Some(table) => table.fields.iter().map(String::as_str).collect(),
        None => fields_in(named_in(finding)),
    }
}

impl<'a> OutcomeColumns<'a> {
    pub(super) fn of(report: &'a Report) -> Option<Self> {
        let all = || report.findings.iter().flat_map(named_in);
        all().next()?;
        let fields: IndexSet<_> = report.findings.iter().flat_map(fields_of).collect();
        let has_outcome = |finding: &Finding| match fields_of(finding).first() {
            Some(field) => named_in(finding).any(|outcome| field_of(outcome, field).is_none()),
            None => true,
        };
        let is_fraction = |outcome| has_number(outcome, &|total| total.to_i64().is_none());
        Some(Self {
            fields: fields.into_iter().collect(),
            has_outcome: report.findings.iter().any(has_outcome),
            has_fractions: all().any(is_fraction)
                || report.tables().any(|(_, reported)| reported.rows.legend.is_some()),
        })
    }

    /// A record fills the columns of its own roll's fields.
    fn cells(&self, outcome: &Outcome) -> NamedCells {
        let (whole, own) = match outcome {
            Outcome::Record(own) => (String::new(), &own[..]),
            other => (cell(other), &[][..]),
        };
        let field = |name: &&str| {
            let value = own.iter().find(|field| field.0 == *name).map(|field| cell(&field.1));
            (column(name, &BESIDE_FIELDS, "_field"), value.unwrap_or_default())
        };
        let exactly =
            self.has_fractions.then(|| ("outcome_text".into(), safe::cell(&outcome.to_string())));
        let whole = self.has_outcome.then(|| ("outcome".into(), whole));
        whole.into_iter().chain(self.fields.iter().map(field)).chain(exactly).collect()
    }
}

impl Sheet<'_> {
    pub(super) fn outcome_rows<'a>(
        &'a self,
        columns: &'a OutcomeColumns<'_>,
        finding: &'a Finding,
    ) -> Rows<'a> {
        let row = move |outcome: &Outcome, chance: &Chance, ways: [Option<String>; 2]| {
            let mut cells = columns.cells(outcome);
            cells.push(("p".into(), self.cell(&chance.into())));
            let counts = ["count", "denominator"].into_iter().zip(ways);
            let counts = counts.map(|(name, ways)| (name.into(), ways.unwrap_or_default()));
            cells.extend(counts.filter(|_| self.report.fractions));
            cells
        };
        let played = move |outcome: &Outcome, detail: &str| {
            [columns.cells(outcome), vec![("detail".into(), safe::cell(detail))]].concat()
        };
        let fields = fields_of(finding);
        match &finding.content {
            Content::Outcomes(table) => {
                let whole = table.denominator.as_ref().map(ToString::to_string);
                Box::new(JointOutcomes::of(&[table]).outcomes.into_iter().map(move |outcome| {
                    let chance = &table.rows[outcome];
                    let count = table.count(chance).map(|count| count.to_string());
                    row(&with_fields(outcome, &fields), chance, [count, whole.clone()])
                }))
            }
            Content::Table(reported) => {
                let whole = reported.rows.denominator().map(|whole| whole.to_string());
                Box::new(reported.rows.rows().map(move |listed| {
                    let outcome = match reported.span(listed.position) {
                        (from, to) if from == to => Outcome::Number(from),
                        (from, to) => Outcome::Text(format!("{from}..{to}")),
                    };
                    let exact = listed.fraction().filter(|_| self.places.is_some());
                    let chance = exact.map_or(Chance::float(listed.chance()), Chance::exact);
                    let count = listed.count().filter(|_| self.report.fractions);
                    row(&outcome, &chance, [count.map(|count| count.to_string()), whole.clone()])
                }))
            }
            Content::Plays(plays) => Box::new(
                plays
                    .iter()
                    .map(move |it| played(&with_fields(it.outcome(), &fields), it.detail())),
            ),
            Content::Rolls(rolls) => Box::new(
                rolls.iter().map(move |it| played(&Outcome::Number(it.total()), it.detail())),
            ),
            _ => Box::new(std::iter::empty()),
        }
    }
}

/// Every name that is part of a situation in the report.
pub(super) fn situation_names(report: &Report) -> IndexSet<&String> {
    report.choices().flat_map(|(_, choice)| choice.table.names()).collect()
}

pub(super) fn choice_rows<'a>(names: &'a IndexSet<&String>, finding: &'a Finding) -> Rows<'a> {
    let rows = move |choice: &'a ReportedChoice| {
        let formula = safe::cell(&choice.formula());
        choice.table.rows().iter().map(move |row| {
            let value = |name: &&String| {
                let value =
                    choice.table.names().iter().zip(row.situation()).find(|it| it.0 == *name);
                let value = value.map_or("", |it| it.1);
                let cell =
                    if value.parse::<i64>().is_ok() { value.into() } else { safe::cell(value) };
                (column(name, &BESIDE_NAMES, "_name"), cell)
            };
            let mut cells = vec![("choice".into(), formula.clone())];
            cells.extend(names.iter().map(value));
            cells.push(("option".into(), safe::cell(&choice.option(row))));
            cells.push(("place".into(), row.option().to_string()));
            cells
        })
    };
    Box::new(finding.choices.iter().flatten().flat_map(rows))
}
