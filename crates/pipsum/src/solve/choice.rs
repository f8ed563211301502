//! `if`, `and` and `or`: conditions that are tried in turn.

use super::Builder;
use crate::error::{ErrorKind, Result};
use crate::model::{Comparison, Expr};
use crate::number::{Mass, Total};
use crate::quantity::{Engine, Growth, Part, Quantity, Range, arithmetic, compound, node};

/// The outcomes so far of a row of conditions.
struct Conditions {
    parts: Vec<Part>,
    /// The chance of surely getting to the next condition.
    ahead: Mass,
    /// The chance of a condition that was out of reach, and all that could follow from one.
    doubt: Mass,
    doubtful: Vec<Quantity>,
    outcomes_in_doubt: Vec<Quantity>,
    /// The chance of surely stopping at the last condition.
    stopping: Mass,
}

/// What a condition leaves possible.
#[derive(Clone, Copy)]
struct Possible {
    stop: bool,
    go_on: bool,
}

impl Conditions {
    #[inline(never)]
    fn new() -> Box<Self> {
        Box::new(Self {
            parts: Vec::new(),
            ahead: Mass::ONE,
            doubt: Mass::ZERO,
            doubtful: Vec::new(),
            outcomes_in_doubt: Vec::new(),
            stopping: Mass::ZERO,
        })
    }

    /// Tries a condition that stops the row when its truth is `stops`.
    #[inline(never)]
    fn test(&mut self, condition: Quantity, stops: bool, engine: Engine) -> Result<Possible> {
        let [yes, no, doubt] =
            arithmetic::verdict(engine, &condition, Comparison::NotEqual, Total::ZERO)?;
        let (stop, go_on) = if stops { (yes, no) } else { (no, yes) };
        let open = !doubt.is_zero();
        if open {
            self.doubt = self.doubt.plus(&doubt.times(&self.ahead));
            self.doubtful.push(condition);
        }
        engine.ctx.tick(2 * self.ahead.work())?;
        (self.stopping, self.ahead) = (stop.times(&self.ahead), go_on.times(&self.ahead));
        Ok(Possible { stop: open || !stop.is_zero(), go_on: open || !go_on.is_zero() })
    }

    #[inline(never)]
    fn stop_with(&mut self, outcome: Quantity) {
        if !self.doubtful.is_empty() {
            self.outcomes_in_doubt.push(outcome.clone());
        }
        self.parts.push((std::mem::replace(&mut self.stopping, Mass::ZERO), outcome));
    }

    #[inline(never)]
    fn end_with(&mut self, outcome: Quantity) {
        std::mem::swap(&mut self.stopping, &mut self.ahead);
        self.stop_with(outcome);
    }

    #[inline(never)]
    fn value(&mut self, engine: Engine) -> Result<Quantity> {
        let outcomes = &self.outcomes_in_doubt;
        if let Some(range) = outcomes.iter().map(Quantity::range).reduce(Range::hull) {
            let growth =
                outcomes.iter().map(Quantity::growth).fold(Growth::at_most(0.0), Growth::plus);
            let sources: Vec<_> = self.doubtful.iter().chain(outcomes).collect();
            self.parts.push((self.doubt.clone(), node::unknown(engine, range, growth, &sources)?));
        }
        compound::mixture(engine, std::mem::take(&mut self.parts))
    }
}

impl Builder<'_> {
    /// A fault counts only where it is sure that the roll can get there.
    fn reached(&mut self, expr: &Expr, surely: bool) -> Result<Quantity> {
        match self.value(expr) {
            Err(error) if !surely && error.kind() == ErrorKind::Input => self.anything(),
            value => value,
        }
    }

    #[inline(never)]
    pub(super) fn anything(&self) -> Result<Quantity> {
        node::unknown(self.engine, Range::ALL, Growth::UNKNOWN, &[])
    }

    #[inline(never)]
    pub(super) fn first_that_holds(
        &mut self,
        branches: &[(Expr, Expr)],
        otherwise: &Expr,
    ) -> Result<Quantity> {
        let mut choice: Option<Box<Conditions>> = None;
        for (condition, outcome) in branches {
            let surely = choice.as_ref().is_none_or(|choice| !choice.ahead.is_zero());
            let condition = self.reached(condition, surely)?;
            match condition.fixed() {
                Some(Total::ZERO) => continue,
                Some(_) if choice.is_none() => return self.value(outcome),
                _ => {}
            }
            let choice = choice.get_or_insert_with(Conditions::new);
            let possible = choice.test(condition, true, self.engine)?;
            if possible.stop {
                let outcome = self.reached(outcome, !choice.stopping.is_zero())?;
                choice.stop_with(outcome);
            }
            if !possible.go_on {
                return choice.value(self.engine);
            }
        }
        let Some(mut choice) = choice else { return self.value(otherwise) };
        let outcome = self.reached(otherwise, !choice.ahead.is_zero())?;
        choice.end_with(outcome);
        choice.value(self.engine)
    }

    /// `or` if `stops`, else `and`: that truth as soon as a part has it, or else the opposite.
    #[inline(never)]
    pub(super) fn until(&mut self, parts: &[Expr], stops: bool) -> Result<Quantity> {
        let truth = |holds: bool| Quantity::from(i64::from(holds));
        let mut choice: Option<Box<Conditions>> = None;
        for part in parts {
            let surely = choice.as_ref().is_none_or(|choice| !choice.ahead.is_zero());
            let part = self.reached(part, surely)?;
            match part.fixed() {
                Some(total) if (total != 0) != stops => continue,
                Some(_) if choice.is_none() => return Ok(truth(stops)),
                _ => {}
            }
            let choice = choice.get_or_insert_with(Conditions::new);
            let possible = choice.test(part, stops, self.engine)?;
            choice.stop_with(truth(stops));
            if !possible.go_on {
                return choice.value(self.engine);
            }
        }
        let Some(mut choice) = choice else { return Ok(truth(!stops)) };
        choice.end_with(truth(!stops));
        choice.value(self.engine)
    }
}
