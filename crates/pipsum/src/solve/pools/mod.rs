//! Pools that are read as more than a total.
//!
//! A pool stays a [view](PoolView) of dice that have not fallen. A [`Reading`] of it is worked out
//! by one [walk] over the faces. A pool that has a name is [hidden]: its formula runs once for each
//! value that its readings can have, each given those before it.
//! A formula that would need many is one reading itself: a [rule](rules).

mod circuit;
mod comprehension;
mod deals;
mod facts;
mod functions;
pub(super) mod hidden;
mod make;
mod nesting;
mod reading;
mod rules;
mod scan;
pub(super) mod unlisted;
mod view;
mod walk;

pub(super) use comprehension::comprehension;
pub(super) use functions::{field_of, function, sure_rank};
pub(super) use hidden::{Hidden, apart, hide};
pub(super) use make::{dealt, group, hand, items_of, joined, picked};
pub(super) use nesting::operand;
pub(super) use reading::{items, total};
pub(super) use rules::rule;
pub(super) use scan::scan;
pub(super) use view::PoolView;
