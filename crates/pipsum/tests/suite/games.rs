//! Whole games: right values, errors that teach, and the roller's details and limits.

use std::fmt::Write;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use pipsum::{
    Context, Error, ErrorKind, Game, Outcome, ParseOptions, Precision, Result, Roll, Roller,
};

use crate::examples::example;

/// Each outcome with its exact chance, as in `miss 1/4; hit 3/4`.
fn chances(roll: &Roll) -> Result<String> {
    let outcomes = roll.table(Precision::Exact, &Context::new())?;
    let rows = outcomes.rows().map(|row| format!("{} {}", row.outcome(), row.fraction().unwrap()));
    Ok(rows.collect::<Vec<_>>().join("; "))
}

#[test]
fn outcomes_are_equal_as_in_a_formula() {
    let record = |fields: &[(&str, i64)]| {
        Outcome::Record(fields.iter().map(|&(name, value)| (name.into(), value.into())).collect())
    };
    let roll = Roll::parse("d{0, (a: 1, b: 2):2, \"a\":4}").unwrap();
    let table = roll.table(Precision::Exact, &Context::new()).unwrap();
    let ways = |outcome| table.get(outcome).map(|row| row.count().unwrap().to_string());
    assert_eq!(ways(record(&[("b", 2), ("c", 0), ("a", 1)])).unwrap(), "2");
    assert_eq!([ways(0.into()).unwrap(), ways(record(&[("c", 0)])).unwrap()], ["1", "1"]);
    assert_eq!([ways(record(&[("a", 1)])), ways(1.into())], [None, None]);
    assert_eq!(roll.modes(&Context::new()).unwrap().smallest(), Outcome::Text("a".into()));
}

fn mean(roll: &Roll) -> Result<String> {
    Ok(roll.moments(Precision::Exact, &Context::new())?.0.fraction().unwrap().to_string())
}

#[track_caller]
fn check(question: fn(&Roll) -> Result<String>, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let answer = Roll::parse(text).and_then(|roll| question(&roll));
        assert_eq!(answer.as_deref(), Ok(*expected), "{text}");
    }
}

#[test]
fn pool_functions_on_fixed_pools() {
    check(
        mean,
        &[
            ("count({4, 1..3, 7:2})", "6"),
            ("count({4, 1..3, 7:2} > 3)", "3"),
            ("count(3 > {4, 1..3, 7:2})", "2"),
            ("highest({4, 9, 9, 2}, 3)", "22"),
            ("lowest({4, 9, 9, 2}, 9)", "24"),
            ("nth({9, 9, 4, 2}, 3)", "4"),
            ("unique({4, 9, 9, 2})", "15"),
            ("lowest(sets({1, 1, 1, 5, 5}))", "2"),
            ("straight({-1, 0, 1, 1, 3, 4})", "3"),
            ("without({1, 2, 2, 6}, {2, 5, 6, 6})", "3"),
            ("common({1, 2, 2, 6}, {2, 5, 6, 6})", "8"),
            ("beats({6, 3, 3}, {5, 3})", "1"),
            ("{10 * a + b for a in {1, 2} for b in {1..a} if a + b > 2}", "43"),
            ("let n = 2; count({3..n})", "0"),
        ],
    );
}

#[test]
fn names_share_a_roll_and_defs_do_not() {
    check(
        chances,
        &[
            ("def same(x) = x == x; same(d3)", "1 1"),
            ("def same(dice x) = x == x; same(d3)", "0 2/3; 1 1/3"),
            ("def same(dice x) = x == x; let n = d3; same(n + 0)", "1 1"),
            ("def one(dice x) = x; def same(dice y) = one(y) == one(y); same(d2)", "0 1/2; 1 1/2"),
            // The argument sees the caller's `n`, not the def's.
            ("def add(n, dice x) = n + x; let n = 10; add(1, n * d2)", "11 1/2; 21 1/2"),
            ("let p = 2d2; p - count(p == 2)", "2 1"),
            ("let hand = draw(1, {1, 2}); hand + draw(1, without({1, 2}, hand))", "3 1"),
        ],
    );
}

#[test]
fn pools_of_dice() {
    check(
        mean,
        &[
            // The birthday problem: 1 - (6 * 5 * 4) / 6^3.
            ("count(unique(3d6)) < 3", "4/9"),
            // Four runs, each in 3! orders.
            ("straight(3d6) == 3", "1/9"),
            ("beats(d6, d6)", "5/12"),
            // The middle of three is symmetric about 7/2.
            ("nth(3d6, 2)", "7/2"),
            // A die ends on 6 with the chance 1/6 + 5/36.
            ("count({if r < 6 then d6 else r for r in 3d6} == 6)", "11/12"),
            // Both dice must miss their explosion.
            ("count(2d4!) == 2", "9/16"),
        ],
    );
}

#[test]
fn text_and_records() {
    check(
        chances,
        &[
            ("if d3 == 1 then \"z\" else d{7, \"a\"}", "7 1/3; z 1/3; a 1/3"),
            ("let r = repeat(2, d{(a: 1), (b: 1)}); r.a * r.b", "0 1/2; 1 1/2"),
            ("(a: 2, b: 1) - (b: 1) == (a: 2)", "1 1"),
            ("\"Hit\" == \"hit\"", "0 1"),
        ],
    );
}

#[test]
fn conditions_reroll_only_their_own_names() {
    check(
        chances,
        &[
            // Two children, of whom one is a boy.
            ("let kids = 2d{0, 1}; kids == 2 given count(kids == 1) > 0", "0 2/3; 1 1/3"),
            ("let a = d2; let b = d2; a given b >= a", "1 2/3; 2 1/3"),
            ("let a = d2; (let b = d2; 10 * a + b given b >= a)", "11 1/4; 12 1/4; 22 1/2"),
        ],
    );
}

#[test]
fn processes_and_choices() {
    let ruin = "def ruin(n) = if n == 0 or n == 5 then n == 5 else ruin(n + d{-1, 1:2}); ruin(1)";
    check(
        mean,
        &[
            // Gambler's ruin: (1 - 1/2) / (1 - 1/32).
            (ruin, "16/31"),
            // A fair walk from k lasts k (n - k) steps.
            ("def steps(k) = if k % 10 == 0 then 0 else 1 + steps(k + d{-1, 1}); steps(3)", "21"),
            // Collecting every face: 6 (1 + 1/2 + ... + 1/6).
            ("def all(n) = if n == 6 then 0 else 1 + all(n + (d6 > n)); all(0)", "147/10"),
            // The highest of n throws, if each is taken or left for good: 7/2, 17/4, 14/3.
            (
                "def take(n) = let r = d6; if n == 1 then r else best(r, take(n - 1)); take(3)",
                "14/3",
            ),
            // More dice are worth the risk of a 1 up to five: 5 * 4 * (5/6)^5.
            (
                "best((let p = (n)d6; if count(p == 1) > 0 then 0 else p) for n in {1..9})",
                "15625/1944",
            ),
            // A choice does not see dice that are rolled after it.
            ("best(d6 == guess for guess in {1..6})", "1/6"),
            ("let r = d6; best(r == guess for guess in {1..6})", "1"),
        ],
    );
}

#[test]
fn stats_keep_the_mean_and_variance_when_the_table_is_out_of_reach() {
    // The totals of both are ever finer fractions.
    let wide = "def f = if d2 == 1 then 1 else d1000 + f / 3\nf";
    let long = "def f(n) = if n == 0 then 0 else 1000000 + f(n - (d6 == 6)) / 2\nf(30)";
    // With the one clock only counted work runs out, and with the other only time.
    let (stopped, readings) = (|| Duration::ZERO, AtomicU64::new(0));
    let racing = move || Duration::from_secs(readings.fetch_add(1, Relaxed));
    for (text, ctx) in [
        (wide, Context::new().with_memory_limit(1 << 20)),
        (long, Context::new().with_clock(stopped).with_time_limit(Duration::from_millis(100))),
        (long, Context::new().with_clock(racing).with_time_limit(Duration::from_secs(80))),
    ] {
        let roll = || Game::parse(text).unwrap().rolls(&ParseOptions::new()).unwrap().remove(0);
        let stats = roll().stats(Precision::Auto, &ctx).unwrap();
        assert_eq!((stats.highest.total(), stats.median), (None, None));
        let moments = roll().moments(Precision::Auto, &Context::new()).unwrap();
        assert_eq!((stats.mean, stats.variance), moments);
    }
}

#[test]
fn a_total_that_a_choice_only_adds_to_a_name_makes_no_more_states() {
    let [plain, totalled] = ["dice", "total(dice)"].map(|gain| {
        let text = format!(
            "def go(pot) = let dice = 2d6; if count(dice == 1) > 0 or pot > 40 then 0 \
             else best(min(pot + {gain}, 99), go(pot + {gain})); go(0)"
        );
        let context = Context::new().with_explanation();
        let mean = Roll::parse(&text).unwrap().mean(Precision::Exact, &context).unwrap();
        let states =
            context.take_explanation().into_iter().find(|it| it.starts_with("a process of"));
        (mean, states.unwrap())
    });
    assert_eq!(plain, totalled);
}

fn describe(text: &str, error: &Error) -> String {
    let place = error.span().map_or("", |span| &text[span]);
    let mut report = format!("{text}\n    at `{place}`: {}\n", error.message());
    error.calls().iter().for_each(|call| writeln!(report, "    in {}", call.name()).unwrap());
    report + &format!("    help: {}\n", error.help().unwrap_or_else(|| panic!("{text}: no help")))
}

#[test]
fn errors_in_play_teach() {
    let report = [
        "highest(3d6 + 1)",
        "count(5d10>=8f1)",
        "def top(p) = highest(p); def score(n) = top(n * 2); score(d1)",
        "(if d2 == 1 then \"miss\" else 3) + 1",
        "d{\"low\", \"high\"} > \"low\"",
        "(hits: d2) * 2",
        "def share(n) = if n > 2 then share(n - 1) else 6 / (n - 2); share(4)",
        "let a = d4; a given a == 5",
        "draw(3, unique(2d6))",
        "def stuck(n) = if n == 2 then stuck(2) else n; stuck(d3)",
        "def more = best(0, 1 + (if d1 then more else 0)); more",
        "def win(t) = best(d3 == 1, 1 - win(1 - t)); win(0)",
        "best(\"left\", \"right\")",
    ]
    .map(|text| {
        describe(text, &Roll::parse(text).and_then(|roll| chances(&roll)).expect_err(text))
    });
    insta::assert_snapshot!(report.concat());
}

#[test]
fn details_of_seeded_games() {
    let report = [
        "def hit(armour) = d20 + 5 >= armour; hit(10 + 2) + hit(d4 + 10)",
        "def bonus(score) = (score - 10) // 2; d20 + bonus(15)",
        "def twice(dice damage) = damage + damage; twice(d8 + 1)",
        "def tries(left) = if left == 0 then 0 else if d3 == 3 then 1 else 1 + tries(left - 1); tries(4)",
        "let p = 5d6; 10 * count(p >= 4) + highest(p, 2) + straight(p)",
        "{if r < 3 then d6 else r for r in 5d6 if r != 6}",
        "{d6:3, 1..2, 5:2}",
        "let r = 2d{0, (hits: 1), (hits: 1, crits: 1)}; (hits: r.hits, grade: if r.crits then \"good\" else \"fair\")",
        "def deck = {1..13:4}; let hand = draw(2, deck); hand + draw(1, without(deck, hand))",
        "let r = d6; r given r == 6",
        "let r = d6; best(r, d6)",
        "let p = 3d6; best(kept + (3 - count(kept))d6 for kept in subsets(p))",
    ]
    .map(|text| {
        let played = Roller::new(7).roll(&Roll::parse(text).unwrap(), &Context::new()).unwrap();
        format!("{text}\n    {} = {}\n", played.outcome(), played.detail())
    });
    insta::assert_snapshot!(report.concat());
}

#[test]
fn text_is_an_outcome_but_no_total() {
    let rolled = Roller::new(0).roll(&Roll::parse("d{\"hit\"}").unwrap(), &Context::new()).unwrap();
    assert_eq!((rolled.outcome(), rolled.total()), (&Outcome::Text("hit".into()), None));
}

fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn states_share_a_roll_only_if_it_is_the_same() {
    check(
        mean,
        &[
            ("def f(dice x, n) = let r = x; if n == 0 then r else f(d8, n - 1); f(d2, 1)", "9/2"),
            ("def f(s, n) = let r = d(s); if n == 0 then r else f(s + r, n - 1); f(2, 1)", "9/4"),
            (
                "def f(p, n) = let r = draw(1, p); if n == 0 then r else f({r + 4}, 0); f({1, 2}, 1)",
                "11/2",
            ),
        ],
    );
}

#[test]
fn dice_arguments_wrapped_without_end_are_refused() {
    on_a_small_stack(|| {
        let pile = "def pile(dice x, n) = if n == 0 then x else pile(x + 1, n - 1)";
        check(mean, &[(&format!("{pile}; pile(d6, 50)"), "107/2")]);
        let error = mean(&Roll::parse(&format!("{pile}; pile(0, 30000)")).unwrap()).unwrap_err();
        assert_eq!(error.message(), "too many `dice` arguments are wrapped in each other");
    });
}

#[test]
fn deep_recursion_fits_a_small_stack() {
    on_a_small_stack(|| {
        for text in [
            "def down(n) = if n == 0 then 0 else 1 + down(n - 1); down(30000)",
            "def down(n) = if n == 0 then 0 else max(d1, 1 + down(n - d1)); down(30000)",
            "def a(n) = if n == 30000 then n else b(n + 1); def b(n) = highest({a(n), 0}); a(0)",
        ] {
            let roll = Roll::parse(text).unwrap();
            assert_eq!(
                Roller::new(0).roll(&roll, &Context::new()).unwrap().total().unwrap(),
                30000,
                "{text}"
            );
            // The engine may refuse such a depth, but must not crash.
            match mean(&roll) {
                Ok(mean) => assert_eq!(mean, "30000", "{text}"),
                Err(error) => assert_eq!(error.kind(), ErrorKind::Limit, "{text}: {error}"),
            }
        }
        let tries =
            Roll::parse("def tries = if d100000 == 1 then 1 else 1 + tries; tries").unwrap();
        let rolled = Roller::new(0).roll(&tries, &Context::new()).unwrap();
        assert!(rolled.total().unwrap() > 10_000.into() && rolled.detail().len() < 20_000);
    });
}

#[test]
fn a_deep_call_leads_only_where_its_result_allows() {
    on_a_small_stack(|| {
        let top = "def top(n) = if n == 0 then d2 else max(d2, top(n - 1))";
        check(
            mean,
            &[
                // Were the other branch tried too, it would never end.
                (
                    "def f(n) = if n == 0 then 1 else if f(n - 1) == 1 then 1 else f(n + 1); f(3000)",
                    "1",
                ),
                ("def f(n) = if n == 0 then 0 else repeat(f(n - 1), f(n + 1)); f(3000)", "0"),
                (
                    &format!(
                        "{top}; def g(n) = if n == 0 then top(900) > 0 else max(0, g(n - 1)); g(900)"
                    ),
                    "1",
                ),
                (
                    "def f(n) = if n == 0 then 0 else let p = 3d2; \
                     max(f(n - 1), highest(p) > 2, count(p == 1) > 3); f(500)",
                    "0",
                ),
            ],
        );
    });
}

#[test]
fn endless_rolls_end_at_the_limits() {
    on_a_small_stack(|| {
        for text in [
            "def up(n) = if d6 > 6 + n then 0 else 1 + up(n + 1); up(0)",
            "def grow(p) = grow(p + {count(p)}); grow({})",
            "count({1..1000000000000})",
            "count({d1000000000:1000000000})",
            "let r = d1000000000000; r given r % 999999999999 == 0",
        ] {
            let context =
                Context::new().with_memory_limit(4 << 20).with_time_limit(Duration::from_secs(1));
            let played = Roll::parse(text).and_then(|roll| Roller::new(0).roll(&roll, &context));
            assert!(played.is_err(), "{text}");
        }
    });
}

#[test]
fn equal_dice_take_no_room() {
    let context = Context::new().with_memory_limit(64 << 10);
    let roll = Roll::parse("let p = 300000d6; count(p < 3) + count(p >= 3)").unwrap();
    assert_eq!(Roller::new(0).roll(&roll, &context).unwrap().total().unwrap(), 300_000);
}

#[test]
fn what_is_done_with_a_call_is_solved_however_it_is_spelled() {
    let turns = "def turns = if d6 == 6 then 1 else 1 + turns";
    let pass = |swap: &str| format!("def win = if d3 == 1 then 1 else {swap}; win");
    check(
        mean,
        &[
            ("def f = if d6 == 6 then 1 else let more = f; more + 1; f", "6"),
            ("def plus(a, b) = a + b; def f = if d6 == 6 then 1 else plus(f, 1); f", "6"),
            ("def f(n) = if d6 == 6 then n + 1 else f(n + 1); f(10)", "16"),
            ("def f(s) = if d6 == 6 then s.n else f(s + (n: 1, ones: d2)); f((n: 1)) + 0", "6"),
            ("def f = (n: 1, ones: d2) + (if d6 == 6 then 0 else f); let r = f; r.ones", "9"),
            ("def f = let r = d6; (if r == 6 then 1 else 1 + f) given r != 1; f", "5"),
            // 1 + 5/6 + 25/36, with the cap outside and inside.
            (&format!("{turns}; min(3, turns)"), "91/36"),
            ("def f = if d6 == 6 then 1 else min(3, 1 + f); f", "91/36"),
            // w = 1/3 + 2/3 (1 - w).
            (&pass("win == 0"), "3/5"),
            (&pass("not win"), "3/5"),
            (&pass("(if win then 0 else 1)"), "3/5"),
            // A die that is not 1 adds (21/5 - 1/6) for each 5/6, until a 1 comes.
            ("def f = let r = d6!; if r == 1 then 0 else r + f; f", "121/5"),
            ("def f = if d2 == 1 then 0 else (v: d4!) + f; f.v", "10/3"),
            ("def f(t) = if d6 == 6 then 10 - t else f(t + 1); f(0)", "5"),
            // A reroll costs 1, so it is worth it below 3: v = (2 (v - 1) + 18) / 6.
            ("def f(cost) = let r = d6; best(r - cost, f(cost + 1)); f(0)", "4"),
            // x = (7/2 + x) / 6.
            ("def x = if d2 == 1 then 0 else (d6 + x) / 3; x", "7/10"),
            // Only two 1s leave a hit point.
            ("def f(h) = if h <= 0 then 0 else 1 + f(h - d6! - d4!); f(3)", "25/24"),
            (
                "def f(h) = if h <= 0 then 0 else let a = d6!; let g = h - a; 1 + f(g - d4!); f(3)",
                "25/24",
            ),
            // Only a 1 leaves a hit point.
            ("def f(hp) = if hp <= 0 then 0 else 1 + f(hp - d6!); f(2)", "7/6"),
            ("let x = d6!; best(x >= 4, d6! >= 4)", "3/4"),
            ("def f(n) = if n == 0 then 1 else d1000000 > n and f(n - 1); f(1)", "999999/1000000"),
        ],
    );
}

#[test]
fn a_choice_shows_only_what_it_depends_on() {
    let text = "def go(pot, turns) = let face = d2; if pot + face >= 4 then turns \
        else least(go(pot + face, turns + 1), 3 + turns + pot + face); go(0, 0)";
    let (roll, context) = (Roll::parse(text).unwrap(), Context::new());
    let choices = roll.choices(&context).unwrap();
    assert_eq!(choices[0].names(), ["pot + face"]);
    assert_eq!(choices[0].rows().len(), 3);
    Roller::new(3).roll(&roll, &context).unwrap();
}

#[test]
fn a_large_game_has_the_same_mean_without_its_graph() {
    let walk = "def go(a, b) = if a == 0 or b == 0 then END else STEP(if d3 == 1 then go(a - 1, b) \
        else if d2 == 1 then go(a, b - 1) else go(a, b)); go(140, 150)";
    for (end, step) in [("a == 0", ""), ("a - b", "1 + "), ("d{\"x\", \"y\"}", "")] {
        let text = walk.replace("END", end).replace("STEP", step);
        let text = if end.contains('x') { format!("{text} == \"x\"") } else { text };
        let (context, parse) = (Context::new(), || Roll::parse(&text).unwrap());
        let exact = parse().mean(Precision::Exact, &context).unwrap().value();
        let folded = parse().mean(Precision::Float, &context).unwrap().value();
        assert!((folded / exact - 1.0).abs() < 1e-13, "{text}: {folded}, not {exact}");
    }
}

#[test]
fn an_option_may_be_an_endless_roll_that_has_fallen() {
    let mean = |text| Roll::parse(text).unwrap().mean(Precision::Auto, &Context::new()).unwrap();
    // 1, 2 and 3 become 4, and the rest is worth 4 + 10/3.
    let kept = mean("let r = d4!; best(r, 4)");
    assert!((kept.value() - 29.0 / 6.0).abs() < 1e-12 && kept.fraction().is_none());
}

#[test]
fn a_hopeless_game_is_refused_by_its_ranges_and_a_long_narrow_one_is_not() {
    let context = || Context::new().with_memory_limit(64 << 20);
    let pig = &example("pig", &ParseOptions::new().parameter("goal", 1000.into()))[0];
    let error = pig.mean(Precision::Float, &context()).unwrap_err();
    assert!(error.message().contains("their ranges point to some"), "{error}");

    let narrow = "def go(a, b) = if a + b >= 50000 then 0 else if a > b + 2 then 1 + go(a, b + 1) \
        else if b > a + 2 or d2 == 1 then 1 + go(a + 1, b) else 1 + go(a, b + 1); go(0, 0)";
    let mean = Roll::parse(narrow).unwrap().mean(Precision::Float, &context()).unwrap();
    assert!((mean.value() - 50000.0).abs() < 1e-8);
}
