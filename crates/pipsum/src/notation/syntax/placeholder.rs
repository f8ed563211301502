//! Parameters as they are written: `@name`, `@{name}`, `?{name|default}` and Roll20's drop-down
//! `?{name|label,value|label,value}`.

use super::dice::starts_die;
use super::source::{is_letter, is_word_byte, run_length};
use crate::notation::starts_with_sign;
use crate::notation::text::fold;

/// How Roll20 users keep the signs of an inner query from the outer one. `&amp;` comes last, so
/// that each level of nesting undoes one level of escaping.
const ESCAPES: [(&str, &str); 14] = [
    ("&#124;", "|"),
    ("&vert;", "|"),
    ("&#44;", ","),
    ("&comma;", ","),
    ("&#125;", "}"),
    ("&rbrace;", "}"),
    ("&#123;", "{"),
    ("&lbrace;", "{"),
    ("&#40;", "("),
    ("&#41;", ")"),
    ("&#91;", "["),
    ("&#93;", "]"),
    ("&#64;", "@"),
    ("&amp;", "&"),
];

pub(crate) struct Placeholder<'a> {
    pub(super) at: usize,
    pub(crate) name: &'a str,
    /// What follows a query's name: nothing, its default, or its choices.
    pub(crate) offer: &'a str,
}

/// A query's default, or one entry of its drop-down.
pub(crate) struct QueryChoice<'a> {
    pub(crate) label: &'a str,
    pub(crate) value: String,
}

impl<'a> Placeholder<'a> {
    pub(super) fn new(at: usize, inside: &'a str, is_query: bool) -> Self {
        let name = if is_query { split_outside(inside, '|', "{", "}")[0] } else { inside };
        let mut offer = inside[name.len()..].chars();
        offer.next();
        Self { at, name: name.trim(), offer: offer.as_str().trim() }
    }

    /// The first is the default.
    pub(crate) fn choices(&self) -> Vec<QueryChoice<'a>> {
        let entries = split_outside(self.offer, '|', "{", "}");
        let choice = |entry: &&'a str| {
            let value = split_outside(entry, ',', "([{", ")]}").pop();
            let value = value.filter(|_| entries.len() > 1).unwrap_or(entry);
            let label = entry[..entry.len() - value.len()].trim_end_matches(|c| fold(c) == ',');
            let unescaped = ESCAPES.iter().fold(value.trim().to_owned(), |text, (from, to)| {
                if text.contains('&') { text.replace(from, to) } else { text }
            });
            QueryChoice {
                label: if label.is_empty() { value } else { label }.trim(),
                value: unescaped,
            }
        };
        entries.iter().filter(|_| !self.offer.is_empty()).map(choice).collect()
    }

    /// Whether it is written to bring its own sign, as in `1d20?{bonus|+2}`.
    pub(crate) fn offers_sign(&self) -> bool {
        self.choices().iter().any(|choice| starts_with_sign(&choice.value))
    }
}

fn split_outside<'t>(text: &'t str, separator: char, openers: &str, closers: &str) -> Vec<&'t str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0usize);
    for (at, written) in text.char_indices() {
        let plain = fold(written);
        if openers.contains(plain) {
            depth += 1;
        } else if closers.contains(plain) || is_escaped_closer(&text.as_bytes()[at..]) {
            depth = depth.saturating_sub(1);
        } else if plain == separator && depth == 0 {
            parts.push(&text[start..at]);
            start = at + written.len_utf8();
        }
    }
    parts.push(&text[start..]);
    parts
}

fn is_escaped_closer(text: &[u8]) -> bool {
    let Some(mut name) = text.strip_prefix(b"&") else { return false };
    while let Some(inner) = name.strip_prefix(b"amp;") {
        name = inner;
    }
    name.starts_with(b"#125;") || name.starts_with(b"rbrace;")
}

/// The length of `text` up to the partner of its first `{`.
pub(crate) fn braces_length(text: &[u8]) -> Option<usize> {
    let mut depth = 0;
    let last = (0..text.len()).find(|&at| {
        depth += i32::from(text[at] == b'{');
        depth -= i32::from(text[at] == b'}' || depth > 1 && is_escaped_closer(&text[at..]));
        depth == 0 && text[at] == b'}'
    });
    last.map(|last| last + 1)
}

/// The length of the name after an `@`. A hyphen before a word that is neither dice nor a call is
/// part of it if `takes_hyphen`, which is told whether the name has a dot.
pub(super) fn name_length(text: &[u8], mut takes_hyphen: impl FnMut(bool) -> bool) -> usize {
    let (mut length, mut dotted) = (run_length(text, is_word_byte), false);
    while let [joint @ (b'.' | b'-'), after @ ..] = &text[length..] {
        let word = run_length(after, is_word_byte);
        let is_plain_word = || {
            is_letter(after[0])
                && !starts_die(after)
                && !after[word..].trim_ascii_start().starts_with(b"(")
        };
        if word == 0 || *joint == b'-' && !(is_plain_word() && takes_hyphen(dotted)) {
            break;
        }
        dotted |= *joint == b'.';
        length += 1 + word;
    }
    length
}
