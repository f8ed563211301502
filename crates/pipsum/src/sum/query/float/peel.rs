//! Inclusion and exclusion on the few dice that dwarf the rest.

use super::polynomial::choose;
use super::series::{Dice, Faces, Series};
use super::{Aim, Solver};
use crate::error::Result;
use crate::sum::query::ball::Ball;

impl Dice {
    /// The sides of an even die of step 1.
    pub(crate) fn plain_sides(&self) -> Option<u128> {
        match self.faces {
            Faces::Even(sides) if self.step == 1 => Some(sides),
            _ => None,
        }
    }
}

impl Solver<'_> {
    /// An even die is `(1 - z^sides) / (1 - z)`: a pole, and two terms that differ by a shift.
    pub(super) fn peel(&mut self, series: &Series, least: u128, aim: Aim) -> Result<Option<Ball>> {
        self.note("inclusion and exclusion on the dice that dwarf the rest");
        let mut rest = Series { dice: Vec::new(), ..series.clone() };
        let mut terms = vec![(series.target, series.scale.clone())];
        let mut memory = self.ctx.reserve(0)?;
        for dice in &series.dice {
            let Some(sides) = dice.plain_sides().filter(|&sides| sides >= least) else {
                rest.dice.push(dice.clone());
                continue;
            };
            rest.poles += dice.count;
            let earlier = terms.len();
            for taken in 1..=dice.count.min(series.target as u128 / sides) {
                if !self.spend(200.0 * (earlier as f64 + taken as f64))? {
                    return Ok(None);
                }
                memory.grow(128 * earlier as u64)?;
                let ways = choose(dice.count, taken);
                let weight = if taken % 2 == 0 { ways } else { -ways };
                for at in 0..earlier {
                    let target = terms[at].0 - (taken * sides) as i128;
                    if target >= 0 {
                        terms.push((target, &terms[at].1 * &weight));
                    }
                }
            }
        }
        // The first term can be far larger than the sum, so the others allow for that.
        let shares = 16.0 * terms.len() as f64;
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
