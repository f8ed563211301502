//! Counts without end that only the endings read, against the same games with a last turn.

use super::{check, setting};
use crate::ask::Roll;
use crate::context::{Context, Precision};
use crate::simulate::{Randomness, Seeded};

/// What becomes of the count `n`, with `r` for the roll and `p` for the place.
const STEPS: &str = "n + 1|n + r|n - r|n|0|r|n + p|n + d2|n + r - 2|2 - n|n + 1/2|n + (p == 1)";

/// What an ending makes of it.
const ENDINGS: &str = "n|0|p|n + p|3 * n - r|n * p|n * n|n * d3|max(n - 3, 0)|abs(n)|floor(n / 2)|\
    (if n > 2 then 2 * n else 1)|(let m = n + 1; m * n)|n + 2d6";

/// A third of the turns are the last, so no more than 1e-17 of the games take so many.
const TURNS: u32 = 100;

fn mean(text: &str, precision: Precision) -> crate::Figure {
    let mean = Roll::parse(text).and_then(|roll| roll.mean(precision, &Context::new()));
    mean.unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn exact_mean(text: &str) -> String {
    mean(text, Precision::Exact).fraction().unwrap().to_string()
}

#[test]
fn random_tallies_agree_with_games_that_have_a_last_turn() {
    let mut random = Seeded::new(setting("PIPSUM_SEED", 1));
    let mut pick = |options: &'static str| {
        let all: Vec<_> = options.split('|').collect();
        all[random.below(all.len() as u64).unwrap() as usize]
    };
    for _ in 0..setting("PIPSUM_GAMES", 150) / 5 {
        let (ends, steps) = ([pick(ENDINGS), pick(ENDINGS)], [pick(STEPS), pick(STEPS)]);
        let (next, start) = (pick("(p + r) % 3|min(p + 1, 2)|p"), pick("0|1|-4"));
        let turn = |more: &str| {
            format!(
                "let r = d6; if r == 1 then {} else if r == 6 then {} \
                 else if r == 2 then go(1, {}{more}) else go({next}, {}{more})",
                ends[0], ends[1], steps[0], steps[1]
            )
        };
        let endless = format!("def go(p, n) = {}; go(0, {start})", turn(""));
        let ending = format!(
            "def go(p, n, left) = if left == 0 then 0 else {}; go(0, {start}, {TURNS})",
            turn(", left - 1")
        );
        let [found, expected] = [&endless, &ending].map(|it| mean(it, Precision::Float).value());
        assert!((found - expected).abs() < 1e-9 * expected.abs().max(1.0), "{endless}: {found}");
        check(&Roll::parse(&endless).unwrap()).unwrap_or_else(|fault| panic!("{endless}: {fault}"));
    }
}

#[test]
fn a_bust_may_throw_the_count_away() {
    let turn = "def t(n) = let r = d6; if r == 1 then 0 else if r == 6 then n else t(n + 1)";
    for (roll, expected) in [("t(0)", "1"), ("3 + 2 * t(4)", "9"), ("best(t(0), t(d2), 1)", "7/4")]
    {
        assert_eq!(exact_mean(&format!("{turn}; {roll}")), expected, "{roll}");
    }
    for text in [
        "def t(s) = let r = d6; if r == 1 then 0 else if r == 6 then s.n else t(s + (n: 1)); t(0)",
        "def t(n) = if d3 == 1 then stop(n) else t(n + 1); def stop(n) = n * (d2 - 1); t(0)",
        "def t(n) = if d3 > 1 then on(n) else if d2 == 1 then n else 0; def on(n) = t(n + d1); t(0)",
    ] {
        assert_eq!(exact_mean(text), "1", "{text}");
    }
    let again = "def t(n) = let r = d6; if r == 6 then n else t(if r == 1 then 0 else n + r); t(0)";
    assert_eq!(exact_mean(again), "7");
    let wild =
        "def t(left, n) = if left == 0 then n else if d2 == 1 then 0 else t(left - 1, n + d6!)";
    assert_eq!(exact_mean(&format!("{wild}; t(2, 0)")), "21/10");
}

#[test]
fn a_tally_that_doubles_has_a_mean_only_if_it_seldom_goes_on() {
    let game = |sides| format!("def t(n) = if d{sides} > 1 then n else t(2 * n); t(1)");
    assert_eq!(exact_mean(&game(6)), "5/4");
    assert!(Roll::parse(&game(2)).unwrap().mean(Precision::Auto, &Context::new()).is_err());
}

#[test]
fn a_process_with_a_tally_and_no_way_out_says_so() {
    let text = "def t(p, n) = if p == 0 and d2 == 1 then n * n else t(1, n + 1); t(0, 0)";
    let error = Roll::parse(text).unwrap().mean(Precision::Auto, &Context::new()).unwrap_err();
    assert!(error.message().contains("no way out of `t(1, …)`"), "{error}");
}

#[test]
fn a_count_of_turns_goes_with_the_way_that_the_game_ended() {
    let ends = "if p == 0 then (n: 0, won: 0) else if p == 4 then (n: 0, won: 1) else";
    for walk in [
        format!("def walk(p) = {ends} (n: 1) + walk(p + d{{-1, 1}})"),
        format!("def walk(p) = {ends} let r = walk(p + d{{-1, 1}}); (n: r.n + 1, won: r.won)"),
        "def go(p, n) = if p % 4 == 0 then (n: n, won: p == 4) else go(p + d{-1, 1}, n + 1); \
         def walk(p) = go(p, 0)"
            .into(),
    ] {
        let won = mean(&format!("{walk}; let r = walk(1); r.n given r.won == 1"), Precision::Auto);
        assert!((won.value() - 5.0).abs() < 1e-11, "{walk}: {won:?}");
        let until_won = "def all = let r = walk(1); r.n + (if r.won == 1 then 0 else all); all";
        assert_eq!(exact_mean(&format!("{walk}; {until_won}")), "12", "{walk}");
    }
}

#[test]
fn an_inner_loop_may_give_a_count_and_more() {
    let text = "def wait = if d6 == 6 then (turns: 1, on: d3) else (turns: 1) + wait; \
        def game(p) = if p >= 3 then 0 else let w = wait; w.turns + game(p + w.on); game(0)";
    assert_eq!(exact_mean(text), "32/3");
}

#[test]
fn an_exploding_roll_may_be_read_by_its_remainder() {
    assert_eq!(exact_mean("def f(n) = if d2 == 1 then n % 2 else f(n + d6!); f(0)"), "3/11");
    assert_eq!(exact_mean("def f(n) = if n == 1 then 0 else 1 + f((n + d6!) % 2); f(0)"), "5/3");
}

#[test]
fn a_result_that_no_call_magnifies_has_a_bounded_mean() {
    for (text, expected) in [
        ("def f = if d6 == 6 then 0 else max(0, 1 + f); f", 5.0),
        ("def up(x) = abs(x) + 1; def f = if d2 == 1 then 0 else up(f); f", 1.0),
        ("def f = if d2 == 1 then 0 else let r = f; if r > 1 then r + 2 else r + 1; f", 1.25),
    ] {
        assert!((mean(text, Precision::Auto).value() - expected).abs() < 1e-11, "{text}");
    }
    let doubling = Roll::parse("def f = if d2 == 1 then 1 else let r = f; max(1, r + r); f");
    assert!(doubling.unwrap().mean(Precision::Auto, &Context::new()).is_err());
}

#[test]
fn the_total_of_a_group_is_a_sum() {
    assert_eq!(exact_mean("def f = if d6 == 6 then 0 else total({1, f}); f"), "5");
}
