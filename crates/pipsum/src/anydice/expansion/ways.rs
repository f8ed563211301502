//! Lists of weighted outcomes, and the ways in which several dice can show one face.

use std::sync::Arc;

use dashu_base::BitTest;

use crate::context::{Context, Reservation};
use crate::error::Result;
use crate::number::{Weight, binomial_terms};
use crate::table::Table;

/// Outcomes of `width` numbers each, end to end, with their weights.
pub(super) struct OutcomeList<W> {
    pub(super) width: usize,
    pub(super) items: Vec<i64>,
    pub(super) weights: Vec<W>,
    _memory: Reservation,
}

impl<W: Weight> OutcomeList<W> {
    /// An empty list with room for `len` outcomes whose weights take `words` words.
    pub(super) fn new(width: u64, len: usize, words: u64, ctx: &Context) -> Result<Self> {
        let (items, mut memory) = ctx.allocate(width.saturating_mul(len as u64))?;
        memory.grow(len as u64 * (24 + 8 * words))?;
        Ok(Self { width: width as usize, items, weights: Vec::with_capacity(len), _memory: memory })
    }

    /// The table's totals, rising or falling.
    pub(super) fn of(table: &Table, falling: bool, ctx: &Context) -> Result<Self> {
        let mut list = Self::new(1, table.len(), table.words(), ctx)?;
        let mut meter = ctx.meter();
        for (total, weight) in table.rows()? {
            meter.tick(10 + table.words())?;
            list.items.push(total);
            list.weights.push(weight);
        }
        if falling {
            list.reverse();
        }
        Ok(list)
    }

    /// For a list of single numbers.
    pub(super) fn reverse(&mut self) {
        self.items.reverse();
        self.weights.reverse();
    }

    pub(super) fn len(&self) -> usize {
        self.weights.len()
    }

    pub(super) fn words(&self) -> u64 {
        self.weights.iter().map(W::words).max().unwrap_or(1)
    }

    /// Gathers single numbers by class: each keeps its first number and the weight of them all.
    /// `classes` numbers them in order of first appearance.
    pub(super) fn merged(&self, classes: &[usize], ctx: &Context) -> Result<Self> {
        let mut list = Self::new(1, self.len(), self.words(), ctx)?;
        let mut sums = Vec::new();
        for ((&class, &item), weight) in classes.iter().zip(&self.items).zip(&self.weights) {
            if class == sums.len() {
                list.items.push(item);
                sums.push(W::Running::default());
            }
            W::accumulate(&mut sums[class], weight);
        }
        list.weights.extend(sums.into_iter().map(W::settle));
        Ok(list)
    }
}

/// `C(n, k) · w^k`: the weight of `k` of `n` dice showing a face of weight `w`.
#[derive(Clone)]
pub(super) struct Ways<W> {
    dice: usize,
    /// For each face, its weight to the powers `0..=dice`.
    powers: Vec<W>,
    /// The rows of Pascal's triangle that have been needed.
    binomials: Vec<Vec<W>>,
    memory: Vec<Arc<Reservation>>,
}

impl<W: Weight> Ways<W> {
    pub(super) fn new(faces: &[W], dice: usize, ctx: &Context) -> Result<Self> {
        let length = |weight: &W| weight.as_big().map(|count| count.bit_len() - 1);
        let bits = faces.iter().filter_map(length).max().unwrap_or(0) as u64;
        let words = bits.saturating_mul(dice as u64) / 64;
        let entries = (faces.len() as u64 + 1).saturating_mul(dice as u64 + 1);
        let memory = ctx.reserve(entries.saturating_mul(24 + 8 * words))?;
        let (mut powers, mut meter) = (Vec::new(), ctx.meter());
        for weight in faces {
            let mut power = W::one();
            for _ in 0..dice {
                meter.tick(10 + power.words() * weight.words())?;
                let next = power.times(weight);
                powers.push(std::mem::replace(&mut power, next));
            }
            powers.push(power);
        }
        let binomials = vec![Vec::new(); dice + 1];
        Ok(Self { dice, powers, binomials, memory: vec![memory.into()] })
    }

    /// `start` times the weight of `showing` of `among` dice showing the face with index `face`.
    #[inline(always)]
    pub(super) fn times(
        &mut self,
        start: &W,
        face: usize,
        showing: usize,
        among: usize,
        ctx: &Context,
    ) -> Result<W> {
        let weight = start.times(&self.powers[face * (self.dice + 1) + showing]);
        if showing == 0 || showing == among {
            return Ok(weight);
        }
        if self.binomials[among].is_empty() {
            self.add_row(among, ctx)?;
        }
        Ok(weight.times(&self.binomials[among][showing.min(among - showing)]))
    }

    #[cold]
    fn add_row(&mut self, n: usize, ctx: &Context) -> Result<()> {
        let (n, mut meter) = (n as u64, ctx.meter());
        let each = 24 + if W::EXACT { n / 8 } else { 0 };
        self.memory.push(ctx.reserve((n / 2).saturating_mul(each))?.into());
        let row = binomial_terms(n, W::one()).take(n as usize / 2 + 1);
        self.binomials[n as usize] =
            row.map(|ways| meter.tick(each).map(|()| ways)).collect::<Result<_>>()?;
        Ok(())
    }
}
