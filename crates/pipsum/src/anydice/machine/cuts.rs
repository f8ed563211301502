//! Which outputs a depth setting cut short.
//!
//! A function leaves nothing behind but its result, so it is enough to follow the top level of the
//! program: a call during which a cut was made marks its result, and the mark passes to whatever
//! is computed from that, or under a condition on it. Until the first cut nothing is followed.

use rustc_hash::FxHashSet;

use super::Machine;
use crate::anydice::code::{Op, Register};
use crate::error::Result;

/// The first time that each depth setting cut a result short, and how often any did.
#[derive(Clone, Copy, Default)]
pub(super) struct Cuts {
    pub(super) explode: Option<u64>,
    /// The name that was called, and the setting.
    pub(super) function: Option<(usize, u64)>,
    /// Rises with each cut, and with each recalled result that had one.
    pub(super) count: u64,
}

impl Cuts {
    pub(super) fn absorb(&mut self, other: Self) {
        *self = Self {
            explode: self.explode.or(other.explode),
            function: self.function.or(other.function),
            count: self.count.max(other.count),
        };
    }
}

#[derive(Default)]
pub(super) struct CutMarks {
    registers: FxHashSet<Register>,
    /// The addresses of the `if` or `loop` under way, if a marked value steers it.
    steered: std::ops::Range<usize>,
    /// The count of cuts when the last instruction began.
    count: u64,
    /// Whether the instruction under way reads a marked value.
    pub(super) is_marked: bool,
}

impl Machine<'_> {
    /// To be called before each instruction of the top level.
    #[inline(never)]
    pub(super) fn follow_cuts(&mut self, at: usize) -> Result<()> {
        let code = &self.program.code;
        // Only a call makes cuts, and it returns to the instruction after it.
        if std::mem::replace(&mut self.marks.count, self.cuts.count) != self.cuts.count {
            self.marks.registers.extend(code[at - 1].output());
        }
        let mut inputs = code[at].inputs();
        match &code[at] {
            &Op::Output { value, .. } => inputs.push(value),
            Op::Call(call) => {
                if let Some(function) = self.bindings[call.name] {
                    inputs.extend(self.scope(function)?.inherited.iter().copied());
                }
            }
            _ => {}
        }
        let marks = &mut self.marks;
        if !marks.steered.contains(&at) {
            marks.steered = 0..0;
        }
        let reads_mark = inputs.iter().any(|input| marks.registers.contains(input));
        if reads_mark
            && marks.steered.is_empty()
            && let Some(end) = end_of_statement(code, at)
        {
            // A variable is as much in doubt if its assignment is passed over.
            marks.steered = at..end;
            marks.registers.extend(top_level(code, at, end).filter_map(Op::output));
            self.calculator.spend((end - at) as u64)?;
        }
        marks.is_marked = reads_mark || !marks.steered.is_empty();
        match code[at].output() {
            Some(output) if marks.is_marked => _ = marks.registers.insert(output),
            Some(output) => _ = marks.registers.remove(&output),
            None => {}
        }
        Ok(())
    }
}

/// The instructions from `start` to `end`, less the bodies of functions.
fn top_level(code: &[Op], start: usize, end: usize) -> impl Iterator<Item = &Op> {
    let next = |&at: &usize| match code.get(at)? {
        &Op::Define { after, .. } => Some(after as usize),
        _ => Some(at + 1),
    };
    std::iter::successors(Some(start), next).take_while(move |&at| at < end).map(|at| &code[at])
}

/// The address after the `if` or `loop` whose course the instruction at `at` decides.
fn end_of_statement(code: &[Op], at: usize) -> Option<usize> {
    match (&code[at], code.get(at + 1)?) {
        (&Op::EnterRange { exit, .. }, _) => Some(exit as usize),
        (Op::EnterSequence { .. }, &Op::Jump(turn)) => Some(turn as usize + 1),
        // A branch that has others after it ends in a jump past them all.
        (&(Op::JumpUnless { target, .. } | Op::JumpUnlessHolds { target, .. }), _) => {
            match code[target as usize - 1] {
                Op::Jump(end) => Some(end as usize),
                _ => Some(target as usize),
            }
        }
        _ => None,
    }
}
