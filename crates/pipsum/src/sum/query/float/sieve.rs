//! Mixed steps: the total is `step * coarse + fine`, and only every `step`-th fine total can help.

use super::polynomial::choose;
use super::series::{Dice, Faces, Series};
use super::tilt::exp;
use super::{Aim, Solver};
use crate::error::Result;
use crate::sum::plan::query::float::visit;
use crate::sum::query::ball::Ball;

/// Where dice go when a series is sieved by a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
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

pub(crate) fn role(dice: &Dice, step: u128) -> Role {
    const MOST_SHARED: u128 = 16;
    match dice.faces {
        _ if dice.step.is_multiple_of(step) => Role::Coarse,
        Faces::Even(sides)
            if step.is_multiple_of(dice.step)
                && dice.width() / 4 > step
                && dice.count <= MOST_SHARED =>
        {
            let run = step / dice.step;
            Role::Both { run, whole: sides / run, left: sides % run }
        }
        _ => Role::Fine,
    }
}

/// One way to share the dice. The fine part holds the whole target.
#[derive(Clone)]
struct Parts {
    coarse: Series,
    fine: Series,
}

impl Solver<'_> {
    /// The poles must have the step 1.
    pub(super) fn sieve(&mut self, series: &Series, step: u128, aim: Aim) -> Result<Option<Ball>> {
        self.note("a sum over the multiples of a step");
        // `1 / (1 - z)` is an even die of `step` sides over `1 - z^step`.
        let mut parts = Parts {
            coarse: Series { dice: Vec::new(), ..series.clone() },
            fine: Series::new(Ball::ONE, vec![Dice::even(series.poles, step, 1)], 0, series.target),
        };
        let mut shared = Vec::new();
        for dice in &series.dice {
            match role(dice, step) {
                Role::Coarse => {
                    parts.coarse.dice.push(Dice { step: dice.step / step, ..dice.clone() })
                }
                Role::Fine => parts.fine.dice.push(dice.clone()),
                Role::Both { run, whole, left } => shared.push((dice, [run, whole, left])),
            }
        }
        let choices =
            |&(dice, [.., left]): &(&Dice, [u128; 3])| if left == 0 { 1 } else { dice.count + 1 };
        let ways = shared.iter().map(choices).fold(1, u128::saturating_mul);
        let aim = aim.for_term(ways as f64 / 8.0, &Ball::ZERO);
        let mut sum = Ball::ZERO;
        for mut way in 0..ways {
            let Parts { mut coarse, mut fine } = parts.clone();
            for group @ &(dice, [run, whole, left]) in &shared {
                let late = way % choices(group);
                way /= choices(group);
                coarse.scale = &coarse.scale * &choose(dice.count, late);
                coarse.dice.push(Dice::even(dice.count - late, whole, 1));
                fine.dice.push(Dice::even(dice.count - late, run, dice.step));
                fine.dice.push(Dice::even(late, left.max(1), dice.step));
                fine.target -= (late * whole * step) as i128;
            }
            if !self.spend(visit(series))? {
                return Ok(None);
            }
            let Some(more) = self.pair_off(Parts { coarse, fine }, step as i128, sum, aim)? else {
                return Ok(None);
            };
            sum = more;
        }
        Ok(Some(sum))
    }

    /// `sum + Σ_i coarse(i) * fine(target - i * step)`.
    fn pair_off(&mut self, parts: Parts, step: i128, sum: Ball, aim: Aim) -> Result<Option<Ball>> {
        let Parts { coarse, fine } = parts;
        let first = -(fine.span() - fine.target).div_euclid(step).min(0);
        let most = if coarse.poles == 0 { coarse.span() } else { i128::MAX };
        let last = fine.target.div_euclid(step).min(most);
        let coarse_at = |i: i128| Series { target: i, ..coarse.clone() };
        let fine_at = |i: i128| Series { target: fine.target - i * step, ..fine.clone() };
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
