//! The public types that answers come in.

mod die;
mod distribution;
mod figures;
mod modes;
mod outcome;
mod outcomes;
mod strategy;
mod summary;

pub use die::RolledDie;
pub use distribution::{Bin, Distribution, Histogram, Row};
pub use figures::{Chance, Figure};
pub use modes::Modes;
pub use outcome::Outcome;
pub use outcomes::Outcomes;
pub use strategy::{ChoiceRow, ChoiceTable};
pub use summary::{Extreme, Stats, Threshold, Versus};
