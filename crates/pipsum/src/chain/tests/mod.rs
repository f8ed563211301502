//! Seeded random graphs against slow, obvious mathematics.

mod choices;
mod endings;
mod totals;

use dashu_base::Abs;
use dashu_ratio::RBig;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Ending, Graph, Move, OUT, PLAIN, Solution, Solved, StateId};
use crate::context::{Context, Precision};
use crate::model::End;
use crate::number::{Fraction, Mass, Total};
use crate::quantity::{Engine, Moments, Quantity, Tuning, compound, moments};

#[derive(Debug, Clone)]
enum Next {
    End(Ending),
    /// `scale` times the result of the state, plus an independent roll of `addend`.
    State {
        state: StateId,
        scale: Total,
        addend: Quantity,
    },
}

#[derive(Debug, Clone)]
enum State {
    Chance(Vec<(Mass, Next)>),
    Choice(End, Vec<StateId>),
}

fn engine(ctx: &Context, precision: Precision) -> Engine<'_> {
    Engine { ctx, precision, reach: 24, tuning: &Tuning::USUAL }
}

fn seeded(cases: u64) -> impl Iterator<Item = (u64, ChaCha8Rng)> {
    (0..cases).map(|seed| (seed, ChaCha8Rng::seed_from_u64(seed)))
}

fn end(total: i64) -> Next {
    Next::End(Ending::Number(total.into()))
}

fn to(state: StateId) -> Next {
    through(state, 1, 0)
}

fn through(state: StateId, scale: impl Into<Total>, addend: impl Into<Quantity>) -> Next {
    Next::State { state, scale: scale.into(), addend: addend.into() }
}

/// Moves in proportion to their weights.
fn weighted(moves: impl IntoIterator<Item = (u64, Next)>) -> State {
    let moves: Vec<_> = moves.into_iter().collect();
    let whole: u64 = moves.iter().map(|(weight, _)| weight).sum();
    State::Chance(moves.into_iter().map(|(n, next)| (Mass::of_words(n, whole), next)).collect())
}

fn random_moves(random: &mut ChaCha8Rng, mut next: impl FnMut(&mut ChaCha8Rng) -> Next) -> State {
    weighted((0..random.random_range(1..=4)).map(|_| (random.random_range(1..=6), next(random))))
}

impl Graph {
    fn set_moves<'a>(
        &mut self,
        state: u32,
        moves: impl Iterator<Item = (&'a Mass, Next)>,
    ) -> crate::error::Result<()> {
        let mut own = Vec::new();
        for (mass, next) in moves.filter(|(mass, _)| !mass.is_zero()) {
            let (to, scale, ending) = match next {
                Next::End(ending) => (OUT, Total::ZERO, ending),
                Next::State { state, scale, addend } => (state, scale, Ending::Number(addend)),
            };
            own.push(Move { to, mass: self.chance(mass)?, effect: self.effect(scale, ending)? });
        }
        self.describe(state, &own, None)
    }

    fn set_choice(&mut self, state: u32, end: End, options: &[u32]) -> crate::error::Result<()> {
        let option = |&to| Move { to, mass: Self::CERTAIN, effect: PLAIN };
        self.describe(state, &options.iter().map(option).collect::<Vec<_>>(), Some(end))
    }
}

fn graph_of(states: &[State], ctx: &Context) -> Graph {
    let mut graph = Graph::new(ctx).unwrap();
    for (id, state) in states.iter().enumerate().rev() {
        match state {
            State::Chance(moves) => {
                graph.set_moves(id as u32, moves.iter().map(|(mass, next)| (mass, next.clone())))
            }
            State::Choice(end, options) => graph.set_choice(id as u32, *end, options),
        }
        .unwrap();
    }
    graph
}

fn solve(states: &[State], engine: Engine) -> Solved {
    graph_of(states, engine.ctx).solve(engine).unwrap()
}

fn solution(states: &[State], engine: Engine) -> Solution {
    match solve(states, engine) {
        Solved::Result(solution) => solution,
        other => panic!("{other:?} for {states:?}"),
    }
}

fn quantity(solution: Solution, engine: Engine) -> Quantity {
    let part = |(mass, ending)| match ending {
        Ending::Number(number) => (mass, number),
        other => panic!("{other:?}"),
    };
    compound::mixture(engine, solution.parts.into_iter().map(part).collect()).unwrap()
}

fn moments_of(value: &Quantity, engine: Engine) -> Moments {
    moments::of(engine, value).unwrap().unwrap()
}

fn ratio(total: Total) -> RBig {
    Fraction::from(total).to_ratio()
}

fn fraction(text: &str) -> RBig {
    text.parse().unwrap()
}

#[track_caller]
fn assert_close(ours: &RBig, truth: &RBig) {
    let error = (ours - truth).abs() * RBig::from(10u64.pow(13));
    // Totals of both signs can cancel to zero, which has no digits to keep.
    let allowed = if truth.is_zero() { fraction("1/10") } else { truth.clone().abs() };
    assert!(error <= allowed, "{} is not {}", ours.to_f64().value(), truth.to_f64().value());
}

fn targets(state: &State) -> Vec<Option<usize>> {
    let target = |(_, next): &(Mass, Next)| match next {
        Next::State { state, .. } => Some(*state as usize),
        Next::End(_) => None,
    };
    match state {
        State::Chance(moves) => moves.iter().map(target).collect(),
        State::Choice(_, options) => options.iter().map(|&to| Some(to as usize)).collect(),
    }
}

fn reachable(states: &[State], from: usize) -> Vec<usize> {
    let (mut found, mut next) = (vec![from], 0);
    while let Some(&state) = found.get(next) {
        for target in targets(&states[state]).into_iter().flatten() {
            if !found.contains(&target) {
                found.push(target);
            }
        }
        next += 1;
    }
    found
}

fn can_end(states: &[State], from: usize) -> bool {
    reachable(states, from).into_iter().any(|state| targets(&states[state]).contains(&None))
}

fn always_ends(states: &[State], from: usize) -> bool {
    reachable(states, from).into_iter().all(|state| can_end(states, state))
}

/// Solves `x = Σ p (gain + weight x_t)` for the states that can be reached from one, by dense
/// Gauss-Jordan elimination. `term` gives the gain and the weight of a move.
fn gauss(states: &[State], from: usize, term: impl Fn(&Next) -> (RBig, RBig)) -> Vec<RBig> {
    let count = states.len();
    let mut rows = vec![vec![RBig::ZERO; count + 1]; count];
    (0..count).for_each(|row| rows[row][row] = RBig::ONE);
    for row in reachable(states, from) {
        let State::Chance(moves) = &states[row] else { panic!("a choice is left") };
        for (mass, next) in moves {
            let (gain, weight) = term(next);
            rows[row][count] += gain * mass.to_ratio();
            if let Next::State { state, .. } = next {
                rows[row][*state as usize] -= weight * mass.to_ratio();
            }
        }
    }
    for column in 0..count {
        let found = (column..count).find(|&row| !rows[row][column].is_zero()).unwrap();
        rows.swap(column, found);
        let pivot: Vec<_> = rows[column].iter().map(|x| x / &rows[column][column]).collect();
        for row in rows.iter_mut().filter(|row| !row[column].is_zero()) {
            let factor = row[column].clone();
            row.iter_mut().zip(&pivot).for_each(|(x, y)| *x -= y * &factor);
        }
        rows[column] = pivot;
    }
    rows.into_iter().map(|mut row| row.swap_remove(count)).collect()
}

/// The target, scale and addend of a move; an ending has the scale 0.
fn parts_of(next: &Next) -> (usize, Total, &Quantity) {
    match next {
        Next::State { state, scale, addend } => (*state as usize, *scale, addend),
        Next::End(Ending::Number(number)) => (0, Total::ZERO, number),
        Next::End(other) => panic!("{other:?}"),
    }
}

fn true_means(states: &[State], from: usize, engine: Engine) -> Vec<RBig> {
    gauss(states, from, |next| {
        let (_, scale, addend) = parts_of(next);
        (moments_of(addend, engine).mean, ratio(scale))
    })
}
