//! Records: making them, reading a field, and adding many.

use std::collections::BTreeMap;

use super::counted::{self, CountedRecord};
use super::{Ask, Solver, Spread, evaluate, pools, spread};
use crate::error::Result;
use crate::model::{Datum, Expr, FieldId};
use crate::number::{Mass, Total};
use crate::quantity::{Addend, Quantity, compound, linear};

#[inline(never)]
pub(super) fn record(solver: &mut Solver, fields: &[(FieldId, Expr)]) -> Result<Spread> {
    let values = fields.iter().map(|(_, value)| evaluate::value(solver, value, Ask::TOTAL));
    let mut values = values.collect::<Result<Vec<_>>>()?;
    let is_endless = |it: &Spread| matches!(it, Spread::Rolled(roll) if !roll.is_finite());
    let count = match Vec::from_iter((0..values.len()).filter(|&it| is_endless(&values[it])))[..] {
        [only] => Some((fields[only].0, std::mem::replace(&mut values[only], Spread::ZERO))),
        _ => None,
    };
    let records = spread::each_combination_within(solver, &values, &mut |_, data| {
        Datum::record(fields.iter().map(|field| field.0).zip(data.iter().cloned()))
            .map(Spread::Sure)
    })?;
    match count {
        Some((field, count)) => counted::with_count(solver, records, field, count.number()?),
        None => Ok(records),
    }
}

#[inline(never)]
pub(super) fn tuple(solver: &mut Solver, items: &[(bool, Expr)]) -> Result<Spread> {
    let values = items.iter().map(|(pool, item)| evaluate::value(solver, item, Ask::inner(*pool)));
    let values = values.collect::<Result<Vec<_>>>()?;
    spread::each_combination_within(solver, &values, &mut |_, data| {
        Ok(Spread::Sure(Datum::List(data.into())))
    })
}

#[inline(never)]
pub(super) fn field(solver: &mut Solver, inner: &Expr, field: FieldId) -> Result<Spread> {
    let holder = pools::operand(solver, inner)?;
    field_of(solver, &holder, field)
}

pub(super) fn field_of(solver: &mut Solver, holder: &Spread, field: FieldId) -> Result<Spread> {
    if let Some(records) = holder.counted() {
        let own = |(mass, it): &(Mass, CountedRecord)| {
            Ok((mass.clone(), it.field(field, solver.engine)?))
        };
        return spread::mix(solver, records.iter().map(own).collect::<Result<_>>()?);
    }
    spread::each_part(solver, holder, &mut |solver, part| match part {
        Spread::Pool(view) => pools::field_of(solver, view, field),
        Spread::Sure(datum) => Ok(Spread::Sure(datum.field(field)?)),
        _ => spread::each_combination_within(solver, std::slice::from_ref(part), &mut |_, data| {
            Ok(Spread::Sure(data[0].field(field)?))
        }),
    })
}

/// The fields of a record that holds only whole numbers.
fn whole_fields(part: &Spread) -> Option<Vec<(FieldId, i64)>> {
    match part {
        Spread::Sure(Datum::Record(fields)) => fields
            .iter()
            .map(|(field, datum)| Some((*field, datum.as_number()?.to_i64()?)))
            .collect(),
        Spread::Sure(Datum::Number(Total::ZERO)) => Some(Vec::new()),
        _ => None,
    }
}

/// Adds up `|count|` separate rolls of each term, with the sign of `count`.
///
/// Each record becomes one number, with a digit for each field in a radix that no sum can pass, so
/// that the kernels for sums of dice do the work. `None` if the terms do not suit that.
pub(super) fn packed_sum(solver: &mut Solver, terms: &[(i64, Spread)]) -> Result<Option<Spread>> {
    let rolls = terms
        .iter()
        .filter(|(_, term)| matches!(term, Spread::Mixed(_)))
        .map(|term| term.0.unsigned_abs());
    if !solver.engine.tuning.pack_records || rolls.fold(0, u64::saturating_add) < 2 {
        return Ok(None);
    }
    let fields =
        terms.iter().map(|(_, term)| term.parts().map(whole_fields).collect::<Option<Vec<_>>>());
    let Some(fields) = fields.collect::<Option<Vec<_>>>() else { return Ok(None) };
    let Some(digits) = digits(terms, &fields) else { return Ok(None) };

    let mut addends = Vec::new();
    for ((count, term), records) in terms.iter().zip(&fields) {
        solver.meter.tick(200 * records.len() as u64)?;
        let packed = |record: &Vec<(FieldId, i64)>| {
            Quantity::from(
                record.iter().map(|(field, value)| value * digits[field].place).sum::<i64>(),
            )
        };
        let parts = term.weighted().map(|(mass, _)| mass.clone()).zip(records.iter().map(packed));
        let value = compound::mixture(solver.engine, parts.collect())?;
        addends.push(Addend { scale: count.signum().into(), count: count.unsigned_abs(), value });
    }
    let lowest: i64 = digits.values().map(|digit| digit.low * digit.place).sum();
    let sum = linear::sum_of(solver.engine, addends, (-lowest).into())?;
    let unpacked = spread::each_outcome(solver, &sum.into(), &mut |_, packed| {
        let packed = packed.number()?.floor();
        let value =
            |digit: &Digit| Datum::Number((packed / digit.place % digit.radix + digit.low).into());
        Ok(Spread::Sure(Datum::record(digits.iter().map(|(field, digit)| (*field, value(digit))))?))
    });
    unpacked.map(Some)
}

/// A field's share of a packed record: it runs from `low` over `radix` values, worth `place` each.
struct Digit {
    low: i64,
    radix: i64,
    place: i64,
}

/// Each range takes in 0, so that every packed number is smaller than the product of the radices.
fn digits(
    terms: &[(i64, Spread)],
    fields: &[Vec<Vec<(FieldId, i64)>>],
) -> Option<BTreeMap<FieldId, Digit>> {
    let mut ranges = BTreeMap::<FieldId, (i64, i64)>::new();
    for ((count, _), records) in terms.iter().zip(fields) {
        let mut own = BTreeMap::<FieldId, (i64, i64)>::new();
        for &(field, value) in records.iter().flatten() {
            let (value, range) = (value.checked_mul(*count)?, own.entry(field).or_default());
            *range = (range.0.min(value), range.1.max(value));
        }
        for (field, (low, high)) in own {
            let range = ranges.entry(field).or_default();
            *range = (range.0.checked_add(low)?, range.1.checked_add(high)?);
        }
    }
    let mut next = 1i64;
    let digit = |(field, (low, high)): (FieldId, (i64, i64))| {
        let (radix, place) = (high.checked_sub(low)?.checked_add(1)?, next);
        next = place.checked_mul(radix).filter(|&next| next < i64::MAX / 4)?;
        Some((field, Digit { low, radix, place }))
    };
    ranges.into_iter().map(digit).collect()
}
