//! Keeping and dropping.

use super::Dealer;
use super::hand::{Bunch, Class, Count, Hand, Known, Worth};
use crate::error::Result;
use crate::model::{End, Keep, Selector, Test};
use crate::number::{Mass, Total};
use crate::pool::{RankRun, Ranks};
use crate::quantity::{ChainLength, Growth, Range, Value};

/// A keep on a chained bunch is settled exactly up to this many dice, whatever the reach.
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

impl Dealer<'_> {
    pub(super) fn keep(&self, hand: &Hand, keep: &Keep) -> Result<Vec<Hand>> {
        if !keep.looks_at_ranks() {
            return self.filter(hand, keep, 0, 1);
        }
        self.advance(self.tamed(hand, keep)?, |hand| {
            let (sized, chained) =
                hand.bunches.iter().cloned().partition(|bunch| bunch.size().is_some());
            let kept = self.keep_sized(Hand::new(Mass::ONE, Vec::into_iter(sized)), keep)?;
            self.together(Hand::certain(chained), kept)
        })
    }

    /// Keeps the dice whose faces let them stay at this rank.
    fn filter(&self, hand: &Hand, keep: &Keep, rank: u64, size: u64) -> Result<Vec<Hand>> {
        if !keep.looks_at_faces() {
            return Ok(Hand::certain(
                hand.bunches.iter().filter(|_| keep.keeps(rank, size, Total::ZERO)).cloned(),
            ));
        }
        let tests = keep.selectors.iter().filter_map(|selector| match selector {
            Selector::Passing(test) | Selector::Failing(test) => Some(test),
            _ => None,
        });
        let tests: Vec<&Test> = tests.collect();
        // The ranks matter only through whether they alone settle the outcome.
        let by_rank = keep
            .selectors
            .iter()
            .filter(|it| matches!(it, Selector::Take(..) | Selector::Skip(..)));
        let by_rank = Keep { selectors: by_rank.cloned().collect(), need_all: keep.need_all };
        let key = (
            std::ptr::from_ref(keep).addr(),
            3 + u64::from(by_rank.keeps(rank, size, Total::ZERO)),
        );
        self.each_bunch(hand, |bunch| {
            let division =
                self.divide_by(&bunch.face, &tests, |face| keep.keeps(rank, size, face), key)?;
            self.beyond_doubt(bunch, &division, |bunch| match &bunch.count {
                _ if division.pass.0.is_zero() => Ok(Hand::certain([])),
                Count::Chained(length) => {
                    let count = Count::Chained(length.thinned(&division.pass.0));
                    Ok(Hand::certain([Bunch { count, ..bunch.with(0, &division.pass.1) }]))
                }
                Count::Exactly(_) => {
                    self.split(bunch, &division, |pass, _| Ok(Hand::certain([pass])))
                }
            })
        })
    }

    /// Peels off one stretch of ranks after another, ending if possible with one that is dropped.
    fn keep_sized(&self, hand: Hand, keep: &Keep) -> Result<Vec<Hand>> {
        let size = hand.size();
        let mut stretches = stretches(keep, size);
        let dropped = |&(_, rank): &(u64, u64)| {
            !keep.looks_at_faces() && !keep.keeps(rank, size, Total::ZERO)
        };
        let end = if stretches.last().is_none_or(dropped) { End::High } else { End::Low };
        if end == End::Low {
            stretches.reverse();
        }
        let wanted =
            stretches.iter().rposition(|stretch| !dropped(stretch)).map_or(0, |last| last + 1);
        let mut cases = vec![(Hand::new(Mass::ONE, []), hand.bunches)];
        for (place, &(len, rank)) in stretches[..wanted].iter().enumerate() {
            for (kept, rest) in std::mem::take(&mut cases) {
                let parted = match kept.known {
                    Known::All if place + 1 == stretches.len() => {
                        vec![(Hand::new(Mass::ONE, rest), Vec::new())]
                    }
                    Known::All => self.best_dice(&rest, end, len, place + 1 < wanted)?,
                    _ => vec![(Hand::new(Mass::ONE, []), Vec::new())],
                };
                for (best, rest) in parted {
                    let staying =
                        self.advance(vec![best], |best| self.filter(best, keep, rank, size))?;
                    cases.extend(staying.iter().map(|staying| (kept.with(staying), rest.clone())));
                }
            }
        }
        Ok(cases.into_iter().map(|(kept, _)| kept).collect())
    }

    /// Cases of the hand in which a keep leaves every chained bunch as it is.
    fn tamed(&self, hand: &Hand, keep: &Keep) -> Result<Vec<Hand>> {
        if !hand.is_chained() {
            return Ok(Hand::certain(hand.bunches.clone()));
        }
        self.each_bunch(hand, |bunch| {
            let Count::Chained(length) = &bunch.count else {
                return Ok(Hand::certain([bunch.clone()]));
            };
            let near = |count| count <= self.chain_reach(bunch).max(ALWAYS_IN_REACH);
            match keep.selectors[..] {
                [Selector::Take(_, 0)] => Ok(Hand::certain([])),
                [Selector::Take(end, count)] if near(count) && bunch.face.is_finite() => {
                    let mut hands = self.shorter_than(bunch, count)?;
                    let best = self.best_dice(std::slice::from_ref(bunch), end, count, false)?;
                    hands.extend(best.into_iter().map(|(best, _)| best));
                    Ok(hands)
                }
                [Selector::Skip(end, count)] if shield(hand, bunch, end) >= count => {
                    Ok(Hand::certain([bunch.clone()]))
                }
                [Selector::Skip(_, count)] if near(count) && bunch.face.fixed().is_some() => {
                    self.with_head(bunch, length, count)
                }
                _ => self.unchain(bunch),
            }
        })
    }

    /// The cases in which a chained bunch has fewer than `count` dice.
    pub(super) fn shorter_than(&self, bunch: &Bunch, count: u64) -> Result<Vec<Hand>> {
        let any = Class { hit: &Mass::ONE, miss: &Mass::ZERO };
        let (tallies, _) = bunch.count.fewer_than(count, any, self.engine)?;
        Ok(tallies
            .into_iter()
            .map(|it| Hand::new(it.mass, [bunch.with(it.hits, &bunch.face)]))
            .collect())
    }

    /// A chained bunch as fewer than `count` dice, or as that many and the chains that are still
    /// going then.
    pub(super) fn with_head(
        &self,
        bunch: &Bunch,
        length: &ChainLength,
        count: u64,
    ) -> Result<Vec<Hand>> {
        let mut hands = self.shorter_than(bunch, count)?;
        let ends = ChainLength { starts: count, go: length.stop.clone(), stop: length.go.clone() };
        let any = Class { hit: &Mass::ONE, miss: &Mass::ZERO };
        for ended in Count::Chained(ends).fewer_than(length.starts, any, self.engine)?.0 {
            let going = Count::Chained(ChainLength {
                starts: length.starts - ended.hits,
                ..length.clone()
            });
            let bunches = [bunch.with(count, &bunch.face), Bunch { count: going, ..bunch.clone() }];
            self.add(&mut hands, Hand::new(ended.mass, bunches))?;
        }
        Ok(hands)
    }

    /// The total after the last steps of a pool, which are keeps that never look at a face.
    pub(super) fn ranked_ending(&self, mut hands: Vec<Hand>, mut keeps: &[&Keep]) -> Result<Value> {
        while hands.iter().any(Hand::is_chained) {
            let Some((keep, later)) = keeps.split_first() else { break };
            let tamed = self.advance(hands, |hand| self.tamed(hand, keep))?;
            if later.is_empty() || !tamed.iter().any(Hand::is_chained) {
                hands = tamed;
                break;
            }
            (hands, keeps) = (self.advance(tamed, |hand| self.keep(hand, keep))?, later);
        }
        let part = |hand: Hand| {
            let total = match hand.known {
                Known::All => self.ranked_hand(&hand, keeps)?,
                Known::Some if self.rises_with_more_dice(&hand, keeps) => {
                    let least = self.ranked_hand(&hand, keeps)?.range().low;
                    self.engine.unknown(Range { low: least, high: None }, Growth::UNKNOWN, &[])?
                }
                _ => self.out_of_reach()?,
            };
            Ok((hand.mass, total))
        };
        self.engine.mixture(hands.into_iter().map(part).collect::<Result<_>>()?)
    }

    fn rises_with_more_dice(&self, hand: &Hand, keeps: &[&Keep]) -> bool {
        let adds =
            |bunch: &Bunch| bunch.worth == Worth::FACE && bunch.face.range().never_negative();
        let rises = |keep: &&Keep| {
            matches!(keep.selectors[..], [Selector::Skip(..) | Selector::Take(End::High, _)])
        };
        *self.score == crate::model::Score::Sum
            && hand.bunches.iter().all(adds)
            && keeps.iter().all(rises)
    }

    /// Any chained bunch must be one that the keeps leave alone.
    fn ranked_hand(&self, hand: &Hand, keeps: &[&Keep]) -> Result<Value> {
        let (sized, chained): (Vec<_>, Vec<_>) =
            hand.bunches.iter().cloned().partition(|it| it.size().is_some());
        let kept = match self.scoring_order(&sized) {
            Some(best) => {
                let item =
                    |bunch: &Bunch| Ok((bunch.size().unwrap_or(0), self.one_die(bunch, &[])?));
                let (items, ranks) =
                    (sized.iter().map(item).collect::<Result<_>>()?, surviving(keeps, hand.size()));
                self.engine
                    .ranked(items, if best == End::High { ranks } else { ranks.reversed() })?
            }
            None => {
                let keep = |hands, keep| self.advance(hands, |hand| self.keep(hand, keep));
                let hands = keeps.iter().copied().try_fold(Hand::certain(sized), keep)?;
                self.each_hand(hands, |hand| self.sum_of_dice(&hand.bunches, &[]))?
            }
        };
        if chained.is_empty() {
            Ok(kept)
        } else {
            self.engine.added([kept, self.sum_of_dice(&chained, &[])?])
        }
    }
}

/// How many dice of the hand are sure to be dropped from `end` before any of `bunch`.
fn shield(hand: &Hand, bunch: &Bunch, end: End) -> u64 {
    let before = |other: &&Bunch| {
        let (mine, theirs) = (bunch.face.range().span(), other.face.range().span());
        let alike =
            other.face.fixed().is_some() && other.face == bunch.face && other.worth == bunch.worth;
        alike || if end == End::Low { theirs.to <= mine.from } else { mine.to <= theirs.from }
    };
    hand.bunches.iter().filter(before).filter_map(Bunch::size).fold(0, u64::saturating_add)
}
