//! What is left of a formula once some of its names are known.
//!
//! The formula is read as far as the known names, and the ranges of the others, decide it. That
//! answers two questions: whether two cases leave the same to do, and how often a name that stands
//! for a whole roll is still read. A node that is not understood is left whole, with every use in it
//! counted, so a gap here can cost time but never change an answer.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::linear_form::{Linear, LinearReader, verdict};
use super::names::Binder;
use super::{Solver, Spread, evaluate};
use crate::error::Result;
use crate::model::{Comparison, Datum, Expr, ExprKind, NodeId, Operator, SumTerm};
use crate::number::Total;
use crate::quantity::{Cut, Quantity, Range, arithmetic};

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
    Hidden(Spread, (u64, usize)),
    /// With the quantities of its bound names, and compared with 0 if there is a comparison.
    Linear(Linear, SmallVec<[Quantity; 1]>, Option<Comparison>),
    /// A node, with what is left of its parts.
    Node(NodeId, SmallVec<[u32; 4]>),
}

/// What reading a node found.
#[derive(Clone, Copy)]
struct Remnant {
    id: u32,
    /// For a number that cannot fail, where it lies.
    range: Option<Range>,
    /// How often the last name bound is read, up to 2.
    uses: u8,
}

impl Remnant {
    fn constant(self) -> Option<Total> {
        self.range?.as_point()
    }
}

struct ResidualReader<'r, 's, 'a> {
    forms: LinearReader<'r, 's, 'a>,
    residuals: Option<&'r mut Residuals>,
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
) -> Result<(Remnant, Option<Cut>)> {
    let Ahead { binder, ranges, due } = *ahead;
    let bound = solver.scope().len() - binder.start;
    let mut reader =
        ResidualReader { forms: LinearReader::new(solver, &ranges[bound..]), residuals };
    let mut parts = Vec::new();
    for (place, binding) in binder.written.iter().enumerate().skip(bound) {
        reader.forms.later = &ranges[bound..place];
        parts.push(reader.read(&binding.value));
    }
    reader.forms.later = &ranges[bound..];
    // Terms that are added at different times must not count on being merged.
    let mut terms: Vec<_> = binder.terms.iter().filter(|term| term.0 >= due).collect();
    terms.sort_by_key(|term| term.0.max(bound));
    for together in terms.chunk_by(|a, b| a.0.max(bound) == b.0.max(bound)) {
        parts.push(reader.sum(binder.body, together.iter().map(|term| term.1)));
    }
    if binder.terms.is_empty() {
        parts.push(reader.read(binder.body));
    }
    let (finding, LinearReader { cut, visited, .. }) =
        (reader.node(binder.body, &parts, None), reader.forms);
    solver.meter.tick(80 * visited)?;
    Ok((finding, cut))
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

impl ResidualReader<'_, '_, '_> {
    fn intern(&mut self, residual: impl FnOnce(&Solver) -> Residual) -> u32 {
        let solver = &*self.forms.solver;
        self.residuals.as_mut().map_or(0, |known| known.0.insert_full(residual(solver)).0 as u32)
    }

    fn known(&mut self, datum: Datum) -> Remnant {
        let range = datum.as_number().map(Range::point);
        Remnant { id: self.intern(|_| Residual::Known(Spread::Sure(datum))), range, uses: 0 }
    }

    fn of_linear(&mut self, sum: Linear, comparison: Option<Comparison>) -> Remnant {
        if let (Some(total), None) = (sum.as_constant(), comparison) {
            return self.known(total.into());
        }
        let range = self
            .forms
            .range(&sum)
            .map(|range| if comparison.is_some() { Range::new(0, 1) } else { range });
        let uses =
            sum.names.iter().any(|name| name.0 + 1 == self.forms.solver.scope().len()).into();
        let id = self.intern(|solver| {
            let bound = sum
                .names
                .iter()
                .filter_map(|name| solver.scope().get(name.0)?.as_number())
                .collect();
            Residual::Linear(sum, bound, comparison)
        });
        Remnant { id, range, uses }
    }

    /// A node whose parts each run at most once.
    fn node(&mut self, expr: &Expr, parts: &[Remnant], range: Option<Range>) -> Remnant {
        if let Some(total) = range.and_then(Range::as_point) {
            return self.known(total.into());
        }
        let id =
            self.intern(|_| Residual::Node(expr.id, parts.iter().map(|part| part.id).collect()));
        Remnant { id, range, uses: parts.iter().fold(0, |uses, part| 2.min(uses + part.uses)) }
    }

    fn read(&mut self, expr: &Expr) -> Remnant {
        if let Some(datum) = self.forms.sure(expr) {
            return self.known(datum);
        }
        let (program, bound) = (self.forms.solver.program, self.forms.solver.scope().len());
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
    fn read_linear(&mut self, expr: &Expr) -> Option<Remnant> {
        let Some((difference, comparison)) = self.forms.compared(expr) else {
            return self.forms.linear(expr).map(|sum| self.of_linear(sum, None));
        };
        Some(match self.forms.settled(&difference, comparison) {
            Some(holds) => self.known(holds.into()),
            None => self.of_linear(difference, Some(comparison)),
        })
    }

    fn read_parts(&mut self, expr: &Expr) -> Remnant {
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
    fn name(&mut self, expr: &Expr, place: usize) -> Remnant {
        let Some(named) = self.forms.solver.scope().get(place).cloned() else {
            return self.node(expr, &[], None);
        };
        let uses = (place + 1 == self.forms.solver.scope().len()).into();
        let id = self.intern(|solver| match named {
            Spread::Pool(_) => Residual::Hidden(named, solver.hidden.knowledge()),
            _ => Residual::Known(named),
        });
        Remnant { id, range: None, uses }
    }

    #[inline(never)]
    fn any_node(&mut self, expr: &Expr) -> Remnant {
        let defs = &self.forms.solver.program.defs;
        let mut parts = Vec::new();
        for (place, child) in expr.children().into_iter().enumerate() {
            let part = self.read(child);
            let is_deferred =
                matches!(expr.kind, ExprKind::Call(def, _) if defs[def].parameters[place].deferred);
            let is_repeated = is_deferred || expr.repeats_child(place);
            // What a choice or a `dice` argument captures is read whole, whatever its range settles.
            let captures = (is_deferred || matches!(expr.kind, ExprKind::Choose(_)))
                .then(|| self.forms.solver.program.reads.names(child));
            parts.extend(captures.unwrap_or_default().iter().map(|&place| Remnant {
                uses: 2 * self.name(child, place as usize).uses,
                ..self.name(child, place as usize)
            }));
            parts.push(Remnant {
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
    fn sum<'e>(&mut self, expr: &Expr, terms: impl Iterator<Item = &'e SumTerm>) -> Remnant {
        let (mut merged, mut parts, mut range) =
            (Linear::default(), Vec::new(), Some(Range::point(Total::ZERO)));
        for term in terms {
            let sign = Total::from(if term.subtracted { -1 } else { 1 });
            let linear = self
                .forms
                .linear(&term.expr)
                .ok_or_else(|| self.read(&term.expr))
                .or_else(|part| part.constant().map(Linear::constant).ok_or(part));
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
    fn chain(&mut self, expr: &Expr, first: &Expr, rest: &[(Operator, Expr)]) -> Remnant {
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
    fn branches(&mut self, expr: &Expr, branches: &[(Expr, Expr)], otherwise: &Expr) -> Remnant {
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
        Remnant { uses: 2.min(most.max(tests + last.uses)), ..self.node(expr, &parts, None) }
    }

    #[inline(never)]
    fn until(&mut self, expr: &Expr, written: &[Expr], stops: bool) -> Remnant {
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
        Remnant { uses, ..self.node(expr, &parts, cannot_fail.then(|| Range::new(0, 1))) }
    }
}
