//! The most likely totals.

use crate::answer::{Modes, Precision};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::Total;
use crate::sum::{Shape, Sum};

/// The most likely totals of fair dice with these numbers of faces, each numbered from 1.
///
/// It takes one pass and builds no table, whatever the sizes.
///
/// # Errors
///
/// If the list is empty, a die has no faces, or the highest total does not fit in an `i64`.
///
/// ```
/// let modes = pipsum::modes_of_faces(&[3, 2, 3])?;
/// assert_eq!(modes.smallest().to_i64(), Some(5));
/// # Ok::<(), pipsum::Error>(())
/// ```
pub fn modes_of_faces(faces: &[u64]) -> Result<Modes> {
    let (mut highest, mut largest, mut smallest) = (0u128, 0, u64::MAX);
    for &sides in faces {
        highest += u128::from(sides);
        (largest, smallest) = (largest.max(sides), smallest.min(sides));
    }
    if faces.is_empty() {
        return Err(Error::input("there are no dice in the list")
            .with_help("give the number of faces of each die, like 3 2 3"));
    }
    if smallest == 0 {
        return Err(Error::input("a die needs at least one face"));
    }
    let highest = i64::try_from(highest).map_err(|_| Error::overflow())?;
    Ok(fair_modes(faces.len() as i64, highest, largest - 1, 1))
}

/// For fair dice with one step, where the widest spans `widest`: with `L` the span of all, the
/// ties start `min(⌊L/2⌋, L - widest)` above the lowest total and end as far below the highest.
fn fair_modes(min: i64, max: i64, widest: u64, step: u64) -> Modes {
    let span = max.abs_diff(min);
    let inset = (span / step / 2 * step).min(span - widest);
    Modes::spaced(min.wrapping_add_unsigned(inset), max.wrapping_sub_unsigned(inset), step)
}

impl Sum {
    /// Every most likely total.
    pub(crate) fn modes(&self, ctx: &Context) -> Result<Modes> {
        let step = self.step();
        let dice = || self.groups().iter().map(|group| &group.die);
        if dice().all(|die| die.step == step && matches!(die.shape, Shape::Uniform(_))) {
            let widest = dice().map(|die| die.span()).max().unwrap_or(0);
            return Ok(fair_modes(self.min(), self.max(), widest, step));
        }
        let precision = if self.is_exact() { Precision::Exact } else { Precision::Float };
        let ties = self.table(precision, ctx)?.modes();
        Modes::listed(ties.into_iter().map(Total::from))
            .ok_or_else(|| Error::input("a die needs at least one face"))
    }

    pub(super) fn modes_if_quick(&self, ctx: &Context) -> Result<Option<Modes>> {
        self.modes(ctx).map(Some)
    }
}
