//! Huge, deep and malformed input: an answer or an error, never a crash.

use std::time::Duration;

use pipsum::{
    Context, Dialect, ErrorKind, ParseOptions, Precision, Roll, Roller, parse_face_counts,
};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const MEBIBYTE: usize = 1 << 20;

/// Ways to nest, as the text before and after the part inside.
const NESTINGS: [(&str, &str); 13] = [
    ("(", ")"),
    ("[[", "]]"),
    ("{d1,", "}kh1"),
    ("{", "}kh1"),
    ("d(", ")"),
    ("(", ")d1"),
    ("2d1kh(", ")"),
    ("{d1,0}=(", ")"),
    ("1^", ""),
    ("repeat(1,", ")"),
    ("let a=", ";a"),
    ("if d1 then ", " else 0"),
    ("d1-1 or d1 and not not 0 < 2+d1*-abs(", ")^d1"),
];

fn nested((before, after): (&str, &str), depth: usize) -> String {
    format!("{}d1{}", before.repeat(depth), after.repeat(depth))
}

fn refusal(text: &str) -> ErrorKind {
    Roll::parse(text).unwrap_err().kind()
}

#[test]
fn the_deepest_formulas_fit_a_small_stack() {
    let work = || {
        for nesting in NESTINGS {
            // An unoptimised build may refuse the costlier ways to nest, but never plain brackets.
            let roll = match Roll::parse(&nested(nesting, 256)) {
                Err(error) if cfg!(debug_assertions) && nesting.0 != "(" => {
                    assert_eq!(error.kind(), ErrorKind::Limit, "{nesting:?}");
                    Roll::parse(&nested(nesting, 100)).unwrap()
                }
                parsed => parsed.unwrap(),
            };
            assert_eq!(Roller::new(0).roll(&roll, &Context::new()).unwrap().total().unwrap(), 1);
            let table = roll.clone().table(Precision::Exact, &Context::new()).unwrap();
            assert!(table.rows().map(|row| row.total().unwrap()).eq([1]), "{nesting:?}");
            assert_eq!(refusal(&nested(nesting, 257)), ErrorKind::Limit, "{nesting:?}");
        }
    };
    std::thread::Builder::new().stack_size(2 * MEBIBYTE).spawn(work).unwrap().join().unwrap();
}

#[test]
fn long_chains_stay_flat_and_their_readings_short() {
    for (link, end) in [
        ("d1+", "0"),
        ("d1*", "1"),
        ("--", "d1"),
        ("not ", "d1"),
        ("d1 and ", "1"),
        ("let a=d1;", "a"),
        ("if d1-1 then 0 else ", "1"),
        ("d1[x] [y]/**/ +", "0"),
    ] {
        let text = link.repeat(MEBIBYTE / 8 / link.len()) + end;
        let roll = Roll::parse(&text).unwrap();
        assert!(roll.reading().len() < 700, "{link}");
        let rolled = Roller::new(0).roll(&roll, &Context::new()).unwrap();
        assert!(rolled.detail().len() < 20_000, "{link}");
    }
}

#[test]
fn a_formula_may_be_one_mebibyte() {
    let longest = format!("d6{}", " ".repeat(MEBIBYTE - 2));
    assert_eq!(Roll::parse(&longest).unwrap().reading(), "roll 1d6");
    assert_eq!(refusal(&(longest + " ")), ErrorKind::Limit);
    assert_eq!(refusal(&format!("d6{}", "ro1".repeat(257))), ErrorKind::Limit);
    let many_dice = format!("{}{}d6{}", "{".repeat(200), "d6+".repeat(10_000), "}kh1".repeat(200));
    assert_eq!(refusal(&many_dice), ErrorKind::Limit);
    for opener in ["1[", "@{", "1/*", "d[1", "+[a", "?{{}"] {
        assert!(Roll::parse(&opener.repeat(MEBIBYTE / 4)).is_err(), "{opener}");
    }
}

#[test]
fn values_count_towards_the_limits() {
    let kind = |text: &str, values: &[(&str, &str)]| {
        let options = values.iter().fold(ParseOptions::new(), |options, (name, value)| {
            options.parameter_text(name, value)
        });
        options.parse(text).unwrap_err().kind()
    };
    assert_eq!(kind("@a", &[("a", "1+@b"), ("b", "@A")]), ErrorKind::Input);
    assert_eq!(
        kind(&"+@a".repeat(2000), &[("a", &format!("d6[{}]", "x".repeat(2000)))]),
        ErrorKind::Limit
    );
    let deep = nested(("(", ")"), 200);
    assert_eq!(kind(&deep.replace("d1", "@a"), &[("a", &deep)]), ErrorKind::Limit);
    let queries: String = (0..300).map(|depth| format!("?{{q{depth}|")).collect();
    assert_eq!(kind(&format!("{queries}d1{}", "}".repeat(300)), &[]), ErrorKind::Limit);
}

#[test]
fn a_formula_counts_against_the_memory_limit_while_it_lives() {
    let (text, options) = ("d6+".repeat(10_000) + "1", ParseOptions::new());
    let context = Context::new().with_memory_limit(10 << 20);
    let first = options.clone().within(&context).parse(&text).unwrap();
    assert_eq!(options.clone().within(&context).parse(&text).unwrap_err().kind(), ErrorKind::Limit);
    drop(first);
    assert!(options.clone().within(&context).parse(&text).is_ok());
}

#[test]
fn messages_never_carry_control_characters() {
    let roll = Roll::parse("/r d6 fire\u{1b}[31m\u{7}").unwrap();
    let error = Roll::parse("d6 + @{a\u{1b}b}").unwrap_err();
    for text in [&roll.notes()[0], &error.to_string()] {
        assert!(!text.contains(char::is_control), "{text:?}");
    }
}

#[test]
fn rolling_keeps_to_the_limits() {
    for text in [
        "1000000000000d6",
        "1000000d6kh3",
        "d1000000000000r>1",
        "d1000000000000!>1",
        "d1000000000000!!<1000000000000kh1",
        "repeat(100000, repeat(100000, 0d6))",
        "draw(1000000, {1..1000000})",
        "2d{9223372036854775807}",
    ] {
        let context =
            Context::new().with_time_limit(Duration::from_millis(20)).with_memory_limit(1 << 20);
        let error = Roller::new(0).roll(&Roll::parse(text).unwrap(), &context).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{text}");
    }
}

#[test]
fn face_counts_as_people_type_them() {
    for text in [
        "3 2 3\n",
        "3,2,3",
        " {3, 2, 3} ",
        "[3;2;3]\r\n",
        "(3, 2, 3)",
        "\u{feff}3\t2\r\n03",
        "３，２\u{a0}3",
    ] {
        assert_eq!(parse_face_counts(text), Some(Ok(vec![3, 2, 3])), "{text:?}");
    }
    for roll in [
        "d3 2", "3 + 2", "3 +2", "3 - 2", "3 0 d6", "{3,2}kh1", "[[3]]", "{3 2", "(3)", "1.2.3",
        "3-2",
    ] {
        assert_eq!(parse_face_counts(roll), None, "{roll}");
    }
}

#[test]
fn bad_face_counts_are_pointed_at() {
    for (text, kind, span) in [
        ("3 0 3", ErrorKind::Input, 2..3),
        ("3 2.5 0", ErrorKind::Input, 2..5),
        ("[3, -2]", ErrorKind::Input, 4..6),
        ("", ErrorKind::Input, 0..0),
        ("{ }", ErrorKind::Input, 0..3),
        ("1 9223372036854775808", ErrorKind::Limit, 2..21),
    ] {
        let error = parse_face_counts(text).unwrap().unwrap_err();
        assert_eq!((error.kind(), error.span()), (kind, Some(span)), "{text}");
    }
}

#[test]
fn a_list_may_have_ten_million_face_counts() {
    let longest = "6 ".repeat(10_000_000);
    assert_eq!(parse_face_counts(&longest).unwrap().unwrap().len(), 10_000_000);
    assert_eq!(parse_face_counts(&(longest + "6")).unwrap().unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn jumbled_text_is_read_or_pointed_at() {
    let words: Vec<_> = "d|d6|2d6|3|0|df|w|%|f|kh|k|dl|p|r|ro|!|x|e|u|m|min|cs|ms|>|=|≥|≠|<|+|-|*|/|^|.|..|:|,|;| | |\n|\
         (|)|(|)|{|}|[|]|[[|]]|[a]|#|/*|*/|&{|@|@n|?{|`|/r |é|♥|let a=|a|if | then | else | and |not |floor(|draw(|drop 1|\\|adv|-l|rol1|&#125;|[[/r |@a.b-c"
        .split('|')
        .collect();
    let mut generator = ChaCha8Rng::seed_from_u64(5);
    let mut below = |bound: usize| generator.next_u32() as usize % bound;
    let (mut read, mut mended) = (0, 0);
    for _ in 0..20_000 {
        let start = ["", "2d6", "/r d6 ", "{d6"][below(4)];
        let text =
            (0..=below(7)).fold(start.to_string(), |text, _| text + words[below(words.len())]);
        let mut options = ParseOptions::new().parameter("n", 2.into()).yes_or_no(below(3) == 0);
        if let Some(&dialect) = Dialect::ALL.get(below(8)) {
            options = options.dialect(dialect);
        }
        match options.parse(&text) {
            Ok(_) => read += 1,
            Err(error) => {
                let place = error.span().and_then(|span| text.get(span));
                assert!(place.is_some() && error.help().is_some(), "{text:?}: {error:?}");
                for edited in error.edits().iter().map(|edit| edit.apply(&text).unwrap()) {
                    assert!(options.parse(&edited).is_ok(), "{text:?}: {edited:?}");
                    mended += 1;
                }
            }
        }
    }
    assert!(read > 500 && mended > 500, "{read}, {mended}");
}
