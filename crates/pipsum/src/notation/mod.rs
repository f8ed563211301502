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
use crate::roll::Roll;
use source::Source;

const MOST_BYTES: usize = 1 << 20;

impl Roll {
    /// Reads a roll such as `4d6kh3+2`, in no particular dialect.
    ///
    /// # Errors
    ///
    /// Fails, with the place and a spelling that would work, if any part of the text cannot be
    /// read or can never be rolled, or if it is longer than 1 MiB or nested over 256 deep.
    ///
    /// ```
    /// let roll = pipsum::Roll::parse("/r 4d6kh3 + 2")?;
    /// assert_eq!(roll.reading(), "roll 4d6, keep the highest 3, then add 2");
    /// # Ok::<(), pipsum::Error>(())
    /// ```
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_with(text, &ParseOptions::new())
    }

    /// Reads a roll in a given dialect, or with values for its parameters.
    ///
    /// # Errors
    ///
    /// As [`parse`](Self::parse), and if a parameter has neither a value nor a default.
    pub fn parse_with(text: &str, options: &ParseOptions) -> Result<Self> {
        if text.len() > MOST_BYTES {
            let length = text.len();
            return Err(Error::limit(format!(
                "the formula has {length} bytes; the limit is 1 MiB"
            ))
            .with_help("gather equal dice, as in `1000d6`, or use `repeat`"));
        }
        let mut parsed = parser::parse(text, options.dialect, options)?;
        let reading = reading::in_words(&parsed.expr);
        if options.dialect.is_none() && parsed.contested {
            parsed.notes.extend(notes::on_dialects(text, options, &parsed.expr, &reading));
        }
        Ok(Self::new(parsed.expr, reading, parsed.notes))
    }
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
