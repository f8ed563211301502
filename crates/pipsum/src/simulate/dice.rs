//! Rolls dice and runs their steps, each exactly as its description words it.

use rustc_hash::FxHashSet;

use super::player::{Player, STEP_NANOSECONDS};
use super::pool::{Item, Tray};
use crate::error::{Error, Result};
use crate::model::{Dice, End, Explode, Faces, Keep, Selector, Step, Test};
use crate::number::Total;
use crate::table::Outcome;

impl Player<'_> {
    pub(super) fn dice(&mut self, dice: &Dice, tray: &mut Tray) -> Result<Vec<Item>> {
        Tray::admit(self, dice.count)?;
        let mut items = Vec::new();
        for _ in 0..dice.count {
            let mut item = tray.new_item()?;
            self.land(dice, &mut item)?;
            items.push(item);
        }
        for (index, step) in dice.steps.iter().enumerate() {
            match step {
                Step::Keep(keep) => self.keep(keep, &mut items)?,
                Step::Reroll { test, again, limit } => {
                    self.reroll(dice, test, *again, *limit, &mut items)?
                }
                Step::RerollRanked { end, count } => {
                    self.reroll_ranked(dice, *end, *count, &mut items)?
                }
                Step::Explode(explode) => items = self.explode(dice, explode, items, tray)?,
                Step::Clamp { end, bound, worth_only } => {
                    self.clamp(*end, *bound, *worth_only, &mut items)?
                }
                // Dice that have just fallen are already in a random order.
                Step::Unique { again } => self.make_unique(dice, *again, index > 0, &mut items)?,
            }
        }
        Ok(items)
    }

    pub(super) fn face(&mut self, faces: &Faces) -> Result<Total> {
        let place = self.below(faces.count())?;
        self.face_at(faces, place)
    }

    /// The face at this place in the rising list of all faces, repeats included.
    pub(super) fn face_at(&mut self, faces: &Faces, mut place: u64) -> Result<Total> {
        self.meter.tick(STEP_NANOSECONDS + faces.runs().len() as u64)?;
        for run in faces.runs() {
            let length = (run.high.abs_diff(run.low) + 1) * run.repeats;
            if place < length {
                return Ok(run.low.wrapping_add_unsigned(place / run.repeats).into());
            }
            place -= length;
        }
        Ok(faces.highest().into())
    }

    fn passes(&mut self, test: &Test, face: Total) -> Result<bool> {
        self.meter.tick(STEP_NANOSECONDS / 4 * (1 + test.0.len() as u64))?;
        Ok(test.passes(face))
    }

    /// Makes `item` a new roll of the die.
    fn land(&mut self, dice: &Dice, item: &mut Item) -> Result<()> {
        let mut once_left = true;
        loop {
            item.face = self.face(&dice.die)?;
            item.worth = item.face;
            item.history.add(item.face);
            item.logged =
                self.log.add(item.logged, dice.die.count(), || Outcome::Number(item.face));
            let rerolled = self.passes(&dice.landing.always, item.face)?
                || self.passes(&dice.landing.once, item.face)? && std::mem::take(&mut once_left);
            if !rerolled {
                return Ok(());
            }
            item.history.add("→");
        }
    }

    fn replace(&mut self, dice: &Dice, item: &mut Item) -> Result<()> {
        item.history.add("→");
        self.land(dice, item)
    }

    fn reroll(
        &mut self,
        dice: &Dice,
        test: &Test,
        again: bool,
        limit: Option<u64>,
        items: &mut [Item],
    ) -> Result<()> {
        let mut waiting = Vec::new();
        for item in items.iter_mut().rev() {
            if self.passes(test, item.face)? && !item.dropped {
                waiting.push(item);
            }
        }
        let mut replaced = 0;
        while !waiting.is_empty() && limit != Some(replaced) {
            let place = match limit {
                Some(_) => self.below(waiting.len() as u64)? as usize,
                None => waiting.len() - 1,
            };
            let item = waiting.swap_remove(place);
            self.replace(dice, item)?;
            replaced += 1;
            if again && self.passes(test, item.face)? {
                waiting.push(item);
            }
        }
        Ok(())
    }

    fn reroll_ranked(
        &mut self,
        dice: &Dice,
        end: End,
        count: u64,
        items: &mut [Item],
    ) -> Result<()> {
        let were_dropped: Vec<_> = items.iter().map(|item| item.dropped).collect();
        self.keep(&Keep { selectors: vec![Selector::Skip(end, count)], need_all: false }, items)?;
        for (item, was_dropped) in items.iter_mut().zip(were_dropped) {
            if item.dropped && !was_dropped {
                item.dropped = false;
                self.replace(dice, item)?;
            }
        }
        Ok(())
    }

    fn explode(
        &mut self,
        dice: &Dice,
        explode: &Explode,
        items: Vec<Item>,
        tray: &mut Tray,
    ) -> Result<Vec<Item>> {
        let mut after = Vec::with_capacity(items.len());
        let mut added = 0;
        for mut item in items {
            let mut explodes = self.passes(&explode.trigger, item.face)? && !item.dropped;
            let compounds = explodes && explode.compound;
            while explodes && explode.extent.limit() != Some(added) {
                added += 1;
                item.history.add(if compounds { "!+" } else { "!" });
                if let Some(die) = self.log.die(item.logged) {
                    die.exploded = true;
                }
                let (face, worth) = (item.face, item.worth);
                if !compounds {
                    after.push(std::mem::replace(&mut item, tray.new_item()?));
                }
                self.land(dice, &mut item)?;
                explodes = !explode.extent.is_once() && self.passes(&explode.trigger, item.face)?;
                let mut roll = item.face;
                if explode.penetrate {
                    item.history.add("-1");
                    roll = roll.checked_sub(Total::ONE).ok_or_else(Error::overflow)?;
                }
                let onto =
                    |before: Total| if compounds { before.checked_add(roll) } else { Some(roll) };
                (item.face, item.worth) =
                    onto(face).zip(onto(worth)).ok_or_else(Error::overflow)?;
            }
            if compounds {
                item.history.add(format_args!("={}", item.worth));
            }
            after.push(item);
        }
        Ok(after)
    }

    fn clamp(
        &mut self,
        end: End,
        bound: Total,
        worth_only: bool,
        items: &mut [Item],
    ) -> Result<()> {
        for item in items {
            self.meter.tick(STEP_NANOSECONDS / 4)?;
            let (is_past, mark) = match end {
                End::Low => (item.face < bound, '↑'),
                End::High => (item.face > bound, '↓'),
            };
            if is_past && !item.dropped {
                item.history.add(format_args!("{mark}{bound}"));
                item.worth = bound;
                item.face = if worth_only { item.face } else { bound };
            }
        }
        Ok(())
    }

    fn make_unique(
        &mut self,
        dice: &Dice,
        again: bool,
        shuffle: bool,
        items: &mut [Item],
    ) -> Result<()> {
        let mut waiting: Vec<_> = items.iter_mut().rev().filter(|item| !item.dropped).collect();
        let mut seen = FxHashSet::default();
        while !waiting.is_empty() {
            self.meter.tick(4 * STEP_NANOSECONDS)?;
            let place = match shuffle {
                true => self.below(waiting.len() as u64)? as usize,
                false => waiting.len() - 1,
            };
            let item = waiting.swap_remove(place);
            while seen.contains(&item.face) {
                self.replace(dice, item)?;
                if !again {
                    break;
                }
            }
            seen.insert(item.face);
        }
        Ok(())
    }
}
