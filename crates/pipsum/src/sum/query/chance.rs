//! The chance of a range of totals.
//!
//! An exact method's cost is known beforehand. The float methods find theirs out as they go, so
//! they run in rounds of growing length, and before each round a method of known cost that is no
//! longer takes over. No choice is thus more than a constant factor from the best.

use crate::context::{Context, Cost, Occasion, Precision};
use crate::error::{Error, ErrorKind, Result};
use crate::number::{Chance, Float, Fraction};
use crate::remedy::Remedy;
use crate::sum::costs::is_cheap;
use crate::sum::exact::ExactPlan;
use crate::sum::float::ball::Ball;
use crate::sum::float::{Aim, FloatSolver, LEAST_PATIENCE, USUAL};
use crate::sum::pile::{Event, Pile};

/// Below this an exact chance is as quick as a float, and rounds to the nearest one.
const QUICK_AS_FLOAT: f64 = 4e-5;
/// A round of the float methods may take this many times what it allows one integral.
const ROUND: f64 = 64.0;
/// Each round is this many times as long as the last, so that those before it cost little.
const GROWTH: f64 = 8.0;

/// A chance, as well as it could be had.
#[derive(Debug, Clone)]
pub(crate) enum Estimate {
    Exact(Fraction),
    Near(Ball),
}

impl Estimate {
    pub(super) fn rounded(&self) -> Float {
        match self {
            Self::Exact(fraction) => fraction.magnitude(),
            Self::Near(ball) => ball.magnitude(),
        }
    }
}

impl Event<'_> {
    pub(super) fn chance(self, precision: Precision, ctx: &Context) -> Result<Chance> {
        let plan = match precision {
            Precision::Exact => {
                self.pile.require_exact().and_then(|()| ExactPlan::new(self, ctx))?
            }
            _ => ExactPlan::at_a_glance(self, ctx)?,
        };
        // What floats take is known only once they are done, and is seldom worth counting.
        if precision.keeps_exact(Occasion::SumChance, || plan.cost, Cost::default, ctx) {
            return exactly(&plan, ctx).map(Chance::exact).map_err(out_of_reach);
        }
        let estimate = approximate(&plan, USUAL, f64::INFINITY, ctx)?.ok_or_else(too_rough)?;
        Ok(Chance::float(estimate.rounded()))
    }

    /// Whether any of the totals can be rolled; `None` if that takes more than `seconds`.
    fn is_possible(self, seconds: f64, ctx: &Context) -> Result<Option<bool>> {
        let value = approximate(&ExactPlan::at_a_glance(self, ctx)?, USUAL, seconds, ctx)?;
        Ok(value.map(|value| !value.rounded().is_zero()))
    }
}

/// The first possible total from `low` to `high`, or `high + 1`; `None` if a step of the search
/// takes more than `seconds`. Stretches of doubling length are tried, then halved.
pub(super) fn first_possible(
    pile: &Pile,
    mut low: i128,
    high: i128,
    seconds: f64,
    ctx: &Context,
) -> Result<Option<i128>> {
    let (mut length, mut found) = (1, None);
    while low <= high && found != Some(low) {
        let last = found.map_or((low + length - 1).min(high), |end: i128| low + (end - low) / 2);
        match pile.between(low, last).is_possible(seconds, ctx)? {
            None => return Ok(None),
            Some(true) => found = Some(last),
            Some(false) => (low, length) = (last + 1, 2 * length),
        }
    }
    Ok(Some(low))
}

pub(super) fn too_rough() -> Error {
    Error::limit("no method reaches 12 digits for this chance within the limits")
        .with_help("the faces of these dice are too sparse and unrelated; use fewer")
        .or(Remedy::MoreTime)
        .or(Remedy::MoreMemory)
}

fn exactly(plan: &ExactPlan, ctx: &Context) -> Result<Fraction> {
    ctx.admit(plan.cost)?;
    let line = || format!("exact chance by {}, the cheapest way: {}", plan.name(), plan.cost);
    plan.event.pile.explain(ctx, line);
    plan.run(ctx)
}

fn out_of_reach(error: Error) -> Error {
    if error.kind() != ErrorKind::Limit {
        return error;
    }
    Error::limit(format!("the exact chance is out of reach: {}", error.message()))
        .rewording(&error)
        .or(Remedy::Floats)
}

/// The chance with an error of about `relative` if that can be had, and at most 1e-12. `None` if
/// no method gets there within about `seconds`, or within the limits.
pub(crate) fn approximate(
    plan: &ExactPlan,
    relative: f64,
    seconds: f64,
    ctx: &Context,
) -> Result<Option<Estimate>> {
    let Event { pile, low, high } = plan.event;
    if low > high || high - low == pile.span {
        return Ok(Some(Estimate::Exact(if low > high { Fraction::ZERO } else { Fraction::ONE })));
    }
    let (mut patience, mut allowed, mut thorough) = (LEAST_PATIENCE, QUICK_AS_FLOAT, None);
    loop {
        let plan = thorough.as_ref().unwrap_or(plan);
        if is_cheap(plan.cost, allowed, ctx) {
            pile.explain(ctx, || {
                format!("chance rounded from {}, the quickest way: {}", plan.name(), plan.cost)
            });
            return plan.run(ctx).map(|fraction| Some(Estimate::Exact(fraction)));
        }
        let table =
            if allowed > QUICK_AS_FLOAT { pile.table_cost(false) } else { Cost::IMPOSSIBLE };
        if is_cheap(table, allowed, ctx) {
            pile.explain(ctx, || format!("float chance from the whole table, as the sum is too rough to integrate: {table}"));
            let chance =
                pile.table(false, ctx)?.chance_between(Some(low as i64), Some(high as i64), ctx)?;
            let error = Ball::within(chance.value() * Float::new(1e-12));
            return Ok(Some(Estimate::Near(&Ball::from(chance.value()) + &error)));
        }
        let last_round = Cost::new(patience * ROUND / GROWTH, 0.0);
        if patience > LEAST_PATIENCE && !is_cheap(last_round, seconds.min(1e7), ctx) {
            return Ok(None);
        }
        let mut solver = FloatSolver::new(patience * ROUND, ctx);
        let aim = Aim { relative, slack: Float::ZERO, patience };
        if let Some(ball) = solver.coefficient(plan.event.series(ctx)?, aim)? {
            pile.explain(ctx, || float_explanation(&solver.methods, &ball, plan.event, ctx));
            return Ok(Some(Estimate::Near(ball)));
        }
        allowed = (4e-9 * patience * ROUND).min(seconds);
        patience *= GROWTH;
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
