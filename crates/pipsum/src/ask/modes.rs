//! The most likely outcomes.

use super::{Attempt, NEGLIGIBLE};
use crate::ask::Roll;
use crate::context::{Context, Precision};
use crate::error::{Error, Result};
use crate::number::{Float, Mass, Total};
use crate::quantity::{Engine, Interval, Keys, Listing, chance, linear, list, peak};
use crate::table::{Distribution, Modes, Row, Table};

/// Statistics list no table longer than this just to find the mode.
const QUICK_ROWS: f64 = 3e5;

/// Nor do they compare more totals than this in fractions.
const MOST_NEAR_TIES: usize = 4;

/// Bounded chances that agree to this share of themselves are taken to be tied.
const TIED_WITHIN: f64 = 1e-50;

/// Ties that are not whole numbers are held one by one.
const MOST_FRACTIONAL_TIES: u64 = 1 << 20;

impl Roll {
    /// Every most likely outcome.
    pub fn modes(&self, ctx: &Context) -> Result<Modes> {
        if let Some(rows) = self.named_table(Precision::Auto, ctx)? {
            return Ok(likeliest(&rows));
        }
        let ask = |precision| self.ask(&[], precision, ctx, |attempt| attempt.modes());
        match ask(Precision::Auto)? {
            Found::Settled(modes) => Ok(modes),
            Found::InFloats(_) => match ask(Precision::Exact)? {
                Found::Settled(modes) => Ok(modes),
                Found::InFloats(modes) => Ok(modes.unproven()),
            },
        }
    }
}

/// The rows that are, or for all that floats and bounds can tell may be, the likeliest.
fn likeliest(rows: &Distribution) -> Modes {
    let most = rows.rows().filter_map(|row| row.count()).map(|count| count.0).max();
    let top = rows.rows().map(|row| row.chance()).max().unwrap_or_default();
    let slack = top * Float::new(Float::TOO_CLOSE) + rows.error_bound.unwrap_or_default();
    let is_tied = |row: &Row| match row.count() {
        Some(count) => Some(count.0) == most,
        None => row.chance() + slack >= top,
    };
    let ties: Vec<_> = rows.rows().filter(is_tied).map(|row| row.outcome()).collect();
    let is_proven = rows.is_exact() || ties.len() == 1;
    Modes::of_named(ties, is_proven)
}

enum Found {
    Settled(Modes),
    /// Rounding could have made these ties.
    InFloats(Modes),
}

impl Attempt<'_> {
    fn modes(&self) -> Result<Option<Found>> {
        let Self { engine, value, .. } = *self;
        if let Some((sum, unit)) = linear::plain_sum(engine, value)? {
            let modes = sum.modes(engine.ctx)?;
            let found = if modes.is_exact() { Found::Settled } else { Found::InFloats };
            return Ok(Some(found(scaled(modes, unit)?)));
        }
        if let Some(modes) = peak::reasoned_modes(engine, value)? {
            return Ok(Some(Found::Settled(modes)));
        }
        let listing = list::remembered(engine, value)?;
        let top = |table: &Table| table.possible().map(table.chances()).max().unwrap_or_default();
        engine.ctx.tick(40 * listing.table.len() as u64)?;
        let (highest, unlisted) = (top(&listing.table), listing.unlisted().to_float());
        let rival = listing
            .leftovers
            .iter()
            .map(|leftover| top(&listing.window(leftover.range.interval())))
            .max();
        let clear = rival.is_none_or(|rival| (rival + unlisted) * Float::new(1.001) < highest);
        if !clear && unlisted >= highest * Float::new(NEGLIGIBLE) {
            return Ok(None);
        }
        let is_bounded = !clear && listing.table.is_exact();
        let keys = if is_bounded { self.contenders(&listing)? } else { listing.table.modes() };
        let is_tie = keys.len() > 1;
        if is_tie && is_bounded && !self.has_crossed_the_top(&listing, highest) {
            return Ok(None);
        }
        let modes = Modes::listed(keys.into_iter().map(|key| listing.keys.total(key)));
        Ok(modes.map(|modes| match is_tie {
            true if is_bounded => Found::Settled(modes.unproven()),
            true if !listing.table.is_exact() => Found::InFloats(modes),
            _ => Found::Settled(modes),
        }))
    }

    /// The keys of an exact table that would reach its top row with all that is unlisted.
    fn contenders(&self, listing: &Listing) -> Result<Vec<i64>> {
        let (table, ctx) = (&listing.table, self.engine.ctx);
        let chance = |key| table.chance_between(Some(key), Some(key), ctx).map(Mass::from);
        let Some(&best) = table.modes().first() else { return Ok(Vec::new()) };
        let (top, unlisted) = (chance(best)?, listing.unlisted());
        let mut keys = Vec::new();
        for key in table.to_float(ctx)?.modes() {
            let listed = chance(key)?;
            ctx.tick(2 * listed.work())?;
            let most = listed.plus(&unlisted);
            if !most.is_exact() || most.compare(&top).is_ge() {
                keys.push(key);
            }
        }
        Ok(keys)
    }

    /// Whether ties are worth reporting as such. The totals on a flat top, as of `d200 + d6! - d6!`,
    /// differ only by explosions as long as the top is wide, so the reach must pass that.
    fn has_crossed_the_top(&self, listing: &Listing, highest: Float) -> bool {
        let chances = listing.table.possible().map(listing.table.chances());
        let width = chances.filter(|&chance| chance * Float::new(1e3) >= highest).count() as u64;
        self.thorough
            && self.engine.reach >= 2 * width
            && listing.unlisted().to_float() < highest * Float::new(TIED_WITHIN)
    }

    pub(super) fn smallest_mode(&self) -> Result<Option<Total>> {
        let Self { engine, value, .. } = *self;
        if let Some((sum, unit)) = linear::plain_sum(engine, value)? {
            let mode = sum.mode_if_quick(engine.ctx)?.ok_or_else(too_long)?;
            return Ok(Some(Keys::Over(unit).total(mode.floor())));
        }
        if let Some(modes) = peak::reasoned_modes(engine, value)? {
            return Ok(modes.smallest().total());
        }
        let rows =
            if value.is_finite() { Some(value.rows()) } else { linear::rough_rows(engine, value)? };
        if rows > Some(QUICK_ROWS) && list::if_known(engine, value).is_none() {
            return Err(too_long());
        }
        let modes = match self.modes()? {
            Some(Found::InFloats(modes)) => modes,
            Some(Found::Settled(modes)) => return Ok(modes.smallest().total()),
            None => return Ok(None),
        };
        // Totals that floats cannot tell apart are compared in fractions.
        let exactly = Engine { precision: Precision::Exact, ..engine };
        let mut best: Option<(Mass, Total)> = None;
        let ranges: Vec<_> = modes.totals().collect();
        let ties = ranges.iter().flat_map(|range| {
            std::iter::successors(Some(*range.start()), move |tie| {
                tie.checked_add(Total::ONE).filter(|next| next <= range.end())
            })
        });
        // A listing that was left to floats would be slow in counts.
        let is_rounded = list::if_known(engine, value).is_some_and(|it| !it.table.is_exact());
        if is_rounded || ties.clone().nth(MOST_NEAR_TIES).is_some() {
            return Err(too_long());
        }
        for total in ties {
            let mass = chance::of_interval(exactly, value, Interval::at(total))?.sure;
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
    let keys = modes.totals().flat_map(|range| range.start().floor()..=range.end().floor());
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
