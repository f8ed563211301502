//! Questions about a sum other than its whole table.

pub(super) mod ball;
mod chance;
pub(super) mod exact;
pub(super) mod float;
mod histogram;
mod modes;
mod moments;
pub(super) mod pile;
mod quantile;
mod rows;
#[cfg(test)]
mod tests;

pub use modes::modes_of_faces;

/// The greatest common divisor; `wide_gcd(0, n)` is `n`.
pub(super) fn wide_gcd(a: u128, b: u128) -> u128 {
    if a == 0 || b == 0 { a | b } else { dashu_base::Gcd::gcd(a, b) }
}

/// The least common multiple of positive numbers, if it fits.
pub(super) fn common_multiple(a: u128, b: u128) -> Option<u128> {
    a.checked_mul(b / wide_gcd(a, b))
}
