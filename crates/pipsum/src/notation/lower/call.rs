//! Calls, and the built-in functions of numbers.

use super::Lowerer;
use super::arithmetic::{applied, chained, sealed};
use super::figures::FIGURES;
use super::pools::game_functions;
use crate::error::Result;
use crate::model::{End, Expr, ExprKind, Function, Operator, PoolFunction, Score, whole_count};
use crate::notation::dialect::native;
use crate::notation::syntax::{NUMBER_FUNCTIONS, Place, Syntax, SyntaxKind};
use crate::number::Total;

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn call(&mut self, place: &Place, arguments: &[Syntax]) -> Result<Expr> {
        let word = self.source.word_at(place.start);
        let end = place.start + word.len();
        self.check_index(place);
        if let Some(head) = self.def_named(&self.source.key(&(place.start..end))) {
            return self.def_call(place, head, arguments);
        }
        if let Some(figure) = FIGURES.iter().find(|figure| figure.0.as_bytes() == word) {
            return self.figure(place, figure, arguments);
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
                self.raised(place, base, exponent).kind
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

    /// `max(p)` is the highest item of `p`.
    #[inline(never)]
    fn extreme_of_one(&mut self, place: &Place, name: &str, only: &Syntax) -> Result<Expr> {
        self.rulebook.native_to(native::FUNCTIONS);
        let pool = self.expr(only)?;
        let is_for = matches!(only.kind, SyntaxKind::Each(_));
        if is_one_number(&pool) || !is_for && self.rulebook.rules().max_takes_total {
            return Ok(self.at(place, sealed(pool)));
        }
        let end = if name == "min" { End::Low } else { End::High };
        Ok(self.at(place, ExprKind::Read(PoolFunction::Peak(end), vec![pool])))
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

/// Whether its form alone shows that it is no pool of several.
fn is_one_number(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Pool(term) => term.pool.score != Score::Sum || term.pool.holds_one_die(),
        ExprKind::Sum(terms) => {
            !expr.may_join_pools() || terms.iter().any(|term| term.expr.number().is_some())
        }
        kind => matches!(kind, ExprKind::Number(_) | ExprKind::Chain(..) | ExprKind::Apply(..)),
    }
}
