//! What stands in braces, records and their fields, and text.

use super::modifier::Modified;
use super::source::{Source, is_letter};
use super::{EachSyntax, FormulaParser, ListEntry, Place, Syntax, SyntaxKind, TokenClass};
use crate::error::Result;
use crate::notation::dialect::native;

/// Each `for` makes the model deeper, with no bracket to count.
const MOST_LOOPS: usize = 8;

impl Source<'_> {
    /// The place of the name, if `name:` stands at `at`.
    pub(crate) fn field_at(&self, at: usize) -> Option<Place> {
        self.word_at(at).first().filter(|first| is_letter(**first))?;
        let name = self.token_at(at);
        self.text_from(self.past_blanks(name.end)).starts_with(b":").then_some(name)
    }
}

impl FormulaParser<'_> {
    /// Reads a group in braces, with its modifiers.
    #[inline(never)]
    pub(super) fn braces(&mut self) -> Syntax {
        let list = self.listing("}");
        self.group_of(list)
    }

    #[inline(never)]
    fn group_of(&mut self, list: Syntax) -> Syntax {
        self.rulebook.native_to(native::BRACES);
        let (start, modifiers) = (list.place.start, self.modifiers(Modified::Group));
        let is_single = |entry: &ListEntry| entry.last.is_none() && entry.repeats.is_none();
        match list.kind {
            SyntaxKind::List(entries) if !entries.is_empty() && entries.iter().all(is_single) => {
                let entries = entries.into_iter().map(|entry| entry.first).collect();
                self.since(start, SyntaxKind::Group(entries, modifiers))
            }
            _ if modifiers.is_empty() => {
                self.rulebook.native_to(native::NONE);
                list
            }
            _ => {
                let error = self.source.blame(
                    list.place.end..self.at,
                    "cannot follow a group that is empty or has `..`, `:` or `for`",
                    "use a pool function, as in `highest({3d6:6}, 2)` or `count({3d6:6} >= 15)`",
                );
                self.fail_after(list, error)
            }
        }
    }

    /// Reads a list of faces or cards, from its opening bracket.
    #[inline(never)]
    pub(super) fn faces(&mut self) -> Syntax {
        self.rulebook.native_to(native::NONE);
        self.listing(if self.rest()[0] == b'{' { "}" } else { "]" })
    }

    /// Reads entries or a `for`, and the brackets around them.
    pub(super) fn listing(&mut self, closer: &str) -> Syntax {
        let opening = self.at;
        self.at += 1;
        let mut entries = Vec::with_capacity(1);
        let mut goes_on = !self.ahead().starts_with(closer.as_bytes());
        while goes_on {
            let first = self.closed_formula(self.yes_or_no_bracket == Some(opening));
            if entries.is_empty() && self.for_comes_next() {
                return self.closed_each(first, opening, closer);
            }
            self.finish_entry(first, &mut entries);
            goes_on = self.list_goes_on(closer);
        }
        entries.extend(self.close(opening, closer).map(|first| ListEntry {
            first,
            last: None,
            repeats: None,
        }));
        self.since(opening, SyntaxKind::List(entries))
    }

    #[inline(never)]
    fn finish_entry(&mut self, first: Syntax, entries: &mut Vec<ListEntry>) {
        let last = self.eat("..").then(|| self.inner_formula(false));
        let repeats = self.eat(":").then(|| self.inner_formula(false));
        entries.push(ListEntry { first, last, repeats });
    }

    #[inline(never)]
    fn closed_each(&mut self, item: Syntax, opening: usize, closer: &str) -> Syntax {
        let each = self.each(item, false);
        if self.eat(closer) {
            self.since(opening, each.kind)
        } else {
            self.fail_after(each, self.unclosed(opening, closer))
        }
    }

    pub(super) fn for_comes_next(&self) -> bool {
        self.source.word_at(self.next()) == b"for"
    }

    /// Reads each `for` after `item`, and the test.
    #[inline(never)]
    pub(super) fn each(&mut self, item: Syntax, is_argument: bool) -> Syntax {
        self.rulebook.native_to(native::NONE);
        let mut loops = Vec::new();
        while self.eat_word("for") {
            match self.loop_name(loops.len()) {
                Ok(name) => loops.push((name, self.nested(|parser| parser.logic(false)))),
                Err(error) => return self.fail(error),
            }
        }
        let test = self.eat_word("if").then(|| self.nested(|parser| parser.logic(true)));
        let start = item.place.start;
        self.since(start, SyntaxKind::Each(EachSyntax { item, loops, test, is_argument }.into()))
    }

    /// Reads `name in`.
    fn loop_name(&mut self, earlier_loops: usize) -> Result<Place> {
        const EXAMPLE: &str = "write it like `{r * 2 for r in 3d6}`";
        if earlier_loops == MOST_LOOPS {
            return Err(self
                .source
                .too_deep(self.at - 3..self.at, &format!("in more than {MOST_LOOPS} `for`s")));
        }
        let name = self.fresh_name("for", EXAMPLE)?;
        if !self.eat_word("in") {
            return Err(self.source.error(
                self.source.token_at(self.next()),
                "`in` is missing here",
                EXAMPLE,
            ));
        }
        Ok(name)
    }

    /// Reads a record, from its opening bracket.
    #[inline(never)]
    pub(super) fn record(&mut self) -> Syntax {
        self.rulebook.native_to(native::NONE);
        let opening = self.at;
        self.at += 1;
        let mut fields = Vec::new();
        while fields.is_empty() || self.list_goes_on(")") {
            let start = self.next();
            let Some(name) = self.source.field_at(start) else {
                let help = "name each field, as in `(hits: 2, crits: 1)`";
                let error = self.source.error(
                    self.source.token_at(start),
                    "a field's name and `:` are missing here",
                    help,
                );
                fields.push((start..start, self.fail(error)));
                break;
            };
            self.classify(name.clone(), TokenClass::Name);
            self.at = name.end;
            self.eat(":");
            fields.push((name, self.closed_formula(false)));
        }
        let record = SyntaxKind::Record(fields);
        if self.eat(")") {
            self.since(opening, record)
        } else {
            self.fail_after(self.since(opening, record), self.unclosed(opening, ")"))
        }
    }

    pub(super) fn field_comes_next(&self) -> bool {
        matches!(self.rest(), [b'.', first, ..] if is_letter(*first))
    }

    /// Reads the `.name` after `record`.
    #[inline(never)]
    pub(super) fn field(&mut self, record: Syntax) -> Syntax {
        self.rulebook.native_to(native::NONE);
        let name = self.source.token_at(self.at + 1);
        self.at = name.end;
        self.classify(name.clone(), TokenClass::Name);
        let field = self.since(record.place.start, SyntaxKind::Field(record.into(), name));
        if !self.field_comes_next() {
            return field;
        }
        let place = self.at..self.source.token_at(self.at + 1).end;
        let help = "a field holds a number or text, never a record";
        self.fail_after(field, self.source.blame(place, "reads a field of a field", help))
    }

    #[inline(never)]
    pub(super) fn text(&mut self) -> Syntax {
        self.rulebook.native_to(native::NONE);
        let start = self.at;
        if self.rest()[0] == b'"' {
            let help = "end it with `\"` on the same line, as in `\"miss\"`";
            return self.fail(self.source.error(
                start..start + 1,
                "this text is never closed",
                help,
            ));
        }
        if self.source.text_at(start).trim().is_empty() {
            let help = "put a word between the quotes, as in `\"miss\"`";
            return self.fail(self.source.error(start..start + 1, "this text is empty", help));
        }
        self.at += 1;
        self.since(start, SyntaxKind::Text)
    }
}
