//! Choices that turn on what is too rare for a float to show in one round.

use crate::{Context, Precision, Result, Roll};

fn mean(text: &str, precision: Precision) -> Result<f64> {
    Ok(Roll::parse(text)?.mean(precision, &Context::new())?.value())
}

#[test]
fn what_is_rare_comes_up_if_waiting_is_free() {
    let streak = "if d2 == 1 then f(n + 1) else f(0)";
    let rare = "if 50d6 == 300 then 4 else f(n + 1)";
    for (text, expected) in [
        (format!("def f(n) = if n == 200 then 2 else best(1, {streak}); f(0)"), 2.0),
        (format!("def f(n) = if n == 200 then 2 else least(3, {streak}); f(0)"), 2.0),
        (format!("def f(n) = if n == 200 then 0 else best({streak}, 1); f(0)"), 1.0),
        (
            format!(
                "def f(n) = if n == 200 then 5 else best(best(f(0), {streak}), best(1, f(0))); f(0)"
            ),
            5.0,
        ),
        (
            format!(
                "def f(n) = if n == 150 then 2 else best(2, best(best(f(n), f(d3 - 1)), {rare})); f(0)"
            ),
            4.0,
        ),
        ("def f = let r = min(d6!, 400); best(r, 300, f); f".into(), 400.0),
        ("def f(n) = if 60d6 == 360 then 0 else best(f(d300), 1, n / 1000); f(1)".into(), 1.0),
    ] {
        for precision in [Precision::Exact, Precision::Float] {
            let found = mean(&text, precision).unwrap();
            assert!((found - expected).abs() < 1e-9, "{text}: {found}");
        }
    }
}

#[test]
fn a_free_reroll_of_an_endless_roll_has_no_best_play() {
    for text in [
        "def f = let r = d6!; best(r, f); f",
        "def f = let r = d20!; least(-r, f); f",
        "def f = let r = d6!; best(r, 1000, f); f",
        "def f = let r = d6!; best(f, r, 1000); f",
        "def f = let r = d6!; best(1 - 1 / r, f); f",
        "def f(r) = best(r, f(d6!)); f(0)",
        "def f = let r = d6!; best((s: r), f, by: s); f.s",
    ] {
        let error = mean(text, Precision::Auto).unwrap_err();
        assert!(error.to_string().contains("costs nothing to wait"), "{text}: {error}");
    }
}

#[test]
fn a_cost_or_a_bound_ends_the_wait() {
    for (text, expected) in [
        // A roll from 5 up is kept. That is (5 + 10.2) / 2, less two rerolls.
        ("def f = let r = d6!; best(r, f - 1); f", 5.6),
        ("def f(r) = best(r, f(r), f(d6!) - 1); f(d6!)", 5.6),
        ("def f = let r = d6!; best(r % 7, f); f", 6.0),
        ("def f = let r = d6!; best(r >= 400, f); f", 1.0),
    ] {
        let found = mean(text, Precision::Auto).unwrap();
        assert!((found - expected).abs() < 1e-9, "{text}: {found}");
    }
}
