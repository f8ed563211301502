//! Rolls that a program makes out of other rolls.
//!
//! A [`Recipe`] shares its parts, so each step of composing takes constant time. [`flatten`] writes
//! the whole of one out as a single formula, when a question first needs that.

mod flatten;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) use flatten::flatten;

use crate::model::{Function, Operator, Shares};
use crate::notation::Formula;
use crate::table::Outcome;

/// A part with no more nodes than this is copied to each place that uses it, where it reads better
/// than a call would.
const COPIED_NODES: usize = 32;

/// Tells a recipe from every other, on whichever threads they were made.
type RecipeId = u64;

pub(crate) struct Recipe {
    id: RecipeId,
    method: Method,
    parts: Vec<Arc<Recipe>>,
    /// The nodes that it would take if every part were copied; not counted far past [`COPIED_NODES`].
    nodes: usize,
}

/// What is done with the parts.
pub(crate) enum Method {
    Written(Arc<Formula>),
    /// A record must have different fields, and no record in it.
    Certain(Outcome),
    Add,
    /// The last part is subtracted: from the first, if there are two.
    Subtract,
    Combine(Operator),
    Apply(Function),
    And,
    Or,
    /// The first part is the number of runs of the second.
    Repeat,
    OneOf(Arc<Shares>),
}

impl Recipe {
    pub(crate) fn new(method: Method, parts: Vec<Arc<Self>>) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let own = match &method {
            Method::Written(formula) => {
                formula.program.main.descendants().take(COPIED_NODES + 1).count()
            }
            _ => 1,
        };
        let nodes = parts.iter().fold(own, |nodes, part| nodes.saturating_add(part.nodes));
        Arc::new(Self { id: NEXT_ID.fetch_add(1, Relaxed), method, parts, nodes })
    }
}

impl Drop for Recipe {
    /// A loop can build a chain too long to take apart by recursion.
    fn drop(&mut self) {
        let mut pending = std::mem::take(&mut self.parts);
        while let Some(part) = pending.pop() {
            if let Some(mut part) = Arc::into_inner(part) {
                pending.append(&mut part.parts);
            }
        }
    }
}

impl fmt::Debug for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recipe").field("parts", &self.parts.len()).finish_non_exhaustive()
    }
}
