//! The library's errors as JavaScript exceptions.

use pipsum::{Edit, Error, ErrorKind, MissingOption};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../js/errors.js")]
extern "C" {
    #[wasm_bindgen(js_name = makeError)]
    fn make_error(
        is_limit: bool,
        code: &str,
        message: &str,
        help: Option<&str>,
        parameter: Option<&str>,
        place: &[u32],
        replacement: Option<&str>,
        calls: Vec<String>,
    ) -> JsValue;
}

/// The index that stands for the game among the sources. `js/errors.js` knows it too.
const GAME: usize = u32::MAX as usize;

/// An error, and the part of the job that is at fault.
pub(crate) struct Failure {
    error: Error,
    parameter: Option<String>,
    /// The index of a source, then the start and end of the fault and of any edit, in UTF-16 code
    /// units. Empty if no source is at fault.
    place: Vec<u32>,
}

impl Failure {
    /// Blames a source: all of it, unless the error knows a narrower place.
    pub(crate) fn within(self, index: usize, source: &str) -> Self {
        let bytes = self.error.span().unwrap_or(0..source.len());
        let units = |end| source.get(..end).unwrap_or(source).encode_utf16().count();
        let spans = [bytes].into_iter().chain(self.error.edit().map(Edit::span));
        let ends = spans.flat_map(|span| [span.start, span.end]).map(units);
        Self { place: [index].into_iter().chain(ends).map(|n| n as u32).collect(), ..self }
    }

    pub(crate) fn within_game(self, game: &str) -> Self {
        self.within(GAME, game)
    }

    pub(crate) fn in_parameter(self, name: &str) -> Self {
        Self { parameter: Some(name.into()), ..self }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let parameter = match error.missing_option() {
            Some(MissingOption::Parameter(name)) => Some(name.clone()),
            _ => None,
        };
        Self { error, parameter, place: Vec::new() }
    }
}

impl From<Failure> for JsValue {
    fn from(Failure { error, parameter, place }: Failure) -> Self {
        make_error(
            error.kind() != ErrorKind::Input,
            error.code(),
            error.message(),
            error.help(),
            parameter.as_deref(),
            &place,
            error.edit().map(Edit::replacement),
            error.calls().iter().map(|call| call.name().into()).collect(),
        )
    }
}
