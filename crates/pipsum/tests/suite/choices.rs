//! Options with names, choices between records, and the means of options.

use pipsum::{Context, Figure, Precision, Result, Roll, Roller};

fn mean_of(roll: &Roll) -> Result<String> {
    Ok(roll.mean(Precision::Exact, &Context::new())?.fraction().unwrap().to_string())
}

#[track_caller]
fn mean(text: &str) -> String {
    Roll::parse(text).and_then(|roll| mean_of(&roll)).unwrap_or_else(|it| panic!("{text}: {it}"))
}

#[track_caller]
fn refusal(text: &str) -> String {
    Roll::parse(text).and_then(|roll| mean_of(&roll)).unwrap_err().message().into()
}

fn chances(text: &str) -> String {
    let table = Roll::parse(text).unwrap().table(Precision::Exact, &Context::new()).unwrap();
    let rows = table.rows().map(|row| format!("{} {}", row.outcome(), row.fraction().unwrap()));
    rows.collect::<Vec<_>>().join("; ")
}

#[test]
fn names_of_options_change_no_figure() {
    assert_eq!(mean(r#"let r = d6; best("keep": r, "again": d6)"#), "17/4");
    assert_eq!(mean(r#"let r = d6; least(r, "again": let s = d6; s,)"#), "11/4");
    assert_eq!(mean(r#"best("take": n * (4 - n) for n in {1..3})"#), "4");
    // A name is no outcome, and has no say in their order.
    let text = r#"if best("hit": 1, "miss": 0) == d2 then "miss" else "hit""#;
    assert_eq!(chances(text), "miss 1/2; hit 1/2");
}

#[test]
fn names_and_fields_out_of_place_are_refused() {
    for (text, words) in [
        (r#"best("a": 1, "a": d6)"#, "names two options"),
        (r#"max("a": 1, d6)"#, "only the options"),
        (r#"best("": 1, d6)"#, "empty"),
        ("best(by: a, (a: 1), (a: d6))", "cannot stand here"),
        ("max((a: 1), (a: d6), by: a)", "cannot stand here"),
        ("best((a: 1), (a: d6), by: b).a", "no record has the field `b`"),
        (r#"best((a: 1), (a: d6), by: "a").a"#, "a field"),
        ("best((a: 1), by: a).a", "two or more options"),
        ("best((a: 1), d6, by: a).a", "where a record is needed"),
        (r#"best((a: "x", b: 1), (a: 1), by: a).b"#, "can be text"),
    ] {
        assert!(refusal(text).contains(words), "{text}: {}", refusal(text));
    }
}

/// The same games with the best rule written out, which needs no choice.
#[test]
fn other_fields_follow_the_choice_by_one() {
    let step = "let r = d6; if r == 1 then (bust: 1) else go(pot + r)";
    let games = [
        (
            format!("def go(pot) = if pot >= 30 then (score: pot) else best((score: pot), {step}, by: score); go(0)"),
            format!("def go(pot) = if pot >= 20 then (score: pot) else {step}; go(0)"),
        ),
        // A cycle, with a field that is added on the way and one that is only carried.
        (
            "def go(n) = let r = d6; (cost: 1) + least((cost: 6 - r, face: r, tries: n), go(n + 1), by: cost); go(1)".into(),
            "def go(n) = let r = d6; (cost: 1) + (if r >= 3 then (cost: 6 - r, face: r, tries: n) else go(n + 1)); go(1)".into(),
        ),
        (
            "let p = 2d4; best((sum: k + (2 - count(k))d4, kept: count(k)) for k in subsets(p), by: sum)".into(),
            "let p = 2d4; let k = {r for r in p if r > 2}; (sum: k + (2 - count(k))d4, kept: count(k))".into(),
        ),
    ];
    for (chosen, ruled) in games {
        let [by_choice, by_rule] = [&chosen, &ruled].map(|text| Roll::parse(text).unwrap());
        for field in by_rule.fields() {
            let expected = mean_of(&by_rule.field(field).unwrap()).unwrap();
            assert_eq!(mean_of(&by_choice.field(field).unwrap()).unwrap(), expected, "{chosen}");
            let (defs, roll) = chosen.rsplit_once("; ").unwrap();
            assert_eq!(mean(&format!("{defs}; {roll}.{field}")), expected, "{chosen}");
        }
        for seed in 0..10 {
            let roll = |roll| Roller::new(seed).roll(roll, &Context::new()).unwrap();
            assert_eq!(roll(&by_choice).outcome(), roll(&by_rule).outcome(), "{chosen}");
        }
    }
}

#[test]
fn a_choice_by_a_field_gives_whole_records() {
    let text = r#"let r = d3; best((a: r, how: "kept"), (a: d3, how: "again"), by: a)"#;
    let rule = r#"let r = d3; if r >= 2 then (a: r, how: "kept") else (a: d3, how: "again")"#;
    assert_eq!(chances(text), chances(rule));
}

#[test]
fn players_may_choose_by_a_field_each() {
    // Each would take the larger share a turn before the other does, so the first takes it at once.
    let centipede = "def first(n) = best((a: n + 2, b: n), second(n + 1), by: a);
        def second(n) = best((a: n, b: n + 2), if n > 8 then (a: n + 1, b: n + 1) else first(n + 1), by: b);";
    assert_eq!(mean(&format!("{centipede} first(0).a")), "2");
    assert_eq!(mean(&format!("{centipede} second(3).a")), "3");
    let cycle = "def first = best((a: 1), if d2 == 1 then (b: 1) else second, by: a);
        def second = best((b: 1), first, by: b); first.b";
    assert!(refusal(cycle).contains("cycle"));
}

/// Each option with its mean and its loss.
fn options(text: &str, precision: Precision) -> Result<String> {
    let figure =
        |it: &Figure| it.fraction().map_or(format!("~{:.3}", it.value()), |it| it.to_string());
    let options = Roll::parse(text)?.options(precision, &Context::new())?;
    let each = options
        .iter()
        .map(|it| format!("{}: {}, {}", it.option().name(), figure(it.mean()), figure(it.loss())));
    Ok(each.collect::<Vec<_>>().join("; "))
}

#[test]
fn the_first_choice_lists_its_options_best_first() {
    for (text, expected) in [
        (r#"best("keep": 3, d6, 7/2)"#, "d6: 7/2, 0; 7/2: 7/2, 0; keep: 3, 1/2"),
        ("10 + least(d6, 3) + d4", "3: 3, 0; d6: 7/2, 1/2"),
        // Later choices are the best, and no dice are rolled for an empty hand.
        (
            "def take(r) = best(r + 0d6, let s = d6; best(s, d6)); take(4)",
            "let s = d6; best(s, d6): 17/4, 0; r + 0d6: 4, 1/4",
        ),
        (
            r#"best("hold": k + (2 - count(k))d4 for k in subsets({1, 4}))"#,
            "hold = {4}: 13/2, 0; hold = {}: 5, 3/2; hold = {1, 4}: 5, 3/2; hold = {1}: 7/2, 3",
        ),
        (
            "best(a * b for a in {1, 2} for b in {a..3} if a + b != 3)",
            "a = 2, b = 3: 6, 0; a = 2, b = 2: 4, 2; a = 1, b = 3: 3, 3; a = 1, b = 1: 1, 5",
        ),
        (
            "best((a: 1, b: 9), 2d{(a: 1), (a: 2)}, by: a).b",
            "2d{(a: 1), (a: 2)}: 3, 0; (a: 1, b: 9): 1, 2",
        ),
        // Every kind of value reaches the options.
        (
            r#"def f(dice x, t, r, xs) = best(x + x == 4, (t == "a") * r.n * xs[2]); let n = 3; f(d(n), "a", (n: 2), [5, 1/4])"#,
            r#"(t == "a") * r.n * xs[2]: 1/2, 0; x + x == 4: 1/3, 1/6"#,
        ),
        (
            "best(total(k.rank) for k in subsets({(rank: 2, suit: 1)}))",
            "k (rank, suit) = {(2, 1)}: 2, 0; k (rank, suit) = {}: 0, 2",
        ),
    ] {
        assert_eq!(options(text, Precision::Exact).as_deref(), Ok(expected), "{text}");
    }
    let in_floats = options("best(1, 3d6, 2d6 + d6)", Precision::Float).unwrap();
    assert_eq!(in_floats, "3d6: ~10.500, ~0.000; 2d6 + d6: ~10.500, ~0.000; 1: ~1.000, ~9.500");
}

#[test]
fn a_first_choice_must_come_before_any_dice() {
    for (text, words) in [
        ("2d6", "has no `best`"),
        ("let r = d6; best(r, d6)", "is rolled before"),
        ("d6 + best(3, d6)", "is rolled before"),
        ("best(k for k in subsets(2d6))", "is rolled before"),
        ("def f(n) = if n > 0 then best(n, d6) else 0; f(0)", "ends before"),
        ("def f(n) = best(k for k in {1, 2} if k > n); f(2)", "no option"),
        ("best(k for k in {1..best(2, 3)})", "this other one"),
    ] {
        let error = options(text, Precision::Auto).unwrap_err();
        assert!(error.message().contains(words), "{text}: {error}");
    }
}

/// A strategy's means come from one graph, and those of `options` from a roll for each.
#[test]
fn a_strategy_has_the_means_that_each_situation_gives_alone() {
    let (ctx, pig) = (
        Context::new(),
        r#"def win(me, you, pot) = if me + pot >= 7 then 1 else best(
        "roll": let r = d3; if r == 1 then 1 - win(you, me, 0) else win(me, you, pot + r),
        "hold": if pot == 0 then 0 else 1 - win(you, me + pot, 0));"#,
    );
    let tables = Roll::parse(&format!("{pig} win(d3, 0, 0)")).unwrap().choices(&ctx).unwrap();
    assert!(tables[0].rows().len() > 10);
    for row in tables[0].rows() {
        let alone = Roll::parse(&format!("{pig} win({})", row.situation().join(", "))).unwrap();
        let alone = alone.options(Precision::Exact, &ctx).unwrap();
        assert_eq!((row.means().len(), row.chosen().name()), (2, alone[0].option().name()));
        for (option, mean) in row.means() {
            let same = alone.iter().find(|it| it.option().name() == option.name()).unwrap();
            assert_eq!(mean, Some(same.mean()));
        }
    }
}

#[test]
fn of_options_that_tie_one_that_ends_the_game_comes_first() {
    let roll = Roll::parse(r#"def f = best("stay": f, "go": d6); f"#).unwrap();
    assert_eq!(roll.options(Precision::Auto, &Context::new()).unwrap()[0].option().name(), "go");
}
