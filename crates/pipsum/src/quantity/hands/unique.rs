//! Rerolling dice that repeat another.

use rustc_hash::FxHashMap;

use super::hand::{Batch, Hand, Worth};
use super::keep::surviving;
use super::{PoolRun, cases, divide, split};
use crate::error::Result;
use crate::model::{Faces, Score, Step};
use crate::number::{Mass, Total};
use crate::pool::{Cards, draw, unique_once};
use crate::quantity::{Quantity, compound, cut, node};
use crate::remedy::Remedy;

/// The dice of each batch that are yet to be taken, and the face and worth of those that were.
type Progression = (Vec<u64>, Vec<(Total, Total)>);

/// Fair dice that are rerolled until they differ are a hand of cards, and those that are rerolled
/// once have a kernel of their own.
pub(super) fn distinct_fair_dice(
    run: &PoolRun,
    hands: &[Hand],
    steps: &[Step],
) -> Result<Option<Quantity>> {
    let ([hand], [Step::Unique { again }, later @ ..]) = (hands, steps) else {
        return Ok(None);
    };
    let ([batch], Some(keeps)) =
        (&hand.batches[..], later.iter().map(Step::as_ranking).collect::<Option<Vec<_>>>())
    else {
        return Ok(None);
    };
    let (engine, ranks) = (run.engine, surviving(&keeps, hand.size()));
    match (run.score, batch.face.uniform()) {
        (Score::Matches, _) if *again => return Ok(Some(Quantity::ZERO)),
        (Score::Matches, _) if !keeps.is_empty() => return Ok(None),
        (Score::Sum, Some((low, high))) if *again && ranks.counted() == ranks.size() => {
            return compound::drawn(engine, &Faces::range(low, high), ranks.size()).map(Some);
        }
        _ => {}
    }
    let (faces, mut deck) = (cut::into_totals(engine, &batch.face)?, Vec::new());
    let count_matches = *run.score == Score::Matches;
    for (mass, face) in faces.iter().rev() {
        let points =
            |face| if count_matches { Ok(Total::ZERO) } else { run.score.points(face, face) };
        let points = face.fixed().map(points).transpose()?;
        match points.and_then(Total::to_i64) {
            Some(worth) if mass.compare(&faces[0].0).is_eq() => {
                deck.push(Cards { worth, copies: 1 })
            }
            _ => return Ok(None),
        }
    }
    let table = match again {
        true => draw(&deck, &ranks, engine.precision, engine.ctx)?,
        false => unique_once(&deck, &ranks, count_matches, engine.precision, engine.ctx)?,
    };
    node::listed(engine, table).map(Some)
}

/// Takes the dice one by one in a random order. Each face changes what later dice can show,
/// so every set of faces is a case of its own.
pub(super) fn unique(run: &PoolRun, hand: &Hand, again: bool) -> Result<Vec<Hand>> {
    let sized = cases::each_batch(run, hand, |batch| divide::unchain(run, batch))?;
    cases::advance(run, split::all_within_reach(run, sized)?, |hand| {
        let case = |((_, dice), mass): (Progression, Mass)| {
            let batch = |same: &[(Total, Total)]| {
                let (face, worth) = same[0];
                let worth = if face == worth { Worth::FACE } else { Worth::Fixed(worth) };
                Batch { worth, ..Batch::new(same.len() as u64, &Quantity::Fixed(face)) }
            };
            Hand::new(mass, dice.chunk_by(|a, b| a == b).map(batch))
        };
        Ok(unique_sets(run, hand, again)?.into_iter().map(case).collect())
    })
}

fn faces_of(run: &PoolRun, face: &Quantity) -> Result<Vec<(Mass, Total)>> {
    let points = cut::into_totals(run.engine, face)?.into_iter();
    Ok(points.filter_map(|(mass, point)| Some((mass, point.fixed()?))).collect())
}

fn unique_sets(run: &PoolRun, hand: &Hand, again: bool) -> Result<FxHashMap<Progression, Mass>> {
    let ctx = run.engine.ctx;
    let fresh = faces_of(run, &run.fresh.borrow())?;
    let faces =
        hand.batches.iter().map(|batch| faces_of(run, &batch.face)).collect::<Result<Vec<_>>>()?;
    let (kinds, dice) = (fresh.len() as f64, hand.size().min(2000));
    let choices = |taken: u64| if again { kinds - taken as f64 } else { kinds + taken as f64 };
    let sets: f64 = (0..dice).map(|taken| choices(taken) / (taken + 1) as f64).product();
    let cost =
        crate::context::Cost::new(sets * dice as f64 * 500.0, sets * (200.0 + 32.0 * dice as f64));
    ctx.admit(cost)
        .map_err(|error| error.with_help("use fewer or smaller dice").or(Remedy::Sample))?;

    let start = (hand.batches.iter().filter_map(Batch::size).collect(), Vec::new());
    let mut states = FxHashMap::<Progression, Mass>::from_iter([(start, Mass::ONE)]);
    for left in (1..=hand.size()).rev() {
        let mut memory = ctx.reserve(0)?;
        for ((counts, dice), mass) in std::mem::take(&mut states) {
            let is_new = |face: Total| dice.iter().all(|&(known, _)| known != face);
            let allowed: Vec<_> =
                fresh.iter().filter(|&&(_, face)| !again || is_new(face)).collect();
            let whole = Mass::total(allowed.iter().map(|(mass, _)| mass));
            for (index, batch) in hand.batches.iter().enumerate().filter(|&(i, _)| counts[i] > 0) {
                let share = mass.times(&Mass::ratio(counts[index], left));
                let (kept, repeats): (Vec<_>, Vec<_>) =
                    faces[index].iter().partition(|it| is_new(it.1));
                let repeats = Mass::total(repeats.iter().map(|(mass, _)| mass));
                let kept =
                    kept.iter().map(|(mass, face)| (mass.clone(), (*face, batch.worth.of(*face))));
                let rerolled = allowed.iter().filter(|_| !repeats.is_zero());
                let rerolled = rerolled
                    .map(|(mass, face)| (mass.times(&repeats).over(&whole), (*face, *face)));
                for (chance, die) in kept.chain(rerolled) {
                    ctx.tick(3 * share.work() + 20 * dice.len() as u64)?;
                    let (mut counts, mut dice, known) =
                        (counts.clone(), dice.clone(), states.len());
                    counts[index] -= 1;
                    dice.insert(dice.partition_point(|other| *other < die), die);
                    let bytes = 2 * (200 + size_of_val(&dice[..]) as u64 + 16 * share.words());
                    let sum = states.entry((counts, dice)).or_insert(Mass::ZERO);
                    *sum = sum.plus(&share.times(&chance));
                    memory.grow(bytes * (states.len() - known) as u64)?;
                }
            }
        }
    }
    Ok(states)
}
