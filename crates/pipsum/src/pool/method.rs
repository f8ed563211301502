//! A die's table as the weights that the kernels take.

use dashu_int::UBig;

use crate::error::Result;
use crate::number::{Float, Weight};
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
