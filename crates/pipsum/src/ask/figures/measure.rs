//! The value of one `prob`, `mean`, `variance` or `distance`.

use dashu_int::UBig;
use dashu_ratio::RBig;

use super::fold::outer_name;
use super::real::ROUNDING;
use super::{Known, Real, Settler};
use crate::ask::{Roll, only_bounded};
use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::model::{Expr, Measure};
use crate::number::{Float, FloatSum, Total};
use crate::table::{Distribution, Row};

/// The figures that are kept for later combinations.
const MOST_SHARED: usize = 1 << 12;

const ROW_NANOSECONDS: u64 = 200;

impl<'a> Settler<'a> {
    #[inline(never)]
    pub(super) fn measured(
        &mut self,
        figure: &Expr,
        measure: Measure,
        arguments: &'a [Expr],
        names: &mut Vec<Known<'a>>,
    ) -> Result<Real> {
        let key = (figure.id, self.parameters_of(figure));
        if let Some(known) = self.shared.get(&key) {
            return Ok(known.clone());
        }
        let value = match self.by_paths(measure, arguments, names) {
            Some(value) => value,
            None => self.solved(measure, arguments, names)?,
        };
        if key.1.len() < self.parameters.len()
            && self.program.reads.names(figure).is_empty()
            && self.shared.len() < MOST_SHARED
        {
            self.shared.insert(key, value.clone());
        }
        Ok(value)
    }

    fn solved(
        &mut self,
        measure: Measure,
        arguments: &'a [Expr],
        names: &mut Vec<Known<'a>>,
    ) -> Result<Real> {
        let (precision, ctx, roll) = (self.precision, self.ctx, self.closed(&arguments[0], names)?);
        match measure {
            Measure::Prob if !roll.is_yes_or_no() => {
                Err(Error::input("`prob` is the chance of a test, and this is not yes or no")
                    .with_span(arguments[0].span.clone())
                    .with_help(
                        "add a comparison, as in `prob(2d6 >= 8)` or `prob(result == \"hit\")`",
                    ))
            }
            Measure::Prob => {
                Real::of_chance(&roll.chance(Some(Total::ONE), None, precision, ctx)?)
            }
            Measure::Variance => Ok(roll.moments(precision, ctx)?.1.into()),
            Measure::Distance => {
                let other = self.closed(&arguments[1], names)?.table(precision, ctx)?;
                distance(&roll.table(precision, ctx)?, &other, precision, ctx)
            }
            _ => Ok(roll.mean(precision, ctx)?.into()),
        }
    }

    /// The roll of a part of the program, which may read only names that are known.
    pub(super) fn closed(&mut self, expr: &'a Expr, names: &mut Vec<Known<'a>>) -> Result<Roll> {
        let left = self.written(expr, names)?;
        if let Some((place, span)) = outer_name(&left, names.len())
            && let Known::Rolled(name) = names[place]
        {
            let message =
                format!("a figure is known before any die is rolled, and `{name}` is not");
            return Err(Error::input(message).with_span(span.clone()).with_help(format!(
                "roll it inside the figure, as in `prob(let {name} = d6; d6 > {name})`; to name \
                 dice without rolling them, write `def {name} = …`, or `dice {name}` for a parameter"
            )));
        }
        self.roll_of(left, names.len())
    }
}

/// Half the sum of |p - q| over all outcomes, which is 1 less the sum of min(p, q).
fn distance(
    first: &Distribution,
    second: &Distribution,
    precision: Precision,
    ctx: &Context,
) -> Result<Real> {
    let words = first.table.words() + second.table.words();
    ctx.tick((ROW_NANOSECONDS + words * words) * first.table.len() as u64)?;
    let common = || first.rows().filter_map(|row| Some((row, second.get(row.outcome())?)));
    // What an endless roll leaves unlisted can meet only what the other has besides those in common.
    let shared = common().count();
    let unlisted = |rows: &Distribution, other: &Distribution| {
        let has_others = other.len() > shared || other.beyond.is_some();
        rows.beyond().filter(|_| has_others).map_or(Float::ZERO, |beyond| beyond.value())
    };
    let slack = unlisted(first, second) + unlisted(second, first);
    if let Some((a, b)) = first.denominator().zip(second.denominator()).filter(|_| slack.is_zero())
    {
        let ways = |row: Row, times: &UBig| row.count().map_or(UBig::ZERO, |count| count.0 * times);
        let overlap: UBig = common().map(|(p, q)| ways(p, &b.0).min(ways(q, &a.0))).sum();
        return Ok((RBig::ONE - RBig::from_parts(overlap.into(), a.0 * b.0)).into());
    }
    if precision == Precision::Exact {
        return Err(only_bounded());
    }
    let mut overlap = FloatSum::default();
    common().for_each(|(p, q)| overlap.add(p.chance().min(q.chance())));
    let bound = first.error_bound.unwrap_or_default() + second.error_bound.unwrap_or_default();
    let error = slack + bound + overlap.value() * Float::new(ROUNDING);
    Real::rounded(Float::ONE.saturating_sub(overlap.value()), Some(error))
}
