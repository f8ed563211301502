//! What is left of a formula once some of its names are known.
//!
//! The formula is read as far as the known names, and the ranges of the others, decide it. That
//! answers two questions: whether two cases leave the same to do, and how often a name that stands
//! for a whole roll is still read. A node that is not understood is left whole, with every use in it
//! counted, so a gap here can cost time but never change an answer.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::names::Binder;
use super::{Ask, Solver, Spread, evaluate};
use crate::error::Result;
use crate::model::{Comparison, Datum, Expr, ExprKind, NodeId, Operator, SumTerm};
use crate::number::Total;
use crate::quantity::{Addend, Cut, Quantity, Range, arithmetic, linear};

/// A constant, plus multiples of names that are numbers but not yet known ones.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Linear {
    /// By rising place; no multiple is 0.
    names: SmallVec<[(usize, Total); 3]>,
    offset: Total,
}

impl Default for Linear {
    fn default() -> Self {
        Self { names: SmallVec::new(), offset: Total::ZERO }
    }
}

impl Linear {
    /// `self + times * other`, if that fits.
    pub(super) fn plus(mut self, other: &Self, times: Total) -> Option<Self> {
        self.offset = self.offset.checked_add(other.offset.checked_mul(times)?)?;
        for &(place, multiple) in &other.names {
            let more = multiple.checked_mul(times)?;
            match self.names.binary_search_by_key(&place, |name| name.0) {
                Ok(known) => self.names[known].1 = self.names[known].1.checked_add(more)?,
                Err(new) => self.names.insert(new, (place, more)),
            }
        }
        self.names.retain(|name| name.1 != 0);
        Some(self)
    }

    fn as_constant(&self) -> Option<Total> {
        self.names.is_empty().then_some(self.offset)
    }

    /// Its names must all be bound.
    pub(super) fn addends(&self, solver: &Solver) -> Vec<Addend> {
        let name = |&(place, multiple): &(usize, Total)| {
            Some(Addend::once(multiple, solver.scope()[place].as_number()?))
        };
        self.names
            .iter()
            .filter_map(name)
            .chain([Addend::once(1, Quantity::Fixed(self.offset))])
            .collect()
    }
}

/// What a binder has yet to do.
pub(super) struct Ahead<'a> {
    pub(super) binder: &'a Binder<'a>,
    /// For each of its names that is surely a number.
    pub(super) ranges: &'a [Option<Range>],
    /// The terms that wait for fewer names are done.
    pub(super) due: usize,
}

/// Numbers for residuals, equal only if they stand for the same chances.
#[derive(Default)]
pub(super) struct Residuals(IndexSet<Residual, FxBuildHasher>);

#[derive(PartialEq, Eq, Hash)]
enum Residual {
    Known(Spread),
    /// A hidden pool, and what is known of it.
    Hidden(Spread, u64),
    /// With the quantities of its bound names, and compared with 0 if there is a comparison.
    Linear(Linear, SmallVec<[Quantity; 1]>, Option<Comparison>),
    /// A node, with what is left of its parts.
    Node(NodeId, SmallVec<[u32; 4]>),
}

/// What reading a node found.
#[derive(Clone, Copy)]
struct Finding {
    id: u32,
    /// For a number that cannot fail, where it lies.
    range: Option<Range>,
    /// How often the last name bound is read, up to 2.
    uses: u8,
}

impl Finding {
    fn constant(self) -> Option<Total> {
        self.range?.as_point()
    }
}

struct Reader<'r, 's, 'a> {
    solver: &'r mut Solver<'s>,
    /// The ranges of the names after those that are bound.
    later: &'a [Option<Range>],
    residuals: Option<&'r mut Residuals>,
    /// Where the last name bound should first be cut.
    cut: Option<Cut>,
    visited: u64,
}

/// A number for all that the binder has yet to do.
pub(super) fn identify(
    solver: &mut Solver,
    ahead: &Ahead,
    residuals: &mut Residuals,
) -> Result<u32> {
    let known = residuals.0.len();
    let id = read_ahead(solver, ahead, Some(residuals))?.0.id;
    solver.memory.grow(250 * (residuals.0.len() - known) as u64)?;
    Ok(id)
}

/// How often the last name bound is still read, up to 2, and a cut of it that would settle more.
pub(super) fn uses_of_last(solver: &mut Solver, ahead: &Ahead) -> Result<(u8, Option<Cut>)> {
    read_ahead(solver, ahead, None).map(|(finding, cut)| (finding.uses, cut))
}

fn read_ahead(
    solver: &mut Solver,
    ahead: &Ahead,
    residuals: Option<&mut Residuals>,
) -> Result<(Finding, Option<Cut>)> {
    let Ahead { binder, ranges, due } = *ahead;
    let bound = solver.scope().len() - binder.start;
    let mut reader = Reader { solver, later: &ranges[bound..], residuals, cut: None, visited: 0 };
    let mut parts = Vec::new();
    for (place, binding) in binder.written.iter().enumerate().skip(bound) {
        reader.later = &ranges[bound..place];
        parts.push(reader.read(&binding.value));
    }
    reader.later = &ranges[bound..];
    // Terms that are added at different times must not count on being merged.
    let mut terms: Vec<_> = binder.terms.iter().filter(|term| term.0 >= due).collect();
    terms.sort_by_key(|term| term.0.max(bound));
    for together in terms.chunk_by(|a, b| a.0.max(bound) == b.0.max(bound)) {
        parts.push(reader.sum(binder.body, together.iter().map(|term| term.1)));
    }
    if binder.terms.is_empty() {
        parts.push(reader.read(binder.body));
    }
    let (finding, Reader { cut, visited, .. }) = (reader.node(binder.body, &parts, None), reader);
    solver.meter.tick(80 * visited)?;
    Ok((finding, cut))
}

/// The node as a sum of multiples of names that stand for whole rolls, if it is one.
pub(super) fn linear(solver: &mut Solver, expr: &Expr) -> Option<Linear> {
    Reader { solver, later: &[], residuals: None, cut: None, visited: 0 }.linear(expr)
}

/// A chain that is linear, or compares two things that are, with each name entering once.
#[inline(never)]
pub(super) fn in_lazy_names(solver: &mut Solver, chain: &Expr) -> Result<Option<Quantity>> {
    let is_lazy = |&place: &u32| matches!(solver.scope()[place as usize], Spread::Rolled(_));
    if !solver.program.reads.names(chain).iter().any(is_lazy) {
        return Ok(None);
    }
    let mut reader = Reader { solver, later: &[], residuals: None, cut: None, visited: 0 };
    let (sum, comparison) = match reader.compared(chain) {
        Some((difference, comparison)) => {
            match reader.range(&difference).and_then(|range| verdict(range, comparison)) {
                Some(holds) => return Ok(Some(i64::from(holds).into())),
                None => (difference, Some(comparison)),
            }
        }
        None => match reader.linear(chain) {
            Some(sum) => (sum, None),
            None => return Ok(None),
        },
    };
    let sum = linear::sum_of(solver.engine, sum.addends(solver), Total::ZERO)?;
    let Some(comparison) = comparison else { return Ok(Some(sum)) };
    arithmetic::operate(solver.engine, Operator::Compare(comparison), sum, Quantity::ZERO).map(Some)
}

/// Where the value of a `let` lies, if it is surely a number. Only plain dice are looked at.
pub(super) fn range_before_binding(solver: &mut Solver, value: &Expr) -> Option<Range> {
    let reads = &solver.program.reads;
    let is_plain = |expr: &Expr| {
        matches!(expr.kind, ExprKind::Number(_) | ExprKind::Pool(_) | ExprKind::Sum(_))
    };
    if reads.as_pool(value) || !value.descendants().all(is_plain) {
        return None;
    }
    Some(evaluate::number(solver, value).ok()?.range())
}

/// Whether all the numbers in a range compare so with 0, or none does.
fn verdict(range: Range, comparison: Comparison) -> Option<bool> {
    let (passing, negated) = arithmetic::interval_of(comparison, Total::ZERO);
    (passing.covers(range) || !passing.meets(range)).then(|| passing.covers(range) != negated)
}

impl Reader<'_, '_, '_> {
    fn range_of_name(&self, place: usize) -> Option<Range> {
        let scope = self.solver.scope();
        match scope.get(place) {
            Some(Spread::Rolled(roll)) => {
                Some(roll.range()).filter(|&range| range != Range::ALL || !roll.is_partial())
            }
            Some(_) => None,
            None => *self.later.get(place - scope.len())?,
        }
    }

    fn range(&self, sum: &Linear) -> Option<Range> {
        sum.names.iter().try_fold(Range::point(sum.offset), |range, &(place, multiple)| {
            range.plus(self.range_of_name(place)?.scaled(multiple).ok()?).ok()
        })
    }

    /// The result of a node that only calculates with known names.
    fn sure(&mut self, expr: &Expr) -> Option<Datum> {
        let (reads, scope) = (&self.solver.program.reads, self.solver.scope());
        let is_sure = |&place: &u32| matches!(scope.get(place as usize), Some(Spread::Sure(_)));
        if !(reads.is_arithmetic(expr) && reads.names(expr).iter().all(is_sure)) {
            return None;
        }
        let lazy_names = std::mem::take(&mut self.solver.lazy_names);
        let result = evaluate::value(self.solver, expr, Ask::inner(reads.as_pool(expr)));
        self.solver.lazy_names = lazy_names;
        if let Ok(Spread::Sure(datum)) = result { Some(datum) } else { None }
    }

    fn linear(&mut self, expr: &Expr) -> Option<Linear> {
        self.visited += 1;
        if !self.solver.program.reads.is_arithmetic(expr) {
            return None;
        }
        if let Some(datum) = self.sure(expr) {
            return Some(Linear { offset: datum.as_number()?, ..Linear::default() });
        }
        match &expr.kind {
            ExprKind::Name(place) => {
                self.range_of_name(*place)?;
                Some(Linear {
                    names: [(*place, Total::ONE)].into_iter().collect(),
                    offset: Total::ZERO,
                })
            }
            ExprKind::Sum(terms) => terms.iter().try_fold(Linear::default(), |sum, term| {
                sum.plus(&self.linear(&term.expr)?, (if term.subtracted { -1 } else { 1 }).into())
            }),
            ExprKind::Chain(first, rest) => {
                rest.iter().try_fold(self.linear(first)?, |left, (operator, right)| {
                    let right = self.linear(right)?;
                    self.combined(*operator, left, right)
                })
            }
            _ => None,
        }
    }

    fn combined(&mut self, operator: Operator, left: Linear, right: Linear) -> Option<Linear> {
        match (operator, left.as_constant(), right.as_constant()) {
            (Operator::Multiply, _, Some(factor)) => Linear::default().plus(&left, factor),
            (Operator::Multiply, Some(factor), _) => Linear::default().plus(&right, factor),
            (Operator::Divide, _, Some(divisor)) => {
                Linear::default().plus(&left, Total::ONE.checked_div(divisor)?)
            }
            (Operator::Min | Operator::Max, ..) => {
                let lead = left.clone().plus(&right, (-1).into())?;
                let is_higher = self
                    .settled(&lead, Comparison::AtLeast)
                    .or_else(|| self.settled(&lead, Comparison::Greater))?;
                Some(if is_higher == (operator == Operator::Max) { left } else { right })
            }
            _ => None,
        }
    }

    /// A comparison of two linear sides, as their difference.
    fn compared(&mut self, expr: &Expr) -> Option<(Linear, Comparison)> {
        let ExprKind::Chain(left, rest) = &expr.kind else { return None };
        let [(Operator::Compare(comparison), right)] = &rest[..] else { return None };
        Some((self.linear(left)?.plus(&self.linear(right)?, (-1).into())?, *comparison))
    }

    /// Whether the sum compares so with 0, if the ranges decide that. If not, notes where the last
    /// name bound would have to be cut for them to decide it on one side.
    fn settled(&mut self, sum: &Linear, comparison: Comparison) -> Option<bool> {
        let holds = verdict(self.range(sum)?, comparison);
        let last = self.solver.scope().len().wrapping_sub(1);
        if let (None, None, Some(&(_, multiple))) =
            (holds, self.cut, sum.names.iter().find(|name| name.0 == last))
        {
            let others = Linear {
                names: sum.names.iter().copied().filter(|name| name.0 != last).collect(),
                offset: sum.offset,
            };
            let (Range { low, high }, own) = (self.range(&others)?, self.range_of_name(last)?);
            let passing = arithmetic::interval_of(comparison, Total::ZERO).0;
            let before = |end: Option<Total>| {
                crate::quantity::chance::interval_before_affine(multiple, end?, passing)
            };
            let cuts = [low, high]
                .into_iter()
                .filter_map(before)
                .flat_map(|interval| [interval.from, interval.to]);
            self.cut = cuts.into_iter().find(|&cut| own.is_split_by(cut));
        }
        holds
    }

    fn intern(&mut self, residual: impl FnOnce(&Solver) -> Residual) -> u32 {
        let solver = &*self.solver;
        self.residuals.as_mut().map_or(0, |known| known.0.insert_full(residual(solver)).0 as u32)
    }

    fn known(&mut self, datum: Datum) -> Finding {
        let range = datum.as_number().map(Range::point);
        Finding { id: self.intern(|_| Residual::Known(Spread::Sure(datum))), range, uses: 0 }
    }

    fn of_linear(&mut self, sum: Linear, comparison: Option<Comparison>) -> Finding {
        if let (Some(total), None) = (sum.as_constant(), comparison) {
            return self.known(total.into());
        }
        let range = self
            .range(&sum)
            .map(|range| if comparison.is_some() { Range::new(0, 1) } else { range });
        let uses = sum.names.iter().any(|name| name.0 + 1 == self.solver.scope().len()).into();
        let id = self.intern(|solver| {
            let bound = sum
                .names
                .iter()
                .filter_map(|name| solver.scope().get(name.0)?.as_number())
                .collect();
            Residual::Linear(sum, bound, comparison)
        });
        Finding { id, range, uses }
    }

    /// A node whose parts each run at most once.
    fn node(&mut self, expr: &Expr, parts: &[Finding], range: Option<Range>) -> Finding {
        if let Some(total) = range.and_then(Range::as_point) {
            return self.known(total.into());
        }
        let id =
            self.intern(|_| Residual::Node(expr.id, parts.iter().map(|part| part.id).collect()));
        Finding { id, range, uses: parts.iter().fold(0, |uses, part| 2.min(uses + part.uses)) }
    }

    fn read(&mut self, expr: &Expr) -> Finding {
        if let Some(datum) = self.sure(expr) {
            return self.known(datum);
        }
        let (program, bound) = (self.solver.program, self.solver.scope().len());
        if !program.reads.is_arithmetic(expr)
            && program.reads.names(expr).first().is_none_or(|&place| place as usize >= bound)
        {
            return self.node(expr, &[], None);
        }
        match self.read_linear(expr) {
            Some(finding) => finding,
            None => self.read_parts(expr),
        }
    }

    #[inline(never)]
    fn read_linear(&mut self, expr: &Expr) -> Option<Finding> {
        let Some((difference, comparison)) = self.compared(expr) else {
            return self.linear(expr).map(|sum| self.of_linear(sum, None));
        };
        Some(match self.settled(&difference, comparison) {
            Some(holds) => self.known(holds.into()),
            None => self.of_linear(difference, Some(comparison)),
        })
    }

    fn read_parts(&mut self, expr: &Expr) -> Finding {
        match &expr.kind {
            ExprKind::Name(place) => self.name(expr, *place),
            ExprKind::Sum(terms) => self.sum(expr, terms.iter()),
            ExprKind::Chain(first, rest) => self.chain(expr, first, rest),
            ExprKind::If(branches, otherwise) => self.branches(expr, branches, otherwise),
            ExprKind::And(parts) => self.until(expr, parts, false),
            ExprKind::Or(parts) => self.until(expr, parts, true),
            _ => self.any_node(expr),
        }
    }

    #[inline(never)]
    fn name(&mut self, expr: &Expr, place: usize) -> Finding {
        let Some(named) = self.solver.scope().get(place).cloned() else {
            return self.node(expr, &[], None);
        };
        let uses = (place + 1 == self.solver.scope().len()).into();
        let id = self.intern(|solver| match named {
            Spread::Pool(_) => Residual::Hidden(named, solver.hidden.version),
            _ => Residual::Known(named),
        });
        Finding { id, range: None, uses }
    }

    #[inline(never)]
    fn any_node(&mut self, expr: &Expr) -> Finding {
        let defs = &self.solver.program.defs;
        let mut parts = Vec::new();
        for (place, child) in expr.children().into_iter().enumerate() {
            let part = self.read(child);
            let is_deferred =
                matches!(expr.kind, ExprKind::Call(def, _) if defs[def].parameters[place].deferred);
            let is_repeated = is_deferred || expr.repeats_child(place);
            // What a choice or a `dice` argument captures is read whole, whatever its range settles.
            let captures = (is_deferred || matches!(expr.kind, ExprKind::Choose(_)))
                .then(|| self.solver.program.reads.names(child));
            parts.extend(captures.unwrap_or_default().iter().map(|&place| Finding {
                uses: 2 * self.name(child, place as usize).uses,
                ..self.name(child, place as usize)
            }));
            parts.push(Finding {
                uses: if is_repeated { 2 * part.uses } else { part.uses },
                ..part
            });
        }
        let range = match (&expr.kind, &parts[..]) {
            (ExprKind::Apply(function, _), [inner]) => {
                inner.range.and_then(|range| arithmetic::image_under(*function, range).ok())
            }
            _ => None,
        };
        self.node(expr, &parts, range)
    }

    #[inline(never)]
    fn sum<'e>(&mut self, expr: &Expr, terms: impl Iterator<Item = &'e SumTerm>) -> Finding {
        let (mut merged, mut parts, mut range) =
            (Linear::default(), Vec::new(), Some(Range::point(Total::ZERO)));
        for term in terms {
            let sign = Total::from(if term.subtracted { -1 } else { 1 });
            let linear =
                self.linear(&term.expr).ok_or_else(|| self.read(&term.expr)).or_else(|part| {
                    part.constant().map(|offset| Linear { offset, ..Linear::default() }).ok_or(part)
                });
            match linear.map(|linear| merged.clone().plus(&linear, sign)) {
                Ok(Some(sum)) => merged = sum,
                other => {
                    let part = other.err().unwrap_or_else(|| self.read(&term.expr));
                    range = range
                        .zip(part.range)
                        .and_then(|(sum, own)| sum.plus(own.scaled(sign).ok()?).ok());
                    parts.push(self.node(&term.expr, &[part], None));
                }
            }
        }
        let merged = self.of_linear(merged, None);
        parts.push(merged);
        self.node(expr, &parts, range.zip(merged.range).and_then(|(a, b)| a.plus(b).ok()))
    }

    #[inline(never)]
    fn chain(&mut self, expr: &Expr, first: &Expr, rest: &[(Operator, Expr)]) -> Finding {
        let mut parts = vec![self.read(first)];
        parts.extend(rest.iter().map(|(_, right)| self.read(right)));
        let ranges = rest.iter().map(|link| link.0).zip(&parts[1..]);
        let range =
            ranges.fold(parts[0].range, |left, (operator, right)| {
                let (left, right) = left.zip(right.range)?;
                match operator {
                    Operator::Compare(comparison) => {
                        let holds =
                            verdict(left.plus(right.scaled((-1).into()).ok()?).ok()?, comparison);
                        Some(holds.map_or(Range::new(0, 1), |holds| {
                            Range::point(i64::from(holds).into())
                        }))
                    }
                    Operator::Multiply | Operator::Min | Operator::Max => {
                        Some(arithmetic::image(operator, left, right))
                    }
                    Operator::Power => right
                        .as_point()
                        .filter(|power| power.to_i64() > Some(0))
                        .map(|_| arithmetic::image(operator, left, right)),
                    _ => (verdict(right, Comparison::NotEqual) == Some(true))
                        .then(|| arithmetic::image(operator, left, right)),
                }
            });
        // Of the known parts of a `max` or a `min`, only the best matters.
        let operator = rest[0].0;
        if matches!(operator, Operator::Min | Operator::Max)
            && rest.iter().all(|link| link.0 == operator)
        {
            let known = parts.iter().filter_map(|part| part.constant());
            let best = if operator == Operator::Max { known.max() } else { known.min() };
            parts.retain(|part| part.constant().is_none());
            parts.extend(best.map(|best| self.known(best.into())));
        }
        self.node(expr, &parts, range)
    }

    #[inline(never)]
    fn branches(&mut self, expr: &Expr, branches: &[(Expr, Expr)], otherwise: &Expr) -> Finding {
        let (mut parts, mut tests, mut most) = (Vec::new(), 0, 0);
        let mut chosen = None;
        for (condition, result) in branches {
            let condition = self.read(condition);
            match condition.range.and_then(|range| verdict(range, Comparison::NotEqual)) {
                Some(false) => continue,
                Some(true) => {
                    chosen = Some(result);
                    break;
                }
                None => parts.extend([condition, self.read(result)]),
            }
            tests = 2.min(tests + condition.uses);
            most = most.max(tests + parts[parts.len() - 1].uses);
        }
        let last = self.read(chosen.unwrap_or(otherwise));
        if parts.is_empty() {
            return last;
        }
        parts.push(last);
        Finding { uses: 2.min(most.max(tests + last.uses)), ..self.node(expr, &parts, None) }
    }

    #[inline(never)]
    fn until(&mut self, expr: &Expr, written: &[Expr], stops: bool) -> Finding {
        let (mut parts, mut cannot_fail) = (Vec::new(), true);
        for part in written {
            let part = self.read(part);
            match part.range.and_then(|range| verdict(range, Comparison::NotEqual)) {
                Some(holds) if holds != stops => {}
                Some(_) if cannot_fail => return self.known(stops.into()),
                holds => {
                    parts.push(part);
                    cannot_fail &= part.range.is_some();
                    if holds.is_some() {
                        break;
                    }
                }
            }
        }
        if parts.is_empty() {
            return self.known((!stops).into());
        }
        let uses = self.node(expr, &parts, None).uses;
        if cannot_fail {
            parts.sort_unstable_by_key(|part| part.id);
            parts.dedup_by_key(|part| part.id);
        }
        Finding { uses, ..self.node(expr, &parts, cannot_fail.then(|| Range::new(0, 1))) }
    }
}
