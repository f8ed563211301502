//! Expressions to instructions.

use super::compile::Compiler;
use super::{Address, CallSite, Op, Operands, Register, RegisterRole};
use crate::anydice::dice::DicePool;
use crate::anydice::sequence::Sequence;
use crate::anydice::syntax::tree::{
    Expression, Infix, NumericOperator, Phrase, Prefix, SequenceItem,
};
use crate::anydice::value::Value;

/// Longer constant sequences are built as the program runs, where memory is counted.
const MAX_FOLDED_ITEMS: i64 = 100;

impl<'a> Compiler<'a> {
    /// Gives the register that will hold the value: `wanted`, or else a temporary, if it takes
    /// an instruction to compute. Only the last instruction writes to `wanted`.
    pub(super) fn expression(
        &mut self,
        expression: &Expression<'a>,
        wanted: Option<Register>,
    ) -> Register {
        let (live, span) = (self.live, &expression.span);
        let (op, to) = match &expression.form {
            Phrase::Number(number) => return self.number(*number),
            Phrase::Variable(name) => return self.mention(name, span),
            Phrase::Chain(first, rest) => return self.chain(first, rest, wanted),
            &Phrase::Prefix(operator, ref operand) => {
                if let (Prefix::Minus, Phrase::Number(number)) = (operator, &operand.form) {
                    return self.number(-number);
                }
                let from = self.expression(operand, None);
                if operator == Prefix::Die
                    && let Some(die) = self.standard_dice(1, from)
                {
                    return die;
                }
                let to = self.destination(live, wanted);
                (Op::Prefix { operator, to, from }, to)
            }
            Phrase::Sequence(items) => {
                let items = self.items(items);
                if let Some(constant) = self.fold(&items) {
                    return self.register(RegisterRole::Constant, Sequence::short(constant).into());
                }
                let to = self.destination(live, wanted);
                (Op::Sequence { to, items }, to)
            }
            Phrase::Call(name, arguments) => {
                let first = self.here();
                let arguments = arguments.iter().map(|each| self.expression(each, None)).collect();
                let (name, to) = (self.name(name), self.destination(live, wanted));
                self.assignments.call(name);
                self.calls.push((name, first, self.here()));
                (Op::Call(Box::new(CallSite { name, arguments, to, live })), to)
            }
        };
        self.emit(op, span);
        to
    }

    /// Frees the operands' temporaries, and picks the register for the result.
    fn destination(&mut self, live: usize, wanted: Option<Register>) -> Register {
        self.live = live;
        wanted.unwrap_or_else(|| self.temporary())
    }

    fn chain(
        &mut self,
        first: &Expression<'a>,
        rest: &[(Infix, Expression<'a>)],
        wanted: Option<Register>,
    ) -> Register {
        let live = self.live;
        let mut left = self.expression(first, None);
        for (index, (operator, operand)) in rest.iter().enumerate() {
            let right = self.expression(operand, None);
            if *operator == Infix::Dice
                && let Some(count) = self.constant(left)
                && let Some(dice) = self.standard_dice(count, right)
            {
                left = dice;
                continue;
            }
            let to = self.destination(live, wanted.filter(|_| index + 1 == rest.len()));
            let operands = Operands { to, left, right };
            let op = match *operator {
                Infix::Arithmetic(NumericOperator::Add) => Op::Add(operands),
                Infix::Arithmetic(NumericOperator::Subtract) => Op::Subtract(operands),
                Infix::Arithmetic(operator) => Op::Arithmetic(operator, operands),
                Infix::Compare(test) => Op::Compare(test, operands),
                Infix::At => Op::At(operands),
                Infix::Dice => Op::Dice(operands),
            };
            self.emit(op, &(first.span.start..operand.span.end));
            left = to;
        }
        left
    }

    /// Emits a jump, yet to be aimed, that is taken when the condition is false.
    pub(super) fn jump_unless(&mut self, condition: &Expression<'a>) -> Address {
        let (live, start) = (self.live, self.program.code.len());
        let value = self.expression(condition, None);
        self.live = live;
        let op = match self.program.code[start..].last() {
            Some(&Op::Compare(test, Operands { left, right, .. })) => {
                self.program.code.pop();
                self.program.spans.pop();
                Op::JumpUnlessHolds { test, left, right, target: 0 }
            }
            _ => Op::JumpUnless { condition: value, target: 0 },
        };
        self.emit(op, &condition.span)
    }

    fn items(&mut self, items: &[SequenceItem<Expression<'a>>]) -> Box<[SequenceItem<Register>]> {
        let compiled = items.iter().map(|item| SequenceItem {
            first: self.expression(&item.first, None),
            last: item.last.as_ref().map(|last| self.expression(last, None)),
            repeats: item.repeats.as_ref().map(|repeats| self.expression(repeats, None)),
        });
        compiled.collect()
    }

    fn constant(&self, register: Register) -> Option<i64> {
        match self.program.registers[register as usize] {
            Value::Number(number) => Some(number),
            _ => None,
        }
    }

    /// A constant for dice such as `3d6`.
    fn standard_dice(&mut self, count: i64, sides: Register) -> Option<Register> {
        let dice = DicePool::pool(count, DicePool::standard(self.constant(sides)?).ok()?).ok()?;
        Some(self.register(RegisterRole::Constant, dice.into()))
    }

    /// The elements of a short literal that holds only numbers.
    fn fold(&self, items: &[SequenceItem<Register>]) -> Option<Vec<i64>> {
        let number = |register| self.constant(register);
        let mut elements = Vec::new();
        for item in items {
            let first = number(item.first)?;
            let last = item.last.map_or(Some(first), number)?;
            let room = MAX_FOLDED_ITEMS - elements.len() as i64;
            if item.repeats.is_some() || last.checked_sub(first)? >= room {
                return None;
            }
            elements.extend(first..=last);
        }
        Some(elements)
    }
}
