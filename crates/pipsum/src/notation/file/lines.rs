//! Splits a file into items, by its lines alone.

use crate::error::Span;
use crate::notation::text::{fold, straightened};

/// Some lines of a file.
pub(super) enum Lines {
    /// What follows the word `set`, and the whole line.
    Set(Span, Span),
    /// Defs, a roll or both, and the label before them.
    Formula(Span, Option<Label>),
}

pub(super) struct Label {
    pub(super) text: String,
    /// With its quotes.
    pub(super) span: Span,
}

pub(super) fn split(text: &str) -> Vec<Lines> {
    let lines = filled_lines(text);
    // A file inside a program's source may be indented as a whole.
    let margin = lines.iter().map(|(indent, _)| *indent).min().unwrap_or_default();
    let (mut items, mut runs_on) = (Vec::new(), false);
    for (indent, span) in lines {
        let line = &text[span.clone()];
        let goes_on =
            indent > margin || line.starts_with(|first| matches!(fold(first), ')' | '}' | ']'));
        if let Some(Lines::Formula(above, _)) = items.last_mut().filter(|_| runs_on && goes_on) {
            *above = if above.start == above.end { span } else { above.start..span.end };
            continue;
        }
        let from = |rest: &str| span.end - rest.len()..span.end;
        let labelled = after_label(line, span.start);
        runs_on = labelled.is_some() || after_word(line, "def").is_some();
        items.push(match (labelled, after_word(line, "set")) {
            (Some((label, rest)), _) => {
                Lines::Formula(from(if is_empty(rest) { "" } else { rest }), Some(label))
            }
            (_, Some(rest)) => Lines::Set(from(rest), span.clone()),
            _ => Lines::Formula(span, None),
        });
    }
    items
}

/// The indent and the trimmed place of each line that is neither blank nor a comment.
fn filled_lines(text: &str) -> Vec<(usize, Span)> {
    let mut start = 0;
    let lines = text.split(['\n', '\r']).filter_map(|line| {
        let (rest, end) = (line.trim_start_matches(is_blank), start + line.len());
        start = end + 1;
        let indent =
            line[..line.len() - rest.len()].chars().filter(|blank| blank.is_whitespace()).count();
        let first = end - rest.len();
        (!is_empty(rest)).then(|| (indent, first..first + rest.trim_end_matches(is_blank).len()))
    });
    lines.collect()
}

fn is_blank(character: char) -> bool {
    fold(character) == ' '
}

fn is_empty(trimmed: &str) -> bool {
    trimmed.chars().next().is_none_or(|first| fold(first) == '#')
}

/// The rest of a line that starts with `word` and a name.
fn after_word<'t>(line: &'t str, word: &str) -> Option<&'t str> {
    let (first, rest) = line.split_once(is_blank)?;
    let rest = rest.trim_start_matches(is_blank);
    let has_name =
        rest.starts_with(|first: char| first.is_alphabetic() || matches!(first, '_' | '@'));
    (has_name && first.chars().map(|letter| fold(letter).to_ascii_lowercase()).eq(word.chars()))
        .then_some(rest)
}

/// The label of a line that starts at `start`, and the rest after its colon.
fn after_label(line: &str, start: usize) -> Option<(Label, &str)> {
    let is_quote = |character| fold(character) == '"';
    let (label, rest) = line.strip_prefix(is_quote)?.split_once(is_quote)?;
    let span = start..start + line.len() - rest.len();
    let rest = rest.trim_start_matches(is_blank).strip_prefix(|colon| fold(colon) == ':')?;
    let text = (!label.trim().is_empty()).then(|| label.chars().map(straightened).collect())?;
    Some((Label { text, span }, rest.trim_start_matches(is_blank)))
}

/// The name and the values of a `set` line, without its comment.
pub(super) fn name_and_values(rest: &str) -> Option<(&str, &str)> {
    let mut quoted = false;
    let mut before_comment = rest.split(|character| {
        quoted ^= fold(character) == '"';
        fold(character) == '#' && !quoted
    });
    let (name, values) = before_comment.next()?.split_once(|sign| fold(sign) == '=')?;
    let (name, values) =
        (name.trim_matches(is_blank).trim_start_matches('@'), values.trim_matches(is_blank));
    (!name.is_empty() && !values.is_empty()).then_some((name, values))
}
