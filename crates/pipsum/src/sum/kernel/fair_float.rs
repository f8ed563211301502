//! Float chances for `n` fair dice of `s` faces, in double-double:
//!
//! `k·a[k] = (n+k−1)·a[k−1] + (k−s−ns)·a[k−s] + (n(s−1)+s+1−k)·a[k−s−1]`.
//!
//! Up to the middle of the table the wanted solution grows faster than any other, so errors fade;
//! the rest is its mirror image. That fails for unlike dice together, and for custom ones.

use super::on_grid;
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::number::{Double, Float, power_of_two};
use crate::sum::Sum;
use crate::table::{Table, Weights};

const ROWS_BETWEEN_TICKS: u64 = 1 << 13;

/// Without a fused multiply-add, as in WebAssembly; with one it is half that.
const ROW_NANOSECONDS: u64 = 20;

/// How often the running row's low part is moved into its high one, before it can grow large.
const ROWS_BETWEEN_CARRIES: usize = 16;

/// The last `s + 1` rows, oldest at `oldest`, in units of `2^(512·band)`.
struct Recent {
    rows: Vec<Double>,
    oldest: usize,
    band: i64,
}

pub(super) fn cost(sum: &Sum) -> Cost {
    let (rows, sides) = (sum.reach() as f64 / 2.0, sum.groups()[0].die.shape.faces() as f64);
    Cost::new(300.0 + ROW_NANOSECONDS as f64 * rows, 16.0 * (rows + sides))
}

/// The table of a sum that is one group of fair dice.
pub(super) fn table(sum: &Sum, ctx: &Context) -> Result<Table> {
    let (count, sides) = (sum.groups()[0].count, sum.groups()[0].die.shape.faces());
    let stored = sum.reach() / 2 + 1;
    let (mut chances, memory) = ctx.allocate(stored)?;
    let (rows, _ring_memory) = ctx.allocate_filled(sides + 1, Double::ZERO)?;
    let (ways, exponent) = Double::from(sides).scaled_power(count.into());
    let band = (256 - exponent).div_euclid(512);
    let lowest = (Double::ONE / ways).scaled(power_of_two((-exponent - 512 * band) as i32));
    let mut recent = Recent { rows, oldest: 0, band: band as i64 };
    recent.rows[sides as usize] = lowest;
    chances.push(Float::in_band(lowest.hi, recent.band));
    while (chances.len() as u64) < stored {
        let end = stored.min(chances.len() as u64 + ROWS_BETWEEN_TICKS);
        ctx.tick(ROW_NANOSECONDS * (end - chances.len() as u64))?;
        extend(&mut chances, end as usize, &mut recent, count as f64, sides as f64);
    }
    drop(memory);
    on_grid(sum, Weights::Float(chances), ctx)
}

#[multiversion::multiversion(targets("x86_64+avx2+fma"))]
fn extend(chances: &mut Vec<Float>, end: usize, recent: &mut Recent, n: f64, s: f64) {
    let Recent { rows, oldest, band } = recent;
    let mut previous = rows[oldest.checked_sub(1).unwrap_or(rows.len() - 1)];
    for k in chances.len()..end {
        let second = if *oldest + 1 == rows.len() { 0 } else { *oldest + 1 };
        let (is_due, k) = (k % ROWS_BETWEEN_CARRIES == 0, k as f64);
        let factors = [n + k - 1.0, k - s - n * s, n * (s - 1.0) + s + 1.0 - k];
        let next = next_row([previous, rows[second], rows[*oldest]], factors, k);
        let mut row = Double::ordered_sum(next.hi, next.lo);
        (rows[*oldest], *oldest) = (row, second);
        previous = next;
        if is_due || row.hi >= power_of_two(256) {
            if row.hi >= power_of_two(256) {
                rows.iter_mut().for_each(|row| *row = row.scaled(power_of_two(-512)));
                (row, *band) = (row.scaled(power_of_two(-512)), *band + 1);
            }
            previous = row;
        }
        chances.push(Float::in_band(row.hi, *band));
    }
}

/// `Σ factor·row / k`. The high part is what plain doubles give and the low part gathers every
/// rounding error, so neither waits long for the row before.
#[inline(always)]
fn next_row([a, b, c]: [Double; 3], [f, g, h]: [f64; 3], k: f64) -> Double {
    let (af, bg, ch) =
        (Double::product(a.hi, f), Double::product(b.hi, g), Double::product(c.hi, h));
    let far = Double::sum(bg.hi, ch.hi);
    let (all, inverse) = (Double::sum(af.hi, far.hi), 1.0 / k);
    let hi = all.hi * inverse;
    let back = Double::product(hi, k);
    let errors = (((all.hi - back.hi) - back.lo) + all.lo) + (af.lo + (far.lo + (bg.lo + ch.lo)));
    Double { hi, lo: ((errors + (b.lo * g + c.lo * h)) + a.lo * f) * inverse }
}
