//! Runs one tape for several states at once, each in its own lane.

use super::scalars::{self, LARGEST_INPUT, Operation, either, in_lanes};
use super::steps::{BLOCK, Place, Step, Tape};
use crate::chain::TOO_CLOSE_IF_ROUNDED;
use crate::model::End;

pub(super) const LANES: usize = 16;

pub(super) type Lanes = [f64; LANES];

/// A bit for each lane.
pub(super) type Mask = u16;

/// The room that replaying takes.
#[derive(Default)]
pub(super) struct Replay {
    pub(super) cells: Vec<Lanes>,
    /// By step, the mean of its result, and of the square of that.
    pub(super) means: Vec<Lanes>,
    pub(super) squares: Vec<Lanes>,
}

/// Works out the scalars. Each state is its tape's number, then its inputs. Lanes that are left over
/// repeat the last state.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn load(tape: &Tape, states: &[&[i64]], cells: &mut Vec<Lanes>) {
    let input = |place: usize| {
        std::array::from_fn(|lane| states[lane.min(states.len() - 1)][place + 1] as f64)
    };
    scalars::evaluate(&tape.scalars, input, cells);
}

/// For each call, the lanes that come to it. `None` if one comes to a fault, or to an input that is
/// too large.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn calls_reached(tape: &Tape, cells: &[Lanes]) -> Option<Vec<Mask>> {
    let (mut holds, mut too_large) = (vec![0 as Mask; cells.len()], vec![0 as Mask; cells.len()]);
    for ((lanes, holds), too_large) in cells.iter().zip(&mut holds).zip(&mut too_large) {
        for (lane, value) in lanes.iter().enumerate() {
            *holds |= Mask::from(*value != 0.0) << lane;
            *too_large |= Mask::from(value.abs() > LARGEST_INPUT) << lane;
        }
    }
    let (mut reached, mut calls) = (vec![0 as Mask; tape.steps.len()], vec![0; tape.calls.len()]);
    reached[tape.result as usize] = Mask::MAX;
    for (place, step) in tape.steps.iter().enumerate().rev() {
        let lanes = reached[place];
        let mut reach = |part: Place, these: Mask| reached[part as usize] |= lanes & these;
        match step {
            _ if lanes == 0 => {}
            Step::Fault => return None,
            Step::Number(_) | Step::Outcome(_) | Step::Absent(_) => {}
            Step::Call(call) => {
                if tape.calls[*call as usize]
                    .inputs
                    .iter()
                    .any(|&it| too_large[it as usize] & lanes != 0)
                {
                    return None;
                }
                calls[*call as usize] = lanes;
            }
            Step::Affine { result, addend, .. } => {
                [*result, *addend].into_iter().for_each(|it| reach(it, lanes))
            }
            Step::If(test, yes, no) => {
                reach(*yes, holds[*test as usize]);
                reach(*no, !holds[*test as usize]);
            }
            Step::Chance(terms) => {
                terms.iter().for_each(|&(chance, it)| reach(it, holds[chance as usize]))
            }
            Step::Best(_, options) => options.iter().for_each(|&option| reach(option, lanes)),
        }
    }
    Some(calls)
}

#[inline(always)]
fn plus(a: &Lanes, b: &Lanes) -> Lanes {
    in_lanes(Operation::Add, a, b)
}

#[inline(always)]
fn times(a: &Lanes, b: &Lanes) -> Lanes {
    in_lanes(Operation::Multiply, a, b)
}

/// `Σ chance * value`.
#[inline(always)]
fn expected(terms: &[(u32, Place)], cells: &[Lanes], values: &[Lanes]) -> Lanes {
    let mut sum = [0.0; LANES];
    for block in terms.chunks(BLOCK) {
        let mut part = [0.0; LANES];
        for &(chance, place) in block {
            part = plus(&part, &times(&cells[chance as usize], &values[place as usize]));
        }
        sum = plus(&sum, &part);
    }
    sum
}

#[inline(always)]
fn furthest(towards: Operation, from: f64, options: &[Place], means: &[Lanes]) -> Lanes {
    let mut best = [from; LANES];
    for &option in options {
        best = in_lanes(towards, &best, &means[option as usize]);
    }
    best
}

fn worst(end: End) -> f64 {
    if end == End::High { f64::NEG_INFINITY } else { f64::INFINITY }
}

/// The mean of each step, given that of each call.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn find_means(tape: &Tape, called: &[Lanes], replay: &mut Replay) {
    let Replay { cells, means, .. } = replay;
    means.clear();
    for step in &tape.steps {
        let mean = match *step {
            Step::Number(cell) => cells[cell as usize],
            Step::Fault | Step::Outcome(_) => [0.0; LANES],
            Step::Absent(end) => [worst(end); LANES],
            Step::Call(call) => called[call as usize],
            Step::Affine { factor, result, addend } => plus(
                &times(&cells[factor as usize], &means[result as usize]),
                &means[addend as usize],
            ),
            Step::If(test, yes, no) => {
                either(&cells[test as usize], &means[yes as usize], &means[no as usize])
            }
            Step::Chance(ref terms) => expected(terms, cells, means),
            Step::Best(End::High, ref options) => {
                furthest(Operation::Max, worst(End::High), options, means)
            }
            Step::Best(End::Low, ref options) => {
                furthest(Operation::Min, worst(End::Low), options, means)
            }
        };
        means.push(mean);
    }
}

/// How far apart means of this size may be and still count as equal.
#[inline(always)]
pub(super) fn tolerance(mean: f64, cancelling: f64) -> f64 {
    TOO_CLOSE_IF_ROUNDED * if mean.abs() > cancelling { mean.abs() } else { cancelling }
}

/// The mean square of each step, after the means: `E(aX + Y)² = a² EX² + 2a EX EY + EY²`. A choice
/// takes the first of its best options.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn find_squares(tape: &Tape, called: &[Lanes], cancelling: f64, replay: &mut Replay) {
    let Replay { cells, means, squares } = replay;
    squares.clear();
    for (step, own) in tape.steps.iter().zip(means.iter()) {
        let square = match *step {
            Step::Number(_) => times(own, own),
            Step::Fault | Step::Outcome(_) | Step::Absent(_) => [0.0; LANES],
            Step::Call(call) => called[call as usize],
            Step::Affine { factor, result, addend } => {
                let (factor, result, addend) =
                    (&cells[factor as usize], result as usize, addend as usize);
                let both = times(&means[result], &means[addend]);
                let inner = plus(&times(factor, &squares[result]), &plus(&both, &both));
                plus(&times(factor, &inner), &squares[addend])
            }
            Step::If(test, yes, no) => {
                either(&cells[test as usize], &squares[yes as usize], &squares[no as usize])
            }
            Step::Chance(ref terms) => expected(terms, cells, squares),
            Step::Best(_, ref options) => {
                let (mut taken, mut slack) = ([0.0; LANES], [0.0; LANES]);
                for lane in 0..LANES {
                    slack[lane] = tolerance(own[lane], cancelling);
                }
                for &option in options.iter().rev() {
                    let (mean, square) = (&means[option as usize], &squares[option as usize]);
                    for lane in 0..LANES {
                        let (new, old) = (square[lane], taken[lane]);
                        taken[lane] =
                            if (mean[lane] - own[lane]).abs() <= slack[lane] { new } else { old };
                    }
                }
                taken
            }
        };
        squares.push(square);
    }
}

/// The least and the greatest of 0 and the values that are added up.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn span(tape: &Tape, values: &[Lanes]) -> [f64; 2] {
    let (mut low, mut high) = ([0.0; LANES], [0.0; LANES]);
    for &place in &tape.summands {
        low = in_lanes(Operation::Min, &low, &values[place as usize]);
        high = in_lanes(Operation::Max, &high, &values[place as usize]);
    }
    [low.into_iter().fold(0.0, f64::min), high.into_iter().fold(0.0, f64::max)]
}
