//! The value of a figure: a fraction of any size, which knows how far the truth may be from it.

use std::cmp::Ordering;

use dashu_base::{Abs, BitTest, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::context::{Context, Cost};
use crate::error::{Error, Result};
use crate::model::{Function, Operator};
use crate::number::{Chance, Figure, Float, Fraction, Mass, Total};

/// The relative error that a float without a bound may have.
pub(super) const ROUNDING: f64 = 1e-12;

/// Above and below the line together. A sum of two such fractions takes seconds.
const MOST_BITS: usize = 1 << 22;

/// Floats that agree in this many bits rank as equal.
const RANKED_BITS: i32 = 38;

/// A double has no digits of anything smaller.
const SMALLEST_DOUBLE: f64 = 1e-300;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Real {
    value: RBig,
    /// `None` if it is exact.
    error: Option<Float>,
    is_chance: bool,
}

impl From<RBig> for Real {
    fn from(value: RBig) -> Self {
        Self { value, error: None, is_chance: false }
    }
}

impl From<Total> for Real {
    fn from(total: Total) -> Self {
        match total.to_i64() {
            Some(whole) => RBig::from(whole).into(),
            None => Fraction::from(total).to_ratio().into(),
        }
    }
}

impl From<bool> for Real {
    fn from(holds: bool) -> Self {
        RBig::from(u8::from(holds)).into()
    }
}

impl From<Figure> for Real {
    fn from(figure: Figure) -> Self {
        let rounded = || {
            let error = figure.error_bound().unwrap_or(ROUNDING * figure.value().abs());
            Self::within(RBig::try_from(figure.value()).unwrap_or_default(), error)
        };
        figure.fraction().map_or_else(rounded, |exact| exact.to_ratio().into())
    }
}

fn size_of(value: &RBig) -> Float {
    Float::from_ratio(&value.numerator().unsigned_abs(), value.denominator())
}

fn ratio_of(float: Float) -> Result<RBig> {
    if float.parts().1.unsigned_abs() > MOST_BITS as u128 {
        return Err(too_long());
    }
    Ok(Mass::Float(float).to_ratio())
}

fn too_long() -> Error {
    Error::limit("this figure would have over a million digits")
        .with_help("use smaller dice or powers, or ask for the chance of the roll itself")
}

fn division_by_zero() -> Error {
    Error::division_by_zero("this divides by zero")
        .with_help("leave that case out, with `if` or `where`")
}

impl Real {
    pub(super) fn of_chance(chance: &Chance) -> Result<Self> {
        let real = match chance.fraction() {
            Some(exact) => exact.to_ratio().into(),
            None => Self::rounded(chance.value(), chance.error_bound())?,
        };
        Ok(real.into_chance())
    }

    /// Without an `error`, it is as good as a float is promised to be.
    pub(super) fn rounded(value: Float, error: Option<Float>) -> Result<Self> {
        let error = error.or(Some(value * Float::new(ROUNDING)));
        Ok(Self { value: ratio_of(value)?, error, is_chance: false })
    }

    pub(crate) fn within(value: RBig, error: f64) -> Self {
        Self { value, error: Some(Float::new(error)), is_chance: false }
    }

    pub(super) fn into_chance(self) -> Self {
        Self { is_chance: true, ..self }
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.error.is_none()
    }

    pub(crate) fn value(&self) -> &RBig {
        &self.value
    }

    /// The number that it is in a roll, if it can be one.
    pub(crate) fn total(&self) -> Option<Total> {
        let numer = i128::try_from(self.value.numerator()).ok().filter(|_| self.is_exact())?;
        Total::ratio(numer, i128::try_from(self.value.denominator()).ok()?)
    }

    /// The value less the digits that rounding may have made, so that equal figures tie.
    pub(crate) fn into_rank(self) -> RBig {
        let (mantissa, exponent) = match self.error {
            Some(_) => size_of(&self.value).parts(),
            None => return self.value,
        };
        let scale = 2f64.powi(RANKED_BITS);
        let size = Float::scaled((mantissa * scale).round() / scale, exponent);
        Mass::Float(size).to_ratio() * self.value.sign()
    }

    /// The error, if it is more than any float may have.
    fn bound(&self) -> Option<Float> {
        self.error.filter(|&error| error > size_of(&self.value) * Float::new(1.01 * ROUNDING))
    }

    pub(crate) fn figure(&self) -> Figure {
        let fraction = Fraction::from_ratio(self.value.clone());
        let is_tiny = !self.value.is_zero() && fraction.to_f64().abs() < SMALLEST_DOUBLE;
        let error = self.error.unwrap_or_default();
        match (self.error, self.bound()) {
            (None, _) => Figure::exact(fraction),
            _ if is_tiny => Figure::bounded(0.0, 2.0 * SMALLEST_DOUBLE.max(error.to_f64())),
            (_, None) => Figure::float(fraction.to_f64()),
            (_, Some(bound)) => Figure::bounded(fraction.to_f64(), bound.to_f64()),
        }
    }

    /// The same as a chance, if it is one.
    pub(crate) fn chance(&self) -> Option<Chance> {
        let size = size_of(&self.value);
        self.is_chance.then(|| match (self.error, self.bound()) {
            (None, _) => Chance::exact(Fraction::from_ratio(self.value.clone())),
            (_, None) => Chance::float(size),
            (_, Some(bound)) => Chance::bounded(size, bound),
        })
    }

    /// Refuses arithmetic that would take too long: each step has a gcd, which is quadratic.
    fn admit(&self, other: &Self, ctx: &Context) -> Result<()> {
        let bits = |it: &Self| it.value.numerator().bit_len() + it.value.denominator().bit_len();
        let words = match bits(self) + bits(other) {
            ..=1024 => return Ok(()),
            bits @ ..=MOST_BITS => (bits / 64) as f64,
            _ => return Err(too_long()),
        };
        ctx.admit(Cost::new(words * words, 64.0 * words))?;
        ctx.tick((words * words) as u64)
    }

    /// What was made of two figures, with the `error` that follows from theirs. A float stays as
    /// short as a float.
    fn derived(
        &self,
        other: &Self,
        value: RBig,
        error: impl FnOnce(Float, Float) -> Float,
    ) -> Result<Self> {
        if self.is_exact() && other.is_exact() {
            return Ok(value.into());
        }
        let size = size_of(&value);
        let error = error(self.error.unwrap_or_default(), other.error.unwrap_or_default());
        let error = Some(error + size * Float::new(f64::EPSILON));
        Ok(Self { value: ratio_of(size)? * value.sign(), error, is_chance: false })
    }

    pub(crate) fn plus(&self, other: &Self, subtracted: bool, ctx: &Context) -> Result<Self> {
        self.admit(other, ctx)?;
        let sum = if subtracted { &self.value - &other.value } else { &self.value + &other.value };
        self.derived(other, sum, |mine, theirs| mine + theirs)
    }

    fn times(&self, other: &Self, ctx: &Context) -> Result<Self> {
        self.admit(other, ctx)?;
        self.derived(other, &self.value * &other.value, |mine, theirs| {
            size_of(&self.value) * theirs + size_of(&other.value) * mine + mine * theirs
        })
    }

    /// With errors e and f, that of a / b is at most (e + f |a / b|) / (|b| - f).
    fn over(&self, other: &Self, ctx: &Context) -> Result<Option<Self>> {
        self.admit(other, ctx)?;
        match other.sign()? {
            None => return Ok(None),
            Some(Ordering::Equal) => return Err(division_by_zero()),
            Some(_) => {}
        }
        let quotient = self.derived(other, &self.value / &other.value, |mine, theirs| {
            let divisor = size_of(&other.value);
            (mine + theirs * size_of(&self.value) / divisor) / divisor.saturating_sub(theirs)
        });
        quotient.map(Some)
    }

    fn power(&self, exponent: &Self, ctx: &Context) -> Result<Option<Self>> {
        if !exponent.is_exact() {
            return Ok(None);
        }
        let Some(exponent) = exponent.total().and_then(Total::to_i64) else {
            return Err(Error::input("an exponent must be a whole number")
                .with_help("to compare a root, raise the other side to a power instead"));
        };
        let (mut power, times) = (Self::from(true), exponent.unsigned_abs());
        for bit in (0..u64::BITS - times.leading_zeros()).rev() {
            power = power.times(&power, ctx)?;
            if times >> bit & 1 == 1 {
                power = power.times(self, ctx)?;
            }
        }
        if exponent < 0 { Self::from(true).over(&power, ctx) } else { Ok(Some(power)) }
    }

    /// A function that only rises, in steps. `None` if there is a step within the error.
    fn stepped<T: PartialEq>(&self, rule: impl Fn(&RBig) -> T) -> Result<Option<T>> {
        let Some(error) = self.error else { return Ok(Some(rule(&self.value))) };
        let error = ratio_of(error)?;
        let low = rule(&(&self.value - &error));
        Ok((low == rule(&(&self.value + &error))).then_some(low))
    }

    /// How it compares with 0, unless its error hides that.
    pub(crate) fn sign(&self) -> Result<Option<Ordering>> {
        self.stepped(|value| value.numerator().cmp(&IBig::ZERO))
    }

    /// `None` if the result turns on digits that are not known.
    pub(super) fn applied(&self, function: Function) -> Result<Option<Self>> {
        let half = || RBig::from_parts(IBig::ONE, UBig::from(2u8));
        let whole = match function {
            Function::Abs => return Ok(Some(Self { value: self.value.clone().abs(), ..*self })),
            Function::Not => return Ok(self.sign()?.map(|sign| sign.is_eq().into())),
            Function::Sign => self.sign()?.map(|sign| IBig::from(sign as i8)),
            Function::Floor => self.stepped(RBig::floor)?,
            Function::Ceil => self.stepped(RBig::ceil)?,
            Function::Trunc => self.stepped(RBig::trunc)?,
            Function::Round => self.stepped(|value| (value + half()).floor())?,
            Function::RoundAway => self.stepped(RBig::round)?,
        };
        Ok(whole.map(|whole| RBig::from(whole).into()))
    }

    /// `None` if the result turns on digits that are not known.
    pub(super) fn operated(
        &self,
        operator: Operator,
        other: &Self,
        ctx: &Context,
    ) -> Result<Option<Self>> {
        let quotient =
            |rounding| self.over(other, ctx)?.map_or(Ok(None), |it| it.applied(rounding));
        let remainder = |rounding| {
            let left = |times: Self| self.plus(&times.times(other, ctx)?, true, ctx);
            quotient(rounding)?.map(left).transpose()
        };
        let extreme = |takes_mine: bool| {
            let value = if takes_mine { &self.value } else { &other.value }.clone();
            let is_chance = self.is_chance && other.is_chance;
            Ok(Some(Self { value, error: self.error.max(other.error), is_chance }))
        };
        match operator {
            Operator::Multiply => self.times(other, ctx).map(Some),
            Operator::Divide => self.over(other, ctx),
            Operator::FloorDivide => quotient(Function::Floor),
            Operator::Modulo => remainder(Function::Floor),
            Operator::Remainder => remainder(Function::Trunc),
            Operator::Power => self.power(other, ctx),
            Operator::Min => extreme(self.value < other.value),
            Operator::Max => extreme(self.value > other.value),
            Operator::Compare(comparison) if self.is_exact() && other.is_exact() => {
                Ok(Some(comparison.holds(&self.value, &other.value).into()))
            }
            Operator::Compare(comparison) => {
                Ok(self.plus(other, true, ctx)?.sign()?.map(|sign| comparison.accepts(sign).into()))
            }
        }
    }

    pub(crate) fn negated(self) -> Self {
        Self { value: self.value * Sign::Negative, error: self.error, is_chance: false }
    }
}
