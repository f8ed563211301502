//! The dice that a pool leaves, for what reads more of it than its total.

use super::hand::{Batch, Hand, Known};
use super::{PoolRun, cases, divide, first_roll, play_all, score};
use crate::error::Result;
use crate::model::{Member, Pool, Step};
use crate::number::Mass;
use crate::quantity::{Engine, Quantity, Range};

/// One case of a pool.
pub(crate) struct Dealt {
    pub(crate) mass: Mass,
    /// So many independent dice of each worth.
    pub(crate) dice: Vec<(u64, Quantity)>,
    /// If there may be more dice, out of reach: a range that holds them and those listed.
    pub(crate) rest: Option<Range>,
}

/// The pool must end in no score.
pub(crate) fn dealt(pool: &Pool, entries: &[Quantity], engine: Engine) -> Result<Vec<Dealt>> {
    let run = &PoolRun::new(pool, entries, engine)?;
    let mut hands = Hand::certain([]);
    for member in &pool.members {
        let played = match member {
            Member::Entry(index) => Hand::certain([Batch::new(1, &entries[*index])]),
            Member::Dice(dice) => play_all(run, first_roll(run, dice)?, &dice.steps)?,
        };
        hands = cases::together(run, hands, played)?;
    }
    let keeps: Vec<_> = pool.keeps.iter().cloned().map(Step::Keep).collect();
    let hands = cases::advance(run, play_all(run, hands, &keeps)?, |hand| {
        cases::each_batch(run, hand, |batch| divide::unchain(run, batch))
    })?;
    let dealt = |Hand { mass, batches, known }| {
        let worth = |batch: &Batch| {
            Ok((batch.size().unwrap_or(0), score::points_of(run, &batch.face, batch.worth)?))
        };
        let dice = batches.iter().map(worth).collect::<Result<Vec<_>>>()?;
        let rest = match known {
            Known::All => None,
            Known::Some => {
                dice.iter().map(|(_, worth)| worth.range()).reduce(Range::hull).or(Some(run.range))
            }
            Known::Nothing => Some(run.range),
        };
        Ok(Dealt { mass, dice, rest })
    };
    hands.into_iter().map(dealt).collect()
}
