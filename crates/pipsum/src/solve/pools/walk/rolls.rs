//! The weights of the partial rolls, from turn to turn.
//!
//! `c` of `r` dice show a face of weight `w` in `C(r, c) w^c` ways, and `c` of `m` equal cards are
//! drawn in `C(m, c)` ways.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::machine::Machine;
use super::turns::Turn;
use crate::context::{Context, Cost, Reservation};
use crate::error::Result;
use crate::number::{Mass, Weight, binomial_terms};
use crate::pool::Budget;
use crate::solve::pools::circuit::gates::Node;
use crate::solve::tuples::Tuples;

/// What a move takes at the least, by which a walk that cannot end in time is refused early.
const MOVE_NANOSECONDS: f64 = 1.5;

/// Later turns may well be cheaper, so only this many are counted on, and those by half.
const TURNS_FORESEEN: usize = 8;

/// What a shelf takes with one state.
const SHELF_BYTES: f64 = 100.0;

/// What a state of a shelf takes, in terms of a polynomial.
const STATE_TERMS: u64 = 4;

/// Partial rolls that have as many items left of each heap.
struct Shelf {
    /// The number of what is left of the heaps, but for that of the present turn.
    others: u32,
    left: u64,
    states: Range<usize>,
}

/// The state after each move of a turn. Far fewer moves differ in their state than in their shelf too.
struct Changes {
    /// For each state, the place of its move for a count of 0, whether or not it has that one.
    starts: Vec<usize>,
    /// For each state, how many of the turn's cards are left for it.
    copies: Vec<u64>,
    next: Vec<u32>,
}

pub(super) struct Rolls<'a, W> {
    /// How many items are left of each heap.
    lefts: Tuples,
    shelves: Vec<Shelf>,
    /// Shelf by shelf, each with its weight.
    pub(super) states: Vec<(u32, W)>,
    /// The weight of the last turn's face, and with that the ways for each count among so many.
    ways: (W, FxHashMap<u64, Vec<W>>),
    pub(super) moves: f64,
    budget: Budget<'a>,
    ctx: &'a Context,
}

impl Turn {
    /// How many of the items that are left can show its faces.
    fn counts(&self, left: u64, copies: u64) -> Range<u64> {
        left.saturating_sub(self.later_copies)..left.min(copies) + 1
    }
}

impl<'a, W: Weight> Rolls<'a, W> {
    pub(super) fn new(items: &[u64], budget: Budget<'a>, ctx: &'a Context) -> Self {
        let (mut lefts, ways): (Tuples, _) = Default::default();
        let others = lefts.number_of(&items.iter().map(|&it| it as i64).collect::<Vec<_>>());
        let shelves = vec![Shelf { others, left: 0, states: 0..1 }];
        Self { lefts, shelves, states: vec![(0, W::one())], ways, moves: 0.0, budget, ctx }
    }

    /// `last` is the heap of the turn before.
    pub(super) fn turn(
        &mut self,
        (time, turn): (usize, &Turn),
        last: usize,
        taken: Option<Node>,
        machine: &mut Machine,
    ) -> Result<()> {
        self.regroup(turn, last)?;
        let counts = |shelf: &Shelf| turn.counts(shelf.left, turn.copies);
        let moves = |shelf| counts(shelf).end.saturating_sub(counts(shelf).start) as f64;
        let shelves = self.shelves.iter().map(moves).fold(0.0, f64::max);
        let moves: f64 = self.shelves.iter().map(|it| moves(it) * it.states.len() as f64).sum();
        let turns = 1.0 + turn.later_turns.saturating_sub(1).min(TURNS_FORESEEN) as f64 / 2.0;
        self.ctx.admit(Cost::new(MOVE_NANOSECONDS * moves * turns, SHELF_BYTES * shelves))?;
        self.moves += moves;

        let copies = (0..machine.states() as u32)
            .map(|state| turn.copies - taken.map_or(0, |it| machine.value(it, state) as u64));
        let mut changes =
            Changes { copies: copies.collect(), starts: Vec::new(), next: Vec::new() };
        let _memory = self.ctx.reserve(32 * changes.copies.len() as u64)?;
        machine.begin(time)?;
        let _memory = self.find_changes(turn, &mut changes, machine)?;
        self.carry(turn, &changes, taken.is_some(), machine.states())
    }

    /// Sorts the shelves by what they have left of the other heaps, and then of this turn's.
    fn regroup(&mut self, turn: &Turn, last: usize) -> Result<()> {
        let (mut lefts, mut left) = (Tuples::default(), Vec::new());
        for shelf in &mut self.shelves {
            left.clear();
            left.extend_from_slice(self.lefts.get(shelf.others));
            left[last] += shelf.left as i64;
            let heaps = turn.joins.iter().chain([&turn.heap]);
            shelf.left = heaps.map(|&heap| std::mem::take(&mut left[heap]) as u64).sum();
            shelf.others = lefts.number_of(&left);
            self.budget.scalars(2 + left.len() as u64 / 4)?;
        }
        self.budget.release(self.lefts.bytes() / 8);
        self.budget.hold(lefts.bytes() / 8)?;
        self.lefts = lefts;
        self.shelves.sort_by_key(|shelf| (shelf.others, shelf.left));
        Ok(())
    }

    /// Only moves that some roll makes are worked out, since the step of a scan may fail on others.
    fn find_changes(
        &mut self,
        turn: &Turn,
        changes: &mut Changes,
        machine: &mut Machine,
    ) -> Result<[Reservation; 2]> {
        let each_state = || {
            self.shelves.iter().flat_map(|shelf| {
                self.states[shelf.states.clone()].iter().map(|&(state, _)| {
                    (state as usize, turn.counts(shelf.left, changes.copies[state as usize]))
                })
            })
        };
        let mut spans = vec![(u64::MAX, 0); changes.copies.len()];
        for (state, counts) in each_state().filter(|it| !it.1.is_empty()) {
            spans[state] = (spans[state].0.min(counts.start), spans[state].1.max(counts.end));
        }
        let mut all = 0u64;
        let starts = spans.iter().map(|&(least, end)| {
            let start = all.wrapping_sub(least) as usize;
            all = all.saturating_add(end.saturating_sub(least));
            start
        });
        let starts: Vec<_> = starts.collect();
        let has_gaps = turn.later_copies < turn.items;
        let (mut is_made, marks) = self.ctx.allocate_filled(all, !has_gaps)?;
        for (state, counts) in each_state().take_while(|_| has_gaps).filter(|it| !it.1.is_empty()) {
            let first = starts[state].wrapping_add(counts.start as usize);
            is_made[first..][..(counts.end - counts.start) as usize].fill(true);
        }
        let (mut next, memory) = self.ctx.allocate(all)?;
        let (mut batch, size, mut made) = (Vec::new(), machine.batch(), is_made.into_iter());
        for (state, &(least, end)) in (0..).zip(&spans) {
            let mut last_made = least;
            for (count, is_made) in (least..end).zip(&mut made) {
                // A gap is filled with a move that is made.
                last_made = if is_made { count } else { last_made };
                batch.push((state, last_made));
                if batch.len() == size {
                    machine.advance(&batch, &mut next)?;
                    batch.clear();
                }
            }
        }
        if !batch.is_empty() {
            machine.advance(&batch, &mut next)?;
        }
        (changes.starts, changes.next) = (starts, next);
        Ok([marks, memory])
    }

    /// Makes sure of the ways for each count up to `most`, among so many dice or cards.
    fn list_ways(&mut self, among: u64, most: u64) -> Result<()> {
        let (weight, rows) = &mut self.ways;
        let (row, length) = (rows.entry(among).or_default(), most.min(among) + 1);
        if (row.len() as u64) < length {
            self.budget.hold(length - row.len() as u64)?;
            row.clear();
            for ways in binomial_terms(among, weight.clone()).take(length as usize) {
                self.budget.scalars(3)?;
                row.push(ways);
            }
        }
        Ok(())
    }

    fn set_weight(&mut self, weight: &Mass) {
        let weight = match weight {
            Mass::Exact(count) => count.numerator().0.cast(),
            Mass::Float(chance) => chance.cast(),
        };
        if weight != self.ways.0 {
            self.budget.release(self.ways.1.drain().map(|row| row.1.len() as u64).sum());
            self.ways.0 = weight;
        }
    }

    /// Fills each new shelf from all that lead to it, in one array with a place for each state.
    fn carry(
        &mut self,
        turn: &Turn,
        changes: &Changes,
        is_dealt: bool,
        states: usize,
    ) -> Result<()> {
        let (is_dice, shelves) = (turn.copies == u64::MAX, std::mem::take(&mut self.shelves));
        self.set_weight(&turn.weight);
        match (is_dice, turn.later_turns) {
            (true, 0) => {}
            (true, _) => shelves.iter().try_for_each(|it| self.list_ways(it.left, it.left))?,
            _ => changes.copies.iter().try_for_each(|&it| self.list_ways(it, turn.items))?,
        }
        self.budget.hold(states as u64)?;
        let (before, (weight, rows)) = (std::mem::take(&mut self.states), &self.ways);
        let (mut sums, mut reached) = (vec![W::zero(); states], Vec::new());
        for alike in shelves.chunk_by(|a, b| a.others == b.others) {
            let least = alike[0].left.saturating_sub(turn.copies);
            for left in least..=alike[alike.len() - 1].left.min(turn.later_copies) {
                let sources = alike[alike.partition_point(|shelf| shelf.left < left)..].iter();
                for shelf in sources.take_while(|shelf| shelf.left - left <= turn.copies) {
                    self.budget.products(shelf.states.len())?;
                    let count = shelf.left - left;
                    let power = (is_dice && turn.later_turns == 0).then(|| weight.power(count));
                    let ways_among = |among| rows.get(&among)?.get(count as usize);
                    let ways = power
                        .as_ref()
                        .or_else(|| ways_among(if is_dice { shelf.left } else { turn.copies }));
                    for (state, weight) in &before[shelf.states.clone()] {
                        let state = *state as usize;
                        let ways = if is_dealt { ways_among(changes.copies[state]) } else { ways };
                        let Some(ways) = ways else { continue };
                        let next = changes.next[changes.starts[state].wrapping_add(count as usize)];
                        let sum = &mut sums[next as usize];
                        if sum.is_zero() {
                            reached.push(next);
                        }
                        sum.add_product(weight, ways);
                    }
                }
                if !reached.is_empty() {
                    self.budget.hold(STATE_TERMS * (1 + reached.len() as u64))?;
                    let start = self.states.len();
                    let sum = |state: u32| (state, std::mem::take(&mut sums[state as usize]));
                    self.states.extend(reached.drain(..).map(sum));
                    let states = start..self.states.len();
                    self.shelves.push(Shelf { others: alike[0].others, left, states });
                }
            }
        }
        self.budget.release(STATE_TERMS * (shelves.len() + before.len()) as u64 + states as u64);
        Ok(())
    }
}
