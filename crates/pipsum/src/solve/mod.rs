//! From the description of a roll to its value.
//!
//! The functions that call [`Builder::value`] stay out of line and keep few locals, because a
//! description can be two thousand nodes deep.

mod choice;
mod constant;
mod memo;
mod names;
mod term;

use memo::Memo;

use crate::error::Result;
use crate::model::{End, Expr, ExprKind, Faces, Operator, SumTerm};
use crate::number::Total;
use crate::quantity::{Addend, Engine, Growth, Quantity, Range, arithmetic, compound, cut, node};

struct Builder<'a> {
    engine: Engine<'a>,
    /// What each name stands for, outermost first.
    names: Vec<Quantity>,
    /// How many of the names are being taken case by case.
    rolled_names: usize,
    memo: Memo,
}

/// The value of `expr`, or the fault that rolling it could meet.
pub(crate) fn value_of(expr: &Expr, engine: Engine) -> Result<Quantity> {
    let engine = engine.for_parts();
    Builder { engine, names: Vec::new(), rolled_names: 0, memo: Memo::default() }.value(expr)
}

impl Builder<'_> {
    fn value(&mut self, expr: &Expr) -> Result<Quantity> {
        let value = match &expr.kind {
            ExprKind::Number(total) => return Ok(Quantity::Fixed(*total)),
            ExprKind::Name(place) => return Ok(self.names[*place].clone()),
            _ if self.rolled_names > 0 => self.remembered(expr),
            _ => self.afresh(expr),
        };
        value.map_err(|error| error.with_span(expr.span.clone()))
    }

    fn afresh(&mut self, expr: &Expr) -> Result<Quantity> {
        match &expr.kind {
            ExprKind::Number(_) | ExprKind::Name(_) => self.value(expr),
            ExprKind::Pool(term) => self.pool(term),
            ExprKind::Sum(terms) => self.sum(terms),
            ExprKind::Chain(first, rest) => self.chain(first, rest),
            ExprKind::Apply(function, inner) => {
                self.value(inner).and_then(|inner| arithmetic::apply(self.engine, *function, inner))
            }
            ExprKind::And(parts) => self.until(parts, false),
            ExprKind::Or(parts) => self.until(parts, true),
            ExprKind::If(branches, otherwise) => self.first_that_holds(branches, otherwise),
            ExprKind::Let(bindings, body) => self.bind(bindings, body),
            ExprKind::Repeat { count, body } => self.repeat(count, body),
            ExprKind::Draw { count, deck } => {
                self.value(count).and_then(|count| self.draw(&count, deck))
            }
        }
    }

    #[inline(never)]
    fn sum(&mut self, terms: &[SumTerm]) -> Result<Quantity> {
        let mut addends = Vec::with_capacity(terms.len());
        for SumTerm { subtracted, expr } in terms {
            addends.push(Addend::once(if *subtracted { -1 } else { 1 }, self.value(expr)?));
        }
        self.add_up(addends)
    }

    #[inline(never)]
    fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Result<Quantity> {
        // A run of `max` or of `min` is one ranking.
        let mut operands = smallvec::SmallVec::<[Quantity; 2]>::new();
        operands.push(self.value(first)?);
        for (place, (operator, right)) in rest.iter().enumerate() {
            operands.push(self.value(right)?);
            let goes_on = rest.get(place + 1).is_some_and(|(next, _)| next == operator);
            if !(goes_on && matches!(operator, Operator::Min | Operator::Max)) {
                let span =
                    first.span.start.min(right.span.start)..right.span.end.max(first.span.end);
                self.reduce(*operator, &mut operands).map_err(|error| error.with_span(span))?;
            }
        }
        Ok(operands.swap_remove(0))
    }

    /// Replaces the operands, of which there are at least two, by their result.
    #[inline(never)]
    fn reduce(
        &self,
        operator: Operator,
        operands: &mut smallvec::SmallVec<[Quantity; 2]>,
    ) -> Result<()> {
        self.engine.ctx.tick(20)?;
        let result = match operator {
            Operator::Min => {
                arithmetic::extreme(self.engine, End::Low, operands.drain(..).collect())?
            }
            Operator::Max => {
                arithmetic::extreme(self.engine, End::High, operands.drain(..).collect())?
            }
            _ => {
                let right = operands.swap_remove(1);
                arithmetic::operate(self.engine, operator, operands.swap_remove(0), right)?
            }
        };
        operands.push(result);
        Ok(())
    }

    #[inline(never)]
    fn repeat(&mut self, count: &Expr, body: &Expr) -> Result<Quantity> {
        let times = self.value(count)?;
        let never = times.range().high.is_some_and(|high| high <= Total::ZERO);
        let body = if never { Quantity::ZERO } else { self.value(body)? };
        compound::repeated(self.engine, times, body)
            .map_err(|error| error.with_span(count.span.clone()))
    }

    #[inline(never)]
    fn draw(&self, count: &Quantity, deck: &Faces) -> Result<Quantity> {
        let part = |(mass, count): (_, Quantity)| {
            let total = match count.fixed() {
                Some(count) => compound::drawn(self.engine, deck, deck.hand_size(count)?)?,
                None => {
                    let cards = Range::new(deck.lowest(), deck.highest());
                    let range = count.range().times(cards).unwrap_or(Range::ALL);
                    let growth = count.growth().times(Growth::at_most(cards.size()));
                    node::unknown(self.engine, range, growth, &[&count])?
                }
            };
            Ok((mass, total))
        };
        if count.tail() == crate::quantity::Tail::Rising && !count.is_tied() {
            deck.hand_size(i64::MAX.into()).map_err(|_| {
                crate::error::Error::input("this count has no upper end, so it can exceed the deck")
                    .with_help("cap it, as in `draw(min(d6!, 10), {1..10})`")
            })?;
        }
        compound::mixture(
            self.engine,
            cut::into_totals(self.engine, count)?.into_iter().map(part).collect::<Result<_>>()?,
        )
    }
}
