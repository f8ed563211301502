//! What a roll comes to: a number, text, a record or a list.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};

use crate::number::Total;

/// The bytes of a field, apart from its text.
const FIELD_BYTES: usize = 96;

/// A number, a named result such as `"miss"`, a record such as `(hits: 2, crits: 1)`, or a list.
///
/// Outcomes are equal as they are in a formula: neither the order of fields nor a field that is 0
/// matters, and a record of zeros is 0. Text comes from the formula, so treat it as untrusted.
#[derive(Debug, Clone, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// A total.
    Number(Total),
    /// Text, without its quotes.
    Text(String),
    /// Fields in the order first written, each a number or text. An absent field is 0.
    Record(Vec<(String, Outcome)>),
    /// Items in their order.
    List(Vec<Outcome>),
}

impl Outcome {
    pub(crate) fn total(&self) -> Option<Total> {
        if let Self::Number(total) = *self { Some(total) } else { None }
    }

    pub(crate) fn fields(&self) -> &[(String, Self)] {
        if let Self::Record(fields) = self { fields } else { &[] }
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Self> {
        self.fields().iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    /// The values of its fields, or else itself.
    pub(crate) fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Record(fields) => fields.iter().map(|field| &field.1).collect(),
            plain => vec![plain],
        }
    }

    /// Whether some number in it, at any depth, passes the test.
    pub(crate) fn has_total(&self, test: &impl Fn(Total) -> bool) -> bool {
        match self {
            Self::List(items) => items.iter().any(|item| item.has_total(test)),
            other => other.parts().into_iter().filter_map(Self::total).any(test),
        }
    }

    /// The same outcome, with a record or 0 written out in just these fields.
    pub(crate) fn with_fields(self, names: &[String]) -> Self {
        if names.is_empty() || self.nonzero_fields().is_none() {
            return self;
        }
        let field = |name: &String| (name.clone(), self.field(name).cloned().unwrap_or(0.into()));
        Self::Record(names.iter().map(field).collect())
    }

    /// With text in quotes, and a record in brackets.
    pub(crate) fn quoted(&self) -> String {
        match self {
            Self::Text(text) => format!("\"{text}\""),
            Self::Record(_) => format!("({self})"),
            _ => self.to_string(),
        }
    }

    /// The memory that it holds beside itself.
    pub(crate) fn bytes(&self) -> usize {
        let of_field = |(name, value): &(String, Self)| FIELD_BYTES + name.len() + value.bytes();
        match self {
            Self::Text(text) => text.len(),
            Self::List(items) => items.iter().map(|item| size_of::<Self>() + item.bytes()).sum(),
            other => other.fields().iter().map(of_field).sum(),
        }
    }

    /// All that tells one record from another; `None` if it is neither a record nor 0.
    fn nonzero_fields(&self) -> Option<BTreeMap<&str, &Self>> {
        let fields = self.fields().iter().filter(|field| field.1 != 0);
        let is_record = matches!(self, Self::Record(_) | Self::Number(Total::ZERO));
        is_record.then(|| fields.map(|(name, value)| (name.as_str(), value)).collect())
    }
}

impl PartialEq for Outcome {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(mine), Self::Number(theirs)) => mine == theirs,
            (Self::Text(mine), Self::Text(theirs)) => mine == theirs,
            (Self::List(mine), Self::List(theirs)) => mine == theirs,
            _ => self.nonzero_fields().is_some_and(|mine| Some(mine) == other.nonzero_fields()),
        }
    }
}

impl PartialEq<i64> for Outcome {
    fn eq(&self, whole: &i64) -> bool {
        self.eq(&Self::from(*whole))
    }
}

impl Hash for Outcome {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match (self, self.nonzero_fields()) {
            (Self::Text(text), _) => text.hash(state),
            (Self::List(items), _) => items.hash(state),
            (_, Some(fields)) => fields.hash(state),
            _ => self.total().hash(state),
        }
    }
}

impl From<Total> for Outcome {
    fn from(total: Total) -> Self {
        Self::Number(total)
    }
}

impl From<i64> for Outcome {
    fn from(whole: i64) -> Self {
        Self::Number(whole.into())
    }
}

impl fmt::Display for Outcome {
    /// Text is bare unless it reads as a number, a record is `hits: 2, crits: 1`, and a list is as
    /// a formula spells it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(total) => total.fmt(f),
            Self::Text(text) if text.trim().parse::<Total>().is_ok() => {
                f.pad(&format!("\"{text}\""))
            }
            Self::Text(text) => f.pad(text),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(Self::quoted).collect();
                f.pad(&format!("[{}]", items.join(", ")))
            }
            Self::Record(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|(name, value)| format!("{name}: {value}")).collect();
                f.pad(&fields.join(", "))
            }
        }
    }
}
