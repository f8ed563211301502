//! Cards drawn from a deck, and dice whose faces are the items of a pool.

use rustc_hash::FxHashMap;

use super::player::{OpenNode, Player, PlayerStep, STEP_NANOSECONDS, Want};
use super::tally::DiceTally;
use crate::error::{Error, Result};
use crate::model::{Datum, Expr, Items, hand_size, whole_count};

impl<'a> Player<'a> {
    /// A draw is a Fisher-Yates shuffle of the top of the deck that records only the cards it has
    /// moved. Written ranges are never listed, as they can be huge.
    pub(super) fn pick(
        &mut self,
        frame: &OpenNode,
        count: &'a Expr,
        source: &'a Expr,
        puts_back: bool,
    ) -> Result<PlayerStep<'a>> {
        if frame.step == 0 {
            return Ok(PlayerStep::Roll(count, Want::Number));
        }
        if !self.hide_if_certain(self.child_start) {
            self.detail.add(": ");
        }
        let faces = source.whole_faces();
        let items = match (&faces, self.rolled(frame)) {
            (Some(_), _) => Items::default(),
            (None, [_, pool]) => {
                pool.items().map_err(|error| error.with_span(source.span.clone()))?
            }
            (None, _) => return Ok(PlayerStep::Roll(source, Want::Pool)),
        };
        let size = faces.as_ref().map_or(items.size(), |faces| faces.count());
        let count = self.rolled(frame)[0].number()?;
        let picks = if puts_back { whole_count(count) } else { hand_size(count, size) }?;
        if puts_back && size == 0 {
            return Err(Error::input("this die can have no faces")
                .with_help("list at least one, as in `d{1,2,3}`"));
        }
        self.admit(picks)?;
        let _room = self.context.reserve(if puts_back { 0 } else { picks.saturating_mul(64) })?;
        let (mut picked, mut moved) = (DiceTally::new(self.context)?, FxHashMap::default());
        self.detail.add("[");
        for index in 0..picks {
            self.meter.tick(4 * STEP_NANOSECONDS + items.runs().len() as u64)?;
            let place = if puts_back {
                self.below(size)?
            } else {
                let place = index + self.below(size - index)?;
                let top = moved.get(&index).copied().unwrap_or(index);
                moved.insert(place, top).unwrap_or(place)
            };
            let item = match &faces {
                Some(faces) => self.face_at(faces, place)?.into(),
                None => item_at(&items, place),
            };
            self.detail.add(if index > 0 { ", " } else { "" });
            self.show(&item);
            self.log.add(None, size, || self.program.outcome(&item));
            self.hold(&mut picked, item, 1)?;
        }
        self.detail.add("]");
        Ok(PlayerStep::Give(picked.into_pool()))
    }
}

/// The item at this place in the rising list of all items, copies included.
pub(super) fn item_at(items: &Items, mut place: u64) -> Datum {
    for (item, copies) in items.runs() {
        if place < *copies {
            return item.clone();
        }
        place -= copies;
    }
    unreachable!("the place is below the size")
}
