//! Catches tests that no die can ever pass, which nearly always meant something else:
//! `3d6>=10` a comparison of the total, `2d6x10` a product.

use super::Lowerer;
use super::action::{Action, Modifier};
use crate::error::{Edit, Error, Result};
use crate::model::{
    Comparison, Condition, Dice, End, Explode, Faces, Member, OpenDie, OpenPool, Operand, Selector,
    Step, Test,
};
use crate::notation::syntax::{Place, comparison_in};
use crate::number::Total;

/// All the faces that some dice might show or have shown; it may hold more.
pub(in crate::notation) struct FaceBounds<'a> {
    low: i64,
    high: i64,
    /// The faces, while no step can have filled their gaps.
    faces: Option<&'a Faces>,
}

impl<'a> FaceBounds<'a> {
    fn of(die: &'a OpenDie) -> Self {
        let (low, high, faces) = match die {
            OpenDie::Faces(faces) => (faces.lowest(), faces.highest(), Some(faces)),
            OpenDie::Sides(Operand::Fixed(sides)) if sides.floor() >= 1 => (1, sides.floor(), None),
            OpenDie::Sides(_) => (1, i64::MAX, None),
        };
        Self { low, high, faces }
    }

    /// Once all their steps have run.
    pub(in crate::notation) fn at_the_end(dice: &'a Dice<Operand, Operand, OpenDie>) -> Self {
        dice.steps.iter().fold(Self::of(&dice.die), Self::after)
    }

    pub(in crate::notation) fn contains(&self, face: i64) -> bool {
        (self.low..=self.high).contains(&face)
            && self.faces.is_none_or(|faces| faces.contains(face))
    }

    fn after(self, step: &Step<Operand, Operand>) -> Self {
        let (low, high) = match *step {
            Step::Clamp { end, bound: Operand::Fixed(bound), .. } => match end {
                End::Low => (self.low, self.high.max(bound.floor())),
                End::High => (self.low.min(bound.floor()), self.high),
            },
            Step::Clamp { .. } => (i64::MIN, i64::MAX),
            Step::Explode(Explode { compound: true, penetrate, .. }) => {
                (if self.low < penetrate.into() { i64::MIN } else { self.low }, i64::MAX)
            }
            Step::Explode(Explode { penetrate: true, .. }) => {
                (self.low.saturating_sub(1), self.high)
            }
            _ => return self,
        };
        Self { low, high, faces: None }
    }

    fn can_pass(&self, test: &Test<Operand>, bonus: Total) -> bool {
        test.0.iter().any(|condition| {
            let Condition::Compare(comparison, Operand::Fixed(value)) = *condition else {
                return true;
            };
            let Some(value) = value.checked_sub(bonus) else { return true };
            if comparison != Comparison::Equal {
                return [self.low, self.high]
                    .iter()
                    .any(|&end| comparison.holds(end.into(), value));
            }
            value.to_i64().is_some_and(|face| self.contains(face))
        })
    }
}

impl Lowerer<'_> {
    fn doubts(&mut self) -> bool {
        self.rulebook.rules().doubts && !self.unreachable
    }

    pub(super) fn check_modifiers_on(
        &mut self,
        dice: &Dice<Operand, Operand, OpenDie>,
        modifiers: &[Modifier],
    ) -> Result<()> {
        if !self.doubts() {
            return Ok(());
        }
        let mut reach = FaceBounds::of(&dice.die);
        for modifier in modifiers {
            let Action::Change(step) = &modifier.action else { continue };
            let trigger = match step {
                Step::Reroll { test, .. } => Some(test),
                Step::Explode(explode) => Some(&explode.trigger),
                _ => None,
            };
            if trigger.is_some_and(|trigger| !reach.can_pass(trigger, Total::ZERO)) {
                return Err(self.never_passes(modifier.place.clone()));
            }
            reach = reach.after(step);
        }
        modifiers
            .windows(2)
            .try_for_each(|pair| self.check_run_on_dice(dice.count, &pair[0], &pair[1]))
    }

    /// `1d20>1d20` would count the dice above 1, and drop twenty of them.
    fn check_run_on_dice(&self, count: Operand, first: &Modifier, second: &Modifier) -> Result<()> {
        if let (Action::Count(_), Action::Select(Selector::Skip(_, dropped))) =
            (&first.action, &second.action)
            && let (Operand::Fixed(count), Operand::Fixed(dropped)) = (count, *dropped)
            && dropped >= count
            && self.source.reads_as_die(second.place.start)
            && let Some(edit) =
                self.spaced_comparison("to compare two rolls, write", first.place.clone())
        {
            let help = "to compare two rolls, put spaces around the comparison";
            return Err(self
                .source
                .blame(second.place.clone(), "would drop all the dice", help)
                .with_edit(edit));
        }
        Ok(())
    }

    pub(super) fn check_counts_on(
        &mut self,
        pool: &OpenPool,
        bonus: Operand,
        scorers: &[Modifier],
    ) -> Result<()> {
        let (Operand::Fixed(bonus), true) = (bonus, self.doubts()) else { return Ok(()) };
        let reaches = pool.members.iter().map(|member| match member {
            Member::Dice(dice) => Some(FaceBounds::at_the_end(dice)),
            Member::Entry(_) => None,
        });
        let Some(reaches) = reaches.collect::<Option<Vec<_>>>() else { return Ok(()) };
        for scorer in scorers {
            if let Action::Count(test) | Action::Fail { test: Some(test), .. } = &scorer.action
                && !reaches.iter().any(|reach| reach.can_pass(test, bonus))
            {
                return Err(self.never_passes(scorer.place.clone()));
            }
        }
        Ok(())
    }

    /// Puts spaces around the comparison in the modifier at `place`, if it stands alone or after
    /// an explosion. Any other name would change its meaning without its test.
    pub(super) fn spaced_comparison(&self, lead: &'static str, place: Place) -> Option<Edit> {
        let head = place.take_while(|&at| b"<>=!px".contains(&self.source.bytes[at]));
        let (at, length) =
            head.filter_map(|at| Some((at, comparison_in(self.source.text_from(at))?.1))).next()?;
        let spaced = format!(" {} ", self.source.original(at..at + length));
        Some(self.source.edit(lead, at..at + length, &spaced))
    }

    fn never_passes(&self, place: Place) -> Error {
        let spaced = self.spaced_comparison("to compare the total, write", place.clone());
        let times = matches!(self.source.text_from(place.start), [b'x', b'0'..=b'9' | b'(', ..])
            && !self.source.bytes[place.clone()].iter().any(|byte| b"<>=".contains(byte));
        let product = times.then(|| {
            self.source.edit("`x` explodes; to multiply, write", place.start..place.start + 1, "*")
        });
        let help =
            "test for a face that the dice have; a comparison of the total has spaces around it";
        self.source
            .blame(place, "tests each die, and no die can ever pass", help)
            .with_edit(spaced.or(product))
    }
}
