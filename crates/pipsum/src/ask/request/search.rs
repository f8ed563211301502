//! `where` and `find`: which combinations of a sweep are answered.
//!
//! A parameter that is only calculated with is left *open*: a line is read once for all its values,
//! and they share the tables of its dice. For each value of any other, the line is read again.

use std::cell::OnceCell;
use std::collections::BinaryHeap;
use std::ops::Range;

use dashu_ratio::RBig;

use super::parameter::{MOST_VALUES, too_many};
use super::rolls::AskedRolls;
use super::{Parameter, Sweep, root};
use crate::ask::Roll;
use crate::ask::figures::{Real, Settler};
use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::model::{Expr, ExprKind, Measure};
use crate::notation::{Goal, ParameterValue, ParseOptions};
use crate::number::Total;

const MOST_COMBINATIONS: usize = 10_000_000;

const JOBS_FOR_A_THREAD: usize = 8;

/// Fewer combinations than this do not repay making tables for them.
const FEWEST_SHARING: usize = 8;

const COMBINATION_NANOSECONDS: u64 = 200;

/// A combination that is kept, with its figure.
const KEPT_BYTES: u64 = 200;

/// What a `find` went through.
#[derive(Debug)]
pub(crate) struct Searched {
    pub(crate) goal: Goal,
    /// The combinations that passed every `where`.
    pub(crate) tried: usize,
    /// The value of the parameter at which two figures are equal.
    pub(super) root: Option<Real>,
}

pub(super) struct Search<'a> {
    pub(super) rolls: &'a AskedRolls<'a>,
    pub(super) sweep: &'a Sweep,
    /// With the parameters that are not swept.
    pub(super) options: ParseOptions,
    pub(super) precision: Precision,
    pub(super) top: usize,
}

/// The order in which combinations are tried: the open parameters change fastest.
struct Order {
    /// Places in the sweep, slowest first.
    places: Vec<usize>,
    /// What a step of each parameter adds to the number of a combination.
    strides: Vec<usize>,
    open: Vec<usize>,
    /// The combinations of the open ones.
    shared: usize,
}

/// The combinations that have passed, the worst on top. Without a `find`, all rank alike.
#[derive(Default)]
struct Kept {
    best: BinaryHeap<(RBig, usize)>,
    passed: usize,
}

impl Kept {
    fn add(&mut self, entry: (RBig, usize), most: usize) {
        if self.best.len() < most {
            self.best.push(entry);
        } else if let Some(mut worst) = self.best.peek_mut().filter(|worst| entry < **worst) {
            *worst = entry;
        }
    }
}

/// A bit for each open parameter that shapes dice or a pool, where its value may change how the
/// text is read.
fn shaping_parameters(roll: &Roll) -> u64 {
    use ExprKind::*;
    let is_shaped = |expr: &&Expr| {
        !matches!(expr.kind, Sum(_) | Chain(..) | Apply(..) | And(_) | Or(_) | If(..) | Let(..))
            && !matches!(expr.kind, Call(..) | Figure(..) | Record(_) | Field(..) | Given(_))
            && !matches!(expr.kind, Chance(_))
    };
    let mut pending: Vec<_> = roll.program().roots().map(|root| (root, false)).collect();
    let mut bits = 0;
    while let Some((expr, is_inside)) = pending.pop() {
        if let (Figure(Measure::Parameter(place), _), true) = (&expr.kind, is_inside) {
            bits |= 1 << place;
        }
        let is_inside = is_inside || is_shaped(&expr);
        pending.extend(expr.children().into_iter().map(|inner| (inner, is_inside)));
    }
    bits
}

impl Search<'_> {
    /// The sweep that is left, and for a `find` what it went through.
    pub(super) fn run(&self, ctx: &Context) -> Result<(Sweep, Option<Searched>)> {
        let (goal, sweep) = (self.rolls.goal, self.sweep);
        if goal.is_some() && !sweep.swept.iter().any(|it| self.rolls.is_searched(it, &self.options))
        {
            let error = Error::input("`find` has nothing to vary").with_help(
                "give a parameter that the figure uses several values, as in `set n = 1..10`",
            );
            return Err(self.rolls.blame(error, Some(0), ""));
        }
        if goal == Some(Goal::Equal) {
            return root::find(self, ctx);
        }
        sweep.swept.iter().try_for_each(Parameter::check_steps)?;
        let count = sweep.points();
        if self.lines().is_empty() {
            return if count > MOST_VALUES { Err(too_many()) } else { Ok((sweep.clone(), None)) };
        }
        if count > MOST_COMBINATIONS {
            let message =
                format!("a search has at most {MOST_COMBINATIONS} combinations of values");
            return Err(Error::limit(message)
                .with_help("use shorter ranges, or steps, as in `10..100 by 5`"));
        }
        let Kept { best, passed } = self.best(count, ctx)?;
        if passed == 0 {
            let error = Error::input("no combination of values passes `where`")
                .with_help("loosen the test, or widen the ranges");
            return Err(self.rolls.blame(error, Some(self.rolls.filters().start), ""));
        }
        let chosen = Some(best.into_sorted_vec().into_iter().map(|entry| entry.1).collect());
        let left =
            Sweep { chosen: chosen.filter(|_| passed < count || goal.is_some()), ..sweep.clone() };
        Ok((left, goal.map(|goal| Searched { goal, tried: passed, root: None })))
    }

    /// Each `where`, and then any `find`.
    fn lines(&self) -> Vec<usize> {
        self.rolls.filters().chain(self.rolls.goal.map(|_| 0)).collect()
    }

    fn most_kept(&self) -> usize {
        if self.rolls.goal.is_some() { self.top } else { MOST_VALUES }
    }

    fn best(&self, count: usize, ctx: &Context) -> Result<Kept> {
        let (order, each) = (self.order(ctx), count.div_ceil(JOBS_FOR_A_THREAD * ctx.threads()));
        let jobs: Vec<_> =
            (0..count).step_by(each).map(|start| start..count.min(start + each)).collect();
        let _memory = ctx.reserve(KEPT_BYTES * (jobs.len() * self.most_kept().min(each)) as u64)?;
        let job = |turns: Range<usize>| {
            let (mut kept, mut start) = (Kept::default(), turns.start);
            while start < turns.end {
                let end = turns.end.min((start + 1).next_multiple_of(order.shared));
                ctx.apart(|ctx| self.try_all(start..end, &order, &mut kept, ctx))?;
                start = end;
            }
            Ok(kept)
        };
        let mut all = Kept::default();
        for Kept { best, passed } in ctx.par_map(jobs, job)? {
            all.passed += passed;
            best.into_iter().for_each(|entry| all.add(entry, self.most_kept()));
        }
        self.check_size(&all).map(|()| all)
    }

    fn check_size(&self, kept: &Kept) -> Result<()> {
        if self.rolls.goal.is_none() && kept.passed > MOST_VALUES {
            Err(too_many())
        } else {
            Ok(())
        }
    }

    fn order(&self, ctx: &Context) -> Order {
        let swept = &self.sweep.swept;
        // What a dialect makes of a formula depends on the numbers in it.
        let can_be_open = |place: &usize| {
            !self.rolls.has_dialect(&self.options)
                && swept[*place].values.iter().all(|it| it.number().is_some())
        };
        let mut open: Vec<_> = (0..swept.len()).filter(can_be_open).collect();
        let shaping =
            |line| self.read(line, 0, &open, ctx).map_or(!0, |roll| shaping_parameters(&roll));
        let (shaping, mut bit) =
            (self.lines().into_iter().map(shaping).fold(0, |all, it| all | it), 0..);
        open.retain(|_| bit.next().is_some_and(|bit| shaping >> bit & 1 == 0));
        let length = |place: &usize| swept[*place].values.len();
        let others = (0..swept.len()).filter(|place| !open.contains(place));
        Order {
            places: others.chain(open.iter().copied()).collect(),
            strides: (0..swept.len())
                .map(|place| (place + 1..swept.len()).map(|it| length(&it)).product())
                .collect(),
            shared: open.iter().map(length).product(),
            open,
        }
    }

    fn read(&self, line: usize, point: usize, open: &[usize], ctx: &Context) -> Result<Roll> {
        let names = open.iter().map(|&place| &self.sweep.swept[place].name[..]);
        self.rolls.read(line, &self.sweep.options_at(point, &self.options).leaving_open(names), ctx)
    }

    /// The number of the combination that is tried at this turn. It also sets the open `values`.
    fn combination(&self, mut turn: usize, order: &Order, values: &mut [Total]) -> usize {
        let (mut point, mut values) = (0, values.iter_mut().rev());
        for &place in order.places.iter().rev() {
            let own = &self.sweep.swept[place].values;
            if let Some((value, ParameterValue::Number { value: number, .. })) =
                values.next().zip(own.get(turn % own.len()))
            {
                *value = *number;
            }
            point += turn % own.len() * order.strides[place];
            turn /= own.len();
        }
        point
    }

    /// Tries combinations that differ only in the open parameters.
    fn try_all(
        &self,
        turns: Range<usize>,
        order: &Order,
        kept: &mut Kept,
        ctx: &Context,
    ) -> Result<()> {
        let (lines, is_shared) = (self.lines(), turns.len() >= FEWEST_SHARING);
        let rolls: Vec<_> = lines.iter().map(|_| OnceCell::new()).collect();
        let mut settlers: Vec<Option<Settler>> = lines.iter().map(|_| None).collect();
        let mut figure = |at: usize, point, values: &[Total]| {
            let read = || {
                self.read(lines[at], point, &order.open, ctx)
                    .ok()
                    .filter(|it| shaping_parameters(it) == 0)
            };
            match (rolls[at].get_or_init(read), &mut settlers[at]) {
                (_, Some(settler)) => settler.figure(values),
                (Some(roll), none) => {
                    let settler = Settler::new(roll, self.precision, ctx)?;
                    none.insert(if is_shared { settler.for_many() } else { settler }).figure(values)
                }
                _ => Settler::new(&self.read(lines[at], point, &[], ctx)?, self.precision, ctx)?
                    .figure(&[]),
            }
        };
        let mut values = vec![Total::ZERO; order.open.len()];
        'combinations: for turn in turns {
            ctx.tick(COMBINATION_NANOSECONDS)?;
            let (point, mut rank) = (self.combination(turn, order, &mut values), RBig::ZERO);
            for (at, &line) in lines.iter().enumerate() {
                let blame =
                    |error| self.rolls.blame(error, Some(line), &self.sweep.describe(point, 0));
                let value = figure(at, point, &values).map_err(blame)?;
                match self.rolls.goal.filter(|_| line == 0) {
                    None if value.value().is_zero() => continue 'combinations,
                    None => {}
                    Some(Goal::Most) => rank = -value.into_rank(),
                    Some(_) => rank = value.into_rank(),
                }
            }
            kept.passed += 1;
            kept.add((rank, point), self.most_kept());
            self.check_size(kept)?;
        }
        Ok(())
    }
}
