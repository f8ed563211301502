//! The memory that reading a formula takes, announced before it is taken.

use std::cell::RefCell;

use super::syntax::Source;
use crate::context::Reservation;
use crate::error::Result;

/// The most that one byte of cleaned text adds to a tree and its model. A `d` can start a pool, a
/// comma an entry (which is copied again when its pool is resolved), any other letter a modifier,
/// and a symbol a node; digits and blanks add only to the text's copies.
const BYTES_PER_DIE: u64 = 560;
const BYTES_PER_ENTRY: u64 = 800;
const BYTES_PER_LETTER: u64 = 300;
const BYTES_PER_SYMBOL: u64 = 220;
const BYTES_PER_DIGIT: u64 = 16;

/// Less than this is part of what any question takes, and is not counted.
const UNCOUNTED_BYTES: u64 = 64 << 10;

/// What a formula holds under a memory limit, if there is one.
#[derive(Debug, Default)]
pub(super) struct ReadingRoom {
    reservation: Option<Reservation>,
    needed: u64,
}

impl ReadingRoom {
    pub(super) fn new(reservation: Option<Reservation>) -> RefCell<Self> {
        RefCell::new(Self { reservation, needed: 0 })
    }

    /// Makes room for reading `source`.
    pub(super) fn make_for(&mut self, source: &Source) -> Result<()> {
        let of_byte = |byte: &u8| match byte {
            b'0'..=b'9' | b' ' | b')' | b'}' | b']' => BYTES_PER_DIGIT,
            b',' => BYTES_PER_ENTRY,
            b'd' | b'w' | b'{' => BYTES_PER_DIE,
            b'a'..=b'z' | b'!' | b'<' | b'>' | b'=' => BYTES_PER_LETTER,
            _ => BYTES_PER_SYMBOL,
        };
        self.grow(source.bytes.iter().map(of_byte).sum())
    }

    /// Makes room for nodes that have no text.
    pub(super) fn make_for_nodes(&mut self, nodes: usize) -> Result<()> {
        self.grow(BYTES_PER_ENTRY * nodes as u64)
    }

    /// Makes room for a second reading of everything so far.
    pub(super) fn make_twice(&mut self) -> Result<()> {
        self.grow(self.needed)
    }

    fn grow(&mut self, bytes: u64) -> Result<()> {
        let counted = self.needed.max(UNCOUNTED_BYTES);
        self.needed += bytes;
        let more = self.needed.saturating_sub(counted);
        self.reservation.as_mut().map_or(Ok(()), |reservation| reservation.grow(more))
    }
}
