//! The state that arithmetic on dice needs, and the operators that have short cuts.

use std::collections::VecDeque;

use super::Operation;
use crate::anydice::cache::Cache;
use crate::anydice::syntax::tree::NumericOperator;
use crate::anydice::tuning::SpeedUps;
use crate::context::{Context, Cost, Occasion, Precision};
use crate::error::Result;
use crate::model::Comparison;
use crate::sum::Sum;
use crate::table::Table;

/// Nanoseconds of work between reports to the context.
const REPORT_EVERY: u64 = 1 << 15;
/// A longer description costs more to carry about than its table would.
const MAX_GROUPS: usize = 128;

pub(crate) struct Calculator<'a> {
    pub(crate) ctx: &'a Context,
    pub(crate) precision: Precision,
    pub(crate) tuning: SpeedUps,
    /// Estimated nanoseconds spent so far, by which the speed-ups judge what is worth doing.
    pub(crate) work: u64,
    /// Whether some float has been so small that its digits mean nothing.
    pub(crate) lost_digits: bool,
    reported: u64,
    results: Cache<Operation, Sum>,
    /// Keyed by sums that start at 0.
    pub(super) tables: Cache<Sum, Table>,
    pub(super) recent: VecDeque<Sum>,
}

impl<'a> Calculator<'a> {
    pub(crate) fn new(precision: Precision, tuning: SpeedUps, ctx: &'a Context) -> Self {
        let (results, tables, recent) = Default::default();
        Self {
            ctx,
            precision,
            tuning,
            work: 0,
            lost_digits: false,
            reported: 0,
            results,
            tables,
            recent,
        }
    }

    #[inline(always)]
    pub(crate) fn spend(&mut self, nanoseconds: u64) -> Result<()> {
        self.work += nanoseconds;
        if self.work - self.reported < REPORT_EVERY {
            return Ok(());
        }
        let unreported = self.work - std::mem::replace(&mut self.reported, self.work);
        self.ctx.tick(unreported)
    }

    /// Adds work that the context has already been told of.
    pub(crate) fn note_work(&mut self, nanoseconds: u64) {
        self.work += nanoseconds;
        self.reported += nanoseconds;
    }

    /// Whether to keep exact a step of so many products of counts with `bits` bits, which are
    /// infinite if it starts from floats.
    pub(crate) fn affords_products(&self, bits: f64, products: f64) -> bool {
        // Counts of up to two words need no allocation, and cost about as much as floats.
        let extra =
            || Cost::new(if bits <= 128.0 { 0.0 } else { products * product_cost(bits) }, 0.0);
        self.precision.keeps_exact(Occasion::Looped { bits }, extra, Cost::default, self.ctx)
    }

    pub(crate) fn evaluate(&mut self, operation: Operation) -> Result<Sum> {
        self.spend(100 + operation.bytes() / 8)?;
        if !self.tuning.reuse_tables {
            return self.compute(&operation);
        }
        if let Some(known) = self.results.get(&operation) {
            return Ok(known.clone());
        }
        let result = self.compute(&operation)?;
        let bytes = operation.bytes() + 300;
        self.results.insert(operation, result.clone(), bytes, self.ctx);
        Ok(result)
    }

    /// `None` is the empty die.
    pub(crate) fn arithmetic(
        &mut self,
        operator: NumericOperator,
        left: Option<Sum>,
        right: Option<Sum>,
    ) -> Result<Option<Sum>> {
        let empty_is_zero = matches!(
            operator,
            NumericOperator::Add | NumericOperator::Subtract | NumericOperator::Or
        );
        let (left, right) = match (left, right) {
            (Some(left), Some(right)) => (left, right),
            (None, None) => return Ok(None),
            (left, right) if empty_is_zero => (left.unwrap_or_default(), right.unwrap_or_default()),
            _ => return Ok(None),
        };
        let groups = left.groups().len() + right.groups().len();
        self.spend(80 + 30 * groups as u64)?;
        let symbolic = self.tuning.symbolic_sums;
        let result = match operator {
            NumericOperator::Add if symbolic => left.plus(&right)?,
            NumericOperator::Subtract if symbolic && right.min() > i64::MIN => {
                left.plus(&right.scaled(-1)?)?
            }
            NumericOperator::Multiply if symbolic && left.groups().is_empty() => {
                right.scaled(left.min())?
            }
            NumericOperator::Multiply if symbolic && right.groups().is_empty() => {
                left.scaled(right.min())?
            }
            NumericOperator::And | NumericOperator::Or if self.tuning.formulas => {
                let left = self.compare(Comparison::NotEqual, left, Sum::default())?;
                let right = self.compare(Comparison::NotEqual, right, Sum::default())?;
                self.evaluate(Operation::Arithmetic(operator, left, right))?
            }
            _ => self.evaluate(Operation::Arithmetic(operator, left, right))?,
        };
        if result.groups().len() <= MAX_GROUPS {
            return Ok(Some(result));
        }
        let table = self.table(&result)?;
        self.die(&table).map(Some)
    }

    pub(crate) fn compare(&mut self, test: Comparison, left: Sum, right: Sum) -> Result<Sum> {
        if self.tuning.formulas && (left.max() < right.min() || right.max() < left.min()) {
            return Ok(Sum::constant(test.holds(left.min(), right.min()).into()));
        }
        self.evaluate(Operation::Compare(test, left, right))
    }
}

/// Nanoseconds to multiply two counts into one of `bits` bits, and add it to another.
pub(crate) fn product_cost(bits: f64) -> f64 {
    let words = bits / 64.0;
    if bits <= 128.0 {
        10.0
    } else {
        40.0 + words + (words * words / 4.0).min(4.0 * words.powf(1.5))
    }
}
