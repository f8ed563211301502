//! The three types of the language.

use std::sync::Arc;

use super::dice::DicePool;
use super::sequence::Sequence;
use crate::error::Result;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    /// What a variable holds before it is assigned.
    #[default]
    Unset,
    Number(i64),
    Sequence(Arc<Sequence>),
    Dice(Arc<DicePool>),
}

impl Value {
    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Value::Unset => "nothing",
            Value::Number(_) => "a number",
            Value::Sequence(_) => "a sequence",
            Value::Dice(dice) if dice.count() > 1 => "a pool of dice",
            Value::Dice(_) => "a die",
        }
    }

    /// How many elements an operation on this value may have to walk.
    pub(crate) fn length(&self) -> u64 {
        match self {
            Value::Sequence(sequence) => sequence.len() as u64,
            _ => 1,
        }
    }

    pub(crate) fn is_watched(&self) -> bool {
        matches!(self, Value::Sequence(sequence) if sequence.is_watched())
    }

    pub(crate) fn is_unshared_sequence(&self) -> bool {
        matches!(self, Value::Sequence(sequence) if Arc::strong_count(sequence) == 1)
    }

    /// Has `write` fill in a sequence: the present one, if nothing else holds it, or a new one.
    #[inline]
    pub(crate) fn rewrite(
        &mut self,
        write: impl FnOnce(&mut Sequence) -> Result<()>,
    ) -> Result<()> {
        if let Value::Sequence(held) = self
            && let Some(sequence) = Arc::get_mut(held)
        {
            return write(sequence);
        }
        let mut sequence = Sequence::default();
        write(&mut sequence)?;
        *self = sequence.into();
        Ok(())
    }

    /// Stores a number, with no call to drop the old value if that was a number too.
    #[inline(always)]
    pub(crate) fn set(&mut self, number: i64) {
        match self {
            Value::Number(old) => *old = number,
            _ => *self = Value::Number(number),
        }
    }
}

impl From<Sequence> for Value {
    fn from(sequence: Sequence) -> Self {
        Value::Sequence(Arc::new(sequence))
    }
}

impl From<DicePool> for Value {
    fn from(dice: DicePool) -> Self {
        Value::Dice(Arc::new(dice))
    }
}
