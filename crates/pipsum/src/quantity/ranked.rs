//! The total of some ranks of sorted quantities.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::linear::rows_of_copies;
use super::{
    Addend, Cut, Engine, Form, Growth, Interval, Keys, Listing, Odds, Outline, Quantity, Range,
    Tail, chance, combine, linear, list, node,
};
use crate::context::Precision;
use crate::error::{Error, Result};
use crate::number::{Mass, Total};
use crate::pool::{Ranks, rank_sum, rank_sum_up_to};
use crate::table::Table;

type Items = [(u64, Quantity)];

/// Rolls each `(count, value)`, and adds the ranks, from the highest, whose multiplier is 1.
pub(crate) fn total_of(
    engine: Engine,
    mut items: Vec<(u64, Quantity)>,
    ranks: Ranks,
) -> Result<Quantity> {
    items.retain(|&(count, _)| count > 0);
    if ranks.counted() == 0 {
        return Ok(Quantity::ZERO);
    }
    if ranks.counted() == ranks.size() {
        let addend = |(count, value)| Addend { scale: Total::ONE, count, value };
        return linear::sum_of(engine, items.into_iter().map(addend), Total::ZERO);
    }
    let values = || items.iter().map(|(_, value)| value);
    let mut outline = Outline::of(range_of(&items, &ranks)?, values());
    if outline.tail == Tail::Falling {
        let negated = |(count, value)| Ok((count, linear::negated(engine, value)?));
        let items = items.into_iter().map(negated).collect::<Result<_>>()?;
        return linear::negated(engine, total_of(engine, items, ranks.reversed())?);
    }
    let all =
        |(count, value): &(u64, Quantity)| value.growth().times(Growth::at_most(*count as f64));
    outline.growth = items.iter().map(all).fold(Growth::at_most(0.0), Growth::plus);
    outline.rows = match &items[..] {
        [(_, only)] => rows_of_copies(ranks.counted(), only),
        _ => values().map(Quantity::rows).sum::<f64>().powf(ranks.counted() as f64),
    };
    let value = node::of_form(engine, Form::Ranked(items, ranks), outline)?;
    if value.tail() == Tail::Rising && value.range().high.is_some() {
        let listing = list::across(engine.for_parts(), &value, value.range().interval())?;
        return node::of_listing(engine, listing, value.range(), Growth::UNKNOWN);
    }
    Ok(value)
}

pub(super) fn list(engine: Engine, items: &Items, ranks: &Ranks, range: Range) -> Result<Listing> {
    let highest_start = items.iter().filter_map(|(_, value)| value.range().low).max();
    let list = |(_, value): &(u64, Quantity)| {
        let behind = highest_start.zip(value.range().low).and_then(|(a, b)| a.checked_sub(b));
        let behind = behind.map_or(0, |gap| gap.ceil() as u64).min(engine.reach.saturating_mul(8));
        list::of(engine.for_parts().with_reach(engine.reach.saturating_add(behind)), value)
    };
    let listings = items.iter().map(list).collect::<Result<Vec<_>>>()?;
    let leftovers = || listings.iter().flat_map(|listing| &listing.leftovers);
    let lowest = listings.iter().map(|listing| listing.range().low).min().flatten();
    let rising =
        leftovers().all(|leftover| leftover.range.low.is_some() && leftover.range.high.is_none());
    match leftovers().filter_map(|leftover| leftover.range.low).min().zip(lowest) {
        _ if leftovers().next().is_none() => {
            rank_listings(engine, items, &listings, ranks, Cut::Top)
        }
        Some((ceiling, lowest))
            if rising && listings.iter().all(|listing| listing.unit().is_some()) =>
        {
            saturated_listing(engine, items, &listings, ranks, [lowest, ceiling], range)
        }
        _ => listing_within_reach(engine, items, &listings, ranks, range),
    }
}

/// Lowers every die to at most `ceiling`. That changes no total below the least that can
/// include such a die, and moves no other total below it.
fn saturated_listing(
    engine: Engine,
    items: &Items,
    listings: &[Rc<Listing>],
    ranks: &Ranks,
    [lowest, ceiling]: [Total; 2],
    range: Range,
) -> Result<Listing> {
    let saturated =
        |listing: &Rc<Listing>| combine::saturated(engine, listing, ceiling).map(Rc::new);
    let listings = listings.iter().map(saturated).collect::<Result<Vec<_>>>()?;
    let others = Total::ratio((ranks.counted() - 1).into(), 1).and_then(|n| n.checked_mul(lowest));
    let first =
        others.and_then(|others| others.checked_add(ceiling)).ok_or_else(Error::overflow)?;
    let (clear, covered) =
        (Interval::up_to(Cut::below(first)), Interval::beyond(Cut::below(first)));
    let all = rank_listings(engine, items, &listings, ranks, clear.to)?;
    let mut listing = all.with_rows(all.window(clear));
    let rest = match listing.table.is_exact() {
        true => listing.listed_mass(Interval::ALL, engine.ctx)?.complement(),
        false => all.listed_mass(covered, engine.ctx)?,
    };
    let rest_range = Range::from(first).within(range);
    match rest_range.as_point().filter(|_| !rest.is_zero()) {
        Some(total) => combine::mix(
            engine,
            &[(Mass::ONE, Rc::new(listing)), (rest, Rc::new(Listing::certain(total)))],
        ),
        None => {
            listing.add_leftover(rest_range, rest);
            Ok(listing)
        }
    }
}

/// Ranks the outcomes in which every die is listed, and leaves the others as one leftover.
fn listing_within_reach(
    engine: Engine,
    items: &Items,
    listings: &[Rc<Listing>],
    ranks: &Ranks,
    range: Range,
) -> Result<Listing> {
    let (mut within, mut beyond, mut listed) = (Mass::ONE, Mass::ZERO, Vec::new());
    for ((count, _), listing) in items.iter().zip(listings) {
        if listing.table.is_empty() {
            return Ok(Listing::leftover(range));
        }
        let (never, ever) =
            listing.unlisted().never_and_ever(*count, engine.precision, engine.ctx)?;
        (beyond, within) = (beyond.plus(&ever.times(&within)), within.times(&never));
        listed.push(Rc::new(listing.with_rows(listing.table.normalized(engine.ctx)?)));
    }
    let ranked = Rc::new(rank_listings(engine, items, &listed, ranks, Cut::Top)?);
    combine::mix(engine, &[(within, ranked), (beyond, Rc::new(Listing::leftover(range)))])
}

/// For listings without leftovers. Rows past `last` may be merged or, if exact, left out.
fn rank_listings(
    engine: Engine,
    items: &Items,
    listings: &[Rc<Listing>],
    ranks: &Ranks,
    last: Cut,
) -> Result<Listing> {
    let listings: Vec<&Listing> = listings.iter().map(|listing| &**listing).collect();
    let (tables, keys) = Listing::aligned(&listings, engine.ctx)?;
    let (mut groups, mut places) = (Vec::<(u64, &Table)>::new(), FxHashMap::default());
    for ((count, _), table) in items.iter().zip(&tables) {
        let place = if items.len() > 1 { *places.entry(table).or_insert(groups.len()) } else { 0 };
        match groups.get_mut(place) {
            Some((known, _)) => *known += count,
            None => groups.push((*count, table)),
        }
    }
    let table = match &keys {
        Keys::Over(unit) if last != Cut::Top => {
            let last = Interval::up_to(last).keys(*unit).1;
            rank_sum_up_to(&groups, ranks.runs(), last, engine.precision, engine.ctx)?
        }
        Keys::Places(_) if ranks.counted() > 1 => {
            return Err(Error::limit("these fractions have no common denominator in 64 bits")
                .with_help("round the entries of the group, or keep only one"));
        }
        _ => rank_sum(&groups, ranks.runs(), engine.precision, engine.ctx)?,
    };
    Ok(Listing { table, keys, leftovers: Vec::new() })
}

/// The chance that the `r`-th best item lies in an interval, from three chances of each item and no
/// table. Score the items 0 short of the interval, `r + 1` in it and `r + 2` past it: the best `r`
/// then total `r (r + 1)` or more if all reach it, and `r (r + 2)` if all pass it.
pub(super) fn single_rank_odds(
    engine: Engine,
    items: &Items,
    ranks: &Ranks,
    interval: Interval,
) -> Result<Option<Odds>> {
    /// Each step multiplies long counts, so more of them cost as much as a table.
    const MOST_STEPS: f64 = 2e3;
    let rank = ranks.deciding().min(ranks.reversed().deciding());
    if ranks.counted() != 1 || ranks.size() as f64 * (rank as f64).powi(2) > MOST_STEPS {
        return Ok(None);
    }
    let (ctx, r) = (engine.ctx, rank as i64);
    let scores = if rank == ranks.deciding() { [0, r + 1, r + 2] } else { [r + 2, r + 1, 0] };
    let (mut tables, mut known, mut slack) = (Vec::new(), Mass::ONE, Mass::ZERO);
    for (count, value) in items {
        let [a, b, c] = [Interval::up_to(interval.from), interval, Interval::beyond(interval.to)]
            .map(|interval| chance::of_interval(engine, value, interval));
        let odds = [a?, b?, c?];
        let doubt = Mass::total(odds.iter().map(|odds| &odds.slack));
        if !doubt.is_zero() {
            let sure = Mass::total(odds.iter().map(|odds| &odds.sure));
            known = known.times(&sure.power(*count, engine.precision, ctx)?);
            slack = slack.plus(&doubt.times(&Mass::ratio(*count, 1u8)));
        }
        let rows = [0, 1, 2].map(|side| (scores[side], &odds[side].sure));
        tables.push(Table::of_masses(&rows, ctx)?.normalized(ctx)?);
    }
    let groups: Vec<_> = items.iter().map(|item| item.0).zip(&tables).collect();
    let best = rank_sum(&groups, Ranks::keeping(0, rank, rank).runs(), Precision::Exact, ctx)?;
    let inside = best.chance_between(Some(r * (r + 1)), Some(r * (r + 2) - 1), ctx)?;
    Ok(Some(Odds { sure: known.times(&inside.into()), slack }))
}

/// Every rank is at its lowest when every item is, and likewise at its highest.
fn range_of(items: &Items, ranks: &Ranks) -> Result<Range> {
    let extreme = |end: fn(Interval) -> Cut| {
        let mut ends: Vec<_> =
            items.iter().map(|(n, item)| (end(item.range().interval()), *n)).collect();
        ends.sort_by(|a, b| b.cmp(a));
        let (mut sum, mut placed) = (Total::ZERO, 0);
        for (end, count) in ends {
            let kept = ranks.sum_of_best(placed + count) - ranks.sum_of_best(placed);
            placed += count;
            if kept > 0 {
                let Some(end) = end.total() else { return Ok(None) };
                let part = Total::ratio(kept, 1).and_then(|kept| kept.checked_mul(end));
                sum = part.and_then(|part| sum.checked_add(part)).ok_or_else(Error::overflow)?;
            }
        }
        Ok::<_, Error>(Some(sum))
    };
    Ok(Range { low: extreme(|interval| interval.from)?, high: extreme(|interval| interval.to)? })
}
