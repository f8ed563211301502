//! A first strategy for a group, from sweeps in plain doubles. Nothing rests on it but speed: each
//! round of improving it costs as much as some thirty sweeps, and few are then needed.

use super::rows::Rows;
use crate::context::Context;
use crate::error::Result;
use crate::model::End;

const MOST_SWEEPS: u32 = 400;

/// The picks are taken once a sweep changes the means by less than this share of their size.
const NEAR_ENOUGH: f64 = 1e-9;

/// A move is worth `gain + weight * x_to`, both times its chance.
#[derive(Clone, Copy)]
pub(super) struct RoughMove {
    pub(super) to: u32,
    pub(super) gain: f64,
    pub(super) weight: f64,
}

/// An option that is closed has the gain NaN.
pub(super) fn improve(
    rows: &Rows<RoughMove>,
    choices: &[Option<End>],
    picks: &mut [u32],
    ctx: &Context,
) -> Result<()> {
    // The last mean stands for `OUT`, and stays 0.
    let (mut means, mut changes) = (vec![0.0; picks.len() + 1], vec![0.0; picks.len()]);
    let mut last_square = 0.0;
    for _ in 0..MOST_SWEEPS {
        ctx.tick(2 * rows.items().len() as u64 + 4 * picks.len() as u64)?;
        let (mut square, mut product, mut size) = (0.0, 0.0, 0.0);
        for (place, moves) in rows.iter().enumerate() {
            let worth = |step: &RoughMove| {
                step.gain + step.weight * means[(step.to as usize).min(picks.len())]
            };
            let mean = match choices[place] {
                None => moves.iter().map(worth).sum(),
                Some(end) => {
                    let (sign, mut best) =
                        (if end == End::High { 1.0 } else { -1.0 }, (0, f64::MIN));
                    for (option, worth) in (0..).zip(moves.iter().map(worth)) {
                        best = if sign * worth > best.1 { (option, sign * worth) } else { best };
                    }
                    picks[place] = best.0;
                    sign * best.1
                }
            };
            let change = mean - std::mem::replace(&mut means[place], mean);
            product += change * std::mem::replace(&mut changes[place], change);
            (square, size) = (square + change * change, size + mean * mean);
        }
        if !square.is_finite() || square <= NEAR_ENOUGH * NEAR_ENOUGH * size {
            break;
        }
        // Once each change is the last one times a ratio, all that are to come add up (Aitken).
        let ratio = product / last_square;
        if ratio.abs() < 1.0 && product * product > 0.9999 * square * last_square {
            for (mean, change) in means.iter_mut().zip(&mut changes) {
                *mean += std::mem::take(change) * ratio / (1.0 - ratio);
            }
        }
        last_square = square;
    }
    Ok(())
}
