//! What a run of a formula does when it needs something that cannot be worked out on the spot: a call
//! for which the stack has no room, or more of a named pool than can be told so late.
//!
//! It notes what it lacks, and goes on with an unknown *stand-in*. Its result is then dropped, and it
//! is run again once that has been supplied. Nothing made from a stand-in may be remembered.

use super::{Solver, Spread, spread};
use crate::error::{ErrorKind, Result};

/// A result as a memo holds it: `None` if it was made from a stand-in.
pub(super) type Remembered = Option<Spread>;

impl Solver<'_> {
    #[inline(never)]
    pub(super) fn stand_in(&mut self) -> Result<Spread> {
        self.stand_ins += 1;
        spread::anything(self)
    }

    /// Whether the run under way will be dropped. It must then leave out what it is not sure to reach,
    /// which might never end.
    pub(super) fn is_dry_run(&self) -> bool {
        self.stand_ins > 0
    }

    /// The same, for a part that is rolled `count` times.
    pub(super) fn leaves_out(&self, count: &Spread) -> bool {
        self.is_dry_run() && !matches!(count, Spread::Sure(_))
    }

    /// For a result that was begun when there had been this many stand-ins.
    pub(super) fn to_remember(&self, result: &Spread, stand_ins: u64) -> Remembered {
        (self.stand_ins == stand_ins).then(|| result.clone())
    }

    /// `None` if it must be worked out.
    pub(super) fn recalled(&mut self, known: Option<Remembered>) -> Result<Option<Spread>> {
        match known {
            Some(None) if self.is_dry_run() => self.stand_in().map(Some),
            known => Ok(known.flatten()),
        }
    }
}

/// Drops the result of a dry run. A fault in it may be a stand-in's doing, and is otherwise met again.
pub(super) fn drop_result(result: Result<Spread>) -> Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::Cancelled || error.is_out_of_time() => Err(error),
        _ => Ok(()),
    }
}
