//! Graphs whose moves are all plain.

use dashu_int::UBig;

use super::*;
use crate::error::ErrorKind;
use crate::number::Float;

fn other(index: u32) -> Next {
    Next::End(Ending::Other(index))
}

fn chance_of(solution: &Solution, ending: &Ending) -> Mass {
    Mass::total(solution.parts.iter().filter(|part| part.1 == *ending).map(|part| &part.0))
}

fn true_chance(states: &[State], ending: &Ending) -> RBig {
    let is_it = |next: &Next| matches!(next, Next::End(own) if own == ending);
    gauss(states, 0, |next| (u8::from(is_it(next)).into(), RBig::ONE)).swap_remove(0)
}

fn check(states: &[State]) {
    let ctx = Context::new();
    let [exact, rounded] =
        [Precision::Exact, Precision::Float].map(|kind| solution(states, engine(&ctx, kind)));
    assert!(Mass::total(exact.parts.iter().map(|part| &part.0)).is_one());
    assert!(rounded.parts.iter().all(|part| !part.0.is_exact()));
    for ending in [0, 1].map(Ending::Other) {
        let truth = true_chance(states, &ending);
        assert_eq!(chance_of(&exact, &ending).to_ratio(), truth, "{states:?}");
        assert_close(&chance_of(&rounded, &ending).to_ratio(), &truth);
    }
}

#[test]
fn random_graphs_agree_with_gaussian_elimination() {
    let (ctx, mut counts) = (Context::new(), [0; 2]);
    for (seed, mut random) in seeded(400) {
        let count = random.random_range(1..=14);
        let next = |random: &mut ChaCha8Rng| match random.random_ratio(1, 6) {
            true => other(random.random_range(0..3)),
            false => to(random.random_range(0..count)),
        };
        let states: Vec<_> = (0..count).map(|_| random_moves(&mut random, next)).collect();
        let ends = always_ends(&states, 0);
        counts[usize::from(ends)] += 1;
        match solve(&states, engine(&ctx, Precision::Auto)) {
            Solved::Result(_) if ends => check(&states),
            Solved::NeverEnds(state) => {
                let state = state as usize;
                assert!(reachable(&states, 0).contains(&state) && !can_end(&states, state));
            }
            other => panic!("seed {seed}: {other:?}"),
        }
    }
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
}

#[test]
fn a_grid_with_many_hubs_agrees_with_gaussian_elimination() {
    const SIDE: i32 = 7;
    let state = |at: i32| {
        weighted([(1, 1, 0), (2, -1, 0), (3, 0, 1), (1, 0, -1)].map(|(weight, right, up)| {
            match (at % SIDE + right, at / SIDE + up) {
                (x @ 0..SIDE, y @ 0..SIDE) => (weight, to((y * SIDE + x) as u32)),
                _ => (weight, other(u32::from(up == 1))),
            }
        }))
    };
    check(&(0..SIDE * SIDE).map(state).collect::<Vec<_>>());
}

#[test]
fn a_pivot_that_the_first_prime_divides_is_solved_with_the_next() {
    let prime = (1 << 62) - 57;
    let state = |own, next| weighted([(1, to(own)), (1, other(own)), (prime - 1, to(next))]);
    check(&[state(0, 1), state(1, 0)]);
}

/// A walk that is pushed back from both ends, and leaves by one of them once in about `2^1500` tries.
#[test]
fn a_very_rare_way_out_keeps_its_digits_in_floats() {
    const HALF: u32 = 1500;
    let side = |first: u32, length: u32, ending: u32| {
        (0..length).map(move |at| {
            let outward = if at + 1 == length { other(ending) } else { to(first + at + 1) };
            weighted([(1, outward), (2, to(if at == 0 { 0 } else { first + at - 1 }))])
        })
    };
    let root = [weighted([(1, to(1)), (1, to(HALF + 1))])];
    let states: Vec<_> =
        root.into_iter().chain(side(1, HALF, 0)).chain(side(HALF + 1, 2 * HALF, 1)).collect();
    // From the first of `n` steps the way out has the chance `1 / (2^(n + 1) - 1)`.
    let odds = |length: u32| (UBig::ONE << (length as usize + 1)) - 1u8;
    let truth = Float::from_ratio(&odds(HALF), &(odds(HALF) + odds(2 * HALF)));
    let ctx = Context::new();
    let ours = chance_of(&solution(&states, engine(&ctx, Precision::Float)), &Ending::Other(1));
    assert!(((ours.to_float() / truth).to_f64() - 1.0).abs() < 1e-15, "{ours:?}");
}

#[test]
fn rounded_masses_give_rounded_chances() {
    let mass = |chance| Mass::Float(Float::new(chance));
    let moves = vec![(mass(1.0), to(0)), (mass(1e-40), other(0)), (mass(3e-40), other(1))];
    let ctx = Context::new();
    let found = solution(&[State::Chance(moves)], engine(&ctx, Precision::Auto));
    assert!(!found.parts[0].0.is_exact());
    assert_close(&chance_of(&found, &Ending::Other(0)).to_ratio(), &fraction("1/4"));
}

#[test]
fn states_that_are_not_described_are_unexplored() {
    let ctx = Context::new();
    let states = [
        weighted([(1, to(0)), (1, to(1)), (2, to(7)), (1, other(0))]),
        weighted([(1, to(0)), (1, to(9))]),
    ];
    let chance = graph_of(&states, &ctx).chance_of_undescribed(&ctx).unwrap();
    assert!((chance.to_f64() - 5.0 / 7.0).abs() < 1e-15);
    let found = solution(&states, engine(&ctx, Precision::Auto));
    assert_eq!(chance_of(&found, &Ending::Unexplored), Mass::of_words(5, 7));
    let stuck = [weighted([(3, to(1)), (1, to(2))]), weighted([(1, to(1))])];
    assert_eq!(graph_of(&stuck, &ctx).chance_of_undescribed(&ctx).unwrap(), Float::new(0.25));
}

#[test]
fn a_long_path_needs_no_stack_and_keeps_to_the_limits() {
    const LENGTH: u32 = 100_000;
    let state = |at| weighted([(999, to(at + 1)), (1, other(0))]);
    let states: Vec<_> = (0..LENGTH).map(state).collect();
    let ctx = Context::new();
    let ours = chance_of(&solution(&states, engine(&ctx, Precision::Auto)), &Ending::Unexplored);
    let truth = Float::new(999.0).pow(LENGTH.into()) / Float::new(1000.0).pow(LENGTH.into());
    assert!(!ours.is_exact() && ((ours.to_float() / truth).to_f64() - 1.0).abs() < 1e-15);

    let failure = |ctx: &Context| {
        graph_of(&states, ctx).solve(engine(ctx, Precision::Float)).unwrap_err().kind()
    };
    assert_eq!(failure(&Context::new().with_memory_limit(6 << 20)), ErrorKind::Limit);
    ctx.cancel();
    assert_eq!(failure(&ctx), ErrorKind::Cancelled);
}

#[test]
fn a_group_that_fills_in_is_iterated_to_the_same_figures() {
    const COUNT: u32 = 260;
    let ctx = Context::new();
    for (seed, mut random) in seeded(2) {
        // Endings, one of them rare; or signs and gains, whose terms cancel.
        let state = |at: u32| {
            let scale = if seed == 0 { 1 } else { [1, -1][random.random_range(0..2)] };
            let mut onward = || (9, through(random.random_range(0..COUNT), scale, seed as i64));
            let ending = end(if at == 7 { 2 } else { i64::from(at % 2) });
            weighted([onward(), onward(), onward(), (9, to((at + 1) % COUNT)), (1, ending)])
        };
        let states: Vec<_> = (0..COUNT).map(state).collect();
        let [exact, rounded] = [Precision::Exact, Precision::Float].map(|precision| {
            let engine = engine(&ctx, precision);
            moments_of(&quantity(solution(&states, engine), engine), engine)
        });
        assert_close(&rounded.mean, &exact.mean);
        assert_close(&rounded.variance, &exact.variance);
    }
}
