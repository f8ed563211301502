//! The runs of one expansion: every combination of outcomes, the leftmost changing fastest.

use std::sync::{Arc, Mutex, PoisonError};

use super::axis::Axis;
use super::outcomes::OutcomeSums;
use super::{AnyExpansion, Expansion, ExpansionStep};
use crate::anydice::code::Register;
use crate::anydice::dice::Calculator;
use crate::anydice::value::Value;
use crate::anydice::watch::Watch;
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::number::Weight;

/// Threads take turns of this many runs, and progress is reviewed once in this many.
pub(crate) const BLOCK: u64 = 256;
/// Nanoseconds that even the simplest run takes.
const LEAST_RUN_COST: f64 = 10.0;

pub(super) fn admit_runs(runs: f64, ctx: &Context) -> Result<()> {
    ctx.admit(Cost::new(runs * LEAST_RUN_COST, 0.0)).map_err(|error| {
        error.with_help(format!(
            "the function would run for each of {runs:.1e} outcomes; give it fewer dice, or dice \
             with fewer different faces"
        ))
    })
}

/// Where threads leave their outcomes.
type Returns<'a, W> = Arc<Mutex<Vec<Option<OutcomeSums<'a, W>>>>>;

pub(super) struct Runs<'a, W: Weight> {
    pub(super) axes: Vec<Axis<W>>,
    /// For each axis, the product of the weights of all later ones.
    later: Vec<W>,
    /// Registers to set before each run.
    resets: Vec<(Register, Value)>,
    pub(super) outcomes: OutcomeSums<'a, W>,
    /// Nanoseconds for each run, outside the body.
    pub(super) overhead: u64,
    /// The runs made in this pass over the outcomes.
    done: u64,
    /// While any roll is watched: the run after which a pass known to be too coarse is given up.
    patience: Option<u64>,
    /// The steps that may yet be spent on classes before it is better to walk every roll.
    budget: f64,
    returns: Option<Returns<'a, W>>,
    /// For one of several threads: which, and of how many.
    turn: Option<(usize, usize)>,
}

impl<'a, W: Weight> Runs<'a, W> {
    pub(super) fn new(
        axes: Vec<Axis<W>>,
        resets: Vec<(Register, Value)>,
        overhead: u64,
        budget: f64,
        ctx: &'a Context,
    ) -> Result<Self> {
        Ok(Self {
            later: vec![W::one(); axes.len()],
            budget,
            axes,
            resets,
            outcomes: OutcomeSums::new(ctx)?,
            overhead,
            done: 0,
            patience: None,
            returns: None,
            turn: None,
        })
    }

    pub(super) fn len(&self) -> f64 {
        self.axes.iter().map(Axis::len).product()
    }

    fn watches(&self) -> impl Iterator<Item = &Watch> {
        self.axes.iter().filter_map(Axis::watch)
    }

    fn is_stale(&self) -> bool {
        self.watches().any(Watch::is_stale)
    }

    /// Moves on by `steps` runs, and gives the last axis that moved, unless that passed the end.
    #[inline(always)]
    fn advance(&mut self, mut steps: usize, ctx: &Context) -> Result<Option<usize>> {
        for (index, axis) in self.axes.iter_mut().enumerate() {
            steps = axis.advance(steps, ctx)?;
            if steps == 0 {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Sets up a run in which the axes up to `moved` have changed.
    #[inline(always)]
    fn bind(&mut self, moved: usize, registers: &mut [Value], ctx: &Context) -> Result<()> {
        for index in (0..moved).rev() {
            self.later[index] = self.later[index + 1].times(self.axes[index + 1].weight());
        }
        for (index, axis) in self.axes.iter().enumerate() {
            if index <= moved || axis.reassigned {
                axis.bind(registers, ctx)?;
            }
        }
        self.reset(registers);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn reset(&self, registers: &mut [Value]) {
        for (register, value) in &self.resets {
            registers[*register as usize] = value.clone();
        }
    }

    /// Whether to drop this pass now. It goes on for a while after its first new question, since
    /// the next runs are likely to bring more.
    #[inline(always)]
    fn gives_up(&mut self) -> bool {
        let Some(patience) = self.patience.filter(|_| self.is_stale()) else { return false };
        self.patience = Some(patience.min(2 * self.done + 16));
        self.done >= patience || self.watches().any(Watch::is_revealed)
    }

    #[inline(never)]
    fn end_pass(
        &mut self,
        registers: &mut [Value],
        calculator: &mut Calculator<'a>,
    ) -> Result<ExpansionStep> {
        if let (Some((turn, _)), Some(returns)) = (self.turn, &self.returns) {
            let outcomes = std::mem::replace(&mut self.outcomes, OutcomeSums::new(calculator.ctx)?);
            returns.lock().unwrap_or_else(PoisonError::into_inner)[turn] = Some(outcomes);
            return Ok(ExpansionStep::Stop);
        }
        if !self.is_stale() {
            if self.patience.is_some() {
                calculator.ctx.explain(|| {
                    "a function runs once for all the rolls that it cannot tell apart".to_owned()
                });
            }
            return self.outcomes.mixture(calculator).map(ExpansionStep::Return);
        }
        self.budget -= self.done as f64;
        for axis in &mut self.axes {
            axis.refine(&mut self.budget, calculator)?;
        }
        self.outcomes = OutcomeSums::new(calculator.ctx)?;
        self.done = 0;
        self.start(registers, calculator)
    }
}

impl<'a, W: Weight> Expansion<'a> for Runs<'a, W> {
    fn start(
        &mut self,
        registers: &mut [Value],
        calculator: &mut Calculator<'a>,
    ) -> Result<ExpansionStep> {
        let ctx = calculator.ctx;
        if let Some((turn, _)) = self.turn {
            if self.advance(turn * BLOCK as usize, ctx)?.is_none() {
                return self.end_pass(registers, calculator);
            }
        } else {
            admit_runs(self.len(), ctx)?;
            self.patience = (self.watches().count() > 0).then_some(u64::MAX);
        }
        self.bind(self.axes.len() - 1, registers, ctx)?;
        Ok(ExpansionStep::Run)
    }

    fn next(
        &mut self,
        result: Option<Register>,
        registers: &mut [Value],
        calculator: &mut Calculator<'a>,
    ) -> Result<ExpansionStep> {
        calculator.spend(self.overhead)?;
        if let Some(result) = result {
            let (result, weight) = (&registers[result as usize], self.axes[0].weight());
            match self.axes.len() {
                1 => self.outcomes.add(result, weight)?,
                _ => self.outcomes.add(result, &weight.times(&self.later[0]))?,
            }
        }
        self.done += 1;
        let ends_block = self.done.is_multiple_of(BLOCK);
        let steps = match self.turn {
            Some((_, turns)) if ends_block => 1 + (turns - 1) * BLOCK as usize,
            _ => 1,
        };
        match self.advance(steps, calculator.ctx)? {
            Some(moved) if !self.gives_up() => self.bind(moved, registers, calculator.ctx)?,
            _ => return self.end_pass(registers, calculator),
        }
        if ends_block && W::EXACT && self.turn.is_none() && !self.is_stale() {
            return Ok(ExpansionStep::Review { remaining: self.len() - self.done as f64 });
        }
        Ok(ExpansionStep::Run)
    }

    fn split(&mut self, turns: usize, ctx: &'a Context) -> Result<Vec<AnyExpansion<'a>>> {
        self.returns = Some(Arc::new(Mutex::new((0..turns).map(|_| None).collect())));
        let part = |turn| {
            let part = Self::new(self.axes.clone(), self.resets.clone(), self.overhead, 0.0, ctx)?;
            let (returns, turn) = (self.returns.clone(), Some((turn, turns)));
            let patience = self.patience;
            Ok(Box::new(Self { returns, turn, patience, ..part }) as AnyExpansion)
        };
        (0..turns).map(part).collect()
    }

    fn join(
        &mut self,
        registers: &mut [Value],
        calculator: &mut Calculator<'a>,
    ) -> Result<ExpansionStep> {
        let returns = self.returns.take().unwrap_or_default();
        for outcomes in returns.lock().unwrap_or_else(PoisonError::into_inner).drain(..).flatten() {
            self.outcomes.absorb(outcomes)?;
        }
        self.done = self.len() as u64;
        self.end_pass(registers, calculator)
    }
}
