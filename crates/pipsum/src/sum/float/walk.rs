//! Adds up a long row of positive terms from the top of the hill down, until the rest cannot matter.

use super::ball::Ball;
use super::tilt::exp;
use super::{Aim, FloatSolver};
use crate::error::Result;
use crate::number::Float;

/// Terms further than this many deviations from the largest, either way, are rarely needed.
pub(super) const DEVIATIONS: f64 = 10.0;

impl FloatSolver<'_> {
    /// `sum` plus the terms from `first` to `last`. `ln_bound` must be concave, and bound the
    /// logarithm of each term; one call of it takes `bound_work`.
    pub(super) fn walk(
        &mut self,
        (first, last): (i128, i128),
        mut sum: Ball,
        aim: Aim,
        (ln_bound, bound_work): (impl Fn(i128) -> f64, f64),
        mut term: impl FnMut(&mut Self, i128, Aim) -> Result<Option<Ball>>,
    ) -> Result<Option<Ball>> {
        let terms = (last - first + 1) as f64;
        let (mut low, mut high) = (first, last);
        while high - low > 2 {
            self.spend(2.0 * bound_work)?;
            let third = (high - low) / 3;
            if ln_bound(low + third) < ln_bound(high - third) {
                low += third + 1;
            } else {
                high -= third + 1;
            }
        }
        let top = (low..=high).map(|at| (at, ln_bound(at))).max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((top, _)) = top else { return Ok(Some(sum)) };

        // Each side: its next term, its direction, and a bound on all that is left of it.
        let side = |next: i128, direction: i128| {
            let left = if direction > 0 { last - next + 1 } else { next - first + 1 };
            let rest =
                if left > 0 { exp(ln_bound(next)) * Float::new(left as f64) } else { Float::ZERO };
            (next, direction, rest)
        };
        let mut sides = [side(top, 1), side(top - 1, -1)];
        loop {
            let rest = sides[0].2 + sides[1].2;
            if rest * Float::new(4.0) <= aim.beside(&sum) {
                return Ok(Some(&sum + &Ball::within(rest)));
            }
            let larger = &mut sides[usize::from(sides[1].2 > sides[0].2)];
            let (at, direction, _) = *larger;
            self.spend(bound_work)?;
            let Some(value) = term(self, at, aim.for_term(terms, &sum))? else { return Ok(None) };
            sum = &sum + &value;
            *larger = side(at + direction, direction);
        }
    }
}
