//! Tables made from one other table without mixing its rows.

use std::ops::Range;

use dashu_base::Gcd;
use dashu_int::UBig;

use super::{Counts, Table, Totals, Weights};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::{Float, limbs};

impl Table {
    /// The rows at `positions`, less any impossible ones at either end.
    pub(crate) fn slice(mut self, mut positions: Range<usize>) -> Self {
        while !positions.is_empty() && !self.is_possible(positions.start) {
            positions.start += 1;
        }
        while !positions.is_empty() && !self.is_possible(positions.end - 1) {
            positions.end -= 1;
        }
        if positions.is_empty() {
            return Self { totals: Totals::Grid { first: 0, step: 1 }, len: 0, ..self };
        }
        if positions.len() < self.len {
            self.totals = match &self.totals {
                &Totals::Grid { step, .. } => {
                    Totals::Grid { first: self.total(positions.start), step }
                }
                Totals::Listed(totals) => Totals::Listed(totals[positions.clone()].into()),
            };
            self.start += if self.reversed { self.len - positions.end } else { positions.start };
            self.len = positions.len();
        }
        self
    }

    /// The positions of the totals from `low` to `high`.
    pub(crate) fn positions(&self, low: Option<i64>, high: Option<i64>) -> Range<usize> {
        let up_to = |bound: i64| match &self.totals {
            Totals::Listed(totals) => totals.partition_point(|&total| total <= bound),
            &Totals::Grid { first, .. } if bound < first => 0,
            &Totals::Grid { first, step } => {
                (bound.abs_diff(first) / step).saturating_add(1).min(self.len as u64) as usize
            }
        };
        let start = low.and_then(|low| low.checked_sub(1)).map_or(0, up_to);
        start..high.map_or(self.len, up_to).max(start)
    }

    /// Only the totals from `low` to `high`, with their chances unchanged.
    pub(crate) fn window(&self, low: Option<i64>, high: Option<i64>) -> Self {
        self.clone().slice(self.positions(low, high))
    }

    /// Adds `offset` to every total.
    pub(crate) fn shifted(&self, offset: i64) -> Result<Self> {
        self.affine(1, offset.into())
    }

    /// Takes every total `t` to `factor * t + offset`; `factor` must not be zero.
    pub(crate) fn affine(&self, factor: i128, offset: i128) -> Result<Self> {
        let image = |total: i64| {
            let wide = factor.checked_mul(total.into()).and_then(|wide| wide.checked_add(offset));
            wide.and_then(|wide| i64::try_from(wide).ok()).ok_or_else(Error::overflow)
        };
        let Some((low, high)) = self.range() else { return Ok(self.clone()) };
        let first = image(low)?.min(image(high)?);
        let totals = match &self.totals {
            _ if self.len == 1 => Totals::Grid { first, step: 1 },
            // Both ends fit, so the distance between neighbours does.
            Totals::Grid { step, .. } => {
                Totals::Grid { first, step: step * factor.unsigned_abs() as u64 }
            }
            Totals::Listed(totals) if factor < 0 => Totals::Listed(
                totals.iter().rev().map(|&total| image(total)).collect::<Result<_>>()?,
            ),
            Totals::Listed(totals) => {
                Totals::Listed(totals.iter().map(|&total| image(total)).collect::<Result<_>>()?)
            }
        };
        let (column, reversed) = (self.column.clone(), self.reversed != (factor < 0));
        Ok(Self { totals, column, start: self.start, len: self.len, reversed })
    }

    /// Divides the distances from the lowest total by `divisor`, which must divide them all, and
    /// starts the table at 0.
    pub(crate) fn in_steps_of(&self, divisor: u64) -> Result<Self> {
        let Some((low, high)) = self.range() else { return Ok(self.clone()) };
        i64::try_from(high.abs_diff(low) / divisor).map_err(|_| Error::overflow())?;
        let totals = match &self.totals {
            Totals::Grid { step, .. } => Totals::Grid { first: 0, step: (step / divisor).max(1) },
            Totals::Listed(totals) => Totals::Listed(
                totals.iter().map(|total| (total.abs_diff(low) / divisor) as i64).collect(),
            ),
        };
        Ok(Self { totals, ..self.clone() })
    }

    /// Whether the table is known to read the same in both directions.
    pub(crate) fn is_mirrored(&self) -> bool {
        self.len == self.column.len
            && self.column.stored < self.len
            && matches!(self.totals, Totals::Grid { .. })
    }

    /// The positions that a copy of the weights has to store.
    fn distinct(&self) -> Range<usize> {
        0..if self.is_mirrored() { self.len.div_ceil(2) } else { self.len }
    }

    fn with_chances(&self, chance: impl Fn(usize) -> Float, ctx: &Context) -> Result<Self> {
        let (mut chances, memory) = ctx.allocate(self.distinct().len() as u64)?;
        let mut meter = ctx.meter();
        for position in self.distinct() {
            chances.push(chance(position));
            meter.tick(20)?;
        }
        drop(memory);
        Self::new(self.totals.clone(), Weights::Float(chances), self.len, ctx)
    }

    fn with_counts(&self, divisor: &UBig, denominator: UBig, ctx: &Context) -> Result<Self> {
        let (mut counts, memory) =
            Counts::with_room(self.distinct().len() as u64, self.words(), ctx)?;
        let (mut meter, mut last, mut quotient) = (ctx.meter(), None, UBig::ZERO);
        for position in self.distinct() {
            let count = self.count(position);
            if divisor.is_one() {
                counts.push(count);
            } else {
                // Fair dice give long runs of one count.
                if last.replace(count) != Some(count) {
                    quotient = limbs::to_big(count) / divisor;
                }
                counts.push(&limbs::of(&quotient));
            }
            meter.tick(10 + 4 * count.len() as u64)?;
        }
        drop(memory);
        Self::new(self.totals.clone(), Weights::Exact { counts, denominator }, self.len, ctx)
    }

    /// The same table in floats.
    pub(crate) fn to_float(&self, ctx: &Context) -> Result<Self> {
        if self.is_exact() { self.with_chances(self.chances(), ctx) } else { Ok(self.clone()) }
    }

    /// Rescales the rows so that they add up to 1.
    pub(crate) fn normalized(&self, ctx: &Context) -> Result<Self> {
        if self.is_empty() {
            return Ok(self.clone());
        }
        let Some(denominator) = self.denominator() else {
            let chance = self.chances();
            let mass: Float = (0..self.len).map(chance).sum();
            return self.with_chances(|position| chance(position) / mass, ctx);
        };
        match self.count_of(0..self.len, ctx)? {
            mass if mass == *denominator => Ok(self.clone()),
            mass => self.with_counts(&UBig::ONE, mass, ctx),
        }
    }

    /// Cancels any factor that the denominator shares with every count.
    pub(crate) fn reduced(&self, ctx: &Context) -> Result<Self> {
        let Some(denominator) = self.denominator() else { return Ok(self.clone()) };
        let (mut common, mut last) = (denominator.clone(), None);
        for count in self.possible().map(|position| self.count(position)) {
            if last.replace(count) == Some(count) {
                continue;
            }
            ctx.tick(30 + 2 * count.len() as u64 * limbs::of(&common).len() as u64)?;
            common = common.gcd(limbs::to_big(count));
            if common.is_one() {
                return Ok(self.clone());
            }
        }
        self.with_counts(&common, denominator / &common, ctx)
    }
}
