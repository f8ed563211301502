//! Operators and functions on quantities.

use std::rc::Rc;

use super::{
    Addend, Cut, Engine, Form, Growth, Interval, Odds, Outline, Quantity, Range, Tail, chance,
    combine, compound, cut, endless, fractions, linear, list, node, ranked, residues,
};
use crate::error::Result;
use crate::model::{Comparison, End, Function, Operator};
use crate::number::{Mass, Total};
use crate::pool::Ranks;

pub(crate) fn operate(
    engine: Engine,
    operator: Operator,
    a: Quantity,
    b: Quantity,
) -> Result<Quantity> {
    // As a product, a quotient has its mean and variance without its rows.
    let has_many_pairs = || b.is_narrow(engine) && a.rows() * b.rows() > engine.tuning.narrow_rows;
    match (operator, a.fixed(), b.fixed()) {
        (_, Some(a), Some(b)) => operator.apply(a, b).map(Quantity::Fixed),
        (Operator::Compare(comparison), ..) => compare(engine, comparison, a, b),
        (Operator::Min, ..) => extreme(engine, End::Low, vec![a, b]),
        (Operator::Max, ..) => extreme(engine, End::High, vec![a, b]),
        (Operator::Multiply, ..) => product_of(engine, a, b),
        (Operator::Power, _, Some(exponent)) if exponent == 1 => Ok(a),
        (Operator::Divide | Operator::FloorDivide, ..)
            if !(a.is_narrow(engine) && b.rows() > 1.0)
                || operator == Operator::Divide && has_many_pairs() =>
        {
            let inverse = operate_on_rows(engine, Operator::Divide, Quantity::ONE, b)?;
            let quotient = product_of(engine, a, inverse)?;
            match operator {
                Operator::Divide => Ok(quotient),
                _ => apply(engine, Function::Floor, quotient),
            }
        }
        (Operator::Modulo | Operator::Remainder, _, Some(modulus))
            if modulus > Total::ZERO
                && (operator == Operator::Modulo || a.range().never_negative()) =>
        {
            match residues::modulo(engine, &a, modulus)? {
                Some(remainder) => Ok(remainder),
                None => operate_on_rows(engine, operator, a, b),
            }
        }
        _ => operate_on_rows(engine, operator, a, b),
    }
}

/// Goes through the pairs of totals, which also finds any that the operator refuses.
fn operate_on_rows(
    engine: Engine,
    operator: Operator,
    a: Quantity,
    b: Quantity,
) -> Result<Quantity> {
    if let Some((a, b)) = a.fixed().zip(b.fixed()) {
        return operator.apply(a, b).map(Quantity::Fixed);
    }
    let (range, growth) = (image(operator, a.range(), b.range()), growth_of(operator, &a, &b));
    if operator != Operator::Power
        && !chance::of_interval(engine, &b, Interval::at(Total::ZERO))?.sure.is_zero()
    {
        operator.apply(Total::ONE, Total::ZERO)?;
    }
    let engine = engine.for_parts();
    let listings = [&*list::of(engine, &a)?, &*list::of(engine, &b)?];
    let image = |x, y| image(operator, x, y);
    let listing = combine::combine(engine, listings, |x, y| operator.apply(x, y), image)?;
    let rises = operator == Operator::Power
        && ((a.is_endless(End::High) && b.passes(Total::ZERO, End::High))
            || (b.is_endless(End::High) && a.passes(Total::ONE, End::High)));
    let value = node::of_listing(engine, Rc::new(listing), range, growth)?;
    endless::proved(engine, value, |end| end == End::High && rises)
}

fn product_of(engine: Engine, a: Quantity, b: Quantity) -> Result<Quantity> {
    let (wide, narrow) = if a.rows() > b.rows() { (a, b) } else { (b, a) };
    if let Some(factor) = narrow.fixed() {
        return linear::affine(engine, wide, factor, Total::ZERO);
    }
    if narrow.is_narrow(engine) && (wide.rows() > engine.tuning.wide_rows || !wide.is_finite()) {
        let factors = cut::into_totals(engine, &narrow)?;
        return compound::mixture_over(engine, factors, |by| product_of(engine, wide.clone(), by));
    }
    let positive = |value: &Quantity| value.range().low > Some(Total::ZERO);
    let negative = |value: &Quantity| value.range().high.is_some_and(|high| high < Total::ZERO);
    // Only a product of positive factors has a tail that is settled in finite work.
    for (factor, other) in [(&wide, &narrow), (&narrow, &wide)] {
        let is_endless = !factor.is_finite() || !other.is_finite();
        if is_endless && negative(factor) && (positive(other) || negative(other)) {
            let mirrored = linear::negated(engine, factor.clone())?;
            return linear::negated(engine, product_of(engine, mirrored, other.clone())?);
        }
    }
    let mut outline = Outline::of(wide.range().times(narrow.range())?, [&wide, &narrow]);
    outline.unit = wide.unit().zip(narrow.unit()).and_then(|(a, b)| a.checked_mul(b));
    outline.rows = wide.rows() * narrow.rows();
    outline.growth = wide.growth().times(narrow.growth());
    if outline.tail != Tail::None && !(positive(&wide) && positive(&narrow)) {
        outline.tail = Tail::Vague;
    }
    let unchecked = outline.unit.is_none()
        && outline.tail == Tail::None
        && fractions::height(&wide) * fractions::height(&narrow) > (i64::MAX / 2) as f64;
    let product = node::of_form(engine, Form::Product(wide, narrow), outline)?;
    if unchecked {
        // A fraction in the middle of the range can overflow where the ends do not.
        list::remembered(engine.for_parts(), &product)?;
    }
    Ok(product)
}

/// The lowest or the highest of some quantities.
pub(crate) fn extreme(engine: Engine, end: End, values: Vec<Quantity>) -> Result<Quantity> {
    let fixed = values.iter().filter_map(Quantity::fixed);
    let bound = if end == End::High { fixed.max() } else { fixed.min() };
    let is_endless = [End::Low, End::High].map(|side| match side == end {
        true => values.iter().any(|value| value.is_endless(side)),
        false => values.iter().all(|value| value.is_endless(side)),
    });
    let rolled = values.into_iter().filter(|value| value.fixed().is_none());
    let items: Vec<_> = rolled.map(|value| (1, value)).collect();
    let size = items.len() as u64;
    let best = Ranks::keeping(0, 1, size);
    let best =
        ranked::total_of(engine, items, if end == End::High { best } else { best.reversed() })?;
    let best = match bound {
        Some(bound) if size == 0 => Quantity::Fixed(bound),
        Some(bound) => clamped(engine, &best, end, bound)?,
        None => best,
    };
    endless::proved(engine, best, |side| is_endless[side as usize])
}

/// `max(value, bound)` for the high end, and `min` for the low one.
fn clamped(engine: Engine, value: &Quantity, end: End, bound: Total) -> Result<Quantity> {
    let (operator, cut, kept) = match end {
        End::High => (Operator::Max, Cut::below(bound), Interval::beyond(Cut::below(bound))),
        End::Low => (Operator::Min, Cut::above(bound), Interval::up_to(Cut::above(bound))),
    };
    compound::mixture_over(engine, cut::at(engine, value, &[cut])?, |piece| match piece.range() {
        range if kept.covers(range) => Ok(piece),
        range if !kept.meets(range) => Ok(Quantity::Fixed(bound)),
        range => {
            let growth = piece.growth().plus(Quantity::Fixed(bound).growth());
            node::unknown(engine, image(operator, range, Range::point(bound)), growth)
        }
    })
}

fn compare(engine: Engine, comparison: Comparison, a: Quantity, b: Quantity) -> Result<Quantity> {
    let (value, level, comparison) = match (a.fixed(), b.fixed()) {
        (_, Some(level)) => (a, level, comparison),
        (Some(level), _) => (b, level, comparison.mirrored()),
        _ => (lead(engine, a, b)?, Total::ZERO, comparison),
    };
    let [yes, no, doubt] = verdict(engine, &value, comparison, level)?;
    let mut parts = vec![(no, Quantity::ZERO), (yes, Quantity::ONE)];
    if !doubt.is_zero() {
        parts.push((doubt, node::unknown(engine, Range::new(0, 1), Growth::UNKNOWN)?));
    }
    compound::mixture(engine, parts)
}

/// A quantity with the sign of `a - b`: that difference, unless it would overflow.
pub(crate) fn lead(engine: Engine, a: Quantity, b: Quantity) -> Result<Quantity> {
    let difference = linear::sum_of(
        engine,
        [Addend::once(1, a.clone()), Addend::once(-1, b.clone())],
        Total::ZERO,
    );
    let fits = match &difference {
        Ok(difference) => difference.unit().is_some() || !difference.is_finite(),
        Err(error) => !error.is_overflow(),
    };
    if fits {
        return difference;
    }
    let (listings, signs) = ([&*list::of(engine, &a)?, &*list::of(engine, &b)?], Range::new(-1, 1));
    let listing =
        combine::combine(engine, listings, |x, y| Ok((x.cmp(&y) as i64).into()), |_, _| signs)?;
    node::of_listing(engine, Rc::new(listing), signs, Growth::UNKNOWN)
}

/// The chances that a comparison with `level` holds, that it fails, and that it is not known.
pub(crate) fn verdict(
    engine: Engine,
    value: &Quantity,
    comparison: Comparison,
    level: Total,
) -> Result<[Mass; 3]> {
    let (interval, negated) = interval_of(comparison, level);
    let (inside, outside, doubt) = if interval.covers(value.range()) {
        (Mass::ONE, Mass::ZERO, Mass::ZERO)
    } else if !interval.meets(value.range()) {
        (Mass::ZERO, Mass::ONE, Mass::ZERO)
    } else {
        let Odds { sure, slack } = chance::of_interval(engine, value, interval)?;
        let slack = if sure.is_exact() && !slack.is_zero() {
            std::cmp::min_by(slack, sure.complement(), Mass::compare)
        } else {
            slack
        };
        let possible = sure.plus(&slack);
        if possible.is_exact() || possible.to_float().to_f64() <= 0.5 {
            (sure, possible.complement(), slack)
        } else {
            let [below, above] = [Interval::up_to(interval.from), Interval::beyond(interval.to)]
                .map(|side| chance::of_interval(engine, value, side));
            (sure, below?.sure.plus(&above?.sure), slack)
        }
    };
    Ok(if negated { [outside, inside, doubt] } else { [inside, outside, doubt] })
}

pub(crate) fn apply(engine: Engine, function: Function, value: Quantity) -> Result<Quantity> {
    if let Some(total) = value.fixed() {
        return function.apply(total).map(Quantity::Fixed);
    }
    match function {
        Function::Not => compare(engine, Comparison::Equal, value, Quantity::ZERO),
        Function::Abs => endless::proved(engine, by_sign(engine, function, &value)?, |end| {
            end == End::High && (value.is_endless(End::Low) || value.is_endless(End::High))
        }),
        Function::Sign => by_sign(engine, function, &value),
        _ if value.unit() == Some(1) => Ok(value),
        Function::Trunc | Function::RoundAway => by_sign(engine, function, &value),
        Function::Floor | Function::Ceil | Function::Round => {
            let mut outline = Outline::of(value.range().mapped(|x| function.apply(x))?, [&value]);
            (outline.unit, outline.rows) = (Some(1), value.rows());
            outline.growth = value.growth().plus(Growth::at_most(1.0));
            node::of_form(engine, Form::Rounded(function, value), outline)
        }
    }
}

/// The functions that treat the two sides of zero alike.
fn by_sign(engine: Engine, function: Function, value: &Quantity) -> Result<Quantity> {
    let cuts = [Cut::below(Total::ZERO), Cut::above(Total::ZERO)];
    let cuts = &cuts[..if function == Function::Sign { 2 } else { 1 }];
    let positive = |size: Quantity| match function {
        Function::Trunc => apply(engine, Function::Floor, size),
        Function::RoundAway => apply(engine, Function::Round, size),
        Function::Sign if size != Quantity::ZERO => Ok(Quantity::ONE),
        _ => Ok(size),
    };
    compound::mixture_over(engine, cut::at(engine, value, cuts)?, |piece| {
        let range = piece.range();
        if cuts.iter().any(|&cut| range.is_split_by(cut)) {
            let range = image_under(function, range)?;
            return node::unknown(engine, range, piece.growth().plus(Growth::at_most(1.0)));
        }
        if range.never_negative() {
            return positive(piece);
        }
        let size = positive(linear::negated(engine, piece)?)?;
        if function == Function::Abs { Ok(size) } else { linear::negated(engine, size) }
    })
}

/// The totals that pass a comparison with `level`, or with `true` those that fail it.
pub(crate) fn interval_of(comparison: Comparison, level: Total) -> (Interval, bool) {
    let interval = match comparison {
        Comparison::Equal | Comparison::NotEqual => Interval::at(level),
        Comparison::Less => Interval::up_to(Cut::below(level)),
        Comparison::AtMost => Interval::up_to(Cut::above(level)),
        Comparison::Greater => Interval::beyond(Cut::above(level)),
        Comparison::AtLeast => Interval::beyond(Cut::below(level)),
    };
    (interval, comparison == Comparison::NotEqual)
}

/// A range that holds the operator's result for any totals in `a` and `b`.
pub(crate) fn image(operator: Operator, a: Range, b: Range) -> Range {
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
            Ok(Range { low: a.low.min(b.low), high: a.interval().to.min(b.interval().to).total() })
        }
        Operator::Max => Ok(Range { low: a.low.max(b.low), high: a.hull(b).high }),
        Operator::Compare(_) => Ok(Range::new(0, 1)),
    };
    attempt().unwrap_or(Range::ALL)
}

/// A range that holds the function's result for any total in `range`.
pub(crate) fn image_under(function: Function, range: Range) -> Result<Range> {
    Ok(match function {
        Function::Abs if range.never_negative() => range,
        Function::Abs => range.hull(range.scaled(Total::from(-1))?).within(Range::from(0)),
        Function::Sign => Range::new(-1, 1),
        Function::Not => Range::new(0, 1),
        _ => range.mapped(|total| function.apply(total))?,
    })
}

fn reciprocal(range: Range) -> Range {
    if Interval::at(Total::ZERO).meets(range) {
        return Range::ALL;
    }
    let inverse = |end: Option<Total>| end.map_or(Some(Total::ZERO), |x| Total::ONE.checked_div(x));
    Range { low: inverse(range.high), high: inverse(range.low) }
}

fn growth_of(operator: Operator, a: &Quantity, b: &Quantity) -> Growth {
    // No total but zero is nearer to zero than one step of its grid.
    let inverse = |value: &Quantity| {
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
