//! The counts from the lowest total up, holding only as many as the dice are wide.
//!
//! For `A = Π D^n`, `z A' = Σ n * zD' * A/D`. A fair die has `zD'/D = L(step) - L(step * sides)`,
//! where `L(m) = m z^m / (1 - z^m)`; for any other, the series `A/D` is kept beside `A`.

use std::collections::BTreeMap;

use dashu_int::{IBig, UBig};

use super::residues::PrimePower;
use super::ring::{NumberSystem, Ring};
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::sum::pile::Pile;
use crate::sum::{DiceGroup, Shape};

/// The last values of a series, in a ring.
struct History<N>(Vec<N>);

impl<N> History<N> {
    fn at(&mut self, index: u128) -> &mut N {
        let slot = index as u64 % self.0.len() as u64;
        &mut self.0[slot as usize]
    }
}

/// A die with listed faces, and the series `A/D`.
struct ListedDie<N> {
    first: N,
    /// Each face above 0, minus its weight, and its weight in `n * zD'`.
    faces: Vec<(u128, N, N)>,
    history: History<N>,
}

/// Gives `emit` each total up to `last` with its count. The ring must be able to divide by those
/// totals, and by the weight of each die's lowest face.
pub(crate) fn recurrence<R: Ring>(
    pile: &Pile,
    last: u128,
    ring: &R,
    ctx: &Context,
    mut emit: impl FnMut(u128, &R::Number) -> Result<()>,
) -> Result<()> {
    const BATCH: u128 = 512;
    let words = ring.words(pile.bits());
    let mut memory = ctx.reserve(0)?;
    let mut history = |length: u128| -> Result<_> {
        memory.grow((8 * words).saturating_mul(length as u64))?;
        Ok(History(vec![ring.small(0); length as usize]))
    };
    let (mut row, mut lags, mut quotients) = (ring.small(1), BTreeMap::new(), Vec::new());
    for group in &pile.groups {
        let (count, step) = (i128::from(group.count), u128::from(group.die.step));
        match &group.die.shape {
            &Shape::Uniform(sides) => {
                for (lag, sign) in [(step, 1), (step * u128::from(sides), -1)] {
                    *lags.entry(lag).or_insert(0) += sign * count * lag as i128;
                }
            }
            Shape::Custom(table) => {
                let mut rows = table
                    .rows::<UBig>()?
                    .map(|(face, ways)| (face as u128 * step, IBig::from(ways)));
                let first = ring.number(&rows.next().unwrap_or_default().1);
                row = ring.times(&row, &ring.power(&first, group.count));
                let face = |(face, ways): (u128, IBig)| {
                    (face, ring.number(&-&ways), ring.number(&(ways * face * count)))
                };
                let faces: Vec<_> = rows.take_while(|row| row.0 <= last).map(face).collect();
                let history = history(faces.last().map_or(1, |face| face.0))?;
                quotients.push(ListedDie { first: ring.divisor(first), faces, history });
            }
        }
    }
    let lags = lags.into_iter().filter(|&(lag, weight)| lag <= last && weight != 0);
    let mut lags: Vec<_> =
        lags.map(|(lag, weight)| Ok((ring.small(weight), history(lag)?))).collect::<Result<_>>()?;

    let (mut divisors, mut meter) = (Vec::new().into_iter(), ctx.meter());
    for total in 0..=last {
        meter.tick(20 + 4 * words)?;
        emit(total, &row)?;
        let mut next = ring.small(0);
        for (weight, sums) in &mut lags {
            meter.tick(20 + 3 * words)?;
            ring.add(sums.at(total), &row);
            ring.add(&mut next, &ring.times(sums.at(total + 1), weight));
        }
        for ListedDie { first, faces, history } in &mut quotients {
            meter.tick((40 + 5 * words) * faces.len() as u64)?;
            let mut value = row.clone();
            for (face, weight, _) in faces.iter().take_while(|face| face.0 <= total) {
                ring.add(&mut value, &ring.times(history.at(total - face), weight));
            }
            ring.divide(&mut value, first);
            *history.at(total) = value;
            for (face, _, weight) in faces.iter().take_while(|face| face.0 <= total + 1) {
                ring.add(&mut next, &ring.times(history.at(total + 1 - face), weight));
            }
        }
        if divisors.len() == 0 {
            let totals = total + 1..=last.min(total + BATCH);
            divisors = ring.divisors(totals.map(|k| ring.small(k as i128)).collect()).into_iter();
        }
        let Some(divisor) = divisors.next() else { break };
        ring.divide(&mut next, &divisor);
        row = next;
    }
    Ok(())
}

pub(crate) fn recurrence_cost(pile: &Pile, last: u128, arithmetic: NumberSystem) -> Option<Cost> {
    let (mut products, mut held) = (1.0, 2.0);
    for DiceGroup { die, .. } in &pile.groups {
        let width = u128::from(die.span()) + u128::from(die.step);
        if let (NumberSystem::Modulo(PrimePower { prime, .. }), Some(table)) =
            (arithmetic, die.listed())
            && table.rows::<UBig>().ok()?.next()?.1 % prime == 0
        {
            return None;
        }
        products += match &die.shape {
            Shape::Uniform(_) => 1.0,
            Shape::Custom(table) => 2.0 * table.len() as f64 * (table.words() as f64).sqrt(),
        };
        let unused = width > last && matches!(die.shape, Shape::Uniform(_));
        held += (if unused { 0 } else { width.min(last) } + last.min(die.step.into())) as f64;
    }
    let words = arithmetic.words(pile.bits());
    let each = if arithmetic == NumberSystem::Whole { 50.0 + 2.0 * words } else { 12.0 };
    let cost =
        Cost::new(1000.0 + last as f64 * (products + 2.0) * each, held * (8.0 * words + 24.0));
    arithmetic.divides_up_to(last).then_some(cost)
}
