//! The one walk over the faces of pools and decks (Liu, AIIDE 2022).
//!
//! Face by face and kind by kind, it decides how many items show that face: `c` of `r` dice show a
//! face of weight `w` in `C(r, c) w^c` ways, and `c` of `m` equal cards are drawn in `C(m, c)` ways.
//! An [`Evaluator`] says what it has learnt from that, and partial rolls that agree on it and on
//! the items decided are one state. Two kinds of dice become one when their remaining faces
//! agree, as those of a d8 and a d6 do from 6 downwards.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::budget::Budget;
use super::bulk::Bulk;
use super::kind::{Kind, depths};
use super::shelf::Shelf;
use super::tails::at_least;
use crate::error::Result;
use crate::number::{Weight, binomial_terms};

/// What a state takes besides its load, and a shelf besides its states, in terms of a polynomial.
const STATE_TERMS: u64 = 6;
const SHELF_TERMS: u64 = 8;

/// One decision of the walk.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shown {
    pub(crate) depth: i64,
    /// How many items of one kind show the face.
    pub(crate) count: u64,
    /// How many items of all kinds were decided before these.
    pub(crate) placed: u64,
    /// Whether no later kind has this face.
    pub(crate) ends_face: bool,
}

/// A rule that reads a roll face by face.
pub(crate) trait Evaluator {
    type Weight: Weight;
    /// What the rule knows of a partial roll.
    type State: Clone + Eq + Hash;
    /// What the partial rolls of one state add up to, such as their weight. The default is none.
    type Load: Default;

    fn start(&mut self) -> (Self::State, Self::Load);

    fn next(&mut self, state: &Self::State, shown: Shown) -> Result<Self::State>;

    /// Adds the rolls of `from`, each continued in `ways` ways as `shown` says, to those of `to`.
    /// If any item was shown, this directly follows the [`next`](Self::next) that led to `to`.
    fn carry(
        &mut self,
        from: &Self::Load,
        shown: Shown,
        ways: &Self::Weight,
        to: &mut Self::Load,
        budget: &mut Budget,
    ) -> Result<()>;

    /// How many dice must be decided before the others stop mattering. It has no effect on decks.
    fn deciding(&self) -> u64 {
        u64::MAX
    }

    /// The terms that a load holds, by which its memory is returned to the budget.
    fn terms(_: &Self::Load) -> u64 {
        0
    }

    /// Ends the walk early, and with no states.
    fn gives_up(&self) -> bool {
        false
    }
}

/// How many items of each kind are decided.
type Decided = SmallVec<[u32; 4]>;

type ShelfOf<E> = Shelf<<E as Evaluator>::State, <E as Evaluator>::Load>;

/// A kind, with the faces that have been walked cut off.
struct Remainder<'a, W> {
    count: u64,
    faces: &'a [(i64, W)],
    weights_left: &'a [Bulk<W>],
    /// For a deck, the copies of each of those faces, and of all of them.
    cards: Option<(&'a [u64], u64)>,
}

struct FaceWalk<'a, 'c, E: Evaluator> {
    evaluator: &'a mut E,
    budget: &'a mut Budget<'c>,
    kinds: Vec<Remainder<'a, E::Weight>>,
    deciding: u64,
    /// By the number of items decided.
    open: Vec<FxHashMap<Decided, ShelfOf<E>>>,
    finished: ShelfOf<E>,
}

/// Every final state of the evaluator, with its load. Kinds that may merge must be neighbours.
pub(crate) fn walk_faces<E: Evaluator>(
    kinds: &[Kind<E::Weight>],
    evaluator: &mut E,
    budget: &mut Budget,
) -> Result<Vec<(E::State, E::Load)>> {
    let weights_left: Vec<_> = kinds.iter().map(Kind::weights_left).collect();
    let remainders = kinds.iter().zip(&weights_left).map(|(kind, weights_left)| Remainder {
        count: kind.count,
        faces: &kind.faces,
        weights_left,
        cards: kind.copies.as_deref().map(|copies| (copies, copies.iter().sum())),
    });
    let has_deck = kinds.iter().any(|kind| kind.copies.is_some());
    let deciding = if has_deck { u64::MAX } else { evaluator.deciding() };
    let items = kinds.iter().fold(1u64, |items, kind| items.saturating_add(kind.count));
    budget.hold(items.min(deciding).saturating_mul(STATE_TERMS))?;
    let mut open: Vec<_> = (0..items.min(deciding)).map(|_| FxHashMap::default()).collect();
    let (state, load) = evaluator.start();
    shelf_in::<ShelfOf<E>>(&mut open[0], Decided::from_elem(0, kinds.len()), budget)?
        .insert(state, load);

    let (finished, all) = (Shelf::default(), depths(kinds));
    let mut walk =
        FaceWalk { evaluator, budget, kinds: remainders.collect(), deciding, open, finished };
    for depth in all {
        walk.face(depth)?;
        if walk.evaluator.gives_up() {
            return Ok(Vec::new());
        }
    }
    // Every item has been decided by now, so these states differ.
    let complete = walk.open.into_iter().flatten().map(|(_, shelf)| shelf);
    Ok(complete.chain([walk.finished]).flat_map(Shelf::into_states).collect())
}

impl<E: Evaluator> FaceWalk<'_, '_, E> {
    fn face(&mut self, depth: i64) -> Result<()> {
        self.budget.scalars(self.kinds.len() as u64)?;
        for later in (1..self.kinds.len()).rev() {
            let (a, b) = (&self.kinds[later - 1], &self.kinds[later]);
            if a.cards.or(b.cards).is_none() && a.faces == b.faces {
                self.merge(later, depth)?;
            }
        }
        let shows = |kind: &Remainder<_>| kind.faces.first().is_some_and(|face| face.0 == depth);
        let last = self.kinds.iter().rposition(shows);
        for kind in 0..self.kinds.len() {
            if shows(&self.kinds[kind]) {
                let ends_face = last == Some(kind);
                self.decide(kind, Shown { depth, count: 0, placed: 0, ends_face })?;
                let Remainder { faces, weights_left, cards, .. } = &mut self.kinds[kind];
                (*faces, *weights_left) = (&faces[1..], &weights_left[1..]);
                *cards = cards.map(|(copies, all)| (&copies[1..], all - copies[0]));
            }
        }
        Ok(())
    }

    /// Counts the dice of kind `later` with those of the kind before it.
    fn merge(&mut self, later: usize, depth: i64) -> Result<()> {
        self.kinds[later - 1].count += self.kinds.remove(later).count;
        for placed in 0..self.open.len() as u64 {
            for (mut decided, shelf) in std::mem::take(&mut self.open[placed as usize]) {
                self.budget.scalars(decided.len() as u64)?;
                decided[later - 1] += decided.remove(later);
                let nothing = Shown { depth, count: 0, placed, ends_face: false };
                self.keep(decided, shelf.into_states(), nothing, |_, state| Ok(state))?;
            }
        }
        Ok(())
    }

    /// Decides how many items of one kind show its next face. The states with the most items go
    /// first, so that each move lands among states that are done.
    fn decide(&mut self, kind: usize, face: Shown) -> Result<()> {
        let Remainder { count: size, faces, cards, .. } = self.kinds[kind];
        // By the number of these items already decided, the ways for each further number.
        let mut rows: Vec<Vec<E::Weight>> = Vec::new();
        let mut states = Vec::new();
        for placed in (0..self.open.len() as u64).rev() {
            self.budget.scalars(1)?;
            let need = self.deciding - placed;
            for (decided, shelf) in std::mem::take(&mut self.open[placed as usize]) {
                let left = size - u64::from(decided[kind]);
                let (least, most) = match cards {
                    Some((copies, all)) => {
                        (left.saturating_sub(all - copies[0]), left.min(copies[0]))
                    }
                    None => (if faces.len() == 1 { left } else { 0 }, left),
                };
                states.extend(shelf.into_states());
                if most >= need {
                    self.finish(kind, &decided, &states, Shown { count: need, placed, ..face })?;
                }
                let counts = least.max(1)..most.min(need - 1) + 1;
                let row = if cards.is_some() { 0 } else { decided[kind] as usize };
                rows.resize_with(rows.len().max(row + 1), Vec::new);
                if !counts.is_empty() && rows[row].is_empty() {
                    let (among, weight) = match cards {
                        Some((copies, _)) => (copies[0], E::Weight::one()),
                        None => (left, faces[0].1.clone()),
                    };
                    for ways in binomial_terms(among, weight).take(self.open.len()) {
                        self.budget.scalars(3)?;
                        self.budget.hold(1)?;
                        rows[row].push(ways);
                    }
                }
                for count in counts {
                    if self.evaluator.gives_up() {
                        return Ok(());
                    }
                    let mut onward = Decided::from_slice(&decided);
                    onward[kind] += count as u32;
                    let to =
                        shelf_in(&mut self.open[(placed + count) as usize], onward, self.budget)?;
                    let (shown, ways) =
                        (Shown { count, placed, ..face }, &rows[row][count as usize]);
                    advance(self.evaluator, &states, shown, ways, to, self.budget)?;
                }
                if least == 0 {
                    let nothing = Shown { placed, ..face };
                    let next = |evaluator: &mut E, state| evaluator.next(&state, nothing);
                    self.keep(decided, states.drain(..), nothing, next)?;
                } else {
                    let terms = states.drain(..).map(|(_, load)| STATE_TERMS + E::terms(&load));
                    self.budget.release(SHELF_TERMS + terms.sum::<u64>());
                }
            }
        }
        self.budget.release(rows.iter().map(|row| row.len() as u64).sum());
        Ok(())
    }

    /// Puts back states to which no item was added, without copying a load that is alone there.
    fn keep(
        &mut self,
        decided: Decided,
        states: impl Iterator<Item = (E::State, E::Load)>,
        nothing: Shown,
        next: impl Fn(&mut E, E::State) -> Result<E::State>,
    ) -> Result<()> {
        self.budget.release(SHELF_TERMS);
        let shelf = shelf_in(&mut self.open[nothing.placed as usize], decided, self.budget)?;
        for (state, load) in states {
            self.budget.scalars(1)?;
            let state = next(self.evaluator, state)?;
            match shelf.get_mut(&state) {
                None => _ = shelf.insert(state, load),
                Some(known) => {
                    self.evaluator.carry(&load, nothing, &Weight::one(), known, self.budget)?;
                    self.budget.release(STATE_TERMS + E::terms(&load));
                }
            }
        }
        Ok(())
    }

    /// The rolls in which at least `shown.count` dice show the face, after which nothing matters.
    fn finish(
        &mut self,
        kind: usize,
        decided: &Decided,
        states: &[(E::State, E::Load)],
        shown: Shown,
    ) -> Result<()> {
        let left = |kind: usize| self.kinds[kind].count - u64::from(decided[kind]);
        let Remainder { faces, weights_left, .. } = self.kinds[kind];
        let mut ways =
            at_least(left(kind), shown.count, &faces[0].1, &weights_left[1], self.budget)?;
        for other in (0..self.kinds.len()).filter(|&other| other != kind) {
            self.budget.scalars(4)?;
            ways = ways.times(&self.kinds[other].weights_left[0].power(left(other)));
        }
        advance(self.evaluator, states, shown, &ways, &mut self.finished, self.budget)
    }
}

#[inline]
fn shelf_in<'a, S: Default>(
    shelves: &'a mut FxHashMap<Decided, S>,
    decided: Decided,
    budget: &mut Budget,
) -> Result<&'a mut S> {
    Ok(match shelves.entry(decided) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(new) => {
            budget.hold(SHELF_TERMS)?;
            new.insert(S::default())
        }
    })
}

/// Continues each of the states in `ways` ways, as `shown` says.
#[inline]
fn advance<E: Evaluator>(
    evaluator: &mut E,
    states: &[(E::State, E::Load)],
    shown: Shown,
    ways: &E::Weight,
    to: &mut ShelfOf<E>,
    budget: &mut Budget,
) -> Result<()> {
    budget.scalars(2 * states.len() as u64)?;
    for (state, load) in states {
        let next = evaluator.next(state, shown)?;
        let sum = match to.get_mut(&next) {
            Some(known) => known,
            None => budget.hold(STATE_TERMS).map(|()| to.insert(next, <_>::default()))?,
        };
        evaluator.carry(load, shown, ways, sum, budget)?;
    }
    Ok(())
}
