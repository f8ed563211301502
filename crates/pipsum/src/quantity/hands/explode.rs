//! Explosions. A chain of them is some passing rolls and then one that fails, so `t` chains add
//! `t` failing dice and a negative binomial number of passing ones, with no cut-off.

use super::divide::Division;
use super::hand::{Amount, Batch, Class, Hand, Hits, Worth};
use super::{PoolRun, cases, divide, reroll};
use crate::error::{Error, Result};
use crate::model::{Explode, Extent};
use crate::number::{Mass, Total};
use crate::quantity::{ChainLength, Quantity, compound, cut, linear};

/// The rolls that an explosion adds.
struct Added<'a> {
    roll: &'a Division,
    /// The faces of a passing and of a failing roll, less any penalty.
    pass: Quantity,
    fail: Quantity,
}

impl Added<'_> {
    fn length(&self, starts: u64) -> ChainLength {
        ChainLength { starts, go: self.roll.pass.0.clone(), stop: self.roll.fail.0.clone() }
    }

    fn dice(&self, chains: u64) -> impl Iterator<Item = Batch> {
        let count = match chains == 0 || self.roll.pass.0.is_zero() {
            true => Amount::Exactly(0),
            false => Amount::Chained(self.length(chains)),
        };
        [Batch::new(chains, &self.fail), Batch { count, ..Batch::new(0, &self.pass) }].into_iter()
    }
}

pub(super) fn play_explosion(run: &PoolRun, hand: &Hand, explode: &Explode) -> Result<Vec<Hand>> {
    let fresh = run.fresh.borrow().clone();
    let roll = divide::divide(run, &fresh, &explode.trigger)?;
    if let Some(limit) = explode.extent.limit() {
        return reroll::split_hand(run, hand, &explode.trigger, |passing, failing| {
            let chains = passing.iter().filter_map(Batch::size).sum();
            let added = match explode.extent.is_once() {
                true => Hand::certain([Batch::new(limit.min(chains), &fresh)]),
                false => limited_chains(run, &roll, chains, limit)?,
            };
            cases::together(run, Hand::certain(passing.into_iter().chain(failing)), added)
        });
    }
    let lowered =
        |face: &Quantity| linear::shifted(run.engine, face.clone(), -i64::from(explode.penetrate));
    let added = Added { pass: lowered(&roll.pass.1)?, fail: lowered(&roll.fail.1)?, roll: &roll };
    cases::each_batch(run, hand, |batch| {
        // An untouched die is the start of a chain like any other.
        let untouched = batch.face == fresh && batch.worth == Worth::FACE;
        let division = divide::divide(run, &batch.face, &explode.trigger)?;
        match (explode.extent, batch.size()) {
            _ if explode.compound => compounded(run, batch, &division, &added, untouched),
            (Extent::Endless, Some(size)) if untouched && !explode.penetrate => {
                Ok(Hand::certain(added.dice(size)))
            }
            (extent, _) => divide::beyond_doubt(run, batch, &division, |batch| {
                divide::by_passing(run, batch, &division, |pass, fail| {
                    let (chains, old) = (pass.size().unwrap_or(0), [pass, fail].into_iter());
                    Ok(match extent {
                        Extent::Once => Hand::certain(old.chain([Batch::new(chains, &fresh)])),
                        _ => Hand::certain(old.chain(added.dice(chains))),
                    })
                })
            }),
        }
    })
}

fn compounded(
    run: &PoolRun,
    batch: &Batch,
    division: &Division,
    added: &Added,
    untouched: bool,
) -> Result<Vec<Hand>> {
    let engine = run.engine;
    let chain = compound::chains_of(engine, added.length(1), added.pass.clone())?;
    if untouched {
        // There are as many passing rolls as added ones, so they can bear the penalty.
        let face = linear::added(engine, [added.roll.fail.1.clone(), chain])?;
        return Ok(Hand::certain([Batch { face, ..batch.clone() }]));
    }
    let extra = linear::added(engine, [added.fail.clone(), chain])?;
    let grown = |face: &Quantity| linear::added(engine, [face.clone(), extra.clone()]);
    let Worth::Fixed(worth) = batch.worth else {
        return reroll::replace(run, batch, division, &grown(&division.pass.1)?, batch.worth);
    };
    // A worth that was fixed now follows the face, at a distance that depends on the first roll.
    let regrown = |batch: &Batch| {
        let face = batch.face.fixed().unwrap_or(Total::ZERO);
        let worth = Worth::FacePlus(worth.checked_sub(face).ok_or_else(Error::overflow)?);
        Ok(Hand::certain([Batch { face: grown(&batch.face)?, worth, ..batch.clone() }]))
    };
    divide::beyond_doubt(run, batch, division, |batch| {
        divide::by_passing(run, batch, division, |pass, fail| {
            let pass = cases::advance(run, face_by_face(run, &pass)?, |hand| {
                cases::each_batch(run, hand, regrown)
            })?;
            cases::together(run, pass, Hand::certain([fail]))
        })
    })
}

/// The batch as batches of one face each.
fn face_by_face(run: &PoolRun, batch: &Batch) -> Result<Vec<Hand>> {
    let points = cut::into_totals(run.engine, &batch.face)?;
    let (size, mut hands) = (batch.size().unwrap_or(0), Hand::certain([]));
    for (place, (mass, face)) in points.iter().enumerate() {
        let later = Mass::total(points[place + 1..].iter().map(|(mass, _)| mass));
        let whole = mass.plus(&later);
        let class = Class { hit: &mass.over(&whole), miss: &later.over(&whole) };
        hands = cases::advance(run, hands, |hand| {
            let left = Amount::Exactly(size - hand.size());
            let case = |Hits { mass, hits, .. }| match face.fixed() {
                None if hits > 0 => Hand::lost(mass),
                _ => Hand::new(mass, hand.batches.iter().cloned().chain([batch.with(hits, face)])),
            };
            Ok(left.fewer_than(u64::MAX, class, run.engine)?.0.into_iter().map(case).collect())
        })?;
    }
    Ok(hands)
}

/// The dice that `chains` chains add, if they share `limit` rolls: either all end in time, or
/// fewer than `chains` of `limit` rolls fail.
fn limited_chains(run: &PoolRun, roll: &Division, chains: u64, limit: u64) -> Result<Vec<Hand>> {
    let ((go, pass), (stop, fail)) = (&roll.pass, &roll.fail);
    if chains == 0 {
        return Ok(Hand::certain([]));
    }
    let dice = |mass, passing, failing| {
        Hand::new(mass, [Batch::new(passing, pass), Batch::new(failing, fail)])
    };
    let failing = Class { hit: stop, miss: go };
    let (cut_short, _) = Amount::Exactly(limit).fewer_than(chains, failing, run.engine)?;
    let mut hands: Vec<_> =
        cut_short.into_iter().map(|it| dice(it.mass, limit - it.hits, it.hits)).collect();
    if limit >= chains && !stop.is_zero() {
        let length = ChainLength { starts: chains, go: go.clone(), stop: stop.clone() };
        let passing = if go.is_zero() { Amount::Exactly(0) } else { Amount::Chained(length) };
        let (ended, _) = passing.fewer_than(limit - chains + 1, Class::ANY, run.engine)?;
        hands.extend(ended.into_iter().map(|tally| dice(tally.mass, tally.hits, chains)));
    }
    Ok(hands)
}
