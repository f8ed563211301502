//! Rolls a pool: gathers its items, keeps some, and scores and shows them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::detail::Detail;
use super::log::Logged;
use super::player::{OpenNode, Player, PlayerStep, STEP_NANOSECONDS, Want};
use super::tally::DiceTally;
use crate::context::Reservation;
use crate::error::{Error, Result};
use crate::model::{Datum, Dice, Keep, Member, Points, Pool, PoolTerm, Score};
use crate::number::Total;
use crate::table::Outcome;

const LONGEST_HISTORY: usize = 120;
/// More items than the detail of a roll has room for.
const MOST_SHOWN: usize = 8 << 10;
/// An item, twice over while its list grows or is rebuilt, and its place in a ranking.
const ITEM_BYTES: u64 = 3 * size_of::<Item>() as u64 + 64;

/// A die, or an entry of a group.
pub(super) struct Item {
    pub(super) face: Total,
    pub(super) worth: Total,
    pub(super) dropped: bool,
    pub(super) logged: Logged,
    /// What it has shown and what was done to it.
    pub(super) history: Detail,
}

/// Makes items, under the memory limit.
pub(super) struct Tray {
    room: Reservation,
    /// How many more items get a history.
    to_show: usize,
}

impl Tray {
    pub(super) fn new_item(&mut self) -> Result<Item> {
        let longest = if self.to_show > 0 { LONGEST_HISTORY } else { 0 };
        self.to_show = self.to_show.saturating_sub(1);
        self.room.grow(ITEM_BYTES)?;
        Ok(Item {
            face: Total::ZERO,
            worth: Total::ZERO,
            dropped: false,
            logged: None,
            history: Detail::new(longest),
        })
    }

    pub(super) fn admit(walk: &Player, items: u64) -> Result<()> {
        walk.admit(items)?;
        walk.context.reserve(items.saturating_mul(ITEM_BYTES)).map(drop)
    }
}

impl<'a> Player<'a> {
    pub(super) fn pool(&mut self, frame: &OpenNode, term: &'a PoolTerm) -> Result<PlayerStep<'a>> {
        self.end_argument(frame.step.checked_sub(1).and_then(|last| term.arguments.get(last)));
        if let Some(argument) = term.arguments.get(frame.step) {
            return Ok(self.argument(argument));
        }
        let index = frame.step - term.arguments.len();
        if let Some(entry) = term.entries.get(index) {
            self.detail.add(if index == 0 { "{" } else { ", " });
            return Ok(PlayerStep::Roll(entry, Want::Number));
        }
        self.detail.add(if index == 0 { "" } else { "}: " });
        let rolled: SmallVec<[_; 4]> =
            self.rolled(frame).iter().map(Datum::number).collect::<Result<_>>()?;
        let (arguments, entries) = rolled.split_at(term.arguments.len());
        let is_held = frame.want == Want::Pool && term.pool.score == Score::Sum;
        if !is_held {
            return Ok(PlayerStep::Give(self.fixed_pool(term, arguments, entries, None)?.into()));
        }
        let mut tally = DiceTally::new(self.context)?;
        self.fixed_pool(term, arguments, entries, Some(&mut tally))?;
        Ok(PlayerStep::Give(tally.into_pool()))
    }

    /// Gives the total, unless there is a tally to take the dice that count.
    fn fixed_pool(
        &mut self,
        term: &PoolTerm,
        arguments: &[Total],
        entries: &[Total],
        tally: Option<&mut DiceTally>,
    ) -> Result<Total> {
        let pool = term.resolve(arguments)?;
        self.meter.tick(resolving_cost(&pool))?;
        if let [Member::Dice(dice)] = &pool.members[..]
            && dice.is_plain()
            && pool.keeps.is_empty()
            && pool.score != Score::Matches
        {
            return self.plain_dice(dice, &pool.score, tally);
        }
        let to_show = if self.detail.has_room() { MOST_SHOWN } else { 0 };
        let mut tray = Tray { room: self.context.reserve(0)?, to_show };
        let mut items = Vec::new();
        for member in &pool.members {
            match member {
                Member::Dice(dice) => items.append(&mut self.dice(dice, &mut tray)?),
                Member::Entry(index) => {
                    let mut item = tray.new_item()?;
                    (item.face, item.worth) = (entries[*index], entries[*index]);
                    item.history.add(item.face);
                    items.push(item);
                }
            }
        }
        pool.keeps.iter().try_for_each(|keep| self.keep(keep, &mut items))?;
        self.score(&pool.score, items, tally)
    }

    /// Dice that need not be held, so that any number of them fits in memory.
    fn plain_dice(
        &mut self,
        dice: &Dice,
        score: &Score,
        mut tally: Option<&mut DiceTally>,
    ) -> Result<Total> {
        self.admit(dice.count)?;
        let mut total = Total::ZERO;
        self.detail.add("[");
        for index in 0..dice.count {
            let face = self.face(&dice.die)?;
            self.log.add(None, dice.die.count(), || Outcome::Number(face));
            self.detail.add(if index > 0 { ", " } else { "" });
            self.detail.add(face);
            match &mut tally {
                Some(tally) => self.hold(tally, face.into(), 1)?,
                None => total = self.add_points(total, score, face, face)?,
            }
        }
        self.detail.add("]");
        Ok(total)
    }

    pub(super) fn keep(&mut self, keep: &Keep, items: &mut [Item]) -> Result<()> {
        // A heap, unlike a sort, can be interrupted. Of equal dice the earlier ranks higher.
        let mut ranking = BinaryHeap::new();
        for (index, item) in items.iter().enumerate() {
            self.meter.tick(STEP_NANOSECONDS)?;
            if !item.dropped {
                ranking.push((item.face, item.worth, Reverse(index)));
            }
        }
        let size = ranking.len() as u64;
        while let Some((face, _, Reverse(index))) = ranking.pop() {
            self.meter.tick(STEP_NANOSECONDS * (10 + keep.selectors.len() as u64))?;
            items[index].dropped = !keep.keeps(ranking.len() as u64, size, face);
        }
        Ok(())
    }

    fn score(
        &mut self,
        score: &Score,
        items: Vec<Item>,
        mut tally: Option<&mut DiceTally>,
    ) -> Result<Total> {
        let mut total = Total::ZERO;
        let mut seen = FxHashMap::<Total, u64>::default();
        self.detail.add("[");
        for (index, item) in items.into_iter().enumerate() {
            self.meter.tick(STEP_NANOSECONDS)?;
            self.detail.add(if index > 0 { ", " } else { "" });
            if let Some(die) = self.log.die(item.logged) {
                (die.value, die.is_kept) = (Outcome::Number(item.worth), !item.dropped);
            }
            let history =
                if self.detail.has_room() { item.history.finish() } else { String::new() };
            if item.dropped {
                self.detail.add(format_args!("({history})"));
                continue;
            }
            self.detail.add(history);
            if let Some(tally) = &mut tally {
                self.hold(tally, item.worth.into(), 1)?;
            } else if *score == Score::Matches {
                let times = seen.entry(item.face).or_default();
                *times += 1;
                if *times == 2 {
                    self.detail.add("*");
                    total = total.checked_add(Total::ONE).ok_or_else(Error::overflow)?;
                }
            } else {
                total = self.add_points(total, score, item.face, item.worth)?;
            }
        }
        self.detail.add("]");
        Ok(total)
    }

    /// Scores one item, and marks it if it is a success or a failure.
    fn add_points(
        &mut self,
        total: Total,
        score: &Score,
        face: Total,
        worth: Total,
    ) -> Result<Total> {
        if let Score::Each { rules, .. } = score {
            self.meter.tick(STEP_NANOSECONDS * rules.len() as u64)?;
            self.detail.add(match score.kind_of_points(face)? {
                Points::One => "*",
                Points::MinusOne | Points::MinusFace => "✗",
                Points::Zero | Points::Worth => "",
            });
        }
        total.checked_add(score.points(face, worth)?).ok_or_else(Error::overflow)
    }
}

/// Resolving copies each die, and checks each step against its faces.
fn resolving_cost(pool: &Pool) -> u64 {
    let member = |member: &Member| match member {
        Member::Dice(dice) => (dice.die.runs().len() as u64 + 10) * (dice.steps.len() as u64 + 1),
        Member::Entry(_) => 1,
    };
    10 * (pool.members.iter().map(member).sum::<u64>() + pool.keeps.len() as u64)
}
