//! `let`, and the arguments of a call: rolls that are made once and read any number of times.
//!
//! A small roll is taken outcome by outcome, and cases that leave the same [residual](residual)
//! are worked out once. A wide or endless one is cut into pieces until the range of each settles
//! all but one of its uses; that use can then treat the piece as a roll of its own.

use rustc_hash::FxHashMap;

use super::residual::{self, Ahead, Residuals};
use super::{Ask, Flow, Solver, Spread, Stop, evaluate, memo, operators, pools, spread};
use crate::context::Cost;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Binding, Expr, ExprKind, SumTerm};
use crate::number::{Mass, Total};
use crate::quantity::{Cut, EXACT_REACH, Engine, Interval, Part, Quantity, Range, Tail, cut, list};

/// Each rolled name deepens a recursion.
const MOST_ROLLED_NAMES: usize = 256;

/// After this many totals have had to be taken singly, the rest are expected to be too.
const TOTALS_BEFORE_JUDGING: u64 = 2048;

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
    ranges: Option<Vec<Option<Range>>>,
    residuals: Residuals,
    /// By the number of names bound, and what is left of the formula then.
    rests: FxHashMap<(usize, u32), Spread>,
}

#[inline(never)]
pub(super) fn bind_written(
    solver: &mut Solver,
    bindings: &[Binding],
    body: &Expr,
    ask: Ask,
) -> Flow {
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
    Binder::new(solver, bindings, &[], body, ask).bind(solver, ask)
}

/// Runs the body of a def, in a frame of its own.
#[inline(never)]
pub(super) fn bind_passed(
    solver: &mut Solver,
    arguments: &[Spread],
    body: &Expr,
    ask: Ask,
) -> Flow {
    solver.in_frame([], |solver| Binder::new(solver, &[], arguments, body, ask).bind(solver, ask))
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

    fn bind(&mut self, solver: &mut Solver, ask: Ask) -> Flow {
        self.after(solver, 0, ask)
    }

    /// The result once the names so far are bound, but for the terms that wait for fewer than `due`.
    fn after(&mut self, solver: &mut Solver, due: usize, ask: Ask) -> Flow {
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
    fn terms_and_rest(&mut self, solver: &mut Solver, due: usize, bound: usize) -> Flow {
        let terms = self.terms.iter().filter(|(waits, _)| (due..=bound).contains(waits));
        solver.meter.tick(2 * self.terms.len() as u64)?;
        // A `let` inside a term expects the names that are still to come to hold their places.
        let height = solver.names.len();
        solver.names.resize(height + self.len() - bound, Spread::ZERO);
        let ready = operators::sum(solver, terms.map(|term| term.1), false);
        solver.names.truncate(height);
        let total = match ready {
            Ok(ready) if bound < self.len() => self
                .rest(solver, bound, Ask::TOTAL)
                .and_then(|rest| operators::add(solver, &ready, &rest, 1)),
            ready => ready,
        };
        total.map_err(|stop| stop.map_error(|error| error.with_span(self.body.span.clone())))
    }

    /// Binds the next name, unless the same was left to do in another case.
    fn rest(&mut self, solver: &mut Solver, bound: usize, ask: Ask) -> Flow {
        let Some(key) = self.key(solver, bound)? else { return self.next(solver, bound, ask) };
        if let Some(known) = self.rests.get(&key) {
            return Ok(known.clone());
        }
        let rest = self.next(solver, bound, ask)?;
        solver.memory.grow(memo::entry_bytes(0))?;
        self.rests.insert(key, rest.clone());
        Ok(rest)
    }

    #[inline(never)]
    fn key(&mut self, solver: &mut Solver, bound: usize) -> Result<Option<(usize, u32)>> {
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
    fn ranges(&mut self, solver: &mut Solver) -> Vec<Option<Range>> {
        self.ranges.take().unwrap_or_else(|| {
            let written =
                self.written.iter().map(|it| residual::range_before_binding(solver, &it.value));
            written.chain(self.passed.iter().map(|it| Some(it.as_number()?.range()))).collect()
        })
    }

    fn next(&mut self, solver: &mut Solver, bound: usize, ask: Ask) -> Flow {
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

    fn with(&mut self, solver: &mut Solver, named: Spread, due: usize, ask: Ask) -> Flow {
        solver.with_name(named, |solver| self.after(solver, due, ask))
    }

    #[inline(never)]
    fn each_case(&mut self, solver: &mut Solver, named: &Spread, due: usize, ask: Ask) -> Flow {
        check_depth(solver)?;
        let cases = match named {
            Spread::Mixed(mixed) => mixed.parts.clone(),
            Spread::Rolled(roll) if is_few(solver.engine, roll) => spread::totals(solver, roll)?,
            Spread::Rolled(roll) => return self.each_piece(solver, roll, due, ask),
            Spread::Pool(view) => {
                return pools::hide(solver, view, ask, &mut |solver, pool, ask| {
                    self.with(solver, pool, due, ask)
                });
            }
            _ => return self.with(solver, named.clone(), due, ask),
        };
        spread::mix_over(solver, &cases, &mut |solver, case| match case {
            Spread::Sure(_) => self.with(solver, case.clone(), due, ask),
            _ => self.each_case(solver, case, due, ask),
        })
    }

    #[inline(never)]
    fn each_piece(&mut self, solver: &mut Solver, whole: &Quantity, due: usize, ask: Ask) -> Flow {
        let mut pieces = Box::new(Pieces {
            pending: vec![(Mass::ONE, whole.clone())],
            done: Vec::new(),
            singly: 0,
        });
        while let Some((piece, is_sound)) = self.next_piece(solver, &mut pieces, whole, due)? {
            let result = self.with(solver, piece.into(), due, ask);
            pieces.settle(solver, result, is_sound)?;
        }
        Ok(spread::mix(solver, std::mem::take(&mut pieces.done))?)
    }

    /// A piece that needs no further cutting, and whether its uses are independent. If they are
    /// not, it lies out of reach.
    #[inline(never)]
    fn next_piece(
        &mut self,
        solver: &mut Solver,
        pieces: &mut Pieces,
        whole: &Quantity,
        due: usize,
    ) -> Result<Option<(Quantity, bool)>> {
        let engine = solver.engine;
        while let Some((mass, piece)) = pieces.pending.pop() {
            solver.meter.tick(100)?;
            let (mut smaller, mut is_sound) = (None, true);
            if piece.fixed().is_none() {
                let ranges = self.ranges(solver);
                let ahead = Ahead { binder: self, ranges: &ranges, due };
                let uses = solver.with_name(piece.clone().into(), |solver| {
                    residual::uses_of_last(solver, &ahead)
                });
                self.ranges = Some(ranges);
                let (uses, needed) = uses?;
                is_sound = uses <= 1;
                if !is_sound {
                    smaller = divided(engine, &piece, whole, needed)?;
                }
            }
            let Some(smaller) = smaller else {
                pieces.done.push((mass, Spread::ZERO));
                return Ok(Some((piece, is_sound)));
            };
            pieces.singly +=
                smaller.iter().filter(|(_, piece)| piece.fixed().is_some()).count() as u64;
            pieces.pending.extend(
                smaller.into_iter().rev().map(|(share, piece)| (share.times(&mass), piece)),
            );
            if pieces.singly > TOTALS_BEFORE_JUDGING && whole.is_finite() {
                let rows = whole.rows() - pieces.singly as f64;
                engine.ctx.admit(Cost::new(1e3 * rows, 200.0 * rows)).map_err(|error| {
                    error.with_help("name a roll with fewer totals, or use the name only once")
                })?;
            }
        }
        Ok(None)
    }
}

/// The pieces of a wide roll.
struct Pieces {
    pending: Vec<Part>,
    /// The last still waits for its result.
    done: Vec<(Mass, Spread)>,
    singly: u64,
}

impl Pieces {
    /// Where the uses of a name were taken for separate rolls and are not, the result is still right
    /// in its range and growth. A fault there may lie where no single total leads.
    #[inline(never)]
    fn settle(&mut self, solver: &Solver, result: Flow, is_sound: bool) -> Flow<()> {
        let result = match result {
            Ok(spread) if !is_sound => spread::blurred(solver, [&spread])?,
            Err(Stop::Failed(error)) if !is_sound && error.kind() != ErrorKind::Cancelled => {
                spread::anything(solver)?
            }
            result => result?,
        };
        if let Some(last) = self.done.last_mut() {
            last.1 = result;
        }
        Ok(())
    }
}

fn is_few(engine: Engine, roll: &Quantity) -> bool {
    roll.is_finite() && roll.rows() <= engine.tuning.few_totals
}

/// Smaller pieces: cut where a comparison needs it, or else in the middle. `None` if this piece is
/// out of reach.
fn divided(
    engine: Engine,
    piece: &Quantity,
    whole: &Quantity,
    needed: Option<Cut>,
) -> Result<Option<Vec<Part>>> {
    let within_reach = |&cut: &Cut| {
        piece.is_finite()
            || list::reach_for(whole, Interval::beyond(cut))
                .is_some_and(|reach| reach <= EXACT_REACH)
    };
    if let Some(cut) = needed.filter(within_reach) {
        let pieces = cut::at(engine, piece, &[cut])?;
        if pieces.iter().all(|(_, piece)| !piece.range().is_split_by(cut)) {
            return Ok(Some(pieces));
        }
    }
    let (range, start) = (piece.range(), whole.range());
    // An endless roll is followed in stretches that double.
    let onwards = |from: Option<Total>, start: Option<Total>, sign: i64| {
        let (from, start) = (from?.floor(), start?.floor());
        let covered = from.abs_diff(start);
        let step = i64::try_from(covered.max(8)).ok().filter(|_| covered < engine.reach)?;
        from.checked_add(sign * step).map(|edge| Cut::below(edge.into()))
    };
    let cut = match piece.tail() {
        _ if is_few(engine, piece) => Some(None),
        Tail::Vague => (piece == whole).then_some(None),
        Tail::Rising if range.high.is_none() => onwards(range.low, start.low, 1).map(Some),
        Tail::Falling if range.low.is_none() => onwards(range.high, start.high, -1).map(Some),
        _ => Some(
            range.ends().map(|(low, high)| Cut::above(low.floor().midpoint(high.floor()).into())),
        ),
    };
    let pieces = |cut: Option<Cut>| match cut.filter(|&cut| range.is_split_by(cut)) {
        Some(cut) => cut::at(engine, piece, &[cut]),
        None => cut::into_totals(engine, piece),
    };
    cut.map(pieces).transpose()
}
