//! The library's errors, thrown as the JSON of the fields that `js/errors.js` lists.

use std::ops::Range;

use pipsum::{Edit, Error, ErrorKind, MissingOption, Remedy};
use serde_json::{Value, json};
use wasm_bindgen::JsValue;

/// An error, and the fields that say which part of the job is at fault.
pub(crate) struct Failure {
    error: Error,
    fields: Value,
}

impl Failure {
    /// Blames one of the sources, or with no `index` the game: all of its text, unless the error
    /// knows a narrower place. Places are in UTF-16 code units.
    pub(crate) fn within(mut self, index: Option<usize>, text: &str) -> Self {
        let units = |end| text.get(..end).unwrap_or(text).encode_utf16().count();
        let span =
            |bytes: Range<usize>| json!({"start": units(bytes.start), "end": units(bytes.end)});
        let edit = |edit: &Edit| {
            let mut fields = span(edit.span());
            fields["replacement"] = edit.replacement().into();
            fields
        };
        self.fields["span"] = span(self.error.span().unwrap_or(0..text.len()));
        self.fields["edits"] = self.error.edits().iter().map(edit).collect();
        match index {
            Some(index) => self.fields["source"] = index.into(),
            None => self.fields["inGame"] = true.into(),
        }
        self
    }

    pub(crate) fn in_parameter(mut self, name: &str) -> Self {
        self.fields["parameter"] = name.into();
        self
    }

    /// The page has buttons for more time and for sampling, a box for each parameter's values, and
    /// no control for the rest.
    pub(crate) fn on_the_page(mut self) -> Self {
        let is_of_a_box = self.fields.get("parameter").is_some();
        let words = |remedy: &Remedy| {
            Some(match remedy {
                Remedy::FewerRows => "use fewer or smaller dice".into(),
                Remedy::OneChance => {
                    "ask for one chance by ending the roll in a test such as `>= 15`".into()
                }
                Remedy::Choose => {
                    "add a line with a call that starts there, to weigh its options".into()
                }
                Remedy::Value(_) => "type its value in the box below".into(),
                Remedy::Setting if is_of_a_box => {
                    "write a value like `16` or `1d8`, or a sweep like `12..22` or `4,6,8`".into()
                }
                Remedy::Setting | Remedy::Other(_) => remedy.to_string(),
                _ => return None,
            })
        };
        self.fields["help"] = self.error.help_in(words).unwrap_or_default().into();
        self.fields["canBeSampled"] = self.error.remedies().contains(&Remedy::Sample).into();
        self
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let mut fields = json!({
            "isLimit": error.kind() != ErrorKind::Input,
            "code": error.code(),
            "message": error.message(),
            "calls": error.calls().iter().map(|call| call.name()).collect::<Value>(),
        });
        if let Some(help) = error.help() {
            fields["help"] = help.into();
        }
        if let Some(MissingOption::Parameter(name)) = error.missing_option() {
            fields["parameter"] = name.as_str().into();
        }
        Self { error, fields }
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        failure.fields.to_string().into()
    }
}
