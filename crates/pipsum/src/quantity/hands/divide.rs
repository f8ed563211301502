//! Telling the dice that pass a test from those that fail it.

use std::rc::Rc;

use super::hand::{Amount, Batch, Class, Hand, Hits, Known};
use super::{PoolRun, cases};
use crate::error::{Error, Result};
use crate::model::{Condition, Keep, Test};
use crate::number::{Mass, Total};
use crate::quantity::{Cut, Part, Quantity, compound, cut, linear, node};

/// What tells the faces that pass from those that fail.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Criterion {
    Test(Test),
    /// A keep, at ranks which by themselves do or do not let a die stay.
    Keep(Keep, bool),
}

/// A face given that it passes and given that it fails. Those two chances add up to 1, and leave
/// out the `doubt` of a face too far out to tell.
pub(super) struct Division {
    pub(super) pass: Part,
    pub(super) fail: Part,
    pub(super) doubt: Mass,
}

impl Division {
    pub(super) fn class(&self) -> Class<'_> {
        Class { hit: &self.pass.0, miss: &self.fail.0 }
    }
}

/// A stretch of faces that some tests treat alike, and one of those faces.
pub(super) type Piece = (Part, Option<Total>);

/// Cuts `face` so that the tests, applied to `face + bonus`, treat each piece alike.
pub(super) fn pieces_of(
    run: &PoolRun,
    face: &Quantity,
    tests: &[&Test],
    bonus: Total,
) -> Result<Vec<Piece>> {
    let (mut cuts, mut parity) = (Vec::new(), false);
    for condition in tests.iter().flat_map(|test| &test.0) {
        match *condition {
            Condition::Compare(comparison, level) => {
                let level = level.checked_sub(bonus).ok_or_else(Error::overflow)?;
                let (interval, _) = crate::quantity::interval_of(comparison, level);
                cuts.extend([interval.from, interval.to]);
            }
            Condition::Even | Condition::Odd => parity = true,
        }
    }
    cuts.sort();
    cuts.dedup();
    let mut pieces = Vec::new();
    for (mass, piece) in cut::at(run.engine, face, &cuts)? {
        if parity {
            let halves = by_parity(run, &piece)?.into_iter();
            pieces
                .extend(halves.map(|((share, half), sample)| ((share.times(&mass), half), sample)));
            continue;
        }
        let range = piece.range();
        let clear = !cuts.iter().any(|&cut: &Cut| range.is_split_by(cut));
        let sample = range.low.or(range.high).or(Some(Total::ZERO)).filter(|_| clear);
        pieces.push(((mass, piece), sample));
    }
    Ok(pieces)
}

fn by_parity(run: &PoolRun, face: &Quantity) -> Result<Vec<Piece>> {
    let Some((low, high)) = face.uniform() else {
        let points = cut::into_totals(run.engine, face)?.into_iter();
        return Ok(points.map(|(mass, point)| ((mass, point.clone()), point.fixed())).collect());
    };
    let half = |first: i64| {
        let steps = high.abs_diff(first) / 2;
        let faces = node::fair_die(run.engine, 0, steps as i64)?;
        let faces = linear::affine(run.engine, faces, 2.into(), first.into())?;
        Ok(((Mass::ratio(steps + 1, high.abs_diff(low) + 1), faces), Some(first.into())))
    };
    [low, low + 1].map(half).into_iter().collect()
}

pub(super) fn divide(run: &PoolRun, face: &Quantity, test: &Test) -> Result<Rc<Division>> {
    divide_by(run, face, &[test], |face| test.passes(face), Criterion::Test(test.clone()))
}

/// `passes` may depend on a face only through `tests`.
pub(super) fn divide_by(
    run: &PoolRun,
    face: &Quantity,
    tests: &[&Test],
    passes: impl Fn(Total) -> bool,
    criterion: Criterion,
) -> Result<Rc<Division>> {
    let key = (face.clone(), criterion);
    if let Some(known) = run.divisions.borrow().get(&key) {
        return Ok(known.clone());
    }
    let (mut sides, mut doubt) = ([Vec::new(), Vec::new()], Mass::ZERO);
    for (part, sample) in pieces_of(run, face, tests, Total::ZERO)? {
        match sample {
            Some(sample) => sides[usize::from(!passes(sample))].push(part),
            None => doubt = doubt.plus(&part.0),
        }
    }
    let masses = sides.each_ref().map(|side| Mass::total(side.iter().map(|(mass, _)| mass)));
    let clear = Mass::total(&masses);
    let side = |parts: Vec<Part>, mass: &Mass, other: &Mass| -> Result<Part> {
        Ok(match other.is_zero() {
            _ if mass.is_zero() => (Mass::ZERO, Quantity::ZERO),
            true if doubt.is_zero() => (Mass::ONE, face.clone()),
            true => (Mass::ONE, compound::mixture(run.engine, parts)?),
            false => (mass.over(&clear), compound::mixture(run.engine, parts)?),
        })
    };
    let [passing, failing] = sides;
    let pass = side(passing, &masses[0], &masses[1])?;
    let fail = side(failing, &masses[1], &masses[0])?;
    let division = Rc::new(Division { pass, fail, doubt });
    run.divisions.borrow_mut().insert(key, division.clone());
    Ok(division)
}

/// The `cases` of a batch none of whose dice is in doubt; the rest is lost.
pub(super) fn beyond_doubt(
    run: &PoolRun,
    batch: &Batch,
    division: &Division,
    cases: impl FnOnce(&Batch) -> Result<Vec<Hand>>,
) -> Result<Vec<Hand>> {
    if division.doubt.is_zero() {
        return cases(batch);
    }
    let class = Class { hit: &division.doubt, miss: &division.doubt.complement() };
    let (mut clear, lost) = batch.count.fewer_than(1, class, run.engine)?;
    let mut hands = Vec::new();
    if let Some(Hits { mass, misses, .. }) = clear.pop() {
        let clear = Batch { count: misses, ..batch.clone() };
        let cases = if clear.size() == Some(0) { Hand::certain([]) } else { cases(&clear)? };
        hands = cases::together(run, vec![Hand::new(mass, [])], cases)?;
    }
    hands.push(Hand::lost(lost));
    Ok(hands)
}

/// For each number of passing dice, the hand that `case` makes of them and of the others.
pub(super) fn by_passing(
    run: &PoolRun,
    batch: &Batch,
    division: &Division,
    case: impl Fn(Batch, Batch) -> Result<Vec<Hand>>,
) -> Result<Vec<Hand>> {
    if division.pass.0.is_zero() {
        let failing = Batch { face: division.fail.1.clone(), ..batch.clone() };
        return case(batch.with(0, &Quantity::ZERO), failing);
    }
    cases::advance(run, unchain(run, batch)?, |hand| {
        let (size, mut hands) = (hand.size(), Vec::new());
        let (tallies, _) =
            Amount::Exactly(size).fewer_than(u64::MAX, division.class(), run.engine)?;
        for Hits { mass, hits, .. } in tallies {
            let (pass, fail) = (&division.pass.1, &division.fail.1);
            for mut hand in case(batch.with(hits, pass), batch.with(size - hits, fail))? {
                hand.mass = hand.mass.times(&mass);
                cases::add(run, &mut hands, hand)?;
            }
        }
        Ok(hands)
    })
}

/// How many dice of a chained batch lie within reach.
pub(super) fn chain_reach(run: &PoolRun, batch: &Batch) -> u64 {
    let smallest = batch.face.range().low.map_or(1, |low| low.floor().max(2).unsigned_abs());
    run.engine.reach / smallest + 2
}

/// The batch at each size within reach.
pub(super) fn unchain(run: &PoolRun, batch: &Batch) -> Result<Vec<Hand>> {
    if batch.size().is_some() {
        return Ok(Hand::certain([batch.clone()]));
    }
    let most = chain_reach(run, batch);
    let (tallies, rest) = batch.count.fewer_than(most, Class::ANY, run.engine)?;
    let sized = |mass, size| Hand::new(mass, [batch.with(size, &batch.face)]);
    let beyond = Hand { known: Known::Some, ..sized(rest, most) };
    Ok(tallies.into_iter().map(|tally| sized(tally.mass, tally.hits)).chain([beyond]).collect())
}
