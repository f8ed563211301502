//! The rows of a roll that can come to text or a record.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::{
    LEFT_OUT, Roll, VANISHING, largest_number, only_bounded, thorough_reach, until_settled,
};
use crate::context::{Context, Precision};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Datum;
use crate::number::{Chance, Float, Mass, Proportions};
use crate::quantity::{Engine, Quantity};
use crate::solve::Listed;
use crate::table::{Distribution, Names, Outcome, Table};

/// Far below [`LEFT_OUT`], so that the rows that stay keep nearly all their digits.
const TOO_RARE: f64 = 1e-20;

/// The nanoseconds and bytes of a row's outcome, apart from its text and its fields.
const ROW_COST: (u64, usize) = (600, 100);

/// The outcomes that a message lists, and the work that it may spend on finding them.
const MOST_QUOTED: usize = 12;
const QUOTING_SECONDS: f64 = 0.5;

impl Roll {
    /// The table, if some outcome is text or a record.
    pub(super) fn named_table(
        &self,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Option<Distribution>> {
        if !self.is_named() {
            return Ok(None);
        }
        let enough = thorough_reach(largest_number(self.program().roots(), &[]), precision);
        let listed = until_settled(self.engine(precision, ctx), |engine| {
            let listed = self.listed(engine)?;
            let (unlisted, thorough) = (listed.unlisted.to_float(), engine.reach as f64 >= enough);
            let bound = Float::new(if thorough { LEFT_OUT / 2.0 } else { VANISHING });
            match precision {
                _ if unlisted.is_zero() => Ok(Some(listed)),
                Precision::Exact if thorough => Err(only_bounded()),
                Precision::Exact => Ok(None),
                _ => Ok((unlisted <= bound).then(|| without_rarest(listed))),
            }
        })?;
        let is_named = listed.rows.iter().any(|(datum, _)| datum.as_number().is_none());
        is_named.then(|| self.tabulated(listed, precision, ctx)).transpose()
    }

    pub(super) fn tabulated(
        &self,
        Listed { mut rows, unlisted }: Listed,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Distribution> {
        let (program, mut ids) = (self.program(), BTreeSet::new());
        for (datum, _) in &rows {
            if let Datum::Record(fields) = datum {
                ids.extend(fields.iter().map(|field| field.0));
            }
        }
        // Records come last, in the order of their values, with 0 among them as the empty one.
        rows.sort_by_cached_key(|(datum, _)| {
            ids.iter()
                .map(|&id| datum.field(id).ok().filter(|_| !datum.has_items()))
                .collect::<Option<Vec<_>>>()
        });
        let fields: Vec<_> = ids.iter().map(|&id| program.fields[id as usize].clone()).collect();
        let (mut outcomes, mut memory) = (IndexSet::new(), ctx.reserve(0)?);
        for (datum, _) in &rows {
            let outcome = program.outcome(datum).with_fields(&fields);
            ctx.tick(ROW_COST.0)?;
            memory.grow((ROW_COST.1 + outcome.bytes()) as u64)?;
            outcomes.insert(outcome);
        }
        let bound = Some(unlisted.to_float()).filter(|unlisted| !unlisted.is_zero());
        let masses = rows.iter().map(|(_, mass)| mass);
        let weights = match precision == Precision::Float || bound.is_some() {
            true => Proportions::Floats(masses.map(Mass::to_float).collect()),
            false => Mass::proportions(masses, ctx)?,
        };
        let table = match weights {
            Proportions::Counts(ways, all) => Table::from_rows((0..).zip(ways).collect(), all, ctx),
            Proportions::Floats(_) if precision == Precision::Exact => Err(only_bounded()),
            Proportions::Floats(each) => {
                Table::from_rows((0..).zip(each).collect(), Float::ONE, ctx)
            }
        };
        Ok(Distribution {
            names: Some(Names { outcomes, fields, _memory: memory }.into()),
            beyond: bound.map(Chance::float),
            error_bound: bound,
            ..table?.into()
        })
    }

    /// The total, for a question that needs one.
    pub(super) fn total(&self, engine: Engine) -> Result<Quantity> {
        let roll = self.playable(engine.ctx)?;
        roll.value_of(roll.expr(), engine).map_err(|error| self.without_total(error, engine))
    }

    /// Where text or a record is in the way of a total, says what can be asked instead.
    pub(super) fn without_total(&self, error: Error, engine: Engine) -> Error {
        let listed = |ctx: &Context| match error.kind() {
            ErrorKind::Input => self.named_table(Precision::Float, ctx),
            _ => Ok(None),
        };
        let Ok(Some(Some(rows))) = engine.ctx.optionally(QUOTING_SECONDS, listed) else {
            return error;
        };
        let is_numeric = |name: &&String| {
            rows.rows().all(|row| row.outcome().field(name).and_then(Outcome::total).is_some())
        };
        let (what, help) = match rows.fields().iter().find(is_numeric) {
            Some(field) => ("a record", format!("ask about one field, as in `(ROLL).{field}`")),
            None if rows.rows().any(|row| matches!(row.outcome(), Outcome::List(_))) => {
                ("a list", "ask about `total(ROLL)`, or about one item, as in `(ROLL)[1]`".into())
            }
            None => (
                if rows.fields().is_empty() { "text" } else { "a record" },
                format!("ask for a table, or for one outcome among {}", quoted(&rows)),
            ),
        };
        Error::input(format!("this roll can come to {what}, which has no order and no mean"))
            .with_help(help)
    }
}

/// Where outcomes never end, the rows stop too. Text stays, since each was written to be seen.
fn without_rarest(Listed { mut rows, mut unlisted }: Listed) -> Listed {
    rows.retain(|(datum, mass)| {
        let stays = matches!(datum, Datum::Text(_)) || mass.to_float() > Float::new(TOO_RARE);
        if !stays {
            unlisted = Mass::Float(unlisted.to_float() + mass.to_float());
        }
        stays
    });
    Listed { rows, unlisted }
}

/// The first few outcomes, for a message.
pub(super) fn quoted(rows: &Distribution) -> String {
    first_few(rows.rows().map(|row| row.outcome()), rows.beyond.is_some())
}

pub(super) fn first_few(mut outcomes: impl Iterator<Item = Outcome>, is_endless: bool) -> String {
    let listed: Vec<_> = outcomes.by_ref().take(MOST_QUOTED).map(|it| it.quoted()).collect();
    let has_more = is_endless || outcomes.next().is_some();
    listed.join(", ") + if has_more { " and others" } else { "" }
}
