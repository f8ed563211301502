//! Quantities that choose among, repeat or draw from others.

use rustc_hash::FxHashMap;

use super::{
    Chain, ChainLength, Engine, Form, Growth, Listing, Outline, Part, Quantity, Range, Tail, cut,
    linear, node,
};
use crate::error::{Error, Result};
use crate::model::{FaceRun, Faces, whole_count};
use crate::number::{Mass, Total};

/// One of `parts`, in proportion to their masses, of which some must be above zero.
pub(crate) fn mixture(engine: Engine, parts: Vec<Part>) -> Result<Quantity> {
    let mut parts = merged(engine, parts)?;
    if parts.len() <= 1 {
        return Ok(parts.pop().map_or(Quantity::ZERO, |(_, value)| value));
    }
    let mut whole = Mass::ZERO;
    for (mass, _) in &parts {
        engine.ctx.tick(2 * whole.work())?;
        whole = whole.plus(mass);
    }
    if !whole.is_one() {
        parts.iter_mut().for_each(|(mass, _)| *mass = mass.over(&whole));
    }
    let rows = parts.iter().map(|(mass, value)| Some((mass, value.fixed()?)));
    if let Some(rows) = rows.collect::<Option<Vec<_>>>() {
        return node::listed(engine, Listing::of_rows(&rows, engine.ctx)?);
    }
    let values = || parts.iter().map(|(_, value)| value);
    let range = values().map(Quantity::range).reduce(Range::hull).unwrap_or(Range::ALL);
    let mut outline = Outline::of(range, values());
    outline.rows = values().map(Quantity::rows).sum();
    outline.cases =
        outline.cases.saturating_mul(values().filter(|part| part.fixed().is_none()).count() as u64);
    outline.growth = values().map(Quantity::growth).fold(Growth::at_most(0.0), Growth::either);
    node::of_form(engine, Form::Mixture(parts), outline)
}

/// The mixture of what `outcome` makes of each of the `parts`.
pub(crate) fn mixture_over(
    engine: Engine,
    parts: Vec<Part>,
    outcome: impl Fn(Quantity) -> Result<Quantity>,
) -> Result<Quantity> {
    let parts = parts.into_iter().map(|(mass, part)| Ok((mass, outcome(part)?)));
    mixture(engine, parts.collect::<Result<_>>()?)
}

/// Without impossible parts, and with each quantity once.
fn merged(engine: Engine, parts: Vec<Part>) -> Result<Vec<Part>> {
    const SCAN_UP_TO: usize = 8;
    let (mut merged, mut places) = (Vec::<Part>::new(), FxHashMap::default());
    for (mass, value) in parts.into_iter().filter(|(mass, _)| !mass.is_zero()) {
        engine.ctx.tick(mass.work())?;
        let next = merged.len();
        let place = match merged.iter().take(SCAN_UP_TO).position(|(_, known)| *known == value) {
            Some(place) => place,
            None if next < SCAN_UP_TO => next,
            None => *places.entry(value.clone()).or_insert(next),
        };
        match merged.get_mut(place) {
            Some((known, _)) => *known = known.plus(&mass),
            None => merged.push((mass, value)),
        }
    }
    Ok(merged)
}

/// One roll of a die with these faces.
pub(crate) fn die_with(engine: Engine, faces: &Faces) -> Result<Quantity> {
    /// Runs this long on average are cheaper as fair dice to choose from than as rows.
    const LONG_RUN: u64 = 64;
    if let [run] = faces.runs() {
        return node::fair_die(engine, run.low, run.high);
    }
    let width = |run: &FaceRun| run.high.abs_diff(run.low) + 1;
    let distinct: u64 = faces.runs().iter().map(width).sum();
    if distinct > LONG_RUN * faces.runs().len() as u64 {
        let part = |run: &FaceRun| {
            let mass = Mass::ratio(width(run) * run.repeats, faces.count());
            Ok((mass, node::fair_die(engine, run.low, run.high)?))
        };
        return mixture(engine, faces.runs().iter().map(part).collect::<Result<_>>()?);
    }
    let (mut rows, _memory) = engine.ctx.allocate::<(i64, dashu_int::UBig)>(distinct)?;
    for run in faces.runs() {
        rows.extend((run.low..=run.high).map(|face| (face, run.repeats.into())));
    }
    let table = crate::table::Table::from_rows(rows, faces.count().into(), engine.ctx)?;
    node::listed(engine, table.reduced(engine.ctx)?)
}

/// The sum of a rolled number of rolls.
pub(crate) fn repeated(engine: Engine, count: Quantity, body: Quantity) -> Result<Quantity> {
    let is_count = count.unit() == Some(1) && count.range().never_negative();
    if count.is_narrow(engine) || !is_count {
        let counts = cut::into_totals(engine, &count)?;
        let growth = count.growth().times(body.growth());
        return node::growing_as(engine, repeat_each(engine, counts, &body)?, growth);
    }
    if let Some(total) = body.fixed() {
        return linear::affine(engine, count, total, Total::ZERO);
    }
    let mut outline = Outline::of(count.range().times(body.range())?, [&count, &body]);
    outline.growth = count.growth().times(body.growth());
    let always = |end: Option<Total>, sign| end.is_some_and(|end| end.cmp(&Total::ZERO) == sign);
    outline.tail = match count.tail() {
        Tail::None => body.tail(),
        Tail::Rising if always(body.range().low, std::cmp::Ordering::Greater) => {
            body.tail().joined(Tail::Rising)
        }
        Tail::Rising if always(body.range().high, std::cmp::Ordering::Less) => {
            body.tail().joined(Tail::Falling)
        }
        _ => Tail::Vague,
    };
    node::of_form(engine, Form::Repeated(count, body), outline)
}

/// The mixture over `counts`, which are fixed or unknown.
pub(super) fn repeat_each(engine: Engine, counts: Vec<Part>, body: &Quantity) -> Result<Quantity> {
    mixture_over(engine, counts, |count| match count.fixed() {
        Some(count) => linear::copies(engine, whole_count(count)?, body.clone()),
        None => {
            let range = count.range().times(body.range()).unwrap_or(Range::ALL);
            node::unknown(engine, range, count.growth().times(body.growth()))
        }
    })
}

/// The sum of a roll of `step` for every step that the chains take.
pub(crate) fn chains_of(engine: Engine, length: ChainLength, step: Quantity) -> Result<Quantity> {
    if length.starts == 0 || length.go.is_zero() || step == Quantity::ZERO {
        return Ok(Quantity::ZERO);
    }
    if step.range().high.is_some_and(|high| high <= Total::ZERO) {
        return linear::negated(engine, chains_of(engine, length, linear::negated(engine, step)?)?);
    }
    if !step.range().never_negative() || step.unit().is_none() {
        return repeated(engine, chains_of(engine, length, Quantity::ONE)?, step);
    }
    let mut outline = Outline::of(Range::from(0), [&step]);
    let odds = length.starts as f64 / length.stop.to_float().to_f64();
    outline.growth = Growth::tries(Growth::at_most(odds)).times(step.growth());
    (outline.tail, outline.tight) = (step.tail().joined(Tail::Rising), true);
    node::of_form(engine, Form::Chain(Chain { length, step }), outline)
}

/// The sum of `hand` cards, which the deck must hold.
pub(crate) fn drawn(engine: Engine, deck: &Faces, hand: u64) -> Result<Quantity> {
    let lowest = first_cards(deck.runs().iter().map(|run| (run.low, 1, run)), hand);
    let highest = first_cards(deck.runs().iter().rev().map(|run| (run.high, -1, run)), hand);
    let (lowest, highest) = lowest.zip(highest).ok_or_else(Error::overflow)?;
    let mut outline = Outline::new(Range::new(lowest, highest));
    let distinct = deck.runs().iter().map(|run| run.high.abs_diff(run.low) as f64 + 1.0);
    outline.rows = distinct.sum::<f64>().powf(hand as f64);
    node::of_form(engine, Form::Drawn(deck.clone(), hand), outline)
}

/// The sum of the first `hand` cards, taking each run from `start` in the direction `sign`.
fn first_cards<'a>(runs: impl Iterator<Item = (i64, i128, &'a FaceRun)>, hand: u64) -> Option<i64> {
    let (mut sum, mut left) = (0i128, i128::from(hand));
    for (start, sign, run) in runs {
        let repeats = i128::from(run.repeats);
        let taken = left.min((i128::from(run.high.abs_diff(run.low)) + 1) * repeats);
        let (full, extra) = (taken / repeats, taken % repeats);
        let offsets = (full * (full - 1) / 2).checked_mul(repeats)? + extra * full;
        sum = sum.checked_add(taken.checked_mul(start.into())?.checked_add(sign * offsets)?)?;
        left -= taken;
    }
    sum.try_into().ok()
}
