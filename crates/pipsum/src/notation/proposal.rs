//! An edit is proposed only once the edited formula has been read.

use super::dialect::Rulebook;
use super::syntax::Source;
use super::text::excerpt;
use crate::error::{Edit, Error};

/// The characters of the formula that are shown on each side of an edit.
const NEARBY: usize = 24;

/// Shows the error's edit in its help, or withdraws it if the result is not `readable`. The edit
/// must lie in `text`, which starts at `offset`.
pub(super) fn checked(
    error: Error,
    text: &str,
    offset: usize,
    readable: impl FnOnce(&str) -> bool,
) -> Error {
    let Some(edit) = error.edit() else { return error };
    let edit = Edit { span: edit.span.start - offset..edit.span.end - offset, ..edit.clone() };
    if !edit.apply(text).is_some_and(|edited| readable(&edited)) {
        return error.with_edit(None);
    }
    match edit.lead.map(|lead| format!("{lead} `{}`", in_place(&edit, text))) {
        Some(help) => error.with_help(help),
        None => error,
    }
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
