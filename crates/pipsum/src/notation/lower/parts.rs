//! A sum seen as dice for one pool, and constants.

use super::Lowerer;
use super::arithmetic::{sealed, summed};
use super::scoring::holds_one_die;
use crate::error::{Error, Result, Span};
use crate::model::{Expr, ExprKind, Member, OpenDie, Operand, PoolTerm, Score, SumTerm};

/// Each group around a pool copies it. This bound, which one group alone cannot reach, keeps the
/// time to parse linear.
const MOST_POURED: usize = 1 << 20;

/// The terms of a sum, with those of the sums inside it.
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
            _ => flat.push(term),
        }
    }
    flat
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
    matches!((rolled.next(), rolled.next()), (Some(ExprKind::Pool(only)), None) if holds_one_die(&only.pool))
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
