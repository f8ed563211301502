//! The results of the runs so far, each with the weight of the runs that gave it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::anydice::dice::{Calculator, Dice};
use crate::anydice::operators;
use crate::anydice::value::Value;
use crate::context::Reservation;
use crate::number::Weight;
use crate::{Context, Result};

/// Entries are counted against the memory limit this many at a time.
const BATCH: usize = 16;

pub(super) struct Outcomes<W: Weight> {
    numbers: FxHashMap<i64, W::Running>,
    /// In order of first appearance, so that floats are added up in a fixed order.
    dice: Vec<(Arc<Dice>, W::Running)>,
    places: FxHashMap<Arc<Dice>, usize>,
    memory: Reservation,
}

impl<W: Weight> Outcomes<W> {
    pub(super) fn new(ctx: &Context) -> Result<Self> {
        let (numbers, dice, places) = Default::default();
        Ok(Self { numbers, dice, places, memory: ctx.reserve(0)? })
    }

    /// Sequences are summed, and the empty die is dropped.
    #[inline]
    pub(super) fn add(&mut self, result: &Value, weight: &W) -> Result<()> {
        match result {
            Value::Dice(dice) => self.add_dice(dice, weight),
            _ => self.add_number(operators::number(result)?, weight),
        }
    }

    #[inline]
    fn add_number(&mut self, number: i64, weight: &W) -> Result<()> {
        let known = self.numbers.len();
        W::accumulate(self.numbers.entry(number).or_default(), weight);
        if self.numbers.len() > known && self.numbers.len().is_multiple_of(BATCH) {
            self.memory.grow(BATCH as u64 * (120 + 8 * weight.words()))?;
        }
        Ok(())
    }

    fn add_dice(&mut self, dice: &Arc<Dice>, weight: &W) -> Result<()> {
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

    pub(super) fn absorb(&mut self, other: Self) -> Result<()> {
        other
            .numbers
            .into_iter()
            .try_for_each(|(number, sum)| self.add_number(number, &W::settle(sum)))?;
        other.dice.into_iter().try_for_each(|(dice, sum)| self.add_dice(&dice, &W::settle(sum)))
    }

    /// Empties the outcomes into their mixture, in which the runs that gave one share all the chance.
    pub(super) fn mixture(&mut self, calculator: &mut Calculator) -> Result<Dice> {
        let mut numbers: Vec<_> =
            self.numbers.drain().map(|(at, sum)| (at, W::settle(sum))).collect();
        numbers.sort_unstable_by_key(|row| row.0);
        let mut totals = Vec::new();
        for (dice, sum) in self.dice.drain(..) {
            totals.extend(dice.total()?.map(|total| (total, W::settle(sum))));
        }
        if numbers.is_empty() && totals.is_empty() {
            return Ok(Dice::EMPTY);
        }
        Ok(calculator.mix(numbers, totals)?.into())
    }
}
