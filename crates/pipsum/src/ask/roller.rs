//! Rolling at random, as the public sees it.

use super::Roll;
use super::solving::Adviser;
use crate::context::Context;
use crate::error::Result;
use crate::model::Datum;
use crate::number::Total;
use crate::simulate::{self, Account, DiceLog, Move, RolledDie, Seeded};
use crate::table::Outcome;

/// Rolls dice. The same seed gives the same rolls on every platform.
///
/// ```
/// use pipsum::{Context, Roll, Roller};
///
/// let rolled = Roller::new(1).roll(&Roll::parse("4d6kh3 + 2")?, &Context::new())?;
/// assert_eq!(rolled.detail(), "[5, (1), 2, 4] + 2");
/// assert_eq!(*rolled.outcome(), 13);
/// # Ok::<(), pipsum::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Roller {
    random: Seeded,
    lists_dice: bool,
}

/// One random outcome of a roll.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rolled {
    pub(super) outcome: Outcome,
    pub(super) account: Account,
    dice: Option<Vec<RolledDie>>,
}

impl Roller {
    /// A roller whose rolls are fixed by `seed`.
    pub fn new(seed: u64) -> Self {
        Self { random: Seeded::new(seed), lists_dice: false }
    }

    /// Has each roll list its [`dice`](Rolled::dice), which takes time and memory.
    #[must_use]
    pub fn with_dice(self) -> Self {
        Self { lists_dice: true, ..self }
    }

    /// Rolls once. `best` and `least` play by the strategy that the exact answers assume, which is
    /// worked out the first time that it is needed.
    ///
    /// # Errors
    ///
    /// Fails if this outcome divides by zero, overflows or has a count that makes no sense, or if
    /// it passes a limit of the context. It also fails if a brief look shows that another outcome
    /// would divide by zero or make no sense, so that such a formula does not work only at times.
    pub fn roll(&mut self, roll: &Roll, ctx: &Context) -> Result<Rolled> {
        let roll = roll.playable(ctx)?;
        roll.check_outcomes(ctx)?;
        let mut log = if self.lists_dice { DiceLog::open() } else { DiceLog::default() };
        let options = |node, situation: &[Datum]| roll.option_taken(node, situation, ctx);
        let strategy = Adviser { roll, ctx, options };
        let (datum, account) =
            simulate::play(roll.program(), &mut self.random, &strategy, &mut log, ctx)?;
        Ok(Rolled { outcome: roll.program().outcome(&datum), account, dice: log.finish() })
    }
}

impl Rolled {
    /// The number, text or record that the roll came to.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// The outcome, if it is a number.
    pub fn total(&self) -> Option<Total> {
        self.outcome.total()
    }

    /// Each die and card, in the order first rolled; `None` without [`Roller::with_dice`], or if
    /// they showed over 10,000 faces. The tries that a `given` rejected are left out, and a pick by
    /// weight is no die.
    ///
    /// ```
    /// use pipsum::{Context, Roll, Roller};
    ///
    /// let rolled = Roller::new(1).with_dice().roll(&Roll::parse("4d6kh3")?, &Context::new())?;
    /// let dropped = rolled.dice().unwrap().iter().find(|die| !die.is_kept()).unwrap();
    /// assert_eq!((dropped.sides(), dropped.value().to_string()), (6, "1".into()));
    /// # Ok::<(), pipsum::Error>(())
    /// ```
    pub fn dice(&self) -> Option<&[RolledDie]> {
        self.dice.as_deref()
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
    ///
    /// A call that rolls dice reads `hit(15): ([17] >= 15)`, and one that rolls none `bonus(3)=5`.
    /// The detail of a game is its [`moves`](Self::moves), with ` | ` between them.
    pub fn detail(&self) -> &str {
        &self.account.detail
    }

    /// Every move, if the roll is a game: it makes a choice, or has defs that roll and lead on to
    /// each other.
    pub fn moves(&self) -> &[Move] {
        &self.account.moves
    }

    /// The memory that its detail and its moves hold.
    pub(super) fn account_bytes(&self) -> u64 {
        (self.detail().len() + self.moves().iter().map(Move::bytes).sum::<usize>()) as u64
    }
}
