//! Every call that a question makes into `solve`.

use std::sync::atomic::Ordering;
use std::sync::{MutexGuard, PoisonError};

use super::Roll;
use crate::context::{Context, Precision};
use crate::error::{ErrorKind, Result};
use crate::model::{Datum, Expr, NodeId};
use crate::quantity::{Engine, Quantity};
use crate::solve::{self, Decisions, Listed, Strategy};

/// The work that rolling spends to learn whether another outcome would fail.
const CHECK_SECONDS: f64 = 0.05;

impl Roll {
    /// The outcomes within reach, be they numbers, text or records.
    pub(super) fn listed(&self, engine: Engine) -> Result<Listed> {
        self.deciding(|decisions| solve::outcomes_of(self.program(), engine, decisions))
    }

    /// The total of the roll, or of a part of it that mentions no names.
    pub(super) fn value_of(&self, expr: &Expr, engine: Engine) -> Result<Quantity> {
        self.deciding(|decisions| solve::value_of(self.program(), expr, engine, decisions))
    }

    /// Fails if a brief look shows that some outcome would, as by dividing by zero.
    pub(super) fn check_outcomes(&self, ctx: &Context) -> Result<()> {
        let fault = match self.0.fault.get() {
            Some(fault) => fault,
            None => {
                let build = |ctx: &Context| {
                    let engine = self.engine(Precision::Auto, ctx);
                    self.deciding(|decisions| solve::check(self.program(), engine, decisions))
                };
                let fault = match ctx.optionally(CHECK_SECONDS, build) {
                    Err(error) if error.kind() != ErrorKind::Input => return Err(error),
                    result => result.err(),
                };
                self.0.fault.get_or_init(|| fault)
            }
        };
        fault.clone().map_or(Ok(()), Err)
    }

    /// Whether, in any answer so far, floats could not tell the best option from another.
    pub(crate) fn had_close_call(&self) -> bool {
        self.0.close_call.load(Ordering::Relaxed)
    }

    /// Runs the solver, and notes a close call.
    fn deciding<T>(&self, work: impl FnOnce(&mut Decisions) -> Result<T>) -> Result<T> {
        let mut decisions = Decisions::default();
        let result = work(&mut decisions)?;
        self.0.close_call.fetch_or(decisions.close_call, Ordering::Relaxed);
        Ok(result)
    }

    /// Worked out once, when first needed.
    pub(super) fn strategy(&self, ctx: &Context) -> Result<MutexGuard<'_, Option<Strategy>>> {
        let mut strategy = self.0.strategy.lock().unwrap_or_else(PoisonError::into_inner);
        if strategy.is_none() {
            *strategy = self.deciding(|decisions| {
                decisions.taken = Some(Strategy::default());
                solve::check(self.program(), self.engine(Precision::Auto, ctx), decisions)?;
                Ok(decisions.taken.take())
            })?;
        }
        Ok(strategy)
    }

    /// The option that a choice takes when it captures these values.
    pub(super) fn option_taken(
        &self,
        node: NodeId,
        situation: &[Datum],
        ctx: &Context,
    ) -> Result<usize> {
        let known = self
            .strategy(ctx)?
            .as_ref()
            .and_then(|it| Some(it.get(&(node, situation.to_vec()))?.option));
        // A roll can get further than any answer had to look.
        known.map_or_else(
            || solve::option_in(self.program(), node, situation, self.engine(Precision::Auto, ctx)),
            Ok,
        )
    }
}
