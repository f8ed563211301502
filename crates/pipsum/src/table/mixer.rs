//! Choosing among tables by weight. The result is exact if all that goes into it is.

use dashu_int::UBig;

use super::{Counts, Table, Tally, Totals, Weights};
use crate::context::{Context, Meter, Reservation};
use crate::error::{Error, Result};
use crate::number::{Float, FloatSum, Mass, Proportions, Weight, gcd, limbs, widen_to_multiple};

/// Evenly spaced totals that hold all the rows of a mixture's parts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cover {
    ends: Option<(i64, i64)>,
    step: u64,
    /// The rows of all the parts.
    rows: u64,
}

impl Cover {
    /// Takes in a part with so many `rows`, whose distances `step` divides.
    pub(crate) fn include(&mut self, (low, high): (i64, i64), step: u64, rows: u64) {
        let (first, last) = self.ends.unwrap_or((low, high));
        self.step = gcd(gcd(self.step, step), first.abs_diff(low));
        self.ends = Some((first.min(low), last.max(high)));
        self.rows = self.rows.saturating_add(rows);
    }
}

/// A mixture under construction, which takes its tables one at a time so that few need be held.
pub(crate) struct Mixer<'a, W: Weight> {
    sums: MixedRows<'a, W>,
    ctx: &'a Context,
    meter: Meter<'a>,
    denominator: W,
}

enum MixedRows<'a, W: Weight> {
    Scattered(Box<Tally<'a, W>>),
    /// A place for each total from `first` on, in whichever list suits the weight.
    Dense {
        first: i64,
        step: u64,
        counts: Vec<u64>,
        chances: Vec<FloatSum>,
        memory: Reservation,
    },
}

impl<'a, W: Weight> Mixer<'a, W> {
    pub(crate) fn new(denominator: W, cover: Cover, ctx: &'a Context) -> Result<Self> {
        let step = cover.step.max(1);
        let sums = match cover.ends.map(|(first, last)| (first, last.abs_diff(first) / step)) {
            Some((first, steps)) if steps < cover.rows => {
                let (mut counts, mut chances) = (Vec::new(), Vec::new());
                let cells = (steps + 1).saturating_mul(denominator.words());
                let memory;
                if W::EXACT {
                    (counts, memory) = ctx.allocate_filled(cells, 0)?;
                } else {
                    (chances, memory) = ctx.allocate_filled(cells, FloatSum::default())?;
                }
                MixedRows::Dense { first, step, counts, chances, memory }
            }
            _ => MixedRows::Scattered(Box::new(Tally::new(ctx)?)),
        };
        Ok(Self { sums, ctx, meter: ctx.meter(), denominator })
    }

    /// Adds `table`, moved by `offset`, with the chance `share / denominator`. In counts, the
    /// table's own denominator must divide `share`.
    pub(crate) fn add(&mut self, table: &Table, offset: i64, share: &W) -> Result<()> {
        let share = share.over(&table.whole()?);
        let work = share.words() * table.words();
        let moved = |total: i64| total.checked_add(offset).ok_or_else(Error::overflow);
        let (first, step, counts, chances) = match &mut self.sums {
            MixedRows::Dense { first, step, counts, chances, .. } => {
                (*first, *step, counts, chances)
            }
            MixedRows::Scattered(tally) => {
                return table.rows::<W>()?.try_for_each(|(total, row)| {
                    self.meter.tick(20 + work)?;
                    tally.add(moved(total)?, &share.times(&row))
                });
            }
        };
        let place = |at: usize| {
            let distance = table.total(at).wrapping_add(offset).abs_diff(first);
            (if step == 1 { distance } else { distance / step }) as usize
        };
        let (width, chance, factor) =
            (self.denominator.words() as usize, table.chances(), share.to_float());
        let big = share.as_big();
        let big = big.as_deref().map(limbs::of);
        for at in 0..table.len() {
            self.meter.tick(6 + work)?;
            match &big {
                _ if !table.is_possible(at) => {}
                Some(share) => limbs::add_product(
                    &mut counts[place(at) * width..][..width],
                    share,
                    table.count(at),
                ),
                None => chances[place(at)].add(chance(at) * factor),
            }
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<Table> {
        let (totals, counts, chances) = match self.sums {
            MixedRows::Scattered(tally) => return tally.into_table(self.denominator),
            MixedRows::Dense { first, step, counts, chances, memory } => {
                drop(memory);
                (Totals::Grid { first, step }, counts, chances)
            }
        };
        let weights = match self.denominator.as_big() {
            Some(whole) => Weights::Exact {
                counts: Counts::of_padded(counts, whole.words() as usize),
                denominator: whole.into_owned(),
            },
            None => {
                let whole = self.denominator.to_float();
                Weights::Float(chances.iter().map(|sum| sum.value() / whole).collect())
            }
        };
        let len = weights.len();
        Table::new(totals, weights, len, self.ctx)
    }
}

impl Table {
    /// The rows with these chances. Totals may repeat and come in any order.
    pub(crate) fn of_masses(rows: &[(i64, &Mass)], ctx: &Context) -> Result<Self> {
        let totals = rows.iter().map(|row| row.0);
        match Mass::proportions(rows.iter().map(|row| row.1), ctx)? {
            Proportions::Counts(counts, whole) => {
                Self::from_rows(totals.zip(counts).collect(), whole, ctx)
            }
            Proportions::Floats(chances) => {
                Self::from_rows(totals.zip(chances).collect(), Float::ONE, ctx)
            }
        }
    }

    /// Chooses each table with its chance, then rolls it. Counts come in lowest terms.
    pub(crate) fn mix(chances: Proportions, tables: &[Self], ctx: &Context) -> Result<Self> {
        match chances {
            Proportions::Counts(counts, whole) => {
                Self::weighted(&counts, &whole, tables, ctx)?.reduced(ctx)
            }
            Proportions::Floats(chances) => Self::weighted(&chances, &Float::ONE, tables, ctx),
        }
    }

    /// Each table times `weight / whole`, all added up. No row may come to more than 1.
    pub(crate) fn weighted<W: Weight>(
        weights: &[W],
        whole: &W,
        tables: &[Self],
        ctx: &Context,
    ) -> Result<Self> {
        let parts = || {
            weights
                .iter()
                .zip(tables)
                .filter(|(weight, table)| !weight.is_zero() && !table.is_empty())
        };
        let (mut common, mut cover) = (UBig::ONE, Cover::default());
        for (_, table) in parts() {
            ctx.tick(20 + 2 * common.words() * table.words())?;
            if W::EXACT {
                widen_to_multiple(&mut common, &table.whole()?);
            }
            cover.include(table.range().unwrap_or_default(), table.step(), table.len() as u64);
        }
        let common = W::from_big(common);
        let mut mixer = Mixer::new(whole.times(&common), cover, ctx)?;
        parts().try_for_each(|(weight, table)| mixer.add(table, 0, &weight.times(&common)))?;
        mixer.finish()
    }
}
