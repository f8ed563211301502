//! Splits a file into items, by its lines alone.

use super::clauses::may_be_clause;
use crate::error::{Span, is_undecoded};
use crate::notation::Dialect;
use crate::notation::setting::{name_in, outermost};
use crate::notation::text::{fold, name_key, straightened};

/// A line that starts with one of these and a blank goes on with the item above it.
const OPERATORS: &str = "+ - * / // % ^ ** < > <= >= == != <> = ≥ ≤ ≠ and or then else";

/// Some lines of a file.
pub(super) enum Lines {
    /// What follows the word `set`, and the whole line.
    Set(Span, Span),
    /// The name after the word `dialect`, and the whole line.
    Dialect(Span, Span),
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
        let is_inside =
            indent > margin || line.starts_with(|first| matches!(fold(first), ')' | '}' | ']'));
        let first_word = name_key(line.split(is_blank).next().unwrap_or_default());
        let is_joined = is_operator(&first_word);
        let from = |rest: &str| span.end - rest.len()..span.end;
        match items.last_mut() {
            Some(Lines::Formula(above, _)) if is_joined || runs_on && is_inside => {
                *above = if above.start == above.end { span } else { above.start..span.end };
            }
            Some(Lines::Set(rest, whole)) if is_joined => {
                (rest.end, whole.end) = (span.end, span.end)
            }
            _ => {
                let labelled = after_label(line, span.start);
                runs_on =
                    labelled.is_some() || after_word(line, "def").is_some() || may_be_clause(line);
                // A label that is not UTF-8 stays in its roll, as that roll's fault.
                let labelled = labelled.filter(|(label, _)| !label.text.contains(is_undecoded));
                items.push(if let Some((label, rest)) = labelled {
                    Lines::Formula(from(if is_empty(rest) { "" } else { rest }), Some(label))
                } else if let Some(rest) = after_word(line, "set") {
                    Lines::Set(from(rest), span)
                } else if let Some(name) = dialect_in(line) {
                    Lines::Dialect(span.start + name.start..span.start + name.end, span)
                } else {
                    Lines::Formula(span, None)
                });
            }
        }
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

pub(super) fn is_operator(word: &str) -> bool {
    OPERATORS.split(' ').any(|operator| operator == word)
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

/// The place of the name, in a line of `dialect` and one word. Any other may use a def of that name.
fn dialect_in(line: &str) -> Option<Span> {
    let line = line.split(|mark| fold(mark) == '#').next()?;
    let is_gap = |character| matches!(fold(character), ' ' | ':' | '=' | '"');
    let (first, rest) = line.split_once(is_gap)?;
    let name = rest.trim_matches(is_gap);
    let start = line.len() - rest.trim_start_matches(is_gap).len();
    let is_word =
        name.starts_with(char::is_alphabetic) && !name.contains(|c| is_blank(c) || is_undecoded(c));
    let may_compare = line.contains('=') && name.parse::<Dialect>().is_err();
    (is_word && !may_compare && name_key(first) == "dialect").then_some(start..start + name.len())
}

/// A `set` item with blanks for its comments and line ends, so that its places stay as they were.
pub(super) fn uncommented(item: &str) -> String {
    let (name, rest) = item.split_at(if item.starts_with("@{") { name_in(item).1 } else { 0 });
    let lines = rest.split(['\n', '\r']).map(|line| {
        let end = outermost(line).find(|&(_, plain)| plain == '#').map_or(line.len(), |(at, _)| at);
        let kept = line[..end].trim_end_matches(is_blank);
        kept.to_owned() + &" ".repeat(line.len() - kept.len())
    });
    name.to_owned() + &lines.collect::<Vec<_>>().join(" ")
}
