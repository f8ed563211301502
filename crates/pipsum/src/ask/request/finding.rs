//! What a request found of one roll, as plain data.

use std::sync::Arc;

use super::{ReportedChoice, ReportedTable, Sampling};
use crate::ask::figures::Real;
use crate::ask::{Rolled, WeighedOption};
use crate::number::{Chance, Figure, Float, Fraction, Total};
use crate::table::{Distribution, Extreme, Modes, Outcome, Stats};

/// What an allocator spends on each block, with the handle that points to it.
const BLOCK_BYTES: usize = 32;

/// The small blocks that hold a table together.
const TABLE_BYTES: usize = 300;

/// The answer for one roll at one point of the sweep, or for one output of a program.
#[derive(Debug, Default)]
pub(crate) struct Finding {
    /// The label or the formula, or the name that a program gave.
    pub(crate) name: Arc<str>,
    /// The field of a record that it is about.
    pub(crate) field: Option<String>,
    /// Whether an earlier finding is about another field or option of the same roll.
    pub(crate) repeats_roll: bool,
    pub(crate) point: usize,
    /// `None` for the output of a program.
    pub(crate) reading: Option<String>,
    /// Whether the reading says more than the formula does.
    pub(crate) has_words: bool,
    pub(crate) notes: Vec<String>,
    pub(crate) is_yes_or_no: bool,
    /// The values that stand once in the answer, under the names that JSON and CSV give them.
    pub(crate) figures: Vec<(&'static str, FieldValue)>,
    pub(crate) list: List,
    /// The chance of at least the report's threshold, if it has one and the roll has totals.
    pub(crate) at_least: Option<Chance>,
    /// `None` unless they were asked for.
    pub(crate) choices: Option<Vec<ReportedChoice>>,
    /// If it is an estimate.
    pub(crate) sampling: Option<Sampling>,
}

/// The part of an answer that may be long.
#[derive(Debug, Default)]
pub(crate) enum List {
    #[default]
    None,
    Table(Box<ReportedTable>),
    Modes(Modes),
    /// Only until each has become a finding of its own.
    Options(Vec<WeighedOption>),
    /// `is_named` says whether the roll can come to text or a record, even if none of these did.
    Rolls {
        rolls: Vec<Rolled>,
        is_named: bool,
    },
}

/// One value of an answer. Each format says once how it spells each kind.
#[derive(Debug, Clone)]
pub(crate) enum FieldValue {
    Outcome(Outcome),
    OutOfReach,
    /// An end of the totals that is not itself a known total.
    OpenEnd(Extreme),
    Chance(Chance),
    Figure(Figure),
    /// A square root, which has no fraction.
    Deviation(f64),
    Residue(u64),
}

impl From<Option<Total>> for FieldValue {
    fn from(total: Option<Total>) -> Self {
        total.map_or(Self::OutOfReach, |total| Self::Outcome(total.into()))
    }
}

impl FieldValue {
    /// Whether it is a chance or a figure, which may come as a fraction or only as a float.
    pub(crate) fn is_real(&self) -> bool {
        matches!(self, Self::Chance(_) | Self::Figure(_))
    }

    pub(crate) fn fraction(&self) -> Option<&Fraction> {
        match self {
            Self::Chance(chance) => chance.fraction(),
            Self::Figure(figure) => figure.fraction(),
            _ => None,
        }
    }

    fn error_bound(&self) -> Option<Float> {
        match self {
            Self::Chance(chance) => chance.error_bound(),
            Self::Figure(figure) => figure.error_bound().map(Float::new),
            _ => None,
        }
    }
}

impl From<Stats> for Finding {
    fn from(stats: Stats) -> Self {
        let end = |end: Extreme| match end {
            Extreme::At(total) => Some(total).into(),
            open => FieldValue::OpenEnd(open),
        };
        let deviation = FieldValue::Deviation(stats.deviation());
        Self::of([
            ("min", end(stats.lowest)),
            ("max", end(stats.highest)),
            ("mean", FieldValue::Figure(stats.mean)),
            ("variance", FieldValue::Figure(stats.variance)),
            ("sd", deviation),
            ("median", stats.median.into()),
            ("mode", stats.mode.into()),
        ])
    }
}

impl From<&Real> for Finding {
    fn from(value: &Real) -> Self {
        let figure = || FieldValue::Figure(value.figure());
        Self::of([("value", value.chance().map_or_else(figure, FieldValue::Chance))])
    }
}

impl From<Modes> for Finding {
    fn from(modes: Modes) -> Self {
        let first = Self::of([("mode", FieldValue::Outcome(modes.smallest()))]);
        Self { list: List::Modes(modes), ..first }
    }
}

impl From<ReportedTable> for Finding {
    fn from(reported: ReportedTable) -> Self {
        let mut summary = reported.summary.as_ref().map_or_else(Self::default, |summary| {
            let mode = summary.modes.as_ref().and_then(|modes| modes.smallest().total());
            Stats { mode, ..summary.stats.clone() }.into()
        });
        summary.figures.retain(|figure| figure.0 != "median");
        Self { list: List::Table(reported.into()), ..summary }
    }
}

impl Finding {
    pub(super) fn of(figures: impl Into<Vec<(&'static str, FieldValue)>>) -> Self {
        Self { figures: figures.into(), ..Self::default() }
    }

    /// A finding for each option that it lists. The first has all else that it holds.
    pub(super) fn by_option(mut self) -> Vec<Self> {
        let List::Options(options) = &self.list else { return vec![self] };
        let mut choices = self.choices.take();
        let each = options.iter().enumerate().map(|(place, option)| Self {
            figures: vec![
                ("option", FieldValue::Outcome(Outcome::Text(option.option().name().into()))),
                ("mean", FieldValue::Figure(option.mean().clone())),
                ("loss", FieldValue::Figure(option.loss().clone())),
            ],
            name: self.name.clone(),
            field: self.field.clone(),
            repeats_roll: place > 0,
            reading: self.reading.clone(),
            notes: self.notes.clone(),
            choices: choices.take(),
            point: self.point,
            is_yes_or_no: self.is_yes_or_no,
            ..Self::default()
        });
        each.collect()
    }

    pub(crate) fn figure(&self, name: &str) -> &FieldValue {
        let found = self.figures.iter().find(|figure| figure.0 == name);
        found.map_or(&FieldValue::OutOfReach, |figure| &figure.1)
    }

    /// Whether it is the value of a line that is a figure, whatever the question was.
    pub(crate) fn is_figure(&self) -> bool {
        self.figures.first().is_some_and(|figure| figure.0 == "value")
    }

    pub(crate) fn table(&self) -> Option<&ReportedTable> {
        if let List::Table(reported) = &self.list { Some(reported) } else { None }
    }

    pub(crate) fn rows(&self) -> Option<&Distribution> {
        self.table().map(|reported| &reported.rows)
    }

    /// Whether it lists outcomes that need not be numbers.
    pub(crate) fn is_named(&self) -> bool {
        matches!(self.list, List::Rolls { is_named: true, .. })
            || self.rows().is_some_and(Distribution::is_named)
    }

    /// Whether it lists named outcomes that have an order, and all of them: numbers rising, then text
    /// as it was written.
    pub(crate) fn is_ranked(&self) -> bool {
        self.rows().is_some_and(|rows| {
            let is_whole = rows.beyond().is_none() && rows.error_bound().is_none();
            let is_plain = |it: Outcome| matches!(it, Outcome::Number(_) | Outcome::Text(_));
            rows.is_named() && is_whole && rows.rows().map(|row| row.outcome()).all(is_plain)
        })
    }

    pub(crate) fn is_exact(&self) -> bool {
        match &self.list {
            _ if self.sampling.is_some() => false,
            List::Table(reported) => reported.rows.is_exact(),
            List::Modes(modes) => modes.is_exact(),
            _ => self.figures.iter().all(|(_, it)| it.fraction().is_some() || !it.is_real()),
        }
    }

    /// How far the truth may be from any figure of the answer, if some are only bounded.
    pub(crate) fn error_bound(&self) -> Option<Float> {
        match self.rows() {
            Some(rows) => rows.error_bound().max(rows.beyond().and_then(Chance::error_bound)),
            None => self.figures.iter().filter_map(|figure| figure.1.error_bound()).max(),
        }
    }

    /// The 64-bit words in the fractions of its figures.
    pub(crate) fn words(&self) -> u64 {
        self.figures.iter().filter_map(|figure| figure.1.fraction()).map(Fraction::words).sum()
    }

    /// The memory that it holds beside itself, less the rows and rolls, which count their own.
    pub(super) fn heap_bytes(&self) -> u64 {
        let figures = size_of_val(&self.figures[..]) + 9 * self.words() as usize;
        let list = match &self.list {
            List::Table(reported) => {
                let legend = reported.rows.legend.as_deref().map_or(0, size_of_val);
                size_of::<ReportedTable>() + TABLE_BYTES + legend + figures
            }
            List::Modes(modes) => modes.bytes(),
            _ => 0,
        };
        let texts =
            self.reading.iter().chain(&self.notes).map(|text| text.capacity() + BLOCK_BYTES);
        (figures + list + 2 * BLOCK_BYTES + texts.sum::<usize>()) as u64
    }
}
