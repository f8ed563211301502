//! The rows of a table for JSON and CSV, which may be millions: spelled in batches, on all threads.

use std::borrow::Cow;
use std::io::{self, Write};

use super::digits::CountDigits;
use super::view::rounding::{ShownChance, total_number};
use crate::context::Context;
use crate::error::Result;
use crate::number::FloatSpeller;
use crate::table::{Distribution, Row};

/// The text in one thread's batch: enough to repay handing it over, and little enough to stay in
/// the cache until it is written.
const BATCH_BYTES: usize = 1 << 17;

/// The batches that each thread spells before they are written.
const BATCHES_EACH: usize = 4;

/// Less text than this does not repay starting threads and giving each its buffers.
const SHARED_FROM_BYTES: usize = 10 << 20;
const MOST_THREADS: usize = 8;

/// The nanoseconds and bytes of a row, apart from its count and its fixed text.
const ROW_COST: (u64, usize) = (100, 48);

type Spelling<'a> = dyn Fn(&mut Vec<u8>, Row<'_>) + Sync + 'a;

/// What a format's rows are made of, in order.
pub(super) enum Piece<'a> {
    Fixed(Cow<'a, str>),
    /// Left out of the first row.
    Separator(&'a str),
    /// The outcome of a row of numbers.
    Total,
    /// Anything else that depends on the row.
    Of(Box<Spelling<'a>>),
    /// With every digit, or rounded to this many places.
    Chance(Option<usize>),
    Count,
}

impl<'a> Piece<'a> {
    pub(super) fn fixed(text: impl Into<Cow<'a, str>>) -> Self {
        Self::Fixed(text.into())
    }

    pub(super) fn of(spell: impl Fn(Row<'_>) -> String + Sync + 'a) -> Self {
        Self::Of(Box::new(move |text, row| text.extend(spell(row).bytes())))
    }
}

pub(super) fn write(
    out: &mut dyn Write,
    rows: &Distribution,
    pieces: &[Piece<'_>],
    ctx: &Context,
) -> io::Result<()> {
    let bytes = |piece: &Piece<'_>| match *piece {
        Piece::Fixed(ref text) => text.len(),
        Piece::Chance(places) => places.unwrap_or(0),
        Piece::Count => 20 * rows.table.words() as usize,
        _ => 0,
    };
    let row_bytes = ROW_COST.1 + pieces.iter().map(bytes).sum::<usize>();
    let (len, per_batch) = (rows.table.len(), (BATCH_BYTES / row_bytes).max(1));
    let has_counts = pieces.iter().any(|piece| matches!(piece, Piece::Count));
    let digits = has_counts
        .then(|| CountDigits::of(&rows.table, ctx))
        .transpose()
        .map_err(io::Error::other)?;
    let batch = |(start, mut text): (usize, Vec<u8>)| {
        text.clear();
        spell(&mut text, rows, start..len.min(start + per_batch), pieces, digits.as_ref(), ctx)?;
        Ok(text)
    };
    let threads = if len.saturating_mul(row_bytes) < SHARED_FROM_BYTES { 1 } else { ctx.threads() };
    let at_once = if threads == 1 { 1 } else { BATCHES_EACH * threads.min(MOST_THREADS) };
    let mut texts = Vec::new();
    for round in (0..len).step_by(per_batch * at_once) {
        let starts = (round..len).step_by(per_batch).take(at_once);
        let buffers = texts.into_iter().chain(std::iter::repeat(Vec::new()));
        texts = ctx.par_map(starts.zip(buffers).collect(), batch).map_err(io::Error::other)?;
        texts.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

fn spell(
    text: &mut Vec<u8>,
    rows: &Distribution,
    positions: std::ops::Range<usize>,
    pieces: &[Piece<'_>],
    digits: Option<&CountDigits<'_>>,
    ctx: &Context,
) -> Result<()> {
    let (chances, mut floats, mut meter) =
        (rows.table.chances(), FloatSpeller::default(), ctx.meter());
    let mut scratch = Vec::new();
    for at in positions.filter(|&at| rows.table.is_possible(at)) {
        let (row, before) = (rows.row_with(at, chances(at)), text.len());
        for piece in pieces {
            match *piece {
                Piece::Separator(_) if at == 0 => {}
                Piece::Separator(fixed) => text.extend_from_slice(fixed.as_bytes()),
                Piece::Fixed(ref fixed) => text.extend_from_slice(fixed.as_bytes()),
                Piece::Total => {
                    let total = rows.total_of(rows.table.total(at));
                    match total.to_i64() {
                        Some(whole) => {
                            text.extend_from_slice(itoa::Buffer::new().format(whole).as_bytes())
                        }
                        None => text.extend(total_number(total).bytes()),
                    }
                }
                Piece::Of(ref spell) => spell(text, row),
                Piece::Chance(None) => floats.push(text, row.chance()),
                Piece::Chance(places) => {
                    text.extend(ShownChance::from(row).decimal(places).bytes())
                }
                Piece::Count => {
                    digits.iter().for_each(|digits| digits.push(text, at, &mut scratch))
                }
            }
        }
        meter.tick(ROW_COST.0 + (text.len() - before) as u64)?;
    }
    Ok(())
}
