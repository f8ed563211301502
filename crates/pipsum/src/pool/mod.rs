//! Pools of dice: keeping, dropping, counting, exploding and drawing.

mod any_ranks;
mod budget;
mod bulk;
mod chain;
mod draw;
mod kind;
mod matches;
mod method;
mod middle;
mod poly;
mod rank_sum;
mod ranks;
mod repeat;
mod shelf;
mod tails;
#[cfg(test)]
mod tests;
mod threshold;
mod uniform;
mod unique;
mod walk;
mod wrapping;

pub(crate) use budget::{Budget, Storage};
pub(crate) use chain::Chains;
pub(crate) use draw::{Cards, draw};
pub(crate) use kind::Kind;
pub(crate) use matches::matches;
pub(crate) use rank_sum::{rank_sum, rank_sum_up_to};
pub(crate) use ranks::{RankRun, Ranks};
pub(crate) use repeat::RolledCount;
pub(crate) use unique::unique_once;
pub(crate) use walk::{Evaluator, Shown, walk_faces};
