//! Taking a quantity apart: into stretches of totals, or into single totals.

use super::listing::Leftover;
use super::{
    Cut, Engine, Form, Interval, Outline, Part, Quantity, Range, Tail, chance, list, node,
};
use crate::context::Cost;
use crate::error::{Error, Result};
use crate::number::{Mass, Total};

/// Each possible total as a fixed quantity, and each leftover as an unknown one.
pub(crate) fn into_totals(engine: Engine, value: &Quantity) -> Result<Vec<Part>> {
    if value.fixed().is_some() {
        return Ok(vec![(Mass::ONE, value.clone())]);
    }
    if let Some((low, high)) = value.uniform().filter(|_| value.is_narrow(engine)) {
        let each = Mass::of_words(1, high.abs_diff(low) + 1);
        engine.ctx.tick(20 * high.abs_diff(low))?;
        return Ok((low..=high).map(|face| (each.clone(), face.into())).collect());
    }
    let listing = list::of(engine.for_parts(), value)?;
    let (rows, words) = (listing.table.len() as f64, listing.table.words() as f64);
    engine.ctx.admit(Cost::new(rows * 500.0 * words, rows * (200.0 + 16.0 * words)))?;
    let mut points = Vec::with_capacity(listing.table.len());
    for (total, mass) in listing.rows() {
        engine.ctx.tick(mass.work())?;
        points.push((mass, Quantity::Fixed(total)));
    }
    with_unknowns(engine, points, &listing.leftovers, value)
}

fn with_unknowns(
    engine: Engine,
    mut parts: Vec<Part>,
    leftovers: &[Leftover],
    of: &Quantity,
) -> Result<Vec<Part>> {
    for Leftover { range, mass } in leftovers {
        let unknown = node::unknown(engine, range.within(of.range()), of.growth().given(mass))?;
        parts.push((mass.clone(), unknown));
    }
    Ok(parts)
}

/// Pieces that each lie between two of the rising `cuts`, apart from unknown ones.
pub(crate) fn at(engine: Engine, value: &Quantity, cuts: &[Cut]) -> Result<Vec<Part>> {
    engine.ctx.tick(20 * cuts.len() as u64)?;
    let inside = cuts.iter().copied().filter(|&cut| value.range().is_split_by(cut));
    let edges: Vec<_> = [Cut::Bottom].into_iter().chain(inside).chain([Cut::Top]).collect();
    if edges.len() == 2 {
        return Ok(vec![(Mass::ONE, value.clone())]);
    }
    let intervals = edges.windows(2).map(|pair| Interval { from: pair[0], to: pair[1] });
    let mut pieces = Vec::new();
    match value.form() {
        Some(&Form::Uniform(low, high)) => {
            for (first, last) in
                intervals.map(|interval| interval.shared_with(value.range().interval()).keys(1))
            {
                let (first, last) = (first.unwrap_or(low), last.unwrap_or(high));
                if first <= last {
                    let mass = Mass::ratio(last.abs_diff(first) + 1, high.abs_diff(low) + 1);
                    pieces.push((mass, node::fair_die(engine, first, last)?));
                }
            }
        }
        // A lone part may know less of its growth than the whole does.
        Some(Form::Mixture(parts))
            if !value.is_narrow(engine) && (parts.len() > 1 || !value.is_partial()) =>
        {
            for (share, part) in parts {
                let own = at(engine, part, cuts)?.into_iter();
                pieces.extend(own.map(|(mass, piece)| (mass.times(share), piece)));
            }
        }
        _ => {
            let lazy = !value.is_narrow(engine) && value.tail() != Tail::Vague;
            return match value.unit().filter(|_| lazy) {
                Some(unit) => lazy_slices(engine, value, unit, intervals),
                None => cut_rows(engine, value, intervals),
            };
        }
    }
    Ok(pieces)
}

fn cut_rows(
    engine: Engine,
    value: &Quantity,
    intervals: impl Iterator<Item = Interval>,
) -> Result<Vec<Part>> {
    let (listing, mut pieces) = (list::remembered(engine.for_parts(), value)?, Vec::new());
    for interval in intervals {
        if !listing.window(interval).is_empty() {
            let piece = node::listed(engine, listing.given(interval, engine.ctx)?)?;
            pieces.push((listing.listed_mass(interval, engine.ctx)?, piece));
        }
    }
    with_unknowns(engine, pieces, &listing.leftovers, value)
}

/// Pieces that are never listed unless a question needs it.
fn lazy_slices(
    engine: Engine,
    value: &Quantity,
    unit: i64,
    intervals: impl Iterator<Item = Interval> + Clone,
) -> Result<Vec<Part>> {
    let (whole, share) = match value.form() {
        Some(Form::Slice(whole, share)) => (whole, share),
        _ => (value, &Mass::ONE),
    };
    let total = |key: i64| Total::ratio(key.into(), unit.into()).ok_or_else(Error::overflow);
    let mut pieces = Vec::new();
    for interval in intervals.clone().map(|interval| interval.shared_with(value.range().interval()))
    {
        let odds = chance::across(engine.for_parts(), whole, interval)?;
        if !odds.slack.is_zero() {
            return cut_rows(engine, value, intervals);
        }
        if !odds.sure.is_zero() {
            let (low, high) = interval.keys(unit);
            let range =
                Range { low: low.map(total).transpose()?, high: high.map(total).transpose()? };
            let mut outline = Outline::of(range.within(value.range()), [whole]);
            (outline.tight, outline.rows) = (false, whole.rows());
            outline.growth = whole.growth().given(&odds.sure);
            if outline.range.ends().is_some() {
                outline.tail = Tail::None;
            }
            let mass = odds.sure.over(share);
            pieces.push((
                mass,
                node::of_form(engine, Form::Slice(whole.clone(), odds.sure), outline)?,
            ));
        }
    }
    Ok(pieces)
}
