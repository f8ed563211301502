//! The rows of a table for JSON and CSV, which may be millions: spelled in batches, on all threads.

use std::io::{self, Write};

use super::cost;
use super::digits::Digits;
use super::view::rounding::ShownChance;
use crate::answer::Distribution;
use crate::context::Context;
use crate::number::Total;

/// The 64-bit words of counts in one thread's batch: enough to repay handing it over.
const BATCH_WORDS: u64 = 1 << 14;

/// The batches that are held in memory before they are written.
const BATCHES_AT_ONCE: usize = 8;

/// One row, with its figures as text.
pub(super) struct SpelledRow<'a> {
    pub(super) is_first: bool,
    pub(super) total: Total,
    pub(super) chance: &'a [u8],
    /// Empty unless counts were asked for.
    pub(super) count: &'a [u8],
}

/// Writes what `format` makes of each row. Chances have every digit, unless `places` rounds them.
pub(super) fn write(
    out: &mut dyn Write,
    rows: &Distribution,
    with_counts: bool,
    places: Option<usize>,
    ctx: &Context,
    format: impl Fn(&mut Vec<u8>, SpelledRow<'_>) + Sync,
) -> io::Result<()> {
    let (table, whole) = (&rows.table, rows.denominator());
    let words = if with_counts { table.words() } else { 0 };
    let (digits, chances) = (Digits::new(words as usize, table.len()), table.chances());
    let per_batch = (BATCH_WORDS / (words + 8)).max(1) as usize;
    let batch = |start: usize| {
        let (mut text, mut count) = (Vec::new(), Vec::new());
        for at in (start..table.len().min(start + per_batch)).filter(|&at| table.is_possible(at)) {
            let row = rows.row_with(at, chances(at));
            let ratio = places.and_then(|_| Some((row.count()?.0, whole.clone()?.0)));
            let chance =
                ShownChance { value: row.chance(), ratio, is_certain: false }.decimal(places);
            count.clear();
            if with_counts {
                digits.push(&mut count, table.count(at));
            }
            let (total, chance) = (row.total(), chance.as_bytes());
            format(&mut text, SpelledRow { is_first: at == 0, total, chance, count: &count });
        }
        Ok(text)
    };
    for round in (0..table.len()).step_by(per_batch * BATCHES_AT_ONCE) {
        let starts = (round..table.len()).step_by(per_batch).take(BATCHES_AT_ONCE);
        for text in ctx.par_map(starts.collect(), batch).map_err(io::Error::other)? {
            out.write_all(&text)?;
            cost::tick(ctx, per_batch as u64 * (130 + 10 * words + 6 * words * words.isqrt()))?;
        }
    }
    Ok(())
}
