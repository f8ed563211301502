//! What can be asked of a roll.

use crate::number::{Fraction, Total};

/// What to find out about each roll.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Question {
    /// Every total between the bounds, with its chance.
    Table {
        /// The lowest total to list.
        from: Option<Total>,
        /// The highest total to list.
        to: Option<Total>,
    },
    /// The chance of a total between the bounds; with neither, of a yes/no formula.
    Chance {
        /// The lowest total that counts.
        at_least: Option<Total>,
        /// The highest total that counts.
        at_most: Option<Total>,
    },
    /// The same chance, exactly, modulo a prime.
    Residue {
        /// The lowest total that counts.
        at_least: Option<Total>,
        /// The highest total that counts.
        at_most: Option<Total>,
        /// The modulus.
        prime: u64,
    },
    /// The chance of a named outcome. It is an error if no roll can come to it.
    Named {
        /// The text, without quotes; or a record, as in `hits: 2, crits: 1`.
        text: String,
        /// Asks for the exact chance modulo this prime.
        prime: Option<u64>,
    },
    /// The most likely totals.
    Mode,
    /// The mean alone; of records, that of each numeric field.
    Mean,
    /// The range, mean, variance, median and mode.
    Stats,
    /// The smallest total `t` with `P(total <= t)` at least this.
    Quantile(Fraction),
    /// The highest total `t` with `P(total >= t)` at least this.
    Target(Fraction),
    /// How the first of two rolls fares against the second.
    Versus,
    /// The options of the first choice that the roll meets, best first, each with its mean and loss.
    Choose,
    /// Random rolls.
    Rolls {
        /// How many.
        times: u64,
        /// The same seed gives the same rolls everywhere.
        seed: u64,
    },
}

/// Which chance text and charts show for each total.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// The chance of that total.
    #[default]
    Exactly,
    /// The chance of that total or more.
    AtLeast,
    /// The chance of that total or less.
    AtMost,
}

impl Question {
    /// The bounds on the rows of a table.
    pub(super) fn window(&self) -> (Option<Total>, Option<Total>) {
        match *self {
            Self::Table { from, to } => (from, to),
            _ => (None, None),
        }
    }

    /// Whether text gives the answer alone, for a script to read.
    pub(crate) fn is_bare(&self) -> bool {
        *self == Self::Mode || self.is_modular()
    }

    pub(super) fn can_be_sampled(&self) -> bool {
        matches!(
            self,
            Self::Table { .. }
                | Self::Chance { .. }
                | Self::Mean
                | Self::Stats
                | Self::Named { prime: None, .. }
        )
    }

    pub(crate) fn is_modular(&self) -> bool {
        matches!(self, Self::Residue { .. } | Self::Named { prime: Some(_), .. })
    }

    /// With no bounds at all, a chance is that of the formula saying yes.
    pub(super) fn wants_yes_or_no(&self) -> bool {
        matches!(
            self,
            Self::Chance { at_least: None, at_most: None }
                | Self::Residue { at_least: None, at_most: None, .. }
        )
    }
}
