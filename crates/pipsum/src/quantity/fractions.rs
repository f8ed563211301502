//! Rows whose totals are fractions that may have no common denominator.

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::{Form, Keys, Listing, Quantity, common_unit};
use crate::context::{Context, Cost};
use crate::error::{Error, Result};
use crate::number::{Float, Total, WORD_BITS, Weight};
use crate::table::Table;

/// Nanoseconds to reduce one fraction and sort it among many.
const SORTING_COST: u64 = 150;

/// Has `build` make a table, given a function from totals to keys. It is run a second time if some
/// total turns out not to be whole.
pub(super) fn keyed(
    ctx: &Context,
    mut build: impl FnMut(&mut dyn FnMut(Total) -> Result<i64>) -> Result<Table>,
) -> Result<Listing> {
    let mut fractional = false;
    let whole = build(&mut |total| {
        fractional = total.denominator() != 1;
        total.to_i64().ok_or_else(Error::overflow)
    });
    if !fractional {
        return whole.map(Listing::from);
    }
    // The totals are numbered as they come up, and then by size.
    let (mut numbers, mut memory) = (FxHashMap::<Total, i64>::default(), ctx.reserve(0)?);
    let table = build(&mut |total| {
        let next = numbers.len() as i64;
        let number = *numbers.entry(total).or_insert(next);
        memory.grow(if number == next { 128 } else { 0 }).map(|()| number)
    })?;
    ctx.tick(SORTING_COST * numbers.len() as u64)?;
    let (mut places, mut sorted) = (vec![0; numbers.len()], Vec::from_iter(numbers));
    sorted.sort_unstable();
    sorted.iter().zip(0..).for_each(|(&(_, number), place)| places[number as usize] = place);
    let table = table.map(ctx, |number| Ok(places[number as usize]))?;
    placed(table, sorted.into_iter().map(|(total, _)| total).collect(), ctx)
}

/// The listing of a table whose keys are places in the rising `totals`.
fn placed(table: Table, totals: Vec<Total>, ctx: &Context) -> Result<Listing> {
    let unit =
        totals.iter().try_fold(1, |unit, it| common_unit(Some(unit), Some(it.denominator())));
    let over = |unit: i64| {
        let key = |total: &Total| total.numerator().checked_mul(unit / total.denominator());
        totals.iter().map(key).collect::<Option<Vec<_>>>()
    };
    Ok(match unit.and_then(over).zip(unit) {
        Some((keys, unit)) => {
            Listing::over(table.map(ctx, |place| Ok(keys[place as usize]))?, unit)
        }
        None => Listing { table, keys: Keys::Places(totals.into()), leftovers: Vec::new() },
    })
}

/// The rows of a product. Most pairs give a total of their own, so they are sorted, not looked up.
pub(super) fn product(a: &Listing, b: &Listing, ctx: &Context) -> Result<Listing> {
    match a.table.bits() + b.table.bits() {
        ..=WORD_BITS => product_as::<u128>(a, b, ctx),
        f64::INFINITY => product_as::<Float>(a, b, ctx),
        _ => product_as::<UBig>(a, b, ctx),
    }
}

fn product_as<W: Weight>(a: &Listing, b: &Listing, ctx: &Context) -> Result<Listing> {
    let count = (a.table.len() as u64).saturating_mul(b.table.len() as u64);
    let (each, row_bytes) = (
        SORTING_COST + a.table.words() * b.table.words(),
        48 + 16 * (a.table.words() + b.table.words()),
    );
    ctx.admit(Cost::new(count as f64 * each as f64, count as f64 * (24 + row_bytes) as f64))?;
    let rows_of = |listing: &Listing| {
        let rows =
            listing.table.rows::<W>()?.map(|(key, weight)| (listing.keys.total(key), weight));
        Ok::<Vec<_>, Error>(rows.collect())
    };
    let (left, right, mut meter) = (rows_of(a)?, rows_of(b)?, ctx.meter());
    let (mut pairs, mut memory) = ctx.allocate::<(Total, u32, u32)>(count)?;
    for ((x, _), i) in left.iter().zip(0..) {
        for ((y, _), j) in right.iter().zip(0..) {
            meter.tick(each)?;
            pairs.push((x.checked_mul(*y).ok_or_else(Error::overflow)?, i, j));
        }
    }
    pairs.sort_unstable_by_key(|pair| pair.0);
    memory.grow(count * row_bytes)?;
    let (mut totals, mut rows) = (Vec::new(), Vec::new());
    for equal in pairs.chunk_by(|x, y| x.0 == y.0) {
        let mut sum = W::Running::default();
        for &(_, i, j) in equal {
            W::accumulate(&mut sum, &left[i as usize].1.times(&right[j as usize].1));
        }
        rows.push((totals.len() as i64, W::settle(sum)));
        totals.push(equal[0].0);
    }
    drop((pairs, memory));
    placed(
        Table::from_rows(rows, a.table.whole::<W>()?.times(&b.table.whole()?), ctx)?,
        totals,
        ctx,
    )
}

/// A bound on the numerator and the denominator of every total; infinite where none is at hand.
pub(super) fn height(quantity: &Quantity) -> f64 {
    let of_total = |total: &Total| (total.numerator() as f64).abs().max(total.denominator() as f64);
    match (quantity.unit(), quantity.form()) {
        (Some(unit), _) => quantity.range().size().max(1.0) * unit as f64,
        (_, Some(Form::Listed(listing))) if listing.leftovers.is_empty() => match &listing.keys {
            Keys::Places(totals) => totals.iter().map(of_total).fold(1.0, f64::max),
            Keys::Over(_) => f64::INFINITY,
        },
        _ => f64::INFINITY,
    }
}
