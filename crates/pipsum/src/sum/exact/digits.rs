//! A count modulo a prime `p`, one digit of its target at a time.
//!
//! Modulo `p`, `D(z)^p = D(z^p)`. So after the last digit of each count of dice is multiplied out,
//! all else is a series in `z^p`, and only every `p`-th coefficient is still needed.

use dashu_int::UBig;

use super::WaysToRoll;
use super::residues::PrimePower;
use super::ring::Ring;
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::number::by_squaring;
use crate::sum::costs::{in_turn, multiplication};
use crate::sum::{DiceGroup, Die, Shape};

pub(super) fn count(count: WaysToRoll, prime: u64, ctx: &Context) -> Result<u64> {
    let ring = PrimePower { prime, modulus: prime };
    let mut left: Vec<_> = count.pile.groups.iter().map(|group| group.count).collect();
    let (mut series, mut target) = (vec![1], count.target);
    loop {
        for (group, left) in count.pile.groups.iter().zip(&mut left) {
            let digit = if target == 0 { *left } else { *left % prime };
            *left /= prime;
            if digit > 0 {
                let die = coefficients(&group.die, target, &ring)?;
                let power = by_squaring(&die, digit, |a, b| multiply(a, b, target, prime, ctx))?;
                series = multiply(&series, &power, target, prime, ctx)?;
            }
        }
        if target == 0 {
            return Ok(series[0]);
        }
        // For a tail, `1/(1 - z)` is `(1 + z + .. + z^(p-1)) / (1 - z^p)`.
        let (wide, digit) = (u128::from(prime), target % u128::from(prime));
        target /= wide;
        let mut next = vec![0; target.min(series.len() as u128 / wide + 1) as usize + 1];
        for (power, value) in (0..).zip(&series) {
            let slot = (power + wide - 1 - digit) / wide;
            if let Some(sum) = next.get_mut(slot as usize)
                && (count.cumulative || power % wide == digit)
            {
                ring.add(sum, value);
            }
        }
        series = next;
    }
}

fn coefficients(die: &Die, highest: u128, ring: &PrimePower) -> Result<Vec<u64>> {
    let mut list = vec![0; highest.min(die.span().into()) as usize + 1];
    match &die.shape {
        Shape::Uniform(_) => {
            let step = usize::try_from(die.step).unwrap_or(usize::MAX);
            list.iter_mut().step_by(step).for_each(|ways| *ways = 1);
        }
        Shape::Custom(table) => {
            let rows = table.rows::<UBig>()?.map(|(face, ways)| (face as u64 * die.step, ways));
            for (face, ways) in rows.take_while(|row| u128::from(row.0) <= highest) {
                list[face as usize] = ring.number(&ways.into());
            }
        }
    }
    Ok(list)
}

/// The product up to `z^highest`, as one product of packed numbers.
fn multiply(a: &[u64], b: &[u64], highest: u128, prime: u64, ctx: &Context) -> Result<Vec<u64>> {
    let bits = 2 * (prime.ilog2() + 1) + a.len().min(b.len()).ilog2() + 1;
    let slot = bits.div_ceil(8) as usize;
    let bytes = slot as u64 * (a.len() + b.len()) as u64;
    let _memory = ctx.reserve(8 * bytes)?;
    ctx.tick(multiplication(bytes as f64 / 16.0) as u64 + 4 * bytes)?;
    let pack = |list: &[u64]| {
        let padded = |value: &u64| value.to_le_bytes().into_iter().chain([0; 24]).take(slot);
        UBig::from_le_bytes(&list.iter().flat_map(padded).collect::<Vec<_>>())
    };
    let product = (pack(a) * pack(b)).to_le_bytes();
    let slots = product.chunks(slot).take(usize::try_from(highest + 1).unwrap_or(usize::MAX));
    let mut list: Vec<u64> = slots.map(|bytes| UBig::from_le_bytes(bytes) % prime).collect();
    list.resize(list.len().max(1), 0);
    Ok(list)
}

pub(super) fn cost(count: WaysToRoll, prime: u64) -> Cost {
    let (groups, mut cost) = (&count.pile.groups, Cost::default());
    let carried: f64 = groups.iter().map(|group| group.die.span() as f64).sum();
    let (mut target, mut unit) = (count.target, 1u128);
    while target > 0 {
        let digit = |group: &DiceGroup| (u128::from(group.count) / unit % u128::from(prime)) as f64;
        let span: f64 = groups.iter().map(|group| digit(group) * group.die.span() as f64).sum();
        let length = (span + carried).min(target as f64) + 1.0;
        let words = length * (2.0 * (prime as f64).log2() + length.log2() + 8.0) / 64.0;
        let bits: f64 = groups.iter().map(|group| (digit(group) + 1.0).log2()).sum();
        let full = (span / length + 1.0).log2() * 2.0 + 3.0 * groups.len() as f64;
        let nanoseconds = full * (multiplication(words) + 60.0 * length) + 600.0 * bits;
        cost = in_turn(cost, Cost::new(nanoseconds, 128.0 * words));
        (target, unit) = (target / u128::from(prime), unit.saturating_mul(prime.into()));
    }
    cost + Cost::new(5000.0, 0.0)
}
