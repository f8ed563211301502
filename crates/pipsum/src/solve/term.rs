//! Terms of dice and draws, whose counts, sizes and test values may be rolled.

use super::pools::unlisted::{self, Unlisted};
use super::{Ask, Solver, Spread, evaluate, memo, pools, spread};
use crate::context::Cost;
use crate::error::{Error, Result};
use crate::model::{Datum, End, Expr, Faces, Member, Operand, PoolTerm, Score};
use crate::number::{Mass, Total};
use crate::quantity::{Engine, Growth, Quantity, Range, Tail, compound, cut, endless, hands, node};
use crate::remedy::Remedy;

#[inline(never)]
pub(super) fn dice(solver: &mut Solver, expr: &Expr, term: &PoolTerm, ask: Ask) -> Result<Spread> {
    let mut values = Vec::with_capacity(term.arguments.len() + term.entries.len());
    for inner in term.arguments.iter().chain(&term.entries) {
        values.push(evaluate::number(solver, inner)?);
    }
    remembered(solver, expr, term, &values, ask.pool && matches!(term.pool.score, Score::Sum))
}

/// Many states roll the same dice, as `(min(a, 3))d6` shows.
#[inline(never)]
fn remembered(
    solver: &mut Solver,
    expr: &Expr,
    term: &PoolTerm,
    values: &[Quantity],
    as_pool: bool,
) -> Result<Spread> {
    let recurs = solver.engine.tuning.remember
        && !solver.names.is_empty()
        && values.iter().all(|value| value.fixed().is_some());
    let key =
        recurs.then(|| (expr.id, as_pool, values.iter().cloned().map(Spread::from).collect()));
    if let Some(known) = key.as_ref().and_then(|key| solver.memo.by_inputs.get(key)) {
        return Ok(known.clone());
    }
    let (arguments, entries) = values.split_at(term.arguments.len());
    let result = if as_pool {
        pool(solver, term, arguments, entries)?
    } else {
        total(solver.engine, term, arguments, entries)?.into()
    };
    if let Some(key) = key {
        solver.memory.grow(memo::entry_bytes(values.len()))?;
        solver.memo.by_inputs.insert(key, result.clone());
    }
    Ok(result)
}

#[inline(never)]
fn pool(
    solver: &mut Solver,
    term: &PoolTerm,
    arguments: &[Quantity],
    entries: &[Quantity],
) -> Result<Spread> {
    let rolled: Vec<_> = arguments.iter().cloned().map(Spread::from).collect();
    let pools = spread::each_combination(solver, &rolled, &mut Vec::new(), &mut |solver, data| {
        let totals = data.iter().map(Datum::number).collect::<Result<Vec<_>>>()?;
        pools::dealt(solver, term.resolve(&totals)?, entries)
    })?;
    unlisted::or_outlined(solver, pools, |solver| {
        let growth = hands::growth_of(&term.pool, entries, arguments);
        let (sizes, faces) = hands::items_of_term(&term.pool, entries, arguments);
        Unlisted::new(solver.engine, (sizes, growth), (faces, growth)).map(Some)
    })
}

#[inline(never)]
fn total(
    engine: Engine,
    term: &PoolTerm,
    arguments: &[Quantity],
    entries: &[Quantity],
) -> Result<Quantity> {
    let total = |totals: &[Total]| hands::value_of(&term.resolve(totals)?, entries, engine);
    if let Some(totals) = arguments.iter().map(Quantity::fixed).collect::<Option<Vec<_>>>() {
        return total(&totals);
    }
    if let Some(value) = rolled_count(engine, term, arguments)? {
        return Ok(value);
    }
    let points = arguments
        .iter()
        .map(|value| cut::into_totals(engine, value))
        .collect::<Result<Vec<_>>>()?;
    let cases: f64 = points.iter().map(|points| points.len() as f64).product();
    engine.ctx.admit(Cost::new(2e3 * cases, 800.0 * cases)).map_err(|error| {
        error.with_help("roll fewer or smaller counts and sizes").or(Remedy::Sample)
    })?;
    let growth = hands::growth_of(&term.pool, entries, arguments);
    let (mut parts, mut picks) = (Vec::new(), vec![0; points.len()]);
    loop {
        let picked = || points.iter().zip(&picks).map(|(points, &pick)| &points[pick]);
        let mass = picked().fold(Mass::ONE, |product, (mass, _)| product.times(mass));
        engine.ctx.tick(picks.len() as u64 * mass.work())?;
        let value = match picked().map(|(_, point)| point.fixed()).collect::<Option<Vec<_>>>() {
            Some(totals) => total(&totals)?,
            None => {
                let values: Vec<_> = picked().map(|(_, point)| point.clone()).collect();
                check_far_end(term, &values)?;
                let range = hands::range_of_term(&term.pool, entries, &values);
                node::unknown(engine, range, growth)?
            }
        };
        parts.push((mass, value));
        let Some(next) = (0..picks.len()).find(|&at| picks[at] + 1 < points[at].len()) else {
            break;
        };
        picks[..next].fill(0);
        picks[next] += 1;
    }
    let value = node::growing_as(engine, compound::mixture(engine, parts)?, growth)?;
    endless::proved(engine, value, |end| {
        end == End::High && hands::rises_without_end(&term.pool, arguments)
    })
}

/// If only the count is rolled, and each die fends for itself, one die is repeated.
fn rolled_count(
    engine: Engine,
    term: &PoolTerm,
    arguments: &[Quantity],
) -> Result<Option<Quantity>> {
    let [Member::Dice(dice)] = &term.pool.members[..] else { return Ok(None) };
    let Operand::Argument(place) = dice.count else { return Ok(None) };
    let total = |(index, value): (usize, &Quantity)| {
        if index == place { Some(Total::ONE) } else { value.fixed() }
    };
    let totals = arguments.iter().enumerate().map(total).collect::<Option<Vec<_>>>();
    let Some(Ok(one)) = totals.map(|totals| term.resolve(&totals)) else { return Ok(None) };
    if !one.treats_dice_alone() {
        return Ok(None);
    }
    let die = hands::value_of(&one, &[], engine)?;
    let span = term.arguments[place].span.clone();
    compound::repeated(engine, arguments[place].clone(), die)
        .map(Some)
        .map_err(|error| error.with_span(span))
}

/// An endless argument passes every face in the end, however far out of reach, and then a reroll
/// such as `1d500r<(d6!)` cannot stop.
fn check_far_end(term: &PoolTerm, arguments: &[Quantity]) -> Result<()> {
    const FAR: i64 = 1 << 62;
    let far = |value: &Quantity| match value.range() {
        Range { low: Some(_), high: None } => Some(FAR.into()),
        Range { low: None, high: Some(_) } => Some((-FAR).into()),
        _ => value.fixed(),
    };
    let mut open = arguments.iter().filter(|value| value.fixed().is_none());
    let only_one = open.next().is_some() && open.next().is_none();
    match arguments.iter().map(far).collect::<Option<Vec<_>>>().filter(|_| only_one) {
        Some(totals) => term.check_ending(&totals),
        None => Ok(()),
    }
}

#[inline(never)]
pub(super) fn draw(solver: &mut Solver, count: &Expr, deck: &Faces, ask: Ask) -> Result<Spread> {
    let (engine, count) = (solver.engine, evaluate::number(solver, count)?);
    if count.tail() == Tail::Rising && count.range().high.is_none() {
        let error = Error::input("this count has no upper end, so it can exceed the deck");
        return Err(error.with_help("cap it, as in `draw(min(d6!, 10), {1..10})`"));
    }
    let counts = spread::cases(solver, &count.into())?;
    spread::mix_over(solver, &counts, &mut |solver, count| {
        let count = count.number()?;
        Ok(match count.fixed() {
            Some(count) if ask.pool => {
                pools::hand(deck.hand_size(count)?, pools::items_of(solver, deck)?)
            }
            Some(count) => compound::drawn(engine, deck, deck.hand_size(count)?)?.into(),
            None => {
                let cards = Range::new(deck.lowest(), deck.highest());
                let range = count.range().times(cards).unwrap_or(Range::ALL);
                node::unknown(engine, range, count.growth().times(Growth::at_most(cards.size())))?
                    .into()
            }
        })
    })
}
