//! What is written alike for lists and for pools, and where one is taken for the other.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pools::sides_of_equality;
use super::{Change, Review, edit};
use crate::error::{Error, Result, Span};
use crate::model::{
    Binding, Bound, Each, Expr, ExprKind, GroupEntry, ListFunction, NodeId, PoolFunction, SumTerm,
    Type,
};
use crate::notation::text::{excerpt, fresh_name};
use crate::number::Total;

impl<'a> Review<'a> {
    /// Sums are taken apart and reordered, so `xs + ys` and `total(xs)` become nodes of their own.
    pub(super) fn form_for_lists(&self, expr: &'a Expr) -> Option<Change> {
        if let Some(change) = self.order_dropped(expr) {
            return Some(change);
        }
        let can_be_list = |expr: &Expr| self.type_of(expr).can_be(Type::LIST);
        let function = match &expr.kind {
            ExprKind::Sum(terms)
                if terms.iter().any(|it| it.subtracted || !can_be_list(&it.expr)) =>
            {
                return None;
            }
            ExprKind::Sum(terms) if terms.len() > 1 => ListFunction::Join,
            ExprKind::Sum(_) if !self.text(&expr.span).starts_with('[') => ListFunction::Total,
            ExprKind::Let(bindings, _) => return self.sorted_late(expr, bindings),
            // One list that is picked is that list, and no pool of it.
            ExprKind::Pick { .. } if self.type_of(expr).can_be_list() => {
                let span = expr.span.clone();
                return Some(Box::new(move |pick| {
                    let at = |kind| Expr::new(kind, span.clone());
                    let alone = at(ExprKind::List(ListFunction::Of, vec![at(pick)]));
                    ExprKind::List(
                        ListFunction::Item,
                        vec![alone, at(ExprKind::Number(Total::ONE))],
                    )
                }));
            }
            _ => return None,
        };
        Some(Box::new(move |kind| match kind {
            ExprKind::Sum(terms) => {
                ExprKind::List(function, terms.into_iter().map(|it| it.expr).collect())
            }
            kind => kind,
        }))
    }

    /// In `total([d6:30])` the order does not matter, and a pool has far fewer cases.
    fn order_dropped(&self, expr: &'a Expr) -> Option<Change> {
        let place = match &expr.kind {
            ExprKind::Sum(terms)
                if let [SumTerm { subtracted: false, .. }] = terms[..]
                    && !self.text(&expr.span).starts_with('[') =>
            {
                0
            }
            ExprKind::Read(PoolFunction::CountIf(_), it)
                if self.type_of(&it[1]).can_be(Type::LIST) =>
            {
                return None;
            }
            ExprKind::Read(PoolFunction::Nth, _) => return None,
            ExprKind::Read(PoolFunction::Among, _) => 1,
            ExprKind::Read(..) | ExprKind::List(ListFunction::Sorted(_), _) => 0,
            _ => return None,
        };
        let list = expr.children()[place];
        let is_rolled_in_order = match &list.kind {
            ExprKind::Each(each) => each.in_order,
            kind => matches!(kind, ExprKind::List(ListFunction::Copies, _)),
        };
        // The total of a pool of one item is that item, even if it is text or a list.
        let is_alike = !matches!(expr.kind, ExprKind::Sum(_))
            || !self.type_of(list).in_list().can_be(Type::TEXT | Type::LIST);
        let has_label = self.seen.labels.contains_key(&list.span);
        (is_rolled_in_order && is_alike && !has_label).then(|| -> Change {
            Box::new(move |mut kind| {
                match &mut kind {
                    ExprKind::Sum(terms) => drop_order(&mut terms[0].expr.kind),
                    ExprKind::Read(_, it) | ExprKind::List(_, it) => {
                        drop_order(&mut it[place].kind)
                    }
                    _ => {}
                }
                kind
            })
        })
    }

    /// `let s = sorted(p); s[1]` becomes `let s = p; sorted(s)[1]`, for which no roll need be listed.
    fn sorted_late(&self, whole: &'a Expr, bindings: &'a [Binding]) -> Option<Change> {
        let is_sorted =
            |value: &Expr| matches!(value.kind, ExprKind::List(ListFunction::Sorted(None), _));
        if !bindings.iter().any(|it| is_sorted(&it.value)) {
            return None;
        }
        // For each such value, the uses of its name, and how many of them are not indexed.
        let mut uses: FxHashMap<NodeId, (Vec<NodeId>, isize)> = bindings
            .iter()
            .filter(|it| is_sorted(&it.value))
            .map(|it| (it.value.id, Default::default()))
            .collect();
        for node in whole.descendants() {
            self.spend(1).then_some(())?;
            let name =
                if let ExprKind::List(ListFunction::Item, it) = &node.kind { &it[0] } else { node };
            if let Some(Bound::Let(value)) = self.flow.bound(name)
                && let Some((names, others)) = uses.get_mut(&value.id)
            {
                names.push(name.id);
                *others += if name.id == node.id { 1 } else { -1 };
            }
        }
        uses.retain(|_, (names, others)| !names.is_empty() && *others == 0);
        let names: FxHashSet<_> = uses.values().flat_map(|it| it.0.clone()).collect();
        let span = whole.span.clone();
        Some(Box::new(move |kind| {
            let mut whole = Expr::new(kind, span);
            whole.visit_mut(|node| match &mut node.kind {
                ExprKind::List(_, pool) if uses.contains_key(&node.id) => *node = pool.remove(0),
                ExprKind::List(ListFunction::Item, it) if names.contains(&it[0].id) => {
                    let sorted = ExprKind::List(ListFunction::Sorted(None), vec![it[0].clone()]);
                    it[0] = Expr::new(sorted, it[0].span.clone());
                }
                _ => {}
            });
            whole.kind
        }))
    }

    pub(super) fn check_lists(&self, expr: &'a Expr) -> Result<()> {
        if let Some(fault) = self.seen.labels.get(&expr.span)
            && self.type_of(expr).can_be_list()
        {
            return Err(fault.clone());
        }
        match &expr.kind {
            ExprKind::List(ListFunction::Item | ListFunction::Part, it) => {
                self.check_indexed(expr, &it[0])
            }
            ExprKind::Each(each) if each.in_order => self.check_source(each),
            ExprKind::Read(PoolFunction::CountIf(_), sides) => {
                self.check_counted_lists(expr, [&sides[0], &sides[1]])
            }
            _ => sides_of_equality(expr)
                .map_or(Ok(()), |(sides, _)| self.check_compared(expr, sides)),
        }
    }

    fn check_indexed(&self, expr: &Expr, list: &'a Expr) -> Result<()> {
        let own = self.type_of(list);
        if own.can_be(Type::LIST) || !own.can_be(Type::POOL | Type::PLAIN) {
            return Ok(());
        }
        let whole = self.text(&expr.span);
        let after = self.text(&(list.span.end..expr.span.end));
        let Some(brackets) = after.find('[').map(|at| &after[at..]) else { return Ok(()) };
        let (pool, place) = (whole[..whole.len() - brackets.len()].trim_end(), &brackets[1..]);
        if !own.can_be(Type::POOL) {
            let help = "a label holds a word that is no name, as in `dmg[fire]`; a list is written `[3, 1, 2]`";
            return Err(self.blame(expr, "is an index of something that is no list", help));
        }
        let error = index_of_pool(
            expr.span.clone(),
            pool,
            place.strip_suffix(']').unwrap_or(place).trim(),
            false,
        );
        let in_order = match self.makers(list)[..] {
            [braces @ Expr { kind: ExprKind::Group(_), .. }] => Some(edit(
                "for the written order, make it a list:",
                &braces.span,
                as_list(self.text(&braces.span)),
            )),
            _ => None,
        };
        Err(error.with_edit(in_order))
    }

    /// A pool gives a list no order, unless it is written out in rising order, as `{1..n}` is.
    fn check_source(&self, each: &'a Each) -> Result<()> {
        let source = &each.over.source;
        let is_rising = |entries: &[GroupEntry]| {
            let ends = entries.iter().flat_map(|it| [&it.first].into_iter().chain(&it.last));
            let numbers: Option<Vec<_>> = ends.map(Expr::number).collect();
            numbers.is_some_and(|it| it.is_sorted())
                || matches!(entries, [GroupEntry { last: Some(_), .. }])
        };
        let has_order = |maker: &&Expr| match &maker.kind {
            ExprKind::Group(entries) => is_rising(entries),
            ExprKind::List(ListFunction::Subsets, _) => true,
            _ => !self.type_of(maker).can_be(Type::SEVERAL),
        };
        let makers = self.makers(source);
        let Some(&pool) = makers.iter().find(|maker| !has_order(maker)) else { return Ok(()) };
        let sorted = format!("sorted({})", self.text(&source.span));
        let written = matches!(pool.kind, ExprKind::Group(_)).then(|| {
            edit("for the written order, write", &pool.span, as_list(self.text(&pool.span)))
        });
        let help = "go through a list, such as `sorted(p)`, or make a pool with braces";
        Err(self
            .blame(source, "is a pool, which has no order to give a list", help)
            .with_edit(written)
            .with_edit(edit("to go from the highest, write", &source.span, sorted)))
    }

    fn check_counted_lists(&self, expr: &Expr, sides: [&'a Expr; 2]) -> Result<()> {
        let [left, right] = sides.map(|side| self.type_of(side));
        if !left.is_list() || !right.is_list() || left.in_list().can_be(Type::LIST) {
            return Ok(());
        }
        let place = fresh_name("i", self.text(&expr.span));
        let [first, second] = sides.map(|side| postfixable(self.text(&side.span)));
        let sign =
            self.text(&(sides[0].span.end..sides[1].span.start)).trim_matches([' ', '(', ')']);
        let each = format!(
            "count({first}[{place}] {sign} {second}[{place}] for {place} in [1..count({first})])"
        );
        let help = "compare them place by place, as in `count(xs[i] == ys[i] for i in [1..4])`";
        Err(self.blame(expr, "compares each item with a whole list", help).with_edit(edit(
            "to compare them place by place, write",
            &expr.span,
            each,
        )))
    }

    /// A list never stands for its total, and so never equals a number or a pool.
    fn check_compared(&self, expr: &Expr, sides: [&'a Expr; 2]) -> Result<()> {
        let is_other = |own: Type| !own.can_be(Type::LIST) && own.can_be(Type::POOL | Type::PLAIN);
        let orders = [sides, [sides[1], sides[0]]];
        let clashes = |[list, other]: &[&Expr; 2]| {
            self.type_of(list).is_list() && is_other(self.type_of(other))
        };
        let Some([list, other]) = orders.into_iter().find(clashes) else { return Ok(()) };
        let not = if sides_of_equality(expr).is_some_and(|it| it.1) { "" } else { "not " };
        let [items, value] = [list, other].map(|side| self.text(&side.span));
        let by_items = match self.type_of(other).can_be(Type::SEVERAL) {
            true => edit(
                "for the same items in any order, write",
                &expr.span,
                format!("{not}same({items}, {value})"),
            ),
            false => edit(
                "to look for it among the items, write",
                &expr.span,
                format!("{value} {not}in {items}"),
            ),
        };
        let totals = self.rewritten(expr, &sides, |side| {
            match side == items || self.type_of(other).can_be(Type::SEVERAL) {
                true => self.total_of_text(side),
                false => side.into(),
            }
        });
        let total = self
            .type_of(other)
            .is_numeric()
            .then(|| edit("for the list's total, write", &expr.span, totals));
        let help = "write `total(xs) == 7`, `7 in xs`, or a list on both sides";
        Err(self
            .blame(expr, "compares a list with something that is no list", help)
            .with_edit(by_items)
            .with_edit(total))
    }
}

/// Makes a pool of `[item:copies]`, or of a list with `for`.
fn drop_order(list: &mut ExprKind) {
    match list {
        ExprKind::Each(each) => {
            each.in_order = false;
            if each.joins {
                drop_order(&mut each.item.kind);
            }
        }
        ExprKind::List(_, it) => {
            let (copies, first) = (it.pop(), it.remove(0));
            *list = ExprKind::Group(vec![GroupEntry { first, last: None, copies }]);
        }
        _ => {}
    }
}

/// The error for `pool[place]`, which stands at `span`.
pub(in crate::notation) fn index_of_pool(
    span: Span,
    pool: &str,
    place: &str,
    is_braces: bool,
) -> Error {
    let is_place = !place.contains("..") && !place.starts_with('-');
    let place_from_one = if place == "0" { "1" } else { place };
    let nth = format!("nth({pool}, {})", if is_place { place_from_one } else { "1" });
    let sorted = format!("sorted({pool})[{place_from_one}]");
    let edits = match is_braces {
        true => vec![
            edit(
                "for the written order, write",
                &span,
                format!("{}[{place_from_one}]", as_list(pool)),
            ),
            edit("to count from the highest, write", &span, sorted),
        ],
        false if is_place => vec![
            edit("to count from the highest, write", &span, nth.clone()),
            edit("or as a list,", &span, sorted),
        ],
        false if place.starts_with('-') => Vec::new(),
        false => vec![edit("to count from the highest, write", &span, sorted)],
    };
    let help = format!(
        "`{}` and `sorted` count from its highest item, and from 1; a list such as `[3, 1, 2]` keeps its order",
        excerpt(&nth)
    );
    Error::input(format!(
        "`{}[{}]` is an index, but a pool has no order",
        excerpt(pool),
        excerpt(place)
    ))
    .with_span(span)
    .with_help(help)
    .with_edits(edits)
}

/// Braces as square brackets.
pub(super) fn as_list(braces: &str) -> String {
    let mut inside = braces.chars();
    inside.next();
    inside.next_back();
    format!("[{}]", inside.as_str())
}

/// The text, in brackets unless an index can follow it as it is.
pub(super) fn postfixable(text: &str) -> String {
    let is_name = text.chars().all(|it| it.is_alphanumeric() || it == '_');
    if is_name { text.into() } else { format!("({text})") }
}
