//! Numbers: exact counts and fractions, floats with their own exponent, and totals.

mod banded;
mod binomial;
mod confidence;
mod count;
mod double;
mod figures;
mod float;
mod float_sum;
mod four_words;
mod fraction;
pub(crate) mod limbs;
mod mass;
mod search;
mod spelling;
mod squaring;
#[cfg(test)]
mod tests;
mod total;
mod weight;
mod wide;

pub(crate) use binomial::{binomial_terms, choice_bits, choices, next_choice, sorted_rolls};
pub(crate) use confidence::{MeanEstimate, chance_interval, median_ranks};
pub use count::Count;
pub(crate) use double::Double;
pub use figures::{Chance, Figure};
pub use float::Float;
pub(crate) use float::{Divisor, power_of_two};
pub(crate) use float_sum::FloatSum;
pub(crate) use four_words::FourWords;
pub use fraction::Fraction;
pub(crate) use mass::{Mass, Proportions};
pub(crate) use search::{Probe, first_reached};
pub(crate) use spelling::{FloatSpeller, float_text};
pub(crate) use squaring::{by_squaring, power_of};
pub use total::Total;
pub(crate) use weight::{WORD_BITS, Weight};
pub(crate) use wide::Wide;

/// A falling series is cut off at terms of this share of its first, which change no digit of it.
pub(crate) const LAST_TERM: f64 = 1e-20;

/// The greatest common divisor; `gcd(0, n)` is `n`.
pub(crate) fn gcd(a: u64, b: u64) -> u64 {
    if a == 0 || b == 0 { a | b } else { dashu_base::Gcd::gcd(a, b) }
}

/// Makes `common` the least multiple of itself and `other`.
pub(crate) fn widen_to_multiple(common: &mut dashu_int::UBig, other: &dashu_int::UBig) {
    if common != other {
        *common *= other / dashu_base::Gcd::gcd(&*common, other);
    }
}
