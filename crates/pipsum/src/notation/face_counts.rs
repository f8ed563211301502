//! Lists of face counts, as contest judges write them: `3 2 3` for a d3, a d2 and a d3.

use std::ops::Range;

use super::text::{excerpt, fold};
use crate::error::{Error, Result};

const MOST_DICE: usize = 10_000_000;

/// Reads a list of numbers as the face counts of some dice.
///
/// Spaces, tabs, line ends, commas or semicolons separate the numbers, and `{}`, `[]` or `()` may
/// enclose them. Text that holds anything else gives `None`: it may still be a roll.
///
/// # Errors
///
/// Fails if the list is empty or longer than ten million, or a number is not whole and positive.
///
/// ```
/// use pipsum::parse_face_counts;
///
/// assert_eq!(parse_face_counts("{3, 2, 3}"), Some(Ok(vec![3, 2, 3])));
/// assert!(parse_face_counts("3 0 3").is_some_and(|list| list.is_err()));
/// assert!(parse_face_counts("d3 + d2").is_none());
/// ```
pub fn parse_face_counts(text: &str) -> Option<Result<Vec<u64>>> {
    let Range { start: mut at, end } = inside_brackets(text);
    let bytes = &text.as_bytes()[..end];
    let mut counts = Vec::new();
    let mut fault = None;
    while at < end {
        if matches!(bytes[at], b' ' | b'\n' | b'\r' | b'\t' | b',' | b';') {
            at += 1;
            continue;
        }
        let (count, next) = match short_count(bytes, at) {
            Some((count, next)) => (count, next),
            None => {
                let entry = next_entry(text, at..end);
                let plain: String = text[entry.clone()].chars().map(fold).collect();
                at = entry.end;
                if plain.is_empty() {
                    continue;
                }
                match unusual_count(&plain)? {
                    Ok(count) => (count, at),
                    Err(problem) => {
                        fault.get_or_insert_with(|| problem.error(&plain).with_span(entry));
                        continue;
                    }
                }
            }
        };
        if counts.len() < MOST_DICE {
            counts.push(count);
        } else if fault.is_none() {
            fault = Some(
                Error::limit("the list has more than 10 million face counts")
                    .with_span(at..next)
                    .with_help("gather equal dice into a roll, as in `20000000d6`"),
            );
        }
        at = next;
    }
    Some(match fault {
        Some(fault) => Err(fault),
        None if counts.is_empty() => Err(Error::input("there are no dice in the list")
            .with_span(0..text.len())
            .with_help("give the number of faces of each die, as in `3 2 3`")),
        None => Ok(counts),
    })
}

fn is_separator(character: char) -> bool {
    matches!(fold(character), ' ' | '\n' | ',' | ';')
}

fn inside_brackets(text: &str) -> Range<usize> {
    let start = text.len() - text.trim_start_matches(is_separator).len();
    let trimmed = text[start..].trim_end_matches(is_separator);
    let mut characters = trimmed.chars();
    match (characters.next(), characters.next_back()) {
        (Some(open), Some(close))
            if matches!((fold(open), fold(close)), ('{', '}') | ('[', ']'))
                || (fold(open), fold(close)) == ('(', ')') && trimmed.contains(is_separator) =>
        {
            start + open.len_utf8()..start + trimmed.len() - close.len_utf8()
        }
        _ => start..start + trimmed.len(),
    }
}

/// The common entry, with its end: plain digits, too few to overflow, and a plain separator.
#[inline]
fn short_count(bytes: &[u8], start: usize) -> Option<(u64, usize)> {
    let mut count = 0u64;
    let mut at = start;
    while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
        count = count.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
        at += 1;
    }
    let ends = matches!(bytes.get(at), None | Some(b' ' | b'\n' | b'\r' | b'\t' | b',' | b';'));
    (ends && count > 0 && at - start <= 18).then_some((count, at))
}

fn next_entry(text: &str, range: Range<usize>) -> Range<usize> {
    let rest = text[range.clone()].trim_start_matches(is_separator);
    let start = range.end - rest.len();
    start..start + rest.find(is_separator).unwrap_or(rest.len())
}

#[derive(Clone, Copy)]
enum Problem {
    NotACount,
    TooLarge,
}

impl Problem {
    fn error(self, entry: &str) -> Error {
        let entry = excerpt(entry);
        match self {
            Self::NotACount => Error::input(format!("a die cannot have {entry} faces"))
                .with_help("give each die a whole number of faces, 1 or more, as in `3 2 3`"),
            Self::TooLarge => Error::limit(format!("a die of {entry} faces is too large"))
                .with_help(format!("keep every total at or below {}", i64::MAX)),
        }
    }
}

/// `None` if the entry is no number at all.
fn unusual_count(entry: &str) -> Option<Result<u64, Problem>> {
    let unsigned = entry.strip_prefix('-').unwrap_or(entry);
    let digits = unsigned.bytes().filter(u8::is_ascii_digit).count();
    if digits == 0 || unsigned.len() - digits > usize::from(unsigned.contains('.')) {
        return None;
    }
    if digits < entry.len() {
        return Some(Err(Problem::NotACount));
    }
    Some(match entry.parse::<i64>() {
        Ok(0) => Err(Problem::NotACount),
        Ok(count) => Ok(count as u64),
        Err(_) => Err(Problem::TooLarge),
    })
}
