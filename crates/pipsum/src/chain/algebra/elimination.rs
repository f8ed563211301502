//! Sparse Gaussian elimination that never subtracts (Grassmann, Taksar and Heyman 1985).
//!
//! A row holds the weights `w_ij` of its moves to other rows and its *leak* `e_i = 1 - Σ_j w_ij`,
//! which is known from the moves that leave. Putting an earlier row `k` into it adds `w_ik u_kj`
//! to each `w_ij` and `w_ik e_k` to the leak. Its pivot is then the sum of its ways out,
//! `e_i + Σ_{j > i} w_ij`, rather than 1 less the weight of staying, and `u_ij = w_ij / pivot`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Direction;
use crate::chain::graph::OUT;
use crate::chain::rows::Rows;
use crate::context::{Context, Reservation};
use crate::error::Result;

pub(super) trait Field {
    /// Zero by default.
    type Number: Copy + Default;

    /// The nanoseconds of a product and a sum.
    const WORK: u64;

    fn plus(&self, a: Self::Number, b: Self::Number) -> Self::Number;
    fn times(&self, a: Self::Number, b: Self::Number) -> Self::Number;
    fn inverse(&self, number: Self::Number) -> Option<Self::Number>;
}

pub(crate) struct Eliminated<N> {
    lower: Rows<(u32, N)>,
    upper: Rows<(u32, N)>,
    /// Of the pivots.
    pub(super) inverses: Vec<N>,
    _memory: Reservation,
}

impl<N: Copy + Default> Eliminated<N> {
    /// `terms` gives a row's weights by target, and shares of its leak as weights of `OUT`. The
    /// result is `None` if a pivot is zero.
    pub(super) fn new<F: Field<Number = N>, T: Iterator<Item = (u32, N)>>(
        field: &F,
        count: usize,
        terms: impl Fn(usize) -> T,
        ctx: &Context,
    ) -> Result<Option<Self>> {
        let mut lower = Rows::with_room(count, 2 * count, ctx)?;
        let mut upper = Rows::<(u32, N)>::with_room(count, count, ctx)?;
        let (mut inverses, memory) = ctx.allocate(count as u64)?;
        let _scratch = ctx.reserve(count as u64 * (2 * size_of::<N>() as u64 + 12))?;
        let (mut leaks, mut meter) = (Vec::with_capacity(count), ctx.meter());
        let mut row = Equation {
            index: 0,
            weights: vec![(OUT, N::default()); count],
            earlier: BinaryHeap::new(),
            later: Vec::new(),
        };
        for index in 0..count {
            row.index = index as u32;
            let mut leak = N::default();
            for (to, weight) in terms(index) {
                match to {
                    OUT => leak = field.plus(leak, weight),
                    _ => row.add(field, to, weight),
                }
            }
            while let Some(Reverse(other)) = row.earlier.pop() {
                let (weight, onward) = (row.weights[other as usize].1, &upper[other as usize]);
                meter.tick(F::WORK * (2 + onward.len() as u64))?;
                lower.push((other, weight))?;
                leak = field.plus(leak, field.times(weight, leaks[other as usize]));
                for &(to, share) in onward {
                    row.add(field, to, field.times(weight, share));
                }
            }
            let weight = |to: u32| row.weights[to as usize].1;
            let pivot = row.later.iter().fold(leak, |sum, &to| field.plus(sum, weight(to)));
            let Some(inverse) = field.inverse(pivot) else { return Ok(None) };
            meter.tick(F::WORK * (6 + row.later.len() as u64))?;
            for &to in &row.later {
                upper.push((to, field.times(weight(to), inverse)))?;
            }
            row.later.clear();
            leaks.push(field.times(leak, inverse));
            inverses.push(inverse);
            lower.end_row()?;
            upper.end_row()?;
        }
        Ok(Some(Self { lower, upper, inverses, _memory: memory }))
    }

    /// Replaces `b` with `x`.
    pub(super) fn solve<F: Field<Number = N>>(
        &self,
        field: &F,
        direction: Direction,
        amounts: &mut [N],
        ctx: &Context,
    ) -> Result<()> {
        let products = amounts.len() + self.lower.items().len() + self.upper.items().len();
        ctx.tick(F::WORK * products as u64)?;
        let gather = |amounts: &[N], row: usize, terms: &Rows<(u32, N)>| {
            terms[row].iter().fold(amounts[row], |sum, &(from, weight)| {
                field.plus(sum, field.times(weight, amounts[from as usize]))
            })
        };
        let scatter = |amounts: &mut [N], row: usize, terms: &Rows<(u32, N)>| {
            let amount = amounts[row];
            for &(to, weight) in &terms[row] {
                amounts[to as usize] =
                    field.plus(amounts[to as usize], field.times(weight, amount));
            }
        };
        let rows = 0..amounts.len();
        if direction == Direction::Backward {
            for row in rows.clone() {
                amounts[row] = field.times(gather(amounts, row, &self.lower), self.inverses[row]);
            }
            rows.rev().for_each(|row| amounts[row] = gather(amounts, row, &self.upper));
        } else {
            rows.clone().for_each(|row| scatter(amounts, row, &self.upper));
            for row in rows.rev() {
                amounts[row] = field.times(amounts[row], self.inverses[row]);
                scatter(amounts, row, &self.lower);
            }
        }
        Ok(())
    }
}

/// The row under way, spread out by target.
struct Equation<N> {
    index: u32,
    /// Each with the index of the row that last wrote it, so that none needs clearing.
    weights: Vec<(u32, N)>,
    earlier: BinaryHeap<Reverse<u32>>,
    later: Vec<u32>,
}

impl<N: Copy> Equation<N> {
    #[inline(always)]
    fn add(&mut self, field: &impl Field<Number = N>, to: u32, weight: N) {
        let slot = &mut self.weights[to as usize];
        if slot.0 == self.index {
            slot.1 = field.plus(slot.1, weight);
            return;
        }
        *slot = (self.index, weight);
        if to < self.index {
            self.earlier.push(Reverse(to));
        } else if to > self.index {
            self.later.push(to);
        }
    }
}
