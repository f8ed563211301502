//! The values of parameters, as `pipsum._data` gives them.

use pipsum::Data;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::convert::{self, Given, Object};
use crate::error::Failure;
use crate::roll::Roll;
use crate::work::with_stack;

pub(crate) struct Value(pub(crate) Data);

impl FromPyObject<'_, '_> for Value {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let Ok((kind, held)) = object.extract::<(String, Object<'_>)>() else {
            return Ok(Self(object.extract::<Given>()?.0.into()));
        };
        let data = match kind.as_str() {
            "text" => Ok(Data::text(convert::text(held.cast::<PyString>()?)?)),
            "roll" => {
                let roll = held.getattr("_formula")?.getattr("understood")?;
                Ok(roll.cast::<Roll>()?.get().roll().into())
            }
            "list" => Data::list(held.extract::<Vec<Self>>()?.into_iter().map(|item| item.0)),
            "pool" => {
                let items: Vec<(Self, u64)> = held.extract()?;
                Data::pool(items.into_iter().map(|(item, copies)| (item.0, copies)))
            }
            _ => {
                let fields: Vec<(Bound<'_, PyString>, Self)> = held.extract()?;
                let field =
                    |(name, value): (_, Self)| Ok((convert::text(&name)?.into_owned(), value.0));
                Data::record(fields.into_iter().map(field).collect::<PyResult<Vec<_>>>()?)
            }
        };
        data.map(Self).map_err(|error| Failure::of(&error, None).raise(object.py()))
    }
}

/// The start of a value, for a label.
#[pyfunction]
pub(crate) fn spelled(value: &Object<'_>) -> PyResult<String> {
    with_stack(|| Ok(value.extract::<Value>()?.0.to_string()))
}
