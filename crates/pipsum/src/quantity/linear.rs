//! Sums of values, and their way down to the kernels for sums of dice.

use std::rc::Rc;

use super::{
    Addend, Chain, ChainLength, Engine, Form, Growth, Law, Outline, Range, Tail, Value,
    common_unit, tie,
};
use crate::error::{Error, Result};
use crate::number::Total;
use crate::sum::Sum;

impl Addend {
    pub(crate) fn once(scale: impl Into<Total>, value: Value) -> Self {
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
    pub(crate) fn sum(
        self,
        terms: impl IntoIterator<Item = Addend>,
        mut offset: Total,
    ) -> Result<Value> {
        let mut addends: Vec<Addend> = Vec::new();
        let mut push = |addend: Addend| {
            let same = |known: &&mut Addend| known.count == 1 && known.value == addend.value;
            let name = addend.count == 1 && addend.value.is_name();
            match addends.iter_mut().rev().take(if name { 64 } else { 0 }).find(same) {
                Some(known) => {
                    known.scale = add_multiple(known.scale, Total::ONE, 1, addend.scale)?
                }
                None => addends.push(addend),
            }
            Ok::<_, Error>(())
        };
        for term in terms.into_iter().filter(|term| term.count > 0 && term.scale != 0) {
            match &term.value {
                Value::Fixed(total) => {
                    offset = add_multiple(offset, term.scale, term.count, *total)?
                }
                Value::Rolled(node) => match &node.form {
                    // A sum that is used elsewhere stays whole, so that it is listed only once.
                    Form::Sum(inner, constant)
                        if (Rc::strong_count(node) == 1 || term.value.is_tied())
                            && term.count == 1
                            || matches!(inner[..], [Addend { count: 1, .. }]) =>
                    {
                        offset = add_multiple(offset, term.scale, term.count, *constant)?;
                        inner.iter().try_for_each(|a| push(a.inside(term.scale, term.count)?))?;
                    }
                    _ => push(term)?,
                },
            }
        }
        addends.retain(|addend| addend.scale != 0);
        match &addends[..] {
            [] => Ok(Value::Fixed(offset)),
            [only] if only.scale == 1 && only.count == 1 && offset == 0 => Ok(only.value.clone()),
            _ => self.sum_node(addends, offset),
        }
    }

    fn sum_node(self, addends: Vec<Addend>, offset: Total) -> Result<Value> {
        tie::spoil_repeats(addends.iter().map(|addend| (addend.count, &addend.value)));
        let mut outline = Outline::of(Range::point(offset), addends.iter().map(|a| &a.value));
        outline.growth = Value::Fixed(offset).growth();
        (outline.unit, outline.tail, outline.rows) = (Some(offset.denominator()), Tail::None, 1.0);
        for addend @ Addend { scale, count, value } in &addends {
            let unit =
                value.unit().and_then(|unit| Total::ratio(1, unit.into())?.checked_mul(*scale));
            let copies = Growth::at_most(*count as f64 * scale.to_f64().abs());
            outline.range = outline.range.plus(addend.range()?)?;
            outline.unit = common_unit(outline.unit, unit.map(Total::denominator));
            outline.tail = outline.tail.joined(addend.tail());
            outline.growth = outline.growth.plus(value.growth().times(copies));
            outline.rows *= rows_of_copies(*count, value);
            outline.leaves += value.leaves();
        }
        self.node(Form::Sum(addends, offset), outline)
    }

    pub(crate) fn affine(self, value: Value, scale: Total, offset: Total) -> Result<Value> {
        self.sum([Addend::once(scale, value)], offset)
    }

    pub(crate) fn shifted(self, value: Value, offset: impl Into<Total>) -> Result<Value> {
        self.affine(value, Total::ONE, offset.into())
    }

    pub(crate) fn negated(self, value: Value) -> Result<Value> {
        self.affine(value, Total::from(-1), Total::ZERO)
    }

    pub(crate) fn added(self, values: impl IntoIterator<Item = Value>) -> Result<Value> {
        self.sum(values.into_iter().map(|value| Addend::once(1, value)), Total::ZERO)
    }

    pub(crate) fn copies(self, count: u64, value: Value) -> Result<Value> {
        self.sum([Addend { scale: Total::ONE, count, value }], Total::ZERO)
    }

    /// A finite sum of dice that are each fair or quick to list, in steps of `1 / unit`.
    pub(crate) fn plain_sum(self, value: &Value) -> Result<Option<(Sum, i64)>> {
        let applies = matches!(value.form(), Some(Form::Sum(..) | Form::Uniform(..)));
        let Some(unit) = value.unit().filter(|_| applies && value.is_finite()) else {
            return Ok(None);
        };
        let (leaves, offset) = match leaves_of(value) {
            Ok(found) if found.0.iter().all(|leaf| !is_opaque(&leaf.value)) => found,
            _ => return Ok(None),
        };
        Ok(self.sum_of_leaves(&leaves, offset, unit)?.map(|sum| (sum, unit)))
    }

    /// A sum of fair dice alone, which takes no listing.
    pub(crate) fn fair_sum(self, value: &Value) -> Option<Sum> {
        let (leaves, offset) = leaves_of(value).ok()?;
        let fair = leaves.iter().all(|leaf| leaf.value.uniform().is_some());
        self.sum_of_leaves(&leaves, offset, value.unit().filter(|_| fair)?).ok()?
    }

    /// For a sum of endless dice, about how many rows it takes to get well past the mean.
    pub(crate) fn rough_rows(self, value: &Value) -> Result<Option<f64>> {
        let known = match value.form() {
            Some(Form::Sum(..)) => value.unit().zip(self.moments(value)?),
            _ => None,
        };
        let Some((unit, moments)) = known else { return Ok(None) };
        let (mean, deviation) =
            (moments.mean.to_f64().value(), moments.variance.to_f64().value().sqrt());
        let start = value.range().low.or(value.range().high);
        let lead = start.map_or(8.0 * deviation, |start| (mean - start.to_f64()).abs());
        Ok(Some((lead + 30.0 * deviation) * unit as f64))
    }

    /// `None` if the totals do not fit in steps of `1 / unit`.
    pub(super) fn sum_of_leaves(
        self,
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
            self.ctx.tick(100)?;
            let (dice, own) = match value.uniform() {
                Some((low, high)) => (Sum::uniform(*count, low, high), Some(1)),
                None => {
                    let law = self.carefully().remembered_law(value)?;
                    (Sum::custom(*count, &law.table, self.ctx), law.unit())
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

    pub(super) fn sum_law(self, value: &Value, addends: &[Addend], offset: Total) -> Result<Law> {
        if let [Addend { scale, count: 1, value }] = addends {
            return self.affine_law(&*self.inside(*scale).law(value)?, *scale, offset);
        }
        let (leaves, offset) = leaves_of(value).unwrap_or_else(|_| (addends.to_vec(), offset));
        let (mut finite, mut others): (Vec<_>, Vec<_>) =
            leaves.into_iter().partition(|leaf| leaf.value.is_finite());
        let plain = match value.unit() {
            Some(unit) => self.sum_of_leaves(&finite, offset, unit)?.zip(Some(unit)),
            None => None,
        };
        let mut law = match plain {
            Some((sum, unit)) => Law::over(sum.table(self.precision, self.ctx)?, unit),
            None => {
                others.append(&mut finite);
                Law::certain(offset)
            }
        };
        // While all the lumps lie on one side, the rows that they cover can be let go.
        others.sort_by_key(|leaf| leaf.tail() as u8);
        for Addend { scale, count, value } in others {
            let engine = self.inside(scale);
            let part = match value.form() {
                Some(Form::Chain(Chain { length, step })) => {
                    let starts = length.starts.checked_mul(count).ok_or_else(Error::overflow)?;
                    engine.chain_law(&ChainLength { starts, ..length.clone() }, step)?
                }
                _ => engine.repeat_law(&*engine.law(&value)?, count)?,
            };
            law = self.add_laws(&law, &self.affine_law(&part, scale, Total::ZERO)?)?;
            law = law.trimmed(self.ctx)?;
        }
        Ok(law)
    }

    /// The engine for a value that will be multiplied by `scale`.
    fn inside(self, scale: Total) -> Self {
        self.with_reach((self.reach as f64 / scale.to_f64().abs()).ceil() as u64)
    }
}

/// Too long to list, and not a die that the kernels for sums know.
pub(super) fn is_opaque(value: &Value) -> bool {
    const LONGEST_DIE: f64 = 1e6;
    value.is_finite() && value.uniform().is_none() && value.rows() > LONGEST_DIE
}

/// Opens up all the nested sums.
pub(super) fn leaves_of(value: &Value) -> Result<(Vec<Addend>, Total)> {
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
pub(super) fn rows_of_copies(count: u64, value: &Value) -> f64 {
    let (count, rows) = (count as f64, value.rows());
    let grid = value.range().ends().zip(value.unit()).map(|((low, high), unit)| {
        count * high.checked_sub(low).map_or(f64::INFINITY, Total::to_f64) * unit as f64 + 1.0
    });
    let multisets =
        if count == 1.0 { rows } else { rows.powf(count).min((count + 1.0).powf(rows - 1.0)) };
    grid.map_or(multisets, |grid| grid.min(multisets))
}
