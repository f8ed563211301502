//! A term of dice: its die, and the pool that its modifiers make of them.

use super::Lowerer;
use super::action::{Modifier, operand};
use crate::error::Result;
use crate::model::{
    Dice, End, Expr, ExprKind, FaceRun, Faces, Keep, Landing, Member, OpenDie, Operand, Pool,
    PoolTerm, Score, Selector, Step,
};
use crate::notation::dialect::native;
use crate::notation::syntax::{DiceSyntax, DieSyntax, Place, Syntax, SyntaxKind};
use crate::number::Total;

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn counted_dice(
        &mut self,
        place: &Place,
        count: Option<Expr>,
        written: &DiceSyntax,
    ) -> Result<Expr> {
        let mut faces = None;
        if let DieSyntax::Faces(list) = &written.die {
            if let Some(item) = self.item_of_die_letter(place, written)? {
                return Ok(item);
            }
            let source = self.weighted_faces(list)?;
            let Some(whole) = source.whole_faces() else {
                return self.dice_of(place, count, source, &written.modifiers);
            };
            faces = Some(OpenDie::Faces(whole));
        }
        let mut arguments = Vec::new();
        let mut count =
            count.map_or(Operand::Fixed(Total::ONE), |count| operand(count, &mut arguments));
        let die = faces.map_or_else(|| self.die(&written.die, &mut count, &mut arguments), Ok)?;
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
        let none = Operand::Fixed(Total::ZERO);
        if dice.count == none && dice.die == OpenDie::Sides(none) && modifiers.is_empty() {
            return Ok(self.at(place, ExprKind::Number(Total::ZERO)));
        }
        self.apply_advantage(place, &mut dice);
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
    fn die(
        &mut self,
        written: &DieSyntax,
        count: &mut Operand,
        arguments: &mut Vec<Expr>,
    ) -> Result<OpenDie> {
        let run = |low, high, repeats| FaceRun { low, high, repeats };
        Ok(match written {
            DieSyntax::Sides(sides) => {
                let size = self.expr(sides)?;
                self.check_size_of_die(&sides.place, &size)?;
                OpenDie::Sides(operand(size, arguments))
            }
            DieSyntax::Parameter(parameter) => {
                let (dice, own_arguments) = self.plain_dice(parameter)?;
                (*count, *arguments) = (dice.count, own_arguments);
                dice.die
            }
            DieSyntax::Faces(_) => unreachable!("listed faces are lowered first"),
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

    /// The dice that a parameter with modifiers must hold, and their rolled numbers.
    fn plain_dice(
        &mut self,
        parameter: &Syntax,
    ) -> Result<(Dice<Operand, Operand, OpenDie>, Vec<Expr>)> {
        if let ExprKind::Pool(term) = self.expr(parameter)?.kind
            && let PoolTerm { arguments, pool: Pool { mut members, score: Score::Sum, .. }, .. } =
                *term
            && let Some(Member::Dice(dice)) = members.pop()
            && dice.is_plain()
            && members.is_empty()
        {
            return Ok((dice, arguments));
        }
        let help = "give it a value such as `2d20`, or put the modifiers into its value";
        Err(self.source.blame(
            parameter.place.clone(),
            "has modifiers, so its value must be plain dice",
            help,
        ))
    }

    /// Reads the `L` of `4d6-L` or the `H2` of `4d6-H2`, which is no name, as a drop from `dice`.
    pub(super) fn drop_by_letter(&self, dice: &mut Expr, letter: &Syntax) -> Option<()> {
        let (end, digits) = match (&letter.kind, &self.source.bytes[letter.place.clone()]) {
            (SyntaxKind::Name, [b'l', digits @ ..]) => (End::Low, digits),
            (SyntaxKind::Name, [b'h', digits @ ..]) => (End::High, digits),
            _ => return None,
        };
        let count =
            if digits.is_empty() { 1 } else { str::from_utf8(digits).ok()?.parse::<i64>().ok()? };
        let ExprKind::Pool(term) = &mut dice.kind else { return None };
        let ([Member::Dice(dice)], Score::Sum) = (&mut term.pool.members[..], &term.pool.score)
        else {
            return None;
        };
        if self.bound_name(&letter.place).is_some()
            || self.def_named(&self.source.key(&letter.place)).is_some()
        {
            return None;
        }
        let selectors = vec![Selector::Skip(end, Operand::Fixed(count.into()))];
        dice.steps.push(Step::Keep(Keep { selectors, need_all: false }));
        Some(())
    }
}
