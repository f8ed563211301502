//! The sum of a rolled number of dice: `Σ_n w_n D^n`, where `D` generates one die.
//!
//! Horner's rule adds one die for each count, where a table for each count would start afresh. For
//! dice that are dear to add, the counts are first mixed in blocks of `B` from the tables of up to
//! `B` dice, and the rule runs in `D^B` (Paterson and Stockmeyer 1973), or joins the blocks in pairs
//! (Estrin 1960). Every term is positive.

use dashu_int::UBig;

use super::method::announce;
use crate::context::{Context, Cost, Precision};
use crate::error::{Error, Result};
use crate::number::{Float, Weight};
use crate::sum::Sum;
use crate::table::{Table, TableSize};

/// Where fewer of the counts or faces between the extremes can occur, most of the work is on zeros.
const LEAST_DENSITY: f64 = 0.25;
/// In floats the rounding of `D^B` counts once for each step, and this many keep it below 1e-13.
const MOST_FLOAT_STEPS: f64 = 256.0;
/// From this many dice on, joining two blocks costs less than mixing their tables.
const PAIRED_BLOCK: usize = 16;

/// `die`, rolled as often as `counts` says.
pub(crate) struct RolledCount<'a> {
    /// From 0 up. Its rows may add up to less than 1.
    counts: &'a Table,
    die: &'a Table,
    /// Every total from this one up is gathered in its row.
    ceiling: Option<i64>,
}

/// How the counts are grouped.
#[derive(Debug, Clone, Copy)]
pub(super) struct Grouping {
    pub(super) block: usize,
    pub(super) in_pairs: bool,
}

/// How many places lie from a table's lowest total to its highest.
fn places(table: &Table, step: u64) -> f64 {
    table.range().map_or(0.0, |(low, high)| (high.abs_diff(low) / step.max(1)) as f64 + 1.0)
}

impl<'a> RolledCount<'a> {
    /// `None` where the counts or the faces lie too far apart. The lowest count must be 0, the rows
    /// of `die` must add up to 1, and with a ceiling none may be negative.
    pub(crate) fn new(counts: &'a Table, die: &'a Table, ceiling: Option<i64>) -> Option<Self> {
        let is_dense = |table: &Table, step| {
            table.possible().count() as f64 >= LEAST_DENSITY * places(table, step)
        };
        let (low, high) = die.range()?;
        // Each count moves the totals by the lowest face, which must not leave gaps either.
        let step = crate::number::gcd(die.step(), low.unsigned_abs());
        let is_near = low.unsigned_abs().min(high.unsigned_abs()) as f64 * LEAST_DENSITY
            <= high.abs_diff(low) as f64;
        (is_dense(counts, 1) && is_dense(die, step) && is_near).then_some(Self {
            counts,
            die,
            ceiling,
        })
    }

    fn most_dice(&self) -> usize {
        self.counts.range().map_or(0, |(_, most)| most as usize)
    }

    /// About the table of so many dice, on the scale of the counts.
    fn size(&self, dice: f64, exact: bool) -> TableSize {
        let step = self.die.step().max(1);
        let free = dice * (places(self.die, step) - 1.0) * step as f64;
        let span = self.ceiling.map_or(free, |ceiling| free.min(ceiling as f64));
        // Under a ceiling, a further die lengthens the counts only as its lowest face does.
        let lowest = -self.die.chances()(0).ln() / std::f64::consts::LN_2;
        let bits = self.die.bits()
            + (dice - 1.0) * if self.ceiling.is_some() { lowest } else { self.die.bits() };
        // Twelve deviations each way, at a third of the span for one die.
        let bulk = span.min(8.0 * free / dice.max(1.0).sqrt());
        TableSize {
            rows: span / step as f64 + 1.0,
            span,
            step,
            bits: exact.then_some(bits.max(1.0)),
            bulk,
        }
    }

    fn cost_of(&self, Grouping { block, in_pairs }: Grouping, exact: bool) -> Cost {
        let (most, block) = (self.most_dice() as f64, block as f64);
        let size = |dice| self.size(dice, exact);
        let weighted = |dice| {
            let size = size(dice);
            TableSize { bits: size.bits.map(|bits| bits + self.counts.bits()), ..size }
        };
        let is_fair = self.die.is_fair();
        let add = |table: TableSize, dice: f64| match table.add_cost(size(dice)).seconds {
            seconds if dice == 1.0 && is_fair => seconds.min(table.window_cost().seconds),
            seconds => seconds,
        };
        // Mixing a table in is one pass, as a moving sum is.
        let mix = |dice| weighted(dice).window_cost().seconds;
        let mut seconds = block * add(size(block / 2.0), 1.0) + most * mix(block / 2.0) / 2.0;
        if in_pairs {
            let strides = std::iter::successors(Some(block), |stride| Some(2.0 * stride));
            for stride in strides.take_while(|&stride| stride <= most) {
                let pairs = (most / stride / 2.0).ceil();
                seconds += pairs * (add(weighted(stride), stride) + mix(3.0 * stride));
            }
        } else if exact || most / block <= MOST_FLOAT_STEPS {
            seconds += most / block * (add(weighted(most / 2.0), block) + mix(most / 2.0));
        } else {
            return Cost::IMPOSSIBLE;
        }
        let bytes = |dice| weighted(dice).window_cost().bytes / 2.0;
        Cost {
            seconds,
            bytes: block * bytes(block / 2.0) + most / block * bytes(block) + 3.0 * bytes(most),
        }
    }

    pub(super) fn groupings(&self) -> impl Iterator<Item = Grouping> {
        let blocks =
            [1, (self.most_dice() + 1).isqrt()].map(|block| Grouping { block, in_pairs: false });
        let pairs = Grouping {
            block: PAIRED_BLOCK.min(self.most_dice().div_ceil(4).max(1)),
            in_pairs: true,
        };
        blocks.into_iter().chain(self.ceiling.is_none().then_some(pairs))
    }

    fn cheapest(&self, exact: bool) -> (Grouping, Cost) {
        let costs = self.groupings().map(|grouping| (grouping, self.cost_of(grouping, exact)));
        let never = (Grouping { block: 1, in_pairs: false }, Cost::IMPOSSIBLE);
        costs.fold(never, |best, next| if next.1.seconds < best.1.seconds { next } else { best })
    }

    pub(crate) fn can_be_exact(&self) -> bool {
        self.counts.is_exact() && self.die.is_exact()
    }

    pub(crate) fn cost(&self, exact: bool) -> Cost {
        self.cheapest(exact).1
    }

    pub(crate) fn table(&self, exact: bool, ctx: &Context) -> Result<Table> {
        let (grouping, cost) = self.cheapest(exact);
        let help = "roll a smaller count, or ask for the mean and variance";
        announce(format_args!("a rolled count of dice: Horner's rule"), exact, cost, help, ctx)?;
        if exact { self.sum::<UBig>(grouping, ctx) } else { self.sum::<Float>(grouping, ctx) }
    }

    pub(super) fn sum<W: Weight>(
        &self,
        Grouping { block, in_pairs }: Grouping,
        ctx: &Context,
    ) -> Result<Table> {
        let most = self.most_dice();
        let (mut weights, mut memory) = ctx.allocate_filled(most as u64 + 1, W::zero())?;
        memory.grow(self.counts.bytes())?;
        self.counts.rows()?.for_each(|(count, weight)| weights[count as usize] = weight);
        let mut powers =
            vec![if W::EXACT { Table::certain(0) } else { Table::certain(0).to_float(ctx)? }];
        for dice in 0..block.min(most) {
            powers.push(self.lowered::<W>(powers[dice].add(self.die, ctx)?, 0, ctx)?);
        }
        let whole = self.counts.whole()?;
        let blocks =
            weights.chunks(block).map(|weights| Table::weighted(weights, &whole, &powers, ctx));
        let (mut parts, mut stride) = (blocks.collect::<Result<Vec<_>>>()?, block);
        while parts.len() > 1 {
            let power = match self.ceiling {
                _ if stride == 1 => self.die.clone(),
                Some(_) => powers[stride].clone(),
                None => {
                    let precision = if W::EXACT { Precision::Exact } else { Precision::Float };
                    Sum::custom(stride as u64, self.die, ctx)?.table(precision, ctx)?
                }
            };
            let horner = |parts: &[Table]| {
                parts.iter().enumerate().try_rfold(Table::empty(), |sum, (place, part)| {
                    let terms = [sum.add(&power, ctx)?, part.clone()];
                    let sum = Table::weighted(&[W::one(), W::one()], &W::one(), &terms, ctx)?;
                    self.lowered::<W>(sum, place * stride, ctx)
                })
            };
            let together = if in_pairs { 2 } else { parts.len() };
            parts = parts.chunks(together).map(horner).collect::<Result<_>>()?;
            stride *= 2;
        }
        self.lowered::<W>(parts.pop().ok_or_else(Error::overflow)?, 0, ctx)
    }

    /// Gathers the totals that are sure to reach the ceiling once so many more dice are added.
    fn lowered<W: Weight>(&self, table: Table, to_come: usize, ctx: &Context) -> Result<Table> {
        let Some(ceiling) = self.ceiling else { return Ok(table) };
        let ceiling =
            ceiling.saturating_sub(self.die.total(0).saturating_mul(to_come as i64)).max(0);
        let (mut above, whole) = (W::Running::default(), table.whole::<W>()?);
        table
            .window(Some(ceiling), None)
            .rows()?
            .for_each(|(_, weight)| W::accumulate(&mut above, &weight));
        let top = Table::from_rows(vec![(ceiling, W::settle(above))], whole, ctx)?;
        let parts = [table.window(None, Some(ceiling - 1)), top];
        Table::weighted(&[W::one(), W::one()], &W::one(), &parts, ctx)?.reduced(ctx)
    }
}
