//! Cleans a formula: one spelling for each character, and nothing left that has no effect.
//!
//! Cleaning never fails. What it cannot make sense of stays, for the parser to point at.

use std::ops::Range;

use super::Dialect;
use crate::error::Span;

/// Stands for a `[label]`. Unlike a space, it does not end a run of modifiers.
pub(super) const LABEL: u8 = 1;
/// Stands for a whole parameter, which [`Source::parameter_at`] describes.
pub(super) const PARAMETER: u8 = 2;
/// Stands for a letter outside ASCII.
pub(super) const OTHER_LETTER: u8 = 3;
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
pub(super) struct Source<'a> {
    pub(super) original: &'a str,
    pub(super) bytes: Vec<u8>,
    /// Where each byte came from, and last, where the formula ended.
    origins: Vec<u32>,
    /// For an opening bracket, the place just past its partner, or the end if it has none.
    bracket_ends: Vec<u32>,
    parameters: Vec<Parameter<'a>>,
    pub(super) had_command: bool,
    /// The first `//` comment, which only rpg-dice-roller has.
    pub(super) slash_comment: Option<&'a str>,
}

/// `@name`, `@{name}` or `?{name|default}`.
pub(super) struct Parameter<'a> {
    at: usize,
    pub(super) name: &'a str,
    pub(super) default: Option<&'a str>,
}

impl<'a> Source<'a> {
    /// The text must be shorter than 4 GiB.
    pub(super) fn new(original: &'a str, dialect: Option<Dialect>) -> Self {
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
            parameters: Vec::new(),
            had_command: command.is_some(),
            slash_comment: None,
        };
        source.strip(&folded, range, dialect == Some(Dialect::RpgDiceRoller));
        source.pair_brackets();
        source
    }

    /// The bytes of the original that became this stretch.
    pub(super) fn span(&self, range: Range<usize>) -> Span {
        let origin = |at: usize| self.origins[at.min(self.bytes.len())] as usize;
        origin(range.start)..origin(range.end)
    }

    pub(super) fn bracket_end(&self, opening: usize) -> usize {
        self.bracket_ends[opening] as usize
    }

    pub(super) fn parameters(&self) -> &[Parameter<'a>] {
        &self.parameters
    }

    pub(super) fn parameter_at(&self, at: usize) -> &Parameter<'a> {
        &self.parameters[self.parameters.partition_point(|parameter| parameter.at < at)]
    }

    /// Copies the formula, with a single byte for each comment, flag, label and parameter.
    fn strip(&mut self, folded: &Folded<'a>, range: Range<usize>, slash_comments: bool) {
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
                [b'/', b'/', ..] if slash_comments => {
                    let end = line_end(at);
                    self.slash_comment.get_or_insert(folded.original(at..end));
                    Some((b' ', end))
                }
                [b'/', b'*', ..] => past(at + 2, comment).map(|end| (b' ', end)),
                [b'&', b'{', flag @ ..] if !flag.starts_with(b"template") => {
                    past(at, brace).map(|end| (b' ', end))
                }
                [sigil @ (b'@' | b'?'), b'{', ..] => past(at, brace).map(|end| {
                    self.add_parameter(folded.original(at + 2..end - 1), *sigil == b'?');
                    (PARAMETER, end)
                }),
                [b'@', first, ..] if is_word_byte(*first) => {
                    let end = at + 1 + dotted_name_length(&rest[1..]);
                    self.add_parameter(folded.original(at + 1..end), false);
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

    fn add_parameter(&mut self, inside: &'a str, has_default: bool) {
        let mut parts = inside.split(|c| has_default && fold(c) == '|');
        let name = parts.next().unwrap_or_default().trim();
        // In a list of choices the first is the default, and each is `value` or `title,value`.
        let choices = parts.clone().count();
        let first = parts.next().map(|first| match first.rsplit_once(',') {
            Some((_, value)) if choices > 1 => value.trim(),
            _ => first.trim(),
        });
        let default = first.filter(|default| !default.is_empty());
        self.parameters.push(Parameter { at: self.bytes.len(), name, default });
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

/// The plain form of a character that has several.
pub(super) fn fold(character: char) -> char {
    match character {
        '−' | '–' => '-',
        '×' | '·' => '*',
        '÷' => '/',
        '\n' | '\r' => '\n',
        '！'..='～' => char::from((character as u32 - '！' as u32) as u8 + b'!'),
        '\u{200b}' | '\u{feff}' => ' ',
        space if space.is_whitespace() => ' ',
        other => other,
    }
}

/// What two spellings of one name have in common.
pub(super) fn name_key(name: &str) -> String {
    name.trim().chars().map(fold).flat_map(char::to_lowercase).collect()
}

/// The start of some input, fit to be quoted in a one-line message.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut characters = text.chars().map(|c| match c {
        space if space.is_whitespace() => ' ',
        control if control.is_control() => char::REPLACEMENT_CHARACTER,
        other => other,
    });
    let mut shown: String = characters.by_ref().take(LONGEST).collect();
    shown.extend(characters.next().map(|_| '…'));
    shown
}

pub(super) fn is_letter(byte: u8) -> bool {
    byte.is_ascii_lowercase() || byte == b'_' || byte == OTHER_LETTER
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    is_letter(byte) || byte.is_ascii_digit()
}

/// How many bytes at the start of `text` are `wanted`.
pub(super) fn run_length(text: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| wanted(byte)).count()
}

fn dotted_name_length(text: &[u8]) -> usize {
    let mut length = run_length(text, is_word_byte);
    while matches!(text[length..], [b'.', next, ..] if is_word_byte(next)) {
        length += 1 + run_length(&text[length + 1..], is_word_byte);
    }
    length
}
