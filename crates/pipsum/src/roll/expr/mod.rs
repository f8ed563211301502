//! What a roll means, free of any dialect. The parser writes this description; the exact engine
//! and the die-by-die roller read it.
//!
//! Every node is rolled afresh, independently of all others, each time it is reached: only
//! [`Kind::Name`] shares a result. A fault (dividing by zero, a negative count) makes the whole
//! roll an error if it has any chance of being reached, and is harmless otherwise.
//!
//! Chains are flat, so a tree is at most about ten nodes deep for each level of brackets.

mod arithmetic;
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

use crate::number::Total;

/// Bytes of the text as the user gave it.
pub(crate) type Span = std::ops::Range<usize>;

/// A roll, and where it was written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expr {
    pub(crate) kind: Kind,
    pub(crate) span: Span,
}

/// The ways to make a roll. Parameters are already replaced, and constant parts folded unless
/// folding them fails.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Number(Total),
    /// Dice, or a group, with modifiers. Plain `3d6` is one too.
    Pool(Box<PoolTerm>),
    /// One or more terms, each added or subtracted. `-x` is a sum of one term.
    Sum(Vec<Term>),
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
    Repeat { count: Box<Expr>, body: Box<Expr> },
    /// Rolls `count` (see [`Faces::hand_size`]), then adds that many cards drawn from `deck`
    /// without replacement.
    Draw { count: Box<Expr>, deck: Faces },
}

/// One term of a sum.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Term {
    pub(crate) subtracted: bool,
    pub(crate) expr: Expr,
}

/// A named roll. The name is for showing only.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Binding {
    pub(crate) name: String,
    pub(crate) value: Expr,
}
