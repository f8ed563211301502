//! A pool whose counts, sizes and test values may themselves be rolled.

use super::{Expr, Faces, Pool};
use crate::number::Total;

/// Rolls each of the `arguments` once for the whole term, puts their totals into the pool with
/// [`resolve`](Self::resolve), and rolls that pool.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PoolTerm {
    /// Empty for most terms.
    pub(crate) arguments: Vec<Expr>,
    /// The rolls that [`Member::Entry`](super::Member::Entry) refers to, each exactly once.
    pub(crate) entries: Vec<Expr>,
    pub(crate) pool: OpenPool,
}

/// A pool that still waits for its arguments.
pub(crate) type OpenPool = Pool<Operand, Operand, OpenDie>;

/// A number inside a pool.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operand {
    Fixed(Total),
    /// The total of this element of the term's `arguments`.
    Argument(usize),
}

/// A die whose size may be rolled.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum OpenDie {
    /// The faces from 1 to this.
    Sides(Operand),
    Faces(Faces),
}
