//! Some rows of a table, without the others.

use dashu_base::UnsignedAbs;
use dashu_int::UBig;

use super::chance::too_rough;
use super::exact::{Whole, recurrence};
use super::float::Solver;
use super::pile::{Event, Grid, Pile};
use crate::context::{Context, Precision, Reservation};
use crate::error::Result;
use crate::number::{Float, Weight};
use crate::sum::Sum;
use crate::sum::plan::query::exact::ExactPlan;
use crate::sum::plan::query::float::LEAST_PATIENCE;
use crate::sum::plan::query::{RowRoute, row_route, rows_by_scale};
use crate::table::Table;

impl Sum {
    /// The rows of the totals from `from` to `to`.
    pub(crate) fn table_between(
        &self,
        from: Option<i64>,
        to: Option<i64>,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Table> {
        let (pile, grid) = self.pile();
        let event = grid.event(&pile, from, to);
        if event.low > event.high {
            let is_exact = precision != Precision::Float && self.is_exact();
            return if is_exact { Ok(Table::empty()) } else { Table::empty().to_float(ctx) };
        }
        if let Some([coarse, fine]) = rows_by_scale(self, event, precision, ctx)? {
            let first = from.map(|from| from.saturating_sub(fine.max()));
            let coarse = coarse.table_between(first, to, precision, ctx)?;
            if coarse.is_empty() {
                return Ok(coarse);
            }
            return Ok(coarse.add(&fine.table(precision, ctx)?, ctx)?.window(from, to));
        }
        match row_route(event, precision, ctx)? {
            RowRoute::Table(precision) => Ok(self.table(precision, ctx)?.window(from, to)),
            route => event.rows(route, grid, ctx),
        }
    }
}

/// Rows as they are found, in any order.
struct Found<W> {
    rows: Vec<(i64, W)>,
    memory: Reservation,
    grid: Grid,
}

impl<W: Weight> Found<W> {
    fn new(grid: Grid, ctx: &Context) -> Result<Self> {
        Ok(Self { rows: Vec::new(), memory: ctx.reserve(0)?, grid })
    }

    fn push(&mut self, place: i128, weight: W) -> Result<()> {
        if !weight.is_zero() {
            self.memory.grow(48 + 8 * weight.words())?;
            self.rows.push((self.grid.total(place), weight));
        }
        Ok(())
    }

    fn into_table(mut self, whole: W, ctx: &Context) -> Result<Table> {
        self.rows.sort_by_key(|row| row.0);
        Table::from_rows(self.rows, whole, ctx)
    }
}

impl Event<'_> {
    pub(super) fn rows(self, route: RowRoute, grid: Grid, ctx: &Context) -> Result<Table> {
        let Self { pile, low, high } = self;
        if route == RowRoute::EachFloat {
            // The rule wants to work from an end towards the mean.
            let mean = i128::try_from(super::moments::moments_of(&pile.groups, ctx)?.0.floor())
                .unwrap_or(0);
            let mut found = Found::new(grid, ctx)?;
            pile.float_rows(low, high.min(mean), ctx, |place, chance| found.push(place, chance))?;
            let (first, last) = (pile.span - high, pile.span - low.max(mean + 1));
            pile.mirror()?.float_rows(first, last, ctx, |place, chance| {
                found.push(pile.span - place, chance)
            })?;
            return found.into_table(Float::ONE, ctx);
        }
        let (mut found, whole) = (Found::<UBig>::new(grid, ctx)?, pile.whole(ctx)?);
        if let RowRoute::Recurrence { downwards } = route {
            let (dice, last) =
                if downwards { (pile.mirror()?, pile.span - low) } else { (pile, high) };
            recurrence(dice, last as u128, &Whole, ctx, |place, ways| {
                let place = if downwards { pile.span - place as i128 } else { place as i128 };
                if (low..=high).contains(&place) {
                    found.push(place, ways.unsigned_abs())
                } else {
                    Ok(())
                }
            })?;
        } else {
            for place in low..=high {
                ctx.tick(5000)?;
                found.push(
                    place,
                    ExactPlan::new(pile.between(place, place), ctx)?.ways(&whole, ctx)?,
                )?;
            }
        }
        found.into_table(whole, ctx)
    }
}

impl Pile {
    fn float_rows(
        &self,
        mut place: i128,
        last: i128,
        ctx: &Context,
        mut emit: impl FnMut(i128, Float) -> Result<()>,
    ) -> Result<()> {
        let mut series = self.series(ctx)?.clone();
        // After a rule that served no row, wait ever longer before building another.
        let (mut wait, mut next_rule) = (1, place);
        while place <= last {
            if place >= next_rule && last - place >= 3 {
                let mut solver = Solver::new(f64::INFINITY, ctx);
                let next = solver.run(&mut series, place..last + 1, LEAST_PATIENCE, &mut emit)?;
                wait = if next > place { 1 } else { 2 * wait };
                (place, next_rule) = (next, next + wait / 2);
                continue;
            }
            let chance = self.between(place, place).chance(Precision::Float, ctx)?.value();
            emit(place, chance)?;
            place += 1;
            if chance.is_zero() {
                place =
                    self.first_possible(place, last, f64::INFINITY, ctx)?.ok_or_else(too_rough)?;
            }
        }
        Ok(())
    }
}
