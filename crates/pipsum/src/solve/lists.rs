//! Lists. Their order is all that tells their outcomes apart, so each outcome is listed.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Ask, Solver, Spread, evaluate, pools, spread};
use crate::context::Cost;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Datum, Each, Expr, ExprKind, ListFunction, list_length, whole_count};
use crate::number::Mass;

/// The nanoseconds and bytes of one outcome, and of each item in it.
const ROW_COST: (f64, f64) = (400.0, 300.0);
const ITEM_COST: (f64, f64) = (10.0, 2.0 * size_of::<Datum>() as f64);

/// Whatever holds a datum has room for a list of this many items.
const SHORT_LIST: u64 = 8;

#[inline(never)]
pub(super) fn function(
    solver: &mut Solver,
    function: ListFunction,
    written: &[Expr],
    ask: Ask,
) -> Result<Spread> {
    if function == ListFunction::Copies {
        return copies(solver, &written[0], &written[1]);
    }
    if let (ListFunction::Item, [list, place]) = (function, written)
        && let ExprKind::List(ListFunction::Sorted(None), pool) = &list.kind
    {
        return item_of_sorted(solver, &pool[0], place);
    }
    let values = written.iter().enumerate().map(|(place, argument)| {
        evaluate::value(solver, argument, Ask::inner(function.takes_pool(place, ask.pool)))
    });
    let values = values.collect::<Result<Vec<_>>>()?;
    match function {
        ListFunction::Of => sequences(solver, &values, false),
        _ => applied(solver, function, &values),
    }
}

fn applied(solver: &mut Solver, function: ListFunction, values: &[Spread]) -> Result<Spread> {
    spread::each_combination(solver, values, &mut Vec::new(), &mut |solver, data| {
        let result = function.apply(data, solver.program)?;
        if function != ListFunction::Item {
            solver.meter.tick(ITEM_COST.0 as u64 * data.iter().map(Datum::length).sum::<u64>())?;
            pay_for(solver, &result)?;
        }
        Ok(Spread::Sure(result))
    })
}

fn pay_for(solver: &mut Solver, made: &Datum) -> Result<()> {
    let length = made.length();
    solver.meter.tick(ITEM_COST.0 as u64 * length)?;
    solver.memory.grow(length.saturating_sub(SHORT_LIST) * size_of::<Datum>() as u64)
}

/// `sorted(p)[i]` is `nth(p, i)`, which lists no rolls, if the pool is sure to have that item.
fn item_of_sorted(solver: &mut Solver, pool: &Expr, place: &Expr) -> Result<Spread> {
    let (pool, places) =
        (pools::operand(solver, pool)?, evaluate::value(solver, place, Ask::TOTAL)?);
    spread::each_part(solver, &pool, &mut |solver, pool| {
        spread::each_outcome(solver, &places, &mut |solver, place| {
            if let Some(item) = pools::sure_rank(solver, pool, place)? {
                return Ok(item);
            }
            let sorted = applied(solver, ListFunction::Sorted(None), std::slice::from_ref(pool))?;
            applied(solver, ListFunction::Item, &[sorted, Spread::Sure(place.clone())])
        })
    })
}

fn copies(solver: &mut Solver, item: &Expr, count: &Expr) -> Result<Spread> {
    let counts = evaluate::value(solver, count, Ask::TOTAL)?;
    let item = match counts {
        Spread::ZERO => Spread::ZERO,
        _ if solver.leaves_out(&counts) => return solver.stand_in(),
        _ => pools::apart(solver, |solver| evaluate::value(solver, item, Ask::TOTAL))?,
    };
    spread::each_outcome(solver, &counts, &mut |solver, copies| {
        let length = copies.number().and_then(whole_count).and_then(list_length);
        let length = length.map_err(|error| error.with_span(count.span.clone()))?;
        sequences(solver, &vec![item.clone(); length], false)
    })
}

#[inline(never)]
pub(super) fn comprehension(solver: &mut Solver, each: &Each) -> Result<Spread> {
    let source = pools::operand(solver, &each.over.source)?;
    spread::each_outcome(solver, &source, &mut |solver, source| {
        let items =
            source.in_order().map_err(|error| error.with_span(each.over.source.span.clone()))?;
        let results = items.as_list()?.iter().map(|item| {
            solver.with_name(Spread::Sure(item.clone()), |solver| {
                pools::apart(solver, |solver| evaluate::value(solver, &each.item, Ask::TOTAL))
            })
        });
        let results = results.collect::<Result<Vec<_>>>()?;
        sequences(solver, &results, each.joins)
    })
}

/// The list of separate rolls, less those that are rejected. If it `joins` them, they are lists.
fn sequences(solver: &mut Solver, rolls: &[Spread], joins: bool) -> Result<Spread> {
    let too_many = |error: Error| match error.kind() {
        ErrorKind::Limit if !error.is_overflow() => error
            .because("this list can come out in too many orders")
            .with_help("if the order does not matter use a pool, as in `{d6:30}`"),
        _ => error,
    };
    let rolls = rolls.iter().map(|roll| spread::cases(solver, roll)).collect::<Result<Vec<_>>>()?;
    // Only where items are joined or left out can two ways lead to the same list.
    let is_item = |(_, case): &(Mass, Spread)| !joins && !matches!(case, Spread::Rejected(_));
    let fewest: f64 =
        rolls.iter().filter(|it| it.iter().all(is_item)).map(|it| it.len() as f64).product();
    let cost = |rows: f64, length: usize| {
        let each = |row: f64, item: f64| rows * (row + item * length as f64);
        Cost::new(each(ROW_COST.0, ITEM_COST.0), each(ROW_COST.1, ITEM_COST.1))
    };
    solver.engine.ctx.admit(cost(fewest.min(1e300), rolls.len().min(64))).map_err(too_many)?;

    let (mut rows, mut unlisted) = (vec![(Vec::new(), Mass::ONE)], Mass::ZERO);
    let extend = |row: &mut Vec<Datum>, case: &Spread| {
        match case {
            Spread::Sure(list) if joins => row.extend_from_slice(list.as_list()?),
            Spread::Sure(item) => row.push(item.clone()),
            _ => {}
        }
        list_length(row.len() as u64).map(drop)
    };
    let is_listed = |case: &Spread| matches!(case, Spread::Sure(_) | Spread::Rejected(None));
    let mut memory = solver.engine.ctx.reserve(0)?;
    for cases in &rolls {
        let mut longer = IndexMap::<_, Mass, FxBuildHasher>::default();
        if let [(_, only)] = &cases[..]
            && is_listed(only)
        {
            solver.meter.tick(ITEM_COST.0 as u64 * rows.len() as u64)?;
            memory.grow(
                ITEM_COST.1 as u64 * rows.len() as u64 * only.as_sure().map_or(0, |it| it.length()),
            )?;
            rows.iter_mut().try_for_each(|row| extend(&mut row.0, only))?;
            continue;
        }
        for (row, share) in &rows {
            for (mass, case) in cases.iter() {
                let mass = mass.times(share);
                if !is_listed(case) {
                    unlisted = unlisted.plus(&mass);
                    continue;
                }
                let mut row = row.clone();
                extend(&mut row, case)?;
                let Cost { bytes, .. } = cost(1.0, row.len());
                solver.meter.tick(
                    ROW_COST.0 as u64 + ITEM_COST.0 as u64 * row.len() as u64 + mass.work(),
                )?;
                memory.grow(bytes as u64).map_err(too_many)?;
                let sum = longer.entry(row).or_insert(Mass::ZERO);
                *sum = sum.plus(&mass);
            }
        }
        rows = longer.into_iter().collect();
    }
    let mut parts = vec![(unlisted, spread::anything(solver)?)];
    for (row, mass) in rows {
        let list = Datum::list(row)?;
        pay_for(solver, &list)?;
        parts.push((mass, Spread::Sure(list)));
    }
    spread::mix(solver, parts)
}
