//! Every call that a question makes into `solve`.

use std::sync::{Arc, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::Roll;
use crate::context::{Context, Precision};
use crate::error::{Error, ErrorKind, Result, Span};
use crate::model::{Datum, Expr, NodeId, Shares};
use crate::number::{Figure, Mass};
use crate::quantity::{Engine, Quantity};
use crate::simulate::{Advice, LongRun};
use crate::solve::{
    self, Decisions, KeptPlay, KeptProcess, Listed, Purpose, Sheet, Strategy, Taped,
};

/// The work that rolling spends to learn whether another outcome would fail.
const CHECK_SECONDS: f64 = 0.05;

/// A strategy, or the means of a choice's options, that take more work than this give way to tapes.
pub(super) const BEFORE_TAPES_SECONDS: f64 = 0.3;

/// Of a game too large for its outcomes: the mean, and the variance if that was found too.
type Summary = (Figure, Option<Figure>);

/// What the questions so far have found of a game.
#[derive(Debug, Default)]
pub(super) struct Solved {
    outcomes: FxHashMap<Precision, Arc<[(Mass, Datum)]>>,
    moments: FxHashMap<Precision, Summary>,
    sheet: Option<Box<Sheet>>,
    process: Option<Arc<KeptProcess>>,
    play: Option<Arc<KeptPlay>>,
    strategy: Option<Arc<Strategy>>,
    wants_strategy: Option<Purpose>,
    close_call: bool,
    long_runs: FxHashMap<(NodeId, Datum), Arc<LongRun>>,
}

impl Solved {
    fn has_strategy(&self, purpose: Purpose) -> bool {
        self.strategy.as_ref().is_some_and(|strategy| strategy.purpose >= purpose)
    }
}

impl Roll {
    /// The outcomes within reach, be they numbers, text or records.
    pub(super) fn listed(&self, engine: Engine) -> Result<Listed> {
        let roll = self.playable(engine.ctx)?;
        roll.deciding(engine, |decisions| solve::outcomes_of(roll.program(), engine, decisions))
    }

    /// The total of the roll, or of a part of it that mentions no names.
    pub(super) fn value_of(&self, expr: &Expr, engine: Engine) -> Result<Quantity> {
        self.deciding(engine, |decisions| solve::value_of(self.program(), expr, engine, decisions))
    }

    /// The mean of the roll and, if wanted, its variance, where those are far less work than its total.
    /// Else the total, and the work that had been done before it.
    pub(super) fn moments_or_total(
        &self,
        wants_variance: bool,
        engine: Engine,
    ) -> Result<Result<Summary, (Quantity, f64)>> {
        let known = self.solved().moments.get(&engine.precision).cloned();
        if let Some(known) = known.filter(|it| it.1.is_some() || !wants_variance) {
            return Ok(Ok(known));
        }
        let started = engine.ctx.seconds_worked();
        self.deciding(engine, |decisions| {
            (decisions.wants_mean, decisions.wants_variance) = (true, wants_variance);
            let total = solve::value_of(self.program(), self.expr(), engine, decisions)?;
            Ok(decisions
                .mean
                .clone()
                .map(|mean| (mean, decisions.variance.clone()))
                .ok_or((total, started)))
        })
        .map_err(|error| self.without_total(error, engine))
    }

    /// Fails if a brief look shows that some outcome would, as by dividing by zero.
    pub(super) fn check_outcomes(&self, ctx: &Context) -> Result<()> {
        let fault = match self.0.fault.get() {
            Some(fault) => fault,
            None => {
                let build = |ctx: &Context| {
                    let engine = self.engine(Precision::Auto, ctx);
                    self.deciding(engine, |decisions| {
                        solve::check(self.program(), engine, decisions)
                    })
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
        self.solved().close_call
    }

    pub(super) fn note_close_call(&self, is_close: bool) {
        self.solved().close_call |= is_close;
    }

    /// Has the next question find the strategy too, which spares solving the game for that alone.
    pub(crate) fn want_strategy(&self, weighs: bool) {
        self.solved().wants_strategy = Some(Purpose::listing(weighs));
    }

    fn solved(&self) -> MutexGuard<'_, Solved> {
        self.0.solved.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs the solver with what earlier questions have left, and keeps what it leaves.
    fn deciding<T>(
        &self,
        engine: Engine,
        work: impl FnOnce(&mut Decisions) -> Result<T>,
    ) -> Result<T> {
        let mut solved = self.solved();
        let (sheet, process, play) =
            (solved.sheet.take(), solved.process.clone(), solved.play.clone());
        let mut decisions = Decisions { sheet, process, play, ..Decisions::default() };
        let is_partial = solved.strategy.as_ref().is_some_and(|strategy| strategy.is_partial);
        if let Some(purpose) =
            solved.wants_strategy.filter(|&it| !solved.has_strategy(it) || is_partial)
        {
            decisions.taken = Some(Strategy::new(purpose));
        } else {
            decisions.outcomes = solved.outcomes.get(&engine.precision).cloned();
        }
        drop(solved);
        let result = work(&mut decisions);
        let mut solved = self.solved();
        solved.sheet = decisions.sheet;
        let result = result?;
        (solved.process, solved.play) = (decisions.process, decisions.play);
        solved.close_call |= decisions.close_call;
        solved.strategy = decisions.taken.map(Arc::new).or(solved.strategy.take());
        let moments = decisions.mean.map(|mean| (engine.precision, (mean, decisions.variance)));
        solved.moments.extend(moments);
        solved.outcomes.extend(decisions.outcomes.map(|rows| (engine.precision, rows)));
        Ok(result)
    }

    /// Worked out once, when first needed.
    pub(super) fn strategy(&self, ctx: &Context) -> Result<Arc<Strategy>> {
        if !self.solved().has_strategy(Purpose::Play) {
            self.find_strategy(Purpose::Play, self.engine(Precision::Auto, ctx))?;
        }
        Ok(self.solved().strategy.clone().unwrap_or_default())
    }

    /// The same with every choice in it, however far an endless roll must be followed for that.
    pub(super) fn whole_strategy(&self, weighs: bool, mut engine: Engine) -> Result<Arc<Strategy>> {
        const FURTHEST: u64 = 1 << 16;
        let purpose = Purpose::listing(weighs);
        loop {
            let known = self.solved().strategy.clone();
            if let Some(whole) = known.filter(|it| !it.is_partial && it.purpose >= purpose) {
                return Ok(whole);
            } else if engine.reach > FURTHEST {
                return Err(Error::limit("the choices depend on a roll that goes on without end")
                    .with_help("cap it, as in `min(d6!, 100)`"));
            }
            self.find_strategy(purpose, engine)?;
            engine.reach *= 2;
        }
    }

    fn find_strategy(&self, purpose: Purpose, engine: Engine) -> Result<()> {
        self.solved().wants_strategy = Some(purpose);
        let found = self.deciding(engine, |decisions| {
            solve::decide(self.program(), (self.expr(), None), engine, decisions)
        });
        self.solved().wants_strategy = None;
        found
    }

    /// What tapes find of a choice, if they suit the game.
    pub(super) fn taped_choice(
        &self,
        node: NodeId,
        situation: &[Datum],
        ctx: &Context,
    ) -> Result<Option<Taped>> {
        let engine = self.engine(Precision::Float, ctx);
        self.deciding(engine, |decisions| {
            solve::taped_choice(self.program(), node, situation, engine, decisions)
        })
    }

    /// Whether the whole strategy is neither known nor soon found.
    fn is_strategy_dear(&self, ctx: &Context) -> Result<bool> {
        let has_tapes = self.solved().sheet.is_some();
        let find = |ctx: &Context| self.strategy(ctx);
        let is_known = self.solved().has_strategy(Purpose::Play);
        Ok(!is_known && (has_tapes || ctx.optionally(BEFORE_TAPES_SECONDS, find)?.is_none()))
    }

    /// The option that a choice takes when it captures these values.
    pub(super) fn option_taken(
        &self,
        node: NodeId,
        situation: &[Datum],
        ctx: &Context,
    ) -> Result<usize> {
        if self.is_strategy_dear(ctx)?
            && let Some(best) =
                self.taped_choice(node, situation, ctx)?.and_then(|taped| taped.best)
        {
            return Ok(best);
        }
        let known = self.strategy(ctx)?.option(node, situation);
        // A roll can get further than any answer had to look.
        known.map_or_else(|| self.option_in(node, situation, ctx), Ok)
    }

    /// The same from that choice on, with no strategy for the whole roll.
    pub(super) fn option_in(
        &self,
        node: NodeId,
        situation: &[Datum],
        ctx: &Context,
    ) -> Result<usize> {
        solve::option_in(self.program(), node, situation, self.engine(Precision::Auto, ctx))
    }
}

/// Tells the roller what the exact answers assume.
pub(super) struct Adviser<'a, F> {
    pub(super) roll: &'a Roll,
    pub(super) ctx: &'a Context,
    pub(super) options: F,
}

impl<F: Advice> Advice for Adviser<'_, F> {
    fn option(&self, choice: NodeId, situation: &[Datum]) -> Result<usize> {
        self.options.option(choice, situation)
    }

    fn quote(&self, span: &Span) -> String {
        self.roll.quote(span)
    }

    fn long_run(&self, steady: NodeId, start: &Datum) -> Result<Arc<LongRun>> {
        let (Self { roll, ctx, .. }, key) = (self, (steady, start.clone()));
        if let Some(known) = roll.solved().long_runs.get(&key) {
            return Ok(known.clone());
        }
        let rows =
            solve::long_run_of(roll.program(), steady, start, roll.engine(Precision::Auto, ctx))?;
        let (chances, states): (Vec<_>, _) = rows.into_iter().unzip();
        let long_run = Arc::new(LongRun { states, shares: Shares::new(&chances, ctx)? });
        roll.solved().long_runs.insert(key, long_run.clone());
        Ok(long_run)
    }
}
