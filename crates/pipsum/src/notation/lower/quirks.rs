//! Notes on where a program's own code rolls something other than its manual says.

use super::Lowerer;
use super::action::{Action, Modifier};
use crate::model::{Condition, Member, OpenDie, Operand, PoolTerm, Selector, Step, Test};
use crate::notation::dialect::Quirk;
use crate::notation::syntax::{ModifierName as Name, Place};
use crate::number::Total;

impl Lowerer<'_> {
    fn note_quirk(&mut self, quirk: Quirk, place: &Place) {
        if !self.rulebook.rules().quirks.contains(&quirk) {
            return;
        }
        let what = match quirk {
            Quirk::ScoresInWrittenOrder => {
                "Foundry's code scores before it, and then adds the faces of new or changed dice; write the scoring last"
            }
            Quirk::LosesRunTogetherNumbers => {
                "Foundry's code loses its number, as the name before it has none; give that name its number"
            }
            Quirk::ReadsZeroAsOne => "Foundry's code reads this count of 0 as 1",
            Quirk::RerollsFudgePlus => {
                "Foundry's code rerolls the dice that show +1, not the lowest face"
            }
            Quirk::IgnoresBareScores => "in Foundry's code no die passes it; give it a test",
            Quirk::GroupsRankDroppedDice => {
                "rpg-dice-roller also ranks the dice that were dropped inside the group"
            }
            Quirk::BothTestsMayCancel => {
                "a die that passes both tests counts as -1 here, but in Roll20 the two may cancel"
            }
        };
        self.note(format!(
            "your table may roll {} differently: {what}",
            self.source.quote(place.clone())
        ));
    }

    /// `modifiers` are in the order written.
    pub(super) fn note_modifier_quirks(&mut self, modifiers: &[Modifier], die: Option<&OpenDie>) {
        let source = self.source;
        let is_bare = |modifier: &Modifier| {
            source.bytes[modifier.place.clone()].iter().all(u8::is_ascii_lowercase)
        };
        let is_fudge = matches!(die, Some(OpenDie::Faces(faces)) if faces.lowest() < 0);
        let (mut scored, mut previous) = (false, None::<&Modifier>);
        for modifier in modifiers {
            let bare = is_bare(modifier);
            let quirk = match (&modifier.action, modifier.name) {
                (Action::Change(_), _) if scored => Some(Quirk::ScoresInWrittenOrder),
                _ if !bare
                    && previous
                        .is_some_and(|it| is_bare(it) && it.place.end == modifier.place.start) =>
                {
                    Some(Quirk::LosesRunTogetherNumbers)
                }
                (Action::Select(Selector::Take(_, count) | Selector::Skip(_, count)), _) => {
                    (*count == Operand::Fixed(Total::ZERO)).then_some(Quirk::ReadsZeroAsOne)
                }
                (_, Some(Name::R | Name::Reroll { .. })) if bare && is_fudge => {
                    Some(Quirk::RerollsFudgePlus)
                }
                (_, Some(Name::Count(_) | Name::Fail(_))) if bare && !scored => {
                    Some(Quirk::IgnoresBareScores)
                }
                _ => None,
            };
            if let Some(quirk) = quirk {
                self.note_quirk(quirk, &modifier.place);
            }
            scored |= matches!(modifier.action, Action::Count(_) | Action::Fail { .. });
            previous = Some(modifier);
        }
    }

    /// For a group of one entry, before its own keeps are added.
    pub(super) fn note_inner_keeps(&mut self, place: &Place, term: &PoolTerm) {
        let keeps = |member: &Member<_, _, _>| matches!(member, Member::Dice(dice) if dice.steps.iter().any(|step| matches!(step, Step::Keep(_))));
        if term.pool.members.iter().any(keeps) {
            self.note_quirk(Quirk::GroupsRankDroppedDice, place);
        }
    }

    /// Whether a die that passes both tests is a success. The failure is at `place`.
    pub(super) fn success_wins(
        &mut self,
        place: &Place,
        success: &Test<Operand>,
        failure: &Test<Operand>,
    ) -> bool {
        if !may_overlap(success, failure) {
            return false;
        }
        self.note_quirk(Quirk::BothTestsMayCancel, place);
        self.rulebook.rules().success_wins
    }
}

/// Comparisons that share a whole number share one at or beside one of their values.
fn may_overlap(first: &Test<Operand>, second: &Test<Operand>) -> bool {
    let ([Condition::Compare(a, Operand::Fixed(x))], [Condition::Compare(b, Operand::Fixed(y))]) =
        (&first.0[..], &second.0[..])
    else {
        return true;
    };
    let near = [x, y]
        .into_iter()
        .flat_map(|value| [-1, 0, 1].map(|step| value.floor().saturating_add(step)));
    near.map(Total::from).any(|face| a.holds(face, *x) && b.holds(face, *y))
}
