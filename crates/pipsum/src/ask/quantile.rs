//! Quantiles and target numbers, by bisection over the totals.

use std::cell::Cell;

use super::{Attempt, NEGLIGIBLE};
use crate::ask::Roll;
use crate::context::{Context, Precision};
use crate::error::{Error, ErrorKind, Result};
use crate::model::End;
use crate::number::{Float, Fraction, Mass, Probe, Total, first_reached};
use crate::quantity::{Cut, Engine, Interval, Keys, chance, linear, list};
use crate::remedy::Remedy;
use crate::sum::Sum;
use crate::table::{Extreme, Threshold};

/// How the chance up to some total compares with a level.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Short,
    Reached,
    /// The two are too close for floats.
    TooClose,
    /// They agree as far as the endless part was followed, which is taken to be a tie.
    Unproven,
}

impl Roll {
    /// The smallest total `t` with `P(total <= t) >= level`.
    ///
    /// # Errors
    ///
    /// Also if `level` is not from 0 to 1, or asks for the end of totals that have none, or lies so
    /// close to a step that floats cannot tell the side and fractions are out of reach.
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
pub(super) fn sides(from: End, total: Total) -> [Interval; 2] {
    match from {
        End::Low => [Interval::up_to(Cut::above(total)), Interval::beyond(Cut::above(total))],
        End::High => [Interval::beyond(Cut::below(total)), Interval::up_to(Cut::below(total))],
    }
}

fn too_close() -> Error {
    Error::limit("this chance lies too close to a step between two totals to tell which is meant")
        .with_help("try a slightly different chance")
        .or(Remedy::Other("ask for exact fractions".into()))
        .or(Remedy::MoreTime)
        .or(Remedy::MoreMemory)
}

/// Says why fractions were needed, where they were out of reach.
fn unsettled(error: Error) -> Error {
    if error.kind() == ErrorKind::Limit && !error.is_out_of_time() { too_close() } else { error }
}

impl Attempt<'_> {
    fn threshold(&self, from: End, level: &Fraction) -> Result<Option<Threshold>> {
        let Engine { ctx, precision, .. } = self.engine;
        if level.is_negative() || *level > Fraction::ONE {
            return Err(Error::input(format!("a chance must be from 0 to 1, and {level} is not"))
                .with_help("write it like 0.65, 65% or 13/20"));
        }
        if let Some((sum, unit)) = linear::plain_sum(self.engine, self.value)? {
            let find = |sum: &Sum| sum.threshold(from == End::High, level, precision, ctx);
            let mut found = find(&sum)?;
            if found.is_none() && !sum.is_exact() {
                let exact = linear::plain_sum(self.exactly(), self.value).map_err(unsettled)?;
                found = exact.map_or(Ok(None), |(sum, _)| find(&sum))?;
            }
            let (key, chance) = found.ok_or_else(too_close)?;
            return Ok(Some(Threshold {
                total: Keys::Over(unit).total(key),
                chance,
                is_proven: true,
            }));
        }
        let Some((total, is_proven)) = self.first_reaching(from, level)? else { return Ok(None) };
        let chance =
            self.settled(chance::of_interval(self.engine, self.value, sides(from, total)[0])?)?;
        Ok(chance.map(|chance| Threshold { total, chance, is_proven }))
    }

    fn exactly(&self) -> Engine<'_> {
        Engine { precision: Precision::Exact, ..self.engine }
    }

    /// The first total, going from one end, by which the chance adds up to `level`, and whether
    /// that is proven. Fractions settle what is too close for floats, or it is an error.
    pub(super) fn first_reaching(
        &self,
        from: End,
        level: &Fraction,
    ) -> Result<Option<(Total, bool)>> {
        if *level == Fraction::ZERO || *level == Fraction::ONE {
            return Ok(self.end_at(from, level)?.map(|total| (total, true)));
        }
        let is_proven = Cell::new(true);
        let reaches = |total| {
            let mut verdict = self.compare(self.engine.for_parts(), from, total, level)?;
            if verdict == Some(Verdict::TooClose) {
                verdict = self.compare(self.exactly(), from, total, level).map_err(unsettled)?;
            }
            match verdict {
                Some(Verdict::TooClose) => return Err(too_close()),
                Some(Verdict::Unproven) => is_proven.set(false),
                _ => {}
            }
            Ok(verdict.map(|verdict| verdict != Verdict::Short))
        };
        Ok(self.search(from, reaches)?.map(|total| (total, is_proven.get())))
    }

    /// The same for a level between 0 and 1, where a total to either side of a near tie will do.
    pub(super) fn about_reaching(&self, from: End, level: &Fraction) -> Result<Option<Total>> {
        self.search(from, |total| {
            let verdict = self.compare(self.engine.for_parts(), from, total, level)?;
            Ok(verdict.map(|verdict| verdict != Verdict::Short))
        })
    }

    /// The end of the totals that a level of 0 or 1 asks for.
    fn end_at(&self, from: End, level: &Fraction) -> Result<Option<Total>> {
        let end =
            if (from == End::Low) == (*level == Fraction::ZERO) { End::Low } else { End::High };
        let error = match self.extreme(end)? {
            None => return Ok(None),
            Some(Extreme::At(total)) => return Ok(Some(total)),
            Some(Extreme::Endless) => {
                Error::input(format!("no total has the chance {level}, since the totals never end"))
            }
            Some(_) => Error::limit(format!("no total is known to have the chance {level}")),
        };
        Err(error.with_help("ask for a chance strictly between 0 and 1, such as 99.9%"))
    }

    /// `None` asks for a longer reach.
    fn compare(
        &self,
        engine: Engine,
        from: End,
        total: Total,
        level: &Fraction,
    ) -> Result<Option<Verdict>> {
        // The smaller side keeps more digits in floats.
        let by_rest = level.to_f64() > 0.5;
        let goal = Mass::Exact(if by_rest { level.complement() } else { level.clone() });
        let odds =
            chance::of_interval(engine, self.value, sides(from, total)[usize::from(by_rest)])?;
        let share = |mass: &Mass| (mass.to_float() / goal.to_float()).to_f64();
        let judge = |mass: &Mass| match mass.compare(&goal) {
            _ if !mass.is_exact() && (share(mass) - 1.0).abs() < Float::TOO_CLOSE => {
                Verdict::TooClose
            }
            order if order.is_eq() || order.is_lt() == by_rest => Verdict::Reached,
            _ => Verdict::Short,
        };
        let (least, most) = (judge(&odds.sure), judge(&odds.sure.plus(&odds.slack)));
        let is_tie = self.thorough && share(&odds.slack) < NEGLIGIBLE.powi(2);
        Ok(match least {
            _ if least == most => Some(least),
            _ if share(&odds.slack) > Float::TOO_CLOSE => None,
            _ if !odds.sure.is_exact() => Some(Verdict::TooClose),
            _ => is_tie.then_some(Verdict::Unproven),
        })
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
                if self.value.is_listed_for_search(self.engine) {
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
}
