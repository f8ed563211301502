//! The exact mean and variance of the kept ranks of exploding dice.
//!
//! Past some face, such a die repeats itself: `P(t + L) = ρ P(t)`. Let `V(c)` hold the weight, and
//! the weighted first and second power of the kept total, for the top `c` dice all lying at or
//! above a face. Walking down one period turns `V` into itself, shifted and scaled by `ρ^c`, plus
//! terms in fewer dice. That is one linear equation for each `c`, solved in rising order.

use dashu_ratio::RBig;

use super::{Addend, Chain, Cut, Engine, Form, Interval, Moments, Quantity, common_unit, list};
use crate::context::{Cost, Occasion};
use crate::error::Result;
use crate::pool::Ranks;

/// `P(t + period) = ratio * P(t)` for all `t >= start`.
struct Repeats {
    start: i64,
    period: i64,
    ratio: RBig,
}

fn repeats(value: &Quantity) -> Option<Repeats> {
    if value.is_finite() {
        let start = value.range().high?.to_i64()?.checked_add(1)?;
        return Some(Repeats { start, period: 1, ratio: RBig::ZERO });
    }
    match value.form()? {
        Form::Chain(Chain { length, step }) if length.starts == 1 && length.go.is_exact() => {
            Some(Repeats { start: 0, period: step.fixed()?.to_i64()?, ratio: length.go.to_ratio() })
        }
        Form::Slice(whole, _) => {
            let whole = repeats(whole)?;
            Some(Repeats { start: whole.start.max(value.range().low?.to_i64()?), ..whole })
        }
        Form::Mixture(parts) => {
            let all: Vec<_> = parts.iter().map(|(_, part)| repeats(part)).collect::<Option<_>>()?;
            let start = all.iter().map(|part| part.start).max()?;
            let mut endless = all.into_iter().filter(|part| !part.ratio.is_zero());
            let first = endless.next()?;
            let alike =
                endless.all(|part| part.period == first.period && part.ratio == first.ratio);
            alike.then_some(Repeats { start, ..first })
        }
        Form::Sum(addends, offset) => {
            let (mut shift, mut endless) = (offset.to_i64()?, None);
            for Addend { scale, count, value } in addends {
                if value.is_finite() {
                    let top = value.range().scaled(*scale).ok()?.high?.to_i64()?;
                    shift = shift.checked_add(top.checked_mul(i64::try_from(*count).ok()?)?)?;
                } else if *count > 1 || endless.replace((scale.to_i64()?, value)).is_some() {
                    return None;
                }
            }
            let (scale, value) = endless.filter(|&(scale, _)| scale > 0)?;
            let Repeats { start, period, ratio } = repeats(value)?;
            let start = start.checked_mul(scale)?.checked_add(shift)?;
            Some(Repeats { start, period: period.checked_mul(scale)?, ratio })
        }
        _ => None,
    }
}

/// A weight, and the weighted first and second power of a total.
type PowerSums = [RBig; 3];

fn shifted([weight, first, second]: &PowerSums, by: &RBig) -> PowerSums {
    let moved = first + weight * by;
    let second = second + (first + &moved) * by;
    [weight.clone(), moved, second]
}

fn add_scaled(sums: &mut PowerSums, terms: PowerSums, factor: &RBig) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term * factor);
}

/// A face of one of the items.
struct ItemFace {
    face: i64,
    item: usize,
    chance: RBig,
}

/// `None` unless every item repeats itself, and there are few enough of them.
pub(super) fn moments_of(
    engine: Engine,
    items: &[(u64, Quantity)],
    ranks: &Ranks,
) -> Result<Option<Moments>> {
    let whole = |(_, item): &(u64, Quantity)| repeats(item).filter(|_| item.unit() == Some(1));
    let Some(tails) = items.iter().map(whole).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    let start = tails.iter().map(|tail| tail.start).max().unwrap_or(0);
    let period = tails.iter().map(|tail| Some(tail.period)).fold(Some(1), common_unit);
    let Some((period, end)) = period.and_then(|p| Some((p, start.checked_add(p)?))) else {
        return Ok(None);
    };
    let lows = items.iter().filter_map(|(_, item)| item.range().low);
    let faces = end as f64 - lows.min().map_or(0.0, |low| low.to_f64());
    let states: f64 = items.iter().map(|&(count, _)| count as f64 + 1.0).product();
    let dice = ranks.size() as f64;
    let words = 1.0 + dice * dice * period as f64 / 300.0;
    let steps = faces * states * (dice / 2.0 + items.len() as f64);
    let cells = faces * items.len() as f64 * states;
    let cost = Cost::new(steps * words * (2e3 + 40.0 * words), cells * (150.0 + 48.0 * words));
    if !engine.precision.for_parts().keeps_exact(
        Occasion::OrBounded,
        || cost,
        Cost::default,
        engine.ctx,
    ) {
        return Ok(None);
    }
    engine
        .ctx
        .explain(|| format!("mean and variance of endless ranks: solved with period {period}"));
    engine.ctx.admit(cost)?;
    let _memory = engine.ctx.reserve(cost.bytes as u64)?;

    let (mut layers, interval) = (Vec::new(), Interval::up_to(Cut::below(end.into())));
    for (item, (_, value)) in items.iter().enumerate() {
        let listing = list::across(engine, value, interval)?;
        if !listing.table.is_exact() {
            return Ok(None);
        }
        for (face, mass) in listing.with_rows(listing.window(interval)).rows() {
            layers.push(ItemFace { face: face.floor(), item, chance: mass.to_ratio() });
        }
    }
    layers.sort_by_key(|layer| std::cmp::Reverse(layer.face));
    let ratios = tails.iter().map(|tail| tail.ratio.pow((period / tail.period) as isize));
    let pool = Periodic {
        counts: items.iter().map(|&(count, _)| count as usize).collect(),
        ratios: ratios.collect(),
        in_period: layers.partition_point(|layer| layer.face >= start),
        layers,
        period,
        ranks,
    };
    let [_, mean, square] = pool.solve(engine, (2e3 * words) as u64)?;
    Ok(Some(Moments::from_square(mean, square, true)))
}

struct Periodic<'a> {
    counts: Vec<usize>,
    ratios: Vec<RBig>,
    /// From the highest face of one period down to the lowest face of all.
    layers: Vec<ItemFace>,
    in_period: usize,
    period: i64,
    ranks: &'a Ranks,
}

impl Periodic<'_> {
    fn solve(&self, engine: Engine, work: u64) -> Result<PowerSums> {
        let mut strides = vec![1];
        self.counts.iter().for_each(|count| strides.push(strides[strides.len() - 1] * (count + 1)));
        let kept = |dice: usize| RBig::from(self.ranks.sum_of_best(dice as u64));
        let nothing = [RBig::ONE, RBig::ZERO, RBig::ZERO];
        // For each state, a number in mixed radix, `V` before each layer and after the last.
        let mut table = vec![vec![nothing; self.layers.len() + 1]];
        for state in 1..strides[self.counts.len()] {
            let of_item = |item: usize| state / strides[item] % (self.counts[item] + 1);
            let dice: usize = (0..self.counts.len()).map(of_item).sum();
            let mut column = vec![PowerSums::default()];
            for (place, ItemFace { face, item, chance }) in self.layers.iter().enumerate() {
                let (mut sums, mut ways) = (column[place].clone(), RBig::ONE);
                for showing in 1..=of_item(*item) {
                    engine.ctx.tick(work)?;
                    ways *= chance * RBig::from(of_item(*item) - showing + 1) / RBig::from(showing);
                    let gain = (kept(dice) - kept(dice - showing)) * RBig::from(*face);
                    let fewer = &table[state - showing * strides[*item]][place];
                    add_scaled(&mut sums, shifted(fewer, &gain), &ways);
                }
                column.push(sums);
            }
            let powers =
                self.ratios.iter().enumerate().map(|(i, ratio)| ratio.pow(of_item(i) as isize));
            let ratio = powers.fold(RBig::ONE, |product, power| product * power);
            let above = beyond_period(
                &column[self.in_period],
                &ratio,
                &(kept(dice) * RBig::from(self.period)),
            );
            engine.ctx.tick(work * column.len() as u64)?;
            column.iter_mut().for_each(|sums| add_scaled(sums, above.clone(), &RBig::ONE));
            table.push(column);
        }
        Ok(table.pop().and_then(|mut column| column.pop()).unwrap_or_default())
    }
}

/// Solves `X = within + ratio * shifted(X, gain)`, and gives the second of those terms.
fn beyond_period(within: &PowerSums, ratio: &RBig, gain: &RBig) -> PowerSums {
    let mut whole = PowerSums::default();
    for power in 0..3 {
        let known = &shifted(&whole, gain)[power] * ratio;
        whole[power] = (&within[power] + known) / (RBig::ONE - ratio);
    }
    shifted(&whole, gain).map(|sum| sum * ratio)
}
