//! Guesses at what the writer of a faulty program meant.

use super::lexer::{Lexer, Token};
use super::tree::Infix;
use crate::error::{Span, nearest};

const KEYWORDS: [&str; 9] =
    ["output", "function", "result", "loop", "if", "else", "set", "named", "over"];
const CALLS: [(&str, &str); 12] = [
    ("highest", "[highest 3 of 4d6]"),
    ("lowest", "[lowest 1 of 2d20]"),
    ("middle", "[middle 1 of 3d20]"),
    ("explode", "[explode d6]"),
    ("count", "[count {5, 6} in 4d6]"),
    ("absolute", "[absolute d6 - d6]"),
    ("abs", "[absolute d6 - d6]"),
    ("max", "[highest of d6 and d8]"),
    ("min", "[lowest of d6 and d8]"),
    ("maximum", "[maximum of 2d6]"),
    ("sort", "[sort {1, 3, 2}]"),
    ("reverse", "[reverse {1, 3, 2}]"),
];

/// Whether the text holds a statement that no roll could hold.
pub(crate) fn is_program(source: &str) -> bool {
    let mut lexer = Lexer::new(source);
    let (mut previous, mut before, mut brackets) = (Token::End, Token::End, 0);
    loop {
        let (token, span) = lexer.next_token();
        // In a roll, the word may be a parameter's name or a label in brackets.
        let starts_word = !source[..span.start].ends_with(['@', '_']) && brackets == 0;
        brackets += i32::from(token == Token::Symbol('[')) - i32::from(token == Token::Symbol(']'));
        match (before, previous, token) {
            (_, _, Token::End | Token::UnclosedText | Token::UnclosedComment) => return false,
            (_, _, Token::Word("output")) if starts_word => return true,
            (_, Token::Word("function"), Token::Symbol(':'))
            | (_, Token::Word("set"), Token::Text(_))
            | (Token::Word("loop"), Token::Variable(_), Token::Word("over")) => return true,
            _ => (before, previous) = (previous, token),
        }
    }
}

/// Advice on a token that the grammar does not allow where it stands.
pub(super) fn for_token(source: &str, token: Token, span: &Span) -> Option<String> {
    let (before, rest) = source.split_at(span.start);
    if let Some(spelling) = respell_modifier(before, rest) {
        return Some(format!("AnyDice spells this `{spelling}`"));
    }
    let starts_line = before.rsplit('\n').next().is_some_and(|line| line.trim().is_empty());
    let advice = match token {
        Token::UnclosedComment => "a comment runs from one backslash to the next",
        Token::UnclosedText => "end it with `\"`",
        Token::Variable("D") if rest[1..].starts_with(|c: char| c.is_ascii_digit()) => {
            "the dice operator is a small `d`"
        }
        Token::Word("x") | Token::Symbol('×') => "multiply with `*`",
        Token::Word("and") => "the logical operators are `&`, `|` and `!`",
        Token::Word(_) | Token::Variable(_) => return for_word(rest, starts_line),
        Token::Symbol(';') => "statements need no separator",
        Token::Symbol('.') => "numbers are whole, and a range is written `{1..6}`",
        Token::Symbol('%') => {
            "a percentile die is `d100`; the remainder of A / B is `A - A / B * B`"
        }
        Token::Symbol('\'' | '\u{2018}' | '\u{2019}') => "strings take double quotes",
        Token::Symbol('\u{2013}' | '\u{2014}' | '\u{2212}') => "subtract with a plain `-`",
        Token::Symbol(',') => "commas belong in sequences, such as `{1, 2, 3}`",
        Token::Text(_) => "a label follows `named`: `output 2d6 named \"damage\"`",
        Token::Operator(Infix::Compare(_)) => "the comparisons are `=`, `!=`, `<`, `<=`, `>`, `>=`",
        _ if rest.starts_with(['/', '#']) => "a comment stands between backslashes: `\\ so \\`",
        Token::Digits(_) | Token::Operator(Infix::Dice) | Token::Symbol('[' | '(')
            if starts_line =>
        {
            "to see a value, put `output` before it"
        }
        _ => return None,
    };
    Some(advice.to_owned())
}

fn for_word(rest: &str, starts_line: bool) -> Option<String> {
    let (written, after) = split_run(rest, |c| c.is_ascii_alphabetic() || c == '_');
    let word = written.to_ascii_lowercase();
    if let Some((_, example)) = CALLS.iter().find(|(name, _)| *name == word) {
        return Some(format!("a call stands in square brackets, in small letters: `{example}`"));
    }
    let keyword = nearest(&word, KEYWORDS).filter(|keyword| word.len() > 3 || word == *keyword);
    if let Some(keyword) = keyword {
        return (written != keyword).then(|| format!("did you mean `{keyword}`?"));
    }
    let assigns = after.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit());
    (starts_line && assigns.starts_with([':', '='])).then(|| {
        "a variable is named with capital letters and `_` only, and set with a colon: `BONUS: 2`"
            .to_owned()
    })
}

/// Advice on a variable that has no value, given those that have one.
pub(crate) fn for_unknown_variable<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    match nearest(name, known.filter(|_| name.len() > 2)) {
        Some(other) => format!("did you mean `{other}`?"),
        _ if name == "F" => "a Fudge die is `d{-1..1}`".to_owned(),
        _ if name == "D" => "the dice operator is a small `d`".to_owned(),
        _ => format!("give it one first, as in `{name}: 1`"),
    }
}

fn split_run(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches(belongs).len())
}

/// The AnyDice for dice such as `4d6`, which end `before`, with the modifier that starts `rest`.
fn respell_modifier(before: &str, rest: &str) -> Option<String> {
    let is_digit = |c: char| c.is_ascii_digit();
    let before = before.trim_end_matches(' ');
    let up_to_sides = before.trim_end_matches(is_digit);
    let up_to_count = up_to_sides.strip_suffix('d')?.trim_end_matches(is_digit);
    let dice = &before[up_to_count.len()..];
    let (count, sides) = dice.split_once('d')?;
    let sides: u32 = sides.parse().ok()?;
    let many = count.parse::<u32>().unwrap_or(1);

    let (modifier, after) = split_run(rest, |c| c.is_ascii_lowercase() || c == '!');
    let (test, after) = split_run(after, |c| "<=>".contains(c));
    let number = split_run(after, is_digit).0.parse::<u32>().ok();
    let amount = number.unwrap_or(1);
    Some(match modifier {
        "k" | "kh" | "h" => format!("[highest {amount} of {dice}]"),
        "kl" | "l" => format!("[lowest {amount} of {dice}]"),
        "km" | "m" => format!("[middle {amount} of {dice}]"),
        "dl" => format!("[highest {} of {dice}]", many.checked_sub(amount)?),
        "dh" => format!("[lowest {} of {dice}]", many.checked_sub(amount)?),
        "!" | "!!" | "e" if many == 1 => format!("[explode d{sides}]"),
        "!" | "!!" | "e" => format!("{count}d[explode d{sides}]"),
        "r" | "rr" if test.is_empty() && amount == 1 => format!("{count}d{{2..{sides}}}"),
        "cs" => {
            format!("{many}d(d{sides} {} {})", if test.is_empty() { "=" } else { test }, number?)
        }
        _ => return None,
    })
}
