//! What each `best` and `least` of a roll chose, as a report holds it.

use indexmap::IndexSet;

use super::situation::Condition;
use super::{Report, Request};
use crate::ask::{ChoiceRow, ChoiceTable, Roll};
use crate::context::{Context, Reservation};
use crate::error::{Error, Result};
use crate::number::Total;
use crate::remedy::Remedy;

/// The bytes of a situation, and of each of its values, apart from their text.
const ROW_BYTES: (usize, usize) = (100, 48);

/// The bytes of one option's place in a situation.
const MEAN_BYTES: usize = 16;

/// The nanoseconds to put one situation in its place.
const SORT_NANOSECONDS: u64 = 3000;

#[derive(Debug)]
pub(crate) struct ReportedChoice {
    pub(crate) table: ChoiceTable,
    pub(crate) has_exact_means: bool,
    _memory: Reservation,
}

/// A player looks a pool up by its dice from left to right, where 9 comes before 10.
pub(crate) fn sort_key(value: &str) -> Vec<Result<Total, String>> {
    let words =
        value.split(['{', '}', '(', ')', '[', ']', ',', ' ']).filter(|word| !word.is_empty());
    words.map(|word| word.parse().map_err(|_| word.to_owned())).collect()
}

impl Request {
    /// An overview has no room for the means of options, unless it is of few situations.
    pub(super) fn weighs_options(&self) -> bool {
        self.most_rows.is_none() || !self.situation.is_empty()
    }

    pub(super) fn choices_of(&self, roll: &Roll, ctx: &Context) -> Result<Vec<ReportedChoice>> {
        let conditions = Condition::all_in(&self.situation)?;
        let bytes = |row: &ChoiceRow| {
            let values = row.situation().iter().map(|value| ROW_BYTES.1 + value.len());
            (ROW_BYTES.0 + values.sum::<usize>() + MEAN_BYTES * row.means().len()) as u64
        };
        let reported = |mut table: ChoiceTable| {
            conditions.iter().for_each(|condition| condition.narrow(&mut table));
            let _memory = ctx.reserve(table.rows().iter().map(bytes).sum())?;
            let is_pool = |value: &String| value.starts_with('{');
            if table.rows.iter().any(|row| row.situation().iter().any(is_pool)) {
                ctx.tick(SORT_NANOSECONDS * table.rows.len() as u64)?;
                let keys =
                    |row: &ChoiceRow| Vec::from_iter(row.situation().iter().map(|it| sort_key(it)));
                table.rows.sort_by_cached_key(keys);
            }
            Ok(ReportedChoice { has_exact_means: table.has_exact_means(), table, _memory })
        };
        let tables = roll.choice_tables(self.weighs_options(), self.precision, ctx)?;
        tables.into_iter().map(reported).collect()
    }

    /// Drops the choices that have no situation left, and fails if that is all of them.
    pub(super) fn check_choices(&self, report: &mut Report) -> Result<()> {
        if report.choices().next().is_none() {
            return Err(Error::input("there are no choices to list").with_help(
                "a roll chooses with `best` or `least`, as in `let r = d6; best(r, d6)`",
            ));
        }
        let conditions = Condition::all_in(&self.situation)?;
        let names = || report.choices().map(|(_, choice)| choice.table.names());
        let has_all = |names: &[String]| {
            conditions.iter().all(|condition| names.iter().any(|name| condition.is_about(name)))
        };
        if !names().any(has_all) {
            let is_field = |name: &&String| {
                name.split_once('.')
                    .is_some_and(|(record, _)| conditions.iter().any(|it| it.is_about(record)))
            };
            if let Some(field) = names().flatten().find(is_field) {
                return Err(Error::input("a situation names the fields of a record one by one")
                    .with_help(format!("write it like `{field}=1`")));
            }
            let asked: Vec<_> = conditions.iter().map(|it| format!("`{}`", it.name)).collect();
            let known: IndexSet<_> =
                names().map(|names| format!("({})", names.join(", "))).collect();
            return Err(Error::input(format!("no choice depends on {}", asked.join(" and ")))
                .with_help(format!(
                    "the choices depend on {}",
                    Vec::from_iter(known).join(" or ")
                )));
        }
        for choices in report.findings.iter_mut().flat_map(|finding| &mut finding.choices) {
            choices.retain(|choice| !choice.table.rows().is_empty());
        }
        if report.choices().next().is_none() {
            let situation = self.situation.join(", ");
            return Err(Error::input(format!(
                "best play never comes to a choice with {situation}"
            ))
            .or(Remedy::Choose));
        }
        Ok(())
    }
}
