//! What a request found, as plain data.

use std::sync::Arc;

use super::{Listing, Question, Sweep, View};
use crate::answer::{Chance, Figure, Modes, Stats, Threshold, Versus};
use crate::context::Reservation;
use crate::number::Float;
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

impl Content {
    /// How far the truth may be from any figure here, if some are only bounded.
    pub(crate) fn error_bound(&self) -> Option<Float> {
        let of_figure = |figure: &Figure| figure.error_bound().map(Float::new);
        match self {
            Self::Table(listing) => {
                listing.rows.error_bound().max(listing.rows.beyond().and_then(Chance::error_bound))
            }
            Self::Mean(mean) => of_figure(mean),
            Self::Chance(chance) | Self::Threshold(Threshold { chance, .. }) => {
                chance.error_bound()
            }
            Self::Residue(_) | Self::Modes(_) | Self::Rolls(_) => None,
            Self::Stats(stats) => of_figure(&stats.mean).max(of_figure(&stats.variance)),
            Self::Versus(odds) => {
                odds.win.error_bound().max(odds.tie.error_bound()).max(odds.lose.error_bound())
            }
        }
    }

    pub(crate) fn is_exact(&self) -> bool {
        match self {
            Self::Table(listing) => listing.rows.is_exact(),
            Self::Mean(mean) => mean.is_exact(),
            Self::Chance(chance) | Self::Threshold(Threshold { chance, .. }) => chance.is_exact(),
            Self::Modes(modes) => modes.is_exact(),
            Self::Residue(_) | Self::Rolls(_) => true,
            Self::Stats(stats) => stats.mean.is_exact() && stats.variance.is_exact(),
            Self::Versus(odds) => {
                [&odds.win, &odds.tie, &odds.lose].into_iter().all(Chance::is_exact)
            }
        }
    }
}
