//! A term of dice, and lists of faces.

use super::atom::starts_amount;
use super::modifier::Modified;
use super::source::{Source, is_word_byte};
use super::spelling::reads_as_modifiers;
use super::{DiceSyntax, DieSyntax, FormulaParser, Syntax, SyntaxKind, TokenClass};
use crate::notation::dialect::native;

pub(super) fn starts_size(text: &[u8]) -> bool {
    starts_amount(text) || matches!(text, [b'%' | b'{' | b'[', ..])
}

/// Whether `text` starts with a die that has no count, rather than with a name.
pub(super) fn starts_die(text: &[u8]) -> bool {
    match text {
        [b'd', b'f', after @ ..] => {
            !after.first().copied().is_some_and(is_word_byte) || reads_as_modifiers(after)
        }
        [b'd' | b'w', after @ ..] => starts_size(after),
        _ => false,
    }
}

impl Source<'_> {
    pub(crate) fn reads_as_die(&self, at: usize) -> bool {
        starts_die(self.text_from(at)) && self.indexes.binary_search(&(at + 1)).is_err()
    }
}

impl FormulaParser<'_> {
    /// Whether the amount just read is the count of some dice.
    pub(super) fn count_has_die(&self) -> bool {
        self.rest().starts_with(b"d") || self.source.reads_as_die(self.at)
    }

    /// Reads from the `d` to the last modifier.
    #[inline(never)]
    pub(super) fn dice(&mut self, count: Option<Syntax>) -> Syntax {
        let start = count.as_ref().map_or(self.at, |count| count.place.start);
        self.at += 1;
        self.classify(self.at - 1..self.at, TokenClass::Dice);
        let die = self.die();
        let size = if let DieSyntax::Sides(size) = &die { Some(size) } else { None };
        self.classify_numbers(count.iter().chain(size), TokenClass::Dice);
        let modifiers = self.modifiers(Modified::Dice { size: size.map(|size| size.place.start) });
        self.since(start, SyntaxKind::Dice(DiceSyntax { count, die, modifiers }.into()))
    }

    /// Whether modifiers follow the parameter just read. A comparison still compares its total.
    pub(super) fn modifies_parameter(&self) -> bool {
        let rest = self.rest();
        let is_drop = matches!(rest, [b'd', b'l' | b'h', ..]);
        reads_as_modifiers(rest) && !rest.starts_with(b"!=") && (is_drop || !self.count_has_die())
    }

    #[inline(never)]
    pub(super) fn parameter_dice(&mut self, parameter: Syntax) -> Syntax {
        let start = parameter.place.start;
        let modifiers = self.modifiers(Modified::Dice { size: None });
        let dice = DiceSyntax { count: None, die: DieSyntax::Parameter(parameter), modifiers };
        self.since(start, SyntaxKind::Dice(dice.into()))
    }

    fn die(&mut self) -> DieSyntax {
        if self.rest().starts_with(b"(") {
            self.rulebook.native_to(native::BRACKETED_AMOUNTS);
        }
        let (length, die) = match self.rest() {
            rest if starts_amount(rest) => return DieSyntax::Sides(self.amount()),
            [b'{' | b'[', ..] => return DieSyntax::Faces(self.faces()),
            [b'%', ..] => (1, DieSyntax::Percent),
            [b'f', b'.', b'1', ..] => (3, DieSyntax::Fudge { mostly_blank: true }),
            [b'f', b'.', b'2', ..] => (3, DieSyntax::Fudge { mostly_blank: false }),
            [b'f', ..] => (1, DieSyntax::Fudge { mostly_blank: false }),
            _ => return DieSyntax::Sides(self.fail(self.source.no_size(self.at))),
        };
        self.at += length;
        self.classify(self.at - length..self.at, TokenClass::Dice);
        die
    }
}
