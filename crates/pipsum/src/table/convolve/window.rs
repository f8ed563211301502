//! Adds a fair die as a moving sum: `c[k] = a[k] + a[k−g] + … + a[k−(s−1)g]`.

use super::SumGrid;
use crate::context::Context;
use crate::error::Result;
use crate::number::{Float, FloatSum, Weight, limbs};
use crate::table::{Counts, Table, Weights};

/// Where the rows of a table lie on a grid that may be finer than its own.
struct SpacedRows {
    /// For each place, the position plus one, or 0. Empty if places and positions coincide.
    positions: Vec<usize>,
    len: usize,
}

impl SpacedRows {
    #[inline(always)]
    fn position(&self, place: Option<usize>) -> Option<usize> {
        let place = place.filter(|&place| place < self.len)?;
        if self.positions.is_empty() { Some(place) } else { self.positions[place].checked_sub(1) }
    }
}

pub(super) fn add(
    table: &Table,
    sides: u64,
    grid: SumGrid,
    exact: bool,
    ctx: &Context,
) -> Result<Table> {
    if sides == 1 {
        return Ok(table.clone());
    }
    let width = grid.width(table);
    let is_finer = width > table.len() as u64;
    let (mut positions, _memory) = ctx.allocate_filled(if is_finer { width } else { 0 }, 0)?;
    if is_finer {
        grid.places(table).for_each(|(place, position)| positions[place] = position + 1);
    }
    let spread = SpacedRows { positions, len: width as usize };
    let stored =
        if table.is_mirrored() || table.len() == 1 { grid.len.div_ceil(2) } else { grid.len };
    let gap = (grid.len - width) / (sides - 1);
    let weights = match table.denominator().filter(|_| exact) {
        Some(whole) => {
            let denominator = whole * sides;
            let counts = counts(table, &spread, (sides, gap), stored, denominator.words(), ctx)?;
            Weights::Exact { counts, denominator }
        }
        None => Weights::Float(chances(table, &spread, (sides, gap), stored, ctx)?),
    };
    let len = usize::try_from(grid.len).map_err(|_| crate::error::Error::overflow())?;
    Table::new(grid.totals(), weights, len, ctx)
}

/// `c[k] = c[k−g] + a[k] − a[k−sg]`.
fn counts(
    table: &Table,
    spread: &SpacedRows,
    (sides, gap): (u64, u64),
    rows: u64,
    words: u64,
    ctx: &Context,
) -> Result<Counts> {
    let (mut counts, _memory) = Counts::with_room(rows, words, ctx)?;
    let (gap, reach) =
        (gap as usize, usize::try_from(sides.saturating_mul(gap)).unwrap_or(usize::MAX));
    let count = |place| spread.position(place).map_or(&[][..], |position| table.count(position));
    let (mut sum, mut meter) = (vec![0; words as usize], ctx.meter());
    for k in 0..rows as usize {
        if gap > 1 {
            let earlier = k.checked_sub(gap).map_or(&[][..], |place| counts.row(place));
            sum.fill(0);
            sum[..earlier.len()].copy_from_slice(earlier);
        }
        limbs::slide(&mut sum, count(Some(k)), count(k.checked_sub(reach)));
        counts.push(&sum);
        meter.tick(10 + words)?;
    }
    Ok(counts)
}

/// Subtracting would lose the tails, so each window is put together from positive terms: cut the
/// rows into blocks of `s`; a window is the end of one block plus the start of the next.
fn chances(
    table: &Table,
    spread: &SpacedRows,
    (sides, gap): (u64, u64),
    rows: u64,
    ctx: &Context,
) -> Result<Vec<Float>> {
    let (mut out, _memory) = ctx.allocate_filled(rows, Float::ZERO)?;
    let (rows, gap, share) = (rows as usize, gap as usize, Float::new(sides as f64));
    let sides = usize::try_from(sides).unwrap_or(usize::MAX);
    let chance = table.chances();
    let mut meter = ctx.meter();
    for offset in 0..gap.min(rows) {
        let term = |i: usize| spread.position(Some(offset + i * gap)).map_or(Float::ZERO, chance);
        let len = (rows - offset).div_ceil(gap);
        for block in (0..len).step_by(sides) {
            let end = block.saturating_add(sides).min(len);
            let mut start_of_this = FloatSum::default();
            for i in block..end {
                start_of_this.add(term(i));
                let slot = &mut out[offset + i * gap];
                *slot = (*slot + start_of_this.value()) / share;
                meter.tick(12)?;
            }
            let mut end_of_this = FloatSum::default();
            for i in (block + 1..end).rev().take_while(|_| end < len) {
                end_of_this.add(term(i));
                if i + sides - 1 < len {
                    out[offset + (i + sides - 1) * gap] = end_of_this.value();
                }
            }
        }
    }
    Ok(out)
}
