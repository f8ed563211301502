//! Estimates from samples, against exact answers.

use std::collections::HashSet;

use serde_json::Value;

use super::figures::outputs;
use super::files::Files;
use super::formulas::Formulas;
use super::{context, setting};
use crate::{Context, Game, ParseOptions, Precision, Question, Request, Roll};

const PLAYS: u64 = 1500;

fn estimate(question: Question, game: &str, plays: u64, seed: u64) -> Value {
    let ctx = Context::new().with_threads(1);
    outputs(Request::new(question).sample(plays, seed), game, &ctx).unwrap().remove(0)
}

/// Whether a sample agrees with the table. `None` if the roll has no table that is quick to find.
fn agrees(roll: &Roll) -> Option<bool> {
    let (table, ctx) = (roll.table(Precision::Float, &context()).ok()?, Context::new());
    let seen = roll.sample(PLAYS, 0, &ctx).unwrap().table(&ctx).unwrap();
    let is_possible = seen.rows().all(|row| table.get(row.outcome()).is_some());
    // By the Dvoretzky-Kiefer-Wolfowitz inequality, a right sample fails once in 10^8 tries.
    let (allowed, mut lead) = ((10.0 / PLAYS as f64).sqrt(), 0.0);
    let is_near = table.rows().all(|row| {
        lead += row.chance().to_f64() - seen.chance_of(row.outcome()).to_f64();
        lead.abs() <= allowed
    });
    Some(is_possible && is_near)
}

#[test]
fn samples_of_random_formulas_and_games_agree_with_their_tables() {
    let seed = setting("PIPSUM_SEED", 1);
    let (mut formulas, mut files, mut checked) =
        (Formulas::new(seed), Files::new(seed), HashSet::new());
    let wanted = setting("PIPSUM_GAMES", 60);
    for _ in 0..wanted {
        let ((formula, options), file) = (formulas.next(), files.next().text);
        let rolls = Game::parse(&file).unwrap().rolls(&ParseOptions::new()).unwrap_or_default();
        let rolls = rolls.into_iter().map(|roll| (&file, roll));
        for (text, roll) in rolls.chain(options.parse(&formula).map(|roll| (&formula, roll))) {
            let verdict = agrees(&roll);
            assert_ne!(verdict, Some(false), "{text}");
            checked.extend(verdict.map(|_| text.clone()));
        }
    }
    assert!(checked.len() as u64 > wanted, "{}", checked.len());
}

#[test]
fn samples_play_lists_deep_calls_and_strategies() {
    for text in [
        "let xs = [d4, d6] + [3]; put(xs, d3, 0)[1] + count(xs >= d4) + (2 in xs)",
        "total([x * d2 for x in sorted(3d4)][1..2]) + chance(1/3)",
        "count({r + d2 for r in {1, 1, 3} if d2 == 1} >= 3) + d{0:3, 5}",
        "let p = 5d6; highest(p, 2) + lowest(2d30) / 2",
        "def down(n) = if n == 0 then d4 else 1 + down(n - 1); down(150)",
        "def go(pot) = best(pot, let r = d6; if r == 1 or pot > 30 then 0 else go(pot + r)); go(0)",
        "let r = d6; best((score: r), (score: d6, again: 1), by: score)",
        "let deck = {1:3, 2..5}; let hand = draw(3, deck); highest(hand) + draw(4, without(deck, hand))",
        "count(3d{\"a\":2, \"b\"} == \"a\") + d{1..100000} // 40000",
        "def step(s) = (s + d2) % 3 * d2 % 3; def add(s, face, n) = s + n * n; steady(step, 0) + scan(add, 0, 3d3)",
        "d6 + mean(d4)",
    ] {
        assert_eq!(agrees(&Roll::parse(text).unwrap()), Some(true), "{text}");
    }
}

#[test]
fn a_seed_gives_one_estimate_on_any_number_of_threads() {
    let game = "def go(n) = if n <= 0 then 0 else 4d6kh3 + go(n - beats(3d6, 2d6))\ngo(2)";
    let sample = |seed, threads| {
        let request = Request::new(Question::Table { from: None, to: None }).sample(3000, seed);
        outputs(request, game, &Context::new().with_threads(threads)).unwrap()
    };
    assert_eq!(sample(7, 1), sample(7, 2));
    assert_eq!(sample(7, 1), sample(7, 0));
    assert_ne!(sample(7, 1)[0]["rows"], sample(8, 1)[0]["rows"]);
}

/// Of 300 samples, fewer than 273 hold the truth once in 500 tries if each does with a chance of 95%.
#[test]
fn intervals_hold_the_exact_answer_in_about_95_samples_of_100() {
    let ctx = Context::new();
    for (text, names) in [
        ("d6 > 2", &["mean", "variance"][..]),
        ("d200 == 1", &["mean"]),
        ("2d20", &["mean", "variance", "sd", "median"]),
        ("if d40 == 1 then 100 else d4", &["mean", "variance"]),
    ] {
        let stats = Roll::parse(text).unwrap().stats(Precision::Exact, &ctx).unwrap();
        let samples: Vec<_> =
            (0..300).map(|seed| estimate(Question::Stats, text, 400, seed)).collect();
        for &name in names {
            let truth = match name {
                "mean" => stats.mean.value(),
                "variance" => stats.variance.value(),
                "sd" => stats.deviation(),
                _ => stats.median.unwrap().to_f64(),
            };
            let end = |sample: &Value, end| sample[format!("{name}_{end}")].as_f64().unwrap();
            let held =
                samples.iter().filter(|it| (end(it, "low")..=end(it, "high")).contains(&truth));
            let held = held.count();
            assert!(
                held >= 273 && (held < 298 || text != "2d20" || name == "median"),
                "{name} of {text}: {held}"
            );
        }
    }
}

#[test]
fn what_was_never_seen_is_not_said_to_be_impossible() {
    let rare = "if d1000000 == 1 then \"jackpot\" else \"nothing\"";
    let found = estimate(Question::Named { text: "jackpot".into(), prime: None }, rare, 1000, 1);
    assert_eq!((found["p"].as_f64(), &found["exact"]), (Some(0.0), &false.into()));
    assert!((0.003..0.004).contains(&found["p_high"].as_f64().unwrap()));
    let found = estimate(Question::Mean, "1000000 * (d1000000 == 1)", 1000, 1);
    assert!(
        found["mean_high"].is_null() && found["notes"][0].as_str().unwrap().contains("no interval")
    );
}

#[test]
fn a_limit_offers_a_sample_and_a_sample_has_limits() {
    let ctx = || Context::new().with_memory_limit(1 << 20);
    let (table, wide) = (Question::Table { from: None, to: None }, "d100000 * d100000 % 7");
    let error = outputs(Request::new(table.clone()), wide, &ctx()).unwrap_err();
    assert!(error.help().unwrap().ends_with("sample it at random"), "{:?}", error.help());
    assert!(outputs(Request::new(table.clone()).sample(100, 1), wide, &ctx()).is_ok());
    for (request, game, code) in [
        (Request::new(table.clone()).sample(u64::MAX, 1), "d6", "time-limit"),
        (Request::new(table.clone()).sample(100_000, 1), "d1000000", "memory-limit"),
        (Request::new(table.clone()).sample(0, 1), "d6", "input"),
        (Request::new(table.clone()).sample(9, 1).precision(Precision::Exact), "d6", "input"),
        (Request::new(table).sample(9, 1), "6 / (d100 - 1)", "division-by-zero"),
        (Request::new(Question::Mode).sample(9, 1), "d6", "input"),
    ] {
        assert_eq!(outputs(request, game, &ctx()).unwrap_err().code(), code, "{game}");
    }
}
