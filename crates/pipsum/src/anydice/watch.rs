//! Learning what a function asks about a roll.
//!
//! Most bodies read a `:s` parameter only through a few counts, sums and positions. Rolls that
//! agree on all of those give the same result, so one roll of each class is enough. The questions
//! are not known beforehand: they are gathered as the body runs, and whenever new ones turn up the
//! classes are split and the runs begin again. A pass in which none turns up is exact.

use crate::model::Comparison;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// With more questions than this, the classes are hardly fewer than the rolls.
const MAX_QUESTIONS: usize = 32;
pub(crate) const MAX_OPERANDS: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Topic {
    Sum,
    /// How many dice pass a test against the operand.
    Passing(Comparison),
    /// How many pairs of a die and an operand are equal.
    Matching,
    /// The sum of the dice at the positions that the operands name.
    Positions,
}

#[derive(Clone)]
pub(crate) struct Inquiry {
    pub(crate) topic: Topic,
    pub(crate) operands: Vec<i64>,
}

#[derive(Default)]
pub(crate) struct Watch {
    /// What all rolls of a class answer alike.
    settled: Vec<Inquiry>,
    fresh: Mutex<Vec<Inquiry>>,
    stale: AtomicBool,
    revealed: AtomicBool,
}

fn holds(questions: &[Inquiry], topic: Topic, operands: &[i64]) -> bool {
    questions.iter().any(|known| known.topic == topic && known.operands.iter().eq(operands))
}

impl Watch {
    pub(crate) fn settling(settled: Vec<Inquiry>) -> Self {
        Self { settled, ..Self::default() }
    }

    fn fresh(&self) -> MutexGuard<'_, Vec<Inquiry>> {
        self.fresh.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn ask(&self, topic: Topic, operands: &[i64]) {
        if holds(&self.settled, topic, operands) {
            return;
        }
        let mut fresh = self.fresh();
        if self.settled.len() + fresh.len() >= MAX_QUESTIONS || operands.len() > MAX_OPERANDS {
            self.reveal();
        } else if !holds(&fresh, topic, operands) {
            fresh.push(Inquiry { topic, operands: operands.to_vec() });
            self.stale.store(true, Relaxed);
        }
    }

    /// Notes that the roll was read whole.
    pub(crate) fn reveal(&self) {
        self.revealed.store(true, Relaxed);
        self.stale.store(true, Relaxed);
    }

    /// Whether something was asked that the rolls of one class may answer differently.
    pub(crate) fn is_stale(&self) -> bool {
        self.stale.load(Relaxed)
    }

    pub(crate) fn is_revealed(&self) -> bool {
        self.revealed.load(Relaxed)
    }

    /// Everything asked so far, unless the roll was read whole.
    pub(crate) fn questions(&self) -> Option<Vec<Inquiry>> {
        (!self.is_revealed()).then(|| [self.settled.as_slice(), &self.fresh()].concat())
    }
}
