//! Calls, text, records, pools and choices in words. A call is read by its name.

use std::fmt::{self, Write};

use super::{Words, comparison_in_words};
use crate::model::{Choice, Each, End, Expr, ExprKind, GroupEntry, Loop, PoolFunction};
use crate::number::Total;

impl<'a> Words<'a> {
    /// A roll as a thing, for the kinds that have words of their own.
    pub(super) fn thing(&mut self, expr: &'a Expr) -> fmt::Result {
        self.descend()?;
        let program = self.program;
        match &expr.kind {
            ExprKind::Text(text) => write!(self, "\"{}\"", program.texts[*text as usize])?,
            ExprKind::Record(fields) => {
                self.listed(["(", ")"], fields, |words, (field, value)| {
                    write!(words, "{}: ", program.fields[*field as usize])?;
                    words.operand(value)
                })?
            }
            ExprKind::Field(record, field) => {
                write!(self, "the {} of ", program.fields[*field as usize])?;
                self.operand(record)?;
            }
            ExprKind::Call(def, arguments) => {
                self.write_str(&program.defs[*def].name)?;
                if !arguments.is_empty() {
                    self.listed(["(", ")"], arguments, Self::operand)?;
                }
            }
            ExprKind::Group(entries) => self.listed(["{", "}"], entries, Self::entry)?,
            ExprKind::Read(function, arguments) => self.pool_function(*function, arguments)?,
            _ => self.bracketed(expr)?,
        }
        self.depth -= 1;
        Ok(())
    }

    pub(super) fn listed<T>(
        &mut self,
        [opener, closer]: [&str; 2],
        items: &'a [T],
        say: impl Fn(&mut Self, &'a T) -> fmt::Result,
    ) -> fmt::Result {
        self.write_str(opener)?;
        for (index, item) in items.iter().enumerate() {
            self.write_str(if index > 0 { ", " } else { "" })?;
            say(self, item)?;
        }
        self.write_str(closer)
    }

    fn entry(&mut self, GroupEntry { first, last, copies }: &'a GroupEntry) -> fmt::Result {
        if let Some(copies) = copies {
            self.operand(copies)?;
            self.write_str(if last.is_some() { " each of " } else { " of " })?;
        }
        self.operand(first)?;
        last.iter().try_for_each(|last| self.after(" to ", last))
    }

    /// Words, and then a thing. One that ends in a thing of its own is put in brackets.
    fn after(&mut self, words: &str, expr: &'a Expr) -> fmt::Result {
        let is_open = matches!(expr.kind, ExprKind::Read(..));
        write!(self, "{words}{}", if is_open { "(" } else { "" })?;
        self.operand(expr)?;
        self.write_str(if is_open { ")" } else { "" })
    }

    fn pool_function(&mut self, function: PoolFunction, arguments: &'a [Expr]) -> fmt::Result {
        let (before, between) = match function {
            PoolFunction::Count => ("the number of items in ", ""),
            PoolFunction::CountIf(comparison) => {
                self.after("the number of items for which ", &arguments[0])?;
                return self.after(comparison_in_words(comparison), &arguments[1]);
            }
            PoolFunction::Extreme(end) => {
                self.write_str(if end == End::High { "the highest" } else { "the lowest" })?;
                if arguments[1].number().is_none_or(|count| count != 1) {
                    self.after(" ", &arguments[1])?;
                }
                return self.after(" of ", &arguments[0]);
            }
            PoolFunction::Nth => {
                self.after("item ", &arguments[1])?;
                return self.after(" from the top of ", &arguments[0]);
            }
            PoolFunction::Peak(End::High) => ("the highest of ", ""),
            PoolFunction::Peak(End::Low) => ("the lowest of ", ""),
            PoolFunction::Same => ("whether ", " has the same items as "),
            PoolFunction::Unique => ("one of each face in ", ""),
            PoolFunction::Sets => ("the sizes of the sets in ", ""),
            PoolFunction::Straight => ("the length of the longest run in ", ""),
            PoolFunction::Without => ("what is left of ", " without "),
            PoolFunction::Common => ("the items common to ", " and "),
            PoolFunction::Beats => ("the number of pairs in which ", " beats "),
        };
        [before, between]
            .into_iter()
            .zip(arguments)
            .try_for_each(|(words, argument)| self.after(words, argument))
    }

    pub(super) fn pick(
        &mut self,
        count: &'a Expr,
        source: &'a Expr,
        puts_back: bool,
    ) -> fmt::Result {
        let [verb, between, end] = match (puts_back, count.number()) {
            (false, _) => ["draw ", " from ", " without putting any back"],
            (true, Some(Total::ONE)) => ["roll ", " die with the faces ", ""],
            (true, _) => ["roll ", " dice with the faces ", ""],
        };
        self.after(verb, count)?;
        self.after(between, source)?;
        self.write_str(end)
    }

    fn over(&mut self, over: &'a Loop) -> fmt::Result {
        let each = if over.subsets { "each subset" } else { "each" };
        self.after(
            &format!("for {each} {} {} ", over.name, if over.subsets { "of" } else { "in" }),
            &over.source,
        )?;
        self.names.push(&over.name);
        Ok(())
    }

    pub(super) fn each(&mut self, each: &'a Each) -> fmt::Result {
        self.over(&each.over)?;
        let (test, item) = tested(&each.item);
        if let Some(test) = test {
            self.write_str(" where ")?;
            self.condition(test)?;
        }
        self.write_str(if each.joins { " and " } else { ": " })?;
        self.clause(item)?;
        self.names.pop();
        self.after_steps = true;
        Ok(())
    }

    /// What stands inside a `given`.
    pub(super) fn given(&mut self, inner: &'a Expr) -> fmt::Result {
        let ExprKind::Let(bindings, body) = &inner.kind else { return self.steps(inner) };
        self.bindings(bindings)?;
        let (test, result) = tested(body);
        if let Some(test) = test {
            self.write_str("start again unless ")?;
            self.condition(test)?;
            self.write_str("; ")?;
        }
        self.steps(result)?;
        self.names.truncate(self.names.len() - bindings.len());
        Ok(())
    }

    pub(super) fn choice(&mut self, choice: &'a Choice) -> fmt::Result {
        let end = if choice.end == End::High { "highest" } else { "lowest" };
        write!(self, "take the option with the {end} mean")?;
        for (index, over) in choice.loops.iter().enumerate() {
            self.write_str(if index > 0 { " and " } else { ", " })?;
            self.over(over)?;
        }
        if let Some(test) = &choice.test {
            self.write_str(" where ")?;
            self.condition(test)?;
        }
        for (index, option) in choice.options.iter().enumerate() {
            self.after(if index > 0 { " or " } else { ": " }, option)?;
        }
        self.names.truncate(self.names.len() - choice.loops.len());
        self.after_steps = true;
        Ok(())
    }
}

/// The test that a run must pass, if there is one, and its result.
fn tested(expr: &Expr) -> (Option<&Expr>, &Expr) {
    match &expr.kind {
        ExprKind::If(branches, otherwise) if matches!(otherwise.kind, ExprKind::Reject) => {
            (Some(&branches[0].0), &branches[0].1)
        }
        _ => (None, expr),
    }
}
