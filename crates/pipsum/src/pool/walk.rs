//! Any ranks of any dice: walk the faces from best to worst, deciding how many dice show each.
//!
//! A state is the number of dice of each kind that are still undecided, with a polynomial for
//! the total so far. `c` of `r` dice show a face of weight `w` in `C(r, c) w^c` ways. A state ends
//! once its later ranks count for nothing, and two kinds become one when their remaining faces
//! agree, as those of a d8 and a d6 do from 6 downwards.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::binomial::{at_least, next_choice};
use super::bulk::Bulk;
use super::kind::Kind;
use super::poly::{Budget, Poly, PolyJob, Window};
use super::ranks::Ranks;
use crate::error::Result;
use crate::number::Weight;

/// What a state takes besides its polynomial, in terms.
const STATE_TERMS: u64 = 8;

pub(super) struct Walk<'a, W> {
    /// Sorted from the worst face up, so that kinds which will merge are neighbours.
    pub(super) kinds: &'a [Kind<W>],
    pub(super) depths: &'a [i64],
    pub(super) ranks: &'a Ranks,
    /// The results that are wanted. Anything but everything needs ranks that never subtract.
    pub(super) window: Window,
}

/// A kind of die, with the faces that have been walked cut off.
struct Remainder<'a, W> {
    faces: &'a [(i64, W)],
    weights_left: &'a [Bulk<W>],
}

type Undecided = SmallVec<[u64; 4]>;

/// The states, by how many dice are decided.
type States<P> = Vec<FxHashMap<Undecided, P>>;

impl<W: Weight> PolyJob<W> for Walk<'_, W> {
    fn run<P: Poly<Weight = W>>(&self, budget: &mut Budget) -> Result<P> {
        let weights_left: Vec<_> = self.kinds.iter().map(Kind::weights_left).collect();
        let mut kinds: Vec<_> = (self.kinds.iter().zip(&weights_left))
            .map(|(kind, weights_left)| Remainder { faces: &kind.faces, weights_left })
            .collect();
        budget.hold(self.ranks.deciding().saturating_mul(STATE_TERMS))?;
        let mut states: States<P> = (0..self.ranks.deciding()).map(|_| <_>::default()).collect();
        states[0].insert(self.kinds.iter().map(|kind| kind.count).collect(), P::one());
        let mut result = P::default();
        for &depth in self.depths {
            budget.scalars(kinds.len() as u64)?;
            for later in (1..kinds.len()).rev() {
                if kinds[later].faces == kinds[later - 1].faces {
                    kinds.remove(later);
                    self.merge(&mut states, later, budget)?;
                }
            }
            for kind in 0..kinds.len() {
                if kinds[kind].faces.first().is_some_and(|&(next, _)| next == depth) {
                    self.decide(&mut states, &kinds, kind, &mut result, budget)?;
                    let Remainder { faces, weights_left } = kinds[kind];
                    kinds[kind] =
                        Remainder { faces: &faces[1..], weights_left: &weights_left[1..] };
                }
            }
        }
        Ok(result)
    }
}

impl<W: Weight> Walk<'_, W> {
    /// Counts the dice of kind `later` with those of the kind before it.
    fn merge<P: Poly<Weight = W>>(
        &self,
        states: &mut States<P>,
        later: usize,
        budget: &mut Budget,
    ) -> Result<()> {
        for level in states {
            for (mut undecided, poly) in std::mem::take(level) {
                budget.scalars(undecided.len() as u64)?;
                undecided[later - 1] += undecided.remove(later);
                if let Some(earlier) = level.get_mut(&undecided) {
                    earlier.add_scaled(&poly, 0, &W::one(), super::poly::EVERYTHING, budget)?;
                    budget.discard(poly);
                } else {
                    level.insert(undecided, poly);
                }
            }
        }
        Ok(())
    }

    /// Decides how many dice of one kind show its next face.
    fn decide<P: Poly<Weight = W>>(
        &self,
        states: &mut States<P>,
        kinds: &[Remainder<W>],
        kind: usize,
        result: &mut P,
        budget: &mut Budget,
    ) -> Result<()> {
        let ((depth, weight), worse) = (&kinds[kind].faces[0], &kinds[kind].weights_left[1]);
        let deciding = states.len();
        let multipliers = |decided: usize| self.ranks.sum_of_best(decided as u64) as i64;
        for decided in (0..deciding).rev() {
            let (level, later) = states[decided..].split_at_mut(1);
            let (need, before) = ((deciding - decided) as u64, multipliers(decided));
            budget.scalars(1)?;
            for (undecided, poly) in &level[0] {
                let dice = undecided[kind];
                if dice >= need {
                    let mut ways = at_least(dice, need, weight, worse, budget)?;
                    for other in (0..kinds.len()).filter(|&other| other != kind) {
                        budget.scalars(4)?;
                        ways = ways.times(&kinds[other].weights_left[0].power(undecided[other]));
                    }
                    let shift = (multipliers(deciding) - before) * depth;
                    result.add_scaled(poly, shift, &ways, self.window, budget)?;
                }
                let mut ways = W::one();
                for showing in 1..=dice.min(need - 1) {
                    budget.scalars(4)?;
                    ways = next_choice(&ways, dice, showing - 1).times(weight);
                    if worse.weight.is_zero() && showing < dice {
                        continue;
                    }
                    let mut next = Undecided::from_slice(undecided);
                    next[kind] -= showing;
                    let level = &mut later[showing as usize - 1];
                    let known = level.len();
                    let after = multipliers(decided + showing as usize);
                    let window = self.window_before(multipliers(deciding) - after, *depth);
                    let target = level.entry(next).or_default();
                    target.add_scaled(poly, (after - before) * depth, &ways, window, budget)?;
                    if level.len() > known {
                        budget.hold(STATE_TERMS + kinds.len() as u64 / 2)?;
                    }
                }
            }
            if worse.weight.is_zero() {
                level[0].retain(|undecided, _| undecided[kind] == 0);
            }
        }
        Ok(())
    }

    /// The partial results that can still reach the window, with `multipliers` yet to come.
    fn window_before(&self, multipliers: i64, depth: i64) -> Window {
        if self.window == super::poly::EVERYTHING {
            return self.window;
        }
        let deepest = self.depths.last().copied().unwrap_or(0);
        let (low, high) = self.window;
        (low.saturating_sub(multipliers * deepest), high.saturating_sub(multipliers * depth))
    }
}
