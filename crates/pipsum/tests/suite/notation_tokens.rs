//! The tokens that an editor colours.

use pipsum::{Dialect, ParseOptions, tokens_in};

fn classes(text: &str, options: &ParseOptions) -> String {
    let tokens = tokens_in(text, options);
    let shown =
        tokens.iter().map(|token| format!("{:?}‹{}›", token.class, &text[token.span.clone()]));
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn each_part_has_its_class_even_in_broken_text() {
    for (text, expected) in [
        ("4d6kh3 + 1.5", "Dice‹4d6› Modifier‹kh3› Symbol‹+› Number‹1.5›"),
        ("/r ５d10≥8[é] fire 2", "Comment‹/r› Dice‹５d10› Modifier‹≥8› Comment‹[é] fire 2›"),
        (
            "let r2 = @n; max(r2)",
            "Keyword‹let› Name‹r2› Symbol‹=› Parameter‹@n› Symbol‹;› Function‹max› Symbol‹(› \
             Name‹r2› Symbol‹)›",
        ),
        ("if 2d6>7 then", "Keyword‹if› Dice‹2d6› Symbol‹>› Number‹7› Keyword‹then›"),
        (
            "(d6 + * dF! # a",
            "Symbol‹(› Dice‹d6› Symbol‹+› Symbol‹*› Dice‹dF› Modifier‹!› Comment‹# a›",
        ),
        (" ", ""),
    ] {
        assert_eq!(classes(text, &ParseOptions::new()), expected);
    }
}

#[test]
fn tokens_follow_the_dialect() {
    let avrae = ParseOptions::new().dialect(Dialect::Avrae);
    assert_eq!(classes("2d6>3", &avrae), "Dice‹2d6› Symbol‹>› Number‹3›");
}
