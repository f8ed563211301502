//! The chance of a total or a range of them, and of beating another roll.

use dashu_base::UnsignedAbs;
use dashu_int::UBig;
use dashu_int::fast_div::ConstDivisor;

use super::{Attempt, ask, largest_number};
use crate::ask::Roll;
use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::model::{ExprKind, Operator};
use crate::number::{Chance, Total};
use crate::quantity::{
    Cut, Engine, Interval, Quantity, Range, arithmetic, chance, interval_of, linear, list,
};
use crate::sum::Sum;
use crate::table::Versus;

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
        let interval = Interval::between(at_least, at_most);
        // A comparison is settled while the value is built, where exact parts are preferred.
        if precision == Precision::Float
            && self.is_yes_or_no()
            && let Some((sum, low, high)) = self.as_plain_question(interval, ctx)?
        {
            return sum.chance(low, high, precision, ctx);
        }
        self.ask(&[at_least, at_most], precision, ctx, |attempt| attempt.chance(interval))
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
            self.as_plain_question(Interval::between(at_least, at_most), ctx)?
        {
            return sum.chance_modulo(low, high, prime, ctx);
        }
        check_prime(prime, ctx)?;
        self.chance(at_least, at_most, Precision::Exact, ctx)?.modulo(prime, ctx)
    }

    /// The same question about a plain sum, where the roll is one or compares two.
    fn as_plain_question(
        &self,
        interval: Interval,
        ctx: &Context,
    ) -> Result<Option<PlainQuestion>> {
        let engine = self.engine(Precision::Auto, ctx);
        let asks_yes =
            interval.covers(Range::point(Total::ONE)) && !interval.meets(Range::point(Total::ZERO));
        let (value, interval) = match &self.expr().kind {
            ExprKind::Chain(left, rest) if self.is_yes_or_no() && !self.has_figures() => {
                let [(Operator::Compare(comparison), right)] = &rest[..] else { return Ok(None) };
                let (holds, negated) = interval_of(*comparison, Total::ZERO);
                if negated
                    || !asks_yes
                    || ![&**left, right]
                        .iter()
                        .all(|side| self.program().types.of(side).is_numeric())
                {
                    return Ok(None);
                }
                let sides = (self.value_of(left, engine)?, self.value_of(right, engine)?);
                (arithmetic::lead(engine, sides.0, sides.1)?, holds)
            }
            ExprKind::Pool(_)
            | ExprKind::Sum(_)
            | ExprKind::Chain(..)
            | ExprKind::Repeat { .. } => (self.total(engine)?, interval),
            _ => return Ok(None),
        };
        let plain = linear::plain_sum(engine, &value)?.filter(|(sum, _)| sum.is_exact());
        Ok(plain.map(|(sum, unit)| (sum, interval.keys(unit).0, interval.keys(unit).1)))
    }

    /// The chances that this roll is higher than, equal to and lower than `other`.
    pub fn versus(&self, other: &Self, precision: Precision, ctx: &Context) -> Result<Versus> {
        let build = |engine: Engine| {
            let mine = self.total(engine)?;
            arithmetic::lead(engine.for_parts(), mine, other.total(engine)?)
        };
        let largest = || largest_number(self.program().roots().chain(other.program().roots()), &[]);
        ask(build, largest, self.engine(precision, ctx), |attempt| attempt.versus(attempt.value))
    }
}

/// The certain question checks that the modulus is prime.
fn check_prime(prime: u64, ctx: &Context) -> Result<()> {
    Sum::constant(0).chance_modulo(None, None, prime, ctx).map(drop)
}

impl Chance {
    pub(crate) fn modulo(&self, prime: u64, ctx: &Context) -> Result<u64> {
        check_prime(prime, ctx)?;
        let (above, below) = self.fraction().ok_or_else(super::only_bounded)?.parts();
        let ring = ConstDivisor::new(UBig::from(prime.max(2)));
        let inverse = ring.reduce(below.clone()).inv().ok_or_else(|| {
            Error::input(format!("{prime} divides the denominator of this chance"))
                .with_help("use a larger prime, such as 998244353")
        })?;
        Ok(u64::try_from((inverse * ring.reduce(above.unsigned_abs())).residue()).unwrap_or(0))
    }
}

impl Attempt<'_> {
    fn chance(&self, interval: Interval) -> Result<Option<Chance>> {
        let chance = self.settled(chance::of_interval(self.engine, self.value, interval)?)?;
        let Some(bounded) = chance.as_ref().filter(|it| it.error_bound().is_some()) else {
            return Ok(chance);
        };
        let reach = list::reach_for(self.value, interval);
        let Some(reach) = reach.filter(|&reach| reach > self.engine.reach) else {
            return Ok(chance);
        };
        let seconds = if bounded.is_only_a_ceiling() { FOR_DIGITS } else { FOR_EXACTNESS };
        let across = |ctx: &Context| {
            chance::of_interval(Engine { ctx, reach, ..self.engine }, self.value, interval)
        };
        match self.engine.ctx.optionally(seconds, across)? {
            Some(odds) if odds.slack.is_zero() => self.chance_of(odds.sure).map(Some),
            _ => Ok(chance),
        }
    }

    fn versus(&self, lead: &Quantity) -> Result<Option<Versus>> {
        let Engine { ctx, precision, .. } = self.engine;
        if let Some((sum, _)) = linear::plain_sum(self.engine, lead)? {
            return sum.versus(&Sum::constant(0), precision, ctx).map(Some);
        }
        let zero = Interval::at(Total::ZERO);
        let [win, tie, lose] =
            [Interval::beyond(Cut::above(Total::ZERO)), zero, Interval::up_to(zero.from)];
        let Some(win) = self.chance(win)? else { return Ok(None) };
        Ok(self.chance(tie)?.zip(self.chance(lose)?).map(|(tie, lose)| Versus { win, tie, lose }))
    }
}
