//! The faces of a die or the cards of a deck, as runs that are never expanded.

use smallvec::SmallVec;

/// Each whole number from `low` to `high`, `repeats` times over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FaceRun {
    pub(crate) low: i64,
    pub(crate) high: i64,
    pub(crate) repeats: u64,
}

/// Equally likely faces: at least one, and at most `u64::MAX` counting repeats.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Faces {
    /// Rising and disjoint; runs that touch differ in `repeats`, which is never 0.
    runs: SmallVec<[FaceRun; 1]>,
    count: u64,
}
