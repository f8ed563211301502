//! The errors for text that the grammar has no place for.

use super::atom::starts_amount;
use super::comments::live_part;
use super::formula::is_keyword;
use super::source::{is_letter, is_word_byte};
use super::{FormulaParser, Syntax};
use crate::error::{Edit, Error};

impl FormulaParser<'_> {
    /// Reads a formula, and accounts for whatever follows it.
    pub(super) fn whole_formula(&mut self, yes_or_no: bool) -> Syntax {
        let (formula, end) = (self.formula(yes_or_no), self.source.bytes.len());
        let formula = self.conditioned(formula, true);
        if let Err(error) = self.skip_comment(end) {
            return self.fail_after(formula, error);
        }
        if self.next() < end {
            return self.fail_after(formula, self.stray());
        }
        self.at = end;
        formula
    }

    pub(super) fn is_apart(&self, at: usize) -> bool {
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
            [] if self.in_def => {
                let help = "end it with dice or a number; in a file, indent the lines that go on with a def";
                self.source.error(at..at, "the def ends too soon", help)
            }
            [] => self.source.error(
                at..at,
                "the formula ends too soon",
                "end it with dice or a number, as in `3d6+2`",
            ),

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
            let joined = self
                .joined_count(at)
                .map(|edit| Edit { lead: Some("if that is a count of dice, write"), ..edit });
            self.source
                .error(self.source.token_at(at), format!("{what} is missing here"), help)
                .with_edit(joined)
        })
    }

    #[cold]
    pub(super) fn unclosed(&self, opening: usize, closer: &str) -> Error {
        let at = self.next();
        let place = opening..opening + closer.len();
        match self.source.text_from(at) {
            [] => {
                let message = format!("this {} is never closed", self.source.quote(place.clone()));
                let edit = self.source.edit(None, self.at..self.at, closer);
                self.source.error(place, message, format!("add `{closer}`")).with_edit(edit)
            }
            [b')' | b']' | b'}' | b',' | b';', ..] => {
                let message = format!("{} should be closed before this", self.source.quote(place));
                self.source.error(at..at + 1, message, format!("write `{closer}` here"))
            }
            _ => self.stray(),
        }
    }

    /// The error for what follows a complete roll without joining it.
    pub(super) fn stray(&self) -> Error {
        let (source, at) = (self.source, self.next());
        if let Some(error) = self.slip(at).or_else(|| self.broken_mark(at)) {
            return error;
        }
        let (place, end) = (source.token_at(at), source.bytes.len());
        match source.bytes[at] {
            b')' | b']' | b'}' => source.blame(
                place,
                "closes no bracket",
                "remove it, or add the bracket that it closes",
            ),
            b'[' => source.error(place, "this label is never closed", "add `]`"),
            b'.' if source.text_from(at).starts_with(b"..") => source.error(
                at..at + 2,
                "a range needs braces or square brackets",
                "write it like `d20 in {1..3}` or `[1..3]`",
            ),
            b',' => {
                let help = "write a group such as `{1d6,1d8}kh1`, and decimals with a point";
                source.error(place, "a list needs braces", help)
            }
            _ if is_keyword(source.word_at(at)) => {
                let help = "write `if d20 >= 15 then 2d6 else 0` or `let r = d6; r + r`";
                source.blame(place, "cannot stand here", help)
            }
            byte if !is_word_byte(byte) => {
                // Elsewhere, what stood on its two sides would run together.
                let is_idle =
                    place.end == end && !source.original(place.clone()).contains(char::is_numeric);
                let edit = is_idle.then(|| source.edit("remove it:", place.clone(), ""));
                source
                    .blame(
                        place,
                        "has no meaning here",
                        "join the parts of a roll with `+`, `-`, `*` or `/`",
                    )
                    .with_edit(edit)
            }
            _ => {
                let is_idle = live_part(&source.bytes[at..source.line_end(at)]).is_none();
                let edit =
                    is_idle.then(|| source.edit("to keep it as a comment, write", at..at, "# "));
                let help = "spell the whole roll as notation, as in `1d8[cold] + 2d20kh1`";
                source.blame(place, "is not part of the notation", help).with_edit(edit)
            }
        }
    }
}
