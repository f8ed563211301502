//! The names of the modifiers, and which programs have each.

use super::comparison::comparison_in;
use super::source::{is_letter, run_length};
use crate::model::End::{self, High, Low};
use crate::model::Points;
use crate::notation::Dialect::{self, Avrae, Foundry, Roll20, RpgDiceRoller as Rdr};
use ModifierName as Name;

/// What a modifier's name says, before its argument and the dialect are taken into account.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ModifierName {
    Keep(End),
    Drop(End),
    /// `k`: by rank or by face.
    K,
    DropPassing,
    /// `r`: once or without end.
    R,
    Reroll {
        again: bool,
    },
    Explode {
        compound: bool,
        penetrate: bool,
    },
    /// `x`: with or without a limit.
    X,
    ExplodeOnce,
    AddOne,
    /// `rol1`, and `ral1`, which adds a die whichever it picks.
    RerollRanked(End),
    AddRanked,
    Clamp(End),
    Unique {
        again: bool,
    },
    Sort,
    ShowMatches,
    /// `cs` and `cf`, with the end of the die that they count when bare.
    Count(End),
    Even,
    Odd,
    /// `f`, which needs a count of successes.
    F,
    Fail(Points),
    Margin,
    Matches,
}

impl ModifierName {
    /// Whether it needs dice, which the items of a group are not.
    pub(super) fn changes_dice(self) -> bool {
        matches!(self, Self::R | Self::Reroll { .. } | Self::Clamp(_) | Self::Unique { .. })
            || matches!(self, Self::Explode { .. } | Self::X | Self::ExplodeOnce | Self::AddOne)
            || matches!(self, Self::RerollRanked(_) | Self::AddRanked)
    }
}

pub(crate) struct Spelling {
    pub(crate) text: &'static str,
    pub(crate) name: Name,
    pub(super) native_to: &'static [Dialect],
}

const fn spelling(text: &'static str, name: Name, native_to: &'static [Dialect]) -> Spelling {
    Spelling { text, name, native_to }
}

const fn explode(compound: bool, penetrate: bool) -> Name {
    Name::Explode { compound, penetrate }
}

const SPELLINGS: &[Spelling] = &[
    spelling("kh", Name::Keep(High), Dialect::ALL),
    spelling("kl", Name::Keep(Low), Dialect::ALL),
    spelling("k", Name::K, Dialect::ALL),
    spelling("dh", Name::Drop(High), &[Roll20, Foundry, Rdr]),
    spelling("dl", Name::Drop(Low), &[Roll20, Foundry, Rdr]),
    spelling("d", Name::Drop(Low), &[Roll20, Foundry, Rdr]),
    spelling("ph", Name::Drop(High), &[Avrae]),
    spelling("pl", Name::Drop(Low), &[Avrae]),
    spelling("p", Name::DropPassing, &[Avrae]),
    spelling("r", Name::R, &[Roll20, Foundry, Rdr]),
    spelling("rr", Name::Reroll { again: true }, &[Foundry, Avrae]),
    spelling("ro", Name::Reroll { again: false }, &[Roll20, Avrae, Rdr]),
    spelling("!", explode(false, false), &[Roll20, Rdr]),
    spelling("!!", explode(true, false), &[Roll20, Rdr]),
    spelling("!p", explode(false, true), &[Roll20, Rdr]),
    spelling("!!p", explode(true, true), &[Rdr]),
    spelling("e", explode(false, false), &[Avrae]),
    spelling("x", Name::X, &[Foundry]),
    spelling("xo", Name::ExplodeOnce, &[Foundry]),
    spelling("ra", Name::AddOne, &[Avrae]),
    spelling("rol", Name::RerollRanked(Low), &[Avrae]),
    spelling("roh", Name::RerollRanked(High), &[Avrae]),
    spelling("ral", Name::AddRanked, &[Avrae]),
    spelling("rah", Name::AddRanked, &[Avrae]),
    spelling("min", Name::Clamp(Low), &[Foundry, Rdr]),
    spelling("max", Name::Clamp(High), &[Foundry, Rdr]),
    spelling("mi", Name::Clamp(Low), &[Avrae]),
    spelling("ma", Name::Clamp(High), &[Avrae]),
    spelling("u", Name::Unique { again: true }, &[Rdr]),
    spelling("uo", Name::Unique { again: false }, &[Rdr]),
    spelling("s", Name::Sort, &[Roll20, Rdr]),
    spelling("sa", Name::Sort, &[Roll20, Rdr]),
    spelling("sd", Name::Sort, &[Roll20, Rdr]),
    spelling("m", Name::ShowMatches, &[Roll20]),
    spelling("mt", Name::Matches, &[Roll20]),
    spelling("cs", Name::Count(High), &[Roll20, Foundry, Rdr]),
    spelling("cf", Name::Count(Low), &[Roll20, Foundry, Rdr]),
    spelling("even", Name::Even, &[Foundry]),
    spelling("odd", Name::Odd, &[Foundry]),
    spelling("f", Name::F, &[Roll20, Rdr]),
    spelling("df", Name::Fail(Points::MinusOne), &[Foundry]),
    spelling("sf", Name::Fail(Points::MinusFace), &[Foundry]),
    spelling("ms", Name::Margin, &[Foundry]),
];

/// The longest name that `text` starts with.
pub(super) fn spelling_in(text: &[u8]) -> Option<&'static Spelling> {
    text.first().filter(|&&byte| byte.is_ascii_lowercase() || byte == b'!')?;
    let found = SPELLINGS.iter().filter(|spelling| text.starts_with(spelling.text.as_bytes()));
    found.max_by_key(|spelling| spelling.text.len())
}

/// Whether `text` starts with what was probably meant as modifiers. A word that merely happens to
/// be a run of their names, like `dex` or `red`, is not.
pub(super) fn reads_as_modifiers(mut text: &[u8]) -> bool {
    let Some(first) = spelling_in(text) else { return false };
    let mut names = 0;
    while let Some(spelling) = spelling_in(text) {
        text = &text[spelling.text.len()..];
        names += 1;
    }
    match text.first() {
        _ if first.text.starts_with('!') => true,
        Some(&next) if is_letter(next) => false,
        Some(b'0'..=b'9' | b'(') => true,
        _ => names == 1 || comparison_in(text).is_some() || matches!(first.name, Name::Keep(_)),
    }
}

/// Whether a word is a modifier of a bot whose notation is not read, such as the target `t7`.
pub(super) fn is_foreign_modifier(word: &[u8]) -> bool {
    let (name, number) = word.split_at(run_length(word, is_letter));
    matches!(name, b"t" | b"tl" | b"b" | b"ds" | b"ie" | b"ir" | b"km") && !number.is_empty()
        || word == b"ie"
}
