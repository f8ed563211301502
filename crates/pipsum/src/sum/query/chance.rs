//! The chance of a range of totals.

use dashu_int::UBig;

use crate::answer::{Chance, Precision, Versus};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::sum::Sum;
use crate::table::Table;

impl Sum {
    /// The chance of a total from `at_least` to `at_most`.
    pub(crate) fn chance(
        &self,
        at_least: Option<i64>,
        at_most: Option<i64>,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Chance> {
        self.table(precision, ctx)?.chance_between(at_least, at_most, ctx)
    }

    /// The same chance, modulo `prime`.
    pub(crate) fn chance_modulo(
        &self,
        at_least: Option<i64>,
        at_most: Option<i64>,
        prime: u64,
        ctx: &Context,
    ) -> Result<u64> {
        let chance = self.chance(at_least, at_most, Precision::Exact, ctx)?;
        let ring = dashu_int::fast_div::ConstDivisor::new(UBig::from(prime.max(2)));
        let residue = chance.fraction().and_then(|fraction| {
            let (above, below) = fraction.parts();
            let residue = ring.reduce(above.clone()) * ring.reduce(below.clone()).inv()?;
            u64::try_from(residue.residue()).ok()
        });
        residue.ok_or_else(|| Error::input(format!("{prime} divides the denominator")))
    }

    /// The chances that this sum is higher than, equal to and lower than another.
    pub(crate) fn versus(
        &self,
        other: &Self,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Versus> {
        let difference = self.plus(&other.scaled(-1)?)?;
        let chance = |low, high| difference.chance(low, high, precision, ctx);
        let (win, lose) = (chance(Some(1), None)?, chance(None, Some(-1))?);
        Ok(Versus { win, tie: chance(Some(0), Some(0))?, lose })
    }

    /// The rows of the totals from `from` to `to`.
    pub(crate) fn table_between(
        &self,
        from: Option<i64>,
        to: Option<i64>,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Table> {
        Ok(self.table(precision, ctx)?.window(from, to))
    }
}
