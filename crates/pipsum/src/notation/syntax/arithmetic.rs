//! Sums, products, signs and powers.

use super::{FormulaParser, Syntax, SyntaxKind};
use crate::model::Operator;
use crate::notation::dialect::native;

impl FormulaParser<'_> {
    pub(super) fn sum(&mut self) -> Syntax {
        let start = self.skip_blanks();
        let first = self.product();
        let Some(subtracted) = self.eat_sign() else { return first };
        let mut terms = vec![(false, first), (subtracted, self.product())];
        while let Some(subtracted) = self.eat_sign() {
            terms.push((subtracted, self.product()));
        }
        self.since(start, SyntaxKind::Sum(terms))
    }

    /// Reads a sign, and says whether it is a minus.
    fn eat_sign(&mut self) -> Option<bool> {
        if self.eat("-") { Some(true) } else { self.eat("+").then_some(false) }
    }

    fn product(&mut self) -> Syntax {
        let start = self.skip_blanks();
        let first = self.unary();
        let mut rest = Vec::new();
        while let Some(operator) = self.eat_product_operator() {
            rest.push((operator, self.unary()));
        }
        if rest.is_empty() {
            first
        } else {
            self.since(start, SyntaxKind::Product(first.into(), rest))
        }
    }

    #[inline(never)]
    fn eat_product_operator(&mut self) -> Option<Operator> {
        if self.eat("*") {
            Some(Operator::Multiply)
        } else if self.eat("//") {
            self.rulebook.native_to(native::FLOOR_DIVISION);
            Some(Operator::FloorDivide)
        } else if self.eat("/") {
            Some(Operator::Divide)
        } else if self.eat("%") {
            Some(Operator::Modulo)
        } else if self.next() > self.at && self.eat("x ") {
            self.rulebook.native_to(native::NONE);
            Some(Operator::Multiply)
        } else {
            None
        }
    }

    fn unary(&mut self) -> Syntax {
        let start = self.skip_blanks();
        let mut negated = false;
        while let Some(minus) = self.eat_sign() {
            negated ^= minus;
        }
        let mut operand = self.atom();
        if self.eat("^") || self.eat("**") {
            self.rulebook.native_to(native::POWER);
            let (base, exponent) = (operand.place.start, self.nested(Self::unary));
            operand = self.since(base, SyntaxKind::Power(operand.into(), exponent.into()));
        }
        if negated { self.since(start, SyntaxKind::Negative(operand.into())) } else { operand }
    }
}
