//! 256-bit floats that carry a bound on their own error, so that cancellation is seen, not guessed.

use std::ops::{Add, Div, Mul, Neg, Sub};

use dashu_base::{BitTest, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig, Word};

use crate::number::{Double, Float, Fraction, power_of, power_of_two};

/// A power of 2^64 costs 64 bits, and so does `1 - z` at the smallest tilt. 128 are left.
const BITS: i128 = 256;

/// Some number within `(middle ± radius) * 2^exponent`.
#[derive(Debug, Clone)]
pub(crate) struct Ball {
    middle: IBig,
    radius: f64,
    exponent: i128,
}

impl Ball {
    pub(crate) const ZERO: Self = Self { middle: IBig::ZERO, radius: 0.0, exponent: 0 };
    pub(crate) const ONE: Self = Self { middle: IBig::ONE, radius: 0.0, exponent: 0 };

    pub(crate) fn whole(value: impl Into<IBig>) -> Self {
        Self { middle: value.into(), radius: 0.0, exponent: 0 }.trimmed()
    }

    /// Zero, give or take `bound`.
    pub(crate) fn within(bound: Float) -> Self {
        let (radius, exponent) = bound.parts();
        Self { middle: IBig::ZERO, radius, exponent }
    }

    /// Whether this is known to be exactly zero.
    pub(crate) fn is_zero(&self) -> bool {
        self.middle.is_zero() && self.radius == 0.0
    }

    /// The sign that every number in the ball has, if they agree.
    pub(crate) fn sign(&self) -> Option<std::cmp::Ordering> {
        (self.radius == 0.0 || self.size() > 2.0 * self.radius)
            .then(|| self.middle.cmp(&IBig::ZERO))
    }

    /// Whether a [`Float`] has room for the exponent.
    pub(crate) fn fits_float(&self) -> bool {
        self.exponent.unsigned_abs() < 1 << 71
    }

    /// The absolute value of the middle.
    pub(crate) fn magnitude(&self) -> Float {
        Float::scaled(self.size(), self.exponent)
    }

    pub(crate) fn error(&self) -> Float {
        Float::scaled(self.radius, self.exponent)
    }

    /// No number in the ball is larger in absolute value.
    pub(crate) fn ceiling(&self) -> Float {
        Float::scaled(self.size() + self.radius, self.exponent)
    }

    /// The middle, which must not pass a double's range. One too small for it becomes zero.
    pub(crate) fn to_double(&self) -> Double {
        let top = self.top();
        if self.middle.is_zero() || top < -800 {
            return Double::ZERO;
        }
        let leading = self.clone().rescaled(top - 120).middle;
        let leading = i128::try_from(leading).unwrap_or_default();
        Double::from(leading).scaled(power_of_two((top - 120).min(800) as i32))
    }

    pub(crate) fn pow(&self, exponent: u128) -> Self {
        power_of(self, exponent, |a, b| a * b).unwrap_or(Self::ONE)
    }

    fn size(&self) -> f64 {
        let words = self.middle.as_sign_words().1;
        let base = power_of_two(Word::BITS as i32);
        words.iter().rfold(0.0, |size, &word| size * base + word as f64)
    }

    /// The exponent of the first power of two above both the middle and the radius.
    fn top(&self) -> i128 {
        let radius_bits = i128::from(self.radius.to_bits() >> 52) - 1022;
        let middle_bits = if self.middle.is_zero() { -1022 } else { self.middle.bit_len() as i128 };
        self.exponent + radius_bits.max(middle_bits)
    }

    fn trimmed(self) -> Self {
        let exponent = self.top() - BITS;
        // A radius alone could otherwise drift out of a double's range.
        let adrift = self.middle.is_zero() && self.radius > 0.0;
        if exponent > self.exponent || adrift { self.rescaled(exponent) } else { self }
    }

    /// The same ball in units of `2^exponent`, which must not be far below its own top.
    fn rescaled(self, exponent: i128) -> Self {
        let radius = self.radius;
        let shift = exponent - self.exponent;
        let (middle, radius) = if self.is_zero() || shift == 0 {
            return Self { exponent, ..self };
        } else if exponent > self.top() {
            (IBig::ZERO, 1.0)
        } else if shift < 0 {
            (self.middle << -shift as usize, radius * power_of_two((-shift).min(1000) as i32))
        } else {
            let rounded = self.middle.trailing_zeros().is_some_and(|zeros| (zeros as i128) < shift);
            let radius = radius * power_of_two(-shift.min(1000) as i32);
            let lost = if rounded || self.radius > 0.0 { 1.0 } else { 0.0 };
            (self.middle >> shift as usize, radius + lost)
        };
        Self { middle, radius, exponent }
    }
}

impl From<Float> for Ball {
    fn from(value: Float) -> Self {
        let (mantissa, exponent) = value.parts();
        let middle = IBig::from((mantissa * power_of_two(52)) as u64);
        Self { middle, radius: 0.0, exponent: exponent - 52 }
    }
}

impl From<f64> for Ball {
    fn from(value: f64) -> Self {
        let size = Self::from(Float::new(value.abs()));
        if value < 0.0 { -size } else { size }
    }
}

impl From<Double> for Ball {
    fn from(value: Double) -> Self {
        &Self::from(value.hi) + &Self::from(value.lo)
    }
}

impl From<&UBig> for Ball {
    fn from(value: &UBig) -> Self {
        Self::whole(value.clone())
    }
}

impl From<&Fraction> for Ball {
    fn from(value: &Fraction) -> Self {
        let (above, below) = value.parts();
        &Self::whole(above.clone()) / &Self::from(below)
    }
}

impl Neg for Ball {
    type Output = Self;

    fn neg(self) -> Self {
        Self { middle: -self.middle, ..self }
    }
}

impl Add for &Ball {
    type Output = Ball;

    fn add(self, other: Self) -> Ball {
        if self.is_zero() || other.is_zero() {
            return if self.is_zero() { other.clone() } else { self.clone() };
        }
        let finest = self.top().max(other.top()) - BITS;
        let exponent = self.exponent.min(other.exponent).max(finest);
        let (a, b) = (self.clone().rescaled(exponent), other.clone().rescaled(exponent));
        Ball { middle: a.middle + b.middle, radius: a.radius + b.radius, exponent }
    }
}

impl Sub for &Ball {
    type Output = Ball;

    fn sub(self, other: Self) -> Ball {
        self + &-other.clone()
    }
}

impl Mul for &Ball {
    type Output = Ball;

    fn mul(self, other: Self) -> Ball {
        let spread = |a: &Ball, b: &Ball| {
            if a.radius == 0.0 { 0.0 } else { a.radius * (b.size() + b.radius) }
        };
        let radius = spread(self, other) + spread(other, self);
        let exponent = self.exponent + other.exponent;
        Ball { middle: &self.middle * &other.middle, radius, exponent }.trimmed()
    }
}

impl Div for &Ball {
    type Output = Ball;

    /// The divisor must be well clear of zero.
    fn div(self, other: Self) -> Ball {
        debug_assert!(other.sign().is_some_and(|sign| sign.is_ne()));
        let divisor = (&other.middle).unsigned_abs().max(UBig::ONE);
        let shift = BITS as usize + divisor.bit_len();
        let negative = other.middle.sign() == Sign::Negative;
        let inverse = IBig::from_parts(negative.into(), (UBig::ONE << shift) / divisor);
        let spread = other.radius / (other.size() - other.radius);
        let radius = 1.0 + spread * power_of_two(BITS as i32 + 1);
        self * &Ball { middle: inverse, radius, exponent: -other.exponent - shift as i128 }
    }
}

#[cfg(test)]
mod tests {
    use dashu_ratio::RBig;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn contains(ball: &Ball, value: &RBig) -> bool {
        let unit = RBig::from(2).pow(ball.exponent.unsigned_abs() as isize);
        let value = if ball.exponent < 0 { value * unit } else { value / unit };
        (value - RBig::from(ball.middle.clone())).to_f64().value().abs() <= ball.radius * 1.000_001
    }

    #[test]
    fn chains_of_operations_enclose_the_true_value() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..300 {
            let (mut ball, mut exact) = (Ball::ONE, RBig::ONE);
            for _ in 0..12 {
                let base = (random.random::<i64>() >> random.random_range(0..62)) | 1;
                let power = random.random_range(1..9);
                let other = Ball::whole(base).pow(power);
                let other_exact = RBig::from(base).pow(power as isize);
                (ball, exact) = match random.random_range(0..4) {
                    0 => (&ball + &other, exact + other_exact),
                    1 => (&(&ball + &other) - &other, exact),
                    2 => (&ball * &other, exact * other_exact),
                    _ => (&ball / &other, exact / other_exact),
                };
                assert!(contains(&ball, &exact), "{ball:?} misses {exact}");
            }
        }
    }

    #[test]
    fn a_huge_power_keeps_most_of_its_bits() {
        let third = (&Ball::ONE / &Ball::whole(3)).pow(1 << 64);
        let one = &third * &Ball::whole(3).pow(1 << 64);
        assert!((&one - &Ball::ONE).ceiling().to_f64() < 1e-50);
    }
}
