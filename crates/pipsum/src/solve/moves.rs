//! The moves of one state of a process.
//!
//! Most defs test their arguments, roll once, and call on with whole numbers. Such a run is followed
//! straight into the graph, and its roll is listed once for all the states that make it. Any other
//! part is worked out by the general methods, and the mixture that they give is taken apart.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::calls::Site;
use super::states::{self, Packed};
use super::tuples::Tuples;
use super::{Ask, Flow, Solver, Spread, evaluate, pieces, process, spread, whole};
use crate::chain::{ChanceId, Ending, Graph, Next};
use crate::error::Result;
use crate::model::{Binding, Expr, ExprKind, NodeId};
use crate::number::Total;
use crate::quantity::Quantity;

/// The totals of a roll.
type Totals = Rc<[(ChanceId, Total)]>;

/// The graph so far, and what the solver will need to know of it.
pub(super) struct Description<'a> {
    pub(super) graph: Graph,
    /// The endings that are not numbers.
    pub(super) others: IndexSet<Spread, FxBuildHasher>,
    pub(super) has_steps: bool,
    pub(super) has_choices: bool,
    /// For each roll, the calculations that it depends on; `None` if it is not worth remembering.
    inputs: FxHashMap<NodeId, Option<Vec<&'a Expr>>>,
    /// Each roll with the values of its inputs, and its totals if it has few.
    rolls: Tuples,
    totals: Vec<Option<Totals>>,
}

impl<'a> Description<'a> {
    pub(super) fn new(graph: Graph) -> Self {
        let (others, inputs, rolls, totals) = Default::default();
        Self { graph, others, has_steps: false, has_choices: false, inputs, rolls, totals }
    }

    /// Adds the moves of a run that comes to `expr` with this chance. It may leave names bound.
    pub(super) fn follow(
        &mut self,
        solver: &mut Solver<'a>,
        mut expr: &'a Expr,
        chance: ChanceId,
    ) -> Flow<()> {
        let program = solver.program;
        'down: while program.recursion.calls_back(expr) {
            match &expr.kind {
                ExprKind::If(branches, otherwise) => {
                    for (condition, result) in branches {
                        match whole::total(solver, condition)? {
                            Some(0) => {}
                            Some(_) => {
                                expr = result;
                                continue 'down;
                            }
                            None => break 'down,
                        }
                    }
                    expr = otherwise;
                }
                ExprKind::Let(bindings, body) if self.bind(solver, bindings, body, chance)? => {
                    return Ok(());
                }
                ExprKind::Call(def, arguments)
                    if let Some(call) = packed_call(solver, *def, arguments)? =>
                {
                    let state = process::states(solver).state_of_packed(&call)?;
                    return Ok(self.graph.add_call(chance, state)?);
                }
                _ => break,
            }
        }
        let moves = evaluate::value(solver, expr, Ask::TOTAL)?;
        Ok(self.add(&moves, chance)?)
    }

    /// Follows a `let`, unless it makes a second roll or one of many totals.
    #[inline(never)]
    fn bind(
        &mut self,
        solver: &mut Solver<'a>,
        bindings: &'a [Binding],
        body: &'a Expr,
        chance: ChanceId,
    ) -> Flow<bool> {
        let (height, reads) = (solver.names.len(), &solver.program.reads);
        let roll = bindings.iter().position(|it| !reads.is_arithmetic(&it.value));
        let (before, rest) = bindings.split_at(roll.unwrap_or(bindings.len()));
        let is_plain = match rest {
            [] => true,
            [_, after @ ..] => {
                chance == Graph::CERTAIN && after.iter().all(|it| reads.is_arithmetic(&it.value))
            }
        };
        if !is_plain
            || bindings.iter().any(|it| reads.as_pool(&it.value))
            || solver.depth > DEEPEST_LET
        {
            return Ok(false);
        }
        push_values(solver, before)?;
        solver.depth += 1;
        let followed = match rest {
            [] => self.follow(solver, body, chance).map(|()| true),
            [roll, after @ ..] => self.each_total(solver, &roll.value, after, body),
        };
        solver.depth -= 1;
        solver.names.truncate(height);
        followed
    }

    fn each_total(
        &mut self,
        solver: &mut Solver<'a>,
        roll: &'a Expr,
        after: &'a [Binding],
        body: &'a Expr,
    ) -> Flow<bool> {
        let Some(totals) = self.totals_of(solver, roll)? else { return Ok(false) };
        let height = solver.names.len();
        solver.meter.tick(30 * totals.len() as u64)?;
        for &(chance, total) in totals.iter() {
            solver.names.push(total.into());
            push_values(solver, after)?;
            self.follow(solver, body, chance)?;
            solver.names.truncate(height);
        }
        Ok(true)
    }

    fn totals_of(&mut self, solver: &mut Solver<'a>, roll: &'a Expr) -> Flow<Option<Totals>> {
        let inputs = self.inputs.entry(roll.id).or_insert_with(|| inputs_of(solver, roll));
        let (Some(inputs), mut key) = (inputs, Packed::from_elem(roll.id.0.into(), 1)) else {
            return Ok(None);
        };
        for input in inputs {
            let Some(value) = whole::total(solver, input)? else { return Ok(None) };
            key.push(value);
        }
        if let Some(known) = self.rolls.find(&key) {
            return Ok(self.totals[known as usize].clone());
        }
        let cases = match evaluate::value(solver, roll, Ask::TOTAL)? {
            Spread::Rolled(roll) if !pieces::is_few(solver.engine, &roll) => None,
            rolled => rolled.is_number().then(|| spread::cases(solver, &rolled)).transpose()?,
        };
        let total = |(mass, case): &(_, Spread)| {
            let total = case.as_number()?.fixed()?;
            Some(self.graph.chance(mass).map(|chance| (chance, total)))
        };
        let totals: Option<Result<Totals>> =
            cases.and_then(|cases| cases.iter().map(total).collect());
        let totals = totals.transpose()?;
        solver
            .memory
            .grow(100 + 16 * key.len() as u64 + totals.as_deref().map_or(0, size_of_val) as u64)?;
        self.rolls.number_of(&key);
        self.totals.push(totals.clone());
        Ok(totals)
    }

    /// Adds each part of a mixture as a move.
    pub(super) fn add(&mut self, moves: &Spread, chance: ChanceId) -> Result<()> {
        for (share, spread) in moves.weighted() {
            let next = match spread {
                Spread::Pending(state, step) => {
                    self.has_steps |= step.is_some();
                    let (scale, addend) =
                        step.as_deref().cloned().unwrap_or((Total::ONE, Quantity::ZERO));
                    Next::State { state: *state, scale, addend }
                }
                _ => Next::End(spread.as_number().map_or_else(
                    || Ending::Other(self.others.insert_full(spread.clone()).0 as u32),
                    Ending::Number,
                )),
            };
            self.graph.add_move(chance, share, next)?;
        }
        Ok(())
    }
}

/// Only so many `let`s are followed inside each other, since the general methods take less stack.
const DEEPEST_LET: usize = 64;

/// Binds names that are only calculated.
#[inline]
fn push_values(solver: &mut Solver, bindings: &[Binding]) -> Flow<()> {
    for Binding { value, .. } in bindings {
        let named = match whole::total(solver, value)? {
            Some(total) => Total::from(total).into(),
            None => evaluate::value(solver, value, Ask::TOTAL)?,
        };
        solver.names.push(named);
    }
    Ok(())
}

/// A call into the circle under way, if its arguments are whole numbers.
#[inline]
fn packed_call(solver: &mut Solver, def: usize, arguments: &[Expr]) -> Result<Option<Packed>> {
    let program = solver.program;
    let (called, mut packed) = (&program.defs[def], Packed::new());
    if program.recursion.circle_of(def) != solver.calls.circle
        || called.parameters.iter().any(|parameter| parameter.deferred)
    {
        return Ok(None);
    }
    packed.push(Site::Call { def: def as u32, pool: false }.word());
    let mut read = program.reads.names(&called.body);
    for (place, argument) in (0..).zip(arguments) {
        let Some(word) = whole::total(solver, argument)?.and_then(states::word_of_whole) else {
            return Ok(None);
        };
        let is_read = read.first() == Some(&place);
        read = &read[usize::from(is_read)..];
        packed.push(if is_read { word } else { 0 });
    }
    Ok(Some(packed))
}

/// The largest parts of a roll that only calculate with names from outside it. In Risk these are
/// `min(a, 3)` and `min(b, 2)`, so all the states share six rolls.
fn inputs_of<'a>(solver: &Solver, roll: &'a Expr) -> Option<Vec<&'a Expr>> {
    let reads = &solver.program.reads;
    let (mut inputs, mut pending) = (Vec::new(), vec![roll]);
    while let Some(expr) = pending.pop() {
        match reads.names(expr) {
            [] => {}
            // A choice is noted with all the names that it sees.
            _ if matches!(expr.kind, ExprKind::Choose(_)) => return None,
            // A `dice` parameter has no value to be known by.
            _ if matches!(expr.kind, ExprKind::Name(_)) && !reads.is_arithmetic(expr) => {
                return None;
            }
            [.., last] if reads.is_arithmetic(expr) && (*last as usize) < reads.height(roll) => {
                inputs.push(expr)
            }
            _ => pending.extend(expr.children()),
        }
    }
    (!solver.program.recursion.calls_back(roll)).then_some(inputs)
}
