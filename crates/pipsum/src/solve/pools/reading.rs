//! Reading a pool: by a formula where there is one, and otherwise by the walk.

use std::rc::Rc;

use super::rules::Rule;
use super::scan::{Scan, Stepper, with_stepper};
use super::view::{Heap, PoolShape, PoolView, ViewChange};
use super::{facts, functions, hidden, make};
use crate::error::Result;
use crate::model::{Comparison, Datum, End, FaceRun, Faces, Items, Operator};
use crate::number::Mass;
use crate::pool::{RankRun, Ranks};
use crate::quantity::{Quantity, compound, ranked};
use crate::solve::{Ask, Solver, Spread, memo, operators, spread};

/// One figure, or the items, of some pools.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reading {
    pub(super) measure: Measure,
    pub(super) pools: Vec<Rc<PoolView>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Measure {
    Total,
    /// Of the items that pass the test, if there is one.
    Count(Option<(Comparison, Datum)>),
    Straight,
    Beats,
    Items,
    Scan(Rc<Scan>),
    Rule(Rc<Rule>),
}

impl Reading {
    /// Its pools, with each heap replaced by its items.
    pub(super) fn filled(&self, fill: &mut ViewChange) -> Result<Vec<Rc<PoolView>>> {
        self.pools.iter().map(|pool| pool.rebuilt(fill)).collect()
    }

    pub(super) fn of_filled(&self, pools: &[Rc<PoolView>], stepper: &mut Stepper) -> Result<Datum> {
        self.measure.of_known(pools, stepper).expect("every heap has been filled in")
    }
}

impl Measure {
    /// `None` unless all the pools are known.
    pub(super) fn of_known(
        &self,
        pools: &[Rc<PoolView>],
        stepper: &mut Stepper,
    ) -> Option<Result<Datum>> {
        let (first, last): (&Items, _) = (pools[0].as_known()?, pools[pools.len() - 1].as_known()?);
        Some(match self {
            Self::Total => first.total(),
            Self::Count(None) => Datum::count(first.size()),
            Self::Count(Some((comparison, level))) => {
                first.passing(*comparison, level).and_then(Datum::count)
            }
            Self::Straight => first.straight().and_then(Datum::count),
            Self::Beats => first.beats(last).and_then(Datum::count),
            Self::Items => Ok(Datum::Pool(first.clone())),
            Self::Rule(_) => unreachable!("only hidden pools have rules"),
            Self::Scan(scan) => {
                let pools: Option<Vec<_>> =
                    pools.iter().map(|pool| pool.as_known().cloned()).collect();
                scan.of_known(&pools?, stepper)
            }
        })
    }
}

/// A pool used as anything else is its total.
#[inline(never)]
pub(crate) fn total(solver: &mut Solver, spread: Spread) -> Result<Spread> {
    match spread {
        Spread::Sure(Datum::Pool(items)) => Ok(Spread::Sure(items.total()?)),
        Spread::Pool(view) => read(solver, Measure::Total, vec![view]),
        Spread::Mixed(ref mixed) if mixed.has_pools => {
            spread::each_part(solver, &spread, &mut |solver, part| total(solver, part.clone()))
        }
        other => Ok(other),
    }
}

/// Each way for the pool to come out.
pub(crate) fn items(solver: &mut Solver, pool: &Rc<PoolView>) -> Result<Spread> {
    read(solver, Measure::Items, vec![pool.clone()])
}

pub(super) fn read(
    solver: &mut Solver,
    measure: Measure,
    pools: Vec<Rc<PoolView>>,
) -> Result<Spread> {
    let size = |pool: &Rc<PoolView>| {
        pool.nodes + pool.as_known().map_or(0, |items| items.runs().len() as u64)
    };
    solver.meter.tick(20 * pools.iter().map(size).fold(3, u64::saturating_add).min(1 << 40))?;
    if let Some(known) = with_stepper(solver, |it| measure.of_known(&pools, it).transpose())? {
        return Ok(Spread::Sure(known));
    }
    if pools.iter().any(|pool| pool.as_unlisted().is_some()) {
        return functions::bounds(solver, &measure, &pools[0]);
    }
    if measure == Measure::Count(None)
        && let (least, most) = pools[0].size(&solver.hidden.heaps)
        && least == most
    {
        return Ok(Spread::Sure(Datum::count(least)?));
    }
    let (has_fresh, has_hidden) =
        (pools.iter().any(|it| it.has_fresh), pools.iter().any(|it| it.has_hidden));
    let reading = Rc::new(Reading { measure, pools });
    match (has_fresh, has_hidden) {
        (false, _) => facts::recall(solver, reading),
        (true, true) => partly_hidden(solver, &reading),
        (true, false) => {
            if let Some(known) = solver.hidden.fresh.get(&reading) {
                return Ok(known.clone());
            }
            let result = fresh(solver, &reading)?;
            solver.memory.grow(memo::entry_bytes(3 * reading.pools[0].nodes as usize))?;
            solver.hidden.fresh.insert(reading, result.clone());
            Ok(result)
        }
    }
}

/// The parts of a union, if the reading is the sum of theirs.
fn additive<'a>(solver: &Solver, reading: &'a Reading) -> Option<&'a [Rc<PoolView>]> {
    let pool = &reading.pools[0];
    let adds_up = match reading.measure {
        Measure::Count(_) => true,
        // Text is a total only if it is alone, which no part can tell.
        Measure::Total => solver.program.texts.is_empty(),
        _ => false,
    };
    (adds_up && pool.shape == PoolShape::Union).then_some(&pool.parts)
}

fn sum_of_parts(solver: &mut Solver, measure: &Measure, parts: &[Rc<PoolView>]) -> Result<Spread> {
    let parts = parts
        .iter()
        .map(|part| read(solver, measure.clone(), vec![part.clone()]))
        .collect::<Result<Vec<_>>>()?;
    operators::added(solver, parts)
}

/// Dice that nothing else reads, beside hidden ones.
fn partly_hidden(solver: &mut Solver, reading: &Reading) -> Result<Spread> {
    if let Some(hand) = reading.pools.iter().find_map(|pool| pool.draws_after().next()) {
        return match reading.measure {
            Measure::Items => facts::have_listed(solver, hand),
            _ => all_hidden(solver, &reading.measure, &reading.pools, Ask::TOTAL),
        };
    }
    if matches!(reading.measure, Measure::Scan(_)) {
        return all_hidden(solver, &reading.measure, &reading.pools, Ask::TOTAL);
    }
    if let Some(parts) = additive(solver, reading) {
        return sum_of_parts(solver, &reading.measure, parts);
    }
    let mut reveal = |view: &Rc<PoolView>| {
        if view.has_fresh || !view.has_hidden {
            return Ok(None);
        }
        let items = items(solver, view)?.as_sure();
        items.map(|items| items.items().map(PoolView::known)).transpose()
    };
    let pools = reading.pools.iter().map(|pool| pool.rebuilt(&mut reveal));
    let pools = pools.collect::<Result<Vec<_>>>()?;
    if pools.iter().any(|pool| pool.has_hidden) {
        return solver.stand_in();
    }
    read(solver, reading.measure.clone(), pools)
}

/// Hides what is fresh in the pools, so that one walk can deal it with the hands before it.
fn all_hidden(
    solver: &mut Solver,
    measure: &Measure,
    pools: &[Rc<PoolView>],
    ask: Ask,
) -> Result<Spread> {
    let Some(place) = pools.iter().position(|pool| pool.has_fresh) else {
        return read(solver, measure.clone(), pools.to_vec());
    };
    hidden::hide(solver, &pools[place], ask, &mut |solver, pool, ask| {
        let mut pools = pools.to_vec();
        pools[place] = make::view_of(solver, &pool)?;
        all_hidden(solver, measure, &pools, ask)
    })
}

/// The known items of a pool, and the one part that is rolled beside them.
fn held_and_rolled(pool: &PoolView) -> Option<(&Items, &Rc<PoolView>)> {
    match (&pool.shape, &pool.parts[..]) {
        (PoolShape::Union, [rolled, held]) => Some((held.as_known()?, rolled)),
        _ => None,
    }
}

fn fresh(solver: &mut Solver, reading: &Reading) -> Result<Spread> {
    if solver.engine.tuning.pool_formulas
        && let Some(result) = by_formula(solver, reading)?
    {
        return Ok(result);
    }
    let (mut heaps, mut listed, mut beyond) = (Vec::new(), Mass::ONE, Mass::ZERO);
    let pools = reading
        .pools
        .iter()
        .map(|pool| hidden::owning(solver, pool, 0, &mut heaps, [&mut listed, &mut beyond]));
    let own =
        Rc::new(Reading { measure: reading.measure.clone(), pools: pools.collect::<Result<_>>()? });
    let mut parts = Vec::new();
    if !listed.is_zero() {
        let outcomes =
            match with_stepper(solver, |it| own.measure.of_known(&own.pools, it).transpose())? {
                Some(known) => Rc::new([(Mass::ONE, known)]),
                None => super::walk::joint(solver, &[own], &heaps)?.given(&[])?,
            };
        parts.extend(
            outcomes.iter().map(|(mass, datum)| (mass.times(&listed), Spread::Sure(datum.clone()))),
        );
    }
    if !beyond.is_zero() {
        let pool = hidden::beyond_reach(solver, &reading.pools[0], &beyond)?;
        parts.push((beyond, functions::bounds(solver, &reading.measure, &pool)?));
    }
    spread::mix(solver, parts)
}

/// What the kernels for sums and for ranks can do. They take dice of any width, and endless ones.
fn by_formula(solver: &mut Solver, reading: &Reading) -> Result<Option<Spread>> {
    let (engine, pool) = (solver.engine, &reading.pools[0]);
    if let Some(parts) = additive(solver, reading) {
        return sum_of_parts(solver, &reading.measure, parts).map(Some);
    }
    Ok(match (&reading.measure, &pool.shape) {
        // All that is held shares one list of the rolls, which is quicker than a walk for each.
        (Measure::Items, _) if let Some((held, rolled)) = held_and_rolled(pool) => {
            let rolls = items(solver, rolled)?;
            Some(spread::relabelled(solver, &rolls, |roll| {
                Ok(Datum::Pool(held.joined(&roll.items()?)))
            })?)
        }
        (Measure::Items, PoolShape::Fresh(Heap::Hand { count: 1, deck, .. })) => {
            let card = |(item, copies): &(Datum, u64)| {
                (Mass::of_words(*copies, deck.size()), make::dice(1, Spread::Sure(item.clone())))
            };
            Some(spread::mix(solver, deck.runs().iter().map(card).collect())?)
        }
        (Measure::Total | Measure::Count(_), PoolShape::Fresh(Heap::Dice { count, face })) => {
            let has = |wanted: fn(&Spread) -> bool| face.parts().any(wanted);
            let mixes_text = has(|it| matches!(it, Spread::Sure(Datum::Text(_))))
                && has(|it| matches!(it, Spread::Rejected(_)));
            if has(|it| matches!(it, Spread::Rejected(Some(_)))) || mixes_text {
                return Ok(None);
            }
            let each =
                spread::each_part(solver, face, &mut |solver, face| match &reading.measure {
                    _ if matches!(face, Spread::Rejected(_)) => Ok(Spread::ZERO),
                    Measure::Count(Some((comparison, level))) => operators::operate(
                        solver,
                        Operator::Compare(*comparison),
                        face,
                        &Spread::Sure(level.clone()),
                        &[],
                    ),
                    Measure::Count(None) => Ok(Spread::Sure(true.into())),
                    _ => Ok(face.clone()),
                })?;
            Some(operators::copies(solver, *count, &each)?)
        }
        (Measure::Total, PoolShape::Fresh(Heap::Hand { count, deck, .. })) => {
            let run = |(item, repeats): &(Datum, u64)| {
                item.as_number()?.to_i64().map(|low| FaceRun { low, high: low, repeats: *repeats })
            };
            let runs = deck.runs().iter().map(run).collect::<Option<Vec<_>>>();
            runs.map(|runs| compound::drawn(engine, &Faces::new(runs)?, *count))
                .transpose()?
                .map(Spread::from)
        }
        (Measure::Total, PoolShape::Window { .. }) => match ranks_of(pool) {
            Some((items, ranks)) => {
                let runs = [
                    RankRun { len: ranks.start, multiplier: 0 },
                    RankRun { len: ranks.end - ranks.start, multiplier: 1 },
                ];
                let size = items.iter().map(|item| item.0).sum();
                Some(ranked::total_of(engine, items, Ranks::new(runs, size))?.into())
            }
            None => None,
        },
        _ => None,
    })
}

/// So many separate rolls of each number.
type Copies = Vec<(u64, Quantity)>;

/// The pool as some ranks, from the highest, of copies of numbers.
fn ranks_of(pool: &PoolView) -> Option<(Copies, std::ops::Range<u64>)> {
    let items: Vec<_> = match &pool.shape {
        &PoolShape::Window { end, skip, take } => {
            let (items, ranks) = ranks_of(&pool.parts[0])?;
            let skip = skip.min(ranks.end - ranks.start);
            let take = take.min(ranks.end - ranks.start - skip);
            let start = if end == End::High { ranks.start + skip } else { ranks.end - skip - take };
            return Some((items, start..start + take));
        }
        PoolShape::Fresh(Heap::Dice { count, face }) => vec![(*count, face.as_number()?)],
        PoolShape::Known(items) => items
            .runs()
            .iter()
            .map(|(item, copies)| Some((*copies, Quantity::Fixed(item.as_number()?))))
            .collect::<Option<_>>()?,
        PoolShape::Union if pool.is_itemwise() => pool
            .parts
            .iter()
            .map(|part| Some(ranks_of(part)?.0))
            .collect::<Option<Vec<_>>>()?
            .concat(),
        _ => return None,
    };
    let size = items.iter().try_fold(0u64, |size, item| size.checked_add(item.0))?;
    Some((items, 0..size))
}
