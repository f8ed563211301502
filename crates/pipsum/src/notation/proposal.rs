//! An edit is proposed only once the edited formula has been read.

use super::dialect::Rulebook;
use super::syntax::Source;
use super::text::excerpt;
use super::{ParseOptions, TokenClass, tokens_in};
use crate::error::{Edit, Error, ErrorKind};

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

/// The misspelt keyword that is the true cause of an error in `text`, which starts at `offset`: one
/// whose mending lets `read` get well past it.
pub(super) fn misspelt_keyword(
    error: &Error,
    text: &str,
    offset: usize,
    options: &ParseOptions,
    read: impl Fn(&str) -> Option<Error>,
) -> Option<Error> {
    let is_open = error.kind() == ErrorKind::Input
        && !error.is_undecoded()
        && error.missing_option().is_none();
    let span = error
        .span()
        .filter(|span| is_open && (offset..=offset + text.len()).contains(&span.start))?;
    // A name that has a spelling of its own to offer keeps it.
    if error.edit().is_some_and(|edit| edit.span == span) {
        return None;
    }
    let mut source = Source::new(text, &mut Rulebook::default());
    source.offset = offset;
    source.misspelt_near(span.start).into_iter().find_map(|(mut guess, to_pass)| {
        let edit = guess.edit()?;
        let edit = Edit { span: edit.span.start - offset..edit.span.end - offset, ..edit.clone() };
        let edited = edit.apply(text)?;
        // In a chat's comment, any word can be read.
        let tokens = tokens_in(&edited, options);
        tokens
            .iter()
            .find(|it| it.class == TokenClass::Keyword && it.span.start == edit.span.start)?;
        if let Some(next) = read(&edited) {
            next.span()
                .filter(|next| next.start > to_pass.max(span.end + edit.replacement.len()))?;
            guess.take_edits();
        }
        Some(guess.in_reading())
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
