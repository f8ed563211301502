//! Comparisons of totals, and the search for one where only yes or no makes sense.

use super::comments::starts_dice;
use super::formula::is_keyword;
use super::source::{LABEL, is_letter};
use super::{FormulaParser, Syntax, SyntaxKind};
use crate::model::Comparison;
use crate::notation::dialect::native;

/// The comparison that `text` starts with, and its length.
pub(crate) fn comparison_in(text: &[u8]) -> Option<(Comparison, usize)> {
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

impl FormulaParser<'_> {
    pub(super) fn comparison(&mut self, yes_or_no: bool) -> Syntax {
        let start = self.skip_blanks();
        let outer = self.total_comparison;
        if yes_or_no {
            self.total_comparison = self.last_comparison(start);
        }
        let left = self.sum();
        let asked = std::mem::replace(&mut self.total_comparison, outer) == Some(self.next());
        let Some((comparison, length)) = comparison_in(self.ahead()) else {
            return self.membership(left);
        };
        let bracketed =
            self.source.bytes[start] == b'(' && self.source.bracket_end(start) == self.at;
        self.at = self.next() + length;
        self.rulebook.native_to(native::COMPARISONS);
        let (left, right, of_total) = (left.into(), self.right_side().into(), asked || bracketed);
        self.since(start, SyntaxKind::Compare { left, comparison, right, of_total })
    }

    /// Reads `in pool` or `not in pool`, if that follows the item.
    #[inline(never)]
    fn membership(&mut self, item: Syntax) -> Syntax {
        let (source, start) = (self.source, self.next());
        let is_negated = source.word_at(start) == b"not";
        let word = if is_negated { source.past_blanks(start + 3) } else { start };
        if source.word_at(word) != b"in" {
            return item;
        }
        // In a chat, `1d20 in the dark` ends in a comment.
        let pool = source.text_from(source.past_blanks(word + 2));
        let is_code = self.in_def
            || matches!(pool, [b'{' | b'[', ..])
            || starts_dice(pool)
            || self.depth > 0 && !source.had_command;
        if !is_code && self.takes_comments() && !source.bytes.contains(&b';') {
            return item;
        }
        self.eat_word("not");
        self.eat_word("in");
        self.rulebook.native_to(native::NONE);
        let (start, pool) = (item.place.start, self.right_side());
        let test = self.since(start, SyntaxKind::In(item.into(), pool.into()));
        if source.word_at(self.next()) == b"in" {
            let help = "join two with `and`, as in `let r = d6; r in p and r in q`";
            return self.fail_after(
                test,
                source.blame(source.token_at(self.next()), "does not chain", help),
            );
        }
        if is_negated { self.since(start, SyntaxKind::Not(1, test.into())) } else { test }
    }

    #[inline(never)]
    fn right_side(&mut self) -> Syntax {
        let right = self.sum();
        let Some((_, length)) = comparison_in(self.ahead()) else { return right };
        let place = self.next()..self.next() + length;
        let help = "join two with `and`, as in `let r = d20; 5 < r and r < 10`";
        self.fail_after(right, self.source.error(place, "comparisons do not chain", help))
    }

    /// The place of the last comparison outside brackets in the operand at `start`. If brackets
    /// enclose the whole operand, the search is handed on to them.
    #[inline(never)]
    fn last_comparison(&mut self, start: usize) -> Option<usize> {
        let (mut at, mut end, mut last) = (start, start, None);
        let mut wants_operand = true;
        while let Some(&byte) = self.source.text_from(at).first() {
            let (length, is_operator) = match byte {
                b')' | b']' | b'}' | b',' | b';' => break,
                b' ' | LABEL => {
                    at += 1;
                    continue;
                }
                b'(' | b'[' | b'{' => (self.source.bracket_end(at) - at, false),
                _ if is_letter(byte) => {
                    let word = self.source.word_at(at);
                    let apart = at > start && self.source.bytes[at - 1] == b' ';
                    let times = apart && !wants_operand && word == b"x";
                    if !wants_operand && !times && (apart || is_keyword(word)) {
                        break;
                    }
                    (word.len(), times)
                }
                _ => match comparison_in(self.source.text_from(at)) {
                    Some((_, length)) => {
                        last = Some(at);
                        (length, true)
                    }
                    None => {
                        let percentile =
                            byte == b'%' && at > start && self.source.reads_as_die(at - 1);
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
