//! What a report shows, whatever the format: its lines, running chances and rounding.

pub(super) mod cells;
pub(super) mod curves;
pub(super) mod grid;
pub(super) mod lines;
pub(super) mod outcomes;
pub(super) mod rounding;
pub(super) mod running;
pub(super) mod strategy;
pub(super) mod sweep;
pub(super) mod tally;
pub(super) mod wording;
