//! What a roll comes to when that need not be a number.

use std::fmt;

use crate::number::Total;

/// A number, a named result such as `"miss"`, or a record such as `(hits: 2, crits: 1)`.
///
/// Text comes from the formula, so treat it as untrusted.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// A total.
    Number(Total),
    /// Text, without its quotes.
    Text(String),
    /// Fields in the order first written, each a number or text. An absent field is 0.
    Record(Vec<(String, Outcome)>),
}

impl fmt::Display for Outcome {
    /// Text is bare, and a record is `hits: 2, crits: 1`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(total) => total.fmt(f),
            Self::Text(text) => f.pad(text),
            Self::Record(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|(name, value)| format!("{name}: {value}")).collect();
                f.pad(&fields.join(", "))
            }
        }
    }
}
