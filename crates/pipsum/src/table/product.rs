//! The table of the product of two totals.
//!
//! For one face `a` of the shorter table, the products `a·b` come in order. So they can be gathered
//! one window of totals at a time, in an array small enough to stay in the cache.

use dashu_int::UBig;

use super::Table;
use crate::context::{Context, Cost};
use crate::error::{Error, Result};
use crate::number::{Float, WORD_BITS, Weight};

/// The totals whose sums fit in the second-level cache.
const WINDOW: u64 = 1 << 14;
/// With fewer pairs, clearing one window costs more than it saves.
const WORTH_WINDOWS: u64 = 1 << 16;

/// Whether the pairs are many, and dense enough that few windows are visited in vain.
/// Products that dense are also far from overflowing.
fn suits_windows(short: &Table, long: &Table) -> bool {
    let rows = long.len() as u64;
    rows.saturating_mul(short.len() as u64) >= WORTH_WINDOWS
        && short.largest().saturating_mul(long.largest()) / WINDOW <= rows
}

impl Table {
    /// The table of `a * b`, with `a` from this table and `b`, independently, from `other`.
    pub(crate) fn product(&self, other: &Self, ctx: &Context) -> Result<Self> {
        let (short, long) = if self.len() > other.len() { (other, self) } else { (self, other) };
        match short.bits() + long.bits() {
            _ if !suits_windows(short, long) => {
                short.combine(long, ctx, |a, b| a.checked_mul(b).ok_or_else(Error::overflow))
            }
            ..=64.0 => by_windows::<u64>(short, long, ctx),
            ..=WORD_BITS => by_windows::<u128>(short, long, ctx),
            f64::INFINITY => by_windows::<Float>(short, long, ctx),
            _ => by_windows::<UBig>(short, long, ctx),
        }
    }
}

fn by_windows<W: Weight>(short: &Table, long: &Table, ctx: &Context) -> Result<Table> {
    let (cost, row_bytes) =
        (5 + short.words() * long.words(), 64 + 16 * (short.words() + long.words()));
    ctx.admit(Cost::new(short.len() as f64 * long.len() as f64 * cost as f64, 0.0))?;
    let mut memory = ctx.reserve((WINDOW + 2 * long.len() as u64) * row_bytes)?;
    let factors: Vec<(i64, W)> = long.rows()?.collect();
    // For each face of the shorter table: how many of its products are done.
    let mut faces: Vec<_> = short.rows::<W>()?.map(|(face, weight)| (face, weight, 0)).collect();
    let product = |face: i64, done: usize| {
        let index = if face < 0 { factors.len().checked_sub(done + 1)? } else { done };
        factors.get(index).map(|(factor, weight)| (face * factor, weight))
    };
    let mut window = vec![W::Running::default(); WINDOW as usize];
    // A bit for each place of the window that holds a sum.
    let mut used = [0u64; WINDOW as usize / 64];
    let (mut rows, mut meter) = (Vec::new(), ctx.meter());
    while let Some(start) =
        faces.iter().filter_map(|&(face, _, done)| Some(product(face, done)?.0)).min()
    {
        for (face, weight, done) in &mut faces {
            let mut next = *done;
            while let Some((total, other)) = product(*face, next)
                && let place @ ..WINDOW = total.abs_diff(start)
            {
                used[place as usize / 64] |= 1 << (place % 64);
                W::accumulate(&mut window[place as usize], &weight.times(other));
                next += 1;
            }
            meter.tick(5 + cost * (next - std::mem::replace(done, next)) as u64)?;
        }
        memory
            .grow(used.iter().map(|bits| u64::from(bits.count_ones())).sum::<u64>() * row_bytes)?;
        for (word, bits) in used.iter_mut().enumerate() {
            while *bits != 0 {
                let place = 64 * word + bits.trailing_zeros() as usize;
                rows.push((start + place as i64, W::settle(std::mem::take(&mut window[place]))));
                *bits &= *bits - 1;
            }
        }
    }
    drop(memory);
    Table::from_rows(rows, short.whole::<W>()?.times(&long.whole()?), ctx)
}
