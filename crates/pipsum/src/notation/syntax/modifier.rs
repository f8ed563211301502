//! Reads modifiers one at a time, with their arguments.

use super::atom::starts_amount;
use super::comparison::comparison_in;
use super::source::{LABEL, PARAMETER, is_letter, run_length};
use super::spelling::{ModifierName as Name, Spelling, reads_as_modifiers, spelling_in};
use super::{FormulaParser, ModifierSyntax, Syntax, TestSyntax, TokenClass};
use crate::error::{Error, Result};
use crate::model::Comparison;
use crate::notation::dialect::{Touching, native};

const MOST_MODIFIERS: usize = 256;

/// What the modifiers follow.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Modified {
    /// `size` is the place of the number of sides, if the dice have one.
    Dice {
        size: Option<usize>,
    },
    Group,
}

impl<'a> FormulaParser<'a> {
    /// The text that can still belong to the term being read.
    fn rest_of_term(&self) -> &'a [u8] {
        match self.total_comparison {
            Some(end) if end >= self.at => &self.source.bytes[self.at..end],
            _ => self.rest(),
        }
    }

    /// Whether a keep or a drop comes next. `d6` does not count: it makes dice of what went before.
    pub(super) fn keep_follows(&self) -> bool {
        let rest = self.rest().strip_prefix(&[LABEL]).unwrap_or(self.rest());
        matches!(rest, [b'k' | b'p', ..] | [b'd', b'l' | b'h', ..])
    }

    #[inline(never)]
    pub(super) fn modifiers(&mut self, host: Modified) -> Box<[ModifierSyntax]> {
        let mut modifiers = Vec::new();
        let fault = loop {
            let end = self.at;
            self.at += usize::from(self.rest().first() == Some(&LABEL));
            let start = self.at;
            match self.modifier(host) {
                Ok(Some(modifier)) => modifiers.push(modifier),
                Ok(None) => {
                    self.at = end;
                    break None;
                }
                Err(error) => break Some(error),
            }
            if modifiers.len() > MOST_MODIFIERS {
                break Some(self.too_many_modifiers(start));
            }
        };
        if let Some(error) = fault {
            let (test, place) = (Some(self.fail(error).into()), self.at..self.at);
            modifiers.push(ModifierSyntax { place, spelling: None, limit: None, test });
        }
        self.last_dice_end = Some(self.at);
        modifiers.into()
    }

    #[cold]
    fn too_many_modifiers(&self, start: usize) -> Error {
        Error::limit(format!("a term has more than {MOST_MODIFIERS} modifiers"))
            .with_span(self.source.span(start..self.at))
            .with_help("cover several faces with one test, as in `r<5`")
    }

    fn modifier(&mut self, host: Modified) -> Result<Option<ModifierSyntax>> {
        let start = self.at;
        let (mut spelling, on_dice) = (None, host != Modified::Group);
        self.claim_test(None, host);
        if !self.count_comes_next(on_dice)? {
            let Some(found) = self.eat_spelling(on_dice)? else { return Ok(None) };
            spelling = Some(found);
        }
        let name = spelling.map(|spelling| spelling.name);
        self.claim_test(name, host);
        let mut test = match name {
            Some(Name::Keep(_) | Name::Drop(_) | Name::RerollRanked(_) | Name::AddRanked)
                if starts_amount(self.rest_of_term()) =>
            {
                self.test()
            }
            Some(Name::RerollRanked(_) | Name::AddRanked) => None,
            Some(Name::Keep(_) | Name::Drop(_) | Name::Sort | Name::Even | Name::Odd) => None,
            Some(Name::Unique { .. } | Name::ShowMatches | Name::Matches) => {
                self.refuse_argument(start)?;
                None
            }
            Some(Name::Clamp(_)) => self.signed_amount().map(Into::into),
            Some(Name::DropPassing | Name::AddOne | Name::F | Name::Margin)
                if self.rest().starts_with(b"-") =>
            {
                self.signed_amount().map(Into::into)
            }
            _ => self.test(),
        };
        let limit = test.take_if(|first| first.comparison.is_none() && self.is_limit(name));
        if limit.is_some() {
            test = self.test();
        }
        self.classify_numbers(
            limit.iter().chain(&test).map(|test| &test.value),
            TokenClass::Modifier,
        );
        let limit = limit.map(|limit| limit.value);
        Ok(Some(ModifierSyntax { place: start..self.at, spelling, limit, test }))
    }

    /// Takes back from a yes-or-no question a comparison that comes next and is plainly the test
    /// of the modifier `name`, or with no name a count.
    #[inline(never)]
    fn claim_test(&mut self, name: Option<Name>, host: Modified) {
        let comparison =
            comparison_in(self.rest()).filter(|_| self.total_comparison == Some(self.at));
        let Some((comparison, length)) = comparison else { return };
        let (source, value) = (self.source, self.at + length);
        let end = match source.text_from(value) {
            [b'(' | b'[', ..] => source.bracket_end(value),
            [PARAMETER, ..] => value + 1,
            text => value + run_length(text, |byte| byte.is_ascii_digit()),
        };
        let is_roll = source.reads_as_die(end);
        let goes_on = end > value && !is_roll && reads_as_modifiers(source.text_from(end));
        let sides = match host {
            Modified::Dice { size: Some(size) } => source.literal_at(size),
            _ => None,
        };
        let past_faces = sides.is_some() && source.literal_at(value) > sides;
        let is_own = match name {
            Some(Name::DropPassing | Name::AddOne | Name::F | Name::Margin) => true,
            // `2d20k>=15` asks about the higher die.
            Some(Name::K) if matches!(comparison, Comparison::Greater | Comparison::AtLeast) => {
                goes_on
            }
            Some(Name::Count(_) | Name::Fail(_) | Name::R | Name::Reroll { .. } | Name::K) => {
                goes_on || !is_roll && !past_faces
            }
            // `d6!>=4` asks about the exploded total.
            None | Some(Name::Explode { .. } | Name::X | Name::ExplodeOnce) => goes_on,
            _ => false,
        };
        if is_own {
            self.total_comparison = None;
        }
    }

    fn touching_compares_total(&mut self) -> bool {
        self.rulebook.rules().touching_comparison == Touching::ComparesTotal
    }

    /// Whether a bare comparison that counts dice comes next.
    #[inline(never)]
    fn count_comes_next(&mut self, on_dice: bool) -> Result<bool> {
        let (at, rest) = (self.at, self.rest_of_term());
        let Some((_, length)) = comparison_in(rest) else { return Ok(false) };
        if self.touching_compares_total() || on_dice && rest.starts_with(b"!") {
            return Ok(false);
        }
        if self.rulebook.rules().touching_comparison == Touching::IsRefused {
            let message = "Foundry counts dice only with `cs`";
            let error = self.source.error(at..at + length, message, "write it like `5d10cs>7`");
            return Err(error.with_edit(self.source.edit("write", at..at, "cs")));
        }
        self.rulebook.native_to(native::BARE_COUNTS);
        Ok(true)
    }

    #[inline(never)]
    fn eat_spelling(&mut self, on_dice: bool) -> Result<Option<&'static Spelling>> {
        let rest = self.rest_of_term();
        if rest.starts_with(b"!=") && self.touching_compares_total() {
            return Ok(None);
        }
        let Some(spelling) = spelling_in(rest) else { return Ok(None) };
        let place = self.at..self.at + spelling.text.len();
        self.at = place.end;
        self.rulebook.native_to(spelling.native_to);
        let after = self.rest_of_term();
        if after.first().copied().is_some_and(is_letter) && spelling_in(after).is_none() {
            return Err(self.unknown_letters(self.at));
        }
        self.classify(place.clone(), TokenClass::Modifier);
        if spelling.name.changes_dice() && !on_dice {
            let help = "put it on the dice inside, as in `{1d8!,1d6!}kh1`";
            return Err(self.source.blame(
                place,
                "changes dice, so it cannot follow a group",
                help,
            ));
        }
        Ok(Some(spelling))
    }

    /// Whether the number just read caps the explosions or rerolls of a test still to come.
    fn is_limit(&mut self, name: Option<Name>) -> bool {
        comparison_in(self.rest_of_term()).is_some()
            && match name {
                Some(Name::X) => true,
                Some(Name::R | Name::Reroll { again: true } | Name::ExplodeOnce) => {
                    self.rulebook.rules().more_caps
                }
                _ => false,
            }
    }

    fn refuse_argument(&mut self, start: usize) -> Result<()> {
        let rest = self.rest_of_term();
        let compares = comparison_in(rest).is_some() && !rest.starts_with(b"!");
        if !starts_amount(rest) && (!compares || self.touching_compares_total()) {
            return Ok(());
        }
        let name = self.source.quote(start..self.at);
        let help = format!("write {name} alone; a comparison of the total needs a space before it");
        let message = format!("{name} with an argument is not supported");
        Err(self.source.error(start..self.at + 1, message, help))
    }

    /// Reads `[cmp] value`, if that comes next.
    fn test(&mut self) -> Option<TestSyntax> {
        let start = self.at;
        let Some((comparison, length)) = comparison_in(self.rest_of_term()) else {
            // In `d6!?{bonus|+2}` the parameter is the next term.
            let is_term = self.rest().first() == Some(&PARAMETER)
                && self.source.placeholder_at(start).offers_sign();
            return (starts_amount(self.rest_of_term()) && !is_term).then(|| self.amount().into());
        };
        self.at += length;
        self.classify(start..self.at, TokenClass::Modifier);
        let value = self.signed_amount().unwrap_or_else(|| match self.source.word_at(self.at) {
            // Lowering refuses them, once it knows what they hold.
            [] if self.rest().starts_with(b"{") => self.braces(),
            [] => self.fail(self.source.no_test_value(start..self.at)),
            word if self.rest()[word.len()..].starts_with(b"(")
                && !self.source.reads_as_die(self.at) =>
            {
                self.word()
            }
            _ => {
                let name = self.name();
                if self.field_comes_next() { self.field(name) } else { name }
            }
        });
        Some(TestSyntax { start, comparison: Some(comparison), value })
    }
}

impl From<Syntax> for TestSyntax {
    fn from(value: Syntax) -> Self {
        Self { start: value.place.start, comparison: None, value }
    }
}
