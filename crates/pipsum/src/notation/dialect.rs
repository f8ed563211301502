//! The programs whose notation can be chosen.

use std::fmt;
use std::str::FromStr;

use super::source::excerpt;
use crate::error::{Error, Result};

/// A dice roller whose reading of a formula is wanted where the rollers disagree.
///
/// A dialect changes meanings only: spellings that it lacks stay available.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// Roll20, named `roll20`.
    Roll20,
    /// Foundry Virtual Tabletop, named `foundry`.
    Foundry,
    /// The Avrae bot and its d20 library, named `avrae`.
    Avrae,
    /// The JavaScript library named `rpg-dice-roller`.
    RpgDiceRoller,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &'static [Self] =
        &[Self::Roll20, Self::Foundry, Self::Avrae, Self::RpgDiceRoller];

    /// The name that [`FromStr`] reads and [`Display`](fmt::Display) writes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Roll20 => "roll20",
            Self::Foundry => "foundry",
            Self::Avrae => "avrae",
            Self::RpgDiceRoller => "rpg-dice-roller",
        }
    }

    /// The name as it stands in a sentence.
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Roll20 => "Roll20",
            Self::Foundry => "Foundry",
            Self::Avrae => "Avrae",
            Self::RpgDiceRoller => self.name(),
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|dialect| dialect.name().eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|dialect| dialect.name()).collect();
            Error::input(format!("there is no dialect named `{}`", excerpt(name)))
                .with_help(format!("choose one of {}", names.join(", ")))
        })
    }
}
