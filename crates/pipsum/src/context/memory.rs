//! The memory limit: large allocations are announced before they are made.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Context;
use super::cost::bytes_in_words;
use crate::error::{Error, Result};
use crate::remedy::Remedy;

#[derive(Debug)]
pub(super) struct Ledger {
    limit: u64,
    held: AtomicU64,
}

impl Ledger {
    pub(super) fn new(limit: u64) -> Arc<Self> {
        // No allocation can pass `isize::MAX`, which makes sizes within the limit safe to cast.
        Arc::new(Self { limit: limit.min(isize::MAX as u64), held: AtomicU64::new(0) })
    }

    pub(super) fn emptied(&self) -> Arc<Self> {
        Self::new(self.limit)
    }

    fn take(&self, bytes: u64) -> Result<()> {
        let add = |held: u64| held.checked_add(bytes).filter(|&sum| sum <= self.limit);
        match self.held.fetch_update(Relaxed, Relaxed, add) {
            Ok(_) => Ok(()),
            Err(held) => Err(self.refusal(held as f64 + bytes as f64)),
        }
    }

    pub(super) fn refusal(&self, needed: f64) -> Error {
        let (needed, limit) = (bytes_in_words(needed), bytes_in_words(self.limit as f64));
        Error::out_of_memory(format!(
            "this needs {needed} of memory or more, and the limit is {limit}"
        ))
        .with_help("ask a smaller question")
        .or(Remedy::MoreMemory)
    }

    pub(super) fn held(&self) -> u64 {
        self.held.load(Relaxed)
    }
}

/// Bytes that count against the memory limit until this is dropped.
#[derive(Debug)]
#[must_use]
pub(crate) struct Reservation {
    ledger: Arc<Ledger>,
    bytes: u64,
}

impl Reservation {
    /// An empty one under the same limit.
    pub(crate) fn another(&self) -> Self {
        Self { ledger: Arc::clone(&self.ledger), bytes: 0 }
    }

    pub(crate) fn grow(&mut self, bytes: u64) -> Result<()> {
        self.ledger.take(bytes)?;
        self.bytes += bytes;
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.ledger.held.fetch_sub(self.bytes, Relaxed);
    }
}

impl Context {
    pub(crate) fn reserve(&self, bytes: u64) -> Result<Reservation> {
        self.memory.take(bytes)?;
        Ok(Reservation { ledger: Arc::clone(&self.memory), bytes })
    }

    /// An empty vector with room for `len` items, and the reservation that covers it.
    pub(crate) fn allocate<T>(&self, len: u64) -> Result<(Vec<T>, Reservation)> {
        let bytes = len.saturating_mul(size_of::<T>().max(1) as u64);
        let reservation = self.reserve(bytes)?;
        let mut items = Vec::new();
        items.try_reserve_exact(len as usize).map_err(|_| {
            Error::out_of_memory(format!(
                "the system cannot supply {}",
                bytes_in_words(bytes as f64)
            ))
        })?;
        super::pages::prefer_huge(&mut items);
        Ok((items, reservation))
    }

    /// `len` copies of `item`, and the reservation that covers them.
    pub(crate) fn allocate_filled<T: Clone>(
        &self,
        len: u64,
        item: T,
    ) -> Result<(Vec<T>, Reservation)> {
        let (mut items, reservation) = self.allocate(len)?;
        // Touching gigabytes takes seconds.
        while (items.len() as u64) < len {
            let batch = (len as usize - items.len()).min(1 << 16);
            items.resize(items.len() + batch, item.clone());
            self.tick((batch * size_of::<T>() / 4) as u64)?;
        }
        Ok((items, reservation))
    }

    pub(crate) fn memory_left(&self) -> u64 {
        self.memory.limit - self.memory.held()
    }
}
