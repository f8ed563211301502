//! Tables made by applying a function to totals.
//!
//! Each result is exact if all that goes into it is.

use dashu_int::UBig;

use super::{Table, Tally, Totals};
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::number::{Float, WORD_BITS, Weight};

/// The sums that are kept at hand, in the processor's cache.
/// Many cases repay more of them.
const FEW_RECENT: f64 = 4096.0;
const MOST_RECENT: f64 = 131_072.0;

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

    /// The table of `f` on a total from each table; `None` if `f` gives that for any totals. No table
    /// may be empty.
    ///
    /// With a `rarest` chance above zero it is in floats, leaves out the cases below that, and comes
    /// with their chance in all.
    pub(crate) fn combine_all(
        tables: &[&Self],
        rarest: Float,
        ctx: &Context,
        f: &mut dyn FnMut(&[i64]) -> Result<Option<i64>>,
    ) -> Result<Option<(Self, Float)>> {
        match tables.iter().map(|table| table.bits()).sum::<f64>() {
            bits if !rarest.is_zero() || bits.is_infinite() => {
                Self::combine_all_as(tables, rarest, ctx, f)
            }
            ..=WORD_BITS => Self::combine_all_as(tables, 0u128, ctx, f),
            _ => Self::combine_all_as(tables, UBig::ZERO, ctx, f),
        }
    }

    fn combine_all_as<W: Weight>(
        tables: &[&Self],
        rarest: W,
        ctx: &Context,
        f: &mut dyn FnMut(&[i64]) -> Result<Option<i64>>,
    ) -> Result<Option<(Self, Float)>> {
        let _memory = ctx.reserve(tables.iter().map(|table| 48 * table.len() as u64).sum())?;
        let rows = tables.iter().map(|table| Ok(table.rows::<W>()?.collect::<Vec<_>>()));
        let mut rows = rows.collect::<Result<Vec<_>>>()?;
        let cases: f64 = rows.iter().map(|rows| rows.len() as f64).product();
        let Some((last, others)) = rows.split_last_mut() else { return Ok(None) };
        // With the likeliest first, the cases left out are a tail, whose sum is known.
        last.sort_by(|a, b| b.1.cmp(&a.1));
        let mut tails = vec![W::default(); last.len() + 1];
        for at in (0..last.len()).rev() {
            tails[at] = W::total([&tails[at + 1], &last[at].1]);
        }
        let (mut tally, mut picks) = (Tally::new(ctx)?, vec![0; others.len()]);
        let (mut totals, mut left_out) = (vec![0; tables.len()], W::Running::default());
        // Results come in no order and recur often, so each is summed here until another needs its place.
        let places =
            (cases.min((cases / 32.0).clamp(FEW_RECENT, MOST_RECENT)) as u64).next_power_of_two();
        let (mut recent, _memory) = ctx.allocate_filled(places, None::<(i64, W::Running)>)?;
        loop {
            let mut weight = W::one();
            for ((rows, &pick), total) in others.iter().zip(&picks).zip(&mut totals) {
                (*total, weight) = (rows[pick].0, weight.times(&rows[pick].1));
            }
            let kept = last.partition_point(|(_, own)| weight.times(own) >= rarest);
            W::accumulate(&mut left_out, &weight.times(&tails[kept]));
            ctx.tick(40 + 10 * kept as u64)?;
            for (total, own) in &last[..kept] {
                let weight = weight.times(own);
                totals[others.len()] = *total;
                let Some(result) = f(&totals)? else { return Ok(None) };
                let place = &mut recent[result as usize & (places as usize - 1)];
                if let Some((other, sum)) = place.take_if(|held| held.0 != result) {
                    tally.add(other, &W::settle(sum))?;
                }
                W::accumulate(
                    &mut place.get_or_insert_with(|| (result, <_>::default())).1,
                    &weight,
                );
            }
            let Some(next) = (0..picks.len()).rfind(|&at| picks[at] + 1 < others[at].len()) else {
                break;
            };
            picks[next] += 1;
            picks[next + 1..].fill(0);
        }
        for (total, sum) in recent.into_iter().flatten() {
            tally.add(total, &W::settle(sum))?;
        }
        let whole =
            tables.iter().try_fold(W::one(), |all, it| it.whole().map(|own| all.times(&own)));
        Ok(Some((tally.into_table(whole?)?, W::settle(left_out).to_float())))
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
