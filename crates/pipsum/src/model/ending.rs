//! The check that rolling some dice comes to an end.

use super::{Dice, Explode, Extent, Keep, Member, Pool, Selector, Step, Test};
use crate::error::{Error, Result};

impl Pool {
    pub(super) fn check_ending(&self) -> Result<()> {
        self.members.iter().try_for_each(|member| match member {
            Member::Dice(dice) => dice.check_ending(),
            _ => Ok(()),
        })
    }
}

impl Dice {
    fn check_ending(&self) -> Result<()> {
        if self.is_plain() {
            return Ok(());
        }
        let faces_failing = |test: &Test| self.die.distinct_failing(&[&self.landing.always, test]);
        let distinct = self.die.distinct_failing(&[&self.landing.always]);
        if distinct == 0 {
            return Err(endless_reroll());
        }
        // The most dice that the pool can hold; `u64::MAX` stands for no bound.
        let mut most = self.count;
        let mut faces_changed = false;
        for step in &self.steps {
            match step {
                Step::Reroll { test, again: true, limit: None } if faces_failing(test) == 0 => {
                    return Err(endless_reroll());
                }
                Step::Explode(explode) => {
                    let calm = faces_failing(&explode.trigger);
                    if calm == 0 && explode.extent == Extent::Endless {
                        return Err(Error::input("every face explodes, so this never ends")
                            .with_help(
                                "leave some face out of the test, or explode once with `xo`",
                            ));
                    }
                    most = explode.most_dice_after(most, calm < distinct, faces_changed);
                    faces_changed |= explode.compound || explode.penetrate;
                }
                Step::Keep(keep) => most = keep.most_dice_after(most),
                Step::Clamp { worth_only, .. } => faces_changed |= !worth_only,
                Step::Unique { again: true } if most > distinct => {
                    return Err(Error::input(format!(
                        "there can be more dice than their {distinct} different faces, \
                         so rerolling until all differ may never end"
                    ))
                    .with_help("roll fewer dice, or reroll repeats only once with `uo`"));
                }
                Step::Reroll { .. } | Step::RerollRanked { .. } | Step::Unique { .. } => {}
            }
        }
        Ok(())
    }
}

fn endless_reroll() -> Error {
    Error::input("every face is rerolled, so this never ends")
        .with_help("leave some face out of the test, or reroll once with `ro`")
}

impl Explode {
    fn most_dice_after(&self, most: u64, new_rolls_pass: bool, faces_changed: bool) -> u64 {
        if self.compound || most == 0 || !(new_rolls_pass || faces_changed) {
            return most;
        }
        match self.extent {
            Extent::Endless if new_rolls_pass => u64::MAX,
            Extent::Endless | Extent::Once => most.saturating_mul(2),
            Extent::AtMost(added) => most.saturating_add(added),
            Extent::OnceAtMost(added) => most.saturating_add(added.min(most)),
        }
    }
}

impl Keep {
    fn most_dice_after(&self, most: u64) -> u64 {
        let picked = self.selectors.iter().map(|selector| match selector {
            Selector::Take(_, count) => *count,
            Selector::Skip(_, count) if most < u64::MAX => most.saturating_sub(*count),
            _ => most,
        });
        if self.need_all {
            picked.fold(most, u64::min)
        } else {
            picked.fold(0, u64::saturating_add).min(most)
        }
    }
}
