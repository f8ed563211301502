//! The weight of several faces together, fit to be raised to the number of dice.
//!
//! A float sum is off by a share `r` of about 1e-16, and its `n`th power by `n r`. So `r` is kept,
//! and `(s (1 + r))^n` is taken as `s^n e^(n r)`.

use crate::number::{Float, Weight};

#[derive(Debug, Clone, Default)]
pub(super) struct Bulk<W> {
    pub(super) weight: W,
    rounding: f64,
}

impl<W: Weight> Bulk<W> {
    pub(super) fn of_face(weight: &W) -> Self {
        Self { weight: weight.clone(), rounding: 0.0 }
    }

    pub(super) fn of_sum(sum: &W::Running) -> Self {
        Self { weight: W::settle(sum.clone()), rounding: W::rounding(sum) }
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        let mut sum = W::Running::default();
        W::accumulate(&mut sum, &self.weight);
        W::accumulate(&mut sum, &other.weight);
        let (mut rounding, weight) = (W::rounding(&sum), W::settle(sum));
        for part in [self, other].into_iter().filter(|part| part.rounding != 0.0) {
            rounding += part.rounding * (part.weight.to_float() / weight.to_float()).to_f64();
        }
        Self { weight, rounding }
    }

    pub(super) fn power(&self, exponent: u64) -> W {
        let power = self.weight.power(exponent);
        if self.rounding == 0.0 {
            return power;
        }
        // `n r` can pass 2000, where a double's exponential overflows.
        let correction = Float::new((exponent as f64 * self.rounding / 8.0).exp()).pow(8);
        power.times(&W::from_float(correction).unwrap_or_else(W::one))
    }
}
