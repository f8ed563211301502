//! Questions about a sum other than its whole table.

mod chance;
mod histogram;
mod modes;
mod moments;
mod quantile;

pub use modes::modes_of_faces;
