//! What `count` counts.

use super::{Change, Review, edit};
use crate::error::Result;
use crate::model::{Comparison, Expr, ExprKind, NodeId, PoolFunction, Type};
use crate::number::Total;

impl<'a> Review<'a> {
    pub(super) fn count(&self, expr: &'a Expr) -> Result<Option<Change>> {
        match &expr.kind {
            ExprKind::Read(PoolFunction::Count, arguments) => self.count_of_tests(&arguments[0]),
            ExprKind::Read(PoolFunction::CountIf(_), sides) => self.count_of_side(sides),
            _ => Ok(None),
        }
    }

    /// The side that can hold several items; the left, if both or neither can.
    pub(super) fn counted_side(&self, sides: &'a [Expr]) -> usize {
        usize::from(!self.can_be_several(&sides[0]) && self.can_be_several(&sides[1]))
    }

    fn count_of_side(&self, sides: &'a [Expr]) -> Result<Option<Change>> {
        let [left, right] = [0, 1].map(|side| self.type_of(&sides[side]));
        if left.can_be(Type::ONE)
            && left.can_be(Type::SEVERAL)
            && right.can_be(Type::SEVERAL)
            && right.can_be(Type::ONE | Type::PLAIN)
        {
            let level = |lead, side: &Expr| edit(lead, &side.span, self.total(side));
            let help = "put `total(…)` around the side that is not counted";
            return Err(self
                .blame(
                    &sides[0],
                    "is sometimes one item and sometimes several, as is the other side",
                    help,
                )
                .with_edits([
                    level("to count the left side, write", &sides[1]),
                    level("to count the right side, write", &sides[0]),
                ]));
        }
        // The model counts the first side that is a pool.
        Ok((left.can_be(Type::POOL) && self.counted_side(sides) == 1).then(|| -> Change {
            Box::new(|mut kind| {
                if let ExprKind::Read(PoolFunction::CountIf(comparison), sides) = &mut kind {
                    *comparison = comparison.mirrored();
                    sides.reverse();
                }
                kind
            })
        }))
    }

    /// `count(r > 4 for r in p)` counts those that pass.
    fn count_of_tests(&self, pool: &'a Expr) -> Result<Option<Change>> {
        let own = self.type_of(pool);
        if !own.is_pool_of(Type::TESTS) && !self.is_for_of_test(pool) {
            if !own.can_be(Type::TESTS) {
                return Ok(None);
            }
            let text = self.text(&pool.span);
            let help =
                "write `count(p != 0)` for those that pass, or `count(0 for x in p)` for all";
            let problem = match own.can_be_list() {
                true => "is a list of tests, so this could count those that pass, or all",
                false => "sometimes holds tests, and sometimes other items",
            };
            return Err(self.blame(pool, problem, help).with_edits([
                edit("for those that pass, write", &pool.span, format!("({text}) != 0")),
                edit("for all its items, write", &pool.span, format!("0 for item in ({text})")),
            ]));
        }
        let zero = Expr::new(ExprKind::Number(Total::ZERO), pool.span.clone());
        Ok(Some(Box::new(|mut kind| {
            if let ExprKind::Read(function, arguments) = &mut kind {
                *function = PoolFunction::CountIf(Comparison::NotEqual);
                arguments.push(zero);
            }
            kind
        })))
    }

    /// Right inside `count`, a test is also one that constants have settled, or that `if` spells out.
    fn is_for_of_test(&self, pool: &Expr) -> bool {
        let ExprKind::Each(each) = &pool.kind else { return false };
        let item = match &each.item.kind {
            _ if each.joins => return self.is_for_of_test(&each.item),
            ExprKind::If(branches, otherwise) if otherwise.kind == ExprKind::Reject => {
                &branches[0].1
            }
            _ => &each.item,
        };
        let is_value = matches!(item.kind, ExprKind::Name(_))
            || self.seen.is_parameter(&item.span)
            || matches!(self.text(&item.span), "0" | "1");
        self.type_of(item).is_yes_or_no() && !is_value
    }

    /// `count(h == "a" or h == "b")` is lowered as a `for` whose source is still missing. This finds
    /// the pool, and has the test read the item in its place.
    pub(super) fn test_of_each_item(&self, expr: &'a Expr) -> Result<Option<Change>> {
        let ExprKind::Each(each) = &expr.kind else { return Ok(None) };
        let (ExprKind::Reject, ExprKind::If(branches, _)) =
            (&each.over.source.kind, &each.item.kind)
        else {
            return Ok(None);
        };
        let (test, item) = &branches[0];
        let mut pools = self.pools_read_as_numbers(test);
        if pools.iter().any(|pool| self.can_be_several(pool)) {
            pools.retain(|pool| self.can_be_several(pool));
        }
        let is_named = |pool: &Expr| match &pool.kind {
            ExprKind::Call(_, arguments) => arguments.is_empty(),
            kind => matches!(kind, ExprKind::Name(_)),
        };
        let first =
            pools.first().filter(|first| is_named(first) && pools.iter().all(|it| it == *first));
        let Some(&pool) = first.filter(|_| !self.type_of(test).can_be(Type::ROLLS)) else {
            let help = "test each item with `for`, as in `count(r > 1 and r < 6 for r in p)`";
            return Err(self.blame(
                expr,
                "must test the items of one named pool, and roll nothing",
                help,
            ));
        };
        let uses: Vec<NodeId> = pools.iter().map(|pool| pool.id).collect();
        let (pool, item) = (pool.clone(), item.kind.clone());
        Ok(Some(Box::new(move |mut kind| {
            if let ExprKind::Each(each) = &mut kind {
                each.over.source = pool;
                each.item.visit_mut(|part| {
                    if uses.binary_search(&part.id).is_ok() {
                        part.kind = item.clone();
                    }
                });
            }
            kind
        })))
    }

    /// In the order written. Those that a pool function reads, or `total`, are read whole.
    fn pools_read_as_numbers(&self, test: &'a Expr) -> Vec<&'a Expr> {
        let is_pool = |expr: &Expr| self.type_of(expr).can_be(Type::POOL | Type::LIST);
        let mut ends = self.traced(test, |expr| match &expr.kind {
            ExprKind::Field(inner, _) => Some(vec![inner]),
            _ if is_pool(expr) => None,
            ExprKind::Read(PoolFunction::Among, sides) => Some(vec![&sides[0]]),
            ExprKind::Sum(terms) if terms.len() == 1 && !terms[0].subtracted => None,
            ExprKind::Call(def, arguments) => {
                let reads = &self.program.reads;
                let totals = arguments.iter().enumerate().filter(|it| {
                    !reads.parameter_as_pool(*def, it.0) && !self.type_of(it.1).can_be_list()
                });
                Some(totals.map(|it| it.1).collect())
            }
            ExprKind::Sum(_)
            | ExprKind::Chain(..)
            | ExprKind::Apply(..)
            | ExprKind::And(_)
            | ExprKind::Or(_)
            | ExprKind::If(..) => Some(expr.children()),
            _ => None,
        });
        ends.retain(|expr| is_pool(expr));
        ends
    }
}
