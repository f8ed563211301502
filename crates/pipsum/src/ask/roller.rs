//! Rolling at random, as the public sees it.

use super::Roll;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::Datum;
use crate::number::Total;
use crate::simulate::{self, DiceLog, RolledDie, Seeded};
use crate::table::Outcome;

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

/// One outcome of a roll, which may be a number, text or a record.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Played {
    outcome: Outcome,
    detail: String,
    dice: Option<Vec<RolledDie>>,
}

/// One outcome of a roll that came to a number.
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

    /// Rolls once, for a number.
    ///
    /// # Errors
    ///
    /// As [`play`](Self::play), and if the outcome is text or a record.
    pub fn roll(&mut self, roll: &Roll, context: &Context) -> Result<Rolled> {
        let (outcome, detail) = self.run(roll, &mut DiceLog::default(), context)?;
        let total = outcome.as_number().ok_or_else(|| {
            let outcome = roll.program().spell(&outcome);
            Error::input(format!("this came to {outcome}, which is not a number"))
                .with_span(roll.expr().span.clone())
                .with_help("use `play`, which gives text and records too")
        })?;
        Ok(Rolled { total, detail })
    }

    /// Rolls once, whatever the roll comes to. `best` and `least` play by the strategy that the
    /// exact answers assume, which is worked out the first time that it is needed.
    ///
    /// # Errors
    ///
    /// Fails if this outcome divides by zero, overflows or has a count that makes no sense, or if
    /// it passes a limit of the context. It also fails if a brief look shows that another outcome
    /// would divide by zero or make no sense, so that such a formula does not work only at times.
    pub fn play(&mut self, roll: &Roll, context: &Context) -> Result<Played> {
        let mut log = DiceLog::open();
        let (outcome, detail) = self.run(roll, &mut log, context)?;
        Ok(Played { outcome: roll.program().outcome(&outcome), detail, dice: log.finish() })
    }

    fn run(
        &mut self,
        roll: &Roll,
        log: &mut DiceLog,
        context: &Context,
    ) -> Result<(Datum, String)> {
        roll.check_outcomes(context)?;
        let strategy = |node, situation: &[Datum]| roll.option_taken(node, situation, context);
        simulate::play(roll.program(), &mut self.0, &strategy, log, context)
    }
}

impl Played {
    /// Each die and card, in the order first rolled; `None` if they showed over 10,000 faces. The
    /// tries that a `given` rejected are left out, and a pick by weight is no die.
    ///
    /// ```
    /// use pipsum::{Context, Roll, Roller};
    ///
    /// let played = Roller::new(1).play(&Roll::parse("4d6kh3")?, &Context::new())?;
    /// let dropped = played.dice().unwrap().iter().find(|die| !die.is_kept()).unwrap();
    /// assert_eq!((dropped.sides(), dropped.value().to_string()), (6, "1".into()));
    /// # Ok::<(), pipsum::Error>(())
    /// ```
    pub fn dice(&self) -> Option<&[RolledDie]> {
        self.dice.as_deref()
    }

    /// What the roll came to.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// The formula with its dice filled in, as for [`Rolled::detail`].
    pub fn detail(&self) -> &str {
        &self.detail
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
    ///
    /// A call that rolls dice reads `hit(15): ([17] >= 15)`, and one that rolls none `bonus(3)=5`.
    pub fn detail(&self) -> &str {
        &self.detail
    }
}
