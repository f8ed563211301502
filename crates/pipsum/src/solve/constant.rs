//! A shortcut for small parts without dice, such as the conditions on a named roll.

use super::Builder;
use crate::model::{Expr, ExprKind, SumTerm};
use crate::number::Total;

/// A failed try is wasted, so only this many levels, of this many parts each, are tried.
const LEVELS: u32 = 3;
const PARTS: usize = 4;

impl Builder<'_> {
    /// `None` also for a fault, which the full route then reports with its place.
    #[inline(never)]
    pub(super) fn constant(&self, expr: &Expr) -> Option<Total> {
        self.constant_within(expr, LEVELS)
    }

    fn constant_within(&self, expr: &Expr, levels: u32) -> Option<Total> {
        let inner = |part: &Expr| self.constant_within(part, levels.checked_sub(1)?);
        match &expr.kind {
            ExprKind::Number(total) => Some(*total),
            ExprKind::Name(place) => self.names[*place].fixed(),
            ExprKind::Sum(terms) if terms.len() <= PARTS => {
                terms.iter().try_fold(Total::ZERO, |sum, SumTerm { subtracted, expr }| {
                    let term = inner(expr)?;
                    if *subtracted { sum.checked_sub(term) } else { sum.checked_add(term) }
                })
            }
            ExprKind::Chain(first, rest) if rest.len() < PARTS => {
                rest.iter().try_fold(inner(first)?, |left, (operator, right)| {
                    operator.apply(left, inner(right)?).ok()
                })
            }
            ExprKind::And(parts) | ExprKind::Or(parts) if parts.len() <= PARTS => {
                let stops = matches!(expr.kind, ExprKind::Or(_));
                for part in parts {
                    if (inner(part)? != 0) == stops {
                        return Some(i64::from(stops).into());
                    }
                }
                Some(i64::from(!stops).into())
            }
            _ => None,
        }
    }
}
