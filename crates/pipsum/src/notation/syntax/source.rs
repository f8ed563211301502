//! Cleans a formula: one spelling for each character, and nothing left that has no effect.
//!
//! Cleaning never fails. What it cannot make sense of stays, for the parser to point at.

use std::cell::LazyCell;
use std::ops::Range;

use super::folded::Folded;
use super::placeholder::{Placeholder, braces_length, name_length};
use super::{Place, comments};
use crate::error::{Error, Span, is_undecoded};
use crate::model::End;
use crate::notation::MOST_NOTES;
use crate::notation::dialect::Rulebook;
use crate::notation::text::fold;

/// Stands for a `[label]`. Unlike a space, it does not end a run of modifiers.
pub(crate) const LABEL: u8 = 1;
/// Stands for a whole parameter, which [`Source::placeholder_at`] describes.
pub(crate) const PARAMETER: u8 = 2;
/// Stands for a letter outside ASCII.
pub(crate) const OTHER_LETTER: u8 = 3;
pub(super) const OTHER_SYMBOL: u8 = 4;
/// Stands for a text with its quotes.
pub(super) const TEXT: u8 = 5;

/// A formula as lower-case ASCII, with the way back to the original.
pub(crate) struct Source<'a> {
    original: &'a str,
    pub(crate) bytes: Vec<u8>,
    /// Where each byte came from, and last, where the formula ended.
    origins: Vec<u32>,
    /// For an opening bracket, the place just past its partner, or the end if it has none.
    bracket_ends: Vec<u32>,
    /// While cleaning: the brackets that are open, and the one that was closed last.
    open: Vec<usize>,
    pub(super) last_closed: usize,
    /// The places of the square brackets that may be an index, rising.
    pub(super) indexes: Vec<usize>,
    placeholders: Vec<Placeholder<'a>>,
    pub(crate) had_command: bool,
    /// The end of the ranking that `adv` or `dis` keeps.
    pub(crate) advantage: Option<End>,
    /// On the comments that may have been meant as more.
    pub(super) notes: Vec<String>,
    /// The place of each byte whose original holds a character that was not UTF-8, and that
    /// original's. Marked comments are left out.
    pub(super) undecoded: Vec<(usize, Span)>,
    /// The place of the parameter whose value this is. Every span then points there.
    pub(super) stands_for: Option<Span>,
    /// Where it starts in its file.
    pub(crate) offset: usize,
    /// The functions whose calls are parsed as any other, since a def has taken their name.
    pub(crate) redefined: Vec<&'static str>,
}

impl<'a> Source<'a> {
    /// The text must be shorter than 4 GiB.
    pub(crate) fn new(original: &'a str, rulebook: &mut Rulebook) -> Self {
        let mut folded = Folded::new(original);
        let mut range = folded.unwrapped(0..folded.bytes.len());
        let command = folded.command_length(range.clone());
        if let Some(length) = command {
            range = folded.unwrapped(range.start + length..range.end);
        }
        let found = folded.advantage(range.clone());
        let advantage = found.filter(|_| rulebook.rules().advantage_words && !folded.binds_names());
        let advantage = advantage.map(|(place, end)| {
            folded.bytes[place].fill(b' ');
            end
        });
        let mut source = Self {
            original,
            bytes: Vec::with_capacity(range.len()),
            origins: Vec::with_capacity(range.len() + 1),
            bracket_ends: Vec::with_capacity(range.len()),
            open: Vec::new(),
            last_closed: 0,
            indexes: Vec::new(),
            placeholders: Vec::new(),
            had_command: command.is_some(),
            advantage,
            notes: Vec::new(),
            undecoded: Vec::new(),
            stands_for: None,
            offset: 0,
            redefined: Vec::new(),
        };
        source.strip(&folded, range, rulebook);

        source.redefined = source.redefinitions();
        source
    }

    /// What to point at in the user's formula.
    pub(crate) fn span(&self, range: Place) -> Span {
        let Range { start, end } = self.origin(range);
        self.stands_for.clone().unwrap_or(self.offset + start..self.offset + end)
    }

    /// The bytes of the original that became this stretch.
    fn origin(&self, range: Place) -> Span {
        let origin = |at: usize| self.origins[at.min(self.bytes.len())] as usize;
        origin(range.start)..origin(range.end)
    }

    pub(crate) fn original(&self, place: Place) -> &'a str {
        &self.original[self.origin(place)]
    }

    /// The error for the first character that was not UTF-8, unless it is in one of the `comments`.
    pub(super) fn encoding_fault(&self, comments: &[Place]) -> Option<Error> {
        let is_live = |at: &usize| {
            let next = comments.partition_point(|comment| comment.end <= *at);
            !comments.get(next).is_some_and(|comment| comment.contains(at))
        };
        let (_, origin) = self.undecoded.iter().find(|(at, _)| is_live(at))?;
        let found = origin.start + self.original[origin.clone()].find(is_undecoded)?;
        let span = self.offset + found..self.offset + self.original.ceil_char_boundary(found + 1);
        Some(Error::undecoded(self.stands_for.clone().unwrap_or(span)))
    }

    pub(crate) fn text_from(&self, at: usize) -> &[u8] {
        &self.bytes[at..]
    }

    pub(crate) fn past_blanks(&self, at: usize) -> usize {
        at + run_length(self.text_from(at), |byte| byte == b' ' || byte == LABEL)
    }

    /// The place of the blank that ends the line of `at`, or else the end.
    pub(super) fn line_end(&self, at: usize) -> usize {
        let ends_line = |&at: &usize| {
            self.bytes[at] == b' ' && self.original(at..at + 1).contains(['\n', '\r'])
        };
        (at..self.bytes.len()).find(ends_line).unwrap_or(self.bytes.len())
    }

    pub(crate) fn word_at(&self, at: usize) -> &[u8] {
        let text = self.text_from(at);
        &text[..run_length(text, is_word_byte)]
    }

    /// The whole number that is written at `at`, if one is.
    pub(crate) fn literal_at(&self, at: usize) -> Option<u64> {
        let text = self.text_from(at);
        str::from_utf8(&text[..run_length(text, |byte| byte.is_ascii_digit())]).ok()?.parse().ok()
    }

    pub(super) fn bracket_end(&self, opening: usize) -> usize {
        self.bytes.len().min(self.bracket_ends[opening] as usize)
    }

    pub(crate) fn placeholders(&self) -> &[Placeholder<'a>] {
        &self.placeholders
    }

    pub(crate) fn placeholder_at(&self, at: usize) -> &Placeholder<'a> {
        &self.placeholders[self.placeholders.partition_point(|found| found.at < at)]
    }

    /// Whether the parameter at `at` is written `@name`, without braces.
    pub(super) fn is_bare_parameter(&self, at: usize) -> bool {
        self.original[self.origins[at] as usize..].chars().nth(1).is_some_and(|it| fold(it) != '{')
    }

    /// Copies the formula, with a single byte for each comment, flag, label, text and parameter.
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
        let binds_names = LazyCell::new(|| folded.binds_names());
        // After one brace that never closes, braces no longer nest: each search could reach the end.
        let mut braces_nest = true;
        let mut inline_command = false;
        // Inside an index, no brackets are a label.
        let mut index_end = 0;

        let mut at = range.start;
        while at < text.len() {
            let rest = &text[at..];
            let replaced = match rest {
                [b'\n', ..] => Some((b' ', at + 1)),
                [b'#', after @ ..] if comments::repeats(&self.bytes, after) => None,
                [b'#' | b'\\' | b'/', ..]
                    if rest[0] != b'/'
                        || rest.starts_with(b"//") && rulebook.rules().slash_comments =>
                {
                    let ends =
                        |at| text[at] == b'\n' || inline_command && text[at..].starts_with(b"]]");
                    let end = (at..text.len()).find(|&at| ends(at)).unwrap_or(text.len());
                    let note = comments::note_on_marked(folded, at..end, rulebook);
                    self.notes.extend(note.filter(|_| self.notes.len() < MOST_NOTES));
                    Some((b' ', end))
                }
                [b'"', inside @ ..] if self.wants_operand() => {
                    let length = run_length(inside, |byte| byte != b'"' && byte != b'\n');
                    inside[length..].starts_with(b"\"").then_some((TEXT, at + length + 2))
                }
                [b'/', b'*', ..] => past(at + 2, comment).map(|end| (b' ', end)),
                [b'&', b'{', flag @ ..] if !flag.starts_with(b"template") => {
                    past(at, brace).map(|end| (b' ', end))
                }
                [sigil @ (b'@' | b'?'), b'{', ..] => {
                    let nested = braces_nest.then(|| braces_length(rest)).flatten();
                    braces_nest = nested.is_some();
                    nested.map(|length| at + length).or_else(|| past(at, brace)).map(|end| {
                        self.add_placeholder(folded.original(at + 2..end - 1), *sigil == b'?');
                        (PARAMETER, end)
                    })
                }
                [b'@', first, ..] if is_word_byte(*first) => {
                    let takes_hyphen =
                        |dotted| (dotted || rulebook.rules().hyphens_in_any_name) && !*binds_names;
                    let end = at + 1 + name_length(&rest[1..], takes_hyphen);
                    self.add_placeholder(folded.original(at + 1..end), false);
                    Some((PARAMETER, end))
                }
                [b'[', b'[', ..] => {
                    self.push(b'[', folded.origins[at]);
                    at += 1;
                    let command = folded.command_length(at + 1..text.len());
                    inline_command |= command.is_some();
                    self.had_command |= inline_command;
                    command.map(|length| (b'[', at + 1 + length))
                }
                [b'[', ..] if at < index_end => {
                    self.indexes.extend((!self.wants_operand()).then_some(self.bytes.len()));
                    None
                }
                [b'[', ..]
                    if (!self.had_command || *binds_names)
                        && let Some(length) = self.index_length(rest) =>
                {
                    index_end = at + length;
                    self.indexes.push(self.bytes.len());
                    None
                }
                [b'[', inside @ ..] if self.takes_label(inside) => {
                    past(at, square).map(|end| (LABEL, end))
                }
                // The title of Foundry's button for an inline roll.
                [b'{', ..] if inline_command && self.bytes.ends_with(b"]]") => {
                    past(at, brace).map(|end| (LABEL, end))
                }
                _ => None,
            };
            let (byte, end) = replaced.unwrap_or((text[at], at + 1));
            if byte != b' ' && folded.original(at..end).contains(is_undecoded) {
                let origin = folded.origins[at] as usize..folded.origins[end] as usize;
                self.undecoded.push((self.bytes.len(), origin));
            }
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
        if repeated {
            return;
        }
        if b"([{".contains(&byte) {
            self.open.push(self.bytes.len());
        } else if b")]}".contains(&byte)
            && let Some(opening) = self.open.pop()
        {
            (self.bracket_ends[opening], self.last_closed) = (self.bytes.len() as u32 + 1, opening);
        }
        self.bytes.push(byte);
        self.origins.push(origin);
        self.bracket_ends.push(u32::MAX);
    }

    fn add_placeholder(&mut self, inside: &'a str, is_query: bool) {
        self.placeholders.push(Placeholder::new(self.bytes.len(), inside, is_query));
    }

    /// Whether a `[` followed by `inside` opens a label, given what came before it.
    fn takes_label(&self, inside: &[u8]) -> bool {
        let before = self.bytes.strip_suffix(b" ").unwrap_or(&self.bytes);
        let ends_name = matches!(before, [.., letter, _] if is_letter(*letter));
        match before.last() {
            Some(b'd' | b'w') if !ends_name => !holds_faces(inside),
            Some(&(b')' | b']' | b'}' | b'%' | b'!' | LABEL | PARAMETER)) => true,
            Some(&byte) if is_word_byte(byte) && !self.wants_operand() => true,
            _ => comments::is_leading_label(inside),
        }
    }
}

/// Whether only numbers are listed from here to the next `]`.
pub(super) fn holds_faces(inside: &[u8]) -> bool {
    let is_face_byte = |byte: u8| byte.is_ascii_digit() || b" ,.:+-".contains(&byte);
    inside.get(run_length(inside, is_face_byte)) == Some(&b']')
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
