//! The built-in functions.

use super::Lowerer;
use super::arithmetic::{applied, chained};
use crate::error::Result;
use crate::model::{Expr, ExprKind, Function, Operator, whole_count};
use crate::notation::dialect::native;
use crate::notation::syntax::{FaceList, Place, Syntax};
use crate::number::Total;

pub(super) const FUNCTIONS: [&str; 11] =
    ["floor", "ceil", "round", "abs", "sign", "trunc", "min", "max", "pow", "repeat", "draw"];

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn call(&mut self, place: &Place, arguments: &[Syntax]) -> Result<Expr> {
        let word = self.source.word_at(place.start);
        let Some(name) = FUNCTIONS.iter().find(|name| name.as_bytes() == word) else {
            let end = place.start + word.len();
            self.name(&(place.start..end))?;
            let bracket = self.source.past_blanks(end);
            return Err(self.source.no_operator(bracket..bracket + 1));
        };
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

    #[inline(never)]
    pub(super) fn draw(&mut self, place: &Place, count: &Syntax, deck: &FaceList) -> Result<Expr> {
        let count = self.expr(count)?;
        let deck = self.faces(deck)?;
        self.check_count(&count, |cards| deck.hand_size(cards))?;
        Ok(self.at(place, ExprKind::Draw { count: Box::new(count), deck }))
    }

    /// Reports at once a constant count that makes no sense.
    fn check_count(&self, count: &Expr, check: impl Fn(Total) -> Result<u64>) -> Result<()> {
        match count.number().filter(|_| !self.unreachable).map(check) {
            Some(Err(error)) => Err(error.with_span(count.span.clone())),
            _ => Ok(()),
        }
    }
}
