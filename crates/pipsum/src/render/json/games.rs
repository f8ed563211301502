//! The JSON of named outcomes and of choices.

use std::io;

use super::{JsonObject, is_past_doubles};
use crate::ask::Played;
use crate::ask::request::{ReportedChoice, ReportedOutcomes, with_fields};
use crate::render::view::outcomes::{JointOutcomes, fields_in, has_number};
use crate::render::view::rounding::total_number;
use crate::render::{cost, safe};
use crate::table::Outcome;

fn object<'a>(fields: impl Iterator<Item = (&'a String, String)>) -> String {
    let fields: Vec<_> = fields.map(|(name, value)| safe::json(name) + ":" + &value).collect();
    format!("{{{}}}", fields.join(","))
}

/// A number, a string or an object.
pub(super) fn value(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Number(total) => total_number(*total),
        Outcome::Text(text) => safe::json(text),
        Outcome::Record(fields) => object(fields.iter().map(|(name, field)| (name, value(field)))),
    }
}

fn outruns_doubles(outcome: &Outcome) -> bool {
    has_number(outcome, &|total| total.to_i64().is_none() || is_past_doubles(total))
}

/// A value as a formula spells it: a number if a double can hold it, and otherwise a string.
fn spelled(value: &str) -> String {
    match value.parse::<i64>() {
        Ok(whole) if !is_past_doubles(whole.into()) => whole.to_string(),
        _ => safe::json(value),
    }
}

impl JsonObject<'_> {
    pub(super) fn outcomes(&mut self, table: &ReportedOutcomes) -> io::Result<()> {
        self.beyond(table.beyond.as_ref())?;
        if let Some(denominator) = &table.denominator {
            self.quoted("denominator", denominator)?;
        }
        let (joint, are_numbers) = (JointOutcomes::of(&[table]), table.are_numbers());
        self.field("rows", "[")?;
        for (index, &outcome) in joint.outcomes.iter().enumerate() {
            cost::tick(self.ctx, 1000)?;
            let (chance, outcome) = (&table.rows[outcome], with_fields(outcome, &joint.fields));
            let name = if are_numbers { "total" } else { "outcome" };
            let separator = if index == 0 { "" } else { "," };
            write!(self.out, "{separator}\n{{\"{name}\":{}", value(&outcome))?;
            self.field("p", chance.value())?;
            match outcome {
                Outcome::Number(total) if are_numbers => {
                    super::write_digits(self.out, name, total)?
                }
                _ if outruns_doubles(&outcome) => {
                    self.field("outcome_text", safe::json(&outcome.to_string()))?
                }
                _ => {}
            }
            if let Some(count) = table.count(chance) {
                self.quoted("count", count)?;
            }
            self.out.write_all(b"}")?;
        }
        self.out.write_all(b"]")
    }

    pub(super) fn plays(&mut self, plays: &[Played]) -> io::Result<()> {
        let fields = fields_in(plays.iter().map(Played::outcome));
        let outcomes = || plays.iter().map(|played| with_fields(played.outcome(), &fields));
        self.list("outcomes", outcomes().map(|outcome| value(&outcome)))?;
        if plays.iter().any(|played| outruns_doubles(played.outcome())) {
            self.list("outcomes_text", outcomes().map(|outcome| safe::json(&outcome.to_string())))?;
        }
        self.list("details", plays.iter().map(|played| safe::json(played.detail())))
    }

    pub(super) fn choices(&mut self, choices: &[ReportedChoice]) -> io::Result<()> {
        self.field("choices", "[")?;
        for (index, choice) in choices.iter().enumerate() {
            let separator = if index == 0 { "" } else { "," };
            write!(self.out, "{separator}\n{{\"choice\":{}", safe::json(&choice.formula()))?;
            let names = choice.table.names();
            self.strings("names", names)?;
            let rows = choice.table.rows().iter().map(|row| {
                let situation =
                    object(names.iter().zip(row.situation().iter().map(|v| spelled(v))));
                let picks = object(row.picks().iter().map(|(name, value)| (name, spelled(value))));
                let (option, place) = (safe::json(&choice.option(row)), row.option());
                format!(
                    "\n{{\"situation\":{situation},\"option\":{option},\"place\":{place},\
                     \"picks\":{picks}}}"
                )
            });
            self.list("rows", rows)?;
            self.out.write_all(b"}")?;
        }
        self.out.write_all(b"]")
    }
}
