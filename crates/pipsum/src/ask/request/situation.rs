//! Narrowing strategies to the situations that a user asks about.

use std::collections::BTreeMap;
use std::ops::Bound::{self, Included, Unbounded};
use std::ops::RangeBounds;

use rustc_hash::FxHashMap;

use crate::ask::ChoiceTable;
use crate::error::{Error, Result};
use crate::notation::outermost;
use crate::number::Total;

/// A range in a pool is written out if it has no more items than this.
const LONGEST_RANGE: i64 = 1000;

/// `n=3`, `pot=100..500` or `hand={1, 5, 5}`.
pub(super) struct Condition {
    pub(super) name: String,
    wanted: Wanted,
}

enum Wanted {
    Range(Bound<Total>, Bound<Total>),
    /// In its [`plain`] spelling.
    Value(String),
}

fn split_at(text: &str, mark: char) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in outermost(text).filter(|it| it.1 == mark && text[it.0..].starts_with(mark)) {
        parts.push(text[start..at].trim());
        start = at + 1;
    }
    parts.push(text[start..].trim());
    parts
}

/// One spelling for all those of a value: a pool's items in order and counted, and no quotes.
fn plain(value: &str) -> String {
    let Some(inside) = value.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
        let squeezed = || match value.starts_with('"') || !value.contains(['(', '[', '+', '-']) {
            true => value.trim_matches('"').to_owned(),
            false => value.replace([' ', '"'], ""),
        };
        return value.parse::<Total>().map_or_else(|_| squeezed(), |total| total.to_string());
    };
    let mut items = BTreeMap::<String, u64>::new();
    for entry in split_at(inside, ',').into_iter().filter(|entry| !entry.is_empty()) {
        let (item, copies) = match split_at(entry, ':')[..] {
            [item, copies] if let Ok(copies) = copies.parse() => (item, copies),
            _ => (entry, 1),
        };
        let mut add = |item| {
            let known = items.entry(item).or_default();
            *known = known.saturating_add(copies);
        };
        match item.split_once("..").map(|(low, high)| (low.parse::<i64>(), high.parse::<i64>())) {
            Some((Ok(low), Ok(high))) if high.saturating_sub(low) < LONGEST_RANGE => {
                (low..=high).for_each(|item| add(item.to_string()))
            }
            _ if item.starts_with('{') => add(item.into()),
            _ => add(plain(item)),
        }
    }
    format!("{items:?}")
}

impl Condition {
    /// Each text may hold several, with commas between them.
    pub(super) fn all_in(texts: &[String]) -> Result<Vec<Self>> {
        texts.iter().flat_map(|text| split_at(text, ',')).map(Self::read).collect()
    }

    fn read(text: &str) -> Result<Self> {
        let parts = text.split_once('=').map(|(name, value)| (name.trim(), value.trim()));
        let Some((name, value)) = parts.filter(|it| !it.0.is_empty() && !it.1.is_empty()) else {
            return Err(Error::input(format!("`{text}` is not a name with its value"))
                .with_help("write a situation like `n=3`, `pot=100..500` or `hand={1,5,5}`"));
        };
        let end = |end: &str| match end.trim() {
            "" => Some(Unbounded),
            end => end.parse().ok().map(Included),
        };
        let wanted = match value.split_once("..").and_then(|(low, high)| end(low).zip(end(high))) {
            Some((Included(low), Included(high))) if low > high => {
                return Err(Error::input(format!("the range in `{text}` is empty"))
                    .with_help(format!("put the lower end first: `{name}={high}..{low}`")));
            }
            Some((low, high)) => Wanted::Range(low, high),
            None => Wanted::Value(plain(value)),
        };
        Ok(Self { name: name.into(), wanted })
    }

    pub(super) fn is_about(&self, name: &str) -> bool {
        name.replace(' ', "").eq_ignore_ascii_case(&self.name.replace(' ', ""))
    }

    /// A choice that does not have the name loses all its situations.
    pub(super) fn narrow(&self, table: &mut ChoiceTable) {
        let Some(column) = table.names().iter().position(|name| self.is_about(name)) else {
            return table.rows.clear();
        };
        let mut known = FxHashMap::<String, bool>::default();
        table.rows.retain(|row| {
            *known.entry(row.situation()[column].clone()).or_insert_with_key(|value| {
                match &self.wanted {
                    &Wanted::Range(low, high) => {
                        value.parse().is_ok_and(|it: Total| (low, high).contains(&it))
                    }
                    Wanted::Value(wanted) => plain(value) == *wanted,
                }
            })
        });
    }
}
