//! Sums, operators, logic and `if`.

use super::player::{OpenNode, Player, PlayerStep, Want};
use crate::error::Result;
use crate::model::{Comparison, Datum, Expr, ExprKind, Function, Operator, SumTerm, whole_count};

impl<'a> Player<'a> {
    pub(super) fn sum(&mut self, frame: &OpenNode, terms: &'a [SumTerm]) -> Result<PlayerStep<'a>> {
        let joins = frame.want == Want::Pool && frame.expr.may_join_pools();
        if let Some(last) = frame.step.checked_sub(1) {
            let value = self.values.pop();
            let before = if last == 0 { Datum::ZERO } else { self.values.pop() };
            let sum = next_sum(&before, value, &terms[last], last == 0)?;
            self.count_work(&sum)?;
            self.values.push(sum);
        }
        let Some(term) = terms.get(frame.step) else {
            return Ok(PlayerStep::Give(self.values.pop()));
        };
        self.detail.add(match (frame.step, term.subtracted) {
            (0, false) => "",
            (0, true) => "-",
            (_, false) => " + ",
            (_, true) => " - ",
        });
        Ok(PlayerStep::Operand(&term.expr, if joins { Want::Pool } else { Want::Total }))
    }

    pub(super) fn chain(
        &mut self,
        frame: &OpenNode,
        first: &'a Expr,
        rest: &'a [(Operator, Expr)],
    ) -> Result<PlayerStep<'a>> {
        let (opening, closing) = match rest[0].0 {
            Operator::Min => ("min(", ")"),
            Operator::Max => ("max(", ")"),
            _ => ("", ""),
        };
        if frame.step == 0 {
            self.detail.add(opening);
            let want = wanted_by(rest[0].0);
            let loosest =
                matches!(rest[0].0, Operator::Compare(_)) && matches!(first.kind, ExprKind::Sum(_));
            return Ok(if loosest {
                PlayerStep::Roll(first, want)
            } else {
                PlayerStep::Operand(first, want)
            });
        }
        if frame.step > 1 {
            let (right, left) = (self.values.pop(), self.values.pop());
            self.values.push(match rest[frame.step - 2].0 {
                Operator::Compare(comparison) => left.passes(comparison, &right)?.into(),
                operator => operator.apply(left.number()?, right.number()?)?.into(),
            });
        }
        let Some((operator, right)) = rest.get(frame.step - 1) else {
            self.detail.add(closing);
            return Ok(PlayerStep::Give(self.values.pop()));
        };
        self.detail.add(symbol(*operator));
        Ok(PlayerStep::Operand(right, wanted_by(*operator)))
    }

    pub(super) fn apply(
        &mut self,
        frame: &OpenNode,
        function: Function,
        argument: &'a Expr,
    ) -> Result<PlayerStep<'a>> {
        if frame.step > 0 {
            self.detail.add(")");
            return Ok(PlayerStep::Give(function.apply(self.values.pop().number()?)?.into()));
        }
        self.detail.add(match function {
            Function::Floor => "floor(",
            Function::Ceil => "ceil(",
            Function::Round | Function::RoundAway => "round(",
            Function::Trunc => "trunc(",
            Function::Abs => "abs(",
            Function::Sign => "sign(",
            Function::Not => "not (",
        });
        Ok(PlayerStep::Roll(argument, Want::Number))
    }

    /// Rolls the parts until one has the `decisive` truth, which is then the result.
    pub(super) fn until(
        &mut self,
        frame: &OpenNode,
        parts: &'a [Expr],
        decisive: bool,
        joint: &str,
    ) -> PlayerStep<'a> {
        if frame.step > 0 && (self.values.pop() != Datum::ZERO) == decisive {
            return PlayerStep::Give(decisive.into());
        }
        let Some(part) = parts.get(frame.step) else { return PlayerStep::Give((!decisive).into()) };
        self.detail.add(if frame.step > 0 { joint } else { "" });
        match part.kind {
            ExprKind::Chain(..) => PlayerStep::Roll(part, Want::Number),
            _ => PlayerStep::Operand(part, Want::Number),
        }
    }

    /// The frame's note says whether a result is being rolled.
    pub(super) fn branch(
        &mut self,
        frame: &mut OpenNode,
        branches: &'a [(Expr, Expr)],
        otherwise: &'a Expr,
    ) -> PlayerStep<'a> {
        if frame.note > 0 {
            return PlayerStep::Give(self.values.pop());
        }
        if let Some(last) = frame.step.checked_sub(1) {
            if self.values.pop() != Datum::ZERO {
                self.detail.add("? yes: ");
                frame.note = 1;
                return PlayerStep::Roll(&branches[last].1, frame.want);
            }
            // A def tends to start with cases that do not apply, and would show them at each call.
            if !(self.open_calls > 0 && self.hide_if_certain(self.child_start)) {
                self.detail.add("? no: ");
            }
        }
        if let Some((condition, _)) = branches.get(frame.step) {
            return PlayerStep::Roll(condition, Want::Number);
        }
        frame.note = 1;
        PlayerStep::Roll(otherwise, frame.want)
    }

    /// The frame's note counts the runs that are left.
    pub(super) fn repeat(
        &mut self,
        frame: &mut OpenNode,
        count: &'a Expr,
        body: &'a Expr,
    ) -> Result<PlayerStep<'a>> {
        let sum = match frame.step {
            0 => return Ok(self.argument(count)),
            1 => {
                self.end_argument(Some(count));
                frame.note = whole_count(self.values.pop().number()?)?;
                self.admit(frame.note)?;
                self.detail.add(if frame.note == 0 { "(0" } else { "(" });
                Datum::ZERO
            }
            _ => {
                self.detail.add(if frame.note > 0 { " + " } else { "" });
                let run = self.values.pop();
                self.values.pop().plus(&run, 1)?
            }
        };
        if frame.note == 0 {
            self.detail.add(")");
            return Ok(PlayerStep::Give(sum));
        }
        frame.note -= 1;
        self.values.push(sum);
        Ok(PlayerStep::Operand(body, Want::Total))
    }
}

/// What a sum comes to with one more term. Pools that it is given are joined.
pub(super) fn next_sum(sum: &Datum, value: Datum, term: &SumTerm, is_first: bool) -> Result<Datum> {
    match (sum, &value) {
        (_, Datum::Pool(_)) if is_first => Ok(value),
        (Datum::Pool(before), Datum::Pool(items)) => Ok(Datum::Pool(before.joined(items))),
        _ => add(sum, &value, term),
    }
}

/// A term of the wrong kind is at fault itself, but an overflow is the whole sum's.
#[inline]
fn add(sum: &Datum, value: &Datum, term: &SumTerm) -> Result<Datum> {
    let sum = sum.total()?.plus(&value.total()?, if term.subtracted { -1 } else { 1 });
    sum.map_err(
        |error| if error.is_overflow() { error } else { error.with_span(term.expr.span.clone()) },
    )
}

fn wanted_by(operator: Operator) -> Want {
    match operator {
        Operator::Compare(Comparison::Equal | Comparison::NotEqual) => Want::Total,
        _ => Want::Number,
    }
}

pub(super) fn symbol(operator: Operator) -> &'static str {
    match operator {
        Operator::Multiply => " * ",
        Operator::Divide => " / ",
        Operator::FloorDivide => " // ",
        Operator::Modulo | Operator::Remainder => " % ",
        Operator::Power => " ^ ",
        Operator::Min | Operator::Max => ", ",
        Operator::Compare(Comparison::Equal) => " == ",
        Operator::Compare(Comparison::NotEqual) => " != ",
        Operator::Compare(Comparison::Less) => " < ",
        Operator::Compare(Comparison::AtMost) => " <= ",
        Operator::Compare(Comparison::Greater) => " > ",
        Operator::Compare(Comparison::AtLeast) => " >= ",
    }
}
