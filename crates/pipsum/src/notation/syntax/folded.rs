//! One spelling for each character, and the chat command around a formula.

use std::ops::Range;

use super::source::{OTHER_LETTER, OTHER_SYMBOL, run_length};
use crate::model::End;
use crate::notation::text::fold;

const COMMANDS: [&str; 14] = [
    "/r",
    "/roll",
    "/gr",
    "/gmr",
    "/gmroll",
    "/br",
    "/broll",
    "/blindroll",
    "/sr",
    "/selfroll",
    "/pr",
    "/publicroll",
    "!r",
    "!roll",
];

/// The original with each character as one or two plain bytes.
pub(super) struct Folded<'a> {
    original: &'a str,
    pub(super) bytes: Vec<u8>,
    pub(super) origins: Vec<u32>,
}

impl<'a> Folded<'a> {
    pub(super) fn new(original: &'a str) -> Self {
        let mut bytes = Vec::with_capacity(original.len());
        let mut origins = Vec::with_capacity(original.len() + 1);
        for (origin, character) in original.char_indices() {
            match fold(character) {
                '≥' => bytes.extend(b">="),
                '≤' => bytes.extend(b"<="),
                '≠' => bytes.extend(b"!="),
                plain @ (' '..='~' | '\n') => bytes.push(plain.to_ascii_lowercase() as u8),
                // A letter in another encoding may start a chat's comment.
                other if other.is_alphabetic() || other == char::REPLACEMENT_CHARACTER => {
                    bytes.push(OTHER_LETTER)
                }
                _ => bytes.push(OTHER_SYMBOL),
            }
            origins.resize(bytes.len(), origin as u32);
        }
        origins.push(original.len() as u32);
        Self { original, bytes, origins }
    }

    pub(super) fn original(&self, range: Range<usize>) -> &'a str {
        &self.original[self.origins[range.start] as usize..self.origins[range.end] as usize]
    }

    /// The range without the spaces and the backticks around it.
    pub(super) fn unwrapped(&self, mut range: Range<usize>) -> Range<usize> {
        loop {
            match self.bytes[range.clone()] {
                [b' ' | b'\n', ..] => range.start += 1,
                [.., b' ' | b'\n'] => range.end -= 1,
                [b'`', .., b'`'] => range = range.start + 1..range.end - 1,
                _ => return range,
            }
        }
    }

    pub(super) fn command_length(&self, range: Range<usize>) -> Option<usize> {
        let text = &self.bytes[range];
        let length = 1 + run_length(text.get(1..)?, |byte| byte.is_ascii_lowercase());
        COMMANDS.iter().any(|command| command.as_bytes() == &text[..length]).then_some(length)
    }

    /// Whether the formula may give names of its own, which look like the words of a chat.
    pub(super) fn binds_names(&self) -> bool {
        self.bytes
            .split(|byte| !byte.is_ascii_lowercase())
            .any(|word| word == b"let" || word == b"def")
    }

    /// The place of the first `adv` or `dis` between blanks, and the end of the ranking that it
    /// keeps. Avrae knows them in lower case only.
    pub(super) fn advantage(&self, range: Range<usize>) -> Option<(Range<usize>, End)> {
        let mut at = range.start;
        self.bytes[range].split(u8::is_ascii_whitespace).find_map(|word| {
            let place = at..at + word.len();
            at = place.end + 1;
            match (word.len() == 3).then(|| self.original(place.clone()))? {
                "adv" => Some((place, End::High)),
                "dis" => Some((place, End::Low)),
                _ => None,
            }
        })
    }
}
