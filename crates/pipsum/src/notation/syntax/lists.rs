//! Square brackets that are no label: lists, and their indexes.

use super::calls::NUMBER_FUNCTIONS;
use super::dice::starts_die;
use super::source::{LABEL, PARAMETER, Source, holds_faces, is_letter, is_word_byte, run_length};
use super::{FormulaParser, IndexSyntax, Syntax, SyntaxKind, TokenClass};
use crate::error::ErrorKind;
use crate::notation::dialect::native;

/// Longer brackets are a label, which keeps the search for their ends linear.
const LONGEST_INDEX: usize = 1024;

/// Each index or field makes the tree deeper, with no bracket to count.
const MOST_IN_A_ROW: usize = 8;

impl Source<'_> {
    /// Whether the `[` at `at` is more than the first half of an inline roll's `[[`.
    pub(super) fn opens_list(&self, at: usize) -> bool {
        !self.text_from(at).starts_with(b"[[")
            || self.bracket_end(at + 1) + 1 < self.bracket_end(at)
                && self.bytes[..self.bracket_end(at)].ends_with(b"]")
    }

    /// While cleaning: the length of the brackets that `text` starts with, if they can be an index
    /// of what came before them. Whether they are depends on the names that are known.
    pub(super) fn index_length(&self, text: &[u8]) -> Option<usize> {
        let length = formula_length(text)?;
        let before = self.bytes.strip_suffix(b" ").unwrap_or(&self.bytes);
        // A label may stand between dice and their modifiers, or between a count and its die.
        let goes_on = !text[length..].starts_with(b"!=")
            && text.get(length).is_some_and(|&next| is_word_byte(next) || next == b'!');
        let opening = self.last_closed;
        let can_be_list = match *before.last()? {
            b')' if self.bytes[..opening].last().copied().is_some_and(is_word_byte) => self
                .name_before(opening)
                .is_some_and(|name| !NUMBER_FUNCTIONS.iter().any(|it| it.as_bytes() == name)),
            b')' => !goes_on && self.starts_with_name_or_list(opening),
            b']' => {
                self.indexes.binary_search(&opening).is_ok()
                    || self.opens_list(opening)
                        && !matches!(self.bytes[..opening].last(), Some(b'd' | b'w'))
            }
            PARAMETER => {
                let (at, before) = (before.len() - 1, &before[..before.len() - 1]);
                !goes_on
                    && !before.last().copied().is_some_and(is_word_byte)
                    && self.is_bare_parameter(at)
            }
            // `d[1, 2]` lists faces, and `d[fire]6` has a label.
            b'd' | b'w' if self.name_before(before.len()).is_some_and(|name| name.len() == 1) => {
                !goes_on && !holds_faces(&text[1..])
            }
            _ => !self.wants_operand() && self.name_before(before.len()).is_some(),
        };
        can_be_list.then_some(length)
    }

    /// The word that ends at `end`, unless it is dice or their modifiers.
    fn name_before(&self, end: usize) -> Option<&[u8]> {
        let word = self.bytes[..end].rsplit(|byte| !is_word_byte(*byte)).next()?;
        let before = &self.bytes[..end - word.len()];
        let follows_dice = matches!(
            before,
            [.., b')' | b']' | b'}' | b'!' | LABEL | PARAMETER] | [.., b'd', b'%']
        );
        let is_die = starts_die(&self.bytes[end - word.len()..]);
        (word.first().copied().is_some_and(is_letter) && !is_die && !follows_dice).then_some(word)
    }

    fn starts_with_name_or_list(&self, opening: usize) -> bool {
        let inside = &self.bytes[opening..self.bytes.len().min(opening + LONGEST_INDEX)];
        let start = opening + run_length(inside, |byte| byte == b'(' || byte == b' ');
        let word = self.word_at(start);
        match self.bytes.get(start) {
            Some(b'[') => self.opens_list(start),
            Some(&PARAMETER) => self.is_bare_parameter(start),
            Some(&first) => {
                is_letter(first)
                    && !self.reads_as_die(start)
                    && !NUMBER_FUNCTIONS.iter().any(|it| it.as_bytes() == word)
            }
            None => false,
        }
    }
}

/// The length of the brackets that `text` starts with, if nothing in them would be a comment or
/// reach past their end.
fn formula_length(text: &[u8]) -> Option<usize> {
    let (mut depth, mut in_text) = (0, false);
    for (at, &byte) in text.iter().enumerate().take(LONGEST_INDEX) {
        match byte {
            b'"' => in_text = !in_text,
            _ if in_text => {}
            b'(' | b'[' | b'{' => depth += 1,
            b']' if depth == 1 => return Some(at + 1),
            b')' | b']' | b'}' if depth > 1 => depth -= 1,
            b'/' if text[at..].starts_with(b"/*") => return None,
            _ if is_word_byte(byte) || b" \n+-*/%^<>=!,.:;@".contains(&byte) => {}
            _ => return None,
        }
    }
    None
}

impl FormulaParser<'_> {
    /// Reads a list, from its opening bracket.
    #[inline(never)]
    pub(super) fn ordered(&mut self) -> Syntax {
        self.rulebook.native_to(native::NONE);
        let start = self.at;
        let list = self.listing("]");
        match list.kind {
            SyntaxKind::Broken(_) => list,
            _ => self.since(start, SyntaxKind::Ordered(list.into())),
        }
    }

    pub(super) fn index_comes_next(&self) -> bool {
        self.source.indexes.binary_search(&self.next()).is_ok()
    }

    /// Reads each field and index that follows.
    #[inline(never)]
    pub(super) fn reached_into(&mut self, mut whole: Syntax) -> Syntax {
        for _ in 0..=MOST_IN_A_ROW {
            whole = match self.field_comes_next() {
                true => self.field(whole),
                false if self.index_comes_next() => self.index(whole),
                false => return whole,
            };
        }
        let how = format!("in more than {MOST_IN_A_ROW} indexes");
        self.fail(self.source.too_deep(whole.place, &how))
    }

    /// A fault in the brackets is kept aside, since they may be a label.
    fn index(&mut self, list: Syntax) -> Syntax {
        let (opening, rulebook) = (self.skip_blanks(), self.rulebook);
        let brackets = opening..self.source.bracket_end(opening);
        self.at += 1;
        let mut ends = vec![self.closed_formula(false)];
        ends.extend(self.eat("..").then(|| self.inner_formula(false)));
        if self.ahead().starts_with(b":") {
            let help = "write a part of a list with `..`, as in `xs[2..3]`";
            self.fail(self.source.blame(
                self.next()..self.next() + 1,
                "cannot stand in an index",
                help,
            ));
        }
        ends.extend(self.close(opening, "]"));
        self.rulebook = rulebook;
        let ends = match self.fault.take_if(|fault| fault.0.kind() == ErrorKind::Input) {
            Some((error, _)) => {
                self.classify(brackets.clone(), TokenClass::Comment);
                self.at = brackets.end;
                Err(error)
            }
            None => Ok(ends),
        };
        self.since(list.place.start, SyntaxKind::Index(IndexSyntax { list, brackets, ends }.into()))
    }
}
