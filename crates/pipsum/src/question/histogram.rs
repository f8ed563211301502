//! A roll too long to list, as the chances of adjoining ranges.

use super::Attempt;
use crate::answer::{Bin, Histogram};
use crate::context::{Context, Precision};
use crate::error::Result;
use crate::model::End;
use crate::number::{Fraction, Total};
use crate::quantity::{Interval, Keys, chance, linear, list};
use crate::question::Roll;

/// The share of the totals at each end that gets no bars of its own.
const TAIL: u64 = 10_000;

/// The share that is left out at an endless end.
const ENDLESS_TAIL: u64 = 1_000_000_000_000;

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
            let (low, high) = interval.keys(unit);
            let mut histogram = sum.histogram(low, high, bins, engine.ctx)?;
            for end in histogram.bins.iter_mut().flat_map(|bin| [&mut bin.from, &mut bin.to]) {
                *end = Keys::Over(unit).total(end.floor());
            }
            return Ok(Some(histogram));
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
        let (count, mut from) = ((last - first) / width + 1, low);
        let (mut bins, _memory) = engine.ctx.allocate(count as u64)?;
        for index in 1..=count {
            let to = if index == count { high } else { first + index * width - 1 };
            let (start, end) = (keys.total(from as i64), keys.total(to as i64));
            let odds =
                chance::of_interval(engine, value, Interval::between(Some(start), Some(end)))?;
            if odds.slack.to_float().to_f64() > 1e-15 {
                return Ok(None);
            }
            bins.push(Bin { from: start, to: end, chance: odds.sure.to_float() });
            from = to + 1;
        }
        Ok(Some(Histogram { bins }))
    }

    /// Where the ranges end on one side, and where the evenly wide ones do.
    fn edges(
        &self,
        end: End,
        asked: Option<Total>,
        bound: Option<Total>,
    ) -> Result<Option<[Total; 2]>> {
        let cut_off = |share: u64| self.first_reaching(end, &Fraction::reduced(1, share.into()));
        let outer = match bound {
            Some(bound) if asked == Some(bound) => return Ok(Some([bound; 2])),
            Some(bound) => Some(bound),
            None => cut_off(ENDLESS_TAIL)?,
        };
        Ok(outer.zip(cut_off(TAIL)?).map(Into::into))
    }
}
