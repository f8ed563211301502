//! Rules that people write in words, and their spellings.

use super::source::{Source, is_word_byte, run_length};
use crate::notation::text::excerpt;

const RULE_WORDS: &str = "drop dropping discard keep keeping reroll rerolls rerolling explode \
    exploding explodes plus minus times";

/// Whether a word tells how to roll.
pub(super) fn is_rule_word(word: &[u8]) -> bool {
    advantage(word).is_some() || RULE_WORDS.split(' ').any(|rule| rule.as_bytes() == word)
}

impl Source<'_> {
    /// The next few words from `at`, each with its end, leaving out `the`.
    fn words_from(&self, mut at: usize) -> Vec<(&[u8], usize)> {
        let mut words = Vec::new();
        while words.len() < 3 && self.text_from(at).first().copied().is_some_and(is_word_byte) {
            let word = self.word_at(at);
            if word != b"the" {
                words.push((word, at + word.len()));
            }
            at = self.past_blanks(at + word.len());
        }
        words
    }

    /// The end of a phrase like `drop the lowest 2`, and its spelling as a modifier.
    pub(super) fn keep_in_words(&self, at: usize) -> Option<(usize, String)> {
        let words = self.words_from(at);
        let (verb, default_end) = match words.first()?.0 {
            b"drop" | b"dropping" | b"discard" => ('d', 'l'),
            b"keep" | b"keeping" => ('k', 'h'),
            _ => return None,
        };
        let (mut end, mut count, mut past) = (default_end, "1".to_string(), None);
        for &(word, word_end) in &words[1..] {
            match word {
                b"lowest" | b"low" | b"worst" | b"smallest" => end = 'l',
                b"highest" | b"high" | b"best" | b"largest" => end = 'h',
                b"one" => count = "1".into(),
                b"two" => count = "2".into(),
                b"three" => count = "3".into(),
                _ if word.iter().all(u8::is_ascii_digit) => {
                    count = excerpt(&String::from_utf8_lossy(word))
                }
                _ => break,
            }
            past = Some(word_end);
        }
        Some((past?, format!("{verb}{end}{count}")))
    }

    /// The end of a phrase like `reroll 1s`, and its spelling as a modifier.
    pub(super) fn change_in_words(&self, at: usize) -> Option<(usize, String)> {
        let words = self.words_from(at);
        let &(verb, end) = words.first()?;
        let name = match verb {
            b"reroll" | b"rerolling" => "r",
            b"explode" | b"exploding" | b"explodes" => "!",
            _ => return None,
        };
        Some(match words.get(1) {
            Some(&(b"ones", end)) => (end, format!("{name}1")),
            Some(&(face @ [b'0'..=b'9', ..], end)) => {
                let digits = &face[..run_length(face, |byte| byte.is_ascii_digit())];
                (end, format!("{name}{}", excerpt(&String::from_utf8_lossy(digits))))
            }
            _ => (end, name.into()),
        })
    }
}

pub(super) fn advantage(word: &[u8]) -> Option<&'static str> {
    match word {
        b"adv" | b"advantage" => Some("kh"),
        b"dis" | b"disadvantage" => Some("kl"),
        _ => None,
    }
}
