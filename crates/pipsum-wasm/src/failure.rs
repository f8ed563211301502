//! The library's errors as JavaScript exceptions.

use std::ops::Range;

use pipsum::{Error, ErrorKind};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../js/errors.js")]
extern "C" {
    #[wasm_bindgen(js_name = makeError)]
    fn make_error(
        is_limit: bool,
        message: &str,
        help: Option<&str>,
        parameter: Option<&str>,
        place: &[u32],
        calls: Vec<String>,
    ) -> JsValue;
}

/// An error, and the part of the job that is at fault.
pub(crate) struct Failure {
    error: Error,
    parameter: Option<String>,
    /// The index of a source, and a range of UTF-16 code units in it.
    place: Option<(usize, Range<usize>)>,
}

impl Failure {
    /// Blames a source: all of it, unless the error knows a narrower place.
    pub(crate) fn within(self, index: usize, source: &str) -> Self {
        let bytes = self.error.span().unwrap_or(0..source.len());
        let units = |end| source.get(..end).unwrap_or(source).encode_utf16().count();
        Self { place: Some((index, units(bytes.start)..units(bytes.end))), ..self }
    }

    pub(crate) fn in_parameter(self, name: &str) -> Self {
        Self { parameter: Some(name.into()), ..self }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, parameter: None, place: None }
    }
}

impl From<Failure> for JsValue {
    fn from(Failure { error, parameter, place }: Failure) -> Self {
        let place = place.map(|(index, units)| [index, units.start, units.end].map(|n| n as u32));
        make_error(
            error.kind() != ErrorKind::Input,
            error.message(),
            error.help(),
            parameter.as_deref(),
            place.as_ref().map_or(&[], |place| place),
            error.calls().iter().map(|call| call.name().into()).collect(),
        )
    }
}
