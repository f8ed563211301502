//! Sums of several ranks of a named pool, such as `nth(p, 1) + nth(p, 8) > nth(p, 4) + nth(p, 5)`.
//!
//! Each rank by itself would be a fact, and their combinations grow exponentially. Together they are
//! one reading, `Σ multiplier × nth(p, place)`, which the walk keeps up as a running total.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::reading::{self, Measure};
use super::view::PoolView;
use crate::error::{Error, Result};
use crate::model::{Datum, End, Expr, ExprKind, Items, ListFunction, Operator, PoolFunction, Type};
use crate::number::Total;
use crate::solve::{Ask, Flow, Solver, Spread, evaluate, operators, whole};

/// Fewer ranks are as well read one by one, and other formulas may then share those facts.
const FEWEST_RANKS: usize = 3;

/// The formulas that are looked through are this shallow, and their loops this short.
const DEEPEST: usize = 8;
const LONGEST_LOOP: usize = 1000;

/// The multiplier of each place, counted from 1 and from the highest item.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct RankWeights(BTreeMap<u64, i64>);

impl RankWeights {
    pub(super) fn last_place(&self) -> u64 {
        self.0.keys().next_back().copied().unwrap_or(0)
    }

    /// Of the `count` places after the first `passed`, together.
    pub(super) fn of_places(&self, passed: u64, count: u64) -> Result<i64> {
        let mut own = self.0.range(passed + 1..).take_while(|it| it.0 - passed <= count);
        own.try_fold(0i64, |sum, it| sum.checked_add(*it.1)).ok_or_else(Error::overflow)
    }

    pub(super) fn of_known(&self, items: &Items) -> Result<Datum> {
        self.0.iter().try_fold(Datum::ZERO, |sum, (place, &multiplier)| {
            sum.plus(&items.window(End::High, place - 1, 1)?.total()?, multiplier)
        })
    }
}

#[derive(Default)]
struct RankSum {
    pool: Option<Rc<PoolView>>,
    weights: RankWeights,
    constant: i64,
}

/// The total of the node, if it is such a sum or compares two of them.
#[inline(never)]
pub(crate) fn of_ranks(solver: &mut Solver, expr: &Expr) -> Flow<Option<Spread>> {
    let mut sum = RankSum::default();
    let (operator, is_sum) = match &expr.kind {
        ExprKind::Chain(left, rest)
            if let [(operator @ Operator::Compare(_), right)] = &rest[..] =>
        {
            (Some(*operator), sum.add(solver, left, 1, 1)? && sum.add(solver, right, -1, 1)?)
        }
        _ => (None, sum.add(solver, expr, 1, 0)?),
    };
    let Some(pool) = sum.pool.filter(|_| is_sum && sum.weights.0.len() >= FEWEST_RANKS) else {
        return Ok(None);
    };
    let ranks = reading::read(solver, Measure::Ranks(sum.weights.into()), vec![pool])?;
    let total = operators::add(solver, &ranks, &Total::from(sum.constant).into(), 1)?;
    Ok(Some(match operator {
        Some(operator) => operators::operate(solver, operator, &total, &Spread::ZERO, &[])?,
        None => total,
    }))
}

impl RankSum {
    /// Adds the node so many times, and says whether it could.
    fn add(&mut self, solver: &mut Solver, expr: &Expr, times: i64, depth: usize) -> Flow<bool> {
        solver.meter.tick(20)?;
        let (depth, program) = (depth + 1, solver.program);
        Ok(match &expr.kind {
            _ if depth > DEEPEST => false,
            _ if let Some(value) = known(solver, expr)? => {
                let sum = value.checked_mul(times).and_then(|it| it.checked_add(self.constant));
                sum.inspect(|&sum| self.constant = sum).is_some()
            }
            ExprKind::Read(PoolFunction::Nth, it) => {
                self.add_rank(solver, [&it[0], &it[1]], false, times)?
            }
            ExprKind::List(ListFunction::Item, it)
                if let ExprKind::List(ListFunction::Sorted(None), pool) = &it[0].kind =>
            {
                self.add_rank(solver, [&pool[0], &it[1]], true, times)?
            }
            ExprKind::Sum(terms) => {
                for term in terms {
                    let Some(times) = times.checked_mul(if term.subtracted { -1 } else { 1 })
                    else {
                        return Ok(false);
                    };
                    if !self.add(solver, &term.expr, times, depth)? {
                        return Ok(false);
                    }
                }
                true
            }
            ExprKind::Chain(left, rest) if let [(Operator::Multiply, right)] = &rest[..] => {
                let (factor, other) = match known(solver, left)? {
                    Some(factor) => (Some(factor), right),
                    None => (known(solver, right)?, &**left),
                };
                match factor.and_then(|factor| factor.checked_mul(times)) {
                    Some(times) => self.add(solver, other, times, depth)?,
                    None => false,
                }
            }
            ExprKind::If(branches, otherwise) if let [(test, result)] = &branches[..] => {
                match known(solver, test)? {
                    Some(0) => {
                        otherwise.kind == ExprKind::Reject
                            || self.add(solver, otherwise, times, depth)?
                    }
                    Some(_) => self.add(solver, result, times, depth)?,
                    None => false,
                }
            }
            ExprKind::Each(each) if !each.in_order => {
                let source = &each.over.source;
                let is_fixed = !program.types.of(source).can_be(Type::ROLLS)
                    && !program.recursion.calls_back(source)
                    && program
                        .reads
                        .names(source)
                        .iter()
                        .all(|&it| matches!(solver.scope()[it as usize], Spread::Sure(_)));
                let source = if is_fixed {
                    evaluate::value(solver, source, Ask::POOL)?.as_sure()
                } else {
                    None
                };
                let Some(items) = source
                    .and_then(|it| it.items().ok())
                    .filter(|it| it.runs().len() <= LONGEST_LOOP)
                else {
                    return Ok(false);
                };
                for (item, copies) in items.runs() {
                    let Some(times) =
                        i64::try_from(*copies).ok().and_then(|it| it.checked_mul(times))
                    else {
                        return Ok(false);
                    };
                    if !solver.with_name(Spread::Sure(item.clone()), |solver| {
                        self.add(solver, &each.item, times, depth)
                    })? {
                        return Ok(false);
                    }
                }
                true
            }
            _ => false,
        })
    }

    /// `nth` of a place that is not there is 0, and an index of it a fault.
    fn add_rank(
        &mut self,
        solver: &mut Solver,
        [pool, place]: [&Expr; 2],
        is_index: bool,
        times: i64,
    ) -> Result<bool> {
        let place = known(solver, place)?.and_then(|place| u64::try_from(place).ok());
        let (Some(place @ 1..), &ExprKind::Name(name)) = (place, &pool.kind) else {
            return Ok(false);
        };
        let Spread::Pool(view) = &solver.scope()[name] else { return Ok(false) };
        let is_read = view.has_hidden
            && !view.has_fresh
            && self.pool.get_or_insert_with(|| view.clone()) == view
            && (!is_index || place <= view.size(&solver.hidden.heaps).0);
        let weight = self.weights.0.entry(place).or_default();
        Ok(is_read && weight.checked_add(times).inspect(|&sum| *weight = sum).is_some())
    }
}

/// The value of a node that only calculates with known whole numbers.
fn known(solver: &mut Solver, expr: &Expr) -> Result<Option<i64>> {
    if solver.program.reads.is_arithmetic(expr) { whole::total(solver, expr) } else { Ok(None) }
}
