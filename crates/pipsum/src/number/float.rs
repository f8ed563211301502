//! A double with an exponent of its own, so that no chance underflows to zero.

use std::cmp::Ordering;
use std::ops::{AddAssign, Div};

use dashu_int::UBig;

use super::banded::{BAND_BITS, Banded, DOWN, Mantissa, UP};
use super::{Double, limbs};

/// A non-negative number with a double's precision and practically unlimited range.
///
/// It prints like a double, with every digit: `0.125`, `2.87e-18430`. It can be copied, added and
/// multiplied, and `is_zero()` tells zero from what is too small for a double.
pub type Float = Banded<f64>;

impl Mantissa for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    #[inline(always)]
    fn magnitude(self) -> f64 {
        self
    }

    #[inline(always)]
    fn scaled(self, factor: f64) -> Self {
        self * factor
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self * other
    }
}

/// `2^exponent`, for exponents from -1022 to 1023.
pub(crate) const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

impl Float {
    /// A chance in floats is good to 1e-12, so one this near to another, as a share of it, may lie
    /// on either side of it.
    pub(crate) const TOO_CLOSE: f64 = 2e-12;

    /// `value` must be finite; anything below zero counts as zero.
    #[inline]
    pub(crate) fn new(value: f64) -> Self {
        Self::in_band(value, 0)
    }

    /// `value * 2^exponent`.
    pub(crate) fn scaled(value: f64, exponent: i128) -> Self {
        let start = Self::new(value);
        let bands = (exponent >> 9).clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let rest = power_of_two((exponent & 511) as i32);
        Self::in_band(start.mantissa * rest, start.band.saturating_add(bands))
    }

    pub(crate) fn from_big(value: &UBig) -> Self {
        let (top, exponent) = limbs::leading(&limbs::of(value));
        Self::scaled(top.hi, exponent)
    }

    /// `numerator / denominator`, which must not be zero.
    pub(crate) fn from_ratio(numerator: &UBig, denominator: &UBig) -> Self {
        Divisor::new(denominator).divide(&limbs::of(numerator))
    }

    /// The mantissa and the band that [`in_band`](Self::in_band) takes.
    #[inline(always)]
    pub(crate) fn banded(self) -> (f64, i64) {
        (self.mantissa, self.band)
    }

    /// The value as `m * 2^e`, with `m` zero or in `[1, 2)`.
    pub(crate) fn parts(self) -> (f64, i128) {
        if self.is_zero() {
            return (0.0, 0);
        }
        let (mantissa, exponent) = Double::new(self.mantissa).split_exponent();
        (mantissa.hi, exponent + i128::from(self.band) * i128::from(BAND_BITS))
    }

    /// The nearest double. Below about 1e-308 it loses digits and then becomes 0: use
    /// [`ln`](Self::ln) or print the value there.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self.band {
            0 => self.mantissa,
            -1 => self.mantissa * DOWN,
            -2 => self.mantissa * DOWN * DOWN,
            1 => self.mantissa * UP,
            2 => self.mantissa * UP * UP,
            ..0 => 0.0,
            _ => f64::INFINITY,
        }
    }

    /// The natural logarithm, which is finite for all but zero.
    pub fn ln(self) -> f64 {
        self.mantissa.ln() + self.band as f64 * (f64::from(BAND_BITS) * std::f64::consts::LN_2)
    }

    /// The power `n`, with no more error than the rounding of the result.
    pub(crate) fn pow(self, n: u64) -> Self {
        if self.is_zero() {
            return if n == 0 { Self::ONE } else { Self::ZERO };
        }
        let (mantissa, exponent) = self.parts();
        let (power, shift) = Double::new(mantissa).scaled_power(n.into());
        Self::scaled(power.hi, exponent.saturating_mul(n.into()).saturating_add(shift))
    }

    /// The difference, or zero if `other` is the larger. It loses digits when the two are close.
    pub(crate) fn saturating_sub(self, other: Self) -> Self {
        if other >= self {
            return Self::ZERO;
        }
        Self::in_band(self.mantissa - other.mantissa_in(self.band), self.band)
    }

    /// A non-zero value as `m * 10^e`, with `m` in `[1, 10)`.
    pub(crate) fn decimal(self) -> (f64, i128) {
        self.decimal_with(|tens| Double::new(10.0).scaled_power(tens))
    }

    /// `power_of_ten` gives one as `m * 2^e`.
    pub(super) fn decimal_with(
        self,
        power_of_ten: impl FnOnce(u128) -> (Double, i128),
    ) -> (f64, i128) {
        const LOG10_2: Double =
            Double { hi: std::f64::consts::LOG10_2, lo: -2.803_728_127_785_170_4e-18 };
        let (mantissa, exponent) = self.parts();
        let mut tens = match i32::try_from(exponent) {
            Ok(small) => i128::from((f64::from(small) * LOG10_2.hi) as i32),
            Err(_) => {
                let estimate = Double::from(exponent) * LOG10_2;
                estimate.hi as i128 + estimate.lo as i128
            }
        };
        let (power, shift) = power_of_ten(tens.unsigned_abs());
        let (mut digits, twos) = if tens < 0 {
            (power * mantissa, exponent + shift)
        } else {
            (Double::new(mantissa) / power, exponent - shift)
        };
        digits = digits.scaled(power_of_two(twos.clamp(-64, 64) as i32));
        while digits.hi < 1.0 {
            (digits, tens) = (digits * 10.0, tens - 1);
        }
        while digits.hi >= 10.0 {
            (digits, tens) = (digits / Double::new(10.0), tens + 1);
        }
        (digits.hi.max(1.0), tens)
    }
}

/// A denominator made ready for turning many counts into chances.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Divisor {
    top: Double,
    exponent: i128,
}

impl Divisor {
    pub(crate) fn new(denominator: &UBig) -> Self {
        let (top, exponent) = limbs::leading(&limbs::of(denominator));
        Self { top, exponent }
    }

    #[inline]
    pub(crate) fn divide(self, count: &[u64]) -> Float {
        match count {
            [] => Float::ZERO,
            &[small] if small < 1 << 53 && self.top.lo == 0.0 && self.exponent == 0 => {
                Float::new(small as f64 / self.top.hi)
            }
            _ => {
                let (top, exponent) = limbs::leading(count);
                Float::scaled((top / self.top).hi, exponent - self.exponent)
            }
        }
    }
}

impl AddAssign for Float {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Div for Float {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        Self::in_band(self.mantissa / other.mantissa, self.band.saturating_sub(other.band))
    }
}

impl Eq for Float {}

impl Ord for Float {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |x: &Self| (!x.is_zero(), x.band, x.mantissa.to_bits());
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Float {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl std::hash::Hash for Float {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.mantissa.to_bits(), self.band).hash(state);
    }
}
