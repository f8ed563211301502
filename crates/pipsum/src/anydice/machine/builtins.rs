//! The built-in functions.

use super::{Fault, Machine};
use crate::anydice::code::{Builtin, Register};
use crate::anydice::dice::{Calculator, DicePool, Operation};
use crate::anydice::operators::{elements, number, total};
use crate::anydice::sequence::Sequence;
use crate::anydice::value::Value;
use crate::error::{Error, Result};
use crate::model::{Comparison, End};
use crate::pool::Ranks;
use crate::sum::Sum;

impl Machine<'_> {
    /// One run of a builtin whose arguments are being expanded.
    #[inline(never)]
    pub(super) fn builtin_body(&mut self, builtin: Builtin, to: Register) -> Result<(), Fault> {
        let frame = self.frames.last().map(|frame| self.function(frame.function));
        let parameters = frame.iter().flat_map(|function| &function.parameters);
        let registers: smallvec::SmallVec<[_; 4]> = parameters.map(|each| each.register).collect();
        self.registers[to as usize] = self.builtin(builtin, &registers)?.unwrap_or_default();
        Ok(())
    }

    /// The result, unless the arguments have to be expanded for it.
    #[inline]
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[Register],
    ) -> Result<Option<Value>> {
        let argument = |index: usize| &self.registers[arguments[index] as usize];
        let (first, last) = (argument(0), argument(arguments.len() - 1));
        let calculator = &mut self.calculator;
        let has_dice = matches!(first, Value::Dice(_)) || matches!(last, Value::Dice(_));
        let die = match builtin {
            Builtin::Maximum => {
                return Ok(Some(Value::Number(total(first)?.map_or(0, |die| die.max()))));
            }
            Builtin::Explode => {
                let (die, depth) = (total(first)?, self.settings.explode_depth);
                if die.is_some() {
                    self.cuts.explode.get_or_insert(depth);
                    self.cuts.count += 1;
                }
                die.map(|die| calculator.evaluate(Operation::Explode { die, depth })).transpose()?
            }
            Builtin::Keep(_) | Builtin::Middle if matches!(first, Value::Dice(_)) => {
                return Ok(None);
            }
            Builtin::Keep(_) | Builtin::Middle => {
                keep(builtin, number(first)?, (1..arguments.len()).map(argument), calculator)?
            }
            _ if !has_dice => {
                return without_dice(builtin, first, last, self.settings.highest_first, calculator)
                    .map(Some);
            }
            _ if !calculator.tuning.formulas => return Ok(None),
            _ => match with_dice(builtin, first, last, calculator)? {
                Some(dice) => return Ok(Some(dice.into())),
                None => return Ok(None),
            },
        };
        Ok(Some(DicePool::from(die).into()))
    }
}

/// A builtin whose parameters are all `:n` or `:s`, given numbers and sequences.
#[inline]
fn without_dice(
    builtin: Builtin,
    first: &Value,
    last: &Value,
    highest_first: bool,
    calculator: &Calculator,
) -> Result<Value> {
    let ctx = calculator.ctx;
    Ok(Value::Number(match (builtin, first, last) {
        (Builtin::Absolute, ..) => number(first)?.checked_abs().ok_or_else(Error::overflow)?,
        (Builtin::Extreme(End::High), ..) => number(first)?.max(number(last)?),
        (Builtin::Extreme(End::Low), ..) => number(first)?.min(number(last)?),
        (Builtin::Contains, Value::Sequence(sequence), _) => {
            sequence.passing(Comparison::Equal, number(last)?).min(1)
        }
        (Builtin::Contains, ..) => (number(first)? == number(last)?).into(),
        // Counting pairs is symmetric, so a watched roll on either side need not be read whole.
        (Builtin::Count, Value::Sequence(sequence), other) if sequence.is_watched() => {
            sequence.matching(elements(other)?, ctx)?
        }
        (Builtin::Count, other, Value::Sequence(sequence))
        | (Builtin::Count, Value::Sequence(sequence), other) => {
            sequence.matching(elements(other)?, ctx)?
        }
        (Builtin::Count, ..) => (number(first)? == number(last)?).into(),
        (_, Value::Sequence(roll), _) if roll.is_watched() => {
            return Ok(roll.rearranged(builtin == Builtin::Reverse, ctx)?.into());
        }
        _ => {
            let arrange =
                if builtin == Builtin::Sort { Sequence::sorted } else { Sequence::copied };
            let mut sequence = arrange(elements(first)?, ctx)?;
            if builtin == Builtin::Reverse || highest_first {
                sequence.reverse();
            }
            return Ok(sequence.into());
        }
    }))
}

/// The same builtins given dice, where a formula gives what expanding them would.
fn with_dice(
    builtin: Builtin,
    first: &Value,
    last: &Value,
    calculator: &mut Calculator,
) -> Result<Option<DicePool>> {
    let die = match (builtin, first, last) {
        (Builtin::Sort | Builtin::Reverse, ..) => total(first)?,
        (Builtin::Absolute, ..) => {
            total(first)?.map(|die| calculator.evaluate(Operation::Absolute(die))).transpose()?
        }
        (Builtin::Extreme(end), ..) => {
            let sides = total(first)?.zip(total(last)?);
            sides.map(|(a, b)| calculator.evaluate(Operation::Extreme(end, a, b))).transpose()?
        }
        (_, Value::Dice(_), Value::Dice(_)) => return Ok(None),
        (Builtin::Count, Value::Dice(pool), values)
        | (Builtin::Count, values, Value::Dice(pool)) => {
            matches_in(pool, elements(values)?, calculator)?
        }
        (Builtin::Contains, Value::Dice(pool), value) => {
            let matches = matches_in(pool, &[number(value)?], calculator)?;
            matches
                .map(|die| calculator.compare(Comparison::Greater, die, Sum::default()))
                .transpose()?
        }
        _ => return Ok(None),
    };
    Ok(Some(die.into()))
}

/// How many pairs of a die of the pool and one of `values` are equal.
fn matches_in(pool: &DicePool, values: &[i64], calculator: &mut Calculator) -> Result<Option<Sum>> {
    let Some(die) = pool.die() else { return Ok(None) };
    let values = Sequence::sorted(values, calculator.ctx)?;
    let each = calculator.evaluate(Operation::Occurrences(die.clone(), values.items().to_vec()))?;
    each.repeated(pool.count()).map(Some)
}

/// The total of the highest, lowest or middle dice of some pools rolled together.
fn keep<'a>(
    builtin: Builtin,
    wanted: i64,
    pools: impl Iterator<Item = &'a Value>,
    calculator: &mut Calculator,
) -> Result<Option<Sum>> {
    let mut dice = Vec::new();
    for pool in pools {
        dice.extend(match pool {
            Value::Dice(pool) => pool.die().map(|die| (pool.count(), die.clone())),
            _ => Some((1, Sum::constant(number(pool)?))),
        });
    }
    if dice.is_empty() {
        return Ok(None);
    }
    let count = dice.iter().try_fold(0u64, |sum, pool| sum.checked_add(pool.0));
    let count = count.ok_or_else(Error::overflow)?;
    let kept = count.min(wanted.max(0) as u64);
    let skipped = match builtin {
        Builtin::Keep(End::High) => 0,
        Builtin::Keep(End::Low) => count - kept,
        _ => (count - kept) / 2,
    };
    calculator.ranked(dice, Ranks::keeping(skipped, kept, count)).map(Some)
}
