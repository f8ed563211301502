//! What a `best` or a `least` chose.

use std::ops::Range;

/// The option taken by one choice of a formula, in each situation that was weighed.
///
/// All its text comes from the formula, so treat it as untrusted.
#[derive(Debug, Clone)]
pub struct ChoiceTable {
    pub(crate) span: Range<usize>,
    pub(crate) names: Vec<String>,
    pub(crate) rows: Vec<ChoiceRow>,
}

/// One situation, and what was chosen in it.
#[derive(Debug, Clone)]
pub struct ChoiceRow {
    pub(crate) situation: Vec<String>,
    pub(crate) option: usize,
    pub(crate) span: Range<usize>,
    pub(crate) picks: Vec<(String, String)>,
}

impl ChoiceTable {
    /// The bytes of the choice in the text.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The names that make up a situation.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The situations, in rising order.
    pub fn rows(&self) -> &[ChoiceRow] {
        &self.rows
    }
}

impl ChoiceRow {
    /// The value of each name, as a formula would spell it.
    pub fn situation(&self) -> &[String] {
        &self.situation
    }

    /// The place of the option among those on offer, counted from 0.
    pub fn option(&self) -> usize {
        self.option
    }

    /// The bytes of the option in the text.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The name and the value that each `for` of the choice picked.
    pub fn picks(&self) -> &[(String, String)] {
        &self.picks
    }
}
