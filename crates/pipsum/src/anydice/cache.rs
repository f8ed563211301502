//! A map that empties itself before it can crowd out the work that it serves.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::context::{Context, Reservation};

/// How far memory in use may grow, tables included, before the entries are let go.
const MAX_GROWTH: u64 = 192 << 20;
/// Entries are counted against the memory limit in batches of this size.
const BATCH: u64 = 16 << 10;

pub(super) struct Cache<K, V> {
    entries: FxHashMap<K, V>,
    reservations: Vec<Reservation>,
    uncounted: u64,
    /// The most memory that was left at any time since the map was last emptied.
    most_left: u64,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { entries: FxHashMap::default(), reservations: Vec::new(), uncounted: 0, most_left: 0 }
    }
}

impl<K: Hash + Eq, V> Cache<K, V> {
    pub(super) fn get(&self, key: &K) -> Option<&V> {
        self.entries.get(key)
    }

    pub(super) fn clear(&mut self) {
        *self = Self::default();
    }

    /// `bytes` is about what the entry holds outside the map, apart from tables.
    pub(super) fn insert(&mut self, key: K, value: V, bytes: u64, ctx: &Context) {
        let left = ctx.memory_left();
        self.most_left = self.most_left.max(left);
        if self.most_left - left > MAX_GROWTH.min(self.most_left / 4) {
            self.clear();
        }
        self.uncounted += bytes + 2 * size_of::<(K, V)>() as u64;
        if self.uncounted > BATCH {
            match ctx.reserve(std::mem::take(&mut self.uncounted)) {
                Ok(reservation) => self.reservations.push(reservation),
                Err(_) => return self.clear(),
            }
        }
        self.entries.insert(key, value);
    }
}
