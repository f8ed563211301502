//! The most likely totals.

use super::{Attempt, NEGLIGIBLE};
use crate::answer::{Modes, Precision};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::number::{Float, Total};
use crate::roll::Roll;
use crate::roll::value::{Engine, Keys, Mass, Span};
use crate::table::Table;

/// Statistics list no table longer than this just to find the mode.
const QUICK_ROWS: f64 = 3e5;

/// Nor do they compare more totals than this in fractions.
const MOST_NEAR_TIES: usize = 4;

/// Ties that are not whole numbers are held one by one.
const MOST_FRACTIONAL_TIES: u64 = 1 << 20;

impl Roll {
    /// Every most likely total.
    pub fn modes(&self, ctx: &Context) -> Result<Modes> {
        let mut modes = self.ask(&[], Precision::Auto, ctx, |attempt| attempt.modes())?;
        if !modes.1 {
            // Rounding could have made or broken a tie.
            modes = self.ask(&[], Precision::Exact, ctx, |attempt| attempt.modes())?;
        }
        Ok(modes.0)
    }
}

impl Attempt<'_> {
    /// The modes, and whether counts could not change them.
    fn modes(&self) -> Result<Option<(Modes, bool)>> {
        let Self { engine, value, .. } = *self;
        if let Some((sum, unit)) = engine.plain_sum(value)? {
            return Ok(Some((scaled(sum.modes(engine.ctx)?, unit)?, true)));
        }
        if let Some(modes) = engine.reasoned_modes(value)? {
            return Ok(Some((modes, true)));
        }
        let law = engine.remembered_law(value)?;
        let top = |table: &Table| table.possible().map(table.chances()).max().unwrap_or_default();
        engine.ctx.tick(40 * law.table.len() as u64)?;
        let (highest, unlisted) = (top(&law.table), law.unlisted().to_float());
        let rival = law.lumps.iter().map(|lump| top(&law.window(lump.range.span()))).max();
        let clear = rival.is_none_or(|rival| (rival + unlisted) * Float::new(1.001) < highest);
        let keys = match clear {
            true => law.table.modes(),
            false if unlisted < highest * Float::new(NEGLIGIBLE) => {
                law.table.to_float(engine.ctx)?.modes()
            }
            false => return Ok(None),
        };
        let sure = law.table.is_exact() || keys.len() == 1 || !clear;
        Ok(Modes::listed(keys.into_iter().map(|key| law.keys.total(key)))
            .map(|modes| (modes, sure)))
    }

    pub(super) fn smallest_mode(&self) -> Result<Option<Total>> {
        let Self { engine, value, .. } = *self;
        if let Some((sum, unit)) = engine.plain_sum(value)? {
            let mode = sum.stats(Precision::Auto, engine.ctx)?.mode.ok_or_else(too_long)?;
            return Ok(Some(Keys::Over(unit).total(mode.floor())));
        }
        if let Some(modes) = engine.reasoned_modes(value)? {
            return Ok(Some(modes.smallest()));
        }
        let rows = if value.is_finite() { Some(value.rows()) } else { engine.rough_rows(value)? };
        if rows > Some(QUICK_ROWS) && engine.known_law(value).is_none() {
            return Err(too_long());
        }
        let Some((modes, sure)) = self.modes()? else { return Ok(None) };
        if sure {
            return Ok(Some(modes.smallest()));
        }
        // Totals that floats cannot tell apart are compared in fractions.
        let exactly = Engine { precision: Precision::Exact, ..engine };
        let mut best: Option<(Mass, Total)> = None;
        let ranges: Vec<_> = modes.ranges().collect();
        let ties = ranges.iter().flat_map(|range| {
            std::iter::successors(Some(*range.start()), move |tie| {
                tie.checked_add(Total::ONE).filter(|next| next <= range.end())
            })
        });
        if ties.clone().nth(MOST_NEAR_TIES).is_some() {
            return Err(too_long());
        }
        for total in ties {
            let mass = exactly.odds(value, Span::at(total))?.sure;
            if !mass.is_exact() {
                return Err(too_long());
            }
            best = best.filter(|(top, _)| top.compare(&mass).is_ge()).or(Some((mass, total)));
        }
        Ok(best.map(|(_, total)| total))
    }
}

fn too_long() -> Error {
    Error::limit("finding the mode would take long")
}

/// Divides every mode by `unit`.
fn scaled(modes: Modes, unit: i64) -> Result<Modes> {
    if unit == 1 {
        return Ok(modes);
    }
    let keys = modes.ranges().flat_map(|range| range.start().floor()..=range.end().floor());
    let totals: Vec<_> = keys
        .take(MOST_FRACTIONAL_TIES as usize + 1)
        .map(|key| Keys::Over(unit).total(key))
        .collect();
    let few = totals.len() as u64 <= MOST_FRACTIONAL_TIES;
    Modes::listed(totals).filter(|_| few).ok_or_else(|| {
        Error::limit("too many fractional totals tie for the most likely")
            .with_help("ask for the mode before dividing, or for the statistics")
    })
}
