//! "Is it one of these?", which `==` never asks.

use super::{Review, edit};
use crate::error::{Edit, Error, Result};
use crate::model::{
    Comparison, Expr, ExprKind, Member, Operand, Points, PoolFunction, PoolTerm, Score, Type,
};
use crate::notation::lower::FaceBounds;
use crate::number::Total;

/// How many pools, each made of the next, are looked through for a size.
const MOST_LEVELS: usize = 8;

impl<'a> Review<'a> {
    /// Whether it is braces with several fixed items, or none.
    pub(super) fn is_pattern(&self, expr: &Expr) -> bool {
        let own = self.type_of(expr);
        own.is_pool_of(Type::BRACES) && own.can_be(Type::SEVERAL) && !own.can_be(Type::ROLLED)
    }

    /// `==` or `!=` of `value` and a pattern.
    pub(super) fn check_against(
        &self,
        expr: &Expr,
        [value, pattern]: [&'a Expr; 2],
        is_equal: bool,
    ) -> Result<()> {
        let (own, is_several) = (self.type_of(value), self.can_be_several(value));
        let is_refused = match (own.can_be(Type::ROLLED), is_several) {
            (true, true) => !own.can_be(Type::PLAIN) && self.never_match(value, pattern),
            (true, false) => true,
            // Unlike `costs == 5`, `n == {19, 20}` is no way to ask for a total.
            (false, _) => {
                !own.can_be(Type::POOL)
                    && (value.number().is_none() || self.has_parameter(value))
                    && matches!(pattern.kind, ExprKind::Group(_))
                    && pattern.descendants().all(|it| !matches!(it.kind, ExprKind::Name(_)))
            }
        };
        if !is_refused {
            return Ok(());
        }
        let lead = match is_several {
            true => "to look for its total among them, write",
            false => "to look for it among them, write",
        };
        let between = self.text(
            &(value.span.end.min(pattern.span.end)..value.span.start.max(pattern.span.start)),
        );
        // Brackets around a side are no part of its span.
        let value = if between.contains(['(', ')']) {
            format!("({})", self.text(&value.span))
        } else {
            self.text(&value.span).into()
        };
        let among = edit(lead, &expr.span, self.among(&value, pattern, is_equal));
        Err(self.one_with_several(expr, pattern, [among]))
    }

    /// The tests of each item or die, as in `count(p == {5, 6})` and `d20==crit`.
    pub(super) fn check_levels(&self, expr: &'a Expr) -> Result<()> {
        match &expr.kind {
            ExprKind::Read(
                PoolFunction::CountIf(comparison @ (Comparison::Equal | Comparison::NotEqual)),
                sides,
            ) if self.counted_side(sides) == 0 && self.is_pattern(&sides[1]) => {
                let (pool, is_equal) =
                    (self.text(&sides[0].span), *comparison == Comparison::Equal);
                let each = self.each_among(expr, pool, &sides[1], is_equal);
                Err(self.one_with_several(expr, &sides[1], [each]))
            }
            ExprKind::Read(PoolFunction::Among, sides) if self.is_pattern(&sides[0]) => {
                let [items, pool] = [0, 1].map(|side| self.text(&sides[side].span));
                let help = "to look for several items, count those that `without` leaves";
                Err(self
                    .blame(&sides[0], "holds several items, and `in` looks for one", help)
                    .with_edits([
                        edit(
                            "for all of them, write",
                            &expr.span,
                            format!("count(without({items}, {pool})) == 0"),
                        ),
                        edit(
                            "for any of them, write",
                            &expr.span,
                            format!("count({items} in {pool}) >= 1"),
                        ),
                        edit("for their total, write", &sides[0].span, self.total(&sides[0])),
                    ]))
            }
            ExprKind::Pool(term) => {
                let is_sought =
                    |it: &&Expr| self.seen.sought.contains(&it.span) && self.is_pattern(it);
                term.arguments.iter().find(is_sought).map_or(Ok(()), |pattern| {
                    let edits = self.edits_of_dice(expr, term, pattern);
                    Err(self.one_with_several(expr, pattern, edits))
                })
            }
            _ => Ok(()),
        }
    }

    /// What may be meant, if a comparison with the pattern is all that follows the dice.
    fn edits_of_dice(&self, expr: &'a Expr, term: &PoolTerm, pattern: &'a Expr) -> Vec<Edit> {
        let before = self.text(&(expr.span.start..pattern.span.start)).trim_end_matches([' ', '(']);
        let signs = [("!=", false), ("<>", false), ("==", true), ("=", true)];
        let split = |(sign, is_equal)| Some((before.strip_suffix(sign)?, is_equal));
        let Some((dice, is_equal)) = signs.into_iter().find_map(split) else { return Vec::new() };
        let dice = dice.strip_suffix("cs").unwrap_or(dice).trim_end();
        let is_count = match &term.pool.score {
            Score::Each { rules, .. } => matches!(rules[..], [(_, Points::One)]),
            // `d20!=c` explodes.
            _ => !is_equal,
        };
        let is_last = self.text(&(pattern.span.end..expr.span.end)).chars().all(|it| it == ')');
        let is_one_entry = dice.starts_with('{') && term.entries.is_empty();
        if !is_count || !is_last || is_one_entry || dice.ends_with("cf") {
            return Vec::new();
        }
        let among = |lead, value: &str| {
            edit(lead, &expr.span, format!("({})", self.among(value, pattern, is_equal)))
        };
        let starts_as_one = matches!(
            &term.pool.members[..],
            [Member::Dice(dice)] if dice.count == Operand::Fixed(Total::ONE)
        );
        if term.pool.holds_one_die() || !is_equal && starts_as_one {
            return vec![among("to look for it among them, write", dice)];
        }
        let not = if is_equal { "" } else { "not " };
        let same = format!("({not}same({dice}, {}))", self.text(&pattern.span));
        let mut edits = vec![
            among("to look for the total among them, write", dice),
            self.each_among(expr, dice, pattern, is_equal),
        ];
        if !self.never_match(expr, pattern) {
            edits.push(edit("to compare the items, write", &expr.span, same));
        }
        edits
    }

    fn among(&self, value: &str, pattern: &Expr, is_equal: bool) -> String {
        format!("{value} {}in {}", if is_equal { "" } else { "not " }, self.text(&pattern.span))
    }

    fn each_among(&self, expr: &Expr, pool: &str, pattern: &Expr, is_equal: bool) -> Edit {
        let each = format!("count({})", self.among(pool, pattern, is_equal));
        edit("to look for each item among them, write", &expr.span, each)
    }

    #[cold]
    fn one_with_several(
        &self,
        expr: &Expr,
        pattern: &Expr,
        edits: impl IntoIterator<Item = Edit>,
    ) -> Error {
        let total = self.rewritten(expr, &[pattern], |_| self.total(pattern));
        let help = "ask whether it is among them, as in `r in {7, 11}`, or use `total`";
        let error = self.blame(expr, "compares one value with several", help);
        let mut edits = edits.into_iter().peekable();
        if edits.peek().is_none() {
            return error
                .with_help("a modifier tests for one value: give each its own, as in `r1r2`");
        }
        error.with_edits(edits.chain([edit("for their total, write", &expr.span, total)]))
    }

    /// Whether a pool is sure never to hold the items of a pattern, whatever the parameters.
    fn never_match(&self, pool: &'a Expr, pattern: &'a Expr) -> bool {
        let [size, wanted] = [pool, pattern].map(|it| self.size(it, MOST_LEVELS));
        if size.zip(wanted).is_some_and(|(size, wanted)| size != wanted && wanted > 1) {
            return true;
        }
        let sources = self.traced(pool, |it| match &it.kind {
            _ if self.has_parameter(it) => None,
            ExprKind::Sum(_) if !self.type_of(it).can_be(Type::PLAIN) => Some(it.children()),
            ExprKind::Pick { source, .. } => Some(vec![&**source]),
            ExprKind::Read(
                PoolFunction::Extreme(_)
                | PoolFunction::Unique
                | PoolFunction::Without
                | PoolFunction::Common,
                arguments,
            ) => Some(vec![&arguments[0]]),
            _ => self.flow.hands_on(it),
        });
        let is_missing = |face: i64| !sources.iter().any(|source| self.can_show(source, face));
        let is_out_of_reach = |braces: &&Expr| {
            braces.whole_faces().is_some_and(|faces| {
                !self.has_parameter(braces)
                    && self.spend(faces.runs().len() * sources.len())
                    && faces.runs().iter().any(|run| is_missing(run.low) || is_missing(run.high))
            })
        };
        let patterns = self.makers(pattern);
        !sources.is_empty() && !patterns.is_empty() && patterns.iter().all(is_out_of_reach)
    }

    /// True if in doubt.
    fn can_show(&self, pool: &Expr, face: i64) -> bool {
        match &pool.kind {
            _ if self.has_parameter(pool) || !self.spend(pool.children().len()) => true,
            ExprKind::Pool(term) => term.pool.members.iter().any(|member| match member {
                Member::Dice(dice) => FaceBounds::at_the_end(dice).contains(face),
                Member::Entry(_) => true,
            }),
            _ => pool.whole_faces().is_none_or(|faces| faces.contains(face)),
        }
    }

    /// The number of items in a pool, if that is always the same.
    fn size(&self, pool: &'a Expr, levels: usize) -> Option<u64> {
        let levels = levels.checked_sub(1)?;
        let whole = |count: &Expr| u64::try_from(count.number()?.to_i64()?).ok();
        let size = |maker: &'a Expr| match &maker.kind {
            _ if self.has_parameter(maker) => None,
            ExprKind::Pool(term) => term.pool.fixed_size()?.try_into().ok(),
            ExprKind::Pick { count, .. } => whole(count),
            ExprKind::Read(PoolFunction::Extreme(_), it) => {
                Some(self.size(&it[0], levels)?.min(whole(&it[1])?))
            }
            ExprKind::Sum(terms) => terms
                .iter()
                .try_fold(0u64, |sum, term| sum.checked_add(self.size(&term.expr, levels)?)),
            ExprKind::Group(all)
                if all.iter().all(|it| it.last.is_none() && it.copies.is_none()) =>
            {
                Some(all.len() as u64)
            }
            _ => maker.whole_faces().map(|faces| faces.count()),
        };
        let mut sizes = self.makers(pool).into_iter().map(size);
        let first = sizes.next()?;
        first.filter(|_| sizes.all(|size| size == first))
    }
}
