//! From a syntax tree to the model: settles names, parameters and the dialect, and folds constants.
//!
//! Each node is lowered in the order written, so the first fault in the text is the one reported,
//! whether it lies in the meaning or in the syntax.

mod action;
mod advantage;
mod arithmetic;
mod call;
mod chance;
mod choices;
mod collections;
mod count;
mod data;
mod defs;
mod dice;
mod faces;
mod figures;
mod group;
mod index;
mod links;
mod lists;
mod logic;
mod names;
mod parameter;
mod parts;
mod pools;
mod quirks;
mod reach;
mod scoring;
mod stepping;
mod steps;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::dialect::Rulebook;
use super::file::{self, DefHeads, ShiftedFile};
use super::misread::Sightings;
use super::room::ReadingRoom;
use super::syntax::{Place, Source, StackGuard, Syntax, SyntaxKind, SyntaxTree};
use super::{MOST_NOTES, ParseOptions};
use crate::error::{Error, Result};
use crate::model::{Comparison, Expr, ExprKind, Function, Program, Type};
use links::Links;
use names::BoundName;
use parameter::Substitutions;
pub(super) use reach::FaceBounds;

/// A formula's meaning, and what was learnt about its spelling.
pub(super) struct Lowered {
    pub(super) program: Program,
    pub(super) seen: Sightings,
    pub(super) notes: Vec<String>,
    pub(super) rulebook: Rulebook,
}

/// What a tree is lowered with.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub(super) file: ShiftedFile<'a>,
    pub(super) options: &'a ParseOptions,
    pub(super) room: &'a RefCell<ReadingRoom>,
}

pub(super) fn lower(
    tree: &SyntaxTree,
    rulebook: Rulebook,
    around: Surroundings,
) -> Result<Lowered> {
    let (links, mut own_defs) = (RefCell::default(), DefHeads::new());
    if let Some(fault) = file::add_heads(&mut own_defs, tree, None).into_iter().next() {
        return Err(fault);
    }
    let mut lowerer = Lowerer::new(tree, rulebook, around, &links);
    lowerer.own_defs = Some(&own_defs);
    let mut expr = lowerer.whole()?;
    let mut defs = lowerer.reached_defs()?;
    lowerer.check_other_defs()?;
    let mut links = links.take();
    links.check_fields(tree, around)?;
    let seen = std::mem::take(&mut links.seen);
    let bodies = defs.iter_mut().map(|def| &mut def.body);
    let (texts, fields) = links.in_written_order(&around.file, bodies.chain([&mut expr]));
    let mut program = Program::new(expr, defs, texts, fields);
    if lowerer.fractions && lowerer.rulebook.rules().truncates_total {
        program = truncated(program);
    }
    Ok(Lowered { program, seen, notes: lowerer.notes, rulebook: lowerer.rulebook })
}

/// Rounds each whole roll towards 0: that of the line, unless it is a figure, and those in its figures.
fn truncated(program: Program) -> Program {
    let is_number = |expr: &Expr| {
        let total = program.types.of(expr).total();
        total.is_numeric() && !total.is_yes_or_no()
    };
    let nodes = program.roots().flat_map(Expr::descendants);
    let figures: Vec<_> = nodes.filter(|it| matches!(it.kind, ExprKind::Figure(..))).collect();
    // Around a def, the lowerer only knew that it knew nothing.
    let has_fractions = program.roots().any(arithmetic::has_fractions);
    let rounds_line = match figures.is_empty() {
        true => has_fractions || program.defs.is_empty(),
        false => program.types.of(&program.main).can_be(Type::ROLLS),
    } && is_number(&program.main);
    let rolls = figures.iter().flat_map(|figure| figure.children());
    let rounded: HashSet<_> =
        rolls.filter(|it| has_fractions && is_number(it)).map(|it| it.id).collect();
    let Program { mut main, mut defs, texts, fields, .. } = program;
    for root in defs.iter_mut().map(|def| &mut def.body).chain([&mut main]) {
        root.visit_mut(|expr| {
            let ExprKind::Figure(_, rolls) = &mut expr.kind else { return };
            for roll in rolls.iter_mut().filter(|roll| rounded.contains(&roll.id)) {
                *roll = arithmetic::applied(Function::Trunc, roll.clone());
            }
        });
    }
    let main = if rounds_line { arithmetic::applied(Function::Trunc, main) } else { main };
    Program::new(main, defs, texts, fields)
}

/// The first fault of each def in an item of a file, whatever the values of the parameters.
pub(super) fn faults_of_defs(tree: &SyntaxTree, around: Surroundings, most: usize) -> Vec<Error> {
    let links = RefCell::default();
    let mut lowerer = Lowerer::new(tree, tree.rulebook, around, &links);
    let faults = tree.defs.iter().filter_map(|def| {
        let checked = lowerer.check_def(def);
        if around.options.expects_data {
            return checked.err();
        }
        checked.and(links.borrow_mut().check_fields(tree, around)).err()
    });
    faults.take(most).collect()
}

struct Lowerer<'a> {
    tree: &'a SyntaxTree<'a>,
    source: &'a Source<'a>,
    options: &'a ParseOptions,
    room: &'a RefCell<ReadingRoom>,
    file: ShiftedFile<'a>,
    /// The defs that the formula starts with, if they can be seen from here.
    own_defs: Option<&'a DefHeads>,
    links: &'a RefCell<Links>,
    in_def: bool,
    /// Whether this is in a test that `count` applies to each item.
    tests_items: bool,
    rulebook: Rulebook,
    stack: StackGuard,
    /// For each name in scope, its places in the stack of names, innermost last.
    names: HashMap<String, Vec<BoundName>>,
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
        Surroundings { file, options, room }: Surroundings<'a>,
        links: &'a RefCell<Links>,
    ) -> Self {
        Self {
            tree,
            source: &tree.source,
            options,
            room,
            file,
            own_defs: None,
            links,
            in_def: false,
            tests_items: false,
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

    /// Works on a def or a parameter's value, which sees none of the names here.
    fn within<T>(&mut self, tree: &SyntaxTree, work: impl FnOnce(&mut Lowerer) -> T) -> T {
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
        let done = work(&mut inner);
        (self.rulebook, self.substitutions, self.notes) =
            (inner.rulebook, inner.substitutions, inner.notes);
        (self.poured, self.fractions, self.negatives) =
            (inner.poured, inner.fractions, inner.negatives);
        done
    }

    /// Each case is a function of its own, kept out of line so that this frame stays small.
    fn expr(&mut self, node: &Syntax) -> Result<Expr> {
        let place = &node.place;
        if self.stack.is_full() {
            return Err(self.source.too_deep(place.clone(), "too deep"));
        }
        self.check_index_of_pool(node);
        match &node.kind {
            SyntaxKind::Number => self.number(place),
            SyntaxKind::Parameter(usage) => self.parameter(place, *usage),
            SyntaxKind::Name => self.name(place),
            SyntaxKind::Call(arguments) => self.call(place, arguments),
            SyntaxKind::Labelled(_) | SyntaxKind::By(_) => Err(self.out_of_place(node)),
            SyntaxKind::Draw(parts) => self.draw(place, parts),
            SyntaxKind::Text => self.text(place),
            SyntaxKind::Record(fields) => self.record(place, fields),
            SyntaxKind::Field(record, name) => self.field(place, record, name),
            SyntaxKind::List(entries) => self.list(place, entries),
            SyntaxKind::Each(each) => self.each(place, each, false),
            SyntaxKind::Ordered(inner) => self.ordered(place, inner),
            SyntaxKind::Index(index) => self.indexed(place, index),
            SyntaxKind::In(item, pool) => self.among(place, item, pool),
            SyntaxKind::Given(formula, condition) => self.given(place, formula, condition),
            SyntaxKind::Brackets(inner) => self.expr(inner),
            SyntaxKind::Inline(inner) => self.inline_roll(place, inner),
            SyntaxKind::Dice(dice) => self.dice(place, dice),
            SyntaxKind::Group(entries, modifiers) => self.group(place, entries, modifiers),
            SyntaxKind::Sum(terms) => self.sum(place, terms),
            SyntaxKind::Product(first, rest) => self.product(place, first, rest),
            SyntaxKind::Negative(inner) => self.negative(place, inner),
            SyntaxKind::Power(base, exponent) => self.power(place, base, exponent),
            SyntaxKind::Compare { left, comparison, right, of_total } => {
                self.compare(place, left, *comparison, right, *of_total)
            }
            SyntaxKind::Not(times, inner) => self.negated(place, *times, inner),
            SyntaxKind::And(parts) => self.joined(place, parts, true),
            SyntaxKind::Or(parts) => self.joined(place, parts, false),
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
        earlier.unwrap_or_else(|| self.syntax_fault())
    }

    fn syntax_fault(&self) -> Error {
        self.tree.fault.clone().expect("a broken tree has a fault")
    }

    fn at(&self, place: &Place, kind: ExprKind) -> Expr {
        Expr::new(kind, self.source.span(place.clone()))
    }

    /// Keeps the error for a misreading until all else has been read.
    fn doubt(&self, error: Error) {
        self.links.borrow_mut().seen.doubt.get_or_insert(error);
    }

    /// Says that each die is compared so with this value.
    fn tested_by(&self, comparison: Comparison, value: &Expr) {
        if matches!(comparison, Comparison::Equal | Comparison::NotEqual)
            && value.number().is_none()
        {
            self.links.borrow_mut().seen.sought.insert(value.span.clone());
        }
    }

    /// Says that the pool at `place` has this many items.
    fn sized_by(&self, place: &Place, count: Option<&Syntax>) {
        if count.is_some_and(|count| !matches!(count.kind, SyntaxKind::Number)) {
            self.links.borrow_mut().seen.open_sizes.insert(self.source.span(place.clone()));
        }
    }

    fn note(&mut self, note: String) {
        if self.notes.len() < MOST_NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
