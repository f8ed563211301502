//! Inclusion and exclusion on the few dice that dwarf the rest.

use super::polynomial::choose;
use super::series::{Dice, Faces, Series};
use super::{Aim, FINEST, Solver};
use crate::error::Result;
use crate::sum::query::ball::Ball;

/// Which dice to peel: the even ones at least this wide whose step divides that of the poles.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Peel {
    pub(crate) least_width: u128,
    pub(crate) pole_step: u128,
}

impl Peel {
    /// The sides times the step, if these dice are to be peeled.
    pub(crate) fn length(self, dice: &Dice) -> Option<u128> {
        let is_even = matches!(dice.faces, Faces::Even(_));
        (is_even && dice.width() >= self.least_width && self.pole_step.is_multiple_of(dice.step))
            .then(|| dice.width() + dice.step)
    }
}

impl Solver<'_> {
    /// An even die is `(1 - z^sides) / (1 - z)`: a pole, and two terms that differ by a shift. A pole
    /// takes on a larger step by way of a small die that fills it.
    pub(super) fn peel(&mut self, series: &Series, which: Peel, aim: Aim) -> Result<Option<Ball>> {
        self.note("inclusion and exclusion on the dice that dwarf the rest");
        let filler = |count, step| Dice::even(count, which.pole_step / step, step);
        let dice = vec![filler(series.poles, series.pole_step)];
        let mut rest = Series { dice, pole_step: which.pole_step, ..series.clone() };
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
            let term = Series { target, scale, ..rest.clone() };
            let Some(term) = self.coefficient(term, aim.for_term(shares, &sum))? else {
                return Ok(None);
            };
            sum = &sum + &term;
        }
        Ok(Some(sum))
    }
}
