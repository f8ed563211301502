//! Outcomes that need not be numbers, the dice that gave one, and strategies.

use pipsum::{ChoiceRow, ChoiceTable, Outcome, Played, Precision, RolledDie};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::compose::Operand;
use crate::convert::{self, Object};
use crate::roll::Roll;
use crate::work::Limits;

#[pyclass(frozen, module = "pipsum._core")]
pub(crate) struct Outcomes(pub(crate) pipsum::Outcomes, pub(crate) Precision);

#[pymethods]
impl Outcomes {
    fn outcomes<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        convert::list(py, self.0.rows(), |row| outcome(py, row.0))
    }

    fn chances<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        convert::list(py, self.0.rows(), |row| convert::chance(py, row.1, self.1))
    }

    fn fields(&self) -> &[String] {
        self.0.fields()
    }

    fn beyond<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        self.0.beyond().map(|chance| convert::chance(py, chance, self.1)).transpose()
    }

    /// The roll with another option, or none, in the place of each outcome.
    fn replaced(
        &self,
        py: Python<'_>,
        options: Vec<Option<Operand>>,
        limits: Limits,
    ) -> PyResult<Roll> {
        let roll = limits.run(py, None, |ctx| {
            let rows = options.into_iter().zip(self.0.rows());
            pipsum::Roll::from_chances(rows.filter_map(|(it, row)| Some((it?.0, row.1))), ctx)
        })?;
        Ok(Roll::made(roll, limits))
    }
}

/// A record becomes a dict.
fn outcome<'py>(py: Python<'py>, given: &Outcome) -> PyResult<Object<'py>> {
    match given {
        Outcome::Number(total) => convert::total(py, *total),
        Outcome::Record(fields) => {
            let record = PyDict::new(py);
            for (name, value) in fields {
                record.set_item(name, outcome(py, value)?)?;
            }
            Ok(record.into_any())
        }
        text => text.to_string().into_bound_py_any(py),
    }
}

pub(crate) fn played<'py>(py: Python<'py>, played: &Played) -> PyResult<Object<'py>> {
    let die = |die: &RolledDie| {
        let faces = convert::list(py, die.faces(), |face| outcome(py, face))?;
        Ok((die.sides(), faces, outcome(py, die.value())?, die.is_kept(), die.exploded()))
    };
    let dice = played.dice().map(|dice| convert::list(py, dice, die)).transpose()?;
    (outcome(py, played.outcome())?, played.detail(), dice).into_bound_py_any(py)
}

/// The text of each choice and option comes from `source`, and is empty without one.
pub(crate) fn choices<'py>(
    py: Python<'py>,
    tables: &[ChoiceTable],
    source: &str,
) -> PyResult<Object<'py>> {
    let written = |span| source.get(span).unwrap_or_default();
    convert::list(py, tables, |table| {
        let row = |row: &ChoiceRow| {
            (row.situation(), row.option(), written(row.span()), row.picks()).into_bound_py_any(py)
        };
        Ok((written(table.span()), table.names(), convert::list(py, table.rows(), row)?))
    })
}
