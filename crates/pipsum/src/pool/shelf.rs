//! The states of a walk that agree on the items decided. They move together, and so land in one
//! small map.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Many evaluators have only one state on a shelf, which then needs no allocation.
pub(super) struct Shelf<State, Load> {
    first: Option<(State, Load)>,
    others: FxHashMap<State, Load>,
}

impl<State, Load> Default for Shelf<State, Load> {
    fn default() -> Self {
        Self { first: None, others: FxHashMap::default() }
    }
}

impl<State: Eq + Hash, Load> Shelf<State, Load> {
    #[inline]
    pub(super) fn get_mut(&mut self, state: &State) -> Option<&mut Load> {
        match &mut self.first {
            Some((first, load)) if first == state => Some(load),
            _ => self.others.get_mut(state),
        }
    }

    /// For a state that is not there yet.
    #[inline]
    pub(super) fn insert(&mut self, state: State, load: Load) -> &mut Load {
        match self.first {
            None => &mut self.first.insert((state, load)).1,
            Some(_) => self.others.entry(state).or_insert(load),
        }
    }

    pub(super) fn into_states(self) -> impl Iterator<Item = (State, Load)> {
        self.first.into_iter().chain(self.others)
    }
}
