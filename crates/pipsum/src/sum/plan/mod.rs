//! The one place that estimates what each method costs for a sum, and chooses.

pub(super) mod query;
pub(super) mod table;
