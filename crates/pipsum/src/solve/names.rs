//! `let`, and the arguments of a call: rolls that are made once and read any number of times.
//!
//! A small roll is taken outcome by outcome, and cases that leave the same [residual](residual)
//! are worked out once. A wide or endless one is cut into [pieces](super::pieces). Where only a
//! calculation is left, the last names go straight into a [table](super::tabulate).

use rustc_hash::FxHashMap;

use super::pieces::is_few;
use super::residual::{self, Ahead, Residuals};
use super::stand_ins::Remembered;
use super::{Ask, Solver, Spread, evaluate, memo, operators, pools, spread};
use crate::error::{Error, Result};
use crate::model::{Binding, Expr, ExprKind, SumTerm};
use crate::number::{Float, Mass};
use crate::quantity::{Quantity, Range, node};

/// Each rolled name deepens a recursion.
const MOST_ROLLED_NAMES: usize = 256;

/// The tables of the last name are kept for cases that merge, until they hold this many rows.
const MOST_KEPT_ROWS: usize = 1_000_000;

/// Names being bound one after another, and what reads them.
pub(super) struct Binder<'e> {
    /// The values as written, or else as a call has passed them.
    pub(super) written: &'e [Binding],
    pub(super) passed: &'e [Spread],
    pub(super) body: &'e Expr,
    /// The place of the first name.
    pub(super) start: usize,
    /// If the body is a sum, each of its terms with the number of these names that it waits for.
    /// A term is added as soon as it can be, so that its names need not be carried further.
    pub(super) terms: Vec<(usize, &'e SumTerm)>,
    /// Where each name can lie, once that has been asked.
    pub(super) ranges: Option<Vec<Option<Range>>>,
    residuals: Residuals,
    /// By the number of names bound, and what is left of the formula then. Each has the
    /// rarity of its case, since a rarer one leaves more out.
    rests: FxHashMap<(usize, u32), (Remembered, Option<Float>)>,
    /// The chance of the totals that names of endless rolls stand for, if there are any.
    pub(super) rarity: Option<Float>,
    /// Whether an earlier name lies out of reach, so that only the range and growth of the rest matter.
    pub(super) is_rough: bool,
    /// The rows of the tables among the rests; `None` before the first table is made.
    tabulated: Option<usize>,
}

#[inline(never)]
pub(super) fn bind_written(
    solver: &mut Solver,
    bindings: &[Binding],
    body: &Expr,
    ask: Ask,
) -> Result<Spread> {
    let start = solver.scope().len();
    let is_outside = |expr: &Expr| {
        solver.program.reads.names(expr).last().is_none_or(|&place| (place as usize) < start)
    };
    // In `let a = …; let b = …; a + b >= 8`, the sum can be taken apart.
    if let ExprKind::Chain(first, rest) = &body.kind
        && bindings.len() > 1
        && rest.iter().all(|(_, right)| {
            is_outside(right) && matches!(right.kind, ExprKind::Number(_) | ExprKind::Name(_))
        })
        && solver.lazy_names == 0
    {
        let left = bind_written(solver, bindings, first, Ask::TOTAL)?;
        return operators::continue_chain(solver, left, first, rest);
    }
    Binder::new(solver, bindings, &[], body, ask).after(solver, 0, ask)
}

/// Runs the body of a def, in a frame of its own.
#[inline(never)]
pub(super) fn bind_passed(
    solver: &mut Solver,
    arguments: &[Spread],
    body: &Expr,
    ask: Ask,
) -> Result<Spread> {
    solver
        .in_frame([], |solver| Binder::new(solver, &[], arguments, body, ask).after(solver, 0, ask))
}

pub(super) fn check_depth(solver: &Solver) -> Result<()> {
    if solver.rolled_names < MOST_ROLLED_NAMES {
        return Ok(());
    }
    Err(Error::limit(format!("at most {MOST_ROLLED_NAMES} rolls can be named at once"))
        .with_help("write out the rolls that are used only once"))
}

impl<'e> Binder<'e> {
    #[inline(never)]
    fn new(
        solver: &Solver,
        written: &'e [Binding],
        passed: &'e [Spread],
        body: &'e Expr,
        ask: Ask,
    ) -> Box<Self> {
        let (ranges, residuals, rests) = Default::default();
        let mut binder = Box::new(Self {
            written,
            passed,
            body,
            start: solver.scope().len(),
            terms: Vec::new(),
            ranges,
            residuals,
            rests,
            rarity: None,
            is_rough: false,
            tabulated: None,
        });
        let (reads, start) = (&solver.program.reads, binder.start);
        // Pools that are read together are best told apart together, by the last of their names.
        let is_pool = |&&place: &&u32| match (place as usize).checked_sub(start) {
            Some(own) => written
                .get(own)
                .map_or_else(|| !passed[own].is_number(), |it| reads.as_pool(&it.value)),
            None => matches!(solver.scope()[place as usize], Spread::Pool(_)),
        };
        let reads_one_pool = |expr: &Expr| reads.names(expr).iter().filter(is_pool).count() < 2;
        let is_made_of_pool =
            |value: &Expr| reads.as_pool(value) && reads.names(value).iter().any(|it| is_pool(&it));
        if let ExprKind::Sum(terms) = &body.kind
            && solver.engine.tuning.merge_cases
            && (binder.len() > 1 || terms.len() > 2)
            && !ask.pool
            && solver.lazy_names == 0
            && !solver.program.recursion.calls_back(body)
            && terms
                .iter()
                .map(|term| &term.expr)
                .chain(written.iter().map(|it| &it.value))
                .all(reads_one_pool)
            && !written.iter().any(|it| is_made_of_pool(&it.value))
        {
            let waits_for = |term: &SumTerm| {
                reads
                    .names(&term.expr)
                    .last()
                    .map_or(0, |&last| (last as usize + 1).saturating_sub(start))
            };
            binder.terms = terms.iter().map(|term| (waits_for(term), term)).collect();
        }
        binder
    }

    pub(super) fn len(&self) -> usize {
        self.written.len() + self.passed.len()
    }

    /// The result once the names so far are bound, but for the terms that wait for fewer than `due`.
    pub(super) fn after(&mut self, solver: &mut Solver, due: usize, ask: Ask) -> Result<Spread> {
        let (height, bound) = (solver.names.len(), solver.scope().len() - self.start);
        solver.depth += 1;
        let result = match self.terms.is_empty() {
            true => self.rest(solver, bound, ask),
            false => self.terms_and_rest(solver, due, bound),
        };
        solver.depth -= 1;
        solver.names.truncate(height);
        result
    }

    #[inline(never)]
    fn terms_and_rest(&mut self, solver: &mut Solver, due: usize, bound: usize) -> Result<Spread> {
        let terms = self.terms.iter().filter(|(waits, _)| (due..=bound).contains(waits));
        solver.meter.tick(2 * self.terms.len() as u64)?;
        // A `let` inside a term expects the names that are still to come to hold their places.
        let height = solver.names.len();
        solver.names.resize(height + self.len() - bound, Spread::ZERO);
        let terms = terms.map(|term| term.1);
        let signed = terms.clone().map(|term| (&term.expr, term.subtracted));
        let ready = pools::rule(solver, &[], signed, Ask::TOTAL)
            .and_then(|all| all.map_or_else(|| operators::sum(solver, terms, false), Ok));
        solver.names.truncate(height);
        let total = match ready {
            Ok(ready) if bound < self.len() => self
                .rest(solver, bound, Ask::TOTAL)
                .and_then(|rest| operators::add(solver, &ready, &rest, 1)),
            ready => ready,
        };
        total.map_err(|error| error.with_span(self.body.span.clone()))
    }

    /// Binds the next name, unless the same was left to do in another case.
    fn rest(&mut self, solver: &mut Solver, bound: usize, ask: Ask) -> Result<Spread> {
        let Some(key) = self.key(solver, bound)? else { return self.next(solver, bound, ask) };
        let is_near_enough =
            |rarity| self.tabulated.is_none() || self.len() < 3 || rarity >= self.rarity;
        let known = self.rests.get(&key).filter(|known| is_near_enough(known.1));
        if let Some(known) = solver.recalled(known.map(|known| known.0.clone()))? {
            return Ok(known);
        }
        let stand_ins = solver.stand_ins;
        let rest = self.next(solver, bound, ask)?;
        if !self.is_rough {
            solver.memory.grow(memo::entry_bytes(0))?;
            self.rests.insert(key, (solver.to_remember(&rest, stand_ins), self.rarity));
        }
        Ok(rest)
    }

    #[inline(never)]
    pub(super) fn key(
        &mut self,
        solver: &mut Solver,
        bound: usize,
    ) -> Result<Option<(usize, u32)>> {
        let reads = &solver.program.reads;
        let rolls_later = self.written.iter().skip(bound).any(|it| !reads.is_arithmetic(&it.value))
            || self.passed.iter().skip(bound).any(|it| !matches!(it, Spread::Sure(_)));
        if bound == 0 || !rolls_later || !solver.engine.tuning.merge_cases {
            return Ok(None);
        }
        let (ranges, mut residuals) = (self.ranges(solver), std::mem::take(&mut self.residuals));
        let id = residual::identify(
            solver,
            &Ahead { binder: self, ranges: &ranges, due: bound + 1 },
            &mut residuals,
        );
        (self.ranges, self.residuals) = (Some(ranges), residuals);
        Ok(Some((bound, id?)))
    }

    /// The range of each name that is a number whatever the others are.
    pub(super) fn ranges(&mut self, solver: &mut Solver) -> Vec<Option<Range>> {
        self.ranges.take().unwrap_or_else(|| {
            let written =
                self.written.iter().map(|it| residual::range_before_binding(solver, &it.value));
            written.chain(self.passed.iter().map(|it| Some(it.as_number()?.range()))).collect()
        })
    }

    fn next(&mut self, solver: &mut Solver, bound: usize, ask: Ask) -> Result<Spread> {
        if solver.hidden.has_heaps() && bound < self.written.len() {
            let terms = self.terms.iter().filter(|(waits, _)| *waits > bound);
            let terms = terms.map(|(_, term)| (&term.expr, term.subtracted));
            let rest = terms.chain(self.terms.is_empty().then_some((self.body, false)));
            if let Some(result) = pools::rule(solver, &self.written[bound..], rest, ask)? {
                return Ok(result);
            }
        }
        for place in bound..self.len() {
            let named = match self.written.get(place) {
                Some(Binding { value, .. }) => {
                    evaluate::value(solver, value, Ask::inner(solver.program.reads.as_pool(value)))?
                }
                None => self.passed[place].clone(),
            };
            match named {
                Spread::Sure(_) => solver.names.push(named),
                _ => return self.each_case(solver, &named, bound + 1, ask),
            }
        }
        match self.passed {
            _ if !self.terms.is_empty() => self.terms_and_rest(solver, bound + 1, self.len()),
            [] => evaluate::value(solver, self.body, ask),
            _ => evaluate::compound_value(solver, self.body, ask, true),
        }
    }

    pub(super) fn with(
        &mut self,
        solver: &mut Solver,
        named: Spread,
        due: usize,
        ask: Ask,
    ) -> Result<Spread> {
        solver.with_name(named, |solver| self.after(solver, due, ask))
    }

    #[inline(never)]
    fn each_case(
        &mut self,
        solver: &mut Solver,
        named: &Spread,
        due: usize,
        ask: Ask,
    ) -> Result<Spread> {
        check_depth(solver)?;
        let result = match named {
            Spread::Mixed(mixed) => self.mix_over(solver, &mixed.parts, due, ask),
            Spread::Rolled(roll) if is_few(solver.engine, roll) => {
                self.each_total(solver, roll, due, ask)
            }
            Spread::Rolled(roll) if self.is_rough && !roll.is_finite() => {
                self.roughly(solver, roll, due, ask)
            }
            Spread::Rolled(roll) => self.each_piece(solver, roll, due, ask),
            Spread::Pool(view) => pools::hide(solver, view, ask, &mut |solver, pool, ask| {
                self.with(solver, pool, due, ask)
            }),
            _ => self.with(solver, named.clone(), due, ask),
        };
        match result? {
            // Tables share many of their totals, so their mixture takes less room as one.
            Spread::Rolled(tables) if self.tabulated.is_some() => {
                Ok(node::as_one_table(solver.engine, tables)?.into())
            }
            result => Ok(result),
        }
    }

    fn mix_over(
        &mut self,
        solver: &mut Solver,
        cases: &[(Mass, Spread)],
        due: usize,
        ask: Ask,
    ) -> Result<Spread> {
        spread::mix_over(solver, cases, &mut |solver, case| match case {
            Spread::Sure(_) => self.with(solver, case.clone(), due, ask),
            _ => self.each_case(solver, case, due, ask),
        })
    }

    /// For a finite roll.
    pub(super) fn each_total(
        &mut self,
        solver: &mut Solver,
        roll: &Quantity,
        due: usize,
        ask: Ask,
    ) -> Result<Spread> {
        if self.only_calculates(solver, 1)
            && let Some(table) = self.tabulate(solver, std::slice::from_ref(roll), due, ask)?
        {
            return Ok(table);
        }
        let totals = spread::totals(solver, roll)?;
        self.mix_over(solver, &totals, due, ask)
    }

    pub(super) fn note_table(&mut self, rows: usize) {
        let (kept, last) = (self.tabulated.unwrap_or(0) + rows, self.len() - 1);
        if kept > MOST_KEPT_ROWS {
            self.rests.retain(|key, _| key.0 < last);
        }
        self.tabulated = Some(kept % (MOST_KEPT_ROWS + 1));
    }
}
