//! Heaps with so few rolls that going through them all is quicker than planning a walk.

use std::rc::Rc;

use dashu_int::UBig;

use super::{Groups, Joint, MOVES_TO_START};
use crate::error::Result;
use crate::model::Items;
use crate::number::{Mass, Proportions, binomial_terms};
use crate::solve::Solver;
use crate::solve::pools::deals;
use crate::solve::pools::reading::{self, Measure, Reading};
use crate::solve::pools::scan::with_stepper;
use crate::solve::pools::view::{Heap, PoolShape, PoolView};

/// A reading of one roll takes about this long.
const NANOSECONDS: u64 = 400;

/// A heap of more items is left to the walk, however few its rolls.
const MOST_ITEMS: u64 = 8;

/// The items of each heap so far, and the ways for all to come out so.
type Roll = (Vec<Items>, UBig);

/// `None` leaves the readings to the walk.
pub(super) fn joint(
    solver: &mut Solver,
    readings: &[Rc<Reading>],
    hidden: &[Heap],
) -> Result<Option<Joint>> {
    let pools = || readings.iter().flat_map(|reading| &reading.pools);
    let read = pools().flat_map(|pool| pool.hidden());
    let mut heaps: Vec<_> = read.flat_map(|heap| deals::with_earlier(heap, hidden)).collect();
    heaps.sort_unstable();
    heaps.dedup();
    let count: f64 = heaps.iter().map(|&heap| hidden[heap].outcomes()).product();
    // The rolls of dice come from a walk, which is made once for all that is read of them.
    let lists_dice = |reading: &Rc<Reading>| {
        matches!(reading.pools[0].shape, PoolShape::Hidden(heap) if matches!(hidden[heap], Heap::Dice { .. }))
            && reading.measure == Measure::Items
    };
    if count > solver.engine.tuning.listed_pool_rolls
        || heaps.iter().any(|&heap| hidden[heap].count() > MOST_ITEMS)
        || readings.iter().any(|it| matches!(it.measure, Measure::Rule(_)) || lists_dice(it))
        || pools().flat_map(|pool| pool.views()).any(|it| matches!(it.shape, PoolShape::Ruled(_)))
    {
        return Ok(None);
    }
    let place = |heap: usize| heaps.partition_point(|&other| other < heap);
    let mut rolls: Vec<Roll> = vec![(Vec::new(), UBig::ONE)];
    for &heap in &heaps {
        for (items, ways) in std::mem::take(&mut rolls) {
            let own = match &hidden[heap] {
                Heap::Hand { count, deck, .. } => {
                    let earlier = deals::with_earlier(heap, hidden).skip(1);
                    hands(
                        &earlier.fold(deck.clone(), |left, it| left.without(&items[place(it)])),
                        *count,
                    )
                }
                dice if let Some(own) = throws(solver, dice)? => own,
                _ => return Ok(None),
            };
            let longer = |(more, own): (Items, UBig)| ([&items[..], &[more]].concat(), &ways * own);
            rolls.extend(own.into_iter().map(longer));
        }
    }
    let (ctx, mut groups) = (solver.engine.ctx, Groups::default());
    ctx.tick(NANOSECONDS * (rolls.len() * readings.len()) as u64)?;
    with_stepper(solver, |stepper| {
        for (items, ways) in &rolls {
            let mut fill = |view: &Rc<PoolView>| -> Result<_> {
                let PoolShape::Hidden(heap) = view.shape else { return Ok(None) };
                Ok(Some(PoolView::known(items[place(heap)].clone())))
            };
            let value =
                |reading: &Rc<Reading>| reading.of_filled(&reading.filled(&mut fill)?, stepper);
            groups.add(readings.iter().map(value).collect(), ways)?;
        }
        groups.into_joint(MOVES_TO_START, ctx).map(Some)
    })
}

/// Each has `Π C(held, taken)` ways.
fn hands(deck: &Items, size: u64) -> Vec<(Items, UBig)> {
    let ways = |(item, taken): &(_, u64)| {
        binomial_terms(deck.copies_of(item), UBig::ONE).nth(*taken as usize)
    };
    deck.subsets_of(size)
        .map(|hand| (hand.clone(), hand.runs().iter().filter_map(ways).product()))
        .collect()
}

/// `None` unless their chances are fractions.
fn throws(solver: &mut Solver, dice: &Heap) -> Result<Option<Vec<(Items, UBig)>>> {
    let rolls = reading::items(solver, &PoolView::leaf(PoolShape::Fresh(dice.clone())))?;
    let items = rolls.parts().map(|roll| roll.as_sure()?.items().ok()).collect::<Option<Vec<_>>>();
    let masses: Vec<_> = rolls.weighted().map(|roll| roll.0).collect();
    Ok(match Mass::proportions(masses.into_iter(), solver.engine.ctx)? {
        Proportions::Counts(ways, _) => items.map(|items| items.into_iter().zip(ways).collect()),
        Proportions::Floats(_) => None,
    })
}
