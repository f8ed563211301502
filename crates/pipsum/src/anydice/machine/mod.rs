//! Runs a compiled program. Calls live on the heap, so no program can overflow the stack.

mod builtins;
mod calls;
mod cuts;
mod faults;
mod memo;
mod sequences;
mod statements;
mod threads;

use super::ProgramRun;
use super::code::{Compiled, LoopCode, Op, Operands, Register, Scopes};
use super::dice::Calculator;
use super::integer::digit;
use super::operators;
use super::syntax::tree::{Infix, NumericOperator, Prefix};
use super::value::Value;
use crate::context::Reservation;
use crate::error::Result;
use crate::model::Comparison;
use calls::{CallFrame, Habits};
use cuts::{CutMarks, Cuts};
use faults::Fault;
use memo::CallMemo;
pub(super) use statements::Settings;

/// An address past all the code, at which the machine stops.
const HALT: usize = usize::MAX;

struct Machine<'a> {
    program: &'a Compiled<'a>,
    registers: Vec<Value>,
    /// The function that each name now means.
    bindings: Vec<Option<usize>>,
    settings: Settings,
    frames: Vec<CallFrame<'a>>,
    /// The callers' values of the registers that the calls under way have taken over.
    saved: Vec<Value>,
    /// How many calls are under way, counting those of the machine that started this thread.
    depth: u64,
    /// The greatest depth that the current call has tried to reach.
    deepest: u64,
    /// Covers the outputs, and `stack_bytes` of frames and saved values.
    memory: Reservation,
    stack_bytes: u64,
    scopes: Scopes,
    habits: Vec<Habits>,
    memo: CallMemo,
    calculator: Calculator<'a>,
    cuts: Cuts,
    marks: CutMarks,
    outputs: Vec<super::ProgramOutput>,
}

pub(super) fn run<'a>(
    program: &'a Compiled<'a>,
    settings: Settings,
    calculator: Calculator<'a>,
) -> Result<ProgramRun> {
    calculator.ctx.poll()?;
    let mut machine = Machine::new(program, program.registers.clone(), calculator)?;
    machine.settings = settings;
    machine.run_from(0)?;
    Ok(ProgramRun { warnings: machine.warnings(), outputs: machine.outputs })
}

impl<'a> Machine<'a> {
    fn new(
        program: &'a Compiled<'a>,
        registers: Vec<Value>,
        calculator: Calculator<'a>,
    ) -> Result<Self> {
        Ok(Self {
            program,
            registers,
            bindings: program.bindings.clone(),
            settings: Settings::DEFAULT,
            frames: Vec::new(),
            saved: Vec::new(),
            depth: 0,
            deepest: 0,
            memory: calculator.ctx.reserve(0)?,
            stack_bytes: 0,
            scopes: Scopes::default(),
            habits: vec![Habits::default(); program.functions.len()],
            memo: CallMemo::default(),
            calculator,
            cuts: Cuts::default(),
            marks: CutMarks::default(),
            outputs: Vec::new(),
        })
    }

    fn run_from(&mut self, mut at: usize) -> Result<()> {
        let code = &self.program.code[..];
        while let Some(op) = code.get(at) {
            if self.depth == 0 && self.cuts.count != 0 {
                self.follow_cuts(at)?;
            }
            at = match self.step(op, at) {
                Ok(next) => next,
                Err(fault) => self.recover(fault, at)?,
            };
        }
        Ok(())
    }

    /// Executes one instruction, and gives the address of the next.
    #[inline(always)]
    fn step(&mut self, op: &'a Op, at: usize) -> Result<usize, Fault> {
        match *op {
            Op::Copy { to, from } => match self.registers[from as usize] {
                Value::Number(number) => self.set(to, number),
                _ => self.registers[to as usize] = read(&self.registers, from)?.clone(),
            },
            Op::Prefix { operator, to, from } => match (operator, &self.registers[from as usize]) {
                (Prefix::Length, Value::Sequence(sequence)) => self.set(to, sequence.len() as i64),
                _ => self.prefix(operator, to, from)?,
            },
            Op::Add(operands) => self.arithmetic(NumericOperator::Add, operands)?,
            Op::Subtract(operands) => self.arithmetic(NumericOperator::Subtract, operands)?,
            Op::Arithmetic(operator, operands) => self.arithmetic(operator, operands)?,
            Op::Compare(test, operands) => {
                match self.compare(test, operands.left, operands.right)? {
                    Some(count) => self.set(operands.to, count),
                    None => self.infix(Infix::Compare(test), operands)?,
                }
            }
            Op::At(operands) => match self.pair(operands.left, operands.right) {
                (&Value::Number(position), Value::Sequence(sequence)) => {
                    self.set(operands.to, sequence.at(position));
                }
                (&Value::Number(position), &Value::Number(number)) => {
                    self.set(operands.to, digit(number, position, self.settings.highest_first));
                }
                _ => self.infix(Infix::At, operands)?,
            },
            Op::Dice(operands) => self.infix(Infix::Dice, operands)?,
            Op::Sequence { to, ref items } => self.sequence(to, items)?,
            Op::Call(ref call) => return self.call(call, at),
            Op::Builtin { builtin, to } => self.builtin_body(builtin, to)?,
            Op::Jump(target) => return Ok(target as usize),
            Op::JumpUnless { condition, target } => match self.registers[condition as usize] {
                Value::Number(0) => return Ok(target as usize),
                Value::Number(_) => {}
                _ => return Err(self.bad_condition(read(&self.registers, condition)?, at)),
            },
            Op::JumpUnlessHolds { test, left, right, target } => {
                let holds = match self.compare(test, left, right)? {
                    Some(count) => count != 0,
                    None => self.holds(test, left, right, at)?,
                };
                if !holds {
                    return Ok(target as usize);
                }
            }
            Op::EnterRange { first, last, state, exit } => {
                let (first, last) = (self.number(first)?, self.number(last)?);
                if first > last {
                    return Ok(exit as usize);
                }
                self.set(state.bound, last);
                self.turn(state, first, first);
            }
            Op::NextInRange { state, body } => {
                if let (&Value::Number(cursor), &Value::Number(last)) =
                    self.pair(state.cursor, state.bound)
                    && cursor < last
                {
                    self.turn(state, cursor + 1, cursor + 1);
                    return self.repeat(body as usize, at);
                }
            }
            Op::EnterSequence { over, state } => self.enter_sequence(over, state)?,
            Op::NextInSequence { state, body } => {
                if let (&Value::Number(index), Value::Sequence(sequence)) =
                    self.pair(state.cursor, state.bound)
                    && let Some(&element) = sequence.items().get(index as usize)
                {
                    self.turn(state, index + 1, element);
                    return self.repeat(body as usize, at);
                }
                // Letting go allows the sequence to be rewritten in place.
                self.registers[state.bound as usize] = Value::Unset;
            }
            Op::Result(from) => return self.finish_run(Some(from)),
            Op::NoResult => return self.finish_run(None),
            Op::Output { value, ref label } => self.output(value, label.as_deref())?,
            Op::Set(ref setting) => self.apply(setting)?,
            Op::Define { function, after } => {
                self.define(function);
                return Ok(after as usize);
            }
            Op::Stop => return Ok(HALT),
        }
        Ok(at + 1)
    }

    #[inline(always)]
    fn pair(&self, left: Register, right: Register) -> (&Value, &Value) {
        (&self.registers[left as usize], &self.registers[right as usize])
    }

    #[inline(always)]
    fn set(&mut self, register: Register, number: i64) {
        self.registers[register as usize].set(number);
    }

    #[inline(always)]
    fn number(&mut self, register: Register) -> Result<i64, Fault> {
        let value = read(&self.registers, register)?;
        self.calculator.work += value.length();
        Ok(operators::number(value)?)
    }

    #[inline(always)]
    fn turn(&mut self, state: LoopCode, cursor: i64, element: i64) {
        self.set(state.cursor, cursor);
        self.set(state.variable, element);
    }

    /// Every loop comes through here, so this is where time is checked.
    #[inline(always)]
    fn repeat(&mut self, body: usize, end: usize) -> Result<usize, Fault> {
        self.calculator.spend(2 * (end - body) as u64 + 2)?;
        Ok(body)
    }

    #[inline(always)]
    fn arithmetic(&mut self, operator: NumericOperator, operands: Operands) -> Result<(), Fault> {
        if let (&Value::Number(left), &Value::Number(right)) =
            self.pair(operands.left, operands.right)
            && let Some(result) = operator.apply(left, right)
        {
            self.set(operands.to, result);
            return Ok(());
        }
        self.infix(Infix::Arithmetic(operator), operands)
    }

    /// The commonest comparisons, which are those with a number on the right.
    #[inline(always)]
    fn compare(
        &mut self,
        test: Comparison,
        left: Register,
        right: Register,
    ) -> Result<Option<i64>> {
        Ok(match (&self.registers[left as usize], &self.registers[right as usize]) {
            (&Value::Number(left), &Value::Number(right)) => Some(test.holds(left, right).into()),
            (Value::Sequence(sequence), &Value::Number(number)) => {
                self.calculator.spend(sequence.len() as u64)?;
                Some(sequence.passing(test, number))
            }
            _ => None,
        })
    }

    #[inline(never)]
    fn prefix(&mut self, operator: Prefix, to: Register, from: Register) -> Result<(), Fault> {
        let value = read(&self.registers, from)?;
        self.calculator.spend(5 + value.length())?;
        self.registers[to as usize] = operators::prefix(operator, value, &mut self.calculator)?;
        Ok(())
    }

    #[inline(never)]
    fn infix(&mut self, operator: Infix, operands: Operands) -> Result<(), Fault> {
        self.registers[operands.to as usize] =
            self.evaluate(operator, operands.left, operands.right)?;
        Ok(())
    }

    #[inline(always)]
    fn evaluate(
        &mut self,
        operator: Infix,
        left: Register,
        right: Register,
    ) -> Result<Value, Fault> {
        let (left, right) = (read(&self.registers, left)?, read(&self.registers, right)?);
        self.calculator.spend(5 + left.length() + right.length())?;
        Ok(operators::infix(
            operator,
            left,
            right,
            self.settings.highest_first,
            &mut self.calculator,
        )?)
    }

    #[inline(never)]
    fn holds(
        &mut self,
        test: Comparison,
        left: Register,
        right: Register,
        at: usize,
    ) -> Result<bool, Fault> {
        match self.evaluate(Infix::Compare(test), left, right)? {
            Value::Number(count) => Ok(count != 0),
            other => Err(self.bad_condition(&other, at)),
        }
    }
}

#[inline(always)]
fn read(registers: &[Value], register: Register) -> Result<&Value, Fault> {
    match &registers[register as usize] {
        Value::Unset => Err(Fault::Unset(register)),
        value => Ok(value),
    }
}
