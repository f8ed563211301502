//! Counts that follow a recurrence are found again in base 10^19, which is linear in their length
//! where converting is quadratic: `a[k] = Σ (constant − k·slope)·a[k − offset] / (k·lead)`.

use super::matrix::Converter;
use super::{BASE, BY_BASE, digits_in};
use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::table::{Counts, RowRule, Table};

/// Added to each signed carry, so that the division which gives it is of a positive number.
const BIAS: i128 = 1 << 63;

/// Whether every divisor in the first `rows` rows is small enough for [`divide`].
pub(super) fn suits(rule: &RowRule, rows: usize) -> bool {
    rule.lead.saturating_mul(rows as u64) < 1 << 31
}

/// The digits of the first `rows` counts.
pub(super) fn digits(
    table: &Table,
    rule: &RowRule,
    rows: usize,
    ctx: &Context,
) -> Result<(Counts, Reservation)> {
    let (mut found, memory) = Counts::with_room(rows as u64, digits_in(table.words()), ctx)?;
    let (mut sums, mut row, mut meter) = (Vec::<i128>::new(), Vec::new(), ctx.meter());
    Converter::default().convert(table.count(0), &mut row);
    found.push(&row);
    for k in 1..rows as u64 {
        sums.clear();
        for term in rule.terms.iter().take_while(|term| term.offset <= k) {
            let (factor, earlier) = (term.factor(k as i64), found.row((k - term.offset) as usize));
            sums.resize(sums.len().max(earlier.len()), 0);
            for (sum, &digit) in sums.iter_mut().zip(earlier) {
                *sum += i128::from(factor) * i128::from(digit);
            }
        }
        carry(&sums, &mut row);
        divide(&mut row, k * rule.lead);
        found.push(&row);
        meter.tick(30 + (6 + rule.terms.len() as u64) * row.len() as u64)?;
    }
    Ok((found, memory))
}

/// Sets `digits` to those of `Σ sums[i]·BASE^i`, which is not negative. Each sum is split by itself,
/// so that only a carry of -1, 0 or 1 runs along the row.
fn carry(sums: &[i128], digits: &mut Vec<u64>) {
    const WIDE_BASE: i128 = BASE as i128;
    digits.clear();
    let mut carry = 0;
    digits.extend(sums.iter().map(|sum| {
        let (above, rest) = BY_BASE.div_rem_2by1((sum + BIAS * WIDE_BASE) as u128);
        let digit = i128::from(rest) + carry;
        let over = i128::from(digit >= WIDE_BASE) + (digit >> 127);
        carry = i128::from(above) - BIAS + over;
        (digit as u64).wrapping_sub((over as u64).wrapping_mul(BASE))
    }));
    digits.push(carry as u64);
}

/// Long division from the top by a divisor below 2^31. With `BASE = whole·divisor + part`, the next
/// remainder is that of `rest·part + digit`, which fits one word.
fn divide(digits: &mut [u64], divisor: u64) {
    let (whole, part, reciprocal) = (BASE / divisor, BASE % divisor, u64::MAX / divisor);
    let mut rest = 0;
    for digit in digits.iter_mut().rev() {
        let dividend = rest * part + *digit;
        // This is the quotient, or one short of it.
        let guess = ((u128::from(dividend) * u128::from(reciprocal)) >> 64) as u64;
        let left = dividend - guess * divisor;
        *digit = rest * whole + guess + u64::from(left >= divisor);
        rest = left.min(left.wrapping_sub(divisor));
    }
}
