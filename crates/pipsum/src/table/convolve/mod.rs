//! The table of a sum of two independent tables: `c[k] = Σ a[i]·b[k−i]`.

mod exact;
mod tiled;
mod window;

use super::{Table, Totals};
use crate::context::{Context, Cost};
use crate::error::{Error, Result};
use crate::number::gcd;

/// The evenly spaced totals on which a sum falls.
#[derive(Clone, Copy)]
struct Grid {
    first: i64,
    step: u64,
    len: u64,
}

impl Grid {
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

enum Method {
    /// The totals are so far apart that most pairs give a row of their own.
    Pairs,
    Exact(exact::Method),
    Tiled,
    /// One addend is a fair die; `true` if it is the first.
    Window(bool),
}

/// Below this many sides, the plain product is as fast as a window.
const WINDOW_FROM: usize = 12;

impl Table {
    /// The table of this total plus an independent one from `other`; exact if both are.
    pub(crate) fn add(&self, other: &Self, ctx: &Context) -> Result<Self> {
        let Some(grid) = self.grid_with(other)? else { return Ok(Self::empty()) };
        for (constant, rest) in [(self, other), (other, self)] {
            if constant.len() == 1 && constant.denominator().is_some_and(|whole| whole.is_one()) {
                return rest.shifted(constant.total(0));
            }
        }
        let (method, cost) = self.plan_add(other, grid, self.is_exact() && other.is_exact());
        ctx.admit(cost)?;
        match method {
            Method::Pairs => self.combine(other, ctx, |a, b| Ok(a + b)),
            Method::Exact(method) => exact::add(self, other, grid, method, ctx),
            Method::Tiled => tiled::add(self, other, grid, ctx),
            Method::Window(true) => {
                window::add(other, self.len() as u64, grid, self.is_exact(), ctx)
            }
            Method::Window(false) => {
                window::add(self, other.len() as u64, grid, other.is_exact(), ctx)
            }
        }
    }

    /// What [`add`](Self::add) would take, in counts or after turning both tables into floats.
    pub(crate) fn add_cost(&self, other: &Self, exact: bool) -> Cost {
        match self.grid_with(other) {
            Ok(Some(grid)) => self.plan_add(other, grid, exact).1,
            _ => Cost::default(),
        }
    }

    /// Adds a fair die with the faces `0, step, .. (sides - 1) * step`, never listing its faces.
    /// The table must be dense enough to lay out on the common grid.
    pub(crate) fn add_fair_die(&self, sides: u64, step: u64, ctx: &Context) -> Result<Self> {
        let Some((low, high)) = self.range() else { return Ok(Self::empty()) };
        let reach = (sides - 1).checked_mul(step).ok_or_else(Error::overflow)?;
        let top = high.checked_add_unsigned(reach).ok_or_else(Error::overflow)?;
        let step = gcd(self.step(), step);
        let grid = Grid { first: low, step, len: (top.abs_diff(low) / step).saturating_add(1) };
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

    fn grid_with(&self, other: &Self) -> Result<Option<Grid>> {
        let (Some(mine), Some(theirs)) = (self.range(), other.range()) else { return Ok(None) };
        let first = mine.0.checked_add(theirs.0).ok_or_else(Error::overflow)?;
        let last = mine.1.checked_add(theirs.1).ok_or_else(Error::overflow)?;
        let step = gcd(self.step(), other.step()).max(1);
        Ok(Some(Grid { first, step, len: (last.abs_diff(first) / step).saturating_add(1) }))
    }

    fn plan_add(&self, other: &Self, grid: Grid, exact: bool) -> (Method, Cost) {
        let (rows, pairs) = (grid.len as f64, self.len() as f64 * other.len() as f64);
        let (my_words, their_words) = if exact { (self.words(), other.words()) } else { (1, 1) };
        let words = (my_words + their_words) as f64;
        let by_pairs = Cost::new(
            pairs * (10 + my_words * their_words) as f64 + 100.0 * pairs.min(rows),
            pairs.min(rows) * (112.0 + 16.0 * words),
        );
        if rows > 8.0 * pairs {
            return (Method::Pairs, by_pairs);
        }
        for (is_first, die) in [(true, self), (false, other)] {
            if die.len() >= if exact { WINDOW_FROM } else { 8 * WINDOW_FROM } && die.is_fair() {
                return (
                    Method::Window(is_first),
                    Cost::new(rows * (12.0 + words), rows * 8.0 * words),
                );
            }
        }
        let (method, cost) = if exact {
            let (method, cost) = exact::plan(self, other, grid);
            (Method::Exact(method), cost)
        } else {
            (Method::Tiled, tiled::cost(self, other, grid))
        };
        if by_pairs.seconds < cost.seconds { (Method::Pairs, by_pairs) } else { (method, cost) }
    }
}
