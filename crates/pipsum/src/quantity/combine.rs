//! Listings made from other listings.

use std::rc::Rc;

use super::listing::Leftover;
use super::{Cut, Engine, Interval, Keys, Listing, Range, common_unit, fractions};
use crate::context::{Cost, Occasion};
use crate::error::{Error, Result};
use crate::model::Operator;
use crate::number::{FloatSum, Mass, Proportions, Total, by_squaring};
use crate::table::Table;

/// Of going through every pair of rows: a hash lookup for each, and a product of counts.
fn cost_of_pairs(a: &Listing, b: &Listing, exact: bool) -> Cost {
    let each = if exact { 40 + a.table.words() * b.table.words() } else { 26 };
    Cost::new(a.table.len() as f64 * b.table.len() as f64 * each as f64, 0.0)
}

/// Of scaling so many rows by their shares, which together take so many words.
fn cost_of_mixing(rows: f64, words: f64, exact: bool) -> Cost {
    Cost::new(rows * if exact { 40.0 + words * words / 4.0 } else { 20.0 }, 0.0)
}

/// The two tables, in floats if counts would take too long.
fn affordable(
    engine: Engine,
    tables: [&Table; 2],
    cost: impl Fn(bool) -> Cost,
) -> Result<[Table; 2]> {
    let [a, b] = tables;
    let exact = a.is_exact() && b.is_exact();
    if !exact
        || engine.precision.keeps_exact(Occasion::Once, || cost(true), || cost(false), engine.ctx)
    {
        return Ok([a.clone(), b.clone()]);
    }
    Ok([a.to_float(engine.ctx)?, b.to_float(engine.ctx)?])
}

/// `scale * total + offset`, with a scale other than zero.
pub(super) fn affine(
    engine: Engine,
    listing: &Listing,
    scale: Total,
    offset: Total,
) -> Result<Listing> {
    let image = |range: Range| range.scaled(scale)?.plus(Range::point(offset));
    let regridded = || {
        let own = listing.unit()?.checked_mul(scale.denominator())?;
        let unit = common_unit(Some(own), Some(offset.denominator()))?;
        let factor = i128::from(scale.numerator()) * i128::from(unit / own);
        let shift = i128::from(offset.numerator()) * i128::from(unit / offset.denominator());
        Some(Listing::over(listing.table.affine(factor, shift).ok()?, unit))
    };
    let Some(mut result) = regridded() else {
        let point = |total| image(Range::point(total))?.low.ok_or_else(Error::overflow);
        return map(engine, listing, point, |range| image(range).unwrap_or(Range::ALL));
    };
    for Leftover { range, mass } in &listing.leftovers {
        result.add_leftover(image(*range).unwrap_or(Range::ALL), mass.clone());
    }
    Ok(result)
}

/// `image` says where `function` takes a range.
pub(super) fn map(
    engine: Engine,
    listing: &Listing,
    function: impl Fn(Total) -> Result<Total>,
    image: impl Fn(Range) -> Range,
) -> Result<Listing> {
    let rows = fractions::keyed(engine.ctx, |key| {
        listing.table.map(engine.ctx, |old| key(function(listing.keys.total(old))?))
    })?;
    with_leftovers(
        engine,
        rows,
        listing.leftovers.iter().map(|leftover| (image(leftover.range), leftover.mass.clone())),
    )
}

/// Lowers every total to at most `ceiling`, which no leftover may start below.
pub(super) fn saturated(engine: Engine, listing: &Listing, ceiling: Total) -> Result<Listing> {
    map(engine.for_parts(), listing, |total| Ok(total.min(ceiling)), |_| Range::point(ceiling))
}

/// Adds leftovers to a listing. Those that have shrunk to one total become rows.
fn with_leftovers(
    engine: Engine,
    mut listing: Listing,
    leftovers: impl Iterator<Item = (Range, Mass)>,
) -> Result<Listing> {
    let mut points = Vec::new();
    for (range, mass) in leftovers {
        engine.ctx.tick(2 * mass.work())?;
        match range.as_point() {
            Some(total) => points.push((mass, total)),
            None => listing.add_leftover(range, mass),
        }
    }
    if points.is_empty() {
        return Ok(listing);
    }
    let points: Vec<_> = points.iter().map(|(mass, total)| (mass, *total)).collect();
    let points = Listing::of_rows(&points, engine.ctx)?;
    mix(engine, &[(Mass::ONE, Rc::new(listing)), (Mass::ONE, Rc::new(points))])
}

/// The listing of `function` on independent totals; `image` says where it takes two ranges.
pub(super) fn combine(
    engine: Engine,
    [a, b]: [&Listing; 2],
    function: impl Fn(Total, Total) -> Result<Total>,
    image: impl Fn(Range, Range) -> Range,
) -> Result<Listing> {
    let cost = |exact| cost_of_pairs(a, b, exact);
    let [left, right] = affordable(engine, [&a.table, &b.table], cost)?;
    engine.ctx.admit(cost(left.is_exact() && right.is_exact()))?;
    let rows = fractions::keyed(engine.ctx, |key| {
        left.combine(&right, engine.ctx, |x, y| key(function(a.keys.total(x), b.keys.total(y))?))
    })?;
    if a.leftovers.is_empty() && b.leftovers.is_empty() {
        return Ok(rows);
    }
    let (a, b) = (&Listing { table: left, ..a.clone() }, &Listing { table: right, ..b.clone() });
    let image = &image;
    let as_leftovers = |(total, mass)| Leftover { range: Range::point(total), mass };
    let pair = move |x: &Leftover, y: &Leftover| (image(x.range, y.range), x.mass.times(&y.mass));
    let of_a = a.leftovers.iter().flat_map(|x| {
        b.rows().map(as_leftovers).chain(b.leftovers.iter().cloned()).map(move |y| pair(x, &y))
    });
    let of_b =
        b.leftovers.iter().flat_map(|y| a.rows().map(as_leftovers).map(move |x| pair(&x, y)));
    with_leftovers(engine, rows, of_a.chain(of_b))
}

/// The listing of the product of independent totals.
pub(super) fn multiply(engine: Engine, a: &Listing, b: &Listing) -> Result<Listing> {
    if !a.leftovers.is_empty() || !b.leftovers.is_empty() {
        let image = |x, y| super::arithmetic::image(Operator::Multiply, x, y);
        return combine(engine, [a, b], |x, y| Operator::Multiply.apply(x, y), image);
    }
    let [left, right] =
        affordable(engine, [&a.table, &b.table], |exact| cost_of_pairs(a, b, exact))?;
    let keys_fit =
        left.largest().checked_mul(right.largest()).is_some_and(|key| key <= i64::MAX as u64);
    match a.unit().zip(b.unit()).and_then(|(a, b)| a.checked_mul(b)) {
        Some(unit) if keys_fit || unit == 1 => {
            Ok(Listing::over(left.product(&right, engine.ctx)?, unit))
        }
        _ => fractions::product(&a.with_rows(left), &b.with_rows(right), engine.ctx),
    }
}

/// The product of positive totals whose leftovers lie above their rows. Only the pairs below the
/// least product with a leftover are multiplied, which is a small share of them.
pub(super) fn rising_product(engine: Engine, a: &Listing, b: &Listing) -> Result<Listing> {
    let with_leftovers = |endless: &Listing, other: &Listing| {
        let leftovers =
            endless.leftovers.iter().map(|leftover| leftover.range.times(other.range()));
        leftovers.collect::<Result<Vec<_>>>()
    };
    let lows =
        [with_leftovers(a, b)?, with_leftovers(b, a)?].concat().into_iter().map(|range| range.low);
    let first = lows.min().flatten().unwrap_or(i64::MAX.into());
    // The least that mixing the parts can cost, so that no fraction is reduced only to be rounded.
    let rows = a.table.len().max(b.table.len()) as f64;
    let words = (a.table.words() + b.table.words()) as f64;
    let [left, right] =
        affordable(engine, [&a.table, &b.table], |exact| cost_of_mixing(rows, words, exact))?;
    let (a, b) = (&Listing { table: left, ..a.clone() }, &Listing { table: right, ..b.clone() });
    let (mut parts, mut rest) = (Vec::new(), FloatSum::default());
    // As the factor rises the cut falls, so the chance past it is a running sum. Counts need no such
    // sum, since their complement loses nothing.
    let in_floats = b.with_rows(b.table.to_float(engine.ctx)?);
    let (mut last_cut, mut past) = (Cut::Top, FloatSum::default());
    rest.add(a.unlisted().to_float());
    past.add(b.unlisted().to_float());
    for (factor, mass) in a.rows() {
        engine.ctx.tick(2 * mass.work())?;
        let cut = Cut::below(first.checked_div(factor).ok_or_else(Error::overflow)?);
        let to = std::mem::replace(&mut last_cut, cut);
        past.add(in_floats.listed_mass(Interval { from: cut, to }, engine.ctx)?.to_float());
        rest.add(mass.to_float() * past.value());
        let near = b.with_rows(b.window(Interval::up_to(cut)));
        parts.push((mass, Rc::new(affine(engine, &near, factor, Total::ZERO)?)));
    }
    let mut product = mix(engine, &parts)?;
    let rest = match product.table.is_exact() {
        true => product.listed_mass(Interval::ALL, engine.ctx)?.complement(),
        false => Mass::Float(rest.value()),
    };
    product.add_leftover(Range::from(first), rest);
    Ok(product)
}

/// The listing of the sum of independent totals.
pub(super) fn add(engine: Engine, a: &Listing, b: &Listing) -> Result<Listing> {
    let image = |x: Range, y: Range| x.plus(y).unwrap_or(Range::ALL);
    let on_grid = || {
        let unit = common_unit(a.unit(), b.unit())?;
        let (left, right) = (a.table_over(unit)?, b.table_over(unit)?);
        let ends = left.range().zip(right.range());
        let fits = |x: i64, y| x.checked_add(y).is_some();
        ends.is_none_or(|(x, y)| fits(x.0, y.0) && fits(x.1, y.1)).then_some((left, right, unit))
    };
    let Some((left, right, unit)) = on_grid() else {
        let add = |x: Total, y| x.checked_add(y).ok_or_else(Error::overflow);
        return combine(engine, [a, b], add, image);
    };
    let [left, right] = affordable(engine, [&left, &right], |exact| left.add_cost(&right, exact))?;
    let mut sum = Listing::over(left.add(&right, engine.ctx)?, unit);
    for (endless, other) in [(a, b), (b, a)] {
        if let Some(listed) = other.listed_range().filter(|_| !endless.leftovers.is_empty()) {
            let rows = other.listed_mass(Interval::ALL, engine.ctx)?;
            for Leftover { range, mass } in &endless.leftovers {
                sum.add_leftover(image(*range, listed), mass.times(&rows));
            }
        }
    }
    for (x, y) in a.leftovers.iter().flat_map(|x| b.leftovers.iter().map(move |y| (x, y))) {
        sum.add_leftover(image(x.range, y.range), x.mass.times(&y.mass));
    }
    Ok(sum)
}

/// The sum of `count` rolls, at least one, by repeated doubling.
pub(super) fn repeat(engine: Engine, listing: &Listing, count: u64) -> Result<Listing> {
    by_squaring(listing, count, |a, b| add(engine, a, b)?.trimmed(engine))
}

/// Each listing times its chance, all added up.
pub(super) fn mix(engine: Engine, parts: &[(Mass, Rc<Listing>)]) -> Result<Listing> {
    let listings: Vec<&Listing> = parts.iter().map(|(_, listing)| &**listing).collect();
    let (tables, keys): (_, Keys) = Listing::aligned(&listings, engine.ctx)?;
    let rows: f64 = tables.iter().map(|table| table.len() as f64).sum();
    let widest = parts.iter().map(|(mass, listing)| mass.words() + listing.table.words()).max();
    let words = widest.unwrap_or(1) as f64;
    let costs = [true, false].map(|exact| cost_of_mixing(rows, words, exact));
    let (precision, ctx) = (engine.precision.for_parts(), engine.ctx);
    let exact = tables.iter().all(Table::is_exact)
        && precision.keeps_exact(Occasion::Once, || costs[0], || costs[1], ctx);
    let masses = parts.iter().map(|(mass, _)| mass);
    let weights = match exact {
        true => Mass::proportions(masses, engine.ctx)?,
        false => Proportions::Floats(masses.map(Mass::to_float).collect()),
    };
    let mut mixed =
        Listing { table: Table::mix(weights, &tables, ctx)?, keys, leftovers: Vec::new() };
    for (share, listing) in parts {
        for Leftover { range, mass } in &listing.leftovers {
            mixed.add_leftover(*range, mass.times(share));
        }
    }
    Ok(mixed)
}
