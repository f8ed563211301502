//! The weight of a range of rows. A search or a histogram asks a long table for dozens, so it keeps
//! the sum of each block of its rows.

use std::ops::Range;

use dashu_int::UBig;

use super::{Table, Totals};
use crate::context::Context;
use crate::error::Result;
use crate::number::{Float, limbs};

/// About the square root of the rows of a long table, which balances blocks against loose rows.
const BLOCK: usize = 1024;
/// A shorter range is quicker to add up than the blocks of the whole table are.
const LEAST_BLOCKS: usize = 16;

/// For each block of a column, its count or else its chance.
pub(super) type BlockSums = Vec<(UBig, Float)>;

impl Table {
    /// The sum of the counts at `positions`; zero in a table of floats.
    pub(crate) fn count_of(&self, positions: Range<usize>, ctx: &Context) -> Result<UBig> {
        Ok(self.weight_of(positions, ctx)?.0)
    }

    /// The count of the rows at `positions`, or in a table of floats their chance.
    pub(super) fn weight_of(
        &self,
        positions: Range<usize>,
        ctx: &Context,
    ) -> Result<(UBig, Float)> {
        if positions.len() < LEAST_BLOCKS * BLOCK {
            return self.row_by_row(positions, ctx);
        }
        let first =
            self.start + if self.reversed { self.len - positions.end } else { positions.start };
        let (end, len) = (first + positions.len(), self.column.len);
        let totals = Totals::Grid { first: 0, step: 1 };
        let all = Self { totals, column: self.column.clone(), start: 0, len, reversed: false };
        let blocks = match self.column.blocks.get() {
            Some(blocks) => blocks,
            None => {
                let sums = (0..len / BLOCK)
                    .map(|block| all.row_by_row(block * BLOCK..(block + 1) * BLOCK, ctx));
                let sums = sums.collect::<Result<_>>()?;
                self.column.blocks.get_or_init(|| sums)
            }
        };
        let inner = first.div_ceil(BLOCK)..end / BLOCK;
        let loose = [
            all.row_by_row(first..inner.start * BLOCK, ctx)?,
            all.row_by_row(inner.end * BLOCK..end, ctx)?,
        ];
        ctx.tick(inner.len() as u64 * (10 + self.words()))?;
        let sums = blocks[inner].iter().chain(&loose);
        Ok((sums.clone().map(|sum| &sum.0).sum(), sums.map(|sum| sum.1).sum()))
    }

    fn row_by_row(&self, positions: Range<usize>, ctx: &Context) -> Result<(UBig, Float)> {
        if !self.is_exact() {
            ctx.tick(3 * positions.len() as u64)?;
            return Ok((UBig::ZERO, positions.map(self.chances()).sum()));
        }
        let (mut sum, mut meter) = (vec![0; self.words() as usize + 1], ctx.meter());
        for position in positions {
            let count = self.count(position);
            meter.tick(3 + count.len() as u64)?;
            limbs::add(&mut sum, count);
        }
        Ok((limbs::to_big(limbs::trim(&sum)), Float::ZERO))
    }
}
