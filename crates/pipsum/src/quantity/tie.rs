//! Trying a named roll as a whole, instead of total by total.
//!
//! Values are independent rolls, while the uses of a name are not. But if the result uses the
//! name only once, or only where its range settles the matter, that makes no difference. So the
//! name is given a value that carries a *tie*, and whatever would treat it as two rolls, or look
//! at its rows, spoils the tie. A spoiled result is still right in its range and growth.

use std::cell::Cell;
use std::rc::Rc;

use super::chance::interval_before_affine;
use super::{Addend, Cut, Engine, Form, Interval, Quantity, node};
use crate::error::Result;

#[derive(Debug, Default)]
pub(crate) struct Tie {
    ended: Cell<bool>,
    spoiled: Cell<bool>,
    /// The node that stands for the name itself.
    name: Cell<u64>,
    /// The first place at which a comparison needed the name's totals told apart.
    needed_cut: Cell<Option<Cut>>,
}

impl Tie {
    /// Ends the trial, and says whether its result can be used.
    pub(crate) fn end(&self) -> bool {
        self.ended.set(true);
        !self.spoiled.get()
    }

    pub(crate) fn needed_cut(&self) -> Option<Cut> {
        self.needed_cut.get()
    }
}

/// Adds those of `more` that are still on trial and not yet there.
pub(super) fn gather(ties: &mut Vec<Rc<Tie>>, more: &[Rc<Tie>]) {
    for tie in more.iter().filter(|tie| !tie.ended.get()) {
        if !ties.iter().any(|known| Rc::ptr_eq(known, tie)) {
            ties.push(tie.clone());
        }
    }
}

/// Spoils the ties that occur twice among these `(count, value)`, which are all rolled.
pub(super) fn spoil_repeats<'a>(rolls: impl IntoIterator<Item = (u64, &'a Quantity)>) {
    let mut seen: Vec<&Rc<Tie>> = Vec::new();
    for (count, value) in rolls {
        for tie in value.ties() {
            let known = seen.iter().any(|known| Rc::ptr_eq(known, tie));
            tie.spoiled.set(tie.spoiled.get() || known || count > 1);
            if !known {
                seen.push(tie);
            }
        }
    }
}

impl Quantity {
    fn ties(&self) -> impl Iterator<Item = &Rc<Tie>> {
        self.outline().into_iter().flat_map(|outline| &outline.ties).filter(|tie| !tie.ended.get())
    }

    pub(crate) fn is_tied(&self) -> bool {
        self.ties().next().is_some()
    }

    /// Whether this stands for a name on trial, so that all its uses are the same roll.
    pub(super) fn is_name(&self) -> bool {
        self.ties().any(|tie| tie.name.get() == self.id())
    }

    /// Notes that the chance of `interval` was wanted, if this is a name, scaled and shifted.
    pub(super) fn note_need(&self, interval: Interval) {
        if let Some(Form::Sum(addends, offset)) = self.form()
            && let [Addend { scale, count: 1, value }] = &addends[..]
            && let Some(interval) = interval_before_affine(*scale, *offset, interval)
        {
            return value.note_need(interval);
        }
        let cut =
            [interval.from, interval.to].into_iter().find(|&cut| self.range().is_split_by(cut));
        for tie in self.ties().filter(|tie| tie.name.get() == self.id()) {
            tie.needed_cut.set(tie.needed_cut.get().or(cut));
        }
    }

    fn id(&self) -> u64 {
        match self {
            Self::Fixed(_) => 0,
            Self::Rolled(node) => node.id,
        }
    }
}

/// The value to give a name that is on trial.
pub(crate) fn tied(engine: Engine, value: Quantity) -> Result<(Quantity, Rc<Tie>)> {
    let tie = Rc::new(Tie::default());
    let name = node::wrapped(engine, value, |outline| outline.ties.push(tie.clone()))?;
    tie.name.set(name.id());
    Ok((name, tie))
}

/// Marks `value` as having lost track of the names that `sources` depend on.
pub(super) fn spoiling(engine: Engine, value: Quantity, sources: &[&Quantity]) -> Result<Quantity> {
    let ties: Vec<_> = sources.iter().flat_map(|source| source.ties()).cloned().collect();
    if ties.is_empty() {
        return Ok(value);
    }
    ties.iter().for_each(|tie| tie.spoiled.set(true));
    node::wrapped(engine, value, |outline| gather(&mut outline.ties, &ties))
}
