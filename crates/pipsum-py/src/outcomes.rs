//! Outcomes, the dice that gave one, and strategies.

use pipsum::{ChoiceRow, ChoiceTable, Outcome, Rolled, RolledDie};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::convert::{self, Object};

/// `known` are the fields that a record may be asked for, even if it lacks them.
pub(crate) fn outcome<'py>(given: &Outcome, known: &Object<'py>) -> PyResult<Object<'py>> {
    let py = known.py();
    match given {
        Outcome::Number(total) => convert::total(py, *total),
        Outcome::Record(fields) => {
            let values = PyDict::new(py);
            for (name, value) in fields {
                values.set_item(name, outcome(value, known)?)?;
            }
            py.import("pipsum._outcomes")?.call_method1("record", (values, known))
        }
        Outcome::List(items) => {
            let items = items.iter().map(|item| outcome(item, known));
            PyTuple::new(py, items.collect::<PyResult<Vec<_>>>()?)?.into_bound_py_any(py)
        }
        Outcome::Text(text) => text.as_str().into_bound_py_any(py),
        other => other.to_string().into_bound_py_any(py),
    }
}

pub(crate) fn rolled<'py>(rolled: &Rolled, known: &Object<'py>) -> PyResult<Object<'py>> {
    let py = known.py();
    let outcome = |given| outcome(given, known);
    let die = |die| {
        let faces = RolledDie::faces(die).iter().map(outcome).collect::<PyResult<Vec<_>>>()?;
        Ok((
            die.sides(),
            PyTuple::new(py, faces)?,
            outcome(die.value())?,
            die.is_kept(),
            die.exploded(),
        ))
    };
    let dice = rolled.dice().map(|dice| convert::list(py, dice, die)).transpose()?;
    let moves: Vec<_> =
        rolled.moves().iter().map(|it| (it.call(), it.dice(), it.choice())).collect();
    (outcome(rolled.outcome())?, rolled.detail(), dice, moves).into_bound_py_any(py)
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
            let option = row.chosen().label().unwrap_or(written(row.span()));
            (row.situation(), row.option(), option, row.picks()).into_bound_py_any(py)
        };
        Ok((written(table.span()), table.names(), convert::list(py, table.rows(), row)?))
    })
}
