//! Giving a `:n` parameter its outcomes only when a run reads it.
//!
//! Such a parameter starts unset, and the fault of reading it is answered with its first outcome.
//! The runs are then the leaves of a tree that branches at each first reading, and a run stands for
//! every outcome of the parameters that it never read. Only plain runs can be shared among threads,
//! so a few random descents first estimate the leaves (Knuth 1975).

use super::runs::{Runs, admit_runs};
use super::{AnyExpansion, Expansion, ExpansionStep};
use crate::anydice::code::Register;
use crate::anydice::dice::Calculator;
use crate::anydice::value::Value;
use crate::context::Context;
use crate::error::Result;
use crate::number::Weight;

/// Enough to notice a parameter that most runs read.
const DESCENTS: u32 = 16;
/// From this many runs, the descents add only a few percent.
pub(super) const LAZY_FROM_RUNS: f64 = 1024.0;
/// Runs must be this many times fewer to make up for the faults and for the loss of threads.
const LEAST_GAIN: f64 = 4.0;

enum Stage {
    Estimating { descents: u32, leaves: f64 },
    Lazy,
    Plain,
}

pub(super) struct LazyRuns<'a, W: Weight> {
    plain: Runs<'a, W>,
    /// For each axis, whether only the body itself can read it, and the weight of all its outcomes.
    waits: Vec<(bool, W)>,
    /// The axes that have an outcome, in the order of their first reading.
    read: Vec<usize>,
    stage: Stage,
    /// The state of a generator, so that the same program makes the same descents.
    random: u64,
}

impl<'a, W: Weight> LazyRuns<'a, W> {
    pub(super) fn new(plain: Runs<'a, W>, waits: impl Iterator<Item = bool>) -> Self {
        let waits = waits.zip(plain.axes.iter().map(|axis| axis.whole())).collect();
        let stage = Stage::Estimating { descents: 0, leaves: 0.0 };
        Self { plain, waits, read: Vec::new(), stage, random: 0 }
    }

    fn branch(&mut self, axis: usize, ctx: &Context) -> Result<()> {
        self.read.push(axis);
        if let Stage::Estimating { .. } = self.stage {
            self.random = self
                .random
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            self.plain.axes[axis].advance((self.random >> 34) as usize, ctx)?;
        }
        Ok(())
    }

    fn begin_run(&mut self, registers: &mut [Value], ctx: &Context) -> Result<ExpansionStep> {
        for axis in 0..self.waits.len() {
            if !self.waits[axis].0 && !self.read.contains(&axis) {
                self.branch(axis, ctx)?;
            }
            registers[self.plain.axes[axis].register as usize] = Value::Unset;
        }
        self.read.iter().try_for_each(|&axis| self.plain.axes[axis].bind(registers, ctx))?;
        self.plain.reset(registers);
        Ok(ExpansionStep::Run)
    }

    fn end_descent(
        &mut self,
        descents: u32,
        leaves: f64,
        registers: &mut [Value],
        calculator: &mut Calculator<'a>,
    ) -> Result<ExpansionStep> {
        let ctx = calculator.ctx;
        let widths: f64 = self.read.drain(..).map(|axis| self.plain.axes[axis].len()).product();
        let (descents, leaves) = (descents + 1, leaves + widths / f64::from(DESCENTS));
        self.stage = Stage::Estimating { descents, leaves };
        if descents == DESCENTS {
            self.plain.axes.iter_mut().try_for_each(|axis| axis.walk_rolls(ctx))?;
            if leaves * LEAST_GAIN * calculator.tuning.long_from > self.plain.len() {
                self.stage = Stage::Plain;
                return self.plain.start(registers, calculator);
            }
            admit_runs(leaves, ctx)?;
            ctx.explain(|| "a parameter is expanded only when a run reads it".to_owned());
            self.stage = Stage::Lazy;
        }
        self.begin_run(registers, ctx)
    }
}

impl<'a, W: Weight> Expansion<'a> for LazyRuns<'a, W> {
    fn start(
        &mut self,
        registers: &mut [Value],
        calculator: &mut Calculator<'a>,
    ) -> Result<ExpansionStep> {
        self.begin_run(registers, calculator.ctx)
    }

    fn next(
        &mut self,
        result: Option<Register>,
        registers: &mut [Value],
        calculator: &mut Calculator<'a>,
    ) -> Result<ExpansionStep> {
        match self.stage {
            Stage::Plain => return self.plain.next(result, registers, calculator),
            Stage::Estimating { descents, leaves } => {
                return self.end_descent(descents, leaves, registers, calculator);
            }
            Stage::Lazy => calculator.spend(self.plain.overhead * self.waits.len() as u64 / 2)?,
        }
        if let Some(result) = result {
            let weight =
                self.waits.iter().enumerate().fold(W::one(), |weight, (axis, (_, whole))| {
                    weight.times(if self.read.contains(&axis) {
                        self.plain.axes[axis].weight()
                    } else {
                        whole
                    })
                });
            self.plain.outcomes.add(&registers[result as usize], &weight)?;
        }
        while let Some(&last) = self.read.last() {
            if self.plain.axes[last].advance(1, calculator.ctx)? == 0 {
                return self.begin_run(registers, calculator.ctx);
            }
            self.read.pop();
        }
        self.plain.outcomes.mixture(calculator).map(ExpansionStep::Return)
    }

    fn supply(
        &mut self,
        register: Register,
        registers: &mut [Value],
        ctx: &Context,
    ) -> Result<bool> {
        let Some(axis) = self.plain.axes.iter().position(|axis| axis.register == register) else {
            return Ok(false);
        };
        self.branch(axis, ctx)?;
        self.plain.axes[axis].bind(registers, ctx).map(|()| true)
    }

    fn split(&mut self, turns: usize, ctx: &'a Context) -> Result<Vec<AnyExpansion<'a>>> {
        self.plain.split(turns, ctx)
    }

    fn join(
        &mut self,
        registers: &mut [Value],
        calculator: &mut Calculator<'a>,
    ) -> Result<ExpansionStep> {
        self.plain.join(registers, calculator)
    }
}
