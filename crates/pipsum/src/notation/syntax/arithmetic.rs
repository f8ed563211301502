//! Sums, products, signs and powers.

use super::source::PARAMETER;
use super::{FormulaParser, Syntax, SyntaxKind};
use crate::model::Operator;
use crate::notation::dialect::native;

impl FormulaParser<'_> {
    pub(super) fn sum(&mut self) -> Syntax {
        let start = self.skip_blanks();
        let first = self.product();
        let Some(subtracted) = self.eat_joint() else { return first };
        let mut terms = vec![(false, first), (subtracted, self.product())];
        while let Some(subtracted) = self.eat_joint() {
            terms.push((subtracted, self.product()));
        }
        self.since(start, SyntaxKind::Sum(terms))
    }

    /// As [`eat_sign`](Self::eat_sign), but a parameter may bring the sign itself.
    fn eat_joint(&mut self) -> Option<bool> {
        if self.ahead().first() != Some(&PARAMETER) {
            return self.eat_sign();
        }
        self.joined_parameter = Some(self.next());
        Some(false)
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
        if !rest.is_empty() && self.source.bytes[first.place.end..].starts_with(b" x ") {
            self.note_repeating(&first, &rest[0].1);
        }
        if rest.is_empty() {
            first
        } else {
            self.since(start, SyntaxKind::Product(first.into(), rest))
        }
    }

    /// To some bots, `6 x 4d6` is six rolls.
    #[cold]
    fn note_repeating(&mut self, left: &Syntax, right: &Syntax) {
        if matches!((&left.kind, &right.kind), (SyntaxKind::Number, SyntaxKind::Dice(_)))
            && left.place.start == 0
        {
            let product = self.source.quote(0..right.place.end);
            self.notes.push(format!(
                "{product} multiplies one roll; to add up separate rolls, use `repeat`"
            ));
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
        if self.field_comes_next() || self.index_comes_next() {
            operand = self.reached_into(operand);
        }
        if self.eat("^") || self.eat("**") {
            self.rulebook.native_to(native::POWER);
            let (base, exponent) = (operand.place.start, self.nested(Self::unary));
            operand = self.since(base, SyntaxKind::Power(operand.into(), exponent.into()));
        }
        if negated { self.since(start, SyntaxKind::Negative(operand.into())) } else { operand }
    }
}
