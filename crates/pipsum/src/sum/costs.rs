//! What the choices among methods have in common.

use crate::context::{Context, Cost};

/// Steps that follow each other: their times add up, and the largest memory is needed.
pub(super) fn in_turn(first: Cost, second: Cost) -> Cost {
    Cost { seconds: first.seconds + second.seconds, bytes: first.bytes.max(second.bytes) }
}

pub(super) fn is_cheap(cost: Cost, seconds: f64, ctx: &Context) -> bool {
    cost.seconds <= seconds && ctx.fits(cost)
}

/// The nanoseconds for a product of two numbers of this many words each.
pub(super) fn multiplication(words: f64) -> f64 {
    20.0 + (words * words).min(6.0 * words * words.sqrt()).min(60.0 * words * (words + 2.0).log2())
}

/// The quickest of the options that fit in `room` bytes, or else the smallest.
pub(super) fn cheapest<T>(
    options: impl IntoIterator<Item = (T, Cost)>,
    room: u64,
) -> Option<(T, Cost)> {
    let bytes = |cost: &Cost| cost.bytes.max(room as f64);
    options.into_iter().min_by(|(_, a), (_, b)| {
        bytes(a).total_cmp(&bytes(b)).then(a.seconds.total_cmp(&b.seconds))
    })
}
