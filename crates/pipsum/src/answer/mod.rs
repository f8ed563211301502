//! The public types that answers come in.

mod distribution;
mod figures;
mod modes;
mod summary;

pub use distribution::{Bin, Distribution, Histogram, Row};
pub use figures::{Chance, Figure};
pub use modes::Modes;
pub use summary::{Stats, Threshold, Versus};
