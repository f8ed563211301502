//! Inclusion and exclusion on the few dice that dwarf the rest.

use super::ball::Ball;
use super::polynomial::{MOST_POLES, choose};
use super::series::{PowerSeries, SeriesDice, SeriesFaces};
use super::{Aim, FINEST, FloatSolver};
use crate::error::Result;
use crate::sum::common_multiple;

/// Which dice to peel: the even ones at least this wide whose step divides that of the poles.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Peel {
    pub(crate) least_width: u128,
    pub(crate) pole_step: u128,
}

impl Peel {
    /// The sides times the step, if these dice are to be peeled.
    pub(crate) fn length(self, dice: &SeriesDice) -> Option<u128> {
        let is_even = matches!(dice.faces, SeriesFaces::Even(_));
        (is_even && dice.width() >= self.least_width && self.pole_step.is_multiple_of(dice.step))
            .then(|| dice.width() + dice.step)
    }
}

impl FloatSolver<'_> {
    /// An even die is `(1 - z^sides) / (1 - z)`: a pole, and two terms that differ by a shift. A pole
    /// takes on a larger step by way of a small die that fills it.
    pub(super) fn peel(
        &mut self,
        series: &PowerSeries,
        which: Peel,
        aim: Aim,
    ) -> Result<Option<Ball>> {
        self.note("inclusion and exclusion on the dice that dwarf the rest");
        let filler = |count, step| SeriesDice::even(count, which.pole_step / step, step);
        let dice = vec![filler(series.poles, series.pole_step)];
        let mut rest = PowerSeries { dice, pole_step: which.pole_step, ..series.clone() };
        let mut terms = vec![(series.target, series.scale.clone())];
        let mut memory = self.ctx.reserve(0)?;
        for dice in &series.dice {
            let Some(length) = which.length(dice) else {
                rest.dice.push(dice.clone());
                continue;
            };
            rest.poles += dice.count;
            rest.dice.push(filler(dice.count, dice.step));
            let earlier = terms.len();
            for taken in 1..=dice.count.min(series.target as u128 / length) {
                if !self.spend(200.0 * (earlier as f64 + taken as f64))? {
                    return Ok(None);
                }
                memory.grow(128 * earlier as u64)?;
                let ways = choose(dice.count, taken);
                let weight = if taken % 2 == 0 { ways } else { -ways };
                for at in 0..earlier {
                    let target = terms[at].0 - (taken * length) as i128;
                    if target >= 0 {
                        terms.push((target, &terms[at].1 * &weight));
                    }
                }
            }
        }
        // The first term can be far larger than the sum, so the others allow for that.
        let shares = 16.0 * terms.len() as f64;
        let aim = Aim { relative: (aim.relative / 4.0).max(FINEST), ..aim };
        let mut sum = Ball::ZERO;
        for (target, scale) in terms {
            let term = PowerSeries { target, scale, ..rest.clone() };
            let Some(term) = self.coefficient(term, aim.for_term(shares, &sum))? else {
                return Ok(None);
            };
            sum = &sum + &term;
        }
        Ok(Some(sum))
    }
}

/// The even dice within a small factor of the widest: those that suit the poles as they are, and
/// all of them, with poles of a larger step.
pub(super) fn peels(series: &PowerSeries, widest: &SeriesDice) -> Vec<Peel> {
    let any = Peel { least_width: widest.width() / 8, pole_step: series.pole_step };
    let suited =
        series.dice.iter().filter(|dice| any.length(dice).is_some()).map(SeriesDice::width).max();
    let plain = suited.map(|width| Peel { least_width: width / 4, ..any });
    let mut peels: Vec<_> =
        plain.filter(|peel| peel.least_width >= peel.pole_step - 1).into_iter().collect();

    let least_width = widest.width() / 4;
    let wide = || {
        let even = series.dice.iter().filter(|dice| matches!(dice.faces, SeriesFaces::Even(_)));
        even.filter(move |dice| dice.width() >= least_width)
    };
    let poles = series.poles + wide().map(|dice| dice.count).sum::<u128>();
    let step = wide().try_fold(series.pole_step, |step, dice| common_multiple(step, dice.step));
    let step =
        step.filter(|&step| series.pole_step < step && step < least_width && poles <= MOST_POLES);
    peels.extend(step.map(|pole_step| Peel { least_width, pole_step }));
    peels
}

pub(super) fn peel_terms(series: &PowerSeries, peel: Peel) -> f64 {
    let terms = |dice: &SeriesDice| {
        Some(dice.count.min(series.target as u128 / peel.length(dice)?) as f64 + 1.0)
    };
    series.dice.iter().filter_map(terms).product()
}
