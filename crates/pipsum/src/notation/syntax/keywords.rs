//! Words that were meant as keywords. The parser only fails near them, often at the next word.

use super::source::{PARAMETER, is_letter};
use super::{Place, Source};
use crate::error::{Error, nearest};
use crate::notation::Dialect;

const IN_FORMULAS: [&str; 12] =
    ["def", "let", "if", "then", "else", "and", "or", "not", "for", "in", "given", "dice"];
const IN_FILES: [&str; 3] = ["def", "set", "dialect"];

/// What another language calls one of ours.
fn translated(word: &str) -> Option<&'static str> {
    match word {
        "var" | "val" | "const" => Some("let"),
        "function" | "func" | "fun" | "fn" | "define" => Some("def"),
        "elif" | "elsif" | "elseif" => Some("else if"),
        _ => None,
    }
}

impl Source<'_> {
    /// Those of `keywords` that the word at `place` may stand for.
    fn meant(&self, place: &Place, keywords: &[&'static str]) -> Vec<&'static str> {
        let word = self.key(place);
        if word.len() < 2 || !word.starts_with(char::is_alphabetic) || IN_FORMULAS.contains(&&*word)
        {
            return Vec::new();
        }
        // `nto(p, 2)` is a call, though `not(p, 2)` can be read.
        let is_call = self.bytes.get(place.end) == Some(&b'(');
        let slips = keywords.iter().filter_map(|keyword| nearest(&word, [*keyword]));
        translated(&word).into_iter().chain(slips).filter(|it| !is_call || *it != "not").collect()
    }

    fn not_a_keyword(&self, place: Place, keyword: &str) -> Error {
        let error =
            self.blame(place.clone(), "is not a keyword", format!("did you mean `{keyword}`?"));
        error.with_edit(self.edit(None, place, keyword))
    }

    /// An error for each keyword that the word at the file's byte `fault`, or one beside it, may
    /// stand for. Each comes with the byte that reading must then pass for the guess to be right.
    pub(crate) fn misspelt_near(&self, fault: usize) -> Vec<(Error, usize)> {
        const WORDS_TO_PASS: usize = 2;
        let words: Vec<_> = self.words().collect();
        let at = words.partition_point(|word| self.span(word.clone()).end <= fault);
        let mut guesses = Vec::new();
        for index in at.saturating_sub(1)..words.len().min(at + 2) {
            let last = &words[(index + WORDS_TO_PASS).min(words.len() - 1)];
            for keyword in self.meant(&words[index], &IN_FORMULAS) {
                let error = self.not_a_keyword(words[index].clone(), keyword);
                let growth = keyword.len().saturating_sub(words[index].len());
                guesses.push((error, self.span(last.clone()).end + growth));
            }
        }
        guesses
    }

    /// The error for a line of a file that is a def, a `set` or a `dialect` but for its first word.
    pub(crate) fn misspelt_item(&self) -> Option<Error> {
        let (first, name) = (self.token_at(0), self.past_blanks(self.word_at(0).len()));
        self.bytes
            .get(name)
            .filter(|&&byte| name > first.end && (is_letter(byte) || byte == PARAMETER))?;
        let mut after = self.past_blanks(self.token_at(name).end);
        let has_parameters = self.bytes.get(after) == Some(&b'(');
        if has_parameters {
            after = self.past_blanks(self.bracket_end(after));
        }
        let assigns = self.text_from(after).starts_with(b"=");
        let fits = |keyword: &&str| match *keyword {
            "dialect" => self.key(&(name..self.bytes.len())).parse::<Dialect>().is_ok(),
            "set" => assigns && !has_parameters && !self.bytes.contains(&b';'),
            "def" => assigns && (has_parameters || !self.bytes.contains(&b';')),
            _ => false,
        };
        let keyword = self.meant(&first, &IN_FILES).into_iter().find(fits)?;
        Some(self.not_a_keyword(first, keyword))
    }
}
