//! Sums, products and powers. Constant parts are folded; one whose folding fails is left for the
//! roll to report, since it may never be reached.

use super::Parser;
use crate::error::{Result, Span};
use crate::model::{Expr, ExprKind, Function, Operator, SumTerm};
use crate::notation::Dialect::{Avrae, Roll20, RpgDiceRoller};
use crate::number::Total;

impl Parser<'_> {
    pub(super) fn sum(&mut self) -> Result<Expr> {
        let start = self.skip_blanks();
        let mut terms = Vec::new();
        let mut subtracted = false;
        loop {
            terms.push(SumTerm { subtracted, expr: self.product()? });
            subtracted = self.eat("-");
            self.negatives |= subtracted;
            if !subtracted && !self.eat("+") {
                return Ok(summed(terms, self.source.span(start..self.at)));
            }
        }
    }

    fn product(&mut self) -> Result<Expr> {
        let first = self.unary()?;
        match self.eat_product_operator() {
            Some(operator) => self.rest_of_product(first, operator),
            None => Ok(first),
        }
    }

    #[inline(never)]
    fn rest_of_product(&mut self, first: Expr, operator: Operator) -> Result<Expr> {
        let mut rest = Vec::new();
        let mut next = Some(operator);
        while let Some(mut operator) = next {
            let right = self.unary()?;
            if operator == Operator::Modulo && self.negatives && self.follows(Roll20) {
                operator = Operator::Remainder;
            }
            rest.push((operator, right));
            next = self.eat_product_operator();
        }
        let divides = rest.iter().any(|(operator, _)| *operator == Operator::Divide);
        let product = chained(first, rest);
        self.fractions |= divides && !is_whole_number(&product);
        Ok(product)
    }

    #[inline(never)]
    fn eat_product_operator(&mut self) -> Option<Operator> {
        if self.eat("*") {
            Some(Operator::Multiply)
        } else if self.eat("//") {
            // In rpg-dice-roller this starts a comment.
            self.contested = true;
            self.native_to(&[Avrae]);
            Some(Operator::FloorDivide)
        } else if self.eat("/") {
            Some(Operator::Divide)
        } else if self.eat("%") {
            Some(Operator::Modulo)
        } else if self.next() > self.at && self.eat("x ") {
            self.native_to(&[]);
            Some(Operator::Multiply)
        } else {
            None
        }
    }

    fn unary(&mut self) -> Result<Expr> {
        let start = self.skip_blanks();
        let mut negated = false;
        loop {
            if self.eat("-") {
                negated = !negated;
            } else if !self.eat("+") {
                break;
            }
        }
        let mut expr = self.atom()?;
        if self.eat("^") || self.eat("**") {
            expr = self.power(expr)?;
        }
        Ok(if negated { self.negative(start, expr) } else { expr })
    }

    #[inline(never)]
    fn negative(&mut self, start: usize, expr: Expr) -> Expr {
        self.negatives = true;
        summed(vec![SumTerm { subtracted: true, expr }], self.source.span(start..self.at))
    }

    #[inline(never)]
    fn power(&mut self, base: Expr) -> Result<Expr> {
        self.native_to(&[Roll20, RpgDiceRoller]);
        self.descend()?;
        let exponent = self.unary()?;
        self.depth -= 1;
        Ok(self.raised(base, exponent))
    }

    pub(super) fn raised(&mut self, base: Expr, exponent: Expr) -> Expr {
        let power = chained(base, vec![(Operator::Power, exponent)]);
        self.fractions |= self.negatives && !is_whole_number(&power);
        power
    }
}

fn is_whole_number(expr: &Expr) -> bool {
    expr.number().and_then(Total::to_i64).is_some()
}

pub(super) fn summed(mut terms: Vec<SumTerm>, span: Span) -> Expr {
    if let [SumTerm { subtracted: false, .. }] = terms[..] {
        return terms.remove(0).expr;
    }
    let constant = terms.iter().try_fold(Total::ZERO, |sum, term| {
        let value = term.expr.number()?;
        if term.subtracted { sum.checked_sub(value) } else { sum.checked_add(value) }
    });
    Expr::new(constant.map_or(ExprKind::Sum(terms), ExprKind::Number), span)
}

pub(super) fn chained(first: Expr, rest: Vec<(Operator, Expr)>) -> Expr {
    let Some((_, last)) = rest.last() else { return first };
    let span = first.span.start..last.span.end;
    let constant = first.number().and_then(|first| {
        rest.iter()
            .try_fold(first, |left, (operator, right)| operator.apply(left, right.number()?).ok())
    });
    Expr::new(
        constant.map_or_else(|| ExprKind::Chain(Box::new(first), rest), ExprKind::Number),
        span,
    )
}

pub(super) fn applied(function: Function, argument: Expr) -> Expr {
    let span = argument.span.clone();
    let constant = argument.number().and_then(|value| function.apply(value).ok());
    let kind =
        constant.map_or_else(|| ExprKind::Apply(function, Box::new(argument)), ExprKind::Number);
    Expr::new(kind, span)
}
