//! Mixed steps: the total is `step * coarse + fine`, and only every `step`-th fine total can help.

use super::ball::Ball;
use super::polynomial::choose;
use super::series::{PowerSeries, SeriesDice, SeriesFaces, visit};
use super::tilt::exp;
use super::walk::DEVIATIONS;
use super::{Aim, FloatSolver};
use crate::error::Result;
use crate::sum::{common_multiple, wide_gcd};

/// Where dice go when a series is sieved by a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SieveSide {
    Coarse,
    Fine,
    /// A long even die is `whole` runs of `run` faces, each a step long, and `left` faces more. So
    /// it is either a coarse die of `whole` sides plus a fine one of `run`, or a fine one of `left`.
    Both {
        run: u128,
        whole: u128,
        left: u128,
    },
}

pub(crate) fn role(dice: &SeriesDice, step: u128) -> SieveSide {
    const MOST_SHARED: u128 = 16;
    match dice.faces {
        _ if dice.step.is_multiple_of(step) => SieveSide::Coarse,
        SeriesFaces::Even(sides)
            if step.is_multiple_of(dice.step)
                && dice.width() / 4 > step
                && dice.count <= MOST_SHARED =>
        {
            let run = step / dice.step;
            SieveSide::Both { run, whole: sides / run, left: sides % run }
        }
        _ => SieveSide::Fine,
    }
}

/// One way to share the dice. The fine part holds the whole target.
#[derive(Clone)]
struct CoarseAndFine {
    coarse: PowerSeries,
    fine: PowerSeries,
}

impl FloatSolver<'_> {
    /// The poles must have the step 1.
    pub(super) fn sieve(
        &mut self,
        series: &PowerSeries,
        step: u128,
        aim: Aim,
    ) -> Result<Option<Ball>> {
        self.note("a sum over the multiples of a step");
        // `1 / (1 - z)` is an even die of `step` sides over `1 - z^step`.
        let mut parts = CoarseAndFine {
            coarse: PowerSeries { dice: Vec::new(), ..series.clone() },
            fine: PowerSeries::new(
                Ball::ONE,
                vec![SeriesDice::even(series.poles, step, 1)],
                0,
                series.target,
            ),
        };
        let mut shared = Vec::new();
        for dice in &series.dice {
            match role(dice, step) {
                SieveSide::Coarse => {
                    parts.coarse.dice.push(SeriesDice { step: dice.step / step, ..dice.clone() })
                }
                SieveSide::Fine => parts.fine.dice.push(dice.clone()),
                SieveSide::Both { run, whole, left } => shared.push((dice, [run, whole, left])),
            }
        }
        let choices = |&(dice, [.., left]): &(&SeriesDice, [u128; 3])| {
            if left == 0 { 1 } else { dice.count + 1 }
        };
        let ways = shared.iter().map(choices).fold(1, u128::saturating_mul);
        let aim = aim.for_term(ways as f64 / 8.0, &Ball::ZERO);
        let mut sum = Ball::ZERO;
        for mut way in 0..ways {
            let CoarseAndFine { mut coarse, mut fine } = parts.clone();
            for group @ &(dice, [run, whole, left]) in &shared {
                let late = way % choices(group);
                way /= choices(group);
                coarse.scale = &coarse.scale * &choose(dice.count, late);
                coarse.dice.push(SeriesDice::even(dice.count - late, whole, 1));
                fine.dice.push(SeriesDice::even(dice.count - late, run, dice.step));
                fine.dice.push(SeriesDice::even(late, left.max(1), dice.step));
                fine.target -= (late * whole * step) as i128;
            }
            if !self.spend(visit(series))? {
                return Ok(None);
            }
            let Some(more) =
                self.pair_off(CoarseAndFine { coarse, fine }, step as i128, sum, aim)?
            else {
                return Ok(None);
            };
            sum = more;
        }
        Ok(Some(sum))
    }

    /// `sum + Σ_i coarse(i) * fine(target - i * step)`.
    fn pair_off(
        &mut self,
        parts: CoarseAndFine,
        step: i128,
        sum: Ball,
        aim: Aim,
    ) -> Result<Option<Ball>> {
        let CoarseAndFine { coarse, fine } = parts;
        let first = -(fine.span() - fine.target).div_euclid(step).min(0);
        let most = if coarse.poles == 0 { coarse.span() } else { i128::MAX };
        let last = fine.target.div_euclid(step).min(most);
        let coarse_at = |i: i128| PowerSeries { target: i, ..coarse.clone() };
        let fine_at = |i: i128| PowerSeries { target: fine.target - i * step, ..fine.clone() };
        let ln_bound = |i: i128| coarse_at(i).ln_bound() + fine_at(i).ln_bound();
        let bound_work = 4.0 * (visit(&coarse) + visit(&fine));
        self.walk((first, last), sum, aim, (ln_bound, bound_work), |solver, i, aim| {
            let half = aim.for_term(0.25, &Ball::ZERO);
            let slack = half.slack / exp(coarse_at(i).ln_bound());
            let Some(fine) = solver.coefficient(fine_at(i), Aim { slack, ..aim })? else {
                return Ok(None);
            };
            if fine.is_zero() {
                return Ok(Some(fine));
            }
            let slack = half.slack / fine.ceiling();
            Ok(solver
                .coefficient(coarse_at(i), Aim { slack, ..aim })?
                .map(|coarse| &coarse * &fine))
        })
    }
}

/// The largest steps, their common divisors, and the common multiples of the widest dice's.
pub(super) fn sieve_steps<'a>(
    widest_first: impl Iterator<Item = &'a SeriesDice> + Clone,
) -> Vec<u128> {
    const FEW: usize = 6;
    let mut own: Vec<_> = widest_first.clone().map(|dice| dice.step).collect();
    own.sort_by(|a, b| b.cmp(a));
    own.dedup();
    let mut steps: Vec<_> = own.iter().take(FEW).copied().collect();
    steps.extend(own.iter().scan(0, |divisor, &step| {
        *divisor = wide_gcd(*divisor, step);
        Some(*divisor)
    }));
    steps.extend(widest_first.clone().take(FEW).scan(1u128, |multiple, dice| {
        *multiple = common_multiple(*multiple, dice.step)?;
        Some(*multiple)
    }));
    steps.sort();
    steps.dedup();
    steps.retain(|&step| {
        step > 1 && widest_first.clone().any(|dice| role(dice, step) != SieveSide::Fine)
    });
    steps
}

pub(super) fn sieve_terms(series: &PowerSeries, step: u128, theta: f64) -> f64 {
    let (size, poles) = (step as f64, series.poles as f64);
    // The span and the variance of each part.
    let (mut coarse, mut fine) = ([0.0; 2], [poles * size, poles * size * size / 12.0]);
    let mut ways = 1.0;
    for dice in &series.dice {
        let count = dice.count as f64;
        let own = [count * dice.width() as f64, dice.tilted(theta).variance];
        let (to_coarse, to_fine) = match role(dice, step) {
            SieveSide::Coarse => (own, [0.0; 2]),
            SieveSide::Fine => ([0.0; 2], own),
            SieveSide::Both { left, .. } => {
                ways *= if left == 0 { 1.0 } else { count + 1.0 };
                (own, [count * size, count * size * size / 12.0])
            }
        };
        for i in 0..2 {
            coarse[i] += to_coarse[i];
            fine[i] += to_fine[i];
        }
    }
    let extent = |[span, variance]: [f64; 2]| span.min(2.0 * DEVIATIONS * variance.sqrt());
    let coarse = if series.poles == 0 { extent(coarse) } else { series.target as f64 };
    ways * (extent(fine).min(coarse) / size + 1.0)
}
