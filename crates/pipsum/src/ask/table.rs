//! Every outcome with its chance.

use super::{Attempt, LEFT_OUT, only_bounded};
use crate::ask::Roll;
use crate::context::{Context, Precision};
use crate::error::Result;
use crate::number::{Chance, Float, FloatSum, Total};
use crate::quantity::{Cut, Interval, Keys, Listing, Tail, linear, list};
use crate::table::{Distribution, Table};

/// How near the rows of a table are to the truth where they can only be bounded.
const BOUNDED_WITHIN: f64 = 1e-20;

/// Past this reach, bounds will do for rows that could still be made exact.
const LONGEST_REACH: u64 = 1 << 14;

/// What an estimate of the rows may take: it comes before the answer, on every keystroke.
const ESTIMATE_SECONDS: f64 = 0.2;
const ESTIMATE_BYTES: u64 = 64 << 20;

impl Roll {
    /// Every possible outcome with its chance, be it a number, text or a record. Where outcomes
    /// never end, the rows stop once at most 1e-12 lies [`beyond`](Distribution::beyond) them.
    ///
    /// ```
    /// use pipsum::{Context, Outcome, Precision, Roll};
    ///
    /// let roll = Roll::parse(r#"if d20 >= 16 then "hit" else "miss""#)?;
    /// let table = roll.table(Precision::Exact, &Context::new())?;
    /// let hit = table.get(Outcome::Text("hit".into())).unwrap();
    /// assert_eq!(hit.fraction().unwrap().to_string(), "1/4");
    /// # Ok::<(), pipsum::Error>(())
    /// ```
    pub fn table(&self, precision: Precision, ctx: &Context) -> Result<Distribution> {
        match self.named_table(precision, ctx)? {
            Some(rows) => Ok(rows),
            None => self.table_between(None, None, precision, ctx),
        }
    }

    /// Only the totals from `from` to `to`, which can take far less work than all of them. The roll
    /// must always come to a number.
    pub fn table_between(
        &self,
        from: Option<Total>,
        to: Option<Total>,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Distribution> {
        let (interval, mut last) = (Interval::between(from, to), LastListing::default());
        self.ask(&[from, to], precision, ctx, |attempt| attempt.table(interval, &mut last))
    }

    /// At least the number of rows in the table, where that is quick to tell. For a sum of endless
    /// dice it is an estimate.
    pub fn row_estimate(&self) -> Option<u64> {
        let estimate = |ctx: &Context| {
            let engine = self.engine(Precision::Auto, ctx);
            let roll = self.playable(ctx)?;
            let value = roll.value_of(roll.expr(), engine)?;
            if value.is_finite() {
                let bound =
                    linear::fair_sum(engine, &value).map_or(u64::MAX, |sum| sum.row_bound());
                return Ok(Some(bound.min(value.rows() as u64)));
            }
            Ok(linear::rough_rows(engine, &value)?.map(|rows| rows as u64))
        };
        let ctx = Context::new().with_memory_limit(ESTIMATE_BYTES).with_threads(1);
        ctx.optionally(ESTIMATE_SECONDS, estimate).ok()??
    }
}

/// What the attempt before found.
#[derive(Default)]
struct LastListing {
    /// The stretch that no leftover touched.
    clear: Option<Interval>,
    is_rounded: bool,
}

impl Attempt<'_> {
    fn table(&self, interval: Interval, last: &mut LastListing) -> Result<Option<Distribution>> {
        let Self { mut engine, value, .. } = *self;
        // Counts that were too dear at a shorter reach would only be rounded again.
        if last.is_rounded && !self.wants_fractions() {
            engine.precision = Precision::Float;
        }
        if interval != Interval::ALL
            && let Some((sum, unit)) = linear::plain_sum(engine, value)?
        {
            let (low, high) = interval.keys(unit);
            let table = sum.table_between(low, high, engine.precision, engine.ctx)?;
            return self.distribution(table, &Keys::Over(unit)).map(Some);
        }
        let bounded_end = match value.tail() {
            Tail::Rising => interval.to != Cut::Top,
            Tail::Falling => interval.from != Cut::Bottom,
            _ => false,
        };
        let listing = if bounded_end {
            list::across(engine, value, interval)?
        } else {
            list::of(engine, value)?
        };
        if listing.leftovers.is_empty() {
            return self.distribution(listing.window(interval), &listing.keys).map(Some);
        }
        let clear = listing.clear_interval();
        last.is_rounded = !listing.table.is_exact();
        let stalled = last.clear.replace(clear) == Some(clear) || clear.from >= clear.to;
        let unlisted = listing.unlisted().to_float();
        let tolerance = listing.odds(interval, engine.ctx)?.sure.to_float() * Float::new(LEFT_OUT);
        let listed = self.shortened(&listing, interval, tolerance)?;
        if let Some(listed) = listed.filter(|listed| listed.shared_with(clear) == *listed) {
            return self.endless(&listing, listed, None).map(Some);
        }
        // The quotients by an endless roll crowd towards a limit, and no reach lists them all.
        let crowded = matches!(listing.keys, Keys::Places(_)) && listing.range().ends().is_some();
        let hopeless =
            stalled || ((crowded || engine.reach >= LONGEST_REACH) && !self.wants_fractions());
        let is_final = self.thorough && hopeless || self.is_dear_and_rounded(!last.is_rounded);
        if !(is_final && unlisted < Float::new(BOUNDED_WITHIN)) {
            return Ok(None);
        }
        if self.wants_fractions() {
            return Err(only_bounded());
        }
        self.endless(&listing, listed.unwrap_or(interval), Some(unlisted)).map(Some)
    }

    /// Closes the open, endless ends of `interval` so that at most `tolerance` lies past them;
    /// `None` if the leftovers alone are more than that.
    fn shortened(
        &self,
        listing: &Listing,
        mut interval: Interval,
        tolerance: Float,
    ) -> Result<Option<Interval>> {
        let range = listing.range();
        let rises = interval.to == Cut::Top && range.high.is_none();
        let falls = interval.from == Cut::Bottom && range.low.is_none();
        if !rises && !falls {
            return Ok(Some(interval));
        }
        let leftovers = listing.leftovers.iter().filter(|leftover| interval.meets(leftover.range));
        let leftovers: Float = leftovers.map(|leftover| leftover.mass.to_float()).sum();
        if leftovers > tolerance {
            return Ok(None);
        }
        let share = tolerance.saturating_sub(leftovers)
            * Float::new(if rises && falls { 0.5 } else { 1.0 });
        let rows = listing.window(interval);
        self.engine.ctx.tick(20 * rows.len() as u64)?;
        let last_needed = |positions: &mut dyn Iterator<Item = usize>| {
            let (chance, mut sum) = (rows.chances(), FloatSum::default());
            let mut needed = positions.filter(|&at| {
                sum.add(chance(at));
                sum.value() > share
            });
            needed.next().map(|at| listing.keys.total(rows.total(at)))
        };
        if rises {
            interval.to = last_needed(&mut rows.possible().rev()).map_or(interval.from, Cut::above);
        }
        if falls {
            interval.from = last_needed(&mut rows.possible()).map_or(interval.to, Cut::below);
        }
        Ok(Some(interval))
    }

    /// The rows in `listed`, and the chance of all that lies past them on an endless side.
    fn endless(
        &self,
        listing: &Listing,
        listed: Interval,
        error_bound: Option<Float>,
    ) -> Result<Distribution> {
        let (ctx, range) = (self.engine.ctx, listing.range());
        let above = listing
            .odds(Interval::beyond(if range.high.is_none() { listed.to } else { Cut::Top }), ctx)?;
        let below = listing.odds(
            Interval::up_to(if range.low.is_none() { listed.from } else { Cut::Bottom }),
            ctx,
        )?;
        let (beyond, rows) = (above.sure.plus(&below.sure), listing.window(listed));
        let mut distribution = match error_bound {
            None => self.distribution(rows.reduced(ctx)?, &listing.keys)?,
            Some(_) => self.distribution(rows.to_float(ctx)?, &listing.keys)?,
        };
        distribution.error_bound = error_bound;
        distribution.beyond = match error_bound {
            _ if range.ends().is_some() => None,
            Some(bound) => Some(Chance::bounded(beyond.to_float(), bound)),
            None => Some(self.chance_of(beyond)?),
        };
        Ok(distribution)
    }

    fn distribution(&self, table: Table, keys: &Keys) -> Result<Distribution> {
        let ctx = self.engine.ctx;
        let table = match self.engine.precision {
            Precision::Float => table.to_float(ctx)?,
            Precision::Exact if !table.is_exact() => return Err(only_bounded()),
            _ => table,
        };
        if matches!(keys, Keys::Over(1)) {
            return Ok(table.into());
        }
        let (mut legend, _memory) = ctx.allocate(table.len() as u64)?;
        let table = table.map(ctx, |key| {
            legend.push(keys.total(key));
            Ok(legend.len() as i64 - 1)
        })?;
        Ok(Distribution { legend: Some(legend.into()), ..table.into() })
    }
}
