//! Float convolution from positive terms only, so that every row is accurate, tails included.
//!
//! Both tables are cut into tiles, and tiles are multiplied as plain doubles. A pair of tiles is
//! skipped only when a bound proves that it adds less than 2^-80 of any row it touches. For
//! bell-shaped tables that leaves a band some twenty deviations wide.

use super::SumGrid;
use crate::context::Context;
use crate::error::Result;
use crate::number::Float;
use crate::table::{Table, Weights};

const TILE: usize = 256;
/// The rows that the product of two tiles covers, rounded up.
const REACH: usize = 2 * TILE;
/// Outputs computed at once, in registers.
const LANES: usize = 32;
const NEGLIGIBLE_BITS: f64 = 80.0;

/// The entries of one tile that lie in the same band of exponents.
struct TileBand {
    band: i64,
    offset: usize,
    /// The mantissas from `offset` on, with `LANES` zeros before and after.
    padded: Vec<f64>,
}

struct Tile {
    layers: Vec<TileBand>,
    /// The ends of a line that lies above the base-2 logarithm of every entry.
    ceiling: (f64, f64),
}

/// An upper bound on the base-2 logarithm that is too high by at most 1.
fn bits(value: Float) -> f64 {
    let (mantissa, band) = value.banded();
    match value.is_zero() {
        true => f64::NEG_INFINITY,
        false => ((mantissa.to_bits() >> 52) as f64 - 1022.0) + 512.0 * band as f64,
    }
}

impl Tile {
    fn new(entries: &[Float]) -> Self {
        let present = || entries.iter().enumerate().filter(|(_, entry)| !entry.is_zero());
        let mut layers: Vec<TileBand> = Vec::new();
        for (at, entry) in present() {
            let (mantissa, band) = entry.banded();
            let known = layers.iter().rposition(|layer| layer.band == band).unwrap_or(layers.len());
            if known == layers.len() {
                layers.push(TileBand { band, offset: at, padded: Vec::new() });
            }
            let layer = &mut layers[known];
            layer.padded.resize(LANES + at - layer.offset, 0.0);
            layer.padded.push(mantissa);
        }
        layers.iter_mut().for_each(|layer| layer.padded.extend([0.0; LANES]));
        let slope = match (present().next(), present().next_back()) {
            (Some((i, &first)), Some((j, &last))) if i < j => {
                (bits(last) - bits(first)) / (j - i) as f64
            }
            _ => 0.0,
        };
        let heights = present().map(|(at, &entry)| bits(entry) - slope * at as f64);
        let start = heights.fold(f64::NEG_INFINITY, f64::max);
        Self { layers, ceiling: (start, start + slope * TILE as f64) }
    }

    /// A bound on `log2(entry[i]) − slope·i`.
    fn tilted_top(&self, slope: f64) -> f64 {
        self.ceiling.0.max(self.ceiling.1 - slope * TILE as f64)
    }
}

fn tiles(table: &Table, grid: SumGrid, ctx: &Context) -> Result<Vec<Tile>> {
    let (mut dense, _memory) = ctx.allocate_filled(grid.width(table), Float::ZERO)?;
    let (chance, mut meter) = (table.chances(), ctx.meter());
    for (place, at) in grid.places(table) {
        dense[place] = chance(at);
        meter.tick(20)?;
    }
    Ok(dense.chunks(TILE).map(Tile::new).collect())
}

/// The share of a table's rows that are within 2^-100 of its top, from a sample.
pub(super) fn bulk_share(table: &Table) -> f64 {
    let (chance, stride) = (table.chances(), table.len() / 64 + 1);
    let sample = || (0..table.len()).step_by(stride).map(|at| bits(chance(at)));
    let top = sample().fold(f64::NEG_INFINITY, f64::max);
    sample().filter(|&bits| bits > top - 100.0).count() as f64 / sample().count() as f64
}

pub(super) fn add(a: &Table, b: &Table, grid: SumGrid, ctx: &Context) -> Result<Table> {
    let working = ctx.reserve(grid.len.saturating_mul(12))?;
    let (a_tiles, b_tiles) = (tiles(a, grid, ctx)?, tiles(b, grid, ctx)?);
    let stored = if a.is_mirrored() && b.is_mirrored() { grid.len.div_ceil(2) } else { grid.len };
    let (mut out, memory) = ctx.allocate_filled(stored, Float::ZERO)?;
    let work = Diagonals { a: &a_tiles, b: &b_tiles, ctx };
    let count = (a_tiles.len() + b_tiles.len() - 1).min(out.len().div_ceil(TILE));
    // The strongest pair of each diagonal goes first, to give every row a lower bound.
    let mut strongest = Vec::with_capacity(count);
    for diagonal in 0..count {
        strongest.push(work.strongest(diagonal)?);
        work.add_pair(&mut out[diagonal * TILE..], diagonal, strongest[diagonal])?;
    }
    if a_tiles.len().min(b_tiles.len()) > 1 {
        // Neighbouring diagonals share rows, so the even ones run together, then the odd ones.
        for parity in 0..2 {
            let skipped = out.len().min(parity * TILE);
            let jobs = out[skipped..].chunks_mut(REACH).zip((parity..count).step_by(2));
            let mut rest = |(rows, diagonal)| work.add_rest(rows, diagonal, strongest[diagonal]);
            if a_tiles.len() * b_tiles.len() < 256 {
                jobs.into_iter().try_for_each(&mut rest)?;
            } else {
                ctx.par_map(jobs.collect(), rest)?;
            }
        }
    }
    drop((working, memory));
    Table::new(grid.totals(), Weights::Float(out), grid.len as usize, ctx)
}

/// Diagonal `d` is the pairs of tiles `(i, d − i)`, which all land on the same rows.
struct Diagonals<'a> {
    a: &'a [Tile],
    b: &'a [Tile],
    ctx: &'a Context,
}

impl Diagonals<'_> {
    fn members(&self, diagonal: usize) -> std::ops::Range<usize> {
        diagonal.saturating_sub(self.b.len() - 1)..self.a.len().min(diagonal + 1)
    }

    fn strongest(&self, diagonal: usize) -> Result<usize> {
        let height = |tile: &Tile| tile.ceiling.0 + tile.ceiling.1;
        let strength = |&i: &usize| height(&self.a[i]) + height(&self.b[diagonal - i]);
        let members = self.members(diagonal);
        self.ctx.tick(3 * members.len() as u64)?;
        Ok(members.max_by(|i, j| strength(i).total_cmp(&strength(j))).unwrap_or(0))
    }

    fn add_pair(&self, rows: &mut [Float], diagonal: usize, i: usize) -> Result<()> {
        let mut sums = [0.0; REACH + LANES];
        for a in &self.a[i].layers {
            for b in &self.b[diagonal - i].layers {
                let (short, long) = if a.padded.len() < b.padded.len() { (a, b) } else { (b, a) };
                let factors = &short.padded[LANES..short.padded.len() - LANES];
                let len = multiply(&mut sums, factors, &long.padded);
                let band = a.band.saturating_add(b.band);
                for (row, &sum) in rows.iter_mut().skip(a.offset + b.offset).zip(&sums[..len]) {
                    *row += Float::in_band(sum, band);
                }
                self.ctx.tick((factors.len() * long.padded.len() / 10 + 2 * len) as u64)?;
            }
        }
        Ok(())
    }

    fn add_rest(&self, rows: &mut [Float], diagonal: usize, done: usize) -> Result<()> {
        let last = rows.len().min(REACH - 1) - 1;
        let slope = (bits(rows[last]) - bits(rows[0])) / last.max(1) as f64;
        let slope = if slope.is_finite() { slope } else { 0.0 };
        let tilted = rows[..=last].iter().enumerate().map(|(k, &row)| bits(row) - slope * k as f64);
        let floor = tilted.fold(f64::INFINITY, f64::min);
        let threshold = floor - 1e-12 * floor.abs() - NEGLIGIBLE_BITS - TILE.ilog2() as f64;
        self.ctx.tick(3 * self.members(diagonal).len() as u64)?;
        for i in self.members(diagonal).filter(|&i| i != done) {
            if self.a[i].tilted_top(slope) + self.b[diagonal - i].tilted_top(slope) > threshold {
                self.add_pair(rows, diagonal, i)?;
            }
        }
        Ok(())
    }
}

/// Writes the convolution of `factors` and the unpadded `padded` to `sums`; returns its length.
#[multiversion::multiversion(targets("x86_64+avx2+fma"))]
fn multiply(sums: &mut [f64], factors: &[f64], padded: &[f64]) -> usize {
    let other = padded.len() - 2 * LANES;
    let len = factors.len() + other - 1;
    for start in (0..len).step_by(LANES) {
        let mut lanes = [0.0; LANES];
        let used = (start + 1).saturating_sub(other)..factors.len().min(start + LANES);
        for (i, &factor) in used.clone().zip(&factors[used]) {
            for (lane, &term) in lanes.iter_mut().zip(&padded[LANES + start - i..][..LANES]) {
                *lane += factor * term;
            }
        }
        sums[start..start + LANES].copy_from_slice(&lanes);
    }
    len
}
