//! From the first state of a process to its result.
//!
//! The states are put into a graph, nearest first. Once they are too many for fractions, and if the
//! mean says all that is wanted, the rest are [folded](crate::chain::fold) instead.

use std::sync::Arc;

use dashu_ratio::RBig;

use super::decisions::{Decisions, KeptPlay, KeptProcess, Purpose};
use super::machine::{Machine, NEGLIGIBLE};
use super::rules::View;
use super::tape::{self, Taped};
use super::term::Site;
use crate::chain::{self, BestPlay, Ending, Folded, Graph, Solved, Source, StateId};
use crate::context::Precision;
use crate::error::Result;
use crate::number::{Figure, Float, Fraction, Mass};
use crate::quantity::{Engine, Growth, Quantity, Range, node};
use crate::solve::{Spread, spread};

/// For each unit of reach, this many states are explored before any is left out as too unlikely, so
/// that a process of everyday size is exact however it dwindles.
const STATES_IN_REACH: u64 = 700;

/// And what is left out must have a chance below 2^-5 for each: 1e-36 at the first reach.
const RARITY_IN_REACH: f64 = 1.0 / 32.0;

/// A process that still goes on with this chance is not taken to dwindle. One that does may have no
/// last state, so that a search in depth would never come back.
const STILL_GOING: f64 = 0.9;

/// Up to this many moves, fractions are no slower than floats, and tell a tie from a close call.
const FEW_MOVES: usize = 256;

/// The rarer of two outcomes is found as a difference, so it must be this likely to keep its digits:
/// where some chance was rounded to a double, and where all have 30 digits.
const RAREST_DIFFERENCE: [f64; 2] = [1e-2, 1e-12];

/// The same for a mean from tapes, which may have used up all the error that a float is allowed.
const RAREST_TAPED_DIFFERENCE: f64 = 0.5;

/// About what a state takes, with its moves, when its graph gives a whole table.
const GRAPH_BYTES_PER_STATE: u64 = 2000;

/// A roll that play can wait for is followed to this reach, in case the rule reads it only up to a bound.
const LONGEST_WAIT: u64 = 1000;

/// A graph is kept for the next question up to this many moves, if each has this much memory left.
const MOST_KEPT_MOVES: usize = 2_000_000;
const KEPT_ROOM_PER_MOVE: u64 = 400;

impl Source for Machine<'_, '_> {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn graph_mut(&mut self) -> &mut Graph {
        &mut self.graph
    }

    #[inline]
    fn describe(&mut self, state: StateId) -> Result<()> {
        if let Some((_, nearest)) = self.forecast.take_if(|(due, _)| self.states.len() >= *due) {
            self.look_ahead(nearest)?;
        }
        let described = self.run_state(state).and_then(|end| {
            if self.moves.is_empty() {
                return Err(self.no_options(state));
            } else if end.is_some() {
                super::recording::drop_repeats(&mut self.moves, |step| step);
                self.has_choices = true;
            }
            self.graph.describe(state, &self.moves, end)
        });
        described.map_err(|error| self.in_state(error, state))
    }
}

impl<'a> Machine<'_, 'a> {
    pub(super) fn result(&mut self) -> Result<Spread> {
        if let Some(kept) = self.kept_process() {
            let engine = Engine { precision: kept.precisions[1], ..self.solver.engine };
            return Ok(self.solved(kept.graph.graph(engine.ctx)?, engine)?.0);
        } else if let Some(result) = self.dealt(self.many_states())? {
            return Ok(result);
        }
        let result = self.explore().and_then(|folded| folded.map_or_else(|| self.of_graph(), Ok));
        self.count_start();
        if self.states.len() > 1 {
            self.solver.engine.ctx.explain(|| {
                let name = self.call_of(0).map_or(String::new(), |call| format!("`{call}`: "));
                format!("{name}a process of {} states", self.states.len())
            });
        }
        result.map_err(|error| self.among_states(error))
    }

    /// From this many states on, floats will do.
    fn many_states(&self) -> u64 {
        match self.solver.calls.precision {
            Precision::Float => self.solver.engine.tuning.many_states,
            Precision::Auto => 16 * self.solver.engine.tuning.many_states,
            Precision::Exact => u64::MAX,
        }
    }

    /// Puts the states into the graph, or gives the result without that.
    fn explore(&mut self) -> Result<Option<Spread>> {
        let (Engine { ctx, reach, tuning, .. }, mut fold_from) =
            (self.solver.engine, self.many_states());
        let is_rounded = self.solver.calls.precision != Precision::Exact;
        let (mut next_glance, mut may_dwindle) = (reach.saturating_mul(STATES_IN_REACH), true);
        let mut state = 0;
        while state < self.states.len() {
            if u64::from(state) == next_glance && is_rounded && !self.has_choices {
                let chance = self.graph.chance_of_undescribed(ctx)?;
                if chance < Float::new(RARITY_IN_REACH).pow(reach) {
                    break;
                }
                (next_glance, may_dwindle) = (4 * next_glance, chance < Float::new(STILL_GOING));
            }
            if u64::from(state) >= fold_from && (self.has_choices || !may_dwindle) {
                if let Some(result) = self.folded(state)? {
                    return Ok(Some(result));
                }
                fold_from = u64::MAX;
            }
            if u64::from(state) == tuning.beyond_graph && self.has_choices {
                self.count_by_tapes()?;
            }
            self.describe(state)?;
            state += 1;
        }
        Ok(None)
    }

    /// The result, if it follows from a mean: of the roll, where no more is asked, or of a game with
    /// two outcomes.
    fn folded(&mut self, described: StateId) -> Result<Option<Spread>> {
        let ((site, _, rule), decisions) = (self.rule_at(0), &self.solver.decisions);
        let (is_numeric, is_test) = (rule.is_numeric, self.gives_yes_or_no());
        let wants_mean = decisions.wants_mean && site == Site::Main && is_numeric;
        if decisions.taken.is_some() || is_numeric && !is_test && !wants_mean {
            return Ok(None);
        }
        let wants_variance = decisions.wants_variance && !is_test;
        // While a graph is within reach, it also gives the median and the mode.
        let Engine { ctx, tuning, .. } = self.solver.engine;
        let in_reach = tuning.beyond_graph.min(ctx.memory_left() / GRAPH_BYTES_PER_STATE);
        let many = if wants_variance { in_reach } else { 0 };
        let taped = if is_numeric { self.taped(wants_variance, many, 0.0)? } else { None };
        match taped.filter(|it| it.mean.value().abs() > tape::SMALLEST) {
            Some(Taped { mean, .. }) if is_test => {
                let chances = [1.0 - mean.value(), mean.value()];
                if mean.error_bound().is_none() && chances[0] > RAREST_TAPED_DIFFERENCE {
                    return self.two_outcomes(chances).map(Some);
                }
            }
            Some(Taped { mean, variance, .. }) => {
                (self.solver.decisions.mean, self.solver.decisions.variance) =
                    (Some(mean), variance);
                return Ok(Some(Spread::ZERO));
            }
            None if wants_variance => return Ok(None),
            None => {}
        }
        let score = |ending: &Ending| match ending {
            Ending::Number(number) if is_numeric => Some(number.clone()),
            Ending::Other(place @ (0 | 1)) => Some(Quantity::from(i64::from(*place))),
            _ => None,
        };
        self.forecast = Some((self.states_before_forecast(), self.states.len()));
        let folded = chain::fold(self, described, &score, self.solver.engine);
        self.forecast = None;
        let (mean, from_exact) = match folded {
            Folded::Mean(mean, from_exact) => (mean, from_exact),
            Folded::Unsolved(why) => return Err(self.unsolved(&why)),
            Folded::Unfit => return Ok(None),
            Folded::Failed(error) => return Err(error),
        };
        self.solver
            .engine
            .ctx
            .explain(|| "the mean of each state in floats, with no graph kept".into());
        let chances = [RBig::ONE - &mean, mean].map(|it| Fraction::from_ratio(it).to_f64());
        let keeps_digits =
            chances.iter().all(|&it| it > RAREST_DIFFERENCE[usize::from(from_exact)]);
        if is_numeric && !is_test {
            self.solver.decisions.mean = Some(Figure::float(chances[1]));
            return Ok(Some(Spread::ZERO));
        } else if !keeps_digits {
            return Ok(None);
        }
        self.two_outcomes(chances).map(Some)
    }

    fn two_outcomes(&mut self, chances: [f64; 2]) -> Result<Spread> {
        let is_numeric = self.rule_at(0).2.is_numeric;
        let outcome = |yes: bool| match is_numeric {
            true => Spread::Sure(yes.into()),
            false => self.others[usize::from(yes)].clone(),
        };
        let parts = [false, true]
            .map(|it| (Mass::Float(Float::new(chances[usize::from(it)])), outcome(it)));
        spread::mix(self.solver, parts.into())
    }

    /// Whether what is left unexplored could sway a choice. The strategy then says that it lacks some.
    pub(super) fn is_out_of_reach(&mut self) -> bool {
        let is_unknown =
            self.has_choices && self.has_unexplored && self.doubt > Float::new(NEGLIGIBLE);
        self.solver.decisions.taken.iter_mut().for_each(|taken| taken.is_partial |= is_unknown);
        is_unknown
    }

    /// Fails, unless a longer reach may yet find a best strategy.
    pub(super) fn put_off(&mut self, why: &Solved) -> Result<()> {
        if !matches!(why, Solved::Waits(_)) || self.solver.engine.reach > LONGEST_WAIT {
            return Err(self.unsolved(why));
        }
        self.solver.decisions.taken.iter_mut().for_each(|taken| taken.is_partial = true);
        Ok(())
    }

    /// With the engine to solve it in.
    pub(super) fn finished_graph(&mut self) -> Result<(Graph, Engine<'a>)> {
        let mut graph = std::mem::replace(&mut self.graph, Graph::new(self.solver.engine.ctx)?);
        if self.has_unexplored {
            graph.overlooked = self.doubt;
        }
        graph.weighs_options = self.solver.decisions.purpose() == Purpose::Weigh;
        let precision = match self.solver.calls.precision {
            _ if self.is_rounded => Precision::Float,
            precision if graph.move_count() <= FEW_MOVES => precision.for_parts(),
            precision => precision,
        };
        Ok((graph, Engine { precision, ..self.solver.engine }))
    }

    fn of_graph(&mut self) -> Result<Spread> {
        if self.is_out_of_reach() {
            return self.unexplored(&Mass::ONE);
        }
        let (mut graph, engine) = self.finished_graph()?;
        let (moves, precision) = (graph.move_count(), self.solver.calls.precision);
        let may_keep =
            self.has_choices && !self.has_unexplored && !graph.weighs_options && moves > FEW_MOVES;
        let process =
            self.first_state().filter(|_| may_keep).map(|it| (it, precision, graph.fingerprint()));
        let kept = self.solver.decisions.play.clone().filter(|kept| kept.process.1 == precision);
        let same = kept.as_ref().filter(|kept| Some(&kept.process) == process.as_ref());
        graph.known_play = same.map(|kept| kept.play.clone());
        let process = process.filter(|_| kept.is_none_or(|kept| kept.moves < moves));

        let known = self.solver.decisions.process.as_ref();
        let known = known.filter(|kept| kept.precisions[0] == precision);
        let known = known.map_or(FEW_MOVES, |kept| kept.moves);
        let most = MOST_KEPT_MOVES.min((engine.ctx.memory_left() / KEPT_ROOM_PER_MOVE) as usize);
        graph.is_kept = (known + 1..most).contains(&moves);
        let (result, play) = self.solved(graph, engine)?;
        if let Some((process, play)) = process.zip(play) {
            self.solver.decisions.play = Some(Arc::new(KeptPlay { process, moves, play }));
        }
        Ok(result)
    }

    /// This very process, if an earlier question has left it and no strategy is to be noted.
    fn kept_process(&self) -> Option<Arc<KeptProcess>> {
        let Decisions { process, taken, .. } = &self.solver.decisions;
        let kept = process.clone().filter(|_| taken.is_none())?;
        let is_same = kept.precisions[0] == self.solver.calls.precision
            && self.first_state().is_some_and(|start| start == kept.start);
        is_same.then_some(kept)
    }

    fn solved(&mut self, graph: Graph, engine: Engine) -> Result<(Spread, Option<BestPlay>)> {
        let moves = graph.move_count();
        let solution = match graph.solve(engine)? {
            Solved::Result(solution) => solution,
            why => {
                self.put_off(&why)?;
                return Ok((self.unknown()?, None));
            }
        };
        self.record(&solution.play)?;
        if let Some((graph, start)) =
            solution.settled.and_then(|it| Some((it, self.first_state()?)))
        {
            let own = if solution.play.close_call { Precision::Float } else { engine.precision };
            let precisions = [self.solver.calls.precision, own];
            self.solver.decisions.process =
                Some(Arc::new(KeptProcess { start, graph, moves, precisions }));
        }
        let mut parts = Vec::with_capacity(solution.parts.len());
        for (mass, ending) in solution.parts {
            let result = match ending {
                Ending::Number(number) => number.into(),
                Ending::Other(place) => self.others[place as usize].clone(),
                Ending::Unexplored => self.unexplored(&mass)?,
            };
            parts.push((mass, result));
        }
        Ok((spread::mix(self.solver, parts)?, Some(solution.play)))
    }

    /// Of the first state. What its arguments add to that is not part of it.
    fn gives_yes_or_no(&self) -> bool {
        let ((site, view, rule), program) = (self.rule_at(0), &self.plan.program);
        view == View::Total
            && !rule.has_added()
            && program.types.of(site.expr(program)).is_yes_or_no()
    }

    /// What is known of the result, given that it lies out of reach, which has this chance.
    fn unexplored(&mut self, chance: &Mass) -> Result<Spread> {
        let bounds = if self.gives_yes_or_no() { None } else { self.assumed_bounds()? };
        let Some((range, growth)) = bounds else { return self.unknown() };
        Ok(node::unknown(self.solver.engine, range, growth.given(chance))?.into())
    }

    /// A result of the first state of which nothing is known.
    pub(super) fn unknown(&self) -> Result<Spread> {
        let range = if self.gives_yes_or_no() { Range::new(0, 1) } else { Range::ALL };
        Ok(node::unknown(self.solver.engine, range, Growth::UNKNOWN)?.into())
    }
}
