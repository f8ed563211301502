//! Text that is no part of the roll. Whatever in it could have changed the roll is refused, or
//! named in a note.

use std::ops::Range;

use super::atom::starts_amount;
use super::dice::starts_die;
use super::folded::Folded;
use super::formula::is_joint;
use super::phrases::{advantage, is_rule_word};
use super::source::{LABEL, PARAMETER, TEXT, is_letter, is_word_byte, run_length};
use super::spelling::{is_foreign_modifier, reads_as_modifiers};
use super::{FormulaParser, TokenClass};
use crate::error::Result;
use crate::notation::dialect::Rulebook;
use crate::notation::text::excerpt;

/// No more of a word than this is looked at, which keeps the search linear.
const LONGEST_WORD: usize = 32;

/// Whether `text` starts with dice, which may have a count.
pub(super) fn starts_dice(text: &[u8]) -> bool {
    starts_die(&text[run_length(text, |byte| byte.is_ascii_digit())..])
}

/// The first part of a comment that looks like part of a roll.
pub(super) fn live_part(text: &[u8]) -> Option<Range<usize>> {
    (0..text.len()).find_map(|at| {
        let rest = &text[at..];
        let operand = || &rest[1 + run_length(&rest[1..], |byte| byte == b' ' || byte == LABEL)..];
        let is_live = match rest {
            [b'+' | b'-', ..] => starts_amount(operand()) || starts_die(operand()),
            [b'*' | b'/' | b'<' | b'>' | b'=', ..] => {
                operand().first().is_some_and(u8::is_ascii_digit)
            }
            [b'%', b'{', ..] | [PARAMETER, ..] => true,
            _ if at > 0 && is_word_byte(text[at - 1]) || !is_word_byte(rest[0]) => false,
            _ => {
                let rest = &rest[..rest.len().min(LONGEST_WORD)];
                let word = &rest[..run_length(rest, is_word_byte)];
                let modifies = word.iter().any(u8::is_ascii_digit) && reads_as_modifiers(rest);
                modifies || starts_dice(rest) || is_rule_word(word) || is_foreign_modifier(word)
            }
        };
        is_live.then(|| {
            let blanks = if is_word_byte(rest[0]) { 0 } else { rest.len() - operand().len() };
            at..at + blanks + run_length(&rest[blanks..], |byte| byte != b' ')
        })
    })
}

/// Whether a `#` between these texts is a bot's way to repeat a roll, as in `6#4d6`.
pub(super) fn repeats(before: &[u8], after: &[u8]) -> bool {
    let count = before.trim_ascii();
    let touches = !before.ends_with(b" ") || !after.starts_with(b" ");
    let roll = &after[run_length(after, |byte| b" ({".contains(&byte))..];
    touches && starts_dice(roll) && !count.is_empty() && count.iter().all(u8::is_ascii_digit)
}

/// Whether a `[` with no roll before it, followed by `inside`, is the label of the roll after it.
pub(super) fn is_leading_label(inside: &[u8]) -> bool {
    const MOST_IN_A_ROW: usize = 8;
    let split = |text: &[u8]| run_length(text, |byte| byte != b'[' && byte != b']');
    let past = |text| <[u8]>::strip_prefix(text, b"]").unwrap_or_default().trim_ascii_start();
    let (label, after) = inside.split_at(split(inside));
    let mut roll = past(after);
    // More labels may follow it; but brackets with no roll after them are a list and its index.
    for _ in 0..MOST_IN_A_ROW {
        if let [b'[', next @ ..] = roll
            && !next.starts_with(b"[")
        {
            roll = past(&next[split(next)..]);
        }
    }
    let word = &roll[..run_length(roll, is_word_byte)];
    roll.first().is_some_and(|&first| is_word_byte(first) || b"({[@?".contains(&first))
        && !is_joint(word)
        && label.iter().copied().any(is_letter)
        && !label.split(|&byte| !is_word_byte(byte)).any(starts_dice)
}

/// The note on a comment that starts with `#`, `\` or `//`, if it needs one.
pub(super) fn note_on_marked(
    folded: &Folded,
    place: Range<usize>,
    rulebook: &mut Rulebook,
) -> Option<String> {
    let text = &folded.bytes[place.clone()];
    let before = folded.bytes[..place.start].iter().rev().find(|&&byte| byte != b' ');
    let doubt = match text {
        [b'/', ..] => String::new(),
        [b'#', first, ..] if is_word_byte(*first) && rulebook.rules().may_call_macros => {
            "; in Roll20 it calls a macro, which may change the roll".into()
        }
        // A line of its own is plainly a comment.
        _ if before.is_none_or(|&byte| byte == b'\n') => return None,
        _ => {
            let live = live_part(text)?;
            left_out(folded.original(place.start + live.start..place.start + live.end))
        }
    };
    Some(format!("`{}` was read as a comment{doubt}", excerpt(folded.original(place).trim_end())))
}

fn left_out(part: &str) -> String {
    format!(", so `{}` is not part of the roll", excerpt(part))
}

impl FormulaParser<'_> {
    /// Skips the words from here to `end`, with a note, if they can be a comment.
    pub(super) fn skip_comment(&mut self, end: usize) -> Result<()> {
        let (source, start) = (self.source, self.next());
        if start >= end || !self.is_apart(start) || !self.can_be_comment(start) {
            return Ok(());
        }
        // A line that starts with an operator goes on with the roll, and must not vanish.
        let line_ends =
            std::iter::successors(Some(start), |&at| (at < end).then(|| source.line_end(at + 1)));
        let goes_on = |at: usize| {
            at < end
                && b"+-*/%^<>=".contains(source.bytes.get(source.past_blanks(at)).unwrap_or(&b' '))
        };
        if !self.takes_comments() || line_ends.skip(1).any(goes_on) {
            return Ok(());
        }
        let live = live_part(&source.bytes[start..end]);
        if let Some(sign) = live.as_ref().map(|live| start + live.start)
            && matches!(source.bytes[sign], b'+' | b'-')
            && starts_dice(source.text_from(source.past_blanks(sign + 1)))
        {
            let words = start..start + source.bytes[start..sign].trim_ascii_end().len();
            let label = format!("[{}]", source.original(words.clone()));
            let help = "put labels in brackets, as in `1d8[cold] + 1d6[fire]`, or start a comment with `#`";
            let error = source.blame(
                words.clone(),
                "would start a comment, but dice are added after it",
                help,
            );
            return Err(error.with_edits([
                source.edit("to add them, write", words, &label),
                source.edit("to leave them out, write", start..start, "# "),
            ]));
        }
        let doubt = live.map(|live| {
            let at = start + live.start;
            match (source.bytes[at], advantage(source.word_at(at))) {
                (b'+' | b'-', _) => {
                    ", so nothing in it is added; put labels in brackets, as in `1d8[cold] + 2`"
                        .into()
                }
                (_, Some(keep)) => {
                    format!("; to roll two dice and keep one, write `2d20{keep}1` for `1d20`")
                }
                _ => left_out(source.original(at..start + live.end)),
            }
        });
        let in_quotes = |at: usize| {
            let quoted = Folded::new(source.original(at..at + 1));
            live_part(&quoted.bytes).map(|live| left_out(quoted.original(live)))
        };
        let doubt = doubt
            .or_else(|| (start..end).filter(|&at| source.bytes[at] == TEXT).find_map(in_quotes));
        let doubt = doubt.unwrap_or_default();
        self.notes.push(format!("{} was read as a comment{doubt}", source.quote(start..end)));
        self.classify(start..end, TokenClass::Comment);
        self.comments.push(start..end);
        self.at = end;
        Ok(())
    }

    /// Whether words may follow the roll, as in a chat.
    pub(super) fn takes_comments(&mut self) -> bool {
        self.source.had_command || self.rulebook.rules().trailing_words
    }

    fn can_be_comment(&self, start: usize) -> bool {
        let (source, bracketed) = (self.source, self.source.bytes[start] == b'(');
        let at = if bracketed { source.past_blanks(start + 1) } else { start };
        let (text, word) = (source.text_from(at), source.word_at(at));
        let is_call = bracketed && text[word.len()..].starts_with(b"(");
        (word.iter().copied().any(is_letter) || matches!(text, [b'"' | b'\'' | TEXT, ..]))
            && !(is_call
                || starts_dice(text)
                || reads_as_modifiers(text)
                || is_foreign_modifier(word))
            && !matches!(word, b"adv" | b"dis")
            && source.keep_in_words(at).is_none()
            && !self.repeats_roll(at)
    }
}
