//! Says a roll in words. The words come from the description that is computed, not from the
//! text, so they cannot disagree with the odds.

mod games;
mod pool;

use std::fmt::{self, Write};

use crate::model::{Binding, Comparison, Expr, ExprKind, Function, Operator, Program, SumTerm};

/// A reading stops after about this many bytes.
const LONGEST: usize = 600;
/// A reading also stops this deep, which only a start of brackets alone would reach.
const DEEPEST: usize = 64;

pub(super) fn in_words(program: &Program) -> String {
    let mut words =
        Words { program, text: String::new(), names: Vec::new(), depth: 0, after_steps: false };
    if words.steps(&program.main).is_err() {
        words.text.truncate(words.text.trim_end_matches([' ', ',', ';', '+', '-', '(']).len());
        words.text.push_str(" … (and so on)");
    }
    words.text.trim_start().into()
}

/// Writing fails once the reading is long enough.
struct Words<'a> {
    program: &'a Program,
    text: String,
    names: Vec<&'a str>,
    depth: usize,
    /// Whether a pool's steps came last, so that the next operation needs a "then".
    after_steps: bool,
}

impl Write for Words<'_> {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        if self.text.len() + piece.len() > LONGEST {
            return Err(fmt::Error);
        }
        self.text.push_str(piece);
        Ok(())
    }
}

impl<'a> Words<'a> {
    fn descend(&mut self) -> fmt::Result {
        self.depth += 1;
        if self.depth > DEEPEST {
            self.write_str("work out the innermost brackets")?;
            return Err(fmt::Error);
        }
        Ok(())
    }

    /// A roll as instructions: "roll 2d6, add 3".
    fn steps(&mut self, expr: &'a Expr) -> fmt::Result {
        self.descend()?;
        self.after_steps = false;
        match &expr.kind {
            ExprKind::Number(_)
            | ExprKind::Name(_)
            | ExprKind::Text(_)
            | ExprKind::Record(_)
            | ExprKind::Field(..)
            | ExprKind::Group(_)
            | ExprKind::Read(..) => {
                self.write_str("take ")?;
                self.operand(expr)?;
            }
            ExprKind::Pool(term) => self.pool(term)?,
            ExprKind::Sum(terms) => self.sum(terms)?,
            ExprKind::Chain(first, rest) => {
                self.clause(first)?;
                rest.iter().try_for_each(|(operator, right)| self.operation(*operator, right))?;
            }
            ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Apply(Function::Not, _) => {
                self.write_str("give 1 if ")?;
                self.condition(expr)?;
                self.write_str(", else 0")?;
            }
            ExprKind::Apply(function, argument) => {
                self.clause(argument)?;
                self.next_step(function_in_words(*function))?;
            }
            ExprKind::If(branches, otherwise) => {
                for (condition, result) in branches {
                    self.write_str("if ")?;
                    self.condition(condition)?;
                    self.write_str(": ")?;
                    self.clause(result)?;
                    self.write_str("; otherwise ")?;
                }
                self.clause(otherwise)?;
            }
            ExprKind::Let(bindings, body) => {
                self.bindings(bindings)?;
                self.steps(body)?;
                self.names.truncate(self.names.len() - bindings.len());
            }
            ExprKind::Repeat { count, body } => {
                self.write_str("add up ")?;
                self.operand(count)?;
                self.write_str(" separate runs of ")?;
                self.operand(body)?;
            }
            ExprKind::Call(..) => {
                self.write_str("roll ")?;
                self.thing(expr)?;
            }
            ExprKind::Pick { count, source, puts_back } => self.pick(count, source, *puts_back)?,
            ExprKind::Each(each) => self.each(each)?,
            ExprKind::Given(inner) => self.given(inner)?,
            ExprKind::Reject => self.write_str("leave this run out")?,
            ExprKind::Choose(choice) => self.choice(choice)?,
            ExprKind::Tuple(_) => unreachable!("no text is read as one"),
            ExprKind::OneOf(_, options) => {
                self.listed(["pick by weight one of (", ")"], options, Self::operand)?
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn bindings(&mut self, bindings: &'a [Binding]) -> fmt::Result {
        for binding in bindings {
            write!(self, "let {} be ", binding.name)?;
            self.operand(&binding.value)?;
            self.write_str("; ")?;
            self.names.push(&binding.name);
        }
        Ok(())
    }

    /// Instructions, in brackets if their end would be unclear.
    fn clause(&mut self, expr: &'a Expr) -> fmt::Result {
        if matches!(expr.kind, ExprKind::If(..) | ExprKind::Let(..) | ExprKind::Given(_)) {
            self.bracketed(expr)
        } else {
            self.steps(expr)
        }
    }

    fn bracketed(&mut self, expr: &'a Expr) -> fmt::Result {
        self.write_char('(')?;
        self.steps(expr)?;
        self.after_steps = false;
        self.write_char(')')
    }

    fn next_step(&mut self, words: &str) -> fmt::Result {
        let then = if std::mem::take(&mut self.after_steps) { "then " } else { "" };
        write!(self, ", {then}{words}")
    }

    fn sum(&mut self, terms: &'a [SumTerm]) -> fmt::Result {
        self.clause(&terms[0].expr)?;
        if terms[0].subtracted {
            self.next_step("change the sign")?;
        }
        terms[1..].iter().try_for_each(|term| {
            self.next_step(if term.subtracted { "subtract " } else { "add " })?;
            self.operand(&term.expr)
        })
    }

    fn operation(&mut self, operator: Operator, right: &'a Expr) -> fmt::Result {
        let (before, after) = match operator {
            Operator::Multiply => ("multiply by ", ""),
            Operator::Divide => ("divide by ", ""),
            Operator::FloorDivide => ("divide by ", " and round down"),
            Operator::Modulo => ("take it modulo ", ""),
            Operator::Remainder => ("divide by ", " and take the remainder, keeping the sign"),
            Operator::Power => ("raise to the power ", ""),
            Operator::Min => ("take the lower of that and ", ""),
            Operator::Max => ("take the higher of that and ", ""),
            Operator::Compare(_) => ("give 1 if the total", ", else 0"),
        };
        self.next_step(before)?;
        if let Operator::Compare(comparison) = operator {
            self.write_str(comparison_in_words(comparison))?;
        }
        self.operand(right)?;
        self.after_steps = matches!(operator, Operator::Compare(_));
        self.write_str(after)
    }

    /// A roll as a thing: "2d6", "(2d6 + 3)", or its instructions in brackets.
    fn operand(&mut self, expr: &'a Expr) -> fmt::Result {
        match &expr.kind {
            ExprKind::Number(value) => write!(self, "{value}"),
            ExprKind::Name(place) => self.write_str(self.names[*place]),
            ExprKind::Pool(term) if is_simple(expr) => self.members(term),
            ExprKind::Sum(terms) if terms.iter().all(|term| is_simple(&term.expr)) => {
                self.write_char('(')?;
                for (index, term) in terms.iter().enumerate() {
                    self.write_str(match (index, term.subtracted) {
                        (0, false) => "",
                        (0, true) => "-",
                        (_, false) => " + ",
                        (_, true) => " - ",
                    })?;
                    self.operand(&term.expr)?;
                }
                self.write_char(')')
            }
            ExprKind::Text(_)
            | ExprKind::Record(_)
            | ExprKind::Field(..)
            | ExprKind::Call(..)
            | ExprKind::Group(_)
            | ExprKind::Read(..) => self.thing(expr),
            _ => self.bracketed(expr),
        }
    }

    /// A roll as a statement that is true when its total is not zero.
    fn condition(&mut self, expr: &'a Expr) -> fmt::Result {
        match &expr.kind {
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                let joint = if matches!(expr.kind, ExprKind::And(_)) { " and " } else { " or " };
                parts.iter().enumerate().try_for_each(|(index, part)| {
                    self.write_str(if index > 0 { joint } else { "" })?;
                    self.inner_condition(part)
                })
            }
            ExprKind::Apply(Function::Not, inner) => {
                self.write_str("it is false that ")?;
                self.inner_condition(inner)
            }
            ExprKind::Chain(left, rest) if matches!(rest[..], [(Operator::Compare(_), _)]) => {
                self.operand(left)?;
                if let (Operator::Compare(comparison), _) = rest[0] {
                    self.write_str(comparison_in_words(comparison))?;
                }
                self.operand(&rest[0].1)
            }
            _ => {
                self.operand(expr)?;
                self.write_str(" is not 0")
            }
        }
    }

    fn inner_condition(&mut self, expr: &'a Expr) -> fmt::Result {
        if !matches!(
            expr.kind,
            ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Apply(Function::Not, _)
        ) {
            return self.condition(expr);
        }
        self.write_char('(')?;
        self.condition(expr)?;
        self.write_char(')')
    }
}

/// Whether a roll needs no words: a number, a name, or plain dice.
fn is_simple(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Pool(term) => pool::is_plain(term),
        kind => matches!(kind, ExprKind::Number(_) | ExprKind::Name(_) | ExprKind::Call(..)),
    }
}

fn comparison_in_words(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Equal => " is ",
        Comparison::NotEqual => " is not ",
        Comparison::Less => " is less than ",
        Comparison::AtMost => " is at most ",
        Comparison::Greater => " is more than ",
        Comparison::AtLeast => " is at least ",
    }
}

fn function_in_words(function: Function) -> &'static str {
    match function {
        Function::Floor => "round down",
        Function::Ceil => "round up",
        Function::Round => "round to the nearest (halves up)",
        Function::RoundAway => "round to the nearest (halves away from 0)",
        Function::Trunc => "round toward 0",
        Function::Abs => "take the absolute value",
        Function::Sign => "take the sign (-1, 0 or 1)",
        Function::Not => "give 1 if that is 0, else 0",
    }
}
