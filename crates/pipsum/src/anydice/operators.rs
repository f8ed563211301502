//! What each operator means for each pair of types.

use super::dice::{Calculator, DicePool, Operation};
use super::integer::{digit, digit_count};
use super::sequence::Sequence;
use super::syntax::tree::{Infix, Prefix};
use super::value::Value;
use crate::error::{Error, Result};
use crate::model::Comparison;
use crate::pool::{RankRun, Ranks};
use crate::sum::Sum;

/// A number, or the sum of a sequence.
#[inline]
pub(super) fn number(value: &Value) -> Result<i64> {
    match value {
        Value::Number(number) => Ok(*number),
        Value::Sequence(sequence) => sequence.sum(),
        _ => Err(not_a_number(value)),
    }
}

#[cold]
fn not_a_number(value: &Value) -> Error {
    Error::input(format!("a number is needed here, but this is {}", value.type_name())).with_help(
        "pass the dice to a function parameter marked `:n`, which is a number in each run",
    )
}

/// The elements of a sequence, or a number as the only element.
#[inline]
pub(super) fn elements(value: &Value) -> Result<&[i64]> {
    match value {
        Value::Number(number) => Ok(std::slice::from_ref(number)),
        Value::Sequence(sequence) => Ok(sequence.items()),
        _ => Err(not_a_number(value)),
    }
}

/// The value as one die, with sequences summed and pools totalled; `None` is the empty die.
pub(super) fn total(value: &Value) -> Result<Option<Sum>> {
    match value {
        Value::Dice(dice) => dice.total(),
        _ => Ok(Some(Sum::constant(number(value)?))),
    }
}

pub(super) fn prefix(
    operator: Prefix,
    value: &Value,
    calculator: &mut Calculator,
) -> Result<Value> {
    Ok(match (operator, value) {
        (Prefix::Plus, _) => value.clone(),
        (Prefix::Die, _) => roll(&Value::Number(1), value, calculator)?,
        (Prefix::Length, Value::Dice(dice)) => {
            Value::Number(dice.count().try_into().map_err(|_| Error::overflow())?)
        }
        (Prefix::Length, Value::Sequence(sequence)) => Value::Number(sequence.len() as i64),
        (Prefix::Length, _) => Value::Number(digit_count(number(value)?)),
        (Prefix::Minus, Value::Dice(dice)) => dice.negated()?.into(),
        (Prefix::Minus, _) => {
            Value::Number(number(value)?.checked_neg().ok_or_else(Error::overflow)?)
        }
        (Prefix::Not, Value::Dice(_)) => {
            compare(Comparison::Equal, value, &Value::Number(0), calculator)?
        }
        (Prefix::Not, _) => Value::Number((number(value)? == 0).into()),
    })
}

pub(super) fn infix(
    operator: Infix,
    left: &Value,
    right: &Value,
    highest_first: bool,
    calculator: &mut Calculator,
) -> Result<Value> {
    let has_dice = matches!(left, Value::Dice(_)) || matches!(right, Value::Dice(_));
    match (operator, left, right) {
        (Infix::Dice, ..) => roll(left, right, calculator),
        _ if !has_dice => without_dice(operator, left, right, highest_first).map(Value::Number),
        (Infix::Arithmetic(operator), ..) => {
            Ok(DicePool::from(calculator.arithmetic(operator, total(left)?, total(right)?)?).into())
        }
        (Infix::Compare(test), ..) => compare(test, left, right, calculator),
        (Infix::At, Value::Number(_) | Value::Sequence(_), Value::Dice(dice)) => {
            Ok(at(elements(left)?, dice, highest_first, calculator)?.into())
        }
        (Infix::At, ..) => Err(Error::input("the position before `@` cannot be a die")
            .with_help("pass the die to a function parameter marked `:n`, and use `@` there")),
    }
}

/// Any operator but `d`, on numbers and sequences.
pub(super) fn without_dice(
    operator: Infix,
    left: &Value,
    right: &Value,
    highest_first: bool,
) -> Result<i64> {
    match (operator, left, right) {
        (Infix::Arithmetic(operator), ..) => {
            let left = number(left)?;
            operator.apply(left, number(right)?).ok_or_else(|| operator.failure(left))
        }
        (Infix::Compare(test), Value::Sequence(left), Value::Sequence(right)) => {
            Ok(test.accepts(left.items().cmp(right.items())).into())
        }
        (Infix::Compare(test), Value::Sequence(left), _) => Ok(left.passing(test, number(right)?)),
        (Infix::Compare(test), _, Value::Sequence(right)) => {
            Ok(right.passing(test.mirrored(), number(left)?))
        }
        (Infix::Compare(test), ..) => Ok(test.holds(number(left)?, number(right)?).into()),
        (_, _, Value::Sequence(right)) => right.sum_at(elements(left)?),
        _ => {
            let right = number(right)?;
            Ok(elements(left)?.iter().map(|&position| digit(right, position, highest_first)).sum())
        }
    }
}

fn compare(
    test: Comparison,
    left: &Value,
    right: &Value,
    calculator: &mut Calculator,
) -> Result<Value> {
    let sides = total(left)?.zip(total(right)?);
    let die = sides.map(|(left, right)| calculator.compare(test, left, right)).transpose()?;
    Ok(DicePool::from(die).into())
}

/// `count d sides`.
fn roll(count: &Value, sides: &Value, calculator: &mut Calculator) -> Result<Value> {
    calculator.spend(80)?;
    let die = match (count, sides) {
        (Value::Dice(_), Value::Dice(dice)) => dice.total()?,
        (_, Value::Dice(dice)) if number(count)? == 1 && dice.die().is_some() => {
            return Ok(sides.clone());
        }
        (_, Value::Dice(dice)) => dice.total()?,
        (_, Value::Sequence(faces)) => calculator.with_faces(faces.items())?,
        _ => Some(DicePool::standard(number(sides)?)?),
    };
    let dice = match (count, die) {
        (Value::Dice(count), die) => match count.total()?.zip(die) {
            Some((count, die)) => calculator.evaluate(Operation::Repeat { count, die })?.into(),
            None => DicePool::HOLLOW,
        },
        (_, Some(die)) => DicePool::pool(number(count)?, die)?,
        (_, None) => DicePool::EMPTY,
    };
    Ok(dice.into())
}

/// The sum of the dice at `positions` in the sorted roll.
fn at(
    positions: &[i64],
    dice: &DicePool,
    highest_first: bool,
    calculator: &mut Calculator,
) -> Result<DicePool> {
    let count = dice.count();
    let exists =
        |position: &&i64| u64::try_from(**position).is_ok_and(|at| (1..=count).contains(&at));
    let Some(die) = dice.die() else {
        let reads_nothing = count > 0 && !positions.iter().any(|position| exists(&position));
        return Ok(reads_nothing.then(Sum::default).into());
    };
    let positions = Sequence::sorted(positions, calculator.ctx)?;
    let (mut runs, mut next) = (Vec::new(), 1);
    for run in positions.items().chunk_by(|a, b| a == b).filter(|run| exists(&&run[0])) {
        runs.push(RankRun { len: run[0] as u64 - next, multiplier: 0 });
        runs.push(RankRun { len: 1, multiplier: run.len() as i64 });
        next = run[0] as u64 + 1;
    }
    let ranks = Ranks::new(runs, count);
    let ranks = if highest_first { ranks } else { ranks.reversed() };
    Ok(calculator.ranked(vec![(count, die.clone())], ranks)?.into())
}
