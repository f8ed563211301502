//! Angles as exact fractions of a turn, and complex numbers that track their rounding error.

use std::f64::consts::PI;
use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::number::{Double, power_of_two};

/// An angle in units of 2^-128 of a turn. Whole multiples of it are reduced without any error.
#[derive(Debug, Clone, Copy)]
pub(super) struct Turn(pub(super) u128);

const TURN_UNIT: f64 = power_of_two(-128);

/// By halves, which the processor converts itself.
#[inline(always)]
fn in_turns(angle: u128) -> f64 {
    ((angle >> 64) as u64 as f64 * power_of_two(64) + angle as u64 as f64) * TURN_UNIT
}

impl Turn {
    #[inline(always)]
    pub(super) fn times(self, factor: i128) -> Self {
        Self(self.0.wrapping_mul(factor as u128))
    }

    /// The least distance, in turns, from a whole turn to `factor` times any angle of the arc that
    /// starts here and is `width` wide.
    pub(super) fn clearance(self, width: Self, factor: u128) -> f64 {
        let start = self.0.wrapping_mul(factor);
        let end = width.0.checked_mul(factor).and_then(|width| start.checked_add(width));
        end.map_or(0.0, |end| in_turns(start.min(end.wrapping_neg())))
    }

    pub(super) fn radians(self) -> f64 {
        in_turns(self.0) * 2.0 * PI
    }

    /// `e^(i angle) - 1`, to full relative accuracy however small the angle.
    #[inline(always)]
    pub(super) fn chord<R: Real>(self) -> Complex<R> {
        let size = (self.0 as i128).unsigned_abs();
        let (small, large) = R::half_angle(size.min((1 << 127) - size));
        let (sine, cosine) = if size <= 1 << 126 { (small, large) } else { (large, small) };
        let twice = sine + sine;
        let im = if (self.0 as i128) < 0 { -(twice * cosine) } else { twice * cosine };
        Complex { re: -(twice * sine), im, error: 4.0 * R::EPSILON * twice.rough() }
    }
}

/// A double or a double-double, so that the cheap one can be tried first.
pub(super) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// A bound on the relative error of one operation.
    const EPSILON: f64;

    fn narrowed(value: Double) -> Self;
    fn widened(self) -> Double;
    /// The sine and cosine of half an angle of at most a quarter turn.
    fn half_angle(turn: u128) -> (Self, Self);

    #[inline(always)]
    fn rough(self) -> f64 {
        self.widened().hi
    }
}

impl Real for f64 {
    const EPSILON: f64 = f64::EPSILON;

    #[inline(always)]
    fn narrowed(value: Double) -> Self {
        value.hi
    }

    #[inline(always)]
    fn widened(self) -> Double {
        Double::new(self)
    }

    #[inline(always)]
    fn half_angle(turn: u128) -> (Self, Self) {
        (in_turns(turn) * PI).sin_cos()
    }
}

/// The Taylor coefficients of cosine and sine, interleaved: `±1/n!`.
const TAYLOR: [Double; 18] = [
    Double { hi: 1.0, lo: 0.0 },
    Double { hi: 1.0, lo: 0.0 },
    Double { hi: -0.5, lo: 0.0 },
    Double { hi: -0.16666666666666666, lo: -9.25185853854297e-18 },
    Double { hi: 0.041666666666666664, lo: 2.3129646346357427e-18 },
    Double { hi: 0.008333333333333333, lo: 1.1564823173178714e-19 },
    Double { hi: -0.001388888888888889, lo: 5.300543954373577e-20 },
    Double { hi: -0.0001984126984126984, lo: -1.7209558293420705e-22 },
    Double { hi: 2.48015873015873e-05, lo: 2.1511947866775882e-23 },
    Double { hi: 2.7557319223985893e-06, lo: -1.858393274046472e-22 },
    Double { hi: -2.755731922398589e-07, lo: -2.3767714622250297e-23 },
    Double { hi: -2.505210838544172e-08, lo: 1.448814070935912e-24 },
    Double { hi: 2.08767569878681e-09, lo: -1.20734505911326e-25 },
    Double { hi: 1.6059043836821613e-10, lo: 1.2585294588752098e-26 },
    Double { hi: -1.1470745597729725e-11, lo: -2.0655512752830745e-28 },
    Double { hi: -7.647163731819816e-13, lo: -7.03872877733453e-30 },
    Double { hi: 4.779477332387385e-14, lo: 4.399205485834081e-31 },
    Double { hi: 2.8114572543455206e-15, lo: 1.6508842730861433e-31 },
];

impl Real for Double {
    const EPSILON: f64 = power_of_two(-103);

    #[inline(always)]
    fn narrowed(value: Double) -> Self {
        value
    }

    #[inline(always)]
    fn widened(self) -> Double {
        self
    }

    #[inline(always)]
    fn half_angle(turn: u128) -> (Self, Self) {
        const DOUBLE_PI: Double = Double { hi: PI, lo: 1.224_646_799_147_353_2e-16 };
        let turn =
            Self::from((turn >> 64) as u64).scaled(power_of_two(64)) + Self::from(turn as u64);
        let x = (turn * DOUBLE_PI).scaled(TURN_UNIT);
        let square = x * x;
        // Terms past the table are below 1e-17, so plain doubles do for them.
        let tail = |last: u32| {
            let ratio = |n: u32| -square.hi * (1.0 / f64::from((n + 1) * (n + 2)));
            let sum = (0..6).rev().fold(0.0, |sum, i| (1.0 + sum) * ratio(last + 2 * i));
            TAYLOR[last as usize] + Self::new(TAYLOR[last as usize].hi * sum)
        };
        let (mut cosine, mut sine) = (tail(16), tail(17));
        for pair in TAYLOR[..16].rchunks(2) {
            (cosine, sine) = (cosine * square + pair[0], sine * square + pair[1]);
        }
        (sine * x, cosine)
    }
}

/// A complex number, and a bound on its distance from the value that it stands for.
#[derive(Debug, Clone, Copy)]
pub(super) struct Complex<R> {
    pub(super) re: R,
    pub(super) im: R,
    pub(super) error: f64,
}

impl<R: Real> Complex<R> {
    #[inline(always)]
    pub(super) fn real(value: f64) -> Self {
        Self { re: R::narrowed(Double::new(value)), im: R::narrowed(Double::ZERO), error: 0.0 }
    }

    #[inline(always)]
    pub(super) fn size(self) -> f64 {
        (self.re.rough().powi(2) + self.im.rough().powi(2)).sqrt()
    }

    #[inline(always)]
    pub(super) fn converted<S: Real>(self) -> Complex<S> {
        let (re, im) = (S::narrowed(self.re.widened()), S::narrowed(self.im.widened()));
        Complex { re, im, error: self.error }.rounded(0.5)
    }

    /// Multiplies by a positive factor that is itself rounded.
    #[inline(always)]
    pub(super) fn scaled(self, factor: Double) -> Self {
        let (error, factor) = (self.error * factor.hi, R::narrowed(factor));
        Self { re: self.re * factor, im: self.im * factor, error }.rounded(1.0)
    }

    #[inline(always)]
    pub(super) fn plus_one(self) -> Self {
        Self { re: self.re + R::narrowed(Double::ONE), ..self }.rounded(0.5)
    }

    /// The inverse of a number that is far larger than its error.
    #[inline(always)]
    pub(super) fn inverse(self) -> Self {
        let factor = R::narrowed(Double::ONE) / (self.re * self.re + self.im * self.im);
        let error = self.error * factor.rough();
        Self { re: self.re * factor, im: -(self.im * factor), error }.rounded(2.0)
    }

    /// `(1 + self)^exponent`. Keeping the 1 apart while the rest is small saves the bits that a
    /// huge exponent would otherwise cost.
    #[inline(always)]
    pub(super) fn compounded(self, exponent: u128) -> Self {
        let (mut excess, mut bits) = (self, exponent.max(1).ilog2());
        while bits > 0 && excess.size() < 0.25 {
            bits -= 1;
            excess = excess.joined(excess);
            if exponent >> bits & 1 == 1 {
                excess = excess.joined(self);
            }
        }
        let (base, mut power) = (self.plus_one(), excess.plus_one());
        for bit in (0..bits).rev() {
            power = power * power;
            if exponent >> bit & 1 == 1 {
                power = power * base;
            }
        }
        power
    }

    /// `(1 + self)(1 + other) - 1`.
    #[inline(always)]
    fn joined(self, other: Self) -> Self {
        let re = self.re + other.re + (self.re * other.re - self.im * other.im);
        let im = self.im + other.im + (self.re * other.im + self.im * other.re);
        let growth = |z: Self| ((1.0 + z.re.rough()).powi(2) + z.im.rough().powi(2)).sqrt();
        let error = self.error * (growth(other) + other.error) + other.error * growth(self);
        Self { re, im, error }.rounded(2.0)
    }

    #[inline(always)]
    fn rounded(self, operations: f64) -> Self {
        Self { error: self.error + operations * R::EPSILON * self.size(), ..self }
    }
}

impl<R: Real> Add for Complex<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let error = self.error + other.error;
        Self { re: self.re + other.re, im: self.im + other.im, error }.rounded(0.5)
    }
}

impl<R: Real> Neg for Complex<R> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { re: -self.re, im: -self.im, ..self }
    }
}

impl<R: Real> Mul for Complex<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let re = self.re * other.re - self.im * other.im;
        let im = self.re * other.im + self.im * other.re;
        let error = self.error * (other.size() + other.error) + other.error * self.size();
        Self { re, im, error }.rounded(1.5)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_of_unity_come_back_to_one_within_the_tracked_error() {
        for order in [3, 5, 6, 7, 8, 12, 97, 1000] {
            for multiple in 1..order.min(30) {
                let root = Turn(u128::MAX / order).times(multiple as i128).chord::<Double>();
                let power = root.compounded(order);
                let miss = (power + Complex::real(-1.0)).size();
                assert!(miss <= power.error && power.error < 1e-26, "{multiple}/{order}: {miss}");
            }
        }
    }
}
