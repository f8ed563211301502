//! The mean, the variance, and the other statistics.

use dashu_ratio::RBig;

use super::{Attempt, only_bounded};
use crate::ask::Roll;
use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::model::End;
use crate::number::{Figure, Float, Fraction, Total};
use crate::quantity::{Engine, Moments, linear, list, moments};
use crate::table::Stats;

/// How near a mean or a variance is to the truth where it can only be bounded.
const BOUNDED_WITHIN: f64 = 1e-14;

/// The moment whose growth bounds what the unlisted totals can add.
const ORDER: f64 = 16.0;

/// The time that the median and the mode may each take, over all attempts.
const OPTIONAL_SECONDS: f64 = 4.0;

/// What they get where most of the chance is known to lie further out than that. It finds them if
/// they lie near the start after all.
const LONG_SHOT_SECONDS: f64 = 0.02;

impl Roll {
    /// The mean and the variance. They are exact for endless rolls too, wherever there is a
    /// formula for them, and are otherwise bounded.
    pub fn moments(&self, precision: Precision, ctx: &Context) -> Result<(Figure, Figure)> {
        self.ask(&[], precision, ctx, |attempt| attempt.moments())
    }

    /// The mean alone, which for a large game takes far less work than anything else.
    pub fn mean(&self, precision: Precision, ctx: &Context) -> Result<Figure> {
        self.moments(precision, ctx).map(|(mean, _)| mean)
    }

    /// The extremes, mean, variance, median and mode. The last two are left out where deciding
    /// them would take long.
    pub fn stats(&self, precision: Precision, ctx: &Context) -> Result<Stats> {
        let (mut moments, mut extremes, mut median, mut mode) = (None, [None; 2], None, None);
        let mut spent = [0.0; 2];
        self.ask(&[], precision, ctx, |attempt| {
            if let Some((sum, 1)) = linear::plain_sum(attempt.engine, attempt.value)? {
                return sum.stats(precision, ctx).map(Some);
            }
            // Each figure is kept from the first attempt that settles it.
            if moments.is_none() {
                moments = attempt.moments()?;
            }
            let attempt = Attempt {
                engine: Engine { precision: Precision::Auto, ..attempt.engine },
                ..attempt
            };
            for (known, end) in extremes.iter_mut().zip([End::Low, End::High]) {
                *known = known.map_or_else(|| attempt.extreme(end), |known| Ok(Some(known)))?;
            }
            if median.is_none() {
                median = attempt.if_quick(&mut spent[0], |attempt| attempt.median())?;
            }
            if mode.is_none() {
                mode = attempt.if_quick(&mut spent[1], |attempt| attempt.smallest_mode())?;
            }
            let all = moments.clone().zip(extremes[0].zip(extremes[1])).zip(median.zip(mode));
            Ok(all.map(|((moments, (low, high)), (median, mode))| {
                Stats::new([low, high], moments, median, mode)
            }))
        })
    }
}

impl Attempt<'_> {
    /// `Some(None)` for a figure that is left out, and `None` for one that needs a longer reach.
    fn if_quick(
        &self,
        spent: &mut f64,
        figure: impl FnOnce(Attempt) -> Result<Option<Total>>,
    ) -> Result<Option<Option<Total>>> {
        let briefly =
            |ctx: &Context| figure(Attempt { engine: Engine { ctx, ..self.engine }, ..*self });
        let (ctx, is_far) = (self.engine.ctx, self.value.seconds_to_bulk() > OPTIONAL_SECONDS);
        let (seconds, before) =
            (if is_far { LONG_SHOT_SECONDS } else { OPTIONAL_SECONDS }, ctx.seconds_worked());
        let found = ctx.optionally((seconds - *spent).max(0.0), briefly)?;
        *spent += ctx.seconds_worked() - before;
        Ok(found.map_or(Some(None), |found| found.map(Some)))
    }

    pub(super) fn moments(&self) -> Result<Option<(Figure, Figure)>> {
        let engine = self.engine.for_parts();
        if let Some(moments) = moments::of(engine, self.value)? {
            return self.figures(moments).map(Some);
        }
        let listing = list::remembered(engine, self.value)?;
        let Some(listed) = moments::of_rows(engine, &listing)? else { return Ok(None) };
        if listing.leftovers.is_empty() {
            return self.figures(listed).map(Some);
        }
        // By Hölder's inequality, an event of chance e adds at most |X|_p e^(1 - k/p) to E[X^k].
        let (mean, variance) = (listed.mean.to_f64().value(), listed.variance.to_f64().value());
        let size = self.value.growth().norm(ORDER).min(listing.range().size()) + mean.abs();
        let unlisted = listing.unlisted().to_float();
        let share = |power: f64| (unlisted.ln() * (1.0 - power / ORDER)).exp();
        let mean_error = size * share(1.0);
        let variance_error = (size * size + variance) * share(2.0) + mean_error * mean_error;
        let hopeless = self.wants_fractions() || !size.is_finite();
        if self.thorough && hopeless && unlisted < Float::new(1e-16) {
            return Err(if self.wants_fractions() { only_bounded() } else { unbounded() });
        }
        let near = self.thorough && mean_error.max(variance_error) <= BOUNDED_WITHIN && !hopeless;
        let rounding = if listed.exact { f64::EPSILON } else { 1e-14 };
        let figure =
            |value: f64, error: f64| Figure::bounded(value, error + rounding * value.abs());
        Ok(near.then(|| (figure(mean, mean_error), figure(variance, variance_error))))
    }

    fn figures(&self, Moments { mean, variance, exact }: Moments) -> Result<(Figure, Figure)> {
        if self.wants_fractions() && !exact {
            return Err(only_bounded());
        }
        let figure = |ratio: RBig| match Fraction::from_ratio(ratio) {
            fraction if exact && self.engine.precision != Precision::Float => {
                Figure::exact(fraction)
            }
            fraction => Figure::float(fraction.to_f64()),
        };
        Ok((figure(mean), figure(variance)))
    }

    fn median(&self) -> Result<Option<Total>> {
        Ok(self.first_reaching(End::Low, &Fraction::reduced(1, 2u8.into()))?.map(|found| found.0))
    }
}

fn unbounded() -> Error {
    Error::limit("the mean of this roll may be infinite, and cannot be bounded")
        .with_help("ask for chances, or cap the exploding dice, as in `min(d6!, 100)`; a def has a mean if it calls itself once and adds to the result, as in `d6 + turn`")
}
