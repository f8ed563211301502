//! Rolls made from a list of outcomes.

use std::sync::Arc;

use super::Roll;
use crate::compose::Method;
use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::model::Shares;
use crate::number::{Fraction, Mass};
use crate::table::{Distribution, Outcome};

/// An option as a roll, as a recipe and as a node, with its weight.
const OPTION_BYTES: u64 = 500;
const OPTION_NANOSECONDS: u64 = 300;

impl Roll {
    /// Picks one of the options, in proportion to their weights, and rolls it.
    ///
    /// # Errors
    ///
    /// Fails if a weight is negative, or none is above zero.
    ///
    /// ```
    /// use pipsum::{Context, Precision, Roll};
    ///
    /// let ctx = Context::new();
    /// let loaded = Roll::from_weights([(1, 1), (6, 3)], &ctx)?;
    /// assert_eq!(loaded.moments(Precision::Exact, &ctx)?.0.value(), 4.75);
    /// # Ok::<(), pipsum::Error>(())
    /// ```
    pub fn from_weights(
        options: impl IntoIterator<Item = (impl Into<Self>, impl Into<Fraction>)>,
        ctx: &Context,
    ) -> Result<Self> {
        let options = options.into_iter().map(|(option, weight)| match weight.into() {
            weight if weight.is_negative() => Err(Error::input("a weight cannot be negative")),
            weight => Ok((option.into(), Mass::Exact(weight))),
        });
        Self::one_of(options, ctx)
    }

    /// The roll that picks a row of `table` in proportion to its chance, and then rolls what `option`
    /// makes of that outcome; a row with `None` is never picked. So for a part of a table it is the
    /// roll given that the total lies in that part. It has exact answers only if the table is exact.
    ///
    /// # Errors
    ///
    /// Fails as `option` does, and if the table is endless or only bounded, or no row is left.
    pub fn from_table(
        table: &Distribution,
        mut option: impl FnMut(Outcome) -> Result<Option<Self>>,
        ctx: &Context,
    ) -> Result<Self> {
        if table.beyond().is_some() || table.error_bound().is_some() {
            return Err(Error::input(
                "these outcomes never end, so no list of them makes a whole roll",
            )
            .with_help("cap the roll first, as in `min(d6!, 100)`"));
        }
        let options = table.rows().filter_map(|row| {
            let ways = row.count().map(|count| Mass::Exact(Fraction::reduced(count.0, 1u8.into())));
            let weight = ways.unwrap_or(Mass::Float(row.chance()));
            Some(option(row.outcome()).transpose()?.map(|option| (option, weight)))
        });
        Self::one_of(options, ctx)
    }

    /// Rolls this, and then what `change` makes of the outcome. It lists the
    /// [`table`](Self::table) now, and calls `change` once for each.
    ///
    /// # Errors
    ///
    /// Fails as `table` or `change` does, and if the outcomes never end.
    ///
    /// ```
    /// use pipsum::{Context, Outcome, Precision, Roll};
    ///
    /// let (d6, ctx) = (Roll::parse("d6")?, Context::new());
    /// let reroll_ones = |outcome: &Outcome| match outcome {
    ///     Outcome::Number(face) if *face == 1 => Ok(d6.clone()),
    ///     other => Roll::try_from(other.clone()),
    /// };
    /// let (mean, _) = d6.map(reroll_ones, Precision::Exact, &ctx)?.moments(Precision::Exact, &ctx)?;
    /// assert_eq!(mean.fraction().unwrap().to_string(), "47/12");
    /// # Ok::<(), pipsum::Error>(())
    /// ```
    pub fn map<R: Into<Self>>(
        &self,
        mut change: impl FnMut(&Outcome) -> Result<R>,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Self> {
        let option = |outcome| Ok(Some(change(&outcome)?.into()));
        Self::from_table(&self.table(precision, ctx)?, option, ctx)
    }

    /// This roll, rolled again until its outcome passes `test`. It lists the outcomes as
    /// [`map`](Self::map) does.
    ///
    /// # Errors
    ///
    /// As `map`, and if no outcome passes.
    pub fn given(
        &self,
        mut test: impl FnMut(&Outcome) -> bool,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Self> {
        let option = |outcome| Ok(test(&outcome).then(|| Self::certain(outcome)));
        Self::from_table(&self.table(precision, ctx)?, option, ctx)
    }

    fn one_of(options: impl Iterator<Item = Result<(Self, Mass)>>, ctx: &Context) -> Result<Self> {
        let (mut rolls, mut weights, mut memory) = (Vec::new(), Vec::new(), ctx.reserve(0)?);
        for option in options {
            let (roll, weight) = option?;
            ctx.tick(OPTION_NANOSECONDS)?;
            if !weight.is_zero() {
                memory.grow(OPTION_BYTES)?;
                rolls.push(roll);
                weights.push(weight);
            }
        }
        Ok(Self::composed(Method::OneOf(Arc::new(Shares::new(&weights, ctx)?)), &rolls))
    }
}
