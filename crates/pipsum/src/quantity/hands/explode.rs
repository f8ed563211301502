//! Explosions. A chain of them is some passing rolls and then one that fails, so `t` chains add
//! `t` failing dice and a negative binomial number of passing ones, with no cut-off.

use super::Dealer;
use super::divide::{Division, TestKey};
use super::hand::{Bunch, Class, Count, Hand, Tally, Worth};
use crate::error::{Error, Result};
use crate::model::{Explode, Extent};
use crate::number::{Mass, Total};
use crate::quantity::{ChainLength, Value};

/// The rolls that an explosion adds.
struct Added<'a> {
    roll: &'a Division,
    /// The faces of a passing and of a failing roll, less any penalty.
    pass: Value,
    fail: Value,
}

impl Added<'_> {
    fn length(&self, starts: u64) -> ChainLength {
        ChainLength { starts, go: self.roll.pass.0.clone(), stop: self.roll.fail.0.clone() }
    }

    fn dice(&self, chains: u64) -> impl Iterator<Item = Bunch> {
        let count = match chains == 0 || self.roll.pass.0.is_zero() {
            true => Count::Exactly(0),
            false => Count::Chained(self.length(chains)),
        };
        [Bunch::new(chains, &self.fail), Bunch { count, ..Bunch::new(0, &self.pass) }].into_iter()
    }
}

impl Dealer<'_> {
    pub(super) fn explode(
        &self,
        hand: &Hand,
        explode: &Explode,
        key: TestKey,
    ) -> Result<Vec<Hand>> {
        let fresh = self.fresh.borrow().clone();
        let roll = self.divide(&fresh, &explode.trigger, key)?;
        if let Extent::AtMost(limit) = explode.extent {
            return self.split_hand(hand, &explode.trigger, key, |passing, failing| {
                let chains = passing.iter().filter_map(Bunch::size).sum();
                let added = self.limited_chains(&roll, chains, limit)?;
                self.together(Hand::certain(passing.into_iter().chain(failing)), added)
            });
        }
        let lowered =
            |face: &Value| self.engine.shifted(face.clone(), -i64::from(explode.penetrate));
        let added =
            Added { pass: lowered(&roll.pass.1)?, fail: lowered(&roll.fail.1)?, roll: &roll };
        self.each_bunch(hand, |bunch| {
            // An untouched die is the start of a chain like any other.
            let untouched = bunch.face == fresh && bunch.worth == Worth::FACE;
            let division = self.divide(&bunch.face, &explode.trigger, key)?;
            match (explode.extent, bunch.size()) {
                _ if explode.compound => self.compound(bunch, &division, &added, untouched),
                (Extent::Endless, Some(size)) if untouched && !explode.penetrate => {
                    Ok(Hand::certain(added.dice(size)))
                }
                (extent, _) => self.beyond_doubt(bunch, &division, |bunch| {
                    self.split(bunch, &division, |pass, fail| {
                        let (chains, old) = (pass.size().unwrap_or(0), [pass, fail].into_iter());
                        Ok(match extent {
                            Extent::Once => Hand::certain(old.chain([Bunch::new(chains, &fresh)])),
                            _ => Hand::certain(old.chain(added.dice(chains))),
                        })
                    })
                }),
            }
        })
    }

    fn compound(
        &self,
        bunch: &Bunch,
        division: &Division,
        added: &Added,
        untouched: bool,
    ) -> Result<Vec<Hand>> {
        let engine = self.engine;
        let chain = engine.chain(added.length(1), added.pass.clone())?;
        if untouched {
            // There are as many passing rolls as added ones, so they can bear the penalty.
            let face = engine.added([added.roll.fail.1.clone(), chain])?;
            return Ok(Hand::certain([Bunch { face, ..bunch.clone() }]));
        }
        let extra = engine.added([added.fail.clone(), chain])?;
        let grown = |face: &Value| engine.added([face.clone(), extra.clone()]);
        let Worth::Fixed(worth) = bunch.worth else {
            return self.replace(bunch, division, &grown(&division.pass.1)?, bunch.worth);
        };
        // A worth that was fixed now follows the face, at a distance that depends on the first roll.
        let regrown = |bunch: &Bunch| {
            let face = bunch.face.fixed().unwrap_or(Total::ZERO);
            let worth = Worth::FacePlus(worth.checked_sub(face).ok_or_else(Error::overflow)?);
            Ok(Hand::certain([Bunch { face: grown(&bunch.face)?, worth, ..bunch.clone() }]))
        };
        self.beyond_doubt(bunch, division, |bunch| {
            self.split(bunch, division, |pass, fail| {
                let pass =
                    self.advance(self.face_by_face(&pass)?, |hand| self.each_bunch(hand, regrown))?;
                self.together(pass, Hand::certain([fail]))
            })
        })
    }

    /// The bunch as bunches of one face each.
    fn face_by_face(&self, bunch: &Bunch) -> Result<Vec<Hand>> {
        let points = self.engine.points(&bunch.face)?;
        let (size, mut hands) = (bunch.size().unwrap_or(0), Hand::certain([]));
        for (place, (mass, face)) in points.iter().enumerate() {
            let later = Mass::total(points[place + 1..].iter().map(|(mass, _)| mass));
            let whole = mass.plus(&later);
            let class = Class { hit: &mass.over(&whole), miss: &later.over(&whole) };
            hands = self.advance(hands, |hand| {
                let left = Count::Exactly(size - hand.size());
                let case = |Tally { mass, hits, .. }| match face.fixed() {
                    None if hits > 0 => Hand::lost(mass),
                    _ => Hand::new(
                        mass,
                        hand.bunches.iter().cloned().chain([bunch.with(hits, face)]),
                    ),
                };
                Ok(left.fewer_than(u64::MAX, class, self.engine)?.0.into_iter().map(case).collect())
            })?;
        }
        Ok(hands)
    }

    /// The dice that `chains` chains add, if they share `limit` rolls: either all end in time, or
    /// fewer than `chains` of `limit` rolls fail.
    fn limited_chains(&self, roll: &Division, chains: u64, limit: u64) -> Result<Vec<Hand>> {
        let ((go, pass), (stop, fail)) = (&roll.pass, &roll.fail);
        if chains == 0 {
            return Ok(Hand::certain([]));
        }
        let dice = |mass, passing, failing| {
            Hand::new(mass, [Bunch::new(passing, pass), Bunch::new(failing, fail)])
        };
        let failing = Class { hit: stop, miss: go };
        let (cut_short, _) = Count::Exactly(limit).fewer_than(chains, failing, self.engine)?;
        let mut hands: Vec<_> =
            cut_short.into_iter().map(|it| dice(it.mass, limit - it.hits, it.hits)).collect();
        if limit >= chains && !stop.is_zero() {
            let length = ChainLength { starts: chains, go: go.clone(), stop: stop.clone() };
            let any = Class { hit: &Mass::ONE, miss: &Mass::ZERO };
            let passing = if go.is_zero() { Count::Exactly(0) } else { Count::Chained(length) };
            let (ended, _) = passing.fewer_than(limit - chains + 1, any, self.engine)?;
            hands.extend(ended.into_iter().map(|tally| dice(tally.mass, tally.hits, chains)));
        }
        Ok(hands)
    }
}
