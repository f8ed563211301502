//! Steps that replace a die: rerolls and clamps.

use rustc_hash::FxHashMap;

use super::divide::Division;
use super::hand::{Amount, Batch, Hand, Worth};
use super::{PoolRun, cases, divide, keep};
use crate::context::Cost;
use crate::error::Result;
use crate::model::{Comparison, Condition, End, Keep, Landing, Selector, Test};
use crate::number::{Mass, Total};
use crate::quantity::{Quantity, compound};

/// A roll of `die` after the rerolls that are part of every roll.
pub(super) fn landed(run: &PoolRun, die: Quantity, landing: &Landing) -> Result<Quantity> {
    let die = match landing.always.is_empty() {
        true => die,
        false => divide::divide(run, &die, &landing.always)?.fail.1.clone(),
    };
    if landing.once.is_empty() {
        return Ok(die);
    }
    let Division { pass, fail, .. } = &*divide::divide(run, &die, &landing.once)?;
    compound::mixture(run.engine, vec![fail.clone(), (pass.0.clone(), die)])
}

/// Gives each passing die of the batch the face `new` and this worth.
pub(super) fn replace(
    run: &PoolRun,
    batch: &Batch,
    division: &Division,
    new: &Quantity,
    worth: Worth,
) -> Result<Vec<Hand>> {
    divide::beyond_doubt(run, batch, division, |batch| {
        if worth != batch.worth && !division.fail.0.is_zero() {
            return divide::by_passing(run, batch, division, |pass, fail| {
                Ok(Hand::certain([Batch { face: new.clone(), worth, ..pass }, fail]))
            });
        }
        let parts = vec![division.fail.clone(), (division.pass.0.clone(), new.clone())];
        Ok(Hand::certain([Batch {
            face: compound::mixture(run.engine, parts)?,
            worth,
            ..batch.clone()
        }]))
    })
}

pub(super) fn reroll(run: &PoolRun, batch: &Batch, test: &Test, again: bool) -> Result<Vec<Hand>> {
    let fresh = run.fresh.borrow().clone();
    let new = if again { divide::divide(run, &fresh, test)?.fail.1.clone() } else { fresh };
    replace(run, batch, &*divide::divide(run, &batch.face, test)?, &new, Worth::FACE)
}

/// Drops `count` dice from one end, and adds as many new ones as were dropped.
pub(super) fn reroll_ranked(run: &PoolRun, hand: &Hand, end: End, count: u64) -> Result<Vec<Hand>> {
    let fresh = run.fresh.borrow().clone();
    let drop = Keep { selectors: vec![Selector::Skip(end, count)], need_all: false };
    // After this, a hand has either a certain size or at least `count` dice.
    let sized = cases::each_batch(run, hand, |batch| match &batch.count {
        Amount::Chained(length) if hand.size() < count => {
            keep::with_head(run, batch, length, count)
        }
        _ => Ok(Hand::certain([batch.clone()])),
    })?;
    cases::advance(run, sized, |hand| {
        let new = Hand::certain([Batch::new(count.min(hand.size()), &fresh)]);
        cases::together(run, keep::play_keep(run, hand, &drop)?, new)
    })
}

pub(super) fn clamp(
    run: &PoolRun,
    batch: &Batch,
    end: End,
    bound: Total,
    worth_only: bool,
) -> Result<Vec<Hand>> {
    let past = if end == End::Low { Comparison::Less } else { Comparison::Greater };
    let division = divide::divide(run, &batch.face, &Test(vec![Condition::Compare(past, bound)]))?;
    if worth_only {
        replace(run, batch, &division, &division.pass.1, Worth::Fixed(bound))
    } else {
        replace(run, batch, &division, &Quantity::Fixed(bound), Worth::FACE)
    }
}

/// Splits every batch, and gives `case` the passing batches and the failing ones.
pub(super) fn split_hand(
    run: &PoolRun,
    hand: &Hand,
    test: &Test,
    case: impl Fn(Vec<Batch>, Vec<Batch>) -> Result<Vec<Hand>>,
) -> Result<Vec<Hand>> {
    let split = cases::each_batch(run, hand, |batch| {
        let division = divide::divide(run, &batch.face, test)?;
        divide::beyond_doubt(run, batch, &division, |batch| {
            // Empty batches stay, so that passing and failing ones alternate.
            let pair = |pass, fail| Hand { batches: vec![pass, fail], ..Hand::new(Mass::ONE, []) };
            divide::by_passing(run, batch, &division, |pass, fail| Ok(vec![pair(pass, fail)]))
        })
    })?;
    cases::advance(run, split, |hand| {
        let side = |first| hand.batches.iter().skip(first).step_by(2).cloned().collect();
        case(side(0), side(1))
    })
}

/// At most `limit` rerolls, each of a die picked at random among those that pass.
pub(super) fn reroll_some(
    run: &PoolRun,
    hand: &Hand,
    test: &Test,
    again: bool,
    limit: u64,
) -> Result<Vec<Hand>> {
    let fresh = run.fresh.borrow().clone();
    let new = divide::divide(run, &fresh, test)?;
    let (stays, settled) = match again {
        true => (new.pass.clone(), new.fail.clone()),
        false => ((Mass::ZERO, Quantity::ZERO), (Mass::ONE, fresh)),
    };
    split_hand(run, hand, test, |mut passing, failing| {
        passing.push(Batch::new(0, &stays.1));
        let start: Vec<u64> = passing.iter().filter_map(Batch::size).collect();
        let (dice, mut hands) = (start.iter().sum::<u64>(), Vec::new());
        for (counts, mass) in reroll_counts(run, start, [&stays.0, &settled.0], limit)? {
            let left = passing.iter().zip(&counts).map(|(batch, &n)| batch.with(n, &batch.face));
            let settled = Batch::new(dice - counts.iter().sum::<u64>(), &settled.1);
            cases::add(
                run,
                &mut hands,
                Hand::new(mass, left.chain([settled]).chain(failing.clone())),
            )?;
        }
        Ok(hands)
    })
}

/// How many dice of each batch still pass in the end. New rolls that do join the last batch.
fn reroll_counts(
    run: &PoolRun,
    start: Vec<u64>,
    [stays, settles]: [&Mass; 2],
    limit: u64,
) -> Result<FxHashMap<Vec<u64>, Mass>> {
    let dice: u64 = start.iter().sum();
    let rounds = if stays.is_zero() || dice == 0 { limit.min(dice) } else { limit };
    let growing = if stays.is_zero() { 1.0 } else { 1.0 + (rounds as f64 / 200.0).powi(2) };
    run.engine.ctx.admit(Cost::new(rounds as f64 * 500.0 * growing, 0.0))?;
    let mut states = FxHashMap::from_iter([(start, Mass::ONE)]);
    for _ in 0..rounds {
        let bytes =
            states.iter().map(|(counts, mass)| 8 * counts.len() as u64 + 16 * mass.words() + 150);
        let _memory = run.engine.ctx.reserve(4 * bytes.sum::<u64>())?;
        let mut next = FxHashMap::<_, Mass>::default();
        let mut reach = |counts, mass: Mass| {
            if !mass.is_zero() {
                let sum = next.entry(counts).or_insert(Mass::ZERO);
                *sum = sum.plus(&mass);
            }
            run.engine.ctx.tick(3 * mass.work())
        };
        for (counts, mass) in states {
            let passing: u64 = counts.iter().sum();
            for picked in (0..counts.len()).filter(|&batch| counts[batch] > 0) {
                let share = mass.times(&Mass::ratio(counts[picked], passing));
                let mut after = counts.clone();
                after[picked] -= 1;
                reach(after.clone(), share.times(settles))?;
                after[counts.len() - 1] += 1;
                reach(after, share.times(stays))?;
            }
            if passing == 0 {
                reach(counts, mass)?;
            }
        }
        states = next;
    }
    Ok(states)
}
