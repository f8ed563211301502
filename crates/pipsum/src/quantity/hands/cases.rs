//! The cases of a pool: splitting hands, joining them, and mixing their totals.

use super::PoolRun;
use super::hand::{Batch, Hand, Known};
use crate::context::Cost;
use crate::error::Result;
use crate::quantity::{Growth, Quantity, compound, node};
use crate::remedy::Remedy;

/// Replaces each hand that is known by its cases, whose chances `cases` gives as shares of it.
pub(super) fn advance(
    run: &PoolRun,
    hands: Vec<Hand>,
    cases: impl Fn(&Hand) -> Result<Vec<Hand>>,
) -> Result<Vec<Hand>> {
    let mut next = Vec::new();
    for hand in hands {
        if hand.known != Known::All {
            next.push(Hand::lost(hand.mass));
            continue;
        }
        for mut case in cases(&hand)? {
            case.mass = case.mass.times(&hand.mass);
            add(run, &mut next, case)?;
        }
    }
    Ok(next)
}

pub(super) fn each_hand(
    run: &PoolRun,
    hands: Vec<Hand>,
    total: impl Fn(Hand) -> Result<Quantity>,
) -> Result<Quantity> {
    let part = |hand: Hand| {
        let mass = hand.mass.clone();
        Ok((mass, if hand.known == Known::All { total(hand)? } else { out_of_reach(run)? }))
    };
    compound::mixture(run.engine, hands.into_iter().map(part).collect::<Result<_>>()?)
}

pub(super) fn out_of_reach(run: &PoolRun) -> Result<Quantity> {
    node::unknown(run.engine, run.range, Growth::UNKNOWN)
}

/// Every way to pick one of the cases of each batch.
pub(super) fn each_batch(
    run: &PoolRun,
    hand: &Hand,
    cases: impl Fn(&Batch) -> Result<Vec<Hand>>,
) -> Result<Vec<Hand>> {
    let join = |hands, batch| together(run, hands, cases(batch)?);
    hand.batches.iter().try_fold(Hand::certain([]), join)
}

pub(super) fn together(run: &PoolRun, first: Vec<Hand>, second: Vec<Hand>) -> Result<Vec<Hand>> {
    if let [only] = &first[..]
        && only.batches.is_empty()
        && only.known == Known::All
        && only.mass.is_one()
    {
        return Ok(second);
    }
    let pairs = first.len() as f64 * second.len() as f64;
    run.engine.ctx.admit(Cost::new(1e3 * pairs, 500.0 * pairs)).map_err(|error| {
        error.with_help("use fewer dice with these modifiers").or(Remedy::Sample)
    })?;
    let mut hands = Vec::new();
    for (a, b) in first.iter().flat_map(|a| second.iter().map(move |b| (a, b))) {
        add(run, &mut hands, a.with(b))?;
    }
    Ok(hands)
}

/// Accounts for one more hand, unless it is impossible.
pub(super) fn add(run: &PoolRun, hands: &mut Vec<Hand>, hand: Hand) -> Result<()> {
    if !hand.mass.is_zero() {
        let batches = size_of_val(&hand.batches[..]) as u64;
        run.engine.ctx.tick(hand.mass.work() + batches / 4)?;
        run.memory.borrow_mut().grow(128 + 16 * hand.mass.words() + batches)?;
        hands.push(hand);
    }
    Ok(())
}
