//! Says dice notation in words. The words come from the description that is computed, not from
//! the text, so they cannot disagree with the odds. The rules of a game are clearer as written.

mod pool;

use std::fmt::{self, Write};

use crate::model::{Comparison, End, Expr, ExprKind, Function, Operator, PoolFunction, SumTerm};

/// A reading stops after about this many bytes.
const LONGEST: usize = 600;
/// A reading also stops this deep, which only a start of brackets alone would reach.
const DEEPEST: usize = 64;

/// `None` unless the roll is dice notation.
pub(super) fn in_words(expr: &Expr) -> Option<String> {
    let mut words = Words::default();
    if words.steps(expr).is_err() {
        words.text.truncate(words.text.trim_end_matches([' ', ',', ';', '+', '-', '(']).len());
        words.text.push_str(" … (and so on)");
    }
    (!words.is_game).then(|| words.text.trim_start().into())
}

/// The start of a formula, on one line, to stand for words that it does not have.
pub(super) fn as_written(text: &str) -> String {
    let (start, rest) = text.split_at(text.floor_char_boundary(LONGEST));
    start.split_whitespace().collect::<Vec<_>>().join(" ")
        + if rest.is_empty() { "" } else { "…" }
}

/// Writing fails once the reading is long enough, or meets something that is not dice notation.
#[derive(Default)]
struct Words {
    text: String,
    depth: usize,
    /// Whether a pool's steps came last, so that the next operation needs a "then".
    after_steps: bool,
    is_game: bool,
}

impl Write for Words {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        if self.text.len() + piece.len() > LONGEST {
            return Err(fmt::Error);
        }
        self.text.push_str(piece);
        Ok(())
    }
}

impl Words {
    fn descend(&mut self) -> fmt::Result {
        self.depth += 1;
        if self.depth > DEEPEST {
            self.write_str("work out the innermost brackets")?;
            return Err(fmt::Error);
        }
        Ok(())
    }

    /// A roll as instructions: "roll 2d6, add 3".
    fn steps(&mut self, expr: &Expr) -> fmt::Result {
        self.descend()?;
        self.after_steps = false;
        match &expr.kind {
            ExprKind::Number(value) => write!(self, "take {}", value.decimal())?,
            ExprKind::Pool(term) => self.pool(term)?,
            ExprKind::Sum(terms) => self.sum(terms)?,
            ExprKind::Chain(first, rest) => {
                self.steps(first)?;
                rest.iter().try_for_each(|(operator, right)| self.operation(*operator, right))?;
            }
            ExprKind::Apply(function, argument) => {
                self.steps(argument)?;
                self.next_step(function_in_words(*function))?;
            }
            ExprKind::Repeat { count, body } => {
                self.write_str("add up ")?;
                self.operand(count)?;
                self.write_str(" separate runs of ")?;
                self.operand(body)?;
            }
            ExprKind::Read(PoolFunction::Peak(end), pool) => {
                let end = if *end == End::High { "highest" } else { "lowest" };
                write!(self, "take the {end} of ")?;
                self.operand(&pool[0])?;
            }
            ExprKind::Group(entries)
                if entries.iter().all(|it| it.last.is_none() && it.copies.is_none()) =>
            {
                self.write_str("take {")?;
                for (index, entry) in entries.iter().enumerate() {
                    self.write_str(if index > 0 { ", " } else { "" })?;
                    self.operand(&entry.first)?;
                }
                self.write_char('}')?;
            }
            _ => {
                self.is_game = true;
                return Err(fmt::Error);
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn bracketed(&mut self, expr: &Expr) -> fmt::Result {
        self.write_char('(')?;
        self.steps(expr)?;
        self.after_steps = false;
        self.write_char(')')
    }

    fn next_step(&mut self, words: &str) -> fmt::Result {
        let then = if std::mem::take(&mut self.after_steps) { "then " } else { "" };
        write!(self, ", {then}{words}")
    }

    fn sum(&mut self, terms: &[SumTerm]) -> fmt::Result {
        self.steps(&terms[0].expr)?;
        if terms[0].subtracted {
            self.next_step("change the sign")?;
        }
        terms[1..].iter().try_for_each(|term| {
            self.next_step(if term.subtracted { "subtract " } else { "add " })?;
            self.operand(&term.expr)
        })
    }

    fn operation(&mut self, operator: Operator, right: &Expr) -> fmt::Result {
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
    fn operand(&mut self, expr: &Expr) -> fmt::Result {
        match &expr.kind {
            ExprKind::Number(value) => self.write_str(&value.decimal()),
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
            _ => self.bracketed(expr),
        }
    }
}

/// Whether a roll needs no words: a number or plain dice.
fn is_simple(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Pool(term) => pool::is_plain(term),
        kind => matches!(kind, ExprKind::Number(_)),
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
