//! A game's `find`.

use pipsum::{Dialect, Found, Parameter, Question, Request};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};

use crate::convert::{self, Object, precision};
use crate::data::Value;
use crate::error::Failure;
use crate::game::{Game, Parameters};
use crate::outcomes::outcome;
use crate::work::{Limits, detached, with_stack};

#[derive(FromPyObject)]
pub(crate) struct Settings<'py>(
    /// Those of the whole game, which the search need not use.
    Parameters<'py>,
    Parameters<'py>,
    Option<Bound<'py, PyString>>,
);

/// The parameters and the value of each combination that `line`, or else the game's own, keeps.
#[pyfunction]
pub(crate) fn find<'py>(
    game: &Bound<'py, Game>,
    line: Option<&Bound<'_, PyString>>,
    settings: Settings<'_>,
    top: Option<usize>,
    exact: Option<bool>,
    limits: Limits,
) -> PyResult<Object<'py>> {
    let (py, Game { file, options }, precision) = (game.py(), game.get(), precision(exact));
    let Settings(loaded, given, dialect) = settings;
    let line = line.map(convert::text).transpose()?;
    let line = line.as_deref();
    let mut request = Request::new(Question::Mean).precision(precision).game(file.text());
    let dialect = dialect.as_ref().map(convert::parsed::<Dialect>).transpose()?;
    request = dialect.into_iter().fold(request, Request::dialect);
    request = top.into_iter().fold(request, Request::top);
    let used: Vec<_> = detached(py, || {
        let goal = line.or(file.search().map(|it| it.text()));
        let lines = goal.into_iter().chain(file.filters().iter().map(|it| it.text()));
        lines.flat_map(|line| file.parameters_in(line, options)).collect()
    });
    let is_used = |name: &str| pipsum::check_parameter_names([name], &used).is_ok();
    for (place, (name, value)) in loaded.iter().chain(&given).enumerate() {
        let name = convert::text(name)?;
        let name = name.strip_prefix('@').unwrap_or(&name);
        if place >= loaded.len() || is_used(name) {
            request = request.parameter(parameter(name, value)?);
        }
    }
    let found = limits.run(py, None, |ctx| {
        Ok(request.find(line, ctx).map(|report| report.found().collect::<Vec<_>>()))
    })?;
    let found = found.map_err(|error| {
        Failure::of(&error, error.formula().and(line).or(Some(file.text()))).raise(py)
    })?;
    let no_fields = PyTuple::empty(py);
    convert::list(py, found, |Found { parameters, value, .. }| {
        let parameters =
            convert::list(py, parameters, |(name, it)| Ok((name, outcome(&it, &no_fields)?)))?;
        Ok((parameters, convert::figure(py, &value, precision)?))
    })
}

/// A string is spelled as in a `set` line.
fn parameter(name: &str, value: &Object<'_>) -> PyResult<Parameter> {
    let Ok(values) = value.cast::<PyString>() else {
        return Ok(Parameter::of_data(name, with_stack(|| value.extract::<Value>())?.0));
    };
    let setting = format!("@{{{name}}}={}", convert::text(values)?);
    setting.parse().map_err(|error| Failure::of(&error, Some(&setting)).raise(value.py()))
}
