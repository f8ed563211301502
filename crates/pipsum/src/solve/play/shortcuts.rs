//! What the commonest instructions do with whole numbers, in a form that takes fewer branches to tell.

use super::code::{Action, Calculation, Instruction};
use super::words::Word;
use crate::model::{Comparison, Operator};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Shortcut {
    None,
    /// `a` plus `b` times this.
    Add(i8),
    /// A comparison, and the distance that the next instruction skips unless it holds.
    Test(Comparison, u32),
}

pub(super) fn note(code: &mut [Instruction]) {
    for place in 1..code.len() {
        let (own, next) = (&code[place - 1], &code[place]);
        code[place - 1].shortcut = match (&own.action, &next.action) {
            (Action::Calculate(Calculation::Add), _) => Shortcut::Add(1),
            (Action::Calculate(Calculation::Subtract), _) => Shortcut::Add(-1),
            (
                Action::Calculate(Calculation::Operate(Operator::Compare(comparison))),
                Action::SkipUnless(distance),
            ) if next.a == own.to => Shortcut::Test(*comparison, *distance),
            _ => Shortcut::None,
        };
    }
}

/// Goes on from `next` for as long as there are shortcuts, and gives where that ends.
#[inline(always)]
pub(super) fn follow(code: &[Instruction], registers: &mut [Word], mut next: usize) -> usize {
    loop {
        let &Instruction { shortcut, to, a, b, .. } = &code[next];
        let (a, b) = (registers[a as usize], registers[b as usize]);
        match shortcut {
            _ if (a | b) & 1 == 1 => return next,
            Shortcut::Add(sign)
                if let Some(sum) = b.checked_mul(sign.into()).and_then(|b| a.checked_add(b)) =>
            {
                (registers[to as usize], next) = (sum, next + 1);
            }
            // The word for 1 is 2.
            Shortcut::Test(comparison, _) if comparison.holds(a, b) => {
                (registers[to as usize], next) = (2, next + 2);
            }
            Shortcut::Test(_, distance) => {
                (registers[to as usize], next) = (0, next + 2 + distance as usize);
            }
            _ => return next,
        }
    }
}
