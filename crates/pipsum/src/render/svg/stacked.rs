//! The outcomes of one roll over a sweep: a bar for each point, split by their chances.

use super::Panel;
use super::canvas::{self, GLYPH, MARGIN, WIDTH};
use crate::ask::request::Sweep;
use crate::render::safe::shortened;
use crate::render::view::sweep::TrendGroup;
use crate::render::view::wording::value_text;

const ROW: f64 = 26.0;
const LABEL_COLUMNS: usize = 36;

pub(super) fn draw(sweep: &Sweep, group: &TrendGroup<'_>) -> Panel {
    let names = group.trends.iter().map(|trend| shortened(&trend.name, 90));
    let (mut svg, mut y) = canvas::legend(names, Some(1.0), 0.0);
    let label = |point| shortened(&sweep.describe(point, 0), LABEL_COLUMNS);
    let labels: Vec<_> = (0..group.points()).map(label).collect();
    let left = MARGIN + 8.0 + labels.iter().map(|label| canvas::length(label)).fold(0.0, f64::max);
    for (point, label) in labels.iter().enumerate() {
        canvas::text(&mut svg, (left - 8.0, y + 16.0), "end", label);
        let mut x = left;
        for (index, trend) in group.trends.iter().enumerate() {
            let chance = trend.at(point);
            let Some(share) = chance.height().filter(|&share| share > 0.0) else { continue };
            let length = share * (WIDTH - MARGIN - left);
            canvas::tip(&mut svg, &format!("{label}, {}: {}", trend.name, value_text(&chance, 2)));
            canvas::block(&mut svg, (x, y), (length, ROW - 3.0), index, 1.0);
            let figure = value_text(&chance, 0);
            if canvas::length(&figure) + GLYPH <= length {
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
