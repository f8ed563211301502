//! Keeping and dropping.

use super::divide::Criterion;
use super::hand::{Amount, Batch, Class, Hand, Known, Worth};
use super::{PoolRun, cases, divide, score, split};
use crate::error::Result;
use crate::model::{End, Keep, Selector, Test};
use crate::number::{Mass, Total};
use crate::pool::{RankRun, Ranks};
use crate::quantity::{ChainLength, Growth, Quantity, Range, compound, linear, node, ranked};

/// A keep on a chained batch is settled exactly up to this many dice, whatever the reach.
const ALWAYS_IN_REACH: u64 = 64;

/// The stretches of ranks that a keep treats alike, from the top: each as its length and its
/// lowest rank, counted from the bottom.
fn stretches(keep: &Keep, size: u64) -> Vec<(u64, u64)> {
    let edge = |selector: &Selector| match *selector {
        Selector::Take(End::Low, count) | Selector::Skip(End::Low, count) => count.min(size),
        Selector::Take(End::High, count) | Selector::Skip(End::High, count) => {
            size.saturating_sub(count)
        }
        _ => 0,
    };
    let mut edges: Vec<_> = keep.selectors.iter().map(edge).chain([0, size]).collect();
    edges.sort_unstable();
    edges.dedup();
    edges.windows(2).rev().map(|pair| (pair[1] - pair[0], pair[0])).collect()
}

/// The ranks of a pool of `size` that survive keeps which never look at a face.
pub(super) fn surviving(keeps: &[&Keep], size: u64) -> Ranks {
    keeps.iter().fold(Ranks::all(size), |ranks, keep| {
        let left = ranks.counted();
        let verdict =
            |(len, rank)| RankRun { len, multiplier: keep.keeps(rank, left, Total::ZERO).into() };
        let mut verdicts: Vec<_> = stretches(keep, left).into_iter().rev().map(verdict).collect();
        let mut runs = Vec::new();
        for mut run in ranks.runs().iter().copied() {
            while let Some(next) =
                verdicts.last_mut().filter(|_| run.multiplier != 0 && run.len > 0)
            {
                let len = run.len.min(next.len);
                runs.push(RankRun { len, multiplier: next.multiplier });
                (run.len, next.len) = (run.len - len, next.len - len);
                verdicts.pop_if(|next| next.len == 0);
            }
            runs.push(run);
        }
        Ranks::new(runs, size)
    })
}

pub(super) fn play_keep(run: &PoolRun, hand: &Hand, keep: &Keep) -> Result<Vec<Hand>> {
    if !keep.looks_at_ranks() {
        return filter(run, hand, keep, 0, 1);
    }
    cases::advance(run, settle_chains(run, hand, keep)?, |hand| {
        let (sized, chained) =
            hand.batches.iter().cloned().partition(|batch| batch.size().is_some());
        let kept = keep_sized(run, Hand::new(Mass::ONE, Vec::into_iter(sized)), keep)?;
        cases::together(run, Hand::certain(chained), kept)
    })
}

/// Keeps the dice whose faces let them stay at this rank.
fn filter(run: &PoolRun, hand: &Hand, keep: &Keep, rank: u64, size: u64) -> Result<Vec<Hand>> {
    if !keep.looks_at_faces() {
        return Ok(Hand::certain(
            hand.batches.iter().filter(|_| keep.keeps(rank, size, Total::ZERO)).cloned(),
        ));
    }
    let tests = keep.selectors.iter().filter_map(|selector| match selector {
        Selector::Passing(test) | Selector::Failing(test) => Some(test),
        _ => None,
    });
    let tests: Vec<&Test> = tests.collect();
    // The ranks matter only through whether they alone settle the outcome.
    let by_rank =
        keep.selectors.iter().filter(|it| matches!(it, Selector::Take(..) | Selector::Skip(..)));
    let by_rank = Keep { selectors: by_rank.cloned().collect(), need_all: keep.need_all };
    let criterion = || Criterion::Keep(keep.clone(), by_rank.keeps(rank, size, Total::ZERO));
    cases::each_batch(run, hand, |batch| {
        let division = divide::divide_by(
            run,
            &batch.face,
            &tests,
            |face| keep.keeps(rank, size, face),
            criterion(),
        )?;
        divide::beyond_doubt(run, batch, &division, |batch| match &batch.count {
            _ if division.pass.0.is_zero() => Ok(Hand::certain([])),
            Amount::Chained(length) => {
                let count = Amount::Chained(length.thinned(&division.pass.0));
                Ok(Hand::certain([Batch { count, ..batch.with(0, &division.pass.1) }]))
            }
            Amount::Exactly(_) => {
                divide::by_passing(run, batch, &division, |pass, _| Ok(Hand::certain([pass])))
            }
        })
    })
}

/// Peels off one stretch of ranks after another, ending if possible with one that is dropped.
fn keep_sized(run: &PoolRun, hand: Hand, keep: &Keep) -> Result<Vec<Hand>> {
    let size = hand.size();
    let mut stretches = stretches(keep, size);
    let dropped =
        |&(_, rank): &(u64, u64)| !keep.looks_at_faces() && !keep.keeps(rank, size, Total::ZERO);
    let end = if stretches.last().is_none_or(dropped) { End::High } else { End::Low };
    if end == End::Low {
        stretches.reverse();
    }
    let wanted = stretches.iter().rposition(|stretch| !dropped(stretch)).map_or(0, |last| last + 1);
    let mut cases = vec![(Hand::new(Mass::ONE, []), hand.batches)];
    for (place, &(len, rank)) in stretches[..wanted].iter().enumerate() {
        for (kept, rest) in std::mem::take(&mut cases) {
            let parted = match kept.known {
                Known::All if place + 1 == stretches.len() => {
                    vec![(Hand::new(Mass::ONE, rest), Vec::new())]
                }
                Known::All => split::best_dice(run, &rest, end, len, place + 1 < wanted)?,
                _ => vec![(Hand::new(Mass::ONE, []), Vec::new())],
            };
            for (best, rest) in parted {
                let staying =
                    cases::advance(run, vec![best], |best| filter(run, best, keep, rank, size))?;
                cases.extend(staying.iter().map(|staying| (kept.with(staying), rest.clone())));
            }
        }
    }
    Ok(cases.into_iter().map(|(kept, _)| kept).collect())
}

/// Cases of the hand in which a keep leaves every chained batch as it is.
fn settle_chains(run: &PoolRun, hand: &Hand, keep: &Keep) -> Result<Vec<Hand>> {
    if !hand.is_chained() {
        return Ok(Hand::certain(hand.batches.clone()));
    }
    cases::each_batch(run, hand, |batch| {
        let Amount::Chained(length) = &batch.count else {
            return Ok(Hand::certain([batch.clone()]));
        };
        let near = |count| count <= divide::chain_reach(run, batch).max(ALWAYS_IN_REACH);
        match keep.selectors[..] {
            [Selector::Take(_, 0)] => Ok(Hand::certain([])),
            [Selector::Take(end, count)] if near(count) && batch.face.is_finite() => {
                let mut hands = shorter_than(run, batch, count)?;
                let best = split::best_dice(run, std::slice::from_ref(batch), end, count, false)?;
                hands.extend(best.into_iter().map(|(best, _)| best));
                Ok(hands)
            }
            [Selector::Skip(end, count)] if dropped_before(hand, batch, end) >= count => {
                Ok(Hand::certain([batch.clone()]))
            }
            [Selector::Skip(_, count)] if near(count) && batch.face.fixed().is_some() => {
                with_head(run, batch, length, count)
            }
            _ => divide::unchain(run, batch),
        }
    })
}

/// The cases in which a chained batch has fewer than `count` dice.
pub(super) fn shorter_than(run: &PoolRun, batch: &Batch, count: u64) -> Result<Vec<Hand>> {
    let (tallies, _) = batch.count.fewer_than(count, Class::ANY, run.engine)?;
    Ok(tallies
        .into_iter()
        .map(|it| Hand::new(it.mass, [batch.with(it.hits, &batch.face)]))
        .collect())
}

/// A chained batch as fewer than `count` dice, or as that many and the chains that are still
/// going then.
pub(super) fn with_head(
    run: &PoolRun,
    batch: &Batch,
    length: &ChainLength,
    count: u64,
) -> Result<Vec<Hand>> {
    let mut hands = shorter_than(run, batch, count)?;
    let ends = ChainLength { starts: count, go: length.stop.clone(), stop: length.go.clone() };
    for ended in Amount::Chained(ends).fewer_than(length.starts, Class::ANY, run.engine)?.0 {
        let going =
            Amount::Chained(ChainLength { starts: length.starts - ended.hits, ..length.clone() });
        let batches = [batch.with(count, &batch.face), Batch { count: going, ..batch.clone() }];
        cases::add(run, &mut hands, Hand::new(ended.mass, batches))?;
    }
    Ok(hands)
}

/// The total after the last steps of a pool, which are keeps that never look at a face.
pub(super) fn ranked_ending(
    run: &PoolRun,
    mut hands: Vec<Hand>,
    mut keeps: &[&Keep],
) -> Result<Quantity> {
    while hands.iter().any(Hand::is_chained) {
        let Some((keep, later)) = keeps.split_first() else { break };
        let settled = cases::advance(run, hands, |hand| settle_chains(run, hand, keep))?;
        if later.is_empty() || !settled.iter().any(Hand::is_chained) {
            hands = settled;
            break;
        }
        (hands, keeps) = (cases::advance(run, settled, |hand| play_keep(run, hand, keep))?, later);
    }
    let part = |hand: Hand| {
        let total = match hand.known {
            Known::All => ranked_hand(run, &hand, keeps)?,
            Known::Some if rises_with_more_dice(run, &hand, keeps) => {
                let least = ranked_hand(run, &hand, keeps)?.range().low;
                node::unknown(run.engine, Range { low: least, high: None }, Growth::UNKNOWN)?
            }
            _ => cases::out_of_reach(run)?,
        };
        Ok((hand.mass, total))
    };
    compound::mixture(run.engine, hands.into_iter().map(part).collect::<Result<_>>()?)
}

fn rises_with_more_dice(run: &PoolRun, hand: &Hand, keeps: &[&Keep]) -> bool {
    let adds = |batch: &Batch| batch.worth == Worth::FACE && batch.face.range().never_negative();
    let rises = |keep: &&Keep| {
        matches!(keep.selectors[..], [Selector::Skip(..) | Selector::Take(End::High, _)])
    };
    *run.score == crate::model::Score::Sum
        && hand.batches.iter().all(adds)
        && keeps.iter().all(rises)
}

/// Any chained batch must be one that the keeps leave alone.
fn ranked_hand(run: &PoolRun, hand: &Hand, keeps: &[&Keep]) -> Result<Quantity> {
    let (sized, chained): (Vec<_>, Vec<_>) =
        hand.batches.iter().cloned().partition(|it| it.size().is_some());
    let kept = match score::scoring_order(run, &sized) {
        Some(best) => {
            let item =
                |batch: &Batch| Ok((batch.size().unwrap_or(0), super::one_die(run, batch, &[])?));
            let (items, ranks) =
                (sized.iter().map(item).collect::<Result<_>>()?, surviving(keeps, hand.size()));
            ranked::total_of(
                run.engine,
                items,
                if best == End::High { ranks } else { ranks.reversed() },
            )?
        }
        None => {
            let keep = |hands, keep| cases::advance(run, hands, |hand| play_keep(run, hand, keep));
            let hands = keeps.iter().copied().try_fold(Hand::certain(sized), keep)?;
            cases::each_hand(run, hands, |hand| super::sum_of_dice(run, &hand.batches, &[]))?
        }
    };
    if chained.is_empty() {
        Ok(kept)
    } else {
        linear::added(run.engine, [kept, super::sum_of_dice(run, &chained, &[])?])
    }
}

/// How many dice of the hand are sure to be dropped from `end` before any of `batch`.
fn dropped_before(hand: &Hand, batch: &Batch, end: End) -> u64 {
    let before = |other: &&Batch| {
        let (mine, theirs) = (batch.face.range().interval(), other.face.range().interval());
        let alike =
            other.face.fixed().is_some() && other.face == batch.face && other.worth == batch.worth;
        alike || if end == End::Low { theirs.to <= mine.from } else { mine.to <= theirs.from }
    };
    hand.batches.iter().filter(before).filter_map(Batch::size).fold(0, u64::saturating_add)
}
