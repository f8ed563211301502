//! Entering and leaving functions.

use std::cell::Cell;
use std::sync::Arc;

use smallvec::SmallVec;

use super::memo::{Account, Recall, Started};
use super::threads::Review;
use super::{Fault, HALT, Machine, read};
use crate::anydice::code::{CallSite, Register, Routine, SharedVariables};
use crate::anydice::dice::DicePool;
use crate::anydice::expansion::{AnyExpansion, ExpandedCall, ExpansionStep, expands};
use crate::anydice::operators;
use crate::anydice::sequence::Sequence;
use crate::anydice::syntax::tree::ParameterType;
use crate::anydice::value::Value;
use crate::error::{Error, Result};

/// However deep the program allows, recursion past this is taken to be endless.
const MAX_DEPTH: u64 = 100_000;
/// Generous guesses at what a call and a saved value hold, small dice and sequences included.
const FRAME_BYTES: u64 = 1000;
const SAVED_BYTES: u64 = 200;

pub(super) type Arguments = SmallVec<[Value; 4]>;

pub(super) struct CallFrame<'a> {
    pub(super) function: usize,
    pub(super) call: &'a CallSite,
    /// The address of the call.
    pub(super) from: usize,
    started: Started,
    pub(super) expanding: Option<Box<Expanding<'a>>>,
}

pub(super) struct Expanding<'a> {
    pub(super) runs: AnyExpansion<'a>,
    pub(super) arguments: Arguments,
    /// The variables that start each run unset, on the guess that no run reads them so.
    pub(super) guessed: Option<Arc<SharedVariables>>,
    /// `None` once the runs are not to be shared among threads.
    pub(super) review: Option<Review>,
    /// Whether each run is looked up and remembered, as a call is.
    pub(super) remembers: bool,
    pub(super) run: Started,
}

/// What has been learnt about a function.
#[derive(Clone, Default)]
pub(super) struct Habits {
    /// One run was seen to read a variable that an earlier run may have set.
    pub(super) carries_state: bool,
    /// How many calls of it are under way.
    pub(super) active: u32,
    /// For each [`Account`], the nanoseconds by which remembering has cost more than it saved.
    pub(super) debts: [i64; 2],
    unmerged: Cell<u32>,
}

impl<'a> CallFrame<'a> {
    pub(super) fn new(function: usize, call: &'a CallSite, from: usize) -> Self {
        Self { function, call, from, started: Started::default(), expanding: None }
    }
}

/// What a parameter takes from an argument. Dice that are to expand pass unchanged.
fn convert(kind: ParameterType, value: &Value) -> Result<Value> {
    Ok(match (kind, value) {
        (ParameterType::Number, Value::Sequence(sequence)) => Value::Number(sequence.sum()?),
        (ParameterType::Sequence, &Value::Number(number)) => Sequence::short(vec![number]).into(),
        (ParameterType::Dice, Value::Number(_) | Value::Sequence(_)) => {
            DicePool::from(operators::total(value)?).into()
        }
        _ => value.clone(),
    })
}

impl<'a> Machine<'a> {
    pub(super) fn function(&self, index: usize) -> &'a Routine {
        &self.program.functions[index]
    }

    pub(super) fn scope(&mut self, function: usize) -> Result<Arc<SharedVariables>> {
        self.scopes.of(function, self.program, &self.bindings, self.calculator.ctx)
    }

    #[inline(never)]
    pub(super) fn call(&mut self, call: &'a CallSite, at: usize) -> Result<usize, Fault> {
        let mut length = 0;
        for &argument in &call.arguments {
            length += read(&self.registers, argument)?.length();
        }
        let Some(index) = self.bindings[call.name] else {
            return Err(self.unknown_function(call.name));
        };
        let function = self.function(index);
        self.calculator.spend(10 + length + 4 * call.live as u64)?;
        self.deepest = self.deepest.max(self.depth + 1);
        if self.depth >= self.settings.function_depth {
            self.cuts.function.get_or_insert((call.name, self.settings.function_depth));
            self.cuts.count += 1;
            return Ok(self.deliver(call, at, DicePool::EMPTY.into()));
        }
        if let Some(builtin) = function.builtin
            && let Some(value) = self.builtin(builtin, &call.arguments)?
        {
            return Ok(self.deliver(call, at, value));
        }
        let mut arguments = Arguments::new();
        for (parameter, &argument) in function.parameters.iter().zip(&call.arguments) {
            let value = convert(parameter.kind, &self.registers[argument as usize])?;
            if expands(parameter, &value)
                && matches!(&value, Value::Dice(dice) if dice.die().is_none())
            {
                return Ok(self.deliver(call, at, DicePool::EMPTY.into()));
            }
            arguments.push(value);
        }
        self.enter(index, call, at, arguments)
    }

    #[inline]
    fn deliver(&mut self, call: &CallSite, at: usize, value: Value) -> usize {
        self.registers[call.to as usize] = value;
        at + 1
    }

    #[inline]
    pub(super) fn enter(
        &mut self,
        index: usize,
        call: &'a CallSite,
        at: usize,
        mut arguments: Arguments,
    ) -> Result<usize, Fault> {
        let function = self.function(index);
        let key = match self.recall(index, &arguments)? {
            Recall::Known(value) => return Ok(self.deliver(call, at, value)),
            Recall::Unknown(key) => key,
        };
        self.make_room(call.live + function.parameters.len() + function.locals.len())?;
        let work = self.calculator.work;
        self.calculator.work += 20 + 2 * function.body.len() as u64;
        self.depth += 1;
        self.habits[index].active += 1;
        let outer_deepest = std::mem::replace(&mut self.deepest, self.depth);
        let started = Started { key, outer_deepest, work, cuts: self.cuts.count };
        self.frames.push(CallFrame { started, ..CallFrame::new(index, call, at) });

        for &register in &self.program.temporaries[..call.live] {
            self.saved.push(std::mem::take(&mut self.registers[register as usize]));
        }
        self.saved
            .extend(function.locals.iter().map(|&local| self.registers[local as usize].clone()));
        let expanding =
            function.parameters.iter().zip(&arguments).any(|(p, value)| expands(p, value));
        for (parameter, argument) in function.parameters.iter().zip(&mut arguments) {
            let value = if expanding { argument.clone() } else { std::mem::take(argument) };
            self.saved
                .push(std::mem::replace(&mut self.registers[parameter.register as usize], value));
        }
        if expanding {
            Ok(self.expand(index, arguments)?)
        } else {
            Ok(function.body.start as usize)
        }
    }

    #[inline]
    fn make_room(&mut self, values: usize) -> Result<()> {
        if self.depth >= MAX_DEPTH {
            return Err(Error::limit(format!(
                "function calls are nested more than {MAX_DEPTH} deep"
            ))
            .with_help(
                "give the recursion a case that ends it, or lower \"maximum function depth\"",
            ));
        }
        let needed = (self.frames.len() as u64 + 1) * FRAME_BYTES
            + (self.saved.len() + values) as u64 * SAVED_BYTES;
        if needed > self.stack_bytes {
            self.memory.grow(needed - self.stack_bytes)?;
            self.stack_bytes = needed;
        }
        Ok(())
    }

    #[inline(never)]
    fn expand(&mut self, index: usize, arguments: Arguments) -> Result<usize> {
        let (scope, tuning) = (self.scope(index)?, self.calculator.tuning);
        let guesses = tuning.assume_independence && !self.habits[index].carries_state;
        let ordered = !scope.carried.is_empty() && !guesses;
        let remembers = self.habits[index].active > 1 && scope.carried.is_empty();
        let request = ExpandedCall {
            program: self.program,
            function: self.function(index),
            scope: &scope,
            arguments: &arguments,
            registers: &self.registers,
            ordered,
            remembers,
            unmerged: &self.habits[index].unmerged,
            highest_first: self.settings.highest_first,
        };
        let mut runs = request.plan(&mut self.calculator)?;
        let next = runs.start(&mut self.registers, &mut self.calculator)?;
        let review = (tuning.threads && !ordered).then(|| self.review());

        let (guessed, run) = ((!ordered).then_some(scope), Started::default());
        let expanding = Expanding { runs, arguments, guessed, review, remembers, run };
        if let Some(frame) = self.frames.last_mut() {
            frame.expanding = Some(Box::new(expanding));
        }
        self.proceed(index, next)
    }

    /// Ends one run of the current body, which starts the next run or returns to the caller.
    #[inline(always)]
    pub(super) fn finish_run(&mut self, result: Option<Register>) -> Result<usize, Fault> {
        let value = result.map(|register| read(&self.registers, register)).transpose()?;
        let Some(frame) = self.frames.last_mut() else { return Ok(HALT) };
        let Some(expanding) = &mut frame.expanding else {
            let value = value.map_or_else(|| DicePool::EMPTY.into(), Value::clone);
            return Ok(self.leave(value));
        };
        let function = frame.function;
        if expanding.remembers {
            let next = self.remember_run(function, result)?;
            return Ok(self.proceed(function, next)?);
        }
        match expanding.runs.next(result, &mut self.registers, &mut self.calculator)? {
            ExpansionStep::Run => Ok(self.function(function).body.start as usize),
            next => Ok(self.proceed(function, next)?),
        }
    }

    pub(super) fn expanding(&mut self) -> Option<&mut Expanding<'a>> {
        self.frames.last_mut()?.expanding.as_deref_mut()
    }

    pub(super) fn next_run(&mut self, result: Option<Register>) -> Result<ExpansionStep> {
        match self.frames.last_mut().and_then(|frame| frame.expanding.as_mut()) {
            Some(each) => each.runs.next(result, &mut self.registers, &mut self.calculator),
            None => Ok(ExpansionStep::Stop),
        }
    }

    #[inline(never)]
    pub(super) fn proceed(&mut self, function: usize, mut next: ExpansionStep) -> Result<usize> {
        let body = self.function(function).body.start as usize;
        let remembers = self.expanding().is_some_and(|each| each.remembers);
        loop {
            next = match next {
                ExpansionStep::Run if remembers => match self.recall_run(function)? {
                    Some(next) => next,
                    None => return Ok(body),
                },
                ExpansionStep::Run => return Ok(body),
                ExpansionStep::Review { remaining } => self.share_if_worthwhile(remaining)?,
                ExpansionStep::Return(dice) => return Ok(self.leave(dice.into())),
                ExpansionStep::Stop => return Ok(HALT),
            };
        }
    }

    #[inline(never)]
    fn leave(&mut self, value: Value) -> usize {
        let reach = self.deepest + 1 - self.depth;
        let Some(frame) = self.pop() else { return HALT };
        self.remember(frame.function, frame.started, &value, reach, Account::Calls);
        self.deliver(frame.call, frame.from, value)
    }

    /// Drops the current call, and gives its caller's registers back.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<CallFrame<'a>> {
        let frame = self.frames.pop()?;
        let function = self.function(frame.function);
        let mut restore = |register: Register| {
            self.registers[register as usize] = self.saved.pop().unwrap_or_default();
        };
        function.parameters.iter().rev().for_each(|parameter| restore(parameter.register));
        function.locals.iter().rev().for_each(|&local| restore(local));
        self.program.temporaries[..frame.call.live].iter().rev().for_each(|&each| restore(each));
        self.depth -= 1;
        self.habits[frame.function].active -= 1;
        self.deepest = self.deepest.max(frame.started.outer_deepest);
        Some(frame)
    }
}
