//! The states of the process being explored, each a call or a choice packed into a few words.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::calls::{Site, Situation};
use super::memo;
use super::tuples::Tuples;
use crate::chain::StateId;
use crate::context::{Context, Reservation};
use crate::error::{Error, Result};
use crate::model::{Datum, NodeId};

/// The site, then a word for each datum: twice a whole number, or an odd number for anything else.
pub(super) type Packed = SmallVec<[i64; 8]>;

pub(super) struct States {
    pub(super) circle: usize,
    /// In the order found, which is the order in which they are described. The options of a choice
    /// are states too, and have no words.
    packed: Tuples,
    others: IndexSet<Datum, FxBuildHasher>,
    reserved: u64,
    memory: Reservation,
}

impl Site {
    pub(super) fn word(self) -> i64 {
        match self {
            Self::Call { def, pool } => 4 * i64::from(def) + i64::from(pool),
            Self::Choice(node) => 4 * i64::from(node.0) + 2,
        }
    }

    fn of_word(word: i64) -> Self {
        match ((word / 4) as u32, word % 4) {
            (node, 2) => Self::Choice(NodeId(node)),
            (def, pool) => Self::Call { def, pool: pool == 1 },
        }
    }
}

pub(super) fn word_of_whole(whole: i64) -> Option<i64> {
    whole.checked_mul(2)
}

impl States {
    pub(super) fn new(circle: usize, ctx: &Context) -> Result<Self> {
        let (packed, others) = Default::default();
        Ok(Self { circle, packed, others, reserved: 0, memory: ctx.reserve(0)? })
    }

    pub(super) fn count(&self) -> StateId {
        self.packed.len() as StateId
    }

    pub(super) fn state_of(&mut self, situation: Situation) -> Result<StateId> {
        let mut packed = Packed::from_elem(situation.site.word(), 1);
        for datum in situation.data {
            let whole = datum.as_number().and_then(|total| word_of_whole(total.to_i64()?));
            packed.push(whole.unwrap_or_else(|| 2 * self.others.insert_full(datum).0 as i64 + 1));
        }
        self.state_of_packed(&packed)
    }

    #[inline]
    pub(super) fn state_of_packed(&mut self, packed: &[i64]) -> Result<StateId> {
        let state = self.packed.number_of(packed);
        self.accounted(state)
    }

    pub(super) fn state_of_option(&mut self) -> Result<StateId> {
        let state = self.packed.blank();
        self.accounted(state)
    }

    #[inline]
    fn accounted(&mut self, state: StateId) -> Result<StateId> {
        const BATCH: u32 = 64;
        if state.is_multiple_of(BATCH) && state + 1 == self.count() {
            if state >= StateId::MAX - BATCH {
                return Err(Error::limit("a process cannot have 2^32 states"));
            }
            // The lists double as they grow.
            let held = 2 * self.packed.bytes() + self.others.len() as u64 * memo::entry_bytes(1);
            self.memory.grow(held - self.reserved)?;
            self.reserved = held;
        }
        Ok(state)
    }

    /// `None` for an option.
    pub(super) fn situation(&self, state: StateId) -> Option<Situation> {
        let (&site, words) = self.packed.get(state).split_first()?;
        let datum = |&word: &i64| match word % 2 {
            0 => Datum::Number((word / 2).into()),
            _ => self.others[word as usize / 2].clone(),
        };
        Some(Situation { site: Site::of_word(site), data: words.iter().map(datum).collect() })
    }

    /// The situation of a state, or for an option the last that was found before it.
    pub(super) fn nearest_situation(&self, state: StateId) -> Situation {
        (0..=state).rev().find_map(|state| self.situation(state)).expect("the root is a call")
    }
}
