//! What a modifier means, given its argument and the dialect.

use std::ops::Range;

use super::Parser;
use super::modifier::{Host, operand};
use super::spelling::{Name, Spelling};
use crate::error::{Error, Result};
use crate::model::{
    Comparison, Condition, End, Explode, Expr, Extent, OpenDie, Operand, Points, Selector, Step,
    Test,
};
use crate::notation::Dialect::{Avrae, Foundry, Roll20, RpgDiceRoller};
use crate::notation::source::excerpt;
use crate::number::Total;

pub(super) enum Action {
    Select(Selector<Operand, Operand>),
    /// Any step but a keep.
    Change(Step<Operand, Operand>),
    Count(Test<Operand>),
    /// With no test, the dice that were not counted fail, or else the `lowest` face.
    Fail {
        test: Option<Test<Operand>>,
        lowest: Option<Operand>,
        points: Points,
        needs_count: bool,
    },
    Matches,
    /// The total minus the value, or the value minus the total if `reversed`.
    Margin {
        value: Expr,
        reversed: bool,
    },
}

/// A test as written. `comparison` is `None` for a bare number.
pub(super) struct Written {
    pub(super) comparison: Option<Comparison>,
    pub(super) value: Expr,
}

/// The name of the modifier being read, and where its term's rolled numbers go.
pub(super) struct Draft<'a> {
    pub(super) place: Range<usize>,
    pub(super) host: Host<'a>,
    pub(super) arguments: &'a mut Vec<Expr>,
}

impl Draft<'_> {
    pub(super) fn test(&mut self, Written { comparison, value }: Written) -> Test<Operand> {
        let value = operand(value, self.arguments);
        Test(vec![Condition::Compare(comparison.unwrap_or(Comparison::Equal), value)])
    }

    fn face(&self, end: End) -> Option<Operand> {
        let Host::Dice(die) = self.host else { return None };
        Some(match (die, end) {
            (OpenDie::Sides(_), End::Low) => Operand::Fixed(Total::ONE),
            (OpenDie::Sides(sides), End::High) => *sides,
            (OpenDie::Faces(faces), End::Low) => Operand::Fixed(faces.lowest().into()),
            (OpenDie::Faces(faces), End::High) => Operand::Fixed(faces.highest().into()),
        })
    }
}

pub(super) fn showing(face: Operand) -> Test<Operand> {
    Test(vec![Condition::Compare(Comparison::Equal, face)])
}

impl Parser<'_> {
    #[inline(never)]
    pub(super) fn meaning(
        &mut self,
        spelling: &Spelling,
        written: Option<Written>,
        limit: Option<Operand>,
        draft: &mut Draft,
    ) -> Result<Option<Action>> {
        let compared = written.as_ref().map(|written| written.comparison.is_some());
        self.narrow_natives(spelling, compared);
        let explosion = |trigger, extent, compound, penetrate| {
            Action::Change(Step::Explode(Explode { trigger, extent, compound, penetrate }))
        };
        let count = |written: Option<Written>, draft: &mut Draft| {
            written.map_or(Operand::Fixed(Total::ONE), |written| {
                operand(written.value, draft.arguments)
            })
        };
        Ok(Some(match spelling.name {
            Name::K if compared.is_some_and(|compared| compared || self.follows(Avrae)) => {
                Action::Select(Selector::Passing(self.test_or(written, None, draft)?))
            }
            Name::K => Action::Select(Selector::Take(End::High, count(written, draft))),
            Name::Keep(end) => Action::Select(Selector::Take(end, count(written, draft))),
            Name::Drop(end) => Action::Select(Selector::Skip(end, count(written, draft))),
            Name::DropPassing => {
                Action::Select(Selector::Failing(self.test_or(written, None, draft)?))
            }
            name @ (Name::R | Name::Reroll { .. }) => {
                let again = match name {
                    Name::Reroll { again } => again,
                    _ => !self.follows(Foundry),
                };
                let test = self.test_or(written, Some(End::Low), draft)?;
                Action::Change(Step::Reroll { test, again, limit })
            }
            Name::Explode { compound, penetrate } => {
                self.negatives |= penetrate;
                explosion(
                    self.test_or(written, Some(End::High), draft)?,
                    Extent::Endless,
                    compound,
                    penetrate,
                )
            }
            Name::X => {
                if self.dialect.is_none() && compared == Some(false) {
                    self.note_times(draft.place.clone());
                }
                let extent = limit.map_or(Extent::Endless, Extent::AtMost);
                explosion(self.test_or(written, Some(End::High), draft)?, extent, false, false)
            }
            Name::ExplodeOnce => explosion(
                self.test_or(written, Some(End::High), draft)?,
                Extent::Once,
                false,
                false,
            ),
            Name::AddOne => {
                let one = Extent::AtMost(Operand::Fixed(Total::ONE));
                explosion(self.test_or(written, None, draft)?, one, false, false)
            }
            Name::Clamp(end) => {
                let bound = operand(self.required(written, draft)?.value, draft.arguments);
                Action::Change(Step::Clamp { end, bound, worth_only: false })
            }
            Name::Unique { again } => Action::Change(Step::Unique { again }),
            Name::Sort | Name::ShowMatches => return Ok(self.display_only(draft)),
            Name::Count(_) if self.follows(Roll20) || self.follows(RpgDiceRoller) => {
                return Ok(self.display_only(draft));
            }
            Name::Count(end) => {
                self.refuse_on_d20(draft)?;
                Action::Count(self.test_or(written, Some(end), draft)?)
            }
            Name::Even => Action::Count(Test(vec![Condition::Even])),
            Name::Odd => Action::Count(Test(vec![Condition::Odd])),
            Name::F => {
                let test = Some(self.test_or(written, None, draft)?);
                Action::Fail { test, lowest: None, points: Points::MinusOne, needs_count: true }
            }
            Name::Fail(points) => {
                let test = written.map(|written| draft.test(written));
                Action::Fail { test, lowest: draft.face(End::Low), points, needs_count: false }
            }
            Name::Margin => {
                let Written { comparison, value } = self.required(written, draft)?;
                let reversed = matches!(comparison, Some(Comparison::Less | Comparison::AtMost));
                Action::Margin { value, reversed }
            }
            Name::Matches => Action::Matches,
        }))
    }

    /// Some programs have a name, but not with this form of argument.
    fn narrow_natives(&mut self, spelling: &Spelling, compared: Option<bool>) {
        match (spelling.name, compared) {
            (Name::K, Some(true)) => self.native_to(&[Avrae]),
            (Name::K | Name::Keep(_) | Name::Drop(_), None) => self.native_to(&[Foundry]),
            (Name::K | Name::Keep(_) | Name::Drop(_) | Name::Clamp(_), _) => {}
            (_, Some(false)) => self.native_to(&[Roll20, Foundry, Avrae]),
            (_, None) => self.native_to(&[Roll20, Foundry, RpgDiceRoller]),
            (_, Some(true)) => {}
        }
    }

    fn note_times(&mut self, name: Range<usize>) {
        let (written, value) = (self.quote(name.start..self.at), self.original(name.end..self.at));
        let value = excerpt(value);
        self.note(format!("{written} explodes on {value}, but rulebooks mean times {value}: for that, write `*{value}`"));
    }

    fn display_only(&mut self, draft: &Draft) -> Option<Action> {
        let written = self.quote(draft.place.start..self.at);
        self.note(format!("{written} only changes how the dice are shown, not the total"));
        None
    }

    /// On a d20, `cs` and `cf` usually mark critical rolls, which would make a count far off.
    fn refuse_on_d20(&self, draft: &Draft) -> Result<()> {
        let d20 = OpenDie::Sides(Operand::Fixed(20.into()));
        if self.dialect.is_some() || !matches!(draft.host, Host::Dice(die) if *die == d20) {
            return Ok(());
        }
        let place = draft.place.start..self.at;
        let message = format!(
            "{} counts dice in Foundry, but only highlights them in Roll20 and rpg-dice-roller",
            self.quote(place.clone())
        );
        Err(self.error(
            place,
            message,
            "choose the dialect `foundry`, `roll20` or `rpg-dice-roller`",
        ))
    }

    /// The test as written, or else a test for the face at that end of the die.
    fn test_or(
        &self,
        written: Option<Written>,
        end: Option<End>,
        draft: &mut Draft,
    ) -> Result<Test<Operand>> {
        match end.and_then(|end| draft.face(end)) {
            Some(face) if written.is_none() => Ok(showing(face)),
            _ => self.required(written, draft).map(|written| draft.test(written)),
        }
    }

    fn required(&self, written: Option<Written>, draft: &Draft) -> Result<Written> {
        written.ok_or_else(|| self.no_argument(draft.place.clone()))
    }

    #[cold]
    pub(super) fn no_argument(&self, name: Range<usize>) -> Error {
        let help = format!("add one, as in {}", self.respelled(name.end..name.end, "1"));
        self.error(name.clone(), format!("{} needs a number here", self.quote(name)), help)
    }
}
