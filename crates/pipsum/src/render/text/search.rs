//! The best combinations of a `find` as one table, with the other lines' figures beside them.

use std::io;

use super::sweep::after_fraction;
use super::{LABEL_COLUMNS, MOST_LINES, Page, has_more_to_say};
use crate::ask::request::{FieldValue, Searched};
use crate::render::safe::shortened;
use crate::render::view::cells::MeanFormat;
use crate::render::view::grid::GridSide;
use crate::render::view::sweep::{self, Trend, TrendGroup};
use crate::render::view::wording;

impl Page<'_> {
    pub(super) fn search(&mut self, searched: &Searched) -> io::Result<()> {
        let (findings, points) = (&self.report.findings, self.report.sweep.points());
        let firsts = findings.iter().step_by(points);
        self.bold(&shortened(&findings[0].name, LABEL_COLUMNS))?;
        for first in firsts.filter(|first| has_more_to_say(first)) {
            self.heading(first)?;
        }
        self.line("")?;
        let groups = sweep::groups(self.report, MOST_LINES);
        let several_named = groups.iter().filter(|group| group.is_named).count() > 1;
        let title = |group: &TrendGroup, trend: &Trend| match &trend.findings[0] {
            first if std::ptr::eq(first, &findings[0]) => "value".into(),
            first if group.is_named && several_named => format!("{}: {}", first.name, trend.name),
            first if group.is_named || first.is_figure() || first.is_yes_or_no => {
                trend.name.clone()
            }
            _ => format!("{} of {}", group.subject, trend.name),
        };
        let titled = groups.iter().flat_map(|group| group.trends.iter().map(move |it| (group, it)));
        let mut columns: Vec<_> =
            titled.map(|(group, trend)| (title(group, trend), trend)).collect();
        columns.sort_by_key(|(_, trend)| trend.findings.as_ptr());
        let labels = columns.iter().map(|column| column.0.clone()).collect();
        let sides = [&self.points(), &GridSide { name: String::new(), labels }];
        let (report, digits, places) = (self.report, self.layout.digits, self.places());
        let format = |trend: &Trend| {
            digits.map_or_else(|| MeanFormat::of([trend.findings]), MeanFormat::Places)
        };
        let formats: Vec<_> = columns.iter().map(|column| format(column.1)).collect();
        let cell = |point, column: usize| {
            let figure = columns[column].1.at(point);
            let text = match &figure {
                FieldValue::Figure(mean) => formats[column].text(mean),
                other => wording::value_text(other, places),
            };
            (after_fraction(report, &figure, text), false)
        };
        self.grid(sides, &cell, None)?;
        let (tried, accuracy) = (searched.tried, wording::joint_accuracy(findings));
        let plural = if tried == 1 { "" } else { "s" };
        self.remark(&format!("the best {points} of {tried} combination{plural} ({accuracy})"))
    }
}
