//! Cleans a formula: one spelling for each character, and nothing left that has no effect.
//!
//! Cleaning never fails. What it cannot make sense of stays, for the parser to point at.

use std::ops::Range;

use super::Place;
use crate::error::Span;
use crate::notation::dialect::Rulebook;
use crate::notation::text::fold;

/// Stands for a `[label]`. Unlike a space, it does not end a run of modifiers.
pub(crate) const LABEL: u8 = 1;
/// Stands for a whole parameter, which [`Source::placeholder_at`] describes.
pub(crate) const PARAMETER: u8 = 2;
/// Stands for a letter outside ASCII.
pub(crate) const OTHER_LETTER: u8 = 3;
const OTHER_SYMBOL: u8 = 4;

const COMMANDS: [&str; 12] = [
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
    "!r",
    "!roll",
];

/// A formula as lower-case ASCII, with the way back to the original.
pub(crate) struct Source<'a> {
    original: &'a str,
    pub(crate) bytes: Vec<u8>,
    /// Where each byte came from, and last, where the formula ended.
    origins: Vec<u32>,
    /// For an opening bracket, the place just past its partner, or the end if it has none.
    bracket_ends: Vec<u32>,
    placeholders: Vec<Placeholder<'a>>,
    pub(crate) had_command: bool,
    /// The first `//` comment, which only rpg-dice-roller has.
    pub(crate) slash_comment: Option<&'a str>,
}

/// `@name`, `@{name}` or `?{name|default}`.
pub(crate) struct Placeholder<'a> {
    at: usize,
    pub(crate) name: &'a str,
    pub(crate) default: Option<&'a str>,
}

impl<'a> Source<'a> {
    /// The text must be shorter than 4 GiB.
    pub(crate) fn new(original: &'a str, rulebook: &mut Rulebook) -> Self {
        let folded = Folded::new(original);
        let mut range = folded.unwrapped(0..folded.bytes.len());
        let command = folded.command_length(range.clone());
        if let Some(length) = command {
            range = folded.unwrapped(range.start + length..range.end);
        }
        let mut source = Self {
            original,
            bytes: Vec::with_capacity(range.len()),
            origins: Vec::with_capacity(range.len() + 1),
            bracket_ends: Vec::new(),
            placeholders: Vec::new(),
            had_command: command.is_some(),
            slash_comment: None,
        };
        source.strip(&folded, range, rulebook);
        source.pair_brackets();
        source
    }

    /// The bytes of the original that became this stretch.
    pub(crate) fn span(&self, range: Place) -> Span {
        let origin = |at: usize| self.origins[at.min(self.bytes.len())] as usize;
        origin(range.start)..origin(range.end)
    }

    pub(crate) fn original(&self, place: Place) -> &'a str {
        &self.original[self.span(place)]
    }

    pub(crate) fn text_from(&self, at: usize) -> &[u8] {
        &self.bytes[at..]
    }

    pub(crate) fn past_blanks(&self, at: usize) -> usize {
        at + run_length(self.text_from(at), |byte| byte == b' ' || byte == LABEL)
    }

    pub(crate) fn word_at(&self, at: usize) -> &[u8] {
        let text = self.text_from(at);
        &text[..run_length(text, is_word_byte)]
    }

    pub(super) fn bracket_end(&self, opening: usize) -> usize {
        self.bracket_ends[opening] as usize
    }

    pub(crate) fn placeholders(&self) -> &[Placeholder<'a>] {
        &self.placeholders
    }

    pub(crate) fn placeholder_at(&self, at: usize) -> &Placeholder<'a> {
        &self.placeholders[self.placeholders.partition_point(|found| found.at < at)]
    }

    /// Copies the formula, with a single byte for each comment, flag, label and parameter.
    fn strip(&mut self, folded: &Folded<'a>, range: Range<usize>, rulebook: &mut Rulebook) {
        let text = &folded.bytes[..range.end];
        // Knowing the last of each closer spares a search to the end for every unclosed opener.
        let last = |closer: &[u8]| text.windows(closer.len()).rposition(|found| found == closer);
        let closers = [b"*/".as_slice(), b"}", b"]"].map(|closer| (closer, last(closer)));
        let past = |from: usize, (closer, last): (&[u8], Option<usize>)| {
            last.filter(|&last| last >= from)?;
            let offset = text[from..].windows(closer.len()).position(|found| found == closer)?;
            Some(from + offset + closer.len())
        };
        let [comment, brace, square] = closers;
        let line_end = |from: usize| from + run_length(&text[from..], |byte| byte != b'\n');

        let mut at = range.start;
        while at < text.len() {
            let rest = &text[at..];
            let replaced = match rest {
                [b'\n', ..] => Some((b' ', at + 1)),
                [b'#', ..] => Some((b' ', line_end(at))),
                [b'/', b'/', ..] if rulebook.rules().slash_comments => {
                    let end = line_end(at);
                    self.slash_comment.get_or_insert(folded.original(at..end));
                    Some((b' ', end))
                }
                [b'/', b'*', ..] => past(at + 2, comment).map(|end| (b' ', end)),
                [b'&', b'{', flag @ ..] if !flag.starts_with(b"template") => {
                    past(at, brace).map(|end| (b' ', end))
                }
                [sigil @ (b'@' | b'?'), b'{', ..] => past(at, brace).map(|end| {
                    self.add_placeholder(folded.original(at + 2..end - 1), *sigil == b'?');
                    (PARAMETER, end)
                }),
                [b'@', first, ..] if is_word_byte(*first) => {
                    let end = at + 1 + dotted_name_length(&rest[1..]);
                    self.add_placeholder(folded.original(at + 1..end), false);
                    Some((PARAMETER, end))
                }
                [b'[', b'[', ..] => {
                    self.push(b'[', folded.origins[at]);
                    at += 1;
                    None
                }
                [b'[', inside @ ..] if self.takes_label(inside) => {
                    past(at, square).map(|end| (LABEL, end))
                }
                _ => None,
            };
            let (byte, end) = replaced.unwrap_or((text[at], at + 1));
            self.push(byte, folded.origins[at]);
            at = end;
        }
        self.origins.push(folded.origins[range.end]);
    }

    /// Adds a byte, keeping every run of spaces and labels short.
    fn push(&mut self, byte: u8, origin: u32) {
        let repeated = matches!(
            (&self.bytes[..], byte),
            ([.., b' '] | [.., b' ', LABEL], b' ') | ([.., LABEL] | [.., LABEL, b' '], LABEL)
        );
        if !repeated {
            self.bytes.push(byte);
            self.origins.push(origin);
        }
    }

    fn add_placeholder(&mut self, inside: &'a str, has_default: bool) {
        let mut parts = inside.split(|c| has_default && fold(c) == '|');
        let name = parts.next().unwrap_or_default().trim();
        // In a list of choices the first is the default, and each is `value` or `title,value`.
        let choices = parts.clone().count();
        let first = parts.next().map(|first| match first.rsplit_once(',') {
            Some((_, value)) if choices > 1 => value.trim(),
            _ => first.trim(),
        });
        let default = first.filter(|default| !default.is_empty());
        self.placeholders.push(Placeholder { at: self.bytes.len(), name, default });
    }

    /// Whether a `[` followed by `inside` opens a label, given what came before it.
    fn takes_label(&self, inside: &[u8]) -> bool {
        let is_face_byte = |byte: u8| byte.is_ascii_digit() || b" ,.:+-".contains(&byte);
        let holds_faces = || inside.get(run_length(inside, is_face_byte)) == Some(&b']');
        match self.bytes.strip_suffix(b" ").unwrap_or(&self.bytes).last() {
            Some(b'd' | b'w') => !holds_faces(),
            Some(&byte) => {
                is_word_byte(byte)
                    || matches!(byte, b')' | b']' | b'}' | b'%' | b'!' | LABEL | PARAMETER)
            }
            None => false,
        }
    }

    fn pair_brackets(&mut self) {
        self.bracket_ends = vec![self.bytes.len() as u32; self.bytes.len()];
        let mut open = Vec::new();
        for (at, byte) in self.bytes.iter().enumerate() {
            if b"([{".contains(byte) {
                open.push(at);
            } else if b")]}".contains(byte)
                && let Some(opening) = open.pop()
            {
                self.bracket_ends[opening] = at as u32 + 1;
            }
        }
    }
}

/// The original with each character as one or two plain bytes.
struct Folded<'a> {
    original: &'a str,
    bytes: Vec<u8>,
    origins: Vec<u32>,
}

impl<'a> Folded<'a> {
    fn new(original: &'a str) -> Self {
        let mut bytes = Vec::with_capacity(original.len());
        let mut origins = Vec::with_capacity(original.len() + 1);
        for (origin, character) in original.char_indices() {
            match fold(character) {
                '≥' => bytes.extend(b">="),
                '≤' => bytes.extend(b"<="),
                '≠' => bytes.extend(b"!="),
                plain @ (' '..='~' | '\n') => bytes.push(plain.to_ascii_lowercase() as u8),
                other if other.is_alphabetic() => bytes.push(OTHER_LETTER),
                _ => bytes.push(OTHER_SYMBOL),
            }
            origins.resize(bytes.len(), origin as u32);
        }
        origins.push(original.len() as u32);
        Self { original, bytes, origins }
    }

    fn original(&self, range: Range<usize>) -> &'a str {
        &self.original[self.origins[range.start] as usize..self.origins[range.end] as usize]
    }

    /// The range without the spaces and the backticks around it.
    fn unwrapped(&self, mut range: Range<usize>) -> Range<usize> {
        loop {
            match self.bytes[range.clone()] {
                [b' ' | b'\n', ..] => range.start += 1,
                [.., b' ' | b'\n'] => range.end -= 1,
                [b'`', .., b'`'] => range = range.start + 1..range.end - 1,
                _ => return range,
            }
        }
    }

    fn command_length(&self, range: Range<usize>) -> Option<usize> {
        let text = &self.bytes[range];
        let length = 1 + run_length(text.get(1..)?, |byte| byte.is_ascii_lowercase());
        COMMANDS.iter().any(|command| command.as_bytes() == &text[..length]).then_some(length)
    }
}

pub(crate) fn is_letter(byte: u8) -> bool {
    byte.is_ascii_lowercase() || byte == b'_' || byte == OTHER_LETTER
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    is_letter(byte) || byte.is_ascii_digit()
}

/// How many bytes at the start of `text` are `wanted`.
pub(crate) fn run_length(text: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| wanted(byte)).count()
}

fn dotted_name_length(text: &[u8]) -> usize {
    let mut length = run_length(text, is_word_byte);
    while matches!(text[length..], [b'.', next, ..] if is_word_byte(next)) {
        length += 1 + run_length(&text[length + 1..], is_word_byte);
    }
    length
}
