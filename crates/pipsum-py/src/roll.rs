//! A parsed roll and the questions that it answers.

use pipsum::{Chance, Context, Extreme, Precision, Roller, Total};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::convert::{self, Given, Object, RECORD_BYTES, precision};
use crate::error::Failure;
use crate::game::{Game, Parameters};
use crate::outcomes;
use crate::sample::Sample;
use crate::table::{Table, Window};
use crate::work::{Limits, detached, with_stack};

/// The lowest and highest total that a question is about.
pub(crate) type Bounds = (Option<Given>, Option<Given>);

pub(crate) fn totals((low, high): Bounds) -> Window {
    (low.map(|given| given.0), high.map(|given| given.0))
}

/// The same for rows, where bounds in the wrong order are a mistake.
fn window(py: Python<'_>, bounds: Bounds) -> PyResult<Window> {
    match totals(bounds) {
        (Some(low), Some(high)) if low > high => {
            Err(Failure::input(&format!("there are no totals from {low} to {high}"))
                .with_help("put the lower total first")
                .raise(py))
        }
        window => Ok(window),
    }
}

/// The text that a roll was read from, and so where its faults lie.
#[derive(Clone)]
struct Written {
    /// `None` for one of the file's own rolls.
    formula: Option<String>,
    file: pipsum::Game,
}

impl Written {
    /// The text that spans lie in.
    fn source(&self) -> String {
        self.formula.as_ref().map_or_else(|| self.file.text().into(), |it| self.file.source_of(it))
    }

    /// It quotes the one text with the fault, so that lines are counted as their author sees them.
    fn failure(&self, error: &pipsum::Error) -> Failure {
        let Some(formula) = &self.formula else {
            return Failure::of(error, Some(self.file.text()));
        };
        let error = pipsum::Game::locate(error.clone(), formula);
        Failure::of(&error, Some(error.formula().map_or(self.file.text(), |_| formula)))
    }
}

#[pyclass(frozen, module = "pipsum._core")]
pub(crate) struct Roll {
    /// `None` for a roll that was composed.
    written: Option<Written>,
    /// `None` only while it is dropped.
    parsed: Option<pipsum::Roll>,
    limits: Limits,
}

impl Drop for Roll {
    /// A deep formula is taken apart by recursion, on whichever thread lets go of it last.
    fn drop(&mut self) {
        with_stack(|| self.parsed = None);
    }
}

impl Roll {
    pub(crate) fn made(roll: pipsum::Roll, limits: Limits) -> Self {
        Self { written: None, parsed: Some(roll), limits }
    }

    pub(crate) fn roll(&self) -> &pipsum::Roll {
        self.parsed.as_ref().expect("a roll is whole until it is dropped")
    }

    fn ask<T: Send>(
        &self,
        py: Python<'_>,
        question: impl FnOnce(&pipsum::Roll, &Context) -> pipsum::Result<T> + Send,
    ) -> PyResult<T> {
        let answer = self.limits.run(py, None, |ctx| Ok(question(self.roll(), ctx)))?;
        answer.map_err(|error| self.failure(&error).raise(py))
    }

    fn failure(&self, error: &pipsum::Error) -> Failure {
        self.written.as_ref().map_or_else(|| Failure::of(error, None), |it| it.failure(error))
    }

    /// The fields that its records may be asked for.
    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        with_stack(|| self.roll().fields()).into_bound_py_any(py)
    }

    fn chance_of(&self, py: Python<'_>, bounds: Bounds, precision: Precision) -> PyResult<Chance> {
        let (low, high) = totals(bounds);
        self.ask(py, |roll, ctx| roll.chance(low, high, precision, ctx))
    }
}

#[pymethods]
impl Roll {
    #[new]
    fn new(
        formula: &Bound<'_, PyString>,
        yes_or_no: bool,
        parameters: Parameters<'_>,
        dialect: Option<&Bound<'_, PyString>>,
        limits: Limits,
        game: Option<Game>,
        place: Option<usize>,
    ) -> PyResult<Self> {
        let (py, formula) = (formula.py(), convert::text(formula)?);
        let used = |game: &Game| game.file.parameters_in(&formula, &game.options);
        let Game { file, options } =
            game.unwrap_or_default().with_settings(parameters, dialect, used)?;
        let options = options.yes_or_no(yes_or_no);
        let parsed = detached(py, || match place {
            Some(place) => file.roll(&file.entries()[place], &options),
            None => file.roll_of(&formula, &options),
        });
        let written = Written { formula: place.is_none().then(|| formula.to_string()), file };
        let parsed = parsed.map_err(|error| {
            match detached(py, || pipsum::looks_like_program(&formula)) {
                true => written
                    .failure(&error)
                    .with_help("this looks like an AnyDice program: use pipsum.run")
                    .raise(py),
                false => written.failure(&error).raise(py),
            }
        })?;
        Ok(Self { written: Some(written), parsed: Some(parsed), limits })
    }

    fn reading(&self) -> &str {
        with_stack(|| self.roll().reading())
    }

    fn notes(&self) -> &[String] {
        with_stack(|| self.roll().notes())
    }

    fn texts(&self) -> &[String] {
        with_stack(|| self.roll().texts())
    }

    fn is_named(&self) -> bool {
        with_stack(|| self.roll().is_named())
    }

    fn field(&self, name: &Bound<'_, PyString>) -> PyResult<Self> {
        let (py, name) = (name.py(), convert::text(name)?);
        let parsed = Some(self.ask(py, |roll, _| roll.field(&name))?);
        Ok(Self { written: self.written.clone(), parsed, limits: self.limits })
    }

    fn choices<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let source = self.written.as_ref().map(Written::source).unwrap_or_default();
        outcomes::choices(py, &self.ask(py, pipsum::Roll::choices)?, &source)
    }

    /// The name, the picks, the mean and the loss of each option.
    fn options<'py>(&self, py: Python<'py>, exact: Option<bool>) -> PyResult<Object<'py>> {
        let precision = precision(exact);
        let options = self.ask(py, |roll, ctx| roll.options(precision, ctx))?;
        convert::list(py, &options, |it| {
            let figure = |figure| convert::figure(py, figure, precision);
            Ok((it.option().name(), it.option().picks(), figure(it.mean())?, figure(it.loss())?))
        })
    }

    fn figure<'py>(&self, py: Python<'py>, exact: Option<bool>) -> PyResult<Option<Object<'py>>> {
        let precision = precision(exact);
        let figure = self.ask(py, |roll, ctx| roll.figure(precision, ctx))?;
        figure.map(|figure| convert::figure(py, &figure, precision)).transpose()
    }

    fn sample(&self, py: Python<'_>, plays: u64, seed: u64) -> PyResult<Sample> {
        let plays = self.ask(py, |roll, ctx| roll.sample(plays, seed, ctx))?;
        Ok(Sample { plays, fields: self.fields(py)?.unbind(), limits: self.limits })
    }

    fn is_yes_or_no(&self) -> bool {
        with_stack(|| self.roll().is_yes_or_no())
    }

    fn table(&self, py: Python<'_>, bounds: Bounds, exact: Option<bool>) -> PyResult<Table> {
        let ((from, to), precision) = (window(py, bounds)?, precision(exact));
        let rows = self.ask(py, |roll, ctx| match from.or(to) {
            None => roll.table(precision, ctx),
            Some(_) => roll.table_between(from, to, precision, ctx),
        })?;
        Ok(Table::new(rows, precision, (from, to), self.roll().fields().to_vec()))
    }

    fn bins<'py>(&self, py: Python<'py>, bounds: Bounds, count: usize) -> PyResult<Object<'py>> {
        let (from, to) = window(py, bounds)?;
        let bins = self.ask(py, |roll, ctx| roll.histogram(from, to, count, ctx))?.bins;
        convert::list(py, bins, |bin| {
            let chance = convert::float_chance(py, bin.chance, None)?;
            Ok((convert::total(py, bin.from)?, convert::total(py, bin.to)?, chance))
        })
    }

    fn chance<'py>(
        &self,
        py: Python<'py>,
        bounds: Bounds,
        exact: Option<bool>,
    ) -> PyResult<Object<'py>> {
        let precision = precision(exact);
        convert::chance(py, &self.chance_of(py, bounds, precision)?, precision)
    }

    fn log_chance<'py>(&self, py: Python<'py>, bounds: Bounds) -> PyResult<Object<'py>> {
        let chance = self.chance_of(py, bounds, Precision::Auto)?;
        convert::log_chance(py, chance.value(), chance.error_bound())
    }

    fn chance_modulo(&self, py: Python<'_>, bounds: Bounds, prime: u64) -> PyResult<u64> {
        let (low, high) = totals(bounds);
        self.ask(py, |roll, ctx| roll.chance_modulo(low, high, prime, ctx))
    }

    fn modes<'py>(&self, py: Python<'py>, all: bool) -> PyResult<Object<'py>> {
        let modes = self.ask(py, pipsum::Roll::modes)?;
        convert::modes(&modes, all.then_some(self.limits), &self.fields(py)?)
    }

    /// The variance, or else the mean.
    fn moment<'py>(
        &self,
        py: Python<'py>,
        variance: bool,
        exact: Option<bool>,
    ) -> PyResult<Object<'py>> {
        let precision = precision(exact);
        let figure = self.ask(py, |roll, ctx| match variance {
            true => roll.moments(precision, ctx).map(|both| both.1),
            false => roll.mean(precision, ctx),
        })?;
        convert::figure(py, &figure, precision)
    }

    fn stats<'py>(&self, py: Python<'py>, exact: Option<bool>) -> PyResult<Object<'py>> {
        let precision = precision(exact);
        let stats = self.ask(py, |roll, ctx| roll.stats(precision, ctx))?;
        let total = |total: Option<Total>| total.map(|total| convert::total(py, total)).transpose();
        let mean = convert::figure(py, &stats.mean, precision)?;
        let variance = convert::figure(py, &stats.variance, precision)?;
        let ends = [stats.lowest, stats.highest];
        let [falls, rises] = ends.map(|end| end == Extreme::Endless);
        let (min, max) = (total(stats.lowest.total())?, total(stats.highest.total())?);
        let (sd, median, mode) = (stats.deviation(), total(stats.median)?, total(stats.mode)?);
        (min, max, mean, variance, sd, median, mode, falls, rises).into_bound_py_any(py)
    }

    /// The target number, or else the quantile.
    fn threshold<'py>(&self, share: &Bound<'py, PyString>, target: bool) -> PyResult<Object<'py>> {
        let (py, share) = (share.py(), convert::parsed(share)?);
        let find = if target { pipsum::Roll::target } else { pipsum::Roll::quantile };
        let found = self.ask(py, |roll, ctx| find(roll, &share, Precision::Auto, ctx))?;
        convert::total(py, found.total)
    }

    fn versus<'py>(
        &self,
        py: Python<'py>,
        other: &Self,
        exact: Option<bool>,
    ) -> PyResult<(Object<'py>, Object<'py>, Object<'py>)> {
        let precision = precision(exact);
        // An error does not say which of the two formulas its position is in.
        let odds =
            self.limits.run(py, None, |ctx| self.roll().versus(other.roll(), precision, ctx))?;
        let chance = |chance| convert::chance(py, chance, precision);
        Ok((chance(&odds.win)?, chance(&odds.tie)?, chance(&odds.lose)?))
    }

    fn rolls<'py>(
        &self,
        py: Python<'py>,
        times: u64,
        seed: u64,
        dice: bool,
    ) -> PyResult<Object<'py>> {
        let rolls = self.ask(py, |roll, ctx| {
            let mut roller = if dice { Roller::new(seed).with_dice() } else { Roller::new(seed) };
            let mut rolls = Vec::new();
            let mut room = self.limits.bytes().checked_sub(times.saturating_mul(RECORD_BYTES));
            while let Some(bytes) = room.filter(|_| (rolls.len() as u64) < times) {
                let rolled = roller.roll(roll, ctx)?;
                // The text is held once here and once in Python.
                let moves =
                    rolled.moves().iter().map(|it| RECORD_BYTES + it.to_string().len() as u64);
                room = bytes.checked_sub(2 * (rolled.detail().len() as u64 + moves.sum::<u64>()));
                rolls.push(rolled);
            }
            Ok(room.map(|_| rolls))
        })?;
        let rolls = rolls.ok_or_else(|| convert::too_long(&format!("{times} rolls")).raise(py))?;
        let known = self.fields(py)?;
        convert::list(py, rolls, |rolled| outcomes::rolled(&rolled, &known))
    }
}
