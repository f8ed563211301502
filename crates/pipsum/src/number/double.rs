//! Double-double arithmetic: about 104 bits from pairs of doubles (Dekker 1971).

use std::ops::{Add, Div, Mul, Neg, Sub};

/// The unevaluated sum `hi + lo`, where `hi` is that sum rounded to a double.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) struct Double {
    pub(crate) hi: f64,
    pub(crate) lo: f64,
}

impl Double {
    pub(crate) const ZERO: Self = Self::new(0.0);
    pub(crate) const ONE: Self = Self::new(1.0);

    #[inline(always)]
    pub(crate) const fn new(value: f64) -> Self {
        Self { hi: value, lo: 0.0 }
    }

    /// Exact up to 106 bits.
    pub(crate) fn from_u128(value: u128) -> Self {
        let part = |shift: u32| {
            ((value >> shift) as i64 & ((1 << 48) - 1)) as f64 * super::power_of_two(shift as i32)
        };
        Self::sum(part(0), part(48)) + Self::new(part(96))
    }

    /// `a + b`, exactly.
    #[inline(always)]
    pub(crate) fn sum(a: f64, b: f64) -> Self {
        let hi = a + b;
        let b_part = hi - a;
        Self { hi, lo: (a - (hi - b_part)) + (b - b_part) }
    }

    /// `a + b`, exactly, if `|a| >= |b|`.
    #[inline(always)]
    pub(crate) fn ordered_sum(a: f64, b: f64) -> Self {
        let hi = a + b;
        Self { hi, lo: b - (hi - a) }
    }

    /// `a * b`, exactly.
    #[inline(always)]
    pub(crate) fn product(a: f64, b: f64) -> Self {
        let hi = a * b;
        if cfg!(target_family = "wasm") {
            // WebAssembly has no fused multiply-add, and emulating one costs more than splitting.
            let split = |x: f64| {
                let spread = 134_217_729.0 * x;
                let high = spread - (spread - x);
                (high, x - high)
            };
            let ((a1, a0), (b1, b0)) = (split(a), split(b));
            return Self { hi, lo: ((a1 * b1 - hi) + a1 * b0 + a0 * b1) + a0 * b0 };
        }
        Self { hi, lo: a.mul_add(b, -hi) }
    }

    /// Multiplies by a power of two, which is exact.
    #[inline(always)]
    pub(crate) fn scaled(self, power_of_two: f64) -> Self {
        Self { hi: self.hi * power_of_two, lo: self.lo * power_of_two }
    }

    /// A positive, normal value as `m * 2^e` with `m.hi` in `[1, 2)`.
    pub(crate) fn split_exponent(self) -> (Self, i128) {
        let exponent = (self.hi.to_bits() >> 52) as i32 - 1023;
        (self.scaled(super::power_of_two(-exponent)), exponent.into())
    }

    /// A positive value to the power `n`, as `m * 2^e`. The relative error is about `n * 2^-104`.
    pub(crate) fn scaled_power(self, n: u128) -> (Self, i128) {
        let (base, base_exponent) = self.split_exponent();
        let (mut power, mut exponent) = (Self::ONE, 0);
        for bit in (0..u128::BITS - n.leading_zeros()).rev() {
            (power, exponent) = (power * power, 2 * exponent);
            if n >> bit & 1 == 1 {
                (power, exponent) = (power * base, exponent + base_exponent);
            }
            let (mantissa, shift) = power.split_exponent();
            (power, exponent) = (mantissa, exponent + shift);
        }
        (power, exponent)
    }
}

impl From<u64> for Double {
    #[inline(always)]
    fn from(value: u64) -> Self {
        Self::sum((value & !0xffff_ffff) as f64, f64::from(value as u32))
    }
}

impl From<i128> for Double {
    fn from(value: i128) -> Self {
        let size = Self::from_u128(value.unsigned_abs());
        if value < 0 { -size } else { size }
    }
}

impl Neg for Double {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { hi: -self.hi, lo: -self.lo }
    }
}

impl Add for Double {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (high, low) = (Self::sum(self.hi, other.hi), Self::sum(self.lo, other.lo));
        let first = Self::ordered_sum(high.hi, high.lo + low.hi);
        Self::ordered_sum(first.hi, first.lo + low.lo)
    }
}

impl Sub for Double {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Double {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let high = Self::product(self.hi, other.hi);
        Self::ordered_sum(high.hi, high.lo + (self.hi * other.lo + self.lo * other.hi))
    }
}

impl Mul<f64> for Double {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: f64) -> Self {
        let high = Self::product(self.hi, other);
        Self::ordered_sum(high.hi, high.lo + self.lo * other)
    }
}

impl Div for Double {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let first = self.hi / other.hi;
        let rest = self - other * first;
        let second = rest.hi / other.hi;
        let rest = rest - other * second;
        Self::ordered_sum(first, second) + Self::new(rest.hi / other.hi)
    }
}
