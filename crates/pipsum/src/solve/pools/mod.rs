//! Pools that are read as more than a total.
//!
//! A pool stays a [view](PoolView) of dice that have not fallen. A [`Reading`] of it is worked out
//! by one walk over the faces. A pool that has a name is [hidden]: its formula runs until it needs a
//! reading, and then again for each value that the reading can have, given those before it.

mod by_count;
mod comprehension;
mod deals;
mod functions;
pub(super) mod hidden;
mod joint;
mod machine;
mod make;
mod nesting;
mod plan;
mod rank_sums;
mod reading;
mod scan;
mod turns;
pub(super) mod unlisted;
mod view;

pub(super) use comprehension::comprehension;
pub(super) use functions::{field_of, function, sure_rank};
pub(super) use hidden::{Hidden, apart, hide};
pub(super) use make::{dealt, group, hand, items_of, joined, picked};
pub(super) use nesting::operand;
pub(super) use rank_sums::of_ranks;
pub(super) use reading::{Reading, items, total};
pub(super) use scan::scan;
pub(super) use view::PoolView;
