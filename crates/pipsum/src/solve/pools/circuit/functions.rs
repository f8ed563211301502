//! Gates for a reading, and for each function once its arguments have theirs.

use std::rc::Rc;

use super::counts::Counts;
use super::formula::{Tracer, Want};
use super::gates::ONE;
use super::{Made, Unfit, Value};
use crate::model::{Comparison, End, Expr, ExprKind, ListFunction, PoolFunction, whole_count};
use crate::solve::pools::reading::{Measure, Reading};
use crate::solve::pools::view::{PoolShape, PoolView};

impl Tracer<'_, '_, '_> {
    /// Only a rule can come to a pool that is not [finished](super::Circuit::finished).
    pub(in crate::solve::pools) fn reading(&mut self, reading: &Reading) -> Made<Value> {
        if let (
            Measure::Total,
            PoolView { shape: PoolShape::Window { end, skip, take }, parts, .. },
        ) = (&reading.measure, &*reading.pools[0])
        {
            let pool = self.view(&parts[0])?;
            return self.circuit.window_total(&pool, *end, *skip, *take);
        }
        let pools = self.views(&reading.pools)?;
        let count = match &reading.measure {
            Measure::Total => return self.circuit.pool_total(&pools[0]),
            Measure::Items => return self.circuit.finished(Value::Pool(pools[0].clone())),
            Measure::Count(None) => pools[0].size,
            Measure::Count(Some((test, level))) => {
                self.circuit.count_if(&pools[0], *test, &Value::Known(level.clone()))?
            }
            Measure::Straight => self.circuit.straight(&pools[0])?,
            Measure::Beats => self.circuit.beats(&pools[0], &pools[1])?,
            Measure::Scan(scan) => {
                let (start, step) = (Value::Known(scan.start.clone()), &scan.step);
                let traced = self.limited(|it| it.scan(step.def, step.keeps_pools, start, &pools));
                return match traced.and_then(|state| self.circuit.finished(state)) {
                    Err(Unfit::Unsuited) => self.circuit.stepped(scan, &Vec::from_iter(&pools)),
                    traced => traced,
                };
            }
            Measure::Rule(rule) => return self.limited(|this| this.rule(rule, pools)),
        };
        Ok(self.circuit.number(count, 1))
    }

    fn view(&mut self, view: &PoolView) -> Made<Counts> {
        let parts = self.views(&view.parts)?;
        let PoolShape::Ruled(ruled) = &view.shape else {
            return self.circuit.shaped(&view.shape, parts);
        };
        let pool = self.limited(|this| this.rule(&ruled.rule, parts))?;
        self.circuit.counts(&pool)
    }

    fn views(&mut self, views: &[Rc<PoolView>]) -> Made<Vec<Counts>> {
        views.iter().map(|view| self.view(view)).collect()
    }

    fn limited(&mut self, work: impl FnOnce(&mut Self) -> Made<Value>) -> Made<Value> {
        (self.circuit.allowance, self.loops) = (self.most_work, 0);
        let value = work(self);
        self.circuit.allowance = u64::MAX;
        value.map_err(Unfit::excused)
    }

    #[inline(never)]
    pub(super) fn of_children(
        &mut self,
        expr: &Expr,
        values: Vec<Value>,
        want: Want,
    ) -> Made<Value> {
        let circuit = &mut *self.circuit;
        match &expr.kind {
            ExprKind::Sum(_) if expr.may_join_pools() && values.iter().all(Value::is_pool) => {
                let pools = values.iter().map(|pool| Ok((circuit.counts(pool)?, ONE)));
                let pools = pools.collect::<Made<Vec<_>>>()?;
                circuit.joined(&pools).map(Value::Pool)
            }
            ExprKind::Sum(written) => {
                let mut terms = Vec::new();
                for (term, value) in written.iter().zip(values) {
                    let value = if value.is_pool() { self.total(&value)? } else { value };
                    terms.push((value, ONE, if term.subtracted { -1 } else { 1 }));
                }
                self.circuit.added(&terms)
            }
            ExprKind::Chain(_, rest) => (rest.iter().zip(&values[1..]))
                .try_fold(values[0].clone(), |a, (step, b)| circuit.operated(step.0, &a, b)),
            ExprKind::Apply(function, _) => circuit.applied(*function, &values[0]),
            ExprKind::Record(fields) => {
                Value::record(fields.iter().map(|field| field.0).zip(values).collect())
            }
            ExprKind::Field(_, field) => match &values[0] {
                Value::Pool(pool) => circuit.field(pool, *field).map(Value::Pool),
                record => record.field(*field),
            },
            ExprKind::Group(entries)
                if entries.iter().all(|it| it.last.is_none() && it.copies.is_none()) =>
            {
                circuit.pool(values.into_iter().map(|item| (item, ONE)).collect()).map(Value::Pool)
            }
            ExprKind::Scan(steps) => {
                let pools = values[1..].iter().map(|pool| circuit.counts(pool));
                let pools = pools.collect::<Made<Vec<_>>>()?;
                let reads = &self.solver.program.reads;
                let start = match values[0].is_pool() && !reads.as_pool(&steps.start) {
                    true => self.total(&values[0])?,
                    false => values[0].clone(),
                };
                let state = self.scan(steps.def(), reads.as_pool(&steps.step), start, &pools)?;
                Ok(self.noted(state))
            }
            ExprKind::List(function, _) => self.of_lists(*function, values),
            ExprKind::Read(function, _) => {
                let figure = self.read(*function, &values, want)?;
                Ok(self.noted(figure))
            }
            _ => Err(Unfit::Unsuited),
        }
    }

    fn of_lists(&mut self, function: ListFunction, values: Vec<Value>) -> Made<Value> {
        let known: Option<Vec<_>> = values.iter().map(|it| it.as_known().cloned()).collect();
        let items = match (function, values.first().and_then(Value::items)) {
            (ListFunction::Copies | ListFunction::Subsets, _) => return Err(Unfit::Unsuited),
            _ if let Some(known) = known => {
                let result = function.apply(&known, self.solver.program)?;
                self.circuit.spend(result.length() as usize)?;
                return Ok(Value::Known(result));
            }
            (ListFunction::Of, _) if !values.iter().any(Value::has_items) => values,
            (ListFunction::Total, _) if values[0].has_items() => return self.total(&values[0]),
            (ListFunction::Total, _) if matches!(values[0], Value::Number(..)) => {
                return Ok(values[0].clone());
            }
            (ListFunction::Item, Some(items)) => {
                let place = (known_count(&values[1])? as usize).wrapping_sub(1);
                return Ok(self.noted(items.get(place).ok_or(Unfit::Unsuited)?.clone()));
            }
            (ListFunction::Sorted(None), _) => {
                let pool = self.circuit.counts(&values[0])?;
                let size = self.circuit.as_fixed(pool.size).ok_or(Unfit::Unsuited)? as u64;
                let rank = |skip| self.circuit.window_total(&pool, End::High, skip, 1);
                (0..size).map(rank).collect::<Made<_>>()?
            }
            _ => return Err(Unfit::Unsuited),
        };
        Ok(Value::List(Rc::from(items)))
    }

    fn read(&mut self, function: PoolFunction, values: &[Value], want: Want) -> Made<Value> {
        use PoolFunction::*;
        let one = Value::Known(true.into());
        let (first, second) = (&values[0], values.get(1).unwrap_or(&one));
        let count = match function {
            CountIf(test) if first.has_items() => self.count_if(first, test, second)?,
            CountIf(test) => self.count_if(second, test.mirrored(), first)?,
            Among => {
                let count = self.count_if(second, Comparison::Equal, first)?;
                self.circuit.at_least(count, 1)?
            }
            Peak(_) if matches!(first, Value::Number(..)) => return Ok(first.clone()),
            _ => return self.of_pool(function, first, second, want),
        };
        Ok(self.circuit.number(count, 1))
    }

    fn count_if(&mut self, pool: &Value, test: Comparison, level: &Value) -> Made {
        let level = if level.is_pool() { self.total(level)? } else { level.clone() };
        self.is_conditional |= self.loops == 0 && level.as_known().is_none();
        let pool = self.circuit.counts(pool)?;
        self.circuit.count_if(&pool, test, &level)
    }

    fn of_pool(
        &mut self,
        function: PoolFunction,
        first: &Value,
        second: &Value,
        want: Want,
    ) -> Made<Value> {
        use PoolFunction::*;
        let circuit = &mut *self.circuit;
        let pool = circuit.counts(first)?;
        let other = if second.has_items() { Some(circuit.counts(second)?) } else { None };
        let count = match (function, other) {
            (Count, _) => pool.size,
            (Straight, _) => circuit.straight(&pool)?,
            (Beats, Some(other)) => circuit.beats(&pool, &other)?,
            (Same, Some(other)) => {
                let unmatched = circuit.unmatched(&pool, &other)?;
                circuit.equals(unmatched.size, 0)?
            }
            (Extreme(end), _) if want == Want::Pool => {
                return circuit.window(&pool, end, 0, known_count(second)?).map(Value::Pool);
            }
            (Extreme(end) | Peak(end), _) => {
                return circuit.window_total(&pool, end, 0, known_count(second)?);
            }
            (Nth, _) => {
                let place = known_count(second)?;
                return circuit.window_total(
                    &pool,
                    End::High,
                    place.saturating_sub(1),
                    place.min(1),
                );
            }
            (Unique, _) => return circuit.unique(&pool).map(Value::Pool),
            (Sets, _) => return circuit.sets(&pool).map(Value::Pool),
            (Without, Some(other)) => return circuit.without(&pool, &other).map(Value::Pool),
            (Common, Some(other)) => return circuit.common(&pool, &other).map(Value::Pool),
            _ => return Err(Unfit::Unsuited),
        };
        Ok(circuit.number(count, 1))
    }
}

fn known_count(value: &Value) -> Made<u64> {
    Ok(whole_count(value.as_known().ok_or(Unfit::Unsuited)?.number()?)?)
}
