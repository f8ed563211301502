//! The most likely totals of quantities that are too long to list.

use super::chance::interval_before_rounding;
use super::{Addend, Engine, Form, Interval, Keys, Quantity, linear};
use crate::error::Result;
use crate::model::Function;
use crate::number::Total;
use crate::sum::Shape;
use crate::table::Modes;

/// `None` where the quantity has to be listed.
pub(crate) fn reasoned_modes(engine: Engine, value: &Quantity) -> Result<Option<Modes>> {
    let run = if value.rows() > engine.tuning.wide_rows { peak(engine, value)? } else { None };
    Ok(run.map(|(first, last)| Modes::spaced(first, last, 1)))
}

/// The first and last of the modes, which are all the whole numbers between.
fn peak(engine: Engine, value: &Quantity) -> Result<Option<(i64, i64)>> {
    Ok(match value.form() {
        Some(Form::Lazy(lazy)) => lazy.mode(engine)?.and_then(Total::to_i64).map(|at| (at, at)),
        Some(Form::Rounded(function, inner)) => rounded_peak(engine, *function, inner)?,
        Some(Form::Sum(addends, offset)) => match (&addends[..], offset.to_i64()) {
            ([Addend { scale: Total::ONE, count: 1, value }], Some(offset)) => {
                peak(engine, value)?.map(|(first, last)| (first + offset, last + offset))
            }
            _ => None,
        },
        // The best of several fair dice is ever more likely towards the best face.
        Some(Form::Ranked(items, ranks)) => match (&items[..], ranks.runs()) {
            ([(_, die)], [first, _]) if ranks.counted() == 1 => {
                let best = |(low, high)| if first.multiplier == 1 { high } else { low };
                die.uniform().map(best).map(|face| (face, face))
            }
            _ => None,
        },
        _ => None,
    })
}

/// A sum of fair dice with no gaps rises strictly to its modes and then falls, and rounding
/// adds up equally many neighbours. So only the totals at the edges of its modes compete.
fn rounded_peak(
    engine: Engine,
    function: Function,
    inner: &Quantity,
) -> Result<Option<(i64, i64)>> {
    let (Some(sum), Some(unit)) = (linear::fair_sum(engine, inner), inner.unit()) else {
        return Ok(None);
    };
    if !sum
        .groups()
        .iter()
        .all(|group| group.die.step == 1 && matches!(group.die.shape, Shape::Uniform(_)))
    {
        return Ok(None);
    }
    let Some(ties) = sum.modes(engine.ctx)?.totals().next() else { return Ok(None) };
    let rounded =
        |key: &Total| function.apply(Keys::Over(unit).total(key.floor())).map(Total::floor);
    let (first, last) = (rounded(ties.start())?, rounded(ties.end())?);
    let near = |total: i64| [total.saturating_sub(1), total, total.saturating_add(1)];
    let mut rivals = [near(first), near(last)].concat();
    rivals.sort_unstable();
    rivals.dedup();
    // Of two blocks of a symmetric hump, the one whose middle is nearer the centre is the
    // likelier, unless both lie on its flat top.
    let mut best: Option<(i128, i64, i64)> = None;
    for total in rivals {
        let Some(interval) = interval_before_rounding(function, Interval::at(total.into())) else {
            return Ok(None);
        };
        let (Some(low), Some(high)) = interval.keys(unit) else { return Ok(None) };
        let on_top = ties.contains(&low.into()) && ties.contains(&high.into());
        let offset =
            i128::from(low) + i128::from(high) - i128::from(sum.min()) - i128::from(sum.max());
        let distance = if on_top { -1 } else { offset.abs() };
        best = match best {
            Some((nearest, first, _)) if nearest == distance => Some((nearest, first, total)),
            Some((nearest, ..)) if nearest < distance => best,
            _ => Some((distance, total, total)),
        };
    }
    Ok(best.map(|(_, first, last)| (first, last)))
}
