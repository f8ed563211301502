//! Figures, `where` and `find`, against counting and against plain sweeps.

use dashu_ratio::RBig;
use serde_json::{Value, json};

use crate::{
    Context, Error, Format, Game, Layout, ParseOptions, Precision, Question, Request, Roll,
};

const TABLE: Question = Question::Table { from: None, to: None };

const TIERS: &str = r#"set size = 4, 6
set a = 3..6
set b = 5..9
where @a < @b
def result = let r = 2d(@size); if r < @a then "miss" else if r < @b then "partial" else "hit"
"#;

pub(super) fn outputs(request: Request, game: &str, ctx: &Context) -> Result<Vec<Value>, Error> {
    let text = request.game(game).answer(&[], ctx)?.render(&Layout::new(Format::Json), ctx)?;
    Ok(serde_json::from_str::<Value>(&text).unwrap()["outputs"].as_array().unwrap().clone())
}

fn exactly(game: &str) -> Vec<Value> {
    outputs(Request::new(TABLE).precision(Precision::Exact), game, &Context::new()).unwrap()
}

fn in_floats(game: &str) -> Value {
    outputs(Request::new(TABLE).precision(Precision::Float), game, &Context::new())
        .unwrap()
        .remove(0)
}

#[test]
fn figures_have_the_values_that_counting_gives() {
    for (line, value) in [
        ("prob(2d6>=7)", "7/12"),
        ("variance(d6) / mean(d6) - 1", "-1/6"),
        ("distance(2d2, d3 + 1)", "1/6"),
        ("distance(d{(a: 1), (b: 1), 0}, (a: d2 - 1))", "1/3"),
        ("prob(30d6 == 30) * 6^30", "1"),
        ("abs(min(mean(d4), 2) - max(mean(d6), 3))", "3/2"),
        ("floor(mean(d6)) + mean(d8) % 2 + mean(d4)^-2", "183/50"),
        ("prob(d6 > 3) == 1/2 and not mean(d6) > 4", "1"),
        ("let n = 3; let w = (bonus: 2); mean((n)d6 + w.bonus)", "25/2"),
        ("let deck = {1..4}; prob(draw(2, deck) == 3)", "1/6"),
        ("def gain(dice x) = mean(max(x, x)) - mean(x); gain(d6)", "35/36"),
        ("def worth(n) = if n == 0 then 0 else mean(max(d6, worth(n - 1))); worth(3)", "14/3"),
        ("def doubled(x) = 2 * x; doubled(prob(30d6 == 30)) * 6^30", "2"),
        ("total({mean(d(n)) for n in {2, 2, 4}})", "11/2"),
        ("[mean(d(n)) for n in [6, 2]][2]", "3/2"),
        ("prob(d6 > mean(d4))", "2/3"),
        ("dialect avrae\nmean(d6) + mean(d6 / 2) / 2", "17/4"),
    ] {
        assert_eq!(exactly(line)[0]["value_fraction"], value, "{line}");
    }
}

#[test]
fn a_roll_can_use_a_figure_in_any_question() {
    let ctx = Context::new();
    for (with, without) in [
        ("3d6 > mean(3d6)", "3d6 > 10"),
        ("(floor(mean(d6)))d4", "3d4"),
        ("let r = d6; best(r, mean(d6))", "max(d6, 7/2)"),
        ("def over(n) = d8 > mean(d(n)); over(4) + over(10)", "(d8 > 2) + (d8 > 5)"),
        (
            "def tries(n, dice x) = if x > mean(x) or n == 3 then n else tries(n + 1, x); tries(1, d6)",
            "d{1, 1, 2, 3}",
        ),
        (
            "def tries(n, dice x) = if x > mean(x) then n else tries(n + 1, x); min(tries(1, d6), 2)",
            "d2",
        ),
    ] {
        let [with, without] = [with, without].map(|text| Roll::parse(text).unwrap());
        let stats = |roll: &Roll| roll.stats(Precision::Exact, &ctx).unwrap();
        assert_eq!(stats(&with), stats(&without));
        assert_eq!(with.figure(Precision::Auto, &ctx), Ok(None));
        let rolled = crate::Roller::new(1).roll(&with, &ctx).unwrap();
        assert!(
            without.table(Precision::Exact, &ctx).unwrap().get(rolled.outcome().clone()).is_some()
        );
    }
}

#[test]
fn floats_say_what_they_have_lost_and_decide_no_tie() {
    let plain = in_floats("mean(3d6) / 2");
    assert_eq!(
        (&plain["exact"], &plain["value"], plain.get("error_bound")),
        (&json!(false), &json!(5.25), None)
    );
    let cancelled = in_floats("mean(3d7) - 12");
    assert!((1e-12..1e-10).contains(&cancelled["error_bound"].as_f64().unwrap()));
    assert_eq!(in_floats("prob(d10 <= 1) + prob(d10 <= 2) == prob(d10 <= 3)")["value"], 1.0);
    assert_eq!(in_floats("floor(3 * prob(d3 == 1))")["value"], 1.0);
    let ctx = Context::new();
    let tiny =
        Request::new(TABLE).precision(Precision::Exact).answer(&["-prob(500d6 == 500)"], &ctx);
    assert!(tiny.unwrap().render(&Layout::new(Format::Json), &ctx).unwrap().contains("e-390,"));
}

/// The top of a search is the top of the plain sweep, with ties in its order, on any number of threads.
#[test]
fn a_search_keeps_the_best_of_the_sweep() {
    let figures = [
        r#"distance(result, d{"miss":25, "partial":45, "hit":30})"#,
        r#"abs(prob(result == "partial") - 0.4)"#,
        "variance(if d6 > @a then d(@size) * @b else (x: d4 - @a).x)",
        "mean(let n = d3; max((n)d4, @a) - @b) + mean(d(@size))",
        "prob(let p = 3d4; count(p >= 3) + @b > 2 * @a + @size - 6)",
        "mean(min(d4!, @b) / @a) - @size",
        "def go(n) = if n >= @b or d(@size) == 1 then n else go(n + @a); mean(go(0))",
    ];
    for (figure, goal) in figures.into_iter().zip(["least", "most"].into_iter().cycle()) {
        let key = |output: &Value| (output["parameters"].clone(), output["value_fraction"].clone());
        let mut all = exactly(&format!("{TIERS}{figure}"));
        all.sort_by_key(|output| {
            let value: RBig = output["value_fraction"].as_str().unwrap().parse().unwrap();
            if goal == "most" { -value } else { value }
        });
        assert_eq!(all.len(), 34);
        // One thread has enough combinations in each job to share tables between them.
        let wide = format!("{TIERS}set idle = 1..8\nwhere @idle == 1\nfind {goal} {figure}");
        for threads in [1, 2] {
            let request = Request::new(TABLE).precision(Precision::Exact).top(20);
            let mut best = outputs(request, &wide, &Context::new().with_threads(threads)).unwrap();
            best.iter_mut()
                .for_each(|it| _ = it["parameters"].as_object_mut().unwrap().remove("idle"));
            assert!(best.iter().map(key).eq(all[..20].iter().map(key)), "{figure}");
        }
    }
}

#[test]
fn the_other_lines_are_answered_for_the_best_alone() {
    let game = format!("{TIERS}result\nfind most prob(result == \"partial\")");
    let found = outputs(Request::new(TABLE).top(1), &game, &Context::new()).unwrap();
    let best = json!({"size": 4, "a": 3, "b": 9});
    assert_eq!(
        (found.len(), &found[0]["value"], &found[0]["rank"]),
        (2, &json!(0.9375), &json!(1))
    );
    assert_eq!((&found[0]["parameters"], &found[1]["parameters"]), (&best, &best));
    assert_eq!(found[1]["rows"][1], json!({"outcome": "partial", "p": 0.9375}));
}

#[test]
fn a_search_needs_no_memory_for_what_it_has_tried() {
    let game = "set a = 1..200\nset b = 1..200\nfind least abs(@a / @b - 355/113)";
    let ctx = Context::new().with_memory_limit(1 << 20);
    let found = outputs(Request::new(TABLE).top(1), game, &ctx).unwrap();
    assert_eq!(found[0]["parameters"], json!({"a": 179, "b": 57}));
}

#[test]
fn an_equation_is_solved_to_nine_digits_or_exactly() {
    let root = |game| outputs(Request::new(TABLE), game, &Context::new()).unwrap().remove(0);
    let found = root("set p = 0.1..0.9\nfind prob(chance(@p) and chance(@p)) == 1/5");
    assert_eq!((&found["value"], &found["exact"]), (&json!(0.447_213_595), &json!(false)));
    assert_eq!(exactly("set c = 0..1\nfind mean(d6 * @c) == 1")[0]["value_fraction"], "2/7");
    assert_eq!(exactly("set n = 1..99\nfind 35 == mean((@n)d6)")[0]["value_fraction"], "10");
}

#[test]
fn ranges_take_a_step_and_where_thins_them() {
    let values =
        |game| Vec::from_iter(exactly(game).iter().map(|it| it["parameters"]["p"].clone()));
    assert_eq!(values("set p = 10%..0.35 by 1/10\n@p"), [0.1, 0.2, 0.3]);
    assert_eq!(values("set p = -5..5 BY 5, 7\n@p"), [-5, 0, 5, 7]);
    assert_eq!(values("set p = 1..20\nwhere prob(d20 >= @p) > 80%\n  and @p != 2\n@p"), [1, 3, 4]);
    assert_eq!(values("set p = 1..3\nwhere @p == 2\n@p"), [2]);
}

#[test]
fn no_word_is_reserved() {
    let game =
        "def find(x) = x + 1\ndef where = 3\ndef mean(a, b) = a + b\nfind (2)\nwhere + mean(1, 1)";
    let rolls = Game::parse(game).unwrap().rolls(&ParseOptions::new()).unwrap();
    let mean = |roll: &Roll| roll.mean(Precision::Exact, &Context::new()).unwrap().value();
    assert_eq!(rolls.iter().map(mean).collect::<Vec<_>>(), [3.0, 5.0]);
}

#[test]
fn errors_name_their_cause() {
    for (game, words) in [
        ("let r = d6; prob(d6 > r)", "`r` is not"),
        ("def f(n) = mean((n)d6)\nf(d4)", "`n` is not"),
        ("prob(2d6)", "not yes or no"),
        ("mean({1, 2, 6})", "several items"),
        ("mean(d6, d8)", "takes one roll, not 2"),
        ("mean(d{\"a\", \"b\"})", "text"),
        ("mean(d6) / prob(d6 > 6)", "divide by zero"),
        ("d6 + prob(40d6 == 40)", "64 bits"),
        ("mean(d6)^99999999", "million digits"),
        ("def f = 1 + mean(f)\nf", "on themselves"),
        ("find least mean(d6)", "nothing to vary"),
        ("set n = 1..3\nfind least mean(d6)\nd(@n)", "nothing to vary"),
        ("set n = 1..3\nfind least d(@n) + d6", "known before any die"),
        ("set n = 1..3\nfind min mean(d(@n))", "`least` or the `most`"),
        ("set n = 1..3\nfind mean(d(@n))", "two figures with `==`"),
        ("set n = 1..3\nfind most mean(d(@n))\nfind least @n", "at most one"),
        ("set n = 1..3\nfind most mean(d(@n))\n  where @n < 3", "a line of its own"),
        ("set n = 1..3\nwhere @n > 3\nd(@n)", "no combination"),
        ("set n = -1..3\nfind most mean((@n)d6)", "with n=-1"),
        ("set n = 1..3\nfind mean(d(@n)) == 9", "do not cross"),
        ("set n = 1..30\nfind mean((@n)d6) == 36", "no whole number"),
        ("set n = 1..20\nfind prob(d20 >= @n) == 0.33", "jump past"),
        ("set n = 1, 2\nfind mean(d(@n)) == 1", "over a range"),
        ("set p = 0.1..0.5\nchance(@p)", "needs a step"),
        ("set p = 1..5 by 0\n@p", "above 0"),
        (
            "set a = 1..999\nset b = 1..999\nset c = 1..99\nfind most @a + @b + @c",
            "at most 10000000",
        ),
    ] {
        let error = outputs(Request::new(TABLE), game, &Context::new()).unwrap_err();
        assert!(error.message().contains(words) && error.help().is_some(), "{game}: {error}");
    }
}
