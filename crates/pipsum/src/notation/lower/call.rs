//! Calls, and the built-in functions of numbers.

use super::Lowerer;
use super::arithmetic::{applied, chained, sealed};
use super::names::highest_of_several;
use super::pools::game_functions;
use crate::error::Result;
use crate::model::{Expr, ExprKind, Function, Operator, whole_count};
use crate::notation::dialect::native;
use crate::notation::syntax::{NUMBER_FUNCTIONS, Place, Syntax, SyntaxKind};
use crate::notation::text::excerpt;
use crate::number::Total;

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn call(&mut self, place: &Place, arguments: &[Syntax]) -> Result<Expr> {
        let word = self.source.word_at(place.start);
        let end = place.start + word.len();
        if let Some(head) = self.def_named(&self.source.key(&(place.start..end))) {
            return self.def_call(place, head, arguments);
        }
        if let Some(name) = game_functions().find(|name| name.as_bytes() == word) {
            return self.game_call(place, name, arguments);
        }
        let Some(name) = NUMBER_FUNCTIONS.iter().find(|name| name.as_bytes() == word) else {
            self.name(&(place.start..end))?;
            let bracket = self.source.past_blanks(end);
            return Err(self.source.no_operator(bracket..bracket + 1));
        };
        if let (&"min" | &"max", [only]) = (name, arguments) {
            return self.extreme_of_one(place, name, only);
        }
        let arguments = self.exprs(arguments)?;
        self.built_in(place, name, arguments)
    }

    #[inline(never)]
    fn built_in(&mut self, place: &Place, name: &str, arguments: Vec<Expr>) -> Result<Expr> {
        let is_ours = matches!(name, "trunc" | "repeat");
        self.rulebook.native_to(if is_ours { native::NONE } else { native::FUNCTIONS });
        let given = arguments.len();
        let mut arguments = arguments.into_iter();
        let function = match name {
            "floor" => Some(Function::Floor),
            "ceil" => Some(Function::Ceil),
            "round" if self.fractions && self.negatives => Some(self.rulebook.rules().round),
            "round" => Some(Function::Round),
            "abs" => Some(Function::Abs),
            "sign" => Some(Function::Sign),
            "trunc" => Some(Function::Trunc),
            _ => None,
        };
        let kind = match (name, function, arguments.next(), arguments.next()) {
            (_, Some(function), Some(only), None) => applied(function, only).kind,
            ("min" | "max", _, Some(first), second) => {
                let operator = if name == "min" { Operator::Min } else { Operator::Max };
                let rest = second.into_iter().chain(arguments).map(|next| (operator, next));
                chained(first, rest.collect()).kind
            }
            ("pow", _, Some(base), Some(exponent)) if given == 2 => {
                self.raised(base, exponent).kind
            }
            ("repeat", _, Some(count), Some(body)) if given == 2 => {
                self.check_count(&count, whole_count)?;
                ExprKind::Repeat { count: Box::new(count), body: Box::new(body) }
            }
            _ => {
                let (wanted, example) = match function {
                    Some(_) => ("one argument", "d6/2"),
                    None => ("two arguments", "2, d6"),
                };
                let message = format!("`{name}` takes {wanted}, not {given}");
                let help = format!("write it like `{name}({example})`");
                return Err(self.source.error(place.clone(), message, help));
            }
        };
        Ok(self.at(place, kind))
    }

    /// `max(p)` is the total of `p`, which was seldom meant.
    #[inline(never)]
    fn extreme_of_one(&mut self, place: &Place, name: &str, only: &Syntax) -> Result<Expr> {
        let total = self.expr(only)?;
        let (function, written) = (
            if name == "min" { "lowest" } else { "highest" },
            self.source.original(only.place.clone()),
        );
        let help = format!("for its {function} item, write `{function}({})`", excerpt(written));
        if matches!(&only.kind, SyntaxKind::Each(each) if each.is_argument) {
            return Err(self.source.blame(
                place.start..place.start + name.len(),
                "takes totals, and `for` makes a pool",
                help,
            ));
        }
        let may_be_pool = match total.kind {
            ExprKind::Name(_) => self.reads_pools || self.highest_face(only).is_some(),
            ExprKind::Group(_)
            | ExprKind::Each(_)
            | ExprKind::Read(..)
            | ExprKind::Call(..)
            | ExprKind::Field(..) => true,
            _ => highest_of_several(&total).is_some(),
        };
        if may_be_pool {
            self.note(format!("{} is just the total; {help}", self.source.quote(place.clone())));
        }
        self.rulebook.native_to(native::FUNCTIONS);
        Ok(self.at(place, if self.reads_pools { sealed(total) } else { total.kind }))
    }

    /// Reports at once a constant count that makes no sense.
    pub(super) fn check_count(
        &self,
        count: &Expr,
        check: impl Fn(Total) -> Result<u64>,
    ) -> Result<()> {
        match count.number().filter(|_| !self.unreachable).map(check) {
            Some(Err(error)) => Err(error.with_span(count.span.clone())),
            _ => Ok(()),
        }
    }
}
