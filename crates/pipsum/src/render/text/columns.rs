//! Alignment and wrapping, by the columns that characters take on a terminal.

use unicode_width::UnicodeWidthStr;

pub(super) fn flush_right(text: &str, columns: usize) -> String {
    " ".repeat(columns.saturating_sub(text.width())) + text
}

pub(super) fn flush_left(text: &str, columns: usize) -> String {
    text.to_owned() + &" ".repeat(columns.saturating_sub(text.width()))
}

/// Rows of cells as lines of equal width. They are made twice, once to measure them, so that none
/// need be kept.
pub(super) fn aligned(
    rows: impl Iterator<Item = Vec<String>> + Clone,
    flush: fn(&str, usize) -> String,
) -> impl Iterator<Item = String> {
    let mut widths = Vec::new();
    for row in rows.clone() {
        widths.resize(row.len(), 0);
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width));
    }
    rows.map(move |row| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| flush(cell, width));
        cells.collect::<Vec<_>>().join("  ")
    })
}

/// Breaks a paragraph at spaces.
pub(super) fn wrap(text: &str, columns: usize) -> Vec<String> {
    flow(text.split_inclusive(' '), columns)
}

/// The lines of the titles of some columns, which all end on the last.
pub(super) fn title_lines(titles: &[Vec<String>]) -> impl Iterator<Item = Vec<&str>> {
    let height = titles.iter().map(Vec::len).max().unwrap_or(0);
    (0..height).map(move |line| {
        let own = titles.iter().map(|title| title.get((line + title.len()).checked_sub(height)?));
        own.map(|text| text.map_or("", |text| text.trim())).collect()
    })
}

/// Sets unbreakable words in lines, indenting all but the first. There is at least one line.
pub(super) fn flow<'a>(words: impl Iterator<Item = &'a str>, columns: usize) -> Vec<String> {
    let (mut lines, mut line, mut used) = (Vec::new(), String::new(), 0);
    for word in words {
        if used > 2 && used + word.trim_end().width() > columns {
            lines.push(std::mem::replace(&mut line, "  ".into()).trim_end().to_owned());
            used = 2;
        }
        line += word;
        used += word.width();
    }
    lines.push(line);
    lines
}

/// A bar of `share` of `columns`, in eighths of a column.
pub(super) fn bar(share: f64, columns: usize) -> String {
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (share.clamp(0.0, 1.0) * columns as f64 * 8.0).round() as usize;
    "█".repeat(eighths / 8) + PARTS[eighths % 8]
}
