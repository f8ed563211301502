//! Exact convolution: in machine words, limb by limb, or as one product of huge integers.

use dashu_int::UBig;

use super::SumGrid;
use super::cost::{PACKED_LIMBS, ProductMethod};
use crate::context::Context;
use crate::error::Result;
use crate::number::{Weight, limbs};
use crate::table::{Counts, Table, Weights};

pub(super) fn add(
    a: &Table,
    b: &Table,
    grid: SumGrid,
    method: ProductMethod,
    ctx: &Context,
) -> Result<Table> {
    let denominator = a.whole::<UBig>()? * b.whole::<UBig>()?;
    let width = denominator.words();
    let (mut sums, memory) = ctx.allocate_filled(grid.len.saturating_mul(width), 0)?;
    let (narrow, wide) = if a.len() < b.len() { (a, b) } else { (b, a) };
    match method {
        ProductMethod::Words => by_words(&mut sums, narrow, wide, grid, ctx)?,
        ProductMethod::Limbs if width == 2 => by_double_words(&mut sums, narrow, wide, grid, ctx)?,
        ProductMethod::Limbs => by_limbs(&mut sums, width as usize, narrow, wide, grid, ctx)?,
        _ => by_packing(&mut sums, width as usize, a, b, grid, ctx)?,
    }
    drop(memory);
    let weights = Weights::Exact { counts: Counts::of_padded(sums, width as usize), denominator };
    Table::new(grid.totals(), weights, grid.len as usize, ctx)
}

fn by_words(
    sums: &mut [u64],
    narrow: &Table,
    wide: &Table,
    grid: SumGrid,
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

fn by_double_words(
    sums: &mut [u64],
    narrow: &Table,
    wide: &Table,
    grid: SumGrid,
    ctx: &Context,
) -> Result<()> {
    let joined = |limbs: &[u64]| limbs.iter().rfold(0, |all, &limb| all << 64 | u128::from(limb));
    let (mut rows, _memory) = ctx.allocate(wide.len() as u64)?;
    rows.extend(grid.places(wide).map(|(place, at)| (place, joined(wide.count(at)))));
    let mut meter = ctx.meter();
    for (shift, at) in grid.places(narrow) {
        let (sums, factor) = (&mut sums.as_chunks_mut::<2>().0[shift..], joined(narrow.count(at)));
        for &(place, count) in &rows {
            let sum = joined(&sums[place]) + factor * count;
            sums[place] = [sum as u64, (sum >> 64) as u64];
        }
        meter.tick(2 * rows.len() as u64 + 4)?;
    }
    Ok(())
}

fn by_limbs(
    sums: &mut [u64],
    width: usize,
    narrow: &Table,
    wide: &Table,
    grid: SumGrid,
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
    grid: SumGrid,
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
