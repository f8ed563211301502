//! Notes on the dialects that would give the same text another meaning.

use super::{Dialect, ParseOptions, parser, reading};
use crate::model::Expr;

/// One note for each other meaning that a dialect which accepts `text` gives it.
pub(super) fn on_dialects(
    text: &str,
    options: &ParseOptions,
    ours: &Expr,
    our_reading: &str,
) -> Vec<String> {
    let mut meanings: Vec<(String, Vec<&str>)> = Vec::new();
    for &dialect in Dialect::ALL {
        let Ok(theirs) = parser::parse(text, Some(dialect), options) else { continue };
        if !theirs.native || theirs.expr == *ours {
            continue;
        }
        let reading = reading::in_words(&theirs.expr);
        match meanings.iter_mut().find(|(known, _)| *known == reading) {
            Some((_, titles)) => titles.push(dialect.title()),
            None => meanings.push((reading, vec![dialect.title()])),
        }
    }
    let note = |(reading, titles): (String, Vec<&str>)| {
        let titles = titles.join(" and ");
        // The readings of a long formula can be cut short before they part.
        if reading == our_reading {
            format!("{titles} would read this differently")
        } else {
            format!("{titles} would read this as: {reading}")
        }
    };
    meanings.into_iter().map(note).collect()
}
