//! Figures laid out by two things at once: two fields of a record, or two swept parameters.

use indexmap::IndexSet;

use super::outcomes::chance_of_mass;
use super::sweep::Trend;
use crate::ask::request::{FieldValue, Sweep};
use crate::number::Mass;
use crate::table::{Distribution, Outcome};

/// A field with more values than this makes a grid that nobody can read.
const LONGEST_SIDE: usize = 40;

/// With more cells than this for each possible outcome, a grid is mostly blank.
const MOST_CELLS_EACH: usize = 4;

pub(crate) struct GridSide {
    pub(crate) name: String,
    pub(crate) labels: Vec<String>,
}

pub(crate) struct FigureGrid {
    pub(crate) down: GridSide,
    pub(crate) across: GridSide,
    /// Row by row; `None` is a blank.
    pub(crate) cells: Vec<Vec<Option<FieldValue>>>,
}

impl GridSide {
    /// The values of each parameter, if just two are swept.
    pub(crate) fn of_sweep(sweep: &Sweep) -> Option<[Self; 2]> {
        Some(sweep.sides()?.map(|(name, labels)| Self { name: name.into(), labels }))
    }
}

/// The values of a field, numbers rising and then text as it comes; `None` if some row is no record.
fn values_of(rows: &Distribution, field: &str) -> Option<IndexSet<Outcome>> {
    let values = rows.rows().map(|row| row.outcome().field(field).cloned());
    let mut values = values.collect::<Option<IndexSet<_>>>()?;
    values.sort_by_cached_key(|value| value.total().ok_or(()));
    (2..=LONGEST_SIDE).contains(&values.len()).then_some(values)
}

impl FigureGrid {
    /// The chances of a record of two fields, if a grid suits them.
    pub(crate) fn of_record(rows: &Distribution) -> Option<Self> {
        let [first, second] = rows.fields() else { return None };
        let (down, across) = (values_of(rows, first)?, values_of(rows, second)?);
        if down.len() * across.len() > MOST_CELLS_EACH * rows.table.len() {
            return None;
        }
        let mut cells = vec![vec![None; across.len()]; down.len()];
        for outcome in rows.rows().map(|row| row.outcome()) {
            let row = down.get_index_of(outcome.field(first)?)?;
            let column = across.get_index_of(outcome.field(second)?)?;
            cells[row][column] = Some(FieldValue::Chance(rows.chance_of(outcome)));
        }
        let side = |name: &String, values: IndexSet<Outcome>| GridSide {
            name: name.clone(),
            labels: values.iter().map(ToString::to_string).collect(),
        };
        Some(Self { down: side(first, down), across: side(second, across), cells })
    }

    /// One figure of a sweep of two parameters.
    pub(crate) fn of_trend(sweep: &Sweep, trend: &Trend<'_>) -> Option<Self> {
        let [down, across] = GridSide::of_sweep(sweep)?;
        let width = across.labels.len();
        let row = |row| (0..width).map(|column| Some(trend.at(row * width + column))).collect();
        Some(Self { cells: (0..down.labels.len()).map(row).collect(), down, across })
    }

    /// Adds a last row and column with the sums of the chances.
    pub(crate) fn with_sums(mut self, label: &str) -> Self {
        let column = |at: usize| sum(self.cells.iter().map(|row: &Vec<_>| &row[at]));
        let last_row: Vec<_> = (0..self.across.labels.len()).map(column).chain([None]).collect();
        self.cells.iter_mut().for_each(|row| row.push(sum(row.iter())));
        self.cells.push(last_row);
        self.down.labels.push(label.into());
        self.across.labels.push(label.into());
        self
    }
}

fn sum<'a>(cells: impl Iterator<Item = &'a Option<FieldValue>>) -> Option<FieldValue> {
    let add = |sum: Mass, cell: &Option<FieldValue>| match cell {
        Some(FieldValue::Chance(chance)) => sum.plus(&chance.clone().into()),
        _ => sum,
    };
    Some(FieldValue::Chance(chance_of_mass(cells.fold(Mass::ZERO, add))))
}
