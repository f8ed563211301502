//! Counters whose states are merged, against every path of the roller and against other spellings.

use std::collections::BTreeSet;

use super::paths::enumerate;
use super::{RAREST_PATH, check_exactly, setting};
use crate::ask::{Roll, Roller};
use crate::context::{Context, Precision};
use crate::number::Total;
use crate::simulate::{Randomness, Seeded};

/// What becomes of the counter `n`, with `r` for the roll.
const STEPS: &str = "n + 1|n + r|n - r|n + r - 1|n + r - 2|2 * n + 1|r - n|n + (r > 1)|n + 1/2|\
    n + (if r == 1 then 0 else 3)|n + (if r == 1 then -2 else 1)|n + (if n > 4 then 2 else r)|\
    max(n - r, -3)|n + d2|n + 2 * d2 - 3|n - d{0, 3}|n + d{-1, 2}|(n + 3 * r) // 2|n + m|\
    n + (n % 2) + r|n + max(0, r - 2)|if r == 3 then 0 else n + 2";

/// What is read of a counter `N`.
const READINGS: &str = "min(N, 3)|max(N, -2)|N > 4|N <= -3|N == 5|N % 2|N % 3|N % 1|(N // 2) % 2|\
    max(0, 4 - N)|min(3 * N + 1, 8)|max(-2 * N, -5)|N // 3 >= 1|sign(N - 2)|not N|\
    min(max(N, -1), 6) % 4|(if N < 3 then 7 else N % 2)|N > m|min(N, m)|(N in {-1, 2, 5})|(N not in {1..3})";

#[test]
fn random_counters_agree_with_the_roller() {
    let mut random = Seeded::new(setting("PIPSUM_SEED", 1));
    let mut pick = |options: &'static str| {
        let all: Vec<_> = options.split('|').collect();
        all[random.below(all.len() as u64).unwrap() as usize]
    };
    for _ in 0..setting("PIPSUM_GAMES", 150) {
        let (own, other) = (pick(READINGS).replace('N', "n"), pick(READINGS).replace('N', "m"));
        let (step, second, start) = (pick(STEPS), pick("m|m + 1|m - r|n"), pick("0|1|-7|9"));
        let text = format!(
            "def go(left, n, m) = if left == 0 then 100 * ({own}) + ({other}) \
             else let r = d3; go(left - 1, {step}, {second}); go(4, {start}, 0)"
        );
        let roll = Roll::parse(&text).unwrap_or_else(|error| panic!("{text}: {error}"));
        let table = roll.table(Precision::Exact, &Context::new()).unwrap();
        let checked = check_exactly(&roll, &enumerate(&roll, RAREST_PATH).unwrap(), &table);
        checked.unwrap_or_else(|fault| panic!("{text}: {fault}"));
    }
}

fn exact_mean(text: &str) -> String {
    let mean = Roll::parse(text).and_then(|roll| roll.mean(Precision::Exact, &Context::new()));
    mean.unwrap_or_else(|error| panic!("{text}: {error}")).fraction().unwrap().to_string()
}

#[test]
fn an_endless_count_may_be_read_at_the_end_or_outside() {
    let next = "if d2 == 1 then 0 else run + 1";
    for gain in ["1", "d3", "d4!", "count(2d6 >= 4)"] {
        for reading in ["min(N, 10)", "N <= 7", "max(0, 20 - 2 * N)"] {
            let (inside, outside) = (reading.replace('N', "n"), reading.replace('N', "go(0)"));
            let carried = format!(
                "def go(run, n) = if run == 3 then {inside} else go({next}, n + {gain}); go(0, 0)"
            );
            let added =
                format!("def go(run) = if run == 3 then 0 else {gain} + go({next}); {outside}");
            assert_eq!(exact_mean(&carried), exact_mean(&added), "{carried}");
        }
    }
}

#[test]
fn an_endless_count_may_be_read_by_its_remainder_or_among_numbers() {
    assert_eq!(exact_mean("def go(n) = if d6 == 6 then n % 2 else go(n + 1); go(1)"), "6/11");
    let among = "def go(n) = if d2 == 1 then n in {2, 5} else best(go(n + 1), go(n + 3)); go(0)";
    assert_eq!(exact_mean(among), "3/16");
    let choosing = |end: &str, next: &str| {
        exact_mean(&format!(
            "def go(n) = if d6 == 6 then {end} else best(go({next}), chance(1/2)); go(1)"
        ))
    };
    assert_eq!(choosing("n % 2", "n + 1"), choosing("n", "1 - n"));
}

#[test]
fn a_named_exploding_roll_is_read_only_as_far_as_it_matters() {
    let fight =
        |blow: &str| exact_mean(&format!("def go(hp) = if hp <= 0 then 0 else {blow}; go(3)"));
    assert_eq!(fight("let r = d6!; 1 + go(hp - min(floor(r / 4), 2))"), "817/162");
    assert_eq!(fight("let r = d6!; 1 + go(hp - min(ceil((r - 3) / 4), 2))"), "817/162");
    assert_eq!(fight("let a = (hurt: d6!); 1 + go(hp - (a.hurt >= 4))"), "6");
    let wild = "let a = (own: d8!, wild: d6!); 1 + go(hp - (max(a.own, a.wild) >= 4))";
    assert_eq!(fight(wild), "48/13");
}

#[test]
fn exploding_rolls_that_are_named_in_turn_stay_independent() {
    let text = "def hit = d6!; def f = let a = hit; if a < 7 then f else let b = hit; \
        if b < 7 then f else a + b; f";
    let moments = |text| Roll::parse(text)?.moments(Precision::Exact, &Context::new());
    let [found, expected] = [text, "12 + 2d6!"].map(|it| moments(it).unwrap());
    assert_eq!(found.0.fraction(), expected.0.fraction());
    assert_eq!(found.1.fraction(), expected.1.fraction());
}

#[test]
fn opposed_exploding_rolls_leave_a_process_its_mean() {
    let mean = |text: &str| {
        let mean = Roll::parse(text).unwrap().mean(Precision::Auto, &Context::new());
        mean.unwrap_or_else(|error| panic!("{text}: {error}")).value()
    };
    let wins = mean("d6! > d8!");
    for (text, expected) in [
        ("def f = if d6! > d8! then 1 else 1 + f; f", 1.0 / wins),
        (
            "def f(h) = if h == 0 then 0 else let a = d6!; let b = d8!; 1 + f(h - (a > b)); f(3)",
            3.0 / wins,
        ),
        ("def f(h) = if h <= 0 then 0 else 1 + f(h - max(0, d6! - d8!)); f(1)", 1.0 / wins),
        (
            "def f(n) = if n == 0 then 0 else if d6! > d8! then 2 + f(n - 1) else f(n - 1); f(4)",
            8.0 * wins,
        ),
        (
            "def f(n) = if n == 0 then 0 else if d6! > d8! then best(2, 1) + f(n - 1) else f(n - 1); f(4)",
            8.0 * wins,
        ),
    ] {
        assert!((mean(text) - expected).abs() < 1e-10, "{text}");
    }
}

#[test]
fn whatever_is_added_of_an_exploding_roll_leaves_a_process_its_mean() {
    let mean = |text: &str| {
        let mean = Roll::parse(text).unwrap().mean(Precision::Auto, &Context::new());
        mean.unwrap_or_else(|error| panic!("{text}: {error}")).value()
    };
    for roll in
        ["let r = d6!", "let r = d6! - d8!", "let p = 2d6!; let r = count(p >= 5) - count(p == 1)"]
    {
        for gain in ["r", "r // 2", "abs(r - 3)", "(if r > 3 then r else 1)"] {
            let each = mean(&format!("{roll}; if r == 1 then 0 else {gain}"));
            let goes_on = mean(&format!("{roll}; r != 1"));
            let text = format!(
                "def f(n) = if n == 0 then 0 else {roll}; if r == 1 then 0 else {gain} + f(n - 1); f(2)"
            );
            assert!((mean(&text) - each * (1.0 + goes_on)).abs() < 1e-10, "{text}");
        }
    }
}

#[test]
fn what_is_made_of_an_endless_piece_is_added_whole() {
    let moments = |text: &str| {
        let moments = Roll::parse(text).unwrap().moments(Precision::Auto, &Context::new());
        moments.unwrap_or_else(|error| panic!("{text}: {error}"))
    };
    let process = |gain| format!("def f = let r = d6!; if r <= 2 then 0 else {gain} + f; f");
    assert_eq!(moments(&process("(r)d4")).0.fraction().unwrap().to_string(), "111/4");
    for gain in ["(r)d4", "r + r", "r ^ 2", "count((r)d6 >= 5)"] {
        let (mean, variance) = moments(&process(gain));
        let step = moments(&format!("let r = d6!; {gain} given r > 2"));
        // The number of steps has the mean 2 and the variance 6.
        let expected = 2.0 * step.1.value() + 6.0 * step.0.value().powi(2);
        assert!((mean.value() / step.0.value() - 2.0).abs() < 1e-12, "{gain}");
        assert!((variance.value() / expected - 1.0).abs() < 1e-12, "{gain}");
    }
}

#[test]
fn two_rolls_that_one_exploding_roll_counts_are_neither_one_nor_independent() {
    let variance = |text: &str| {
        Roll::parse(text).unwrap().moments(Precision::Auto, &Context::new()).unwrap().1.value()
    };
    let step = "let r = d6!; if r <= 2 then 0 else (r)d4 + (r)d4";
    let process = format!("def f(n) = if n == 0 then 0 else {step} + f(n - 1); f(1)");
    assert!((variance(&process) / variance(step) - 1.0).abs() < 1e-12);
}

#[test]
fn a_choice_may_read_a_win_through_text() {
    let defs = "def result(n) = if win(n) then \"win\" else \"loss\"; def win(n) =";
    let duel = "best(chance(1/2), d6 == 6 or result(n) == \"loss\"); win(1)";
    assert_eq!(exact_mean(&format!("{defs} {duel}")), "6/11");
}

#[test]
fn a_choice_that_needs_all_of_a_result_is_deep_or_names_its_cycle() {
    let deep = "def go(n) = if n == 0 then d2 else best(1, max(go(n - 1), 2)); go(600)";
    assert_eq!(exact_mean(deep), "2");
    let cyclic = "def go(n) = best(1, if d2 == 1 then 3 else max(go(n), d4)); go(1)";
    let error = Roll::parse(cyclic).unwrap().mean(Precision::Auto, &Context::new()).unwrap_err();
    assert!(error.message().contains("lies on a cycle"), "{error}");
}

#[test]
fn a_game_with_an_endless_count_is_played_by_its_best_strategy() {
    // Best play stops only on an odd count past 3, or else comes to 0.
    for (own, n, next, first) in
        [("n", "n", "n + 1", "0"), ("s", "s.n", "(n: s.n + 1, k: s.k)", "(n: 0, k: 1)")]
    {
        let text = format!(
            "def go({own}) = if d8 == 1 then 0 else \
             best(go({next}), if {n} > 3 and {n} % 2 == 1 then 2 else -1); go({first})"
        );
        let (roll, ctx) = (Roll::parse(&text).unwrap(), Context::new());
        let strategy = roll.strategy(&ctx).unwrap();
        let choice = strategy.rows.keys().next().unwrap().0;
        if own == "n" {
            let option = |count: i64| strategy.option(choice, &[Total::from(count).into()]);
            assert_eq!([3, 4, 5, 100, 101].map(option), [0, 0, 1, 0, 1].map(Some));
        }
        let mut roller = Roller::new(0);
        let totals = (0..40).map(|_| roller.roll(&roll, &ctx).unwrap().total().unwrap());
        assert_eq!(BTreeSet::from_iter(totals), [0.into(), 2.into()].into());
    }
}

#[test]
fn a_listed_strategy_has_a_row_for_each_count() {
    let text = "def go(left, n) = if left == 0 then n % 2 else \
        best(go(left - 1, n + 2 * d2), -1); go(3, 0)";
    let (roll, ctx) = (Roll::parse(text).unwrap(), Context::new());
    Roller::new(0).roll(&roll, &ctx).unwrap();
    assert_eq!(roll.choices(&ctx).unwrap()[0].rows().len(), 1 + 2 + 3);
}
