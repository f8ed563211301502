//! From a syntax tree to the model: settles names, parameters and the dialect, and folds constants.
//!
//! Each node is lowered in the order written, so the first fault in the text is the one reported,
//! whether it lies in the meaning or in the syntax.

mod action;
mod advantage;
mod arithmetic;
mod call;
mod count;
mod dice;
mod group;
mod logic;
mod names;
mod parameter;
mod parts;
mod quirks;
mod reach;
mod scoring;
mod steps;

use std::cell::RefCell;
use std::collections::HashMap;

use super::dialect::Rulebook;
use super::room::ReadingRoom;
use super::syntax::{Place, Source, StackGuard, Syntax, SyntaxKind, SyntaxTree};
use super::{MOST_NOTES, ParseOptions};
use crate::error::{Error, Result};
use crate::model::{Expr, ExprKind, Function};
use parameter::Substitutions;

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
    room: &RefCell<ReadingRoom>,
) -> Result<Lowered> {
    let mut lowerer = Lowerer::new(tree, rulebook, options, room);
    let mut expr = lowerer.whole()?;
    if lowerer.fractions && lowerer.rulebook.rules().truncates_total && !expr.is_yes_or_no() {
        expr = arithmetic::applied(Function::Trunc, expr);
    }
    Ok(Lowered { expr, notes: lowerer.notes, rulebook: lowerer.rulebook })
}

struct Lowerer<'a> {
    tree: &'a SyntaxTree<'a>,
    source: &'a Source<'a>,
    options: &'a ParseOptions,
    room: &'a RefCell<ReadingRoom>,
    rulebook: Rulebook,
    stack: StackGuard,
    /// For each name in scope, its places in the stack of names, innermost last.
    names: HashMap<String, Vec<usize>>,
    /// The height of that stack.
    bound: usize,
    substitutions: Substitutions,
    /// The start of the dice that `adv` or `dis` applies to.
    advantaged: Option<usize>,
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

impl<'a> Lowerer<'a> {
    fn new(
        tree: &'a SyntaxTree,
        rulebook: Rulebook,
        options: &'a ParseOptions,
        room: &'a RefCell<ReadingRoom>,
    ) -> Self {
        Self {
            tree,
            source: &tree.source,
            options,
            room,
            rulebook,
            stack: StackGuard::new(),
            names: HashMap::new(),
            bound: 0,
            substitutions: Substitutions::default(),
            advantaged: None,
            poured: 0,
            unreachable: false,
            fractions: false,
            negatives: false,
            notes: Vec::new(),
        }
    }

    fn whole(&mut self) -> Result<Expr> {
        let tree = self.tree;
        self.place_advantage();
        let expr = self.expr(&tree.root)?;
        tree.notes.iter().for_each(|note| self.note(note.clone()));
        Ok(expr)
    }

    /// Lowers a tree that stands inside this one, but sees none of its names.
    fn inner_tree(&mut self, tree: &SyntaxTree) -> Result<Expr> {
        let mut inner = Lowerer {
            tree,
            source: &tree.source,
            rulebook: tree.rulebook,
            names: HashMap::new(),
            substitutions: std::mem::take(&mut self.substitutions),
            advantaged: None,
            notes: std::mem::take(&mut self.notes),
            ..*self
        };
        let expr = inner.whole();
        (self.rulebook, self.substitutions, self.notes) =
            (inner.rulebook, inner.substitutions, inner.notes);
        (self.poured, self.fractions, self.negatives) =
            (inner.poured, inner.fractions, inner.negatives);
        expr
    }

    /// Each case is a function of its own, kept out of line so that this frame stays small.
    fn expr(&mut self, node: &Syntax) -> Result<Expr> {
        let place = &node.place;
        if self.stack.is_full() {
            return Err(self.source.too_deep(place.clone(), "too deep"));
        }
        match &node.kind {
            SyntaxKind::Number => self.number(place),
            SyntaxKind::Parameter(usage) => self.parameter(place, *usage),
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
