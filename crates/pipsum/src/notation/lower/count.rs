//! The count of a term of dice, which a dialect may round or allow to be negative.

use super::Lowerer;
use super::arithmetic::{applied, chained};
use crate::error::Result;
use crate::model::{Binding, Expr, ExprKind, Function, Member, Operator, Score, SumTerm};
use crate::notation::dialect::native;
use crate::notation::syntax::{DiceSyntax, ModifierName, Place, Syntax, SyntaxKind};
use crate::number::Total;

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn dice(&mut self, place: &Place, written: &DiceSyntax) -> Result<Expr> {
        let count = written.count.as_ref().map(|count| self.dice_count(count)).transpose()?;
        self.sized_by(place, written.count.as_ref());
        // A margin is taken after the sign is changed, which `signed_dice` does not do.
        let has_margin = written
            .modifiers
            .iter()
            .any(|it| it.spelling.is_some_and(|it| it.name == ModifierName::Margin));
        match count {
            Some(count)
                if self.negatives
                    && !has_margin
                    && can_be_negative(&count)
                    && self.rulebook.rules().negative_counts =>
            {
                self.signed_dice(place, count, written)
            }
            count => self.counted_dice(place, count, written),
        }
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

    /// As many dice as the size of the count, with its sign.
    #[inline(never)]
    fn signed_dice(&mut self, place: &Place, count: Expr, written: &DiceSyntax) -> Result<Expr> {
        if count.number().is_some() {
            let expr = self.counted_dice(place, Some(applied(Function::Abs, count)), written)?;
            return Ok(self.at(place, ExprKind::Sum(vec![SumTerm { subtracted: true, expr }])));
        }
        let [size, sign] = [Function::Abs, Function::Sign]
            .map(|part| applied(part, self.at(place, ExprKind::Name(self.bound))));
        self.bound += 1;
        let dice = self.counted_dice(place, Some(size), written)?;
        self.bound -= 1;
        let body = Box::new(chained(dice, vec![(Operator::Multiply, sign)]));
        Ok(self
            .at(place, ExprKind::Let(vec![Binding { name: "count".into(), value: count }], body)))
    }
}

/// Whether a count is sure to be negative sometimes. Only numbers and sums of plain dice are
/// looked into: the roll itself refuses any other count that turns out negative.
fn can_be_negative(count: &Expr) -> bool {
    ends(count).is_some_and(|(lowest, _)| lowest < Total::ZERO)
}

fn ends(expr: &Expr) -> Option<(Total, Total)> {
    match &expr.kind {
        ExprKind::Number(value) => Some((*value, *value)),
        ExprKind::Sum(terms) => {
            terms.iter().try_fold((Total::ZERO, Total::ZERO), |(low, high), term| {
                let (least, most) = ends(&term.expr)?;
                match term.subtracted {
                    true => low.checked_sub(most).zip(high.checked_sub(least)),
                    false => low.checked_add(least).zip(high.checked_add(most)),
                }
            })
        }
        ExprKind::Pool(term) if term.arguments.is_empty() => {
            let pool = term.resolve(&[]).ok()?;
            let ([Member::Dice(dice)], Score::Sum) = (&pool.members[..], &pool.score) else {
                return None;
            };
            let count = Total::from(i64::try_from(dice.count).ok().filter(|_| dice.is_plain())?);
            count
                .checked_mul(dice.die.lowest().into())
                .zip(count.checked_mul(dice.die.highest().into()))
        }
        _ => None,
    }
}
