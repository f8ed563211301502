//! Lists and their functions, `in`, and `subsets`.

use super::Lowerer;
use super::arithmetic::applied;
use super::collections::only_if;
use crate::error::Result;
use crate::model::{
    Binding, Each, End, Expr, ExprKind, Function, GroupEntry, ListFunction, Loop, PoolFunction,
    whole_count,
};
use crate::notation::syntax::{Place, Syntax, SyntaxKind};
use crate::number::Total;

impl Lowerer<'_> {
    /// Single items that stand together make one list, and any other entry a list of its own.
    #[inline(never)]
    pub(super) fn ordered(&mut self, place: &Place, inner: &Syntax) -> Result<Expr> {
        let written = match &inner.kind {
            SyntaxKind::List(written) => written,
            SyntaxKind::Each(each) => {
                let list = self.each(place, each, true)?;
                self.check_label(place);
                return Ok(list);
            }
            _ => return self.expr(inner),
        };
        let entries = self.entries(written)?;
        self.check_copies(&entries)?;
        self.check_label(place);
        let mut parts: Vec<(ListFunction, Vec<Expr>)> = Vec::new();
        for GroupEntry { first, last, copies } in entries {
            let function = match (&last, &copies) {
                (Some(_), _) => ListFunction::Range,
                (None, Some(_)) => ListFunction::Copies,
                (None, None) => ListFunction::Of,
            };
            match parts.last_mut() {
                Some((ListFunction::Of, items)) if function == ListFunction::Of => {
                    items.push(first)
                }
                _ => parts
                    .push((function, [Some(first), last, copies].into_iter().flatten().collect())),
            }
        }
        let list = |(function, arguments)| self.at(place, ExprKind::List(function, arguments));
        Ok(list(match parts.len() {
            0 | 1 => parts.pop().unwrap_or((ListFunction::Of, Vec::new())),
            _ => (ListFunction::Join, parts.into_iter().map(list).collect()),
        }))
    }

    /// `put` or `sorted`.
    #[inline(never)]
    pub(super) fn list_call(
        &mut self,
        place: &Place,
        name: &str,
        arguments: &[Syntax],
    ) -> Result<Expr> {
        let (function, count, wanted, example) = match name {
            "put" => (ListFunction::Put, 3, "three arguments", "put(xs, 1, 6)"),
            _ => (ListFunction::Sorted(None), 1, "one argument", "sorted(4d6)"),
        };
        let arguments = self.exprs(arguments)?;
        if arguments.len() != count {
            return Err(self.wrong_count(place, wanted, arguments.len(), example));
        }
        Ok(self.at(place, ExprKind::List(function, arguments)))
    }

    /// `highest`, `lowest` or `sorted`, with the arguments before its `by:`.
    #[inline(never)]
    pub(super) fn by_field(
        &mut self,
        place: &Place,
        name: &str,
        written: &[Syntax],
        field: &Place,
    ) -> Result<Expr> {
        self.sized_by(place, written.get(1));
        let (mut arguments, field) = (self.exprs(written)?, self.field_read(field));
        let function = match (name, arguments.len()) {
            ("sorted", 1) => ListFunction::Sorted(Some(field)),
            ("highest", 1 | 2) => ListFunction::Ranked(End::High, field),
            ("lowest", 1 | 2) => ListFunction::Ranked(End::Low, field),
            (_, given) => {
                let (wanted, count) = if name == "sorted" {
                    ("a pool", "")
                } else {
                    ("a pool, and perhaps a count,", ", 2")
                };
                let example = format!("{name}(p{count}, by: rank)");
                return Err(self.wrong_count(
                    place,
                    &format!("{wanted} before `by:`"),
                    given,
                    &example,
                ));
            }
        };
        if name != "sorted" {
            arguments.resize_with(2, || self.at(place, ExprKind::Number(Total::ONE)));
            self.check_count(&arguments[1], whole_count)?;
        }
        Ok(self.at(place, ExprKind::List(function, arguments)))
    }

    #[inline(never)]
    pub(super) fn among(&mut self, place: &Place, item: &Syntax, pool: &Syntax) -> Result<Expr> {
        let arguments = vec![self.expr(item)?, self.expr(pool)?];
        Ok(self.at(place, ExprKind::Read(PoolFunction::Among, arguments)))
    }

    /// The argument of `count(p in q)`: the items of `p` that are in one roll of `q`, or are not.
    #[inline(never)]
    pub(super) fn those_among(
        &mut self,
        place: &Place,
        [pool, others]: [&Syntax; 2],
        is_negated: bool,
    ) -> Result<Expr> {
        self.bound += 1;
        let source = self.expr(pool)?;
        self.bound -= 1;
        let binding = Binding { name: "others".into(), value: self.expr(others)? };
        let name = |node: &Syntax, index| self.at(&node.place, ExprKind::Name(index));
        let (others, item) = (name(others, self.bound), name(pool, self.bound + 1));
        let test = self.at(place, ExprKind::Read(PoolFunction::Among, vec![item.clone(), others]));
        let test = if is_negated { applied(Function::Not, test) } else { test };
        let over = Loop { name: "item".into(), source, subsets: false };
        let each = Each { over, item: only_if(test, item), joins: false, in_order: false };
        Ok(self.at(
            place,
            ExprKind::Let(vec![binding], self.at(place, ExprKind::Each(each.into())).into()),
        ))
    }

    /// The pool, and the size if there is one, if the source of a `for` is `subsets(…)`.
    pub(super) fn subsets_in<'s>(&mut self, source: &'s Syntax) -> Result<Option<&'s [Syntax]>> {
        let is_subsets = self.source.word_at(source.place.start) == b"subsets"
            && self.def_named("subsets").is_none();
        match &source.kind {
            SyntaxKind::Call(arguments) if is_subsets && !(1..=2).contains(&arguments.len()) => {
                self.exprs(arguments)?;
                Err(self.wrong_count(
                    &source.place,
                    "one or two arguments",
                    arguments.len(),
                    "subsets(p, 2)",
                ))
            }
            SyntaxKind::Call(arguments) if is_subsets => Ok(Some(arguments)),
            _ => Ok(None),
        }
    }

    pub(super) fn subsets(&self, place: &Place, arguments: Vec<Expr>) -> Result<Expr> {
        arguments[1..].iter().try_for_each(|size| self.check_count(size, whole_count))?;
        Ok(self.at(place, ExprKind::List(ListFunction::Subsets, arguments)))
    }
}
