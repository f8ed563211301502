//! Gauss-Seidel iteration with a proved bound, for a system whose elimination would fill in.
//!
//! `x = Σ d_k`, where `d_0` is one sweep over `b`, and each `d_{k+1}` one sweep over `d_k`. The same
//! sweeps with `|b|` and `|W|` give `m_k ≥ |d_k|`. A sweep is monotone, so once `m_{k+1} ≤ ρ m_k` in
//! every row, all that is still to come is at most `m_{k+1} ρ / (1 - ρ)`. The sweeps are in doubles;
//! a second pass over the residual, which is taken with 30 digits, makes up for their rounding.

use super::Direction;
use crate::chain::rows::Rows;
use crate::context::Context;
use crate::error::Result;
use crate::number::{Float, Wide};

/// A system that needs more sweeps than this is better eliminated.
const MOST_SWEEPS: u32 = 4000;

/// The bound is tried once in so many.
const SWEEPS_PER_CHECK: u32 = 8;

/// Below this, a double may have lost digits on the way.
const SMALLEST: f64 = 1e-250;

/// No weight above this takes such a double to zero.
const LIGHTEST: f64 = 1e-50;

/// Replaces `b` with `x`, and gives whether it could. `weights` has the moves of each row.
pub(super) fn solve(
    weights: &Rows<(u32, Wide)>,
    direction: Direction,
    amounts: &mut [Wide],
    ctx: &Context,
) -> Result<bool> {
    let moves = (0..).zip(weights.iter()).flat_map(|(from, row)| {
        row.iter().map(move |&(to, weight)| match direction {
            Direction::Backward => (from as usize, (to, weight)),
            Direction::Forward => (to as usize, (from, weight)),
        })
    });
    let count = amounts.len();
    let plain = moves.clone().map(|(row, (other, weight))| (row, (other, weight.to_f64())));
    let (rows, _memory) = (Rows::sorted(count, plain, ctx)?, ctx.reserve(100 * count as u64)?);
    // Means are compared, and cancel in a variance, so they need more digits than chances do.
    let second = if direction == Direction::Backward { 1e-12 } else { 1e-4 };
    let (mut solution, mut residual) = (vec![Wide::ZERO; count], amounts.to_vec());
    for precision in [1e-13, second] {
        let largest = residual.iter().map(|it| it.size()).max().unwrap_or_default();
        if largest.is_zero() {
            break;
        }
        let (scale, inverse) = (Wide::from(largest), Wide::from(largest).inverse());
        let scaled: Vec<_> = residual.iter().map(|&it| (it * inverse).to_f64()).collect();
        let is_lost = |(scaled, own): (&f64, &Wide)| *scaled == 0.0 && !own.is_zero();
        let has_true_zeros = rows.items().iter().all(|term| term.1.abs() > LIGHTEST)
            && !scaled.iter().zip(&residual).any(is_lost);
        let Some(sums) = sweeps(&rows, &scaled, (precision, has_true_zeros), ctx)? else {
            return Ok(false);
        };
        for ((own, residual), (sum, known)) in
            solution.iter_mut().zip(&mut residual).zip(sums.into_iter().zip(&*amounts))
        {
            let size = Wide::from(Float::new(sum.abs())) * scale;
            *own = *own + if sum < 0.0 { -size } else { size };
            *residual = *known + -*own;
        }
        ctx.tick(12 * rows.items().len() as u64)?;
        for (row, (other, weight)) in moves.clone() {
            residual[row] = residual[row] + weight * solution[other as usize];
        }
    }
    amounts.copy_from_slice(&solution);
    Ok(true)
}

/// `Σ d_k`, with each row within `precision` times its `Σ m_k`. With true zeros, none comes of underflow.
fn sweeps(
    rows: &Rows<(u32, f64)>,
    first: &[f64],
    (precision, has_true_zeros): (f64, bool),
    ctx: &Context,
) -> Result<Option<Vec<f64>>> {
    // Each has the value itself, then its bound.
    let (mut steps, mut sums) = (vec![[0.0; 2]; first.len()], vec![[0.0; 2]; first.len()]);
    for sweep in 0..MOST_SWEEPS {
        ctx.tick(2 * rows.items().len() as u64 + 4 * first.len() as u64)?;
        let (is_checked, mut ratio, mut share) =
            (sweep % SWEEPS_PER_CHECK == SWEEPS_PER_CHECK - 1, 0f64, 0f64);
        for (row, moves) in rows.iter().enumerate() {
            let mut step = if sweep == 0 { [first[row], first[row].abs()] } else { [0.0; 2] };
            for &(other, weight) in moves {
                let [value, bound] = steps[other as usize];
                step = [step[0] + weight * value, step[1] + weight.abs() * bound];
            }
            sums[row] = [sums[row][0] + step[0], sums[row][1] + step[1]];
            if is_checked {
                ratio = ratio.max(step[1] / steps[row][1]);
                share = share.max(match sums[row][1] {
                    0.0 if has_true_zeros => 0.0,
                    ..SMALLEST => f64::INFINITY,
                    sum => step[1] / sum,
                });
            }
            steps[row] = step;
        }
        if is_checked && ratio < 1.0 && share * ratio / (1.0 - ratio) <= precision {
            return Ok(Some(sums.into_iter().map(|sum| sum[0]).collect()));
        }
    }
    Ok(None)
}
