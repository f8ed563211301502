//! Quantiles and target numbers.

use crate::answer::{Precision, Threshold};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::Fraction;
use crate::sum::Sum;

impl Sum {
    /// The smallest total `t` with `P(total <= t) >= level`.
    pub(crate) fn quantile(
        &self,
        level: &Fraction,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Threshold> {
        let total = self.first_reaching(level, ctx)?;
        Ok(Threshold {
            total: total.into(),
            chance: self.chance(None, Some(total), precision, ctx)?,
        })
    }

    /// The highest total `t` with `P(total >= t) >= level`.
    pub(crate) fn target(
        &self,
        level: &Fraction,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Threshold> {
        let total = -self.scaled(-1)?.first_reaching(level, ctx)?;
        Ok(Threshold {
            total: total.into(),
            chance: self.chance(Some(total), None, precision, ctx)?,
        })
    }

    pub(super) fn median_if_quick(&self, ctx: &Context) -> Result<Option<i64>> {
        self.first_reaching(&Fraction::reduced(1, 2u8.into()), ctx).map(Some)
    }

    fn first_reaching(&self, level: &Fraction, ctx: &Context) -> Result<i64> {
        if level.is_negative() || *level > Fraction::ONE {
            return Err(Error::input(format!("a chance must be from 0 to 1, and {level} is not")));
        }
        let table = self.table(Precision::Exact, ctx)?;
        let (mut low, mut high) = (self.min(), self.max());
        while low < high {
            let middle = low.wrapping_add_unsigned(high.abs_diff(low) / 2);
            if table.chance_between(None, Some(middle), ctx)?.fraction() >= Some(level) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        Ok(low)
    }
}
