//! Chooses the method for a question about a sum, and says why.
//!
//! An exact method's cost is known beforehand. The float methods find theirs out as they go, so
//! they run in rounds of growing length, and before each round a method of known cost that is no
//! longer takes over. No choice is thus more than a constant factor from the best.

pub(crate) mod exact;
mod exclusion;
pub(crate) mod float;

use self::exact::{
    Arithmetic, ExactPlan, Scope, best_methods, cheapest, denominator_cost, names, recurrence_cost,
};
use self::float::LEAST_PATIENCE;
use crate::context::{Context, Cost, Precision};
use crate::error::{Error, ErrorKind, Result};
use crate::number::{Float, Fraction};
use crate::sum::Sum;
use crate::sum::query::ball::Ball;
use crate::sum::query::exact::Method;
use crate::sum::query::float::{Aim, Solver};
use crate::sum::query::pile::{Event, Pile, separate_scales};

/// The seconds that an exact chance may take when neither form is asked for.
const CHEAP_CHANCE: f64 = 1.5e-3;
/// The same for rows, and for a table that a search can read instead of asking.
pub(crate) const CHEAP_TABLE: f64 = 0.02;
/// Below this an exact chance is as quick as a float, and rounds to the nearest one.
const QUICK_AS_FLOAT: f64 = 4e-5;
/// The seconds that a figure may take which the answer can do without.
pub(crate) const OPTIONAL: f64 = 0.3;
/// A round of the float methods may take this many times what it allows one integral.
const ROUND: f64 = 64.0;

/// A chance, as well as it could be had.
#[derive(Debug, Clone)]
pub(crate) enum Value {
    Exact(Fraction),
    Near(Ball),
}

/// The exact chance, if that was asked for or is cheap.
pub(crate) fn exact_if_wanted(
    plan: &ExactPlan,
    precision: Precision,
    ctx: &Context,
) -> Result<Option<Fraction>> {
    let pile = plan.event.pile;
    let out_of_reach = |error: Error| match error.kind() {
        ErrorKind::Limit => {
            Error::limit(format!("the exact chance is out of reach: {}", error.message()))
                .with_help("ask for it in floating point, which is good to 12 digits")
        }
        _ => error,
    };
    if precision == Precision::Exact {
        pile.require_exact()?;
        ctx.admit(plan.cost).map_err(out_of_reach)?;
    } else if precision == Precision::Float || !is_cheap(plan.cost, CHEAP_CHANCE, ctx) {
        return Ok(None);
    }
    pile.explain(ctx, || {
        format!("exact chance by {}, the cheapest way: {}", plan.name(), plan.cost)
    });
    plan.run(ctx).map(Some).map_err(out_of_reach)
}

pub(crate) fn is_cheap(cost: Cost, seconds: f64, ctx: &Context) -> bool {
    cost.seconds <= seconds && ctx.fits(cost)
}

/// The chance with an error of about `relative` if that can be had, and at most 1e-12. `None` if
/// no method gets there within about `seconds`, or within the limits.
pub(crate) fn approximate(
    plan: &ExactPlan,
    relative: f64,
    seconds: f64,
    ctx: &Context,
) -> Result<Option<Value>> {
    let Event { pile, low, high } = plan.event;
    if low > high || high - low == pile.span {
        return Ok(Some(Value::Exact(if low > high { Fraction::ZERO } else { Fraction::ONE })));
    }
    let (mut patience, mut allowed, mut thorough) = (LEAST_PATIENCE, QUICK_AS_FLOAT, None);
    loop {
        let plan = thorough.as_ref().unwrap_or(plan);
        if is_cheap(plan.cost, allowed, ctx) {
            pile.explain(ctx, || {
                format!("chance rounded from {}, the quickest way: {}", plan.name(), plan.cost)
            });
            return plan.run(ctx).map(|fraction| Some(Value::Exact(fraction)));
        }
        let table =
            if allowed > QUICK_AS_FLOAT { pile.table_cost(false) } else { Cost::IMPOSSIBLE };
        if is_cheap(table, allowed, ctx) {
            pile.explain(ctx, || format!("float chance from the whole table, as the sum is too rough to integrate: {table}"));
            let chance =
                pile.table(false, ctx)?.chance_between(Some(low as i64), Some(high as i64), ctx)?;
            let error = Ball::within(chance.value() * Float::new(1e-12));
            return Ok(Some(Value::Near(&Ball::from(chance.value()) + &error)));
        }
        let last_round = Cost::new(patience * ROUND / 8.0, 0.0);
        if patience > LEAST_PATIENCE && !is_cheap(last_round, seconds.min(1e7), ctx) {
            return Ok(None);
        }
        let mut solver = Solver::new(patience * ROUND, ctx);
        let aim = Aim { relative, slack: Float::ZERO, patience };
        if let Some(ball) = solver.coefficient(plan.event.series(ctx)?, aim)? {
            pile.explain(ctx, || float_explanation(&solver.methods, &ball, plan.event, ctx));
            return Ok(Some(Value::Near(ball)));
        }
        allowed = (4e-9 * patience * ROUND).min(seconds);
        patience *= 8.0;
        thorough = Some(ExactPlan::new(plan.event, ctx)?);
    }
}

fn float_explanation(methods: &[&str], ball: &Ball, event: Event, ctx: &Context) -> String {
    let methods = if methods.is_empty() { "a closed form".into() } else { methods.join(", and ") };
    let error = if ball.is_zero() { 0.0 } else { (ball.error() / ball.magnitude()).to_f64() };
    let exact = match ExactPlan::new(event, ctx) {
        Ok(exact) if exact.cost.seconds.is_finite() => {
            format!("an exact one by {} would take {}", exact.name(), exact.cost)
        }
        _ => "no exact method applies".into(),
    };
    format!("float chance by {methods}, with a relative error of at most {error:.1e}; {exact}")
}

#[derive(Debug)]
pub(crate) enum ModularRoute {
    Counts(Vec<Method>),
    /// Reduce the exact fraction.
    Fraction,
}

pub(crate) fn modular_route(
    exact: &ExactPlan,
    arithmetic: Arithmetic,
    ctx: &Context,
) -> Result<ModularRoute> {
    let (methods, cost) = best_methods(&exact.terms, arithmetic, Scope::All, ctx);
    let name = format!("{}, in modular arithmetic", names(&methods));
    let options = [
        ((ModularRoute::Fraction, format!("{}, in whole numbers", exact.name())), exact.cost),
        ((ModularRoute::Counts(methods), name), cost),
    ];
    let ((route, name), cost) = cheapest(options, ctx).ok_or_else(Error::overflow)?;
    ctx.admit(cost)?;
    ctx.explain(|| format!("residue by {name}, the cheapest way: {cost}"));
    Ok(route)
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
pub(crate) fn rows_by_scale(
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
pub(crate) fn row_route(event: Event, precision: Precision, ctx: &Context) -> Result<RowRoute> {
    let Event { pile, low, high } = event;
    if is_cheap(pile.table_cost(precision == Precision::Exact), CHEAP_TABLE / 20.0, ctx)
        || high - low == pile.span
    {
        return Ok(RowRoute::Table(precision));
    }
    let rows = likely_rows(event);
    let exact = match precision {
        Precision::Float => None,
        _ if pile.is_exact() => cheapest(exact_row_options(event, rows, ctx)?, ctx),
        Precision::Exact => return pile.require_exact().map(|()| RowRoute::EachExact),
        Precision::Auto => None,
    };
    let each = Cost::new(rows * 3000.0 + 1e5 * pile.groups.len() as f64, 64.0 * rows);
    // Rows of a rough sum take a search each.
    let each = Cost { seconds: each.seconds * if pile.is_dense() { 1.0 } else { 30.0 }, ..each };
    let floats =
        [(RowRoute::Table(Precision::Float), pile.table_cost(false)), (RowRoute::EachFloat, each)];
    let (route, cost) = exact
        .filter(|(_, cost)| precision == Precision::Exact || is_cheap(*cost, CHEAP_TABLE, ctx))
        .or_else(|| cheapest(floats, ctx))
        .ok_or_else(Error::overflow)?;
    // Where totals may be impossible, the rows can be far fewer than it seems.
    if route != RowRoute::EachFloat || pile.is_dense() {
        ctx.admit(cost).map_err(|error| match precision {
            Precision::Exact => {
                error.with_help("ask for fewer rows, or for them in floating point")
            }
            _ => error.with_help("ask for fewer rows, or for the chance of the whole range"),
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

fn likely_rows(Event { pile, low, high }: Event) -> f64 {
    ((high - low + 1) as f64).min(pile.row_bound())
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
        let cost = recurrence_cost(pile, last as u128, Arithmetic::Whole);
        options.extend(cost.map(|cost| (RowRoute::Recurrence { downwards }, cost + kept)));
    }
    Ok(options)
}

/// The steps to try, in order, for the modes of a sum that has no closed form for them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ModeRoute {
    ExactTable,
    /// Narrows them down by branch and bound, for at most this many microseconds.
    Search(u64),
    /// Narrows them down to the rows that are within rounding of the highest.
    FloatTable,
}

pub(crate) fn mode_routes(pile: &Pile, seconds: f64, ctx: &Context) -> Vec<ModeRoute> {
    let (exact, float) = (pile.table_cost(true), pile.table_cost(false));
    if is_cheap(exact, CHEAP_TABLE, ctx) {
        return vec![ModeRoute::ExactTable];
    }
    let search = exact.seconds.min(float.seconds).min(seconds).clamp(CHEAP_TABLE, 5.0);
    let tables = [(ModeRoute::FloatTable, float), (ModeRoute::ExactTable, exact)];
    let tables = tables.into_iter().filter(|(route, cost)| {
        is_cheap(*cost, seconds, ctx)
            && (*route == ModeRoute::ExactTable
                || cost.seconds < exact.seconds / 4.0
                || !ctx.fits(exact))
    });
    [ModeRoute::Search((search * 1e6) as u64)]
        .into_iter()
        .chain(tables.map(|(route, _)| route))
        .collect()
}
