//! What the choices came to.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::model::{Datum, FieldId, NodeId};

#[derive(Debug, Default)]
pub(crate) struct Decisions {
    /// `None` if nobody asked.
    pub(crate) taken: Option<Strategy>,
    /// Whether floats could not tell some options apart.
    pub(crate) close_call: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Strategy {
    /// By choice and by all that it captures, with 0 for what makes no difference.
    pub(crate) rows: IndexMap<(NodeId, Vec<Datum>), Decision, FxBuildHasher>,
    /// For each choice, the places of the values that make none, or one field of which does not.
    pub(super) idle: FxHashMap<NodeId, Vec<(usize, Option<FieldId>)>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Decision {
    pub(crate) option: usize,
    /// What each `for` of the choice picked for it.
    pub(crate) picks: Vec<Datum>,
}

impl Strategy {
    /// Whether the value that a choice captures at this place only adds to the result, or not even
    /// that.
    pub(crate) fn ignores(&self, choice: NodeId, place: usize) -> bool {
        self.idle.get(&choice).is_some_and(|idle| idle.contains(&(place, None)))
    }

    pub(crate) fn option(&self, choice: NodeId, captured: &[Datum]) -> Option<usize> {
        let mut situation = captured.to_vec();
        for &(place, field) in self.idle.get(&choice)? {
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
