//! Tables made by applying a function to totals.
//!
//! Each result is exact if all that goes into it is.

use dashu_int::UBig;

use super::{Table, Tally, Totals};
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::number::{Float, WORD_BITS, Weight};

impl Table {
    /// The table of `f(t)`, which is called for each possible total in rising order.
    pub(crate) fn map(&self, ctx: &Context, mut f: impl FnMut(i64) -> Result<i64>) -> Result<Self> {
        let (mut images, _memory) = ctx.allocate(self.len() as u64)?;
        let mut meter = ctx.meter();
        for position in self.possible() {
            meter.tick(10)?;
            images.push(f(self.total(position))?);
        }
        if images.len() == self.len() && images.is_sorted_by(|a, b| a < b) {
            return Ok(Self { totals: Totals::of(images.iter().copied()), ..self.clone() });
        }
        let mut images = images.into_iter();
        self.combine(&Self::certain(0), ctx, |_, _| Ok(images.next().unwrap_or_default()))
    }

    /// The table of `f(a, b)`, with `a` from this table and `b`, independently, from `other`.
    pub(crate) fn combine(
        &self,
        other: &Self,
        ctx: &Context,
        mut f: impl FnMut(i64, i64) -> Result<i64>,
    ) -> Result<Self> {
        // With the longer table in the inner loop, results tend to come in long sorted runs.
        // Against one row it is the outer loop, which copies nothing.
        let is_swapped = self.len() > other.len() && other.len() > 1;
        let (short, long) = if is_swapped { (other, self) } else { (self, other) };
        let f = move |a, b| if is_swapped { f(b, a) } else { f(a, b) };
        if self.bits() + other.bits() <= WORD_BITS {
            short.combine_as::<u128>(long, ctx, f)
        } else if self.is_exact() && other.is_exact() {
            short.combine_as::<UBig>(long, ctx, f)
        } else {
            short.combine_as::<Float>(long, ctx, f)
        }
    }

    fn combine_as<W: Weight>(
        &self,
        other: &Self,
        ctx: &Context,
        mut f: impl FnMut(i64, i64) -> Result<i64>,
    ) -> Result<Self> {
        let (my_words, their_words) = if W::EXACT { (self.words(), other.words()) } else { (1, 1) };
        let pair = 10 + my_words * their_words;
        let _memory = ctx.reserve(other.len() as u64 * (32 + 8 * their_words))?;
        let theirs: Vec<(i64, W)> = other.rows()?.collect();
        let pairs = self.possible().count() as f64 * theirs.len() as f64;
        ctx.admit(Cost::new(pairs * pair as f64 / 2.0, 0.0))?;
        let (mut tally, mut meter) = (Tally::new(ctx)?, ctx.meter());
        for (a, a_weight) in self.rows::<W>()? {
            for (b, b_weight) in &theirs {
                meter.tick(pair)?;
                tally.add(f(a, *b)?, &a_weight.times(b_weight))?;
            }
        }
        tally.into_table(self.whole::<W>()?.times(&other.whole()?))
    }
}
