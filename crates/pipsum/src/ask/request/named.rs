//! What each question means for a roll that can come to text or a record.

use super::outcomes::field_of;
use super::{Content, Question, ReportedOutcomes, Request};
use crate::ask::Roll;
use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::number::Chance;
use crate::table::Outcome;

/// The roll's outcomes, unless they are all numbers.
pub(super) fn outcomes_of(
    roll: &Roll,
    request: &Request,
    ctx: &Context,
) -> Result<Option<ReportedOutcomes>> {
    if !roll.is_named() {
        return Ok(None);
    }
    let precision = match request.question {
        Question::Table { .. } | Question::Chance { .. } => request.precision,
        Question::Named { prime: None, .. } => request.precision,
        Question::Named { .. } | Question::Residue { .. } => Precision::Exact,
        Question::Mode => Precision::Auto,
        // Only the outcomes are read, and none of their chances.
        _ => Precision::Float,
    };
    let outcomes = ReportedOutcomes::of_roll(roll, precision, ctx)?;
    Ok(Some(outcomes).filter(|outcomes| !outcomes.are_numbers()))
}

/// The answer that `outcomes` give to a question. For statistics they only tell the [`fields`].
pub(super) fn answer(
    outcomes: ReportedOutcomes,
    question: &Question,
    ctx: &Context,
) -> Result<Content> {
    let chance_of =
        |outcome: &Outcome, prime| stated(outcomes.chance_of(outcome).clone(), prime, ctx);
    match *question {
        Question::Table { from: None, to: None } | Question::Stats => {
            Ok(Content::Outcomes(outcomes.into()))
        }
        Question::Mode => {
            outcomes.likeliest().map(Content::Likeliest).ok_or_else(|| unordered(&outcomes))
        }
        Question::Named { ref text, prime } => match outcomes.find(text) {
            Some(outcome) => chance_of(outcome, prime),
            None => chance_of(&Outcome::Text(text.clone()), prime),
        },
        Question::Chance { at_least: Some(total), at_most } if at_most == Some(total) => {
            chance_of(&Outcome::Number(total), None)
        }
        Question::Residue { at_least: Some(total), at_most, prime } if at_most == Some(total) => {
            chance_of(&Outcome::Number(total), Some(prime))
        }
        _ if question.wants_yes_or_no() => Err(Error::input("this roll is not a yes/no question")
            .with_help(format!("ask for one outcome among {}", outcomes.quoted()))),
        _ => Err(unordered(&outcomes)),
    }
}

pub(super) fn stated(chance: Chance, prime: Option<u64>, ctx: &Context) -> Result<Content> {
    match prime {
        Some(prime) => chance.modulo(prime, ctx).map(Content::Residue),
        None => Ok(Content::Chance(chance)),
    }
}

/// What to say if a roll cannot come to `text`. One with no named `outcomes` never does.
pub(super) fn miss(outcomes: Option<&ReportedOutcomes>, text: &str) -> Option<String> {
    let Some(outcomes) = outcomes else { return Some("this roll gives only numbers".into()) };
    let is_missing = outcomes.find(text).is_none() && outcomes.beyond.is_none();
    is_missing.then(|| format!("this roll gives only {}", outcomes.quoted()))
}

pub(super) fn unordered(outcomes: &ReportedOutcomes) -> Error {
    let (what, help) = match outcomes.fields.first() {
        Some(field) => ("a record", format!("ask about one field, as in `(ROLL).{field}`")),
        None => {
            ("text", format!("ask for a table, or for one outcome among {}", outcomes.quoted()))
        }
    };
    Error::input(format!(
        "this roll can come to {what}, which is neither higher nor lower than a number"
    ))
    .with_help(help)
}

/// Each field of a roll of records, and whether it is always a number. Text has no statistics.
pub(super) fn fields(outcomes: &ReportedOutcomes) -> Result<Vec<(String, bool)>> {
    let is_numeric = |name: &str| {
        outcomes.rows.keys().all(|row| matches!(field_of(row, name), Some(Outcome::Number(_))))
    };
    let fields: Vec<_> =
        outcomes.fields.iter().map(|name| (name.clone(), is_numeric(name))).collect();
    if fields.iter().any(|field| field.1) {
        return Ok(fields);
    }
    Err(Error::input("this roll can come to text, which has no mean or other statistics")
        .with_help(format!("ask for a table, or for one outcome among {}", outcomes.quoted())))
}
