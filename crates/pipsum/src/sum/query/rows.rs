//! Some rows of a table, without the others.

use dashu_base::UnsignedAbs;
use dashu_int::UBig;

use super::CHEAP_TABLE;
use super::chance::{first_possible, too_rough};
use crate::context::{Context, Cost, Occasion, Precision, Reservation};
use crate::error::{Error, Result};
use crate::number::{Float, Weight};
use crate::remedy::Remedy;
use crate::sum::Sum;
use crate::sum::costs::{cheapest, is_cheap};
use crate::sum::exact::{
    ExactPlan, NumberSystem, Whole, denominator_cost, recurrence, recurrence_cost,
};
use crate::sum::float::{FloatSolver, LEAST_PATIENCE};
use crate::sum::moments::moments_of;
use crate::sum::pile::{Event, Pile, Spacing, separate_scales};
use crate::table::Table;

/// The seconds within which the whole table is taken without costing any other way.
const INSTANT_TABLE: f64 = 1e-3;
/// A row of a rough sum takes a search, which is about this many times slower.
const ROUGH_ROW: f64 = 30.0;
/// Fewer further rows do not repay a trapezoid rule that serves them all.
const LEAST_SHARED_ROWS: i128 = 3;

/// The rows of the totals from `from` to `to`.
pub(super) fn table_between(
    sum: &Sum,
    from: Option<i64>,
    to: Option<i64>,
    precision: Precision,
    ctx: &Context,
) -> Result<Table> {
    let (pile, grid) = Pile::of(sum);
    let event = grid.event(&pile, from, to);
    if event.low > event.high {
        let is_exact = precision != Precision::Float && sum.is_exact();
        return if is_exact { Ok(Table::empty()) } else { Table::empty().to_float(ctx) };
    }
    if let Some([coarse, fine]) = rows_by_scale(sum, event, precision, ctx)? {
        let first = from.map(|from| from.saturating_sub(fine.max()));
        let coarse = table_between(&coarse, first, to, precision, ctx)?;
        if coarse.is_empty() {
            return Ok(coarse);
        }
        return Ok(coarse.add(&fine.table(precision, ctx)?, ctx)?.window(from, to));
    }
    match row_route(event, precision, ctx)? {
        RowRoute::Table(precision) => Ok(sum.table(precision, ctx)?.window(from, to)),
        route => event.rows(route, grid, ctx),
    }
}

/// How to come by some rows of a table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RowRoute {
    Table(Precision),
    /// Exact, from the lowest total up, or from the highest down.
    Recurrence {
        downwards: bool,
    },
    EachExact,
    EachFloat,
}

/// The coarse and the fine dice of a sparse sum, where the rows of the first and the whole table of
/// the second are the quickest way to some rows.
fn rows_by_scale(
    sum: &Sum,
    event: Event,
    precision: Precision,
    ctx: &Context,
) -> Result<Option<[Sum; 2]>> {
    let Some([coarse, fine]) = separate_scales(sum.groups()) else { return Ok(None) };
    let (coarse, fine) = (Sum::from_groups(sum.min(), coarse)?, Sum::from_groups(0, fine)?);
    let length = event.high - event.low;
    let is_all_needed = i128::from(fine.max()) <= length * i128::from(sum.step());
    let is_worthwhile = length < event.pile.span
        && (is_all_needed
            || is_cheap(fine.table_cost(precision == Precision::Exact), CHEAP_TABLE, ctx));
    if is_worthwhile {
        ctx.explain(|| {
            "rows from those of the coarse dice, as the others span less than their step".into()
        });
    }
    Ok(is_worthwhile.then_some([coarse, fine]))
}

/// `event` holds the totals asked for, and is not empty.
fn row_route(event: Event, precision: Precision, ctx: &Context) -> Result<RowRoute> {
    let Event { pile, low, high } = event;
    if is_cheap(pile.table_cost(precision == Precision::Exact), INSTANT_TABLE, ctx)
        || high - low == pile.span
    {
        return Ok(RowRoute::Table(precision));
    }
    let rows = ((high - low + 1) as f64).min(pile.row_bound());
    if precision == Precision::Exact {
        pile.require_exact()?;
    }
    let options = match precision != Precision::Float && pile.is_exact() {
        true => exact_row_options(event, rows, ctx)?,
        false => Vec::new(),
    };
    let each = Cost::new(rows * 3000.0 + 1e5 * pile.groups.len() as f64, 64.0 * rows);
    let each =
        Cost { seconds: each.seconds * if pile.is_dense() { 1.0 } else { ROUGH_ROW }, ..each };
    let floats =
        [(RowRoute::Table(Precision::Float), pile.table_cost(false)), (RowRoute::EachFloat, each)];
    let (exact, float) =
        (cheapest(options, ctx.memory_left()), cheapest(floats, ctx.memory_left()));
    let cost_of =
        |choice: Option<(RowRoute, Cost)>| move || choice.map_or(Cost::IMPOSSIBLE, |it| it.1);
    let is_exact = precision.keeps_exact(Occasion::SumTable, cost_of(exact), cost_of(float), ctx);
    let (route, cost) = exact.filter(|_| is_exact).or(float).ok_or_else(Error::overflow)?;
    // Where totals may be impossible, the rows can be far fewer than it seems.
    if route != RowRoute::EachFloat || pile.is_dense() {
        ctx.admit(cost).map_err(|error| match precision {
            Precision::Exact => error.with_remedies([Remedy::FewerRows, Remedy::Floats]),
            _ => error.with_remedies([Remedy::FewerRows, Remedy::OneChance]),
        })?;
    }
    let name = match route {
        RowRoute::Table(_) => "the whole table",
        RowRoute::Recurrence { .. } => "a recurrence from the nearer end",
        RowRoute::EachExact => "one exact count each",
        RowRoute::EachFloat => "the trapezoid rule, shared between neighbours",
    };
    pile.explain(ctx, || format!("rows by {name}, the cheapest way: {cost}"));
    Ok(route)
}

fn exact_row_options(event: Event, rows: f64, ctx: &Context) -> Result<Vec<(RowRoute, Cost)>> {
    let Event { pile, low, high } = event;
    let kept = denominator_cost(pile)
        + Cost::new(rows * pile.bits() / 32.0, rows * (64.0 + pile.bits() / 4.0));
    let hardest = (pile.span / 2).clamp(low, high);
    let one = ExactPlan::new(pile.between(hardest, hardest), ctx)?.cost;
    let each = Cost { seconds: (one.seconds + 1e-5) * (high - low + 1) as f64, ..one };
    let mut options = vec![
        (RowRoute::Table(Precision::Exact), pile.table_cost(true)),
        (RowRoute::EachExact, each + kept),
    ];
    for (downwards, last) in [(false, high), (true, pile.span - low)] {
        let cost = recurrence_cost(pile, last as u128, NumberSystem::Whole);
        options.extend(cost.map(|cost| (RowRoute::Recurrence { downwards }, cost + kept)));
    }
    Ok(options)
}

/// Rows as they are found, in any order.
struct RowsSoFar<W> {
    rows: Vec<(i64, W)>,
    memory: Reservation,
    grid: Spacing,
}

impl<W: Weight> RowsSoFar<W> {
    fn new(grid: Spacing, ctx: &Context) -> Result<Self> {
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
    pub(super) fn rows(self, route: RowRoute, grid: Spacing, ctx: &Context) -> Result<Table> {
        let Self { pile, low, high } = self;
        if route == RowRoute::EachFloat {
            // The rule wants to work from an end towards the mean.
            let mean = i128::try_from(moments_of(&pile.groups, ctx)?.0.floor()).unwrap_or(0);
            let mut found = RowsSoFar::new(grid, ctx)?;
            float_rows(pile, low, high.min(mean), ctx, |place, chance| found.push(place, chance))?;
            let (first, last) = (pile.span - high, pile.span - low.max(mean + 1));
            float_rows(pile.mirror()?, first, last, ctx, |place, chance| {
                found.push(pile.span - place, chance)
            })?;
            return found.into_table(Float::ONE, ctx);
        }
        let (mut found, whole) = (RowsSoFar::<UBig>::new(grid, ctx)?, pile.whole(ctx)?);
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

fn float_rows(
    pile: &Pile,
    mut place: i128,
    last: i128,
    ctx: &Context,
    mut emit: impl FnMut(i128, Float) -> Result<()>,
) -> Result<()> {
    let mut series = pile.series(ctx)?.clone();
    // After a rule that served no row, wait ever longer before building another.
    let (mut wait, mut next_rule) = (1, place);
    while place <= last {
        if place >= next_rule && last - place >= LEAST_SHARED_ROWS {
            let mut solver = FloatSolver::new(f64::INFINITY, ctx);
            let next = solver.run(&mut series, place..last + 1, LEAST_PATIENCE, &mut emit)?;
            wait = if next > place { 1 } else { 2 * wait };
            (place, next_rule) = (next, next + wait / 2);
            continue;
        }
        let chance = pile.between(place, place).chance(Precision::Float, ctx)?.value();
        emit(place, chance)?;
        place += 1;
        if chance.is_zero() {
            place = first_possible(pile, place, last, f64::INFINITY, ctx)?.ok_or_else(too_rough)?;
        }
    }
    Ok(())
}
