//! Exact convolution: in machine words, limb by limb, or as one product of huge integers.

use dashu_base::BitTest;
use dashu_int::UBig;

use super::Grid;
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::number::{Weight, limbs};
use crate::table::{Counts, Table, Weights};

#[derive(Clone, Copy)]
pub(super) enum Method {
    Words,
    Limbs,
    Packed,
}

/// One product of packed tables cannot be interrupted, so none has factors of more limbs.
const PACKED_LIMBS: usize = 1 << 19;

pub(super) fn plan(a: &Table, b: &Table, grid: Grid) -> (Method, Cost) {
    let bits: usize =
        [a, b].iter().filter_map(|table| table.denominator()).map(BitTest::bit_len).sum();
    let (rows, words) = (grid.len as f64, bits.div_ceil(64) as f64);
    let pairs = a.len() as f64 * b.len() as f64;
    let bytes = rows * (words + 1.0) * 8.0;
    let direct = if bits <= 64 {
        let products = a.len().min(b.len()) as f64 * grid.width(a).max(grid.width(b)) as f64;
        (Method::Words, Cost::new(0.5 * products + 4.0 * rows, bytes))
    } else {
        let pair = 4.0 + 0.6 * a.words() as f64 * b.words() as f64;
        (Method::Limbs, Cost::new(pairs * pair + 3.0 * rows * words, bytes))
    };
    let size = |table| grid.width(table) as f64 * words;
    let (short, long) = (size(a).min(size(b)), size(a).max(size(b)));
    let piece = short.min(PACKED_LIMBS as f64);
    let product = (2.5 * piece.powf(1.55)).min(28.0 * piece * piece.log2());
    let packed =
        Cost::new(500.0 + product * (long / piece) * (short / piece), bytes + 100.0 * piece);
    if packed.seconds < direct.1.seconds { (Method::Packed, packed) } else { direct }
}

pub(super) fn add(
    a: &Table,
    b: &Table,
    grid: Grid,
    method: Method,
    ctx: &Context,
) -> Result<Table> {
    let denominator = a.whole::<UBig>()? * b.whole::<UBig>()?;
    let width = denominator.words();
    let (mut sums, memory) = ctx.allocate_filled(grid.len.saturating_mul(width), 0)?;
    let (narrow, wide) = if a.len() < b.len() { (a, b) } else { (b, a) };
    match method {
        Method::Words => by_words(&mut sums, narrow, wide, grid, ctx)?,
        Method::Limbs => by_limbs(&mut sums, width as usize, narrow, wide, grid, ctx)?,
        Method::Packed => by_packing(&mut sums, width as usize, a, b, grid, ctx)?,
    }
    drop(memory);
    let weights = Weights::Exact { counts: Counts::of_padded(sums, width as usize), denominator };
    Table::new(grid.totals(), weights, grid.len as usize, ctx)
}

fn by_words(
    sums: &mut [u64],
    narrow: &Table,
    wide: &Table,
    grid: Grid,
    ctx: &Context,
) -> Result<()> {
    let (mut dense, _memory) = ctx.allocate_filled(grid.width(wide), 0)?;
    grid.places(wide).for_each(|(place, at)| dense[place] = wide.count(at)[0]);
    let mut meter = ctx.meter();
    for (place, at) in grid.places(narrow) {
        add_multiple(&mut sums[place..], &dense, narrow.count(at)[0]);
        meter.tick(dense.len() as u64 / 2 + 4)?;
    }
    Ok(())
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn add_multiple(sums: &mut [u64], counts: &[u64], factor: u64) {
    for (sum, count) in sums.iter_mut().zip(counts) {
        *sum = sum.wrapping_add(count.wrapping_mul(factor));
    }
}

fn by_limbs(
    sums: &mut [u64],
    width: usize,
    narrow: &Table,
    wide: &Table,
    grid: Grid,
    ctx: &Context,
) -> Result<()> {
    let (mut rows, _memory) = ctx.allocate(wide.len() as u64)?;
    rows.extend(grid.places(wide).map(|(place, at)| (place, wide.count(at))));
    let mut meter = ctx.meter();
    for (shift, at) in grid.places(narrow) {
        let factor = narrow.count(at);
        for &(place, count) in &rows {
            limbs::add_product(&mut sums[(shift + place) * width..][..width], factor, count);
            meter.tick(4 + (factor.len() * count.len()) as u64)?;
        }
    }
    Ok(())
}

/// Kronecker substitution: with each count padded to the result's width, the product of the two
/// tables, read as integers, is the result laid out the same way.
fn by_packing(
    sums: &mut [u64],
    width: usize,
    a: &Table,
    b: &Table,
    grid: Grid,
    ctx: &Context,
) -> Result<()> {
    let pack = |table: &Table| -> Result<_> {
        let (mut packed, memory) = ctx.allocate_filled(grid.width(table) * width as u64, 0)?;
        for (place, at) in grid.places(table) {
            let count = table.count(at);
            packed[place * width..][..count.len()].copy_from_slice(count);
        }
        let pieces = packed.chunks(PACKED_LIMBS).map(|piece| limbs::to_big(limbs::trim(piece)));
        Ok((pieces.collect::<Vec<_>>(), memory))
    };
    let ((a_pieces, _a_memory), (b_pieces, _b_memory)) = (pack(a)?, pack(b)?);
    for (i, a_piece) in a_pieces.iter().enumerate() {
        for (j, b_piece) in b_pieces.iter().enumerate() {
            let product = if a_piece == b_piece { a_piece.sqr() } else { a_piece * b_piece };
            if product != UBig::ZERO {
                limbs::add(&mut sums[(i + j) * PACKED_LIMBS..], &limbs::of(&product));
            }
            ctx.tick(200 * product.words())?;
        }
    }
    Ok(())
}
