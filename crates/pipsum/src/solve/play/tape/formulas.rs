//! Formulas that read what is carried. Each part that does not is left to the solver.

use super::pools::Counts;
use super::scalars::{self, Operation};
use super::trace::{Snag, Trace, Tracer};
use super::values::{Traced, or_fault};
use crate::model::{Each, Expr, ExprKind, ListFunction, Type};
use crate::solve::play::code::Calculation;
use crate::solve::play::words::Value;
use crate::solve::{Ask, Spread, calls, captures, evaluate};

const UNSUPPORTED: &str = "it decides which dice are rolled, or a function needs all of it";

type Then<'t, T> = &'t mut dyn FnMut(&mut T, &[Traced]) -> Trace<Traced>;

impl Tracer<'_, '_, '_> {
    pub(super) fn formula(
        &mut self,
        expr: &Expr,
        names: &[Traced],
        as_pool: bool,
    ) -> Trace<Traced> {
        let read =
            self.machine.plan.program.reads.names(expr).iter().map(|&it| &names[it as usize]);
        let value = match (&expr.kind, read.map(Traced::as_known).collect::<Option<Vec<_>>>()) {
            (ExprKind::Name(place), None) => names[*place].clone(),
            (_, None) => self.deeper(|this| this.compound(expr, names, as_pool))?,
            (_, Some(words)) => return self.described(expr, words, as_pool),
        };
        if as_pool || matches!(value, Traced::List(_)) {
            return Ok(value);
        }
        self.over(&value, &mut |this, value| match this.counts(value) {
            Some(_) => this.calculate(Calculation::Total, value, &Traced::ZERO),
            None => Ok(value.clone()),
        })
    }

    fn described(&mut self, expr: &Expr, words: Vec<i64>, as_pool: bool) -> Trace<Traced> {
        let key = (expr.id, as_pool, words);
        if let Some(&known) = self.described.get(&key) {
            return Ok(Traced::Known(known));
        }
        let data = key.2.iter().map(|&word| self.machine.words().datum(word));
        let data = data.collect::<Option<Vec<_>>>().ok_or(Snag::Unfit(0, UNSUPPORTED))?;
        let spread = calls::drive(self.machine.solver, &mut |solver| {
            captures::among_captured(solver, expr, &data, |solver| {
                evaluate::value(solver, expr, Ask::inner(as_pool))
            })
        })?;
        let word = self.machine.words().word(Value::Roll(spread))?;
        self.spend(20)?;
        self.described.insert(key, word);
        Ok(Traced::Known(word))
    }

    /// What `then` makes of each way in which the children of a node can come out.
    fn with_children(
        &mut self,
        expr: &Expr,
        names: &[Traced],
        as_pool: bool,
        then: Then<Self>,
    ) -> Trace<Traced> {
        let (reads, mut values) = (&self.machine.plan.program.reads, Vec::new());
        for (place, child) in expr.children().into_iter().enumerate() {
            let as_pool = match expr.kind {
                ExprKind::Call(def, _) => reads.parameter_as_pool(def, place),
                _ => expr.reads_as_pool(place, as_pool),
            };
            values.push(self.formula(child, names, as_pool)?);
        }
        self.combinations(values, then)
    }

    fn combinations(&mut self, values: Vec<Traced>, then: Then<Self>) -> Trace<Traced> {
        for (place, value) in values.iter().enumerate() {
            if self.is_roll(value) {
                return self.over(value, &mut |this, outcome| {
                    let mut values = values.clone();
                    values[place] = outcome.clone();
                    this.deeper(|this| this.combinations(values, then))
                });
            }
        }
        then(self, &values)
    }

    fn compound(&mut self, expr: &Expr, names: &[Traced], as_pool: bool) -> Trace<Traced> {
        let program = &self.machine.plan.program;
        let read = || program.reads.names(expr).iter().map(|&place| &names[place as usize]);
        match &expr.kind {
            ExprKind::Let(..) => return self.bound(&expr.children(), names, as_pool),
            ExprKind::If(..) => return self.branches(&expr.children(), names, as_pool),
            ExprKind::And(parts) => return self.until(parts, names, false),
            ExprKind::Or(parts) => return self.until(parts, names, true),
            ExprKind::Each(each)
                if !each.in_order && !program.types.of(&each.item).can_be(Type::ROLLS) =>
            {
                let source = self.formula(&each.over.source, names, true)?;
                return self.over(&source, &mut |this, source| this.each(each, source, names));
            }
            ExprKind::Call(def, _)
                if program.recursion.circle_of(*def).is_none()
                    && !program.defs[*def].parameters.iter().any(|it| it.deferred) => {}
            ExprKind::List(function, _) if *function != ListFunction::Copies => {}
            ExprKind::Sum(_)
            | ExprKind::Chain(..)
            | ExprKind::Apply(..)
            | ExprKind::Field(..)
            | ExprKind::Record(_)
            | ExprKind::Tuple(_)
            | ExprKind::Read(..)
            | ExprKind::Pick { .. } => {}
            _ => return Err(self.unfit(UNSUPPORTED, read())),
        }
        self.with_children(expr, names, as_pool, &mut |this, values| {
            this.of_children(expr, values, as_pool)
        })
    }

    fn of_children(&mut self, expr: &Expr, values: &[Traced], as_pool: bool) -> Trace<Traced> {
        match &expr.kind {
            ExprKind::Sum(terms) => {
                let pools: Option<Vec<_>> = values.iter().map(|it| self.counts(it)).collect();
                if let Some(pools) = pools.filter(|_| expr.may_join_pools()) {
                    return self.pool(pools.concat());
                }
                terms.iter().zip(values).try_fold(Traced::ZERO, |sum, (term, value)| {
                    let value = self.calculate(Calculation::Total, value, &Traced::ZERO)?;
                    let how =
                        if term.subtracted { Calculation::Subtract } else { Calculation::AddApart };
                    self.calculate(how, &sum, &value)
                })
            }
            ExprKind::Chain(_, rest) => {
                rest.iter().zip(&values[1..]).try_fold(values[0].clone(), |left, (step, right)| {
                    self.calculate(Calculation::Operate(step.0), &left, right)
                })
            }
            ExprKind::Apply(function, _) => {
                self.calculate(Calculation::Apply(*function), &values[0], &Traced::ZERO)
            }
            ExprKind::Field(_, field) => {
                self.calculate(Calculation::Field(*field), &values[0], &Traced::ZERO)
            }
            ExprKind::Record(fields) => {
                self.record(&fields.iter().map(|it| it.0).collect::<Vec<_>>(), values)
            }
            ExprKind::List(function, _) => {
                self.of_lists(*function, values)?.ok_or_else(|| self.unfit(UNSUPPORTED, values))
            }
            ExprKind::Tuple(_) => self.list(values),
            ExprKind::Pick { puts_back, .. } => self.picked(&values[0], &values[1], *puts_back),
            ExprKind::Read(function, _) => {
                self.read(*function, values)?.ok_or_else(|| self.unfit(UNSUPPORTED, values))
            }
            ExprKind::Call(def, _) => {
                self.formula(&self.machine.plan.program.defs[*def].body, values, as_pool)
            }
            _ => unreachable!("no other node has its children worked out first"),
        }
    }

    /// The parts are the values of a `let` that are still to be named, and its body.
    fn bound(&mut self, parts: &[&Expr], names: &[Traced], as_pool: bool) -> Trace<Traced> {
        let [value, rest @ ..] = parts else { unreachable!("a `let` has a body") };
        if rest.is_empty() {
            return self.formula(value, names, as_pool);
        }
        let value = self.formula(value, names, self.machine.plan.program.reads.as_pool(value))?;
        self.over(&value, &mut |this, value| {
            let names = [names, std::slice::from_ref(value)].concat();
            this.deeper(|this| this.bound(rest, &names, as_pool))
        })
    }

    /// The parts are each condition and its result, then the last result.
    fn branches(&mut self, parts: &[&Expr], names: &[Traced], as_pool: bool) -> Trace<Traced> {
        let [test, result, rest @ ..] = parts else {
            return self.formula(parts[0], names, as_pool);
        };
        let test = self.formula(test, names, false)?;
        self.depending_on(&test, &mut |this, holds| match holds {
            true => this.formula(result, names, as_pool),
            false => this.branches(rest, names, as_pool),
        })
    }

    /// `and`, which stops at the first part that fails, or `or`.
    fn until(&mut self, parts: &[Expr], names: &[Traced], stops: bool) -> Trace<Traced> {
        let [first, rest @ ..] = parts else { return self.known((!stops).into()) };
        let test = self.formula(first, names, false)?;
        self.depending_on(&test, &mut |this, holds| match holds == stops {
            true => this.known(stops.into()),
            false => this.until(rest, names, stops),
        })
    }

    fn depending_on(
        &mut self,
        test: &Traced,
        side: &mut dyn FnMut(&mut Self, bool) -> Trace<Traced>,
    ) -> Trace<Traced> {
        self.over(test, &mut |this, test| {
            let test = this.condition(test)?;
            if let Some(holds) = this.scalars.as_whole(test) {
                return this.deeper(|this| side(this, holds != 0));
            }
            let yes = or_fault(this.deeper(|this| side(this, true)))?;
            let no = or_fault(this.deeper(|this| side(this, false)))?;
            if let Some((yes, no)) = yes.as_ref().zip(no.as_ref())
                && let Some(both) = this.merged(test, yes, no)?
            {
                return Ok(both);
            }
            let fails = this.scalars.not(test);
            this.mixed(vec![(test, yes), (fails, no)])
        })
    }

    /// A `for` whose items roll nothing.
    fn each(&mut self, each: &Each, source: &Traced, names: &[Traced]) -> Trace<Traced> {
        let unfit =
            |this: &Self| this.unfit("a `for` makes items of it", names.iter().chain([source]));
        let mut all = Vec::new();
        for (item, copies) in self.entries(source)?.ok_or_else(|| unfit(self))? {
            let names = [names, &[item]].concat();
            let result = or_fault(self.formula(&each.item, &names, each.joins))?
                .ok_or_else(|| unfit(self))?;
            let rows = self.rows(&result)?.unwrap_or_else(|| [(scalars::ONE, Some(result))].into());
            for (holds, result) in rows.iter() {
                let result = result.as_ref().ok_or_else(|| unfit(self))?;
                let other = result.as_known().and_then(|word| self.machine.words().other(word));
                if matches!(other, Some(Value::Roll(Spread::Rejected(_)))) {
                    continue;
                }
                let single = self.as_item(result);
                let copies = self.scalars.of(Operation::Multiply, copies, *holds);
                for (item, count) in
                    self.counts(result).or(single).ok_or_else(|| unfit(self))?.iter()
                {
                    all.push((item.clone(), self.scalars.of(Operation::Multiply, copies, *count)));
                }
            }
        }
        self.pool(all)
    }

    /// A pool of this one item, if it is known, or is a yes or no.
    fn as_item(&mut self, item: &Traced) -> Option<Counts> {
        let &Traced::Number(cell) = item else {
            return Some([(self.datum(item)?, scalars::ONE)].into());
        };
        let facts = self.scalars.facts(cell);
        (facts.low == 0.0 && facts.high == 1.0)
            .then(|| [(false.into(), self.scalars.not(cell)), (true.into(), cell)].into())
    }
}
