//! Making pools: from dice, groups and decks, and by joining.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::deals::{self, RestOfDeck};
use super::hidden;
use super::unlisted::{self, Unlisted, any_of, bounds_of};
use super::view::{Heap, PoolShape, PoolView};
use crate::context::Cost;
use crate::error::{Error, Result};
use crate::model::{
    Datum, Expr, Faces, GroupEntry, Items, Keep, Member, Pool, Selector, Step, hand_size,
    whole_count, whole_range,
};
use crate::number::{Mass, Total};
use crate::quantity::{Growth, Quantity, Range, hands, linear, node};
use crate::solve::{Ask, Solver, Spread, evaluate, operators, spread};

/// An item of a known pool, with its room while the pool is sorted.
const ITEM_BYTES: f64 = 100.0;

pub(super) fn dice(count: u64, face: Spread) -> Spread {
    match face {
        Spread::Sure(datum) => Spread::Sure(Datum::Pool([(datum, count)].into_iter().collect())),
        _ if count == 0 || face == Spread::Rejected(None) => {
            Spread::Sure(Datum::Pool(Items::default()))
        }
        face => Spread::Pool(PoolView::leaf(PoolShape::Fresh(Heap::Dice { count, face }))),
    }
}

/// The deck must hold that many.
pub(crate) fn hand(count: u64, deck: Items) -> Spread {
    hand_after(count, deck, None)
}

fn hand_after(count: u64, deck: Items, after: Option<usize>) -> Spread {
    match count {
        0 => Spread::Sure(Datum::Pool(Items::default())),
        _ if count == deck.size() => Spread::Sure(Datum::Pool(deck)),
        _ => Spread::Pool(PoolView::leaf(PoolShape::Fresh(Heap::Hand { count, deck, after }))),
    }
}

fn admit_items(solver: &mut Solver, count: f64) -> Result<()> {
    solver.engine.ctx.admit(Cost::new(30.0 * count, ITEM_BYTES * count))?;
    solver.meter.tick(30 * count as u64)
}

pub(crate) fn items_of(solver: &mut Solver, faces: &Faces) -> Result<Items> {
    admit_items(
        solver,
        faces.runs().iter().map(|run| run.high.abs_diff(run.low) as f64 + 1.0).sum(),
    )?;
    Ok(faces
        .runs()
        .iter()
        .flat_map(|run| (run.low..=run.high).map(|face| (Datum::Number(face.into()), run.repeats)))
        .collect())
}

/// The view of something that must be a pool, and is not mixed.
pub(super) fn view_of(solver: &mut Solver, pool: &Spread) -> Result<Rc<PoolView>> {
    match pool {
        Spread::Pool(view) => Ok(view.clone()),
        Spread::Sure(datum) => Ok(PoolView::known(datum.items()?)),
        Spread::Rolled(roll)
            if roll.is_partial()
                && !spread::totals(solver, roll)?
                    .iter()
                    .any(|(_, case)| matches!(case, Spread::Sure(_))) =>
        {
            let any = (Range::ALL, Growth::UNKNOWN);
            Ok(Unlisted::new(solver.engine, any, any)?.view())
        }
        _ => Err(Datum::not_a_pool()),
    }
}

/// All the items of some pools, none of which is mixed.
pub(crate) fn joined(solver: &mut Solver, pools: Vec<Spread>) -> Result<Spread> {
    let views = pools.iter().map(|pool| view_of(solver, pool)).collect::<Result<Vec<_>>>()?;
    if views.iter().any(|view| view.as_unlisted().is_some()) {
        let outlines = views
            .iter()
            .map(|view| view.outline(&solver.hidden.heaps, solver.engine))
            .collect::<Result<Vec<_>>>()?;
        let size = linear::added(solver.engine, outlines.iter().map(|it| it.size.clone()))?;
        let face = any_of(
            outlines.iter().filter(|it| it.size != Quantity::ZERO).map(|it| bounds_of(&it.face)),
            solver.engine,
        )?;
        let sure = outlines.iter().flat_map(|it| it.sure.runs()).cloned().collect();
        return Ok(Unlisted { sure, size, face }.view().spread());
    }
    // Equal dice make one heap, which the walk takes at once.
    let (mut known, mut heaps, mut parts) =
        (Vec::new(), IndexMap::<_, u64, FxBuildHasher>::default(), Vec::new());
    for view in views.iter().flat_map(PoolView::summands) {
        solver.meter.tick(50)?;
        match &view.shape {
            PoolShape::Known(items) => known.extend_from_slice(items.runs()),
            PoolShape::Fresh(Heap::Dice { count, face }) => {
                let all = heaps.entry(face).or_default();
                *all = all.checked_add(*count).ok_or_else(Error::overflow)?;
            }
            _ => parts.push(view.clone()),
        }
    }
    admit_items(solver, known.len() as f64)?;
    parts.extend(heaps.into_iter().map(|(face, count)| {
        PoolView::leaf(PoolShape::Fresh(Heap::Dice { count, face: face.clone() }))
    }));
    parts.extend((!known.is_empty()).then(|| PoolView::known(known.into_iter().collect())));
    Ok(PoolView::union(parts)?.spread())
}

/// As [`joined`], for pools that may be mixed.
pub(super) fn joined_mixtures(solver: &mut Solver, pools: Vec<Spread>) -> Result<Spread> {
    let (mixed, plain): (Vec<_>, Vec<_>) =
        pools.into_iter().partition(|pool| matches!(pool, Spread::Mixed(_)));
    mixed.iter().try_fold(joined(solver, plain)?, |all, next| {
        spread::each_part(solver, &all, &mut |solver, all| {
            spread::each_part(solver, next, &mut |solver, next| {
                joined(solver, vec![all.clone(), next.clone()])
            })
        })
    })
}

/// A group without modifiers. Its total needs no list of its items.
#[inline(never)]
pub(crate) fn group(solver: &mut Solver, entries: &[GroupEntry], ask: Ask) -> Result<Spread> {
    let mut parts = Vec::with_capacity(entries.len());
    let mut only_numbers = true;
    for GroupEntry { first, last, copies } in entries {
        let mut values =
            vec![copies.as_ref().map_or(Ok(Total::ONE.into()), |copies| {
                evaluate::value(solver, copies, Ask::TOTAL)
            })?];
        if last.is_none() && values[0] == Spread::ZERO {
            continue;
        } else if solver.leaves_out(&values[0]) {
            return solver.stand_in();
        }
        for inner in [first].into_iter().chain(last) {
            let value = |solver: &mut Solver| evaluate::value(solver, inner, Ask::TOTAL);
            values.push(if copies.is_some() {
                hidden::apart(solver, value)
            } else {
                value(solver)
            }?);
        }
        only_numbers &= values.iter().all(Spread::is_number);
        parts.push((values, copies.as_ref().unwrap_or(first)));
    }
    let as_pool = ask.pool || !only_numbers;
    let parts = parts
        .iter()
        .map(|(values, count)| entry(solver, values, count, as_pool))
        .collect::<Result<Vec<_>>>()?;
    if as_pool {
        return joined_mixtures(solver, parts);
    }
    Ok(linear::added(solver.engine, parts.iter().map(Spread::number).collect::<Result<Vec<_>>>()?)?
        .into())
}

/// `values` are the copies, then the item or the two ends of a range.
fn entry(solver: &mut Solver, values: &[Spread], count: &Expr, as_pool: bool) -> Result<Spread> {
    let copies = |datum: &Datum| {
        datum.number().and_then(whole_count).map_err(|error| error.with_span(count.span.clone()))
    };
    let result = match values {
        [times, item] if !as_pool => operators::repeated(solver, times.number()?, item, count),
        [times, item] => spread::each_outcome(solver, times, &mut |_, times| {
            Ok(dice(copies(times)?, item.clone()))
        }),
        _ => spread::each_combination(solver, values, &mut Vec::new(), &mut |solver, data| {
            let (copies, range) =
                (copies(&data[0])?, whole_range(data[1].number()?, data[2].number()?)?);
            let (low, high) = (i128::from(*range.start()), i128::from(*range.end()));
            let count = (high - low + 1).max(0);
            if !as_pool {
                let twice =
                    (low + high).checked_mul(count).and_then(|sum| sum.checked_mul(copies.into()));
                return Ok(twice
                    .and_then(|twice| Total::ratio(twice, 2))
                    .ok_or_else(Error::overflow)?
                    .into());
            }
            admit_items(solver, count as f64)?;
            Ok(Spread::Sure(Datum::Pool(
                range.map(|number| (Datum::Number(number.into()), copies)).collect(),
            )))
        }),
    }?;
    if values.iter().all(|value| matches!(value, Spread::Sure(_))) {
        return Ok(result);
    }
    let (times, ends) = (values[0].growth(), &values[1..]);
    let largest = ends.iter().map(Spread::growth).fold(Growth::at_most(1.0), Growth::plus);
    match ends {
        [_] if !as_pool => Ok(result),
        _ if !as_pool => {
            Ok(spread::growing_as(solver, result, times.times(largest).times(largest))?)
        }
        [item] => unlisted::or_outlined(solver, result, |solver| {
            Unlisted::of_rolls(solver.engine, bounds_of(&values[0].number()?), item).map(Some)
        }),
        _ => unlisted::or_outlined(solver, result, |solver| {
            let face = any_of(ends.iter().filter_map(Spread::bounds), solver.engine)?;
            let size = (Range::from(0), times.times(largest));
            Unlisted::new(solver.engine, size, bounds_of(&face)).map(Some)
        }),
    }
}

/// Dice whose faces are the items of a pool, or a hand of those items.
#[inline(never)]
pub(crate) fn picked(
    solver: &mut Solver,
    count: &Expr,
    source: &Expr,
    puts_back: bool,
    ask: Ask,
) -> Result<Spread> {
    // The total of a hand of whole numbers needs no list of the cards.
    if !puts_back && let Some(deck) = source.whole_faces() {
        return crate::solve::term::draw(solver, count, &deck, ask);
    }
    let values =
        [evaluate::value(solver, count, Ask::TOTAL)?, evaluate::value(solver, source, Ask::POOL)?];
    if let Spread::Pool(view) = &values[1]
        && !puts_back
        && let Some(RestOfDeck { deck, after, size }) =
            deals::rest_of_deck(view, &solver.hidden.heaps)
    {
        return spread::each_outcome(solver, &values[0], &mut |_, count| {
            Ok(hand_after(hand_size(count.number()?, size)?, deck.clone(), after))
        });
    }
    let pools = spread::each_combination(solver, &values, &mut Vec::new(), &mut |solver, data| {
        let (count, items) = (
            data[0].number()?,
            data[1].items().map_err(|error| error.with_span(source.span.clone()))?,
        );
        let size = items.size();
        if !puts_back {
            return Ok(hand(hand_size(count, size)?, items));
        }
        if size == 0 {
            return Err(Error::input("there are no faces here")
                .with_help("list at least one, as in `{1,2,3}`"));
        }
        let faces = items
            .runs()
            .iter()
            .map(|(item, copies)| (Mass::ratio(*copies, size), Spread::Sure(item.clone())));
        Ok(dice(whole_count(count)?, spread::mix(solver, faces.collect())?))
    })?;
    unlisted::or_outlined(solver, pools, |solver| {
        let Some(source) = unlisted::any_pool(solver, values[1].parts())? else { return Ok(None) };
        let size = bounds_of(&values[0].number()?);
        Unlisted::new(solver.engine, size, bounds_of(&source.face)).map(Some)
    })
}

/// The dice that a term with modifiers leaves.
pub(crate) fn dealt(solver: &mut Solver, mut pool: Pool, entries: &[Quantity]) -> Result<Spread> {
    let (engine, growth) = (solver.engine, hands::growth_of(&pool, entries, &[]));
    let windows = take_last_keeps(&mut pool);
    let mut parts = Vec::new();
    for hands::Dealt { mass, dice: batches, rest } in hands::dealt(&pool, entries, engine)? {
        let listed = joined(
            solver,
            batches.into_iter().map(|(count, face)| dice(count, face.into())).collect(),
        )?;
        let mut view = view_of(solver, &listed)?;
        if let Some(faces) = rest {
            let sure = view
                .views()
                .filter_map(PoolView::as_known)
                .flat_map(Items::runs)
                .cloned()
                .collect();
            let least = Range::from(i64::try_from(view.size(&[]).0).unwrap_or(0));
            let [size, face] =
                [least, faces].map(|range| node::unknown(engine, range, growth.given(&mass)));
            view = Unlisted { sure, size: size?, face: face? }.view();
        }
        for window in windows.iter().rev() {
            view = super::functions::shaped(solver, window.clone(), vec![view])?;
        }
        parts.push((mass, view.spread()));
    }
    spread::mix(solver, parts)
}

/// Removes the keeps and drops that end a pool, and gives them from the last. As windows they need
/// no cases.
fn take_last_keeps(pool: &mut Pool) -> Vec<PoolShape> {
    let window = |keep: &Keep| match keep.selectors[..] {
        [Selector::Take(end, take)] => Some(PoolShape::Window { end, skip: 0, take }),
        [Selector::Skip(end, skip)] => Some(PoolShape::Window { end, skip, take: u64::MAX }),
        _ => None,
    };
    // A window ranks by worth, and a keep by face.
    let hides_face = |step: &Step| matches!(step, Step::Clamp { worth_only: true, .. });
    let mut windows = Vec::new();
    if pool
        .members
        .iter()
        .any(|member| matches!(member, Member::Dice(dice) if dice.steps.iter().any(hides_face)))
    {
        return windows;
    }
    while let Some(last) = pool.keeps.last().and_then(window) {
        pool.keeps.pop();
        windows.push(last);
    }
    while let ([Member::Dice(dice)], []) = (&mut pool.members[..], &pool.keeps[..])
        && let Some(Step::Keep(keep)) = dice.steps.last()
        && let Some(last) = window(keep)
    {
        dice.steps.pop();
        windows.push(last);
    }
    windows
}
