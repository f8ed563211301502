//! Quantiles and target numbers, by bisection over the totals.

use super::{Attempt, NEGLIGIBLE};
use crate::answer::Threshold;
use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::model::End;
use crate::number::{Float, Fraction, Mass, Probe, Total, first_reached};
use crate::quantity::{Cut, Engine, Interval, Keys, Range, chance, linear, list};
use crate::question::Roll;

/// A float this near to a level, as a share of it, may be exactly at it.
const TOO_CLOSE: f64 = 1e-13;

/// The time that fractions get to settle that, before it is taken to be so.
const TIE_SECONDS: f64 = 2.0;

impl Roll {
    /// The smallest total `t` with `P(total <= t) >= level`.
    ///
    /// # Errors
    ///
    /// Also if `level` is not from 0 to 1, or asks for the end of totals that have none.
    pub fn quantile(
        &self,
        level: &Fraction,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Threshold> {
        self.ask(&[], precision, ctx, |attempt| attempt.threshold(End::Low, level))
    }

    /// The highest total `t` with `P(total >= t) >= level`: the hardest target that is met at
    /// least that often.
    ///
    /// # Errors
    ///
    /// As for [`quantile`](Self::quantile).
    pub fn target(
        &self,
        level: &Fraction,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Threshold> {
        self.ask(&[], precision, ctx, |attempt| attempt.threshold(End::High, level))
    }
}

/// The totals from one end up to and including `total`, and all the others.
fn sides(from: End, total: Total) -> [Interval; 2] {
    match from {
        End::Low => [Interval::up_to(Cut::above(total)), Interval::beyond(Cut::above(total))],
        End::High => [Interval::beyond(Cut::below(total)), Interval::up_to(Cut::below(total))],
    }
}

impl Attempt<'_> {
    fn threshold(&self, from: End, level: &Fraction) -> Result<Option<Threshold>> {
        let Engine { ctx, precision, .. } = self.engine;
        if level.is_negative() || *level > Fraction::ONE {
            return Err(Error::input(format!("a chance must be from 0 to 1, and {level} is not"))
                .with_help("write it like 0.65, 65% or 13/20"));
        }
        if let Some((sum, unit)) = linear::plain_sum(self.engine, self.value)? {
            let (key, chance) = sum.threshold(from == End::High, level, precision, ctx)?;
            return Ok(Some(Threshold { total: Keys::Over(unit).total(key), chance }));
        }
        let Some(total) = self.first_reaching(from, level)? else { return Ok(None) };
        let chance =
            self.settled(chance::of_interval(self.engine, self.value, sides(from, total)[0])?)?;
        Ok(chance.map(|chance| Threshold { total, chance }))
    }

    /// The first total, going from one end, by which the chance adds up to `level`.
    pub(super) fn first_reaching(&self, from: End, level: &Fraction) -> Result<Option<Total>> {
        if *level != Fraction::ZERO && *level != Fraction::ONE {
            return self.search(from, |total| self.reaches(from, total, level));
        }
        let end =
            if (from == End::Low) == (*level == Fraction::ZERO) { End::Low } else { End::High };
        let Some(extreme) = self.extreme(end)? else { return Ok(None) };
        extreme.map(Some).ok_or_else(|| {
            Error::input(format!("no total has the chance {level}, since the totals never end"))
                .with_help("ask for a chance strictly between 0 and 1, such as 99.9%")
        })
    }

    fn reaches(&self, from: End, total: Total, level: &Fraction) -> Result<Option<bool>> {
        // The smaller side keeps more digits in floats.
        let by_rest = level.to_f64() > 0.5;
        let interval = sides(from, total)[usize::from(by_rest)];
        let goal = Mass::Exact(if by_rest { level.complement() } else { level.clone() });
        let mut odds = chance::of_interval(self.engine.for_parts(), self.value, interval)?;
        let near =
            |mass: &Mass| ((mass.to_float() / goal.to_float()).to_f64() - 1.0).abs() < TOO_CLOSE;
        if !odds.sure.is_exact() && odds.slack.is_zero() && near(&odds.sure) {
            let exactly = |ctx: &Context| {
                chance::of_interval(
                    Engine { ctx, precision: Precision::Exact, ..self.engine },
                    self.value,
                    interval,
                )
            };
            odds = self.engine.ctx.optionally(TIE_SECONDS, exactly)?.unwrap_or(odds);
        }
        let reached = |mass: &Mass| {
            let order = mass.compare(&goal);
            (if by_rest { order.is_le() } else { order.is_ge() })
                || (!mass.is_exact() && near(mass))
        };
        let verdicts = [reached(&odds.sure), reached(&odds.sure.plus(&odds.slack))];
        let tied = self.thorough
            && odds.slack.to_float() < goal.to_float() * Float::new(NEGLIGIBLE.powi(2));
        Ok((verdicts[0] == verdicts[1] || tied).then_some(verdicts[0] || verdicts[1]))
    }

    /// The first total, going from one end, at which `holds` does. It must then go on holding,
    /// and hold at the far end. `None` from it, or here, asks for a longer reach.
    pub(super) fn search(
        &self,
        from: End,
        holds: impl Fn(Total) -> Result<Option<bool>>,
    ) -> Result<Option<Total>> {
        let (keys, ends) = match self.value.unit() {
            Some(unit) => {
                if self.value.is_finite()
                    && self.value.rows() <= self.engine.tuning.listed_for_search
                {
                    list::remembered(self.engine.for_parts(), self.value)?;
                }
                (Keys::Over(unit), self.value.range().interval().keys(unit))
            }
            None => {
                let listing = list::remembered(self.engine.for_parts(), self.value)?;
                let Some((low, high)) = listing.table.range() else { return Ok(None) };
                let last = listing.keys.total(if from == End::Low { high } else { low });
                if holds(last)? != Some(true) {
                    return Ok(None);
                }
                (listing.keys.clone(), (Some(low), Some(high)))
            }
        };
        let sign = if from == End::Low { 1 } else { -1 };
        let total = |place: i128| {
            i64::try_from(sign * place).map(|key| keys.total(key)).map_err(|_| Error::overflow())
        };
        let place = |end: Option<i64>| end.map(|key| sign * i128::from(key));
        let (near, far) = if from == End::Low { ends } else { (ends.1, ends.0) };
        let probe = |place| Ok(holds(total(place)?)?.map(Probe::from));
        first_reached(place(near).map(|near| near - 1), place(far), probe)?.map(total).transpose()
    }

    /// The lowest or highest possible total, which is missing if they never end.
    pub(super) fn extreme(&self, end: End) -> Result<Option<Option<Total>>> {
        let pick = |range: Range| if end == End::Low { range.low } else { range.high };
        let bound = pick(self.value.range());
        if self.value.is_tight() || (bound.is_none() && !self.value.is_partial()) {
            return Ok(Some(bound));
        }
        if self.value.is_partial() {
            return self.listed_extreme(pick);
        }
        let possible = |total| {
            let odds =
                chance::of_interval(self.engine.for_parts(), self.value, sides(end, total)[0])?;
            let never = odds.slack.is_zero()
                || (self.thorough && odds.slack.to_float() < Float::new(super::VANISHING));
            Ok((!odds.sure.is_zero() || never).then_some(!odds.sure.is_zero()))
        };
        Ok(self.search(end, possible)?.map(Some))
    }
}
