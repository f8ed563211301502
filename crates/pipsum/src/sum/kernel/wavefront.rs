//! A recurrence on eight rows at once, in vector lanes.
//!
//! Exact division is one chain of dependent products along a row, so the lanes take different rows.
//! Every count is cut into eight chunks. At step `t`, lane `l` works out chunk `l` of row `t − l`: the
//! same chunk of earlier rows is in that lane's own history, and the carry is what lane `l − 1` was
//! left with a step ago. For each 32-bit digit, with `d` the odd part of the divisor,
//!
//! `w = carry + Σ factor·digit`, `q = w·d⁻¹ mod 2^32`, `carry = (w − q·d) / 2^32`,
//!
//! and the divisor's twos are then shifted out of `q`.

use super::avx2::{LANES, StoredVector, Vector};
use super::recurrence::Recurrence;
use crate::context::{Context, Meter, Reservation};
use crate::error::Result;
use crate::number::limbs;
use crate::table::{Counts, EarlierRow};

/// Shorter counts leave most lanes empty, and are quicker one at a time.
const LEAST_LIMBS: usize = 6;

/// The factors and the divisor must add up to less than 2^31, so that a carry fits in a digit.
const MOST_WEIGHT: f64 = 2e9;

/// The history holds each digit less 2^31, since a product takes two signed or two unsigned halves.
const SIGN_BITS: u64 = 1 << 63 | 1 << 31;

/// A carry has this added, since AVX2 has no signed shift.
const NO_CARRY: i64 = 1 << 31;

/// The steps that the history has room for, beyond twice those it needs, before it is moved back.
const SPARE_STEPS: usize = 16;

/// Proof that the processor and a recurrence suit the lanes, with the memory that they need.
pub(super) struct Wavefront<'a> {
    recurrence: &'a Recurrence,
    last: usize,
    depth: usize,
    _memory: Reservation,
}

impl<'a> Wavefront<'a> {
    /// For the rows up to `last`, of at most `limbs`.
    pub(super) fn new(
        recurrence: &'a Recurrence,
        last: u64,
        limbs: u64,
        ctx: &Context,
    ) -> Option<Self> {
        let depth = recurrence.terms.last()?.offset.max(LANES as u64);
        // The history is laid out anew for every eight limbs that the counts gain.
        let is_worthwhile = limbs > LEAST_LIMBS as u64 && depth.saturating_mul(limbs) / 2 <= last;
        let fits = || recurrence.weight(last.saturating_add(LANES as u64)) <= MOST_WEIGHT;
        if !is_worthwhile || !fits() || !is_x86_feature_detected!("avx2") {
            return None;
        }
        let slots = (2 * depth + SPARE_STEPS as u64) * (limbs / LANES as u64 + 2);
        let memory = ctx.reserve(slots * size_of::<StoredVector>() as u64).ok()?;
        Some(Self { recurrence, last: last as usize, depth: depth as usize, _memory: memory })
    }

    /// Adds all the other rows, each for `row_time` of work, if the counts have become long enough.
    pub(super) fn take_over(
        &self,
        counts: &mut Counts,
        meter: &mut Meter,
        row_time: u64,
    ) -> Result<()> {
        if counts.row(counts.len() - 1).len() < LEAST_LIMBS {
            return Ok(());
        }
        let Self { recurrence, last, depth, .. } = *self;
        while counts.len() <= last {
            let recent = counts.len().saturating_sub(depth)..counts.len();
            let longest = recent.map(|k| counts.row(k).len()).max().unwrap_or(0);
            // With one limb to a chunk, a step would read what it has yet to complete.
            let layout = Chunking { chunk: (longest + 1).div_ceil(LANES).max(2), depth };
            // SAFETY: the function is safe but for needing AVX2, which `new` detected. It makes
            // 1000d6 1.7 times faster.
            #[allow(unsafe_code)]
            unsafe {
                run(counts, recurrence, layout, last, (meter, row_time))?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Chunking {
    /// The limbs in one chunk.
    chunk: usize,
    /// The steps that the history must reach back.
    depth: usize,
}

/// What each lane knows about its row.
struct Front {
    /// Each term's factor, and how far back in the history its row lies.
    terms: Vec<(Vector, usize)>,
    carry: Vector,
    odd: Vector,
    inverse: Vector,
    twos: Vector,
}

/// Adds rows until `last`, or until they call for another length of chunk.
#[target_feature(enable = "avx2")]
fn run(
    counts: &mut Counts,
    recurrence: &Recurrence,
    Chunking { chunk, depth }: Chunking,
    last: usize,
    (meter, row_time): (&mut Meter, u64),
) -> Result<()> {
    let (start, width) = (counts.len(), LANES * chunk);
    let mut history = vec![StoredVector([SIGN_BITS; LANES]); (2 * depth + SPARE_STEPS) * chunk];
    let mut front = Front::before(start, &recurrence.terms, chunk);
    let lanes: Vec<u8> = (0..width).map(|limb| (limb / chunk) as u8).collect();
    let (mut row, mut at, mut short_rows) = (vec![0; width], (depth - 1) * chunk, 0);
    for step in start.saturating_sub(depth)..last + LANES {
        at += chunk;
        if at == history.len() {
            history.copy_within(at - depth * chunk.., 0);
            at = depth * chunk;
        }
        if step >= start {
            front.advance(recurrence, step as u64, &mut history[..at + chunk], at);
        }
        if step < start + LANES - 1 {
            // The lanes that are still on known rows take them from the table.
            for lane in (step + 1).saturating_sub(start)..LANES.min(step + 1) {
                let known = counts.row(step - lane).iter().skip(lane * chunk);
                for (slot, limb) in history[at..at + chunk].iter_mut().zip(known) {
                    slot.0[lane] = limb ^ SIGN_BITS;
                }
            }
            continue;
        }
        // The last lane has finished a row, whose chunks lie along a diagonal.
        let diagonal = &history[at + chunk - width..at + chunk];
        for ((limb, slot), &lane) in row.iter_mut().zip(diagonal).zip(&lanes) {
            *limb = slot.0[usize::from(lane) % LANES] ^ SIGN_BITS;
        }
        let count = limbs::trim(&row);
        counts.push(count);
        meter.tick(row_time)?;
        short_rows = if chunk > 2 && count.len() < width - LANES { short_rows + 1 } else { 0 };
        // The next row may need one more digit until its twos are shifted out.
        if row[width - 1] >> 32 != 0 || short_rows > 4 * depth {
            break;
        }
    }
    Ok(())
}

impl Front {
    /// The lanes a step before row `start`. An inverse of 0 makes those on earlier rows yield 0.
    #[target_feature(enable = "avx2")]
    fn before(start: usize, terms: &[EarlierRow], chunk: usize) -> Self {
        let term = |term: &EarlierRow| {
            let factors =
                std::array::from_fn(|lane| term.factor((start - 1) as i64 - lane as i64) as u64);
            (Vector::load(&StoredVector(factors)), term.offset as usize * chunk)
        };
        let zero = Vector::splat(0);
        Self {
            terms: terms.iter().map(term).collect(),
            carry: zero,
            odd: zero,
            inverse: zero,
            twos: zero,
        }
    }

    /// Starts on row `k`, moves the others up a lane, and fills the history from `at` to its end.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn advance(
        &mut self,
        recurrence: &Recurrence,
        k: u64,
        history: &mut [StoredVector],
        at: usize,
    ) {
        // Each sum gets back the 2^31 that its digits lack, and trades `NO_CARRY` for 2^32 times it.
        let mut offset = Vector::splat((1 << 32) - 1);
        for ((factor, _), term) in self.terms.iter_mut().zip(&recurrence.terms) {
            *factor = factor.minus(Vector::splat(term.slope));
            offset = offset.plus(*factor);
        }
        let offset = offset.shifted_left(Vector::splat(31));
        let divisor = k * recurrence.lead;
        let odd = divisor >> divisor.trailing_zeros();
        // Were the compiler to know that the high half is empty, it would multiply that too.
        self.inverse = self.inverse.passed_up(limbs::inverse(odd) as i64);
        self.odd = self.odd.passed_up(i64::from(odd as i32));
        self.twos = self.twos.passed_up(divisor.trailing_zeros().into());
        let Self { odd, inverse, twos, .. } = *self;
        let mut carry = self.carry.passed_up(NO_CARRY);
        let rest_of_limb = Vector::splat(64).minus(twos);

        let mut unfinished = Vector::load(&history[at - 1]);
        for place in at..history.len() {
            let (mut low, mut high) = (offset, offset);
            for &(factor, back) in &self.terms {
                let limb = Vector::load(&history[place - back]);
                low = low.plus(limb.times_signed(factor));
                high = high.plus(limb.high().times_signed(factor));
            }
            low = low.plus(carry);
            let low_digit = low.times_signed(inverse);
            high = high.plus(low.minus(low_digit.times(odd)).high());
            let high_digit = high.times_signed(inverse);
            carry = high.minus(high_digit.times(odd)).high();
            // The bits shifted out of a limb complete the one before, which for the first of a
            // chunk is the last of the lane below, a step ago.
            let limb = low_digit.below(high_digit);
            let spill = limb.shifted_left(rest_of_limb);
            let spill = if place == at { spill.passed_down() } else { spill };
            history[place - 1] = unfinished.xor(spill).stored();
            unfinished = limb.shifted_right(twos).xor(Vector::splat(SIGN_BITS as i64));
        }
        history[history.len() - 1] = unfinished.stored();
        self.carry = carry;
    }
}
