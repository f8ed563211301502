//! The items of a pool, gathered one by one under the memory limit.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::stack::bytes_behind;
use crate::context::{Context, Reservation};
use crate::error::{Error, Result};
use crate::model::Datum;

/// A different item: in a half-full tree, and in the lists that become the pool.
const RUN_BYTES: u64 = 4 * size_of::<(Datum, u64)>() as u64;

/// Equal items take no more room than one.
pub(super) struct DiceTally {
    copies: BTreeMap<Datum, u64>,
    room: Reservation,
}

impl DiceTally {
    pub(super) fn new(context: &Context) -> Result<Self> {
        Ok(Self { copies: BTreeMap::new(), room: context.reserve(0)? })
    }

    /// Refuses at once a number of different items that cannot be held.
    pub(super) fn admit(context: &Context, different: u64) -> Result<()> {
        context.reserve(different.saturating_mul(RUN_BYTES)).map(drop)
    }

    pub(super) fn add(&mut self, item: Datum, copies: u64) -> Result<()> {
        let known = match self.copies.entry(item) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                self.room.grow(RUN_BYTES + bytes_behind(new.key()))?;
                new.insert(0)
            }
        };
        *known = known.checked_add(copies).ok_or_else(Error::overflow)?;
        Ok(())
    }

    pub(super) fn into_pool(self) -> Datum {
        Datum::Pool(self.copies.into_iter().collect())
    }
}
