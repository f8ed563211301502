//! What a formula can come to once its dice have fallen.

use std::sync::Arc;

use super::{Comparison, Items, NodeId};
use crate::error::{Error, Result};
use crate::number::Total;

/// A place in [`Program::texts`](super::Program::texts).
pub(crate) type TextId = u32;

/// A place in [`Program::fields`](super::Program::fields).
pub(crate) type FieldId = u32;

/// Data sort as answers list them: numbers, then text in the order first written, then records,
/// then lists.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Datum {
    Number(Total),
    Text(TextId),
    /// Rising fields, at least one, and none that is 0. Each is a number or text.
    Record(Arc<[(FieldId, Datum)]>),
    Pool(Items),
    /// Its items are totals. Only the subsets of a `for`, and the values of a tuple, may be pools.
    List(Arc<[Datum]>),
    /// A `dice` argument, not yet rolled: its node, and what it [captures](super::Reads::captured).
    Deferred(Arc<(NodeId, Vec<Datum>)>),
}

impl From<Total> for Datum {
    fn from(total: Total) -> Self {
        Self::Number(total)
    }
}

impl From<bool> for Datum {
    fn from(holds: bool) -> Self {
        Self::Number(i64::from(holds).into())
    }
}

impl Datum {
    pub(crate) const ZERO: Self = Self::Number(Total::ZERO);

    pub(crate) fn count(count: u64) -> Result<Self> {
        i64::try_from(count).map(|count| Self::Number(count.into())).map_err(|_| Error::overflow())
    }

    /// A record of different fields, in any order. With nothing but zeros it is 0.
    pub(crate) fn record(fields: impl IntoIterator<Item = (FieldId, Self)>) -> Result<Self> {
        let mut fields: Vec<_> = fields.into_iter().filter(|field| field.1 != Self::ZERO).collect();
        if fields.iter().any(|field| !matches!(field.1, Self::Number(_) | Self::Text(_))) {
            let (what, help) = match fields.iter().any(|field| matches!(field.1, Self::List(_))) {
                true => ("a list", "pass the list beside the record, or make a list of records"),
                false => {
                    ("a record", "give each of its fields a name of its own in the outer record")
                }
            };
            return Err(Error::input(format!(
                "a field holds a number or text, and this is {what}"
            ))
            .with_help(help));
        }
        fields.sort_unstable_by_key(|field| field.0);
        Ok(if fields.is_empty() { Self::ZERO } else { Self::Record(fields.into()) })
    }

    /// A pool used as anything else is its total.
    pub(crate) fn total(&self) -> Result<Self> {
        match self {
            Self::Pool(items) => items.total(),
            other => Ok(other.clone()),
        }
    }

    pub(crate) fn as_number(&self) -> Option<Total> {
        match *self {
            Self::Number(total) => Some(total),
            _ => None,
        }
    }

    pub(crate) fn number(&self) -> Result<Total> {
        match self {
            Self::Number(total) => Ok(*total),
            Self::Pool(items) => items.total()?.number(),
            Self::Text(_) => Err(Error::input("this can be text, where a number is needed")
                .with_help(
                    "text can only be compared with `==` and `!=`, as in `result == \"hit\"`",
                )),
            Self::List(_) => Err(Error::input("this can be a list, where a number is needed")
    .with_help("write `total(xs)` for its total or `xs[1]` for an item; to add an item, write `xs + [3]`")),
_ => Err(Error::input("this can be a record, where a number is needed").with_help(
                "read one of its fields, as in `r.hits`; records can only be added and subtracted",
            )),
        }
    }

    /// The items of a pool, or those of a list in no order.
    pub(crate) fn items(&self) -> Result<Items> {
        match self {
            Self::Pool(items) => Ok(items.clone()),
            Self::List(items) => Ok(items.iter().map(|item| (item.clone(), 1)).collect()),
            _ => Err(Self::not_a_pool()),
        }
    }

    pub(crate) fn has_items(&self) -> bool {
        matches!(self, Self::Pool(_) | Self::List(_))
    }

    pub(crate) fn not_a_pool() -> Error {
        Error::input("this is a total, where a pool is needed").with_help(
            "a pool is dice with no score or constant, a group such as `{2d6 + 3, d8}`, a draw, or a pool plus a pool",
        )
    }

    fn fields(&self) -> Result<&[(FieldId, Self)]> {
        match self {
            Self::Record(fields) => Ok(fields),
            &Self::ZERO => Ok(&[]),
            Self::List(_) => Err(Error::input("this can be a list, where a record is needed")
                .with_help(
                    "pick an item, as in `xs[1]`; to add an item, write `xs + [(hits: 2)]`",
                )),
            Self::Text(_) => Err(Error::input("this can be text, where a record is needed")
                .with_help("put the text in a field, as in `(result: \"miss\")`")),
            _ => Err(Error::input("this can be a number other than 0, where a record is needed")
                .with_help("put the number in a field, as in `(hits: 2)`")),
        }
    }

    /// A field of a record, or the pool or list of that field of each item.
    pub(crate) fn field(&self, field: FieldId) -> Result<Self> {
        if let Self::Pool(items) = self {
            return items.mapped(|item| item.field(field)).map(Self::Pool);
        }
        if let Self::List(items) = self {
            return items
                .iter()
                .map(|item| item.field(field))
                .collect::<Result<_>>()
                .map(Self::List);
        }
        let found = self.fields()?.iter().find(|(known, _)| *known == field);
        Ok(found.map_or(Self::ZERO, |(_, datum)| datum.clone()))
    }

    /// `self + times * other`, of two totals. Records go field by field.
    pub(crate) fn plus(&self, other: &Self, times: i64) -> Result<Self> {
        if !matches!((self, other), (Self::Record(_), _) | (_, Self::Record(_))) {
            let (mine, theirs) = (self.number()?, other.number()?);
            let sum = match times {
                -1 => mine.checked_sub(theirs),
                _ => theirs.checked_mul(times.into()).and_then(|more| mine.checked_add(more)),
            };
            return sum.map(Self::Number).ok_or_else(Error::overflow);
        }
        let mut fields = self.fields()?.to_vec();
        for (field, datum) in other.fields()? {
            match fields.iter_mut().find(|(known, _)| known == field) {
                Some((_, sum)) => *sum = sum.plus(datum, times)?,
                None if times == 1 => fields.push((*field, datum.clone())),
                None => fields.push((*field, Self::ZERO.plus(datum, times)?)),
            }
        }
        Self::record(fields)
    }

    /// Compares two totals. Anything can be equal or not; only numbers have an order.
    pub(crate) fn passes(&self, comparison: Comparison, level: &Self) -> Result<bool> {
        Ok(match comparison {
            Comparison::Equal => self == level,
            Comparison::NotEqual => self != level,
            _ => comparison.holds(self.number()?, level.number()?),
        })
    }
}
