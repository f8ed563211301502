//! The most likely outcomes.

use std::ops::RangeInclusive;

use super::Outcome;
use crate::number::Total;

/// Every outcome that is most likely. There may be billions of totals, so those are kept as runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Modes {
    /// Rising. A roll with text or records has its ties in `named` instead.
    runs: Vec<Run>,
    pub(crate) named: Vec<Outcome>,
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
            named: Vec::new(),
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
        (!runs.is_empty()).then_some(Self { runs, named: Vec::new(), is_exact: true })
    }

    /// At least one outcome, in the order of its table.
    pub(crate) fn of_named(named: Vec<Outcome>, is_exact: bool) -> Self {
        Self { runs: Vec::new(), named, is_exact }
    }

    pub(crate) fn unproven(self) -> Self {
        Self { is_exact: false, ..self }
    }

    /// False for a tie that finite work could not prove: the chances of these totals are only
    /// bounded, and agree as far as they are known.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// The smallest of the most likely totals; with text or records, the first in their table.
    pub fn smallest(&self) -> Outcome {
        self.named.first().cloned().unwrap_or_else(|| self.runs[0].first.into())
    }

    /// Every tie, in order. A range of more than one outcome holds consecutive whole numbers.
    pub fn ranges(&self) -> impl Iterator<Item = RangeInclusive<Outcome>> {
        let totals = self.totals().map(|range| (*range.start()).into()..=(*range.end()).into());
        totals.chain(self.named.iter().map(|tie| tie.clone()..=tie.clone()))
    }

    /// The same, for a roll of numbers.
    pub(crate) fn totals(&self) -> impl Iterator<Item = RangeInclusive<Total>> {
        self.runs.iter().flat_map(|&run| {
            let (pieces, length) = if run.step == 1 { (0, run.extra) } else { (run.extra, 0) };
            (0..=pieces).map(move |n| run.nth(n)..=run.nth(n + length))
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        let named = self.named.iter().map(|tie| size_of_val(tie) + tie.bytes());
        self.runs.capacity() * size_of::<Run>() + named.sum::<usize>()
    }

    /// How many ranges [`ranges`](Self::ranges) gives.
    pub(crate) fn range_count(&self) -> u64 {
        let pieces = |run: &Run| if run.step == 1 { 1 } else { run.extra.saturating_add(1) };
        self.runs.iter().map(pieces).fold(self.named.len() as u64, u64::saturating_add)
    }
}
