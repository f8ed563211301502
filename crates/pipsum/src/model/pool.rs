//! Pools: dice, the steps that change them, and how they are scored.
//!
//! A pool has no order: every step is defined on the multiset of dice still in it. A die has a
//! *face*, which tests and ranks see, and a *worth*, which is added up in the end. The two are
//! equal except after a [`Step::Clamp`] with `worth_only`.
//!
//! The type parameters stand for a count, a value and a die. Their defaults describe a pool whose
//! numbers are all known, which is what [`PoolTerm::resolve`](super::PoolTerm::resolve) gives.

use super::{Comparison, Faces};
use crate::error::{Error, Result};
use crate::number::Total;

/// Rolls each member, pours all that they leave into one pool, runs `keeps` in order, and scores
/// what is left. A term such as `4d6r1kh3` has one member, which holds all the steps, and no `keeps`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pool<C = u64, V = Total, D = Faces> {
    /// Never empty, and either all dice or all entries.
    pub(crate) members: Vec<Member<C, V, D>>,
    pub(crate) keeps: Vec<Keep<C, V>>,
    pub(crate) score: Score<V>,
}

/// A source of a pool's items.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Member<C = u64, V = Total, D = Faces> {
    /// Each die that is left after the steps is an item.
    Dice(Dice<C, V, D>),
    /// One item: the total, whole or not, of this element of the term's `entries`.
    Entry(usize),
}

/// `count` rolls of one die, then the steps in order.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dice<C = u64, V = Total, D = Faces> {
    pub(crate) count: C,
    pub(crate) die: D,
    pub(crate) landing: Landing<V>,
    pub(crate) steps: Vec<Step<C, V>>,
}

/// Rerolls that are part of *every* roll of the die, whether first, added or replacing, so that
/// they only change the chances of its faces: roll until the face fails `always`; if it then
/// passes `once`, discard it and roll again until a face fails `always`. Both are mostly empty.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Landing<V = Total> {
    pub(crate) always: Test<V>,
    pub(crate) once: Test<V>,
}

/// A change to the dice that are still in the pool, those added earlier included. A new roll is
/// a plain roll of the die: earlier steps do not apply to it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step<C = u64, V = Total> {
    Keep(Keep<C, V>),
    /// Replaces each passing die by a new roll; with `again`, so too a new roll that passes.
    /// A `limit` caps the replacements in the whole pool, and each one then falls on a die picked
    /// at random among those that could be replaced.
    Reroll {
        test: Test<V>,
        again: bool,
        limit: Option<C>,
    },
    /// Replaces this many dice from that end of the ranking by new rolls.
    RerollRanked {
        end: End,
        count: C,
    },
    Explode(Explode<C, V>),
    /// A die whose face lies past `bound` towards `end` (below it for `Low`) gets `bound` as its
    /// worth, and also as its face unless `worth_only`. The bound is whole.
    Clamp {
        end: End,
        bound: V,
        worth_only: bool,
    },
    /// Takes the dice in a random order. One whose face equals the present face of a die taken
    /// before it is replaced by a new roll: once, or with `again` until it equals none of them.
    Unique {
        again: bool,
    },
}

/// Each die whose face passes `trigger` causes an added roll.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Explode<C = u64, V = Total> {
    pub(crate) trigger: Test<V>,
    pub(crate) extent: Extent<C>,
    /// An added roll goes onto the face and the worth of the die that began the chain, instead
    /// of becoming a die. Only with [`Extent::Endless`].
    pub(crate) compound: bool,
    /// Every added roll is lowered by 1, after it has been tested against the trigger. Only with
    /// [`Extent::Endless`].
    pub(crate) penetrate: bool,
}

/// How far an explosion goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Extent<C = u64> {
    /// An added roll that passes causes another.
    Endless,
    /// Added rolls cause none.
    Once,
    /// As `Endless`, until this many rolls have been added to the whole pool.
    AtMost(C),
    /// As `Once`, with the same limit.
    OnceAtMost(C),
}

/// Keeps the items that some selector picks or, with `need_all`, that every selector picks. All
/// selectors see the pool as it was before this step, in one ranking by face, then by worth.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Keep<C = u64, V = Total> {
    /// Never empty, and nearly always one.
    pub(crate) selectors: Vec<Selector<C, V>>,
    pub(crate) need_all: bool,
}

/// A choice among the items of a pool. A count may exceed their number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Selector<C = u64, V = Total> {
    /// This many items from that end of the ranking.
    Take(End, C),
    /// All but this many items from that end.
    Skip(End, C),
    Passing(Test<V>),
    Failing(Test<V>),
}

/// An end of a ranking or of a range of faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum End {
    Low,
    High,
}

/// Passed by a face that meets any of the conditions, so by none if there are none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Test<V = Total>(pub(crate) Vec<Condition<V>>);

/// Something that may be true of a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Condition<V = Total> {
    /// The face is on the left, and the value, which need not be whole, on the right.
    Compare(Comparison, V),
    Even,
    Odd,
}

/// How the items that are left become a total. An empty pool gives 0.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Score<V = Total> {
    /// Adds their worths.
    Sum,
    /// Adds the points of each item: those of the first rule that it passes, else `otherwise`.
    /// `bonus` is first added to its face and its worth. See [`Score::points`].
    Each { bonus: V, rules: Vec<(Test<V>, Points)>, otherwise: Points },
    /// Counts the different faces that appear at least twice.
    Matches,
}

/// What one item adds to a total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Points {
    Zero,
    One,
    MinusOne,
    Worth,
    MinusFace,
}

impl<C, V, D> Dice<C, V, D> {
    /// Whether the dice simply stay as they first fall.
    pub(crate) fn is_plain(&self) -> bool {
        self.steps.is_empty() && self.landing.always.is_empty() && self.landing.once.is_empty()
    }
}

impl<C: Copy> Extent<C> {
    pub(crate) fn limit(self) -> Option<C> {
        match self {
            Self::AtMost(limit) | Self::OnceAtMost(limit) => Some(limit),
            Self::Endless | Self::Once => None,
        }
    }

    pub(crate) fn is_once(self) -> bool {
        matches!(self, Self::Once | Self::OnceAtMost(_))
    }
}

impl<V> Default for Landing<V> {
    fn default() -> Self {
        Self { always: Test(Vec::new()), once: Test(Vec::new()) }
    }
}

impl<V> Test<V> {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Test {
    pub(crate) fn passes(&self, face: Total) -> bool {
        self.0.iter().any(|condition| match *condition {
            Condition::Compare(comparison, value) => comparison.holds(face, value),
            Condition::Even => face.to_i64().is_some_and(|whole| whole % 2 == 0),
            Condition::Odd => face.to_i64().is_some_and(|whole| whole % 2 != 0),
        })
    }
}

impl Keep {
    /// Whether an item stays in a pool of `size`, given its place in the ranking (0 is lowest).
    pub(crate) fn keeps(&self, rank: u64, size: u64, face: Total) -> bool {
        let distance = |end: &End| if *end == End::Low { rank } else { size - 1 - rank };
        let picks = |selector: &Selector| match selector {
            Selector::Take(end, count) => distance(end) < *count,
            Selector::Skip(end, count) => distance(end) >= *count,
            Selector::Passing(test) => test.passes(face),
            Selector::Failing(test) => !test.passes(face),
        };
        let mut selectors = self.selectors.iter();
        if self.need_all { selectors.all(picks) } else { selectors.any(picks) }
    }
}

impl Score {
    /// The kind of points that an item with this face gets. [`Score::Matches`] gives none for an
    /// item alone.
    pub(crate) fn kind_of_points(&self, face: Total) -> Result<Points> {
        let Self::Each { bonus, rules, otherwise } = self else {
            return Ok(if *self == Self::Sum { Points::Worth } else { Points::Zero });
        };
        let face = face.checked_add(*bonus).ok_or_else(Error::overflow)?;
        Ok(rules.iter().find(|(test, _)| test.passes(face)).map_or(*otherwise, |rule| rule.1))
    }

    /// What one item adds to the total.
    pub(crate) fn points(&self, face: Total, worth: Total) -> Result<Total> {
        let bonus = if let Self::Each { bonus, .. } = self { *bonus } else { Total::ZERO };
        let points = match self.kind_of_points(face)? {
            Points::Zero => Some(Total::ZERO),
            Points::One => Some(Total::ONE),
            Points::MinusOne => Some(Total::from(-1)),
            Points::Worth => worth.checked_add(bonus),
            Points::MinusFace => {
                face.checked_add(bonus).and_then(|sum| Total::ZERO.checked_sub(sum))
            }
        };
        points.ok_or_else(Error::overflow)
    }
}
