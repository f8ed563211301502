//! The plays of a sample, which stay here while Python asks about them.

use pipsum::{Estimate, Outcome};
use pyo3::prelude::*;

use crate::compose;
use crate::convert::{self, Object};
use crate::error::Failure;
use crate::outcomes::outcome;
use crate::roll::{Bounds, totals};
use crate::work::{Limits, detached};

/// An estimate, and the ends of its interval.
type Figures = (f64, Option<f64>, Option<f64>);

fn figures(estimate: Estimate) -> Figures {
    let (low, high) = estimate.interval.map(<(f64, f64)>::from).unzip();
    (estimate.value, low, high)
}

#[pyclass(frozen, module = "pipsum._core")]
pub(crate) struct Sample {
    pub(crate) plays: pipsum::Sample,
    /// The fields that its records may be asked for.
    pub(crate) fields: Py<PyAny>,
    pub(crate) limits: Limits,
}

#[pymethods]
impl Sample {
    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let rows = self.limits.run(py, None, |ctx| self.plays.outcomes(ctx))?;
        convert::list(py, rows, |(seen, share)| {
            Ok((outcome(&seen, self.fields.bind(py))?, figures(share)))
        })
    }

    fn mean(&self, py: Python<'_>) -> PyResult<Figures> {
        estimated(py, || self.plays.mean())
    }

    fn between(&self, py: Python<'_>, bounds: Bounds) -> PyResult<Figures> {
        let (low, high) = totals(bounds);
        estimated(py, || self.plays.chance(low, high))
    }

    fn of(&self, sought: &Object<'_>) -> PyResult<Figures> {
        let (py, sought): (_, Outcome) = (sought.py(), compose::outcome(sought)?);
        estimated(py, || Ok(self.plays.chance_of(&sought)))
    }
}

fn estimated(
    py: Python<'_>,
    estimate: impl FnOnce() -> pipsum::Result<Estimate> + Send,
) -> PyResult<Figures> {
    detached(py, estimate).map(figures).map_err(|error| Failure::of(&error, None).raise(py))
}
