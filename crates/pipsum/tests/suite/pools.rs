//! Pools and names that are only within reach by the engine's shorter ways, against plain counting.

use std::collections::BTreeMap;

use pipsum::{Context, Precision, Roll};

fn mean(text: &str, precision: Precision) -> f64 {
    let roll = Roll::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"));
    let moments = roll.moments(precision, &Context::new());
    moments.unwrap_or_else(|error| panic!("{text}: {error}")).0.value()
}

#[track_caller]
fn check_mean(text: &str, expected: f64) {
    let found = mean(text, Precision::Auto);
    assert!((found - expected).abs() <= 1e-11 * expected.abs(), "{text}: {found}, not {expected}");
}

/// What a turn makes of a sorted pool and a die.
type Turn = fn(&[u32], u32) -> Vec<u32>;

fn with(pool: &[u32], die: u32) -> Vec<u32> {
    let mut pool = [pool, &[die]].concat();
    pool.sort_unstable();
    pool
}

/// The mean total of a d3 that has been through so many turns, each with a d3.
fn mean_after(turns: u32, turn: Turn) -> f64 {
    let mut pools: BTreeMap<_, _> = (1..=3).map(|die| (vec![die], 1.0 / 3.0)).collect();
    for _ in 0..turns {
        for (pool, chance) in std::mem::take(&mut pools) {
            for die in 1..=3 {
                let mut next = turn(&pool, die);
                next.sort_unstable();
                *pools.entry(next).or_default() += chance / 3.0;
            }
        }
    }
    pools.iter().map(|(pool, chance)| f64::from(pool.iter().sum::<u32>()) * chance).sum()
}

#[test]
fn pool_functions_nest_to_any_depth() {
    let turns: [(&str, Turn); 10] = [
        ("lowest(P + d3, 3)", |pool, die| with(pool, die).into_iter().take(3).collect()),
        ("highest(P + d3, 2)", |pool, die| with(pool, die).into_iter().rev().take(2).collect()),
        ("highest(lowest(P + d3 + {3}, 2))", |pool, die| vec![with(pool, die)[1]]),
        ("{nth(P + d3 + {2}, 2)}", |pool, die| vec![with(&with(pool, die), 2)[1]]),
        ("unique(P + d3)", |pool, die| (1..=3).filter(|it| with(pool, die).contains(it)).collect()),
        ("sets(P + d3)", |pool, die| {
            with(pool, die).chunk_by(|a, b| a == b).map(|set| set.len() as u32).collect()
        }),
        ("without({1..3}, P + d3)", |pool, die| {
            (1..=3).filter(|it| !with(pool, die).contains(it)).collect()
        }),
        ("common(P + d3, {1, 3})", |pool, die| {
            [1, 3].into_iter().filter(|it| with(pool, die).contains(it)).collect()
        }),
        ("{4 - x for x in highest(P + d3)}", |pool, die| vec![4 - pool[0].max(die)]),
        ("unique(P)", |pool, _| pool.to_vec()),
    ];
    let work = move || {
        for ((written, turn), count) in turns.iter().flat_map(|it| [(it, 7), (it, 2000)]) {
            let step = written.replace('P', "f(n - 1)");
            let text = format!("def f(n) = if n == 0 then d3 else {step}; total(f({count}))");
            check_mean(&text, mean_after(count, *turn));
        }
        let keep = "def f(n) = if n == 0 then 3d6 else lowest(f(n - 1) + d6, 3); f(8000)";
        check_mean(keep, 3.0);
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}
