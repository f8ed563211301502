//! Splitting a hand into its best few dice and the others.
//!
//! Given the face of the last of the best dice, and how many dice of each batch beat it and equal
//! it, the dice on either side are independent again.

use super::hand::{Amount, Batch, Class, Hand, Hits, Worth};
use super::{PoolRun, cases, divide};
use crate::context::Cost;
use crate::error::Result;
use crate::model::End;
use crate::number::{Mass, Total};
use crate::quantity::{Cut, Growth, Interval, Part, Quantity, Range, Tail, compound, cut, node};
use crate::remedy::Remedy;

/// The best dice, with the chance of the case, and the others.
pub(super) type Parted = (Hand, Vec<Batch>);

/// A place in the ranking.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    At {
        face: Total,
        worth: Total,
    },
    /// All the faces from this one up, which are out of reach.
    From(Total),
}

/// A batch's face given that it beats a level, equals it, and is worse; each with its chance.
struct Around {
    better: Part,
    equal: Part,
    worse: Part,
}

/// The cases in which there are at least `count` dice. Without `want_rest`, the others are
/// left out, and then a batch may be chained.
pub(super) fn best_dice(
    run: &PoolRun,
    batches: &[Batch],
    end: End,
    count: u64,
    want_rest: bool,
) -> Result<Vec<Parted>> {
    let Some(levels) = levels_of(run, batches)? else {
        return best_within_reach(run, batches, end, count, want_rest);
    };
    let cases = levels.len() as f64 * count as f64;
    run.engine.ctx.admit(Cost::new(3e3 * cases, 600.0 * cases)).map_err(|error| {
        error.with_help("make the keep or drop the last modifier").or(Remedy::Sample)
    })?;
    let mut parted = Vec::new();
    for level in levels {
        let around = |batch| around_level(run, batch, level, end);
        let around = batches.iter().map(around).collect::<Result<Vec<_>>>()?;
        let (face, worth) = match level {
            Level::At { face, worth } if face == worth => (Quantity::Fixed(face), Worth::FACE),
            Level::At { face, worth } => (Quantity::Fixed(face), Worth::Fixed(worth)),
            Level::From(face) => {
                (node::unknown(run.engine, Range::from(face), Growth::UNKNOWN)?, Worth::FACE)
            }
        };
        let tied = |count| Batch { worth, ..Batch::new(count, &face) };
        for (beating, others) in ways_to_beat(run, batches, &around, count)? {
            let need = count - beating.size();
            for (mass, spare, worse) in
                ways_to_reach(run, batches, &around, others, need, want_rest)?
            {
                let best = beating.with(&Hand::new(mass, [tied(need)]));
                let rest = Hand::new(Mass::ONE, worse.into_iter().chain([tied(spare)]));
                let mut accounted = Vec::new();
                cases::add(run, &mut accounted, best)?;
                parted.extend(accounted.pop().map(|best| (best, rest.batches)));
            }
        }
    }
    Ok(parted)
}

/// Every level that a die can have; `None` if some cannot be told apart.
fn levels_of(run: &PoolRun, batches: &[Batch]) -> Result<Option<Vec<Level>>> {
    let lows = batches.iter().filter_map(|batch| batch.face.range().low);
    let reach = i64::try_from(run.engine.reach).unwrap_or(i64::MAX);
    let horizon = Total::from(lows.max().map_or(0, Total::floor).saturating_add(reach));
    let endless = batches.iter().any(|batch| !batch.face.is_finite());
    let mut levels = Vec::from_iter(endless.then_some(Level::From(horizon)));
    for batch in batches {
        let orderly = matches!(batch.face.tail(), Tail::None | Tail::Rising);
        if !orderly || endless && batch.worth != Worth::FACE {
            return Ok(None);
        }
        let near = Interval::up_to(if endless { Cut::below(horizon) } else { Cut::Top });
        let pieces = cut::at(run.engine, &batch.face, &[near.to])?;
        for (_, piece) in pieces.iter().filter(|(_, piece)| near.meets(piece.range())) {
            for (_, point) in cut::into_totals(run.engine, piece)? {
                let Some(face) = point.fixed() else { return Ok(None) };
                levels.push(Level::At { face, worth: batch.worth.of(face) });
            }
        }
    }
    levels.sort();
    levels.dedup();
    Ok(Some(levels))
}

/// Gives up on the cases in which some die is out of reach.
fn best_within_reach(
    run: &PoolRun,
    batches: &[Batch],
    end: End,
    count: u64,
    want_rest: bool,
) -> Result<Vec<Parted>> {
    let mut parted = Vec::new();
    for hand in all_within_reach(run, Hand::certain(batches.to_vec()))? {
        if hand.known != super::Known::All {
            parted.push((hand, Vec::new()));
            continue;
        }
        for (mut best, rest) in best_dice(run, &hand.batches, end, count, want_rest)? {
            best.mass = best.mass.times(&hand.mass);
            parted.push((best, rest));
        }
    }
    Ok(parted)
}

/// The hands given that all their faces are listed, and the lost rest.
pub(super) fn all_within_reach(run: &PoolRun, hands: Vec<Hand>) -> Result<Vec<Hand>> {
    cases::advance(run, hands, |hand| cases::each_batch(run, hand, |it| within_reach(run, it)))
}

fn within_reach(run: &PoolRun, batch: &Batch) -> Result<Vec<Hand>> {
    if batch.face.is_finite() {
        return Ok(Hand::certain([batch.clone()]));
    }
    let points = cut::into_totals(run.engine, &batch.face)?.into_iter();
    let (listed, unknown): (Vec<_>, Vec<_>) =
        points.partition(|(_, point)| point.fixed().is_some());
    let face = compound::mixture(run.engine, listed)?;
    let doubt = Mass::total(unknown.iter().map(|(mass, _)| mass));
    let division = super::Division {
        pass: (Mass::ZERO, Quantity::ZERO),
        fail: (Mass::ONE, face.clone()),
        doubt,
    };
    divide::beyond_doubt(run, batch, &division, |batch| {
        Ok(Hand::certain([Batch { face, ..batch.clone() }]))
    })
}

fn around_level(run: &PoolRun, batch: &Batch, level: Level, end: End) -> Result<Around> {
    let equal = match level {
        Level::From(face) => Interval::beyond(Cut::below(face)),
        Level::At { face, worth } => match batch.worth.of(face).cmp(&worth) {
            std::cmp::Ordering::Equal => Interval::at(face),
            std::cmp::Ordering::Less => Interval { from: Cut::above(face), to: Cut::above(face) },
            std::cmp::Ordering::Greater => {
                Interval { from: Cut::below(face), to: Cut::below(face) }
            }
        },
    };
    let mut sides = [Vec::new(), Vec::new(), Vec::new()];
    for part in cut::at(run.engine, &batch.face, &[equal.from, equal.to])? {
        let start = part.1.range().interval().from;
        sides[usize::from(start >= equal.from) + usize::from(start >= equal.to)].push(part);
    }
    let [below, equal, above] = sides.map(|parts| -> Result<Part> {
        Ok((Mass::total(parts.iter().map(|(mass, _)| mass)), compound::mixture(run.engine, parts)?))
    });
    let (better, worse) = if end == End::High { (above?, below?) } else { (below?, above?) };
    Ok(Around { better, equal: equal?, worse })
}

/// The ways for fewer than `count` dice to beat the level, with each batch's other dice.
fn ways_to_beat(
    run: &PoolRun,
    batches: &[Batch],
    around: &[Around],
    count: u64,
) -> Result<Vec<(Hand, Vec<Amount>)>> {
    let mut cases = vec![(Hand::new(Mass::ONE, []), Vec::new())];
    for (batch, Around { better, equal, worse }) in batches.iter().zip(around) {
        let class = Class { hit: &better.0, miss: &equal.0.plus(&worse.0) };
        let _memory = run.engine.ctx.reserve(400 * (cases.len() * batches.len()) as u64)?;
        for (hand, others) in std::mem::take(&mut cases) {
            for Hits { mass, hits, misses } in
                batch.count.fewer_than(count - hand.size(), class, run.engine)?.0
            {
                run.engine.ctx.tick(mass.work() + 50 * others.len() as u64)?;
                let more = hand.with(&Hand::new(mass, [batch.with(hits, &better.1)]));
                cases.push((more, others.iter().cloned().chain([misses]).collect()));
            }
        }
    }
    Ok(cases)
}

/// The ways for at least `need` of the other dice to equal the level: each with its chance,
/// and if wanted the number to spare and the worse dice.
fn ways_to_reach(
    run: &PoolRun,
    batches: &[Batch],
    around: &[Around],
    others: Vec<Amount>,
    need: u64,
    want_rest: bool,
) -> Result<Vec<(Mass, u64, Vec<Batch>)>> {
    let (mut cases, mut enough) = (vec![(Mass::ONE, 0, Vec::new())], Mass::ZERO);
    for ((batch, Around { equal, worse, .. }), count) in batches.iter().zip(around).zip(others) {
        let whole = equal.0.plus(&worse.0);
        if whole.is_zero() {
            continue;
        }
        let class = Class { hit: &equal.0.over(&whole), miss: &worse.0.over(&whole) };
        let _memory = run.engine.ctx.reserve(400 * (cases.len() * batches.len()) as u64)?;
        for (share, tied, rest) in std::mem::take(&mut cases) {
            let limit = if want_rest { u64::MAX } else { need - tied };
            let (tallies, more) = count.fewer_than(limit, class, run.engine)?;
            enough = enough.plus(&more.times(&share));
            for Hits { mass, hits, misses } in tallies {
                run.engine.ctx.tick(mass.work() + 50 * rest.len() as u64)?;
                let (mass, tied) = (mass.times(&share), tied + hits);
                let worse = Batch { count: misses, ..batch.with(0, &worse.1) };
                if want_rest {
                    cases.push((mass, tied, rest.iter().cloned().chain([worse]).collect()));
                } else if let Some(case) = cases.iter_mut().find(|case| case.1 == tied) {
                    case.0 = case.0.plus(&mass);
                } else {
                    cases.push((mass, tied, Vec::new()));
                }
            }
        }
    }
    let reached = cases.into_iter().filter(|&(_, tied, _)| tied >= need);
    Ok(reached
        .map(|(mass, tied, rest)| (mass, tied - need, rest))
        .chain([(enough, 0, Vec::new())])
        .collect())
}
