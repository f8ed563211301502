//! Rolls made from rolls, numbers, text and records.

use pipsum::{Count, Fraction, Outcome};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};

use crate::convert::{self, Given, Object};
use crate::error::Failure;
use crate::roll::Roll;
use crate::work::{Limits, with_stack};

/// A roll, or an outcome as the roll that always gives it.
pub(crate) struct Operand(pub(crate) pipsum::Roll);

impl FromPyObject<'_, '_> for Operand {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(roll) = object.cast::<Roll>() {
            return Ok(Self(roll.get().roll().clone()));
        }
        let certain = outcome(&object)?.try_into();
        certain.map(Self).map_err(|error| Failure::of(&error, None).raise(object.py()))
    }
}

/// A bare string spells a number, so text comes in a tuple. A record comes as a dict.
pub(crate) fn outcome(object: &Object<'_>) -> PyResult<Outcome> {
    let text =
        |text: Object<'_>| PyResult::Ok(convert::text(text.cast::<PyString>()?)?.into_owned());
    if let Ok(wrapped) = object.cast::<PyTuple>() {
        return text(wrapped.get_item(0)?).map(Outcome::Text);
    }
    if let Ok(list) = object.cast::<PyList>() {
        return list.iter().map(|item| outcome(&item)).collect::<PyResult<_>>().map(Outcome::List);
    }
    if let Ok(record) = object.cast::<PyDict>() {
        let fields = record.iter().map(|(name, value)| Ok((text(name)?, outcome(&value)?)));
        return fields.collect::<PyResult<_>>().map(Outcome::Record);
    }
    Ok(Outcome::Number(object.extract::<Given>()?.0))
}

/// With no symbol it is the left operand, under these limits.
#[pyfunction]
pub(crate) fn combine(
    symbol: &str,
    left: Operand,
    right: Operand,
    limits: Limits,
) -> PyResult<Roll> {
    let combine: fn(&pipsum::Roll, pipsum::Roll) -> pipsum::Roll = match symbol {
        "+" => |left, right| left + right,
        "-" => |left, right| left - right,
        "*" => |left, right| left * right,
        "/" => |left, right| left / right,
        "@" => |left, right| right.repeated(left),
        "//" => pipsum::Roll::floor_div,
        "%" => pipsum::Roll::modulo,
        "**" => pipsum::Roll::pow,
        "abs" => |only, _| only.abs(),
        "min" => pipsum::Roll::min,
        "max" => pipsum::Roll::max,
        "&" => pipsum::Roll::and,
        "|" => pipsum::Roll::or,
        "" => |only, _| only.clone(),
        "<" => pipsum::Roll::less_than,
        "<=" => pipsum::Roll::at_most,
        ">" => pipsum::Roll::more_than,
        ">=" => pipsum::Roll::at_least,
        "==" => pipsum::Roll::equal_to,
        "!=" => pipsum::Roll::not_equal_to,
        _ => return Err(pyo3::exceptions::PyValueError::new_err("there is no such operator")),
    };
    Ok(Roll::made(with_stack(|| combine(&left.0, right.0)), limits))
}

/// Each weight is the bytes of its numerator and of its denominator, lowest first.
#[pyfunction]
pub(crate) fn from_weights(
    py: Python<'_>,
    options: Vec<(Operand, Vec<u8>, Vec<u8>)>,
    limits: Limits,
) -> PyResult<Roll> {
    let roll = limits.run(py, None, |ctx| {
        let options = options.into_iter().map(|(option, above, below)| {
            let (above, below) = (Count::from_le_bytes(&above), Count::from_le_bytes(&below));
            (option.0, Fraction::from_counts(above, below).expect("no denominator is zero"))
        });
        pipsum::Roll::from_weights(options, ctx)
    })?;
    Ok(Roll::made(roll, limits))
}
