//! What a request found, as plain data.

use std::sync::Arc;

use super::{Likeliest, Question, ReportedChoice, ReportedOutcomes, ReportedTable, Sweep, View};
use crate::ask::{Played, Rolled};
use crate::context::Reservation;
use crate::number::{Chance, Figure, Fraction};
use crate::table::{Modes, Stats, Threshold, Versus};

/// What an allocator spends on each block, with the handle that points to it.
const BLOCK_BYTES: usize = 32;

/// The small blocks that hold a table together.
const TABLE_BYTES: usize = 300;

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
    /// Whether there is a game's file or a roll with named outcomes.
    pub(crate) is_of_a_game: bool,
    /// Roll by roll, and within a roll by field and by point of the sweep.
    pub(crate) findings: Vec<Finding>,
    pub(crate) warnings: Vec<String>,
    pub(super) memory: Reservation,
}

/// The answer for one roll at one point of the sweep, or for one output of a program.
#[derive(Debug)]
pub(crate) struct Finding {
    /// The label or the formula, or the name that a program gave.
    pub(crate) name: Arc<str>,
    /// The field of a record that it is about.
    pub(crate) field: Option<String>,
    /// Whether an earlier finding is about another field of the same roll.
    pub(crate) repeats_roll: bool,
    pub(crate) point: usize,
    pub(crate) reading: Option<String>,
    pub(crate) notes: Vec<String>,
    pub(crate) is_yes_or_no: bool,
    pub(crate) content: Content,
    /// `None` unless they were asked for.
    pub(crate) choices: Option<Vec<ReportedChoice>>,
}

/// A new kind of answer is a variant here, and its fields in `render::view::record`.
#[derive(Debug)]
pub(crate) enum Content {
    Table(Box<ReportedTable>),
    /// All that a sweep shows of a table.
    Mean(Figure),
    Chance(Chance),
    Residue(u64),
    Modes(Modes),
    Stats(Box<Stats>),
    Threshold(Threshold),
    Versus(Box<Versus>),
    Rolls(Vec<Rolled>),
    Outcomes(Box<ReportedOutcomes>),
    Likeliest(Likeliest),
    /// Random rolls that need not be numbers.
    Plays(Vec<Played>),
}

impl Report {
    pub(crate) fn tables(&self) -> impl Iterator<Item = (&Finding, &ReportedTable)> + Clone {
        self.findings.iter().filter_map(Finding::with_table)
    }

    pub(crate) fn choices(&self) -> impl Iterator<Item = (&Finding, &ReportedChoice)> {
        self.findings.iter().flat_map(|finding| {
            finding.choices.iter().flatten().map(move |choice| (finding, choice))
        })
    }
}

impl Finding {
    pub(super) fn new(name: impl Into<Arc<str>>, content: Content) -> Self {
        Self {
            name: name.into(),
            field: None,
            repeats_roll: false,
            point: 0,
            reading: None,
            notes: Vec::new(),
            is_yes_or_no: false,
            content,
            choices: None,
        }
    }

    pub(crate) fn with_table(&self) -> Option<(&Self, &ReportedTable)> {
        if let Content::Table(reported) = &self.content { Some((self, reported)) } else { None }
    }

    pub(crate) fn outcomes(&self) -> Option<&ReportedOutcomes> {
        if let Content::Outcomes(outcomes) = &self.content { Some(outcomes) } else { None }
    }

    /// The memory that it holds beside itself, less the rows and rolls, which count their own.
    pub(super) fn heap_bytes(&self) -> u64 {
        let of_fractions = |fractions: &[Option<&Fraction>]| -> usize {
            fractions.iter().flatten().map(|exact| 9 * exact.words() as usize).sum()
        };
        let of_stats =
            |stats: &Stats| of_fractions(&[stats.mean.fraction(), stats.variance.fraction()]);
        let content = match &self.content {
            Content::Table(reported) => {
                let legend = reported.rows.legend.as_deref().map_or(0, size_of_val);
                let summary =
                    reported.summary.as_ref().map_or(0, |summary| of_stats(&summary.stats));
                size_of::<ReportedTable>() + TABLE_BYTES + legend + summary
            }
            Content::Mean(mean) => of_fractions(&[mean.fraction()]),
            Content::Chance(chance) | Content::Threshold(Threshold { chance, .. }) => {
                of_fractions(&[chance.fraction()])
            }
            Content::Stats(stats) => size_of::<Stats>() + of_stats(stats),
            Content::Versus(odds) => size_of::<Versus>() + 3 * of_fractions(&[odds.win.fraction()]),
            Content::Modes(modes) => modes.bytes(),
            Content::Outcomes(_) => size_of::<ReportedOutcomes>() + TABLE_BYTES,
            Content::Likeliest(likeliest) => likeliest
                .ties
                .iter()
                .map(|tie| size_of_val(tie) + super::outcomes::bytes_of(tie))
                .sum(),
            Content::Residue(_) | Content::Rolls(_) | Content::Plays(_) => 0,
        };
        let texts =
            self.reading.iter().chain(&self.notes).map(|text| text.capacity() + BLOCK_BYTES);
        (content + BLOCK_BYTES + texts.sum::<usize>()) as u64
    }
}
