//! What has been told of the hidden pools.
//!
//! Whatever reads one comes through [`recall`]. A reading that is not a fact yet becomes one, with the
//! first value that it can have, and the name that owns it later runs its formula for each other value.
//! So a run has used nothing but its facts, and no reading can be overlooked.
//!
//! A reading of two pools is owned by the later name, which then forgets what that told of the
//! earlier pool. So a run can learn nothing more of that pool, and must learn it first the next time.

use std::rc::Rc;

use super::deals;
use super::hidden::{Hidden, Lack, Owner};
use super::reading::{self, Measure, Reading};
use super::view::{Heap, PoolShape};
use super::walk::{self, Chances};
use crate::error::Result;
use crate::model::Datum;
use crate::number::Mass;
use crate::solve::{Solver, Spread};

/// Listing one roll of a pool, and running its formula on it, takes as long as this many moves.
const MOVES_PER_ROLL: f64 = 75.0;

/// A pool that is asked more than this is best listed.
const MOST_FACTS: usize = 48;

pub(super) struct Fact {
    reading: Rc<Reading>,
    outcomes: Chances,
    /// What the formula came to for the values before the present one.
    pub(super) results: Vec<(Mass, Spread)>,
}

impl Fact {
    fn value(&self) -> &Datum {
        &self.outcomes[self.results.len()].1
    }

    /// Takes the result for the present value. Gives whether there is another.
    pub(super) fn advance(&mut self, result: Spread) -> bool {
        self.results.push((self.outcomes[self.results.len()].0.clone(), result));
        self.results.len() < self.outcomes.len()
    }
}

impl Hidden {
    fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.owners.iter().flat_map(|owner| &owner.facts)
    }

    /// The heaps that a reading depends on.
    fn heaps_of(&self, reading: &Reading) -> impl Iterator<Item = usize> {
        let own = reading.pools.iter().flat_map(|pool| pool.hidden());
        own.flat_map(|heap| deals::with_earlier(heap, &self.heaps))
    }

    /// The facts that share a heap with a reading or with each other, and all those heaps.
    fn related(&self, reading: &Reading) -> (Vec<&Fact>, Vec<usize>) {
        let mut heaps: Vec<_> = self.heaps_of(reading).collect();
        let mut facts: Vec<_> = self.facts().map(|fact| (fact, false)).collect();
        while let Some((fact, is_related)) = facts.iter_mut().find(|(fact, is_related)| {
            !is_related && self.heaps_of(&fact.reading).any(|heap| heaps.contains(&heap))
        }) {
            *is_related = true;
            heaps.extend(self.heaps_of(&fact.reading));
        }
        heaps.sort_unstable();
        heaps.dedup();
        (facts.into_iter().filter(|it| it.1).map(|it| it.0).collect(), heaps)
    }

    /// The runs of the names inside that one are of no use then.
    fn note_lack(&mut self, owner: usize, lack: Lack) {
        self.owners[owner].lack.get_or_insert(lack);
        self.owners[owner + 1..].iter_mut().for_each(|inner| inner.lack = Some(Lack::Outer));
    }
}

/// The value of a reading, or a stand-in.
pub(super) fn recall(solver: &mut Solver, reading: Rc<Reading>) -> Result<Spread> {
    let hidden = &mut solver.hidden;
    if let Some(fact) = hidden.facts().find(|fact| fact.reading == reading) {
        return Ok(Spread::Sure(fact.value().clone()));
    }
    if let (Measure::Items, &PoolShape::Hidden(heap)) = (&reading.measure, &reading.pools[0].shape)
    {
        return have_listed(solver, heap);
    }
    let (earliest, latest) = (hidden.heaps_of(&reading))
        .fold((usize::MAX, 0), |(low, high), heap| (low.min(heap), high.max(heap)));
    // A fact about earlier heaps alone is left to their own names, unless nothing reads them afterwards.
    let may_own =
        |owner: &Owner| latest >= owner.first || earliest >= owner.last_reader_of.max(owner.sealed);
    let place = hidden.owners.iter().rposition(may_own).expect("each heap has an owner");
    let owner = &hidden.owners[place];
    if earliest < owner.sealed {
        have_listed(solver, earliest)
    } else if owner.lack.is_some() || owner.has_forgotten {
        hidden.note_lack(place, Lack::Fact(reading));
        solver.stand_in()
    } else {
        learn(solver, place, reading)
    }
}

/// Makes the reading a fact of this owner, and gives its first value, unless listing is quicker.
pub(super) fn learn(solver: &mut Solver, place: usize, reading: Rc<Reading>) -> Result<Spread> {
    let hidden = &solver.hidden;
    let (owner, earliest) = (&hidden.owners[place], hidden.heaps_of(&reading).min().unwrap_or(0));
    let (facts, heaps) = hidden.related(&reading);
    let values: Vec<_> = facts.iter().map(|fact| fact.value().clone()).collect();
    let readings = facts.iter().map(|fact| &fact.reading).chain([&reading]).cloned().collect();
    let key = (readings, heaps.iter().map(|&heap| hidden.heaps[heap].clone()).collect());
    let joint = match hidden.walks.get(&key) {
        Some(joint) => joint.clone(),
        None if let Some(hand) = deals::fork_among(&heaps, &hidden.heaps) => {
            return have_listed(solver, hand);
        }
        None => {
            let read = &hidden.heaps[earliest.min(owner.last_reader_of)..];
            let rolls: f64 = read.iter().map(Heap::outcomes).product();
            if values.len() > MOST_FACTS
                || hidden.spent[earliest] > MOVES_PER_ROLL * rolls + walk::MOVES_TO_START * 8.0
            {
                return have_listed(solver, earliest);
            }
            let all = hidden.heaps.clone();
            let joint = Rc::new(walk::joint(solver, &key.0, &all)?);
            solver.hidden.spent[earliest] += joint.moves;
            solver.hidden.walks.insert(key, joint.clone());
            joint
        }
    };
    solver.meter.tick(200 * (values.len() as u64 + 1))?;
    let fact = Fact { reading, outcomes: joint.given(&values)?, results: Vec::new() };
    let (value, hidden) = (fact.value().clone(), &mut solver.hidden);
    if earliest < hidden.owners[place].first {
        hidden.owners[..place].iter_mut().for_each(|outer| outer.has_forgotten = true);
        hidden.owners[place].seals |= earliest < hidden.owners[place].last_reader_of;
    }
    hidden.owners[place].facts.push(fact);
    hidden.version = solver.engine.ctx.fresh_id();
    Ok(Spread::Sure(value))
}

/// Has the pool that holds this heap listed whole, and gives a stand-in until then.
pub(super) fn have_listed(solver: &mut Solver, heap: usize) -> Result<Spread> {
    let place = solver.hidden.owners.partition_point(|owner| owner.first <= heap) - 1;
    let Owner { pool, lack, .. } = &solver.hidden.owners[place];
    // The rolls are remembered. If they are too many, it is this reader that asks too much.
    if lack.is_none() && !pool.has_hidden {
        reading::items(solver, &pool.clone())?;
    }
    solver.hidden.note_lack(place, Lack::Listing);
    solver.stand_in()
}
