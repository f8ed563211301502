//! The results of the runs so far, each with the weight of the runs that gave it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::anydice::dice::{Calculator, DicePool};
use crate::anydice::operators;
use crate::anydice::value::Value;
use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::number::Weight;

/// Entries are counted against the memory limit this many at a time.
const BATCH: usize = 16;
/// Most results are small numbers, which are found by index; the rest are hashed.
const LOWEST_INDEXED: i64 = -4;
const MAX_INDEXED: usize = 256;

pub(super) struct Outcomes<W: Weight> {
    /// The numbers from `LOWEST_INDEXED` on, as far as any has been seen.
    indexed: Vec<Option<W::Running>>,
    numbers: FxHashMap<i64, W::Running>,
    /// In order of first appearance, so that floats are added up in a fixed order.
    dice: Vec<(Arc<DicePool>, W::Running)>,
    places: FxHashMap<Arc<DicePool>, usize>,
    memory: Reservation,
}

#[inline(always)]
fn index_of(number: i64) -> Option<usize> {
    usize::try_from(number.wrapping_sub(LOWEST_INDEXED)).ok().filter(|&index| index < MAX_INDEXED)
}

impl<W: Weight> Outcomes<W> {
    pub(super) fn new(ctx: &Context) -> Result<Self> {
        let (indexed, numbers, dice, places) = Default::default();
        Ok(Self { indexed, numbers, dice, places, memory: ctx.reserve(0)? })
    }

    /// Sequences are summed, and the empty die is dropped.
    #[inline(always)]
    pub(super) fn add(&mut self, result: &Value, weight: &W) -> Result<()> {
        if let &Value::Number(number) = result
            && let Some(Some(sum)) = index_of(number).and_then(|index| self.indexed.get_mut(index))
        {
            W::accumulate(sum, weight);
            return Ok(());
        }
        match result {
            Value::Dice(dice) => self.add_dice(dice, weight),
            _ => self.add_number(operators::number(result)?, weight),
        }
    }

    fn add_number(&mut self, number: i64, weight: &W) -> Result<()> {
        if let Some(index) = index_of(number) {
            if index >= self.indexed.len() {
                let len = (index + 1).next_multiple_of(BATCH);
                self.memory.grow((len - self.indexed.len()) as u64 * (32 + 8 * weight.words()))?;
                self.indexed.resize(len, None);
            }
            W::accumulate(self.indexed[index].get_or_insert_default(), weight);
            return Ok(());
        }
        let known = self.numbers.len();
        W::accumulate(self.numbers.entry(number).or_default(), weight);
        if self.numbers.len() > known && self.numbers.len().is_multiple_of(BATCH) {
            self.memory.grow(BATCH as u64 * (120 + 8 * weight.words()))?;
        }
        Ok(())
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

    fn take_numbers(&mut self) -> impl Iterator<Item = (i64, W)> {
        let indexed = (LOWEST_INDEXED..).zip(self.indexed.drain(..));
        let indexed = indexed.filter_map(|(number, sum)| Some((number, sum?)));
        indexed.chain(self.numbers.drain()).map(|(number, sum)| (number, W::settle(sum)))
    }

    pub(super) fn absorb(&mut self, mut other: Self) -> Result<()> {
        other.take_numbers().try_for_each(|(number, weight)| self.add_number(number, &weight))?;
        other.dice.into_iter().try_for_each(|(dice, sum)| self.add_dice(&dice, &W::settle(sum)))
    }

    /// Empties the outcomes into their mixture, in which the runs that gave one share all the chance.
    pub(super) fn mixture(&mut self, calculator: &mut Calculator) -> Result<DicePool> {
        let mut numbers: Vec<_> = self.take_numbers().collect();
        numbers.sort_unstable_by_key(|row| row.0);
        let mut totals = Vec::new();
        for (dice, sum) in self.dice.drain(..) {
            totals.extend(dice.total()?.map(|total| (total, W::settle(sum))));
        }
        if numbers.is_empty() && totals.is_empty() {
            return Ok(DicePool::EMPTY);
        }
        Ok(calculator.mix(numbers, totals)?.into())
    }
}
