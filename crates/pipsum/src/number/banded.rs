//! A number with an exponent of its own, so that nothing underflows to zero.

use std::ops::{Add, Mul};

use super::power_of_two;

pub(super) const BAND_BITS: i32 = 512;
pub(super) const UP: f64 = power_of_two(BAND_BITS);
pub(super) const DOWN: f64 = power_of_two(-BAND_BITS);
const TOP: f64 = power_of_two(BAND_BITS / 2);
const BOTTOM: f64 = power_of_two(-BAND_BITS / 2);

/// `mantissa * 2^(512 * band)`. Bands this wide let most sums and products run as one plain
/// operation.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Banded<M> {
    /// Zero, in band 0, or of a magnitude in `[2^-256, 2^256)`.
    pub(super) mantissa: M,
    pub(super) band: i64,
}

/// The digits of a [`Banded`] number.
pub trait Mantissa: Copy {
    const ZERO: Self;
    const ONE: Self;

    /// What is below zero here counts as zero.
    fn magnitude(self) -> f64;
    fn scaled(self, factor: f64) -> Self;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
}

impl<M: Mantissa> Banded<M> {
    pub(crate) const ZERO: Self = Self { mantissa: M::ZERO, band: 0 };
    pub(crate) const ONE: Self = Self { mantissa: M::ONE, band: 0 };

    /// `value * 2^(512 * band)`.
    #[inline(always)]
    pub(crate) fn in_band(value: M, band: i64) -> Self {
        if (BOTTOM..TOP).contains(&value.magnitude()) {
            Self { mantissa: value, band }
        } else if value.magnitude() > 0.0 {
            Self::rebanded(value, band)
        } else {
            Self::ZERO
        }
    }

    fn rebanded(value: M, mut band: i64) -> Self {
        let mut mantissa =
            if value.magnitude() > f64::MAX { M::ONE.scaled(f64::MAX) } else { value };
        while mantissa.magnitude() >= TOP {
            (mantissa, band) = (mantissa.scaled(DOWN), band.saturating_add(1));
        }
        while mantissa.magnitude() < BOTTOM {
            (mantissa, band) = (mantissa.scaled(UP), band.saturating_sub(1));
        }
        Self { mantissa, band }
    }

    /// Whether this is exactly zero, as opposed to too small for a double.
    #[inline(always)]
    pub fn is_zero(self) -> bool {
        self.mantissa.magnitude() == 0.0
    }

    /// The mantissa that this value would have in `band`, which must not be below its own.
    #[inline(always)]
    pub(super) fn mantissa_in(self, band: i64) -> M {
        match band.saturating_sub(self.band) {
            0 => self.mantissa,
            1 => self.mantissa.scaled(DOWN),
            _ => M::ZERO,
        }
    }
}

impl<M: Mantissa> Add for Banded<M> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        if self.band == other.band {
            Self::in_band(self.mantissa.plus(other.mantissa), self.band)
        } else if self.is_zero() {
            other
        } else if other.is_zero() {
            self
        } else {
            let band = self.band.max(other.band);
            Self::in_band(self.mantissa_in(band).plus(other.mantissa_in(band)), band)
        }
    }
}

impl<M: Mantissa> Mul for Banded<M> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::in_band(self.mantissa.times(other.mantissa), self.band.saturating_add(other.band))
    }
}
