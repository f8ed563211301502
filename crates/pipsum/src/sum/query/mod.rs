//! Questions about a sum other than its whole table. Each chooses its method, and says why.

mod chance;
mod modes;
mod quantile;
mod rows;
#[cfg(test)]
mod tests;

use dashu_ratio::RBig;

pub use modes::modes_of_faces;

use self::quantile::TailSearch;
use super::Sum;
use super::exact::modulo;
use super::moments::moments_of;
use super::pile::Pile;
use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::number::{Chance, Figure, Float, Fraction, Total};
use crate::remedy::Remedy;
use crate::table::{Extreme, Modes, Stats, Table, Versus};

/// The seconds for a table that is too quick to be worth a cleverer method.
const CHEAP_TABLE: f64 = 0.02;
/// The seconds that a method may be expected to take for a figure that the answer can do without.
const OPTIONAL: f64 = 0.3;
/// The work after which such a figure is given up, for when the estimates were wrong.
const MOST_OPTIONAL: f64 = 10.0 * OPTIONAL;
/// About how many tails a search compares, which share its time.
const PROBES: f64 = 8.0;

impl Sum {
    /// The chance of a total from `at_least` to `at_most`.
    pub(crate) fn chance(
        &self,
        at_least: Option<i64>,
        at_most: Option<i64>,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Chance> {
        let (pile, grid) = Pile::of(self);
        grid.event(&pile, at_least, at_most).chance(precision, ctx)
    }

    /// The same chance, modulo `prime`.
    pub(crate) fn chance_modulo(
        &self,
        at_least: Option<i64>,
        at_most: Option<i64>,
        prime: u64,
        ctx: &Context,
    ) -> Result<u64> {
        let (pile, grid) = Pile::of(self);
        modulo(grid.event(&pile, at_least, at_most), prime, ctx)
    }

    /// The chances that this sum is higher than, equal to and lower than another. All three are
    /// exact, or none is.
    pub(crate) fn versus(
        &self,
        other: &Self,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Versus> {
        let (pile, grid) = Pile::of_difference(self, other)?;
        let ranges = [(Some(1), None), (Some(0), Some(0)), (None, Some(-1))];
        let [win, tie, lose] = ranges.map(|(low, high)| grid.event(&pile, low, high));
        let mut chances = [
            win.chance(precision, ctx)?,
            tie.chance(precision, ctx)?,
            lose.chance(precision, ctx)?,
        ];
        if !chances.iter().all(Chance::is_exact) {
            chances = chances.map(|chance| Chance::float(chance.value()));
        }
        let [win, tie, lose] = chances;
        Ok(Versus { win, tie, lose })
    }

    /// A function from a range of totals to its chance in floats, which shares work between calls.
    pub(crate) fn float_chances(&self, ctx: &Context) -> impl Fn(i64, i64) -> Result<Float> {
        let (pile, grid) = Pile::of(self);
        move |from, to| {
            Ok(grid.event(&pile, Some(from), Some(to)).chance(Precision::Float, ctx)?.value())
        }
    }

    /// The rows of the totals from `from` to `to`.
    pub(crate) fn table_between(
        &self,
        from: Option<i64>,
        to: Option<i64>,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Table> {
        rows::table_between(self, from, to, precision, ctx)
    }

    /// The first total, from the bottom or the top, by which the chance adds up to `level`, and the
    /// chance that it adds up to. The level is from 0 to 1. `None` if no method settles it.
    pub(crate) fn threshold(
        &self,
        from_top: bool,
        level: &Fraction,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Option<(i64, Chance)>> {
        let (upright, grid) = Pile::of(self);
        let pile = if from_top { upright.mirror()? } else { &upright };
        if precision == Precision::Exact {
            pile.require_exact()?;
        }
        let search = TailSearch { pile, level, seconds: f64::INFINITY, ctx };
        let Some(place) = search.run()? else { return Ok(None) };
        let chance = pile.between(0, place).chance(precision, ctx)?;
        Ok(Some((grid.total(if from_top { pile.span - place } else { place }), chance)))
    }

    /// Every most likely total.
    pub(crate) fn modes(&self, ctx: &Context) -> Result<Modes> {
        modes::within(self, f64::INFINITY, ctx)?.ok_or_else(|| {
            Error::limit(
                "the most likely totals of this roll cannot be told apart within the limits",
            )
            .with_help("ask for its mean or its median")
            .or(Remedy::MoreTime)
            .or(Remedy::MoreMemory)
        })
    }

    /// The smallest mode, unless deciding it would take long.
    pub(crate) fn mode_if_quick(&self, ctx: &Context) -> Result<Option<Total>> {
        let modes = ctx.optionally(MOST_OPTIONAL, |ctx| modes::within(self, OPTIONAL, ctx))?;
        Ok(modes.flatten().filter(Modes::is_exact).and_then(|modes| modes.smallest().total()))
    }

    /// The mean and the variance. A die in floats enters with its rounded moments.
    pub(crate) fn moments(&self, ctx: &Context) -> Result<(RBig, RBig)> {
        let (mean, variance) = moments_of(self.groups(), ctx)?;
        Ok((mean + RBig::from(self.min()), variance))
    }

    /// The median and the mode are left out where deciding them would take long.
    pub(crate) fn stats(&self, precision: Precision, ctx: &Context) -> Result<Stats> {
        let ((pile, grid), level) = (Pile::of(self), &Fraction::reduced(1, 2u8.into()));
        if precision == Precision::Exact {
            pile.require_exact()?;
        }
        let (mean, variance) = self.moments(ctx)?;
        let figure = |ratio: RBig| match Fraction::from_ratio(ratio) {
            fraction if self.is_exact() && precision != Precision::Float => Figure::exact(fraction),
            fraction => Figure::float(fraction.to_f64()),
        };
        let median = |ctx: &Context| {
            TailSearch { pile: &pile, level, seconds: OPTIONAL / PROBES, ctx }.run()
        };
        let median =
            ctx.optionally(MOST_OPTIONAL, median)?.flatten().map(|at| grid.total(at).into());
        let extremes = [self.min(), self.max()].map(|total| Extreme::At(total.into()));
        Ok(Stats::new(extremes, (figure(mean), figure(variance)), median, self.mode_if_quick(ctx)?))
    }
}
