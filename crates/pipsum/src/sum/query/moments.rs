//! The mean and variance in closed form, and the statistics built on them.

use dashu_int::UBig;
use dashu_ratio::RBig;

use super::pile::Pile;
use crate::answer::{Figure, Modes, Stats};
use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::number::{Fraction, Total};
use crate::sum::plan::query::OPTIONAL;
use crate::sum::{Group, Shape, Sum};

impl Sum {
    /// The mean and the variance: exact unless floats are asked for or a die is in floats.
    pub(crate) fn moments(&self, precision: Precision, ctx: &Context) -> Result<(Figure, Figure)> {
        if precision == Precision::Exact {
            self.pile().0.require_exact()?;
        }
        let (mean, variance) = moments_of(self.groups(), ctx)?;
        let figure = |ratio: RBig| match Fraction::from_ratio(ratio) {
            fraction if self.is_exact() && precision != Precision::Float => Figure::exact(fraction),
            fraction => Figure::float(fraction.to_f64()),
        };
        Ok((figure(mean + RBig::from(self.min())), figure(variance)))
    }

    /// The median and the mode are left out where deciding them would take long.
    pub(crate) fn stats(&self, precision: Precision, ctx: &Context) -> Result<Stats> {
        /// For when the estimates are wrong, or the machine is slow.
        const MOST_SECONDS: f64 = 10.0 * OPTIONAL;
        let (mean, variance) = self.moments(precision, ctx)?;
        let median = ctx.optionally(MOST_SECONDS, |ctx| self.median_if_quick(ctx))?;
        let modes = ctx.optionally(MOST_SECONDS, |ctx| self.modes_within(OPTIONAL, ctx))?;
        Ok(Stats {
            min: Some(self.min().into()),
            max: Some(self.max().into()),
            mean,
            variance,
            median: median.flatten().map(Total::from),
            mode: modes.flatten().filter(Modes::is_exact).map(|modes| modes.smallest()),
        })
    }
}

impl Pile {
    pub(crate) fn require_exact(&self) -> Result<()> {
        if self.is_exact() {
            return Ok(());
        }
        Err(Error::limit("part of this roll is known only in floating point")
            .with_help("ask for the answer in floating point"))
    }
}

/// The mean and variance of dice that start at 0. A die in floats enters with its rounded moments.
pub(super) fn moments_of(groups: &[Group], ctx: &Context) -> Result<(RBig, RBig)> {
    let (mut mean, mut variance) = (RBig::ZERO, RBig::ZERO);
    for group in groups {
        ctx.tick(1000)?;
        let (die_mean, die_variance) = moments_of_one(&group.die.shape, ctx)?;
        let reach = UBig::from(group.count) * group.die.step;
        mean += die_mean * &reach;
        variance += die_variance * (reach * group.die.step);
    }
    Ok((mean, variance))
}

fn moments_of_one(shape: &Shape, ctx: &Context) -> Result<(RBig, RBig)> {
    let ratio = |figure: Figure| match figure.fraction() {
        Some(fraction) => fraction.to_ratio(),
        None => RBig::try_from(figure.value()).unwrap_or_default(),
    };
    Ok(match shape {
        &Shape::Uniform(sides) => (
            RBig::from_parts((sides - 1).into(), 2u8.into()),
            RBig::from_parts((u128::from(sides).pow(2) - 1).into(), 12u8.into()),
        ),
        Shape::Custom(table) => {
            table.moments(ctx)?.map(|(a, b)| (ratio(a), ratio(b))).unwrap_or_default()
        }
    })
}
