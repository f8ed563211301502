//! Numbers, parameters, brackets, names and calls.

use super::formula::is_keyword;
use super::modifier::Modified;
use super::source::{PARAMETER, TEXT, is_letter, run_length};
use super::{FormulaParser, ParameterUse, Syntax, SyntaxKind, TokenClass};
use crate::notation::dialect::native;

/// Whether `text` starts with something that can be a count, a size or a test value.
pub(super) fn starts_amount(text: &[u8]) -> bool {
    matches!(text, [b'0'..=b'9' | b'(' | PARAMETER, ..] | [b'[', b'[', ..])
}

impl FormulaParser<'_> {
    pub(super) fn atom(&mut self) -> Syntax {
        self.skip_blanks();
        let amount = match self.rest() {
            [b'{', ..] => return self.braces(),
            [b'(', ..] if self.source.field_at(self.source.past_blanks(self.at + 1)).is_some() => {
                return self.record();
            }
            [b'(', ..] => return self.bracketed(),
            [b'[', ..] if self.source.opens_list(self.at) => return self.ordered(),
            [b'"' | TEXT, ..] => return self.text(),
            [letter, ..] if is_letter(*letter) => return self.word(),
            [b'.', b'0'..=b'9', ..] => self.number(),
            rest if starts_amount(rest) => self.amount(),
            _ => return self.fail(self.no_operand()),
        };
        match amount.kind {
            SyntaxKind::Parameter(_) if self.modifies_parameter() => self.parameter_dice(amount),
            SyntaxKind::Number if self.percent_comes_next() => {
                self.classify(self.at..self.at + 1, TokenClass::Number);
                self.at += 1;
                self.since(amount.place.start, SyntaxKind::Number)
            }
            SyntaxKind::Number
                if self.rest().starts_with(b"%") && self.after_percent().starts_with(b"-") =>
            {
                self.percent_or_remainder(amount)
            }
            _ if self.count_has_die() => self.dice(Some(amount)),
            _ => amount,
        }
    }

    /// Whether a `%` follows that has nothing after it to take a remainder by.
    fn percent_comes_next(&self) -> bool {
        if !self.rest().starts_with(b"%") {
            return false;
        }
        let after = self.source.past_blanks(self.at + 1);
        self.source.is_joint_at(after)
            || matches!(
                self.source.text_from(after),
                [] | [
                    b')' | b']'
                        | b'}'
                        | b','
                        | b';'
                        | b':'
                        | b'*'
                        | b'/'
                        | b'<'
                        | b'>'
                        | b'='
                        | b'!',
                    ..
                ] | [b'+', ..]
                    | [b'-', b' ', ..]
                    | [b'.', b'.', ..]
            )
            || self.after_percent().strip_prefix(b"-").is_some_and(|rest| {
                rest.iter().find(|byte| !matches!(byte, b'0'..=b'9' | b'.')) == Some(&b'%')
            })
    }

    fn after_percent(&self) -> &[u8] {
        self.source.text_from(self.source.past_blanks(self.at + 1))
    }

    /// `7%-n` has two meanings.
    #[cold]
    fn percent_or_remainder(&mut self, number: Syntax) -> Syntax {
        let signs = self.at..self.source.past_blanks(self.at + 1) + 1;
        let help =
            "put a space after the `-` for a percentage, or one before the `%` for a remainder";
        let error =
            (self.source.blame(signs.clone(), "may end a percentage, or take a remainder", help))
                .with_edit(Some(self.source.edit("for a percentage", signs.clone(), "% - ")))
                .with_edit(Some(self.source.edit("for a remainder", signs, " % -")));
        self.fail_after(number, error)
    }

    /// Reads what [`starts_amount`] has found.
    pub(super) fn amount(&mut self) -> Syntax {
        let start = self.at;
        let kind = match self.rest()[0] {
            b'(' => SyntaxKind::Brackets(self.enclosed(")", false)),
            b'[' => {
                self.rulebook.native_to(native::INLINE_ROLLS);
                SyntaxKind::Inline(self.enclosed("]]", self.yes_or_no_bracket == Some(start)))
            }
            PARAMETER => {
                self.at += 1;
                let needs_sign = self.joined_parameter == Some(start);
                SyntaxKind::Parameter(ParameterUse { depth: self.depth, needs_sign })
            }
            _ => return self.number(),
        };
        self.since(start, kind)
    }

    /// Reads an amount that may have a sign, if one comes next.
    pub(super) fn signed_amount(&mut self) -> Option<Syntax> {
        let (start, rest) = (self.at, self.rest());
        let [sign @ (b'-' | b'+'), after @ ..] = rest else {
            return starts_amount(rest).then(|| self.amount());
        };
        starts_amount(after).then(|| {
            self.at += 1;
            let term = (*sign == b'-', self.amount());
            self.since(start, SyntaxKind::Sum(vec![term]))
        })
    }

    /// Reads one formula and the brackets around it.
    fn enclosed(&mut self, closer: &str, yes_or_no: bool) -> Box<Syntax> {
        let opening = self.at;
        self.at += closer.len();
        let inner = self.inner_formula(yes_or_no);
        let inner = self.conditioned(inner, closer == "]]");
        let end = self.source.bracket_end(opening);
        if closer == "]]"
            && self.source.bytes[..end].ends_with(b"]]")
            && let Err(error) = self.skip_comment(end - 2)
        {
            return self.fail_after(inner, error).into();
        }
        Box::new(if self.eat(closer) {
            inner
        } else {
            self.fail_after(inner, self.unclosed(opening, closer))
        })
    }

    fn number(&mut self) -> Syntax {
        let start = self.at;
        let digits = |text: &[u8]| run_length(text, |byte| byte.is_ascii_digit());
        self.at += digits(self.rest());
        if let [b'.', b'0'..=b'9', ..] = self.rest() {
            self.at += 1 + digits(&self.rest()[1..]);
        }
        self.classify(start..self.at, TokenClass::Number);
        self.since(start, SyntaxKind::Number)
    }

    /// Reads formulas separated by commas, and the brackets around them.
    fn list(&mut self, closer: &str) -> Vec<Syntax> {
        let opening = self.at;
        self.at += 1;
        let mut entries = Vec::with_capacity(1);
        while entries.is_empty() || self.list_goes_on(closer) {
            entries.push(self.closed_formula(self.yes_or_no_bracket == Some(opening)));
        }
        entries.extend(self.close(opening, closer));
        entries
    }

    /// Reads a comma, and says whether another entry follows it.
    pub(super) fn list_goes_on(&mut self, closer: &str) -> bool {
        self.eat(",") && !self.ahead().starts_with(closer.as_bytes())
    }

    pub(super) fn name(&mut self) -> Syntax {
        let start = self.at;
        self.at += self.source.word_at(start).len();
        self.classify(start..self.at, TokenClass::Name);
        self.since(start, SyntaxKind::Name)
    }

    pub(super) fn word(&mut self) -> Syntax {
        if self.source.reads_as_die(self.at) {
            return self.dice(None);
        }
        let word = self.source.word_at(self.at);
        if is_keyword(word) && !matches!(word, b"repeat" | b"draw") {
            return self.fail(self.no_operand());
        }
        let name = self.name();
        if !self.ahead().starts_with(b"(") {
            self.last_name = Some(name.place.clone());
            return name;
        }
        self.classify(name.place.clone(), TokenClass::Function);
        self.skip_blanks();
        let kind = self.call(word);
        self.last_call = Some(name.place.start..self.at);
        self.since(name.place.start, kind)
    }

    /// Reads what starts with `(`: a group, the count of some dice, or just brackets.
    fn bracketed(&mut self) -> Syntax {
        let start = self.at;
        let mut entries = self.list(")");
        let ends_with_comma = self.source.bytes[..self.at - 1].trim_ascii_end().ends_with(b",");
        if entries.len() == 1 && !ends_with_comma && !self.keep_follows() {
            let inner = self.since(start, SyntaxKind::Brackets(entries.remove(0).into()));
            return if self.count_has_die() { self.dice(Some(inner)) } else { inner };
        }
        self.rulebook.native_to(native::ROUND_GROUPS);
        let modifiers = self.modifiers(Modified::Group);
        self.since(start, SyntaxKind::Group(entries, modifiers))
    }
}
