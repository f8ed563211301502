//! A program compiled for a register machine.
//!
//! Variables, constants and temporaries all live in one array of registers. Scope is dynamic, so a
//! variable needs just one: a call saves the registers that it assigns, and restores them after.

mod builtin;
mod compile;
mod expression;
mod scope;

pub(super) use builtin::Builtin;
pub(super) use compile::compile;
pub(super) use scope::{Scopes, SharedVariables};

use smallvec::{SmallVec, smallvec};

use super::syntax::tree::{Infix, NumericOperator, ParameterType, Prefix, SequenceItem};
use super::value::Value;
use crate::error::Span;
use crate::model::Comparison;

pub(super) type Register = u32;
/// An index into [`Compiled::code`].
pub(super) type Address = u32;

#[derive(Default)]
pub(super) struct Compiled<'a> {
    pub(super) code: Vec<Op>,
    /// The text that each instruction comes from.
    pub(super) spans: Vec<Span>,
    /// What each register holds at the start.
    pub(super) registers: Vec<Value>,
    pub(super) roles: Vec<RegisterRole<'a>>,
    /// The registers of the temporaries, which are used as a stack.
    pub(super) temporaries: Vec<Register>,
    /// Holds the result of a run that is recalled instead of made.
    pub(super) recalled: Register,
    /// Every place where a variable is read.
    pub(super) mentions: Vec<(Register, Span)>,
    pub(super) functions: Vec<Routine>,
    /// Function names, with `?` for each parameter.
    pub(super) names: Vec<String>,
    /// The builtin, if any, that each name means before the program defines it.
    pub(super) bindings: Vec<Option<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RegisterRole<'a> {
    Variable(&'a str),
    Constant,
    Temporary,
}

pub(super) enum Op {
    Copy {
        to: Register,
        from: Register,
    },
    Prefix {
        operator: Prefix,
        to: Register,
        from: Register,
    },
    Add(Operands),
    Subtract(Operands),
    Arithmetic(NumericOperator, Operands),
    Compare(Comparison, Operands),
    At(Operands),
    Dice(Operands),
    Sequence {
        to: Register,
        items: Box<[SequenceItem<Register>]>,
    },
    Call(Box<CallSite>),
    /// The whole body of a builtin.
    Builtin {
        builtin: Builtin,
        to: Register,
    },
    Jump(Address),
    JumpUnless {
        condition: Register,
        target: Address,
    },
    JumpUnlessHolds {
        test: Comparison,
        left: Register,
        right: Register,
        target: Address,
    },
    /// Starts a loop over a range that is never built: `cursor` counts up to `bound`.
    EnterRange {
        first: Register,
        last: Register,
        state: LoopCode,
        exit: Address,
    },
    NextInRange {
        state: LoopCode,
        body: Address,
    },
    /// Starts a loop with the sequence in `bound` and an index in `cursor`.
    EnterSequence {
        over: Register,
        state: LoopCode,
    },
    NextInSequence {
        state: LoopCode,
        body: Address,
    },
    Result(Register),
    /// The end of a body that gave no result.
    NoResult,
    Output {
        value: Register,
        label: Option<Box<[LabelPart]>>,
    },
    Set(Setting),
    Define {
        function: usize,
        after: Address,
    },
    Stop,
}

#[derive(Clone, Copy)]
pub(super) struct Operands {
    pub(super) to: Register,
    pub(super) left: Register,
    pub(super) right: Register,
}

#[derive(Clone, Copy)]
pub(super) struct LoopCode {
    pub(super) variable: Register,
    pub(super) cursor: Register,
    pub(super) bound: Register,
}

pub(super) struct CallSite {
    pub(super) name: usize,
    pub(super) arguments: Vec<Register>,
    pub(super) to: Register,
    /// How many temporaries must outlive the call.
    pub(super) live: usize,
}

pub(super) enum LabelPart {
    Text(String),
    Variable(Register),
}

pub(super) enum Setting {
    HighestFirst(bool),
    ExplodeDepth(Register),
    FunctionDepth(Register),
    /// A mistake that counts only if the statement runs: what is wrong, and advice.
    Invalid(Box<(String, &'static str)>),
}

#[derive(Default)]
pub(super) struct Routine {
    pub(super) name: usize,
    pub(super) builtin: Option<Builtin>,
    pub(super) parameters: Vec<Formal>,
    /// The variables that the body assigns, other than parameters.
    pub(super) locals: Vec<Register>,
    pub(super) body: std::ops::Range<Address>,
    /// The variables that the body itself may read before it assigns them.
    pub(super) reads: Vec<Register>,
    /// The names that it calls, each with the variables that are surely assigned by then.
    pub(super) calls: Vec<(usize, Vec<Register>)>,
}

pub(super) struct Formal {
    pub(super) register: Register,
    pub(super) kind: ParameterType,
    pub(super) reassigned: bool,
}

impl Compiled<'_> {
    pub(super) fn body(&self, function: &Routine) -> &[Op] {
        &self.code[function.body.start as usize..function.body.end as usize]
    }
}

impl Op {
    /// The registers that an instruction of a function's body takes its operands from.
    pub(super) fn inputs(&self) -> SmallVec<[Register; 4]> {
        match *self {
            Op::Copy { from, .. }
            | Op::Prefix { from, .. }
            | Op::JumpUnless { condition: from, .. }
            | Op::EnterSequence { over: from, .. }
            | Op::Result(from) => smallvec![from],
            Op::JumpUnlessHolds { left, right, .. }
            | Op::EnterRange { first: left, last: right, .. } => smallvec![left, right],
            Op::Sequence { ref items, .. } => {
                items.iter().flat_map(SequenceItem::parts).copied().collect()
            }
            Op::Call(ref call) => call.arguments.as_slice().into(),
            _ => self.infix().iter().flat_map(|(_, both)| [both.left, both.right]).collect(),
        }
    }

    /// The register that an instruction assigns. A loop's variable counts at the loop's start.
    pub(super) fn output(&self) -> Option<Register> {
        match *self {
            Op::Copy { to, .. }
            | Op::Prefix { to, .. }
            | Op::Sequence { to, .. }
            | Op::Builtin { to, .. } => Some(to),
            Op::Call(ref call) => Some(call.to),
            Op::EnterRange { state, .. } | Op::EnterSequence { state, .. } => Some(state.variable),
            _ => self.infix().map(|(_, operands)| operands.to),
        }
    }

    /// The operator and operands of an infix instruction.
    pub(super) fn infix(&self) -> Option<(Infix, Operands)> {
        Some(match *self {
            Op::Add(operands) => (Infix::Arithmetic(NumericOperator::Add), operands),
            Op::Subtract(operands) => (Infix::Arithmetic(NumericOperator::Subtract), operands),
            Op::Arithmetic(operator, operands) => (Infix::Arithmetic(operator), operands),
            Op::Compare(test, operands) => (Infix::Compare(test), operands),
            Op::At(operands) => (Infix::At, operands),
            Op::Dice(operands) => (Infix::Dice, operands),
            _ => return None,
        })
    }
}
