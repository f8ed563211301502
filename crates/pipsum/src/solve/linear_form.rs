//! Formulas that are linear in the names whose totals are not known yet, and what the ranges of
//! those names decide about them.

use smallvec::SmallVec;

use super::{Ask, Solver, Spread, evaluate};
use crate::error::Result;
use crate::model::{Comparison, Datum, Expr, ExprKind, Operator};
use crate::number::Total;
use crate::quantity::{Addend, Cut, Quantity, Range, arithmetic, linear};

/// A constant, plus multiples of names that are numbers but not yet known ones.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Linear {
    /// By rising place; no multiple is 0.
    pub(super) names: SmallVec<[(usize, Total); 3]>,
    offset: Total,
}

impl Default for Linear {
    fn default() -> Self {
        Self { names: SmallVec::new(), offset: Total::ZERO }
    }
}

impl Linear {
    pub(super) fn constant(offset: Total) -> Self {
        Self { offset, ..Self::default() }
    }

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

    pub(super) fn as_constant(&self) -> Option<Total> {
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

/// The node as a sum of multiples of names that stand for whole rolls, if it is one.
pub(super) fn of(solver: &mut Solver, expr: &Expr) -> Option<Linear> {
    LinearReader::new(solver, &[]).linear(expr)
}

/// A chain that is linear, or compares two things that are, with each name entering once.
#[inline(never)]
pub(super) fn in_lazy_names(solver: &mut Solver, chain: &Expr) -> Result<Option<Quantity>> {
    let is_lazy = |&place: &u32| matches!(solver.scope()[place as usize], Spread::Rolled(_));
    if !solver.program.reads.names(chain).iter().any(is_lazy) {
        return Ok(None);
    }
    let mut reader = LinearReader::new(solver, &[]);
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

/// Whether all the numbers in a range compare so with 0, or none does.
pub(super) fn verdict(range: Range, comparison: Comparison) -> Option<bool> {
    let (passing, negated) = arithmetic::interval_of(comparison, Total::ZERO);
    (passing.covers(range) || !passing.meets(range)).then(|| passing.covers(range) != negated)
}

pub(super) struct LinearReader<'r, 's, 'a> {
    pub(super) solver: &'r mut Solver<'s>,
    /// The ranges of the names after those that are bound.
    pub(super) later: &'a [Option<Range>],
    /// Where the last name bound should first be cut.
    pub(super) cut: Option<Cut>,
    pub(super) visited: u64,
}

impl<'r, 's, 'a> LinearReader<'r, 's, 'a> {
    pub(super) fn new(solver: &'r mut Solver<'s>, later: &'a [Option<Range>]) -> Self {
        Self { solver, later, cut: None, visited: 0 }
    }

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

    pub(super) fn range(&self, sum: &Linear) -> Option<Range> {
        sum.names.iter().try_fold(Range::point(sum.offset), |range, &(place, multiple)| {
            range.plus(self.range_of_name(place)?.scaled(multiple).ok()?).ok()
        })
    }

    /// The result of a node that only calculates with known names.
    pub(super) fn sure(&mut self, expr: &Expr) -> Option<Datum> {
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

    pub(super) fn linear(&mut self, expr: &Expr) -> Option<Linear> {
        self.visited += 1;
        if !self.solver.program.reads.is_arithmetic(expr) {
            return None;
        }
        if let Some(datum) = self.sure(expr) {
            return Some(Linear::constant(datum.as_number()?));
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
    pub(super) fn compared(&mut self, expr: &Expr) -> Option<(Linear, Comparison)> {
        let ExprKind::Chain(left, rest) = &expr.kind else { return None };
        let [(Operator::Compare(comparison), right)] = &rest[..] else { return None };
        Some((self.linear(left)?.plus(&self.linear(right)?, (-1).into())?, *comparison))
    }

    /// Whether the sum compares so with 0, if the ranges decide that. If not, notes where the last
    /// name bound would have to be cut for them to decide it on one side.
    pub(super) fn settled(&mut self, sum: &Linear, comparison: Comparison) -> Option<bool> {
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
}
