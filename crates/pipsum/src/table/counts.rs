//! A column of exact counts in one flat allocation.

use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::number::limbs;

/// Counts stored end to end, each in as many limbs as it needs.
#[derive(Debug, Default)]
pub(crate) struct Counts {
    limbs: Vec<u64>,
    /// Row `i` is `limbs[starts[i]..starts[i + 1]]`. Empty while every row is a single limb.
    starts: Vec<usize>,
}

impl Counts {
    pub(crate) fn of_words(counts: Vec<u64>) -> Self {
        Self { limbs: counts, starts: Vec::new() }
    }

    /// Room for `rows` counts of up to `width` limbs. Pages that stay untouched cost nothing.
    pub(crate) fn with_room(rows: u64, width: u64, ctx: &Context) -> Result<(Self, Reservation)> {
        let (limbs, mut memory) = ctx.allocate(rows.saturating_mul(width))?;
        let mut starts = Vec::new();
        if width > 1 {
            memory.grow(8 * rows)?;
            starts = Vec::with_capacity(rows as usize + 1);
            starts.push(0);
        }
        Ok((Self { limbs, starts }, memory))
    }

    /// Takes over rows that are each padded to `width` limbs, and closes the gaps.
    pub(crate) fn of_padded(mut limbs: Vec<u64>, width: usize) -> Self {
        if width == 1 {
            return Self::of_words(limbs);
        }
        let mut starts = Vec::with_capacity(limbs.len() / width + 1);
        let mut end = 0;
        starts.push(0);
        for from in (0..limbs.len()).step_by(width) {
            let used = limbs::trim(&limbs[from..from + width]).len();
            limbs.copy_within(from..from + used, end);
            end += used;
            starts.push(end);
        }
        limbs.truncate(end);
        limbs.shrink_to_fit();
        Self { limbs, starts }
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len().checked_sub(1).unwrap_or(self.limbs.len())
    }

    pub(crate) fn bytes(&self) -> u64 {
        (size_of_val(&self.limbs[..]) + size_of_val(&self.starts[..])) as u64
    }

    #[inline(always)]
    pub(crate) fn row(&self, index: usize) -> &[u64] {
        if self.starts.is_empty() {
            &self.limbs[index..index + usize::from(self.limbs[index] != 0)]
        } else {
            &self.limbs[self.starts[index]..self.starts[index + 1]]
        }
    }

    /// Appends a count, which may have zero limbs on top.
    #[inline]
    pub(crate) fn push(&mut self, count: &[u64]) {
        let count = limbs::trim(count);
        if self.starts.is_empty() {
            if count.len() <= 1 {
                return self.limbs.push(count.first().copied().unwrap_or(0));
            }
            self.widen();
        }
        self.limbs.extend_from_slice(count);
        self.starts.push(self.limbs.len());
    }

    fn widen(&mut self) {
        let ends = self.limbs.iter().scan(0, |end, &count| {
            *end += usize::from(count != 0);
            Some(*end)
        });
        self.starts = std::iter::once(0).chain(ends).collect();
        self.limbs.retain(|&count| count != 0);
    }
}
