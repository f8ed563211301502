//! The machine's instructions. They work on registers of one [word](super::words) each.

use super::shortcuts::Shortcut;
use crate::error::Span;
use crate::model::{FieldId, Function, NodeId, Operator};

/// Odd ones hold constants. Each even one is written once on any way through a rule.
pub(super) type Register = u32;

/// The first constants.
pub(super) const ZERO: Register = 1;
pub(super) const ONE: Register = 3;

#[derive(Debug, Clone)]
pub(super) struct Instruction {
    pub(super) action: Action,
    pub(super) to: Register,
    pub(super) a: Register,
    pub(super) b: Register,
    pub(super) list: Box<[Register]>,
    pub(super) span: Box<Span>,
    pub(super) shortcut: Shortcut,
    /// Whether all that is made of its result goes into that of the rule, and nowhere else.
    pub(super) is_only_added: bool,
}

/// Each sets `to`, unless it says otherwise. A distance counts from the next instruction.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Action {
    Copy,
    Calculate(Calculation),
    /// Of the list.
    Record(Box<[FieldId]>),
    Wrap(NodeId),
    /// What the formula with this number comes to for the inputs in the list. If that is left to
    /// chance, it is not yet rolled.
    Describe(u32),
    /// Goes on with each outcome of `a`. If the state has rolled or chosen already, it moves to the
    /// state that starts here instead, with this entry, and with the list for its registers.
    Roll(u32),
    /// Goes on with each different item of the pool `a`, or with each subset, as an option.
    Pick {
        subsets: bool,
    },
    /// Drops the option if `a` is 0.
    Require,
    /// Goes on as one option, and from that far ahead as the others.
    Fork(u32),
    /// Drops the option unless it is the one that the rule's [judge](super::judging) takes.
    Follow,
    Skip(u32),
    SkipUnless(u32),
    /// The result is `a`.
    End,
    /// The result is `a` times that of the state with this entry and the list, plus `b`.
    Jump(u32),
    /// The result is made of the list, and of `a` times the [tally](super::tallying) plus `b`.
    Finish(Box<Finish>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Finish {
    /// The list is its inputs. Without one, the list holds the result.
    pub(super) formula: Option<u32>,
    /// The place in the list that the tally takes, or to one of whose fields it is added.
    pub(super) tally: Option<(usize, Option<FieldId>)>,
}

/// What is made of `a`, or of `a` and `b`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Calculation {
    /// Adding 0 leaves anything as it is, text too.
    Add,
    Subtract,
    /// Of rolls that are independent, and not read again.
    AddApart,
    Operate(Operator),
    Apply(Function),
    Total,
    Field(FieldId),
    /// A record is taken apart into these, and any other value stays in the rest.
    FieldOrZero(FieldId),
    Rest,
    Item(u32),
}

impl Action {
    /// To the instructions that can come next.
    fn distances(&self) -> impl Iterator<Item = u32> + use<> {
        let (goes_on, distance) = match *self {
            Self::End | Self::Jump(_) | Self::Finish(_) => (false, None),
            Self::Skip(distance) => (false, Some(distance)),
            Self::SkipUnless(distance) | Self::Fork(distance) => (true, Some(distance)),
            _ => (true, None),
        };
        goes_on.then_some(0).into_iter().chain(distance)
    }
}

/// Gives each roll the registers that are read from there on, and no others: states that differ only
/// in those others are one.
pub(super) fn note_live_registers(code: &mut [Instruction]) {
    let mut live = vec![Vec::new(); code.len() + 1];
    for (place, instruction) in code.iter_mut().enumerate().rev() {
        let Instruction { action, to, a, b, list, .. } = instruction;
        let next = action.distances();
        let later = next.flat_map(|distance| &live[place + 1 + distance as usize]);
        let read = later.filter(|&later| later != to).chain([&*a, &*b]).chain(&*list);
        let mut own: Vec<Register> = read.copied().filter(|it| it.is_multiple_of(2)).collect();
        own.sort_unstable();
        own.dedup();
        if matches!(action, Action::Roll(_)) {
            *list = own.clone().into();
        }
        live[place] = own;
    }
}

/// Marks the instructions whose results no test and no state depends on. The rolls have their lists.
pub(super) fn note_addends(code: &mut [Instruction]) {
    let mut told = vec![Vec::new(); code.len() + 1];
    for (place, instruction) in code.iter_mut().enumerate().rev() {
        let Instruction { action, to, a, b, list, is_only_added, .. } = instruction;
        let later = action.distances().flat_map(|distance| &told[place + 1 + distance as usize]);
        let mut own: Vec<Register> = later.copied().collect();
        *is_only_added = !own.contains(to);
        own.retain(|later| later != to);
        match action {
            Action::End => {}
            Action::Copy | Action::Calculate(_) | Action::Describe(_) if *is_only_added => {}
            Action::Jump(_) => own.extend([&*a].into_iter().chain(&*list)),
            _ => own.extend([&*a, &*b].into_iter().chain(&*list)),
        }
        own.retain(|it| it.is_multiple_of(2));
        own.sort_unstable();
        own.dedup();
        told[place] = own;
    }
}
