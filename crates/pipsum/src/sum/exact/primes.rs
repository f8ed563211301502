//! The primes up to a bound, known by their rank: 0 for 2, 1 for 3, and so on.

use dashu_int::UBig;

use super::whole::product_of_small;
use crate::context::{Context, Reservation};
use crate::error::Result;

pub(super) struct Primes {
    pub(super) list: Vec<u32>,
    /// At `n / 2`, the rank of a prime factor of the odd number `n`.
    factors: Vec<u32>,
    _memory: Reservation,
}

impl Primes {
    /// By the sieve of Eratosthenes.
    pub(super) fn up_to(top: u32, ctx: &Context) -> Result<Self> {
        let (mut factors, mut memory) = ctx.allocate_filled(u64::from(top / 2) + 1, 0)?;
        // A generous bound on the list, with its spare room.
        memory.grow((top / 2).into())?;
        let (mut list, mut meter) = (vec![2], ctx.meter());
        for n in (3..=top).step_by(2) {
            if factors[n as usize / 2] == 0 {
                let (rank, square) = (list.len() as u32, n.saturating_mul(n) as usize);
                list.push(n);
                factors[n as usize / 2] = rank;
                factors.iter_mut().skip(square / 2).step_by(n as usize).for_each(|it| *it = rank);
                meter.tick(20 + u64::from(top.saturating_sub(square as u32) / n))?;
            }
        }
        Ok(Self { list, factors, _memory: memory })
    }

    /// Gives `emit` ranks and exponents whose product is that of the numbers. Each round takes one
    /// prime from all that still have any, so that no step waits for the one before.
    #[inline]
    pub(super) fn factor_all(&self, mut numbers: Vec<u32>, mut emit: impl FnMut(u32, i32)) {
        emit(0, numbers.iter().map(|n| n.trailing_zeros() as i32).sum());
        sift(&mut numbers, |n| n >> n.trailing_zeros());
        while !numbers.is_empty() {
            sift(&mut numbers, |n| {
                let rank = self.factors[n as usize / 2];
                emit(rank, 1);
                n / self.list[rank as usize]
            });
        }
    }

    /// The product of the primes of these ranks, each to its exponent, which is not negative.
    pub(super) fn product(
        &self,
        powers: impl Iterator<Item = (u32, i32)>,
        ctx: &Context,
    ) -> Result<UBig> {
        let repeated = |(rank, times): (u32, i32)| {
            std::iter::repeat_n(self.list[rank as usize].into(), times as usize)
        };
        product_of_small(powers.flat_map(repeated), ctx)
    }
}

/// Replaces each number by `rest` of it, and drops the ones, with no branch on which those are.
#[inline(always)]
fn sift(numbers: &mut Vec<u32>, mut rest: impl FnMut(u32) -> u32) {
    let mut kept = 0;
    for at in 0..numbers.len() {
        let left = rest(numbers[at]);
        numbers[kept] = left;
        kept += usize::from(left > 1);
    }
    numbers.truncate(kept);
}
