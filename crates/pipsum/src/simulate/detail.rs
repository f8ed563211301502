//! Text that stops growing once it is too long to read.

use std::fmt::{self, Write};

pub(super) const LONGEST_DETAIL: usize = 16 << 10;

pub(super) struct Detail {
    text: String,
    longest: usize,
    cut: bool,
}

impl Detail {
    pub(super) fn new(longest: usize) -> Self {
        Self { text: String::new(), longest, cut: false }
    }

    pub(super) fn has_room(&self) -> bool {
        self.text.len() < self.longest
    }

    pub(super) fn length(&self) -> usize {
        self.text.len()
    }

    /// Takes back all that was added since it had this length.
    pub(super) fn rewind(&mut self, length: usize) {
        self.text.truncate(length);
        self.cut &= !self.has_room();
    }

    pub(super) fn add(&mut self, piece: impl fmt::Display) {
        if self.has_room() {
            // Writing to a string cannot fail.
            let _ = write!(self.text, "{piece}");
        } else {
            self.cut = true;
        }
    }

    pub(super) fn finish(mut self) -> String {
        if self.cut {
            self.text.push('…');
        }
        self.text
    }
}
