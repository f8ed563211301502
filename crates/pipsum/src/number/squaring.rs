//! Repeated squaring, for anything that can be combined with itself.

use std::convert::Infallible;

/// `base` combined with itself so that it occurs `times` times, which must be at least once.
pub(crate) fn by_squaring<T: Clone, E>(
    base: &T,
    times: impl Into<u128>,
    mut combine: impl FnMut(&T, &T) -> Result<T, E>,
) -> Result<T, E> {
    let (times, mut power) = (times.into(), base.clone());
    for bit in (0..times.ilog2()).rev() {
        power = combine(&power, &power)?;
        if times >> bit & 1 == 1 {
            power = combine(&power, base)?;
        }
    }
    Ok(power)
}

/// The same for a product that cannot fail; `None` for the exponent 0.
pub(crate) fn power_of<T: Clone>(
    base: &T,
    exponent: u128,
    times: impl Fn(&T, &T) -> T,
) -> Option<T> {
    if exponent == 0 {
        return None;
    }
    by_squaring(base, exponent, |a, b| Ok::<_, Infallible>(times(a, b))).ok()
}
