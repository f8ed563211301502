//! Spaces inside a term of dice: after its count, or before its modifiers.
//!
//! The Dice Maiden bot writes its modifiers apart, and means something else by `e` and `r`.

use super::source::{PARAMETER, is_letter, is_word_byte, run_length};
use super::spelling::{is_foreign_modifier, reads_as_modifiers};
use super::{FormulaParser, Place};
use crate::error::{Edit, Error};

/// The bot's modifiers in the order that it applies them, and ours for each.
const BOTS_MODIFIERS: [(&str, &str); 12] = [
    ("r", "ro<="),
    ("ir", "rr<="),
    ("e", "xo>="),
    ("ie", "!>="),
    ("d", "dl"),
    ("dl", "dl"),
    ("k", "kh"),
    ("kh", "kh"),
    ("kl", "kl"),
    ("t", ">="),
    ("tl", "<="),
    ("f", "f<="),
];

impl FormulaParser<'_> {
    /// The edit that joins the amount just read to the dice at `at`.
    pub(super) fn joined_count(&self, at: usize) -> Option<Edit> {
        let source = self.source;
        // In `5 d 6`, the size has to move up too.
        let size = (source.word_at(at) == b"d").then(|| source.past_blanks(at + 1));
        let size = size.filter(|&size| source.literal_at(size).is_some());
        if !(size.is_some() || source.reads_as_die(at)) || self.last_dice_end == Some(self.at) {
            return None;
        }
        let named =
            [&self.last_call, &self.last_name].into_iter().flatten().find(|it| it.end == self.at);
        let (start, count) = match (named, source.bytes[..self.at].last()?) {
            (Some(place), _) => {
                (place.start, format!("({})", source.original(place.clone()).trim_end()))
            }
            (_, b'0'..=b'9' | b')' | b']' | &PARAMETER) => (self.at, String::new()),
            _ => return None,
        };
        let (end, die) = size.map_or((at, ""), |size| (size, "d"));
        Some(source.edit("write", start..end, &(count + die)))
    }

    /// The error for dice at `at` that do not touch their count.
    pub(super) fn spaced_count(&self, at: usize) -> Option<Error> {
        let (source, gap) = (self.source, self.at..at);
        let joined = self
            .joined_count(at)
            .filter(|_| !source.original(gap.clone()).contains(['\n', '\r']))?;
        if gap.is_empty() {
            let call = self.last_call.clone().filter(|call| call.end == at)?;
            let help = "write it like `(floor(5/2))d6`";
            return Some(
                source.blame(call, "needs brackets to be a count", help).with_edit(joined),
            );
        }
        let message = "a space parts the count from its dice";
        let error = source.error(source.token_at(at), message, "write them like `3d6` or `(n)d6`");
        // In `d20 + 5 d4`, the number may be a bonus.
        let mut before = source.bytes[..self.at].iter().rev();
        let may_be_bonus =
            matches!(before.find(|&&byte| !is_word_byte(byte) && byte != b' '), Some(b'+' | b'-'));
        let added = source.edit("or to add them,", gap, " + ");
        Some(
            error
                .with_edit(joined)
                .with_edit((may_be_bonus && source.reads_as_die(at)).then_some(added)),
        )
    }

    /// The error for modifiers at `at` that stand apart from the dice just read, or are a bot's.
    pub(super) fn spaced_modifiers(&self, at: usize) -> Option<Error> {
        let (source, place) = (self.source, self.source.token_at(at));
        let is_foreign = |at| is_foreign_modifier(source.word_at(at));
        let is_own =
            self.starts_modifier(at) && self.is_apart(at) && self.last_dice_end == Some(self.at);
        if !is_own && !is_foreign(at) {
            return None;
        }
        let words = self.modifier_words(at);
        let whole = self.at..words.last()?.end;
        let bots =
            self.as_the_bot_means(whole.clone()).filter(|_| self.last_dice_end == Some(self.at));
        if let Some(foreign) = words.iter().find(|word| is_foreign(word.start)) {
            let help = "count successes and failures like `4d10>=7f1`, explode with `!` or once with `xo`, and reroll with `r` or once with `ro`";
            let error = source.blame(foreign.clone(), "is another program's modifier", help);
            return Some(error.with_edit(bots));
        }
        let joined: String = words.iter().map(|word| source.original(word.clone())).collect();
        let differs =
            |word: &Place| matches!(source.text_from(word.start), [b'e' | b'r', b'0'..=b'9', ..]);
        let message = format!("a space parts {} from its dice", source.quote(place.clone()));
        let error = source.error(place, message, "modifiers touch their dice, as in `4d6r1kh3`");
        let error = error.with_edit(source.edit("write", whole, &joined));
        Some(error.with_edit(bots.filter(|_| words.iter().any(differs))))
    }

    /// Of what reads as a die, only `d1` to `d3` are taken for drops.
    fn starts_modifier(&self, at: usize) -> bool {
        let is_die = self.source.reads_as_die(at)
            && self.source.literal_at(at + 1).is_none_or(|size| size > 3);
        reads_as_modifiers(self.source.text_from(at)) && !is_die
    }

    /// The word at `at`, and those after it that are modifiers or their numbers.
    fn modifier_words(&self, mut at: usize) -> Vec<Place> {
        let (source, mut words) = (self.source, Vec::new());
        loop {
            let belongs = |byte| is_word_byte(byte) || b"!<>=".contains(&byte);
            let end = at + run_length(source.text_from(at), belongs);
            words.push(at..end);
            at = source.past_blanks(end);
            let is_number = is_letter(source.bytes[end - 1]) && source.literal_at(at).is_some();
            let is_operator = matches!(source.text_from(at), [b'!', b'=', ..] | [b'x', b' ', ..]);
            let goes_on =
                is_number || self.starts_modifier(at) || is_foreign_modifier(source.word_at(at));
            if at == end || is_operator || !goes_on {
                return words;
            }
        }
    }

    /// The edit that spells the bot's meaning of the modifiers at `place`, and of any that touch
    /// the dice before them.
    fn as_the_bot_means(&self, place: Place) -> Option<Edit> {
        let bytes = &self.source.bytes;
        let digits = |at| run_length(&bytes[at..], |byte| byte.is_ascii_digit());
        let word =
            bytes[..place.start].iter().rev().take_while(|&&byte| is_word_byte(byte)).count();
        let die = (place.start - word..place.start)
            .find(|&at| bytes[at] == b'd' && digits(at + 1) > 0)?;
        let start = die + 1 + digits(die + 1);
        let (mut at, mut modifiers) = (start, Vec::new());
        while at < place.end {
            let name = self.source.past_blanks(at);
            let number = name + run_length(&bytes[name..], is_letter);
            let rank = BOTS_MODIFIERS
                .iter()
                .position(|(theirs, _)| theirs.as_bytes() == &bytes[name..number])?;
            // With no number, it explodes on the highest face.
            let is_explosion = bytes[name..number].ends_with(b"e");
            let value = self
                .source
                .literal_at(number)
                .or(self.source.literal_at(die + 1).filter(|_| is_explosion))?;
            modifiers.push((rank, format!("{}{value}", BOTS_MODIFIERS[rank].1)));
            at = number + digits(number);
        }
        modifiers.sort();
        let ours: String = modifiers.into_iter().map(|(_, modifier)| modifier).collect();
        Some(self.source.edit("for what Dice Maiden means by it, write", start..place.end, &ours))
    }
}
