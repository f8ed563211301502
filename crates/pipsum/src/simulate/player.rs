//! Rolls everything but pools.

use rustc_hash::FxHashMap;

use super::Randomness;
use super::detail::Detail;
use crate::context::{Context, Cost, Meter};
use crate::error::{Error, Result};
use crate::model::{
    Binding, Comparison, Expr, ExprKind, Faces, Function, Operator, SumTerm, whole_count,
};
use crate::number::Total;

const LONGEST_DETAIL: usize = 16 << 10;

/// About how long one die or one operation takes.
pub(super) const STEP_NANOSECONDS: u64 = 20;

/// One roll under way.
pub(super) struct Player<'a> {
    pub(super) randomness: &'a mut dyn Randomness,
    pub(super) context: &'a Context,
    pub(super) meter: Meter<'a>,
    pub(super) detail: Detail,
    named: Vec<Total>,
}

impl<'a> Player<'a> {
    pub(super) fn new(randomness: &'a mut dyn Randomness, context: &'a Context) -> Self {
        let detail = Detail::new(LONGEST_DETAIL);
        Self { randomness, context, meter: context.meter(), detail, named: Vec::new() }
    }

    pub(super) fn roll(&mut self, expr: &Expr) -> Result<Total> {
        self.meter.tick(STEP_NANOSECONDS)?;
        let total = match &expr.kind {
            ExprKind::Number(value) => Ok(self.shown(*value)),
            ExprKind::Name(place) => Ok(self.shown(self.named[*place])),
            ExprKind::Pool(term) => self.pool(term),
            ExprKind::Sum(terms) => self.sum(terms),
            ExprKind::Chain(first, rest) => self.chain(first, rest),
            ExprKind::Apply(function, argument) => self.apply(*function, argument),
            ExprKind::And(parts) => self.until(parts, false, " and "),
            ExprKind::Or(parts) => self.until(parts, true, " or "),
            ExprKind::If(branches, otherwise) => self.choose(branches, otherwise),
            ExprKind::Let(bindings, body) => self.name(bindings, body),
            ExprKind::Repeat { count, body } => self.repeat(count, body),
            ExprKind::Draw { count, deck } => self.draw(count, deck),
        };
        total.map_err(|error| error.with_span(expr.span.clone()))
    }

    /// Refuses at once a number of steps that cannot be done in time.
    pub(super) fn admit(&self, steps: u64) -> Result<()> {
        self.context.admit(Cost::new(steps as f64 * STEP_NANOSECONDS as f64, 0.0))
    }

    #[inline(never)]
    fn shown(&mut self, value: Total) -> Total {
        self.detail.add(value);
        value
    }

    /// Rolls a part of something larger, in brackets if it has parts of its own.
    fn operand(&mut self, expr: &Expr) -> Result<Total> {
        let bare = match &expr.kind {
            ExprKind::Chain(_, rest) => matches!(rest[0].0, Operator::Min | Operator::Max),
            ExprKind::Sum(_)
            | ExprKind::And(_)
            | ExprKind::Or(_)
            | ExprKind::If(..)
            | ExprKind::Let(..) => false,
            _ => true,
        };
        self.detail.add(if bare { "" } else { "(" });
        let total = self.roll(expr)?;
        self.detail.add(if bare { "" } else { ")" });
        Ok(total)
    }

    /// Rolls a count, a size or a target, showing it only if it is not a constant.
    pub(super) fn argument(&mut self, expr: &Expr) -> Result<Total> {
        if let Some(value) = expr.number() {
            return Ok(value);
        }
        let total = self.operand(expr)?;
        self.detail.add(": ");
        Ok(total)
    }

    #[inline(never)]
    fn sum(&mut self, terms: &[SumTerm]) -> Result<Total> {
        let mut sum = Total::ZERO;
        for (index, term) in terms.iter().enumerate() {
            self.detail.add(match (index, term.subtracted) {
                (0, false) => "",
                (0, true) => "-",
                (_, false) => " + ",
                (_, true) => " - ",
            });
            let value = self.operand(&term.expr)?;
            let next =
                if term.subtracted { sum.checked_sub(value) } else { sum.checked_add(value) };
            sum = next.ok_or_else(Error::overflow)?;
        }
        Ok(sum)
    }

    #[inline(never)]
    fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Result<Total> {
        let (opening, closing) = match rest[0].0 {
            Operator::Min => ("min(", ")"),
            Operator::Max => ("max(", ")"),
            _ => ("", ""),
        };
        let loosest =
            matches!(rest[0].0, Operator::Compare(_)) && matches!(first.kind, ExprKind::Sum(_));
        self.detail.add(opening);
        let mut total = if loosest { self.roll(first) } else { self.operand(first) }?;
        for (operator, right) in rest {
            self.detail.add(symbol(*operator));
            total = operator.apply(total, self.operand(right)?)?;
        }
        self.detail.add(closing);
        Ok(total)
    }

    #[inline(never)]
    fn apply(&mut self, function: Function, argument: &Expr) -> Result<Total> {
        self.detail.add(match function {
            Function::Floor => "floor(",
            Function::Ceil => "ceil(",
            Function::Round | Function::RoundAway => "round(",
            Function::Trunc => "trunc(",
            Function::Abs => "abs(",
            Function::Sign => "sign(",
            Function::Not => "not (",
        });
        let value = self.roll(argument)?;
        self.detail.add(")");
        function.apply(value)
    }

    /// Rolls the parts until one has the `decisive` truth, which is then the result.
    #[inline(never)]
    fn until(&mut self, parts: &[Expr], decisive: bool, joint: &str) -> Result<Total> {
        for (index, part) in parts.iter().enumerate() {
            self.detail.add(if index > 0 { joint } else { "" });
            let is_comparison = matches!(part.kind, ExprKind::Chain(..));
            let value = if is_comparison { self.roll(part) } else { self.operand(part) }?;
            if (value != 0) == decisive {
                return Ok(i64::from(decisive).into());
            }
        }
        Ok(i64::from(!decisive).into())
    }

    #[inline(never)]
    fn choose(&mut self, branches: &[(Expr, Expr)], otherwise: &Expr) -> Result<Total> {
        for (condition, result) in branches {
            if self.roll(condition)? != 0 {
                self.detail.add("? yes: ");
                return self.roll(result);
            }
            self.detail.add("? no: ");
        }
        self.roll(otherwise)
    }

    #[inline(never)]
    fn name(&mut self, bindings: &[Binding], body: &Expr) -> Result<Total> {
        let height = self.named.len();
        for binding in bindings {
            self.detail.add(&binding.name);
            self.detail.add(" = ");
            let value = self.roll(&binding.value)?;
            self.detail.add("; ");
            self.named.push(value);
        }
        let total = self.roll(body)?;
        self.named.truncate(height);
        Ok(total)
    }

    #[inline(never)]
    fn repeat(&mut self, count: &Expr, body: &Expr) -> Result<Total> {
        let runs = whole_count(self.argument(count)?)?;
        self.admit(runs)?;
        let mut sum = Total::ZERO;
        self.detail.add(if runs == 0 { "(0" } else { "(" });
        for run in 0..runs {
            self.detail.add(if run > 0 { " + " } else { "" });
            sum = sum.checked_add(self.operand(body)?).ok_or_else(Error::overflow)?;
        }
        self.detail.add(")");
        Ok(sum)
    }

    /// A Fisher-Yates shuffle of the top of the deck that records only the cards it has moved.
    #[inline(never)]
    fn draw(&mut self, count: &Expr, deck: &Faces) -> Result<Total> {
        let cards = deck.hand_size(self.argument(count)?)?;
        self.admit(cards)?;
        let _room = self.context.reserve(cards.saturating_mul(64))?;
        let mut moved = FxHashMap::default();
        let mut sum = Total::ZERO;
        self.detail.add("[");
        for drawn in 0..cards {
            self.meter.tick(4 * STEP_NANOSECONDS)?;
            let place = drawn + self.randomness.below(deck.count() - drawn)?;
            let top = moved.get(&drawn).copied().unwrap_or(drawn);
            let card = self.face_at(deck, moved.insert(place, top).unwrap_or(place))?;
            self.detail.add(if drawn > 0 { ", " } else { "" });
            sum = sum.checked_add(self.shown(card)).ok_or_else(Error::overflow)?;
        }
        self.detail.add("]");
        Ok(sum)
    }

    /// The face at this place in the rising list of all faces, repeats included.
    pub(super) fn face_at(&mut self, faces: &Faces, mut place: u64) -> Result<Total> {
        self.meter.tick(STEP_NANOSECONDS + faces.runs().len() as u64)?;
        for run in faces.runs() {
            let length = (run.high.abs_diff(run.low) + 1) * run.repeats;
            if place < length {
                return Ok(run.low.wrapping_add_unsigned(place / run.repeats).into());
            }
            place -= length;
        }
        Ok(faces.highest().into())
    }
}

fn symbol(operator: Operator) -> &'static str {
    match operator {
        Operator::Multiply => " * ",
        Operator::Divide => " / ",
        Operator::FloorDivide => " // ",
        Operator::Modulo | Operator::Remainder => " % ",
        Operator::Power => " ^ ",
        Operator::Min | Operator::Max => ", ",
        Operator::Compare(Comparison::Equal) => " == ",
        Operator::Compare(Comparison::NotEqual) => " != ",
        Operator::Compare(Comparison::Less) => " < ",
        Operator::Compare(Comparison::AtMost) => " <= ",
        Operator::Compare(Comparison::Greater) => " > ",
        Operator::Compare(Comparison::AtLeast) => " >= ",
    }
}
