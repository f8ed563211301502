//! `{item for name in pool}`.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::unlisted::{self, Unlisted, bounds_of};
use super::view::{Heap, PoolShape, PoolView};
use super::{hidden, make, nesting, reading};
use crate::error::{ErrorKind, Result};
use crate::model::{Datum, Each, Items};
use crate::quantity::{Quantity, Range};
use crate::solve::{Ask, Solver, Spread, evaluate, spread};

#[inline(never)]
pub(crate) fn comprehension(solver: &mut Solver, each: &Each) -> Result<Spread> {
    let source = nesting::operand(solver, &each.over.source)?;
    spread::each_part(solver, &source, &mut |solver, pool| {
        let at_source = |error: crate::error::Error| error.with_span(each.over.source.span.clone());
        let pool = make::view_of(solver, pool).map_err(at_source)?;
        over(solver, each, &pool)
    })
}

fn result_for(solver: &mut Solver, each: &Each, item: Spread) -> Result<Spread> {
    solver.with_name(item, |solver| {
        hidden::apart(solver, |solver| evaluate::value(solver, &each.item, Ask::inner(each.joins)))
    })
}

/// For an item out of reach. Each use of it is taken for a separate roll, so that the result is right
/// only in its range and growth.
fn rough_result_for(solver: &mut Solver, each: &Each, item: &Quantity) -> Result<Spread> {
    if solver.is_dry_run() {
        solver.stand_in()?;
    } else if !solver.program.recursion.calls_back(&each.item) {
        match result_for(solver, each, item.clone().into()) {
            Err(error) if error.kind() != ErrorKind::Cancelled => {}
            result => return spread::blurred(solver, [&result?]),
        }
    }
    Ok(Spread::Rejected(spread::anything(solver)?.as_number()))
}

fn over_unlisted(solver: &mut Solver, each: &Each, pool: &Unlisted) -> Result<Spread> {
    let (engine, (sizes, size)) = (solver.engine, bounds_of(&pool.size));
    let result = rough_result_for(solver, each, &pool.face)?;
    let outline = match unlisted::any_pool(solver, result.parts())? {
        Some(inner) => {
            let sizes = sizes.times(inner.size.range()).unwrap_or(Range::ALL);
            Unlisted::of_rolls(
                engine,
                (sizes, size.times(inner.size.growth())),
                &inner.face.into(),
            )?
        }
        None if each.joins => return spread::anything(solver),
        None => Unlisted::of_rolls(engine, (sizes, size), &result)?,
    };
    Ok(outline.spread())
}

fn over(solver: &mut Solver, each: &Each, pool: &Rc<PoolView>) -> Result<Spread> {
    match &pool.shape {
        PoolShape::Known(items) => over_known(solver, each, items),
        PoolShape::Unlisted(pool) => over_unlisted(solver, each, pool),
        // Dice that nothing else reads just become other dice.
        PoolShape::Fresh(Heap::Dice { count, face }) if !each.joins => {
            let faces = spread::cases(solver, face)?;
            let face = spread::mix_over(solver, &faces, &mut |solver, face| match face {
                Spread::Rolled(item) => rough_result_for(solver, each, item),
                Spread::Rejected(Some(item)) => {
                    let result = rough_result_for(solver, each, item)?;
                    Ok(spread::blurred(solver, [&result, &Spread::Rejected(None)])?)
                }
                Spread::Rejected(None) => Ok(face.clone()),
                _ => result_for(solver, each, face.clone()),
            })?;
            Ok(make::dice(*count, face))
        }
        PoolShape::Union if pool.has_fresh => {
            let parts =
                pool.parts.iter().map(|part| over(solver, each, part)).collect::<Result<_>>()?;
            make::joined_mixtures(solver, parts)
        }
        _ if pool.has_fresh => hidden::hide(solver, pool, Ask::POOL, &mut |solver, pool, _| {
            let pool = make::view_of(solver, &pool)?;
            over(solver, each, &pool)
        }),
        _ => over_hidden(solver, each, pool),
    }
}

fn over_known(solver: &mut Solver, each: &Each, items: &Items) -> Result<Spread> {
    let (mut sure, mut pools) = (Vec::new(), Vec::new());
    for (item, copies) in items.runs() {
        match result_for(solver, each, Spread::Sure(item.clone()))? {
            Spread::Sure(Datum::Pool(inner)) => sure.extend(
                inner.runs().iter().map(|run| (run.0.clone(), run.1.saturating_mul(*copies))),
            ),
            inner if each.joins => {
                solver.memory.grow(copies.saturating_mul(size_of::<Spread>() as u64))?;
                pools.extend((0..*copies).map(|_| inner.clone()));
            }
            Spread::Sure(datum) => sure.push((datum, *copies)),
            Spread::Rejected(None) => {}
            face => pools.push(make::dice(*copies, face)),
        }
    }
    solver.meter.tick(40 * sure.len() as u64)?;
    let sure = Spread::Sure(Datum::Pool(sure.into_iter().collect()));
    if pools.is_empty() {
        return Ok(sure);
    }
    pools.push(sure);
    make::joined_mixtures(solver, pools)
}

/// Only how many items lead to each different result need be told, and not even that if each result
/// is sure.
fn over_hidden(solver: &mut Solver, each: &Each, pool: &Rc<PoolView>) -> Result<Spread> {
    let mut classes = IndexMap::<Option<Spread>, Datum, FxBuildHasher>::default();
    let (mut results, mut firsts) = (Some(Vec::new()).filter(|_| !each.joins), Vec::new());
    // If the item reads a hidden pool itself, it must be asked only of the items that are there.
    let is_hidden =
        |&place: &u32| matches!(solver.scope().get(place as usize), Some(Spread::Pool(_)));
    let candidates = match solver.program.reads.names(&each.item).iter().any(is_hidden)
        || solver.program.recursion.calls_back(&each.item)
    {
        true => BTreeSet::new(),
        false => possible_items(solver, pool)?,
    };
    for item in &candidates {
        let result = match result_for(solver, each, Spread::Sure(item.clone())) {
            // The fault counts only if that item comes up, and is then met again.
            Err(error) if error.kind() == ErrorKind::Input => None,
            result => Some(result?),
        };
        match (&mut results, &result) {
            (Some(results), Some(Spread::Sure(datum))) => {
                results.push((item.clone(), Some(datum.clone())))
            }
            (Some(results), Some(Spread::Rejected(None))) => results.push((item.clone(), None)),
            _ => results = None,
        }
        let first =
            if result.is_some() { classes.entry(result).or_insert(item.clone()) } else { item };
        firsts.push((item.clone(), Some(first.clone())));
    }
    let merged = match results {
        _ if candidates.is_empty() => pool.clone(),
        Some(results) => {
            return Ok(
                PoolView::of(PoolShape::Replaced(results.into()), vec![pool.clone()])?.spread()
            );
        }
        None if classes.len() == candidates.len() => pool.clone(),
        None => PoolView::of(PoolShape::Replaced(firsts.into()), vec![pool.clone()])?,
    };
    let items = reading::items(solver, &merged)?;
    spread::each_outcome(solver, &items, &mut |solver, items| {
        over_known(solver, each, &items.items()?)
    })
}

/// All the items that a hidden pool can hold, and perhaps more.
fn possible_items(solver: &mut Solver, pool: &PoolView) -> Result<BTreeSet<Datum>> {
    let of_deck = |deck: &Items| BTreeSet::from_iter(deck.runs().iter().map(|run| run.0.clone()));
    let items: BTreeSet<_> = match &pool.shape {
        PoolShape::Known(deck) => of_deck(deck),
        PoolShape::Hidden(heap) => match solver.hidden.heaps[*heap].clone() {
            Heap::Hand { deck, .. } => of_deck(&deck),
            Heap::Dice { face, .. } => {
                spread::cases(solver, &face)?.iter().filter_map(|case| case.1.as_sure()).collect()
            }
        },
        PoolShape::Ruled(ruled) => ruled.items.iter().cloned().collect(),
        PoolShape::Sets => {
            let most = pool.parts[0].size(&solver.hidden.heaps).1;
            let _memory = solver.engine.ctx.reserve(most.saturating_mul(100))?;
            (1..=most).map(Datum::count).collect::<Result<_>>()?
        }
        shape => {
            let mut images = BTreeSet::new();
            for part in &pool.parts {
                for item in possible_items(solver, part)? {
                    images.extend(shape.image(&item)?);
                }
            }
            images
        }
    };
    solver.meter.tick(100 * items.len() as u64)?;
    Ok(items)
}
