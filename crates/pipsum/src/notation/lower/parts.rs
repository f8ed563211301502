//! A sum seen as dice for one pool, and constants.

use super::Lowerer;
use super::arithmetic::{sealed, summed};
use crate::error::{Error, Result, Span};
use crate::model::{Expr, ExprKind, Faces, Member, OpenDie, Operand, PoolTerm, Score, SumTerm};

/// Each group around a pool copies it. This bound, which one group alone cannot reach, keeps the
/// time to parse linear.
const MOST_POURED: usize = 1 << 20;

/// The terms of a sum, with those of the sums and bare groups inside it.
pub(super) fn flatten(expr: Expr) -> Vec<SumTerm> {
    let mut flat = Vec::new();
    let mut pending = vec![SumTerm { subtracted: false, expr }];
    while let Some(term) = pending.pop() {
        match term.expr.kind {
            ExprKind::Sum(inner) if !is_constant(&term.expr) => {
                pending.extend(inner.into_iter().rev().map(|inner| SumTerm {
                    subtracted: inner.subtracted != term.subtracted,
                    expr: inner.expr,
                }));
            }
            ExprKind::Group(entries) if is_plain_group(&term.expr) => {
                let subtracted = term.subtracted;
                pending.extend(
                    entries
                        .into_iter()
                        .rev()
                        .map(|entry| SumTerm { subtracted, expr: entry.first }),
                );
            }
            _ => flat.push(term),
        }
    }
    flat
}

fn is_plain_group(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Group(entries)
        if !entries.is_empty() && entries.iter().all(|entry| entry.last.is_none() && entry.copies.is_none()))
}

/// The place of what keeps the terms from being poured into one pool, if anything does.
pub(super) fn misfit(terms: &[SumTerm]) -> Option<Span> {
    let mut rolled = terms.iter().filter(|term| !is_constant(&term.expr));
    let alone = match rolled.clone().count() {
        0 => return Some(terms[0].expr.span.clone()),
        count => count == 1,
    };
    let fits = |term: &SumTerm| match &term.expr.kind {
        ExprKind::Pool(inner) if !term.subtracted && inner.pool.score == Score::Sum => {
            alone || inner.entries.is_empty() && inner.pool.keeps.is_empty()
        }
        _ => false,
    };
    rolled.find(|term| !fits(term)).map(|term| term.expr.span.clone())
}

pub(super) fn is_one_die(terms: &[SumTerm]) -> bool {
    let mut rolled =
        terms.iter().filter(|term| !is_constant(&term.expr)).map(|term| &term.expr.kind);
    matches!((rolled.next(), rolled.next()), (Some(ExprKind::Pool(only)), None) if only.pool.holds_one_die())
}

/// Whether a roll is one die and arithmetic that no pool can hold, as `8-1d10` or `2*1d20` is.
/// Scoring its total is then scoring the die with the arithmetic done.
pub(super) fn is_arithmetic_on_one_die(expr: &Expr) -> bool {
    let (mut pending, mut dice, mut only_added) = (vec![expr], 0, true);
    while let Some(part) = pending.pop() {
        match &part.kind {
            _ if is_constant(part) => continue,
            ExprKind::Pool(term)
                if dice == 0 && term.pool.score == Score::Sum && term.pool.holds_one_die() =>
            {
                dice += 1;
                continue;
            }
            ExprKind::Sum(terms) => {
                only_added &= terms.iter().all(|term| !term.subtracted || is_constant(&term.expr))
            }
            ExprKind::Chain(..) | ExprKind::Apply(..) => only_added = false,
            _ => return false,
        }
        pending.extend(part.children());
    }
    dice == 1 && !only_added
}

/// Turns the `-3d10` of `8-3d10`, if it is the only rolled term, into added dice with negative faces.
pub(super) fn add_subtracted_dice(terms: &mut [SumTerm]) {
    let mut rolled = terms.iter_mut().filter(|term| !is_constant(&term.expr));
    if let (Some(SumTerm { subtracted: subtracted @ true, expr }), None) =
        (rolled.next(), rolled.next())
        && let ExprKind::Pool(term) = &mut expr.kind
        && let ([Member::Dice(dice)], Score::Sum) = (&mut term.pool.members[..], &term.pool.score)
        && let (true, OpenDie::Sides(Operand::Fixed(sides))) = (dice.is_plain(), &dice.die)
        && let Some(sides @ 1..) = sides.to_i64()
    {
        dice.die = OpenDie::Faces(Faces::range(-sides, -1));
        *subtracted = false;
    }
}

/// Whether a term is one number for the whole of a group: written, named, or in `[[…]]`.
fn is_constant(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Sum(terms) => matches!(terms[..], [SumTerm { subtracted: false, .. }]),
        kind => matches!(kind, ExprKind::Number(_) | ExprKind::Name(_)),
    }
}

impl Lowerer<'_> {
    /// Pours the dice into `term`, and gives back the sum of the constants.
    pub(super) fn pour(
        &mut self,
        terms: Vec<SumTerm>,
        term: &mut PoolTerm,
        span: Span,
    ) -> Result<Option<Expr>> {
        let mut constants = Vec::new();
        for part in terms {
            let ExprKind::Pool(inner) = part.expr.kind else {
                constants.push(part);
                continue;
            };
            self.poured += inner.pool.members.iter().map(size).sum::<usize>();
            if self.poured > MOST_POURED {
                return Err(Error::limit(
                    "too many groups are nested around a very long list of dice",
                )
                .with_span(span)
                .with_help("put all the modifiers after one group"));
            }
            term.absorb(*inner)?;
        }
        Ok((!constants.is_empty())
            .then(|| Expr::new(sealed(summed(constants, span.clone())), span)))
    }
}

fn size(member: &Member<Operand, Operand, OpenDie>) -> usize {
    let Member::Dice(dice) = member else { return 1 };
    let runs = if let OpenDie::Faces(faces) = &dice.die { faces.runs().len() } else { 1 };
    runs + dice.steps.len()
}
