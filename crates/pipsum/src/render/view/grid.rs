//! Figures laid out by two things at once: two fields of a record, or two swept parameters.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::outcomes::{self, JointOutcomes};
use super::record::FieldValue;
use super::sweep::Trend;
use crate::ask::request::{Report, ReportedOutcomes, field_of};
use crate::table::Outcome;

/// A field with more values than this makes a grid that nobody can read.
const LONGEST_SIDE: usize = 40;

/// With more cells than this for each possible outcome, a grid is mostly blank.
const MOST_CELLS_EACH: usize = 4;

pub(crate) struct GridSide {
    pub(crate) name: String,
    pub(crate) labels: Vec<String>,
}

pub(crate) struct FigureGrid<'a> {
    pub(crate) down: GridSide,
    pub(crate) across: GridSide,
    /// Row by row; `None` is a blank.
    pub(crate) cells: Vec<Vec<Option<FieldValue<'a>>>>,
}

/// The values of a field: numbers rising, then text as it comes.
fn values_of<'a>(table: &'a ReportedOutcomes, field: &str) -> IndexSet<&'a Outcome> {
    let mut values: IndexSet<_> =
        table.rows.keys().filter_map(|row| field_of(row, field)).collect();
    values.sort_by_cached_key(|value| match value {
        Outcome::Number(total) => Ok(*total),
        _ => Err(()),
    });
    values
}

impl<'a> FigureGrid<'a> {
    /// The chances of a record of two fields, if a grid suits them.
    pub(crate) fn of_record(table: &'a ReportedOutcomes) -> Option<Self> {
        let [first, second] = &table.fields[..] else { return None };
        let (rows, columns) = (values_of(table, first), values_of(table, second));
        let is_readable = |values: &IndexSet<_>| (2..=LONGEST_SIDE).contains(&values.len());
        if !(is_readable(&rows) && is_readable(&columns))
            || rows.len() * columns.len() > MOST_CELLS_EACH * table.rows.len()
            || !JointOutcomes::of(&[table]).are_records()
        {
            return None;
        }
        let mut cells = vec![vec![None; columns.len()]; rows.len()];
        for (outcome, chance) in &table.rows {
            let row = rows.get_index_of(field_of(outcome, first)?)?;
            cells[row][columns.get_index_of(field_of(outcome, second)?)?] = Some(chance.into());
        }
        let side = |name: &String, values: IndexSet<&Outcome>| GridSide {
            name: name.clone(),
            labels: values.iter().map(ToString::to_string).collect(),
        };
        Some(Self { down: side(first, rows), across: side(second, columns), cells })
    }

    /// One figure of a sweep of two parameters. Other sweeps, and those of bare formulas that give
    /// numbers, are lists.
    pub(crate) fn of_sweep(report: &Report, trend: &Trend<'a>) -> Option<Self> {
        let sides = report.sweep.sides().filter(|_| report.is_of_a_game)?;
        let [down, across] = sides.map(|(name, labels)| GridSide { name: name.into(), labels });
        let width = across.labels.len();
        let row = |row| (0..width).map(|column| Some(trend.at(row * width + column))).collect();
        Some(Self { cells: (0..down.labels.len()).map(row).collect(), down, across })
    }

    /// A row for each point of a sweep, and a column for each trend.
    pub(crate) fn of_trends(report: &Report, trends: &[Trend<'a>]) -> Self {
        let values = |point| {
            let values: Vec<_> = report.sweep.at(point).map(|it| it.1.to_string()).collect();
            values.join(", ")
        };
        let (points, names) = (0..report.sweep.points(), report.sweep.names().collect::<Vec<_>>());
        let row = |point| trends.iter().map(|trend| Some(trend.at(point))).collect();
        let labels = trends.iter().map(|trend| trend.name.clone()).collect();
        Self {
            down: GridSide { name: names.join(", "), labels: points.clone().map(values).collect() },
            across: GridSide { name: String::new(), labels },
            cells: points.map(row).collect(),
        }
    }

    /// Adds a last row and column with the sums of the chances.
    pub(crate) fn with_sums(mut self, label: &str) -> Self {
        let sum = |cells: Vec<&Option<FieldValue<'_>>>| {
            let chances = cells.into_iter().filter_map(|cell| match cell {
                Some(FieldValue::Chance(chance)) => Some(&**chance),
                _ => None,
            });
            Some(FieldValue::Chance(Cow::Owned(outcomes::sum(chances))))
        };
        let column = |at: usize| sum(self.cells.iter().map(|row: &Vec<_>| &row[at]).collect());
        let last_row: Vec<_> = (0..self.across.labels.len()).map(column).chain([None]).collect();
        self.cells.iter_mut().for_each(|row| row.push(sum(row.iter().collect())));
        self.cells.push(last_row);
        self.down.labels.push(label.into());
        self.across.labels.push(label.into());
        self
    }

    pub(crate) fn turned(self) -> Self {
        let column =
            |at: usize| self.cells.iter().map(|row: &Vec<Option<_>>| row[at].clone()).collect();
        let cells = (0..self.across.labels.len()).map(column).collect();
        Self { down: self.across, across: self.down, cells }
    }
}
