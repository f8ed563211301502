//! Sums, operators and `repeat`.

use smallvec::SmallVec;

use super::linear_form::{self, Linear};
use super::{Ask, Solver, Spread, evaluate, memo, pools, records, spread};
use crate::error::{Error, Result};
use crate::model::{Comparison, Datum, End, Expr, Function, Operator, SumTerm, whole_count};
use crate::number::Total;
use crate::quantity::{Addend, Quantity, Range, arithmetic, compound, linear};

/// The terms of a sum so far.
#[derive(Default)]
struct Summands {
    offset: Option<Total>,
    /// The names that stand for whole rolls. Each must enter once, or it would be rolled twice.
    names: Option<Linear>,
    rolled: Vec<Addend>,
    /// Whatever is not a number, with its sign.
    others: Vec<(i64, Spread)>,
}

/// With `pool`, pools are joined if nothing else is added.
#[inline(never)]
pub(super) fn sum<'e>(
    solver: &mut Solver,
    terms: impl Iterator<Item = &'e SumTerm>,
    pool: bool,
) -> Result<Spread> {
    let mut summands = Summands::default();
    for SumTerm { subtracted, expr } in terms {
        let sign = if *subtracted { -1 } else { 1 };
        if solver.lazy_names == 0 || !summands.add_linear(solver, expr, sign)? {
            summands.add(evaluate::value(solver, expr, Ask::inner(pool))?, sign)?;
        }
    }
    match summands {
        Summands { offset, names: None, .. }
            if summands.rolled.is_empty() && summands.others.is_empty() =>
        {
            Ok(offset.unwrap_or(Total::ZERO).into())
        }
        _ => summands.total(solver),
    }
}

/// The total of separate rolls.
pub(super) fn added(solver: &mut Solver, terms: Vec<Spread>) -> Result<Spread> {
    let mut summands = Summands::default();
    terms.into_iter().try_for_each(|term| summands.add(term, 1))?;
    summands.total(solver)
}

impl Summands {
    #[inline]
    fn add(&mut self, term: Spread, sign: i64) -> Result<()> {
        match term {
            Spread::Sure(Datum::Number(total)) => {
                let offset = self.offset.unwrap_or(Total::ZERO);
                let sum =
                    if sign < 0 { offset.checked_sub(total) } else { offset.checked_add(total) };
                self.offset = Some(sum.ok_or_else(Error::overflow)?);
            }
            Spread::Rolled(quantity) => self.rolled.push(Addend::once(sign, quantity)),
            other => self.others.push((sign, other)),
        }
        Ok(())
    }

    #[inline(never)]
    fn add_linear(&mut self, solver: &mut Solver, term: &Expr, sign: i64) -> Result<bool> {
        let Some(term) = linear_form::of(solver, term) else { return Ok(false) };
        let sum = self.names.take().unwrap_or_default().plus(&term, sign.into());
        self.names = Some(sum.ok_or_else(Error::overflow)?);
        Ok(true)
    }

    #[inline(never)]
    fn total(mut self, solver: &mut Solver) -> Result<Spread> {
        let mut total = None;
        if self.offset.is_some() || self.names.is_some() || !self.rolled.is_empty() {
            let mut addends = shared_dice(solver, self.rolled)?;
            addends.extend(self.names.iter().flat_map(|names| names.addends(solver)));
            total = Some(
                linear::sum_of(solver.engine, addends, self.offset.unwrap_or(Total::ZERO))?.into(),
            );
        }
        if let Some(records) = records::packed_sum(solver, &self.others)? {
            self.others = vec![(1, records)];
        }
        for (sign, other) in self.others {
            total = Some(match total {
                None if sign > 0
                    && other.parts().all(|part| {
                        !matches!(part, Spread::Sure(Datum::Text(_) | Datum::List(_)))
                    }) =>
                {
                    other
                }
                total => add(solver, &total.unwrap_or(Spread::ZERO), &other, sign)?,
            });
        }
        Ok(total.unwrap_or(Spread::ZERO))
    }
}

/// In `r * 2 + 100d6 + 100d8`, the dice make one shared sum for all values of `r`.
fn shared_dice(solver: &mut Solver, dice: Vec<Addend>) -> Result<Vec<Addend>> {
    solver.meter.tick(20 * dice.len() as u64)?;
    if solver.names.is_empty()
        || dice.len() < 2
        || !dice.iter().all(|addend| addend.value.is_shared())
    {
        return Ok(dice);
    }
    let key: Vec<_> = dice.iter().map(|addend| (addend.scale, addend.value.clone())).collect();
    if let Some(known) = solver.memo.sums.get(&key) {
        return Ok(vec![Addend::once(1, known.clone())]);
    }
    solver.memory.grow(memo::entry_bytes(key.len()))?;
    let sum = linear::sum_of(solver.engine, dice, Total::ZERO)?;
    solver.memo.sums.insert(key, sum.clone());
    Ok(vec![Addend::once(1, sum)])
}

/// `a + sign * b`. Two pools are joined.
pub(super) fn add(solver: &mut Solver, a: &Spread, b: &Spread, sign: i64) -> Result<Spread> {
    match (a, b) {
        (Spread::Mixed(_), _) => {
            spread::each_part(solver, a, &mut |solver, a| add(solver, a, b, sign))
        }
        (_, Spread::Mixed(_)) => {
            spread::each_part(solver, b, &mut |solver, b| add(solver, a, b, sign))
        }
        _ if a.is_pool() && b.is_pool() => pools::joined(solver, vec![a.clone(), b.clone()]),
        _ if a.is_pool() || b.is_pool() => {
            let (a, b) = (pools::total(solver, a.clone())?, pools::total(solver, b.clone())?);
            add(solver, &a, &b, sign)
        }
        (Spread::Sure(a), Spread::Sure(b)) => Ok(Spread::Sure(a.plus(b, sign)?)),
        _ => match a.as_number().zip(b.as_number()) {
            Some((a, b)) => Ok(linear::sum_of(
                solver.engine,
                [Addend::once(1, a), Addend::once(sign, b)],
                Total::ZERO,
            )?
            .into()),
            None => {
                spread::each_combination_within(solver, &[a.clone(), b.clone()], &mut |_, both| {
                    Ok(Spread::Sure(both[0].plus(&both[1], sign)?))
                })
            }
        },
    }
}

#[inline(never)]
pub(super) fn chain(
    solver: &mut Solver,
    expr: &Expr,
    first: &Expr,
    rest: &[(Operator, Expr)],
) -> Result<Spread> {
    if solver.lazy_names > 0
        && let Some(result) = linear_form::in_lazy_names(solver, expr)?
    {
        return Ok(result.into());
    }
    let left = evaluate::value(solver, first, Ask::TOTAL)?;
    continue_chain(solver, left, first, rest)
}

/// The rest of a chain whose `first` part came to `left`.
pub(super) fn continue_chain(
    solver: &mut Solver,
    mut left: Spread,
    first: &Expr,
    rest: &[(Operator, Expr)],
) -> Result<Spread> {
    // A run of `max` or of `min` is one ranking.
    let mut waiting = SmallVec::<[Spread; 0]>::new();
    for (place, (operator, written)) in rest.iter().enumerate() {
        let right = evaluate::value(solver, written, Ask::TOTAL)?;
        let goes_on = matches!(operator, Operator::Min | Operator::Max)
            && rest.get(place + 1).is_some_and(|(next, _)| next == operator);
        let result = match (&left, &right) {
            (Spread::Sure(Datum::Number(a)), Spread::Sure(Datum::Number(b)))
                if goes_on || waiting.is_empty() =>
            {
                operator.apply(*a, *b).map(Spread::from)
            }
            _ if goes_on => {
                waiting.push(std::mem::replace(&mut left, right));
                continue;
            }
            _ => operate(solver, *operator, &left, &right, &std::mem::take(&mut waiting)),
        };
        let span =
            || first.span.start.min(written.span.start)..written.span.end.max(first.span.end);
        left = result.map_err(|error| error.with_span(span()))?;
    }
    Ok(left)
}

/// `more` are further operands of a `min` or a `max`.
#[inline(never)]
pub(super) fn operate(
    solver: &mut Solver,
    operator: Operator,
    a: &Spread,
    b: &Spread,
    more: &[Spread],
) -> Result<Spread> {
    let engine = solver.engine;
    match operator {
        Operator::Min | Operator::Max => {
            let all = more.iter().chain([a, b]).map(Spread::number).collect::<Result<_>>()?;
            Ok(arithmetic::extreme(
                engine,
                if operator == Operator::Max { End::High } else { End::Low },
                all,
            )?
            .into())
        }
        Operator::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual))
            if !(a.is_number() && b.is_number()) =>
        {
            match (a, b) {
                (Spread::Mixed(_), _) => spread::each_part(solver, a, &mut |solver, a| {
                    operate(solver, operator, a, b, &[])
                }),
                (Spread::Sure(a), Spread::Sure(b)) => {
                    Ok(Spread::Sure(a.passes(comparison, b)?.into()))
                }
                (Spread::Rolled(number), Spread::Sure(_)) if number.range() != Range::ALL => {
                    Ok(Spread::Sure((comparison != Comparison::Equal).into()))
                }
                (Spread::Rolled(_), Spread::Sure(level)) => {
                    let cases = spread::cases(solver, a)?;
                    spread::mix_over(solver, &cases, &mut |solver, case| match case {
                        Spread::Sure(datum) => {
                            Ok(Spread::Sure(datum.passes(comparison, level)?.into()))
                        }
                        _ => Ok(spread::blurred(
                            solver,
                            &[false, true].map(|truth| Spread::Sure(truth.into())),
                        )?),
                    })
                }
                _ => operate(solver, operator, b, a, &[]),
            }
        }
        _ => Ok(arithmetic::operate(engine, operator, a.number()?, b.number()?)?.into()),
    }
}

#[inline(never)]
pub(super) fn apply(solver: &mut Solver, function: Function, inner: &Expr) -> Result<Spread> {
    let argument = evaluate::value(solver, inner, Ask::TOTAL)?;
    Ok(arithmetic::apply(solver.engine, function, argument.number()?)?.into())
}

#[inline(never)]
pub(super) fn repeat(solver: &mut Solver, count: &Expr, body: &Expr) -> Result<Spread> {
    let times = evaluate::number(solver, count)?;
    if solver.leaves_out(&times.clone().into()) {
        return solver.stand_in();
    }
    let never = times.range().high.is_some_and(|high| high <= Total::ZERO);
    let once = |solver: &mut Solver| evaluate::value(solver, body, Ask::TOTAL);
    let body = if never { Spread::ZERO } else { pools::apart(solver, once)? };
    repeated(solver, times, &body, count)
}

#[inline(never)]
pub(super) fn repeated(
    solver: &mut Solver,
    times: Quantity,
    body: &Spread,
    count: &Expr,
) -> Result<Spread> {
    let at_count = |error: Error| error.with_span(count.span.clone());
    match body.as_number() {
        Some(body) => Ok(compound::repeated(solver.engine, times, body).map_err(at_count)?.into()),
        None => {
            let growth = times.growth().times(body.growth());
            let total = spread::each_outcome(solver, &times.into(), &mut |solver, times| {
                copies(solver, whole_count(times.number()?).map_err(at_count)?, body)
            })?;
            Ok(spread::growing_as(solver, total, growth)?)
        }
    }
}

/// The total of `count` separate rolls.
pub(super) fn copies(solver: &mut Solver, count: u64, each: &Spread) -> Result<Spread> {
    let times = i64::try_from(count).map_err(|_| Error::overflow())?;
    match each {
        _ if count <= 1 => Ok(if count == 0 { Spread::ZERO } else { each.clone() }),
        Spread::Sure(datum) => Ok(Spread::Sure(Datum::ZERO.plus(datum, times)?)),
        Spread::Rolled(quantity) => {
            Ok(linear::copies(solver.engine, count, quantity.clone())?.into())
        }
        _ => match records::packed_sum(solver, &[(times, each.clone())])? {
            Some(sum) => Ok(sum),
            None => (1..count).try_fold(each.clone(), |sum, _| add(solver, &sum, each, 1)),
        },
    }
}
