//! A roll too long to list, as the chances of adjoining ranges.

use dashu_int::IBig;

use super::Attempt;
use crate::ask::Roll;
use crate::context::{Context, Precision};
use crate::error::Result;
use crate::model::End;
use crate::number::{Float, Fraction, Total};
use crate::quantity::{Interval, Keys, chance, linear, list};
use crate::sum::Sum;
use crate::table::{Bin, Histogram};

/// The share of the totals at each end that gets no bars of its own.
const TAIL: u64 = 10_000;

/// The share that is left out at an endless end.
const ENDLESS_TAIL: u64 = 1_000_000_000_000;

/// Past this many deviations from the mean of a sum, a bar would be too short to see.
const VISIBLE_DEVIATIONS: f64 = 4.0;

/// What is out of reach may add this much to a bar.
const UNSEEN: f64 = 1e-15;

impl Roll {
    /// At most `bins` adjoining ranges that cover the totals from `from` to `to`, each with its
    /// chance in floating point. Where an end is left open, the outermost range takes in the tail,
    /// or all but 1e-12 of an endless one.
    pub fn histogram(
        &self,
        from: Option<Total>,
        to: Option<Total>,
        bins: usize,
        ctx: &Context,
    ) -> Result<Histogram> {
        let interval = Interval::between(from, to);
        self.ask(&[], Precision::Float, ctx, |attempt| attempt.histogram(interval, bins))
    }
}

impl Attempt<'_> {
    fn histogram(&self, interval: Interval, bins: usize) -> Result<Option<Histogram>> {
        let Self { engine, value, .. } = *self;
        if let Some((sum, unit)) = linear::plain_sum(engine, value)? {
            let Some(bars) = round_bars(&sum, interval.keys(unit), bins, engine.ctx)? else {
                return Ok(Some(Histogram { bins: Vec::new() }));
            };
            let of_range = sum.float_chances(engine.ctx);
            return bars
                .fill(&Keys::Over(unit), engine.ctx, |from, to| of_range(from, to).map(Some));
        }
        if !interval.meets(value.range()) {
            return Ok(Some(Histogram { bins: Vec::new() }));
        }
        let inside = interval.shared_with(value.range().interval());
        let Some([low, first]) =
            self.edges(End::Low, interval.from.total(), inside.from.total())?
        else {
            return Ok(None);
        };
        let Some([high, last]) = self.edges(End::High, interval.to.total(), inside.to.total())?
        else {
            return Ok(None);
        };
        let (low, high) = if interval.from.total().is_some() {
            (low, high.max(low))
        } else {
            (low.min(high), high)
        };

        let keys = match value.unit() {
            Some(unit) => Keys::Over(unit),
            None => list::remembered(engine, value)?.keys.clone(),
        };
        let ends = |low, high| match keys.inside(Interval::between(Some(low), Some(high))) {
            (Some(low), Some(high)) if low <= high => Some((i128::from(low), i128::from(high))),
            _ => None,
        };
        let Some((low, high)) = ends(low, high) else {
            return Ok(Some(Histogram { bins: Vec::new() }));
        };
        let visible = ends(first, last).map(|(first, last)| (first.max(low), last.min(high)));
        let (first, last) = visible.filter(|(first, last)| first <= last).unwrap_or((low, high));
        let width = (last - first) / bins.max(1) as i128 + 1;
        let bars = Bars { low, high, start: first, width, count: (last - first) / width + 1 };
        bars.fill(&keys, engine.ctx, |from, to| {
            let odds = chance::of_interval(
                engine,
                value,
                Interval::between(Some(keys.total(from)), Some(keys.total(to))),
            )?;
            Ok((odds.slack.to_float().to_f64() <= UNSEEN).then(|| odds.sure.to_float()))
        })
    }

    /// Where the ranges end on one side, and where the evenly wide ones do.
    fn edges(
        &self,
        end: End,
        asked: Option<Total>,
        bound: Option<Total>,
    ) -> Result<Option<[Total; 2]>> {
        let cut_off = |share: u64| self.about_reaching(end, &Fraction::reduced(1, share.into()));
        let outer = match bound {
            Some(bound) if asked == Some(bound) => return Ok(Some([bound; 2])),
            Some(bound) => Some(bound),
            None => cut_off(ENDLESS_TAIL)?,
        };
        Ok(outer.zip(cut_off(TAIL)?).map(Into::into))
    }
}

/// `count` ranges of keys, each `width` wide from `start`, but that the outermost end at `low` and
/// `high`.
struct Bars {
    low: i128,
    high: i128,
    start: i128,
    width: i128,
    count: i128,
}

impl Bars {
    /// `None` if `chance` gives that for some range.
    fn fill(
        self,
        keys: &Keys,
        ctx: &Context,
        chance: impl Fn(i64, i64) -> Result<Option<Float>>,
    ) -> Result<Option<Histogram>> {
        let (mut bins, _memory) = ctx.allocate(self.count as u64)?;
        let mut from = self.low;
        for index in 1..=self.count {
            let to =
                if index == self.count { self.high } else { self.start + index * self.width - 1 };
            let Some(chance) = chance(from as i64, to as i64)? else { return Ok(None) };
            bins.push(Bin { from: keys.total(from as i64), to: keys.total(to as i64), chance });
            from = to + 1;
        }
        Ok(Some(Histogram { bins }))
    }
}

/// A sum is a bell about its mean, so its bars need no search and end on multiples of a round
/// width, as in 1..100 and 101..200. `None` if no total is asked for.
fn round_bars(
    sum: &Sum,
    (from, to): (Option<i64>, Option<i64>),
    bins: usize,
    ctx: &Context,
) -> Result<Option<Bars>> {
    let low = i128::from(from.map_or(sum.min(), |from| from.max(sum.min())));
    let high = i128::from(to.map_or(sum.max(), |to| to.min(sum.max())));
    if low > high {
        return Ok(None);
    }
    let (mean, variance) = sum.moments(ctx)?;
    // Halves go up, whatever the sign.
    let mean = ((mean * IBig::from(2)).floor() + IBig::ONE) >> 1usize;
    let mean = i128::try_from(mean).unwrap_or_default().clamp(low, high);
    let reach = (VISIBLE_DEVIATIONS * variance.to_f64().value().sqrt()).ceil() as i128;
    let first = if from == Some(low as i64) { low } else { low.max(mean - reach) };
    let last = if to == Some(high as i64) { high } else { high.min(mean + reach) };
    let bars = |width: i128| {
        let [first, last] = [first, last].map(|total| (total - 1).div_euclid(width));
        Bars { low, high, start: first * width + 1, width, count: last - first + 1 }
    };
    let widths = (0..19).flat_map(|tens| [1, 2, 3, 4, 5, 6, 8].map(|x| x * 10i128.pow(tens)));
    let mut all = widths.map(|width| bars(width * i128::from(sum.step())));
    Ok(all.find(|bars| bars.count <= bins as i128).or(Some(Bars { count: 1, ..bars(1) })))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bins_of_a_sum_adjoin_and_hold_its_chances() {
        let ctx = Context::new();
        for text in ["30d6", "7 * 9d4 - 500", "d1000 - 3d{0,0,50}", "d2"] {
            let roll = Roll::parse(text).unwrap();
            for most in 1..12 {
                let bins = roll.histogram(None, None, most, &ctx).unwrap().bins;
                assert!(bins.len() <= most, "{text}");
                assert!(bins.windows(2).all(|two| two[0].to.floor() + 1 == two[1].from.floor()));
                for bin in &bins {
                    let wanted = roll.chance(Some(bin.from), Some(bin.to), Precision::Exact, &ctx);
                    assert!((bin.chance.to_f64() - wanted.unwrap().to_f64()).abs() < 1e-13);
                }
                let all: f64 = bins.iter().map(|bin| bin.chance.to_f64()).sum();
                assert!((all - 1.0).abs() < 1e-12, "{text}");
            }
        }
    }
}
