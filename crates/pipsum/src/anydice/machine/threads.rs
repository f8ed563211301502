//! Sharing the runs of a long expansion among threads, each with a machine of its own.

use super::calls::{Arguments, CallFrame, Expanding};
use super::cuts::Cuts;
use super::memo::Started;
use super::{HALT, Machine};
use crate::anydice::dice::Calculator;
use crate::anydice::expansion::{AnyExpansion, BLOCK, ExpansionStep};
use crate::anydice::tuning::SpeedUps;
use crate::error::Result;

/// Nanoseconds of remaining work that repay starting threads.
const WORTH_SHARING: f64 = 1.5e6;
/// Each thread steps past the others' runs, which sets a limit to the gain.
const MAX_THREADS: usize = 16;

/// Runs whose remembered calls save this many times their work would lose more than threads gain.
const MOST_SAVED: u64 = 4;

/// The counters as they stood one block of runs ago.
#[derive(Clone, Copy)]
pub(super) struct Review {
    work: u64,
    saved: u64,
}

impl<'a> Machine<'a> {
    pub(super) fn review(&self) -> Review {
        Review { work: self.calculator.work, saved: self.memo.saved }
    }

    pub(super) fn share_if_worthwhile(&mut self, remaining: f64) -> Result<ExpansionStep> {
        let (now, ctx) = (self.review(), self.calculator.ctx);
        let Some(frame) = self.frames.last_mut() else { return Ok(ExpansionStep::Run) };
        let Some(expanding) = &mut frame.expanding else { return Ok(ExpansionStep::Run) };
        let Some(review) = &mut expanding.review else { return Ok(ExpansionStep::Run) };
        let before = std::mem::replace(review, now);
        let (work, saved) = (now.work - before.work, now.saved - before.saved);
        // Threads start with no memory of calls, so runs that lean on it are better left here.
        if work as f64 * remaining / (BLOCK as f64) < WORTH_SHARING
            || remaining < 2.0 * BLOCK as f64
            || saved > MOST_SAVED * work
            || ctx.threads() == 1
        {
            return Ok(ExpansionStep::Run);
        }
        let parts = expanding.runs.split(ctx.threads().min(MAX_THREADS), ctx)?;
        let (function, call) = (frame.function, frame.call);
        let start = self.function(function).body.start as usize;
        let helper = |runs| self.helper(CallFrame::new(function, call, HALT), runs);
        let helpers = parts.into_iter().map(helper).collect::<Result<Vec<_>>>()?;
        let reports = ctx.par_map(helpers, |helper| helper.help(start));

        let Some(expanding) = self.frames.last_mut().and_then(|frame| frame.expanding.as_mut())
        else {
            return Ok(ExpansionStep::Run);
        };
        // Going on alone meets the same fault again, in its place and with all its callers.
        let Ok(reports) = reports else {
            expanding.review = None;
            return ctx.poll().map(|()| ExpansionStep::Run);
        };
        ctx.explain(|| {
            format!("the runs of a function are shared among {} threads", reports.len())
        });
        for (deepest, cuts, work) in reports {
            self.deepest = self.deepest.max(deepest);
            self.cuts.absorb(cuts);
            self.calculator.work += work;
        }
        expanding.runs.join(&mut self.registers, &mut self.calculator)
    }

    fn helper(&self, mut frame: CallFrame<'a>, runs: AnyExpansion<'a>) -> Result<Self> {
        let Calculator { precision, tuning, ctx, .. } = self.calculator;
        let calculator = Calculator::new(precision, SpeedUps { threads: false, ..tuning }, ctx);
        let expanding = Expanding {
            runs,
            arguments: Arguments::new(),
            guessed: None,
            review: None,
            remembers: false,
            run: Started::default(),
        };
        frame.expanding = Some(Box::new(expanding));
        Ok(Self {
            bindings: self.bindings.clone(),
            settings: self.settings,
            frames: vec![frame],
            depth: self.depth,
            deepest: self.depth,
            scopes: self.scopes.clone(),
            habits: self.habits.clone(),
            cuts: self.cuts,
            ..Self::new(self.program, self.registers.clone(), calculator)?
        })
    }

    fn help(mut self, body: usize) -> Result<(u64, Cuts, u64)> {
        if let Some(expanding) = &mut self.frames[0].expanding
            && let ExpansionStep::Run =
                expanding.runs.start(&mut self.registers, &mut self.calculator)?
        {
            self.run_from(body)?;
        }
        Ok((self.deepest, self.cuts, self.calculator.work))
    }
}
