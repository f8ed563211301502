//! The choice between counts and floats.

use dashu_int::UBig;

use crate::answer::Precision;
use crate::context::{Context, Cost};
use crate::error::Result;
use crate::number::{Float, Weight};
use crate::table::Table;

/// How long `Precision::Auto` will spend on one step to stay exact.
const CHEAP_SECONDS: f64 = 0.1;

/// Whether a step should work in counts. It does so even for an answer in floats where that is
/// the faster way.
pub(crate) fn prefers_exact(precision: Precision, exact: Cost, float: Cost, ctx: &Context) -> bool {
    let patience = match precision {
        Precision::Exact => return true,
        Precision::Auto => CHEAP_SECONDS + 2.0 * float.seconds,
        Precision::Float => float.seconds,
    };
    exact.seconds <= patience && ctx.fits(exact)
}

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

pub(super) fn in_words(exact: bool) -> &'static str {
    if exact { "exact counts" } else { "floats" }
}
