//! What each `best` and `least` of a roll chose, as a report holds it.

use std::ops::Range;
use std::sync::Arc;

use super::rolls::on_one_line;
use crate::ask::{ChoiceRow, ChoiceTable, Roll};
use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::number::Total;

/// The bytes of a situation, and of each of its values, apart from their text.
const ROW_BYTES: (usize, usize) = (100, 48);

/// The nanoseconds to put one situation in its place.
const SORT_NANOSECONDS: u64 = 3000;

#[derive(Debug)]
pub(crate) struct ReportedChoice {
    pub(crate) table: ChoiceTable,
    /// The text that the table's spans are in.
    source: Arc<str>,
    _memory: Reservation,
}

/// A player looks a pool up by its dice from left to right, where 9 comes before 10.
fn sort_key(situation: &[String]) -> Vec<Vec<Result<Total, String>>> {
    let word = |word: &str| word.parse().map_err(|_| word.to_owned());
    let words = |value: &String| {
        let words = value.split(['{', '}', '(', ')', ',', ' ']);
        words.filter(|word| !word.is_empty()).map(word).collect()
    };
    situation.iter().map(words).collect()
}

impl ReportedChoice {
    pub(super) fn all_of(roll: &Roll, source: &Arc<str>, ctx: &Context) -> Result<Vec<Self>> {
        let bytes = |row: &ChoiceRow| {
            let values = row.situation().iter().chain(row.picks().iter().map(|pick| &pick.1));
            (ROW_BYTES.0 + values.map(|value| ROW_BYTES.1 + value.len()).sum::<usize>()) as u64
        };
        let reported = |mut table: ChoiceTable| {
            let _memory = ctx.reserve(table.rows().iter().map(bytes).sum())?;
            let is_pool = |value: &String| value.starts_with('{');
            if table.rows.iter().any(|row| row.situation().iter().any(is_pool)) {
                ctx.tick(SORT_NANOSECONDS * table.rows.len() as u64)?;
                table.rows.sort_by_cached_key(|row| sort_key(row.situation()));
            }
            Ok(Self { table, source: source.clone(), _memory })
        };
        roll.choices(ctx)?.into_iter().map(reported).collect()
    }

    fn quote(&self, span: Range<usize>) -> String {
        on_one_line(self.source.get(span).unwrap_or_default())
    }

    /// The `best` or `least` as it was written.
    pub(crate) fn formula(&self) -> String {
        self.quote(self.table.span())
    }

    /// The option that was taken: what each `for` picked, or else its formula.
    pub(crate) fn option(&self, row: &ChoiceRow) -> String {
        let picks: Vec<_> =
            row.picks().iter().map(|(name, value)| format!("{name} = {value}")).collect();
        if picks.is_empty() { self.quote(row.span()) } else { picks.join(", ") }
    }
}
