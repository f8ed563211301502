//! A formula that reads hidden pools several times, and rolls nothing else, as one reading.
//!
//! As facts, its figures would multiply the runs of the formula. The walk instead calculates with
//! each as soon as it is known, and keeps only what the rest of the formula can tell apart.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::formula::Tracer;
use super::circuit::{Circuit, Faces, Unfit, Value};
use super::facts;
use super::reading::{Measure, Reading};
use super::view::{Heap, PoolShape, PoolView};
use super::walk::Plan;
use crate::error::{ErrorKind, Result};
use crate::model::{Binding, Datum, End, Expr, ExprKind, NodeId, Type};
use crate::solve::{Ask, Solver, Spread, memo};

/// Fewer figures than this have few joint values, and other formulas may share them as facts.
const MANY_FIGURES: usize = 4;

/// Past this many moves, figures that need not be known together are best read one by one.
const MANY_MOVES: f64 = 1e8;

/// A formula is given up after this many nodes, gates and inputs.
pub(super) const MOST_WORK: u64 = 200_000;

/// The tracer needs room on the stack.
const DEEPEST_SOLVER: usize = 130;

/// Some `let`s and then a sum, or one term alone.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Rule {
    /// The names around it. Each `None` is the next pool of the reading.
    pub(super) names: Vec<Option<Datum>>,
    pub(super) bindings: Vec<NodeId>,
    /// Each with its sign.
    pub(super) terms: Vec<(NodeId, i64)>,
    pub(super) as_pool: bool,
}

/// The pool that a rule comes to, of which in turn only as much is told as is asked.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct RuledPool {
    pub(super) rule: Rc<Rule>,
    /// All that it can hold, and perhaps more.
    pub(super) items: Vec<Datum>,
    pub(super) size: (u64, u64),
}

#[derive(Clone)]
enum Verdict {
    /// To be run in the usual way.
    Left,
    Read,
    Pool(Rc<PoolView>),
}

/// The first part of a rule, and how many it has.
type Site = (NodeId, usize);

#[derive(Default)]
pub(super) struct Rules {
    /// Those that were given up once, and are not tried again.
    left: FxHashSet<Site>,
    /// For each site and the heaps that it has read, what became of each rule.
    tried: FxHashMap<(Site, Vec<Heap>), FxHashMap<Rc<Reading>, Verdict>>,
}

/// The result of the bindings and then the terms, unless they are best run in the usual way.
#[inline(never)]
pub(crate) fn rule<'e>(
    solver: &mut Solver,
    bindings: &'e [Binding],
    terms: impl Iterator<Item = (&'e Expr, bool)> + Clone,
    ask: Ask,
) -> Result<Option<Spread>> {
    let (program, tuning) = (solver.program, solver.engine.tuning);
    let parts = || bindings.iter().map(|it| &it.value).chain(terms.clone().map(|term| term.0));
    let is_large = tuning.pool_formulas && solver.hidden.rolls() > tuning.few_pool_rolls;
    let Some(first) = parts().next().filter(|_| is_large) else { return Ok(None) };
    let site = (first.id, parts().count());
    if solver.hidden.rules.left.contains(&site)
        || parts().any(|part| program.types.of(part).can_be(Type::ROLLS))
    {
        return Ok(None);
    }
    let mut read: Vec<_> = parts().flat_map(|part| program.reads.names(part)).copied().collect();
    read.sort_unstable();
    let (mut names, mut pools) = (Vec::new(), Vec::new());
    for (place, named) in (0..).zip(solver.scope()) {
        names.push(match named {
            _ if read.binary_search(&place).is_err() => Some(Datum::ZERO),
            Spread::Sure(datum) if !matches!(datum, Datum::Deferred(_)) => Some(datum.clone()),
            Spread::Pool(view) if view.has_hidden && !view.has_fresh => {
                pools.push(view.clone());
                None
            }
            _ => return Ok(None),
        });
    }
    if pools.is_empty() {
        return Ok(None);
    }
    let rule = Rule {
        names,
        bindings: bindings.iter().map(|binding| binding.value.id).collect(),
        terms: terms.map(|(term, subtracted)| (term.id, if subtracted { -1 } else { 1 })).collect(),
        as_pool: ask.pool,
    };
    let reading = Rc::new(Reading { measure: Measure::Rule(rule.into()), pools });
    let key = (site, solver.hidden.heaps.clone());
    let tried = solver.hidden.rules.tried.get(&key);
    let verdict = match tried.and_then(|tried| tried.get(&reading)) {
        Some(verdict) => verdict.clone(),
        None => {
            let is_again = tried.is_some();
            let verdict = verdict(solver, &reading, (site.1 == 1).then_some(first), is_again)?;
            solver.memory.grow(2 * memo::entry_bytes(solver.scope().len() + key.1.len()))?;
            let rules = &mut solver.hidden.rules;
            rules.left.extend((matches!(verdict, Verdict::Left) && !is_again).then_some(site));
            rules.tried.entry(key).or_default().insert(reading.clone(), verdict.clone());
            verdict
        }
    };
    Ok(match verdict {
        Verdict::Left => None,
        Verdict::Read => Some(facts::recall(solver, reading)?),
        Verdict::Pool(view) => Some(view.spread()),
    })
}

/// `alone` is the rule's only part. If it is tried `again`, with other values of its names, it needs
/// another walk, where facts would serve them all.
fn verdict(
    solver: &mut Solver,
    reading: &Rc<Reading>,
    alone: Option<&Expr>,
    again: bool,
) -> Result<Verdict> {
    let kind = alone.map(|expr| &expr.kind);
    let is_joint = matches!(kind, Some(ExprKind::Read(..) | ExprKind::Each(_)));
    let is_function = is_joint || matches!(kind, Some(ExprKind::Call(..)));
    if (again && !is_function) || solver.depth > DEEPEST_SOLVER {
        return Ok(Verdict::Left);
    }
    let (readings, heaps) = (std::slice::from_ref(reading), solver.hidden.heaps.clone());
    let faces = Faces::new(solver, readings, &heaps)?;
    let mut circuit = Circuit::new(&faces, End::High, solver.engine.ctx)?;
    let mut tracer = Tracer::new(&mut circuit, solver, MOST_WORK);
    let (value, figures) = (tracer.reading(reading), tracer.figures.len());
    let may_part = tracer.is_conditional || (reading.pools.len() > 1 && !is_joint);
    let verdict = value.and_then(|value| match (value, &reading.measure) {
        (Value::Pool(pool), Measure::Rule(rule)) if figures >= MANY_FIGURES => {
            let (items, size) = circuit.outline(&pool)?;
            let ruled = RuledPool { rule: rule.clone(), items, size };
            Ok(Verdict::Pool(PoolView::of(PoolShape::Ruled(ruled.into()), reading.pools.clone())?))
        }
        (Value::Pool(_), _) => Ok(Verdict::Left),
        _ if figures < if again { MANY_FIGURES } else { 2 } => Ok(Verdict::Left),
        _ => Ok(Verdict::Read),
    });
    Ok(match verdict {
        Ok(Verdict::Read)
            if may_part
                && Plan::new(solver, readings, &faces, Some(MANY_MOVES))?.moves > MANY_MOVES =>
        {
            Verdict::Left
        }
        Err(Unfit::Failed(error)) if error.kind() != ErrorKind::Input => return Err(error),
        verdict => verdict.unwrap_or(Verdict::Left),
    })
}
