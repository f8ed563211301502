//! Telling the dice that pass a test from those that fail it.

use std::rc::Rc;

use super::Dealer;
use super::hand::{Bunch, Class, Count, Hand, Known, Tally};
use crate::error::{Error, Result};
use crate::model::{Condition, Test};
use crate::number::{Mass, Total};
use crate::quantity::{Cut, Part, Value};

/// Names a test among those of a pool: the address of its step, and a number within the step.
pub(super) type TestKey = (usize, u64);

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

impl Dealer<'_> {
    /// Cuts `face` so that the tests, applied to `face + bonus`, treat each piece alike.
    pub(super) fn pieces(&self, face: &Value, tests: &[&Test], bonus: Total) -> Result<Vec<Piece>> {
        let (mut cuts, mut parity) = (Vec::new(), false);
        for condition in tests.iter().flat_map(|test| &test.0) {
            match *condition {
                Condition::Compare(comparison, level) => {
                    let level = level.checked_sub(bonus).ok_or_else(Error::overflow)?;
                    let (span, _) = crate::quantity::span_of(comparison, level);
                    cuts.extend([span.from, span.to]);
                }
                Condition::Even | Condition::Odd => parity = true,
            }
        }
        cuts.sort();
        cuts.dedup();
        let mut pieces = Vec::new();
        for (mass, piece) in self.engine.cut(face, &cuts)? {
            if parity {
                let halves = self.by_parity(&piece)?.into_iter();
                pieces.extend(
                    halves.map(|((share, half), sample)| ((share.times(&mass), half), sample)),
                );
                continue;
            }
            let range = piece.range();
            let clear = !cuts.iter().any(|&cut: &Cut| range.is_split_by(cut));
            let sample = range.low.or(range.high).or(Some(Total::ZERO)).filter(|_| clear);
            pieces.push(((mass, piece), sample));
        }
        Ok(pieces)
    }

    fn by_parity(&self, face: &Value) -> Result<Vec<Piece>> {
        let Some((low, high)) = face.uniform() else {
            let points = self.engine.points(face)?.into_iter();
            return Ok(points
                .map(|(mass, point)| ((mass, point.clone()), point.fixed()))
                .collect());
        };
        let half = |first: i64| {
            let steps = high.abs_diff(first) / 2;
            let faces = self.engine.uniform(0, steps as i64)?;
            let faces = self.engine.affine(faces, 2.into(), first.into())?;
            Ok(((Mass::ratio(steps + 1, high.abs_diff(low) + 1), faces), Some(first.into())))
        };
        [low, low + 1].map(half).into_iter().collect()
    }

    pub(super) fn divide(&self, face: &Value, test: &Test, key: TestKey) -> Result<Rc<Division>> {
        self.divide_by(face, &[test], |face| test.passes(face), key)
    }

    /// `passes` may depend on a face only through `tests`.
    pub(super) fn divide_by(
        &self,
        face: &Value,
        tests: &[&Test],
        passes: impl Fn(Total) -> bool,
        key: TestKey,
    ) -> Result<Rc<Division>> {
        let key = (face.clone(), key);
        if let Some(known) = self.divisions.borrow().get(&key) {
            return Ok(known.clone());
        }
        let (mut sides, mut doubt) = ([Vec::new(), Vec::new()], Mass::ZERO);
        for (part, sample) in self.pieces(face, tests, Total::ZERO)? {
            match sample {
                Some(sample) => sides[usize::from(!passes(sample))].push(part),
                None => doubt = doubt.plus(&part.0),
            }
        }
        let masses = sides.each_ref().map(|side| Mass::total(side.iter().map(|(mass, _)| mass)));
        let clear = Mass::total(&masses);
        let side = |parts: Vec<Part>, mass: &Mass, other: &Mass| -> Result<Part> {
            Ok(match other.is_zero() {
                _ if mass.is_zero() => (Mass::ZERO, Value::ZERO),
                true if doubt.is_zero() => (Mass::ONE, face.clone()),
                true => (Mass::ONE, self.engine.mixture(parts)?),
                false => (mass.over(&clear), self.engine.mixture(parts)?),
            })
        };
        let [passing, failing] = sides;
        let pass = side(passing, &masses[0], &masses[1])?;
        let fail = side(failing, &masses[1], &masses[0])?;
        let division = Rc::new(Division { pass, fail, doubt });
        self.divisions.borrow_mut().insert(key, division.clone());
        Ok(division)
    }

    /// The `cases` of a bunch none of whose dice is in doubt; the rest is lost.
    pub(super) fn beyond_doubt(
        &self,
        bunch: &Bunch,
        division: &Division,
        cases: impl FnOnce(&Bunch) -> Result<Vec<Hand>>,
    ) -> Result<Vec<Hand>> {
        if division.doubt.is_zero() {
            return cases(bunch);
        }
        let class = Class { hit: &division.doubt, miss: &division.doubt.complement() };
        let (mut clear, lost) = bunch.count.fewer_than(1, class, self.engine)?;
        let mut hands = Vec::new();
        if let Some(Tally { mass, misses, .. }) = clear.pop() {
            let clear = Bunch { count: misses, ..bunch.clone() };
            let cases = if clear.size() == Some(0) { Hand::certain([]) } else { cases(&clear)? };
            hands = self.together(vec![Hand::new(mass, [])], cases)?;
        }
        hands.push(Hand::lost(lost));
        Ok(hands)
    }

    /// For each number of passing dice, the hand that `case` makes of them and of the others.
    pub(super) fn split(
        &self,
        bunch: &Bunch,
        division: &Division,
        case: impl Fn(Bunch, Bunch) -> Result<Vec<Hand>>,
    ) -> Result<Vec<Hand>> {
        if division.pass.0.is_zero() {
            let failing = Bunch { face: division.fail.1.clone(), ..bunch.clone() };
            return case(bunch.with(0, &Value::ZERO), failing);
        }
        self.advance(self.unchain(bunch)?, |hand| {
            let (size, mut hands) = (hand.size(), Vec::new());
            let (tallies, _) =
                Count::Exactly(size).fewer_than(u64::MAX, division.class(), self.engine)?;
            for Tally { mass, hits, .. } in tallies {
                let (pass, fail) = (&division.pass.1, &division.fail.1);
                for mut hand in case(bunch.with(hits, pass), bunch.with(size - hits, fail))? {
                    hand.mass = hand.mass.times(&mass);
                    self.add(&mut hands, hand)?;
                }
            }
            Ok(hands)
        })
    }

    /// How many dice of a chained bunch lie within reach.
    pub(super) fn chain_reach(&self, bunch: &Bunch) -> u64 {
        let smallest = bunch.face.range().low.map_or(1, |low| low.floor().max(2).unsigned_abs());
        self.engine.reach / smallest + 2
    }

    /// The bunch at each size within reach.
    pub(super) fn unchain(&self, bunch: &Bunch) -> Result<Vec<Hand>> {
        if bunch.size().is_some() {
            return Ok(Hand::certain([bunch.clone()]));
        }
        let (most, all) = (self.chain_reach(bunch), Class { hit: &Mass::ONE, miss: &Mass::ZERO });
        let (tallies, rest) = bunch.count.fewer_than(most, all, self.engine)?;
        let sized = |mass, size| Hand::new(mass, [bunch.with(size, &bunch.face)]);
        let beyond = Hand { known: Known::Some, ..sized(rest, most) };
        Ok(tallies.into_iter().map(|tally| sized(tally.mass, tally.hits)).chain([beyond]).collect())
    }

    pub(super) fn unchained(&self, hand: &Hand) -> Result<Vec<Hand>> {
        self.each_bunch(hand, |bunch| self.unchain(bunch))
    }
}
