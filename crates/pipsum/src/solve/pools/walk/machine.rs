//! Works out the gates of a turn for many states at once, and numbers the states that come of it.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::numbered::Numbered;
use super::schedule::Schedule;
use crate::context::{Context, Meter, Reservation};
use crate::error::Result;
use crate::model::End;
use crate::solve::pools::circuit::gates::{Bounds, Node, Op};
use crate::solve::tuples::Tuples;

/// The columns of one batch hold about this many numbers, so that they stay in the cache.
const BATCH_WORDS: usize = 1 << 12;

/// Where a state holds a gate: as its distance from `low`, in some bits of one word.
#[derive(Clone, Copy)]
struct Slot {
    node: Node,
    word: usize,
    shift: u32,
    mask: i64,
    low: i64,
}

/// The states between two turns.
#[derive(Default)]
struct States {
    slots: Vec<Slot>,
    tuples: Tuples,
}

impl Slot {
    #[inline(always)]
    fn read(&self, state: &[i64]) -> i64 {
        (state[self.word] >> self.shift & self.mask) + self.low
    }
}

pub(super) struct Machine<'a, 's> {
    schedule: &'a Schedule,
    pub(super) numbered: Numbered<'a, 's>,
    /// The gates that are read, by the turn that works them out.
    agenda: Vec<Vec<Node>>,
    before: States,
    after: States,
    /// The gates of this turn after those in the slots, each with the columns of its inputs.
    steps: Vec<(Node, SmallVec<[usize; 4]>)>,
    /// The column of each of the slots after the turn.
    kept: Vec<usize>,
    columns: Vec<i64>,
    keys: Vec<i64>,
    meter: Meter<'a>,
    memory: Reservation,
    most_held: u64,
}

impl<'a, 's> Machine<'a, 's> {
    pub(super) fn new(
        schedule: &'a Schedule,
        numbered: Numbered<'a, 's>,
        ctx: &'a Context,
    ) -> Result<Self> {
        let mut agenda = vec![Vec::new(); schedule.turns.len()];
        for node in (0..schedule.gates.len()).filter(|&node| schedule.limits[node].is_some()) {
            if !schedule.is_fixed(node) {
                agenda[schedule.due[node]].push(node as Node);
            }
        }
        let (before, mut after, steps, kept, columns, keys): (_, States, _, _, _, _) =
            Default::default();
        after.tuples.number_of(&[]);
        let (meter, memory) = (ctx.meter(), ctx.reserve(0)?);
        Ok(Self {
            schedule,
            numbered,
            agenda,
            before,
            after,
            steps,
            kept,
            columns,
            keys,
            meter,
            memory,
            most_held: 0,
        })
    }

    /// How many states the last turn has left.
    pub(super) fn states(&self) -> usize {
        self.after.tuples.len()
    }

    /// The value of a gate in one of those.
    pub(super) fn value(&self, node: Node, state: u32) -> i64 {
        match self.after.slots.iter().find(|slot| slot.node == node) {
            Some(slot) => slot.read(self.after.tuples.get(state)),
            None => self.schedule.gates.bounds(node).low,
        }
    }

    fn limits(&self, node: Node) -> Bounds {
        self.schedule.limits[node as usize].unwrap_or(self.schedule.gates.bounds(node))
    }

    pub(super) fn begin(&mut self, time: usize) -> Result<()> {
        std::mem::swap(&mut self.before, &mut self.after);
        self.after.tuples.clear();
        self.after.slots.clear();
        self.steps.clear();
        self.kept.clear();
        let mut columns: IndexSet<_, FxBuildHasher> =
            self.before.slots.iter().map(|slot| slot.node).collect();
        for &node in &self.agenda[time] {
            let mut inputs = SmallVec::new();
            for &input in &self.schedule.gates.get(node).inputs {
                let (column, is_constant) = columns.insert_full(input);
                self.steps.extend(is_constant.then(|| (input, SmallVec::new())));
                inputs.push(column);
            }
            columns.insert(node);
            self.steps.push((node, inputs));
        }
        let (mut word, mut shift) = (0, 0);
        for (column, &node) in columns.iter().enumerate() {
            if self.schedule.is_kept(node as usize) && self.schedule.last_read[node as usize] > time
            {
                let Bounds { low, high } = self.limits(node);
                let bits = i64::BITS - (high - low).leading_zeros();
                if shift + bits >= i64::BITS {
                    (word, shift) = (word + 1, 0);
                }
                self.after.slots.push(Slot { node, word, shift, mask: !(-1 << bits), low });
                self.kept.push(column);
                shift += bits;
            }
        }
        self.meter.tick(200 + 30 * columns.len() as u64)
    }

    /// How many moves are best worked out at once.
    pub(super) fn batch(&self) -> usize {
        (BATCH_WORDS / (1 + self.before.slots.len() + self.steps.len())).max(16)
    }

    /// Adds the state that each move leads to. A move is a state, and how many items are shown.
    pub(super) fn advance(&mut self, moves: &[(u32, u64)], next: &mut Vec<u32>) -> Result<()> {
        let (lanes, held) = (moves.len(), self.before.slots.len());
        self.meter.tick((lanes * (12 + held + 2 * self.steps.len())) as u64)?;
        let mut columns = std::mem::take(&mut self.columns);
        columns.resize(columns.len().max(lanes * (held + self.steps.len())), 0);
        let mut lane = 0;
        for alike in moves.chunk_by(|a, b| a.0 == b.0) {
            let state = self.before.tuples.get(alike[0].0);
            for (column, slot) in self.before.slots.iter().enumerate() {
                columns[column * lanes + lane..][..alike.len()].fill(slot.read(state));
            }
            lane += alike.len();
        }
        for (place, (node, inputs)) in self.steps.iter().enumerate() {
            let (known, rest) = columns.split_at_mut((held + place) * lanes);
            let input = |place: usize| &known[inputs[place] * lanes..][..lanes];
            let (op, results) = (&self.schedule.gates.get(*node).op, &mut rest[..lanes]);
            match op {
                Op::Shown(_) => {
                    results.iter_mut().zip(moves).for_each(|(to, it)| *to = it.1 as i64)
                }
                Op::Collect(_) | Op::Rank { .. } | Op::Step(..) => {
                    for (lane, result) in results.iter_mut().enumerate() {
                        let inputs = (0..inputs.len()).map(|place| input(place)[lane]);
                        *result = self.numbered.apply(op, &inputs.collect::<SmallVec<[_; 8]>>())?;
                    }
                }
                _ => {}
            }
            calculate(op, (known, inputs), self.limits(*node), results);
        }
        let words = self.after.slots.last().map_or(1, |slot| slot.word + 1);
        self.keys.clear();
        self.keys.resize(lanes * words, 0);
        for (slot, column) in self.after.slots.iter().zip(&self.kept) {
            let keys = self.keys[slot.word..].iter_mut().step_by(words);
            keys.zip(&columns[column * lanes..][..lanes])
                .for_each(|(key, value)| *key |= (value - slot.low) << slot.shift);
        }
        self.columns = columns;
        next.extend(self.keys.chunks(words).map(|key| self.after.tuples.number_of(key)));
        let held = self.before.tuples.bytes() + self.after.tuples.bytes();
        if held > self.most_held {
            self.memory.grow(2 * held - self.most_held)?;
            self.most_held = 2 * held;
        }
        Ok(())
    }
}

/// Works out a gate of arithmetic from these of the columns, and keeps any gate within its limits.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn calculate(op: &Op, columns: (&[i64], &[usize]), limits: Bounds, results: &mut [i64]) {
    let (lanes, inputs) = (results.len(), columns.1.len());
    let input = |place: usize| &columns.0[columns.1[place] * lanes..][..lanes];
    match *op {
        Op::Fixed(value) => results.fill(value),
        Op::Sum { ref factors, constant, .. } => {
            results.fill(constant);
            for (place, &factor) in factors.iter().enumerate() {
                match factor {
                    1 => update(results, input(place), i64::wrapping_add),
                    _ => {
                        update(results, input(place), |a, b| a.wrapping_add(b.wrapping_mul(factor)))
                    }
                }
            }
        }
        Op::Peak(end) => {
            results.copy_from_slice(input(0));
            for place in 1..inputs {
                match end {
                    End::High => update(results, input(place), i64::max),
                    End::Low => update(results, input(place), i64::min),
                }
            }
        }
        Op::Multiply => {
            results.copy_from_slice(input(0));
            update(results, input(1), i64::wrapping_mul);
        }
        Op::FloorDivide(divisor) => update(results, input(0), |_, it| it.div_euclid(divisor)),
        Op::AtLeast(level) => update(results, input(0), |_, it| (it >= level).into()),
        Op::Equals(level) => update(results, input(0), |_, it| (it == level).into()),
        Op::If => {
            let (test, yes, no) = (input(0), input(1), input(2));
            for (lane, result) in results.iter_mut().enumerate() {
                *result = std::hint::select_unpredictable(test[lane] != 0, yes[lane], no[lane]);
            }
        }
        Op::Shown(_) | Op::Collect(_) | Op::Rank { .. } | Op::Step(..) => {}
    }
    results.iter_mut().for_each(|result| *result = (*result).max(limits.low).min(limits.high));
}

#[inline(always)]
fn update(results: &mut [i64], input: &[i64], change: impl Fn(i64, i64) -> i64) {
    results.iter_mut().zip(input).for_each(|(result, &it)| *result = change(*result, it));
}
