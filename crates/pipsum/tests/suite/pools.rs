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

fn exact_mean(text: &str) -> String {
    let moments = Roll::parse(text).unwrap().moments(Precision::Exact, &Context::new());
    moments.unwrap_or_else(|error| panic!("{text}: {error}")).0.fraction().unwrap().to_string()
}

/// Listing the first hand of any of these would pass the limit on memory.
#[test]
fn a_later_draw_is_part_of_the_same_deal() {
    let start =
        "def deck = {1..40:2}; def rest(held) = without(deck, held); let a = draw(10, deck);";
    let once = |cards| exact_mean(&format!("count(unique(draw({cards}, {{1..40:2}})))"));
    for (text, expected) in [
        ("count(unique(a + draw(5, rest(a))))", once(15)),
        ("let b = draw(3, rest(a)); count(unique(draw(2, rest(a + b)) + a + b))", once(15)),
        (
            "let b = draw(3, rest(a)); let c = draw(4, without(rest(a), b)); count(unique(c))",
            once(4),
        ),
        ("let b = draw(6, rest(a)); count(a == 1) + count(b == 1)", "2/5".into()),
        // Each of 60 pairs of cards holds the two ones with the chance 2/80 * 1/79.
        ("let b = draw(6, rest(a)); count(a == 1) * count(b == 1)", "3/158".into()),
        ("count(a == 1) * count(draw(6, rest(a)) == 1)", "3/158".into()),
    ] {
        assert_eq!(exact_mean(&format!("{start} {text}")), expected, "{text}");
    }
    let dealt =
        "def deck = {1..40:2}; def hand = let a = draw(10, deck); a + draw(5, without(deck, a))";
    assert_eq!(exact_mean(&format!("{dealt}; count(unique(hand))")), once(15));
}

#[test]
fn a_comprehension_may_count_a_pool_once_for_each_item() {
    let by_sets = exact_mean("highest(sets(20d12))");
    assert_eq!(exact_mean("let p = 20d12; highest({count(p == f) for f in {1..12}})"), by_sets);
    let wild = "let p = 12d6; highest({count(p == f) + count(p == 1) for f in {2..6}})";
    let wild_by_sets = "let p = 12d6; count(p == 1) + highest(sets({x for x in p if x > 1}))";
    assert_eq!(exact_mean(wild), exact_mean(wild_by_sets));
}

#[test]
fn a_pool_may_be_read_again_after_it_has_met_another() {
    let fight = "def fight(p) = let q = 9d10; beats(p, q) + highest(q); let p = 9d10;";
    let after = format!("{fight} let w = fight(p); w * count(p >= 8)");
    let before = format!("{fight} let c = count(p >= 8); c * fight(p)");
    assert_eq!(exact_mean(&after), exact_mean(&before));
}

#[test]
fn dice_of_many_sizes_cancel_each_other() {
    let pool = "2d12 + 2d10 + 2d8 + 2d6 + 2d4";
    let left = format!("let g = {pool}; let r = {pool}; count(without(g, r) == 12)");
    assert_eq!(exact_mean(&left), exact_mean("max(0, count(2d12 == 12) - count(2d12 == 12))"));
}

/// A d6 that explodes is 1.2 dice on average, which add up to 4.2.
#[test]
fn a_finite_mean_is_bounded_whatever_is_made_of_an_exploding_pool() {
    for (text, expected) in [
        ("let p = 3d6!; {x + 1 for x in p}", 16.2),
        ("{x * x for x in 2d6!}", 2.4 * 91.0 / 6.0),
        ("{x + 1 for x in 2d6!!}", 10.4),
        ("{d4 for x in d6!! if x > 6}", 2.5 / 6.0),
        ("{if x == 6 then d4 else 0 for x in 2d6!}", 1.0),
        ("{x + y for x in d6! for y in {0, 1}}", 9.6),
        ("{(hits: x >= 5) for x in 3d6!}.hits", 1.2),
        ("let p = 4d6!; count(p >= 5) + count((count(p < 5))d6 >= 5)", 1.6 + 3.2 / 3.0),
        ("count((d6!)d6 >= 5)", 1.4),
        ("count({d6:(d6!)} >= 5)", 1.4),
        ("count({1..d6!})", 4.2),
        ("count((d6!)d{\"hit\", \"miss\"} == \"hit\")", 2.1),
        ("let n = d6!; count(highest({1..3}, n))", 2.5),
        ("((hits: d6!) + (hits: 1, luck: 2)).hits", 5.2),
        ("repeat(d6!, (hits: d2)).hits", 6.3),
    ] {
        check_mean(text, expected);
    }
}

#[test]
fn quotients_of_names_have_their_exact_mean() {
    let text = "let a = d60; let b = d60; a / b + b / a";
    assert_eq!(exact_mean(text), exact_mean("2 * (d60 * (1 / d60))"));
    let pairs = || (1..=60).flat_map(|a| (1..=60).map(move |b| f64::from(a) / f64::from(b)));
    let average = |power| pairs().map(|it| (it + 1.0 / it).powi(power)).sum::<f64>() / 3600.0;
    for precision in [Precision::Exact, Precision::Float] {
        let (_, variance) = Roll::parse(text).unwrap().moments(precision, &Context::new()).unwrap();
        assert!((variance.value() / (average(2) - average(1).powi(2)) - 1.0).abs() < 1e-12);
    }
}

#[test]
fn a_pool_of_text_needs_no_total_unless_one_is_asked_for() {
    let mean = |text: &str| {
        let mean = Roll::parse(text)?.mean(Precision::Exact, &Context::new())?;
        Ok::<_, pipsum::Error>(mean.value())
    };
    let deal =
        r#"def deck = {"a":3, "b":3}; let p = draw(2, deck); let q = draw(2, without(deck, p));"#;
    assert_eq!(mean(&format!(r#"{deal} count(p == "a")"#)).unwrap(), 1.0);
    assert_eq!(mean(r#"let q = 2d{(suit: "a"), (suit: "b")}; d6"#).unwrap(), 3.5);
    assert!(mean(r#"let q = 2d{"a", "b"}; q + 1"#).is_err());
}
