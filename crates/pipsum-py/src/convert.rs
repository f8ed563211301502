//! Numbers and text on their way between Python and the library.

use std::borrow::Cow;
use std::str::FromStr;

use pipsum::{Chance, Count, Error, Figure, Float, Fraction, Modes, Precision, Total};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyInt, PyList, PyString, PyType};
use pyo3::{IntoPyObjectExt, intern};

use crate::error::Failure;
use crate::outcomes::outcome;
use crate::work::{Limits, breathe, detached};

pub(crate) type Object<'py> = Bound<'py, PyAny>;

/// What the `exact` argument asks for.
pub(crate) fn precision(exact: Option<bool>) -> Precision {
    match exact {
        None => Precision::Auto,
        Some(true) => Precision::Exact,
        Some(false) => Precision::Float,
    }
}

/// A Python string may hold lone surrogates, which are no text.
pub(crate) fn text<'a>(string: &'a Bound<'_, PyString>) -> PyResult<Cow<'a, str>> {
    string.to_cow().map_err(|_| {
        Failure::input("the text holds a lone surrogate, so it is not valid Unicode")
            .with_help("decode it with the encoding that it was written in")
            .raise(string.py())
    })
}

pub(crate) fn parsed<T>(string: &Bound<'_, PyString>) -> PyResult<T>
where
    T: FromStr<Err = Error> + Send,
{
    let (py, text) = (string.py(), text(string)?);
    detached(py, || text.parse()).map_err(|error| Failure::of(&error, None).raise(py))
}

/// A total from Python: an `int` that fits in 64 bits, or else text.
pub(crate) struct Given(pub(crate) Total);

impl FromPyObject<'_, '_> for Given {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match object.cast::<PyString>() {
            Ok(string) => parsed(&string).map(Self),
            Err(_) => Ok(Self(object.extract::<i64>()?.into())),
        }
    }
}

/// Bytes, because Python refuses long decimal strings.
pub(crate) fn count<'py>(py: Python<'py>, count: &Count) -> PyResult<Object<'py>> {
    if let Some(small) = count.to_u128().and_then(|small| u64::try_from(small).ok()) {
        return small.into_bound_py_any(py);
    }
    let arguments = (PyBytes::new(py, &count.to_le_bytes()), intern!(py, "little"));
    py.get_type::<PyInt>().call_method1(intern!(py, "from_bytes"), arguments)
}

/// `Fraction` copies the parts of a `numbers.Rational` as they are. Given two integers it would
/// run a gcd of its own, which takes quadratic time and holds the GIL.
#[pyclass(frozen, get_all, module = "pipsum._core")]
struct LowestTerms {
    numerator: Py<PyAny>,
    denominator: Py<PyAny>,
}

pub(crate) fn register_lowest_terms(py: Python<'_>) -> PyResult<()> {
    let rational = py.import("numbers")?.getattr("Rational")?;
    rational.call_method1("register", (py.get_type::<LowestTerms>(),)).map(drop)
}

pub(crate) fn fraction<'py>(py: Python<'py>, fraction: &Fraction) -> PyResult<Object<'py>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let size = count(py, &fraction.numerator())?;
    let numerator = if fraction.is_negative() { size.neg()? } else { size }.unbind();
    let denominator = count(py, &fraction.denominator())?.unbind();
    CLASS.import(py, "fractions", "Fraction")?.call1((LowestTerms { numerator, denominator },))
}

/// An `int`, or a `Fraction` if the total is not whole.
pub(crate) fn total(py: Python<'_>, total: Total) -> PyResult<Object<'_>> {
    match total.to_i64() {
        Some(whole) => whole.into_bound_py_any(py),
        None => fraction(py, &total.into()),
    }
}

/// A `Fraction` was asked for, and a float must not stand in for it.
pub(crate) fn required<'py>(py: Python<'py>, exact: Option<&Fraction>) -> PyResult<Object<'py>> {
    let missing = || Failure::limit("this answer is not known exactly").with_code("not-exact");
    fraction(py, exact.ok_or_else(|| missing().raise(py))?)
}

pub(crate) fn chance<'py>(
    py: Python<'py>,
    chance: &Chance,
    precision: Precision,
) -> PyResult<Object<'py>> {
    match precision {
        Precision::Exact => required(py, chance.fraction()),
        _ => float_chance(py, chance.value(), chance.error_bound()),
    }
}

/// The module that marks or warns of a float that is in doubt.
fn accuracy(py: Python<'_>) -> PyResult<&Bound<'_, PyModule>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let module = MODULE.get_or_try_init(py, || py.import("pipsum._accuracy").map(Bound::unbind))?;
    Ok(module.bind(py))
}

/// A bound as a double that is never zero by underflow.
pub(crate) fn error_bound(bound: Float) -> f64 {
    if bound.is_zero() { 0.0 } else { bound.to_f64().max(f64::MIN_POSITIVE) }
}

pub(crate) fn float_chance(
    py: Python<'_>,
    chance: Float,
    bound: Option<Float>,
) -> PyResult<Object<'_>> {
    let value = chance.to_f64();
    match bound {
        Some(bound) => accuracy(py)?.call_method1("bounded_chance", (value, error_bound(bound))),
        None if value.is_normal() || chance.is_zero() => value.into_bound_py_any(py),
        None => accuracy(py)?.call_method1("underflowed", (value,)),
    }
}

pub(crate) fn log_chance(
    py: Python<'_>,
    chance: Float,
    bound: Option<Float>,
) -> PyResult<Object<'_>> {
    match bound {
        Some(bound) => accuracy(py)?.call_method1("bounded_log", (chance.ln(), bound.ln())),
        None => chance.ln().into_bound_py_any(py),
    }
}

pub(crate) fn figure<'py>(
    py: Python<'py>,
    figure: &Figure,
    precision: Precision,
) -> PyResult<Object<'py>> {
    match (precision, figure.error_bound()) {
        (Precision::Exact, _) => required(py, figure.fraction()),
        (_, Some(bound)) => accuracy(py)?.call_method1("bounded_figure", (figure.value(), bound)),
        (_, None) if figure.value().is_infinite() => {
            let failure = Failure::limit("this figure is too large for a float");
            Err(failure.with_code("overflow").with_help("ask with exact=True").raise(py))
        }
        (_, None)
            if !figure.value().is_normal()
                && figure.fraction().is_some_and(|it| *it != 0.into()) =>
        {
            accuracy(py)?.call_method1("underflowed", (figure.value(),))
        }
        (_, None) => figure.value().into_bound_py_any(py),
    }
}

/// A list that may be long.
pub(crate) fn list<'py, T, R: IntoPyObject<'py>>(
    py: Python<'py>,
    items: impl IntoIterator<Item = T>,
    convert: impl Fn(T) -> PyResult<R>,
) -> PyResult<Object<'py>> {
    let list = PyList::empty(py);
    for (turn, item) in items.into_iter().enumerate() {
        breathe(py, turn)?;
        list.append(convert(item)?)?;
    }
    Ok(list.into_any())
}

/// About what one small record in a list costs in Python.
pub(crate) const RECORD_BYTES: u64 = 256;

pub(crate) fn too_long(what: &str) -> Failure {
    Failure::limit(&format!("a list of {what} would not fit within the memory limit"))
        .with_code("memory-limit")
        .with_help("ask a smaller question, or raise the memory limit")
}

/// The smallest mode, or with `all` a list of every tie as inclusive ranges.
pub(crate) fn modes<'py>(
    modes: &Modes,
    all: Option<Limits>,
    known: &Object<'py>,
) -> PyResult<Object<'py>> {
    let py = known.py();
    let Some(limits) = all else { return outcome(&modes.smallest(), known) };
    let most = usize::try_from(limits.bytes() / RECORD_BYTES).unwrap_or(usize::MAX);
    for (turn, _) in modes.ranges().enumerate() {
        breathe(py, turn)?;
        if turn >= most {
            return Err(too_long("every tied mode").raise(py));
        }
    }
    list(py, modes.ranges(), |range| {
        Ok((outcome(range.start(), known)?, outcome(range.end(), known)?))
    })
}
