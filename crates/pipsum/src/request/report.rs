//! What a request found, as plain data.

use std::sync::Arc;

use super::{Listing, Question, Sweep, View};
use crate::answer::{Chance, Figure, Modes, Stats, Threshold, Versus};
use crate::context::Reservation;
use crate::question::Rolled;

/// The answers to a [`Request`](super::Request), ready to be written out.
#[derive(Debug)]
pub struct Report {
    pub(crate) question: Question,
    pub(crate) view: View,
    /// Whether fractions were asked for, and so are printed.
    pub(crate) fractions: bool,
    pub(crate) sweep: Sweep,
    /// Whether each finding is reduced to one figure, in a table or chart over the swept values.
    pub(crate) is_compact: bool,
    /// Roll by roll, and within a roll by point of the sweep.
    pub(crate) findings: Vec<Finding>,
    pub(crate) warnings: Vec<String>,
    pub(super) memory: Reservation,
}

/// The answer for one roll at one point of the sweep, or for one output of a program.
#[derive(Debug)]
pub(crate) struct Finding {
    /// The formula, or the name that a program gave.
    pub(crate) name: Arc<str>,
    pub(crate) point: usize,
    pub(crate) reading: Option<String>,
    pub(crate) notes: Vec<String>,
    pub(crate) is_yes_or_no: bool,
    pub(crate) content: Content,
}

/// A new kind of answer is a variant here, and its fields in `render::view::record`.
#[derive(Debug)]
pub(crate) enum Content {
    Table(Box<Listing>),
    /// All that a sweep shows of a table.
    Mean(Figure),
    Chance(Chance),
    Residue(u64),
    Modes(Modes),
    Stats(Box<Stats>),
    Threshold(Threshold),
    Versus(Box<Versus>),
    Rolls(Vec<Rolled>),
}

impl Report {
    pub(crate) fn tables(&self) -> impl Iterator<Item = (&Finding, &Listing)> + Clone {
        self.findings.iter().filter_map(|finding| match &finding.content {
            Content::Table(listing) => Some((finding, &**listing)),
            _ => None,
        })
    }
}

impl Finding {
    pub(super) fn new(name: impl Into<Arc<str>>, content: Content) -> Self {
        let name = name.into();
        Self { name, point: 0, reading: None, notes: Vec::new(), is_yes_or_no: false, content }
    }
}
