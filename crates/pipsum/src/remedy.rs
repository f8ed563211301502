//! The ways out of an error, as data, since each front end has its own flags and buttons for them.

use std::fmt;

/// One thing that a user can do about an [`Error`](crate::Error). It displays in general words.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Raise the time limit.
    MoreTime,
    /// Raise the memory limit.
    MoreMemory,
    /// Do without fractions.
    Floats,
    /// Ask for a part of the table.
    FewerRows,
    /// Ask for one chance in place of a table.
    OneChance,
    /// Ask for statistics in place of a table.
    Statistics,
    /// Estimate from random plays.
    Sample,
    /// Ask for the options of a call that starts in the situation.
    Choose,
    /// Give a value to the parameter with this name.
    Value(String),
    /// Spell a parameter's values as `name=values`.
    Setting,
    /// Anything that is done in the text itself, and so is the same everywhere.
    Other(String),
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MoreTime => "raise the time limit",
            Self::MoreMemory => "raise the memory limit",
            Self::Floats => "ask for 12 digits in floating point",
            Self::FewerRows => "ask for fewer rows",
            Self::OneChance => "ask for one chance",
            Self::Statistics => "ask for statistics, which for a plain sum need no table",
            Self::Sample => "sample it at random",
            Self::Choose => "ask `choose` about a call that starts there, to weigh its options",
            Self::Value(name) => return write!(f, "set it (`{name}=2`)"),
            Self::Setting => "write it like `AC=16`, `AC=12..22`, `S=4,6,8` or `damage=1d8`",
            Self::Other(words) => words,
        })
    }
}

/// `a, b, or c`.
pub(crate) fn one_of(ways: impl Iterator<Item = String>) -> Option<String> {
    let mut ways: Vec<_> = ways.collect();
    let last = ways.pop()?;
    Some(if ways.is_empty() { last } else { format!("{}, or {last}", ways.join(", ")) })
}
