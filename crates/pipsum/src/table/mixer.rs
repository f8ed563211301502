//! Choosing among tables by weight. The result is exact if all that goes into it is.

use dashu_base::Gcd;
use dashu_int::UBig;

use super::{Table, Tally};
use crate::context::{Context, Meter};
use crate::error::{Error, Result};
use crate::number::Weight;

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
    /// Chooses each table with chance `weight / whole`, then rolls it.
    pub(crate) fn mix<W: Weight>(parts: &[(W, Self)], whole: &W, ctx: &Context) -> Result<Self> {
        if W::EXACT && !parts.iter().all(|(_, table)| table.is_exact()) {
            let floats: Vec<_> =
                parts.iter().map(|(weight, table)| (weight.to_float(), table.clone())).collect();
            return Self::mix(&floats, &whole.to_float(), ctx);
        }
        let mut common = UBig::ONE;
        for denominator in parts.iter().filter(|_| W::EXACT).filter_map(|part| part.1.denominator())
        {
            ctx.tick(20 + 2 * common.words() * denominator.words())?;
            if common != *denominator {
                common *= denominator / (&common).gcd(denominator);
            }
        }
        let common = W::from_big(common);
        let mut mixer = Mixer::new(whole.times(&common), ctx)?;
        for (weight, table) in parts {
            mixer.add(table, 0, &weight.times(&common))?;
        }
        mixer.finish()
    }
}
