//! Rolls made from a list of outcomes.

use std::sync::Arc;

use super::Roll;
use crate::compose::Method;
use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::model::Shares;
use crate::number::{Chance, Fraction, Mass};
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

    /// As [`from_weights`](Self::from_weights), with chances from other answers as the weights. The
    /// roll has exact answers only if they are all exact.
    ///
    /// # Errors
    ///
    /// Fails if a chance is only bounded, or none is above zero.
    pub fn from_chances<'a>(
        options: impl IntoIterator<Item = (impl Into<Self>, &'a Chance)>,
        ctx: &Context,
    ) -> Result<Self> {
        let options = options.into_iter().map(|(option, chance)| match chance.error_bound() {
            Some(_) => Err(not_all_listed()),
            None => Ok((option.into(), chance.clone().into())),
        });
        Self::one_of(options, ctx)
    }

    /// The roll whose totals are these rows, in proportion to their chances. So for a part of a table
    /// it is the roll given that the total lies in that part.
    ///
    /// # Errors
    ///
    /// Fails if the table is endless, only bounded, or empty.
    pub fn from_table(table: &Distribution, ctx: &Context) -> Result<Self> {
        if table.beyond().is_some() || table.error_bound().is_some() {
            return Err(not_all_listed());
        }
        let options = table.rows().map(|row| {
            let count =
                row.count().map(|count| Mass::Exact(Fraction::reduced(count.0, 1u8.into())));
            Ok((row.total().into(), count.unwrap_or(Mass::Float(row.chance()))))
        });
        Self::one_of(options, ctx)
    }

    /// Rolls this, and then what `change` makes of the outcome. It lists the
    /// [`outcomes`](Self::outcomes) now, and calls `change` once for each.
    ///
    /// # Errors
    ///
    /// Fails as `outcomes` or `change` does, and if the outcomes never end.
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
        self.reshaped(|outcome| Ok(Some(change(outcome)?.into())), precision, ctx)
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
        let kept = |outcome: &Outcome| Ok(test(outcome).then(|| Self::certain(outcome.clone())));
        self.reshaped(kept, precision, ctx)
    }

    fn reshaped(
        &self,
        mut change: impl FnMut(&Outcome) -> Result<Option<Self>>,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Self> {
        let outcomes = self.outcomes(precision, ctx)?;
        if outcomes.beyond().is_some() {
            return Err(not_all_listed());
        }
        let options = outcomes.rows().filter_map(|(outcome, chance)| {
            Some(change(outcome).transpose()?.map(|option| (option, chance.clone().into())))
        });
        Self::one_of(options, ctx)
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

fn not_all_listed() -> Error {
    Error::input("these outcomes never end, so no list of them makes a whole roll")
        .with_help("cap the roll first, as in `min(d6!, 100)`")
}
