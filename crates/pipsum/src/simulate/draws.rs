//! Cards drawn from a deck, and dice whose faces are the items of a pool.

use rustc_hash::FxHashMap;

use super::player::{OpenNode, Player, PlayerStep, STEP_NANOSECONDS, Want};
use super::tally::DiceTally;
use crate::error::{Error, Result};
use crate::model::{Datum, Expr, Faces, hand_size, whole_count};
use crate::number::Total;
use crate::table::Outcome;

impl<'a> Player<'a> {
    /// A Fisher-Yates shuffle of the top of the deck that records only the cards it has moved.
    pub(super) fn draw(
        &mut self,
        frame: &OpenNode,
        count: &'a Expr,
        deck: &Faces,
    ) -> Result<PlayerStep<'a>> {
        if frame.step == 0 {
            return Ok(self.argument(count));
        }
        self.end_argument(Some(count));
        let cards = deck.hand_size(self.values.pop().number()?)?;
        self.admit(cards)?;
        let _room = self.context.reserve(cards.saturating_mul(64))?;
        let mut hand =
            (frame.want == Want::Pool).then(|| DiceTally::new(self.context)).transpose()?;
        let mut moved = FxHashMap::default();
        let mut sum = Total::ZERO;
        self.detail.add("[");
        for drawn in 0..cards {
            self.meter.tick(4 * STEP_NANOSECONDS)?;
            let place = drawn + self.below(deck.count() - drawn)?;
            let top = moved.get(&drawn).copied().unwrap_or(drawn);
            let card = self.face_at(deck, moved.insert(place, top).unwrap_or(place))?;
            self.detail.add(if drawn > 0 { ", " } else { "" });
            self.detail.add(card);
            self.log.add(None, deck.count(), || Outcome::Number(card));
            match &mut hand {
                Some(hand) => self.hold(hand, card.into(), 1)?,
                None => sum = sum.checked_add(card).ok_or_else(Error::overflow)?,
            }
        }
        self.detail.add("]");
        Ok(PlayerStep::Give(hand.map_or(sum.into(), DiceTally::into_pool)))
    }

    /// Picks items of the source at random. Dice put each back, and a draw does not.
    pub(super) fn pick_items(
        &mut self,
        frame: &OpenNode,
        count: &'a Expr,
        source: &'a Expr,
        puts_back: bool,
    ) -> Result<PlayerStep<'a>> {
        if frame.step > 0 && !self.hide_if_certain(self.child_start) {
            self.detail.add(": ");
        }
        match frame.step {
            0 => return Ok(PlayerStep::Roll(count, Want::Number)),
            1 => return Ok(PlayerStep::Roll(source, Want::Pool)),
            _ => {}
        }
        let (items, count) = (self.values.pop(), self.values.pop().number()?);
        let items = items.items().map_err(|error| error.with_span(source.span.clone()))?;
        let mut size = items.size();
        let picks = if puts_back { whole_count(count) } else { hand_size(count, size) }?;
        if puts_back && size == 0 {
            return Err(Error::input("this die can have no faces")
                .with_help("list at least one, as in `d{1,2,3}`"));
        }
        self.admit(picks)?;
        let mut left: Vec<_> = items.runs().iter().map(|run| run.1).collect();
        let mut picked = DiceTally::new(self.context)?;
        self.detail.add("[");
        for index in 0..picks {
            let (mut place, mut run) = (self.below(size)?, 0);
            while place >= left[run] {
                place -= left[run];
                run += 1;
            }
            self.meter.tick(STEP_NANOSECONDS + run as u64)?;
            if !puts_back {
                left[run] -= 1;
                size -= 1;
            }
            let item: &Datum = &items.runs()[run].0;
            self.detail.add(if index > 0 { ", " } else { "" });
            self.show(item);
            self.log.add(None, items.size(), || self.program.outcome(item));
            self.hold(&mut picked, item.clone(), 1)?;
        }
        self.detail.add("]");
        Ok(PlayerStep::Give(picked.into_pool()))
    }
}
