//! Choosing among tables by weight. The result is exact if all that goes into it is.

use dashu_int::UBig;

use super::{Table, Tally};
use crate::context::{Context, Meter};
use crate::error::{Error, Result};
use crate::number::{Float, Mass, Proportions, Weight, widen_to_multiple};

/// A mixture under construction, which takes its tables one at a time so that few need be held.
pub(crate) struct Mixer<'a, W: Weight> {
    tally: Tally<'a, W>,
    meter: Meter<'a>,
    denominator: W,
}

impl<'a, W: Weight> Mixer<'a, W> {
    pub(crate) fn new(denominator: W, ctx: &'a Context) -> Result<Self> {
        Ok(Self { tally: Tally::new(ctx)?, meter: ctx.meter(), denominator })
    }

    /// Adds `table`, moved by `offset`, with the chance `share / denominator`. In counts, the
    /// table's own denominator must divide `share`.
    pub(crate) fn add(&mut self, table: &Table, offset: i64, share: &W) -> Result<()> {
        let share = share.over(&table.whole()?);
        let work = 20 + share.words() * table.words();
        for (total, row) in table.rows::<W>()? {
            self.meter.tick(work)?;
            self.tally
                .add(total.checked_add(offset).ok_or_else(Error::overflow)?, &share.times(&row))?;
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<Table> {
        self.tally.into_table(self.denominator)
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

    /// Chooses each table with its chance, then rolls it.
    pub(crate) fn mix(chances: Proportions, tables: &[Self], ctx: &Context) -> Result<Self> {
        let (counts, whole) = match chances {
            Proportions::Counts(counts, whole) => (counts, whole),
            Proportions::Floats(chances) => {
                return mix_over(&chances, tables, Float::ONE, Float::ONE, ctx);
            }
        };
        let mut common = UBig::ONE;
        for table in tables {
            ctx.tick(20 + 2 * common.words() * table.words())?;
            widen_to_multiple(&mut common, &table.whole()?);
        }
        mix_over(&counts, tables, whole, common, ctx)?.reduced(ctx)
    }
}

/// The `weights` are out of `whole`, and `common` is a multiple of each table's denominator.
fn mix_over<W: Weight>(
    weights: &[W],
    tables: &[Table],
    whole: W,
    common: W,
    ctx: &Context,
) -> Result<Table> {
    let mut mixer = Mixer::new(whole.times(&common), ctx)?;
    for (weight, table) in weights.iter().zip(tables) {
        mixer.add(table, 0, &weight.times(&common))?;
    }
    mixer.finish()
}
