//! The one place that estimates what each method costs for a sum, and chooses.

pub(super) mod query;
mod rows;
pub(super) mod table;
