//! Quantities that are worked out elsewhere, once a question asks, and the steps of that work which
//! need the inside of a listing.

use std::fmt::Debug;
use std::rc::Rc;

use super::{
    Engine, Form, Growth, Interval, Listing, Moments, Outline, Quantity, Range, Tail, combine,
    common_unit, fractions, list, node,
};
use crate::error::Result;
use crate::number::{Float, Mass, Total};
use crate::table::Table;

pub(crate) trait Lazy: Debug {
    fn list(&self, engine: Engine) -> Result<Listing>;
    /// `None` where they diverge, or can only be bounded.
    fn moments(&self, engine: Engine) -> Result<Option<Moments>>;
    /// The one most likely total, if that is certain before the leftovers have become small.
    fn mode(&self, engine: Engine) -> Result<Option<Total>>;
}

/// What is known at once of a total that is made of any number of rolls of some parts.
pub(crate) struct Sketch {
    /// Holds every total, and reaches as far as the ranges of the parts allow.
    pub(crate) range: Range,
    /// A missing end of the range may only mean that none was found.
    pub(crate) is_guess: bool,
    pub(crate) unit: Option<i64>,
    pub(crate) tail: Tail,
    /// Of a number of rolls whose sizes add up to at least the size of the total.
    pub(crate) rolls: Growth,
    pub(crate) seconds_to_bulk: f64,
}

pub(crate) fn quantity(
    engine: Engine,
    lazy: Rc<dyn Lazy>,
    sketch: Sketch,
    parts: &[Quantity],
) -> Result<Quantity> {
    let mut outline = Outline::of(sketch.range, parts);
    let largest = parts.iter().map(Quantity::growth).fold(Growth::at_most(0.0), Growth::either);
    (outline.unit, outline.tail) = (sketch.unit, sketch.tail);
    outline.growth = sketch.rolls.times(largest);
    outline.seconds_to_bulk += sketch.seconds_to_bulk;
    outline.tight &= !sketch.is_guess;
    outline.partial |= sketch.is_guess;
    node::of_form(engine, Form::Lazy(lazy), outline)
}

/// A number whose product with any total of any part is whole.
pub(crate) fn unit_of(parts: &[Quantity]) -> Option<i64> {
    parts.iter().map(Quantity::unit).fold(Some(1), common_unit)
}

/// Rows in steps of `1 / unit`, and the chance of all else.
pub(crate) fn listing(table: Table, unit: i64, rest: Range, mass: Mass) -> Listing {
    let mut listing = Listing::over(table, unit);
    listing.add_leftover(rest, mass);
    listing
}

/// The listing of a total of which only the range is known.
pub(crate) fn unlisted(range: Range) -> Listing {
    range.as_point().map_or_else(|| Listing::leftover(range), Listing::certain)
}

/// `scale` times a total, plus a roll of `addend`. The scale is not zero.
pub(crate) fn scaled_plus(
    engine: Engine,
    listing: &Listing,
    scale: Total,
    addend: &Quantity,
) -> Result<Listing> {
    // An end that does not fit would be dropped, and its leftover would then cover every row.
    for leftover in &listing.leftovers {
        leftover.range.scaled(scale)?.plus(addend.range())?;
    }
    let scaled = combine::affine(engine, listing, scale, addend.fixed().unwrap_or(Total::ZERO))?;
    match addend.fixed() {
        Some(_) => Ok(scaled),
        None => combine::add(engine, &scaled, &*list::remembered(engine, addend)?),
    }
}

/// Each listing times its chance, all added up.
pub(crate) fn mixed(engine: Engine, parts: &[(Mass, Rc<Listing>)]) -> Result<Listing> {
    combine::mix(engine, parts)
}

/// The rows of `calculate` on a row from each listing; `None` if it gives that for any. Cases below
/// the `rarest` chance are left out, and their chance in all comes beside the rows.
pub(crate) fn calculated(
    engine: Engine,
    listings: &[Rc<Listing>],
    rarest: Float,
    calculate: &mut dyn FnMut(&[Total]) -> Result<Option<Total>>,
) -> Result<Option<(Listing, Float)>> {
    let tables: Vec<_> = listings.iter().map(|listing| &listing.table).collect();
    let (mut totals, mut left_out) = (vec![Total::ZERO; tables.len()], Some(Float::default()));
    let listing = fractions::keyed(engine.ctx, |key| {
        if tables.iter().any(|table| table.is_empty()) {
            return Ok(Table::empty());
        }
        let rows = Table::combine_all(&tables, rarest, engine.ctx, &mut |keys| {
            for ((total, listing), &key) in totals.iter_mut().zip(listings).zip(keys) {
                *total = listing.keys.total(key);
            }
            calculate(&totals)?.map(&mut *key).transpose()
        })?;
        left_out = rows.as_ref().map(|rows| rows.1);
        Ok(rows.map_or_else(Table::empty, |rows| rows.0))
    })?;
    Ok(left_out.map(|left_out| (listing, left_out)))
}

/// The total, given that it is one of the rows, of which there must be some.
pub(crate) fn given_listed(engine: Engine, listing: &Listing) -> Result<Quantity> {
    node::listed(engine, listing.given(Interval::ALL, engine.ctx)?)
}
