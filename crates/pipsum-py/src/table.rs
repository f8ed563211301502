//! A computed table, whose rows stay here until Python reads them.

use std::sync::OnceLock;

use pipsum::{
    Distribution, Float, Format, Layout, Outcome, Precision, Question, Request, Row, Total, View,
};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::compose::{self, Operand};
use crate::convert::{self, Object, precision};
use crate::error::Failure;
use crate::outcomes::outcome;
use crate::roll::Roll;
use crate::work::{Limits, with_stack};

/// The rows that are read between two looks for Ctrl-C.
const BATCH: usize = 1 << 20;

/// The bounds that the rows were asked between.
pub(crate) type Window = (Option<Total>, Option<Total>);

#[pyclass(frozen, module = "pipsum._core")]
pub(crate) struct Table {
    rows: Distribution,
    precision: Precision,
    window: Window,
    /// The fields that its records may be asked for.
    fields: Vec<String>,
    survey: OnceLock<Survey>,
}

/// What takes a pass over the rows to find out.
#[derive(Clone, Copy)]
struct Survey {
    len: usize,
    are_numbers: bool,
    are_whole: bool,
    least_chance: Option<Float>,
}

impl Table {
    pub(crate) fn new(
        rows: Distribution,
        precision: Precision,
        window: Window,
        fields: Vec<String>,
    ) -> Self {
        Self { rows, precision, window, fields, survey: OnceLock::new() }
    }

    /// Folds each batch of rows into `state` without the GIL, then calls `between` with it.
    fn walk<S: Send>(
        &self,
        py: Python<'_>,
        state: &mut S,
        each: impl Fn(&mut S, Row<'_>) + Sync,
        between: impl Fn(&mut S) -> PyResult<()>,
    ) -> PyResult<()> {
        let mut rows = self.rows.rows();
        loop {
            let read = py.detach(|| rows.by_ref().take(BATCH).map(|row| each(state, row)).count());
            between(state)?;
            if read < BATCH {
                return Ok(());
            }
            py.check_signals()?;
        }
    }

    fn survey(&self, py: Python<'_>) -> PyResult<Survey> {
        if let Some(&survey) = self.survey.get() {
            return Ok(survey);
        }
        let mut survey = Survey { len: 0, are_numbers: true, are_whole: true, least_chance: None };
        let note = |survey: &mut Survey, row: Row<'_>| {
            survey.len += 1;
            survey.are_numbers &= row.total().is_some();
            survey.are_whole &= row.total().is_some_and(|total| total.denominator() == 1);
            survey.least_chance =
                Some(survey.least_chance.unwrap_or(row.chance()).min(row.chance()));
        };
        self.walk(py, &mut survey, note, |_| Ok(()))?;
        Ok(*self.survey.get_or_init(|| survey))
    }

    /// An `array.array` of eight-byte items, one for each row.
    fn column<'py>(
        &self,
        py: Python<'py>,
        type_code: &str,
        item: impl Fn(Row<'_>) -> [u8; 8] + Sync,
    ) -> PyResult<Object<'py>> {
        let array = py.import("array")?.call_method1("array", (type_code,))?;
        let hand_over = |batch: &mut Vec<u8>| {
            array.call_method1("frombytes", (PyBytes::new(py, batch),))?;
            batch.clear();
            Ok(())
        };
        self.walk(py, &mut Vec::new(), |batch, row| batch.extend(item(row)), hand_over)?;
        Ok(array)
    }

    /// `label`, saying so if these are only some of the rows.
    fn title(&self, label: &str) -> String {
        match self.window {
            (None, None) => label.into(),
            (Some(low), None) => format!("{label}, totals from {low}"),
            (None, Some(high)) => format!("{label}, totals up to {high}"),
            (Some(low), Some(high)) => format!("{label}, totals from {low} to {high}"),
        }
    }

    /// The same for the totals, which every row must have.
    fn totals<'py>(
        &self,
        py: Python<'py>,
        type_code: &str,
        item: fn(Total) -> [u8; 8],
    ) -> PyResult<Object<'py>> {
        if !self.survey(py)?.are_numbers {
            let failure = Failure::input("this table has text or records, which are no totals");
            return Err(failure.with_help("list(table) gives its outcomes").raise(py));
        }
        self.column(py, type_code, |row| row.total().map(item).unwrap_or_default())
    }

    fn row(&self, key: &Object<'_>) -> Option<Row<'_>> {
        self.rows.get(key.extract::<i64>().map(Into::into).or_else(|_| compose::outcome(key)).ok()?)
    }
}

#[pymethods]
impl Table {
    fn len(&self, py: Python<'_>) -> PyResult<usize> {
        Ok(self.survey(py)?.len)
    }

    fn is_exact(&self) -> bool {
        self.precision == Precision::Exact
    }

    fn are_whole(&self, py: Python<'_>) -> PyResult<bool> {
        Ok(self.survey(py)?.are_whole)
    }

    /// Every outcome, if some are text or records.
    fn named<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        let known = self.fields.as_slice().into_bound_py_any(py)?;
        let all = || convert::list(py, self.rows.rows(), |row| outcome(&row.outcome(), &known));
        (!self.survey(py)?.are_numbers).then(all).transpose()
    }

    fn contains(&self, total: &Object<'_>) -> bool {
        self.row(total).is_some()
    }

    fn chance<'py>(&self, total: &Object<'py>) -> PyResult<Option<Object<'py>>> {
        let py = total.py();
        let chance = |row: Row<'_>| match self.precision {
            Precision::Exact => convert::required(py, with_stack(|| row.fraction()).as_ref()),
            _ => convert::float_chance(py, row.chance(), self.rows.error_bound()),
        };
        self.row(total).map(chance).transpose()
    }

    fn counts<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        convert::list(py, self.rows.rows().filter_map(|row| row.count()), |it| {
            convert::count(py, &it)
        })
    }

    fn denominator<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        let denominator = self.rows.denominator().filter(|_| self.is_exact());
        denominator.map(|count| convert::count(py, &count)).transpose()
    }

    fn beyond<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        self.rows.beyond().map(|chance| convert::chance(py, chance, self.precision)).transpose()
    }

    fn is_part(&self) -> bool {
        self.window != (None, None)
    }

    /// The roll of its outcomes, or of the option for each row where that is not `None`.
    fn to_roll(
        &self,
        py: Python<'_>,
        options: Option<Vec<Option<Operand>>>,
        limits: Limits,
    ) -> PyResult<Roll> {
        let mut options = options.map(Vec::into_iter);
        let option = |outcome: Outcome| match &mut options {
            Some(options) => Ok(options.next().flatten().map(|option| option.0)),
            None => outcome.try_into().map(Some),
        };
        let roll = limits.run(py, None, |ctx| pipsum::Roll::from_table(&self.rows, option, ctx))?;
        Ok(Roll::made(roll, limits))
    }

    fn is_endless(&self) -> bool {
        self.rows.beyond().is_some()
    }

    fn is_cut_short(&self) -> bool {
        self.rows.is_cut_short()
    }

    fn error_bound(&self) -> Option<f64> {
        self.rows.error_bound().map(convert::error_bound)
    }

    fn numerators<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.totals(py, "q", |total| total.numerator().to_ne_bytes())
    }

    fn denominators<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.totals(py, "q", |total| total.denominator().to_ne_bytes())
    }

    fn float_totals<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.totals(py, "d", |total| total.to_f64().to_ne_bytes())
    }

    /// The least chance is the most in doubt, so converting it gives any warning that is due.
    fn chances<'py>(&self, py: Python<'py>, log: bool) -> PyResult<Object<'py>> {
        if let Some(least) = self.survey(py)?.least_chance {
            let convert = if log { convert::log_chance } else { convert::float_chance };
            convert(py, least, self.rows.error_bound())?;
        }
        let figure = if log { Float::ln } else { Float::to_f64 };
        self.column(py, "d", |row| figure(row.chance()).to_ne_bytes())
    }
}

/// An AnyDice program's labelled outputs, and its warnings.
type Outputs = (Vec<(String, Table)>, Vec<String>);

#[pyfunction]
pub(crate) fn run(
    program: &Bound<'_, PyString>,
    exact: Option<bool>,
    limits: Limits,
) -> PyResult<Outputs> {
    let (py, program, precision) = (program.py(), convert::text(program)?, precision(exact));
    limits.run(py, Some(&program), |ctx| {
        let run = pipsum::run_program(&program, precision, ctx)?;
        let output = |output: &pipsum::ProgramOutput| {
            let table =
                Table::new(output.distribution().clone(), precision, (None, None), Vec::new());
            (output.label().to_owned(), table)
        };
        Ok((run.outputs().iter().map(output).collect(), run.warnings().to_vec()))
    })
}

/// Labelled tables as the command line shows them: as a chart, or else as text.
#[pyfunction]
pub(crate) fn render(
    py: Python<'_>,
    tables: Vec<(String, Py<Table>)>,
    view: &str,
    chart: bool,
    limits: Limits,
) -> PyResult<String> {
    let has_window = tables.iter().any(|(_, table)| table.get().is_part());
    let view = match view {
        "at-least" => View::AtLeast,
        "at-most" => View::AtMost,
        _ => View::Exactly,
    };
    // A window knows nothing of the totals outside it, which running sums and summaries need.
    if has_window && view != View::Exactly {
        return Err(Failure::input("a part of a table has no at-least or at-most view")
            .with_help("chart the whole table")
            .raise(py));
    }
    let request = Request::new(Question::Table { from: None, to: None }).view(view);
    let request = if has_window { request } else { request.with_summary() };
    let layout = Layout::new(if chart { Format::Svg } else { Format::Text })
        .advice("dict(table) lists every total", "ask for a range of totals");
    let titles: Vec<_> = tables.iter().map(|(label, table)| table.get().title(label)).collect();
    limits.run(py, None, |ctx| {
        let rows = tables.iter().map(|(_, table)| &table.get().rows);
        let tables = titles.iter().map(String::as_str).zip(rows);
        request.show(tables, ctx)?.render(&layout, ctx)
    })
}
