//! How files and the constructs of whole games are read.

use std::fmt::Write;

use pipsum::{Context, Dialect, Error, ErrorKind, Game, ParseOptions, Roll, Roller};

fn played(roll: &Roll) -> String {
    Roller::new(1).roll(roll, &Context::new()).unwrap().outcome().to_string()
}

fn rolls(file: &str) -> Vec<Roll> {
    let rolls = Game::parse(file).unwrap().rolls(&ParseOptions::new());
    rolls.unwrap_or_else(|error| panic!("{file}: {error}"))
}

/// Each roll's label and outcome.
fn answers(file: &str) -> Vec<String> {
    let answer = |roll: &Roll| format!("{}={}", roll.label().unwrap_or_default(), played(roll));
    rolls(file).iter().map(answer).collect()
}

fn blamed<'t>(error: &Error, source: &'t str) -> &'t str {
    &source[error.span().unwrap()]
}

#[test]
fn each_construct_has_its_meaning() {
    for (text, outcome) in [
        ("count({2d1, d1}) * 10 + count(2d1 + d1)", "23"),
        ("count({}) + count({1..0+0}) + count({1..3:2})", "6"),
        ("count(3d1>=1) + count((3d1>=1)) + count(2 > 3d1)", "9"),
        ("highest({1..5}) * 10 + lowest({1..5}, 2)", "53"),
        ("nth({9, 4, 2}, 2) + straight({1, 2, 4}) + beats({3, 1}, {2, 2})", "7"),
        ("without({1..4}, {2, 9}) * 10 + common({1, 1, 2}, {1, 2, 2})", "83"),
        ("highest(sets({1:3, 2})) + unique({5:9})", "8"),
        ("{a * b for a in {1, 2} for b in {1..3} if a != b}", "13"),
        ("count(r for r in {1..6} if r > 4)", "2"),
        ("((Hits: 2) + (hits: 1, crits: 4)).HITS", "3"),
        ("2d{(a: 1, b: 2)}", "a: 2, b: 4"),
        ("draw(2, {(rank: r) for r in {3, 4}}).rank", "7"),
        ("if \"a\" == \"A\" then 0 else “It’s #1; [@x]”", "It's #1; [@x]"),
        ("let r = d6; if r > 5 then 1 else 0 given r == 6", "1"),
        ("let a = 5d1; a + (let b = d6; b given b > a)", "11"),
        ("best(3, 4) * 10 + least(n for n in {5..9} if n > 6)", "47"),
        ("best(count(kept) for kept in subsets(3d2))", "3"),
        ("def odd(n) = n > 0 and even(n - 1); def even(n) = not n or odd(n - 1); odd(7)", "1"),
        ("def draw(n) = n; def max(p) = count(p); draw(2) + max({7, 8})", "4"),
        ("def count(x) = x; count(3d1>=1)", "3"),
        ("def r = 1; def f(dice) = dice + r; let r = 5; f(r)", "6"),
        ("let r = (level: 1); 3d1>=r.level", "3"),
        ("def l = 3; 2d1-l", "-1"),
        ("def two = 2; {{d1, 2d1}}kh2 + two", "4"),
    ] {
        let roll = Roll::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(played(&roll), outcome, "{text}");
    }
}

#[test]
fn no_new_word_is_reserved() {
    for word in ["best", "def", "given", "for", "in", "count", "set", "dice", "subsets"] {
        let text = format!("let {word} = 2d1; {{{word}, max({word}, 1)}} * {word}");
        assert_eq!(answers(&text), ["=8"], "{text}");
    }
}

#[test]
fn comments_in_a_chat_stay_comments() {
    for comment in ["given by the GM", "for damage", "says: \"a # b\"", "(\"luck\")", "\"luck\""] {
        let roll = Roll::parse(&format!("/r 1d% {comment}")).unwrap();
        assert_eq!(roll.reading(), "roll 1d100");
        assert!(roll.notes()[0].contains("was read as a comment"), "{comment}");
    }
    let roll = Roll::parse("/r 1d20 with: \"1d4\"").unwrap();
    assert!(roll.notes()[0].ends_with("is not part of the roll"));
}

#[test]
fn a_dialect_cuts_fractions_that_come_from_defs() {
    let avrae = ParseOptions::new().dialect(Dialect::Avrae);
    let roll = |text| avrae.parse(text).unwrap();
    assert_eq!(played(&roll("def half(n) = n / 2; half(3)")), "1");
    assert_eq!(roll("def f = d6; f").reading(), "def f = d6; f");
}

#[test]
fn given_is_no_comment_in_a_file_with_defs() {
    let game = Game::parse("def f = d6\nlet r = f; r given r == 6").unwrap();
    let roll = &game.rolls(&ParseOptions::new().dialect(Dialect::Avrae)).unwrap()[0];
    assert_eq!(played(roll), "6");
}

const FILE: &str = "# Two weapons
set bonus = 2  # strength
def hit(p) = highest(
  p

# the better one
) + @bonus
\"Sword, #1\": hit({1, 3})  # light
\"Axe\": # heavy
  hit(2d1)
  * 2
7
 8
def own = 9; own
";

#[test]
fn a_file_is_split_by_its_lines_however_it_was_saved() {
    let indented: String = FILE.lines().map(|line| format!("    {line}\n")).collect();
    for file in [
        FILE.into(),
        FILE.replace('\n', "\r\n"),
        FILE.replace('\n', "\r"),
        FILE.replace("  ", "\t").replace("def", "DEF").replace("set", "Set"),
        format!("\u{feff}{}", FILE.replace("\"Axe\"", "“Axe” ").trim_end()),
        indented,
    ] {
        assert_eq!(answers(&file), ["Sword, #1=5", "Axe=6", "=7", "=8", "=9"], "{file:?}");
    }
    let game = Game::parse(FILE).unwrap();
    assert!(game.defaults().eq([("bonus", "2")]));
    assert!(game.entries().iter().all(|entry| entry.text() == &FILE[entry.span()]));
    let options = ParseOptions::new().parameter("Bonus", 10.into());
    assert_eq!(played(&game.roll_of("hit({1})", &options).unwrap()), "11");
}

#[test]
fn a_roll_needs_only_the_defs_that_it_reaches() {
    let file = "def broken = 4d6 drop lowest\ndef unset = d{2..@x}kh1\ndef good = @y + other\n\
                def other = ?{z|1}\nset y = helper\ndef helper = ?{w|2}\ngood\nbroken\n3 +\nunset";
    let (game, options) = (Game::parse(file).unwrap(), ParseOptions::new());
    let results: Vec<_> = game.entries().iter().map(|entry| game.roll(entry, &options)).collect();
    assert_eq!(played(results[0].as_ref().unwrap()), "3");
    let places = results[1..].iter().map(|result| blamed(result.as_ref().unwrap_err(), file));
    assert!(places.eq(["drop lowest", "", "@x"]));
    assert_eq!(game.parameters_in("good", &options), ["y", "z", "w"]);

    let faults = game.faults(&options);
    assert_eq!(faults.len(), 1);
    assert!(faults[0].edit().unwrap().apply(file).unwrap().starts_with("def broken = 4d6dl1\n"));
    for (formula, place) in [("1 + broken", "drop lowest"), ("1 + god", "god")] {
        let error = game.roll_of(formula, &options).unwrap_err();
        assert_eq!(blamed(&error, &game.source_of(formula)), place);
    }
}

#[test]
fn fields_belong_to_the_whole_file_and_come_in_the_order_written() {
    let file = "def early = (a: 1, b: 1)\ndef unused = (c: 1)\n(b: 1) + early\nearly.c";
    assert_eq!(answers(file), ["=a: 1, b: 2", "=0"]);
}

#[test]
fn every_way_to_nest_meets_the_depth_limit() {
    let work = || {
        for (before, after) in [
            ("(a:", ").a"),
            ("highest({", "})"),
            ("{1:", "}"),
            ("{1 for a in ", "}"),
            ("{1 for a in {1} if ", "}"),
            ("(let a=1; a given a==", ")"),
            ("d{1+", "}"),
            ("draw(1,", ")"),
            ("best(0,", ")"),
            ("best(a for a in ", ")"),
            ("f(", ")"),
        ] {
            let nested =
                |depth| format!("def f(a) = a; {}1{}", before.repeat(depth), after.repeat(depth));
            assert_eq!(Roll::parse(&nested(5000)).unwrap_err().kind(), ErrorKind::Limit);
            // Some of these make no sense, but none may overflow the stack.
            for depth in [120, 255] {
                let _ = Roll::parse(&nested(depth));
            }
        }
        let chain: String = (0..3000).map(|n| format!("def f{n} = 1 + f{}\n", n + 1)).collect();
        assert_eq!(rolls(&(chain + "def f3000 = 0\nf0"))[0].reading(), "f0");
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn tokens_cover_a_file() {
    let file = "# a\nset n = 1..2\ndef f(dice x) =\n  {x for r in p}.a\n\"b\": f(\"#\") # c";
    let tokens = Game::parse(file).unwrap().tokens(&ParseOptions::new());
    let shown =
        tokens.iter().map(|token| format!("{:?}‹{}›", token.class, &file[token.span.clone()]));
    assert_eq!(
        shown.collect::<Vec<_>>().join(" "),
        "Comment‹# a› Keyword‹set› Parameter‹n› Symbol‹=› Number‹1› Symbol‹..› Number‹2› \
         Keyword‹def› Function‹f› Symbol‹(› Keyword‹dice› Name‹x› Symbol‹)› Symbol‹=› Symbol‹{› \
         Name‹x› Keyword‹for› Name‹r› Keyword‹in› Name‹p› Symbol‹}.› Name‹a› \
         Text‹\"b\"› Symbol‹:› Function‹f› Symbol‹(› Text‹\"#\"› Symbol‹)› Comment‹# c›"
    );
}

/// Cases are parted by `¦` or a line end, and `⏎` is a line end inside one.
fn report(cases: &str, describe: impl Fn(&str) -> String) -> String {
    let mut report = String::new();
    for case in cases.split(['¦', '\n']).map(str::trim) {
        writeln!(report, "{case}\n    {}", describe(&case.replace('⏎', "\n"))).unwrap();
    }
    report
}

#[test]
fn readings_and_notes() {
    let cases = r#"d20 + count(5d10>=8) ¦ def f(a, b) = a⏎f(d6,   2)⏎+ 1 ¦ def f = d6⏎2d6 ¦ {2d6, 3} + 1
        let p = 5d6; max(p) ¦ let p = 5d6; p>=5 ¦ let p = 5d6; p>=20 ¦ let p = {3d6:6}; min(p)
        max(3d6) ¦ max(d6)"#;
    let report = report(cases, |text| {
        let roll = &rolls(text)[0];
        let notes = roll.notes().iter().map(|note| format!("\n    note: {note}"));
        format!("{}{}", roll.reading(), notes.collect::<String>())
    });
    insta::assert_snapshot!(report);
}

#[test]
fn errors() {
    let cases = r#""miss ¦ "" == 1 ¦ (a: 1, A: 2) ¦ (a: 1, 2) ¦ (hits: d6).hitz ¦ d6.hits ¦ (a: 1).a.b
        {3d6:4}kh2 ¦ {5..1} ¦ {d6:-1} ¦ 3d{"a", "b"}kh1 ¦ d{d6, 2} ¦ d{} ¦ {r + for r in 2d6} ¦ {r for r of 2d6}
        hihgest(3d6) ¦ highest ¦ nth(3d6) ¦ let p = 4d6; p kh3 ¦ let p = 4d6; count(p > 1 and p < d6)
        unique(2d6) == 2d6 ¦ sets(5d6) >= 3 ¦ highest(d20, d20) ¦ best(d20, d20) ¦ let p = 3d6; p[1]
        nth({3, 1, 5}, 1) ¦ d{"heads", "tails"} == "Heads" ¦ d{(hist: 1), (hits: 2)}.hits ¦ let A = 1; let a = 2; a
        def w = (dmg: d6)⏎def f(w) = repeat(2, w.dmg)⏎f(w) ¦ def r = d20⏎if r == 20 then 2 else r > 9
        let f = d6; 1 given f == 6 ¦ d20 == {19, 20}
        subsets(3d6) ¦ best(3d6) ¦ best(0, n for n in {1, 2})
        3d6 given 3d6 > 10 ¦ let a = d6; (let b = d6; b given a > 1) ¦ let a = d6 given a > 1; a
        def f(a, b) = a⏎f(1) ¦ def f = 1⏎def F = 2 ¦ def f = 1; def f = 2; f ¦ def f(a, a) = 1 ¦ def f(a = 1
        def d6 = 1 ¦ def g = r⏎let r = 1; g ¦ def unused = @x + nope; d6 ¦ def attack = 1⏎atack
        def f = let r = d6;⏎r + 1 ¦ def f = d6⏎  f + 1 ¦ set n ¦ set n = 1⏎set N = 2 ¦ "Axe":"#;
    let report = report(cases, |text| {
        let error = Game::parse(text).unwrap().rolls(&ParseOptions::new()).expect_err(text);
        format!("at ‹{}›: {}\n    {}", blamed(&error, text), error.message(), error.help().unwrap())
    });
    insta::assert_snapshot!(report);
}

/// The file after each edit of its first error.
fn mended(file: &str) -> Vec<String> {
    let error = Game::parse(file).unwrap().rolls(&ParseOptions::new()).unwrap_err();
    error.edits().iter().map(|edit| edit.apply(file).unwrap()).collect()
}

#[test]
fn a_line_that_starts_with_an_operator_and_a_space_goes_on() {
    for (file, expected) in [
        ("def dmg = 2d1\n+ 3\n\"Damage\": dmg", &["Damage=5"][..]),
        ("8d1 # sword\r\n\r\n# curse\r\n− 3\r\n*\t2\r\n7", &["=2", "=7"]),
        ("\"Hit\": 5\n>= 4\nAND 0", &["Hit=0"]),
        ("if 0\nthen 1\nelse 2", &["=2"]),
        ("set x = 2 # base\n+ 3 # ring\n@x * 2", &["=10"]),
        ("- 2\n-3\n+4", &["=-2", "=-3", "=4"]),
    ] {
        assert_eq!(answers(file), expected, "{file:?}");
    }
}

#[test]
fn a_file_names_its_dialect_unless_the_options_do() {
    for line in [
        "dialect roll20",
        "dialect = roll20",
        "Dialect: \"Roll20\" # ours",
        "dialect roll20\ndialect roll20",
    ] {
        assert_eq!(answers(&format!("def f = 3d1>1\nf\n{line}\n2d1>1")), ["=3", "=2"], "{line}");
    }
    let game = Game::parse("3d1>1\ndialect roll20").unwrap();
    assert_eq!(game.dialect(), Some((Dialect::Roll20, 6..20)));
    assert_eq!(played(&game.roll_of("4d1>1", &ParseOptions::new()).unwrap()), "4");
    let other = ParseOptions::new().dialect(Dialect::RpgDiceRoller);
    assert_eq!(played(&game.rolls(&other).unwrap()[0]), "0");

    for (file, line) in [
        ("dialect rol20\nd6", "dialect rol20"),
        ("dialect avrae\ndialect foundry", "dialect foundry"),
    ] {
        let game = Game::parse(file).unwrap();
        let error = game.roll_of("d6", &ParseOptions::new()).unwrap_err();
        assert_eq!(blamed(&error, &game.source_of("d6")), line);
        assert!(game.rolls(&other).is_ok());
    }
    assert_eq!(mended("set dialect = avrae\nd6"), ["dialect avrae\nd6"]);
    assert_eq!(answers("def dialect = 2\ndialect\ndialect + 1"), ["=2", "=3"]);
}

#[test]
fn a_value_with_two_meanings_gets_an_edit_for_each() {
    for (values, edited) in [
        ("12-22", &["12..22", "(12-22)"][..]),
        ("-2 – 5", &["-2..5", "(-2 - 5)"]),
        ("0.1-0.5", &["0.1, 0.5", "(0.1-0.5)"]),
        ("4-6-8", &["4, 6, 8", "(4-6-8)"]),
        ("1,000", &["1000"]),
        ("500, 1,000..2,000,000", &["500, 1000..2000000"]),
        ("2,500", &["2500", "2, 500"]),
        ("9..3", &["3..9"]),
    ] {
        let file = |values| format!("set x = {values} # why\n@x");
        assert_eq!(mended(&file(values)), edited.iter().map(|it| file(it)).collect::<Vec<_>>());
    }
    for values in ["50,100", "100,200,300", "10,100,1000", "1, 000", "0,100", "1,2,100", "d{1,100}"]
    {
        assert!(Game::parse(&format!("set x = {values}")).unwrap().defaults().eq([("x", values)]));
    }
    let file = "set a = 10-2\nset b = (1-2)\nset level = 5-10\n@a + @b + ?{Level|1-4,10|5-10,20}";
    assert_eq!(answers(file), ["=27"]);
}

#[test]
fn set_takes_any_name_text_or_label() {
    for name in ["# of allies", "a=b", "2nd \"hand", "@x", "a{b}c", "(1,2", "Größe"] {
        let file = format!("set @{{{name}}} = 3 # why\n?{{{name}|1}}");
        assert_eq!(answers(&file), ["=3"], "{name}");
        assert!(Game::parse(&file).unwrap().defaults().eq([(name, "3")]));
    }
    assert_eq!(answers("set a = @{#1}\nset @{#1} = \"a, #b..c\"\n@a"), ["=a, #b..c"]);
    assert_eq!(answers("set mode = \"Lucky #2\"\n?{Mode|Lucky,1|Lucky #2,2}"), ["=2"]);
}

#[test]
fn the_first_error_of_a_file_is_its_slip() {
    for (file, slip, meant) in [
        ("def g = f(1)\ndfe f(x) = x\ng", "dfe", "def"),
        ("/r d20 attack\n+ 3", "attack", "# attack"),
        ("@x\nsett x = 3", "sett", "set"),
        ("dialet roll20\nd6", "dialet", "dialect"),
        ("def f =\n  lett r = d6;\n  r\nf", "lett", "let"),
        ("set weapon = (points: 3)\n@weapon.points", "@weapon.points", "(@weapon).points"),
    ] {
        assert_eq!(mended(file), [file.replace(slip, meant)]);
    }
    assert_eq!(answers("dialect roll20\ndef bet = 2\nbet all = in"), ["=2"]);
}
