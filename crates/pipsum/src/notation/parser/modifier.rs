//! Reads modifiers one at a time, with their arguments.

use std::ops::Range;

use super::Parser;
use super::action::{Action, Draft, Written};
use super::arithmetic::summed;
use super::atom::starts_amount;
use super::comparison::comparison_in;
use super::spelling::{Name, Spelling, spelling_in};
use crate::error::{Error, Result};
use crate::model::{Expr, OpenDie, Operand, SumTerm};
use crate::notation::Dialect::{Avrae, Foundry, Roll20, RpgDiceRoller};
use crate::notation::source::{LABEL, is_letter, run_length};

const MOST_MODIFIERS: usize = 256;

/// What the modifiers follow.
#[derive(Clone, Copy)]
pub(super) enum Host<'a> {
    Dice(&'a OpenDie),
    Group,
}

pub(super) struct Modifier {
    pub(super) place: Range<usize>,
    pub(super) action: Action,
}

/// A number for a pool: itself if it is constant, else one more of the term's arguments.
pub(super) fn operand(value: Expr, arguments: &mut Vec<Expr>) -> Operand {
    value.number().map(Operand::Fixed).unwrap_or_else(|| {
        arguments.push(value);
        Operand::Argument(arguments.len() - 1)
    })
}

impl<'a> Parser<'a> {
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

    pub(super) fn modifiers(
        &mut self,
        host: Host,
        arguments: &mut Vec<Expr>,
    ) -> Result<Vec<Modifier>> {
        let mut modifiers = Vec::new();
        for read in 0.. {
            let end = self.at;
            self.at += usize::from(self.rest().first() == Some(&LABEL));
            let start = self.at;
            let mut draft = Draft { place: start..start, host, arguments };
            let action = if self.count_comes_next(host)? {
                self.test()?.map(|written| Action::Count(draft.test(written)))
            } else if let Some(spelling) = self.eat_spelling(host)? {
                draft.place.end = self.at;
                self.action(spelling, &mut draft)?
            } else {
                self.at = end;
                break;
            };
            if read == MOST_MODIFIERS {
                return Err(self.too_many_modifiers(start));
            }
            modifiers.extend(action.map(|action| Modifier { place: start..self.at, action }));
        }
        Ok(modifiers)
    }

    #[cold]
    fn too_many_modifiers(&self, start: usize) -> Error {
        Error::limit(format!("a term has more than {MOST_MODIFIERS} modifiers"))
            .with_span(self.source.span(start..self.at))
            .with_help("cover several faces with one test, as in `r<5`")
    }

    /// Whether a bare comparison that counts dice comes next.
    #[inline(never)]
    fn count_comes_next(&mut self, host: Host) -> Result<bool> {
        let rest = self.rest_of_term();
        let explodes = rest.starts_with(b"!") && matches!(host, Host::Dice(_));
        if comparison_in(rest).is_none() || self.follows(Avrae) || explodes {
            return Ok(false);
        }
        if self.follows(Foundry) {
            let help = format!("write {}", self.respelled(self.at..self.at, "cs"));
            let length = comparison_in(rest).map_or(1, |(_, length)| length);
            return Err(self.error(
                self.at..self.at + length,
                "Foundry counts dice only with `cs`",
                help,
            ));
        }
        self.native_to(&[Roll20, RpgDiceRoller]);
        Ok(true)
    }

    #[inline(never)]
    fn eat_spelling(&mut self, host: Host) -> Result<Option<&'static Spelling>> {
        let rest = self.rest_of_term();
        if rest.starts_with(b"!=") && self.follows(Avrae) {
            return Ok(None);
        }
        let Some(spelling) = spelling_in(rest) else { return Ok(None) };
        let start = self.at;
        self.at += spelling.text.len();
        self.native_to(spelling.native_to);
        let after = self.rest_of_term();
        if after.first().copied().is_some_and(is_letter) && spelling_in(after).is_none() {
            return Err(self.unknown_letters(self.at));
        }
        let changes_dice = matches!(
            spelling.name,
            Name::R
                | Name::Reroll { .. }
                | Name::Explode { .. }
                | Name::X
                | Name::ExplodeOnce
                | Name::AddOne
                | Name::Clamp(_)
                | Name::Unique { .. }
        );
        if changes_dice && matches!(host, Host::Group) {
            let message =
                format!("{} changes dice, so it cannot follow a group", self.quote(start..self.at));
            return Err(self.error(
                start..self.at,
                message,
                "put it on the dice inside, as in `{1d8!,1d6!}kh1`",
            ));
        }
        Ok(Some(spelling))
    }

    /// Reads the argument of a modifier, if it takes one, and says what the two mean.
    fn action(&mut self, spelling: &Spelling, draft: &mut Draft) -> Result<Option<Action>> {
        let mut limit = None;
        let written = match spelling.name {
            Name::Keep(_) | Name::Drop(_) if starts_amount(self.rest_of_term()) => self.test()?,
            Name::Keep(_) | Name::Drop(_) | Name::Sort | Name::Even | Name::Odd => None,
            Name::Unique { .. } | Name::ShowMatches | Name::Matches => {
                self.refuse_argument(draft)?;
                None
            }
            Name::Clamp(_) => {
                self.signed_amount()?.map(|value| Written { comparison: None, value })
            }
            Name::DropPassing | Name::AddOne | Name::F | Name::Margin
                if self.rest().starts_with(b"-") =>
            {
                self.signed_amount()?.map(|value| Written { comparison: None, value })
            }
            name => {
                let first = self.test()?;
                if self.is_limit(name, first.as_ref()) {
                    limit = first.map(|first| operand(first.value, draft.arguments));
                    self.test()?
                } else {
                    first
                }
            }
        };
        self.meaning(spelling, written, limit, draft)
    }

    /// Whether the number just read caps the explosions or rerolls of a test still to come.
    fn is_limit(&mut self, name: Name, first: Option<&Written>) -> bool {
        first.is_some_and(|first| first.comparison.is_none())
            && comparison_in(self.rest_of_term()).is_some()
            && match name {
                Name::X => true,
                Name::R | Name::Reroll { again: true } => self.follows(Foundry),
                _ => false,
            }
    }

    fn refuse_argument(&mut self, draft: &Draft) -> Result<()> {
        let rest = self.rest_of_term();
        let compares = comparison_in(rest).is_some() && !rest.starts_with(b"!");
        if !starts_amount(rest) && (!compares || self.follows(Avrae)) {
            return Ok(());
        }
        let name = self.quote(draft.place.clone());
        let help = format!("write {name} alone; a comparison of the total needs a space before it");
        Err(self.error(
            draft.place.start..self.at + 1,
            format!("{name} with an argument is not supported"),
            help,
        ))
    }

    /// Reads `[cmp] value`, if that comes next.
    fn test(&mut self) -> Result<Option<Written>> {
        let start = self.at;
        let Some(comparison) = self.eat_comparison(self.rest_of_term()) else {
            let value = starts_amount(self.rest_of_term()).then(|| self.amount()).transpose()?;
            return Ok(value.map(|value| Written { comparison: None, value }));
        };
        let end = self.at;
        match self.signed_amount()?.or_else(|| self.bound_name()) {
            Some(value) => Ok(Some(Written { comparison: Some(comparison), value })),
            None => Err(self.no_test_value(start..end)),
        }
    }

    #[cold]
    fn no_test_value(&self, comparison: Range<usize>) -> Error {
        let blanks = run_length(self.text_from(comparison.end), |byte| byte == b' ');
        let symbol = self.original(comparison.clone());
        let spaced =
            self.respelled(comparison.start..comparison.end + blanks, &format!(" {symbol} "));
        let message = format!(
            "`{symbol}` touches the dice, so it tests each die and needs a number right after it"
        );
        self.error(comparison, message, format!("to compare totals, write {spaced}"))
    }

    pub(super) fn signed_amount(&mut self) -> Result<Option<Expr>> {
        let start = self.at;
        let (subtracted, sign) = match self.rest() {
            [b'-', ..] => (true, 1),
            [b'+', ..] => (false, 1),
            _ => (false, 0),
        };
        if !starts_amount(self.text_from(start + sign)) {
            return Ok(None);
        }
        self.at += sign;
        self.negatives |= subtracted;
        let expr = self.amount()?;
        Ok(Some(summed(vec![SumTerm { subtracted, expr }], self.source.span(start..self.at))))
    }
}
