//! A signed double-double with an exponent of its own: 30 digits, and no underflow.
//!
//! The spare digits absorb the rounding of millions of steps, and the cancelling in a variance.

use std::ops::Neg;

use dashu_base::{Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::banded::{Banded, Mantissa};
use super::{Double, Float, Mass, limbs, power_of_two};

pub(crate) type Wide = Banded<Double>;

impl Mantissa for Double {
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;

    #[inline(always)]
    fn magnitude(self) -> f64 {
        self.hi.abs()
    }

    #[inline(always)]
    fn scaled(self, factor: f64) -> Self {
        self.scaled(factor)
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        if self.hi == 0.0 { other } else { self + other }
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        // Options have the chance 1, and a turn that passes has the scale -1.
        if other.hi.abs() == 1.0 && other.lo == 0.0 { self.scaled(other.hi) } else { self * other }
    }
}

impl Wide {
    pub(crate) fn of_ratio(above: &IBig, below: &UBig) -> Self {
        let whole = |count: &UBig| {
            let (top, exponent) = limbs::leading(&limbs::of(count));
            Self::in_band(top.scaled(power_of_two((exponent & 511) as i32)), (exponent >> 9) as i64)
        };
        let size = whole(&above.unsigned_abs()) * whole(below).inverse();
        if above.sign() == Sign::Negative { -size } else { size }
    }

    /// Of a finite double.
    #[inline]
    pub(crate) fn of_f64(value: f64) -> Self {
        Self::in_band(Double::new(value), 0)
    }

    pub(crate) fn of_mass(mass: &Mass) -> Self {
        match mass {
            Mass::Exact(fraction) => Self::of_ratio(fraction.parts().0, fraction.parts().1),
            Mass::Float(value) => Self::from(*value),
        }
    }

    /// Unless it is so large or small that it needs an exponent of its own.
    #[inline(always)]
    pub(crate) fn plain(self) -> Option<Double> {
        (self.band == 0).then_some(self.mantissa)
    }

    pub(crate) fn is_negative(self) -> bool {
        self.mantissa.hi < 0.0
    }

    /// Of a value other than zero.
    #[inline]
    pub(crate) fn inverse(self) -> Self {
        if self.mantissa == Double::ONE && self.band == 0 {
            return self;
        }
        Self::in_band(Double::ONE / self.mantissa, -self.band)
    }

    /// The absolute value, rounded.
    #[inline]
    pub(crate) fn size(self) -> Float {
        Float::in_band(self.mantissa.hi.abs(), self.band)
    }

    #[inline]
    pub(crate) fn to_f64(self) -> f64 {
        if self.band == 0 {
            self.mantissa.hi
        } else {
            self.size().to_f64().copysign(self.mantissa.hi)
        }
    }

    /// `None` if it is too large for a double. What is too small for one gives zero.
    pub(crate) fn to_ratio(self) -> Option<RBig> {
        let part = |part: f64| {
            RBig::try_from(Float::in_band(part.abs(), self.band).to_f64().copysign(part)).ok()
        };
        Some(part(self.mantissa.hi)? + part(self.mantissa.lo)?)
    }
}

impl From<Float> for Wide {
    fn from(value: Float) -> Self {
        let (mantissa, band) = value.banded();
        Self { mantissa: Double::new(mantissa), band }
    }
}

impl Neg for Wide {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { mantissa: -self.mantissa, band: self.band }
    }
}
