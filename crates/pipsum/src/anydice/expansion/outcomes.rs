//! The results of the runs so far, each with the weight of the runs that gave it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::anydice::dice::{Calculator, DicePool};
use crate::anydice::operators;
use crate::anydice::value::Value;
use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::number::Weight;
use crate::table::Tally;

pub(super) struct OutcomeSums<'a, W: Weight> {
    numbers: Tally<'a, W>,
    /// In order of first appearance, so that floats are added up in a fixed order.
    dice: Vec<(Arc<DicePool>, W::Running)>,
    places: FxHashMap<Arc<DicePool>, usize>,
    memory: Reservation,
}

impl<'a, W: Weight> OutcomeSums<'a, W> {
    pub(super) fn new(ctx: &'a Context) -> Result<Self> {
        let (dice, places) = Default::default();
        Ok(Self { numbers: Tally::new(ctx)?, dice, places, memory: ctx.reserve(0)? })
    }

    /// Sequences are summed, and the empty die is dropped.
    #[inline(always)]
    pub(super) fn add(&mut self, result: &Value, weight: &W) -> Result<()> {
        match result {
            Value::Dice(dice) => self.add_dice(dice, weight),
            _ => self.numbers.add(operators::number(result)?, weight),
        }
    }

    fn add_dice(&mut self, dice: &Arc<DicePool>, weight: &W) -> Result<()> {
        let Some(die) = dice.die() else { return Ok(()) };
        let place = match self.places.get(dice) {
            Some(&place) => place,
            None => {
                self.memory.grow(400 + 300 * die.groups().len() as u64 + 8 * weight.words())?;
                self.places.insert(dice.clone(), self.dice.len());
                self.dice.push((dice.clone(), W::Running::default()));
                self.dice.len() - 1
            }
        };
        W::accumulate(&mut self.dice[place].1, weight);
        Ok(())
    }

    pub(super) fn absorb(&mut self, mut other: Self) -> Result<()> {
        other
            .numbers
            .take_rows()?
            .iter()
            .try_for_each(|(number, weight)| self.numbers.add(*number, weight))?;
        other.dice.into_iter().try_for_each(|(dice, sum)| self.add_dice(&dice, &W::settle(sum)))
    }

    /// Empties the outcomes into their mixture, in which the runs that gave one share all the chance.
    pub(super) fn mixture(&mut self, calculator: &mut Calculator) -> Result<DicePool> {
        let (numbers, mut totals) = (self.numbers.take_rows()?, Vec::new());
        for (dice, sum) in self.dice.drain(..) {
            totals.extend(dice.total()?.map(|total| (total, W::settle(sum))));
        }
        if numbers.is_empty() && totals.is_empty() {
            return Ok(DicePool::EMPTY);
        }
        Ok(calculator.mix(numbers, totals)?.into())
    }
}
