//! The numbers that flow through a graph, exact or rounded, and the linear system of a group.

mod elimination;
mod exact;
mod iteration;
mod lifting;
mod rounded;

use std::cmp::Ordering;

use dashu_ratio::RBig;

pub(super) use exact::Exact;
pub(crate) use rounded::TOO_CLOSE_IF_ROUNDED;
pub(super) use rounded::{Quick, Rounded};

use super::graph::Move;
use super::rows::Rows;
use crate::context::Context;
use crate::error::Result;
use crate::number::{Float, Mass};
use crate::table::Table;

/// With `W` the weights of the moves inside a group, which system is solved for `x`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Direction {
    /// `x = b + x W`: from what enters each state, all that passes through it.
    Forward,
    /// `x = b + W x`: from what each state gains itself, all that it goes on to gain.
    Backward,
}

/// So that a method is written once for fractions and floats.
pub(super) trait Arithmetic {
    /// Zero by default.
    type Amount: Clone + Default;
    type Factor;
    /// A group's system, ready to be solved any number of times.
    type System;

    fn factor(mass: &Mass) -> Self::Factor;
    fn one() -> Self::Amount;
    fn is_zero(amount: &Self::Amount) -> bool;

    /// `sum += amount * factor`. The amount may change its form, but not its value.
    fn add_product(
        &mut self,
        sum: &mut Self::Amount,
        amount: &mut Self::Amount,
        factor: &Self::Factor,
    );

    /// The nanoseconds that the last products took. Also reserves the digits of `held` amounts.
    fn account(&mut self, products: usize, held: usize) -> Result<u64>;

    /// A move weighs its mass times the scale of its effect, which is 1 if `scales` has none. Some
    /// move must leave every set of the rows.
    fn system(
        rows: &Rows<Move>,
        masses: &[Self::Factor],
        scales: &[Self::Factor],
        ctx: &Context,
    ) -> Result<Self::System>;

    /// Replaces `b` with `x`.
    fn solve(
        &mut self,
        system: &Self::System,
        direction: Direction,
        amounts: &mut [Self::Amount],
        ctx: &Context,
    ) -> Result<()>;

    /// Of an amount that is not negative.
    fn mass(&mut self, amount: &mut Self::Amount, ctx: &Context) -> Result<Mass>;

    fn factors(masses: &[Mass]) -> Vec<Self::Factor> {
        masses.iter().map(Self::factor).collect()
    }
}

/// For means, which may be negative.
pub(super) trait Signed: Arithmetic {
    const EXACT: bool;

    fn ratio(ratio: &RBig) -> Self::Factor;
    fn to_ratio(&mut self, amount: &mut Self::Amount, ctx: &Context) -> Result<RBig>;
    /// Amounts that are too close to tell apart are equal.
    fn compare(&mut self, a: &Self::Amount, b: &Self::Amount) -> Ordering;

    /// How close that is depends on whether all that went into them was exact, and on the size of
    /// the terms that may have cancelled.
    fn set_tolerance(&mut self, _from_exact: bool, _cancelling: Float) {}

    /// As a double, if it is a float.
    fn rough(_: &Self::Amount) -> f64 {
        f64::NAN
    }
}

/// For the rows of a listing.
pub(super) trait Tabular: Arithmetic {
    /// The length of the common denominator; 0 for floats.
    fn bits(&self) -> f64;
    fn to_float(&mut self, amount: &mut Self::Amount) -> Float;
    fn table(&mut self, rows: &mut [(i64, Self::Amount)], ctx: &Context) -> Result<Table>;
}
