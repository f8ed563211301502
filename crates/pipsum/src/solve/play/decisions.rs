//! What solving a game leaves for the next question: what its choices came to, and its outcomes.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::folds::Fold;
use crate::model::{Datum, FieldId, NodeId, Program};
use crate::number::Mass;

#[derive(Debug, Default)]
pub(crate) struct Decisions {
    /// `None` if nobody asked.
    pub(crate) taken: Option<Strategy>,
    /// Whether floats could not tell some options apart.
    pub(crate) close_call: bool,
    /// Whether nothing but the mean of the roll is asked for. If the solver then finds only that, the
    /// result that it gives stands for nothing.
    pub(crate) wants_mean: bool,
    pub(crate) mean: Option<f64>,
    /// The outcomes of a game, if listing them cost little beside solving it. Given these, it is not
    /// solved again.
    pub(crate) outcomes: Option<Arc<[(Mass, Datum)]>>,
}

#[derive(Debug, Default)]
pub(crate) struct Strategy {
    /// By choice and by all that it captures, with 0 for what makes no difference.
    pub(crate) rows: IndexMap<(NodeId, Vec<Datum>), Decision, FxBuildHasher>,
    pub(super) reductions: FxHashMap<NodeId, Reduction>,
}

/// How the values that a choice captures become its situation.
#[derive(Debug)]
pub(super) struct Reduction {
    pub(super) folds: Vec<Fold>,
    /// The places of those that make no difference, or one field of which makes none.
    pub(super) idle: Vec<(usize, Option<FieldId>)>,
}

#[derive(Debug, Clone)]
pub(crate) struct Decision {
    pub(crate) option: usize,
    /// What each `for` of the choice picked for it.
    pub(crate) picks: Vec<Datum>,
}

impl Strategy {
    /// The places in a choice's situations that tell them apart, each with what stands there.
    pub(crate) fn columns(&self, program: &Program, choice: NodeId) -> Vec<(usize, String)> {
        let names = program.reads.captures(choice).iter().map(|capture| capture.name.clone());
        let (mut columns, Reduction { folds, idle }) =
            (names.enumerate().collect::<Vec<_>>(), &self.reductions[&choice]);
        for fold in folds {
            let term =
                format!(" {} {}", if fold.sign < 0 { '-' } else { '+' }, columns[fold.from].1);
            columns[fold.into].1 += &term;
        }
        columns.retain(|&(place, _)| {
            !idle.contains(&(place, None)) && folds.iter().all(|it| it.from != place)
        });
        columns
    }

    pub(crate) fn option(&self, choice: NodeId, captured: &[Datum]) -> Option<usize> {
        let (mut situation, Reduction { folds, idle }) =
            (captured.to_vec(), self.reductions.get(&choice)?);
        for fold in folds {
            let more = std::mem::replace(&mut situation[fold.from], Datum::ZERO);
            situation[fold.into] = situation[fold.into].plus(&more, fold.sign).ok()?;
        }
        for &(place, field) in idle {
            situation[place] = match (&situation[place], field) {
                (_, None) => Datum::ZERO,
                (Datum::Record(all), Some(field)) => {
                    Datum::record(all.iter().filter(|it| it.0 != field).cloned()).ok()?
                }
                _ => continue,
            };
        }
        Some(self.rows.get(&(choice, situation))?.option)
    }
}
