//! The most likely totals.

use std::ops::RangeInclusive;

use crate::number::Total;

/// Every total that is most likely. There may be billions, so they are kept as runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Modes {
    /// Rising, and never empty.
    runs: Vec<Run>,
    is_exact: bool,
}

/// `first`, `first + step`, and so on, `extra` times.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Run {
    first: Total,
    step: u64,
    extra: u64,
}

impl Run {
    fn nth(self, n: u64) -> Total {
        let whole = self.first.to_i64();
        whole.map_or(self.first, |first| first.wrapping_add_unsigned(n * self.step).into())
    }
}

impl Modes {
    /// The totals from `first` to `last`, `step` apart.
    pub(crate) fn spaced(first: i64, last: i64, step: u64) -> Self {
        let extra = last.abs_diff(first).checked_div(step).unwrap_or(0);
        Self {
            runs: vec![Run { first: first.into(), step: if extra == 0 { 1 } else { step }, extra }],
            is_exact: true,
        }
    }

    /// Rising totals; `None` if there are none.
    pub(crate) fn listed(totals: impl IntoIterator<Item = Total>) -> Option<Self> {
        let mut runs: Vec<Run> = Vec::new();
        for total in totals {
            let follows = |run: &Run| run.nth(run.extra).checked_add(Total::ONE) == Some(total);
            match runs.last_mut() {
                Some(run) if total.to_i64().is_some() && follows(run) => run.extra += 1,
                _ => runs.push(Run { first: total, step: 1, extra: 0 }),
            }
        }
        (!runs.is_empty()).then_some(Self { runs, is_exact: true })
    }

    pub(crate) fn unproven(self) -> Self {
        Self { is_exact: false, ..self }
    }

    /// False for a tie that finite work could not prove: the chances of these totals are only
    /// bounded, and agree as far as they are known.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// The smallest of the most likely totals.
    pub fn smallest(&self) -> Total {
        self.runs[0].first
    }

    /// Every tie, in rising order. A range longer than one total holds consecutive whole numbers.
    pub fn ranges(&self) -> impl Iterator<Item = RangeInclusive<Total>> {
        self.runs.iter().flat_map(|&run| {
            let (pieces, length) = if run.step == 1 { (0, run.extra) } else { (run.extra, 0) };
            (0..=pieces).map(move |n| run.nth(n)..=run.nth(n + length))
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        self.runs.capacity() * size_of::<Run>()
    }

    /// How many ranges [`ranges`](Self::ranges) gives.
    pub(crate) fn range_count(&self) -> u64 {
        let pieces = |run: &Run| if run.step == 1 { 1 } else { run.extra.saturating_add(1) };
        self.runs.iter().map(pieces).fold(0, u64::saturating_add)
    }
}
