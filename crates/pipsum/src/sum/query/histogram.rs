//! A sum too long to list, as the chances of adjoining ranges.

use super::moments::moments_of;
use crate::answer::{Bin, Histogram};
use crate::context::{Context, Precision};
use crate::error::Result;
use crate::sum::Sum;

/// Past this many deviations from the mean, a bar would be too short to see.
const VISIBLE_DEVIATIONS: f64 = 4.0;

impl Sum {
    /// At most `bins` ranges of a round width that cover the totals from `from` to `to`. Where an
    /// end is left open, the outermost range takes in the whole tail.
    pub(crate) fn histogram(
        &self,
        from: Option<i64>,
        to: Option<i64>,
        bins: usize,
        ctx: &Context,
    ) -> Result<Histogram> {
        let low = i128::from(from.map_or(self.min(), |from| from.max(self.min())));
        let high = i128::from(to.map_or(self.max(), |to| to.min(self.max())));
        if low > high {
            return Ok(Histogram { bins: Vec::new() });
        }
        let (mean, variance) = moments_of(self.groups(), ctx)?;
        let mean = i128::try_from(mean.round()).unwrap_or_default() + i128::from(self.min());
        let mean = mean.clamp(low, high);
        let reach = (VISIBLE_DEVIATIONS * variance.to_f64().value().sqrt()).ceil() as i128;
        let first = if from == Some(low as i64) { low } else { low.max(mean - reach) };
        let last = if to == Some(high as i64) { high } else { high.min(mean + reach) };

        // Ranges end on multiples of the width, as in 1..100 and 101..200.
        let index = |total: i128, width: i128| (total - 1).div_euclid(width);
        let fits = |width: &i128| index(last, *width) - index(first, *width) < bins as i128;
        let widths = (0..19).flat_map(|tens| [1, 2, 3, 4, 5, 6, 8].map(|x| x * 10i128.pow(tens)));
        let mut widths = widths.map(|width| width * i128::from(self.step()));
        let mut ends: Vec<i128> = Vec::new();
        let mut memory = ctx.reserve(0)?;
        if let Some(width) = widths.find(fits) {
            let inner = index(first, width)..index(last, width);
            memory.grow(u64::try_from(96 * (inner.end - inner.start)).unwrap_or(u64::MAX))?;
            ends.extend(inner.map(|index| (index + 1) * width));
        }
        ends.push(high);

        let (pile, grid) = self.pile();
        let starts = std::iter::once(low).chain(ends.iter().map(|end| end + 1));
        let bin = |(from, &to): (i128, &i128)| {
            let (from, to) = (from as i64, to as i64);
            let chance =
                grid.event(&pile, Some(from), Some(to)).chance(Precision::Float, ctx)?.value();
            Ok(Bin { from: from.into(), to: to.into(), chance })
        };
        Ok(Histogram { bins: starts.zip(&ends).map(bin).collect::<Result<_>>()? })
    }
}
