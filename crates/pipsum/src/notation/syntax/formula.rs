//! Naming and choosing: `let`, `given`, `if`, `and`, `or` and `not`.

use super::source::is_letter;
use super::{FormulaParser, Place, Syntax, SyntaxKind, TokenClass};
use crate::error::Result;
use crate::notation::dialect::native;

const KEYWORDS: [&str; 9] = ["let", "if", "then", "else", "and", "or", "not", "repeat", "draw"];

pub(crate) fn is_keyword(word: &[u8]) -> bool {
    KEYWORDS.iter().any(|keyword| keyword.as_bytes() == word)
}

/// Whether the word can follow a whole operand, and so starts none.
pub(crate) fn is_joint(word: &[u8]) -> bool {
    matches!(word, b"then" | b"else" | b"and" | b"or" | b"for" | b"in" | b"if" | b"not" | b"given")
}

impl FormulaParser<'_> {
    /// With `yes_or_no`, no other kind of result makes sense here.
    pub(super) fn formula(&mut self, yes_or_no: bool) -> Syntax {
        let start = self.skip_blanks();
        if self.eat_word("let") {
            self.naming(start, yes_or_no)
        } else if self.eat_word("if") {
            self.choice(start, yes_or_no)
        } else {
            self.logic(yes_or_no)
        }
    }

    pub(super) fn inner_formula(&mut self, yes_or_no: bool) -> Syntax {
        self.nested(|parser| parser.formula(yes_or_no))
    }

    /// Reads a formula that ends with its bracket, entry or def, and so may have a condition.
    pub(super) fn closed_formula(&mut self, yes_or_no: bool) -> Syntax {
        let formula = self.nested(|parser| parser.formula(yes_or_no));
        self.conditioned(formula, false)
    }

    /// Reads the `given` after a formula, if there is one. Where a chat's comment can stand, it is a
    /// word like any other, unless there is a `let` for it to roll again.
    #[inline(never)]
    pub(super) fn conditioned(&mut self, formula: Syntax, comment_can_follow: bool) -> Syntax {
        let has_let = matches!(formula.kind, SyntaxKind::Let(..));
        if self.source.word_at(self.next()) != b"given"
            || comment_can_follow && !has_let && self.takes_comments()
        {
            return formula;
        }
        self.eat_word("given");
        self.rulebook.native_to(native::NONE);
        let condition = self.nested(|parser| parser.logic(true));
        self.since(formula.place.start, SyntaxKind::Given(formula.into(), condition.into()))
    }

    #[inline(never)]
    fn naming(&mut self, start: usize, yes_or_no: bool) -> Syntax {
        const EXAMPLE: &str = "end the named roll with `;`, as in `let r = d6; r + r`";
        self.rulebook.native_to(native::NONE);
        let mut bindings = Vec::new();
        let body = loop {
            match self.new_name() {
                Ok(name) => bindings.push((name, self.inner_formula(false))),
                Err(error) => break self.fail(error),
            }
            if !self.eat(";") {
                break self.fail(self.missing("`;`", EXAMPLE));
            }
            if !self.eat_word("let") {
                break self.formula(yes_or_no);
            }
        };
        self.since(start, SyntaxKind::Let(bindings, body.into()))
    }

    /// Reads `name =`.
    #[inline(never)]
    fn new_name(&mut self) -> Result<Place> {
        const EXAMPLE: &str = "write a name and `=`, as in `let r = d6; r + r`";
        let place = self.fresh_name("let", EXAMPLE)?;
        if !self.eat("=") {
            let next = self.next();
            return Err(self.source.error(
                next..next + 1,
                "`=` is missing after the name",
                EXAMPLE,
            ));
        }
        Ok(place)
    }

    /// Reads the name that `keyword` gives to something.
    pub(super) fn fresh_name(&mut self, keyword: &str, example: &str) -> Result<Place> {
        let (source, start) = (self.source, self.skip_blanks());
        let (word, place) = (source.word_at(start), source.token_at(start));
        if !word.first().copied().is_some_and(is_letter) {
            return Err(source.error(place, format!("`{keyword}` needs a name"), example));
        }
        if is_keyword(word) || source.reads_as_die(start) {
            let what = if is_keyword(word) { "is a keyword" } else { "reads as dice" };
            let problem = format!("{what}, so it cannot be a name");
            return Err(source.blame(place, &problem, "choose another, such as `r` or `dmg`"));
        }
        self.at = place.end;
        self.classify(place.clone(), TokenClass::Name);
        Ok(place)
    }

    /// Reads a run of `if … then … else`.
    #[inline(never)]
    fn choice(&mut self, start: usize, yes_or_no: bool) -> Syntax {
        const EXAMPLE: &str = "write all three parts, as in `if d20 >= 15 then 2d6 else 0`";
        self.rulebook.native_to(native::NONE);
        let mut branches = Vec::new();
        let otherwise = loop {
            let condition = self.logic(true);
            if !self.eat_word("then") {
                break self.fail_after(condition, self.missing("`then`", EXAMPLE));
            }
            branches.push((condition, self.inner_formula(yes_or_no)));
            if !self.eat_word("else") {
                break self.fail(self.missing("`else`", EXAMPLE));
            }
            if !self.eat_word("if") {
                break self.inner_formula(yes_or_no);
            }
        };
        self.since(start, SyntaxKind::If(branches, otherwise.into()))
    }

    /// Reads comparisons joined by `not`, `and` and `or`, which bind in that order.
    pub(super) fn logic(&mut self, yes_or_no: bool) -> Syntax {
        let all = |parser: &mut Self| {
            parser.joined("and", SyntaxKind::And, |parser| parser.negation(yes_or_no))
        };
        self.joined("or", SyntaxKind::Or, all)
    }

    fn joined(
        &mut self,
        word: &str,
        kind: fn(Vec<Syntax>) -> SyntaxKind,
        part: impl Fn(&mut Self) -> Syntax,
    ) -> Syntax {
        let first = part(self);
        if !self.eat_word(word) {
            return first;
        }
        self.rulebook.native_to(native::NONE);
        let mut parts = vec![first, part(self)];
        while self.eat_word(word) {
            parts.push(part(self));
        }
        self.since(parts[0].place.start, kind(parts))
    }

    fn negation(&mut self, yes_or_no: bool) -> Syntax {
        let start = self.skip_blanks();
        let times = (0..).take_while(|_| self.eat_word("not")).count();
        let operand = self.comparison(yes_or_no);
        if times == 0 {
            return operand;
        }
        self.rulebook.native_to(native::NONE);
        self.since(start, SyntaxKind::Not(times, operand.into()))
    }
}
