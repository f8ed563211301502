//! Failures as the exceptions of `pipsum._errors`.

use pipsum::{Error, ErrorKind, printable};
use pyo3::prelude::*;

/// An exception that can be put together without the GIL.
pub(crate) struct Failure {
    class: &'static str,
    /// The library's, in place of the class's own.
    code: Option<&'static str>,
    message: String,
    help: Option<String>,
    /// The text at fault, and the range of its characters.
    place: Option<(String, (usize, usize))>,
    /// Each function's name, and the character at which it was called.
    calls: Vec<(String, usize)>,
    /// The range of characters that each edit replaces, and what it puts there.
    edits: Vec<(usize, usize, String)>,
}

impl Failure {
    fn new(class: &'static str, message: &str) -> Self {
        Self {
            class,
            code: None,
            message: printable(message),
            help: None,
            place: None,
            calls: Vec::new(),
            edits: Vec::new(),
        }
    }

    pub(crate) fn input(message: &str) -> Self {
        Self::new("InputError", message)
    }

    pub(crate) fn wrong_type(message: &str) -> Self {
        Self::new("InputTypeError", message)
    }

    pub(crate) fn limit(message: &str) -> Self {
        Self::new("LimitError", message)
    }

    pub(crate) fn with_code(self, code: &'static str) -> Self {
        Self { code: Some(code), ..self }
    }

    pub(crate) fn with_help(self, help: &str) -> Self {
        Self { help: Some(printable(help)), ..self }
    }

    /// The library's error, whose byte positions are in `source`.
    pub(crate) fn of(error: &Error, source: Option<&str>) -> Self {
        let kind = if error.kind() == ErrorKind::Input { Self::input } else { Self::limit };
        let character = |byte: usize| Some(source?.get(..byte)?.chars().count());
        let span = error.span().and_then(|span| character(span.start).zip(character(span.end)));
        let call =
            |call: &pipsum::Call| Some((printable(call.name()), character(call.span().start)?));
        let in_source = error.calls().iter().filter(|call| call.formula() == error.formula());
        let edit = |edit: &pipsum::Edit| {
            let span = edit.span();
            Some((character(span.start)?, character(span.end)?, edit.replacement().into()))
        };
        Self {
            code: Some(error.code()),
            edits: error.edits().iter().filter_map(edit).collect(),
            help: error.help().map(printable),
            place: span.and_then(|span| Some((source?.to_owned(), span))),
            calls: in_source.filter_map(call).collect(),
            ..kind(error.message())
        }
    }

    pub(crate) fn raise(self, py: Python<'_>) -> PyErr {
        let (source, span) = self.place.unzip();
        let arguments = (self.message, self.help, source, span, self.calls, self.edits);
        let exception = py
            .import("pipsum._errors")
            .and_then(|errors| errors.call_method1(self.class, arguments))
            .and_then(|exception| match self.code {
                Some(code) => exception.setattr("code", code).map(|()| exception),
                None => Ok(exception),
            });
        exception.map_or_else(|failed| failed, PyErr::from_value)
    }
}
