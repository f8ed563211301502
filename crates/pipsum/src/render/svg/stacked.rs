//! The outcomes of one roll over a sweep: a bar for each point, split by their chances.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::Panel;
use super::canvas::{self, GLYPH, MARGIN, WIDTH};
use crate::ask::request::Sweep;
use crate::render::safe::{shortened, xml};
use crate::render::view::sweep::TrendGroup;
use crate::render::view::wording::value_text;

const ROW: f64 = 26.0;
const LABEL_COLUMNS: usize = 36;

pub(super) fn draw(sweep: &Sweep, group: &TrendGroup<'_>) -> Panel {
    let names = group.trends.iter().map(|trend| shortened(&trend.name, 90));
    let (mut svg, mut y) = canvas::legend(names, true);
    let label = |point| shortened(&sweep.describe(point, 0), LABEL_COLUMNS);
    let labels: Vec<_> = (0..group.points()).map(label).collect();
    let longest = labels.iter().map(|label| label.width()).max().unwrap_or(0);
    let left = MARGIN + GLYPH * longest as f64 + 8.0;
    for (point, label) in labels.iter().enumerate() {
        canvas::text(&mut svg, (left - 8.0, y + 16.0), "end", label);
        let mut x = left;
        for (index, trend) in group.trends.iter().enumerate() {
            let chance = trend.at(point);
            let Some(share) = chance.height().filter(|&share| share > 0.0) else { continue };
            let length = share * (WIDTH - MARGIN - left);
            let tip = format!("{label}, {}: {}", trend.name, value_text(&chance, 2));
            _ = writeln!(svg, "<g><title>{}</title>", xml(&tip));
            canvas::block(&mut svg, (x, y), (length, ROW - 3.0), &canvas::fill(index));
            let figure = value_text(&chance, 0);
            if GLYPH * (figure.width() + 1) as f64 <= length {
                canvas::text_on_fill(&mut svg, (x + length / 2.0, y + 16.0), index, &figure);
            }
            svg += "</g>\n";
            x += length;
        }
        y += ROW;
    }
    let swept = sweep.names().collect::<Vec<_>>().join(" and ");
    Panel { title: format!("{} by {swept}", group.subject), height: y + MARGIN, body: svg }
}
