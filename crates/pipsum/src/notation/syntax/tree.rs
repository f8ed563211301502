//! A formula as it is written.

use std::ops::Range;

use super::Spelling;
use crate::error::Result;
use crate::model::{Comparison, Operator};

/// Bytes of the cleaned text. [`Source::span`](super::Source::span) leads back to the original.
pub(crate) type Place = Range<usize>;

/// A part of a formula. Its children are in the order written.
pub(crate) struct Syntax {
    pub(crate) kind: SyntaxKind,
    pub(crate) place: Place,
}

/// Numbers and names are the text at their place. Chains are flat, and have two parts or more.
pub(crate) enum SyntaxKind {
    Number,
    Parameter(ParameterUse),
    Name,
    /// A name, which starts the place, and its arguments.
    Call(Vec<Syntax>),
    /// The option `"label": e` of a choice. The label starts the place.
    Labelled(Box<Syntax>),
    /// The argument `by: field`, with the place of the field.
    By(Place),
    /// `draw(count, deck)`.
    Draw(Vec<Syntax>),
    Text,
    /// Each field's name and value.
    Record(Vec<(Place, Syntax)>),
    /// `record.name`.
    Field(Box<Syntax>, Place),
    /// Faces, cards, or a group that is empty or has `..` or `:`.
    List(Vec<ListEntry>),
    Each(Box<EachSyntax>),
    /// One of those two as a list, in square brackets.
    Ordered(Box<Syntax>),
    Index(Box<IndexSyntax>),
    /// `item in pool`.
    In(Box<Syntax>, Box<Syntax>),
    /// A formula and its condition.
    Given(Box<Syntax>, Box<Syntax>),
    /// `(e)`.
    Brackets(Box<Syntax>),
    /// `[[e]]`.
    Inline(Box<Syntax>),
    Dice(Box<DiceSyntax>),
    /// `{a, b}` or `(a, b)`, and its modifiers.
    Group(Vec<Syntax>, Box<[ModifierSyntax]>),
    /// Terms, each with whether it is subtracted. A signed amount, as in `r-1`, has one term.
    Sum(Vec<(bool, Syntax)>),
    Product(Box<Syntax>, Vec<(Operator, Syntax)>),
    Negative(Box<Syntax>),
    Power(Box<Syntax>, Box<Syntax>),
    /// With `of_total`, brackets or a yes-or-no question leave no doubt that totals are compared.
    Compare {
        left: Box<Syntax>,
        comparison: Comparison,
        right: Box<Syntax>,
        of_total: bool,
    },
    /// This many times `not`.
    Not(usize, Box<Syntax>),
    And(Vec<Syntax>),
    Or(Vec<Syntax>),
    /// Conditions with their results, and the result of the last `else`.
    If(Vec<(Syntax, Syntax)>, Box<Syntax>),
    /// Names with their values, and the body.
    Let(Vec<(Place, Syntax)>, Box<Syntax>),
    /// Where the tree's fault was met, with what was read just before and has no other home.
    Broken(Option<Box<Syntax>>),
}

#[derive(Clone, Copy)]
pub(crate) struct ParameterUse {
    /// How deeply it is nested, which counts towards the depth of its value.
    pub(crate) depth: usize,
    /// No operator stands before it, as in `1d20?{bonus|+2}`.
    pub(crate) needs_sign: bool,
}

pub(crate) struct DiceSyntax {
    pub(crate) count: Option<Syntax>,
    pub(crate) die: DieSyntax,
    pub(crate) modifiers: Box<[ModifierSyntax]>,
}

/// What follows the `d`.
pub(crate) enum DieSyntax {
    Sides(Syntax),
    Percent,
    /// `dF`; with `mostly_blank`, `dF.1`.
    Fudge {
        mostly_blank: bool,
    },
    /// A list, or a `for`.
    Faces(Syntax),
    /// No `d` at all: a parameter whose value is dice, with modifiers, as in `@{hit}cs>19`.
    Parameter(Syntax),
}

/// `def name(parameters) = body`.
pub(crate) struct DefSyntax {
    pub(crate) name: Place,
    /// Each with whether it is marked `dice`. None if the fault lies among them.
    pub(crate) parameters: Option<Vec<(Place, bool)>>,
    pub(crate) body: Syntax,
    /// Whether the tree's fault lies in it.
    pub(crate) is_broken: bool,
}

/// `item for name in source … if test`.
pub(crate) struct EachSyntax {
    pub(crate) item: Syntax,
    pub(crate) loops: Vec<(Place, Syntax)>,
    pub(crate) test: Option<Syntax>,
    /// It stands in a call, without braces.
    pub(crate) is_argument: bool,
}

/// `list[first]` or `list[first..last]`. It may yet turn out to be a roll and its label.
pub(crate) struct IndexSyntax {
    pub(crate) list: Syntax,
    pub(crate) brackets: Place,
    pub(crate) ends: Result<Vec<Syntax>>,
}

/// `first`, `first..last`, and either with `:repeats`.
pub(crate) struct ListEntry {
    pub(crate) first: Syntax,
    pub(crate) last: Option<Syntax>,
    pub(crate) repeats: Option<Syntax>,
}

/// Such as `kh3`, `x2=6`, or `>=8`, which has no spelling.
pub(crate) struct ModifierSyntax {
    pub(crate) place: Place,
    pub(crate) spelling: Option<&'static Spelling>,
    /// The cap on explosions or rerolls.
    pub(crate) limit: Option<Syntax>,
    pub(crate) test: Option<TestSyntax>,
}

/// The argument of a modifier. A bare number has no comparison.
pub(crate) struct TestSyntax {
    pub(crate) start: usize,
    pub(crate) comparison: Option<Comparison>,
    pub(crate) value: Syntax,
}
