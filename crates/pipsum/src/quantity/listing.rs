//! A listed quantity: rows, whose totals need not be whole, and leftovers for what the rows leave out.

use std::sync::Arc;

use super::{Engine, Interval, Odds, Range, common_unit};
use crate::context::Context;
use crate::error::Result;
use crate::number::{Mass, Total};
use crate::table::Table;

/// The rows and the leftovers add up to 1. A row that a leftover covers may be short of its true chance.
#[derive(Debug, Clone)]
pub(crate) struct Listing {
    pub(crate) table: Table,
    pub(crate) keys: Keys,
    pub(crate) leftovers: Vec<Leftover>,
}

/// What the table's own totals, its *keys*, stand for.
#[derive(Debug, Clone)]
pub(crate) enum Keys {
    /// A key over this unit.
    Over(i64),
    /// A place in this rising list, for totals that have no common denominator.
    Places(Arc<[Total]>),
}

/// The chance of some outcomes whose totals are only known to lie in a range.
#[derive(Debug, Clone)]
pub(crate) struct Leftover {
    pub(crate) range: Range,
    pub(crate) mass: Mass,
}

impl Keys {
    #[inline]
    pub(crate) fn total(&self, key: i64) -> Total {
        match self {
            Self::Over(1) => key.into(),
            Self::Over(unit) => Total::ratio(key.into(), (*unit).into()).unwrap_or(Total::ZERO),
            Self::Places(totals) => totals[key as usize],
        }
    }

    pub(crate) fn inside(&self, interval: Interval) -> (Option<i64>, Option<i64>) {
        match self {
            Self::Over(unit) => interval.keys(*unit),
            Self::Places(totals) => {
                let before = |cut| totals.partition_point(|&t| super::Cut::below(t) < cut) as i64;
                (Some(before(interval.from)), Some(before(interval.to) - 1))
            }
        }
    }
}

impl From<Table> for Listing {
    fn from(table: Table) -> Self {
        Self::over(table, 1)
    }
}

impl Listing {
    pub(super) fn over(table: Table, unit: i64) -> Self {
        Self { table, keys: Keys::Over(unit), leftovers: Vec::new() }
    }

    pub(super) fn certain(total: Total) -> Self {
        Self::over(Table::certain(total.numerator()), total.denominator())
    }

    pub(super) fn leftover(range: Range) -> Self {
        Self { leftovers: vec![Leftover { range, mass: Mass::ONE }], ..Table::empty().into() }
    }

    pub(super) fn unit(&self) -> Option<i64> {
        match self.keys {
            Keys::Over(unit) => Some(unit),
            Keys::Places(_) => None,
        }
    }

    pub(crate) fn listed_range(&self) -> Option<Range> {
        self.table
            .range()
            .map(|(low, high)| Range::new(self.keys.total(low), self.keys.total(high)))
    }

    pub(crate) fn range(&self) -> Range {
        let leftovers = self.leftovers.iter().map(|leftover| leftover.range);
        leftovers.chain(self.listed_range()).reduce(Range::hull).unwrap_or(Range::ALL)
    }

    /// The rows inside `interval`.
    pub(crate) fn window(&self, interval: Interval) -> Table {
        let (low, high) = self.keys.inside(interval);
        self.table.window(low, high)
    }

    /// The same keys for other rows, and no leftovers.
    pub(crate) fn with_rows(&self, table: Table) -> Self {
        Self { table, keys: self.keys.clone(), leftovers: Vec::new() }
    }

    /// The rows inside `interval`, given that the total is one of them.
    pub(super) fn given(&self, interval: Interval, ctx: &Context) -> Result<Self> {
        Ok(self.with_rows(self.window(interval).normalized(ctx)?.reduced(ctx)?))
    }

    /// The total of each row that can come up, rising.
    pub(crate) fn totals(&self) -> impl Iterator<Item = Total> {
        self.table.possible().map(|at| self.keys.total(self.table.total(at)))
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = (Total, Mass)> {
        let chance = self.table.chances();
        self.table.possible().map(move |at| {
            let mass = match self.table.denominator() {
                Some(whole) => {
                    Mass::ratio(crate::number::limbs::to_big(self.table.count(at)), whole.clone())
                }
                None => Mass::Float(chance(at)),
            };
            (self.keys.total(self.table.total(at)), mass)
        })
    }

    /// The chance of the rows inside `interval`.
    pub(crate) fn listed_mass(&self, interval: Interval, ctx: &Context) -> Result<Mass> {
        let (low, high) = self.keys.inside(interval);
        if self.table.positions(low, high).is_empty() {
            return Ok(Mass::ZERO);
        }
        Ok(self.table.chance_between(low, high, ctx)?.into())
    }

    pub(crate) fn odds(&self, interval: Interval, ctx: &Context) -> Result<Odds> {
        let mut odds = Odds::from(self.listed_mass(interval, ctx)?);
        for Leftover { range, mass } in &self.leftovers {
            if interval.covers(*range) {
                odds.sure = odds.sure.plus(mass);
            } else if interval.meets(*range) {
                odds.slack = odds.slack.plus(mass);
            }
        }
        Ok(odds)
    }

    /// The stretch between the leftovers, in which every row is complete. It may be empty.
    pub(crate) fn clear_interval(&self) -> Interval {
        self.leftovers.iter().fold(Interval::ALL, |clear, Leftover { range, .. }| {
            match range.high {
                None => clear.shared_with(Interval::up_to(range.interval().from)),
                Some(_) => clear.shared_with(Interval::beyond(range.interval().to)),
            }
        })
    }

    /// The chance of all the leftovers.
    pub(crate) fn unlisted(&self) -> Mass {
        Mass::total(self.leftovers.iter().map(|leftover| &leftover.mass))
    }

    /// Adds a leftover, merging it with any that is endless in the same directions.
    pub(super) fn add_leftover(&mut self, range: Range, mass: Mass) {
        let ends = |range: Range| (range.low.is_some(), range.high.is_some());
        match self.leftovers.iter_mut().find(|leftover| ends(leftover.range) == ends(range)) {
            _ if mass.is_zero() => {}
            Some(leftover) => {
                *leftover =
                    Leftover { range: leftover.range.hull(range), mass: leftover.mass.plus(&mass) }
            }
            None => self.leftovers.push(Leftover { range, mass }),
        }
    }

    /// Moves the rows that a lone, one-sided leftover covers into it, since they are incomplete.
    /// A leftover that stays near the start whatever the reach would take all the rows, so it
    /// takes none.
    pub(super) fn trimmed(mut self, Engine { ctx, reach, .. }: Engine) -> Result<Self> {
        /// Each step that lists a part may halve its reach, and few steps do.
        const SHARE_OF_REACH: f64 = 0.125;
        let [Leftover { range, .. }] = self.leftovers[..] else { return Ok(self) };
        let lead = match (range.low, range.high, self.listed_range().and_then(Range::ends)) {
            (Some(start), None, Some((low, _))) => start.to_f64() - low.to_f64(),
            (None, Some(start), Some((_, high))) => high.to_f64() - start.to_f64(),
            _ => return Ok(self),
        };
        if lead >= SHARE_OF_REACH * reach as f64 && !self.window(range.interval()).is_empty() {
            self.add_leftover(range, self.listed_mass(range.interval(), ctx)?);
            // The far rows needed a far longer denominator than those that are left.
            self.table = self.window(self.clear_interval()).reduced(ctx)?;
        }
        Ok(self)
    }

    /// The table with keys over `unit`, which must be a multiple of its own; `None` if the keys
    /// would not fit.
    pub(super) fn table_over(&self, unit: i64) -> Option<Table> {
        match unit / self.unit()? {
            1 => Some(self.table.clone()),
            factor => self.table.affine(factor.into(), 0).ok(),
        }
    }

    /// The tables of several listings, with the same keys for all.
    pub(super) fn aligned(listings: &[&Self], ctx: &Context) -> Result<(Vec<Table>, Keys)> {
        let unit = listings.iter().map(|listing| listing.unit()).fold(Some(1), common_unit);
        let tables =
            unit.and_then(|unit| listings.iter().map(|listing| listing.table_over(unit)).collect());
        if let Some((tables, unit)) = Option::zip(tables, unit) {
            return Ok((tables, Keys::Over(unit)));
        }
        let rows = listings.iter().map(|listing| listing.table.len() as u64).sum();
        let (mut rows, _memory) = ctx.allocate::<(Total, usize)>(rows)?;
        for listing in listings {
            ctx.tick(150 * listing.table.len() as u64)?;
            rows.extend(listing.totals().zip(rows.len()..));
        }
        // A stable sort merges the listings, each of which is in order already.
        rows.sort_by_key(|row| row.0);
        let (mut places, _memory) = ctx.allocate_filled(rows.len() as u64, 0)?;
        let mut totals = Vec::new();
        for equal in rows.chunk_by(|a, b| a.0 == b.0) {
            equal.iter().for_each(|row| places[row.1] = totals.len() as i64);
            totals.push(equal[0].0);
        }
        let mut places = places.into_iter();
        let placed = |listing: &&Self| {
            listing.table.map(ctx, |_| Ok(places.next().expect("there is one for each row")))
        };
        Ok((listings.iter().map(placed).collect::<Result<_>>()?, Keys::Places(totals.into())))
    }

    /// The rows with these totals, which may repeat and come in any order.
    pub(super) fn of_rows(rows: &[(&Mass, Total)], ctx: &Context) -> Result<Self> {
        super::fractions::keyed(ctx, |key| {
            let rows = rows.iter().map(|&(mass, total)| Ok((key(total)?, mass)));
            Table::of_masses(&rows.collect::<Result<Vec<_>>>()?, ctx)
        })
    }
}
