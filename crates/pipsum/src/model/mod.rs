//! What a roll means, free of any dialect. The parser writes this description; the exact engine
//! and the die-by-die roller read it.
//!
//! Every node is rolled afresh, independently of all others, each time it is reached: only
//! [`ExprKind::Name`] shares a result. A fault (dividing by zero, a negative count) makes the whole
//! roll an error if it has any chance of being reached, and is harmless otherwise.
//!
//! Chains are flat, so a tree is at most about ten nodes deep for each level of brackets.

mod arithmetic;
mod ending;
mod faces;
mod pool;
mod term;

pub(crate) use arithmetic::{Comparison, Function, Operator, whole_count};
pub(crate) use faces::{FaceRun, Faces};
pub(crate) use pool::{
    Condition, Dice, End, Explode, Extent, Keep, Landing, Member, Points, Pool, Score, Selector,
    Step, Test,
};
pub(crate) use term::{OpenDie, OpenPool, Operand, PoolTerm};

use crate::error::Span;
use crate::number::Total;

/// A roll, and where it was written. Equality ignores the place and the id.
#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub(crate) id: NodeId,
    pub(crate) kind: ExprKind,
    pub(crate) span: Span,
}

/// Tells a node from every other in its formula, once [`Expr::assign_ids`] has run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(pub(crate) u32);

/// The ways to make a roll. Parameters are already replaced, and constant parts folded unless
/// folding them fails.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExprKind {
    Number(Total),
    /// Dice, or a group, with modifiers. Plain `3d6` is one too.
    Pool(Box<PoolTerm>),
    /// One or more terms, each added or subtracted. `-x` is a sum of one term.
    Sum(Vec<SumTerm>),
    /// The first total, combined from left to right with each of the others.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Apply(Function, Box<Expr>),
    /// 1 if no total is zero, else 0. Nothing after the first zero is reached.
    And(Vec<Expr>),
    /// 1 if some total is not zero, else 0. Nothing after that total is reached.
    Or(Vec<Expr>),
    /// The result of the first `(condition, result)` whose condition is not zero, else the last
    /// field. Later conditions and the other results are not reached.
    If(Vec<(Expr, Expr)>, Box<Expr>),
    /// Rolls each binding once, in order, pushing its total on the stack of names (later bindings
    /// see earlier ones); gives the body's total; then pops them.
    Let(Vec<Binding>, Box<Expr>),
    /// The total at this place in the stack of names, where the outermost is 0.
    Name(usize),
    /// Rolls `count` (see [`whole_count`]), then adds that many independent runs of `body`.
    Repeat {
        count: Box<Expr>,
        body: Box<Expr>,
    },
    /// Rolls `count` (see [`Faces::hand_size`]), then adds that many cards drawn from `deck`
    /// without replacement.
    Draw {
        count: Box<Expr>,
        deck: Faces,
    },
}

/// One term of a sum.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SumTerm {
    pub(crate) subtracted: bool,
    pub(crate) expr: Expr,
}

/// A named roll. The name is for showing only.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Binding {
    pub(crate) name: String,
    pub(crate) value: Expr,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl Expr {
    pub(crate) fn new(kind: ExprKind, span: Span) -> Self {
        Self { id: NodeId::default(), kind, span }
    }

    /// Numbers the nodes from `next` on, each before those inside it, and moves `next` past them.
    pub(crate) fn assign_ids(&mut self, next: &mut NodeId) {
        self.id = *next;
        next.0 += 1;
        let mut assign = |inner: &mut Expr| inner.assign_ids(next);
        match &mut self.kind {
            ExprKind::Number(_) | ExprKind::Name(_) => {}
            ExprKind::Pool(term) => {
                term.arguments.iter_mut().chain(&mut term.entries).for_each(assign);
            }
            ExprKind::Sum(terms) => terms.iter_mut().for_each(|term| assign(&mut term.expr)),
            ExprKind::Chain(first, rest) => {
                assign(first);
                rest.iter_mut().for_each(|(_, right)| assign(right));
            }
            ExprKind::Apply(_, inner) | ExprKind::Draw { count: inner, .. } => assign(inner),
            ExprKind::And(parts) | ExprKind::Or(parts) => parts.iter_mut().for_each(assign),
            ExprKind::If(branches, otherwise) => {
                branches.iter_mut().flat_map(|(when, then)| [when, then]).for_each(&mut assign);
                assign(otherwise);
            }
            ExprKind::Let(bindings, body) => {
                bindings.iter_mut().for_each(|binding| assign(&mut binding.value));
                assign(body);
            }
            ExprKind::Repeat { count, body } => {
                assign(count);
                assign(body);
            }
        }
    }

    /// The value, if this is a plain number.
    pub(crate) fn number(&self) -> Option<Total> {
        match self.kind {
            ExprKind::Number(value) => Some(value),
            _ => None,
        }
    }

    /// Whether the form of the roll allows no totals but 1 and 0.
    pub(crate) fn is_yes_or_no(&self) -> bool {
        match &self.kind {
            ExprKind::Number(value) => *value == 0 || *value == 1,
            ExprKind::Chain(_, rest) => matches!(rest.last(), Some((Operator::Compare(_), _))),
            ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Apply(Function::Not, _) => true,
            ExprKind::Sum(terms) => {
                matches!(&terms[..], [SumTerm { subtracted: false, expr }] if expr.is_yes_or_no())
            }
            ExprKind::If(branches, otherwise) => {
                branches.iter().all(|(_, result)| result.is_yes_or_no()) && otherwise.is_yes_or_no()
            }
            ExprKind::Let(_, body) => body.is_yes_or_no(),
            _ => false,
        }
    }

    /// The rolls directly inside this one.
    pub(crate) fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Number(_) | ExprKind::Name(_) => Vec::new(),
            ExprKind::Pool(term) => term.arguments.iter().chain(&term.entries).collect(),
            ExprKind::Sum(terms) => terms.iter().map(|term| &term.expr).collect(),
            ExprKind::Chain(first, rest) => {
                [&**first].into_iter().chain(rest.iter().map(|(_, right)| right)).collect()
            }
            ExprKind::Apply(_, inner) | ExprKind::Draw { count: inner, .. } => vec![inner],
            ExprKind::And(parts) | ExprKind::Or(parts) => parts.iter().collect(),
            ExprKind::If(branches, otherwise) => branches
                .iter()
                .flat_map(|(when, then)| [when, then])
                .chain([&**otherwise])
                .collect(),
            ExprKind::Let(bindings, body) => {
                bindings.iter().map(|binding| &binding.value).chain([&**body]).collect()
            }
            ExprKind::Repeat { count, body } => vec![count, body],
        }
    }
}
