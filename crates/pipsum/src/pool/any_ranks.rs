//! The total of any ranks of any dice or cards, as a rule for the walk over the faces.

use std::marker::PhantomData;

use super::budget::Budget;
use super::kind::Kind;
use super::poly::{EVERYTHING, Poly, PolyJob, Window};
use super::ranks::Ranks;
use super::walk::{Evaluator, Shown, walk_faces};
use crate::error::Result;
use crate::number::Weight;

/// Sorts the items by depth, and adds up the worth of each times the multiplier of its rank.
pub(super) struct AnyRanks<'a, W> {
    /// Sorted from the worst face up, so that kinds which will merge are neighbours.
    pub(super) kinds: &'a [Kind<W>],
    /// By depth; `None` if a face is worth its depth.
    pub(super) worths: Option<&'a [i64]>,
    pub(super) ranks: &'a Ranks,
    /// The results that are wanted. Anything but everything needs ranks that never subtract, and
    /// no `worths`.
    pub(super) window: Window,
}

impl<W: Weight> PolyJob<W> for AnyRanks<'_, W> {
    fn run<P: Poly<Weight = W>>(&self, budget: &mut Budget) -> Result<P> {
        let deepest =
            self.kinds.iter().filter_map(|kind| kind.faces.last()).map(|face| face.0).max();
        let mut total =
            RunningTotal { job: self, deepest: deepest.unwrap_or(0), load: PhantomData };
        Ok(walk_faces(self.kinds, &mut total, budget)?.pop().unwrap_or_default().1)
    }
}

/// It needs no state of its own: the load is the polynomial of the total so far.
struct RunningTotal<'a, P: Poly> {
    job: &'a AnyRanks<'a, P::Weight>,
    deepest: i64,
    load: PhantomData<P>,
}

impl<P: Poly> Evaluator for RunningTotal<'_, P> {
    type Weight = P::Weight;
    type State = ();
    type Load = P;

    fn start(&mut self) -> ((), P) {
        ((), P::one())
    }

    fn next(&mut self, (): &(), _: Shown) -> Result<()> {
        Ok(())
    }

    fn carry(
        &mut self,
        from: &P,
        shown: Shown,
        ways: &P::Weight,
        to: &mut P,
        budget: &mut Budget,
    ) -> Result<()> {
        let AnyRanks { ranks, worths, window: mut window @ (low, high), .. } = *self.job;
        let multipliers = |placed: u64| ranks.sum_of_best(placed) as i64;
        let (before, after) = (multipliers(shown.placed), multipliers(shown.placed + shown.count));
        if window != EVERYTHING {
            // Only the partial totals that can still reach the window.
            let to_come = multipliers(u64::MAX) - after;
            window = (
                low.saturating_sub(to_come * self.deepest),
                high.saturating_sub(to_come * shown.depth),
            );
        }
        let worth = worths.map_or(shown.depth, |worths| worths[shown.depth as usize]);
        to.add_scaled(from, (after - before) * worth, ways, window, budget)
    }

    fn deciding(&self) -> u64 {
        self.job.ranks.deciding()
    }

    fn terms(load: &P) -> u64 {
        load.len() as u64
    }
}
