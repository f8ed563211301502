//! The mean, the variance, and the other statistics.

use dashu_ratio::RBig;

use super::{Attempt, ask_on, largest_number, only_bounded};
use crate::ask::Roll;
use crate::context::{Context, Precision};
use crate::error::{Error, ErrorKind, Result};
use crate::model::End;
use crate::number::{Figure, Float, Fraction, Total};
use crate::quantity::moments::Estimate;
use crate::quantity::{Engine, Moments, Quantity, linear, list, moments};
use crate::table::{Extreme, Stats};

/// How near a mean or a variance is to the truth where it can only be bounded.
const BOUNDED_WITHIN: f64 = 1e-14;

/// The time that an extreme, the median and the mode may each take, over all attempts.
const OPTIONAL_SECONDS: f64 = 4.0;

/// What the last two get where most of the chance is known to lie further out than that. It finds them if
/// they lie near the start after all.
const LONG_SHOT_SECONDS: f64 = 0.02;

impl Roll {
    /// The mean and the variance. They are exact for endless rolls too, wherever there is a
    /// formula for them, and are otherwise bounded.
    pub fn moments(&self, precision: Precision, ctx: &Context) -> Result<(Figure, Figure)> {
        let first = self.engine(precision, ctx);
        match self.playable(ctx)?.moments_or_total(true, first)? {
            Ok(moments) => Ok(with_variance(moments)),
            Err(total) => self.ask_from(total, first, |attempt| attempt.moments()),
        }
    }

    /// The mean alone, which for a large game takes far less work than anything else.
    pub fn mean(&self, precision: Precision, ctx: &Context) -> Result<Figure> {
        let first = self.engine(precision, ctx);
        match self.playable(ctx)?.moments_or_total(false, first)? {
            Ok((mean, _)) => Ok(mean),
            Err(total) => {
                self.ask_from(total, first, |attempt| Ok(attempt.moments()?.map(|it| it.0)))
            }
        }
    }

    /// Asks a question of a roll whose total at the first reach is known.
    fn ask_from<T>(
        &self,
        total: (Quantity, f64),
        first: Engine,
        question: impl FnMut(Attempt) -> Result<Option<T>>,
    ) -> Result<T> {
        let largest = || largest_number(self.program().roots(), &[]);
        ask_on(total, |engine| self.total(engine), largest, first, question)
    }

    /// The extremes, mean, variance, median and mode. Where deciding them would take too long or too
    /// much memory, an extreme is unknown, and the median and the mode are left out.
    pub fn stats(&self, precision: Precision, ctx: &Context) -> Result<Stats> {
        let (mut search, first) = (StatsSearch::default(), self.engine(precision, ctx));
        let total = match self.playable(ctx)?.moments_or_total(true, first)? {
            Ok(moments) => {
                return Ok(Stats::new([Extreme::Unknown; 2], with_variance(moments), None, None));
            }
            Err(total) => total,
        };
        let asked = self.ask_from(total, first, |attempt| {
            match linear::plain_sum(attempt.engine, attempt.value)? {
                Some((sum, 1)) => sum.stats(precision, ctx).map(Some),
                _ => search.go_on(attempt),
            }
        });
        // Building the roll for a longer reach can fail too.
        asked.or_else(|error| {
            let is_too_large = error.kind() == ErrorKind::Limit && !error.is_out_of_time();
            search.so_far().filter(|_| is_too_large).ok_or(error)
        })
    }
}

fn with_variance((mean, variance): (Figure, Option<Figure>)) -> (Figure, Figure) {
    (mean, variance.expect("it was asked for"))
}

/// The statistics under way. Each is kept from the first attempt that settles it.
#[derive(Default)]
struct StatsSearch {
    moments: Option<(Figure, Figure)>,
    /// What the form of the roll says of its ends.
    bounds: [Option<Total>; 2],
    extremes: [Optional<Extreme>; 2],
    median: Optional<Total>,
    mode: Optional<Total>,
    /// The work done by the end of the last attempt, once the moments are known.
    paused_at: Option<f64>,
}

impl StatsSearch {
    /// `None` asks for a longer reach.
    fn go_on(&mut self, attempt: Attempt) -> Result<Option<Stats>> {
        let (ctx, range) = (attempt.engine.ctx, attempt.value.range());
        let rebuilding = self.paused_at.map_or(0.0, |work| ctx.seconds_worked() - work);
        self.bounds = [range.low, range.high];
        if self.moments.is_none() {
            self.moments = attempt.moments()?;
        }
        let attempt =
            Attempt { engine: Engine { precision: Precision::Auto, ..attempt.engine }, ..attempt };
        let mut is_settled = true;
        for (extreme, end) in self.extremes.iter_mut().zip([End::Low, End::High]) {
            is_settled &=
                extreme.seek(attempt, OPTIONAL_SECONDS, rebuilding, |it| it.extreme(end))?;
        }
        let is_far = attempt.value.seconds_to_bulk() > OPTIONAL_SECONDS;
        let seconds = if is_far { LONG_SHOT_SECONDS } else { OPTIONAL_SECONDS };
        is_settled &= self.median.seek(attempt, seconds, rebuilding, |it| it.median())?;
        is_settled &= self.mode.seek(attempt, seconds, rebuilding, |it| it.smallest_mode())?;
        self.paused_at = self.moments.is_some().then(|| ctx.seconds_worked());
        Ok(self.so_far().filter(|_| is_settled))
    }

    fn so_far(&self) -> Option<Stats> {
        let unknown = |end: usize| self.bounds[end].map_or(Extreme::Unknown, Extreme::Within);
        let extremes = [0, 1].map(|end| self.extremes[end].found.unwrap_or(unknown(end)));
        Some(Stats::new(extremes, self.moments.clone()?, self.median.found, self.mode.found))
    }
}

/// A statistic that the answer can do without.
struct Optional<T> {
    found: Option<T>,
    /// Found, or given up.
    is_settled: bool,
    spent: f64,
}

impl<T> Default for Optional<T> {
    fn default() -> Self {
        Self { found: None, is_settled: false, spent: 0.0 }
    }
}

impl<T> Optional<T> {
    /// Whether it is settled. It has `seconds` over all attempts, which pay for `rebuilding` the roll.
    fn seek(
        &mut self,
        attempt: Attempt,
        seconds: f64,
        rebuilding: f64,
        figure: impl FnOnce(Attempt) -> Result<Option<T>>,
    ) -> Result<bool> {
        if self.is_settled {
            return Ok(true);
        }
        let briefly =
            |ctx: &Context| figure(Attempt { engine: Engine { ctx, ..attempt.engine }, ..attempt });
        let ctx = attempt.engine.ctx;
        let (allowed, before) = (seconds.min(ctx.seconds_to_spare()), ctx.seconds_worked());
        let found = ctx.if_time_allows((allowed - self.spent).max(0.0), briefly)?;
        self.spent += rebuilding + ctx.seconds_worked() - before;
        self.is_settled = !matches!(found, Some(None));
        self.found = found.flatten();
        Ok(self.is_settled)
    }
}

impl Attempt<'_> {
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
        let Estimate { rows: listed, mean_error, variance_error } =
            Estimate::new(listed, self.value, &listing);
        let (mean, variance) = (listed.mean.to_f64().value(), listed.variance.to_f64().value());
        let unlisted = listing.unlisted().to_float();
        let hopeless = self.wants_fractions() || !mean_error.is_finite();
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
    Error::limit("the mean of this roll cannot be bounded: it goes on without end, and what the rest adds is not known")
        .with_help("ask for chances instead, or cap what is endless, as in `min(d6!, 100)` or `turn(min(so_far + 1, 100))`")
}
