//! Lists, `in`, chances as numbers, `by:` and `subsets`.

use pipsum::{Context, ErrorKind, Game, Outcome, ParseOptions, Precision, Result, Roll, Roller};

/// Each outcome of a file's last roll with its exact chance, as in `[1, 2] 1/4; [2, 1] 3/4`.
pub(crate) fn chances(file: &str) -> Result<String> {
    let roll = Game::parse(file)?.rolls(&ParseOptions::new())?.pop().unwrap();
    let table = roll.table(Precision::Exact, &Context::new())?;
    let rows = table.rows().map(|row| format!("{} {}", row.outcome(), row.fraction().unwrap()));
    // Whatever is rolled is one of them.
    let mut roller = Roller::new(1);
    for _ in 0..8 {
        let rolled = roller.roll(&roll, &Context::new())?;
        assert!(table.get(rolled.outcome().clone()).is_some(), "{file}: {}", rolled.detail());
    }
    Ok(rows.collect::<Vec<_>>().join("; "))
}

#[track_caller]
pub(crate) fn check(cases: &[(&str, &str)]) {
    for (file, expected) in cases {
        assert_eq!(chances(file).as_deref(), Ok(*expected), "{file}");
    }
}

/// Each case has words that must be in the message or the help.
#[track_caller]
pub(crate) fn check_refused(kind: ErrorKind, cases: &[(&str, &str)]) {
    for (file, words) in cases {
        let error = chances(file).expect_err(file);
        let said = format!("{} / {}", error.message(), error.help().unwrap_or_default());
        assert!(error.kind() == kind && said.contains(words), "{file}: {said}");
    }
}

#[test]
fn lists_keep_their_order() {
    check(&[
        ("[3, 1..2, 5:2, 7..8:2]", "[3, 1, 2, 5, 5, 7, 7, 8, 8] 1"),
        ("[]", "[] 1"),
        ("[d2:2]", "[1, 1] 1/4; [1, 2] 1/4; [2, 1] 1/4; [2, 2] 1/4"),
        ("[0:d2]", "[0] 1/2; [0, 0] 1/2"),
        ("[2d1, \"a\", (x: 1)]", "[2, \"a\", (x: 1)] 1"),
        ("[10 * a + b for a in [2, 1] for b in {1..2} if a != b]", "[21, 12] 1"),
        ("[0 for i in [1..2] if d2 == 1]", "[] 1/4; [0] 1/2; [0, 0] 1/4"),
        ("let a = d2; let b = d1; [b] + [a] + [b]", "[1, 1, 1] 1/2; [1, 2, 1] 1/2"),
        ("def down(n) = if n == 0 then [] else down(n - d1) + [n]; down(3)", "[1, 2, 3] 1"),
        ("put([3, 1, 2], d2, 0)[1..2]", "[0, 1] 1/2; [3, 0] 1/2"),
        ("[3, 1, 2][4..3]", "[] 1"),
        ("[[1, 2], [3, 4]][2][d2]", "3 1/2; 4 1/2"),
        ("[(a: 1), (a: 2)].a", "[1, 2] 1"),
        ("sorted(2d2)", "[1, 1] 1/4; [2, 1] 1/2; [2, 2] 1/4"),
        ("let d = sorted(2d2); let i = 1; d[2] + d[i]", "2 1/4; 3 1/2; 4 1/4"),
        ("let xs = d{[1], [2, 3]}; count(xs)", "1 1/2; 2 1/2"),
        ("set xs = [5, 6]\nset i = 2\n@xs[@i]", "6 1"),
        ("def add(a, b) = a + b; [add(1, 2)] + add([4], [5])", "[3, 4, 5] 1"),
        ("if d1 == 1 then [2] else [1]", "[2] 1"),
    ]);
}

#[test]
fn pool_functions_read_the_items_of_a_list() {
    check(&[
        (
            "let xs = [1, 5, 5]; [count(xs), count(xs == 5), count(2 > xs), total(xs)]",
            "[3, 2, 1, 11] 1",
        ),
        (
            "let xs = [1, 5, 5]; [max(xs), highest(sets(xs)), count(xs == 1 or xs > 5)]",
            "[5, 2, 1] 1",
        ),
        ("count([x > 1 for x in [1, 5, 5]])", "2 1"),
        ("total([d2:40]) == 40", "0 1099511627775/1099511627776; 1 1/1099511627776"),
        ("count([d1 + a > b for a in [1..9] for b in 9d1])", "81 1"),
        ("total([(a: 1), (a: 2, b: 1)])", "a: 3, b: 1 1"),
        ("{x for x in [1, 5, 5]} == {5, 1, 5}", "1 1"),
    ]);
}

#[test]
fn several_ranks_of_a_pool_are_one_reading() {
    // A list that is read whole has every roll listed.
    let listed = chances("let s = sorted(6d4) + []; s[1] + s[4] + 1 - 2 * s[3] - s[6]").unwrap();
    for spelling in [
        "let p = 6d4; nth(p, 1) + nth(p, 4) + 1 - 2 * nth(p, 3) - nth(p, 6) + nth(p, 7)",
        "let p = 6d4; {nth(p, i) for i in {1..5} if i % 3 == 1} + 1 - {nth(p, i) for i in {3:2, 6}}",
        "let s = sorted(6d4); total(s[i] for i in [1, 4]) + 1 - s[3] * 2 - s[6]",
    ] {
        assert_eq!(chances(spelling).unwrap(), listed, "{spelling}");
    }
    // Each rank is as likely to be high as its opposite is to be low.
    let large =
        Roll::parse("let s = sorted(24d6); s[1] + s[8] + s[9] + s[16] + s[17] + s[24]").unwrap();
    let (mean, _) = large.moments(Precision::Exact, &Context::new()).unwrap();
    assert_eq!(mean.fraction().unwrap().to_string(), "21");
}

#[test]
fn a_list_is_a_state() {
    let lights = "def on(xs) = if total(xs) == 3 then 0 else 1 + on(put(xs, d3, 1)); on([0:3])";
    let (mean, _) =
        Roll::parse(lights).unwrap().moments(Precision::Exact, &Context::new()).unwrap();
    assert_eq!(mean.fraction().unwrap().to_string(), "11/2");
    check(&[(
        "def turn(order) = if d2 == 1 then order[1] else turn(order[2..3] + [order[1]]); turn([\"a\", \"b\", \"c\"])",
        "a 4/7; b 2/7; c 1/7",
    )]);
}

#[test]
fn labels_and_inline_rolls_stay() {
    check(&[
        ("[fire]d1 + [hot][cold] 2d1 + [[d1]]d1[1]", "4 1"),
        ("let dmg = d1; dmg[fire] + dmg[fire damage] + dmg[a, b] + (dmg + 1)[2]", "5 1"),
        ("if 1 then [fire]2d1 else 0", "2 1"),
        ("d[2, 2] + draw(1, [3])", "5 1"),
        ("/r d1 in the dark", "1 1"),
    ]);
}

#[test]
fn in_looks_for_an_item() {
    check(&[
        ("d20 in {1, 19..20}", "0 17/20; 1 3/20"),
        ("2d6 not in [7, 11]", "0 2/9; 1 7/9"),
        ("let p = 2d2; 1 in p and 2 in p", "0 1/2; 1 1/2"),
        ("d{\"a\", \"b\"} in {\"a\", 1}", "0 1/2; 1 1/2"),
        ("d6! in {1, 8}", "0 29/36; 1 7/36"),
        ("count(2d3 in {2, 3})", "0 1/9; 1 4/9; 2 4/9"),
        // The pool to look in is rolled once.
        ("count({1, 1} not in d2)", "0 1/2; 2 1/2"),
    ]);
}

#[test]
fn chances_are_numbers() {
    check(&[
        ("chance(0.6%)", "0 497/500; 1 3/500"),
        ("chance(10% + 5% * d2)", "0 33/40; 1 7/40"),
        ("chance(0) + chance(1)", "1 1"),
        ("7%4 + 7 % -4", "2 1"),
        ("chance(5%+10%)", "0 17/20; 1 3/20"),
        ("chance(100%-5%)", "0 1/20; 1 19/20"),
        ("chance(5% +2/10)", "0 3/4; 1 1/4"),
        ("d{1:0.3, 2..3:0.35}", "1 3/10; 2 7/20; 3 7/20"),
        ("2d{1:25%, 2:75%}kh1", "1 1/16; 2 15/16"),
        ("def coin(p) = d{\"h\":p, \"t\":1 - p}; coin(d2/4)", "h 3/8; t 5/8"),
    ]);
}

#[test]
fn records_are_ranked_by_a_field_and_then_by_the_others() {
    let cards = "def p = {(z: 9, rank: 2), (rank: 2, a: 1), (rank: 1, a: 5), 0}\n";
    check(&[
        (&format!("{cards}highest(p, by: rank).a"), "1 1"),
        (&format!("{cards}lowest(p, 3, by: rank).z"), "9 1"),
        (&format!("{cards}sorted(p, by: a).rank"), "[1, 2, 2, 0] 1"),
        ("highest({(n: 1, t: \"b\"), (n: 1, t: \"a\")}, by: n).t", "b 1"),
        ("highest(2d{(n: 1, t: \"a\"), (n: 2, t: \"b\")}, by: n).t", "a 1/4; b 3/4"),
    ]);
}

#[test]
fn subsets_stand_in_any_for() {
    check(&[
        ("[total(s) for s in subsets({1, 1, 10, 100}, 2)]", "[2, 11, 101, 110] 1"),
        ("[count(s) for s in subsets({1, 1, 2})]", "[0, 1, 1, 2, 2, 3] 1"),
        ("count(0 for s in subsets({1..30}, 2)) + count(0 for s in subsets({1, 2}, 3))", "435 1"),
        ("count(s == 3 for s in subsets(2d2, 2))", "0 1/2; 1 1/2"),
        ("best(highest(s) - lowest(s) for s in subsets(3d2, 2))", "0 1/4; 1 3/4"),
        // A tie goes to the first in the list.
        ("best(if n == 1 then 2 else d3 for n in [2, 1])", "1 1/3; 2 1/3; 3 1/3"),
    ]);
}

#[test]
fn faults_teach() {
    check_refused(
        ErrorKind::Input,
        &[
            ("[3, 1, 2][d4]", "a list of 3 items has no item 4"),
            ("[3, 1, 2][0]", "count from 1"),
            ("[3, 1, 2][2..4]", "no item 4"),
            ("sorted((d2)d6)[2]", "no item 2"),
            ("let s = sorted(2d2); s[1] + s[2] + s[3]", "no item 3"),
            ("put([], 1, 1)", "an empty list"),
            ("[1, 2] + 3", "total(xs)"),
            ("def f(xs, n) = if d2 == 1 then xs + n else f(xs, n); f([1], 0)", "total(xs)"),
            ("[1, 2] >= 3", "total(xs)"),
            ("let xs = [1]; xs[fire]", "`fire`"),
            ("let xs = [1]; xs[1?]", "no index"),
            ("let xs = [1]; xs[1:1]", "xs[2..3]"),
            ("d6 in 1..3", "{1..3}"),
            ("let n = d6 + 1; n[1]", "no list"),
            ("(track: [1, 2])", "this is a list"),
            ("chance(d2)", "between 0 and 1"),
            ("2d6 + 50%", "multiply"),
            ("d{1:0.5, 2:-0.5}", "negative"),
            ("draw(1, {1:0.5})", "whole"),
            ("highest({(n: \"a\")}, by: n)", "text"),
            ("subsets({1, 2})", "`for`"),
        ],
    );
    check_refused(
        ErrorKind::Limit,
        &[
            ("[1..1000000000000]", "at most 100000 items"),
            ("def f(xs, n) = if n == 0 then xs else f(xs + xs, n - 1); f([1], 60)", "at most"),
            ("def f(xs, n) = if n == 0 then xs else f([xs, 0], n - 1); f([1], 60)", "nested"),
            ("[d6:40]", "use a pool"),
            (&format!("[1]{}", "[1..1]".repeat(1000)), "more than 8 indexes"),
            ("count(0 for s in subsets({1..1000}, 500))", "too many subsets"),
        ],
    );
}

#[test]
fn an_outcome_that_is_a_list_makes_a_roll() {
    let list = Outcome::List(vec![2.into(), Outcome::Text("b".into())]);
    let is_same = Roll::try_from(list).unwrap().equal_to(Roll::parse("[d2, \"b\"]").unwrap());
    let (mean, _) = is_same.moments(Precision::Exact, &Context::new()).unwrap();
    assert_eq!(mean.fraction().unwrap().to_string(), "1/2");
}

#[test]
fn a_percent_sign_before_a_bare_minus_offers_both_meanings() {
    let error = Roll::parse("50%-3").unwrap_err();
    assert!(error.message().contains("percentage"), "{error}");
    assert_eq!(error.edits().len(), 2);
}
