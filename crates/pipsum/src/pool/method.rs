//! What the kernels share before they start: their weights, their storage and their admission.

use dashu_int::UBig;

use super::budget::Storage;
use crate::context::{Context, Cost, arithmetic_in_words};
use crate::error::Result;
use crate::number::{Float, Weight, sorted_rolls};
use crate::remedy::Remedy;
use crate::table::Table;

/// The weights of a die's faces. Counts are not divided even as floats, because a rounded chance
/// would lose digits in a high power.
pub(super) fn weights_of<W: Weight>(die: &Table) -> Result<Vec<(i64, W)>> {
    if die.is_exact() {
        return Ok(die.rows::<UBig>()?.map(|(face, count)| (face, W::from_big(count))).collect());
    }
    Ok(die.rows()?.collect())
}

/// The size of the number of ways to roll these dice; infinite if some are in floats.
pub(super) fn bits_of(groups: &[(u64, &Table)]) -> f64 {
    let bits = |whole: &UBig| Float::from_big(whole).ln() / std::f64::consts::LN_2;
    groups.iter().map(|(n, die)| *n as f64 * die.denominator().map_or(f64::INFINITY, bits)).sum()
}

/// Explains which arithmetic `method` works in, and refuses it with this `help` if it cannot fit.
pub(super) fn announce(
    method: std::fmt::Arguments,
    exact: bool,
    cost: Cost,
    help: &str,
    ctx: &Context,
) -> Result<()> {
    ctx.explain(|| format!("{method} in {}, {cost}", arithmetic_in_words(exact)));
    ctx.admit(cost).map_err(|error| error.with_help(help).or(Remedy::Sample))
}

/// How polynomials are stored whose exponents lie on a `grid` of so many places and are sums of
/// `items` of so many `faces`; and the most terms that one then holds.
pub(super) fn storage_for(bits: Option<f64>, grid: f64, items: u64, faces: f64) -> (Storage, f64) {
    /// A hashed term costs about as much as this many in an array.
    const SPARSE_FROM: f64 = 16.0;
    let possible = sorted_rolls(items as f64, faces).min(grid);
    let sparse = grid > SPARSE_FROM * possible;
    (Storage { bits, sparse }, if sparse { possible } else { grid })
}
