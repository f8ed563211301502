//! Where a pool's total is not what is meant: `==`, `sets`, and picking by rank.

use super::lists::{as_list, postfixable};
use super::rolls::past_names;
use super::{Change, Review, edit};
use crate::error::Result;
use crate::model::{
    Bound, Comparison, End, Expr, ExprKind, Function, GroupEntry, ListFunction, Operator,
    PoolFunction, Type,
};
use crate::notation::text::excerpt;
use crate::number::Total;

/// The sides of `==` or `!=`, and whether it is the first.
pub(super) fn sides_of_equality(expr: &Expr) -> Option<([&Expr; 2], bool)> {
    let ExprKind::Chain(left, rest) = &expr.kind else { return None };
    let [(Operator::Compare(comparison), right)] = &rest[..] else { return None };
    matches!(comparison, Comparison::Equal | Comparison::NotEqual)
        .then_some(([left, right], *comparison == Comparison::Equal))
}

impl<'a> Review<'a> {
    /// Makes `==` or `!=` compare items, where that is its meaning.
    pub(super) fn equality(&self, expr: &'a Expr) -> Result<Option<Change>> {
        let Some((sides, is_equal)) = sides_of_equality(expr) else { return Ok(None) };
        let types = sides.map(|side| self.type_of(side));
        let pattern = sides.iter().rposition(|side| self.is_pattern(side));
        if let Some(place) = pattern {
            self.check_against(expr, [sides[1 - place], sides[place]], is_equal)?;
        }
        if !types.iter().all(|it| it.can_be(Type::POOL)) {
            return Ok(None);
        }
        if pattern.is_some() || types.iter().all(|it| it.is_pool_of(Type::SETS)) {
            let span = expr.span.clone();
            return Ok(Some(Box::new(move |kind| {
                let ExprKind::Chain(left, mut rest) = kind else { return kind };
                let same = ExprKind::Read(PoolFunction::Same, vec![*left, rest.remove(0).1]);
                if is_equal {
                    same
                } else {
                    ExprKind::Apply(Function::Not, Expr::new(same, span).into())
                }
            })));
        }
        let any = types[0] | types[1];
        if !any.can_be(Type::SEVERAL) || !any.can_be_other_than(Type::DICE) {
            return Ok(None);
        }
        let [left, right] = sides.map(|side| self.text(&side.span));
        let (same, sign) = match is_equal {
            true => (format!("same({left}, {right})"), "=="),
            false => (format!("not same({left}, {right})"), "!="),
        };
        let totals = format!("{} {sign} {}", self.total(sides[0]), self.total(sides[1]));
        let help = "for the items write `same(p, q)`, and for the totals `total(p) == total(q)`";
        Err(self
            .blame(expr, "could compare the items of two pools, or their totals", help)
            .with_edits([
                edit("for the items, write", &expr.span, same),
                edit("for the totals, write", &expr.span, totals),
            ]))
    }

    /// The total of `sets(p)` is just the number of items.
    pub(super) fn check_sets(&self, expr: &'a Expr) -> Result<()> {
        let is_sets = |expr: &Expr| self.type_of(expr).can_be(Type::SETS);
        let children = expr.children().into_iter().enumerate();
        let mut totals = children.filter(|&(place, it)| is_sets(it) && self.adds_up(expr, place));
        let result = (expr.id == self.program.main.id && is_sets(expr)).then_some(expr);
        let Some(sets) = totals.next().map(|it| it.1).or(result) else { return Ok(()) };
        let sets = past_names(sets);
        let largest = format!("highest({})", self.text(&sets.span));
        let help = "for the largest set write `highest(sets(p))`, or else `total(sets(p))`";
        Err(self
            .blame(sets, "holds the size of each set, where one number is needed", help)
            .with_edits([
                edit("for the largest set, write", &sets.span, largest),
                edit("to add up the sizes, write", &sets.span, self.total(sets)),
            ]))
    }

    /// Whether a node takes the total of this child without saying so.
    fn adds_up(&self, expr: &'a Expr, child: usize) -> bool {
        match &expr.kind {
            ExprKind::Let(..) | ExprKind::Call(..) => false,
            ExprKind::Sum(terms) if terms.len() == 1 => terms[0].subtracted,
            ExprKind::Read(PoolFunction::CountIf(_), sides) => child != self.counted_side(sides),
            _ => !expr.reads_as_pool(child, self.type_of(expr).can_be(Type::POOL)),
        }
    }

    pub(super) fn check_ranks(&self, expr: &'a Expr) -> Result<()> {
        match &expr.kind {
            ExprKind::Read(PoolFunction::Extreme(end), it)
            | ExprKind::List(ListFunction::Ranked(end, _), it) => {
                self.check_kept(expr, *end, &it[0], &it[1])
            }
            ExprKind::Read(PoolFunction::Nth, it) => self.check_order(expr, &it[0], &it[1]),
            _ => Ok(()),
        }
    }

    /// The second argument of `highest(d20, d20)` is how many to keep.
    fn check_kept(&self, call: &Expr, end: End, pool: &'a Expr, count: &'a Expr) -> Result<()> {
        // Of one item, no count that is worth rolling can be meant.
        let is_single = || self.type_of(pool).can_be(Type::ONE) && !self.can_be_several(pool);
        let is_rolled =
            self.rolls(count) || self.type_of(count).can_be(Type::ROLLED) && is_single();
        if !is_rolled && !self.is_no_count_for(count, pool) {
            return Ok(());
        }
        let (lead, function) = match end {
            End::High => ("for the higher of the two, write", "max"),
            End::Low => ("for the lower of the two, write", "min"),
        };
        if !is_rolled {
            let problem = "takes its second argument for how many items to keep, but has only one";
            let help = format!("to pick one of two values write `{function}(d20, 10)`");
            return Err(self
                .blame(call, problem, help)
                .with_edit(self.renaming(lead, call, function)));
        }
        let help = format!(
            "to pick one of two rolls write `{function}(d20, d20)`; a rolled count needs a `let`"
        );
        let named = self
            .can_be_several(pool)
            .then(|| self.naming("to keep that many, write", call, "n", &[count]));
        Err(self
            .blame(call, "takes its second roll for the number of items to keep", help)
            .with_edit(self.renaming(lead, call, function))
            .with_edit(named))
    }

    /// Whether it is a fixed number that makes no sense as a count of this single roll.
    fn is_no_count_for(&self, count: &'a Expr, pool: &'a Expr) -> bool {
        if !self.type_of(pool).can_be(Type::ROLLED) || self.can_be_several(pool) {
            return false;
        }
        // A def may be written for pools of any size, and be given one die.
        let is_passed = |it: &Expr| matches!(self.flow.bound(it), Some(Bound::Parameter(..)));
        let pools = self.traced(pool, |it| self.flow.hands_on(it).filter(|_| !is_passed(it)));
        let is_senseless = |it: &&Expr| {
            it.number()
                .is_some_and(|count| count > Total::ONE || count == 0 && !self.has_parameter(it))
        };
        let counts = self.makers(count);
        !pools.into_iter().any(is_passed) && !counts.is_empty() && counts.iter().all(is_senseless)
    }

    /// `nth` counts from the highest, whatever the order in which braces are written.
    fn check_order(&self, call: &Expr, pool: &'a Expr, place: &Expr) -> Result<()> {
        let indexed = |lead, list: &str| {
            edit(lead, &call.span, format!("{list}[{}]", self.text(&place.span)))
        };
        let by_rank = indexed(
            "to count from the highest, write",
            &format!("sorted({})", self.text(&pool.span)),
        );
        if self.type_of(pool).can_be_list() {
            let help = "write `xs[i]` for a place in its order, or `sorted(xs)[i]`";
            let error = self.blame(pool, "is a list, and `nth` counts from the highest item", help);
            return Err(error.with_edits([
                indexed("for a place in its order, write", &postfixable(self.text(&pool.span))),
                by_rank,
            ]));
        }
        let written = |maker: &'a Expr| match &maker.kind {
            ExprKind::Group(entries) if !self.has_parameter(maker) => {
                let ends = |it: &GroupEntry| {
                    Some([it.first.number()?, it.last.as_ref().unwrap_or(&it.first).number()?])
                };
                Some((maker, entries.iter().map(ends).collect::<Option<Vec<_>>>()?))
            }
            _ => None,
        };
        // A pool that is also made in other ways is no table to look things up in.
        let all: Option<Vec<_>> = self.makers(pool).into_iter().map(written).collect();
        let is_falling = |ends: &[[_; 2]]| ends.as_flattened().iter().rev().is_sorted();
        let Some((braces, _)) = all.into_iter().flatten().find(|it| !is_falling(&it.1)) else {
            return Ok(());
        };
        let list = as_list(self.text(&braces.span));
        let in_order = match braces.id == pool.id {
            true => indexed("for the written order, write", &list),
            false => edit("for the written order, make it a list:", &braces.span, list.clone()),
        };
        let help = format!("a list keeps the written order, as in `{}[1]`", excerpt(&list));
        Err(self
            .blame(braces, "has no order, and `nth` counts from its highest item", help)
            .with_edits([in_order, by_rank]))
    }
}
