//! Dice notation: from the text that players type to the description of a roll.

mod dialect;
mod face_counts;
mod notes;
mod options;
mod parser;
mod reading;
mod source;

pub use dialect::Dialect;
pub use face_counts::parse_face_counts;
pub use options::ParseOptions;

use crate::error::{Error, Result};
use crate::model::{Expr, NodeId};
use source::Source;

const MOST_BYTES: usize = 1 << 20;

/// A formula as it was understood.
#[derive(Debug)]
pub(crate) struct Formula {
    pub(crate) expr: Expr,
    /// The roll in words.
    pub(crate) reading: String,
    pub(crate) notes: Vec<String>,
}

pub(crate) fn read(text: &str, options: &ParseOptions) -> Result<Formula> {
    if text.len() > MOST_BYTES {
        let length = text.len();
        return Err(Error::limit(format!("the formula has {length} bytes; the limit is 1 MiB"))
            .with_help("gather equal dice, as in `1000d6`, or use `repeat`"));
    }
    let mut parsed = parser::parse(text, options.dialect, options)?;
    parsed.expr.assign_ids(&mut NodeId::default());
    let reading = reading::in_words(&parsed.expr);
    if options.dialect.is_none() && parsed.contested {
        parsed.notes.extend(notes::on_dialects(text, options, &parsed.expr, &reading));
    }
    Ok(Formula { expr: parsed.expr, reading, notes: parsed.notes })
}

/// The names of the parameters in a formula, each once, as first written and without the `@`.
///
/// ```
/// assert_eq!(pipsum::parameters_in("d20 + @Hit >= ?{AC|15} + @hit"), ["Hit", "AC"]);
/// ```
pub fn parameters_in(text: &str) -> Vec<String> {
    if text.len() > MOST_BYTES {
        return Vec::new();
    }
    let source = Source::new(text, None);
    let mut seen = std::collections::HashSet::new();
    let names = source.parameters().iter().map(|parameter| parameter.name);
    names.filter(|name| seen.insert(source::name_key(name))).map(String::from).collect()
}
