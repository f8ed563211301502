//! The chance of a record or a list, however it is typed.

use super::figures::outputs;
use crate::{Context, Outcome, Question, Request, Result};

const TURNS: &str = "def f = if d6 == 6 then (won: 1) else (turns: 1) + f\nf";

/// Worked out, and from a sample.
fn chances(game: &str, text: &str) -> [Result<f64>; 2] {
    let request = || Request::new(Question::Named { text: text.into(), prime: None });
    [request(), request().sample(4000, 1)]
        .map(|it| Ok(outputs(it, game, &Context::new())?[0]["p"].as_f64().unwrap()))
}

#[test]
fn an_outcome_is_read_and_not_matched_letter_by_letter() {
    let words = r#"(who: d{"x, y", "1", 1, "z]"}, n: d2 / 2)"#;
    for (game, text, expected) in [
        (TURNS, "won: 1, turns: 1", 5.0 / 36.0),
        (TURNS, "turns:1,won:1", 5.0 / 36.0),
        (TURNS, "(Turns: 0, won: 1, lost: 0)", 1.0 / 6.0),
        (TURNS, "turns: 900, won: 1", 0.0),
        ("(a: 0, b: 0)", "a: 0, b: 0", 1.0),
        ("if d2 == 1 then 3 else (a: 0)", "a: 0", 0.5),
        (r#"d{"7-9", "10+"}"#, "10+", 0.5),
        (words, "n: 0.5, who: x, y", 0.125),
        (words, "who: “1”, n: 1/2", 0.125),
        (r#"[d2, d{"a,]", "b"}]"#, r#"[1, "a,]"]"#, 0.25),
        ("[(a: d2, b: 1), [d2]]", "[(b: 1, a: 2), [2]]", 0.25),
    ] {
        let [found, sampled] = chances(game, text).map(Result::unwrap);
        assert!((found - expected).abs() < 1e-12 && (sampled - expected).abs() < 0.03, "{text}");
    }
}

#[test]
fn text_that_would_be_read_as_a_number_is_printed_in_quotes() {
    let printed = ["50%", "1e3", "10+", "e"].map(|it| Outcome::Text(it.into()).to_string());
    assert_eq!(printed, [r#""50%""#, r#""1e3""#, "10+", "e"]);
}

#[test]
fn a_slip_is_an_error_even_where_the_outcomes_have_no_end() {
    for (game, text, message) in [
        ("d2000", "1,000", "not a number"),
        (TURNS, "won: 1", "leaves out the field `turns`"),
        (TURNS, "won: 1, tunrs: 2", "no outcome is"),
        (TURNS, "won: 1, turns: 2, turns: 3", "no outcome is"),
        (TURNS, "won: yes, turns: 2", "no outcome is"),
        (r#"if d2 == 1 then "hit" else d6!"#, "hti", "no outcome is"),
    ] {
        for error in chances(game, text).map(Result::unwrap_err) {
            assert!(error.to_string().contains(message), "{text}: {error}");
        }
    }
}
