//! The outcomes of many random plays.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Roll;
use super::solving::Adviser;
use crate::context::{Context, Cost, Precision, Reservation};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Datum, Expr, ExprKind, NodeId};
use crate::number::{Float, Mass, Total};
use crate::remedy::Remedy;
use crate::simulate::Sampler;
use crate::solve::{Listed, Strategy};
use crate::table::{Distribution, Table};

/// Each block of this many plays has its own stream of the seed, whichever thread plays it.
const BLOCK: u64 = 256;

const JOBS_FOR_A_THREAD: u64 = 4;

/// No play is quicker.
const PLAY_NANOSECONDS: u64 = 20;

/// A different outcome, in a thread's tally and in that of all, apart from its fields.
const OUTCOME_BYTES: u64 = 200;

/// The situations that a thread remembers, of those that the strategy had not met.
const MOST_SITUATIONS: usize = 1 << 16;

/// What many random plays of a roll came to. [`Roll::sample`] makes one.
#[derive(Debug)]
pub struct Sample {
    pub(super) roll: Roll,
    /// Rising, each with the plays that came to it.
    pub(crate) counts: BTreeMap<Datum, u64>,
    pub(crate) plays: u64,
    _memory: Vec<Reservation>,
}

impl Roll {
    pub(crate) fn has_choices(&self) -> bool {
        let is_choice = |expr: &Expr| matches!(expr.kind, ExprKind::Choose(_));
        self.program().roots().flat_map(Expr::descendants).any(is_choice)
    }

    /// Plays on all threads. `best` and `least` follow the strategy, which is solved first.
    /// A seed gives the same sample on any number of threads.
    ///
    /// ```
    /// use pipsum::{Context, Roll};
    ///
    /// let sample = Roll::parse("4d6kh3")?.sample(10_000, 1, &Context::new())?;
    /// let [low, high] = sample.mean()?.interval.unwrap();
    /// assert!(low < 12.24 && 12.25 < high);
    /// # Ok::<(), pipsum::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if `plays` is 0, if a play meets a fault, or at a limit.
    pub fn sample(&self, plays: u64, seed: u64, ctx: &Context) -> Result<Sample> {
        if plays == 0 {
            return Err(Error::input("a sample needs at least one play").with_help("try 100000"));
        }
        let roll = self.playable(ctx)?;
        let (threads, blocks) = (ctx.threads() as u64, plays.div_ceil(BLOCK));
        ctx.admit(Cost::new(PLAY_NANOSECONDS as f64 * (plays / threads) as f64, 0.0))
            .map_err(too_many)?;
        roll.check_outcomes(ctx)?;
        let strategy = match roll.has_choices() {
            true => roll.strategy(ctx).map_err(|error| match error.kind() {
                ErrorKind::Limit => {
                    error.because("its choices must be solved before a game is sampled")
                }
                _ => error,
            })?,
            false => Default::default(),
        };
        let each = blocks.div_ceil(JOBS_FOR_A_THREAD * threads).max(1).saturating_mul(BLOCK);
        let jobs = (0..plays.div_ceil(each))
            .map(|job| job * each..plays.min((job + 1).saturating_mul(each)));
        let play = |plays| ctx.apart(|ctx| roll.tally(plays, seed, &strategy, ctx));
        let (mut counts, mut memory) = (BTreeMap::new(), Vec::new());
        for (tally, held) in ctx.par_map(jobs.collect(), play).map_err(too_many)? {
            ctx.tick(200 * tally.len() as u64)?;
            tally
                .into_iter()
                .for_each(|(outcome, count)| *counts.entry(outcome).or_default() += count);
            memory.push(held);
        }
        Ok(Sample { roll: roll.clone(), counts, plays, _memory: memory })
    }

    fn tally(
        &self,
        plays: Range<u64>,
        seed: u64,
        strategy: &Strategy,
        ctx: &Context,
    ) -> Result<(FxHashMap<Datum, u64>, Reservation)> {
        let unforeseen = RefCell::new(FxHashMap::default());
        let option = |node: NodeId, situation: &[Datum]| {
            if let Some(option) = strategy.option(node, situation) {
                return Ok(option);
            }
            let (mut known, key) = (unforeseen.borrow_mut(), (node, situation.to_vec()));
            let option = known
                .get(&key)
                .map_or_else(|| self.option_taken(node, situation, ctx), |it| Ok(*it))?;
            if known.len() < MOST_SITUATIONS {
                known.insert(key, option);
            }
            Ok(option)
        };
        let adviser = Adviser { roll: self, ctx, options: option };
        let mut run = Sampler::of(self.program(), seed, &adviser, ctx)?;
        let (mut tally, mut memory) = (FxHashMap::default(), ctx.reserve(0)?);
        let bytes = OUTCOME_BYTES * (1 + self.fields().len() as u64);
        for play in plays {
            if play % BLOCK == 0 {
                run.source.turn_to(play / BLOCK);
            }
            run.meter.tick(PLAY_NANOSECONDS)?;
            let count = tally.entry(run.value(self.expr(), false)?.datum()).or_default();
            *count += 1;
            if *count == 1 {
                memory.grow(bytes)?;
            }
        }
        Ok((tally, memory))
    }
}

fn too_many(error: Error) -> Error {
    match error.is_out_of_time() {
        true => error.with_help("take fewer plays").or(Remedy::MoreTime),
        false => error,
    }
}

impl Sample {
    /// The totals with their counts, unless some play came to anything else.
    pub(crate) fn totals(&self) -> Option<Vec<(Total, u64)>> {
        self.counts.iter().map(|(outcome, count)| Some((outcome.as_number()?, *count))).collect()
    }

    /// The share of each outcome.
    pub(crate) fn table(&self, ctx: &Context) -> Result<Distribution> {
        let share = |count: u64| Float::new(count as f64 / self.plays as f64);
        let Some(totals) = self.totals() else {
            let rows =
                self.counts.iter().map(|(it, count)| (it.clone(), Mass::Float(share(*count))));
            let listed = Listed { rows: rows.collect(), unlisted: Mass::ZERO };
            return self.roll.tabulated(listed, Precision::Float, ctx);
        };
        let wholes: Option<Vec<_>> = totals.iter().map(|it| it.0.to_i64()).collect();
        let legend = wholes.is_none().then(|| totals.iter().map(|it| it.0).collect());
        let keys = wholes.unwrap_or_else(|| (0..totals.len() as i64).collect());
        let rows = keys.into_iter().zip(totals.iter().map(|it| share(it.1)));
        Ok(Distribution { legend, ..Table::from_rows(rows.collect(), Float::ONE, ctx)?.into() })
    }
}
