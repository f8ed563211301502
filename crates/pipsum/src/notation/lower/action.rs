//! What a modifier means, given its argument and the dialect.

use super::Lowerer;
use crate::error::{Error, MissingOption, Result};
use crate::model::{
    Comparison, Condition, End, Explode, Expr, Extent, OpenDie, Operand, Points, Selector, Step,
    Test,
};
use crate::notation::dialect::native;
use crate::notation::syntax::{
    ModifierName as Name, ModifierSyntax, Place, SyntaxKind, TestSyntax,
};
use crate::notation::text::excerpt;
use crate::number::Total;

pub(super) struct Modifier {
    pub(super) place: Place,
    pub(super) name: Option<Name>,
    pub(super) action: Action,
}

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

/// A number for a pool: itself if it is constant, else one more of the term's arguments.
pub(super) fn operand(value: Expr, arguments: &mut Vec<Expr>) -> Operand {
    value.number().map(Operand::Fixed).unwrap_or_else(|| {
        arguments.push(value);
        Operand::Argument(arguments.len() - 1)
    })
}

pub(super) fn showing(face: Operand) -> Test<Operand> {
    Test(vec![Condition::Compare(Comparison::Equal, face)])
}

/// A modifier whose numbers are lowered, but not yet put to use.
struct ModifierDraft<'a> {
    name: Place,
    limit: Option<Operand>,
    comparison: Option<Comparison>,
    value: Option<Expr>,
    /// `None` after a group.
    die: Option<&'a OpenDie>,
    /// Where the term's rolled numbers go.
    arguments: &'a mut Vec<Expr>,
}

impl ModifierDraft<'_> {
    fn operand(&mut self) -> Option<Operand> {
        self.value.take().map(|value| operand(value, self.arguments))
    }

    fn count(&mut self) -> Operand {
        self.operand().unwrap_or(Operand::Fixed(Total::ONE))
    }

    fn test(&mut self) -> Option<Test<Operand>> {
        let comparison = self.comparison.unwrap_or(Comparison::Equal);
        Some(Test(vec![Condition::Compare(comparison, self.operand()?)]))
    }

    /// The test as written, or else a test for the face at that end of the die.
    fn test_or(&mut self, end: End) -> Option<Test<Operand>> {
        self.test().or_else(|| self.face(end).map(showing))
    }

    fn face(&self, end: End) -> Option<Operand> {
        Some(match (self.die?, end) {
            (OpenDie::Sides(_), End::Low) => Operand::Fixed(Total::ONE),
            (OpenDie::Sides(sides), End::High) => *sides,
            (OpenDie::Faces(faces), End::Low) => Operand::Fixed(faces.lowest().into()),
            (OpenDie::Faces(faces), End::High) => Operand::Fixed(faces.highest().into()),
        })
    }
}

impl Lowerer<'_> {
    /// The modifiers of `die`, or else of a group, without those that have no effect.
    #[inline(never)]
    pub(super) fn modifiers(
        &mut self,
        written: &[ModifierSyntax],
        die: Option<&OpenDie>,
        arguments: &mut Vec<Expr>,
    ) -> Result<Vec<Modifier>> {
        let mut modifiers = Vec::with_capacity(written.len());
        for modifier in written {
            let ModifierSyntax { place, spelling, limit, test } = modifier;
            let limit = limit.as_ref().map(|limit| self.expr(limit)).transpose()?;
            let mut draft = ModifierDraft {
                name: place.start..place.start + spelling.map_or(0, |spelling| spelling.text.len()),
                limit: limit.map(|limit| operand(limit, arguments)),
                comparison: test.as_ref().and_then(|test| Some(self.comparison(test.comparison?))),
                value: test.as_ref().map(|test| self.test_value(test)).transpose()?,
                die,
                arguments,
            };
            let tests_for_a_face = matches!(
                spelling.map(|spelling| spelling.name),
                Some(
                    Name::R | Name::Reroll { .. } | Name::X | Name::Explode { .. } | Name::Count(_)
                )
            );
            let comparison = draft.comparison.or(tests_for_a_face.then_some(Comparison::Equal));
            if let Some((comparison, value)) = comparison.zip(draft.value.as_ref()) {
                self.tested_by(comparison, value);
            }
            self.add_modifier(modifier, &mut draft, &mut modifiers)?;
        }
        self.note_modifier_quirks(&modifiers, die);
        self.check_ranked_rerolls(&modifiers)?;
        Ok(modifiers)
    }

    /// Avrae would pick the dice for adjacent rerolls together, which no step here does.
    fn check_ranked_rerolls(&self, modifiers: &[Modifier]) -> Result<()> {
        let clash = modifiers.windows(2).find(|pair| match (pair[0].name, pair[1].name) {
            (Some(Name::RerollRanked(_)), Some(other))
            | (Some(other), Some(Name::RerollRanked(_))) => {
                matches!(other, Name::RerollRanked(_) | Name::Reroll { again: false })
            }
            _ => false,
        });
        clash.map_or(Ok(()), |pair| {
            let problem = "merges a reroll by rank with another, which is not supported";
            Err(self.source.blame(
                pair[0].place.start..pair[1].place.end,
                problem,
                "use one of the two",
            ))
        })
    }

    fn test_value(&mut self, TestSyntax { start, value, .. }: &TestSyntax) -> Result<Expr> {
        let source = self.source;
        let fault = || source.no_test_value(*start..value.place.start);
        match value.kind {
            SyntaxKind::Name => {
                if let Some(named) = self.bound_name(&value.place) {
                    return Ok(named);
                }
                let def = self.def_named(&source.key(&value.place));
                def.filter(|def| def.parameters.as_ref().is_some_and(Vec::is_empty))
                    .ok_or_else(fault)?;
            }
            SyntaxKind::Group(..) | SyntaxKind::List(_) | SyntaxKind::Each(_) => {}
            _ => return self.expr(value),
        }
        // Neither a def nor braces can stand here, but `d20==crit` has a better error to come.
        self.links.borrow_mut().seen.last_resort.get_or_insert_with(fault);
        self.expr(value)
    }

    #[inline(never)]
    fn add_modifier(
        &mut self,
        written: &ModifierSyntax,
        draft: &mut ModifierDraft,
        modifiers: &mut Vec<Modifier>,
    ) -> Result<()> {
        let (rules, place) = (self.rulebook.rules(), written.place.clone());
        let name = written.spelling.map(|spelling| spelling.name);
        let compared = written.test.as_ref().map(|test| test.comparison.is_some());
        self.narrow_natives(name, compared);
        let is_critical = matches!(name, Some(Name::Count(_)));
        if matches!(name, Some(Name::Sort | Name::ShowMatches))
            || is_critical && rules.criticals_only_highlight
        {
            let quoted = self.source.quote(place);
            self.note(format!("{quoted} only changes how the dice are shown, not the total"));
            return Ok(());
        }
        // On a d20, `cs` and `cf` usually mark critical rolls, which would make a count far off.
        if rules.doubts
            && is_critical
            && draft.die == Some(&OpenDie::Sides(Operand::Fixed(20.into())))
        {
            let problem =
                "counts dice in Foundry, but only highlights them in Roll20 and rpg-dice-roller";
            let help = "choose the dialect `foundry`, `roll20` or `rpg-dice-roller`";
            return Err(self
                .source
                .blame(place, problem, help)
                .for_want_of(MissingOption::Dialect));
        }
        if rules.doubts && name == Some(Name::X) && compared == Some(false) {
            let value = excerpt(self.source.original(draft.name.end..place.end));
            let written = self.source.quote(place.clone());
            self.note(format!("{written} explodes on {value}, but rulebooks mean times {value}: for that, write `*{value}`"));
        }
        let action =
            self.action(name, draft).ok_or_else(|| self.no_argument(draft.name.clone()))?;
        modifiers.push(Modifier { place, name, action });
        Ok(())
    }

    /// `None` if the modifier lacks an argument that it needs.
    fn action(&mut self, name: Option<Name>, draft: &mut ModifierDraft) -> Option<Action> {
        let (rules, limit) = (self.rulebook.rules(), draft.limit);
        let reroll = |test, again| Action::Change(Step::Reroll { test, again, limit });
        let explosion = |trigger, extent, compound, penetrate| {
            Action::Change(Step::Explode(Explode { trigger, extent, compound, penetrate }))
        };
        let Some(name) = name else { return draft.test().map(Action::Count) };
        Some(match name {
            Name::K
                if draft.comparison.is_some() || draft.value.is_some() && rules.k_keeps_faces =>
            {
                Action::Select(Selector::Passing(draft.test()?))
            }
            Name::K => Action::Select(Selector::Take(End::High, draft.count())),
            Name::Keep(end) => Action::Select(Selector::Take(end, draft.count())),
            Name::Drop(end) => Action::Select(Selector::Skip(end, draft.count())),
            Name::DropPassing => Action::Select(Selector::Failing(draft.test()?)),
            Name::R => reroll(draft.test_or(End::Low)?, !rules.r_rerolls_once),
            Name::Reroll { again } => reroll(draft.test_or(End::Low)?, again),
            Name::Explode { compound, penetrate } => {
                self.negatives |= penetrate;
                explosion(draft.test_or(End::High)?, Extent::Endless, compound, penetrate)
            }
            Name::X => {
                let extent = limit.map_or(Extent::Endless, Extent::AtMost);
                explosion(draft.test_or(End::High)?, extent, false, false)
            }
            Name::ExplodeOnce => {
                let extent = limit.map_or(Extent::Once, Extent::OnceAtMost);
                explosion(draft.test_or(End::High)?, extent, false, false)
            }
            Name::RerollRanked(end) => {
                Action::Change(Step::RerollRanked { end, count: draft.operand()? })
            }
            Name::AddRanked => {
                let picks = draft.value.take()?.number()?.min(Total::ONE);
                let any =
                    Test(vec![Condition::Compare(Comparison::AtLeast, draft.face(End::Low)?)]);
                explosion(any, Extent::AtMost(Operand::Fixed(picks)), false, false)
            }
            Name::AddOne => {
                explosion(draft.test()?, Extent::AtMost(Operand::Fixed(Total::ONE)), false, false)
            }
            Name::Clamp(end) => {
                Action::Change(Step::Clamp { end, bound: draft.operand()?, worth_only: false })
            }
            Name::Unique { again } => Action::Change(Step::Unique { again }),
            Name::Count(end) => Action::Count(draft.test_or(end)?),
            Name::Even => Action::Count(Test(vec![Condition::Even])),
            Name::Odd => Action::Count(Test(vec![Condition::Odd])),
            Name::F => {
                let test = Some(draft.test()?);
                Action::Fail { test, lowest: None, points: Points::MinusOne, needs_count: true }
            }
            Name::Fail(points) => {
                let (test, lowest) = (draft.test(), draft.face(End::Low));
                Action::Fail { test, lowest, points, needs_count: false }
            }
            Name::Margin => {
                let reversed =
                    matches!(draft.comparison, Some(Comparison::Less | Comparison::AtMost));
                Action::Margin { value: draft.value.take()?, reversed }
            }
            Name::Matches => Action::Matches,
            Name::Sort | Name::ShowMatches => return None,
        })
    }

    /// Some programs have a name, but not with this form of argument.
    fn narrow_natives(&mut self, name: Option<Name>, compared: Option<bool>) {
        self.rulebook.native_to(match (name, compared) {
            (Some(Name::K), Some(true)) => native::KEEPS_BY_TEST,
            (Some(Name::K | Name::Keep(_) | Name::Drop(_)), None) => native::BARE_KEEPS,
            (Some(Name::K | Name::Keep(_) | Name::Drop(_) | Name::Clamp(_)), _) => return,
            (_, Some(false)) => native::BARE_NUMBER_TESTS,
            (_, None) => native::BARE_MODIFIERS,
            (_, Some(true)) => return,
        });
    }

    #[cold]
    pub(super) fn no_argument(&self, name: Place) -> Error {
        let help = format!(
            "add the one that is meant, as in `{}2`",
            excerpt(self.source.original(name.clone()))
        );
        self.source.blame(name, "needs a number here", help)
    }
}
