//! Every outcome with its chance, row by row or in bins.

use std::sync::Arc;

use indexmap::IndexSet;

use super::{Outcome, Table};
use crate::context::Reservation;
use crate::number::{Chance, Count, Float, Fraction, Total, limbs};

/// The possible outcomes of a roll, each with its chance: numbers in rising order, then text in the
/// order first written, then records. Each record has every field that occurs.
#[derive(Debug, Clone)]
pub struct Distribution {
    pub(crate) table: Table,
    /// Where some totals are not whole: the rising totals that the table's own totals index.
    pub(crate) legend: Option<Arc<[Total]>>,
    /// The same where some outcome is text or a record.
    pub(crate) names: Option<Arc<Names>>,
    pub(crate) beyond: Option<Chance>,
    pub(crate) error_bound: Option<Float>,
    pub(crate) is_cut_short: bool,
}

#[derive(Debug)]
pub(crate) struct Names {
    pub(crate) outcomes: IndexSet<Outcome>,
    pub(crate) fields: Vec<String>,
    pub(crate) _memory: Reservation,
}

/// One outcome of a [`Distribution`].
#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    pub(crate) distribution: &'a Distribution,
    pub(crate) position: usize,
    chance: Float,
}

impl From<Table> for Distribution {
    fn from(table: Table) -> Self {
        Self {
            table,
            legend: None,
            names: None,
            beyond: None,
            error_bound: None,
            is_cut_short: false,
        }
    }
}

impl Distribution {
    /// The rows, in order.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = Row<'_>> + Clone {
        let chance = self.table.chances();
        self.table.possible().map(move |position| self.row_with(position, chance(position)))
    }

    /// The row of `outcome`, if it is listed.
    pub fn get(&self, outcome: Outcome) -> Option<Row<'_>> {
        // A record of zeros is the number 0.
        let total = || outcome.total().or((outcome == 0).then_some(Total::ZERO));
        let key = match (&self.names, &self.legend) {
            (Some(names), _) => names.outcomes.get_index_of(&outcome)? as i64,
            (_, Some(legend)) => legend.binary_search(&total()?).ok()? as i64,
            _ => total()?.to_i64()?,
        };
        let mut positions = self.table.positions(Some(key), Some(key));
        let position = positions.find(|&position| self.table.is_possible(position))?;
        Some(self.row_with(position, self.table.chances()(position)))
    }

    /// The chance of any outcome, listed or not.
    pub(crate) fn chance_of(&self, outcome: Outcome) -> Chance {
        let row = self.get(outcome);
        let listed = row.map_or(Float::ZERO, |row| row.chance);
        match self.error_bound {
            Some(unlisted) => Chance::at_least(listed, unlisted),
            None if !self.is_exact() => Chance::float(listed),
            None => Chance::exact(row.and_then(|row| row.fraction()).unwrap_or(Fraction::ZERO)),
        }
    }

    /// Whether some outcome is text or a record.
    pub(crate) fn is_named(&self) -> bool {
        self.names.is_some()
    }

    /// The fields of its records, in the order first written.
    pub(crate) fn fields(&self) -> &[String] {
        self.names.as_ref().map_or(&[], |names| &names.fields)
    }

    pub(crate) fn row_with(&self, position: usize, chance: Float) -> Row<'_> {
        Row { distribution: self, position, chance: chance.min(Float::ONE) }
    }

    /// The total that a total of the inner table stands for.
    pub(crate) fn total_of(&self, key: i64) -> Total {
        self.legend.as_ref().map_or(key.into(), |legend| legend[key as usize])
    }

    /// Counts the rows.
    pub fn len(&self) -> usize {
        self.table.possible().count()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.table.is_empty()
    }

    /// Whether every row is exact.
    pub fn is_exact(&self) -> bool {
        self.table.is_exact() && self.error_bound.is_none()
    }

    /// What the rows' counts are out of, if they are exact.
    pub fn denominator(&self) -> Option<Count> {
        self.table.denominator().filter(|_| self.is_exact()).cloned().map(Count)
    }

    /// For a roll that need never end: the chance of all that is not listed. With text or records,
    /// that is the chance of the runs that were not followed to their end, whatever they come to.
    pub fn beyond(&self) -> Option<&Chance> {
        self.beyond.as_ref()
    }

    /// For rows that could only be bounded: how far the truth may be from any of them.
    pub fn error_bound(&self) -> Option<Float> {
        self.error_bound
    }

    /// For an AnyDice output: whether it was computed from something that the explode depth or the
    /// function depth cut short. The rows are then the site's, and may not be the game's.
    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }
}

impl Row<'_> {
    /// The number, text or record.
    pub fn outcome(&self) -> Outcome {
        let key = self.distribution.table.total(self.position);
        match &self.distribution.names {
            Some(names) => names.outcomes[key as usize].clone(),
            None => self.distribution.total_of(key).into(),
        }
    }

    /// The outcome, if it is a number.
    #[inline]
    pub fn total(&self) -> Option<Total> {
        match self.distribution.names {
            Some(_) => self.outcome().total(),
            None => Some(self.distribution.total_of(self.distribution.table.total(self.position))),
        }
    }

    /// Its chance, which is never zero.
    pub fn chance(&self) -> Float {
        self.chance
    }

    /// Its ways out of [`Distribution::denominator`], if the rows are exact.
    pub fn count(&self) -> Option<Count> {
        let count = || Count(limbs::to_big(self.distribution.table.count(self.position)));
        self.distribution.is_exact().then(count)
    }

    /// Its chance in lowest terms, if the rows are exact.
    pub fn fraction(&self) -> Option<Fraction> {
        Some(Fraction::new(self.count()?.0, self.distribution.denominator()?.0))
    }
}

/// A distribution too long to list, as ranges of totals.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Histogram {
    /// Adjoining ranges in rising order. The first and last may be wider, to take in the tails.
    pub bins: Vec<Bin>,
}

/// One range of a [`Histogram`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Bin {
    /// The lowest total in the range.
    pub from: Total,
    /// The highest total in the range.
    pub to: Total,
    /// The chance of a total in the range.
    pub chance: Float,
}
