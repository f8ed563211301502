//! Choices between options that are the same roll.

use super::{Review, edit};
use crate::error::Result;
use crate::model::{Bound, End, Expr, ExprKind, Operator};
use crate::number::Total;

/// How deep two options are compared for more than their form.
const MOST_LEVELS: usize = 8;

impl<'a> Review<'a> {
    /// `best(d20, d20)` chooses before it rolls, so it is just one `d20`.
    pub(super) fn check_options(&self, expr: &'a Expr) -> Result<()> {
        let ExprKind::Choose(choice) = &expr.kind else { return Ok(()) };
        let are_alike = |a, b| self.are_alike(a, b, MOST_LEVELS);
        let are_equal = |a: &'a Expr, b: &'a Expr| match [a, b].map(|it| self.flow.bound(it)) {
            [Some(Bound::Parameter(def, a)), Some(Bound::Parameter(_, b))] => {
                let [a, b] = [a, b].map(|place| self.flow.arguments(def, place));
                self.spend(a.len()) && a.into_iter().zip(b).all(|(a, b)| are_alike(a, b))
            }
            _ => are_alike(a, b),
        };
        let options = &choice.options;
        let has_equal_options = if choice.loops.is_empty() {
            let repeats = |(place, option): (usize, &'a Expr)| {
                self.spend(place)
                    && options[..place].iter().any(|it| are_equal(it, option))
                    && self.rolls(option)
            };
            options.iter().enumerate().any(repeats)
        } else {
            let reads = &self.program.reads;
            let is_own = |&name: &u32| name as usize >= reads.height(expr);
            !reads.names(&options[0]).iter().any(is_own)
                && !self.has_parameter(&options[0])
                && self.rolls(&options[0])
        };
        if !has_equal_options {
            return Ok(());
        }
        let (lead, function) = match choice.end {
            End::High => ("to roll them all and take the highest, write", "max"),
            End::Low => ("to roll them all and take the lowest, write", "min"),
        };
        let help = format!("to roll them all and then pick, write `{function}(d20, d20)`");
        let error = self.blame(expr, "chooses between equal options before they are rolled", help);
        let is_one_roll =
            options.iter().all(|option| are_alike(option, &options[0])) && choice.loops.is_empty();
        let once = || {
            edit("for one roll, write", &expr.span, format!("({})", self.text(&options[0].span)))
        };
        Err(error.with_edit(self.renaming(lead, expr, function)).with_edit(is_one_roll.then(once)))
    }

    /// Whether two rolls are the same, but for the order of what is added or multiplied, or for a def
    /// that stands for its formula. Two defs are taken to be named apart on purpose.
    fn are_alike(&self, a: &'a Expr, b: &'a Expr, levels: usize) -> bool {
        if a == b {
            // Parameters can make options equal at one point of a sweep.
            let is_swept = self.has_parameter(a) || self.has_parameter(b);
            if !is_swept || self.text(&a.span) == self.text(&b.span) {
                return true;
            }
        }
        let Some(levels) = levels.checked_sub(1).filter(|_| self.spend(1)) else { return false };
        let are_alike = |a, b| self.are_alike(a, b, levels);
        let pair_up = |own: Parts<'a>, mut others: Parts<'a>| {
            own.len() == others.len()
                && self.spend(own.len().saturating_pow(2))
                && own.into_iter().all(|(role, part)| {
                    let partner =
                        others.iter().position(|it| it.0 == role && are_alike(part, it.1));
                    partner.map(|place| others.swap_remove(place)).is_some()
                })
        };
        match (&a.kind, &b.kind) {
            (ExprKind::Call(..), ExprKind::Call(..)) => false,
            (ExprKind::Call(def, _), _) => self.formula_of(*def).is_some_and(|it| are_alike(it, b)),
            (_, ExprKind::Call(..)) => are_alike(b, a),
            (ExprKind::Sum(_), ExprKind::Sum(_)) => match [a, b].map(|it| self.terms(it)) {
                [Some((x, own)), Some((y, others))] => x == y && pair_up(own, others),
                _ => false,
            },
            (ExprKind::Chain(x, own), ExprKind::Chain(y, others)) => {
                match factors(a).zip(factors(b)) {
                    Some((own, others)) => pair_up(own, others),
                    None => {
                        own.len() == others.len()
                            && are_alike(x, y)
                            && own
                                .iter()
                                .zip(others)
                                .all(|(a, b)| a.0 == b.0 && are_alike(&a.1, &b.1))
                    }
                }
            }
            (ExprKind::Apply(f, a), ExprKind::Apply(g, b)) => f == g && are_alike(a, b),
            _ => false,
        }
    }

    /// The body of a def, if it would mean the same anywhere.
    fn formula_of(&self, def: usize) -> Option<&'a Expr> {
        let def = &self.program.defs[def];
        let is_closed = |it: &Expr| !matches!(it.kind, ExprKind::Name(_)) && self.spend(1);
        let is_swept = self.has_parameter_in(&(def.span.end..def.body.span.end));
        (!is_swept && def.body.descendants().all(is_closed)).then_some(&def.body)
    }

    /// The written numbers of a sum, added up, and its other terms.
    fn terms(&self, sum: &'a Expr) -> Option<(Total, Parts<'a>)> {
        let (mut constant, mut others, mut pending) = (Total::ZERO, Vec::new(), vec![(false, sum)]);
        while let Some((subtracted, expr)) = pending.pop() {
            match &expr.kind {
                _ if !self.spend(1) => return None,
                ExprKind::Sum(terms) => {
                    pending.extend(terms.iter().map(|it| (it.subtracted != subtracted, &it.expr)))
                }
                ExprKind::Number(value) if !self.has_parameter(expr) => {
                    constant = match subtracted {
                        true => constant.checked_sub(*value)?,
                        false => constant.checked_add(*value)?,
                    }
                }
                _ => others.push((subtracted, expr)),
            }
        }
        Some((constant, others))
    }
}

/// Parts whose order does not matter, each with whether it is subtracted.
type Parts<'a> = Vec<(bool, &'a Expr)>;

fn factors(product: &Expr) -> Option<Parts<'_>> {
    let ExprKind::Chain(_, rest) = &product.kind else { return None };
    let factors = product.children().into_iter().map(|factor| (false, factor));
    rest.iter().all(|it| it.0 == Operator::Multiply).then(|| factors.collect())
}
