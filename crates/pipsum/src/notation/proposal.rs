//! An edit is proposed only once the edited formula has been read.

use super::dialect::Rulebook;
use super::syntax::Source;
use super::text::excerpt;
use crate::error::{Edit, Error};

/// The characters of the formula that are shown on each side of an edit.
const NEARBY: usize = 24;

/// What came of trying an edit.
pub(super) enum Trial {
    Unreadable,
    /// With the words for it in the help, if it has any.
    Readable(Option<String>),
}

/// Withdraws the edits that fail their trial. If all pass, they become the help; one left out
/// would hide a meaning.
pub(super) fn checked(mut error: Error, mut trial: impl FnMut(&Edit) -> Trial) -> Error {
    let (mut edits, mut helps) = (error.take_edits(), Vec::new());
    let proposed = edits.len();
    edits.retain(|edit| match trial(edit) {
        Trial::Unreadable => false,
        Trial::Readable(help) => {
            helps.extend(help);
            true
        }
    });
    let error = error.with_edits(edits);
    if proposed > 0 && helps.len() == proposed { error.with_help(helps.join("; ")) } else { error }
}

/// Tries an edit on `text`, which starts at `offset`; `None` if it lies elsewhere.
pub(super) fn tried(
    edit: &Edit,
    text: &str,
    offset: usize,
    readable: impl FnOnce(&str) -> bool,
) -> Option<Trial> {
    let span = edit.span.start.checked_sub(offset)?..edit.span.end - offset;
    let edit = Edit { span, ..edit.clone() };
    Some(match readable(&edit.apply(text)?) {
        true => {
            Trial::Readable(edit.lead.map(|lead| format!("{lead} `{}`", in_place(&edit, text))))
        }
        false => Trial::Unreadable,
    })
}

/// The edited formula, without its command and what is far from the edit.
fn in_place(Edit { span, replacement, .. }: &Edit, text: &str) -> String {
    let source = Source::new(text, &mut Rulebook::default());
    let whole = source.span(0..source.bytes.len());
    let before = text.get(whole.start..span.start).unwrap_or_default();
    let after = text.get(span.end..whole.end).unwrap_or_default();
    let before = match before.char_indices().nth_back(NEARBY) {
        Some((at, cut)) => format!("…{}", &before[at + cut.len_utf8()..]),
        None => before.into(),
    };
    let after = match after.char_indices().nth(NEARBY) {
        Some((at, _)) => format!("{}…", &after[..at]),
        None => after.into(),
    };
    [&before, replacement, &after].map(|part| excerpt(part)).concat()
}
