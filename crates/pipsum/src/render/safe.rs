//! Keeps users' text as text: in a terminal, a spreadsheet, a chart and JSON.

use std::fmt::Write;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Characters that steer a terminal, or reorder the text around them.
fn is_steering(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` on one line that is safe to send to a terminal: line ends and tabs become spaces, and
/// other control characters `�`.
///
/// ```
/// assert_eq!(pipsum::printable("red\n\x1b[31m"), "red �[31m");
/// ```
pub fn printable(text: &str) -> String {
    let tame = |c: char| match c {
        _ if !is_steering(c) => c,
        _ if c.is_whitespace() => ' ',
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(tame).collect()
}

/// Printable, and cut to `columns` with an ellipsis.
pub(super) fn shortened(text: &str, columns: usize) -> String {
    let text = printable(text);
    if text.width() <= columns {
        return text;
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
pub(super) fn cell(text: &str) -> String {
    let text = printable(text);
    let starts_formula =
        text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if starts_formula { format!("'{text}") } else { text }
}

pub(super) fn xml(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;").replace('\'', "&#39;")
}

/// A JSON string that holds `text` whole, and can still be shown on a terminal.
pub(super) fn json(text: &str) -> String {
    let mut out = String::new();
    for c in serde_json::Value::from(text).to_string().chars() {
        if is_steering(c) { _ = write!(out, "\\u{:04x}", c as u32) } else { out.push(c) }
    }
    out
}
