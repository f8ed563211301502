//! Rolls a description die by die. It shares no probability arithmetic with the exact engine, so
//! each can check the other.

mod detail;
mod dice;
mod pool;
#[cfg(test)]
mod tests;
mod walk;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha12Rng;

use super::Roll;
use crate::context::Context;
use crate::error::Result;
use crate::number::Total;
use walk::Walk;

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
pub struct Roller(ChaCha12Rng);

/// One outcome of a roll.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rolled {
    total: Total,
    detail: String,
}

impl Roller {
    /// A roller whose rolls are fixed by `seed`.
    pub fn new(seed: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        Self(ChaCha12Rng::from_seed(key))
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
        roll_with(self, roll, context)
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

/// Where chance comes from.
trait Randomness {
    /// One of the numbers from 0 up to but not including `bound`, all equally likely.
    fn below(&mut self, bound: u64) -> Result<u64>;
}

impl Randomness for Roller {
    /// Takes a 64-bit word modulo `bound`, rejecting the 2^64 mod `bound` lowest words. It is
    /// written out because a library may change its own method, and every seeded roll with it.
    fn below(&mut self, bound: u64) -> Result<u64> {
        let uneven = bound.wrapping_neg() % bound;
        loop {
            let word = self.0.next_u64();
            if word >= uneven {
                return Ok(word % bound);
            }
        }
    }
}

fn roll_with(randomness: &mut dyn Randomness, roll: &Roll, context: &Context) -> Result<Rolled> {
    let mut walk = Walk::new(randomness, context);
    let total = walk.roll(roll.expr())?;
    context.tick(200)?;
    Ok(Rolled { total, detail: walk.detail.finish() })
}
