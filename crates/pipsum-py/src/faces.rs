//! The modes of dice given by their numbers of faces.

use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::convert::{self, Object};
use crate::error::Failure;
use crate::work::{Limits, breathe};

/// As on the command line. It also puts an end to an endless iterator.
const MOST_DICE: usize = 10_000_000;

#[pyfunction]
pub(crate) fn modes_of_faces<'py>(
    faces: &Object<'py>,
    all: Option<Limits>,
) -> PyResult<Object<'py>> {
    let py = faces.py();
    let mut counts = Vec::new();
    for (turn, item) in faces.try_iter()?.enumerate() {
        breathe(py, turn)?;
        if turn == MOST_DICE {
            return Err(Failure::limit("the list has more than 10 million face counts")
                .with_help("gather equal dice into a roll, as in `20000000d6`")
                .raise(py));
        }
        counts.push(face_count(&item?)?);
    }
    let modes = pipsum::modes_of_faces(&counts);
    let modes = modes.map_err(|error| Failure::of(&error, None).raise(py))?;
    convert::modes(&modes, all, &PyTuple::empty(py))
}

/// A count outside `u64` becomes the nearest inside, which the library refuses in its own words.
fn face_count(item: &Object<'_>) -> PyResult<u64> {
    let py = item.py();
    match item.extract::<u64>() {
        Err(error) if error.is_instance_of::<PyOverflowError>(py) => {
            Ok(if item.lt(0)? { 0 } else { u64::MAX })
        }
        Err(error) if error.is_instance_of::<PyTypeError>(py) => {
            let found = item.get_type().name()?;
            Err(Failure::wrong_type(&format!("a face count must be an int, not {found}")).raise(py))
        }
        other => other,
    }
}
