//! Numbers and operators. Constant parts are folded; one whose folding fails is left for the
//! roll to report, since it may never be reached.

use super::collections::shows_chance;
use super::{Lowerer, parts};
use crate::error::{Error, Result, Span};
use crate::model::{Comparison, Expr, ExprKind, Function, Operator, SumTerm};
use crate::notation::dialect::native;
use crate::notation::syntax::{Place, Syntax, SyntaxKind};
use crate::number::Total;

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn number(&mut self, place: &Place) -> Result<Expr> {
        let digit = |value: i64, byte: &u8| {
            value.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)?.into())
        };
        // Nearly all numbers are whole, and need no reducing.
        if let Some(whole) = self.source.bytes[place.clone()].iter().try_fold(0, digit) {
            return Ok(self.at(place, ExprKind::Number(whole.into())));
        }
        let written = &self.source.bytes[place.clone()];
        let (written, shift) =
            written.strip_suffix(b"%").map_or((written, 0), |digits| (digits, 2));
        let mut parts = written.split(|&byte| byte == b'.');
        let (whole, mut decimals) =
            (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        while let [kept @ .., b'0'] = decimals {
            decimals = kept;
        }
        let append =
            |value: i128, digit: &u8| value.checked_mul(10)?.checked_add((digit - b'0').into());
        let numer = whole.iter().chain(decimals).try_fold(0, append);
        let value = numer.and_then(|numer| {
            Total::ratio(numer, 10i128.checked_pow(decimals.len() as u32 + shift)?)
        });
        let value = value.ok_or_else(|| {
            Error::limit(format!("{} does not fit in 64 bits", self.source.quote(place.clone())))
                .with_span(self.source.span(place.clone()))
                .with_help(format!("use at most 18 digits, or a whole number up to {}", i64::MAX))
        })?;
        Ok(self.constant(place, value))
    }

    pub(super) fn constant(&mut self, place: &Place, value: Total) -> Expr {
        self.fractions |= value.to_i64().is_none();
        self.negatives |= value < Total::ZERO;
        self.at(place, ExprKind::Number(value))
    }

    #[inline(never)]
    pub(super) fn inline_roll(&mut self, place: &Place, inner: &Syntax) -> Result<Expr> {
        self.expr(inner).map(|inner| self.at(place, sealed(inner)))
    }

    #[inline(never)]
    pub(super) fn sum(&mut self, place: &Place, written: &[(bool, Syntax)]) -> Result<Expr> {
        let mut terms = Vec::with_capacity(written.len());
        let mut after_dice = false;
        for &(subtracted, ref term) in written {
            let dice = terms.last_mut().filter(|_| subtracted && after_dice);
            if dice
                .and_then(|dice: &mut SumTerm| self.drop_by_letter(&mut dice.expr, term))
                .is_some()
            {
                self.rulebook.native_to(native::NONE);
                continue;
            }
            after_dice = matches!(term.kind, SyntaxKind::Dice(_));
            self.negatives |= subtracted;
            terms.push(SumTerm { subtracted, expr: self.expr(term)? });
        }
        self.check_percentages(written)?;
        Ok(summed(terms, self.source.span(place.clone())))
    }

    #[inline(never)]
    pub(super) fn product(
        &mut self,
        place: &Place,
        first: &Syntax,
        written: &[(Operator, Syntax)],
    ) -> Result<Expr> {
        let first = self.expr(first)?;
        let mut rest = Vec::with_capacity(written.len());
        for (operator, right) in written {
            let right = self.expr(right)?;
            let signed = *operator == Operator::Modulo && self.negatives;
            rest.push((if signed { self.rulebook.rules().remainder } else { *operator }, right));
        }
        Ok(self.multiplied(place, first, rest))
    }

    #[inline(never)]
    fn multiplied(&mut self, place: &Place, first: Expr, rest: Vec<(Operator, Expr)>) -> Expr {
        let divides = rest.iter().any(|(operator, _)| *operator == Operator::Divide);
        let product = chained(first, rest);
        self.fractions |= divides && !is_whole_number(&product);
        self.at(place, product.kind)
    }

    #[inline(never)]
    pub(super) fn negative(&mut self, place: &Place, operand: &Syntax) -> Result<Expr> {
        let expr = self.expr(operand)?;
        self.negatives = true;
        Ok(summed(vec![SumTerm { subtracted: true, expr }], self.source.span(place.clone())))
    }

    #[inline(never)]
    pub(super) fn compare(
        &mut self,
        place: &Place,
        left: &Syntax,
        written: Comparison,
        right: &Syntax,
        of_total: bool,
    ) -> Result<Expr> {
        let sides = [self.expr(left)?, self.expr(right)?];
        self.note_touching_name(place, left, &sides[1]);
        self.compared(place, sides, written, of_total)
    }

    #[inline(never)]
    fn compared(
        &mut self,
        place: &Place,
        [mut left, right]: [Expr; 2],
        written: Comparison,
        of_total: bool,
    ) -> Result<Expr> {
        let comparison = self.comparison(written);
        let is_listed = || matches!(left.kind, ExprKind::Group(_)) && !shows_chance(&left);
        if self.rulebook.rules().compares_each_die && !of_total && !is_listed() {
            let span = left.span.clone();
            let terms = parts::flatten(left);
            if parts::misfit(&terms).is_none() && !parts::is_one_die(&terms) {
                return self.count_each(place, terms, comparison, right);
            }
            left = summed(terms, span);
        }
        Ok(self.at(place, chained(left, vec![(Operator::Compare(comparison), right)]).kind))
    }

    /// What a comparison means in the dialect.
    pub(super) fn comparison(&mut self, written: Comparison) -> Comparison {
        match (written, self.rulebook.rules().inclusive_comparisons) {
            (Comparison::Greater, true) => Comparison::AtLeast,
            (Comparison::Less, true) => Comparison::AtMost,
            _ => written,
        }
    }

    #[inline(never)]
    pub(super) fn power(
        &mut self,
        place: &Place,
        base: &Syntax,
        exponent: &Syntax,
    ) -> Result<Expr> {
        let (base, exponent) = (self.expr(base)?, self.expr(exponent)?);
        Ok(self.raised(place, base, exponent))
    }

    pub(super) fn raised(&mut self, place: &Place, base: Expr, exponent: Expr) -> Expr {
        let power = chained(base, vec![(Operator::Power, exponent)]);
        self.fractions |= self.negatives && !is_whole_number(&power);
        self.at(place, power.kind)
    }
}

/// Whether it has a part that can make a fraction of whole numbers.
pub(super) fn has_fractions(expr: &Expr) -> bool {
    expr.descendants().any(|part| match &part.kind {
        ExprKind::Number(value) => value.to_i64().is_none(),
        ExprKind::Chain(_, rest) => {
            rest.iter().any(|(operator, _)| matches!(operator, Operator::Divide | Operator::Power))
        }
        _ => false,
    })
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

/// A roll as one total, whose dice no group around it can see.
pub(super) fn sealed(expr: Expr) -> ExprKind {
    match expr.kind {
        ExprKind::Number(_) => expr.kind,
        _ => ExprKind::Sum(vec![SumTerm { subtracted: false, expr }]),
    }
}
