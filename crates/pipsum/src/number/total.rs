//! The value of a roll: a whole number or a small exact fraction.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use dashu_base::Gcd;

use super::Fraction;
use crate::error::{Error, Result};

/// What a roll comes to: a 64-bit whole number, or a fraction of two, as in `1d6/2`.
///
/// ```
/// use pipsum::Total;
///
/// assert_eq!(Total::from(7).to_i64(), Some(7));
/// assert_eq!("1.5".parse::<Total>()?.to_string(), "3/2");
/// # Ok::<(), pipsum::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Total {
    numer: i64,
    /// Positive, and without a factor in common with `numer`.
    denom: i64,
}

impl Total {
    pub(crate) const ZERO: Self = Self { numer: 0, denom: 1 };
    pub(crate) const ONE: Self = Self { numer: 1, denom: 1 };

    /// `numer / denom` in lowest terms; `None` if that does not fit, or `denom` is zero.
    pub(crate) fn ratio(numer: i128, denom: i128) -> Option<Self> {
        if denom == 1 {
            return i64::try_from(numer).ok().map(Self::from);
        }
        if denom == 0 {
            return None;
        }
        if let (Ok(numer), Ok(denom @ 1..)) = (i64::try_from(numer), i64::try_from(denom)) {
            // Far quicker than dividing in 128 bits.
            let common = super::gcd(numer.unsigned_abs(), denom as u64) as i64;
            return Some(Self { numer: numer / common, denom: denom / common });
        }
        let common = i128::try_from(numer.unsigned_abs().gcd(denom.unsigned_abs())).ok()?;
        let common = common * denom.signum();
        let part = |value: i128| i64::try_from(value.checked_div(common)?).ok();
        Some(Self { numer: part(numer)?, denom: part(denom)? })
    }

    /// The numerator, with the sign.
    pub fn numerator(self) -> i64 {
        self.numer
    }

    /// The denominator: 1 for a whole number.
    pub fn denominator(self) -> i64 {
        self.denom
    }

    /// The total, if it is whole.
    pub fn to_i64(self) -> Option<i64> {
        (self.denom == 1).then_some(self.numer)
    }

    /// The nearest double.
    pub fn to_f64(self) -> f64 {
        self.numer as f64 / self.denom as f64
    }

    /// `0.084` for 21/250, and a fraction whose decimals do not end as it is.
    pub(crate) fn decimal(self) -> String {
        let (above, below) = (self.numer.unsigned_abs(), self.denom.unsigned_abs());
        let ends_after = |&places: &u32| below > 1 && 10u64.pow(places) % below == 0;
        let Some(places) = (1..=18).find(ends_after) else { return self.to_string() };
        let (sign, part) = (if self.numer < 0 { "-" } else { "" }, 10u64.pow(places) / below);
        format!("{sign}{}.{:02$}", above / below, above % below * part, places as usize)
    }

    pub(crate) fn floor(self) -> i64 {
        self.numer.div_euclid(self.denom)
    }

    pub(crate) fn ceil(self) -> i64 {
        self.floor() + i64::from(self.denom != 1)
    }

    fn wide(self) -> (i128, i128) {
        (self.numer.into(), self.denom.into())
    }

    #[inline]
    pub(crate) fn checked_add(self, other: Self) -> Option<Self> {
        if self.denom | other.denom == 1 {
            return self.numer.checked_add(other.numer).map(Self::from);
        }
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        Self::ratio(a * d + c * b, b * d)
    }

    #[inline]
    pub(crate) fn checked_sub(self, other: Self) -> Option<Self> {
        if self.denom | other.denom == 1 {
            return self.numer.checked_sub(other.numer).map(Self::from);
        }
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        Self::ratio(a * d - c * b, b * d)
    }

    pub(crate) fn checked_mul(self, other: Self) -> Option<Self> {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        Self::ratio(a * c, b * d)
    }

    /// `None` also when `other` is zero.
    pub(crate) fn checked_div(self, other: Self) -> Option<Self> {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        Self::ratio(a * d, b * c)
    }
}

impl From<i64> for Total {
    fn from(whole: i64) -> Self {
        Self { numer: whole, denom: 1 }
    }
}

impl PartialEq<i64> for Total {
    fn eq(&self, whole: &i64) -> bool {
        self.to_i64() == Some(*whole)
    }
}

impl Ord for Total {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if self.denom == other.denom {
            return self.numer.cmp(&other.numer);
        }
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        (a * d).cmp(&(c * b))
    }
}

impl PartialOrd for Total {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Total {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_i64() {
            Some(whole) => whole.fmt(f),
            None => f.pad(&format!("{}/{}", self.numer, self.denom)),
        }
    }
}

impl FromStr for Total {
    type Err = Error;

    /// Reads `7`, `-1.5` or `3/2`.
    fn from_str(text: &str) -> Result<Self> {
        let fraction: Fraction = text.parse()?;
        let (numer, denom) = fraction.parts();
        match (i64::try_from(numer), i64::try_from(denom)) {
            (Ok(numer), Ok(denom)) => Ok(Self { numer, denom }),
            _ => Err(Error::overflow()),
        }
    }
}
