//! One die of a random roll.

use crate::table::Outcome;

/// A die that was rolled, or a card that was drawn.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RolledDie {
    pub(crate) sides: u64,
    pub(crate) faces: Vec<Outcome>,
    pub(crate) value: Outcome,
    pub(crate) is_kept: bool,
    pub(crate) exploded: bool,
}

impl RolledDie {
    /// How many faces the die has, or cards the deck had.
    pub fn sides(&self) -> u64 {
        self.sides
    }

    /// Each face that it showed, in order: several if it was rerolled or compounded.
    pub fn faces(&self) -> &[Outcome] {
        &self.faces
    }

    /// What it came to after its modifiers, before any scoring.
    pub fn value(&self) -> &Outcome {
        &self.value
    }

    /// False if a modifier such as `kh3` dropped this die. Dropping a total that the die is part of,
    /// as `{2d6 + 1, d8}kh1` can, leaves it true.
    pub fn is_kept(&self) -> bool {
        self.is_kept
    }

    /// Whether it set off another roll.
    pub fn exploded(&self) -> bool {
        self.exploded
    }
}
