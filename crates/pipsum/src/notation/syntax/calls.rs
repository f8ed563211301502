//! Calls and their arguments.

use super::source::is_letter;
use super::{FormulaParser, Syntax, SyntaxKind, TokenClass};
use crate::notation::dialect::native;

/// The functions that take totals, and `draw`.
pub(crate) const NUMBER_FUNCTIONS: [&str; 11] =
    ["floor", "ceil", "round", "abs", "sign", "trunc", "min", "max", "pow", "repeat", "draw"];

/// In their argument a comparison is the test, even where it touches dice.
pub(super) const OF_TESTS: [&str; 2] = ["count", "prob"];

impl FormulaParser<'_> {
    /// Reads the brackets after the name `word`.
    #[inline(never)]
    pub(super) fn call(&mut self, word: &[u8]) -> SyntaxKind {
        let is = |name: &&str| name.as_bytes() == word;
        let is_built_in = !self.source.redefined.iter().any(is);
        if is_built_in && word == b"draw" {
            return self.draw();
        }
        let opening = self.at;
        self.at += 1;
        if !is_built_in || !NUMBER_FUNCTIONS.iter().any(is) {
            self.rulebook.native_to(native::NONE);
            if self.eat(")") {
                return SyntaxKind::Call(Vec::new());
            }
        }
        let mut arguments = Vec::with_capacity(1);
        while arguments.is_empty() || self.list_goes_on(")") {
            let start = self.next();
            arguments.push(match self.source.field_at(start) {
                Some(_) if self.source.word_at(start) == b"by" => self.ranking_field(),
                _ if self.source.is_label_at(start) => self.labelled(),
                _ => self.argument(is_built_in && OF_TESTS.iter().any(is)),
            });
        }
        arguments.extend(self.close(opening, ")"));
        SyntaxKind::Call(arguments)
    }

    #[inline(always)]
    fn argument(&mut self, yes_or_no: bool) -> Syntax {
        let argument = self.closed_formula(yes_or_no);
        if self.for_comes_next() { self.each(argument, true) } else { argument }
    }

    /// Reads `"label": option`.
    #[inline(never)]
    fn labelled(&mut self) -> Syntax {
        let start = self.skip_blanks();
        let label = self.text();
        if !self.eat(":") {
            return label;
        }
        let option = self.argument(false);
        self.since(start, SyntaxKind::Labelled(option.into()))
    }

    /// Reads `by: field`.
    #[inline(never)]
    fn ranking_field(&mut self) -> Syntax {
        self.rulebook.native_to(native::NONE);
        let start = self.skip_blanks();
        self.eat_word("by");
        self.eat(":");
        let field = self.skip_blanks();
        if !self.rest().first().is_some_and(|first| is_letter(*first)) {
            return self.fail(self.missing("a field", "name it without quotes, as in `by: score`"));
        }
        self.at += self.source.word_at(field).len();
        self.classify(field..self.at, TokenClass::Name);
        self.since(start, SyntaxKind::By(field..self.at))
    }

    #[inline(never)]
    fn draw(&mut self) -> SyntaxKind {
        const EXAMPLE: &str = "write a count and a deck, as in `draw(7, {1:24, 0:36})`";
        let opening = self.at;
        self.at += 1;
        let count = self.inner_formula(false);
        if !self.eat(",") {
            return self.fail_after(count, self.missing("`,`", EXAMPLE)).kind;
        }
        let next = self.skip_blanks();
        let after =
            || self.source.text_from(self.source.past_blanks(self.source.bracket_end(next)));
        let is_listed =
            matches!(self.rest(), [b'{' | b'[', ..]) && matches!(after(), [] | [b',' | b')', ..]);
        let deck = if is_listed {
            self.faces()
        } else {
            self.rulebook.native_to(native::NONE);
            self.closed_formula(false)
        };
        self.eat(",");
        let parts = [count, deck].into_iter().chain(self.close(opening, ")"));
        SyntaxKind::Draw(parts.collect())
    }
}
