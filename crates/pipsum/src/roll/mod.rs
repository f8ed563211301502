//! The description of a roll, and the choice of method for a question.

pub(crate) mod expr;
mod simulate;

pub use simulate::{Rolled, Roller};

use expr::Expr;

/// A roll.
#[derive(Debug, Clone)]
pub struct Roll {
    expr: Expr,
    reading: String,
    notes: Vec<String>,
}

impl Roll {
    pub(crate) fn new(expr: Expr, reading: String, notes: Vec<String>) -> Self {
        Self { expr, reading, notes }
    }

    pub(crate) fn expr(&self) -> &Expr {
        &self.expr
    }

    /// The roll in words.
    pub fn reading(&self) -> &str {
        &self.reading
    }

    /// Remarks on how the text was read.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

use crate::answer::*;
use crate::number::{Fraction, Total};
use crate::sum::Sum;
use crate::{Context, Error, Result};

fn plain_sum(expr: &Expr, ctx: &Context) -> Result<Sum> {
    use expr::{Kind, Member, Score};
    let refuse = || Error::limit("only plain sums can be answered").with_span(expr.span.clone());
    let mut parts = Vec::new();
    match &expr.kind {
        Kind::Number(total) => parts.push(Sum::constant(total.to_i64().ok_or_else(refuse)?)),
        Kind::Sum(terms) => {
            for term in terms {
                parts.push(plain_sum(&term.expr, ctx)?.scaled(if term.subtracted {
                    -1
                } else {
                    1
                })?);
            }
        }
        Kind::Pool(term) if term.arguments.is_empty() => {
            let pool = term.resolve(&[])?;
            let [Member::Dice(dice)] = &pool.members[..] else { return Err(refuse()) };
            let is_plain = dice.landing == Default::default() && matches!(pool.score, Score::Sum);
            if !(is_plain && pool.keeps.is_empty() && dice.steps.is_empty()) {
                return Err(refuse());
            }
            parts.push(match dice.die.runs() {
                [run] => Sum::uniform(dice.count, run.low, run.high)?,
                runs => {
                    let _memory = ctx.reserve(dice.die.count().saturating_mul(32))?;
                    let faces = |run: &expr::FaceRun| {
                        (run.low..=run.high).zip(std::iter::repeat(run.repeats.into()))
                    };
                    let whole = dashu_int::UBig::from(dice.die.count());
                    let table = crate::table::Table::from_rows(
                        runs.iter().flat_map(faces).collect(),
                        whole,
                        ctx,
                    )?;
                    Sum::custom(dice.count, &table, ctx)?
                }
            });
        }
        _ => return Err(refuse()),
    }
    Sum::of(parts)
}

#[allow(missing_docs)]
impl Roll {
    pub fn is_yes_or_no(&self) -> bool {
        self.expr.is_yes_or_no()
    }
    pub fn row_estimate(&self) -> Option<u64> {
        Some(plain_sum(&self.expr, &Context::new()).ok()?.row_bound())
    }
    pub fn table(&self, precision: Precision, ctx: &Context) -> Result<Distribution> {
        self.table_between(None, None, precision, ctx)
    }
    pub fn table_between(
        &self,
        from: Option<Total>,
        to: Option<Total>,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Distribution> {
        Ok(plain_sum(&self.expr, ctx)?
            .table_between(from.map(Total::ceil), to.map(Total::floor), precision, ctx)?
            .into())
    }
    pub fn histogram(
        &self,
        from: Option<Total>,
        to: Option<Total>,
        bins: usize,
        ctx: &Context,
    ) -> Result<Histogram> {
        plain_sum(&self.expr, ctx)?.histogram(
            from.map(Total::ceil),
            to.map(Total::floor),
            bins,
            ctx,
        )
    }
    pub fn chance(
        &self,
        from: Option<Total>,
        to: Option<Total>,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Chance> {
        plain_sum(&self.expr, ctx)?.chance(
            from.map(Total::ceil),
            to.map(Total::floor),
            precision,
            ctx,
        )
    }
    pub fn chance_modulo(
        &self,
        from: Option<Total>,
        to: Option<Total>,
        prime: u64,
        ctx: &Context,
    ) -> Result<u64> {
        plain_sum(&self.expr, ctx)?.chance_modulo(
            from.map(Total::ceil),
            to.map(Total::floor),
            prime,
            ctx,
        )
    }
    pub fn modes(&self, ctx: &Context) -> Result<Modes> {
        plain_sum(&self.expr, ctx)?.modes(ctx)
    }
    pub fn stats(&self, precision: Precision, ctx: &Context) -> Result<Stats> {
        plain_sum(&self.expr, ctx)?.stats(precision, ctx)
    }
    pub fn moments(&self, precision: Precision, ctx: &Context) -> Result<(Figure, Figure)> {
        plain_sum(&self.expr, ctx)?.moments(precision, ctx)
    }
    pub fn quantile(
        &self,
        level: &Fraction,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Threshold> {
        plain_sum(&self.expr, ctx)?.quantile(level, precision, ctx)
    }
    pub fn target(
        &self,
        level: &Fraction,
        precision: Precision,
        ctx: &Context,
    ) -> Result<Threshold> {
        plain_sum(&self.expr, ctx)?.target(level, precision, ctx)
    }
    pub fn versus(&self, other: &Self, precision: Precision, ctx: &Context) -> Result<Versus> {
        plain_sum(&self.expr, ctx)?.versus(&plain_sum(&other.expr, ctx)?, precision, ctx)
    }
}
