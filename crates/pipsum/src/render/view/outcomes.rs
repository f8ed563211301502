//! The named outcomes of one or more tables, in one order.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::rounding::ShownChance;
use crate::ask::request::{ReportedOutcomes, field_of, with_fields};
use crate::number::{Chance, Float, Mass, Total};
use crate::table::Outcome;

pub(crate) struct JointOutcomes<'a> {
    pub(crate) fields: Vec<&'a str>,
    pub(crate) outcomes: Vec<&'a Outcome>,
    /// The outcomes that were too unlikely to be kept.
    pub(crate) others: Vec<&'a Outcome>,
}

/// Every item of the lists, each new one after the item that comes before it in its own list.
fn interleaved<'a>(lists: impl Iterator<Item = Vec<&'a str>>) -> IndexSet<&'a str> {
    let mut all = IndexSet::new();
    for list in lists {
        let shares_one = list.iter().any(|item| all.contains(item));
        let mut next = if shares_one { 0 } else { all.len() };
        for item in list {
            next = 1 + all.get_index_of(item).unwrap_or_else(|| {
                all.shift_insert(next, item);
                next
            });
        }
    }
    all
}

/// What an outcome is made of: its fields' values, or else itself.
fn parts<'a>(outcome: &'a Outcome, fields: &[&str]) -> Vec<&'a Outcome> {
    let values: Option<Vec<_>> = fields.iter().map(|name| field_of(outcome, name)).collect();
    values.filter(|values| !values.is_empty()).unwrap_or_else(|| vec![outcome])
}

fn texts<'a>(table: &'a ReportedOutcomes, fields: &[&str]) -> Vec<&'a str> {
    let text = |part: &'a Outcome| match part {
        Outcome::Text(text) => Some(text.as_str()),
        _ => None,
    };
    let all = table.rows.keys().flat_map(|outcome| parts(outcome, fields)).filter_map(text);
    all.collect::<IndexSet<_>>().into_iter().collect()
}

impl<'a> JointOutcomes<'a> {
    pub(crate) fn of(tables: &[&'a ReportedOutcomes]) -> Self {
        let own_fields = |table: &&'a ReportedOutcomes| table.fields.iter().map(|f| &**f).collect();
        let fields: Vec<_> = interleaved(tables.iter().map(own_fields)).into_iter().collect();
        let all: IndexSet<_> = tables.iter().flat_map(|table| table.rows.keys()).collect();
        let mut outcomes: Vec<_> = all.into_iter().collect();
        if tables.len() > 1 || !fields.is_empty() {
            let texts = interleaved(tables.iter().map(|table| texts(table, &fields)));
            let rank = |part: &Outcome| match part {
                Outcome::Number(total) => (None, *total),
                other => (texts.get_index_of(&*other.to_string()), Total::ZERO),
            };
            outcomes.sort_by_cached_key(|outcome| {
                let parts = parts(outcome, &fields);
                (parts.len(), parts.into_iter().map(rank).collect::<Vec<_>>())
            });
        }
        Self { fields, outcomes, others: Vec::new() }
    }

    /// Keeps the `most` outcomes that are likeliest in any table, in their order.
    pub(crate) fn likeliest(mut self, tables: &[&ReportedOutcomes], most: usize) -> Self {
        if self.outcomes.len() <= most {
            return self;
        }
        let mut tops = FxHashMap::<_, Float>::default();
        for (outcome, chance) in tables.iter().flat_map(|table| &table.rows) {
            let top = tops.entry(outcome).or_default();
            *top = chance.value().max(*top);
        }
        let mut places: Vec<_> = (0..self.outcomes.len()).collect();
        places.sort_by_cached_key(|&at| std::cmp::Reverse(tops[self.outcomes[at]]));
        self.others = places.drain(most..).map(|at| self.outcomes[at]).collect();
        places.sort_unstable();
        self.outcomes = places.into_iter().map(|at| self.outcomes[at]).collect();
        self
    }

    /// The chance of the outcomes that were not kept.
    pub(crate) fn chance_of_others(&self, table: &ReportedOutcomes) -> ShownChance {
        let chances = self.others.iter().filter_map(|outcome| table.rows.get(*outcome));
        ShownChance::from(&Chance::float(chances.map(Chance::value).sum::<Float>()))
    }

    pub(crate) fn name(&self, outcome: &Outcome) -> String {
        with_fields(outcome, &self.fields).to_string()
    }

    pub(crate) fn are_records(&self) -> bool {
        let is_record =
            |name| self.outcomes.iter().all(|outcome| field_of(outcome, name).is_some());
        self.fields.first().is_some_and(|name| is_record(name))
    }
}

/// Every field of the outcomes, in their order.
pub(crate) fn fields_in<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> Vec<&'a str> {
    let names = |outcome: &'a Outcome| match outcome {
        Outcome::Record(fields) => fields.iter().map(|field| field.0.as_str()).collect(),
        _ => Vec::new(),
    };
    interleaved(outcomes.map(names)).into_iter().collect()
}

/// Whether it is a number that passes `test`, or has a field that is.
pub(crate) fn has_number(outcome: &Outcome, test: &dyn Fn(Total) -> bool) -> bool {
    match outcome {
        Outcome::Number(total) => test(*total),
        Outcome::Text(_) => false,
        Outcome::Record(fields) => fields.iter().any(|field| has_number(&field.1, test)),
    }
}

/// Whether every table has an outcome of the first, so that they are worth setting side by side.
pub(crate) fn are_comparable(tables: &[&ReportedOutcomes]) -> bool {
    tables.iter().all(|table| table.rows.keys().any(|outcome| tables[0].rows.contains_key(outcome)))
}

/// The chance of any of several outcomes of one roll.
pub(crate) fn sum<'a>(chances: impl Iterator<Item = &'a Chance>) -> Chance {
    let masses: Vec<_> = chances.map(|chance| Mass::from(chance.clone())).collect();
    match Mass::total(&masses) {
        Mass::Exact(exact) => Chance::exact(exact),
        mass => Chance::float(mass.to_float()),
    }
}
