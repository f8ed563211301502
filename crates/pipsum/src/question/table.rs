//! Every total with its chance.

use std::time::Duration;

use super::{Attempt, FIRST_REACH, only_bounded};
use crate::answer::{Chance, Distribution};
use crate::context::{Context, Precision};
use crate::error::Result;
use crate::number::{Float, FloatSum, Total};
use crate::quantity::{Cut, Engine, Keys, Law, Span, Tail};
use crate::question::Roll;
use crate::solve;
use crate::table::Table;

/// An endless table stops where no more than this share of it lies beyond.
const LEFT_OUT: f64 = 1e-12;

/// How near the rows of a table are to the truth where they can only be bounded.
const BOUNDED_WITHIN: f64 = 1e-20;

/// Past this reach, bounds will do for rows that could still be made exact.
const LONGEST_REACH: u64 = 1 << 14;

impl Roll {
    /// Every possible total with its chance. Where totals never end, the rows stop once at most
    /// 1e-12 lies [`beyond`](Distribution::beyond) them.
    pub fn table(&self, precision: Precision, ctx: &Context) -> Result<Distribution> {
        self.table_between(None, None, precision, ctx)
    }

    /// Only the rows from `from` to `to`, which can take far less work than all of them.
    pub fn table_between(
        &self,
        from: Option<Total>,
        to: Option<Total>,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Distribution> {
        let (span, mut last_clear) = (Span::between(from, to), None);
        self.ask(&[from, to], precision, ctx, |attempt| attempt.table(span, &mut last_clear))
    }

    /// At least the number of rows in the table, where that is quick to tell. For a sum of endless
    /// dice it is an estimate.
    pub fn row_estimate(&self) -> Option<u64> {
        let ctx =
            Context::new().with_time_limit(Duration::from_millis(200)).with_memory_limit(64 << 20);
        let engine =
            Engine { ctx: &ctx.with_threads(1), precision: Precision::Auto, reach: FIRST_REACH };
        let value = solve::value_of(self.expr(), engine).ok()?;
        if value.is_finite() {
            let bound = engine.fair_sum(&value).map_or(u64::MAX, |sum| sum.row_bound());
            return Some(bound.min(value.rows() as u64));
        }
        engine.rough_rows(&value).ok().flatten().map(|rows| rows as u64)
    }
}

impl Attempt<'_> {
    /// `last_clear` is the stretch that no lump touched in the attempt before.
    fn table(&self, span: Span, last_clear: &mut Option<Span>) -> Result<Option<Distribution>> {
        let Self { engine, value, .. } = *self;
        if span != Span::ALL
            && let Some((sum, unit)) = engine.plain_sum(value)?
        {
            let (low, high) = span.keys(unit);
            let table = sum.table_between(low, high, engine.precision, engine.ctx)?;
            return self.distribution(table, &Keys::Over(unit)).map(Some);
        }
        let bounded_end = match value.tail() {
            Tail::Rising => span.to != Cut::Top,
            Tail::Falling => span.from != Cut::Bottom,
            _ => false,
        };
        let law = if bounded_end { engine.law_across(value, span)? } else { engine.law(value)? };
        if law.lumps.is_empty() {
            return self.distribution(law.window(span), &law.keys).map(Some);
        }
        let clear = law.clear_span();
        let stalled = last_clear.replace(clear) == Some(clear) || clear.from >= clear.to;
        let unlisted = law.unlisted().to_float();
        let tolerance = law.odds(span, engine.ctx)?.sure.to_float() * Float::new(LEFT_OUT);
        let listed = self.shortened(&law, span, tolerance)?;
        if let Some(listed) = listed.filter(|listed| listed.shared_with(clear) == *listed) {
            return self.endless(&law, listed, None).map(Some);
        }
        let hopeless = stalled || (engine.reach >= LONGEST_REACH && !self.wants_fractions());
        if !(self.thorough && hopeless && unlisted < Float::new(BOUNDED_WITHIN)) {
            return Ok(None);
        }
        if self.wants_fractions() {
            return Err(only_bounded());
        }
        self.endless(&law, listed.unwrap_or(span), Some(unlisted)).map(Some)
    }

    /// Closes the open, endless ends of `span` so that at most `tolerance` lies past them;
    /// `None` if the lumps alone are more than that.
    fn shortened(&self, law: &Law, mut span: Span, tolerance: Float) -> Result<Option<Span>> {
        let range = law.range();
        let rises = span.to == Cut::Top && range.high.is_none();
        let falls = span.from == Cut::Bottom && range.low.is_none();
        if !rises && !falls {
            return Ok(Some(span));
        }
        let lumps = law.lumps.iter().filter(|lump| span.meets(lump.range));
        let lumps: Float = lumps.map(|lump| lump.mass.to_float()).sum();
        if lumps > tolerance {
            return Ok(None);
        }
        let share =
            tolerance.saturating_sub(lumps) * Float::new(if rises && falls { 0.5 } else { 1.0 });
        let rows = law.window(span);
        self.engine.ctx.tick(20 * rows.len() as u64)?;
        let last_needed = |positions: &mut dyn Iterator<Item = usize>| {
            let (chance, mut sum) = (rows.chances(), FloatSum::default());
            let mut needed = positions.filter(|&at| {
                sum.add(chance(at));
                sum.value() > share
            });
            needed.next().map(|at| law.keys.total(rows.total(at)))
        };
        if rises {
            span.to = last_needed(&mut rows.possible().rev()).map_or(span.from, Cut::above);
        }
        if falls {
            span.from = last_needed(&mut rows.possible()).map_or(span.to, Cut::below);
        }
        Ok(Some(span))
    }

    /// The rows in `listed`, and the chance of all that lies past them on an endless side.
    fn endless(&self, law: &Law, listed: Span, error_bound: Option<Float>) -> Result<Distribution> {
        let (ctx, range) = (self.engine.ctx, law.range());
        let above =
            law.odds(Span::beyond(if range.high.is_none() { listed.to } else { Cut::Top }), ctx)?;
        let below = law
            .odds(Span::up_to(if range.low.is_none() { listed.from } else { Cut::Bottom }), ctx)?;
        let (beyond, rows) = (above.sure.plus(&below.sure), law.window(listed));
        let mut distribution = match error_bound {
            None => self.distribution(rows.reduced(ctx)?, &law.keys)?,
            Some(_) => self.distribution(rows.to_float(ctx)?, &law.keys)?,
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
