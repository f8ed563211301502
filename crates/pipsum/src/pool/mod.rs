//! Pools of dice: keeping, dropping, counting, exploding and drawing.

mod binomial;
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
#[cfg(test)]
mod tests;
mod threshold;
mod uniform;
mod walk;
mod wrapping;

pub(crate) use chain::Chains;
pub(crate) use draw::{Cards, draw};
pub(crate) use matches::matches;
pub(crate) use rank_sum::{rank_sum, rank_sum_up_to};
pub(crate) use ranks::{RankRun, Ranks};
