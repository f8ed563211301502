//! Refusing a hopeless process early, by the ranges of its states.
//!
//! The states nearest the first show how their number `N` grows with the volume `V` of the box that
//! their whole numbers span: `N ∝ V^α`, with `α` = 1 if they fill it, and less if they lie along a
//! band. A search in depth soon shows the whole box, and so about how many states there are.

use rustc_hash::FxHashMap;

use super::machine::Machine;
use crate::chain::StateId;
use crate::context::Cost;
use crate::error::Result;

/// What a state takes at least, when only its mean is kept.
const STATE_BYTES: f64 = 64.0;

/// The forecast is made once the states fill this share of the memory.
const SHARE_OF_MEMORY: f64 = 1.0 / 16.0;

/// It is rough, so it must pass the limit this many times over.
const MARGIN: f64 = 4.0;

/// The growth is measured from this share of the nearest states to all of them.
const NEARER: StateId = 8;

impl Machine<'_, '_> {
    /// The number of states at which to [look ahead](Self::look_ahead).
    pub(super) fn states_before_forecast(&self) -> StateId {
        (SHARE_OF_MEMORY * self.solver.engine.ctx.memory_left() as f64 / STATE_BYTES) as StateId
    }

    /// The first `nearest` states were found in breadth, and the rest in depth.
    #[cold]
    pub(super) fn look_ahead(&self, nearest: StateId) -> Result<()> {
        let (mut boxes, mut words) = (FxHashMap::<u32, Vec<(i64, i64)>>::default(), Vec::new());
        let (ctx, mut start) = (self.solver.engine.ctx, 0);
        ctx.tick(20 * u64::from(self.states.len()))?;
        let [small, middle, whole] = [nearest / NEARER, nearest, self.states.len()].map(|end| {
            for state in std::mem::replace(&mut start, end)..end {
                let ranges = boxes.entry(self.states.get(state, &mut words)).or_default();
                ranges.resize(words.len(), (i64::MAX, i64::MIN));
                for (range, word) in ranges.iter_mut().zip(&words).filter(|it| it.1 & 1 == 0) {
                    *range = (range.0.min(word >> 1), range.1.max(word >> 1));
                }
            }
            let side = |&(low, high): &(i64, i64)| (high as f64 - low as f64).max(0.0) + 1.0;
            boxes.values().map(|ranges| ranges.iter().map(side).product()).fold(1.0, f64::max)
        });
        // A box that hardly grew says nothing of how it is filled.
        if middle < 2.0 * small {
            return Ok(());
        }
        let exponent = f64::from(NEARER).log(middle / small).min(1.0);
        let states = f64::from(nearest) * (whole / middle).powf(exponent);
        ctx.admit(Cost::new(0.0, STATE_BYTES * states / MARGIN))
            .map_err(|error| error.because(&format!("their ranges point to some {states:.0e}")))
    }
}
