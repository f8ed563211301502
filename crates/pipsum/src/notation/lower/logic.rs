//! `if`, `and`, `or` and `not`, without what constant conditions rule out.

use super::Lowerer;
use super::arithmetic::applied;
use crate::error::Result;
use crate::model::{Expr, ExprKind, Function};
use crate::notation::syntax::{Place, Syntax};

fn truth(expr: &Expr) -> Option<bool> {
    expr.number().map(|value| value != 0)
}

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn choice(
        &mut self,
        place: &Place,
        written: &[(Syntax, Syntax)],
        otherwise: &Syntax,
    ) -> Result<Expr> {
        let was_unreachable = self.unreachable;
        let mut branches = Vec::new();
        let mut certain = None;
        for (condition, result) in written {
            let condition = self.expr(condition)?;
            self.unreachable |= truth(&condition) == Some(false);
            let result = self.expr(result)?;
            match truth(&condition) {
                None if certain.is_none() => branches.push((condition, result)),
                Some(true) if certain.is_none() => certain = Some(result),
                _ => {}
            }
            self.unreachable = was_unreachable || certain.is_some();
        }
        let otherwise = certain.unwrap_or(self.expr(otherwise)?);
        self.unreachable = was_unreachable;
        if branches.is_empty() {
            return Ok(otherwise);
        }
        Ok(self.at(place, ExprKind::If(branches, Box::new(otherwise))))
    }

    #[inline(never)]
    pub(super) fn negated(
        &mut self,
        place: &Place,
        times: usize,
        operand: &Syntax,
    ) -> Result<Expr> {
        let once = applied(Function::Not, self.expr(operand)?);
        Ok(self.at(place, if times % 2 == 1 { once } else { applied(Function::Not, once) }.kind))
    }

    /// Parts joined by `and`, or else by `or`.
    #[inline(never)]
    pub(super) fn joined(
        &mut self,
        place: &Place,
        written: &[Syntax],
        need_all: bool,
    ) -> Result<Expr> {
        let was_unreachable = self.unreachable;
        let mut parts = Vec::with_capacity(written.len());
        for part in written {
            let part = self.expr(part)?;
            self.unreachable |= truth(&part) == Some(!need_all);
            parts.push(part);
        }
        self.unreachable = was_unreachable;
        // The first part that is not known to leave the result open.
        let kind = match parts.iter().map(truth).find(|&truth| truth != Some(need_all)) {
            None => ExprKind::Number(i64::from(need_all).into()),
            Some(Some(decisive)) => ExprKind::Number(i64::from(decisive).into()),
            Some(None) if need_all => ExprKind::And(parts),
            Some(None) => ExprKind::Or(parts),
        };
        Ok(self.at(place, kind))
    }
}
