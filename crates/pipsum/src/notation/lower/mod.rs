//! From a syntax tree to the model: settles names, parameters and the dialect, and folds constants.
//!
//! Each node is lowered in the order written, so the first fault in the text is the one reported,
//! whether it lies in the meaning or in the syntax.

mod action;
mod arithmetic;
mod call;
mod dice;
mod group;
mod logic;
mod names;
mod parts;
mod reach;
mod scoring;
mod steps;

use std::collections::HashMap;

use super::ParseOptions;
use super::dialect::Rulebook;
use super::syntax::{Place, Source, StackGuard, Syntax, SyntaxKind, SyntaxTree};
use crate::error::{Error, Result};
use crate::model::{Expr, ExprKind, Function};
use crate::number::Total;

const MOST_NOTES: usize = 8;

/// A formula's meaning, and what was learnt about its spelling.
pub(super) struct Lowered {
    pub(super) expr: Expr,
    pub(super) notes: Vec<String>,
    pub(super) rulebook: Rulebook,
}

pub(super) fn lower(
    tree: &SyntaxTree,
    rulebook: Rulebook,
    options: &ParseOptions,
) -> Result<Lowered> {
    let mut lowerer = Lowerer {
        tree,
        source: &tree.source,
        options,
        rulebook,
        stack: StackGuard::new(),
        names: HashMap::new(),
        bound: 0,
        defaults: HashMap::new(),
        poured: 0,
        unreachable: false,
        fractions: false,
        negatives: false,
        notes: Vec::new(),
    };
    let mut expr = lowerer.expr(&tree.root)?;
    tree.notes.iter().for_each(|note| lowerer.note(note.clone()));
    if lowerer.fractions && lowerer.rulebook.rules().truncates_total && !expr.is_yes_or_no() {
        expr = arithmetic::applied(Function::Trunc, expr);
    }
    Ok(Lowered { expr, notes: lowerer.notes, rulebook: lowerer.rulebook })
}

struct Lowerer<'a> {
    tree: &'a SyntaxTree<'a>,
    source: &'a Source<'a>,
    options: &'a ParseOptions,
    rulebook: Rulebook,
    stack: StackGuard,
    /// For each name in scope, its places in the stack of names, innermost last.
    names: HashMap<String, Vec<usize>>,
    /// The height of that stack.
    bound: usize,
    /// The defaults of the parameters so far; a later use need not repeat one.
    defaults: HashMap<String, Total>,
    /// How much groups have copied into their pools.
    poured: usize,
    /// Whether a constant condition rules out this part, so that its numbers need make no sense.
    unreachable: bool,
    /// Whether anything so far can be a fraction, or negative. Until then, the dialects' ways of
    /// rounding and of taking remainders make no difference.
    fractions: bool,
    negatives: bool,
    notes: Vec<String>,
}

impl Lowerer<'_> {
    /// Each case is a function of its own, kept out of line so that this frame stays small.
    fn expr(&mut self, node: &Syntax) -> Result<Expr> {
        let place = &node.place;
        if self.stack.is_full() {
            return Err(self.source.too_deep(place.clone(), "too deep"));
        }
        match &node.kind {
            SyntaxKind::Number => self.number(place),
            SyntaxKind::Parameter => self.parameter(place),
            SyntaxKind::Name => self.name(place),
            SyntaxKind::Call(arguments) => self.call(place, arguments),
            SyntaxKind::Draw(parts) => self.draw(place, &parts.0, &parts.1),
            SyntaxKind::Brackets(inner) => self.expr(inner),
            SyntaxKind::Inline(inner) => self.inline_roll(place, inner),
            SyntaxKind::Dice(dice) => self.dice(place, dice),
            SyntaxKind::Group(entries, modifiers) => self.group(place, entries, modifiers),
            SyntaxKind::Sum(terms) => self.sum(place, terms),
            SyntaxKind::Product(first, rest) => self.product(first, rest),
            SyntaxKind::Negative(inner) => self.negative(place, inner),
            SyntaxKind::Power(base, exponent) => self.power(base, exponent),
            SyntaxKind::Compare { left, comparison, right, of_total } => {
                self.compare(place, left, *comparison, right, *of_total)
            }
            SyntaxKind::Not(times, inner) => self.negated(*times, inner),
            SyntaxKind::And(parts) => self.joined(parts, true),
            SyntaxKind::Or(parts) => self.joined(parts, false),
            SyntaxKind::If(branches, otherwise) => self.choice(place, branches, otherwise),
            SyntaxKind::Let(bindings, body) => self.naming(place, bindings, body),
            SyntaxKind::Broken(before) => Err(self.first_fault(before.as_deref())),
        }
    }

    fn exprs(&mut self, nodes: &[Syntax]) -> Result<Vec<Expr>> {
        let mut exprs = Vec::with_capacity(nodes.len());
        for node in nodes {
            exprs.push(self.expr(node)?);
        }
        Ok(exprs)
    }

    #[cold]
    fn first_fault(&mut self, before: Option<&Syntax>) -> Error {
        let earlier = before.and_then(|before| self.expr(before).err());
        earlier.or_else(|| self.tree.fault.clone()).expect("a broken tree has a fault")
    }

    fn at(&self, place: &Place, kind: ExprKind) -> Expr {
        Expr::new(kind, self.source.span(place.clone()))
    }

    fn note(&mut self, note: String) {
        if self.notes.len() < MOST_NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
