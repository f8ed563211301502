//! Single figures, each of which knows whether it is exact.

use crate::number::{Float, Fraction, Mass};

/// The chance of something, from 0 to 1.
#[derive(Debug, Clone, PartialEq)]
pub struct Chance {
    value: Float,
    fraction: Option<Fraction>,
    error_bound: Option<Float>,
}

impl Chance {
    pub(crate) fn exact(fraction: Fraction) -> Self {
        Self { value: fraction.magnitude(), fraction: Some(fraction), error_bound: None }
    }

    pub(crate) fn float(value: Float) -> Self {
        Self { value: value.min(Float::ONE), fraction: None, error_bound: None }
    }

    /// The true chance is within `error_bound` of `value`.
    pub(crate) fn bounded(value: Float, error_bound: Float) -> Self {
        Self { error_bound: Some(error_bound), ..Self::float(value) }
    }

    /// The true chance is `sure`, or up to `slack` more.
    pub(crate) fn at_least(sure: Float, slack: Float) -> Self {
        let half = slack * Float::new(0.5);
        Self::bounded(sure + half, half + sure * Float::new(1e-14))
    }

    /// Whether its bounds reach down to zero, so that no digit of it is known.
    pub(crate) fn is_only_a_ceiling(&self) -> bool {
        self.error_bound.is_some_and(|bound| bound >= self.value)
    }

    /// The chance in a form that is never zero for something possible.
    pub fn value(&self) -> Float {
        self.value
    }

    /// The chance as a double, which is 0 below about 1e-324.
    pub fn to_f64(&self) -> f64 {
        self.value.to_f64()
    }

    /// The chance as a fraction, if it is exact.
    pub fn fraction(&self) -> Option<&Fraction> {
        self.fraction.as_ref()
    }

    /// Whether the chance is known exactly.
    pub fn is_exact(&self) -> bool {
        self.fraction.is_some()
    }

    /// For a chance that could only be bounded: how far the truth may be from it.
    pub fn error_bound(&self) -> Option<Float> {
        self.error_bound
    }
}

impl From<Chance> for Mass {
    fn from(chance: Chance) -> Self {
        chance.fraction.map_or(Self::Float(chance.value), Self::Exact)
    }
}

/// A mean, a variance, or any other number that is known of a roll.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure {
    value: f64,
    fraction: Option<Fraction>,
    error_bound: Option<f64>,
}

impl From<&Chance> for Figure {
    fn from(chance: &Chance) -> Self {
        let (value, bound) = (chance.to_f64(), chance.error_bound.map(Float::to_f64));
        match &chance.fraction {
            Some(fraction) => Self::exact(fraction.clone()),
            None if value.is_normal() || chance.value.is_zero() => {
                Self { value, fraction: None, error_bound: bound }
            }
            None => Self::bounded(value, bound.unwrap_or(0.0).max(f64::MIN_POSITIVE)),
        }
    }
}

impl Figure {
    pub(crate) fn exact(fraction: Fraction) -> Self {
        Self { value: fraction.to_f64(), fraction: Some(fraction), error_bound: None }
    }

    pub(crate) fn float(value: f64) -> Self {
        Self { value, fraction: None, error_bound: None }
    }

    /// The true figure is within `error_bound` of `value`.
    pub(crate) fn bounded(value: f64, error_bound: f64) -> Self {
        Self { value, fraction: None, error_bound: Some(error_bound) }
    }

    /// The figure as a double.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The sign and the size of an exact figure that is too small or too large for a double.
    pub(crate) fn beyond_doubles(&self) -> Option<(&'static str, Float)> {
        let exact = self
            .fraction
            .as_ref()
            .filter(|it| !self.value.is_normal() && **it != Fraction::ZERO)?;
        Some((if exact.is_negative() { "-" } else { "" }, exact.magnitude()))
    }

    /// The figure as a fraction, if it is exact.
    pub fn fraction(&self) -> Option<&Fraction> {
        self.fraction.as_ref()
    }

    /// Whether the figure is known exactly.
    pub fn is_exact(&self) -> bool {
        self.fraction.is_some()
    }

    /// For a figure that could only be bounded: how far the truth may be from it.
    pub fn error_bound(&self) -> Option<f64> {
        self.error_bound
    }
}
