//! The means of a group to 30 digits, from [sweeps in doubles](super::relaxation).
//!
//! The sweeps give `x` to 13 digits. What each move is then worth beyond `x` is found with 30, and
//! with that as its gain, the same sweeps give what `x` lacks. A group that this cannot be shown to
//! solve is left to [elimination](super::improvement), with the picks of the sweeps to start from.

use super::algebra::Rounded;
use super::graph::{Move, OUT, PLAIN};
use super::groups::Group;
use super::relaxation::{Relaxation, Term};
use super::strategy::Search;
use crate::error::Result;
use crate::model::End;
use crate::number::{Double, Wide};

/// Of each of the two rounds, as a share of a mean.
const PRECISIONS: [f64; 2] = [1e-13, 1e-26];

/// Options this close may count as tied, and no correction may be larger.
const NEAR: f64 = 1e-10;

/// Elimination is cheap up to this many hubs, or this many states.
const FEW_HUBS: usize = 16;
const FEW_STATES: usize = 2000;

/// How much of a change the next sweep may leave: where elimination is cheap, and where it is not.
/// The sweeps go on in any case if there are choices, since they also find the picks.
const SLOWEST: [f64; 2] = [0.3, 0.9];

impl Search<'_, Rounded> {
    /// Sets the means of the group, or else leaves them 0 and gives the picks that seem best.
    pub(super) fn refine(
        &mut self,
        group: Group,
        sweeps: &mut Relaxation,
    ) -> Result<Option<Vec<u32>>> {
        let (ctx, states) = (self.ctx, group.states);
        let (start, least_size) = (self.load(group, sweeps)?, self.standing.cancelling().to_f64());
        let is_tangled = sweeps.hub_count() > FEW_HUBS && states.len() > FEW_STATES;
        let slowest =
            if sweeps.has_choices() { f64::INFINITY } else { SLOWEST[usize::from(is_tangled)] };
        let is_settled = sweeps.settle(start, (PRECISIONS[0], least_size), slowest, ctx)?
            && (0..states.len()).all(|place| sweeps.value(place).is_finite());
        if !is_settled {
            return Ok(Some((0..states.len()).map(|place| sweeps.pick(place)).collect()));
        }
        let means = (0..states.len()).map(|place| Wide::of_f64(sweeps.value(place)));
        self.standing.means.set(group, means);
        if self.correct(group, sweeps, least_size, slowest)? {
            return Ok(None);
        }
        let picks = states.iter().map(|&it| self.choose(it).map_or(0, |best| best.0)).collect();
        self.standing.means.set(group, std::iter::repeat(Wide::ZERO));
        Ok(Some(picks))
    }

    /// Hands the moves to the sweeps. Gives a first guess: what the last move that leaves is worth.
    fn load(&self, group: Group, sweeps: &mut Relaxation) -> Result<f64> {
        let (standing, outside, mut guess) = (&*self.standing, group.states.len() as u32, 0.0);
        let means = &standing.means;
        sweeps.clear(group.states.len())?;
        for &state in group.states {
            let sign = match self.graph.choice(state) {
                Some(End::High) => 1.0,
                Some(End::Low) => -1.0,
                None => 0.0,
            };
            let term = |step: &Move| {
                let (to, effect) = (group.place(step.to), step.effect as usize);
                let chance = standing.masses[step.mass as usize].to_f64();
                let (scale, gain) = (means.scales[effect].to_f64(), means.gains[effect].to_f64());
                if to != OUT {
                    return Term::new(to, chance, scale, gain);
                } else if !self.is_open(step) {
                    return Term::new(outside, 1.0, 0.0, -sign * f64::INFINITY);
                }
                guess =
                    gain + scale * means.values.get(step.to as usize).map_or(0.0, |it| it.to_f64());
                Term::new(outside, chance, 0.0, guess)
            };
            sweeps.add(sign, self.graph.moves(state).iter().map(term))?;
        }
        self.ctx.tick(6 * sweeps.rows.items().len() as u64)?;
        Ok(guess)
    }

    /// Makes the gains `worth - x_i`. `None` if a number lies where doubles could lose its digits.
    fn load_residuals(&self, group: Group, sweeps: &mut Relaxation) -> Option<()> {
        let (means, masses) = (&self.standing.means, &self.standing.masses);
        let worth = |step: &Move| {
            let mean =
                means.values.get(step.to as usize).map_or(Some(Double::ZERO), |it| it.plain())?;
            let effect = step.effect as usize;
            Some(match step.effect {
                PLAIN => mean,
                _ => means.gains[effect].plain()? + means.scales[effect].plain()? * mean,
            })
        };
        for (place, &state) in group.states.iter().enumerate() {
            let (own, moves) = (means.values[state as usize].plain()?.hi, self.graph.moves(state));
            let span = sweeps.rows.span(place);
            let terms = &mut sweeps.rows.items_mut()[span];
            if self.graph.choice(state).is_some() {
                for (term, step) in terms.iter_mut().zip(moves).filter(|it| it.0.gain.is_finite()) {
                    let worth = worth(step)?;
                    term.gain = (worth.hi - own) + worth.lo;
                }
                continue;
            }
            // Moves of one chance share a product, and the errors of their sum are gathered apart
            // (Ogita, Rump and Oishi 2005).
            let mut mean = Double::ZERO;
            for alike in moves.chunk_by(|a, b| a.mass == b.mass) {
                let (mut sum, mut errors) = (0.0, 0.0);
                for step in alike {
                    let worth = worth(step)?;
                    let both = Double::sum(sum, worth.hi);
                    (sum, errors) = (both.hi, errors + (both.lo + worth.lo));
                }
                let share = masses[alike[0].mass as usize].plain()? * Double::sum(sum, errors);
                let both = Double::sum(mean.hi, share.hi);
                mean = Double { hi: both.hi, lo: mean.lo + (both.lo + share.lo) };
            }
            terms.iter_mut().for_each(|term| term.gain = 0.0);
            terms[0].gain = (mean.hi - own) + mean.lo;
        }
        Some(())
    }

    /// The second round, and the proof that it may be trusted.
    fn correct(
        &mut self,
        group: Group,
        sweeps: &mut Relaxation,
        least_size: f64,
        slowest: f64,
    ) -> Result<bool> {
        let ctx = self.ctx;
        ctx.tick(4 * sweeps.rows.items().len() as u64)?;
        if self.load_residuals(group, sweeps).is_none()
            || !sweeps.settle(0.0, (PRECISIONS[1], least_size), slowest, ctx)?
        {
            return Ok(false);
        }
        let means = &mut self.standing.means.values;
        let near = |mean: Wide| NEAR * mean.to_f64().abs().max(least_size);
        for (place, &state) in group.states.iter().enumerate() {
            let (mean, lacking) = (&mut means[state as usize], sweeps.value(place));
            if !lacking.is_finite() || lacking.abs() > near(*mean) {
                return Ok(false);
            }
            *mean = *mean + Wide::of_f64(lacking);
        }
        sweeps.is_left(|place| near(means[group.states[place] as usize]), ctx)
    }
}
