//! The kernels that build the whole table of a sum.

use super::Group;
use crate::context::Context;
use crate::error::Result;
use crate::table::Table;

/// The table of one group, from 0 and in units of its step, by repeated squaring.
pub(super) fn by_squaring(group: &Group, exact: bool, ctx: &Context) -> Result<Table> {
    let die = group.die.shape.table(ctx)?;
    let die = if exact { die } else { die.to_float(ctx)? };
    let mut table = die.clone();
    for bit in (0..group.count.ilog2()).rev() {
        table = table.add(&table, ctx)?;
        if group.count >> bit & 1 == 1 {
            table = table.add(&die, ctx)?;
        }
    }
    Ok(table)
}
