//! The chance of a range of totals.

use super::exact::modulo;
use super::float::USUAL;
use super::pile::{Event, Pile};
use crate::answer::{Chance, Versus};
use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::number::Float;
use crate::sum::Sum;
use crate::sum::plan::query::exact::ExactPlan;
use crate::sum::plan::query::{Value, approximate, exact_if_wanted};

impl Sum {
    /// The chance of a total from `at_least` to `at_most`.
    pub(crate) fn chance(
        &self,
        at_least: Option<i64>,
        at_most: Option<i64>,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Chance> {
        let (pile, grid) = self.pile();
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
        let (pile, grid) = self.pile();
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
        let (pile, grid) = self.pile_less(other)?;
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
}

impl Event<'_> {
    pub(super) fn chance(self, precision: Precision, ctx: &Context) -> Result<Chance> {
        let plan = match precision {
            Precision::Exact => ExactPlan::new(self, ctx)?,
            _ => ExactPlan::at_a_glance(self, ctx)?,
        };
        Ok(match exact_if_wanted(&plan, precision, ctx)? {
            Some(fraction) => Chance::exact(fraction),
            None => Chance::float(
                approximate(&plan, USUAL, f64::INFINITY, ctx)?.ok_or_else(too_rough)?.rounded(),
            ),
        })
    }

    /// Whether any of the totals can be rolled; `None` if that takes more than `seconds`.
    fn is_possible(self, seconds: f64, ctx: &Context) -> Result<Option<bool>> {
        let value = approximate(&ExactPlan::at_a_glance(self, ctx)?, USUAL, seconds, ctx)?;
        Ok(value.map(|value| !value.rounded().is_zero()))
    }
}

impl Pile {
    /// The first possible total from `low` to `high`, or `high + 1`; `None` if a step of the search
    /// takes more than `seconds`. Stretches of doubling length are tried, then halved.
    pub(super) fn first_possible(
        &self,
        mut low: i128,
        high: i128,
        seconds: f64,
        ctx: &Context,
    ) -> Result<Option<i128>> {
        let (mut length, mut found) = (1, None);
        while low <= high && found != Some(low) {
            let last =
                found.map_or((low + length - 1).min(high), |end: i128| low + (end - low) / 2);
            match self.between(low, last).is_possible(seconds, ctx)? {
                None => return Ok(None),
                Some(true) => found = Some(last),
                Some(false) => (low, length) = (last + 1, 2 * length),
            }
        }
        Ok(Some(low))
    }
}

impl Value {
    pub(super) fn rounded(&self) -> Float {
        match self {
            Self::Exact(fraction) => fraction.magnitude(),
            Self::Near(ball) => ball.magnitude(),
        }
    }
}

pub(super) fn too_rough() -> Error {
    Error::limit("no method reaches 12 digits for this chance within the limits").with_help(
        "the faces of these dice are too sparse and unrelated; use fewer, or raise the limits",
    )
}
