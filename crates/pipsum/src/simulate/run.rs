//! Runs the rules of a program many times over, with no record of what happened.
//!
//! It follows names, calls, tests and arithmetic, in machine words while they are whole, and a call
//! in last place takes no stack. All else, and so all chance, comes from a [`Source`].

use std::borrow::Cow;
use std::rc::Rc;

use super::arithmetic::next_sum;
use crate::context::{Context, Meter};
use crate::error::Result;
use crate::model::{Datum, Expr, ExprKind, FieldId, Operator, Program, SumTerm, TextId, Type};
use crate::number::Total;

/// A call under more nodes than this goes to the source, which needs no native stack for it.
const MOST_DEPTH: usize = 200;

const CALL_NANOSECONDS: u64 = 60;

/// A [`Datum`] that is small, and cheap to copy within one thread.
#[derive(Clone)]
pub(crate) enum Value {
    Whole(i64),
    /// A [`TextId`], as wide as the others so that a value is passed in two registers.
    Text(u64),
    Other(Rc<Datum>),
    /// What [`ExprKind::Reject`] comes to.
    Rejected,
}

impl From<Datum> for Value {
    #[inline]
    fn from(datum: Datum) -> Self {
        match datum {
            Datum::Number(total) if let Some(whole) = total.to_i64() => Self::Whole(whole),
            Datum::Text(text) => Self::Text(text.into()),
            other => Self::Other(Rc::new(other)),
        }
    }
}

impl From<Total> for Value {
    fn from(total: Total) -> Self {
        Datum::Number(total).into()
    }
}

impl Value {
    #[inline]
    pub(crate) fn datum(&self) -> Datum {
        match self {
            Self::Whole(whole) => Datum::Number((*whole).into()),
            Self::Text(text) => Datum::Text(*text as TextId),
            Self::Other(datum) => Datum::clone(datum),
            Self::Rejected => unreachable!("only `let` and `if` hand a rejection on"),
        }
    }

    #[inline]
    pub(super) fn borrowed(&self) -> Cow<'_, Datum> {
        if let Self::Other(datum) = self { Cow::Borrowed(datum) } else { Cow::Owned(self.datum()) }
    }

    /// A pool is its total, unless it is wanted as a pool.
    #[inline]
    pub(super) fn into_wanted(self, as_pool: bool) -> Result<Self> {
        match &self {
            Self::Other(datum) if !as_pool && matches!(**datum, Datum::Pool(_)) => {
                datum.total().map(Self::from)
            }
            _ => Ok(self),
        }
    }
}

pub(crate) trait Source<'a>: Sized {
    /// Whether it wants a node that the run could follow itself.
    fn takes(&self, _expr: &Expr) -> bool {
        false
    }

    fn roll(run: &mut Run<'a, Self>, expr: &'a Expr, as_pool: bool) -> Result<Value>;
}

pub(crate) struct Run<'a, S> {
    pub(super) program: &'a Program,
    pub(crate) source: S,
    pub(crate) meter: Meter<'a>,
    pub(super) names: Vec<Value>,
    /// Where the names of the innermost call begin.
    scope: usize,
    /// Those of the calls that have not yet begun.
    arguments: Vec<Value>,
    depth: usize,
}

impl<'a, S: Source<'a>> Run<'a, S> {
    pub(crate) fn new(
        program: &'a Program,
        source: S,
        names: Vec<Value>,
        ctx: &'a Context,
    ) -> Self {
        let meter = ctx.meter();
        Self { program, source, meter, names, scope: 0, arguments: Vec::new(), depth: 0 }
    }

    /// The names around `expr`, with 0 for those that it does not mention.
    pub(crate) fn names_read_by(&self, expr: &Expr) -> Vec<Datum> {
        let mut names = vec![Datum::ZERO; self.names.len() - self.scope];
        for &place in self.program.reads.names(expr) {
            names[place as usize] = self.names[self.scope + place as usize].datum();
        }
        names
    }

    #[inline(always)]
    pub(crate) fn value(&mut self, expr: &'a Expr, as_pool: bool) -> Result<Value> {
        match self.whole(expr) {
            Some(whole) => Ok(Value::Whole(whole)),
            None => self.compound(expr, as_pool),
        }
    }

    #[inline(always)]
    pub(super) fn number(&mut self, expr: &'a Expr) -> Result<Total> {
        match self.value(expr, false)? {
            Value::Whole(whole) => Ok(whole.into()),
            other => other.datum().number().map_err(|error| error.with_span(expr.span.clone())),
        }
    }

    /// The quick way for arithmetic on whole numbers. It gives up on all else, and on any fault.
    #[inline(always)]
    fn whole(&self, expr: &Expr) -> Option<i64> {
        match &expr.kind {
            ExprKind::Number(total) => total.to_i64(),
            ExprKind::Name(place) => match self.names[self.scope + place] {
                Value::Whole(whole) => Some(whole),
                _ => None,
            },
            ExprKind::Sum(terms) => self.whole_sum(terms),
            ExprKind::Chain(first, rest) => self.whole_chain(first, rest),
            _ => None,
        }
    }

    fn whole_sum(&self, terms: &[SumTerm]) -> Option<i64> {
        terms.iter().try_fold(0, |sum: i64, term| match self.whole(&term.expr)? {
            more if term.subtracted => sum.checked_sub(more),
            more => sum.checked_add(more),
        })
    }

    fn whole_chain(&self, first: &Expr, rest: &[(Operator, Expr)]) -> Option<i64> {
        let operate =
            |left, (operator, right): &(Operator, _)| operator.of_whole(left, self.whole(right)?);
        rest.iter().try_fold(self.whole(first)?, operate)
    }

    fn compound(&mut self, mut expr: &'a Expr, as_pool: bool) -> Result<Value> {
        self.depth += 1;
        let result = match &expr.kind {
            _ if self.source.takes(expr) => S::roll(self, expr, as_pool),
            ExprKind::Sum(terms) => self.sum(terms, as_pool && expr.may_join_pools()),
            ExprKind::Chain(first, rest) => self.chain(first, rest),
            ExprKind::Name(place) => self.names[self.scope + place].clone().into_wanted(as_pool),
            ExprKind::Pool(_) | ExprKind::Read(..) => S::roll(self, expr, as_pool),
            ExprKind::If(..) | ExprKind::Let(..) | ExprKind::Call(..) => {
                let (scope, height) = (self.scope, self.names.len());
                let result = self.follow(&mut expr, as_pool);
                self.scope = scope;
                self.names.truncate(height);
                result
            }
            _ => self.other(expr, as_pool),
        };
        self.depth -= 1;
        result.map_err(|error| error.with_span(expr.span.clone()))
    }

    /// Moves `expr` on to the part whose result is its own, for as long as there is one.
    fn follow(&mut self, expr: &mut &'a Expr, as_pool: bool) -> Result<Value> {
        let (program, height) = (self.program, self.names.len());
        'onward: loop {
            *expr = match &expr.kind {
                _ if self.source.takes(expr) => return S::roll(self, expr, as_pool),
                ExprKind::If(branches, otherwise) => {
                    for (test, result) in branches {
                        if self.number(test)? != 0 {
                            *expr = result;
                            continue 'onward;
                        }
                    }
                    otherwise
                }
                ExprKind::Let(bindings, body) => {
                    for binding in bindings {
                        let value =
                            self.value(&binding.value, program.reads.as_pool(&binding.value))?;
                        self.names.push(value);
                    }
                    body
                }
                ExprKind::Call(def, arguments) => {
                    let def = &program.defs[*def];
                    if self.depth > MOST_DEPTH || def.parameters.iter().any(|it| it.deferred) {
                        return S::roll(self, expr, as_pool);
                    }
                    self.meter.tick(CALL_NANOSECONDS)?;
                    let first = self.arguments.len();
                    for argument in arguments {
                        let value = self.value(argument, program.reads.as_pool(argument))?;
                        self.arguments.push(value);
                    }
                    self.names.truncate(height);
                    self.names.extend(self.arguments.drain(first..));
                    self.scope = height;
                    &def.body
                }
                _ => return self.value(expr, as_pool),
            };
        }
    }

    #[inline(never)]
    fn sum(&mut self, terms: &'a [SumTerm], joins: bool) -> Result<Value> {
        let mut sum = Value::Whole(0);
        for (place, term) in terms.iter().enumerate() {
            let more = self.value(&term.expr, joins)?;
            let add = if term.subtracted { i64::checked_sub } else { i64::checked_add };
            sum = match (&sum, &more) {
                (&Value::Whole(a), &Value::Whole(b)) if let Some(sum) = add(a, b) => {
                    Value::Whole(sum)
                }
                _ => next_sum(&sum.datum(), more.datum(), term, place == 0)?.into(),
            };
        }
        Ok(sum)
    }

    #[inline(never)]
    fn chain(&mut self, first: &'a Expr, rest: &'a [(Operator, Expr)]) -> Result<Value> {
        let mut left = self.value(first, false)?;
        for (operator, right) in rest {
            let right = self.value(right, false)?;
            left = match (&left, &right) {
                (&Value::Whole(a), &Value::Whole(b)) if let Some(it) = operator.of_whole(a, b) => {
                    Value::Whole(it)
                }
                _ => operated(*operator, &left, &right)?,
            };
        }
        Ok(left)
    }

    #[inline(never)]
    fn other(&mut self, expr: &'a Expr, as_pool: bool) -> Result<Value> {
        match &expr.kind {
            ExprKind::Number(total) => Ok((*total).into()),
            ExprKind::Text(text) => Ok(Datum::Text(*text).into()),
            ExprKind::Reject => Ok(Value::Rejected),
            ExprKind::Apply(function, inner) => Ok(function.apply(self.number(inner)?)?.into()),
            ExprKind::And(parts) => self.until(parts, false),
            ExprKind::Or(parts) => self.until(parts, true),
            ExprKind::Record(fields) => self.record(fields),
            ExprKind::Field(inner, field) => {
                let holder = self.value(inner, self.program.types.of(inner).can_be(Type::POOL))?;
                Value::from(holder.borrowed().field(*field)?).into_wanted(as_pool)
            }
            _ => S::roll(self, expr, as_pool),
        }
    }

    fn until(&mut self, parts: &'a [Expr], decisive: bool) -> Result<Value> {
        for part in parts {
            if (self.number(part)? != 0) == decisive {
                return Ok(Value::Whole(decisive.into()));
            }
        }
        Ok(Value::Whole((!decisive).into()))
    }

    fn record(&mut self, fields: &'a [(FieldId, Expr)]) -> Result<Value> {
        let fields =
            fields.iter().map(|(field, value)| Ok((*field, self.value(value, false)?.datum())));
        Datum::record(fields.collect::<Result<Vec<_>>>()?).map(Value::from)
    }
}

#[inline(never)]
fn operated(operator: Operator, left: &Value, right: &Value) -> Result<Value> {
    let (left, right) = (left.datum(), right.datum());
    Ok(match operator {
        Operator::Compare(comparison) => Value::Whole(left.passes(comparison, &right)?.into()),
        _ => operator.apply(left.number()?, right.number()?)?.into(),
    })
}
