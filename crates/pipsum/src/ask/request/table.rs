//! One table of a report, with what its views and its summary need to know besides.

use std::ops::Range;

use super::{Request, View};
use crate::ask::Roll;
use crate::context::{Context, Precision};
use crate::error::{Error, ErrorKind, Result};
use crate::number::{Chance, Float, Fraction, Total};
use crate::table::{Bin, Distribution, Extreme, Modes, Stats, Table};

/// The bins asked of a roll that is too long to list: about a screenful.
const BINS: usize = 50;

/// The estimated work that a table spends on its summary, which it can do without.
const SUMMARY_SECONDS: f64 = 5.0;

/// The estimated work for which a wide window is tried row by row before it is binned.
const WINDOW_SECONDS: f64 = 0.2;

/// A difference of floats below this share of them is nothing but their rounding.
const ROUNDING_SHARE: f64 = 1e-9;

/// Rows of numbers are read by position, and only [`span`](Self::span) says which totals that is.
/// A table with text or records has nothing but its rows.
#[derive(Debug)]
pub(crate) struct ReportedTable {
    /// The rows; with `bins`, the chance of each bin by its index.
    pub(crate) rows: Distribution,
    pub(crate) bins: Option<Vec<Bin>>,
    /// The chances of the totals before and after the rows, where known and not zero.
    pub(crate) below: Option<Chance>,
    pub(crate) above: Option<Chance>,
    pub(crate) is_window: bool,
    pub(crate) summary: Option<TableSummary>,
}

#[derive(Debug)]
pub(crate) struct TableSummary {
    /// Its median and mode are not to be read: rows alone do not give them.
    pub(crate) stats: Stats,
    /// `None` where floats cannot decide it.
    pub(crate) modes: Option<Modes>,
}

impl ReportedTable {
    pub(super) fn new(rows: Distribution, is_window: bool) -> Self {
        Self { rows, bins: None, below: None, above: None, is_window, summary: None }
    }

    pub(super) fn of_roll(roll: &Roll, request: &Request, ctx: &Context) -> Result<Self> {
        let (from, to) = request.question.window();
        let is_window = from.or(to).is_some();
        let listed = |ctx: &Context| roll.table_between(from, to, request.precision, ctx);
        let table = || Ok(Self::new(listed(ctx)?, is_window));
        let binned = || Self::binned(roll.histogram(from, to, BINS, ctx)?.bins, is_window, ctx);
        let width = from.zip(to).map(|(from, to)| to.ceil().abs_diff(from.floor()));
        let rows = || [roll.row_estimate(), width].into_iter().flatten().min();
        let mut reported = match request.most_rows.filter(|_| request.precision != Precision::Exact)
        {
            None => table()?,
            Some(most) if rows().is_some_and(|rows| rows > most) => {
                // A window may hold far fewer rows than its width suggests.
                let rows = if is_window { ctx.optionally(WINDOW_SECONDS, listed)? } else { None };
                match rows.filter(|rows| rows.table.len() as u64 <= most) {
                    Some(rows) => Self::new(rows, is_window),
                    None => binned()?,
                }
            }
            Some(_) => table().or_else(|error: Error| match error.kind() {
                ErrorKind::Limit => binned().map_err(|_| error),
                _ => Err(error),
            })?,
        };
        if request.summary {
            reported.summary = reported.summarize_roll(roll, request.precision, ctx)?;
        }
        let is_endless = reported.rows.beyond.is_some();
        match reported.summary.as_ref().map(|summary| &summary.stats) {
            Some(Stats { lowest: Extreme::At(_), .. }) if !is_window => {
                reported.above = reported.rows.beyond.clone()
            }
            Some(Stats { highest: Extreme::At(_), .. }) if !is_window => {
                reported.below = reported.rows.beyond.clone()
            }
            _ if (is_window || is_endless)
                && request.view.is_some_and(|view| view != View::Exactly)
                || (is_endless && !is_window && request.summary) =>
            {
                reported.find_outside(roll, request.precision, ctx)?;
            }
            _ => {}
        }
        Ok(reported)
    }

    pub(super) fn of_rows(whole: &Distribution, request: &Request, ctx: &Context) -> Result<Self> {
        let (from, to) = request.question.window();
        let mut reported = Self::new(whole.clone(), from.or(to).is_some());
        if whole.is_named() {
            return Ok(Self { is_window: false, ..reported });
        }
        if request.summary && whole.beyond.is_none() {
            reported.summary = reported.summarize_rows(ctx)?;
        }
        reported.above = whole.beyond.clone();
        if reported.is_window {
            let Range { start, end } = reported.positions(from, to);
            let part = |positions| whole.table.clone().slice(positions);
            reported.below = Some(part(0..start).chance_between(None, None, ctx)?);
            reported.above = Some(part(end..whole.table.len()).chance_between(None, None, ctx)?);
            reported.rows.table = part(start..end);
        }
        Ok(reported)
    }

    fn binned(bins: Vec<Bin>, is_window: bool, ctx: &Context) -> Result<Self> {
        let rows = (0..).zip(bins.iter().map(|bin| bin.chance)).collect();
        let table = Table::from_rows(rows, Float::ONE, ctx)?;
        Ok(Self { bins: Some(bins), ..Self::new(table.into(), is_window) })
    }

    fn summarize_roll(
        &self,
        roll: &Roll,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Option<TableSummary>> {
        if self.rows.is_exact()
            && self.rows.beyond.is_none()
            && !self.is_window
            && let Some(summary) = self.summarize_rows(ctx)?
        {
            return Ok(Some(summary));
        }
        // The rows are the answer, and they stand even if a summary is out of reach.
        let precision = if precision == Precision::Exact { Precision::Auto } else { precision };
        let Some(stats) = ctx.optionally(SUMMARY_SECONDS, |ctx| roll.stats(precision, ctx))? else {
            return Ok(None);
        };
        let has_one_peak =
            !self.is_window && self.bins.is_none() && self.rows.table.modes().len() == 1;
        let modes = match stats.mode {
            Some(_) if !has_one_peak => ctx.optionally(SUMMARY_SECONDS, |ctx| roll.modes(ctx))?,
            mode => Modes::listed(mode),
        };
        Ok(Some(TableSummary { stats, modes }))
    }

    fn summarize_rows(&self, ctx: &Context) -> Result<Option<TableSummary>> {
        let table = &self.rows.table;
        let (Some((min, max)), None) = (table.range(), &self.rows.legend) else { return Ok(None) };
        let modes = table.modes();
        let is_decided = table.is_exact() || modes.len() == 1;
        let modes = Modes::listed(modes.into_iter().map(Total::from)).filter(|_| is_decided);
        let extremes = [min, max].map(|total| Extreme::At(total.into()));
        let stats = |moments| Stats::new(extremes, moments, None, None);
        Ok(table.moments(ctx)?.map(stats).map(|stats| TableSummary { stats, modes }))
    }

    fn find_outside(&mut self, roll: &Roll, precision: Precision, ctx: &Context) -> Result<()> {
        let Some(last) = self.rows.table.len().checked_sub(1) else { return Ok(()) };
        let (low, high) = (self.span(0).1, self.span(last).0);
        let ask = |side: i64, end: Total| match side {
            ..0 => roll.chance(None, Some(end), precision, ctx),
            _ => roll.chance(Some(end), None, precision, ctx),
        };
        // A bound cannot say "strictly below" among fractions, so take the end row off again.
        let outside = |side: i64, end: Total, position: usize| -> Result<Chance> {
            let row = self.rows.table.clone().slice(position..position + 1);
            let (all, row) = (ask(side, end)?, row.chance_between(None, None, ctx)?);
            if let Some((all, row)) =
                all.fraction().zip(row.fraction().filter(|_| self.rows.is_exact()))
            {
                return Ok(Chance::exact(Fraction::from_ratio(all.to_ratio() - row.to_ratio())));
            }
            match (all.value().saturating_sub(row.value()), end.checked_add(side.into())) {
                (rest, Some(next)) if rest < row.value() * Float::new(ROUNDING_SHARE) => {
                    ask(side, next)
                }
                (rest, _) => Ok(Chance::float(rest)),
            }
        };
        let (below, above) = (outside(-1, low, 0)?, outside(1, high, last)?);
        (self.below, self.above) = (Some(below), Some(above));
        Ok(())
    }

    /// How far the truth may be from a chance in `view`. A running one has the errors of all its rows.
    pub(crate) fn slack(&self, view: View) -> Float {
        let rows = if view == View::Exactly { 1 } else { self.rows.table.len() + 1 };
        self.rows.error_bound().unwrap_or_default() * Float::new(rows as f64)
    }

    /// The lowest and highest total that the row at `position` stands for.
    pub(crate) fn span(&self, position: usize) -> (Total, Total) {
        let key = self.rows.table.total(position);
        match &self.bins {
            Some(bins) => (bins[key as usize].from, bins[key as usize].to),
            None => (self.rows.total_of(key), self.rows.total_of(key)),
        }
    }

    /// The first position for which `is_before` fails.
    pub(crate) fn position_after(&self, is_before: impl Fn(Total) -> bool) -> usize {
        let (mut low, mut high) = (0, self.rows.table.len());
        while low < high {
            let middle = low + (high - low) / 2;
            if is_before(self.span(middle).0) { low = middle + 1 } else { high = middle }
        }
        low
    }

    fn positions(&self, from: Option<Total>, to: Option<Total>) -> Range<usize> {
        let start = self.position_after(|total| from.is_some_and(|from| total < from));
        start..self.position_after(|total| to.is_none_or(|to| total <= to)).max(start)
    }
}
