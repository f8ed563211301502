//! Finds a body that takes a `:s` parameter apart only die by die, with `loop` or `@`.
//!
//! Each die is then read as a `:n` parameter would be, so neighbouring faces can be merged in the
//! same way. Merging any others would change the order of the sorted roll.

use super::ExpandedCall;
use crate::anydice::code::{Op, Operands, Register, RegisterRole};
use crate::anydice::syntax::tree::Prefix;
use crate::anydice::value::Value;

/// How an instruction reads the roll.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ElementReading {
    /// Not at all, or only to measure it or to start a loop.
    Blind,
    /// It takes the die at the position in `left`.
    Pick,
    /// It counts the dice that pass a test against a fixed number.
    Count,
}

pub(super) struct Elements {
    /// For each instruction of the body.
    pub(super) readings: Vec<ElementReading>,
    /// The variables that may hold one of the dice.
    pub(super) holders: Vec<Register>,
}

impl ExpandedCall<'_> {
    /// `None` if the body reads the roll in any other way, or never takes a die from it.
    pub(super) fn elements(&self, roll: Register) -> Option<Elements> {
        let body = self.program.body(self.function);
        let (mut readings, mut holders, mut takes_dice) = (Vec::new(), Vec::new(), false);
        for (at, op) in body.iter().enumerate() {
            readings.push(match *op {
                _ if !op.inputs().contains(&roll) => ElementReading::Blind,
                Op::Prefix { operator: Prefix::Length, .. } => ElementReading::Blind,
                Op::EnterSequence { state, .. } => {
                    takes_dice = true;
                    holders.push(state.variable);
                    ElementReading::Blind
                }
                Op::At(Operands { to, left, .. }) if self.is_number(left, &body[..at]) => {
                    takes_dice = true;
                    holders.extend(Some(to).filter(|&to| !self.is_temporary(to)));
                    ElementReading::Pick
                }
                Op::Compare(_, Operands { left, right, .. })
                | Op::JumpUnlessHolds { left, right, .. }
                    if self.is_fixed_number(left) || self.is_fixed_number(right) =>
                {
                    ElementReading::Count
                }
                _ => return None,
            });
        }
        let escapes = holders.iter().any(|holder| self.scope.exposed.contains(holder));
        (takes_dice && !escapes).then_some(Elements { readings, holders })
    }

    fn is_temporary(&self, register: Register) -> bool {
        self.program.roles[register as usize] == RegisterRole::Temporary
    }

    fn is_fixed_number(&self, register: Register) -> bool {
        matches!(self.fixed(register), Some(Value::Number(_)))
    }

    /// Whether a position is sure not to be a sequence, which would add up several dice.
    fn is_number(&self, position: Register, before: &[Op]) -> bool {
        let gives_number = |op: &Op| {
            matches!(op, Op::Prefix { operator: Prefix::Length, .. } | Op::EnterRange { .. })
                || matches!(op, Op::Add(_) | Op::Subtract(_) | Op::Arithmetic(..))
        };
        let writes = |op: &&Op| op.output() == Some(position);
        if self.is_temporary(position) {
            return before.iter().rfind(writes).is_some_and(gives_number);
        }
        let is_own =
            self.function.locals.contains(&position) && !self.scope.inherited.contains(&position);
        let body = self.program.body(self.function);
        self.is_fixed_number(position) || (is_own && body.iter().filter(writes).all(gives_number))
    }
}

/// Splits classes of faces so that each is a run of neighbours.
pub(super) fn neighbours_only(classes: &[usize]) -> Vec<usize> {
    let runs = classes.chunk_by(|a, b| a == b).enumerate();
    runs.flat_map(|(run, faces)| std::iter::repeat_n(run, faces.len())).collect()
}
