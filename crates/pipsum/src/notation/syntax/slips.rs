//! Mistakes whose intention can be guessed. Where the guess is sure, the error holds an edit.

use super::atom::starts_amount;
use super::comments::starts_dice;
use super::formula::is_keyword;
use super::phrases::{advantage, is_rule_word};
use super::source::{LABEL, is_letter, is_word_byte, run_length};
use super::spelling::{reads_as_modifiers, spelling_in};
use super::{FormulaParser, Place};
use crate::error::Error;
use crate::notation::text::excerpt;

/// Fewer letters on a die are more likely another program's modifier than a label.
const SHORTEST_LABEL: usize = 3;

impl FormulaParser<'_> {
    /// The error for the text at `at`, which follows a complete roll.
    pub(super) fn slip(&self, at: usize) -> Option<Error> {
        let source = self.source;
        let (text, word, place) = (source.text_from(at), source.word_at(at), source.token_at(at));
        let after_dice = self.last_dice_end == Some(self.at);
        let last_word =
            if word == b"with" || word == b"at" { source.past_blanks(place.end) } else { at };
        let operator = match word {
            b"plus" => Some("+"),
            b"minus" => Some("-"),
            b"times" | [b'x'] | [b'x', b'0'..=b'9', ..] => Some("*"),
            _ => None,
        };
        let phrase = source.keep_in_words(at).or_else(|| source.change_in_words(at));
        let after_name = self.last_name.clone().filter(|name| name.end == self.at);
        Some(if word == b"given" {
            let help = "it ends a whole formula; put a part in brackets, as in `1 + (let r = d6; r given r > 1)`";
            source.blame(place, "cannot stand here", help)
        } else if let Some(name) = after_name
            .clone()
            .filter(|name| source.word_at(name.start) == b"for" && !word.is_empty())
        {
            source.blame(name, "needs an item before it", "write it like `{r * 2 for r in 3d6}`")
        } else if let Some(name) =
            after_name.filter(|_| reads_as_modifiers(text) && !source.reads_as_die(at))
        {
            let name = excerpt(source.original(name));
            let help = format!(
                "a name's dice have fallen: pick from them with `highest({name}, 3)` or `lowest({name})`, or put the modifier on the dice"
            );
            source.blame(place, "must follow dice or a group", help)
        } else if let Some((end, modifier)) = phrase {
            let help = format!("write `{modifier}` right after the dice, as in `4d6{modifier}`");
            let edit = after_dice.then(|| source.edit("write", self.at..end, &modifier));
            source.blame(at..end, "is not notation", help).with_edit(edit)
        } else if self.repeats_roll(at) {
            let help = "each of several rolls has the odds of one alone; for their sum, use `repeat`, as in `repeat(6, 4d6kh3)`";
            source.error(
                source.past_blanks(0)..self.at,
                "a number before a roll does not repeat it",
                help,
            )
        } else if let Some(operator) = operator {
            let name = at..at + run_length(word, is_letter);
            let error = source.blame(
                name.clone(),
                "is not an operator here",
                format!("write `{operator}`"),
            );
            error.with_edit(source.edit("write", name, operator))
        } else if let Some(keep) = advantage(source.word_at(last_word)) {
            let help = format!("roll two dice and keep one: write `2d20{keep}1` for `1d20`");
            source.blame(at..source.token_at(last_word).end, "is not notation", help)
        } else if let Some(error) = self.spaced_count(at) {
            error
        } else if let Some(error) = self.spaced_modifiers(at).filter(|_| !source.reads_as_die(at)) {
            error
        } else if source.reads_as_die(at) || starts_amount(text) || text.starts_with(b"{") {
            self.second_roll(at)
        } else if reads_as_modifiers(text) {
            let help = "put it right after them, as in `4d6!kh3+2` or `{2d6+1d8}kh2`";
            source.blame(place, "must follow dice or a group", help)
        } else if word == b"t" && text.get(1) == Some(&LABEL) {
            let help = "list the values as faces, as in `d{1,1,2,5}`";
            source.error(place, "Roll20's rollable tables are not supported", help)
        } else if !word.is_empty() && at == self.at && !is_keyword(word) {
            self.unknown_letters(at)
        } else {
            return None;
        })
    }

    /// Whether all that was read is a plain whole number.
    fn follows_lone_number(&self) -> bool {
        self.source.bytes[self.source.past_blanks(0)..self.at].iter().all(u8::is_ascii_digit)
    }

    /// Whether this is `6#4d6`, `6x 4d6`, `6 times 4d6` or `6 4d6`: six rolls, to some bots.
    pub(super) fn repeats_roll(&self, at: usize) -> bool {
        let text = self.source.text_from(at);
        let marked = [&b"#"[..], b"x", b"times"].iter().find_map(|mark| text.strip_prefix(*mark));
        let roll = marked.map(|roll| &roll[run_length(roll, |byte| b" ({".contains(&byte))..]);
        self.follows_lone_number()
            && starts_dice(roll.unwrap_or(text))
            && !self.source.reads_as_die(at)
    }

    /// The error for a roll at `at` with nothing to join it to the one before.
    fn second_roll(&self, at: usize) -> Error {
        let (source, gap) = (self.source, self.at..at);
        let (place, text) = (source.token_at(at), source.text_from(at));
        let (is_die, after_dice) = (source.reads_as_die(at), self.last_dice_end == Some(self.at));
        if source.original(gap.clone()).contains(['\n', '\r']) {
            let help = "ask about one roll at a time, or join the lines with an operator";
            return source.error(place, "a second roll starts on this line", help);
        }
        if text.starts_with(b"{") && source.bytes[..at].ends_with(b"!") {
            let help = "explode once with `xo`, or cap the added dice, as in `1d6x2=6`";
            return source.error(place, "braces do not limit an explosion", help);
        }
        // To some bots, `4d6 d1` drops a die.
        let may_be_drop = is_die && source.literal_at(at + 1).is_some_and(|size| size < 4);
        let edit = match (after_dice, gap.is_empty()) {
            (true, false) if may_be_drop => {
                let drop = source.edit("to drop dice, write", self.at..at + 1, "dl");
                let added = source.edit("to add a die, write", gap, " + ");
                return source.no_operator(place).with_edits([drop, added]);
            }
            (true, false) if starts_dice(text) => Some(source.edit("write one, as in", gap, " + ")),
            (false, true) if text.starts_with(b"(") => {
                Some(source.edit("write one, as in", gap, "*"))
            }
            _ => None,
        };
        source.no_operator(place).with_edit(edit)
    }

    /// The error for the letters around `at`, which touch a die or a number.
    #[cold]
    pub(super) fn unknown_letters(&self, at: usize) -> Error {
        let source = self.source;
        let before = source.bytes[..at].iter().rev().take_while(|&&byte| is_letter(byte)).count();
        let mut start = at - before;
        if source.text_from(start).starts_with(b"df") && before >= 2 {
            start += 2;
        }
        let place: Place = start..at + run_length(source.text_from(at), is_letter);
        let by_rank = spelling_in(source.text_from(start)).is_some_and(|spelling| {
            matches!(spelling.text, "rr" | "e")
                && matches!(
                    source.text_from(start + spelling.text.len()),
                    [b'l' | b'h', b'0'..=b'9', ..]
                )
        });
        if by_rank {
            let problem = "picks dice by rank again and again, which is not supported";
            return source.blame(
                place,
                problem,
                "reroll by rank once, as in `rol1`, or test the face",
            );
        }
        let is_label = place.len() >= SHORTEST_LABEL
            && !is_rule_word(&source.bytes[place.clone()])
            && !source.bytes.get(place.end).copied().is_some_and(is_word_byte);
        let label = format!("[{}]", source.original(place.clone()));
        let edit = is_label.then(|| source.edit("if it is a label, write", place.clone(), &label));
        let help =
            "modifiers are spelled like `kh3`, `r1`, `!` and `>=8`, and labels like `[fire]`";
        source.blame(place, "is not a modifier", help).with_edit(edit)
    }
}
