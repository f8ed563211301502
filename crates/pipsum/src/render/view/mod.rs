//! What a report shows, whatever the format: its fields, lines, running chances and rounding.

pub(super) mod curves;
pub(super) mod grid;
pub(super) mod lines;
pub(super) mod outcomes;
pub(super) mod record;
pub(super) mod rounding;
pub(super) mod running;
pub(super) mod strategy;
pub(super) mod sweep;
pub(super) mod wording;
