//! The chance that a quantity lies in an interval, without listing it where that can be avoided.

use super::linear::{is_opaque, leaves_of};
use super::range::Side;
use super::{
    Addend, Cut, Engine, Form, Interval, Part, Quantity, Tail, cut, linear, list, node, ranked,
};
use crate::context::Precision;
use crate::error::Result;
use crate::model::Function;
use crate::number::{Float, Mass, Total};

/// A chance from `sure` to `sure + slack`.
#[derive(Debug, Clone)]
pub(crate) struct Odds {
    pub(crate) sure: Mass,
    pub(crate) slack: Mass,
}

/// An endless quantity is listed this far just to make one chance exact.
pub(crate) const EXACT_REACH: u64 = 1 << 14;

/// A chance below this changes no digit that a float answer promises.
const LOST_IN_ROUNDING: f64 = 1e-15;

impl From<Mass> for Odds {
    fn from(sure: Mass) -> Self {
        Self { sure, slack: Mass::ZERO }
    }
}

pub(crate) fn of_interval(engine: Engine, value: &Quantity, interval: Interval) -> Result<Odds> {
    engine.ctx.tick(50)?;
    if interval.covers(value.range()) {
        return Ok(Mass::ONE.into());
    }
    let Some(form) = value.form().filter(|_| interval.meets(value.range())) else {
        return Ok(Mass::ZERO.into());
    };
    if let Some(listing) =
        list::if_known(engine, value).filter(|listing| listing.leftovers.is_empty())
    {
        return listing.odds(interval, engine.ctx);
    }
    let reasoned = match form {
        &Form::Uniform(low, high) => {
            let (first, last) = interval.shared_with(value.range().interval()).keys(1);
            let faces = i128::from(last.unwrap_or(high)) - i128::from(first.unwrap_or(low)) + 1;
            Some(Mass::ratio(faces as u128, high.abs_diff(low) + 1).into())
        }
        Form::Sum(addends, offset) => sum_odds(engine, value, addends, *offset, interval)?,
        _ if value.is_narrow(engine) => None,
        Form::Mixture(parts) => {
            Some(mixed_odds(engine, parts, |part| of_interval(engine, part, interval))?)
        }
        Form::Slice(whole, share) => {
            let odds = of_interval(engine, whole, interval.shared_with(value.range().interval()))?;
            Some(Odds { sure: odds.sure.over(share), slack: odds.slack.over(share) })
        }
        Form::Rounded(function, inner) => match interval_before_rounding(*function, interval) {
            Some(interval) => Some(of_interval(engine, inner, interval)?),
            None => None,
        },
        Form::Ranked(items, ranks) => ranked::single_rank_odds(engine, items, ranks, interval)?,
        _ => None,
    };
    match reasoned {
        Some(odds) => Ok(odds),
        None if is_far(engine, value, interval) => {
            list::remembered(engine, value)?.odds(interval, engine.ctx)
        }
        None => list::across(engine, value, interval)?.odds(interval, engine.ctx),
    }
}

/// As [`odds`](Engine::odds), reaching as far as it takes to leave no slack where that can be.
pub(super) fn across(engine: Engine, value: &Quantity, interval: Interval) -> Result<Odds> {
    let odds = of_interval(engine, value, interval)?;
    if odds.slack.is_zero() || !odds.sure.is_zero() {
        return Ok(odds);
    }
    list::across(engine, value, interval)?.odds(interval, engine.ctx)
}

/// Whether the interval lies too far out to be settled exactly, unless that is what was asked.
fn is_far(engine: Engine, value: &Quantity, interval: Interval) -> bool {
    let near =
        |reach| reach <= EXACT_REACH.max(engine.reach) || engine.precision == Precision::Exact;
    !value.is_finite() && !list::reach_for(value, interval).is_some_and(near)
}

fn mixed_odds(
    engine: Engine,
    parts: &[Part],
    of: impl Fn(&Quantity) -> Result<Odds>,
) -> Result<Odds> {
    let mut odds = Odds::from(Mass::ZERO);
    for (share, part) in parts {
        engine.ctx.tick(2 * odds.sure.work())?;
        let Odds { sure, slack } = of(part)?;
        odds.sure = odds.sure.plus(&sure.times(share));
        odds.slack = odds.slack.plus(&slack.times(share));
    }
    Ok(odds)
}

fn sum_odds(
    engine: Engine,
    value: &Quantity,
    addends: &[Addend],
    offset: Total,
    interval: Interval,
) -> Result<Option<Odds>> {
    if let [Addend { scale, count: 1, value }] = addends
        && let Some(interval) = interval_before_affine(*scale, offset, interval)
    {
        return of_interval(engine, value, interval).map(Some);
    }
    if let Some((sum, unit)) = linear::plain_sum(engine, value)? {
        let (low, high) = interval.keys(unit);
        return Ok(Some(Mass::from(sum.chance(low, high, engine.precision, engine.ctx)?).into()));
    }
    let Ok((mut leaves, offset)) = leaves_of(value) else { return Ok(None) };
    if let Some(place) = leaves.iter().position(|leaf| is_opaque(engine, &leaf.value)) {
        let opaque = leaves.swap_remove(place);
        return opaque_odds(engine, opaque, leaves, offset, interval);
    }
    let dice: f64 = leaves.iter().map(|leaf| leaf.count as f64).sum();
    let is_long = dice > engine.tuning.many_dice
        || leaves.iter().any(|l| l.value.is_finite() && l.value.rows() > engine.tuning.wide_rows);
    if !is_long || value.is_finite() || engine.precision == Precision::Exact {
        return Ok(None);
    }
    // Once every die is followed as far as the interval's ends, one out of reach lies past them.
    let whole_steps = leaves.iter().all(|leaf| leaf.scale.to_f64().abs() >= 1.0);
    let needed = list::reach_for(value, interval)
        .filter(|&reach| whole_steps && reach <= engine.tuning.narrow_rows as u64);
    let engine = engine.with_reach(engine.reach.max(needed.unwrap_or(0)));
    let covers_end = if value.tail() == Tail::Rising {
        interval.to == Cut::Top
    } else {
        interval.from == Cut::Bottom
    };
    let (Odds { sure, slack }, leftovers_are_far) =
        truncated_odds(engine, leaves, offset, interval)?;
    Ok(Some(match needed.filter(|_| leftovers_are_far) {
        Some(_) if covers_end => sure.plus(&slack).into(),
        Some(_) => sure.into(),
        None => Odds { sure, slack },
    }))
}

/// A sum with a part that is too long to list: takes that part's cases, or the rest's totals.
fn opaque_odds(
    engine: Engine,
    opaque: Addend,
    others: Vec<Addend>,
    offset: Total,
    interval: Interval,
) -> Result<Option<Odds>> {
    /// Each case is a question to the kernels for sums, of some 100 µs.
    const MOST_CASES: f64 = 1e4;
    let mixtures = others.iter().chain([&opaque]).filter(|leaf| is_opaque(engine, &leaf.value));
    let cases = mixtures.map(|leaf| match leaf.value.form() {
        Some(Form::Mixture(parts)) => (parts.len() as f64).powf(leaf.count as f64),
        _ => 1.0,
    });
    let few_cases = cases.product::<f64>() <= MOST_CASES;
    let one = |value: &Quantity| Addend::once(opaque.scale, value.clone());
    let all_but_one = Addend { count: opaque.count - 1, ..opaque.clone() };
    let rest = linear::sum_of(engine, others.into_iter().chain([all_but_one]), offset)?;
    let with = |a: Addend, b: &Quantity| {
        of_interval(
            engine,
            &linear::sum_of(engine, [a, Addend::once(1, b.clone())], Total::ZERO)?,
            interval,
        )
    };
    match opaque.value.form() {
        Some(Form::Mixture(parts)) if few_cases => {
            mixed_odds(engine, parts, |part| with(one(part), &rest)).map(Some)
        }
        _ if rest.is_narrow(engine) && rest.fixed().is_none() => {
            mixed_odds(engine, &cut::into_totals(engine, &rest)?, |b| with(one(&opaque.value), b))
                .map(Some)
        }
        _ => Ok(None),
    }
}

/// Very many endless dice: those within reach make a plain sum, and the chance that any die
/// is not is the slack. Also says whether such a die is sure to be a full reach from its start.
fn truncated_odds(
    engine: Engine,
    leaves: Vec<Addend>,
    offset: Total,
    interval: Interval,
) -> Result<(Odds, bool)> {
    let mut far = true;
    let (mut within, mut slack, mut finite) = (Mass::ONE, Mass::ZERO, Vec::new());
    for mut leaf in leaves {
        if !leaf.value.is_finite() {
            let listing = list::remembered(engine.for_parts(), &leaf.value)?;
            let (never, ever) =
                listing.unlisted().never_and_ever(leaf.count, engine.precision, engine.ctx)?;
            if ever.to_float() > Float::new(LOST_IN_ROUNDING) {
                return Ok((Odds { sure: Mass::ZERO, slack: Mass::ONE }, false));
            }
            let gaps = listing
                .leftovers
                .iter()
                .map(|leftover| list::reach_for(&leaf.value, leftover.range.interval()));
            far &= gaps.min().is_none_or(|gap| gap > Some(engine.reach));
            (slack, within) = (slack.plus(&ever.times(&within)), within.times(&never));
            leaf.value =
                node::listed(engine, listing.with_rows(listing.table.normalized(engine.ctx)?))?;
        }
        finite.push(leaf);
    }
    engine.ctx.explain(|| format!("endless dice followed up to {}, as a plain sum", engine.reach));
    let in_floats = Engine { precision: Precision::Float, ..engine };
    let odds = of_interval(in_floats, &linear::sum_of(engine, finite, offset)?, interval)?;
    Ok((Odds { sure: odds.sure.times(&within), slack }, far))
}

/// The totals that `scale * total + offset` takes into `interval`; `None` if an end does not fit.
pub(crate) fn interval_before_affine(
    scale: Total,
    offset: Total,
    interval: Interval,
) -> Option<Interval> {
    let flips = scale < Total::ZERO;
    let before = |cut: Cut| match cut {
        Cut::Beside(total, side) => {
            let side = if (side == Side::Below) != flips { Side::Below } else { Side::Above };
            Some(Cut::Beside(total.checked_sub(offset)?.checked_div(scale)?, side))
        }
        end => Some(if (end == Cut::Bottom) != flips { Cut::Bottom } else { Cut::Top }),
    };
    let (from, to) = (before(interval.from)?, before(interval.to)?);
    Some(if flips { Interval { from: to, to: from } } else { Interval { from, to } })
}

/// The totals that round into `interval`; `None` if an end does not fit.
pub(super) fn interval_before_rounding(function: Function, interval: Interval) -> Option<Interval> {
    let before = |cut: Cut| {
        let (Cut::Beside(..), next) = (cut, cut.next_key(1)) else { return Some(cut) };
        match function {
            Function::Floor => Total::ratio(next, 1).map(Cut::below),
            Function::Ceil => Total::ratio(next - 1, 1).map(Cut::above),
            _ => Total::ratio(2 * next - 1, 2).map(Cut::below),
        }
    };
    Some(Interval { from: before(interval.from)?, to: before(interval.to)? })
}
