//! Operators and functions on values.

use std::rc::Rc;

use super::{Addend, Cut, Engine, Form, Growth, Odds, Outline, Range, Span, Tail, Value, tie};
use crate::error::Result;
use crate::model::{Comparison, End, Function, Operator};
use crate::number::{Mass, Total};
use crate::pool::{RankRun, Ranks};

impl Engine<'_> {
    pub(crate) fn operate(self, operator: Operator, a: Value, b: Value) -> Result<Value> {
        match (operator, a.fixed(), b.fixed()) {
            (_, Some(a), Some(b)) => operator.apply(a, b).map(Value::Fixed),
            (Operator::Compare(comparison), ..) => self.compare(comparison, a, b),
            (Operator::Min, ..) => self.extreme(End::Low, vec![a, b]),
            (Operator::Max, ..) => self.extreme(End::High, vec![a, b]),
            (Operator::Multiply, ..) => self.product(a, b),
            (Operator::Power, _, Some(exponent)) if exponent == 1 => Ok(a),
            (Operator::Divide | Operator::FloorDivide, ..)
                if !(a.is_narrow() && b.rows() > 1.0) =>
            {
                let quotient =
                    self.product(a, self.operate_on_rows(Operator::Divide, Value::ONE, b)?)?;
                match operator {
                    Operator::Divide => Ok(quotient),
                    _ => self.apply(Function::Floor, quotient),
                }
            }
            (Operator::Modulo | Operator::Remainder, _, Some(modulus))
                if modulus > Total::ZERO
                    && (operator == Operator::Modulo || a.range().never_negative()) =>
            {
                match self.modulo(&a, modulus)? {
                    Some(remainder) => Ok(remainder),
                    None => self.operate_on_rows(operator, a, b),
                }
            }
            _ => self.operate_on_rows(operator, a, b),
        }
    }

    /// Goes through the pairs of totals, which also finds any that the operator refuses.
    fn operate_on_rows(self, operator: Operator, a: Value, b: Value) -> Result<Value> {
        if let Some((a, b)) = a.fixed().zip(b.fixed()) {
            return operator.apply(a, b).map(Value::Fixed);
        }
        let (range, growth) = (image(operator, a.range(), b.range()), growth_of(operator, &a, &b));
        if a.is_tied() || b.is_tied() {
            return self.unknown(range, growth, &[&a, &b]);
        }
        if operator != Operator::Power && !self.odds(&b, Span::at(Total::ZERO))?.sure.is_zero() {
            operator.apply(Total::ONE, Total::ZERO)?;
        }
        let engine = self.carefully();
        let laws = [&*engine.law(&a)?, &*engine.law(&b)?];
        let image = |x, y| image(operator, x, y);
        let law = engine.combine_laws(laws, |x, y| operator.apply(x, y), image)?;
        self.listed(Rc::new(law), range, growth)
    }

    fn product(self, a: Value, b: Value) -> Result<Value> {
        let (wide, narrow) = if a.rows() > b.rows() { (a, b) } else { (b, a) };
        if let Some(factor) = narrow.fixed() {
            return self.affine(wide, factor, Total::ZERO);
        }
        if narrow.is_narrow() && !narrow.is_tied() && (wide.rows() > 1e5 || !wide.is_finite()) {
            let case = |(mass, factor)| Ok((mass, self.product(wide.clone(), factor)?));
            return self
                .mixture(self.points(&narrow)?.into_iter().map(case).collect::<Result<_>>()?);
        }
        tie::spoil_repeats([(1, &wide), (1, &narrow)]);
        let mut outline = Outline::of(wide.range().times(narrow.range())?, [&wide, &narrow]);
        outline.unit = wide.unit().zip(narrow.unit()).and_then(|(a, b)| a.checked_mul(b));
        outline.rows = wide.rows() * narrow.rows();
        outline.growth = wide.growth().times(narrow.growth());
        let positive = |value: &Value| value.range().low > Some(Total::ZERO);
        if outline.tail != Tail::None && !(positive(&wide) && positive(&narrow)) {
            outline.tail = Tail::Vague;
        }
        let unchecked = outline.unit.is_none() && outline.tail == Tail::None;
        let product = self.node(Form::Product(wide, narrow), outline)?;
        if unchecked && !product.is_tied() {
            // A fraction in the middle of the range can overflow where the ends do not.
            self.carefully().remembered_law(&product)?;
        }
        Ok(product)
    }

    /// The lowest or the highest of some values.
    pub(crate) fn extreme(self, end: End, values: Vec<Value>) -> Result<Value> {
        let fixed = values.iter().filter_map(Value::fixed);
        let bound = if end == End::High { fixed.max() } else { fixed.min() };
        let rolled = values.into_iter().filter(|value| value.fixed().is_none());
        let items: Vec<_> = rolled.map(|value| (1, value)).collect();
        let size = items.len() as u64;
        let best = Ranks::new([RankRun { len: 1, multiplier: 1 }], size);
        let best = self.ranked(items, if end == End::High { best } else { best.reversed() })?;
        match bound {
            Some(bound) if size == 0 => Ok(Value::Fixed(bound)),
            Some(bound) => self.clamped(&best, end, bound),
            None => Ok(best),
        }
    }

    /// `max(value, bound)` for the high end, and `min` for the low one.
    fn clamped(self, value: &Value, end: End, bound: Total) -> Result<Value> {
        let (operator, cut, kept) = match end {
            End::High => (Operator::Max, Cut::below(bound), Span::beyond(Cut::below(bound))),
            End::Low => (Operator::Min, Cut::above(bound), Span::up_to(Cut::above(bound))),
        };
        self.piecewise(value, &[cut], |piece| match piece.range() {
            range if kept.covers(range) => Ok(piece),
            range if !kept.meets(range) => Ok(Value::Fixed(bound)),
            range => {
                let growth = piece.growth().plus(Value::Fixed(bound).growth());
                self.unknown(image(operator, range, Range::point(bound)), growth, &[&piece])
            }
        })
    }

    fn piecewise(
        self,
        value: &Value,
        cuts: &[Cut],
        function: impl Fn(Value) -> Result<Value>,
    ) -> Result<Value> {
        let pieces = self.cut(value, cuts)?.into_iter();
        self.mixture(
            pieces.map(|(mass, piece)| Ok((mass, function(piece)?))).collect::<Result<_>>()?,
        )
    }

    fn compare(self, comparison: Comparison, a: Value, b: Value) -> Result<Value> {
        let (value, level, comparison) = match (a.fixed(), b.fixed()) {
            (_, Some(level)) => (a, level, comparison),
            (Some(level), _) => (b, level, mirrored(comparison)),
            _ => (self.lead(a, b)?, Total::ZERO, comparison),
        };
        let [yes, no, doubt] = self.verdict(&value, comparison, level)?;
        let mut parts = vec![(no, Value::ZERO), (yes, Value::ONE)];
        if !doubt.is_zero() {
            parts.push((doubt, self.unknown(Range::new(0, 1), Growth::UNKNOWN, &[&value])?));
        }
        self.mixture(parts)
    }

    /// A value with the sign of `a - b`: that difference, unless it would overflow.
    pub(crate) fn lead(self, a: Value, b: Value) -> Result<Value> {
        let difference =
            self.sum([Addend::once(1, a.clone()), Addend::once(-1, b.clone())], Total::ZERO);
        let fits = match &difference {
            Ok(difference) => difference.unit().is_some() || !difference.is_finite(),
            Err(error) => !error.is_overflow(),
        };
        if fits || a.is_tied() || b.is_tied() {
            return difference;
        }
        let (laws, signs) = ([&*self.law(&a)?, &*self.law(&b)?], Range::new(-1, 1));
        let law = self.combine_laws(laws, |x, y| Ok((x.cmp(&y) as i64).into()), |_, _| signs)?;
        self.listed(Rc::new(law), signs, Growth::UNKNOWN)
    }

    /// The chances that a comparison with `level` holds, that it fails, and that it is not known.
    pub(crate) fn verdict(
        self,
        value: &Value,
        comparison: Comparison,
        level: Total,
    ) -> Result<[Mass; 3]> {
        let (span, negated) = span_of(comparison, level);
        let (inside, outside, doubt) = if span.covers(value.range()) {
            (Mass::ONE, Mass::ZERO, Mass::ZERO)
        } else if !span.meets(value.range()) {
            (Mass::ZERO, Mass::ONE, Mass::ZERO)
        } else if value.is_tied() {
            value.note_need(span);
            (Mass::ZERO, Mass::ZERO, Mass::ONE)
        } else {
            let Odds { sure, slack } = self.odds(value, span)?;
            let slack = if sure.is_exact() && !slack.is_zero() {
                std::cmp::min_by(slack, sure.complement(), Mass::compare)
            } else {
                slack
            };
            let possible = sure.plus(&slack);
            if possible.is_exact() || possible.to_float().to_f64() <= 0.5 {
                (sure, possible.complement(), slack)
            } else {
                let below = self.odds(value, Span::up_to(span.from))?.sure;
                (sure, below.plus(&self.odds(value, Span::beyond(span.to))?.sure), slack)
            }
        };
        Ok(if negated { [outside, inside, doubt] } else { [inside, outside, doubt] })
    }

    pub(crate) fn apply(self, function: Function, value: Value) -> Result<Value> {
        if let Some(total) = value.fixed() {
            return function.apply(total).map(Value::Fixed);
        }
        match function {
            Function::Not => self.compare(Comparison::Equal, value, Value::ZERO),
            Function::Abs | Function::Sign => self.by_sign(function, &value),
            _ if value.unit() == Some(1) => Ok(value),
            Function::Trunc | Function::RoundAway => self.by_sign(function, &value),
            Function::Floor | Function::Ceil | Function::Round => {
                let mut outline =
                    Outline::of(value.range().mapped(|x| function.apply(x))?, [&value]);
                (outline.unit, outline.rows) = (Some(1), value.rows());
                outline.growth = value.growth().plus(Growth::at_most(1.0));
                self.node(Form::Rounded(function, value), outline)
            }
        }
    }

    /// The functions that treat the two sides of zero alike.
    fn by_sign(self, function: Function, value: &Value) -> Result<Value> {
        let cuts = [Cut::below(Total::ZERO), Cut::above(Total::ZERO)];
        let cuts = &cuts[..if function == Function::Sign { 2 } else { 1 }];
        let positive = |size: Value| match function {
            Function::Trunc => self.apply(Function::Floor, size),
            Function::RoundAway => self.apply(Function::Round, size),
            Function::Sign if size != Value::ZERO => Ok(Value::ONE),
            _ => Ok(size),
        };
        self.piecewise(value, cuts, |piece| {
            let range = piece.range();
            if cuts.iter().any(|&cut| range.is_split_by(cut)) {
                let range = match function {
                    Function::Abs => {
                        range.hull(range.scaled(Total::from(-1))?).within(Range::from(0))
                    }
                    Function::Sign => Range::new(-1, 1),
                    _ => range.mapped(|total| function.apply(total))?,
                };
                return self.unknown(range, piece.growth().plus(Growth::at_most(1.0)), &[&piece]);
            }
            if range.never_negative() {
                return positive(piece);
            }
            let size = positive(self.negated(piece)?)?;
            if function == Function::Abs { Ok(size) } else { self.negated(size) }
        })
    }
}

/// The totals that pass a comparison with `level`, or with `true` those that fail it.
pub(crate) fn span_of(comparison: Comparison, level: Total) -> (Span, bool) {
    let span = match comparison {
        Comparison::Equal | Comparison::NotEqual => Span::at(level),
        Comparison::Less => Span::up_to(Cut::below(level)),
        Comparison::AtMost => Span::up_to(Cut::above(level)),
        Comparison::Greater => Span::beyond(Cut::above(level)),
        Comparison::AtLeast => Span::beyond(Cut::below(level)),
    };
    (span, comparison == Comparison::NotEqual)
}

fn mirrored(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::Greater,
        Comparison::AtMost => Comparison::AtLeast,
        Comparison::Greater => Comparison::Less,
        Comparison::AtLeast => Comparison::AtMost,
        Comparison::Equal | Comparison::NotEqual => comparison,
    }
}

/// A range that holds the operator's result for any totals in `a` and `b`.
pub(super) fn image(operator: Operator, a: Range, b: Range) -> Range {
    let attempt = || match operator {
        Operator::Multiply => a.times(b),
        Operator::Divide => a.times(reciprocal(b)),
        Operator::FloorDivide => a.times(reciprocal(b))?.mapped(|x| Function::Floor.apply(x)),
        Operator::Modulo | Operator::Remainder => {
            let sizes = b.hull(b.scaled(Total::from(-1))?);
            let sign = if operator == Operator::Modulo { b } else { a };
            let small =
                a.never_negative() && b.never_negative() && a.high.is_some() && a.high < b.low;
            Ok(if small { a } else { sizes.within(sign.hull(Range::point(Total::ZERO))) })
        }
        Operator::Power => match b.as_point() {
            Some(exponent) if a.never_negative() && exponent > Total::ZERO => {
                a.mapped(|base| operator.apply(base, exponent))
            }
            _ if a.ends().is_some() && a.size() <= 1.0 && b.never_negative() => {
                Ok(Range::new(-1, 1))
            }
            _ if a.never_negative() => Ok(Range::from(0)),
            _ => Ok(Range::ALL),
        },
        Operator::Min => {
            Ok(Range { low: a.low.min(b.low), high: a.span().to.min(b.span().to).total() })
        }
        Operator::Max => Ok(Range { low: a.low.max(b.low), high: a.hull(b).high }),
        Operator::Compare(_) => Ok(Range::new(0, 1)),
    };
    attempt().unwrap_or(Range::ALL)
}

fn reciprocal(range: Range) -> Range {
    if Span::at(Total::ZERO).meets(range) {
        return Range::ALL;
    }
    let inverse = |end: Option<Total>| end.map_or(Some(Total::ZERO), |x| Total::ONE.checked_div(x));
    Range { low: inverse(range.high), high: inverse(range.low) }
}

fn growth_of(operator: Operator, a: &Value, b: &Value) -> Growth {
    // No total but zero is nearer to zero than one step of its grid.
    let inverse = |value: &Value| {
        let by_grid = value.unit().map_or(f64::INFINITY, |unit| unit as f64);
        Growth::at_most(by_grid.min(reciprocal(value.range()).size()))
    };
    match operator {
        Operator::Modulo | Operator::Remainder => b.growth(),
        Operator::Power if b.range().never_negative() => a.growth().power(b.range().size()),
        Operator::Power => a.growth().plus(inverse(a)).power(b.range().size()),
        _ => a.growth().times(inverse(b)).plus(Growth::at_most(1.0)),
    }
}
