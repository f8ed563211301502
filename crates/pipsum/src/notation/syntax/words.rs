//! The words, texts and fields of a cleaned formula, found without parsing it.

use super::Place;
use super::formula::is_joint;
use super::source::{LABEL, Source, TEXT, is_word_byte, run_length};
use crate::notation::text::{fold, name_key, straightened};

impl Source<'_> {
    /// Whether a quote after the bytes so far opens a text. Anywhere else it can be part of a
    /// chat's comment.
    pub(super) fn wants_operand(&self) -> bool {
        let blanks = self.bytes.iter().rev().take_while(|byte| matches!(**byte, b' ' | LABEL));
        let before = &self.bytes[..self.bytes.len() - blanks.count()];
        let word = before.rsplit(|byte| !is_word_byte(*byte)).next().unwrap_or_default();
        matches!(word, b"if" | b"then" | b"else" | b"and" | b"or" | b"not" | b"given" | b"in")
            || before.last().is_none_or(|byte| b"([{,:;=<>+-*/%^.".contains(byte))
    }

    pub(super) fn is_joint_at(&self, at: usize) -> bool {
        is_joint(self.word_at(at))
    }

    /// What stands between the quotes of the text at `at`.
    pub(crate) fn text_at(&self, at: usize) -> String {
        let mut inside = self.original(at..at + 1).chars();
        inside.next();
        inside.take_while(|&character| fold(character) != '"').map(straightened).collect()
    }

    /// Whether a text and a colon stand at `at`.
    pub(super) fn is_label_at(&self, at: usize) -> bool {
        self.bytes.get(at) == Some(&TEXT)
            && self.text_from(self.past_blanks(at + 1)).starts_with(b":")
    }

    /// The labels of options are not among them.
    pub(crate) fn texts(&self) -> impl Iterator<Item = usize> {
        let entries = self.entries_in_brackets();
        let is_entry = move |at: usize| entries.binary_search_by_key(&at, |it| it.1).is_ok();
        (0..self.bytes.len())
            .filter(move |&at| self.bytes[at] == TEXT && !(self.is_label_at(at) && is_entry(at)))
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = Place> {
        self.words_in(&(0..self.bytes.len()))
    }

    pub(crate) fn words_in(&self, place: &Place) -> impl Iterator<Item = Place> + use<'_> {
        let Place { start: mut at, end } = *place;
        std::iter::from_fn(move || {
            let start = at + run_length(self.text_from(at), |byte| !is_word_byte(byte));
            at = start + self.word_at(start).len();
            (start < end).then_some(start..at)
        })
    }

    /// The name at `place`, as every spelling of it has it.
    pub(crate) fn key(&self, place: &Place) -> String {
        name_key(self.original(place.clone()))
    }

    /// The names of the fields in its records.
    pub(crate) fn fields(&self) -> Vec<Place> {
        let entries = self.entries_in_brackets().into_iter();
        let in_records = entries.filter(|&(first, _)| self.field_at(first).is_some());
        in_records.filter_map(|(_, start)| self.field_at(start)).collect()
    }

    /// For each entry of a list in round brackets, where the list's first one starts and where it does.
    fn entries_in_brackets(&self) -> Vec<(usize, usize)> {
        let (mut open, mut entries) = (Vec::new(), Vec::new());
        for (at, byte) in self.bytes.iter().enumerate() {
            match byte {
                b'(' => open.push(Some(self.past_blanks(at + 1))),
                b'[' | b'{' => open.push(None),
                b')' | b']' | b'}' => drop(open.pop()),
                _ => {}
            }
            if let (b'(' | b',', Some(&Some(first))) = (byte, open.last()) {
                entries.push((first, self.past_blanks(at + 1)));
            }
        }
        entries
    }

    /// Whether `for name` stands somewhere.
    pub(crate) fn loops_over(&self, key: &str) -> bool {
        let is_for = |word: &Place| &self.bytes[word.clone()] == b"for";
        self.words()
            .zip(self.words().skip(1))
            .any(|(word, next)| is_for(&word) && self.key(&next) == key)
    }
}
