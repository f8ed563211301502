//! Sums of quantities, and their way down to the kernels for sums of dice.

use std::rc::Rc;

use super::{
    Addend, Chain, ChainLength, Engine, Form, Growth, Listing, Outline, Quantity, Range, Tail,
    combine, common_unit, list, moments, node,
};
use crate::context::Precision;
use crate::error::{Error, Result};
use crate::number::{Total, gcd};
use crate::sum::Sum;

impl Addend {
    pub(crate) fn once(scale: impl Into<Total>, value: Quantity) -> Self {
        Self { scale: scale.into(), count: 1, value }
    }

    /// The same addend inside another.
    fn inside(&self, scale: Total, count: u64) -> Result<Self> {
        let parts = self.scale.checked_mul(scale).zip(self.count.checked_mul(count));
        let (scale, count) = parts.ok_or_else(Error::overflow)?;
        Ok(Self { scale, count, value: self.value.clone() })
    }

    fn range(&self) -> Result<Range> {
        let count = i64::try_from(self.count).map_err(|_| Error::overflow())?;
        self.value.range().scaled(count.into())?.scaled(self.scale)
    }

    fn tail(&self) -> Tail {
        match (self.value.tail(), self.scale < Total::ZERO) {
            (Tail::Rising, true) => Tail::Falling,
            (Tail::Falling, true) => Tail::Rising,
            (tail, _) => tail,
        }
    }
}

/// `offset + scale * count * total`.
fn add_multiple(offset: Total, scale: Total, count: u64, total: Total) -> Result<Total> {
    if total == 0 {
        return Ok(offset);
    }
    let count = Total::from(i64::try_from(count).map_err(|_| Error::overflow())?);
    let multiple = total.checked_mul(count);
    let sum = match multiple {
        Some(multiple) if scale == -1 => offset.checked_sub(multiple),
        _ => multiple.and_then(|multiple| offset.checked_add(multiple.checked_mul(scale)?)),
    };
    sum.ok_or_else(Error::overflow)
}

impl Engine<'_> {
    /// The engine for a quantity that will be multiplied by `scale`.
    fn inside(self, scale: Total) -> Self {
        self.with_reach((self.reach as f64 / scale.to_f64().abs()).ceil() as u64)
    }
}

pub(crate) fn sum_of(
    engine: Engine,
    terms: impl IntoIterator<Item = Addend>,
    mut offset: Total,
) -> Result<Quantity> {
    let mut addends: Vec<Addend> = Vec::new();
    for term in terms.into_iter().filter(|term| term.count > 0 && term.scale != 0) {
        match &term.value {
            Quantity::Fixed(total) => {
                offset = add_multiple(offset, term.scale, term.count, *total)?
            }
            Quantity::Rolled(node) => match &node.form {
                // A sum that is used elsewhere stays whole, so that it is listed only once.
                Form::Sum(inner, constant)
                    if !term.value.is_shared() && term.count == 1
                        || matches!(inner[..], [Addend { count: 1, .. }]) =>
                {
                    offset = add_multiple(offset, term.scale, term.count, *constant)?;
                    for addend in inner {
                        addends.push(addend.inside(term.scale, term.count)?);
                    }
                }
                _ => addends.push(term),
            },
        }
    }
    addends.retain(|addend| addend.scale != 0);
    // A def that adds a roll to itself, level upon level, must not double the addends each time.
    addends.dedup_by(|later, earlier| {
        let same = later.value == earlier.value && later.scale == earlier.scale;
        let both = earlier.count.checked_add(later.count).filter(|_| same);
        both.map(|both| earlier.count = both).is_some()
    });
    match &addends[..] {
        [] => Ok(Quantity::Fixed(offset)),
        [only] if only.scale == 1 && only.count == 1 && offset == 0 => Ok(only.value.clone()),
        _ => sum_node(engine, addends, offset),
    }
}

fn sum_node(engine: Engine, addends: Vec<Addend>, offset: Total) -> Result<Quantity> {
    let mut outline = Outline::of(Range::point(offset), addends.iter().map(|a| &a.value));
    outline.growth = Quantity::Fixed(offset).growth();
    (outline.unit, outline.tail, outline.rows) = (Some(offset.denominator()), Tail::None, 1.0);
    for addend @ Addend { scale, count, value } in &addends {
        let unit = value.unit().and_then(|unit| Total::ratio(1, unit.into())?.checked_mul(*scale));
        let copies = Growth::at_most(*count as f64 * scale.to_f64().abs());
        outline.range = outline.range.plus(addend.range()?)?;
        outline.unit = common_unit(outline.unit, unit.map(Total::denominator));
        outline.tail = outline.tail.joined(addend.tail());
        outline.growth = outline.growth.plus(value.growth().times(copies));
        outline.rows *= rows_of_copies(*count, value);
        outline.leaves += value.leaves();
    }
    node::of_form(engine, Form::Sum(addends, offset), outline)
}

pub(crate) fn affine(
    engine: Engine,
    value: Quantity,
    scale: Total,
    offset: Total,
) -> Result<Quantity> {
    sum_of(engine, [Addend::once(scale, value)], offset)
}

pub(crate) fn shifted(
    engine: Engine,
    value: Quantity,
    offset: impl Into<Total>,
) -> Result<Quantity> {
    affine(engine, value, Total::ONE, offset.into())
}

pub(crate) fn negated(engine: Engine, value: Quantity) -> Result<Quantity> {
    affine(engine, value, Total::from(-1), Total::ZERO)
}

pub(crate) fn added(
    engine: Engine,
    values: impl IntoIterator<Item = Quantity>,
) -> Result<Quantity> {
    sum_of(engine, values.into_iter().map(|value| Addend::once(1, value)), Total::ZERO)
}

pub(crate) fn copies(engine: Engine, count: u64, value: Quantity) -> Result<Quantity> {
    sum_of(engine, [Addend { scale: Total::ONE, count, value }], Total::ZERO)
}

/// A finite sum of dice that are each fair or quick to list, in steps of `1 / unit`.
pub(crate) fn plain_sum(engine: Engine, value: &Quantity) -> Result<Option<(Sum, i64)>> {
    let applies = matches!(value.form(), Some(Form::Sum(..) | Form::Uniform(..)));
    let Some(unit) = value.unit().filter(|_| applies && value.is_finite()) else {
        return Ok(None);
    };
    let (leaves, offset) = match leaves_of(value) {
        Ok(found) if found.0.iter().all(|leaf| !is_opaque(engine, &leaf.value)) => found,
        _ => return Ok(None),
    };
    Ok(sum_of_leaves(engine, &leaves, offset, unit)?.map(|sum| (sum, unit)))
}

/// A sum of fair dice alone, which takes no listing.
pub(crate) fn fair_sum(engine: Engine, value: &Quantity) -> Option<Sum> {
    let (leaves, offset) = leaves_of(value).ok()?;
    let fair = leaves.iter().all(|leaf| leaf.value.uniform().is_some());
    sum_of_leaves(engine, &leaves, offset, value.unit().filter(|_| fair)?).ok()?
}

/// For a sum of endless dice, about how many rows it takes to get well past the mean.
pub(crate) fn rough_rows(engine: Engine, value: &Quantity) -> Result<Option<f64>> {
    let known = match value.form() {
        Some(Form::Sum(..)) => value.unit().zip(moments::of(engine, value)?),
        _ => None,
    };
    let Some((unit, moments)) = known else { return Ok(None) };
    let (mean, deviation) =
        (moments.mean.to_f64().value(), moments.variance.to_f64().value().sqrt());
    let start = value.range().low.or(value.range().high);
    let lead = start.map_or(8.0 * deviation, |start| (mean - start.to_f64()).abs());
    let leaves = leaves_of(value).map_or(Vec::new(), |found| found.0);
    let stride = |leaf: &Addend| leaf.scale.to_i64().filter(|_| leaf.value.unit() == Some(1));
    let step =
        leaves.iter().fold(0, |step, leaf| gcd(step, stride(leaf).map_or(1, i64::unsigned_abs)));
    Ok(Some((lead + 30.0 * deviation) * unit as f64 / step.max(1) as f64))
}

/// `None` if the totals do not fit in steps of `1 / unit`.
pub(super) fn sum_of_leaves(
    engine: Engine,
    leaves: &[Addend],
    offset: Total,
    unit: i64,
) -> Result<Option<Sum>> {
    let whole = |scale: Total, own: i64| {
        scale.checked_mul(Total::ratio(unit.into(), own.into())?)?.to_i64()
    };
    let Some(offset) = whole(offset, 1) else { return Ok(None) };
    let mut sums = Vec::with_capacity(leaves.len() + 1);
    sums.push(Sum::constant(offset));
    for Addend { scale, count, value } in leaves {
        engine.ctx.tick(100)?;
        let (dice, own) = match value.uniform() {
            Some((low, high)) => (Sum::uniform(*count, low, high), Some(1)),
            None => {
                let listing = list::remembered(engine.for_parts(), value)?;
                (Sum::custom(*count, &listing.table, engine.ctx), listing.unit())
            }
        };
        let Some(factor) = own.and_then(|own| whole(*scale, own)) else { return Ok(None) };
        match dice.and_then(|dice| if factor == 1 { Ok(dice) } else { dice.scaled(factor) }) {
            Err(error) if error.is_overflow() => return Ok(None),
            dice => sums.push(dice?),
        }
    }
    Ok(Sum::of(sums).ok())
}

pub(super) fn list(
    engine: Engine,
    value: &Quantity,
    addends: &[Addend],
    offset: Total,
) -> Result<Listing> {
    if let [Addend { scale, count: 1, value }] = addends {
        return combine::affine(engine, &*list::of(engine.inside(*scale), value)?, *scale, offset);
    }
    let (leaves, offset) = leaves_of(value).unwrap_or_else(|_| (addends.to_vec(), offset));
    let (mut finite, mut others): (Vec<_>, Vec<_>) =
        leaves.into_iter().partition(|leaf| leaf.value.is_finite());
    let plain = match value.unit() {
        Some(unit) => sum_of_leaves(engine, &finite, offset, unit)?.zip(Some(unit)),
        None => None,
    };
    let mut listing = match plain {
        Some((sum, unit)) => finite_part(engine, value, &sum, unit)?,
        None => {
            others.append(&mut finite);
            Listing::certain(offset)
        }
    };
    // While all the leftovers lie on one side, the rows that they cover can be let go.
    others.sort_by_key(|leaf| leaf.tail() as u8);
    for Addend { scale, count, value } in others {
        let engine = engine.inside(scale);
        let part = match value.form() {
            Some(Form::Chain(Chain { length, step })) => {
                let starts = length.starts.checked_mul(count).ok_or_else(Error::overflow)?;
                list::of_chains(engine, &ChainLength { starts, ..length.clone() }, step)?
            }
            _ => combine::repeat(engine, &*list::of(engine, &value)?, count)?,
        };
        listing =
            combine::add(engine, &listing, &combine::affine(engine, &part, scale, Total::ZERO)?)?;
        listing = listing.trimmed(engine)?;
    }
    Ok(listing)
}

fn finite_part(engine: Engine, value: &Quantity, sum: &Sum, unit: i64) -> Result<Listing> {
    let list = || Ok(Listing::over(sum.table(engine.precision, engine.ctx)?, unit));
    let (Quantity::Rolled(node), false) = (value, value.is_finite()) else { return list() };
    let will_do = |known: &Rc<Listing>| match engine.precision {
        Precision::Exact => known.table.is_exact(),
        _ => true,
    };
    let known = node.finite_part.take().filter(will_do).map_or_else(|| list().map(Rc::new), Ok)?;
    node.finite_part.replace(Some(known.clone()));
    Ok(Listing::clone(&known))
}

/// Too long to list, and not a die that the kernels for sums know.
pub(super) fn is_opaque(engine: Engine, value: &Quantity) -> bool {
    value.is_finite() && value.uniform().is_none() && value.rows() > engine.tuning.longest_die
}

/// Opens up all the nested sums.
pub(super) fn leaves_of(value: &Quantity) -> Result<(Vec<Addend>, Total)> {
    let (mut leaves, mut offset) = (Vec::new(), Total::ZERO);
    let mut pending = vec![Addend::once(1, value.clone())];
    while let Some(term) = pending.pop() {
        match term.value.form() {
            Some(Form::Sum(inner, constant)) => {
                offset = add_multiple(offset, term.scale, term.count, *constant)?;
                for addend in inner.iter().rev() {
                    pending.push(addend.inside(term.scale, term.count)?);
                }
            }
            Some(Form::Mixture(parts)) if parts.len() == 1 => {
                pending.push(Addend { value: parts[0].1.clone(), ..term });
            }
            None => {
                let total = term.value.fixed().unwrap_or(Total::ZERO);
                offset = add_multiple(offset, term.scale, term.count, total)?;
            }
            _ => leaves.push(term),
        }
    }
    Ok((leaves, offset))
}

/// At least the number of different sums of `count` rolls.
pub(super) fn rows_of_copies(count: u64, value: &Quantity) -> f64 {
    let (count, rows) = (count as f64, value.rows());
    let grid = value.range().ends().zip(value.unit()).map(|((low, high), unit)| {
        count * high.checked_sub(low).map_or(f64::INFINITY, Total::to_f64) * unit as f64 + 1.0
    });
    let multisets =
        if count == 1.0 { rows } else { rows.powf(count).min((count + 1.0).powf(rows - 1.0)) };
    grid.map_or(multisets, |grid| grid.min(multisets))
}
