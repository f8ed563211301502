//! How much a def can magnify the result of the one call that it makes within its circle.
//!
//! With `X` for that result, a node's *slope* is an `s` for which its size is at most `s |X|` plus
//! something that does not depend on `X`. The size of a record is that of its largest field.

use crate::model::{Expr, ExprKind, Operator, PoolFunction, Program};

/// Helpers are looked into through this many calls.
const DEEPEST_HELPER: u32 = 4;

/// Infinite where none is known.
pub(super) fn of_def(program: &Program, def: usize) -> f64 {
    let mut reader = Reader { program, circle: program.recursion.circle_of(def), helpers: 0 };
    reader.slope(&program.defs[def].body, &mut vec![0.0; program.defs[def].parameters.len()])
}

struct Reader<'a> {
    program: &'a Program,
    circle: Option<usize>,
    helpers: u32,
}

impl Reader<'_> {
    /// `names` has the slope of each name around the node.
    fn slope(&mut self, expr: &Expr, names: &mut Vec<f64>) -> f64 {
        let Program { reads, recursion, types, defs, .. } = self.program;
        let depends = reads.names(expr).iter().any(|&place| names[place as usize] > 0.0);
        if !depends && !recursion.calls_back(expr) || types.of(expr).is_yes_or_no() {
            return 0.0;
        }
        let circle = self.circle;
        let mut of = |part: &Expr| self.slope(part, names);
        match &expr.kind {
            ExprKind::Name(place) => names[*place],
            ExprKind::Sum(_) => expr.children().into_iter().map(of).sum(),
            ExprKind::Group(all)
                if all.iter().all(|it| it.last.is_none() && it.copies.is_none()) =>
            {
                expr.children().into_iter().map(of).sum()
            }
            ExprKind::Record(_) | ExprKind::Field(..) | ExprKind::Apply(..) => {
                expr.children().into_iter().map(of).fold(0.0, f64::max)
            }
            ExprKind::Read(PoolFunction::Extreme(_) | PoolFunction::Peak(_), all) => of(&all[0]),
            ExprKind::If(branches, otherwise) => {
                branches.iter().fold(of(otherwise), |most, branch| most.max(of(&branch.1)))
            }
            ExprKind::Chain(first, rest) => {
                let mut left = (of(first), first.number().map(|it| it.to_f64().abs()));
                for (operator, right) in rest {
                    let right = (of(right), right.number().map(|it| it.to_f64().abs()));
                    left = (of_operator(*operator, left, right), None);
                }
                left.0
            }
            ExprKind::Let(bindings, body) => {
                let height = names.len();
                for binding in bindings {
                    let own = self.slope(&binding.value, names);
                    names.push(own);
                }
                let slope = self.slope(body, names);
                names.truncate(height);
                slope
            }
            ExprKind::Call(def, _) if recursion.circle_of(*def) == circle => 1.0,
            ExprKind::Call(def, arguments)
                if recursion.circle_of(*def).is_none()
                    && !defs[*def].parameters.iter().any(|parameter| parameter.deferred) =>
            {
                let mut passed = arguments.iter().map(of).collect();
                self.helpers += 1;
                let is_near = self.helpers <= DEEPEST_HELPER;
                let slope =
                    if is_near { self.slope(&defs[*def].body, &mut passed) } else { f64::INFINITY };
                self.helpers -= 1;
                slope
            }
            _ => f64::INFINITY,
        }
    }
}

/// Each side has its slope, and its size if it is a fixed number.
fn of_operator(operator: Operator, left: (f64, Option<f64>), right: (f64, Option<f64>)) -> f64 {
    match (operator, left, right) {
        (Operator::Compare(_), ..) | (_, (0.0, _), (0.0, _)) => 0.0,
        (Operator::Min | Operator::Max, ..) => left.0.max(right.0),
        (Operator::Multiply, (slope, _), (_, Some(size @ 1e-300..)))
        | (Operator::Multiply, (_, Some(size @ 1e-300..)), (slope, _)) => slope * size,
        (Operator::Divide | Operator::FloorDivide, (slope, _), (_, Some(size))) => slope / size,
        (Operator::Modulo | Operator::Remainder, _, (_, Some(_))) => 0.0,
        _ => f64::INFINITY,
    }
}
