//! The table of a sum of two independent tables: `c[k] = Σ a[i]·b[k−i]`.

mod cost;
mod exact;
mod tiled;
mod window;

use dashu_base::BitTest;

use cost::ProductMethod;
pub(crate) use cost::TableSize;

use super::{Table, Totals};
use crate::context::{Context, Cost};
use crate::error::{Error, Result};
use crate::number::gcd;

/// The evenly spaced totals on which a sum falls.
#[derive(Clone, Copy)]
struct SumGrid {
    first: i64,
    step: u64,
    len: u64,
}

impl SumGrid {
    fn totals(self) -> Totals {
        Totals::Grid { first: self.first, step: self.step }
    }

    /// The possible rows of one addend as (place on this grid, position in the table).
    fn places(self, table: &Table) -> impl Iterator<Item = (usize, usize)> + Clone {
        let (low, unit) = (table.total(0), self.width(table) == table.len() as u64);
        table.possible().map(move |at| match unit {
            true => (at, at),
            false => ((table.total(at).abs_diff(low) / self.step) as usize, at),
        })
    }

    /// How many places one addend spans.
    fn width(self, table: &Table) -> u64 {
        (table.total(table.len() - 1).abs_diff(table.total(0)) / self.step).saturating_add(1)
    }
}

enum AddMethod<'a> {
    Product(ProductMethod),
    /// A moving sum over `table`, since `die` is fair.
    Window {
        table: &'a Table,
        die: &'a Table,
    },
}

impl Table {
    /// The table of this total plus an independent one from `other`; exact if both are.
    pub(crate) fn add(&self, other: &Self, ctx: &Context) -> Result<Self> {
        let Some(grid) = self.grid_with(other)? else { return Ok(Self::empty()) };
        for (constant, rest) in [(self, other), (other, self)] {
            if constant.len() == 1 && constant.denominator().is_some_and(|whole| whole.is_one()) {
                return rest.shifted(constant.total(0));
            }
        }
        let exact = self.is_exact() && other.is_exact();
        let (method, cost) = self.plan_add(other, exact);
        ctx.admit(cost)?;
        match method {
            AddMethod::Window { table, die } => {
                window::add(table, die.len() as u64, grid, exact, ctx)
            }
            AddMethod::Product(ProductMethod::Pairs) => self.combine(other, ctx, |a, b| Ok(a + b)),
            AddMethod::Product(ProductMethod::Tiled) => tiled::add(self, other, grid, ctx),
            AddMethod::Product(method) => exact::add(self, other, grid, method, ctx),
        }
    }

    /// What [`add`](Self::add) would take, in counts or after turning both tables into floats.
    pub(crate) fn add_cost(&self, other: &Self, exact: bool) -> Cost {
        self.plan_add(other, exact).1
    }

    /// Adds a fair die with the faces `0, step, .. (sides - 1) * step`, never listing its faces.
    /// The table must be dense enough to lay out on the common grid.
    pub(crate) fn add_fair_die(&self, sides: u64, step: u64, ctx: &Context) -> Result<Self> {
        let Some((low, high)) = self.range() else { return Ok(Self::empty()) };
        let reach = (sides - 1).checked_mul(step).ok_or_else(Error::overflow)?;
        let top = high.checked_add_unsigned(reach).ok_or_else(Error::overflow)?;
        let step = gcd(self.step(), step);
        let grid = SumGrid { first: low, step, len: (top.abs_diff(low) / step).saturating_add(1) };
        window::add(self, sides, grid, true, ctx)
    }

    /// Whether the totals are evenly spaced, equally likely and add up to 1.
    pub(crate) fn is_fair(&self) -> bool {
        let even = || {
            (1..self.len()).all(|at| {
                self.total(at).abs_diff(self.total(at - 1)) == self.total(1).abs_diff(self.total(0))
            })
        };
        let flat = match self.denominator() {
            Some(whole) => {
                *whole == self.len().into() && (0..self.len()).all(|at| self.count(at) == [1])
            }
            None => false,
        };
        flat && even()
    }

    fn grid_with(&self, other: &Self) -> Result<Option<SumGrid>> {
        let (Some(mine), Some(theirs)) = (self.range(), other.range()) else { return Ok(None) };
        let first = mine.0.checked_add(theirs.0).ok_or_else(Error::overflow)?;
        let last = mine.1.checked_add(theirs.1).ok_or_else(Error::overflow)?;
        let step = gcd(self.step(), other.step()).max(1);
        Ok(Some(SumGrid { first, step, len: (last.abs_diff(first) / step).saturating_add(1) }))
    }

    fn size(&self, exact: bool) -> TableSize {
        let span = self.range().map_or(0.0, |(low, high)| high.abs_diff(low) as f64);
        let bits = self.denominator().filter(|_| exact).map(|whole| whole.bit_len() as f64);
        let bulk = if exact || self.len() < 2000 { span } else { span * tiled::bulk_share(self) };
        TableSize { rows: self.len() as f64, span, step: self.step(), bits, bulk }
    }

    fn plan_add<'a>(&'a self, other: &'a Self, exact: bool) -> (AddMethod<'a>, Cost) {
        let (mine, theirs) = (self.size(exact), other.size(exact));
        let (method, cost) = mine.plan(theirs);
        let window = mine.plus(theirs).window_cost();
        let windows =
            [(self, other), (other, self)].into_iter().filter(|_| window.seconds < cost.seconds);
        match windows.into_iter().find(|(_, die)| die.len() > 1 && die.is_fair()) {
            Some((table, die)) => (AddMethod::Window { table, die }, window),
            None => (AddMethod::Product(method), cost),
        }
    }
}
