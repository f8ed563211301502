//! The defs that an item starts with.

use super::calls::{NUMBER_FUNCTIONS, OF_TESTS};
use super::source::{Source, is_letter};
use super::{DefSyntax, FormulaParser, Place, Syntax, TokenClass};
use crate::error::{Error, Result};
use crate::notation::dialect::native;

const EXAMPLE: &str = "write it like `def hit(ac) = d20 >= ac`";

impl Source<'_> {
    /// The place of the name, if a def starts at `at`.
    pub(crate) fn def_at(&self, at: usize) -> Option<Place> {
        let name = (self.word_at(at) == b"def").then(|| self.past_blanks(at + 3))?;
        self.word_at(name).first().copied().is_some_and(is_letter).then(|| self.token_at(name))
    }

    /// The names that its defs take from functions which the parser knows.
    pub(super) fn redefinitions(&self) -> Vec<&'static str> {
        if self.def_at(self.past_blanks(0)).is_none() {
            return Vec::new();
        }
        let names: Vec<_> = self.words().filter_map(|word| self.def_at(word.start)).collect();
        let is_taken = |function: &&str| {
            names.iter().any(|name| &self.bytes[name.clone()] == function.as_bytes())
        };
        NUMBER_FUNCTIONS.into_iter().chain(OF_TESTS).filter(is_taken).collect()
    }
}

impl FormulaParser<'_> {
    /// Reads any defs, and the formula after them.
    pub(super) fn item(&mut self, yes_or_no: bool) -> Syntax {
        while let Some(name) = self.source.def_at(self.next()) {
            self.eat_word("def");
            self.rulebook.native_to(native::NONE);
            let (parameters, body) = match self.head() {
                Ok(parameters) => (Some(parameters), self.body()),
                Err(error) => (None, self.fail(error)),
            };
            self.defs.push(DefSyntax { name, parameters, body, is_broken: self.fault.is_some() });
        }
        let end = self.source.bytes.len();
        self.has_roll = self.defs.is_empty() || self.next() < end;
        if !self.has_roll {
            let help = "end the last def with `;` and add a roll, as in `def f = d6; f + f`";
            return self.fail(self.source.error(end..end, "there is no roll after the defs", help));
        }
        self.whole_formula(yes_or_no)
    }

    /// Reads from the name to the `=`, and gives the parameters.
    fn head(&mut self) -> Result<Vec<(Place, bool)>> {
        let start = self.skip_blanks();
        if matches!(self.source.word_at(start), b"repeat" | b"draw") {
            self.at = self.source.token_at(start).end;
        } else {
            self.fresh_name("def", EXAMPLE)?;
        }
        self.classify(start..self.at, TokenClass::Function);
        let (opening, mut parameters) = (self.next(), Vec::new());
        if self.eat("(") && !self.eat(")") {
            while parameters.is_empty() || self.list_goes_on(")") {
                let word = self.next();
                let after_word = self.source.past_blanks(word + self.source.word_at(word).len());
                let is_deferred =
                    !self.source.word_at(after_word).is_empty() && self.eat_word("dice");
                parameters.push((self.fresh_name("def", EXAMPLE)?, is_deferred));
            }
            if !self.eat(")") {
                return Err(self.unfinished_head("`,` or `)`", opening));
            }
        }
        if self.eat("=") { Ok(parameters) } else { Err(self.unfinished_head("`=`", start)) }
    }

    #[cold]
    fn unfinished_head(&self, what: &str, start: usize) -> Error {
        let at = self.next();
        let place = if self.ahead().is_empty() { start..at } else { self.source.token_at(at) };
        self.source.error(place, format!("{what} is missing in this def"), EXAMPLE)
    }

    fn body(&mut self) -> Syntax {
        self.in_def = true;
        let body = self.closed_formula(false);
        self.in_def = false;
        let at = self.next();
        if self.eat(";") || self.ahead().is_empty() {
            return body;
        }
        let error = if self.source.original(self.at..at).contains(['\n', '\r']) {
            let help = "join the lines with an operator; a new item of a file is not indented, and a def in a formula ends with `;`";
            self.source.error(
                self.source.token_at(at),
                "this line does not go on with the def above it",
                help,
            )
        } else {
            self.stray()
        };
        self.fail_after(body, error)
    }
}
