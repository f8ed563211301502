//! Answers that are a few figures each.

use crate::number::{Chance, Figure, Total};

/// The statistics of a roll.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// What is known of the lowest total.
    pub lowest: Extreme,
    /// What is known of the highest total.
    pub highest: Extreme,
    /// The average total.
    pub mean: Figure,
    /// The average squared distance from the mean.
    pub variance: Figure,
    /// The smallest total `t` with `P(total <= t) >= 1/2`; `None` if it could not be decided.
    pub median: Option<Total>,
    /// The smallest most likely total; `None` if it could not be decided.
    pub mode: Option<Total>,
}

/// One end of the totals of a roll.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extreme {
    /// This total is possible, and none past it.
    At(Total),
    /// The totals pass every number.
    Endless,
    /// No total is past this one, which may never come up itself: `10/d6!` only nears 0.
    Within(Total),
    /// Finite work could not tell.
    Unknown,
}

impl Extreme {
    /// The total at this end, if there is one and it is known.
    pub fn total(self) -> Option<Total> {
        if let Self::At(total) = self { Some(total) } else { None }
    }
}

impl Stats {
    pub(crate) fn new(
        [lowest, highest]: [Extreme; 2],
        (mean, variance): (Figure, Figure),
        median: Option<Total>,
        mode: Option<Total>,
    ) -> Self {
        Self { lowest, highest, mean, variance, median, mode }
    }

    /// The standard deviation.
    pub fn deviation(&self) -> f64 {
        self.variance.value().sqrt()
    }
}

/// A quantile or a target number.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Threshold {
    /// The total that was found.
    pub total: Total,
    /// The chance actually reached there, which is at least the one asked for.
    pub chance: Chance,
    pub(crate) is_proven: bool,
}

impl Threshold {
    /// False where an endless roll's chance equals the one asked for as far as it was followed,
    /// which is 32 digits or more. Were it a little less, the answer would be the next total.
    pub fn is_proven(&self) -> bool {
        self.is_proven
    }
}

/// How one roll fares against another.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Versus {
    /// The chance that the first roll is higher.
    pub win: Chance,
    /// The chance that the two are equal.
    pub tie: Chance,
    /// The chance that the first roll is lower.
    pub lose: Chance,
}
