//! The lines `where` and `find`. Neither word is reserved, so a def may have either name.

use super::File;
use super::lines::is_operator;
use crate::error::{Error, Result, Span};
use crate::notation::dialect::Rulebook;
use crate::notation::setting::offering;
use crate::notation::syntax::Source;
use crate::notation::text::name_key;

/// What people write for `least`, and for `most`.
const OTHER_WORDS: [(&str, &str); 2] = [
    ("least", "min minimum lowest smallest closest nearest"),
    ("most", "max maximum highest largest greatest best"),
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Clause {
    Where,
    Find(Goal),
}

/// What a `find` looks for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    Least,
    Most,
    /// The value of one parameter at which two figures are equal.
    Equal,
}

impl Goal {
    pub(crate) fn keywords(self) -> &'static str {
        match self {
            Self::Least => "find least",
            Self::Most => "find most",
            Self::Equal => "find",
        }
    }
}

/// The word that `text` starts with, and all that follows it and its blanks.
fn first_word(text: &str) -> (&str, &str) {
    let end = text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len());
    (&text[..end], text[end..].trim_start())
}

/// Whether a word before `rest` cannot be a name in a formula.
fn starts_afresh(rest: &str) -> bool {
    rest.starts_with(|first: char| first.is_alphanumeric() || first == '@')
        && !is_operator(&name_key(first_word(rest).0))
}

pub(super) fn may_be_clause(line: &str) -> bool {
    matches!(&name_key(first_word(line).0)[..], "where" | "find")
}

impl File {
    /// The clause that `text` is, if any, and the bytes before its formula.
    pub(crate) fn clause_in(&self, text: &str) -> Option<(Clause, usize)> {
        let (word, rest) = first_word(text.trim_start());
        let (word, (second, after)) = (name_key(word), first_word(rest));
        let (clause, formula) = match (&word[..], &name_key(second)[..]) {
            _ if self.defs.contains_key(&word) && !starts_afresh(rest) => return None,
            ("where", _) => (Clause::Where, rest),
            ("find", "least") => (Clause::Find(Goal::Least), after),
            ("find", "most") => (Clause::Find(Goal::Most), after),
            ("find", _) => (Clause::Find(Goal::Equal), rest),
            _ => return None,
        };
        Some((clause, text.len() - formula.len()))
    }

    /// Takes the clauses from among the rolls, once every def is known.
    pub(super) fn set_aside_clauses(&mut self) {
        for (span, label) in std::mem::take(&mut self.rolls) {
            let Some((clause, length)) = self.clause_in(&self.text[span.clone()]) else {
                self.rolls.push((span, label));
                continue;
            };
            let formula = span.start + length..span.end;
            match (clause, self.check_clause(clause, &span, &formula)) {
                (_, Err(fault)) => self.index_faults.push(fault),
                (Clause::Where, _) => self.filters.push(formula),
                (Clause::Find(goal), _) => self.search = Some((goal, formula, label)),
            }
        }
    }

    fn check_clause(&self, clause: Clause, line: &Span, formula: &Span) -> Result<()> {
        let (word, rest) = first_word(&self.text[formula.clone()]);
        let fault =
            |message, help| Err(Error::input(message).with_span(line.clone()).with_help(help));
        let meant = OTHER_WORDS.iter().find(|(_, others)| {
            starts_afresh(rest) && others.split(' ').any(|other| other == name_key(word))
        });
        let mut source = Source::new(&self.text[formula.clone()], &mut Rulebook::default());
        source.offset = formula.start;
        let is_test = |word: &Span| {
            source.key(word) == "where"
                && starts_afresh(self.text[source.span(word.clone()).end..formula.end].trim_start())
        };
        if let Some(word) =
            source.words().find(is_test).filter(|_| !self.defs.contains_key("where"))
        {
            return Err(Error::input("`where` starts a line of its own")
                .with_span(source.span(word))
                .with_help("put it on the next line, with no indent"));
        }
        match (clause, meant) {
            (Clause::Where, _) if formula.is_empty() => {
                fault("`where` needs a test", "write it like `where @a < @b`")
            }
            (Clause::Where, _) => Ok(()),
            _ if formula.is_empty() => {
                fault("`find` needs a figure", "write it like `find least abs(mean((@n)d6) - 20)`")
            }
            _ if self.search.is_some() => fault(
                "a file has at most one `find`",
                "add the figures up, or make one of them a condition with `where`",
            ),
            (Clause::Find(Goal::Equal), Some((meant, _))) => Err(offering(
                Error::input("`find` looks for the `least` or the `most` of a figure"),
                Some(&(formula.start..formula.start + word.len())),
                [("write", (*meant).into())],
            )),
            _ => Ok(()),
        }
    }
}
