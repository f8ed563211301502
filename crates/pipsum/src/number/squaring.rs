//! Repeated squaring, for anything that can be combined with itself.

use crate::error::Result;

/// `base` combined with itself so that it occurs `times` times, which must be at least once.
pub(crate) fn by_squaring<T: Clone>(
    base: &T,
    times: u64,
    mut combine: impl FnMut(&T, &T) -> Result<T>,
) -> Result<T> {
    (0..times.ilog2()).rev().try_fold(base.clone(), |power, bit| {
        let square = combine(&power, &power)?;
        if times >> bit & 1 == 1 { combine(&square, base) } else { Ok(square) }
    })
}
