//! Rolling at random, as the public sees it.

use super::Roll;
use crate::context::Context;
use crate::error::Result;
use crate::number::Total;
use crate::simulate::{self, Seeded};

/// Rolls dice. The same seed gives the same rolls on every platform.
///
/// ```
/// use pipsum::{Context, Roll, Roller};
///
/// let rolled = Roller::new(1).roll(&Roll::parse("4d6kh3 + 2")?, &Context::new())?;
/// assert_eq!(rolled.detail(), "[5, (1), 2, 4] + 2");
/// assert_eq!(rolled.total(), 13);
/// # Ok::<(), pipsum::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Roller(Seeded);

/// One outcome of a roll.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rolled {
    total: Total,
    detail: String,
}

impl Roller {
    /// A roller whose rolls are fixed by `seed`.
    pub fn new(seed: u64) -> Self {
        Self(Seeded::new(seed))
    }

    /// Rolls once.
    ///
    /// # Errors
    ///
    /// Fails if this outcome divides by zero, overflows or has a count that makes no sense, or if
    /// it passes a limit of the context. It also fails if a brief look shows that another outcome
    /// would divide by zero or make no sense, so that such a formula does not work only at times.
    pub fn roll(&mut self, roll: &Roll, context: &Context) -> Result<Rolled> {
        roll.check_outcomes(context)?;
        let (total, detail) = simulate::play(roll.expr(), &mut self.0, context)?;
        Ok(Rolled { total, detail })
    }
}

impl Rolled {
    /// What the roll came to.
    pub fn total(&self) -> Total {
        self.total
    }

    /// The formula with its dice filled in, on one line. A very long one is cut short.
    ///
    /// | Mark | The die was |
    /// |---|---|
    /// | `(1)` | dropped |
    /// | `1→4` | rerolled |
    /// | `6!` | exploded |
    /// | `6!+3=9` | compounded |
    /// | `1↑2`, `6↓5` | raised, lowered |
    /// | `9*`, `1✗` | counted as a success, as a failure |
    pub fn detail(&self) -> &str {
        &self.detail
    }
}
