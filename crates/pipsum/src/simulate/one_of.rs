//! A pick by weight: among rolls, or between yes and no.

use dashu_base::BitTest;
use dashu_int::UBig;

use super::moves::Event;
use super::player::{OpenNode, Player, PlayerStep, STEP_NANOSECONDS, Want};
use crate::error::Result;
use crate::model::{Expr, Shares, odds};

impl<'a> Player<'a> {
    pub(super) fn one_of(
        &mut self,
        frame: &OpenNode,
        shares: &Shares,
        options: &'a [Expr],
    ) -> Result<PlayerStep<'a>> {
        if frame.step > 0 {
            self.detail.add("]");
            return Ok(PlayerStep::Give(self.values.pop()));
        }
        let place = self.by_shares(shares)?;
        self.detail.add("[");
        Ok(PlayerStep::Roll(&options[place], Want::Total))
    }

    pub(super) fn chance(&mut self, frame: &OpenNode, chance: &'a Expr) -> Result<PlayerStep<'a>> {
        if frame.step == 0 {
            self.detail.add("chance(");
            return Ok(PlayerStep::Roll(chance, Want::Number));
        }
        self.simplify_last_child();
        let share = self.values.pop().number()?;
        let odds = odds(share);
        let (ways, all) = odds.map_err(|error| error.with_span(chance.span.clone()))?;
        let holds = self.below(all)? < ways;
        let answer = if holds { "yes" } else { "no" };
        self.story.add(Event::Dice, format_args!("chance({share}): {answer}"));
        self.detail.add(")=");
        Ok(self.shown(holds.into()))
    }

    /// The place of one of the shares.
    pub(super) fn by_shares(&mut self, shares: &Shares) -> Result<usize> {
        let drawn = self.below_any(&shares.ends[shares.ends.len() - 1])?;
        Ok(shares.ends.partition_point(|end| *end <= drawn))
    }

    /// Draws as many bits as the bound has, until they make a number below it.
    fn below_any(&mut self, bound: &UBig) -> Result<UBig> {
        if let Ok(small) = u64::try_from(bound) {
            return self.below(small).map(UBig::from);
        }
        loop {
            let mut bytes = Vec::new();
            for done in (0..bound.bit_len()).step_by(32) {
                self.meter.tick(STEP_NANOSECONDS)?;
                let piece = self.below(1 << (bound.bit_len() - done).min(32))?;
                bytes.extend((piece as u32).to_le_bytes());
            }
            let number = UBig::from_le_bytes(&bytes);
            if number < *bound {
                return Ok(number);
            }
        }
    }
}
