//! A signed double-double with an exponent of its own: 30 digits, and no underflow.
//!
//! The spare digits absorb the rounding of millions of steps, and the cancelling in a variance.

use std::ops::{Add, Mul, Neg};

use dashu_base::{Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::float::{BOTTOM, DOWN, TOP, UP};
use super::{Double, Float, Mass, limbs, power_of_two};

/// `value * 2^(512 * band)`, banded as a [`Float`] is.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Wide {
    value: Double,
    band: i64,
}

impl Wide {
    pub(crate) const ZERO: Self = Self { value: Double::ZERO, band: 0 };
    pub(crate) const ONE: Self = Self { value: Double::ONE, band: 0 };

    #[inline(always)]
    fn new(value: Double, band: i64) -> Self {
        if (BOTTOM..TOP).contains(&value.hi.abs()) {
            Self { value, band }
        } else if value.hi == 0.0 {
            Self::ZERO
        } else if value.hi.abs() < BOTTOM {
            Self { value: value.scaled(UP), band: band - 1 }
        } else {
            Self { value: value.scaled(DOWN), band: band + 1 }
        }
    }

    pub(crate) fn of_ratio(above: &IBig, below: &UBig) -> Self {
        let whole = |count: &UBig| {
            let (top, exponent) = limbs::leading(&limbs::of(count));
            Self::new(top.scaled(power_of_two((exponent & 511) as i32)), (exponent >> 9) as i64)
        };
        let size = whole(&above.unsigned_abs()) * whole(below).inverse();
        if above.sign() == Sign::Negative { -size } else { size }
    }

    pub(crate) fn of_mass(mass: &Mass) -> Self {
        match mass {
            Mass::Exact(fraction) => Self::of_ratio(fraction.parts().0, fraction.parts().1),
            Mass::Float(value) => Self::from(*value),
        }
    }

    #[inline(always)]
    pub(crate) fn is_zero(self) -> bool {
        self.value.hi == 0.0
    }

    pub(crate) fn is_negative(self) -> bool {
        self.value.hi < 0.0
    }

    /// Of a value other than zero.
    #[inline]
    pub(crate) fn inverse(self) -> Self {
        if self.value == Double::ONE && self.band == 0 {
            return self;
        }
        Self::new(Double::ONE / self.value, -self.band)
    }

    /// The absolute value, rounded.
    #[inline]
    pub(crate) fn size(self) -> Float {
        Float::in_band(self.value.hi.abs(), self.band)
    }

    #[inline]
    pub(crate) fn to_f64(self) -> f64 {
        if self.band == 0 { self.value.hi } else { self.size().to_f64().copysign(self.value.hi) }
    }

    /// `None` if it is too large for a double. What is too small for one gives zero.
    pub(crate) fn to_ratio(self) -> Option<RBig> {
        let part = |part: f64| {
            RBig::try_from(Float::in_band(part.abs(), self.band).to_f64().copysign(part)).ok()
        };
        Some(part(self.value.hi)? + part(self.value.lo)?)
    }

    #[cold]
    fn add_across_bands(self, other: Self) -> Self {
        let (high, low) = if self.band > other.band { (self, other) } else { (other, self) };
        match high.band - low.band {
            _ if high.is_zero() => low,
            1 => Self::new(high.value + low.value.scaled(DOWN), high.band),
            _ => high,
        }
    }
}

impl From<Float> for Wide {
    fn from(value: Float) -> Self {
        let (mantissa, band) = value.banded();
        Self { value: Double::new(mantissa), band }
    }
}

impl Neg for Wide {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { value: -self.value, band: self.band }
    }
}

impl Add for Wide {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        if self.is_zero() {
            other
        } else if self.band == other.band {
            Self::new(self.value + other.value, self.band)
        } else {
            self.add_across_bands(other)
        }
    }
}

impl Mul for Wide {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        // Options have the chance 1, and a turn that passes has the scale -1.
        if other.value.hi.abs() == 1.0 && other.value.lo == 0.0 && other.band == 0 {
            return Self { value: self.value.scaled(other.value.hi), band: self.band };
        }
        Self::new(self.value * other.value, self.band + other.band)
    }
}
