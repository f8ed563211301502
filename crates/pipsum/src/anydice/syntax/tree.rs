//! The syntax tree. Runs of operators and of `else if` are lists, so that a tree is only as deep
//! as its brackets, which the parser limits.

use crate::error::Span;
use crate::model::Comparison;

pub(crate) type Statements<'a> = Vec<Statement<'a>>;

pub(crate) enum Statement<'a> {
    Assign(&'a str, Expression<'a>),
    If { branches: Vec<(Expression<'a>, Statements<'a>)>, otherwise: Statements<'a> },
    Loop { variable: &'a str, over: Expression<'a>, body: Statements<'a> },
    Output { value: Expression<'a>, label: Option<Text<'a>> },
    Set { key: Text<'a>, value: SettingValue<'a> },
    Define(Definition<'a>),
    Result(Expression<'a>),
}

/// A string without its quotes.
pub(crate) struct Text<'a> {
    pub(crate) text: &'a str,
    pub(crate) span: Span,
}

/// What follows `set "key" to`.
pub(crate) enum SettingValue<'a> {
    Text(Text<'a>),
    Value(Expression<'a>),
}

pub(crate) struct Definition<'a> {
    /// The words, with `?` in the place of each parameter.
    pub(crate) name: String,
    pub(crate) parameters: Vec<(&'a str, ParameterType)>,
    pub(crate) body: Statements<'a>,
}

/// The type of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ParameterType {
    Any,
    Number,
    Sequence,
    Dice,
}

pub(crate) struct Expression<'a> {
    pub(crate) form: Phrase<'a>,
    pub(crate) span: Span,
}

pub(crate) enum Phrase<'a> {
    Number(i64),
    Variable(&'a str),
    Prefix(Prefix, Box<Expression<'a>>),
    /// Applied strictly from the left: precedence is already settled.
    Chain(Box<Expression<'a>>, Vec<(Infix, Expression<'a>)>),
    Sequence(Vec<SequenceItem<Expression<'a>>>),
    Call(String, Vec<Expression<'a>>),
}

/// One entry of a sequence literal: `first..last:repeats`.
pub(crate) struct SequenceItem<T> {
    pub(crate) first: T,
    pub(crate) last: Option<T>,
    pub(crate) repeats: Option<T>,
}

impl<T> SequenceItem<T> {
    pub(crate) fn parts(&self) -> impl Iterator<Item = &T> {
        std::iter::once(&self.first).chain(&self.last).chain(&self.repeats)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Prefix {
    Die,
    Plus,
    Minus,
    Not,
    Length,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Infix {
    Dice,
    At,
    Arithmetic(NumericOperator),
    Compare(Comparison),
}

/// The operators that sum a sequence before they use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum NumericOperator {
    Power,
    Multiply,
    Divide,
    Add,
    Subtract,
    And,
    Or,
}
