//! The middle `k` of identical dice, by the faces `u` and `v` of the best and the worst one kept.
//!
//! With `i` kept dice at `u`, `j` at `v` and `a` strictly between, the pool falls into three
//! independent parts: `d + i` dice of which at most the `d` dropped ones beat `u`, their
//! counterpart at `v`, and the `a` dice, which Horner's rule adds. Every term is positive.

use super::budget::Budget;
use super::bulk::Bulk;
use super::kind::Kind;
use super::poly::{EVERYTHING, Poly, PolyJob};
use super::tails::{at_least, choose};
use crate::error::Result;
use crate::number::{Weight, next_choice};

pub(super) struct Middle<'a, W> {
    pub(super) kind: &'a Kind<W>,
    /// The best dice that are dropped.
    pub(super) skipped: u64,
    pub(super) kept: u64,
}

impl<W: Weight> PolyJob<W> for Middle<'_, W> {
    fn run<P: Poly<Weight = W>>(&self, budget: &mut Budget) -> Result<P> {
        let (&Self { kind, skipped, kept }, one) = (self, P::one());
        let (faces, weights_left) = (&kind.faces, kind.weights_left());
        budget.hold((faces.len() as u64 + 2).saturating_mul(kept))?;
        let (mut result, mut better, mut tops) =
            (P::default(), Bulk::<W>::default(), Vec::<Vec<W>>::new());
        for (last, (depth, weight)) in faces.iter().enumerate() {
            let worse = &weights_left[last + 1];
            let alike = self.all_alike(&better.weight, weight, worse, budget)?;
            result.add_scaled(&one, kept as i64 * depth, &alike, EVERYTHING, budget)?;
            let bottom = self.edges(kind.count - skipped - kept, weight, worse, budget)?;
            for (first, top) in tops.iter().enumerate() {
                let sum: P = self.between(&faces[first..=last], top, &bottom, budget)?;
                result.add_scaled(&sum, 0, &W::one(), EVERYTHING, budget)?;
                sum.discard(budget);
            }
            tops.push(self.edges(skipped, weight, &better, budget)?);
            better = better.plus(&Bulk::of_face(weight));
        }
        Ok(result)
    }
}

impl<W: Weight> Middle<'_, W> {
    /// For each `i < k`, the weight with which `dropped + i` dice show a face or lie past it, and
    /// at least `i` show it.
    fn edges(&self, dropped: u64, face: &W, past: &Bulk<W>, budget: &mut Budget) -> Result<Vec<W>> {
        (0..self.kept).map(|kept| at_least(dropped + kept, kept, face, past, budget)).collect()
    }

    /// The weight with which every kept die shows one face.
    fn all_alike(&self, better: &W, face: &W, worse: &Bulk<W>, budget: &mut Budget) -> Result<W> {
        let (dice, mut sum, mut ways) = (self.kind.count, W::zero(), W::one());
        for above in 0..=self.skipped {
            let need = self.skipped + self.kept - above;
            sum.add_product(&ways, &at_least(dice - above, need, face, worse, budget)?);
            ways = next_choice(&ways, dice, above).times(better);
        }
        Ok(sum)
    }

    /// The totals whose kept dice run from the first of `faces` to the last.
    fn between<P: Poly<Weight = W>>(
        &self,
        faces: &[(i64, W)],
        top: &[W],
        bottom: &[W],
        budget: &mut Budget,
    ) -> Result<P> {
        let (one, mut sum) = (P::one(), P::default());
        let [(best, _), inner @ .., (worst, _)] = faces else { return Ok(sum) };
        let Some(most) = self.kept.checked_sub(2) else { return Ok(sum) };
        let (dice, most) = (self.kind.count, if inner.is_empty() { 0 } else { most });
        // `n! / (a! (d+1)! (n-a-d-1)!)`, the ways to share out the dice when `i` is 1.
        let first_ways = choose::<W>(dice - most, self.skipped + 1, budget)?;
        let mut first_ways = first_ways.times(&choose(dice, most, budget)?);
        for inside in (0..=most).rev() {
            let mut next = P::default();
            for (face, weight) in inner {
                next.add_scaled(&sum, *face, weight, EVERYTHING, budget)?;
            }
            let (outside, mut ways) = (self.kept - inside, first_ways.clone());
            for at_best in 1..outside {
                budget.scalars(4)?;
                let at_worst = outside - at_best;
                let weight = ways.times(&top[at_best as usize]).times(&bottom[at_worst as usize]);
                let shift = at_best as i64 * best + at_worst as i64 * worst;
                next.add_scaled(&one, shift, &weight, EVERYTHING, budget)?;
                ways = next_choice(&ways, dice - inside, self.skipped + at_best);
            }
            std::mem::replace(&mut sum, next).discard(budget);
            let others = W::from_u64(dice - inside - self.skipped);
            first_ways = first_ways.times(&W::from_u64(inside)).over(&others);
        }
        Ok(sum)
    }
}
