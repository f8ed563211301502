//! The mean and variance in closed form.

use dashu_int::UBig;
use dashu_ratio::RBig;

use super::{DiceGroup, Shape};
use crate::context::Context;
use crate::error::Result;
use crate::number::Figure;

/// The mean and variance of dice that start at 0. A die in floats enters with its rounded moments.
pub(super) fn moments_of(groups: &[DiceGroup], ctx: &Context) -> Result<(RBig, RBig)> {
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
        &Shape::Uniform(sides) => fair_moments(sides - 1),
        Shape::Custom(table) => {
            table.moments(ctx)?.map(|(a, b)| (ratio(a), ratio(b))).unwrap_or_default()
        }
    })
}

/// The mean and variance of a fair die with the faces `0..=top`.
pub(crate) fn fair_moments(top: u64) -> (RBig, RBig) {
    let top = UBig::from(top);
    let variance = RBig::from_parts(((&top + 2u8) * &top).into(), 12u8.into());
    (RBig::from_parts(top.into(), 2u8.into()), variance)
}
