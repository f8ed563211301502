//! The lowest and highest total of endless rolls, worked out from the rules of each.

use pipsum::Extreme::{self, Endless, Unknown};
use pipsum::{Context, ErrorKind, Precision, Roll};

fn at(total: i64) -> Extreme {
    Extreme::At(total.into())
}

fn within(total: i64) -> Extreme {
    Extreme::Within(total.into())
}

#[test]
fn an_extreme_is_right_or_is_said_to_be_unknown() {
    let cases = [
        ("(d6!)d2kh200", at(1), at(400)),
        ("(d6!)d6kl1", at(1), at(6)),
        ("(d6!)d4dl1", at(0), Endless),
        ("(d4!)d6r1kh2", at(2), at(12)),
        ("(d6!)d6!kh1", at(1), at(6)),
        ("abs(d6! - d6!)", at(0), Endless),
        ("min(d6! - d6!, 3)", Endless, at(3)),
        ("max(d6!^2, d6)", at(1), Endless),
        ("d(d6!)", at(1), Endless),
        ("d6!^2", at(1), Endless),
        ("3 - d6!^2", Endless, at(2)),
        ("10/d6!", within(0), at(10)),
        ("-10/d6!", at(-10), within(0)),
        // The highest total is 10000, far out of reach.
        ("(floor(d6!/90/90))d2kh5000", at(0), within(10000)),
        ("let a = d6!; a * a - a * a + d2", Unknown, Unknown),
    ];
    for (text, lowest, highest) in cases {
        let stats = Roll::parse(text).unwrap().stats(Precision::Auto, &Context::new()).unwrap();
        assert_eq!((stats.lowest, stats.highest), (lowest, highest), "{text}");
    }
}

#[test]
fn no_total_is_named_for_an_unknown_end() {
    let (roll, level) = (Roll::parse("10/d6!").unwrap(), "0".parse().unwrap());
    let error = roll.quantile(&level, Precision::Auto, &Context::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}
