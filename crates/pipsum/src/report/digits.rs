//! Counts in decimal.

use std::io::Write;

use crate::number::limbs;

/// Appends the decimal digits of a count.
pub(super) fn push_count(out: &mut Vec<u8>, count: &[u64]) {
    match *count {
        [] => out.push(b'0'),
        [small] => out.extend(itoa::Buffer::new().format(small).bytes()),
        _ => _ = write!(out, "{}", limbs::to_big(count)),
    }
}
