//! Gates for a formula that rolls nothing but the pools that it reads.
//!
//! Both sides of each test are followed, and every call and `for` is written out. What has no
//! gates, as `2^n` and `xs[n]` have none, is followed for each value of the number that it read last.

use rustc_hash::{FxHashMap, FxHashSet};

use super::counts::Counts;
use super::gates::{Bounds, Node, ONE};
use super::{Circuit, Made, Unfit, Value};
use crate::model::{Datum, Each, End, Expr, ExprKind};
use crate::solve::pools::rules::Rule;
use crate::solve::{Solver, certain};

/// A formula is given up with this many nodes under way.
const DEEPEST: usize = 200;

/// A number with no more values than this can be taken value by value.
const MOST_CASES: u64 = 1024;

/// What is wanted of a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Want {
    Total,
    Pool,
    /// What it adds to the pool of a `for`: its total, or if that `for` joins pools its items.
    Item {
        joins: bool,
    },
}

impl Want {
    pub(super) fn of(as_pool: bool) -> Self {
        if as_pool { Self::Pool } else { Self::Total }
    }
}

pub(in crate::solve::pools) struct Tracer<'t, 'c, 's> {
    pub(super) circuit: &'t mut Circuit<'c>,
    pub(super) solver: &'t mut Solver<'s>,
    /// Those of the def under way.
    names: Vec<Value>,
    calls: FxHashMap<(usize, Want, Vec<Value>), Value>,
    depth: usize,
    /// A formula is given up after this many nodes, gates and inputs.
    pub(super) most_work: u64,
    /// How many `for`s and recursive calls are under way.
    pub(super) loops: usize,
    /// The numbers that are taken to have one value, if that is allowed, and the last one read that is not.
    supposed: Option<Vec<(Node, Node)>>,
    last_read: Option<Node>,
    /// The different numbers that were read of pools.
    pub(crate) figures: FxHashSet<Value>,
    /// Whether, outside any loop, one figure decides which others are read.
    pub(crate) is_conditional: bool,
}

impl<'t, 'c, 's> Tracer<'t, 'c, 's> {
    pub(in crate::solve::pools) fn new(
        circuit: &'t mut Circuit<'c>,
        solver: &'t mut Solver<'s>,
        most_work: u64,
    ) -> Self {
        let (names, calls, figures, supposed, last_read) = Default::default();
        Self {
            circuit,
            solver,
            names,
            calls,
            depth: 0,
            most_work,
            loops: 0,
            supposed,
            last_read,
            figures,
            is_conditional: false,
        }
    }

    pub(super) fn rule(&mut self, rule: &Rule, pools: Vec<Counts>) -> Made<Value> {
        let (program, mut pools) = (self.solver.program, pools.into_iter().map(Value::Pool));
        let named = |name: &Option<Datum>| name.clone().map(Value::Known).or_else(|| pools.next());
        self.names = rule.names.iter().filter_map(named).collect();
        self.supposed = Some(Vec::new());
        rule.bindings.iter().try_for_each(|&value| self.bind(program.node(value)))?;
        let mut terms = Vec::new();
        for &(term, sign) in &rule.terms {
            terms.push((self.value(program.node(term), Want::of(rule.as_pool))?, ONE, sign));
        }
        self.supposed = None;
        if let [(only, _, 1)] = &terms[..] { Ok(only.clone()) } else { self.circuit.added(&terms) }
    }

    fn bind(&mut self, value: &Expr) -> Made<()> {
        let value = self.value(value, Want::of(self.solver.program.reads.as_pool(value)))?;
        self.names.push(value);
        Ok(())
    }

    fn value(&mut self, expr: &Expr, want: Want) -> Made<Value> {
        self.circuit.spend(1)?;
        if self.depth == DEEPEST {
            return Err(Unfit::Unsuited);
        }
        let (names, loops, read_before) = (self.names.len(), self.loops, self.last_read.take());
        self.depth += 1;
        let mut value = self.directly(expr, want).map_err(Unfit::excused);
        self.loops = loops;
        self.names.truncate(names);
        if let (Err(Unfit::Unsuited), Some(number)) = (&value, self.last_read) {
            value = self.by_cases(expr, want, number);
            self.last_read = Some(number);
        }
        self.depth -= 1;
        self.last_read = self.last_read.or(read_before);
        value
    }

    #[inline(never)]
    fn by_cases(&mut self, expr: &Expr, want: Want, number: Node) -> Made<Value> {
        let Bounds { low, high } = self.circuit.gates.bounds(number);
        let supposed = self.supposed.clone().filter(|_| high.abs_diff(low) < MOST_CASES);
        let (supposed, mut all) = (supposed.ok_or(Unfit::Unsuited)?, None);
        self.is_conditional |= self.loops == 0;
        for value in low..=high {
            let case = (number, self.circuit.fixed(value)?);
            self.supposed = Some([&supposed[..], &[case]].concat());
            let calls = std::mem::take(&mut self.calls);
            let result = self.value(expr, want);
            (self.calls, self.supposed) = (calls, Some(supposed.clone()));
            let (result, is_reached) = (result?, self.circuit.at_least(number, value)?);
            all =
                Some(self.circuit.merged(is_reached, &result, all.as_ref().unwrap_or(&result))?);
        }
        all.ok_or(Unfit::Unsuited)
    }

    fn directly(&mut self, expr: &Expr, want: Want) -> Made<Value> {
        Ok(match (&expr.kind, want) {
            (ExprKind::If(branches, otherwise), _) => self.branches(branches, otherwise, want)?,
            (ExprKind::Let(bindings, body), _) => {
                bindings.iter().try_for_each(|binding| self.bind(&binding.value))?;
                self.value(body, want)?
            }
            (ExprKind::Reject, Want::Item { .. }) => Value::Pool(self.circuit.pool(Vec::new())?),
            (_, Want::Item { joins: true }) => self.value(expr, Want::Pool)?,
            (_, Want::Item { joins: false }) => match self.value(expr, Want::Total)? {
                item @ (Value::Known(_) | Value::Number(..)) => {
                    Value::Pool(self.circuit.pool(vec![(item, ONE)])?)
                }
                _ => return Err(Unfit::Unsuited),
            },
            _ => match self.plain(expr, want)? {
                pool if want == Want::Total && pool.is_pool() => self.total(&pool)?,
                value => value,
            },
        })
    }

    pub(super) fn total(&mut self, pool: &Value) -> Made<Value> {
        let pool = self.circuit.counts(pool)?;
        let total = self.circuit.pool_total(&pool)?;
        Ok(self.noted(total))
    }

    pub(super) fn noted(&mut self, figure: Value) -> Value {
        if matches!(figure, Value::Number(..)) {
            self.figures.insert(figure.clone());
        }
        self.as_supposed(figure)
    }

    fn as_supposed(&mut self, value: Value) -> Value {
        let Value::Number(node, unit) = value else { return value };
        let case = self.supposed.iter().flatten().find(|case| case.0 == node);
        self.last_read = if case.is_some() { self.last_read } else { Some(node) };
        case.map_or(value, |case| self.circuit.number(case.1, unit))
    }

    #[inline(never)]
    fn branches(&mut self, branches: &[(Expr, Expr)], last: &Expr, want: Want) -> Made<Value> {
        let (mut open, mut taken) = (Vec::new(), last);
        let figures = self.figures.len();
        for (test, result) in branches {
            let test = self.test(test)?;
            match self.circuit.as_fixed(test) {
                Some(0) => {}
                Some(_) => {
                    taken = result;
                    break;
                }
                None => open.push((test, self.value(result, want)?)),
            }
        }
        let otherwise = self.value(taken, want)?;
        self.is_conditional |= self.loops == 0 && !open.is_empty() && self.figures.len() > figures;
        open.iter().try_rfold(otherwise, |no, (test, yes)| self.circuit.merged(*test, yes, &no))
    }

    fn test(&mut self, test: &Expr) -> Made {
        let test = self.value(test, Want::Total)?;
        self.circuit.truth(&test)
    }

    /// `and`, which is the lowest of its tests, or `or`.
    fn until(&mut self, parts: &[Expr], end: End) -> Made<Value> {
        let (mut all, stop) = (Node::from(end == End::Low), Node::from(end == End::High));
        for part in parts {
            if all != stop {
                let test = self.test(part)?;
                all = self.circuit.peak(end, &[all, test])?;
            }
        }
        Ok(self.circuit.number(all, 1))
    }

    /// The value of a node that reads only what is known.
    #[inline(never)]
    fn certain(&mut self, expr: &Expr, want: Want) -> Made<Option<Value>> {
        let mut names = vec![Datum::ZERO; self.names.len()];
        for &place in self.solver.program.reads.names(expr) {
            let Some(known) = self.names[place as usize].as_known() else { return Ok(None) };
            names[place as usize] = known.clone();
        }
        self.circuit.spend(10)?;
        let known = self.solver.in_frame(names, |it| certain::value(it, expr, want == Want::Pool));
        Ok(Some(Value::Known(known?.ok_or(Unfit::Unsuited)?)))
    }

    fn plain(&mut self, expr: &Expr, want: Want) -> Made<Value> {
        match &expr.kind {
            ExprKind::Number(total) => Ok(Value::Known((*total).into())),
            ExprKind::Text(text) => Ok(Value::Known(Datum::Text(*text))),
            ExprKind::Name(place) => Ok(self.as_supposed(self.names[*place].clone())),
            ExprKind::And(parts) => self.until(parts, End::Low),
            ExprKind::Or(parts) => self.until(parts, End::High),
            _ if !self.solver.program.reads.is_arithmetic(expr)
                && let Some(known) = self.certain(expr, want)? =>
            {
                Ok(known)
            }
            ExprKind::Each(each) => self.each(each),
            ExprKind::Call(def, arguments) => {
                let (reads, mut values) = (&self.solver.program.reads, Vec::new());
                for (place, argument) in arguments.iter().enumerate() {
                    let want = Want::of(reads.parameter_as_pool(*def, place));
                    values.push(self.value(argument, want)?);
                }
                self.call(*def, values, want)
            }
            _ => {
                let (mut children, mut values) = (expr.children(), Vec::new());
                // The last child of a scan is the call of its step.
                children
                    .truncate(children.len() - usize::from(matches!(expr.kind, ExprKind::Scan(_))));
                for (place, child) in children.into_iter().enumerate() {
                    let as_pool = expr.reads_as_pool(place, want == Want::Pool);
                    values.push(self.value(child, Want::of(as_pool))?);
                }
                self.of_children(expr, values, want)
            }
        }
    }

    fn call(&mut self, def: usize, arguments: Vec<Value>, want: Want) -> Made<Value> {
        let (program, key) = (self.solver.program, (def, want, arguments.clone()));
        if program.defs[def].parameters.iter().any(|parameter| parameter.deferred) {
            return Err(Unfit::Unsuited);
        } else if let Some(known) = self.calls.get(&key) {
            return Ok(known.clone());
        }
        let (outer, loops) = (std::mem::replace(&mut self.names, arguments), self.loops);
        self.loops += usize::from(program.recursion.circle_of(def).is_some());
        let value = self.value(&program.defs[def].body, want);
        (self.names, self.loops) = (outer, loops);
        let value = value?;
        self.calls.insert(key, value.clone());
        Ok(value)
    }

    #[inline(never)]
    fn each(&mut self, each: &Each) -> Made<Value> {
        let source = self.value(&each.over.source, Want::Pool)?;
        let entries = match (each.in_order, source.items()) {
            (true, Some(items)) => items.into_iter().map(|item| (item, ONE)).collect(),
            (true, None) => return Err(Unfit::Unsuited),
            (false, _) => self.circuit.counts(&source)?.entries,
        };
        let want = if each.in_order { Want::Total } else { Want::Item { joins: each.joins } };
        let (mut pools, mut items) = (Vec::new(), Vec::new());
        self.loops += 1;
        for (item, copies) in entries.iter() {
            self.names.push(item.clone());
            match self.value(&each.item, want)? {
                pool if pool.is_pool() => pools.push((self.circuit.counts(&pool)?, *copies)),
                item if each.in_order && !each.joins && !item.has_items() => items.push(item),
                _ => return Err(Unfit::Unsuited),
            }
            self.names.pop();
        }
        match each.in_order {
            true => Ok(Value::List(items.into())),
            false => self.circuit.joined(&pools).map(Value::Pool),
        }
    }

    pub(super) fn scan(
        &mut self,
        def: usize,
        as_pool: bool,
        start: Value,
        pools: &[Counts],
    ) -> Made<Value> {
        let mut state = start;
        self.loops += 1;
        for (level, counts) in self.circuit.levels(&Vec::from_iter(pools), End::High)? {
            let mut arguments = vec![state.clone(), Value::Known(level.into())];
            arguments.extend(counts.iter().map(|&count| self.circuit.number(count, 1)));
            let next = self.call(def, arguments, Want::of(as_pool))?;
            let items = self.circuit.total(counts)?;
            let is_shown = self.circuit.at_least(items, 1)?;
            state = self.circuit.merged(is_shown, &next, &state)?;
        }
        Ok(state)
    }
}
