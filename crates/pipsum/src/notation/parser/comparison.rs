//! Comparisons of totals, and the search for one where only yes or no makes sense.

use super::Parser;
use super::arithmetic::{chained, summed};
use super::formula::is_keyword;
use super::parts;
use crate::error::{Error, Result};
use crate::model::{Comparison, Expr, Operator};
use crate::notation::Dialect::{Avrae, Roll20};
use crate::notation::source::{LABEL, is_letter};

/// The comparison that `text` starts with, and its length.
pub(super) fn comparison_in(text: &[u8]) -> Option<(Comparison, usize)> {
    Some(match text {
        [b'=', b'=', ..] => (Comparison::Equal, 2),
        [b'!', b'=', ..] | [b'<', b'>', ..] => (Comparison::NotEqual, 2),
        [b'<', b'=', ..] => (Comparison::AtMost, 2),
        [b'>', b'=', ..] => (Comparison::AtLeast, 2),
        [b'=', ..] => (Comparison::Equal, 1),
        [b'<', ..] => (Comparison::Less, 1),
        [b'>', ..] => (Comparison::Greater, 1),
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn comparison(&mut self, yes_or_no: bool) -> Result<Expr> {
        let start = self.skip_blanks();
        let outer = self.total_comparison;
        if yes_or_no {
            self.total_comparison = self.last_comparison(start);
        }
        let left = self.sum()?;
        let asked = std::mem::replace(&mut self.total_comparison, outer) == Some(self.next());
        if comparison_in(self.text_from(self.next())).is_none() {
            return Ok(left);
        }
        self.compare_with_rest(start, left, asked)
    }

    /// With `asked`, this is the comparison that a yes-or-no question is about.
    #[inline(never)]
    fn compare_with_rest(&mut self, start: usize, left: Expr, asked: bool) -> Result<Expr> {
        let bracketed =
            self.text_from(start)[0] == b'(' && self.source.bracket_end(start) == self.at;
        self.skip_blanks();
        let Some(comparison) = self.eat_comparison(self.rest()) else { return Ok(left) };
        self.native_to(&[Roll20, Avrae]);
        let right = self.sum()?;
        if let Some((_, length)) = comparison_in(self.text_from(self.next())) {
            return Err(self.chain_error(length));
        }
        if self.follows(Roll20) && !asked && !bracketed {
            return self.compare_each_die(start, left, comparison, right);
        }
        Ok(chained(left, vec![(Operator::Compare(comparison), right)]))
    }

    /// Reads the comparison that `text`, which is what comes next, starts with.
    pub(super) fn eat_comparison(&mut self, text: &[u8]) -> Option<Comparison> {
        let (comparison, length) = comparison_in(text)?;
        self.at += length;
        Some(match comparison {
            Comparison::Greater if self.follows(Roll20) => Comparison::AtLeast,
            Comparison::Less if self.follows(Roll20) => Comparison::AtMost,
            other => other,
        })
    }

    /// Roll20 reads `3d20+5 > 15` as `{3d20+5}>15`.
    #[inline(never)]
    fn compare_each_die(
        &mut self,
        start: usize,
        left: Expr,
        comparison: Comparison,
        right: Expr,
    ) -> Result<Expr> {
        let span = left.span.clone();
        let terms = parts::flatten(left);
        if parts::misfit(&terms).is_none() && !parts::is_one_die(&terms) {
            return self.count_each(start, terms, comparison, right);
        }
        Ok(chained(summed(terms, span), vec![(Operator::Compare(comparison), right)]))
    }

    #[cold]
    fn chain_error(&self, length: usize) -> Error {
        let next = self.next();
        let help = "join two with `and`, as in `let r = d20; 5 < r and r < 10`";
        self.error(next..next + length, "comparisons do not chain", help)
    }

    /// The place of the last comparison outside brackets in the operand at `start`. If brackets
    /// enclose the whole operand, the search is handed on to them.
    #[inline(never)]
    fn last_comparison(&mut self, start: usize) -> Option<usize> {
        let (mut at, mut end, mut last) = (start, start, None);
        let mut wants_operand = true;
        while let Some(&byte) = self.text_from(at).first() {
            let (length, is_operator) = match byte {
                b')' | b']' | b'}' | b',' | b';' => break,
                b' ' | LABEL => {
                    at += 1;
                    continue;
                }
                b'(' | b'[' | b'{' => (self.source.bracket_end(at) - at, false),
                _ if is_letter(byte) => {
                    let word = self.word_at(at);
                    let apart = at > start && self.source.bytes[at - 1] == b' ';
                    let times = apart && !wants_operand && word == b"x";
                    if !wants_operand && !times && (apart || is_keyword(word)) {
                        break;
                    }
                    (word.len(), times)
                }
                _ => match comparison_in(self.text_from(at)) {
                    Some((_, length)) => {
                        last = Some(at);
                        (length, true)
                    }
                    None => {
                        let percentile = byte == b'%' && at > start && self.reads_as_die(at - 1);
                        (1, b"+-*/%^".contains(&byte) && !percentile)
                    }
                },
            };
            wants_operand = is_operator;
            at += length;
            end = at;
        }
        if end > start && self.source.bracket_end(start) == end && last.is_none() {
            self.yes_or_no_bracket = Some(start);
        }
        last
    }
}
