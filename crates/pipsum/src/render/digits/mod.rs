//! The counts of a table in decimal, by way of digits in base 10^19.

mod matrix;
mod recurrence;
#[cfg(test)]
mod tests;

use num_modular::Normalized2by1Divisor;

use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::table::{Counts, Table};
use matrix::Converter;

const PLACES: usize = 19;
const BASE: u64 = 10u64.pow(PLACES as u32);

/// Divides by `BASE` with multiplications.
const BY_BASE: Normalized2by1Divisor<u64> = Normalized2by1Divisor::<u64>::new(BASE);

/// The words of counts that one thread converts at a time.
const BATCH_WORDS: usize = 1 << 12;

/// The digits of a table's counts. A symmetric table has them found once for both its halves.
pub(super) struct CountDigits<'a> {
    table: &'a Table,
    is_symmetric: bool,
    /// Digits found beforehand, with this many counts in each batch. Any others are converted.
    batches: Vec<(Counts, Reservation)>,
    per_batch: usize,
    converter: Converter,
}

/// At least the digits of a count of this many words.
fn digits_in(words: u64) -> u64 {
    words + words / 64 + 1
}

impl<'a> CountDigits<'a> {
    pub(super) fn of(table: &'a Table, ctx: &Context) -> Result<Self> {
        let (len, words, rule) = (table.len(), table.words(), table.row_rule());
        let is_mirrored = |at| {
            let (count, mirror) = (table.count(at), table.count(len - 1 - at));
            std::ptr::eq(count, mirror) || count == mirror
        };
        let is_symmetric = words > 1 && (0..len / 2).all(is_mirrored);
        let distinct = if is_symmetric { len.div_ceil(2) } else { len };
        // As much again is left to the text itself.
        let has_room = 16 * distinct as u64 * (digits_in(words) + 1) <= ctx.memory_left();
        if let Some(rule) = rule.filter(|rule| has_room && recurrence::suits(rule, distinct)) {
            let batches = vec![recurrence::digits(table, rule, distinct, ctx)?];
            let converter = Converter::default();
            return Ok(Self { table, is_symmetric, batches, per_batch: len, converter });
        }
        let converter = Converter::new(words as usize, distinct);
        let per_batch = (BATCH_WORDS / words as usize).max(1);
        let convert = |start: usize| {
            let (positions, mut digits) = (start..distinct.min(start + per_batch), Vec::new());
            let (mut batch, memory) =
                Counts::with_room(positions.len() as u64, digits_in(words), ctx)?;
            for at in positions {
                ctx.tick(8 * words * words.isqrt())?;
                converter.convert(table.count(at), &mut digits);
                batch.push(&digits);
            }
            Ok((batch, memory))
        };
        let starts = (0..distinct).step_by(per_batch).take_while(|_| is_symmetric && has_room);
        let batches = ctx.par_map(starts.collect(), convert)?;
        Ok(Self { table, is_symmetric, batches, per_batch, converter })
    }

    /// Appends the count at `position`. `scratch` is working space.
    pub(super) fn push(&self, out: &mut Vec<u8>, position: usize, scratch: &mut Vec<u64>) {
        let at = if self.is_symmetric {
            position.min(self.table.len() - 1 - position)
        } else {
            position
        };
        match self.batches.get(at / self.per_batch) {
            Some((batch, _)) => spell(out, batch.row(at % self.per_batch)),
            None => {
                self.converter.convert(self.table.count(at), scratch);
                spell(out, scratch);
            }
        }
    }
}

/// Appends the number with these digits, which come lowest first and have no zero on top.
fn spell(out: &mut Vec<u8>, digits: &[u64]) {
    let (&top, rest) = digits.split_last().unwrap_or((&0, &[]));
    out.extend_from_slice(itoa::Buffer::new().format(top).as_bytes());
    let start = out.len();
    out.resize(start + PLACES * rest.len(), 0);
    for (text, &digit) in out[start..].chunks_exact_mut(PLACES).zip(rest.iter().rev()) {
        let (high, low) = ((digit / 100_000_000), (digit % 100_000_000) as u32);
        let (first, middle) = ((high / 100_000_000) as u32, (high % 100_000_000) as u32);
        text[..4].copy_from_slice(&(four_places(first) >> 8).to_le_bytes());
        let fours = [middle / 10_000, middle % 10_000, low / 10_000, low % 10_000];
        for (text, four) in text[3..].chunks_exact_mut(4).zip(fours) {
            text.copy_from_slice(&four_places(four).to_le_bytes());
        }
    }
}

/// The characters of a number below 10,000, with its leading zeros and the first in the lowest byte.
#[inline(always)]
fn four_places(number: u32) -> u32 {
    static TABLE: [u32; 10_000] = {
        let (mut table, mut n) = ([0; 10_000], 0);
        while n < 10_000 {
            let places =
                [(n / 1000) as u8, (n / 100 % 10) as u8, (n / 10 % 10) as u8, (n % 10) as u8];
            table[n] = u32::from_le_bytes(places) | u32::from_le_bytes([b'0'; 4]);
            n += 1;
        }
        table
    };
    TABLE[number as usize]
}
