//! The programs whose notation can be chosen, and all that choosing one changes.

use std::fmt;
use std::str::FromStr;

use super::text::excerpt;
use crate::error::{Error, Result};
use crate::model::{Function, Operator};

/// A dice roller whose reading of a formula is wanted where the rollers disagree.
///
/// A dialect changes meanings only: spellings that it lacks stay available.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// Roll20, named `roll20`.
    Roll20,
    /// Foundry Virtual Tabletop, named `foundry`.
    Foundry,
    /// The Avrae bot and its d20 library, named `avrae`.
    Avrae,
    /// The JavaScript library named `rpg-dice-roller`.
    RpgDiceRoller,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &'static [Self] =
        &[Self::Roll20, Self::Foundry, Self::Avrae, Self::RpgDiceRoller];

    /// The name that [`FromStr`] reads and [`Display`](fmt::Display) writes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Roll20 => "roll20",
            Self::Foundry => "foundry",
            Self::Avrae => "avrae",
            Self::RpgDiceRoller => "rpg-dice-roller",
        }
    }

    /// The name as it stands in a sentence.
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Roll20 => "Roll20",
            Self::Foundry => "Foundry",
            Self::Avrae => "Avrae",
            Self::RpgDiceRoller => self.name(),
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|dialect| dialect.name().eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|dialect| dialect.name()).collect();
            Error::input(format!("there is no dialect named `{}`", excerpt(name)))
                .with_help(format!("choose one of {}", names.join(", ")))
        })
    }
}

/// The answers to every question on which the programs disagree. The first seven change the syntax.
pub(super) struct Rules {
    /// `//` starts a comment.
    pub(super) slash_comments: bool,
    /// `adv` or `dis`, anywhere in the line, rolls a leading `1d20` twice.
    pub(super) advantage_words: bool,
    /// `@sneak-attack` is one name even with no dot in it.
    pub(super) hyphens_in_any_name: bool,
    /// `#name` may be a macro of Roll20's.
    pub(super) may_call_macros: bool,
    /// Words may follow the formula even if no command leads it.
    pub(super) trailing_words: bool,
    pub(super) touching_comparison: Touching,
    /// In `r1>7` and `xo1>7`, the first number is a cap, as it always is for `x`.
    pub(super) more_caps: bool,
    /// What was probably meant otherwise, such as a test that no die can pass, is refused or noted.
    pub(super) doubts: bool,
    /// `>` and `<` include the number.
    pub(super) inclusive_comparisons: bool,
    /// `3d20+5 > 15` is `{3d20+5}>15`.
    pub(super) compares_each_die: bool,
    /// The meanings of `%` and `round`.
    pub(super) remainder: Operator,
    pub(super) round: Function,
    /// What makes a count of dice whole.
    pub(super) count_rounding: Option<Function>,
    /// `(-2)d6` is `-2d6`.
    pub(super) negative_counts: bool,
    pub(super) truncates_total: bool,
    /// `max(3d6)` is the total, not the highest die.
    pub(super) max_takes_total: bool,
    /// `d%` is 0, 10, ... 90.
    pub(super) percent_in_tens: bool,
    /// `k3` keeps the dice that show 3.
    pub(super) k_keeps_faces: bool,
    pub(super) r_rerolls_once: bool,
    /// `cs` and `cf` count nothing.
    pub(super) criticals_only_highlight: bool,
    pub(super) order: ModifierOrder,
    /// Modifiers after `min` and `max` see the face as rolled.
    pub(super) clamps_worth_only: bool,
    pub(super) adjacent_keeps: AdjacentKeeps,
    /// Adjacent modifiers of one kind merge their tests.
    pub(super) merges_rerolls: bool,
    pub(super) merges_endless_explosions: bool,
    pub(super) merges_other_explosions: bool,
    /// The one entry of `{4d6+3d8}` is one item, not seven.
    pub(super) braces_hold_totals: bool,
    /// So too in `(1d6+1d8)`, unless the entry is just dice or a group.
    pub(super) brackets_hold_totals: bool,
    /// A group of one entry keeps single dice, but scores its total.
    pub(super) groups_score_totals: bool,
    /// A die that passes both tests is a success, not a failure.
    pub(super) success_wins: bool,
    pub(super) quirks: &'static [Quirk],
}

/// Where a program departs from its manual, or may. The manual is followed, and a note says so.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quirk {
    ScoresInWrittenOrder,
    LosesRunTogetherNumbers,
    ReadsZeroAsOne,
    RerollsFudgePlus,
    IgnoresBareScores,
    GroupsRankDroppedDice,
    BothTestsMayCancel,
}

/// What a bare comparison does when it touches dice.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Touching {
    CountsDice,
    ComparesTotal,
    IsRefused,
}

pub(super) enum ModifierOrder {
    AsWritten,
    /// Every roll of a die meets all the rerolls and explosions before anything is kept.
    AsDiceLand,
    /// There is one slot for each kind of modifier, and the slots run in order.
    Slots,
}

/// How keeps and drops with nothing between them work together.
pub(super) enum AdjacentKeeps {
    OneByOne,
    /// Each sees the full pool, and a die must survive all.
    Intersect,
    /// Keeps in a row keep what any of them picks; drops in a row drop what any picks.
    Unite,
}

const NO_DIALECT: Rules = Rules {
    slash_comments: false,
    advantage_words: false,
    hyphens_in_any_name: false,
    may_call_macros: true,
    trailing_words: false,
    touching_comparison: Touching::CountsDice,
    more_caps: false,
    doubts: true,
    inclusive_comparisons: false,
    compares_each_die: false,
    remainder: Operator::Modulo,
    round: Function::Round,
    count_rounding: None,
    negative_counts: false,
    truncates_total: false,
    max_takes_total: false,
    percent_in_tens: false,
    k_keeps_faces: false,
    r_rerolls_once: false,
    criticals_only_highlight: false,
    order: ModifierOrder::AsWritten,
    clamps_worth_only: false,
    adjacent_keeps: AdjacentKeeps::OneByOne,
    merges_rerolls: true,
    merges_endless_explosions: false,
    merges_other_explosions: false,
    braces_hold_totals: false,
    brackets_hold_totals: false,
    groups_score_totals: false,
    success_wins: false,
    quirks: &[],
};

/// A named dialect is taken at its word.
const ANY_DIALECT: Rules = Rules {
    may_call_macros: false,
    trailing_words: true,
    doubts: false,
    max_takes_total: true,
    ..NO_DIALECT
};

const ROLL20: Rules = Rules {
    may_call_macros: true,
    inclusive_comparisons: true,
    compares_each_die: true,
    remainder: Operator::Remainder,
    count_rounding: Some(Function::Round),
    criticals_only_highlight: true,
    order: ModifierOrder::AsDiceLand,
    merges_endless_explosions: true,
    quirks: &[Quirk::BothTestsMayCancel],
    ..ANY_DIALECT
};

const FOUNDRY: Rules = Rules {
    hyphens_in_any_name: true,
    touching_comparison: Touching::IsRefused,
    more_caps: true,
    remainder: Operator::Remainder,
    negative_counts: true,
    r_rerolls_once: true,
    clamps_worth_only: true,
    merges_rerolls: false,
    braces_hold_totals: true,
    quirks: &[
        Quirk::ScoresInWrittenOrder,
        Quirk::LosesRunTogetherNumbers,
        Quirk::ReadsZeroAsOne,
        Quirk::RerollsFudgePlus,
        Quirk::IgnoresBareScores,
    ],
    ..ANY_DIALECT
};

const AVRAE: Rules = Rules {
    advantage_words: true,
    touching_comparison: Touching::ComparesTotal,
    truncates_total: true,
    percent_in_tens: true,
    k_keeps_faces: true,
    adjacent_keeps: AdjacentKeeps::Unite,
    merges_endless_explosions: true,
    merges_other_explosions: true,
    brackets_hold_totals: true,
    ..ANY_DIALECT
};

const RPG_DICE_ROLLER: Rules = Rules {
    slash_comments: true,
    round: Function::RoundAway,
    count_rounding: Some(Function::Floor),
    criticals_only_highlight: true,
    order: ModifierOrder::Slots,
    adjacent_keeps: AdjacentKeeps::Intersect,
    groups_score_totals: true,
    success_wins: true,
    quirks: &[Quirk::GroupsRankDroppedDice],
    ..ANY_DIALECT
};

/// Which programs have a form. That changes no meaning, only who is named in a note. The
/// modifiers' names have theirs beside their spellings.
pub(super) mod native {
    use super::Dialect::{self, Avrae, Foundry, Roll20, RpgDiceRoller};

    pub(crate) const NONE: &[Dialect] = &[];
    const NOT_AVRAE: &[Dialect] = &[Roll20, Foundry, RpgDiceRoller];
    pub(crate) const BARE_MODIFIERS: &[Dialect] = NOT_AVRAE;
    pub(crate) const BRACES: &[Dialect] = NOT_AVRAE;
    pub(crate) const BRACKETED_AMOUNTS: &[Dialect] = NOT_AVRAE;
    pub(crate) const FUDGE_DICE: &[Dialect] = NOT_AVRAE;
    pub(crate) const FUNCTIONS: &[Dialect] = NOT_AVRAE;
    pub(crate) const BARE_COUNTS: &[Dialect] = &[Roll20, RpgDiceRoller];
    pub(crate) const BARE_KEEPS: &[Dialect] = &[Foundry];
    pub(crate) const BARE_NUMBER_TESTS: &[Dialect] = &[Roll20, Foundry, Avrae];
    pub(crate) const COMPARISONS: &[Dialect] = &[Roll20, Avrae];
    pub(crate) const FLOOR_DIVISION: &[Dialect] = &[Avrae];
    pub(crate) const INLINE_ROLLS: &[Dialect] = &[Roll20, Foundry];
    pub(crate) const KEEPS_BY_TEST: &[Dialect] = &[Avrae];
    pub(crate) const POWER: &[Dialect] = &[Roll20, RpgDiceRoller];
    pub(crate) const ROLLED_COUNTS: &[Dialect] = &[Foundry];
    pub(crate) const ROUND_GROUPS: &[Dialect] = &[Avrae];
}

/// A dialect's rules, and what reading one formula by them has shown.
#[derive(Clone, Copy, Default)]
pub(super) struct Rulebook {
    pub(super) dialect: Option<Dialect>,
    /// Whether any rule was looked up. If not, every dialect would have done the same.
    pub(super) consulted: bool,
    /// A bit for each program that lacks some spelling used.
    lacking: u8,
    /// Whether there is a spelling that none of the programs has.
    pub(super) ours_alone: bool,
}

impl Rulebook {
    pub(super) fn new(dialect: Option<Dialect>) -> Self {
        Self { dialect, ..Self::default() }
    }

    /// What is known so far, to go on with in another dialect.
    pub(super) fn switched_to(self, dialect: Dialect) -> Self {
        Self { dialect: Some(dialect), ..self }
    }

    pub(super) fn rules(&mut self) -> &'static Rules {
        self.consulted = true;
        match self.dialect {
            None => &NO_DIALECT,
            Some(Dialect::Roll20) => &ROLL20,
            Some(Dialect::Foundry) => &FOUNDRY,
            Some(Dialect::Avrae) => &AVRAE,
            Some(Dialect::RpgDiceRoller) => &RPG_DICE_ROLLER,
        }
    }

    /// Records that only these programs have a spelling that is used.
    pub(super) fn native_to(&mut self, programs: &[Dialect]) {
        self.ours_alone |= programs.is_empty();
        self.lacking |= !programs.iter().fold(0, |bits, &program| bits | 1 << program as u8);
    }

    /// Whether the dialect's own program has all the spellings used.
    pub(super) fn is_native(self) -> bool {
        self.dialect.is_some_and(|dialect| self.lacking & 1 << dialect as u8 == 0)
    }
}
