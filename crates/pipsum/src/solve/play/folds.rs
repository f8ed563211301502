//! Names that a choice reads only through their sum, as `pot` and `face` in
//! `best(roll(pot + face), hold(score + pot + face))`. They are one number of its states.

use super::flatten::Parameter;
use crate::model::{Expr, ExprKind, SumTerm, Type};

/// One parameter that is added to an earlier one, or subtracted from it, and is then 0 itself.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fold {
    pub(super) from: usize,
    pub(super) into: usize,
    pub(super) sign: i64,
}

/// The `p` of `total(p)`, which is a sum of one term. Anything else is itself.
fn inside_total(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Sum(terms) if let [SumTerm { subtracted: false, expr }] = &terms[..] => expr,
        _ => expr,
    }
}

pub(super) fn folds(choice: &Expr, parameters: &[Parameter]) -> Vec<Fold> {
    let sums = choice.descendants().filter_map(|expr| match &expr.kind {
        ExprKind::Sum(terms) if inside_total(expr).id == expr.id => Some(&terms[..]),
        _ => None,
    });
    let sums: Vec<_> = sums.collect();
    // The factor of a parameter in each sum, if it stands nowhere else.
    let factors = |parameter: &Parameter| {
        let is_own = |expr: &Expr| expr.kind == ExprKind::Name(parameter.place);
        let own = |terms: &&[SumTerm]| -> Vec<i64> {
            let terms = terms.iter().filter(|term| is_own(inside_total(&term.expr)));
            terms.map(|term| if term.subtracted { -1 } else { 1 }).collect()
        };
        let signs: Vec<_> = sums.iter().map(own).collect();
        let is_number =
            !parameter.is_dice && !parameter.sort.can_be(Type::POOL) && parameter.sort.is_numeric();
        (is_number && signs.concat().len() == choice.descendants().filter(|it| is_own(it)).count())
            .then(|| signs.iter().map(|signs| signs.iter().sum()).collect::<Vec<i64>>())
    };
    let factors: Vec<_> = parameters.iter().map(factors).collect();
    let fold = |from: usize| {
        let pairs = (0..from).flat_map(|into| [1, -1].map(|sign| Fold { from, into, sign }));
        pairs.into_iter().find(|fold| match (&factors[from], &factors[fold.into]) {
            (Some(own), Some(other)) => {
                own.iter().zip(other).all(|(own, other)| *own == fold.sign * other)
            }
            _ => false,
        })
    };
    (0..parameters.len()).filter_map(fold).collect()
}
