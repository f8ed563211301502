//! What a caller can say about a formula before it is read.

use std::collections::BTreeMap;

use super::Dialect;
use super::text::name_key;
use crate::number::Total;

/// How to read a formula, for [`Roll::parse_with`](crate::Roll::parse_with).
///
/// ```
/// use pipsum::{Dialect, ParseOptions, Roll};
///
/// let options = ParseOptions::new().dialect(Dialect::Roll20).parameter("pool", 5.into());
/// let roll = Roll::parse_with("(@pool)d10>7", &options)?;
/// assert_eq!(roll.reading(), "roll 5d10, count dice showing 7 or more");
/// # Ok::<(), pipsum::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct ParseOptions {
    pub(super) dialect: Option<Dialect>,
    /// Keyed by [`name_key`].
    pub(super) parameters: BTreeMap<String, Total>,
    pub(super) yes_or_no: bool,
}

impl ParseOptions {
    /// No dialect and no parameters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives spellings the meaning that they have in `dialect`.
    #[must_use]
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = Some(dialect);
        self
    }

    /// Sets the value of `@name`, `@{name}` and `?{name|default}`. Letter case does not matter.
    #[must_use]
    pub fn parameter(mut self, name: &str, value: Total) -> Self {
        self.parameters.insert(name_key(name.strip_prefix('@').unwrap_or(name)), value);
        self
    }

    /// Says that only a yes or a no makes sense as the result, so that `2d6>=5` compares the
    /// total instead of counting dice.
    #[must_use]
    pub fn yes_or_no(mut self, yes_or_no: bool) -> Self {
        self.yes_or_no = yes_or_no;
        self
    }
}
