//! A file of defs and rolls, and the settings under which text is read.

use pipsum::ParseOptions;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::convert::{self, Object};
use crate::error::Failure;
use crate::work::detached;

pub(crate) type Parameters<'py> = Vec<(Bound<'py, PyString>, Object<'py>)>;

pub(crate) fn options(
    parameters: Parameters<'_>,
    dialect: Option<&Bound<'_, PyString>>,
) -> PyResult<ParseOptions> {
    let mut options = ParseOptions::new();
    if let Some(dialect) = dialect {
        options = options.dialect(convert::parsed(dialect)?);
    }
    for (name, value) in parameters {
        options = options.parameter_text(&convert::text(&name)?, &convert::text(&value.str()?)?);
    }
    Ok(options)
}

/// Refuses a parameter that is given twice, or that no roll uses.
#[pyfunction]
pub(crate) fn check_names(
    py: Python<'_>,
    given: Parameters<'_>,
    used: Vec<String>,
) -> PyResult<()> {
    let given: Vec<_> =
        given.iter().map(|(name, _)| convert::text(name)).collect::<PyResult<_>>()?;
    let names = given.iter().map(|name| name.strip_prefix('@').unwrap_or(name));
    pipsum::check_parameter_names(names, &used).map_err(|error| Failure::of(&error, None).raise(py))
}

#[pyclass(frozen, module = "pipsum._core")]
pub(crate) struct Game {
    pub(crate) game: pipsum::Game,
    options: ParseOptions,
}

#[pymethods]
impl Game {
    #[new]
    fn new(
        text: &Bound<'_, PyString>,
        parameters: Parameters<'_>,
        dialect: Option<&Bound<'_, PyString>>,
    ) -> PyResult<Self> {
        let (py, text, options) = (text.py(), convert::text(text)?, options(parameters, dialect)?);
        let read = || {
            let game = pipsum::Game::parse(&text)?;
            // A roll that needs the missing value fails when it is read, and the others work.
            let mut faults = game.faults(&options).into_iter();
            faults.find(|fault| fault.missing_option().is_none()).map_or(Ok(game), Err)
        };
        let game =
            detached(py, read).map_err(|error| Failure::of(&error, Some(&text)).raise(py))?;
        Ok(Self { game, options })
    }

    /// The label and the text of each roll.
    fn entries(&self) -> Vec<(Option<&str>, &str)> {
        self.game.entries().iter().map(|entry| (entry.label(), entry.text())).collect()
    }

    fn parameter_names(&self, py: Python<'_>) -> Vec<String> {
        let mut names = detached(py, || self.game.parameters_in(self.game.text(), &self.options));
        names.extend(self.game.defaults().map(|(name, _)| name.to_owned()));
        names
    }
}
