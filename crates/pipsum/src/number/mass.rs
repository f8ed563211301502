//! A chance that stays exact for as long as everything that went into it was.

use std::cmp::Ordering;

use dashu_base::{DivRem, UnsignedAbs};
use dashu_int::UBig;
use dashu_ratio::RBig;

use super::{Float, Fraction, Weight, gcd};
use crate::context::{Context, Cost, Occasion, Precision};
use crate::error::Result;

/// A non-negative number.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Mass {
    Exact(Fraction),
    Float(Float),
}

/// Masses over one denominator, which comes last.
pub(crate) enum Proportions {
    Counts(Vec<UBig>, UBig),
    Floats(Vec<Float>),
}

impl Mass {
    pub(crate) const ZERO: Self = Self::Exact(Fraction::ZERO);
    pub(crate) const ONE: Self = Self::Exact(Fraction::ONE);

    pub(crate) fn ratio(numerator: impl Into<UBig>, denominator: impl Into<UBig>) -> Self {
        Self::Exact(Fraction::new(numerator.into(), denominator.into()))
    }

    pub(crate) fn is_zero(&self) -> bool {
        match self {
            Self::Exact(fraction) => fraction.parts().0.is_zero(),
            Self::Float(value) => value.is_zero(),
        }
    }

    pub(crate) fn is_one(&self) -> bool {
        matches!(self, Self::Exact(fraction) if *fraction == Fraction::ONE)
    }

    pub(crate) fn is_exact(&self) -> bool {
        matches!(self, Self::Exact(_))
    }

    pub(crate) fn to_float(&self) -> Float {
        match self {
            Self::Exact(fraction) => fraction.magnitude(),
            Self::Float(value) => *value,
        }
    }

    pub(crate) fn to_ratio(&self) -> RBig {
        match self {
            Self::Exact(fraction) => fraction.to_ratio(),
            Self::Float(value) => RBig::try_from(value.to_f64()).unwrap_or_default(),
        }
    }

    /// A measure of the memory that it takes.
    pub(crate) fn words(&self) -> u64 {
        match self {
            Self::Exact(fraction) => fraction.parts().1.words(),
            Self::Float(_) => 1,
        }
    }

    /// About how many nanoseconds an operation on it takes.
    pub(crate) fn work(&self) -> u64 {
        100 + self.words() * (200 + 4 * self.words())
    }

    /// The numerator and denominator, if products of such fit a word.
    fn small(&self) -> Option<(u64, u64)> {
        let Self::Exact(fraction) = self else { return None };
        let (above, below) = fraction.parts();
        let (above, below) = (i32::try_from(above).ok()?, i32::try_from(below).ok()?);
        Some((above.unsigned_abs().into(), below.unsigned_abs().into()))
    }

    pub(crate) fn of_words(above: u64, below: u64) -> Self {
        let common = gcd(above, below);
        Self::Exact(Fraction::reduced(above / common, (below / common).into()))
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        if let Some(((a, p), (b, q))) = self.small().zip(other.small()) {
            return Self::of_words(a * q + b * p, p * q);
        }
        match (self, other) {
            (zero @ Self::Exact(_), any) | (any, zero @ Self::Exact(_)) if zero.is_zero() => {
                any.clone()
            }
            (Self::Exact(a), Self::Exact(b)) => Self::Exact(match (a.parts(), b.parts()) {
                ((a, p), (b, q)) if p == q => Fraction::new(a + b, p.clone()),
                ((a, p), (b, q)) => {
                    // Chances of one roll often have denominators that divide each other.
                    let (a, p, b, q) = if p > q { (a, p, b, q) } else { (b, q, a, p) };
                    match p.div_rem(q) {
                        (times, rest) if rest.is_zero() => Fraction::new(a + b * times, p.clone()),
                        _ => Fraction::new(a * q + b * p, p * q),
                    }
                }
            }),
            _ => Self::Float(self.to_float() + other.to_float()),
        }
    }

    pub(crate) fn times(&self, other: &Self) -> Self {
        match (self, other) {
            (one, any) | (any, one) if one.is_one() => any.clone(),
            (zero, _) | (_, zero) if zero.is_zero() => Self::ZERO,
            (Self::Exact(a), Self::Exact(b)) => {
                let ((a, p), (b, q)) = (a.parts(), b.parts());
                Self::Exact(Fraction::new(a * b, p * q))
            }
            _ => Self::Float(self.to_float() * other.to_float()),
        }
    }

    /// `divisor` must not be zero.
    pub(crate) fn over(&self, divisor: &Self) -> Self {
        match divisor {
            Self::Exact(fraction) => {
                let (above, below) = fraction.parts();
                self.times(&Self::Exact(Fraction::reduced(below.clone(), above.unsigned_abs())))
            }
            Self::Float(value) => Self::Float(self.to_float() / *value),
        }
    }

    /// `1 - self` or zero, which in floats loses digits near 1.
    pub(crate) fn complement(&self) -> Self {
        match self {
            Self::Exact(fraction) => Self::Exact(fraction.complement().max(Fraction::ZERO)),
            Self::Float(value) => Self::Float(Float::ONE.saturating_sub(*value)),
        }
    }

    pub(crate) fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Exact(a), Self::Exact(b)) => a.cmp(b),
            _ => self.to_float().cmp(&other.to_float()),
        }
    }

    pub(crate) fn total<'a>(masses: impl IntoIterator<Item = &'a Self>) -> Self {
        masses.into_iter().fold(Self::ZERO, |sum, mass| sum.plus(mass))
    }

    pub(crate) fn proportions<'a>(
        masses: impl Iterator<Item = &'a Self> + Clone,
        ctx: &Context,
    ) -> Result<Proportions> {
        if !masses.clone().all(Self::is_exact) {
            return Ok(Proportions::Floats(masses.map(Self::to_float).collect()));
        }
        let fractions = masses.filter_map(|mass| match mass {
            Self::Exact(fraction) => Some(fraction.parts()),
            Self::Float(_) => None,
        });
        let (mut whole, mut count, mut meter) = (UBig::ONE, 0u64, ctx.meter());
        for (_, below) in fractions.clone() {
            meter.tick(30 + 4 * whole.words() * below.words())?;
            count += 1;
            super::widen_to_multiple(&mut whole, below);
        }
        let _memory = ctx.reserve(count.saturating_mul(24 + 8 * whole.words()))?;
        let counts = fractions.map(|(above, below)| {
            meter.tick(30 + 4 * whole.words() * below.words())?;
            Ok(above.unsigned_abs() * (&whole / below))
        });
        Ok(Proportions::Counts(counts.collect::<Result<_>>()?, whole))
    }

    pub(crate) fn power(&self, exponent: u64, precision: Precision, ctx: &Context) -> Result<Self> {
        let fraction = match self {
            _ if exponent == 0 => return Ok(Self::ONE),
            _ if exponent == 1 || self.is_one() || self.is_zero() => return Ok(self.clone()),
            Self::Float(value) => return Ok(Self::Float(value.pow(exponent))),
            Self::Exact(fraction) => fraction,
        };
        let (above, below) = (fraction.parts().0.unsigned_abs(), fraction.parts().1);
        let words = exponent as f64 * below.to_float().ln() / 44.0;
        // A power is a factor in many later steps.
        let cost = Cost::new(4.0 * words * words, 64.0 * words);
        if !precision.for_parts().keeps_exact(
            Occasion::Factor { words },
            || cost,
            Cost::default,
            ctx,
        ) {
            let power = |count: &UBig| count.to_float().pow(exponent);
            return Ok(Self::Float(power(&above) / power(below)));
        }
        ctx.admit(cost)?;
        ctx.tick(10 * words.powf(1.6) as u64)?;
        Ok(Self::Exact(Fraction::reduced(above.power(exponent), below.power(exponent))))
    }

    /// The chances that something of this chance happens in none of some tries, and in any.
    pub(crate) fn never_and_ever(
        &self,
        tries: u64,
        precision: Precision,
        ctx: &Context,
    ) -> Result<(Self, Self)> {
        if self.is_exact() {
            let never = self.complement().power(tries, precision, ctx)?;
            if never.is_exact() {
                let ever = never.complement();
                return Ok((never, ever));
            }
        }
        let (chance, tries) = (self.to_float(), tries as f64);
        if chance < Float::new(1e-100) {
            return Ok((Self::Float(Float::ONE), Self::Float(chance * Float::new(tries))));
        }
        let logarithm = tries * (-chance.to_f64().min(1.0)).ln_1p();
        Ok((Self::Float(Float::new(logarithm.exp())), Self::Float(Float::new(-logarithm.exp_m1()))))
    }
}
