//! What each place in a sorted pool counts for.

use smallvec::SmallVec;

use crate::number::gcd;

/// Neighbouring ranks whose dice all count `multiplier` times.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RankRun {
    pub(crate) len: u64,
    pub(crate) multiplier: i64,
}

/// A multiplier for every die of a pool, from the best to the worst.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Ranks {
    /// None is empty, and neighbours differ.
    runs: SmallVec<[RankRun; 3]>,
}

impl Ranks {
    /// Fits `runs` to a pool of `size`: ranks past the runs count for nothing.
    pub(crate) fn new(runs: impl IntoIterator<Item = RankRun>, size: u64) -> Self {
        let mut fitted = SmallVec::<[RankRun; 3]>::new();
        let mut left = size;
        for run in runs.into_iter().chain([RankRun { len: size, multiplier: 0 }]) {
            let len = run.len.min(left);
            left -= len;
            match fitted.last_mut() {
                Some(last) if last.multiplier == run.multiplier => last.len += len,
                _ if len > 0 => fitted.push(RankRun { len, ..run }),
                _ => {}
            }
        }
        Self { runs: fitted }
    }

    /// After the best `skipped` dice, the next `kept` count once.
    pub(crate) fn keeping(skipped: u64, kept: u64, size: u64) -> Self {
        Self::new(
            [RankRun { len: skipped, multiplier: 0 }, RankRun { len: kept, multiplier: 1 }],
            size,
        )
    }

    /// Every die counts once.
    pub(crate) fn all(size: u64) -> Self {
        Self::keeping(0, size, size)
    }

    pub(crate) fn runs(&self) -> &[RankRun] {
        &self.runs
    }

    pub(crate) fn size(&self) -> u64 {
        self.runs.iter().map(|run| run.len).sum()
    }

    /// How many dice count for something.
    pub(crate) fn counted(&self) -> u64 {
        self.runs.iter().filter(|run| run.multiplier != 0).map(|run| run.len).sum()
    }

    /// How many of the best dice must be known before the total is.
    pub(crate) fn deciding(&self) -> u64 {
        let idle = self.runs.last().filter(|run| run.multiplier == 0);
        self.size() - idle.map_or(0, |run| run.len)
    }

    pub(crate) fn reversed(&self) -> Self {
        Self { runs: self.runs.iter().rev().copied().collect() }
    }

    /// The sum of the multipliers of the best `count` dice.
    pub(crate) fn sum_of_best(&self, count: u64) -> i128 {
        let mut left = count;
        let part = |run: &RankRun| {
            let len = run.len.min(left);
            left -= len;
            i128::from(len) * i128::from(run.multiplier)
        };
        self.runs.iter().map(part).fold(0, i128::saturating_add)
    }

    /// The sum of the multipliers' sizes.
    pub(super) fn spread(&self) -> u128 {
        let part = |run: &RankRun| u128::from(run.len) * u128::from(run.multiplier.unsigned_abs());
        self.runs.iter().map(part).fold(0, u128::saturating_add)
    }

    pub(super) fn never_subtracts(&self) -> bool {
        self.runs.iter().all(|run| run.multiplier >= 0)
    }

    /// The number kept, if these ranks just add up the best few.
    pub(super) fn keeps_best(&self) -> Option<u64> {
        match *self.runs() {
            [RankRun { len, multiplier: 1 }, RankRun { multiplier: 0, .. }] => Some(len),
            _ => None,
        }
    }

    /// The number dropped at the top and the number kept, if these ranks add up a middle stretch.
    pub(super) fn keeps_middle(&self) -> Option<(u64, u64)> {
        match *self.runs() {
            [top, RankRun { len, multiplier: 1 }, bottom]
                if top.multiplier | bottom.multiplier == 0 =>
            {
                Some((top.len, len))
            }
            _ => None,
        }
    }

    /// Takes out the multipliers' common factor, signed so that the first to count is positive.
    pub(super) fn factored(mut self) -> (Self, i128) {
        let size = self.runs.iter().fold(0, |all, run| gcd(all, run.multiplier.unsigned_abs()));
        let first = self.runs.iter().find(|run| run.multiplier != 0);
        let factor = first.map_or(1, |run| i128::from(size) * i128::from(run.multiplier.signum()));
        let divided = |run: &RankRun| i64::try_from(i128::from(run.multiplier) / factor);
        if self.runs.iter().any(|run| divided(run).is_err()) {
            return (self, 1);
        }
        for run in &mut self.runs {
            run.multiplier = divided(run).unwrap_or_default();
        }
        (self, factor)
    }
}
