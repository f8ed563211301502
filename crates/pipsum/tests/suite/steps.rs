//! `steady` and `scan`.

use pipsum::{Context, ErrorKind, Precision, Roll, Roller};

use crate::lists::{chances, check, check_refused};

const WEATHER: &str =
    "def step(s) = if s == \"sun\" then d{\"sun\":9, \"rain\"} else d{\"sun\", \"rain\"}; ";

#[test]
fn steady_gives_the_share_of_each_state() {
    check(&[
        (&format!("{WEATHER}steady(step, \"rain\")"), "sun 5/6; rain 1/6"),
        ("def step(s) = (s + 1) % 3; steady(step, 0) + 1", "1 1/3; 2 1/3; 3 1/3"),
        ("def step(s) = s; steady(step, d2)", "1 1/2; 2 1/2"),
        // Two closed groups, one with a period, behind a cycle that is left for good.
        (
            "def step(s) = if s == 0 then d{1, 2, 4} else if s == 1 then d{0, 3} else if s == 4 then 4 else 5 - s; steady(step, 0)",
            "2 3/10; 3 3/10; 4 2/5",
        ),
        ("def step(xs) = [xs[2], d2]; steady(step, [0, 0])[1]", "1 1/2; 2 1/2"),
        (
            "def step(p) = without(p, draw(1, p)) + d2; count(steady(step, {1, 1}) == 2)",
            "0 1/4; 1 1/2; 2 1/4",
        ),
        (
            "def step(s) = 1 - s; def go(n) = if steady(step, n) == 1 then n else go(1 - n); go(0)",
            "0 2/3; 1 1/3",
        ),
    ]);
}

/// A walk that goes up twice as often as down has shares in proportion to `2^s`.
#[test]
fn steady_keeps_the_digits_of_rare_states() {
    let walk = "def step(s) = max(0, min(s + d{-1, 1:2}, 300)); steady(step, 0)";
    let table = Roll::parse(walk).unwrap().table(Precision::Float, &Context::new()).unwrap();
    assert_eq!(table.rows().count(), 301);
    for (row, state) in table.rows().zip(0..) {
        assert!((row.chance().to_f64() / 2f64.powi(state - 301) - 1.0).abs() < 1e-13, "{state}");
    }
}

#[test]
fn the_roller_meets_each_state_by_its_share() {
    let roll = Roll::parse(&format!("{WEATHER}steady(step, \"rain\") == \"rain\"")).unwrap();
    let (mut roller, ctx) = (Roller::new(1), Context::new());
    let rainy = (0..1200).filter(|_| *roller.roll(&roll, &ctx).unwrap().outcome() == 1).count();
    assert!((150..250).contains(&rainy), "{rainy}");
}

#[test]
fn scan_goes_through_the_faces_that_show_from_the_highest() {
    let seen = "def step(s, face, a, b) = s + [face, a, b]; ";
    check(&[
        (&format!("{seen}scan(step, [], {{1, 5, 5}}, [3, 1])"), "[5, 2, 0, 3, 0, 1, 1, 1, 1] 1"),
        (&format!("{seen}scan(step, [], d2, {{1}})"), "[1, 1, 1] 1/2; [2, 1, 0, 1, 0, 1] 1/2"),
        (&format!("{seen}scan(step, [7], {{}}, 0d6)"), "[7] 1"),
    ]);
}

#[test]
fn scan_agrees_with_the_built_in_functions() {
    let defs = "def kinds(s, face, n) = s + 1\n\
        def top(s, face, n) = if s == 0 then face else s\n\
        def shared(s, face, a, b) = s + face * min(a, b)\n";
    for (scanned, built_in) in [
        ("scan(kinds, 0, 12d6 + 3d8)", "count(unique(12d6 + 3d8))"),
        ("scan(kinds, 0, draw(5, {1..13:4}))", "count(unique(draw(5, {1..13:4})))"),
        ("scan(top, 0, lowest((d3)d6, 2))", "highest(lowest((d3)d6, 2))"),
        ("scan(top, 0, sets(6d6))", "highest(sets(6d6))"),
        ("scan(shared, 0, 4d6, 5d4kh3)", "common(4d6, 5d4kh3)"),
        ("let p = 9d6; scan(top, 0, p) - lowest(p)", "let p = 9d6; highest(p) - lowest(p)"),
        ("let p = 4d4; p - scan(shared, 0, p, 2d4)", "let p = 4d4; without(p, 2d4)"),
    ] {
        assert_eq!(
            chances(&format!("{defs}{scanned}")).unwrap(),
            chances(built_in).unwrap(),
            "{scanned}"
        );
    }
}

#[test]
fn faults_of_a_step_teach() {
    check_refused(
        ErrorKind::Input,
        &[
            ("def step(s, face, n) = s + d6; scan(step, 0, 3d6)", "must roll nothing"),
            ("def step(s, n) = s; scan(step, 0, 3d6)", "def step(state, face, n)"),
            ("def step(s, face, n) = s; scan(step, 0, 3d6, 2d6)", "gives it 4"),
            ("def step(s, face, n) = s; scan(step, 3d6)", "a def, a start"),
            ("def step(s, face, n) = s; scan(step, 0, 3d6 + 1)", "a pool is needed"),
            ("def step(s, face, n) = s; scan(step, 0, 2d{\"a\", 1})", "text"),
            ("def step(s, face, n) = 1 / (n - 2); scan(step, 0, 3d6)", "divide by zero"),
            ("def step = d6; steady(step, 0)", "def step(state)"),
            ("def step(s) = d6; steady(step(0), 0)", "just its name"),
            ("def step(s) = d6; steady(stpe, 0)", "did you mean `step`"),
            ("def step(s) = steady(step, s); step(0)", "leads back"),
        ],
    );
    check_refused(ErrorKind::Limit, &[("def step(s) = d6!; steady(step, 0)", "endlessly many")]);
}
