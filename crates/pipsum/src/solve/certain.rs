//! Formulas that leave nothing to chance, worked out directly on known values.
//!
//! Most of a rule is of this kind once its dice have fallen, and needs no spreads, views or memos.
//! Whatever is faulty, deep or long is left to the general methods, which say why.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Solver, Spread, memo};
use crate::error::Result;
use crate::model::{
    Datum, Each, Expr, ExprKind, GroupEntry, ListFunction, NodeId, Operator, PoolFunction, Program,
    Type, whole_count, whole_range,
};
use crate::number::Total;

const NODE_NANOSECONDS: u64 = 8;

/// The most work, in nodes and items, and the most nodes under way.
const MOST_WORK: u64 = 20_000;
const DEEPEST: u32 = 48;

/// A def has its calls remembered once one of them has taken this much work.
const DEAR_CALL: u64 = 100;

#[derive(Default)]
pub(super) struct Certain {
    /// The nodes that were given up once, and are not tried again.
    left: FxHashSet<NodeId>,
    dear_defs: FxHashSet<usize>,
    /// By def, whether a pool is wanted, and arguments.
    calls: FxHashMap<(usize, bool, Vec<Datum>), Datum>,
    names: Vec<Datum>,
}

/// `None` leaves the node to the general methods.
#[inline(never)]
pub(super) fn value(solver: &mut Solver, expr: &Expr, as_pool: bool) -> Result<Option<Datum>> {
    let (program, scope) = (solver.program, &solver.names[solver.frame..]);
    let read = || program.reads.names(expr).iter().map(|&place| place as usize);
    if program.types.of(expr).can_be(Type::ROLLS)
        || !read().all(|place| matches!(scope[place], Spread::Sure(_)))
        || solver.memo.certain.left.contains(&expr.id)
    {
        return Ok(None);
    }
    let result = calculated(solver, expr, as_pool)?;
    solver.memo.certain.left.extend(result.is_none().then_some(expr.id));
    Ok(result)
}

/// The same for a node that is worth a try each time, since it only calculates.
#[inline(never)]
pub(super) fn calculated(solver: &mut Solver, expr: &Expr, as_pool: bool) -> Result<Option<Datum>> {
    with_run(solver, |run| run.value(expr, as_pool))
}

/// The sum of such terms, each with whether it is subtracted, if all are numbers. That is most of the
/// work of going through the totals of names.
#[inline(always)]
pub(super) fn sum(solver: &mut Solver, terms: &[(&Expr, bool)]) -> Result<Option<Total>> {
    with_run(solver, |run| run.sum(terms.iter().copied()))
}

#[inline(always)]
fn with_run<T>(solver: &mut Solver, work: impl FnOnce(&mut Run) -> T) -> Result<T> {
    let (program, outer, known) =
        (solver.program, &solver.names[solver.frame..], &mut solver.memo.certain);
    known.names.clear();
    let mut run = Run { program, known, outer, frame: 0, depth: 0, work: 0, remembered: 0 };
    let result = work(&mut run);
    if run.remembered > 0 {
        solver.memory.grow(run.remembered)?;
    }
    solver.meter.tick(NODE_NANOSECONDS * run.work.min(MOST_WORK))?;
    Ok(result)
}

struct Run<'a> {
    program: &'a Program,
    known: &'a mut Certain,
    /// The names of the def under way: those that the solver has, then its own from `frame` on.
    outer: &'a [Spread],
    frame: usize,
    depth: u32,
    work: u64,
    /// In bytes.
    remembered: u64,
}

impl Run<'_> {
    #[inline(always)]
    fn name(&self, place: usize) -> Option<&Datum> {
        match self.outer.get(place) {
            Some(Spread::Sure(datum)) => Some(datum),
            Some(_) => None,
            None => self.known.names.get(self.frame + place - self.outer.len()),
        }
    }

    /// `None` too for what is no number.
    #[inline(always)]
    fn number(&mut self, expr: &Expr) -> Option<Total> {
        match expr.kind {
            ExprKind::Number(total) => Some(total),
            ExprKind::Name(place) if let Some(&Datum::Number(total)) = self.name(place) => {
                Some(total)
            }
            _ => self.worked_out(expr),
        }
    }

    #[inline(always)]
    fn sum<'e>(&mut self, mut terms: impl Iterator<Item = (&'e Expr, bool)>) -> Option<Total> {
        terms.try_fold(Total::ZERO, |sum, (term, subtracted)| {
            let more = self.number(term)?;
            if subtracted { sum.checked_sub(more) } else { sum.checked_add(more) }
        })
    }

    /// Arithmetic on numbers, which needs no room for other data.
    fn worked_out(&mut self, expr: &Expr) -> Option<Total> {
        if !self.is_of_numbers(expr) {
            return self.value(expr, false)?.as_number();
        }
        self.spend(1)?;
        self.depth += 1;
        let result = match &expr.kind {
            ExprKind::Sum(terms) => self.sum(terms.iter().map(|it| (&it.expr, it.subtracted))),
            ExprKind::Chain(first, rest) => {
                rest.iter().try_fold(self.number(first)?, |left, (operator, right)| {
                    operated(*operator, left, self.number(right)?)
                })
            }
            ExprKind::Apply(function, inner) => function.apply(self.number(inner)?).ok(),
            _ => unreachable!("nothing else is of numbers"),
        };
        self.depth -= 1;
        result
    }

    #[inline(always)]
    fn is_of_numbers(&self, expr: &Expr) -> bool {
        let is_numeric = |part: &Expr| self.program.types.of(part).is_numeric();
        match &expr.kind {
            ExprKind::Sum(_) => is_numeric(expr),
            ExprKind::Chain(first, rest) => {
                is_numeric(first) && rest.iter().all(|it| is_numeric(&it.1))
            }
            kind => matches!(kind, ExprKind::Apply(..)),
        }
    }

    #[inline]
    fn value(&mut self, expr: &Expr, as_pool: bool) -> Option<Datum> {
        let value = match expr.kind {
            ExprKind::Number(total) => return Some(total.into()),
            ExprKind::Name(place) => self.name(place)?.clone(),
            _ if self.is_of_numbers(expr) && !(as_pool && expr.may_join_pools()) => {
                return self.worked_out(expr).map(Datum::Number);
            }
            _ => self.item(expr, as_pool)??,
        };
        match value {
            Datum::Pool(items) if !as_pool => items.total().ok(),
            Datum::Deferred(_) => None,
            value => Some(value),
        }
    }

    fn holds(&mut self, test: &Expr) -> Option<bool> {
        Some(self.number(test)? != 0)
    }

    fn spend(&mut self, work: u64) -> Option<()> {
        self.work = self.work.saturating_add(work);
        (self.work < MOST_WORK && self.depth < DEEPEST).then_some(())
    }

    /// The inner `None` is for an item that fails the test of its `for`. A pool may be left as it is.
    fn item(&mut self, expr: &Expr, as_pool: bool) -> Option<Option<Datum>> {
        self.spend(1)?;
        self.depth += 1;
        let item = match &expr.kind {
            ExprKind::Reject => None,
            ExprKind::If(branches, otherwise) => {
                let mut taken = &**otherwise;
                for (test, result) in branches {
                    if self.holds(test)? {
                        taken = result;
                        break;
                    }
                }
                self.item(taken, as_pool)?
            }
            ExprKind::Let(bindings, body) => {
                let height = self.known.names.len();
                for binding in bindings {
                    let value =
                        self.value(&binding.value, self.program.reads.as_pool(&binding.value))?;
                    self.known.names.push(value);
                }
                let item = self.item(body, as_pool)?;
                self.known.names.truncate(height);
                item
            }
            _ if self.is_of_numbers(expr) && !(as_pool && expr.may_join_pools()) => {
                Some(self.worked_out(expr)?.into())
            }
            _ => Some(self.compound(expr, as_pool)?),
        };
        self.depth -= 1;
        Some(item)
    }

    fn compound(&mut self, expr: &Expr, as_pool: bool) -> Option<Datum> {
        Some(match &expr.kind {
            ExprKind::Number(_) | ExprKind::Name(_) => self.value(expr, as_pool)?,
            ExprKind::Text(text) => Datum::Text(*text),
            ExprKind::Sum(terms) if !(as_pool && expr.may_join_pools()) => {
                terms.iter().try_fold(Datum::ZERO, |sum, term| {
                    sum.plus(&self.value(&term.expr, false)?, if term.subtracted { -1 } else { 1 })
                        .ok()
                })?
            }
            ExprKind::Chain(first, rest) => rest.iter().try_fold(
                self.value(first, false)?,
                |left, (operator, right)| match (operator, self.value(right, false)?) {
                    (Operator::Compare(it), right) => Some(left.passes(*it, &right).ok()?.into()),
                    (_, right) => {
                        operated(*operator, left.as_number()?, right.as_number()?).map(Datum::from)
                    }
                },
            )?,
            ExprKind::And(parts) => self.until(parts, false)?.into(),
            ExprKind::Or(parts) => self.until(parts, true)?.into(),
            ExprKind::Field(inner, field) => self.value(inner, true)?.field(*field).ok()?,
            ExprKind::Read(function, arguments) => self.read(expr, *function, arguments)?,
            ExprKind::Call(def, arguments) => self.call(*def, arguments, as_pool)?,
            ExprKind::Group(entries) => self.group(entries)?,
            ExprKind::Each(each) if each.in_order => self.listed(each)?,
            ExprKind::Each(each) => self.each(each)?,
            _ => self.of_children(expr, as_pool)?,
        })
    }

    fn until(&mut self, parts: &[Expr], stops: bool) -> Option<bool> {
        for part in parts {
            if self.holds(part)? == stops {
                return Some(stops);
            }
        }
        Some(!stops)
    }

    fn read(&mut self, expr: &Expr, function: PoolFunction, arguments: &[Expr]) -> Option<Datum> {
        let first = self.value(&arguments[0], expr.reads_as_pool(0, true))?;
        let is_level = matches!(function, PoolFunction::CountIf(_)) && first.has_items();
        let second = match arguments.get(1) {
            Some(second) => self.value(second, !is_level && expr.reads_as_pool(1, true))?,
            None => first.clone(),
        };
        self.spend((first.length() + second.length()) / 4)?;
        function.apply([&first, &second], arguments).ok()
    }

    #[inline(never)]
    fn of_children(&mut self, expr: &Expr, as_pool: bool) -> Option<Datum> {
        let mut values = || {
            let children = expr.children().into_iter().enumerate();
            let values =
                children.map(|(place, it)| self.value(it, expr.reads_as_pool(place, as_pool)));
            let values = values.collect::<Option<Vec<_>>>()?;
            self.spend(values.iter().map(Datum::length).sum()).map(|()| values)
        };
        let result = match &expr.kind {
            ExprKind::Sum(_) => ListFunction::Join.apply(&values()?, self.program),
            ExprKind::Record(fields) => Datum::record(fields.iter().map(|it| it.0).zip(values()?)),
            ExprKind::Tuple(_) => Ok(Datum::List(values()?.into())),
            ExprKind::List(ListFunction::Copies | ListFunction::Subsets, _) => return None,
            ExprKind::List(function, _) => function.apply(&values()?, self.program),
            _ => return None,
        };
        result.ok().filter(|result| self.spend(result.length()).is_some())
    }

    fn call(&mut self, def: usize, arguments: &[Expr], as_pool: bool) -> Option<Datum> {
        let (program, mut values) = (self.program, smallvec::SmallVec::<[Datum; 4]>::new());
        let called = &program.defs[def];
        for (place, (argument, parameter)) in arguments.iter().zip(&called.parameters).enumerate() {
            if parameter.deferred {
                return None;
            }
            values.push(self.value(argument, program.reads.parameter_as_pool(def, place))?);
        }
        let is_dear = values.is_empty() || self.known.dear_defs.contains(&def);
        let key = is_dear.then(|| (def, as_pool, values.to_vec()));
        if let Some(known) = key.as_ref().and_then(|key| self.known.calls.get(key)) {
            return Some(known.clone());
        }
        let (outer, before) =
            (std::mem::replace(&mut self.frame, self.known.names.len()), self.work);
        let solvers = std::mem::take(&mut self.outer);
        self.known.names.extend(values);
        let result = self.value(&called.body, as_pool)?;
        self.outer = solvers;
        self.known.names.truncate(std::mem::replace(&mut self.frame, outer));
        if let Some(key) = key {
            let lengths: u64 = key.2.iter().chain([&result]).map(Datum::length).sum();
            self.remembered += memo::entry_bytes(lengths as usize);
            self.known.calls.insert(key, result.clone());
        } else if self.work - before > DEAR_CALL {
            self.known.dear_defs.insert(def);
        }
        Some(result)
    }

    #[inline(never)]
    fn group(&mut self, entries: &[GroupEntry]) -> Option<Datum> {
        let mut runs = Vec::new();
        for GroupEntry { first, last, copies } in entries {
            let copies = copies.as_ref().map_or(Some(true.into()), |it| self.value(it, false))?;
            let (copies, first) =
                (whole_count(copies.as_number()?).ok()?, self.value(first, false)?);
            // Totals that are too large for a count must fail as they do in general.
            u32::try_from(copies).ok()?;
            let Some(last) = last else {
                runs.push((first, copies));
                continue;
            };
            let range =
                whole_range(first.as_number()?, self.value(last, false)?.as_number()?).ok()?;
            self.spend(range.end().abs_diff(*range.start()))?;
            runs.extend(range.map(|number| (Datum::Number(number.into()), copies)));
        }
        Some(Datum::Pool(runs.into_iter().collect()))
    }

    #[inline(never)]
    fn each(&mut self, each: &Each) -> Option<Datum> {
        let mut runs = Vec::<(Datum, u64)>::new();
        let source = self.value(&each.over.source, true).filter(Datum::has_items)?;
        // A list need not be sorted for this.
        let (counted, listed) = match &source {
            Datum::Pool(items) => (items.runs(), &[][..]),
            list => (&[][..], list.as_list().ok()?),
        };
        let items = counted
            .iter()
            .map(|run| (&run.0, &run.1))
            .chain(listed.iter().zip(std::iter::repeat(&1)));
        for (item, copies) in items {
            match self.made_of(item, each)? {
                Some(Datum::Pool(inner)) if each.joins => {
                    self.spend(inner.runs().len() as u64)?;
                    runs.extend(
                        inner
                            .runs()
                            .iter()
                            .map(|run| (run.0.clone(), run.1.saturating_mul(*copies))),
                    );
                }
                Some(_) if each.joins => return None,
                Some(result) => match (result.total().ok()?, runs.last_mut()) {
                    (result, Some(last)) if last.0 == result => {
                        last.1 = last.1.saturating_add(*copies)
                    }
                    (result, _) => runs.push((result, *copies)),
                },
                None => {}
            }
        }
        Some(Datum::Pool(runs.into_iter().collect()))
    }

    /// A `for` that makes a list.
    #[inline(never)]
    fn listed(&mut self, each: &Each) -> Option<Datum> {
        let (source, mut results) = (self.value(&each.over.source, true)?, Vec::new());
        self.spend(source.as_list().ok()?.len() as u64)?;
        for item in source.as_list().ok()? {
            match self.made_of(item, each)? {
                Some(inner) if each.joins => results.extend_from_slice(inner.as_list().ok()?),
                result => results.extend(result.map(|it| it.total()).transpose().ok()?),
            }
            self.spend(results.last().map_or(0, Datum::length) + results.len() as u64 / 64)?;
        }
        ListFunction::Of.apply(&results, self.program).ok()
    }

    fn made_of(&mut self, item: &Datum, each: &Each) -> Option<Option<Datum>> {
        self.known.names.push(item.clone());
        let result = self.item(&each.item, each.joins)?;
        self.known.names.pop();
        Some(result)
    }
}

#[inline(always)]
fn operated(operator: Operator, left: Total, right: Total) -> Option<Total> {
    let whole = left.to_i64().zip(right.to_i64()).and_then(|(a, b)| operator.of_whole(a, b));
    whole.map(Total::from).or_else(|| operator.apply(left, right).ok())
}
