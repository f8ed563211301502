//! Listing a quantity.

use std::rc::Rc;

use dashu_int::UBig;

use super::{
    Chain, ChainLength, Engine, Form, Interval, Listing, Part, Quantity, Range, Tail, combine,
    compound, counted, cut, linear, node, ranked,
};
use crate::context::{Cost, Precision};
use crate::error::{Error, Result};
use crate::model::Faces;
use crate::number::{Float, Mass, Proportions, Total, Weight};
use crate::pool::{Cards, Chains, Ranks, draw};
use crate::remedy::Remedy;
use crate::table::Table;

/// How often the reach is doubled for a quantity whose totals grow more slowly than its dice.
const MOST_DOUBLINGS: u32 = 6;

/// So few parts of a mixture are each left to choose between counts and floats.
const FEW_PARTS: usize = 4;

/// A bound on the rows of a part can be far too high, so one past this counts as this.
const MOST_TRUSTED_ROWS: f64 = 1e6;

/// Parts that share their dice may spend only a nanosecond on this many of their rows.
const SHARED_WORK: f64 = 4.0;

/// The parts of a mixture are added up once they hold this much, and far more than the sum so far.
const BATCH_BYTES: u64 = 1 << 20;

impl Engine<'_> {
    fn last_cut(self) -> super::Cut {
        super::Cut::above(i64::try_from(self.reach).unwrap_or(i64::MAX).into())
    }
}

/// The rows of a quantity, and leftovers for what lies beyond the reach.
pub(crate) fn of(engine: Engine, value: &Quantity) -> Result<Rc<Listing>> {
    cached(engine, value, value.is_shared())
}

/// For a listing that will be wanted again.
pub(crate) fn remembered(engine: Engine, value: &Quantity) -> Result<Rc<Listing>> {
    cached(engine, value, true)
}

/// The listing, if it has been listed far enough already, and in counts if they are required.
pub(crate) fn if_known(engine: Engine, value: &Quantity) -> Option<Rc<Listing>> {
    let Quantity::Rolled(node) = value else { return None };
    if let Form::Listed(listing) = &node.form {
        return Some(listing.clone());
    }
    let known = node.listing.borrow();
    let (reach, listing) = known.as_ref()?;
    let is_too_rough = engine.precision == Precision::Exact && !listing.table.is_exact();
    let is_far_enough = *reach >= engine.reach || listing.leftovers.is_empty();
    (is_far_enough && !is_too_rough).then(|| listing.clone())
}

fn cached(engine: Engine, value: &Quantity, remember: bool) -> Result<Rc<Listing>> {
    let node = match value {
        Quantity::Fixed(total) => return Ok(Rc::new(Listing::certain(*total))),
        Quantity::Rolled(node) => node,
    };
    if let Some(listing) = if_known(engine, value) {
        return Ok(listing);
    }
    let listing = Rc::new(list(engine, value, &node.form)?);
    if remember {
        node.listing.replace(Some((engine.reach, listing.clone())));
    }
    Ok(listing)
}

/// The reach at which no leftover is left across either end of `interval`, if there is one.
pub(crate) fn reach_for(value: &Quantity, interval: Interval) -> Option<u64> {
    let (near, far) = match value.tail() {
        Tail::Rising => (value.range().low?, interval.to.total().or(interval.from.total())?),
        Tail::Falling => (interval.from.total().or(interval.to.total())?, value.range().high?),
        _ => return None,
    };
    Some(far.checked_sub(near).map_or(u64::MAX, |gap| gap.ceil().max(0) as u64))
}

/// A listing that settles the chance of `interval`, where finite work can.
pub(crate) fn across(engine: Engine, value: &Quantity, interval: Interval) -> Result<Rc<Listing>> {
    let Some(mut reach) = reach_for(value, interval) else {
        return remembered(engine, value);
    };
    let finite =
        interval.from.total().or(value.range().low).and(interval.to.total().or(value.range().high));
    let unsettled = |range| interval.meets(range) && (finite.is_some() || !interval.covers(range));
    for _ in 0..MOST_DOUBLINGS {
        let listing = remembered(engine.with_reach(reach), value)?;
        if !listing.leftovers.iter().any(|leftover| unsettled(leftover.range)) {
            return Ok(listing);
        }
        reach = reach.saturating_mul(2).max(8);
    }
    remembered(engine.with_reach(reach), value)
}

fn list(engine: Engine, value: &Quantity, form: &Form) -> Result<Listing> {
    match form {
        &Form::Uniform(low, high) => {
            let sides = high.abs_diff(low) + 1;
            engine.ctx.admit(Cost::new(10.0 * sides as f64, 16.0 * sides as f64))?;
            let (counts, _) = engine.ctx.allocate_filled(sides, 1)?;
            Table::from_words(low, 1, counts, sides.into(), engine.ctx).map(Listing::from)
        }
        Form::Listed(listing) => Ok(Listing::clone(listing)),
        Form::Sum(addends, offset) => linear::list(engine, value, addends, *offset),
        Form::Mixture(parts) => of_mixture(engine, value.range(), parts),
        Form::Chain(Chain { length, step }) => of_chains(engine, length, step),
        Form::Repeated(count, body) => {
            let shortest = body.range().ends().map_or(body.range().low, |(low, high)| {
                Some(if low > Total::ZERO { low } else { high })
            });
            let shortest = shortest.filter(|_| value.tail() != Tail::Vague);
            let stride = shortest.map_or(1.0, |step| step.to_f64().abs().max(1e-9));
            let counts =
                cut::into_totals(engine.with_reach((engine.reach as f64 / stride) as u64), count)?;
            of(engine, &compound::repeat_each(engine, counts, body)?).map(Rc::unwrap_or_clone)
        }
        Form::Ranked(items, ranks) => ranked::list(engine, items, ranks, value.range()),
        Form::Slice(whole, mass) => of_slice(engine, whole, mass, value.range()),
        Form::Product(a, b) if value.tail() == Tail::Rising => {
            combine::rising_product(engine, &*of(engine, a)?, &*of(engine, b)?)
        }
        Form::Product(a, b) => combine::multiply(engine, &*of(engine, a)?, &*of(engine, b)?),
        Form::Rounded(function, inner) => {
            let listing = of(engine.with_reach(engine.reach.saturating_add(2)), inner)?;
            let image = |range: Range| range.mapped(|x| function.apply(x)).unwrap_or(Range::ALL);
            combine::map(engine, &listing, |total| function.apply(total), image)?.trimmed(engine)
        }
        Form::Drawn(deck, hand) => of_draw(engine, deck, *hand),
        Form::Lazy(lazy) => lazy.list(engine),
    }
}

fn of_mixture(engine: Engine, range: Range, parts: &[Part]) -> Result<Listing> {
    if let [(_, only)] = parts {
        return of(engine, only).map(Rc::unwrap_or_clone);
    }
    // An endless part takes convolutions, which cost far more than its rows.
    let endless = (engine.reach as f64).powi(2) / 32.0;
    let rows_of = |part: &Quantity| {
        if part.is_finite() {
            part.rows().min(MOST_TRUSTED_ROWS)
        } else {
            endless.min(MOST_TRUSTED_ROWS)
        }
    };
    let rows: f64 = parts.iter().map(|(_, part)| rows_of(part)).sum();
    engine.ctx.admit(Cost::new(rows / SHARED_WORK, 0.0))?;

    let engine = if parts.len() > FEW_PARTS {
        Engine { precision: engine.precision.for_rows(rows), ..engine }
    } else {
        engine
    };
    let fixed = parts.iter().filter_map(|(mass, part)| Some((mass, part.fixed()?)));
    let fixed = Listing::of_rows(&fixed.collect::<Vec<_>>(), engine.ctx)?;
    // The parts are gathered in batches, so that few tables are held at once.
    let (mut batch, mut bytes) = (vec![(Mass::ONE, Rc::new(fixed))], 0);
    let mut gather = |mass: &Mass, listing: Rc<Listing>| {
        bytes += listing.table.bytes() + 256;
        batch.push((mass.clone(), listing));
        if bytes > BATCH_BYTES + 8 * batch[0].1.table.bytes() {
            (batch, bytes) = (vec![(Mass::ONE, Rc::new(combine::mix(engine, &batch)?))], 0);
        }
        Ok::<_, Error>(())
    };
    let engine_for = |part: &Quantity| {
        let head_start = match part.tail() {
            Tail::Rising => part.range().low.zip(range.low),
            Tail::Falling => range.high.zip(part.range().high),
            _ => None,
        };
        let head_start = head_start.and_then(|(far, near)| far.checked_sub(near));
        let reach = engine.reach.saturating_sub(head_start.map_or(0, |gap| gap.floor() as u64));
        engine.with_reach(reach.max(engine.reach / 2))
    };
    for family in counted::by_die(parts) {
        if let Some(all) = counted::list(engine_for(&family[0].part.1), &family)? {
            gather(&Mass::ONE, Rc::new(all))?;
            continue;
        }
        for (mass, part) in family.iter().map(|member| member.part) {
            gather(mass, of(engine_for(part), part)?)?;
        }
    }
    combine::mix(engine, &batch)
}

fn of_slice(engine: Engine, whole: &Quantity, mass: &Mass, range: Range) -> Result<Listing> {
    let interval = range.interval();
    let sum = if whole.rows() > engine.tuning.wide_rows {
        linear::plain_sum(engine, whole)?
    } else {
        None
    };
    if let Some((sum, unit)) = sum {
        let (low, high) = interval.keys(unit);
        let table = sum.table_between(low, high, engine.precision, engine.ctx)?;
        return Ok(Listing::over(table.normalized(engine.ctx)?, unit));
    }
    if range.ends().is_some() {
        return across(engine, whole, interval)?.given(interval, engine.ctx);
    }
    let near = reach_for(whole, interval).unwrap_or(0);
    let edge = across(engine, whole, interval)?;
    let further = remembered(engine.with_reach(near.saturating_add(engine.reach)), whole)?;
    let listing = if further.leftovers.iter().all(|leftover| interval.covers(leftover.range)) {
        further
    } else {
        edge
    };
    let mut inside = listing.with_rows(listing.window(interval));
    inside.leftovers = listing.leftovers.clone();
    combine::mix(engine, &[(Mass::ONE.over(mass), Rc::new(inside))])
}

pub(super) fn of_chains(engine: Engine, length: &ChainLength, step: &Quantity) -> Result<Listing> {
    let listing = across(engine.for_parts(), step, Interval::up_to(engine.last_cut()))?;
    let unit = listing.unit().ok_or_else(Error::overflow)?;
    let last = engine.reach.saturating_mul(unit as u64).min(i64::MAX as u64 - 1);
    let (still, moving) =
        (Interval::at(Total::ZERO), listing.table.window(Some(1), Some(last as i64)));
    let beyond = listing.with_rows(listing.table.window(Some(last as i64 + 1), None));
    let leaps = beyond.listed_mass(Interval::ALL, engine.ctx)?.plus(&listing.unlisted());
    if listing.window(still).len() == listing.table.len() && leaps.is_zero() {
        return Ok(Listing::certain(Total::ZERO));
    }
    // Steps of zero change nothing, so the others and stopping share their chance.
    let _memory = engine.ctx.reserve(moving.len() as u64 * (160 + 32 * moving.words()))?;
    let mut masses = vec![length.stop.over(&length.go), leaps];
    for (_, mass) in listing.with_rows(moving.clone()).rows() {
        engine.ctx.tick(mass.work())?;
        masses.push(mass);
    }
    let steps = moving.possible().map(|at| moving.total(at));
    let (table, rest) = match Mass::proportions(masses.iter(), engine.ctx)? {
        Proportions::Counts(counts, _) => {
            run_chains::<UBig>(engine, length.starts, steps, counts, last)
        }
        Proportions::Floats(floats) => {
            run_chains::<Float>(engine, length.starts, steps, floats, last)
        }
    }?;
    let mut chains = Listing::over(table, unit);
    let rest = match rest {
        Some(rest) => Mass::Float(rest),
        None => chains.listed_mass(Interval::ALL, engine.ctx)?.complement(),
    };
    let first = chains.keys.total(last as i64 + 1);
    let lows = listing.leftovers.iter().map(|leftover| leftover.range.low.unwrap_or(Total::ZERO));
    chains.add_leftover(Range::from(lows.fold(first, Total::min).max(Total::ZERO)), rest);
    Ok(chains)
}

/// `weights` are those of stopping, of leaping, and of each of the `steps`.
fn run_chains<W: Weight>(
    engine: Engine,
    starts: u64,
    steps: impl Iterator<Item = i64>,
    weights: Vec<W>,
    last: u64,
) -> Result<(Table, Option<Float>)> {
    let mut weights = weights.into_iter();
    let [stop, leaps] = [(); 2].map(|()| weights.next().unwrap_or_default());
    let chains = Chains { starts, stop, leaps, steps: steps.zip(weights).collect() };
    chains.table(last, engine.precision, engine.ctx)
}

fn of_draw(engine: Engine, deck: &Faces, hand: u64) -> Result<Listing> {
    let distinct = deck.runs().iter().map(|run| run.high.abs_diff(run.low) + 1).sum();
    let (mut cards, _memory) = engine
        .ctx
        .allocate(distinct)
        .map_err(|error| error.with_help("ask for the mean and variance").or(Remedy::Sample))?;
    for run in deck.runs().iter().rev() {
        let copies = run.repeats;
        cards.extend((run.low..=run.high).rev().map(|worth| Cards { worth, copies }));
    }
    draw(&cards, &Ranks::all(hand), engine.precision, engine.ctx).map(Listing::from)
}

/// How many faces appear at least twice among these finite `(count, die)`.
pub(crate) fn matches(engine: Engine, dice: &[(u64, &Quantity)]) -> Result<Quantity> {
    let listings =
        dice.iter().map(|(_, die)| of(engine.for_parts(), die)).collect::<Result<Vec<_>>>()?;
    let (tables, _) = Listing::aligned(
        &listings.iter().map(|listing| &**listing).collect::<Vec<_>>(),
        engine.ctx,
    )?;
    let groups: Vec<_> = dice.iter().map(|&(count, _)| count).zip(&tables).collect();
    node::listed(engine, crate::pool::matches(&groups, engine.precision, engine.ctx)?)
}
