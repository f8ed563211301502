//! Text that could be taken for something else gets its plain meaning, or an edit for each meaning.

use pipsum::{Context, Dialect, Game, ParseOptions, Precision, Result, Roll, Roller};

/// The last roll of a file that has no parameters.
fn read(file: &str) -> Result<Roll> {
    Ok(Game::parse(file)?.rolls(&ParseOptions::new())?.pop().unwrap())
}

fn mean_of(roll: &Roll) -> String {
    let stats = roll.stats(Precision::Exact, &Context::new()).unwrap();
    stats.mean.fraction().unwrap().to_string()
}

fn mean(file: &str) -> String {
    mean_of(&read(file).unwrap_or_else(|error| panic!("{file}: {error}")))
}

/// The file after each edit that its error offers.
fn mended(file: &str) -> Vec<String> {
    let Err(error) = read(file) else { panic!("{file} was accepted") };
    error.edits().iter().map(|edit| edit.apply(file).unwrap()).collect()
}

#[test]
fn plain_meanings_are_given() {
    for (file, expected) in [
        ("let p = 5d6; sets(p) == {3, 2}", "25/648"),
        ("{2, 3} != sets(5d6)", "623/648"),
        ("def run = {1..3}; 3d6 == run", "1/36"),
        ("def is(p, wanted) = p == wanted; is(2d6, if d2 == 1 then {6, 6} else {1, 2})", "1/24"),
        ("sets(2d6) == sets(2d6)", "13/18"),
        ("2d{\"h\", \"t\"} == {\"h\", \"t\"}", "1/2"),
        ("let p = 2d2; without(p, {1, 1}) == {}", "1/4"),
        ("same(2d6, 2d6)", "11/216"),
        ("same(2d6, 3d6) + same({}, {}) * 2", "2"),
        ("total(unique(2d6)) == 6", "5/36"),
        ("count(r > 4 for r in 3d6)", "1"),
        ("count({a > b for a in 2d2 for b in 2d2})", "1"),
        ("def high(r) = r > 4; let hits = {high(r) for r in 3d6}; count(hits)", "1"),
        ("count(0 and r > 4 for r in 3d6)", "0"),
        ("count(if r > 4 then 1 else 0 for r in 3d6 if r < 6)", "1/2"),
        ("let p = 5d6; count(highest(p) == p)", "11375/7776"),
        ("def f(t, p) = count(t <= p); f(d6, 5d6)", "35/12"),
        ("count(2d20kh1 >= {20, 21})", "39/400"),
        ("let p = 3d6; count(p == 1 or p == 6)", "1"),
        ("let p = 3d6; let t = d2; count(p > t and not p % 2 == 0)", "1"),
        ("let s = sets(2d6); count(s == 2 or s == 3)", "1/6"),
        ("let h = 2d{(a: 1), (b: 1), 0}; count(h.a == 1 or h.b == 1)", "4/3"),
        ("let p = 2d2; count(p == highest(p) or p == 1)", "2"),
        ("max(3d6)", "119/24"),
        ("min(r + 1 for r in 2d2)", "9/4"),
        ("def top(x) = max(x); top(2d2) + top(2d6 + 3)", "47/4"),
    ] {
        assert_eq!(mean(file), expected, "{file}");
    }
}

#[test]
fn the_roller_gives_them_too() {
    for (file, expected) in [
        ("3d1 == {1:3}", "1"),
        ("{d1, d1, d1} == {1, 1, 2}", "0"),
        ("max({2, 7, 4}) * 10 + min(3d1 + 2)", "75"),
        ("let p = {1..6}; count(p == 1 or p > 4)", "3"),
    ] {
        let played = Roller::new(1).roll(&read(file).unwrap(), &Context::new()).unwrap();
        assert_eq!(played.outcome().to_string(), expected, "{file}");
    }
}

#[test]
fn rules_that_are_right_keep_their_meaning() {
    for (file, expected) in [
        ("let a = 2d6; let b = d6 + d6; a == b", "73/648"),
        ("highest(2d6) == highest(unique(2d6))", "143/648"),
        ("2d{(a: 1), 0}.a == 2d{(a: 1), 0}.a", "3/8"),
        ("def costs = {2, 3}; costs == 5", "1"),
        ("count(1 for r in 3d6) + count({0 for r in 3d6}) + count(r for r in {0, 1})", "8"),
        ("count(2d2 >= 2d1)", "1"),
        ("let n = d2; highest(3d1, n)", "3/2"),
        ("def gun = (keep: 2, damage: d6); highest(3d1, gun.keep)", "2"),
        ("def sword = d8; def axe = d8; best(sword, axe)", "9/2"),
        ("let dmg = 2d6; dmg[fire] + dmg [max] + dmg[1 of 2]", "21"),
        ("nth({5, 3, 3}, 2) + nth({d1, 2d1}, 1)", "5"),
        ("def f(m) = m == \"fire\"\nf(\"fire\")\nf(\"hire\")", "0"),
        ("d{\"tier1\", \"side A\"} == d{\"tier2\", \"side B\"} or d{\"tier1\"} == \"tier2\"", "0"),
        ("def gun = (hit: 2, hits: 1); gun.hits", "1"),
        ("d{(hp: 2), (mp: 1)}.hp", "1"),
        ("def gun = (shots: d2, damage: 2); def f(w) = repeat(w.shots, w.damage); f(gun)", "3"),
        (
            "def go(s) = if s.at > 1 then s.at else if d2 == 1 then go(s) else go((at: s.at + d1)); go((at: d1))",
            "2",
        ),
        ("def hit = d20 >= 11; if hit then 1 else if hit then 1 else 0", "3/4"),
        ("def die = d6; die >= 3 and die >= 4", "1/3"),
        (
            "def gun = (n: 2, damage: d6); if gun.n == 1 then 0 else if gun.n == 2 then 5 else 0",
            "5",
        ),
        ("let a = d6; let b = d6; a given b > 3", "7/2"),
        ("let Roll = d6; let Roll = Roll + 1; roll", "9/2"),
        ("def f = sets(3d6) > 1; if 0 then f else 2", "2"),
        ("let r = 2d6; r == {3, 4}", "1/18"),
        ("d4 + d8 == {8, 1}", "1/32"),
        ("2d2xo == {1, 1, 2}", "1/4"),
        ("let r = 2d6; count({7, 11} == r)", "2/9"),
        ("def costs = {1, 2}; count(2d6 >= costs)", "4/3"),
        ("let c = 6; 2d6==c", "1/3"),
        ("def die = d6; if die >= 3 then (if die >= 4 then 3 else 0) else 0", "1"),
        ("def die = d6; if die >= 3 then die >= 4 else 0", "1/3"),
        ("def die = d4; if die == 4 then (if die >= 3 then 2 else 1) else 0", "3/8"),
        ("def die = d4; if die >= 3 then (if die >= 2 then 2 else 1) else 0", "7/8"),
        ("def die = d2; if d2 == 1 then die == 1 else die > 1", "1/2"),
        ("{2d6,d8}[fire] + (1d8+2)[slashing] + (1d8+2)[1]", "49/2"),
        ("d{1, 3}[1] + {d1, 2}kh1[1] + 3d1[1] + (d1)[+1]", "8"),
        ("/r {d1, 2}[1] + (2d1)[2]", "5"),
        ("best(d4 + 1, 2 + d4) + best(d4 - 1, 1 - d4)", "6"),
        ("def top(p) = highest(p, 2); top(d6) + highest(d6, 1) + highest(2d1, 3)", "9"),
        ("let i = 0; nth(2d6, i)", "0"),
    ] {
        assert_eq!(mean(file), expected, "{file}");
    }
}

#[test]
fn each_meaning_has_its_edit() {
    let melta = "def melta = (shots: 2, damage: d2)\n";
    let cases: &[(&str, &[&str])] = &[
        ("unique(2d2) == unique(2d2)", &["3/8", "3/8"]),
        ("let p = 2d6; {r for r in p} != 2d6", &["205/216", "575/648"]),
        ("d20 + 1 == {19, 20}", &["1/10", "0"]),
        ("def shape(p) = sets(p)\ndef big(s) = (s) >= 2\nbig(shape(2d6))", &["1/6", "1"]),
        ("let p = 2d6; sets(p)", &["7/6", "2"]),
        ("highest(d2, d2)", &["7/4"]),
        ("highest(2d1, d2)", &["2", "3/2"]),
        ("/r d2 cold + d4 fire", &["4", "3/2"]),
        ("let a = d2; let b = d2; lowest(a, b)", &["5/4"]),
        ("highest(d2, d2, d2)", &["15/8"]),
        ("best(d2, 1d2)", &["7/4", "3/2"]),
        ("def pick(dice a, dice b) = best(a, b); pick(d2, d2)", &["7/4"]),
        ("let p = 3d2; total(p[1..2])", &["27/8"]),
        ("let p = 5d6; count(p == {5, 6})", &["5/3", "0"]),
        ("let item = 3d6; count(item != {1, 2})", &["2", "5/2"]),
        ("let c = {19, 20}; d20==c", &["1/10", "0"]),
        ("def hit(c) = d20==c; 2 * hit({19, 20})", &["1/5", "0"]),
        ("def crit = {19, 20}; d20==crit", &["1/10", "0"]),
        ("d4!={1, 2}", &["1/2", "10/3"]),
        ("d20=={19..20}", &["1/10", "0"]),
        ("2d6=={7,11}", &["2/9", "0", "0"]),
        ("2d6=={1,2}", &["1/36", "2/3", "1/18", "1/3"]),
        ("let c = {1, 2}; d20r=c", &[]),
        ("def top = 6; 2d6==top", &["5/36"]),
        ("2d6>={3, 4}", &["7/12"]),
        ("let r = 2d6; r == {7, 11}", &["2/9", "0"]),
        ("d6 + d6 != {7, 11}", &["7/9", "1"]),
        ("highest(3d2, 2) == {2, 3}", &["1/2", "0"]),
        ("3d6 == {3, 4}", &["1/54", "5/72"]),
        ("def crit(n) = n == {19, 20}; crit(19)", &["1", "0"]),
        ("def r = d4; if r >= 3 then (if r == 4 then 2 else 1) else 0", &["3/4", "5/8"]),
        ("def r = d4; if r >= 3 then 1 + (r >= 4) else 0", &["3/4", "5/8"]),
        ("{10, 20, 60}[d3]", &["30", "30"]),
        ("{3, 1, 5}[2]", &["1", "3"]),
        ("{1..6}[2]", &["2", "5"]),
        ("let p = 2d2; (p)[1]", &["7/4", "7/4"]),
        ("let p = 2d2; p[0]", &["7/4", "7/4"]),
        ("nth(2d2, 0)", &["7/4"]),
        ("best(d2 + 5, 2 + d2 + 3)", &["27/4", "13/2"]),
        ("least(2 * d2 > 2, d2 * 2 > 2)", &["1/4", "1/2"]),
        ("def a = d2; best(a, d2)", &["7/4", "3/2"]),
        ("highest(d20, 10)", &["51/4"]),
        ("let r = d4; let cap = 2; lowest(r, cap)", &["7/4"]),
        ("least(d2 for i in {1, 2})", &["5/4"]),
        ("let hand = 2d2; hand[2]", &["5/4", "5/4"]),
        ("let p = 2d2; let i = 2; unique(p)[i - 1]", &["7/4", "7/4"]),
        ("def seen = {5, 3, 3}\nseen[1] + 1", &["6", "6", "6"]),
        ("nth({3, 1, 5}, 1)", &["3", "5"]),
        ("def seen = [3, 1, 5]\nnth(seen, 1)", &["3", "5"]),
        ("[d2, d2] == 2", &["3/4", "1/4"]),
        ("[d2, d2] == {2, 1}", &["1/2", "1/2"]),
        ("count([d2, d2] == [1, 2])", &["1"]),
        ("[x for x in 2d2][1]", &["7/4"]),
        ("[x for x in {2, 1, 3}][1]", &["2", "3"]),
        ("{1, 2} in 2d2", &["1/2", "1", "0"]),
        ("let all = [x > 1 for x in [1, 2]]; count(all)", &["1", "2"]),
        ("chance(60)", &["3/5"]),
        ("sum(2d6)", &["7"]),
        ("len([1, 2])", &["2"]),
        ("def n = 2\nnd6", &["7"]),
        ("def coin = d{\"heads\", \"tails\"}\ncoin == \"Heads\"", &["1/2"]),
        ("def is(r, what) = r == what\nis(d{\"heads\", \"tails\"}, \"tials\")", &["1/2"]),
        ("count(2d{(suit: \"club\"), (suit: \"heart\")}.suit == \"clubs\")", &["1"]),
        ("d{(hits: 1), (crits: 1, hist: 2)}.hits", &["3/2"]),
        ("(hits: 2).hist", &["2"]),
        (&format!("{melta}def f(w) = repeat(w.shots, w.damage) == 3\nf(melta)"), &["1/2", "0"]),
        (
            &format!(
                "{melta}def f(w, n) = if n == 0 then 0 else w.damage + f(w, n - 1)\nf(melta, 2)"
            ),
            &["3", "3"],
        ),
        ("def roll = d4\nif roll == 4 then 2 else if roll + 1 >= 4 then 1 else 0", &["3/4", "7/8"]),
        ("def roll(n) = d(n)\nroll(4) == 1 or roll(4) == 4", &["1/2", "7/16"]),
        ("let f = d6; d4 given f == 6", &["5/2"]),
        ("let A = d6; let a = 1; A - a", &["5/2", "0"]),
        ("def A = d6; let a = 1; A - a", &[]),
        ("let p = 2d6; let q = 2d6; count(p == 1 or q == 1)", &[]),
    ];
    for (file, means) in cases {
        let found: Vec<_> = mended(file).iter().map(|file| mean(file)).collect();
        assert_eq!(found, *means, "{file}");
    }
}

#[test]
fn one_misreading_does_not_hide_the_edit_for_another() {
    assert_eq!(
        mended("let p = 3d6; p[1] + p[2]"),
        ["let p = 3d6; nth(p, 1) + p[2]", "let p = 3d6; sorted(p)[1] + p[2]"]
    );
}

#[test]
fn a_misspelt_parameter_has_an_edit() {
    assert_eq!(mended("set armour = 12\nd20 >= @armor"), ["set armour = 12\nd20 >= @armour"]);
}

#[test]
fn a_sweep_does_not_change_a_meaning() {
    let one = ParseOptions::new().parameter("n", 1.into());
    for (text, expected) in [
        ("count((@n)d1 < 2d2)", "1"),
        ("best(d(@n), d1)", "1"),
        ("(@n)d6 == {1, 2}", "0"),
        ("nth({@n, 3, 2}, 1)", "3"),
        ("2d(@n) == {1, 2}", "0"),
        ("highest((@n)d1, 2) + nth(2d6, @n - 1)", "1"),
        ("def a = d(@n); best(a, d1)", "1"),
    ] {
        assert_eq!(mean_of(&one.parse(text).unwrap()), expected, "{text}");
    }
}

#[test]
fn a_dialect_keeps_the_total_in_max_and_a_condition_after_let() {
    let foundry = ParseOptions::new().dialect(Dialect::Foundry);
    for (text, expected) in [
        ("max(3d6)", "21/2"),
        ("floor(d2)[1]", "3/2"),
        ("d6 given by the GM", "7/2"),
        ("let r = d6; r given r == 6", "6"),
    ] {
        assert_eq!(mean_of(&foundry.parse(text).unwrap()), expected, "{text}");
    }
}

#[test]
fn types_pass_through_names_calls_and_recursion() {
    for (text, is_yes_or_no, is_named) in [
        ("let hit = d20 > 10; hit", true, false),
        ("def id(x) = x; id({d6 > 3})", true, false),
        ("def win(n) = if n == 0 then d2 == 1 else 1 - win(n - 1); win(3)", true, false),
        ("def f(n) = if n == 0 then 1 else 1 + f(n - 1); f(3)", false, false),
        ("d{0, 1}", false, false),
        ("let side = d{\"a\", \"b\"}; let r = d20; if side == \"a\" then r else 0", false, false),
        ("(name: \"axe\", damage: d8).damage", false, false),
        ("def f(a, b) = if d2 == 1 then a else f(b, a); f(1, \"x\")", false, true),
        ("{card.suit for card in draw(1, {(suit: \"a\"), 0})}", false, true),
    ] {
        let roll = Roll::parse(text).unwrap();
        assert_eq!((roll.is_yes_or_no(), roll.is_named()), (is_yes_or_no, is_named), "{text}");
    }
}

#[test]
fn only_a_comparison_of_totals_gets_the_note_on_them() {
    for (file, notes) in [
        ("let p = 2d6; p=={3,4}", 0),
        ("def c = {3,4}; let p = 2d6; p!=c", 0),
        ("let p = 2d6; p==3", 1),
    ] {
        assert_eq!(read(file).unwrap().notes().len(), notes, "{file}");
    }
}

#[test]
fn a_test_of_each_item_gets_no_note_on_totals() {
    assert!(read("let p = 3d6; count(p>4 or p<2)").unwrap().notes().is_empty());
}
