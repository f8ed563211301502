//! Naming and choosing: `let`, `if`, `and`, `or` and `not`.

use super::Parser;
use super::arithmetic::applied;
use crate::error::Result;
use crate::model::{Binding, Expr, ExprKind, Function};
use crate::notation::source::{is_letter, name_key};

pub(super) const KEYWORDS: [&str; 9] =
    ["let", "if", "then", "else", "and", "or", "not", "repeat", "draw"];

pub(super) fn is_keyword(word: &[u8]) -> bool {
    KEYWORDS.iter().any(|keyword| keyword.as_bytes() == word)
}

impl Parser<'_> {
    /// With `yes_or_no`, no other kind of result makes sense here.
    pub(super) fn formula(&mut self, yes_or_no: bool) -> Result<Expr> {
        let start = self.skip_blanks();
        if self.eat_word("let") {
            self.naming(start, yes_or_no)
        } else if self.eat_word("if") {
            self.choice(start, yes_or_no)
        } else {
            self.logic(yes_or_no)
        }
    }

    pub(super) fn inner_formula(&mut self, yes_or_no: bool) -> Result<Expr> {
        self.descend()?;
        let expr = self.formula(yes_or_no);
        self.depth -= 1;
        expr
    }

    #[inline(never)]
    fn naming(&mut self, start: usize, yes_or_no: bool) -> Result<Expr> {
        self.native_to(&[]);
        let mut bindings = Vec::new();
        loop {
            let name = self.new_name()?;
            let value = self.inner_formula(false)?;
            if !self.eat(";") {
                return Err(
                    self.missing("`;`", "end the named roll with `;`, as in `let r = d6; r + r`")
                );
            }
            self.names.entry(name_key(&name)).or_default().push(self.bound);
            self.bound += 1;
            bindings.push(Binding { name, value });
            if !self.eat_word("let") {
                break;
            }
        }
        let body = self.formula(yes_or_no)?;
        for binding in &bindings {
            self.names.get_mut(&name_key(&binding.name)).and_then(Vec::pop);
        }
        self.bound -= bindings.len();
        Ok(self.expr_since(start, ExprKind::Let(bindings, Box::new(body))))
    }

    /// Reads `name =`.
    #[inline(never)]
    fn new_name(&mut self) -> Result<String> {
        const EXAMPLE: &str = "write a name and `=`, as in `let r = d6; r + r`";
        let start = self.skip_blanks();
        let word = self.word_at(start);
        let place = start..start + word.len();
        if !word.first().copied().is_some_and(is_letter) {
            return Err(self.error(start..place.end.max(start + 1), "`let` needs a name", EXAMPLE));
        }
        if is_keyword(word) || self.reads_as_die(start) {
            let what = if is_keyword(word) { "is a keyword" } else { "reads as dice" };
            let message = format!("{} {what}, so it cannot be a name", self.quote(place.clone()));
            return Err(self.error(place, message, "choose another, such as `r` or `dmg`"));
        }
        self.at = place.end;
        if !self.eat("=") {
            let next = self.next();
            return Err(self.error(next..next + 1, "`=` is missing after the name", EXAMPLE));
        }
        Ok(self.original(place).into())
    }

    /// Reads a run of `if … then … else`, leaving out what constant conditions rule out.
    #[inline(never)]
    fn choice(&mut self, start: usize, yes_or_no: bool) -> Result<Expr> {
        const EXAMPLE: &str = "write all three parts, as in `if d20 >= 15 then 2d6 else 0`";
        self.native_to(&[]);
        let was_unreachable = self.unreachable;
        let mut branches = Vec::new();
        let mut certain = None;
        loop {
            let condition = self.logic(true)?;
            if !self.eat_word("then") {
                return Err(self.missing("`then`", EXAMPLE));
            }
            let known = condition.number().map(|value| value != 0);
            self.unreachable |= known == Some(false);
            let result = self.inner_formula(yes_or_no)?;
            match known {
                None if certain.is_none() => branches.push((condition, result)),
                Some(true) if certain.is_none() => certain = Some(result),
                _ => {}
            }
            self.unreachable = was_unreachable || certain.is_some();
            if !self.eat_word("else") {
                return Err(self.missing("`else`", EXAMPLE));
            }
            if !self.eat_word("if") {
                break;
            }
        }
        let otherwise = self.inner_formula(yes_or_no)?;
        self.unreachable = was_unreachable;
        let otherwise = certain.unwrap_or(otherwise);
        if branches.is_empty() {
            return Ok(otherwise);
        }
        Ok(self.expr_since(start, ExprKind::If(branches, Box::new(otherwise))))
    }

    /// Reads comparisons joined by `not`, `and` and `or`, which bind in that order.
    fn logic(&mut self, yes_or_no: bool) -> Result<Expr> {
        let was_unreachable = self.unreachable;
        let (mut alternatives, mut requirements) = (Vec::new(), Vec::new());
        let mut settled = false;
        loop {
            let mut nots = 0;
            while self.eat_word("not") {
                nots += 1;
            }
            let operand = self.comparison(yes_or_no)?;
            let operand = self.negated(operand, nots);
            self.unreachable |= operand.number().is_some_and(|value| value == 0);
            requirements.push(operand);
            if self.eat_word("and") {
                continue;
            }
            let alternative = self.joined(std::mem::take(&mut requirements), true);
            settled |= alternative.number().is_some_and(|value| value != 0);
            self.unreachable = was_unreachable || settled;
            alternatives.push(alternative);
            if !self.eat_word("or") {
                break;
            }
        }
        self.unreachable = was_unreachable;
        Ok(self.joined(alternatives, false))
    }

    #[inline(never)]
    fn negated(&mut self, operand: Expr, nots: usize) -> Expr {
        if nots == 0 {
            return operand;
        }
        self.native_to(&[]);
        let once = applied(Function::Not, operand);
        if nots % 2 == 1 { once } else { applied(Function::Not, once) }
    }

    /// One or more parts joined by `and`, or else by `or`.
    #[inline(never)]
    fn joined(&mut self, mut parts: Vec<Expr>, need_all: bool) -> Expr {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        self.native_to(&[]);
        let span = parts[0].span.start..parts[parts.len() - 1].span.end;
        // The first part that is not known to leave the result open.
        let truth = |part: &Expr| part.number().map(|value| value != 0);
        let kind = match parts.iter().map(truth).find(|&truth| truth != Some(need_all)) {
            None => ExprKind::Number(i64::from(need_all).into()),
            Some(Some(decisive)) => ExprKind::Number(i64::from(decisive).into()),
            Some(None) if need_all => ExprKind::And(parts),
            Some(None) => ExprKind::Or(parts),
        };
        Expr::new(kind, span)
    }
}
