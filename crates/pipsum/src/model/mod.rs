//! What a roll means, free of any dialect. The parser writes this description; the exact engine
//! and the die-by-die roller read it.
//!
//! Every node is rolled afresh, independently of all others, each time it is reached: only
//! [`ExprKind::Name`] shares a result. A fault (dividing by zero, a negative count) makes the whole
//! roll an error if it has any chance of being reached, and is harmless otherwise.
//!
//! A node comes to a [`Datum`]. Dice that end in no score, groups, draws, and sums of two or more
//! added pools are pools. `if`, `let`, `given` and calls hand a pool on as it is, the pool functions
//! read it, and everything else takes its total.
//!
//! Chains are flat, so a tree is at most about ten nodes deep for each level of brackets.

mod arithmetic;
mod children;
mod datum;
mod ending;
mod faces;
mod flow;
mod items;
mod lists;
mod part;
mod pool;
mod program;
mod projection;
mod reads;
mod recursion;
mod renumbering;
mod shares;
mod term;
mod types;

pub(crate) use arithmetic::{Comparison, Function, Operator, odds, whole_count};
pub(crate) use datum::{Datum, FieldId, TextId};
pub(crate) use faces::{FaceRun, Faces, hand_size};
pub(crate) use flow::{Bound, Flow};
pub(crate) use items::{Items, whole_range};
pub(crate) use lists::{ListFunction, check_list_depth, list_length};
pub(crate) use pool::{
    Condition, Dice, End, Explode, Extent, Keep, Landing, Member, Points, Pool, Score, Selector,
    Step, Test,
};
pub(crate) use program::{Def, DefParameter, Program};
pub(crate) use reads::Reads;
pub(crate) use recursion::Recursion;
pub(crate) use renumbering::Renumbering;
pub(crate) use shares::Shares;
pub(crate) use term::{OpenDie, OpenPool, Operand, PoolTerm};
pub(crate) use types::{Type, Types};

use std::sync::Arc;

use crate::error::{Error, Span};
use crate::number::Total;

/// A roll, and where it was written. Equality ignores the place and the id.
#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub(crate) id: NodeId,
    pub(crate) kind: ExprKind,
    pub(crate) span: Span,
}

/// Tells a node from every other in its [`Program`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(pub(crate) u32);

/// The ways to make a roll. Parameters are already replaced, and constant parts folded unless
/// folding them fails.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExprKind {
    Number(Total),
    /// Dice of fixed whole numbers, or a group, with modifiers. Plain `3d6` is one too.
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
    /// Rolls each binding once, in order, pushing its result on the stack of names (later bindings
    /// see earlier ones); gives the body's result; then pops them.
    Let(Vec<Binding>, Box<Expr>),
    /// What stands at this place in the stack of names, where the outermost is 0. A `dice`
    /// parameter is rolled here.
    Name(usize),
    /// Rolls `count` (see [`whole_count`]), then adds that many independent runs of `body`.
    Repeat {
        count: Box<Expr>,
        body: Box<Expr>,
    },
    Text(TextId),
    /// Rolls each field, in the order written.
    Record(Vec<(FieldId, Expr)>),
    /// See [`Datum::field`].
    Field(Box<Expr>, FieldId),
    /// Rolls each argument that is not deferred, in order, then the body of this def.
    Call(usize, Vec<Expr>),
    /// A group without modifiers: a pool of totals.
    Group(Vec<GroupEntry>),
    /// Rolls `count`, then the pool `source`, and picks that many of its items at random. Dice put
    /// each back, and a draw (see [`hand_size`]) does not.
    Pick {
        count: Box<Expr>,
        source: Box<Expr>,
        puts_back: bool,
    },
    /// Rolls the arguments in order.
    Read(PoolFunction, Vec<Expr>),
    Each(Box<Each>),
    /// Rolls what is inside until it does not come to [`Reject`](Self::Reject).
    Given(Box<Expr>),
    /// The end of a run that failed the condition of a `given` or the test of a `for`. Only `let` and
    /// `if` stand between it and that node.
    Reject,
    Choose(Box<Choice>),
    /// 1 with the chance that is inside (see [`odds`]), else 0.
    Chance(Box<Expr>),
    /// Rolls the arguments in order.
    List(ListFunction, Vec<Expr>),
    /// A state, by its share of all the steps in the long run. It has no pools.
    Steady(Box<Steps>),
    /// The state after a step for each face that the pools show, from the highest.
    Scan(Box<Steps>),
    /// The total of one of the options, picked at random. Only composing makes it.
    OneOf(Arc<Shares>, Vec<Expr>),
    /// A [`Datum::List`] of these, each as a pool or else as its total. Only compiling makes it.
    Tuple(Vec<(bool, Expr)>),
    /// A number that is known of these rolls before any is rolled. `ask` puts its value in its place
    /// before a program is solved or played.
    Figure(Measure, Vec<Expr>),
}

/// What a figure says of its rolls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    Prob,
    Mean,
    Variance,
    /// Half the sum of the differences between the chances of two rolls.
    Distance,
    /// Of no roll: the value of this one of the parameters that a search leaves open.
    Parameter(usize),
}

impl Measure {
    pub(crate) fn unsettled() -> Error {
        Error::input("a figure cannot be used in this question")
            .with_help("ask for the figure on a line of its own, and write its value here")
    }
}

/// `first`, `first..last`, and either with `:copies`. The copies are rolled first. Then `first` is
/// rolled for each copy, or else the ends of the range once.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GroupEntry {
    pub(crate) first: Expr,
    pub(crate) last: Option<Expr>,
    pub(crate) copies: Option<Expr>,
}

/// The functions of pools. [`Items`] defines them. They take a list for the pool of its items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PoolFunction {
    Count,
    /// The items of the first argument that compare so with the total of the second; if only the
    /// second is a pool, its items with which the first compares so.
    CountIf(Comparison),
    /// `highest` or `lowest`, of a pool and a count.
    Extreme(End),
    /// `max` or `min` of one argument: the item at that end of a pool, or 0 if it is empty. What is
    /// no pool is its own peak.
    Peak(End),
    /// Of a pool and a place; 0 if there is no item there.
    Nth,
    Unique,
    Sets,
    Straight,
    Without,
    Common,
    Beats,
    /// 1 if two pools hold the same items, else 0.
    Same,
    /// Of a total and a pool: 1 if some item equals it, else 0.
    Among,
}

/// `{item for name in source}`: rolls `item` once for each item of the source, which is pushed on
/// the stack of names.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Each {
    pub(crate) over: Loop,
    pub(crate) item: Expr,
    /// Whether `item` is the pool of a further `for`, whose items all join the result.
    pub(crate) joins: bool,
    /// Whether the result is a list. The items of a pool are then taken from the lowest.
    pub(crate) in_order: bool,
}

/// `for name in source`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Loop {
    pub(crate) name: String,
    pub(crate) source: Expr,
    /// Only in a choice: `for name in subsets(source)`.
    pub(crate) subsets: bool,
}

/// A def that takes one state to the next.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Steps {
    pub(crate) start: Expr,
    pub(crate) pools: Vec<Expr>,
    /// The call of that def, with the names that are pushed for it: the state, and in a scan the
    /// face and how often each pool shows it.
    pub(crate) step: Expr,
}

impl Steps {
    pub(crate) fn def(&self) -> usize {
        let ExprKind::Call(def, _) = self.step.kind else { unreachable!("a step is a call") };
        def
    }

    /// How many names are pushed for a child of the node.
    fn names_for(&self, child: usize) -> usize {
        if child > self.pools.len() { self.step.children().len() } else { 0 }
    }
}

/// `best` or `least`: the total of the option whose mean lies furthest towards `end`.
///
/// With loops there is one option for each way to pick a different item, or subset, of each source,
/// in rising order with the last loop fastest, if it passes the test. Sources and test are not
/// left to chance. Options are numbered from 0, those that fail the test left out.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Choice {
    pub(crate) end: End,
    pub(crate) loops: Vec<Loop>,
    pub(crate) test: Option<Expr>,
    /// Just one if there are loops.
    pub(crate) options: Vec<Expr>,
    /// One for each of those.
    pub(crate) labels: Vec<Option<String>>,
    /// The options are then records, and the mean is that of this field.
    pub(crate) by: Option<FieldId>,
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

    /// The value, if this is a plain number.
    pub(crate) fn number(&self) -> Option<Total> {
        match self.kind {
            ExprKind::Number(value) => Some(value),
            _ => None,
        }
    }
}
