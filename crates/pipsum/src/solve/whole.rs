//! Arithmetic on known whole numbers, which is most of the work of going through the totals of names.

use super::{Solver, Spread};
use crate::error::Result;
use crate::model::{Datum, Expr, ExprKind, Function, Operator};
use crate::number::Total;

const NODE_NANOSECONDS: u64 = 4;

/// The total of a node that only calculates, if every step of it is whole. `None` leaves all else,
/// faults too, to the general methods.
#[inline(always)]
pub(super) fn total(solver: &mut Solver, expr: &Expr) -> Result<Option<i64>> {
    let mut calculation = Calculation { names: solver.scope(), nodes: 0 };
    let total = calculation.value(expr);
    solver.meter.tick(NODE_NANOSECONDS * calculation.nodes)?;
    Ok(total)
}

struct Calculation<'a> {
    names: &'a [Spread],
    nodes: u64,
}

impl Calculation<'_> {
    #[inline(always)]
    fn value(&mut self, expr: &Expr) -> Option<i64> {
        match expr.kind {
            ExprKind::Name(place) => match self.names[place] {
                Spread::Sure(Datum::Number(total)) => total.to_i64(),
                _ => None,
            },
            ExprKind::Number(total) => total.to_i64(),
            _ => self.compound(expr),
        }
    }

    fn compound(&mut self, expr: &Expr) -> Option<i64> {
        match &expr.kind {
            ExprKind::Sum(terms) => {
                self.nodes += terms.len() as u64;
                let mut sum = 0i64;
                for term in terms {
                    let value = self.value(&term.expr)?;
                    sum = if term.subtracted {
                        sum.checked_sub(value)
                    } else {
                        sum.checked_add(value)
                    }?;
                }
                Some(sum)
            }
            ExprKind::Chain(first, rest) => {
                self.nodes += rest.len() as u64;
                let mut left = self.value(first)?;
                for (operator, right) in rest {
                    left = operator.of_whole(left, self.value(right)?)?;
                }
                Some(left)
            }
            ExprKind::If(branches, otherwise) => {
                for (condition, result) in branches {
                    self.nodes += 1;
                    if self.value(condition)? != 0 {
                        return self.value(result);
                    }
                }
                self.value(otherwise)
            }
            ExprKind::And(parts) => self.until(parts, false),
            ExprKind::Or(parts) => self.until(parts, true),
            ExprKind::Apply(function, inner) => self.applied(*function, inner),
            _ => None,
        }
    }

    /// A quotient need not be whole if it is rounded at once.
    #[inline(never)]
    fn applied(&mut self, function: Function, inner: &Expr) -> Option<i64> {
        let argument = match &inner.kind {
            ExprKind::Chain(above, rest) if let [(Operator::Divide, below)] = &rest[..] => {
                Total::ratio(self.value(above)?.into(), self.value(below)?.into())?
            }
            _ => self.value(inner)?.into(),
        };
        function.apply(argument).ok()?.to_i64()
    }

    #[inline(never)]
    fn until(&mut self, parts: &[Expr], stops: bool) -> Option<i64> {
        for part in parts {
            self.nodes += 1;
            if (self.value(part)? != 0) == stops {
                return Some(stops.into());
            }
        }
        Some((!stops).into())
    }
}
