//! The chance of a total or a range of them, and of beating another roll.

use dashu_base::UnsignedAbs;
use dashu_int::UBig;
use dashu_int::fast_div::ConstDivisor;

use super::{Attempt, FIRST_REACH, ask, largest_number};
use crate::answer::{Chance, Versus};
use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::model::{ExprKind, Operator};
use crate::number::Total;
use crate::quantity::{Cut, Engine, Range, Span, Value, span_of};
use crate::question::Roll;
use crate::solve;
use crate::sum::Sum;

/// The seconds spent on listing an endless roll all the way to a far total, where its bounds give
/// no digit of the chance, and where they give every one.
const FOR_DIGITS: f64 = 5.0;
const FOR_EXACTNESS: f64 = 0.1;

/// A sum, with the lowest and the highest total that is asked about.
type PlainQuestion = (Sum, Option<i64>, Option<i64>);

impl Roll {
    /// The chance of a total from `at_least` to `at_most`; a missing bound leaves that side open.
    ///
    /// # Errors
    ///
    /// If the roll can meet a fault, the work does not fit the limits of `ctx`, or
    /// [`Precision::Exact`] is asked of a chance that can only be bounded. The other questions
    /// fail in the same cases.
    pub fn chance(
        &self,
        at_least: Option<Total>,
        at_most: Option<Total>,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Chance> {
        let span = Span::between(at_least, at_most);
        // A comparison is settled while the value is built, where exact parts are preferred.
        if precision == Precision::Float
            && self.is_yes_or_no()
            && let Some((sum, low, high)) = self.as_plain_question(span, ctx)?
        {
            return sum.chance(low, high, precision, ctx);
        }
        self.ask(&[at_least, at_most], precision, ctx, |attempt| attempt.chance(span))
    }

    /// The exact chance `a / b` as the number `a * b^-1` modulo a prime.
    ///
    /// # Errors
    ///
    /// Also if `prime` is not one, or divides `b`.
    pub fn chance_modulo(
        &self,
        at_least: Option<Total>,
        at_most: Option<Total>,
        prime: u64,
        ctx: &Context,
    ) -> Result<u64> {
        if let Some((sum, low, high)) =
            self.as_plain_question(Span::between(at_least, at_most), ctx)?
        {
            return sum.chance_modulo(low, high, prime, ctx);
        }
        // The certain question checks that the modulus is prime.
        Sum::constant(0).chance_modulo(None, None, prime, ctx)?;
        let chance = self.chance(at_least, at_most, Precision::Exact, ctx)?;
        let (above, below) = chance.fraction().ok_or_else(super::only_bounded)?.parts();
        let ring = ConstDivisor::new(UBig::from(prime.max(2)));
        let inverse = ring.reduce(below.clone()).inv().ok_or_else(|| {
            Error::input(format!("{prime} divides the denominator of this chance"))
                .with_help("use a larger prime, such as 998244353")
        })?;
        Ok(u64::try_from((inverse * ring.reduce(above.unsigned_abs())).residue()).unwrap_or(0))
    }

    /// The same question about a plain sum, where the roll is one or compares two.
    fn as_plain_question(&self, span: Span, ctx: &Context) -> Result<Option<PlainQuestion>> {
        let engine = Engine { ctx, precision: Precision::Auto, reach: FIRST_REACH };
        let asks_yes =
            span.covers(Range::point(Total::ONE)) && !span.meets(Range::point(Total::ZERO));
        let (value, span) = match &self.expr().kind {
            ExprKind::Chain(left, rest) if self.is_yes_or_no() => {
                let [(Operator::Compare(comparison), right)] = &rest[..] else { return Ok(None) };
                let (holds, negated) = span_of(*comparison, Total::ZERO);
                if negated || !asks_yes {
                    return Ok(None);
                }
                let sides = (solve::value_of(left, engine)?, solve::value_of(right, engine)?);
                (engine.lead(sides.0, sides.1)?, holds)
            }
            ExprKind::Pool(_)
            | ExprKind::Sum(_)
            | ExprKind::Chain(..)
            | ExprKind::Repeat { .. } => (solve::value_of(self.expr(), engine)?, span),
            _ => return Ok(None),
        };
        let plain = engine.plain_sum(&value)?.filter(|(sum, _)| sum.is_exact());
        Ok(plain.map(|(sum, unit)| (sum, span.keys(unit).0, span.keys(unit).1)))
    }

    /// The chances that this roll is higher than, equal to and lower than `other`.
    pub fn versus(&self, other: &Self, precision: Precision, ctx: &Context) -> Result<Versus> {
        let build = |engine: Engine| {
            let mine = solve::value_of(self.expr(), engine)?;
            engine.carefully().lead(mine, solve::value_of(other.expr(), engine)?)
        };
        let largest = || largest_number(&[self.expr(), other.expr()], &[]);
        ask(build, largest, precision, ctx, |attempt| attempt.versus(attempt.value))
    }
}

impl Attempt<'_> {
    fn chance(&self, span: Span) -> Result<Option<Chance>> {
        let chance = self.settled(self.engine.odds(self.value, span)?)?;
        let Some(bounded) = chance.as_ref().filter(|it| it.error_bound().is_some()) else {
            return Ok(chance);
        };
        let reach = self.engine.reach_for(self.value, span);
        let Some(reach) = reach.filter(|&reach| reach > self.engine.reach) else {
            return Ok(chance);
        };
        let seconds = if bounded.is_only_a_ceiling() { FOR_DIGITS } else { FOR_EXACTNESS };
        let across = |ctx: &Context| Engine { ctx, reach, ..self.engine }.odds(self.value, span);
        match self.engine.ctx.optionally(seconds, across)? {
            Some(odds) if odds.slack.is_zero() => self.chance_of(odds.sure).map(Some),
            _ => Ok(chance),
        }
    }

    fn versus(&self, lead: &Value) -> Result<Option<Versus>> {
        let Engine { ctx, precision, .. } = self.engine;
        if let Some((sum, _)) = self.engine.plain_sum(lead)? {
            return sum.versus(&Sum::constant(0), precision, ctx).map(Some);
        }
        let zero = Span::at(Total::ZERO);
        let [win, tie, lose] =
            [Span::beyond(Cut::above(Total::ZERO)), zero, Span::up_to(zero.from)];
        let Some(win) = self.chance(win)? else { return Ok(None) };
        Ok(self.chance(tie)?.zip(self.chance(lose)?).map(|(tie, lose)| Versus { win, tie, lose }))
    }
}
