//! Past the top of the dice, a coefficient with poles is a polynomial in the target. Short of the
//! top, it is that polynomial and a correction from the other tail.

use super::ball::Ball;
use super::circle::Turn;
use super::envelope::Envelope;
use super::series::{PowerSeries, SeriesDice, SeriesFaces, WeightedFace, visit, weight_of};
use super::{Aim, FloatSolver};
use crate::error::Result;
use crate::number::Float;

/// With more poles the trapezoid rule converges quickly on its own.
pub(crate) const MOST_POLES: u128 = 12;

/// A binomial of more factors is quicker by the trapezoid rule than by multiplying them.
pub(super) const MOST_FACTORS: u128 = 200;

/// `ln(sinh(x/2) / (x/2))` is the sum of `x^2, x^4, ..` over these.
const LN_SINH_DIVISORS: [i32; 5] = [24, -2880, 181_440, -9_676_800, 479_001_600];

impl FloatSolver<'_> {
    /// `coefficient = polynomial + (-1)^poles * mirrored coefficient`. Above the mean the second is
    /// a lower tail, and so small.
    pub(super) fn reflect(&mut self, series: &PowerSeries, aim: Aim) -> Result<Option<Ball>> {
        let poles = series.poles as usize;
        self.spend((300 * poles * (series.size() + poles)) as f64)?;
        let mut polynomial = series.polynomial();
        if series.pole_step > 1 {
            let negligible = aim.beside(&polynomial) / Float::new(8.0);
            if !self.waves_are_below(series, negligible)? {
                return Ok(None);
            }
            polynomial = &polynomial + &Ball::within(negligible);
        }
        let rest = self.coefficient(series.mirrored(), aim.for_term(1.0, &polynomial))?;
        Ok(rest.map(|rest| {
            if poles.is_multiple_of(2) { &polynomial + &rest } else { &polynomial - &rest }
        }))
    }

    /// Poles with a step `m` lie at every `m`-th root of unity, and each of the other roots adds a
    /// wave to the polynomial. Cauchy's estimate on a small circle bounds it; dice that are smooth
    /// modulo `m` leave next to nothing there.
    fn waves_are_below(&mut self, series: &PowerSeries, limit: Float) -> Result<bool> {
        const MOST_ARCS: usize = 300;
        let step = series.pole_step;
        let radius = 0.25 / (series.target.max(series.span()) as f64 + step as f64);
        let pole = Float::new(2.0 / (step as f64 * radius)).pow(series.poles as u64);
        let most = series.mass().ceiling() * pole * Float::new(2.0 * radius * step as f64);
        let ln_limit = (limit / most).ln();
        let envelope = Envelope::of_dice(series, -radius);
        let (unit, mut arcs) = (u128::MAX / step, vec![(1, step / 2)]);
        for _ in 0..MOST_ARCS {
            let Some((first, last)) = arcs.pop() else { return Ok(true) };
            self.spend(visit(series))?;
            let (start, width) = (Turn(first * unit), Turn((last - first) * unit + last));
            if envelope.ln_bound_near(start, width, 2.0 * radius) > ln_limit {
                if first == last {
                    break;
                }
                arcs.extend([(first.midpoint(last) + 1, last), (first, first.midpoint(last))]);
            }
        }
        Ok(false)
    }
}

impl PowerSeries {
    /// With no dice the coefficient is a binomial; `None` if it has many factors.
    pub(super) fn without_dice(&self) -> Option<Ball> {
        let (target, order) = (self.target as u128, self.poles.saturating_sub(1));
        (self.dice.is_empty() && target.min(order) <= MOST_FACTORS)
            .then(|| &self.scale * &choose(target + order, target.min(order)))
    }

    /// With `k` poles and the total `T`, the mass times `E C(target - T + k - 1, k - 1)`. That mean
    /// is the coefficient of `x^(k-1)` in `e^((target + k/2) x) E e^(-xT) / (sinh(x/2) / (x/2))^k`.
    /// Adding cumulants, not moments, keeps a large mean from cancelling. Poles with a step `m`
    /// have `m x` for their `x`, and a factor `1/m` each.
    fn polynomial(&self) -> Ball {
        let degree = self.poles as usize - 1;
        let mass = &self.mass() / &Ball::whole(self.pole_step).pow(self.poles);
        if degree == 0 {
            return mass;
        }
        let mut logarithm = vec![Ball::ZERO; degree + 1];
        let mut twice_shift = 2 * self.target + (self.poles * self.pole_step) as i128;
        let pole_weight = |i| -(&Ball::whole(self.poles) * &Ball::whole(self.pole_step).pow(2 * i));
        let mut sinh_weights: Vec<_> = (1..=degree as u128 / 2).map(pole_weight).collect();
        for &SeriesDice { count, step, ref faces } in &self.dice {
            let times = Ball::whole(count);
            match faces {
                SeriesFaces::Even(sides) => {
                    twice_shift -= (count * step * (sides - 1)) as i128;
                    let squares = [step * sides, step].map(|size| Ball::whole(size).pow(2));
                    let (mut far, mut near) = (times.clone(), times);
                    for weight in &mut sinh_weights {
                        (far, near) = (&far * &squares[0], &near * &squares[1]);
                        *weight = &*weight + &(&far - &near);
                    }
                }
                SeriesFaces::Weighted(faces) => {
                    for (sum, term) in logarithm.iter_mut().zip(cumulants(faces, step, degree)) {
                        *sum = &*sum + &(&term * &times);
                    }
                }
            }
        }
        logarithm[1] = &logarithm[1] + &(&Ball::whole(twice_shift) * &Ball::from(0.5));
        for (i, (weight, divisor)) in sinh_weights.iter().zip(LN_SINH_DIVISORS).enumerate() {
            logarithm[2 * i + 2] = &logarithm[2 * i + 2] + &(weight / &Ball::whole(divisor));
        }
        let mut series = vec![Ball::ONE];
        for n in 1..=degree {
            series.push(weighted_product(&logarithm[..=n], &series, n));
        }
        &series[degree] * &mass
    }
}

/// The series of `ln E e^(-xX)` for one die.
fn cumulants(faces: &[WeightedFace], step: u128, degree: usize) -> Vec<Ball> {
    let mut moments = vec![Ball::ZERO; degree + 1];
    for face in faces {
        let (mut term, x) = (face.weight.clone(), -Ball::whole(face.place * step));
        for moment in &mut moments {
            *moment = &*moment + &term;
            term = &term * &x;
        }
    }
    let (mut logarithm, mut divisor) = (vec![Ball::ZERO], weight_of(faces));
    for n in 1..=degree {
        divisor = &divisor * &Ball::whole(n);
        moments[n] = &moments[n] / &divisor;
        logarithm.push(&moments[n] - &weighted_product(&logarithm, &moments, n));
    }
    logarithm
}

/// `(1/n) Σ j * logarithm[j] * series[n - j]`, which is `series[n]` once `j` runs up to `n`.
fn weighted_product(logarithm: &[Ball], series: &[Ball], n: usize) -> Ball {
    let term = |j: usize| &(&logarithm[j] * &Ball::whole(j)) * &series[n - j];
    &(1..logarithm.len()).fold(Ball::ZERO, |sum, j| &sum + &term(j)) / &Ball::whole(n)
}

/// The binomial coefficient, by `k` multiplications.
pub(super) fn choose(n: u128, k: u128) -> Ball {
    if k == 0 {
        return Ball::ONE;
    }
    let falling = |top: u128| (0..k).fold(Ball::ONE, |product, i| &product * &Ball::whole(top - i));
    &falling(n) / &falling(k)
}
