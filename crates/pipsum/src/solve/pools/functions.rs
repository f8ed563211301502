//! The pool functions, as views and readings.

use std::rc::Rc;

use super::make::{self, view_of};
use super::nesting;
use super::reading::{self, Measure};
use super::unlisted::{self, Unlisted};
use super::view::{Heap, PoolShape, PoolView};
use crate::error::Result;
use crate::model::{
    Comparison, Datum, End, Expr, FieldId, Items, Operator, PoolFunction, whole_count,
};
use crate::number::Total;
use crate::quantity::{Growth, Range, node};
use crate::solve::{Ask, Solver, Spread, evaluate, operators, spread};

#[inline(never)]
pub(crate) fn function(
    solver: &mut Solver,
    function: PoolFunction,
    written: &[Expr],
) -> Result<Spread> {
    let first = match function {
        PoolFunction::Among => evaluate::value(solver, &written[0], Ask::TOTAL)?,
        _ => nesting::operand(solver, &written[0])?,
    };
    let takes_count = matches!(function, PoolFunction::Extreme(_) | PoolFunction::Nth);
    let second = match written.get(1) {
        Some(count) if takes_count => evaluate::value(solver, count, Ask::TOTAL)?,
        Some(second) => nesting::operand(solver, second)?,
        None => Total::ONE.into(),
    };
    apply(solver, function, [&first, &second], written)
}

#[inline(never)]
fn apply(
    solver: &mut Solver,
    function: PoolFunction,
    [first, second]: [&Spread; 2],
    written: &[Expr],
) -> Result<Spread> {
    let view = |solver: &mut Solver, pool: &Spread, place: usize| {
        view_of(solver, pool).map_err(|error| error.with_span(written[place].span.clone()))
    };
    spread::each_part(solver, first, &mut |solver, first| match function {
        PoolFunction::CountIf(comparison)
            if !first.has_items() && second.parts().any(Spread::has_items) =>
        {
            spread::each_part(solver, second, &mut |solver, second| {
                let pool = view(solver, second, 1)?;
                passing(solver, &pool, comparison.mirrored(), first)
            })
        }
        PoolFunction::Among => spread::each_part(solver, second, &mut |solver, second| {
            let pool = view(solver, second, 1)?;
            among(solver, first, &pool)
        }),
        PoolFunction::Peak(_) if !first.has_items() => Ok(first.number()?.into()),
        PoolFunction::Without | PoolFunction::Common | PoolFunction::Beats | PoolFunction::Same => {
            spread::each_part(solver, second, &mut |solver, second| {
                let pools = vec![view(solver, first, 0)?, view(solver, second, 1)?];
                match function {
                    PoolFunction::Beats => reading::read(solver, Measure::Beats, pools),
                    PoolFunction::Same => same(solver, pools),
                    PoolFunction::Without => {
                        Ok(shaped(solver, PoolShape::Without, pools)?.spread())
                    }
                    _ => Ok(shaped(solver, PoolShape::Common, pools)?.spread()),
                }
            })
        }
        _ => {
            let pool = view(solver, first, 0)?;
            of_one_pool(solver, function, pool, second)
        }
    })
}

fn of_one_pool(
    solver: &mut Solver,
    function: PoolFunction,
    pool: Rc<PoolView>,
    second: &Spread,
) -> Result<Spread> {
    match function {
        PoolFunction::CountIf(comparison) => passing(solver, &pool, comparison, second),
        PoolFunction::Count => reading::read(solver, Measure::Count(None), vec![pool]),
        PoolFunction::Straight => reading::read(solver, Measure::Straight, vec![pool]),
        PoolFunction::Unique => Ok(shaped(solver, PoolShape::Unique, vec![pool])?.spread()),
        PoolFunction::Sets => Ok(shaped(solver, PoolShape::Sets, vec![pool])?.spread()),
        _ => ranks(solver, function, &pool, second),
    }
}

/// The functions that pick items by their rank.
fn ranks(
    solver: &mut Solver,
    function: PoolFunction,
    pool: &Rc<PoolView>,
    count: &Spread,
) -> Result<Spread> {
    let picked = spread::each_outcome(solver, count, &mut |solver, count| {
        let count = whole_count(count.number()?)?;
        let (end, skip, take) = match function {
            PoolFunction::Extreme(end) | PoolFunction::Peak(end) => (end, 0, count),
            _ => (End::High, count.saturating_sub(1), count.min(1)),
        };
        let pool = nesting::uncut(solver, pool.clone(), end, count)?;
        Ok(shaped(solver, PoolShape::Window { end, skip, take }, vec![pool])?.spread())
    })?;
    let picked = unlisted::or_outlined(solver, picked, |solver| {
        pool.outline(&solver.hidden.heaps, solver.engine)?.part(solver.engine).map(Some)
    })?;
    match function {
        PoolFunction::Extreme(_) => Ok(picked),
        _ => reading::total(solver, picked),
    }
}

/// The item at a place from the highest, if this is a rolled pool that is sure to have one there.
pub(crate) fn sure_rank(
    solver: &mut Solver,
    pool: &Spread,
    place: &Datum,
) -> Result<Option<Spread>> {
    let (Spread::Pool(view), Ok(rank)) = (pool, place.number().and_then(whole_count)) else {
        return Ok(None);
    };
    let is_there = (1..=view.size(&solver.hidden.heaps).0).contains(&rank);
    is_there
        .then(|| ranks(solver, PoolFunction::Nth, view, &Spread::Sure(place.clone())))
        .transpose()
}

fn among(solver: &mut Solver, item: &Spread, pool: &Rc<PoolView>) -> Result<Spread> {
    let items = spread::cases(solver, item)?;
    spread::mix_over(solver, &items, &mut |solver, item| match (item, pool.as_known()) {
        (Spread::Sure(item), Some(known)) => Ok(Spread::Sure((known.copies_of(item) > 0).into())),
        // What is out of reach may lie past all the items.
        (Spread::Rolled(far), Some(known))
            if far.range() != Range::ALL
                && !known
                    .runs()
                    .iter()
                    .filter_map(|run| run.0.as_number())
                    .any(|it| far.range().interval().meets(Range::point(it))) =>
        {
            Ok(Spread::ZERO)
        }
        _ => {
            let count = passing(solver, pool, Comparison::Equal, item)?;
            operators::operate(
                solver,
                Operator::Compare(Comparison::Greater),
                &count,
                &Spread::ZERO,
                &[],
            )
        }
    })
}

fn same(solver: &mut Solver, pools: Vec<Rc<PoolView>>) -> Result<Spread> {
    if pools.iter().any(|pool| pool.as_unlisted().is_some()) {
        return Ok(node::unknown(solver.engine, Range::new(0, 1), Growth::at_most(1.0))?.into());
    }
    let unmatched = shaped(solver, PoolShape::Unmatched, pools)?;
    let count = reading::read(solver, Measure::Count(None), vec![unmatched])?;
    spread::each_outcome(solver, &count, &mut |_, count| {
        Ok(Spread::Sure((*count == Datum::ZERO).into()))
    })
}

fn passing(
    solver: &mut Solver,
    pool: &Rc<PoolView>,
    comparison: Comparison,
    level: &Spread,
) -> Result<Spread> {
    let level = reading::total(solver, level.clone())?;
    let levels = spread::cases(solver, &level)?;
    spread::mix_over(solver, &levels, &mut |solver, level| match level {
        Spread::Sure(level) => reading::read(
            solver,
            Measure::Count(Some((comparison, level.clone()))),
            vec![pool.clone()],
        ),
        _ => {
            let size = pool.outline(&solver.hidden.heaps, solver.engine)?.size;
            Ok(node::unknown(
                solver.engine,
                Range { low: Some(Total::ZERO), ..size.range() },
                size.growth(),
            )?
            .into())
        }
    })
}

pub(crate) fn field_of(solver: &mut Solver, pool: &Rc<PoolView>, field: FieldId) -> Result<Spread> {
    match &pool.shape {
        PoolShape::Fresh(Heap::Dice { count, face }) => {
            let fields = spread::each_outcome(solver, face, &mut |_, datum| {
                Ok(Spread::Sure(datum.field(field)?))
            })?;
            Ok(make::dice(*count, spread::growing_as(solver, fields, face.growth())?))
        }
        PoolShape::Union if !pool.has_hidden => {
            let parts = pool
                .parts
                .iter()
                .map(|part| field_of(solver, part, field))
                .collect::<Result<_>>()?;
            make::joined(solver, parts)
        }
        _ => Ok(shaped(solver, PoolShape::Field(field), vec![pool.clone()])?.spread()),
    }
}

/// The view of `shape` over `parts`, which may be unlisted.
pub(super) fn shaped(
    solver: &mut Solver,
    shape: PoolShape,
    parts: Vec<Rc<PoolView>>,
) -> Result<Rc<PoolView>> {
    let items =
        parts.iter().filter_map(|part| part.as_known()).map(|items| items.runs().len() as u64);
    solver.meter.tick(60 + 20 * items.sum::<u64>())?;
    if parts.iter().all(|part| part.as_unlisted().is_none()) {
        return PoolView::of(shape, parts);
    }
    let engine = solver.engine;
    let Unlisted { sure, size, mut face } = parts[0].outline(&solver.hidden.heaps, engine)?;
    let mut sizes = Range { low: Some(Total::ZERO), ..size.range() };
    match shape {
        PoolShape::Window { end, skip, take } => {
            // Nothing that is unlisted can rank before the items at the very end of the range.
            let edge = if end == End::High { face.range().high } else { face.range().low };
            let leading =
                edge.map_or(Ok(0), |edge| sure.passing(Comparison::Equal, &edge.into()))?;
            if leading >= skip.saturating_add(take) {
                return sure.window(end, skip, take).map(PoolView::known);
            }
            if let Ok(take) = i64::try_from(take) {
                sizes = sizes.within(Range::new(0, take));
            }
        }
        PoolShape::Sets => face = node::unknown(engine, Range::from(1), size.growth())?,
        PoolShape::Field(_) => face = node::unknown(engine, Range::ALL, face.growth())?,
        _ => {}
    }
    let size = node::unknown(engine, sizes, size.growth())?;
    Ok(Unlisted { sure: Items::default(), size, face }.view())
}

/// What is sure of a reading of pools that are not all listed.
pub(super) fn bounds(solver: &Solver, measure: &Measure, pool: &PoolView) -> Result<Spread> {
    let Unlisted { sure, size, face } = pool.outline(&solver.hidden.heaps, solver.engine)?;
    let at_least = |count: u64| {
        Ok::<_, crate::error::Error>(Range {
            low: Some(Datum::count(count)?.number()?),
            ..size.range()
        })
    };
    let (range, growth) = match measure {
        Measure::Count(None) => (size.range(), size.growth()),
        Measure::Count(Some((comparison, level))) => {
            (at_least(sure.passing(*comparison, level)?)?, size.growth())
        }
        Measure::Straight | Measure::Beats => (at_least(0)?, size.growth()),
        Measure::Total => (
            size.range().times(face.range()).unwrap_or(Range::ALL),
            size.growth().times(face.growth()),
        ),
        Measure::Items | Measure::Scan(_) | Measure::Rule(_) => (Range::ALL, Growth::UNKNOWN),
    };
    let range = match (measure, sure.total()) {
        (Measure::Total, Ok(Datum::Number(least))) if face.range().never_negative() => {
            range.within(Range::from(least))
        }
        _ => range,
    };
    Ok(node::unknown(solver.engine, range, growth)?.into())
}
