//! What each node can come to, known before any die is rolled.
//!
//! A type is a set of possibilities that holds all that can happen, and perhaps more. A def has one
//! type for all its calls. Nothing is ever ill typed: what would be a fault adds no possibility, and
//! is reported by the run that meets it, if any does.

mod inference;

use std::ops::BitOr;

use super::{Expr, FieldId};

/// A set of possibilities. The default has none, as for a def that never ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Type {
    flags: u32,
    /// A bit for each field that its records can have. Those past the last bit share it.
    fields: u64,
}

const IN_LIST: u32 = 16;

impl Type {
    // What it is, or what its items are.
    /// A written 0 or 1.
    const BIT: Self = Self::flag(0);
    /// The 1 or 0 of a comparison, `and`, `or` or `not`.
    pub(crate) const TEST: Self = Self::flag(1);
    pub(crate) const NUMBER: Self = Self::flag(2);
    pub(crate) const TEXT: Self = Self::flag(3);
    /// With all its fields 0, a record is the number 0.
    pub(crate) const RECORD: Self = Self::flag(4);
    const NUMBERS: Self = Self::BIT.or(Self::TEST).or(Self::NUMBER);
    const UNLISTED: Self = Self::NUMBERS.or(Self::TEXT).or(Self::RECORD);
    pub(crate) const LIST: Self = Self::flag(15);
    /// What the items of a list are, at any depth: each kind above, moved up by [`IN_LIST`].
    const LISTED: Self = Self { flags: Self::UNLISTED.or(Self::LIST).flags << IN_LIST, fields: 0 };
    const KINDS: Self = Self { fields: !0, ..Self::UNLISTED.or(Self::LIST).or(Self::LISTED) };

    // Its shape.
    /// No pool.
    pub(crate) const PLAIN: Self = Self::flag(5);
    /// A pool that never holds more than one item.
    pub(crate) const ONE: Self = Self::flag(6);
    /// A pool that can hold more.
    pub(crate) const SEVERAL: Self = Self::flag(7);
    pub(crate) const POOL: Self = Self::ONE.or(Self::SEVERAL);

    // How a pool was made, which tells what its writer takes it for.
    /// Dice, a draw, or their highest or lowest.
    pub(crate) const DICE: Self = Self::flag(8);
    pub(crate) const BRACES: Self = Self::flag(9);
    pub(crate) const SETS: Self = Self::flag(10);
    /// By a `for` whose item is a test.
    pub(crate) const TESTS: Self = Self::flag(11);
    const OTHER: Self = Self::flag(12);
    const ORIGINS: Self =
        Self::DICE.or(Self::BRACES).or(Self::SETS).or(Self::TESTS).or(Self::OTHER);

    // The part of chance.
    /// It is made of something that was rolled.
    pub(crate) const ROLLED: Self = Self::flag(13);
    /// Something is rolled each time that the node is reached.
    pub(crate) const ROLLS: Self = Self::flag(14);
    const CHANCE: Self = Self::ROLLED.or(Self::ROLLS);

    /// The source of a `for` over subsets. The kinds are those of their items.
    const SUBSETS: Self = Self::flag(21);

    const fn flag(bit: u32) -> Self {
        Self { flags: 1 << bit, fields: 0 }
    }

    fn field(field: FieldId) -> Self {
        Self { flags: 0, fields: 1 << field.min(u64::BITS - 1) }
    }

    const fn or(self, other: Self) -> Self {
        Self { flags: self.flags | other.flags, fields: self.fields | other.fields }
    }

    fn only(self, these: Self) -> Self {
        Self { flags: self.flags & these.flags, fields: self.fields & these.fields }
    }

    fn except(self, these: Self) -> Self {
        Self { flags: self.flags & !these.flags, fields: self.fields & !these.fields }
    }

    fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::default() }
    }

    /// Whether any of these is possible. Of a pool, the kinds are those of its items.
    pub(crate) fn can_be(self, these: Self) -> bool {
        self.only(these) != Self::default()
    }

    /// Whether it is always a pool, and made in this way.
    pub(crate) fn is_pool_of(self, origin: Self) -> bool {
        self.only(Self::ORIGINS | Self::PLAIN) == origin
    }

    /// Whether, if it is a pool, that may have been made in any other way.
    pub(crate) fn can_be_other_than(self, origin: Self) -> bool {
        self.can_be(Self::ORIGINS.except(origin))
    }

    pub(crate) fn can_have(self, field: FieldId) -> bool {
        self.can_be(Self::field(field))
    }

    /// Whether it, or each of its items, is always a number.
    pub(crate) fn is_numeric(self) -> bool {
        !self.can_be(Self::TEXT | Self::RECORD | Self::LIST)
    }

    /// Whether it can be a list, and is not just a pool of lists.
    pub(crate) fn can_be_list(self) -> bool {
        self.can_be(Self::LIST) && self.can_be(Self::PLAIN)
    }

    pub(crate) fn is_list(self) -> bool {
        self.can_be(Self::LIST) && !self.can_be(Self::UNLISTED | Self::POOL)
    }

    /// Of a list that holds such totals.
    fn listed(self) -> Self {
        let kinds = self.total().only(Self::KINDS);
        let own = kinds.only(Self::UNLISTED | Self::LIST);
        Self::PLAIN
            | Self::LIST
            | kinds.except(own)
            | Self { flags: own.flags << IN_LIST, fields: 0 }
    }

    /// The kinds of the items, if it is a list.
    pub(crate) fn in_list(self) -> Self {
        let own = Self { flags: self.only(Self::LISTED).flags >> IN_LIST, ..self };
        (own | self.only(Self::LISTED).when(own.can_be(Self::LIST))).when(self.can_be(Self::LIST))
    }

    /// What it is to a function of pools, which takes a list for the pool of its items.
    fn unordered(self) -> Self {
        if !self.can_be_list() {
            return self;
        }
        let pool = self.in_list() | Self::SEVERAL | Self::OTHER | self.only(Self::CHANCE);
        pool | self.when(self.can_be(Self::POOL))
    }

    /// Whether its total is always 1 or 0.
    pub(crate) fn is_yes_or_no(self) -> bool {
        self.is_numeric() && !self.total().can_be(Self::NUMBER)
    }

    /// What it stands for where no pool is wanted.
    pub(crate) fn total(self) -> Self {
        let added = Self::NUMBER.when(self.can_be(Self::SEVERAL));
        self.only(Self::KINDS | Self::CHANCE) | Self::PLAIN | added
    }
}

impl BitOr for Type {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.or(other)
    }
}

/// The types in one program.
#[derive(Debug)]
pub(crate) struct Types {
    /// The nodes by their ids, then the fields, then the parameters of each def.
    slots: Vec<Type>,
    first_field: usize,
    first_parameters: Vec<usize>,
}

impl Types {
    pub(crate) fn of(&self, expr: &Expr) -> Type {
        self.slots[expr.id.0 as usize]
    }

    /// What any record has in this field, besides the 0 of one that lacks it.
    pub(crate) fn of_field(&self, field: FieldId) -> Type {
        self.slots[self.first_field + field as usize]
    }

    /// Whether it can be a pool of several items that hold text.
    pub(crate) fn may_lack_total(&self, expr: &Expr) -> bool {
        let (own, fields) = (self.of(expr), self.first_parameters.first());
        let fields = &self.slots[self.first_field..fields.copied().unwrap_or(self.slots.len())];
        let has_text = |(field, sort): (_, &Type)| own.can_have(field) && sort.can_be(Type::TEXT);
        own.can_be(Type::SEVERAL) && (own.can_be(Type::TEXT) || (0..).zip(fields).any(has_text))
    }

    /// What any call passes.
    pub(crate) fn of_parameter(&self, def: usize, place: usize) -> Type {
        self.slots[self.first_parameters[def] + place]
    }
}
