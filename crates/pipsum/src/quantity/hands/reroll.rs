//! Steps that replace a die: rerolls and clamps.

use rustc_hash::FxHashMap;

use super::Dealer;
use super::divide::{Division, TestKey};
use super::hand::{Bunch, Hand, Worth};
use crate::context::Cost;
use crate::error::Result;
use crate::model::{Comparison, Condition, End, Landing, Test};
use crate::number::{Mass, Total};
use crate::quantity::Value;

impl Dealer<'_> {
    /// A roll of `die` after the rerolls that are part of every roll.
    pub(super) fn landed(&self, die: Value, landing: &Landing) -> Result<Value> {
        let key = |number| (std::ptr::from_ref(landing).addr(), number);
        let die = match landing.always.is_empty() {
            true => die,
            false => self.divide(&die, &landing.always, key(1))?.fail.1.clone(),
        };
        if landing.once.is_empty() {
            return Ok(die);
        }
        let Division { pass, fail, .. } = &*self.divide(&die, &landing.once, key(2))?;
        self.engine.mixture(vec![fail.clone(), (pass.0.clone(), die)])
    }

    /// Gives each passing die of the bunch the face `new` and this worth.
    pub(super) fn replace(
        &self,
        bunch: &Bunch,
        division: &Division,
        new: &Value,
        worth: Worth,
    ) -> Result<Vec<Hand>> {
        self.beyond_doubt(bunch, division, |bunch| {
            if worth != bunch.worth && !division.fail.0.is_zero() {
                return self.split(bunch, division, |pass, fail| {
                    Ok(Hand::certain([Bunch { face: new.clone(), worth, ..pass }, fail]))
                });
            }
            let parts = vec![division.fail.clone(), (division.pass.0.clone(), new.clone())];
            Ok(Hand::certain([Bunch { face: self.engine.mixture(parts)?, worth, ..bunch.clone() }]))
        })
    }

    pub(super) fn reroll(
        &self,
        bunch: &Bunch,
        test: &Test,
        again: bool,
        key: TestKey,
    ) -> Result<Vec<Hand>> {
        let fresh = self.fresh.borrow().clone();
        let new = if again { self.divide(&fresh, test, key)?.fail.1.clone() } else { fresh };
        self.replace(bunch, &*self.divide(&bunch.face, test, key)?, &new, Worth::FACE)
    }

    pub(super) fn clamp(
        &self,
        bunch: &Bunch,
        end: End,
        bound: Total,
        worth_only: bool,
        key: TestKey,
    ) -> Result<Vec<Hand>> {
        let past = if end == End::Low { Comparison::Less } else { Comparison::Greater };
        let division =
            self.divide(&bunch.face, &Test(vec![Condition::Compare(past, bound)]), key)?;
        if worth_only {
            self.replace(bunch, &division, &division.pass.1, Worth::Fixed(bound))
        } else {
            self.replace(bunch, &division, &Value::Fixed(bound), Worth::FACE)
        }
    }

    /// Splits every bunch, and gives `case` the passing bunches and the failing ones.
    pub(super) fn split_hand(
        &self,
        hand: &Hand,
        test: &Test,
        key: TestKey,
        case: impl Fn(Vec<Bunch>, Vec<Bunch>) -> Result<Vec<Hand>>,
    ) -> Result<Vec<Hand>> {
        let split = self.each_bunch(hand, |bunch| {
            let division = self.divide(&bunch.face, test, key)?;
            self.beyond_doubt(bunch, &division, |bunch| {
                // Empty bunches stay, so that passing and failing ones alternate.
                let pair =
                    |pass, fail| Hand { bunches: vec![pass, fail], ..Hand::new(Mass::ONE, []) };
                self.split(bunch, &division, |pass, fail| Ok(vec![pair(pass, fail)]))
            })
        })?;
        self.advance(split, |hand| {
            let side = |first| hand.bunches.iter().skip(first).step_by(2).cloned().collect();
            case(side(0), side(1))
        })
    }

    /// At most `limit` rerolls, each of a die picked at random among those that pass.
    pub(super) fn reroll_some(
        &self,
        hand: &Hand,
        test: &Test,
        again: bool,
        limit: u64,
        key: TestKey,
    ) -> Result<Vec<Hand>> {
        let fresh = self.fresh.borrow().clone();
        let new = self.divide(&fresh, test, key)?;
        let (stays, settled) = match again {
            true => (new.pass.clone(), new.fail.clone()),
            false => ((Mass::ZERO, Value::ZERO), (Mass::ONE, fresh)),
        };
        self.split_hand(hand, test, key, |mut passing, failing| {
            passing.push(Bunch::new(0, &stays.1));
            let start: Vec<u64> = passing.iter().filter_map(Bunch::size).collect();
            let (dice, mut hands) = (start.iter().sum::<u64>(), Vec::new());
            for (counts, mass) in self.reroll_counts(start, [&stays.0, &settled.0], limit)? {
                let left =
                    passing.iter().zip(&counts).map(|(bunch, &n)| bunch.with(n, &bunch.face));
                let settled = Bunch::new(dice - counts.iter().sum::<u64>(), &settled.1);
                self.add(
                    &mut hands,
                    Hand::new(mass, left.chain([settled]).chain(failing.clone())),
                )?;
            }
            Ok(hands)
        })
    }

    /// How many dice of each bunch still pass in the end. New rolls that do join the last bunch.
    fn reroll_counts(
        &self,
        start: Vec<u64>,
        [stays, settles]: [&Mass; 2],
        limit: u64,
    ) -> Result<FxHashMap<Vec<u64>, Mass>> {
        let dice: u64 = start.iter().sum();
        let rounds = if stays.is_zero() || dice == 0 { limit.min(dice) } else { limit };
        let growing = if stays.is_zero() { 1.0 } else { 1.0 + (rounds as f64 / 200.0).powi(2) };
        self.engine.ctx.admit(Cost::new(rounds as f64 * 500.0 * growing, 0.0))?;
        let mut states = FxHashMap::from_iter([(start, Mass::ONE)]);
        for _ in 0..rounds {
            let bytes = states
                .iter()
                .map(|(counts, mass)| 8 * counts.len() as u64 + 16 * mass.words() + 150);
            let _memory = self.engine.ctx.reserve(4 * bytes.sum::<u64>())?;
            let mut next = FxHashMap::<_, Mass>::default();
            let mut reach = |counts, mass: Mass| {
                if !mass.is_zero() {
                    let sum = next.entry(counts).or_insert(Mass::ZERO);
                    *sum = sum.plus(&mass);
                }
                self.engine.ctx.tick(3 * mass.work())
            };
            for (counts, mass) in states {
                let passing: u64 = counts.iter().sum();
                for picked in (0..counts.len()).filter(|&bunch| counts[bunch] > 0) {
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
}
