//! Floating point: with 30 digits for one pass over a graph, and with 16 for one pass per total.

use std::cell::OnceCell;
use std::cmp::Ordering;

use dashu_ratio::RBig;

use super::elimination::{Eliminated, Field};
use super::{Arithmetic, Direction, Signed, Tabular, iteration};
use crate::chain::graph::{Move, OUT, PLAIN};
use crate::chain::rows::Rows;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::Wide;
use crate::number::{Float, Mass};
use crate::table::Table;

/// Means this close, as a share of their size, may differ only by the rounding of 30 digits.
const TOO_CLOSE: f64 = 1e-22;

/// The same for means that were made from rounded figures.
pub(crate) const TOO_CLOSE_IF_ROUNDED: f64 = 1e-12;

/// A pivot below the inverse of this may be a zero that was rounded.
const LARGEST_INVERSE: f64 = 1e22;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Rounded {
    /// Amounts are equal if they differ by at most this share of their size,
    tolerance: Float,
    /// which counts as at least this.
    least_size: Float,
}

impl Rounded {
    /// Whether `Σ Wⁿ` is finite, for scales that are not negative: so it is if all pivots are
    /// above zero.
    pub(crate) fn converges(
        rows: &Rows<Move>,
        masses: &[Wide],
        scales: &[Wide],
        ctx: &Context,
    ) -> Result<bool> {
        let is_sound = |x: &Wide| !x.is_negative() && x.size() < Float::new(LARGEST_INVERSE);
        let system = eliminated(rows, |mass| masses[mass], scales, ctx)?;
        Ok(system.is_some_and(|system| system.inverses.iter().all(is_sound)))
    }
}

struct Wides;

impl Field for Wides {
    type Number = Wide;

    const WORK: u64 = 12;

    #[inline(always)]
    fn plus(&self, a: Wide, b: Wide) -> Wide {
        a + b
    }

    #[inline(always)]
    fn times(&self, a: Wide, b: Wide) -> Wide {
        a * b
    }

    #[inline]
    fn inverse(&self, number: Wide) -> Option<Wide> {
        (!number.is_zero()).then(|| number.inverse())
    }
}

/// The weight of a move by its target, and what it adds to the leak of its row as one of `OUT`.
fn terms(step: &Move, mass: Wide, scales: &[Wide]) -> impl Iterator<Item = (u32, Wide)> + use<> {
    match scales.get(step.effect as usize).filter(|_| step.effect != PLAIN && step.to != OUT) {
        Some(&scale) => {
            std::iter::once((step.to, mass * scale)).chain(Some((OUT, mass * (Wide::ONE + -scale))))
        }
        None => std::iter::once((step.to, mass)).chain(None),
    }
}

fn eliminated(
    rows: &Rows<Move>,
    mass: impl Fn(usize) -> Wide,
    scales: &[Wide],
    ctx: &Context,
) -> Result<Option<Eliminated<Wide>>> {
    let terms = |step: &Move| terms(step, mass(step.mass as usize), scales);
    Eliminated::new(&Wides, rows.len(), |row| rows[row].iter().flat_map(terms), ctx)
}

/// Elimination may take this long for each move, which is what some hundred sweeps do.
const ELIMINATION_SECONDS_PER_MOVE: f64 = 5e-7;

/// Up to this many rows, even a full system is eliminated in a moment.
const FEW_ROWS: usize = 200;

pub(crate) enum System {
    Eliminated(Eliminated<Wide>),
    /// It fills in. The weights inside it, each row's leak, and its elimination should it come to that.
    Tangled(Rows<(u32, Wide)>, Vec<Wide>, OnceCell<Eliminated<Wide>>),
}

fn tangled(rows: &Rows<Move>, masses: &[Wide], scales: &[Wide], ctx: &Context) -> Result<System> {
    let (mut weights, mut leaks) =
        (Rows::with_room(rows.len(), rows.items().len(), ctx)?, Vec::new());
    for row in rows.iter() {
        let mut leak = Wide::ZERO;
        for term in row.iter().flat_map(|step| terms(step, masses[step.mass as usize], scales)) {
            if term.0 == OUT { leak = leak + term.1 } else { weights.push(term)? }
        }
        weights.end_row()?;
        leaks.push(leak);
    }
    Ok(System::Tangled(weights, leaks, OnceCell::new()))
}

fn too_rare() -> Error {
    Error::limit("this process ends too rarely for floating point")
        .with_help("ask for exact fractions")
}

impl Arithmetic for Rounded {
    type Amount = Wide;
    type Factor = Wide;
    type System = System;

    fn factor(mass: &Mass) -> Wide {
        Wide::of_mass(mass)
    }

    fn one() -> Wide {
        Wide::ONE
    }

    #[inline(always)]
    fn is_zero(amount: &Wide) -> bool {
        amount.is_zero()
    }

    #[inline(always)]
    fn add_product(&mut self, sum: &mut Wide, amount: &mut Wide, factor: &Wide) {
        if !amount.is_zero() {
            *sum = *sum + *amount * *factor;
        }
    }

    #[inline(always)]
    fn account(&mut self, products: usize, _: usize) -> Result<u64> {
        Ok(Wides::WORK * products as u64)
    }

    fn system(
        rows: &Rows<Move>,
        masses: &[Wide],
        scales: &[Wide],
        ctx: &Context,
    ) -> Result<Self::System> {
        let eliminate = |ctx: &Context| eliminated(rows, |mass| masses[mass], scales, ctx);
        let seconds = ELIMINATION_SECONDS_PER_MOVE * rows.items().len() as f64;
        let found = if rows.len() <= FEW_ROWS {
            Some(eliminate(ctx)?)
        } else {
            ctx.optionally(seconds, eliminate)?
        };
        match found {
            Some(system) => system.map(System::Eliminated).ok_or_else(too_rare),
            None => tangled(rows, masses, scales, ctx),
        }
    }

    fn solve(
        &mut self,
        system: &Self::System,
        direction: Direction,
        amounts: &mut [Wide],
        ctx: &Context,
    ) -> Result<()> {
        let (weights, leaks, eliminated) = match system {
            System::Eliminated(system) => return system.solve(&Wides, direction, amounts, ctx),
            System::Tangled(weights, leaks, eliminated) => (weights, leaks, eliminated),
        };
        if let Some(system) = eliminated.get() {
            return system.solve(&Wides, direction, amounts, ctx);
        } else if iteration::solve(weights, direction, amounts, ctx)? {
            return Ok(());
        }
        let terms = |row: usize| weights[row].iter().copied().chain([(OUT, leaks[row])]);
        let system = Eliminated::new(&Wides, weights.len(), terms, ctx)?.ok_or_else(too_rare)?;
        eliminated.get_or_init(|| system).solve(&Wides, direction, amounts, ctx)
    }

    fn mass(&mut self, amount: &mut Wide, _: &Context) -> Result<Mass> {
        Ok(Mass::Float(amount.size()))
    }
}

impl Signed for Rounded {
    const EXACT: bool = false;

    fn ratio(ratio: &RBig) -> Wide {
        Wide::of_ratio(ratio.numerator(), ratio.denominator())
    }

    fn to_ratio(&mut self, amount: &mut Wide, _: &Context) -> Result<RBig> {
        amount.to_ratio().ok_or_else(|| {
            Error::limit("the mean or variance of this process is too large for floating point")
                .with_help("ask for exact fractions")
        })
    }

    fn set_tolerance(&mut self, from_exact: bool, cancelling: Float) {
        let tolerance = Float::new(if from_exact { TOO_CLOSE } else { TOO_CLOSE_IF_ROUNDED });
        *self = Self { tolerance, least_size: cancelling };
    }

    #[inline]
    fn rough(amount: &Wide) -> f64 {
        amount.to_f64()
    }

    #[inline]
    fn compare(&mut self, a: &Wide, b: &Wide) -> Ordering {
        let gap = *a + -*b;
        if gap.size() <= a.size().max(self.least_size) * self.tolerance {
            Ordering::Equal
        } else if gap.is_negative() {
            Ordering::Less
        } else {
            Ordering::Greater
        }
    }
}

/// Plain floats, for chances.
pub(crate) struct Quick;

/// `above / below * 2^(512 * band)`. A rounded quotient would err the same way at each of many
/// thousand steps, whereas the errors of dividing each time mostly cancel.
pub(crate) struct Quotient {
    above: f64,
    below: f64,
    band: i64,
    wide: Wide,
}

impl Arithmetic for Quick {
    type Amount = Float;
    type Factor = Quotient;
    type System = Eliminated<Wide>;

    fn factor(mass: &Mass) -> Quotient {
        let (wide, (rounded, band)) = (Wide::of_mass(mass), mass.to_float().banded());
        let words = match mass {
            Mass::Exact(fraction) => {
                let (above, below) = fraction.parts();
                u64::try_from(above).ok().zip(u64::try_from(below).ok())
            }
            Mass::Float(_) => None,
        };
        match words {
            Some((above, below)) => {
                Quotient { above: above as f64, below: below as f64, band: 0, wide }
            }
            None => Quotient { above: rounded, below: 1.0, band, wide },
        }
    }

    fn one() -> Float {
        Float::ONE
    }

    #[inline(always)]
    fn is_zero(amount: &Float) -> bool {
        amount.is_zero()
    }

    #[inline(always)]
    fn add_product(&mut self, sum: &mut Float, amount: &mut Float, factor: &Quotient) {
        let ((so_far, own_band), (mantissa, band)) = (sum.banded(), amount.banded());
        let (term, band) = (mantissa * factor.above / factor.below, band + factor.band);
        *sum = if band == own_band {
            Float::in_band(so_far + term, band)
        } else {
            *sum + Float::in_band(term, band)
        };
    }

    #[inline(always)]
    fn account(&mut self, products: usize, _: usize) -> Result<u64> {
        Ok(4 * products as u64)
    }

    fn system(
        rows: &Rows<Move>,
        masses: &[Quotient],
        scales: &[Quotient],
        ctx: &Context,
    ) -> Result<Self::System> {
        let scales: Vec<_> = scales.iter().map(|scale| scale.wide).collect();
        eliminated(rows, |mass| masses[mass].wide, &scales, ctx)?.ok_or_else(too_rare)
    }

    fn solve(
        &mut self,
        system: &Self::System,
        direction: Direction,
        amounts: &mut [Float],
        ctx: &Context,
    ) -> Result<()> {
        let mut wide: Vec<_> = amounts.iter().copied().map(Wide::from).collect();
        system.solve(&Wides, direction, &mut wide, ctx)?;
        amounts.iter_mut().zip(wide).for_each(|(amount, wide)| *amount = wide.size());
        Ok(())
    }

    fn mass(&mut self, amount: &mut Float, _: &Context) -> Result<Mass> {
        Ok(Mass::Float(*amount))
    }
}

impl Tabular for Quick {
    fn bits(&self) -> f64 {
        0.0
    }

    fn to_float(&mut self, amount: &mut Float) -> Float {
        *amount
    }

    fn table(&mut self, rows: &mut [(i64, Float)], ctx: &Context) -> Result<Table> {
        let _memory = ctx.reserve(size_of_val(rows) as u64)?;
        Table::from_rows(rows.to_vec(), Float::ONE, ctx)
    }
}
