//! A term of dice: its count, its die, and the pool that its modifiers make of them.

use super::Lowerer;
use super::action::{Modifier, operand};
use super::arithmetic::applied;
use crate::error::Result;
use crate::model::{
    Dice, Expr, FaceRun, Faces, Landing, Member, OpenDie, Operand, Pool, PoolTerm, Score,
};
use crate::notation::dialect::native;
use crate::notation::syntax::{
    DiceSyntax, DieSyntax, FaceList, ListEntry, Place, Syntax, SyntaxKind,
};
use crate::number::Total;

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn dice(&mut self, place: &Place, written: &DiceSyntax) -> Result<Expr> {
        let mut arguments = Vec::new();
        let count = match &written.count {
            Some(count) => operand(self.dice_count(count)?, &mut arguments),
            None => Operand::Fixed(Total::ONE),
        };
        let die = self.die(&written.die, &mut arguments)?;
        let modifiers = self.modifiers(&written.modifiers, Some(&die), &mut arguments)?;
        let dice = Dice { count, die, landing: Landing::default(), steps: Vec::new() };
        self.dice_term(place, dice, arguments, modifiers)
    }

    #[inline(never)]
    fn dice_term(
        &mut self,
        place: &Place,
        mut dice: Dice<Operand, Operand, OpenDie>,
        arguments: Vec<Expr>,
        modifiers: Vec<Modifier>,
    ) -> Result<Expr> {
        let mut scorers = Vec::new();
        if !modifiers.is_empty() {
            self.check_modifiers_on(&dice, &modifiers)?;
            scorers = self.arrange(modifiers, &mut dice.landing, &mut dice.steps);
        }
        let pool = Pool { members: vec![Member::Dice(dice)], keeps: Vec::new(), score: Score::Sum };
        let term = PoolTerm { arguments, entries: Vec::new(), pool };
        // What is sure to fail is reported at once.
        if term.arguments.is_empty() && !self.unreachable {
            term.resolve(&[]).map_err(|error| error.with_span(self.source.span(place.clone())))?;
        }
        self.scored(place, term, None, scorers)
    }

    #[inline(never)]
    fn dice_count(&mut self, written: &Syntax) -> Result<Expr> {
        let count = self.expr(written)?;
        if matches!(written.kind, SyntaxKind::Brackets(_)) {
            let fixed = count.number().is_some();
            self.rulebook.native_to(if fixed {
                native::BRACKETED_AMOUNTS
            } else {
                native::ROLLED_COUNTS
            });
        }
        Ok(match self.fractions.then(|| self.rulebook.rules().count_rounding).flatten() {
            Some(rounding) => applied(rounding, count),
            None => count,
        })
    }

    #[inline(never)]
    fn die(&mut self, written: &DieSyntax, arguments: &mut Vec<Expr>) -> Result<OpenDie> {
        let run = |low, high, repeats| FaceRun { low, high, repeats };
        Ok(match written {
            DieSyntax::Sides(sides) => OpenDie::Sides(operand(self.expr(sides)?, arguments)),
            DieSyntax::Faces(list) => OpenDie::Faces(self.faces(list)?),
            DieSyntax::Percent if self.rulebook.rules().percent_in_tens => {
                OpenDie::Faces(Faces::new((0..10).map(|tens| run(10 * tens, 10 * tens, 1)))?)
            }
            DieSyntax::Percent => OpenDie::Sides(Operand::Fixed(100.into())),
            DieSyntax::Fudge { mostly_blank } => {
                self.negatives = true;
                self.rulebook.native_to(native::FUDGE_DICE);
                let blanks = mostly_blank.then_some(run(0, 0, 3));
                OpenDie::Faces(Faces::new(blanks.into_iter().chain([run(-1, 1, 1)]))?)
            }
        })
    }

    #[inline(never)]
    pub(super) fn faces(&mut self, list: &FaceList) -> Result<Faces> {
        let runs: Vec<_> =
            list.entries.iter().map(|entry| self.face_run(entry)).collect::<Result<_>>()?;
        Faces::new(runs).map_err(|error| error.with_span(self.source.span(list.place.clone())))
    }

    fn face_run(&mut self, ListEntry { first, last, repeats }: &ListEntry) -> Result<FaceRun> {
        let low = self.face_number(first)?;
        let high = last.as_ref().map_or(Ok(low), |last| self.face_number(last))?;
        let times = repeats.as_ref().map_or(Ok(1), |repeats| self.face_number(repeats))?;
        let range = first.place.start..last.as_ref().unwrap_or(first).place.end;
        if low > high {
            let help = format!("put the lower end first: `{high}..{low}`");
            return Err(self.source.error(
                range,
                format!("the range {low}..{high} is empty"),
                help,
            ));
        }
        let repeats = u64::try_from(times).map_err(|_| {
            let message = format!("a face cannot be repeated {times} times");
            let place = range.end..repeats.as_ref().unwrap_or(first).place.end;
            self.source.error(place, message, "use 0 or more, as in `{0:3,1}`")
        })?;
        self.negatives |= low < 0;
        Ok(FaceRun { low, high, repeats })
    }

    fn face_number(&mut self, written: &Syntax) -> Result<i64> {
        let value = self.expr(written)?.number().and_then(Total::to_i64);
        value.ok_or_else(|| self.source.no_face(written.place.clone()))
    }
}
