//! Dice values, and arithmetic on them.
//!
//! One die is a [`Sum`], so adding and scaling only edit a description. Anything else is an
//! [`Operation`] on tables, whose result is remembered.

mod calculator;
mod mixture;
mod operation;
mod ordering;
mod ranks;
mod tables;

pub(super) use calculator::{Calculator, product_cost};
pub(super) use operation::Operation;

use crate::error::Result;
use crate::sum::Sum;

/// Some number of identical, independent dice.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct DicePool {
    count: u64,
    /// `None` is the empty die, which has no faces.
    die: Option<Sum>,
}

impl DicePool {
    pub(crate) const EMPTY: Self = Self { count: 0, die: None };
    /// What rolling a count of dice gives when either side is empty: no faces, yet one die.
    pub(crate) const HOLLOW: Self = Self { count: 1, die: None };

    /// A negative count negates the faces, and a count of 0 gives one die that shows 0.
    pub(crate) fn pool(count: i64, die: Sum) -> Result<Self> {
        let die = if count > 0 { die } else { die.scaled(count.signum())? };
        Ok(Self { count: count.unsigned_abs().max(1), die: Some(die) })
    }

    /// The die that a number stands for after `d`.
    pub(crate) fn standard(sides: i64) -> Result<Sum> {
        match sides {
            0 => Ok(Sum::constant(0)),
            1.. => Sum::uniform(1, 1, sides),
            _ => Sum::uniform(1, sides, -1),
        }
    }

    pub(crate) fn count(&self) -> u64 {
        self.count
    }

    pub(crate) fn die(&self) -> Option<&Sum> {
        self.die.as_ref()
    }

    pub(crate) fn total(&self) -> Result<Option<Sum>> {
        self.die.clone().map(|die| die.repeated(self.count)).transpose()
    }

    pub(crate) fn negated(&self) -> Result<Self> {
        let die = self.die.as_ref().map(|die| die.scaled(-1)).transpose()?;
        Ok(Self { count: self.count, die })
    }
}

impl From<Sum> for DicePool {
    fn from(die: Sum) -> Self {
        Self { count: 1, die: Some(die) }
    }
}

impl From<Option<Sum>> for DicePool {
    fn from(die: Option<Sum>) -> Self {
        die.map_or(Self::EMPTY, Self::from)
    }
}
