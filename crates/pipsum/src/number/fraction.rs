//! Exact fractions of any size.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use dashu_base::{BitTest, Gcd, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::{Count, Float, Total};
use crate::error::{Error, Result};

/// An exact fraction in lowest terms. It prints as `21/2` or `7`.
///
/// ```
/// use pipsum::Fraction;
///
/// for text in ["0.65", "65%", "13/20", "6.5e-1"] {
///     assert_eq!(text.parse::<Fraction>()?.to_string(), "13/20");
/// }
/// # Ok::<(), pipsum::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Fraction {
    numer: IBig,
    denom: UBig,
}

impl Fraction {
    pub(crate) const ZERO: Self = Self { numer: IBig::ZERO, denom: UBig::ONE };
    pub(crate) const ONE: Self = Self { numer: IBig::ONE, denom: UBig::ONE };

    /// Reduces `numer / denom`; `denom` must not be zero.
    pub(crate) fn new(numer: impl Into<IBig>, denom: UBig) -> Self {
        let (sign, size) = numer.into().into_parts();
        if size.is_zero() {
            return Self::ZERO;
        }
        let common = common_factor(&size, &denom);
        Self::reduced(IBig::from_parts(sign, size / &common), denom / common)
    }

    /// The quotient of two numbers of any size, unless the second is zero.
    pub fn from_counts(numerator: Count, denominator: Count) -> Option<Self> {
        (!denominator.0.is_zero()).then(|| Self::new(numerator.0, denominator.0))
    }

    /// For parts that are known to share no factor.
    pub(crate) fn reduced(numer: impl Into<IBig>, denom: UBig) -> Self {
        Self { numer: numer.into(), denom }
    }

    pub(crate) fn from_ratio(ratio: RBig) -> Self {
        let (numer, denom) = ratio.into_parts();
        Self { numer, denom }
    }

    /// The same value in the type that does arithmetic. This runs a full gcd.
    pub(crate) fn to_ratio(&self) -> RBig {
        RBig::from_parts(self.numer.clone(), self.denom.clone())
    }

    pub(crate) fn parts(&self) -> (&IBig, &UBig) {
        (&self.numer, &self.denom)
    }

    /// The 64-bit words that it holds.
    pub(crate) fn words(&self) -> u64 {
        (self.numer.bit_len().div_ceil(64) + self.denom.bit_len().div_ceil(64)) as u64
    }

    /// `1 - self`.
    pub(crate) fn complement(&self) -> Self {
        Self::reduced(IBig::from(self.denom.clone()) - &self.numer, self.denom.clone())
    }

    /// The absolute value, rounded.
    pub(crate) fn magnitude(&self) -> Float {
        Float::from_ratio(&(&self.numer).unsigned_abs(), &self.denom)
    }

    /// The numerator, without its sign.
    pub fn numerator(&self) -> Count {
        Count((&self.numer).unsigned_abs())
    }

    /// The denominator, which is at least 1.
    pub fn denominator(&self) -> Count {
        Count(self.denom.clone())
    }

    /// Whether the fraction is below zero.
    pub fn is_negative(&self) -> bool {
        self.numer.sign() == Sign::Negative
    }

    /// The nearest double.
    pub fn to_f64(&self) -> f64 {
        let size = self.magnitude().to_f64();
        if self.is_negative() { -size } else { size }
    }
}

/// The gcd. A huge gcd is slow, but denominators are mostly powers of small primes, which come
/// out by division and leave little for it to do.
fn common_factor(numer: &UBig, denom: &UBig) -> UBig {
    const HUGE_BITS: usize = 1 << 14;
    if numer.bit_len().min(denom.bit_len()) < HUGE_BITS {
        return numer.gcd(denom);
    }
    let (mut common, mut rest) = (UBig::ONE, denom.clone());
    for candidate in (2..=3).chain((5..1000u32).step_by(2)) {
        if &rest % candidate == 0 {
            let prime = UBig::from(candidate);
            let in_numer = numer.clone().remove(&prime).unwrap_or(0);
            common *= prime.pow(in_numer.min(rest.remove(&prime).unwrap_or(0)));
        }
    }
    common * numer.gcd(&rest)
}

impl From<Total> for Fraction {
    fn from(total: Total) -> Self {
        Self::reduced(total.numerator(), total.denominator().unsigned_abs().into())
    }
}

impl From<i64> for Fraction {
    fn from(whole: i64) -> Self {
        Self::reduced(whole, UBig::ONE)
    }
}

impl Ord for Fraction {
    fn cmp(&self, other: &Self) -> Ordering {
        (&self.numer * &other.denom).cmp(&(&other.numer * &self.denom))
    }
}

impl PartialOrd for Fraction {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.numer)?;
        if self.denom.is_one() { Ok(()) } else { write!(f, "/{}", self.denom) }
    }
}

impl FromStr for Fraction {
    type Err = Error;

    /// Reads a decimal, a percentage or a quotient, exactly.
    fn from_str(text: &str) -> Result<Self> {
        read(text.trim()).map(Self::from_ratio).ok_or_else(|| {
            let shown: String = text.chars().take(40).collect();
            Error::input(format!("`{shown}` is not a number"))
                .with_help("write it like 12, -3, 0.65, 65% or 13/20")
        })
    }
}

fn read(text: &str) -> Option<RBig> {
    if let Some(percent) = text.strip_suffix('%') {
        return Some(read_decimal(percent)? / UBig::from(100u8));
    }
    let Some((above, below)) = text.split_once('/') else { return read_decimal(text) };
    let divisor = read_decimal(below).filter(|divisor| !divisor.is_zero())?;
    Some(read_decimal(above)? / divisor)
}

fn read_decimal(text: &str) -> Option<RBig> {
    /// Keeps a few typed characters from asking for a number of gigabytes.
    const MOST_DIGITS: usize = 100_000;
    let text = text.trim();
    let (sign, text) = match text.strip_prefix(['-', '−']) {
        Some(rest) => (Sign::Negative, rest),
        None => (Sign::Positive, text.strip_prefix('+').unwrap_or(text)),
    };
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, places) = number.split_once('.').unwrap_or((number, ""));
    let digits = [whole, places].concat();
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - places.len() as i64;
    let size = exponent.unsigned_abs() + digits.len() as u64;
    if size > MOST_DIGITS as u64 || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let value = RBig::from(IBig::from_parts(sign, digits.parse().ok()?));
    let scale = UBig::from(10u8).pow(exponent.unsigned_abs() as usize);
    Some(if exponent < 0 { value / scale } else { value * scale })
}
