//! A file of defs and rolls, with the settings under which its rolls and other formulas are read.

use pipsum::ParseOptions;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::convert::{self, Object};
use crate::data::Value;
use crate::error::Failure;
use crate::work::{detached, with_stack};

pub(crate) type Parameters<'py> = Vec<(Bound<'py, PyString>, Object<'py>)>;

/// A formula on its own is read in an empty game.
#[pyclass(frozen, from_py_object, module = "pipsum._core")]
#[derive(Clone, Default)]
pub(crate) struct Game {
    pub(crate) file: pipsum::Game,
    pub(crate) options: ParseOptions,
}

impl Game {
    /// Adds a dialect and parameters. It refuses one that is given twice, or that is not `used`.
    pub(crate) fn with_settings(
        mut self,
        parameters: Parameters<'_>,
        dialect: Option<&Bound<'_, PyString>>,
        used: impl FnOnce(&Self) -> Vec<String> + Send,
    ) -> PyResult<Self> {
        if let Some(dialect) = dialect {
            self.options = self.options.dialect(convert::parsed(dialect)?);
        }
        let mut names = Vec::new();
        for (name, value) in &parameters {
            let name = convert::text(name)?;
            self.options = match value.cast::<PyString>() {
                Ok(formula) => self.options.parameter_text(&name, &convert::text(formula)?),
                Err(_) => {
                    self.options.parameter_data(&name, with_stack(|| value.extract::<Value>())?.0)
                }
            };
            names.push(name);
        }
        let Some(py) = parameters.first().map(|first| first.0.py()) else { return Ok(self) };
        let names = names.iter().map(|name| name.strip_prefix('@').unwrap_or(name));
        let checked = pipsum::check_parameter_names(names, &detached(py, || used(&self)));
        checked.map(|()| self).map_err(|error| Failure::of(&error, None).raise(py))
    }
}

#[pymethods]
impl Game {
    #[new]
    fn new(
        text: &Bound<'_, PyString>,
        parameters: Parameters<'_>,
        dialect: Option<&Bound<'_, PyString>>,
    ) -> PyResult<Self> {
        let (py, text) = (text.py(), convert::text(text)?);
        let raise = |error| Failure::of(&error, Some(&text)).raise(py);
        let file = detached(py, || pipsum::Game::parse(&text)).map_err(raise)?;
        let options = ParseOptions::new().expecting_data();
        let game = Self { file, options }.with_settings(parameters, dialect, |game| {
            let defaults = game.file.defaults().map(|(name, _)| name.to_owned());
            game.file.parameters_in(&text, &game.options).into_iter().chain(defaults).collect()
        })?;
        // A roll that needs a missing value fails when it is read, and the others work.
        let mut faults = detached(py, || game.file.faults(&game.options)).into_iter();
        faults.find(|fault| fault.missing_option().is_none()).map(raise).map_or(Ok(game), Err)
    }

    /// The label and the text of each roll.
    fn entries(&self) -> Vec<(Option<&str>, &str)> {
        self.file.entries().iter().map(|entry| (entry.label(), entry.text())).collect()
    }
}
