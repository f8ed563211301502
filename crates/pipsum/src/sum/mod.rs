//! Sums of independent dice, kept as a description for as long as possible.
//!
//! Each part uses only those above it. A method keeps its cost beside it.
//!
//! - `kernel`: the whole table.
//! - `float`: one coefficient of a power series, with a bound on its error.
//! - `pile`: the dice of one question, and what has been worked out about them.
//! - `exact`: one chance, as a fraction or modulo a prime.
//! - `query`: the questions, each of which chooses among those methods.

mod costs;
mod die;
mod exact;
mod float;
mod kernel;
mod moments;
mod pile;
mod query;
mod size;

pub(crate) use die::{Die, Shape};
pub(crate) use moments::fair_moments;
pub use query::modes_of_faces;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::gcd;
use crate::table::Table;

/// A constant plus groups of identical dice. Every total fits in an `i64`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sum {
    min: i64,
    max: i64,
    /// No die is in two groups.
    groups: Vec<DiceGroup>,
}

/// `count` of the same die; at least one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct DiceGroup {
    pub(crate) count: u64,
    pub(crate) die: Die,
}

impl DiceGroup {
    /// The distance from the group's lowest total to its highest.
    pub(crate) fn span(&self) -> u64 {
        self.count * self.die.span()
    }

    /// The base-2 logarithm of the number of ways to roll the group, or slightly more.
    pub(crate) fn bits(&self) -> f64 {
        self.count as f64 * self.die.shape.bits()
    }

    fn with_count(&self, count: u64) -> Self {
        Self { count, die: self.die.clone() }
    }
}

fn fit(total: Option<i128>) -> Result<i64> {
    total.and_then(|total| i64::try_from(total).ok()).ok_or_else(Error::overflow)
}

impl Sum {
    pub(crate) fn constant(total: i64) -> Self {
        Self { min: total, max: total, groups: Vec::new() }
    }

    /// `count` fair dice with the faces `low..=high`, which must not be empty.
    pub(crate) fn uniform(count: u64, low: i64, high: i64) -> Result<Self> {
        let sides = high.abs_diff(low).checked_add(1).ok_or_else(Error::overflow)?;
        let die = (sides > 1).then_some(Die { shape: Shape::Uniform(sides), step: 1 });
        Self::of_die(low, high, die).repeated(count)
    }

    /// `count` dice that each roll `table`, whose rows must add up to 1.
    pub(crate) fn custom(count: u64, table: &Table, ctx: &Context) -> Result<Self> {
        let (low, die) = Die::of(table, ctx)?;
        Self::of_die(low, table.total(table.len() - 1), die).repeated(count)
    }

    fn of_die(min: i64, max: i64, die: Option<Die>) -> Self {
        Self { min, max, groups: die.map(|die| DiceGroup { count: 1, die }).into_iter().collect() }
    }

    /// `min` plus the given groups, in which a die may appear more than once.
    pub(crate) fn from_groups(
        min: i64,
        groups: impl IntoIterator<Item = DiceGroup>,
    ) -> Result<Self> {
        const SCAN_UP_TO: usize = 8;
        let mut sum = Self::constant(min);
        let mut places = rustc_hash::FxHashMap::default();
        for group in groups.into_iter().filter(|group| group.count > 0) {
            let span = group.count.checked_mul(group.die.span());
            sum.max = span
                .and_then(|span| sum.max.checked_add_unsigned(span))
                .ok_or_else(Error::overflow)?;
            let next = sum.groups.len();
            let place =
                match sum.groups.iter().take(SCAN_UP_TO).position(|known| known.die == group.die) {
                    Some(place) => place,
                    None if next < SCAN_UP_TO => next,
                    None => *places.entry(group.die.clone()).or_insert(next),
                };
            match sum.groups.get_mut(place) {
                Some(known) => known.count += group.count,
                None => sum.groups.push(group),
            }
        }
        Ok(sum)
    }

    /// The sum of independent sums, in time linear in their number.
    pub(crate) fn of(terms: Vec<Self>) -> Result<Self> {
        let min = fit(Some(terms.iter().map(|term| i128::from(term.min)).sum()))?;
        Self::from_groups(min, terms.into_iter().flat_map(|term| term.groups))
    }

    pub(crate) fn plus(&self, other: &Self) -> Result<Self> {
        let min = self.min.checked_add(other.min).ok_or_else(Error::overflow)?;
        Self::from_groups(min, self.groups.iter().chain(&other.groups).cloned())
    }

    /// The sum of `times` independent rolls of this one.
    pub(crate) fn repeated(mut self, times: u64) -> Result<Self> {
        if times == 0 {
            return Ok(Self::default());
        }
        let end = |total: i64| fit(i128::from(total).checked_mul(times.into()));
        (self.min, self.max) = (end(self.min)?, end(self.max)?);
        // Each die adds at least 1 to a span that has just been found to fit.
        self.groups.iter_mut().for_each(|group| group.count *= times);
        Ok(self)
    }

    /// One roll, multiplied by `factor`.
    pub(crate) fn scaled(&self, factor: i64) -> Result<Self> {
        if factor == 0 {
            return Ok(Self::default());
        }
        let end = |total: i64| total.checked_mul(factor).ok_or_else(Error::overflow);
        let (a, b) = (end(self.min)?, end(self.max)?);
        let scale = |group: &DiceGroup| {
            let mut die = if factor < 0 { group.die.reflected()? } else { group.die.clone() };
            die.step *= factor.unsigned_abs();
            Ok(DiceGroup { count: group.count, die })
        };
        let groups = self.groups.iter().map(scale).collect::<Result<_>>()?;
        Ok(Self { min: a.min(b), max: a.max(b), groups })
    }

    /// The lowest total: the constant, since every die starts at 0.
    pub(crate) fn min(&self) -> i64 {
        self.min
    }

    pub(crate) fn max(&self) -> i64 {
        self.max
    }

    pub(crate) fn groups(&self) -> &[DiceGroup] {
        &self.groups
    }

    /// The greatest number that divides the distance between any two totals; 1 for a constant.
    pub(crate) fn step(&self) -> u64 {
        self.groups.iter().fold(0, |step, group| gcd(step, group.die.step)).max(1)
    }

    /// Whether every die has exact counts.
    pub(crate) fn is_exact(&self) -> bool {
        self.groups.iter().all(|group| group.die.is_exact())
    }
}

/// The greatest common divisor; `wide_gcd(0, n)` is `n`.
fn wide_gcd(a: u128, b: u128) -> u128 {
    if a == 0 || b == 0 { a | b } else { dashu_base::Gcd::gcd(a, b) }
}

/// The least common multiple of positive numbers, if it fits.
fn common_multiple(a: u128, b: u128) -> Option<u128> {
    a.checked_mul(b / wide_gcd(a, b))
}
