//! A recurrence that a table's counts follow, kept so that they can be found again in decimal.

use std::sync::Arc;

use super::Table;

/// `k·lead·a[k]` is the sum over the terms of their factor times `a[k − offset]`. The sizes of the
/// factors add up to less than 9e18, and so is `k·lead`.
#[derive(Debug, Clone)]
pub(crate) struct RowRule {
    /// By rising offset.
    pub(crate) terms: Vec<EarlierRow>,
    pub(crate) lead: u64,
}

#[derive(Debug, Clone)]
pub(crate) struct EarlierRow {
    pub(crate) offset: u64,
    pub(crate) constant: i64,
    pub(crate) slope: i64,
}

impl EarlierRow {
    pub(crate) fn factor(&self, k: i64) -> i64 {
        self.constant - k * self.slope
    }
}

impl Table {
    /// For a new table, with `a[k]` at position `k`.
    pub(crate) fn with_row_rule(mut self, rule: Option<RowRule>) -> Self {
        let is_whole = self.is_whole_column();
        if let Some(column) = Arc::get_mut(&mut self.column).filter(|_| is_whole) {
            column.rule = rule;
        }
        self
    }

    pub(crate) fn row_rule(&self) -> Option<&RowRule> {
        self.column.rule.as_ref().filter(|_| self.is_whole_column())
    }

    fn is_whole_column(&self) -> bool {
        self.len == self.column.len && !self.reversed
    }
}
