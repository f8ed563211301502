//! The best `k` dice, by the face `v` of the worst one kept and the number `a < k` that beat it.
//! Every term is positive, so these methods are safe in floats.

use super::budget::Budget;
use super::bulk::Bulk;
use super::kind::Kind;
use super::poly::{EVERYTHING, Poly, PolyJob};
use super::tails::{at_least, choose};
use crate::error::Result;
use crate::number::{Weight, next_choice};

/// Identical dice. With `U` the faces better than `v`, of weight `w`, and `B` the weight of the
/// worse ones, Horner's rule in `U` gives `Σ_a C(n, a) T[n-a] U^a x^((k-a)v)`. Here `T[N]` is the
/// weight with which at most `d = n - k` of `N` dice are worse than `v` and none is better:
/// `T[N] = (T[N+1] + C(N, d) B^(d+1) w^(N-d)) / (w + B)`.
pub(super) struct BestOfOneKind<'a, W> {
    pub(super) kind: &'a Kind<W>,
    pub(super) kept: u64,
}

impl<W: Weight> PolyJob<W> for BestOfOneKind<'_, W> {
    fn run<P: Poly<Weight = W>>(&self, budget: &mut Budget) -> Result<P> {
        let Self { kind, kept } = *self;
        let (weights_left, one) = (kind.weights_left(), P::one());
        let mut result = P::default();
        budget.hold(kept)?;
        for (place, (depth, weight)) in kind.faces.iter().enumerate() {
            let factors = self.factors(weight, &weights_left[place..], budget)?;
            let mut sum = P::default();
            for (factor, tied) in factors.iter().rev().zip(1..) {
                let mut next = P::default();
                for (better, weight) in &kind.faces[..place] {
                    next.add_scaled(&sum, *better, weight, EVERYTHING, budget)?;
                }
                next.add_scaled(&one, tied * depth, factor, EVERYTHING, budget)?;
                std::mem::replace(&mut sum, next).discard(budget);
            }
            result.add_scaled(&sum, 0, &W::one(), EVERYTHING, budget)?;
            sum.discard(budget);
        }
        Ok(result)
    }
}

impl<W: Weight> BestOfOneKind<'_, W> {
    /// `C(n, a) T[n-a]` for each `a`.
    fn factors(&self, weight: &W, weights_left: &[Bulk<W>], budget: &mut Budget) -> Result<Vec<W>> {
        let (dice, kept, worse) = (self.kind.count, self.kept, &weights_left[1]);
        let mut tail = at_least(dice, kept, weight, worse, budget)?;
        let mut edge = choose::<W>(dice - 1, kept - 1, budget)?
            .times(&worse.power(dice - kept + 1))
            .times(&weight.power(kept - 1));
        let (mut factors, mut ways) = (vec![tail.clone()], W::one());
        for above in 1..kept {
            budget.scalars(8)?;
            tail.plus(&edge);
            tail = tail.over(&weights_left[0].weight);
            ways = next_choice(&ways, dice, above - 1);
            factors.push(ways.times(&tail));
            edge = edge.times(&W::from_u64(kept - above));
            edge = edge.over(&weight.times(&W::from_u64(dice - above)));
        }
        Ok(factors)
    }
}

/// Many different dice, for which the walk would need a state for each subset. For each `v` they
/// are taken one at a time, counting those that beat `v` and, up to `k`, those that reach it.
pub(super) struct BestOfManyKinds<'a, W> {
    pub(super) kinds: &'a [Kind<W>],
    pub(super) depths: &'a [i64],
    pub(super) kept: u64,
}

impl<W: Weight> PolyJob<W> for BestOfManyKinds<'_, W> {
    fn run<P: Poly<Weight = W>>(&self, budget: &mut Budget) -> Result<P> {
        budget.hold(self.kept.saturating_mul(self.kept + 1).saturating_mul(4))?;
        let kept = self.kept as usize;
        let place = |beating: usize, reaching: usize| beating * (kept + 1) + reaching.min(kept);
        let empty = || (0..kept * (kept + 1)).map(|_| P::default()).collect::<Vec<_>>();
        let weights_left: Vec<_> = self.kinds.iter().map(Kind::weights_left).collect();
        let mut result = P::default();
        for &depth in self.depths {
            let mut states = empty();
            states[0] = P::one();
            for (kind, weights_left) in self.kinds.iter().zip(&weights_left) {
                let (better, rest) = kind.faces.split_at(kind.better_than(depth));
                let equal = rest.first().filter(|&&(face, _)| face == depth);
                let worse = &weights_left[better.len() + usize::from(equal.is_some())].weight;
                for _ in 0..kind.count {
                    budget.scalars(states.len() as u64)?;
                    let earlier = std::mem::replace(&mut states, empty()).into_iter().enumerate();
                    for (state, poly) in earlier.filter(|(_, poly)| poly.len() > 0) {
                        let (beating, reaching) = (state / (kept + 1), state % (kept + 1));
                        states[state].add_scaled(&poly, 0, worse, EVERYTHING, budget)?;
                        if let Some((_, weight)) = equal {
                            let tied = &mut states[place(beating, reaching + 1)];
                            tied.add_scaled(&poly, 0, weight, EVERYTHING, budget)?;
                        }
                        if let Some(beaten) = states.get_mut(place(beating + 1, reaching + 1)) {
                            for (face, weight) in better {
                                beaten.add_scaled(&poly, *face, weight, EVERYTHING, budget)?;
                            }
                        }
                        poly.discard(budget);
                    }
                }
            }
            for beating in 0..kept {
                let (poly, shift) =
                    (&states[place(beating, kept)], (kept - beating) as i64 * depth);
                result.add_scaled(poly, shift, &W::one(), EVERYTHING, budget)?;
            }
            states.into_iter().for_each(|poly| poly.discard(budget));
        }
        Ok(result)
    }
}
