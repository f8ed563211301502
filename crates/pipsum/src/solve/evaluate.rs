//! Sends each kind of node to its method.
//!
//! The functions on the way down stay out of line and keep few locals, because a formula can be
//! two thousand nodes deep.

use super::{
    Ask, Solver, Spread, calls, captures, certain, choices, conditions, lists, memo, names, one_of,
    operators, pools, records, steps, term,
};
use crate::error::{Error, Result};
use crate::model::{Datum, Expr, ExprKind};
use crate::quantity::Quantity;

/// About how long one node takes by itself.
const NODE_NANOSECONDS: u64 = 25;

#[inline]
pub(super) fn value(solver: &mut Solver, expr: &Expr, ask: Ask) -> Result<Spread> {
    match expr.kind {
        ExprKind::Number(total) => Ok(total.into()),
        ExprKind::Name(place) if let Spread::Sure(Datum::Number(total)) = solver.scope()[place] => {
            Ok(total.into())
        }
        _ => compound_value(solver, expr, ask, memo::is_worthwhile(solver, expr)),
    }
}

#[inline(never)]
pub(super) fn compound_value(
    solver: &mut Solver,
    expr: &Expr,
    ask: Ask,
    remember: bool,
) -> Result<Spread> {
    if solver.program.reads.is_arithmetic(expr)
        && let Some(datum) = certain::calculated(solver, expr, ask.pool)?
    {
        return Ok(Spread::Sure(datum));
    }
    solver.meter.tick(NODE_NANOSECONDS)?;
    solver.depth += 1;
    let spread =
        if remember { memo::remembered(solver, expr, ask) } else { afresh(solver, expr, ask) };
    solver.depth -= 1;
    spread.map_err(|error| placed(error, expr))
}

#[cold]
#[inline(never)]
fn placed(error: Error, expr: &Expr) -> Error {
    error.with_span(expr.span.clone())
}

/// The total of a node, which must be a number.
pub(super) fn number(solver: &mut Solver, expr: &Expr) -> Result<Quantity> {
    let total = value(solver, expr, Ask::TOTAL)?;
    total.number().map_err(|error| error.with_span(expr.span.clone()))
}

pub(super) fn afresh(solver: &mut Solver, expr: &Expr, ask: Ask) -> Result<Spread> {
    // A call is remembered first, and its body then comes here.
    if !matches!(expr.kind, ExprKind::Name(_) | ExprKind::Call(..))
        && solver.engine.tuning.pool_formulas
        && !solver.program.reads.is_arithmetic(expr)
        && let Some(datum) = certain::value(solver, expr, ask.pool)?
    {
        return Ok(Spread::Sure(datum));
    }
    if solver.hidden.has_heaps()
        && let Some(result) = pools::rule(solver, &[], [(expr, false)].into_iter(), ask)?
    {
        return Ok(result);
    }
    let spread = match &expr.kind {
        ExprKind::Number(total) => Ok((*total).into()),
        ExprKind::Text(text) => Ok(Spread::Sure(Datum::Text(*text))),
        ExprKind::Reject => Ok(Spread::Rejected(None)),
        ExprKind::Figure(..) => Err(crate::model::Measure::unsettled()),
        ExprKind::Name(place) => captures::named(solver, *place, ask),
        ExprKind::Pool(pool) => term::dice(solver, expr, pool, ask),
        ExprKind::Sum(terms) => {
            operators::sum(solver, terms.iter(), ask.pool && expr.may_join_pools())
        }
        ExprKind::Chain(first, rest) => operators::chain(solver, expr, first, rest),
        ExprKind::Apply(function, inner) => operators::apply(solver, *function, inner),
        ExprKind::And(parts) => conditions::until(solver, parts, false),
        ExprKind::Or(parts) => conditions::until(solver, parts, true),
        ExprKind::If(branches, otherwise) => {
            conditions::first_that_holds(solver, branches, otherwise, ask)
        }
        ExprKind::Given(inner) => conditions::given(solver, inner, ask),
        ExprKind::Let(bindings, body) => names::bind_written(solver, bindings, body, ask),
        ExprKind::Repeat { count, body } => operators::repeat(solver, count, body),
        ExprKind::Record(fields) => records::record(solver, fields),
        ExprKind::Field(inner, field) => records::field(solver, inner, *field),
        ExprKind::Call(def, arguments) => calls::call(solver, expr, *def, arguments, ask),
        ExprKind::Choose(_) => choices::choose(solver, expr),
        ExprKind::Tuple(items) => records::tuple(solver, items),
        ExprKind::OneOf(shares, options) => one_of::one_of(solver, shares, options),
        ExprKind::Group(entries) => pools::group(solver, entries, ask),
        ExprKind::Pick { count, source, puts_back } => {
            pools::picked(solver, count, source, *puts_back, ask)
        }
        ExprKind::Read(function, arguments) => pools::function(solver, *function, arguments),
        ExprKind::Each(each) if each.in_order => lists::comprehension(solver, each),
        ExprKind::Each(each) => pools::comprehension(solver, each),
        ExprKind::Chance(chance) => one_of::chance(solver, chance),
        ExprKind::Steady(written) => steps::steady(solver, expr, written),
        ExprKind::Scan(written) => pools::scan(solver, written),
        ExprKind::List(function, arguments) => lists::function(solver, *function, arguments, ask),
    };
    match spread {
        Ok(spread @ (Spread::Sure(Datum::Pool(_)) | Spread::Pool(_) | Spread::Mixed(_)))
            if !ask.pool =>
        {
            pools::total(solver, spread)
        }
        spread => spread,
    }
}
