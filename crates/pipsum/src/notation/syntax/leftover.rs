//! What to make of text that the grammar has no place for: a comment, or an error that proposes
//! what was probably meant.

use super::atom::starts_amount;
use super::formula::is_keyword;
use super::source::{LABEL, is_letter, is_word_byte, run_length};
use super::spelling::{reads_as_modifiers, spelling_in};
use super::{FormulaParser, Syntax, TokenClass};
use crate::error::Error;
use crate::notation::text::excerpt;

impl FormulaParser<'_> {
    /// Reads a formula, and accounts for whatever follows it.
    pub(super) fn whole_formula(&mut self, yes_or_no: bool) -> Syntax {
        let formula = self.formula(yes_or_no);
        let (next, end) = (self.next(), self.source.bytes.len());
        if next < end {
            let allowed = self.source.had_command || self.rulebook.rules().trailing_words;
            if !allowed || !self.can_be_comment(next) {
                return self.fail_after(formula, self.stray());
            }
            let doubt = self.doubt_about_comment(next).unwrap_or_default();
            self.notes
                .push(format!("{} was read as a comment{doubt}", self.source.quote(next..end)));
            self.classify(next..end, TokenClass::Comment);
        }
        self.at = end;
        if let Some(comment) = self.source.slash_comment {
            self.notes.push(format!("`{}` was read as a comment", excerpt(comment)));
        }
        formula
    }

    fn can_be_comment(&self, at: usize) -> bool {
        let text = self.source.text_from(at);
        let digits = run_length(text, |byte| byte.is_ascii_digit());
        let starts_word = |text: &[u8]| text.first().copied().is_some_and(is_letter);
        let is_words = starts_word(&text[digits..]) || matches!(text, [b'"' | b'\'', ..]);
        self.is_apart(at)
            && is_words
            && !self.source.reads_as_die(at + digits)
            && !reads_as_modifiers(text)
            && !matches!(self.source.word_at(at), b"adv" | b"dis")
            && self.keep_in_words(at).is_none()
    }

    /// What to add about a comment that may have been meant as part of the roll.
    fn doubt_about_comment(&self, start: usize) -> Option<String> {
        let bytes = &self.source.bytes;
        (start..bytes.len()).find_map(|at| {
            if matches!(bytes[at], b'+' | b'-') {
                let term = self.source.past_blanks(at + 1);
                let adds =
                    starts_amount(self.source.text_from(term)) || self.source.reads_as_die(term);
                return adds.then(|| {
                    ", so nothing in it is added; put labels in brackets, as in `1d8[cold] + 2`"
                        .into()
                });
            }
            let keep = (bytes[at - 1] == b' ').then(|| advantage(self.source.word_at(at)))??;
            Some(format!("; to roll two dice and keep one, write `2d20{keep}1` for `1d20`"))
        })
    }

    fn is_apart(&self, at: usize) -> bool {
        self.source.bytes[self.at..at].contains(&b' ')
    }

    /// The error for a missing operand.
    #[cold]
    pub(super) fn no_operand(&self) -> Error {
        const EXAMPLE: &str = "write dice or a number, as in `3d6+2`";
        let at = self.next();
        let place = self.source.token_at(at);
        match self.source.text_from(at) {
            [] if self.source.past_blanks(0) == at => {
                self.source.error(at..at, "there is no roll here", EXAMPLE)
            }
            [] => self.source.error(
                at..at,
                "the formula ends too soon",
                "end it with dice or a number, as in `3d6+2`",
            ),
            [b'[', ..] => {
                let help = "a label follows its dice, as in `2d6[fire]`; a group is in braces, as in `{1d6,1d8}kh1`";
                self.source.error(place, "`[` cannot start a roll", help)
            }
            [b'/' | b'!', letter, ..] if at == 0 && is_letter(*letter) => {
                let place = 0..1 + self.source.word_at(1).len();
                self.source.blame(
                    place,
                    "is not a known command",
                    "use `/roll` or `!roll`, or leave it out",
                )
            }
            _ if matches!(self.source.word_at(at), b"let" | b"if" | b"not") => {
                let word = String::from_utf8_lossy(self.source.word_at(at));
                self.source.blame(
                    place,
                    "cannot stand here",
                    format!("put brackets around it: `({word} …)`"),
                )
            }
            _ => self.broken_mark(at).unwrap_or_else(|| {
                let message = format!(
                    "dice or a number should stand where {} is",
                    self.source.quote(place.clone())
                );
                self.source.error(place, message, EXAMPLE)
            }),
        }
    }

    /// The error for something that cleaning would have taken care of, had it been complete.
    fn broken_mark(&self, at: usize) -> Option<Error> {
        let (length, message, help) = match self.source.text_from(at) {
            [b'&', b'{', flag @ ..] if flag.starts_with(b"template") => {
                (10, "Roll20's templates are not supported", "keep only the roll, as in `1d20+5`")
            }
            [b'&' | b'@' | b'?', b'{', ..] => (2, "this brace is never closed", "add `}`"),
            [b'@', ..] => (1, "a parameter needs a name", "write one, as in `@bonus`"),
            [b'*', ..] if self.source.bytes[..at].ends_with(b"/") => {
                (1, "this comment is never closed", "add `*/`")
            }
            _ => return None,
        };
        Some(self.source.error(at..at + length, message, help))
    }

    /// The error for a missing keyword or separator.
    #[cold]
    pub(super) fn missing(&self, what: &str, help: &str) -> Error {
        let at = self.next();
        let starts_roll = starts_amount(self.source.text_from(at)) || self.source.reads_as_die(at);
        let slip = self.slip(at).filter(|_| !starts_roll);
        slip.unwrap_or_else(|| {
            self.source.error(self.source.token_at(at), format!("{what} is missing here"), help)
        })
    }

    #[cold]
    pub(super) fn unclosed(&self, opening: usize, closer: &str) -> Error {
        let at = self.next();
        let place = opening..opening + closer.len();
        match self.source.text_from(at) {
            [] => {
                let message = format!("this {} is never closed", self.source.quote(place.clone()));
                self.source.error(place, message, format!("add `{closer}`"))
            }
            [b')' | b']' | b'}' | b',' | b';', ..] => {
                let message = format!("{} should be closed before this", self.source.quote(place));
                self.source.error(at..at + 1, message, format!("write `{closer}` here"))
            }
            _ => self.stray(),
        }
    }

    /// The error for what follows a complete roll without joining it.
    fn stray(&self) -> Error {
        let at = self.next();
        if let Some(error) = self.slip(at).or_else(|| self.broken_mark(at)) {
            return error;
        }
        let word = self.source.word_at(at);
        let place = self.source.token_at(at);
        let quoted = self.source.quote(place.clone());
        let (message, help) = match self.source.text_from(at)[0] {
            b')' | b']' | b'}' => (format!("{quoted} closes no bracket"), "remove it".into()),
            b'[' => ("this label is never closed".into(), "add `]`".into()),
            b',' => (
                "a list needs braces".into(),
                "write a group such as `{1d6,1d8}kh1`, and decimals with a point".into(),
            ),
            _ if is_keyword(word) => {
                let help = "write `if d20 >= 15 then 2d6 else 0` or `let r = d6; r + r`".into();
                (format!("{quoted} cannot stand here"), help)
            }
            _ if word.is_empty() => (
                format!("{quoted} has no meaning here"),
                format!("remove it: {}", self.source.respelled(place.clone(), "")),
            ),
            _ => {
                let help = format!(
                    "to keep it as a comment, write {}",
                    self.source.respelled(at..at, "# ")
                );
                (format!("{quoted} is not part of the notation"), help)
            }
        };
        self.source.error(place, message, help)
    }

    /// The error for text at `at` whose intention can be guessed.
    fn slip(&self, at: usize) -> Option<Error> {
        let (text, word) = (self.source.text_from(at), self.source.word_at(at));
        let place = self.source.token_at(at);
        let quoted = self.source.quote(place.clone());
        let gap = self.at..at;
        let after_dice = self.last_dice_end == Some(self.at);
        if let Some((end, modifier)) = self.keep_in_words(at).or_else(|| self.change_in_words(at)) {
            let help = if after_dice {
                format!("write {}", self.source.respelled(self.at..end, &modifier))
            } else {
                format!("write `{modifier}` right after the dice, as in `4d6{modifier}`")
            };
            return Some(self.source.blame(at..end, "is not notation", help));
        }
        let operator = match word {
            b"plus" => "+",
            b"minus" => "-",
            b"times" => "*",
            [b'x'] | [b'x', b'0'..=b'9', ..] => "*",
            _ => "",
        };
        let (message, help) = if !operator.is_empty() {
            let name = at..at + run_length(word, is_letter);
            (
                format!("{} is not an operator here", self.source.quote(name.clone())),
                format!("write {}", self.source.respelled(name, operator)),
            )
        } else if let Some(keep) = advantage(word) {
            (
                format!("{quoted} is not notation"),
                format!("roll two dice and keep one: write `2d20{keep}1` for `1d20`"),
            )
        } else if self.source.reads_as_die(at) && self.follows_number() && !after_dice {
            (
                "a space parts the count from its dice".into(),
                format!("write {}", self.source.respelled(gap, "")),
            )
        } else if self.source.reads_as_die(at) || starts_amount(text) || text.starts_with(b"{") {
            return Some(self.source.no_operator(gap));
        } else if reads_as_modifiers(text) && after_dice && self.is_apart(at) {
            // In `4d6 k 3`, the number has to move up too.
            let number = self.source.past_blanks(place.end);
            let joined = match self.source.text_from(number) {
                [b'0'..=b'9', ..] if word.last().copied().is_some_and(is_letter) => {
                    self.source.respelled(self.at..number, self.source.original(place.clone()))
                }
                _ => self.source.respelled(gap, ""),
            };
            (format!("a space parts {quoted} from its dice"), format!("write {joined}"))
        } else if reads_as_modifiers(text) {
            (
                format!("{quoted} must follow dice or a group"),
                "put it right after them, as in `4d6!kh3+2` or `{2d6+1d8}kh2`".into(),
            )
        } else if word == b"t" && self.source.text_from(at + 1).first() == Some(&LABEL) {
            (
                "Roll20's rollable tables are not supported".into(),
                "list the values as faces, as in `d{1,1,2,5}`".into(),
            )
        } else if !word.is_empty() && at == self.at && !is_keyword(word) {
            return Some(self.unknown_letters(at));
        } else {
            return None;
        };
        Some(self.source.error(place, message, help))
    }

    fn follows_number(&self) -> bool {
        self.source.bytes[..self.at].last().is_some_and(u8::is_ascii_digit)
    }

    /// The error for the letters around `at`, which touch a die or a number.
    #[cold]
    pub(super) fn unknown_letters(&self, at: usize) -> Error {
        let before =
            self.source.bytes[..at].iter().rev().take_while(|&&byte| is_letter(byte)).count();
        let mut start = at - before;
        if self.source.text_from(start).starts_with(b"df") && before >= 2 {
            start += 2;
        }
        let place = start..at + run_length(self.source.text_from(at), is_letter);
        let by_rank = spelling_in(self.source.text_from(start)).is_some_and(|spelling| {
            matches!(spelling.text, "rr" | "ro" | "ra" | "e")
                && matches!(
                    self.source.text_from(start + spelling.text.len()),
                    [b'l' | b'h', b'0'..=b'9', ..]
                )
        });
        if by_rank {
            let problem = "picks dice by rank, which only keeps and drops support";
            return self.source.blame(place, problem, "test the face instead, as in `ro<3`");
        }
        let label = self.source.respelled(
            place.clone(),
            &format!("[{}]", excerpt(self.source.original(place.clone()))),
        );
        self.source.blame(place, "is not a modifier", format!("if it is a label, write {label}"))
    }

    /// The next few words from `at`, each with its end, leaving out `the`.
    fn words_from(&self, mut at: usize) -> Vec<(&[u8], usize)> {
        let mut words = Vec::new();
        while words.len() < 3
            && self.source.text_from(at).first().copied().is_some_and(is_word_byte)
        {
            let word = self.source.word_at(at);
            if word != b"the" {
                words.push((word, at + word.len()));
            }
            at = self.source.past_blanks(at + word.len());
        }
        words
    }

    /// The end of a phrase like `drop the lowest 2`, and its spelling as a modifier.
    fn keep_in_words(&self, at: usize) -> Option<(usize, String)> {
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
    fn change_in_words(&self, at: usize) -> Option<(usize, String)> {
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

fn advantage(word: &[u8]) -> Option<&'static str> {
    match word {
        b"adv" | b"advantage" => Some("kh"),
        b"dis" | b"disadvantage" => Some("kl"),
        _ => None,
    }
}
