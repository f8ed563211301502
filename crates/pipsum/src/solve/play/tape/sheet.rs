//! The outer states of a game, each with its tape and its mean.
//!
//! All that the first state leads to is found first. The states are then solved in layers, from the
//! end of the game, so that those of one layer can share lanes and threads.

use std::ops::Range;

use super::library::{Library, Shape};
use super::replay::{self, LANES, Replay};
use super::rounding::Rounding;
use super::trace::{Snag, Trace};
use crate::context::{Context, Cost, Reservation};
use crate::error::Result;
use crate::model::Datum;
use crate::solve::play::machine::Machine;
use crate::solve::tuples::Tuples;

/// States are searched this many at a time, and handed to a thread so many at a time.
const ROUND: usize = 4096;
const JOB: usize = 16 * LANES;

/// Tracing may do this much work, and so much more for each state that the tapes serve.
const FIRST_BUDGET: u64 = 30_000_000;
const BUDGET_PER_STATE: u64 = 1000;

/// Tapes that stand for fewer states than this, on average, gain too little on the machine.
const LEAST_SHARED: u64 = 16;

/// Whether tapes suit the game is checked at this many states, and at each fourfold after.
const FIRST_CHECK: usize = 256;

/// A call that a state comes to, and the state that is called.
#[derive(Clone, Copy)]
struct Edge {
    call: u32,
    to: u32,
}

/// The edges of each of some states, and one after another the states that they lead to and are new.
type Found = (Vec<Box<[Edge]>>, Vec<i64>);

const NEW: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Sheet {
    pub(super) library: Library,
    /// Each is the number of its tape, then the inputs of that.
    states: Tuples,
    /// By state, for those that are solved, its mean and its mean square.
    moments: Vec<[f64; 2]>,
    pub(super) has_squares: bool,
    pub(super) rounding: Rounding,
    /// How many states of the machine all these stand for.
    pub(super) inner_states: u64,
}

impl std::fmt::Debug for Sheet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a sheet of {} states", self.len())
    }
}

/// The states that are not solved yet, with the edges of those that have been searched.
pub(super) struct Search {
    first: usize,
    edges: Vec<Box<[Edge]>>,
    layers: Vec<Vec<u32>>,
    /// About how long replaying them all takes.
    nanoseconds: f64,
    memory: Reservation,
}

impl Sheet {
    pub(super) fn new(library: Library, has_squares: bool) -> Self {
        Self { library, has_squares, ..Self::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.states.len()
    }

    fn tape_of(&self, state: u32) -> u32 {
        self.states.get(state)[0] as u32
    }

    /// Finds all that a rule leads to with these arguments, starting again whenever one turns out
    /// not to be carried. It fails once the inner states, at `bytes` each, would not fit in memory.
    pub(super) fn search(
        &mut self,
        rule: u32,
        arguments: &[Datum],
        bytes: f64,
        machine: &mut Machine,
    ) -> Trace<Search> {
        self.library.budget = FIRST_BUDGET;
        loop {
            let tape =
                self.library.number_of(rule, arguments.iter().cloned().map(Shape::Fixed).collect());
            // The second word makes it new, even if the same has been asked before.
            let first = self.states.number_of(&[tape.into(), self.len() as i64]);
            match self.search_from(first as usize, bytes, machine) {
                Err(Snag::Unfit(1.., _)) => {
                    *self = Self::new(std::mem::take(&mut self.library), self.has_squares)
                }
                result => return result,
            }
        }
    }

    fn search_from(&mut self, first: usize, bytes: f64, machine: &mut Machine) -> Trace<Search> {
        let (ctx, mut next_check) = (machine.solver.engine.ctx, FIRST_CHECK);
        let least_shared = LEAST_SHARED.min(machine.solver.engine.tuning.many_states);
        let (edges, layers, memory) = (Vec::new(), Vec::new(), ctx.reserve(0)?);
        let mut search = Search { first, edges, layers, nanoseconds: 0.0, memory };
        loop {
            let start = first + search.edges.len();
            let round = start as u32..self.len().min(start + ROUND) as u32;
            if round.is_empty() || search.edges.len() >= next_check {
                next_check *= 4;
                if self.inner_states < least_shared * start as u64 {
                    return Err(Snag::Unfit(0, "its inner loops are short"));
                }
                let layers = search.in_layers(ctx).map_err(stopped)?;
                search.layers = layers.ok_or(Snag::Unfit(0, "play can come back to a state"))?;
            }
            if round.is_empty() {
                return Ok(search);
            }
            for state in round.clone() {
                self.library.trace(self.tape_of(state), machine)?;
                self.library.budget += BUDGET_PER_STATE;
                let tape = self.library.tape(self.tape_of(state));
                self.inner_states += tape.states;
                search.nanoseconds += self.work(tape.size) as f64 / LANES as f64;
            }
            ctx.admit(Cost::new(0.0, bytes * self.inner_states as f64)).map_err(stopped)?;
            if !self.search_round(round, &mut search, ctx).map_err(stopped)? {
                return Err(Snag::Unfit(
                    0,
                    "a state meets a fault, or has a number that is too large",
                ));
            }
        }
    }

    /// About the nanoseconds that one replay of a tape of this size takes.
    fn work(&self, size: u64) -> u64 {
        size * if self.has_squares { 6 } else { 3 }
    }

    /// Jobs of states that share a tape.
    fn jobs<'l>(&self, states: &'l mut [u32]) -> Vec<&'l [u32]> {
        states.sort_by_cached_key(|&state| self.tape_of(state));
        let runs = states.chunk_by(|&a, &b| self.tape_of(a) == self.tape_of(b));
        runs.flat_map(|run| run.chunks(JOB)).collect()
    }

    fn load(&self, batch: &[u32], replay: &mut Replay) {
        let states: Vec<_> = batch.iter().map(|&state| self.states.get(state)).collect();
        replay::load(self.library.tape(self.tape_of(batch[0])), &states, &mut replay.cells);
    }

    /// Gives whether all these states are free of faults.
    fn search_round(
        &mut self,
        round: Range<u32>,
        search: &mut Search,
        ctx: &Context,
    ) -> Result<bool> {
        let (mut states, before) = (round.collect::<Vec<_>>(), self.states.bytes());
        let (jobs, mut bytes) = (self.jobs(&mut states), 0);
        let found = ctx.par_map(jobs.clone(), |job| self.edges_of(job, ctx))?;
        search.edges.resize(
            search.edges.len() + jobs.iter().map(|job| job.len()).sum::<usize>(),
            Box::default(),
        );
        for (job, found) in jobs.into_iter().zip(found) {
            let Some((edges, new)) = found else { return Ok(false) };
            let (mut new, tape) = (&new[..], self.library.tape(self.tape_of(job[0])));
            for (&state, mut edges) in job.iter().zip(edges) {
                for edge in edges.iter_mut().filter(|edge| edge.to == NEW) {
                    let length = 1 + tape.calls[edge.call as usize].inputs.len();
                    edge.to =
                        self.states.number_of(new.split_off(..length).expect("it was listed"));
                }
                bytes += 80 + size_of_val(&edges[..]) as u64;
                search.edges[state as usize - search.first] = edges;
            }
        }
        // The list of states doubles as it grows.
        search.memory.grow(bytes + 2 * (self.states.bytes() - before))?;
        Ok(true)
    }

    fn edges_of(&self, job: &[u32], ctx: &Context) -> Result<Option<Found>> {
        let (tape, mut replay) = (self.library.tape(self.tape_of(job[0])), Replay::default());
        let (mut all, mut new, mut edges) = (Vec::new(), Vec::new(), Vec::new());
        for batch in job.chunks(LANES) {
            self.load(batch, &mut replay);
            let Some(reached) = replay::calls_reached(tape, &replay.cells) else { return Ok(None) };
            for lane in 0..batch.len() {
                for (call, _) in (0..).zip(&reached).filter(|(_, lanes)| *lanes >> lane & 1 == 1) {
                    let (called, start) = (&tape.calls[call as usize], new.len());
                    new.push(called.tape.into());
                    new.extend(
                        called
                            .inputs
                            .iter()
                            .map(|&cell| i64::from(replay.cells[cell as usize][lane] as i32)),
                    );
                    let known = self.states.find(&new[start..]).inspect(|_| new.truncate(start));
                    edges.push(Edge { call, to: known.unwrap_or(NEW) });
                }
                ctx.tick(tape.size / LANES as u64 + 50 * edges.len() as u64)?;
                all.push(edges.drain(..).collect());
            }
        }
        Ok(Some((all, new)))
    }

    /// Solves the states that were found. Gives the moments of the first, then of each of its options.
    pub(super) fn solve(&mut self, mut search: Search, ctx: &Context) -> Result<Vec<[f64; 2]>> {
        ctx.admit(Cost::new(search.nanoseconds, 0.0))?;
        self.moments.resize(self.len(), [0.0; 2]);
        for mut layer in std::mem::take(&mut search.layers) {
            let (jobs, mut rounding) = (self.jobs(&mut layer), Rounding::default());
            let solved = ctx.par_map(jobs.clone(), |job| {
                self.replay(job, &search, &mut Replay::default(), ctx)
            })?;
            for (job, (moments, own)) in jobs.into_iter().zip(solved) {
                job.iter().zip(moments).for_each(|(&state, it)| self.moments[state as usize] = it);
                rounding = rounding.beside(own);
            }
            self.rounding = self.rounding.then(rounding);
        }
        let (first, mut replay) = (search.first as u32, Replay::default());
        let mut moments = self.replay(&[first], &search, &mut replay, ctx)?.0;
        // No other state starts as the first does, so its tape is not kept.
        let number = self.tape_of(first) as usize;
        let options = self.library.tapes[number].take().map_or(Vec::new(), |tape| tape.options);
        moments.extend(options.into_iter().map(|option| [replay.means[option as usize][0], 0.0]));
        Ok(moments)
    }

    fn replay(
        &self,
        job: &[u32],
        search: &Search,
        replay: &mut Replay,
        ctx: &Context,
    ) -> Result<(Vec<[f64; 2]>, Rounding)> {
        let tape = self.library.tape(self.tape_of(job[0]));
        let (mut moments, mut rounding) = (Vec::with_capacity(job.len()), Rounding::of(tape));
        replay.means.reserve(tape.steps.len());
        for batch in job.chunks(LANES) {
            ctx.tick(self.work(tape.size))?;
            self.load(batch, replay);
            let mut called = [(); 2].map(|()| vec![[0.0; LANES]; tape.calls.len()]);
            for (lane, &state) in batch.iter().enumerate() {
                for &Edge { call, to } in &search.edges[state as usize - search.first] {
                    [called[0][call as usize][lane], called[1][call as usize][lane]] =
                        self.moments[to as usize];
                }
            }
            replay::find_means(tape, &called[0], replay);
            rounding.meet_means(replay::span(tape, &replay.means));
            if self.has_squares {
                replay::find_squares(tape, &called[1], self.rounding.cancelling(), replay);
                rounding.meet_square(replay::span(tape, &replay.squares)[1]);
            }
            let result = |all: &[replay::Lanes], lane: usize| {
                all.get(tape.result as usize).map_or(0.0, |it| it[lane])
            };
            moments.extend(
                (0..batch.len())
                    .map(|lane| [result(&replay.means, lane), result(&replay.squares, lane)]),
            );
        }
        Ok((moments, rounding))
    }
}

/// A limit that the search meets is the game's own: the machine would need far more.
fn stopped(error: crate::error::Error) -> Snag {
    Snag::Stopped(error)
}

impl Search {
    /// The states that have been searched, each in a later layer than all that it calls. `None` if
    /// there is a cycle.
    fn in_layers(&self, ctx: &Context) -> Result<Option<Vec<Vec<u32>>>> {
        const ON_PATH: u32 = u32::MAX;
        // One more than the layer of each, or 0 before its visit.
        let (mut heights, mut layers) = (vec![0; self.edges.len()], Vec::<Vec<u32>>::new());
        let (mut path, mut meter) = (vec![(0, 0, 0)], ctx.meter());
        heights[0] = ON_PATH;
        while let Some((state, next, highest)) = path.last_mut() {
            let Some(edge) = self.edges[*state].get(*next) else {
                meter.tick(5 * *next as u64)?;
                layers.resize(layers.len().max(*highest as usize + 1), Vec::new());
                layers[*highest as usize].push((self.first + *state) as u32);
                heights[*state] = *highest + 1;
                path.pop();
                continue;
            };
            let to = (edge.to as usize).wrapping_sub(self.first);
            match heights.get(to).copied() {
                Some(ON_PATH) => return Ok(None),
                Some(0) => {
                    heights[to] = ON_PATH;
                    path.push((to, 0, 0));
                }
                height => (*next, *highest) = (*next + 1, height.unwrap_or(0).max(*highest)),
            }
        }
        Ok(Some(layers))
    }
}
