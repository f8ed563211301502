//! A sweep as compact tables: a row per point and a column per trend, or for two parameters a grid
//! for each trend.

use std::io;

use super::bars::{COLOURS, bar_length};
use super::{LABEL_COLUMNS, MOST_LINES, Page, columns, paint};
use crate::ask::request::{FieldValue, Finding, Report};
use crate::render::safe::{printable, shortened};
use crate::render::view::cells::SweepCells;
use crate::render::view::grid::GridSide;
use crate::render::view::sweep::{self, Trend, TrendGroup};
use crate::render::view::wording;
use crate::render::{Layout, cost};

/// The parts of a stacked bar, which differ without colour too.
const SHADES: [&str; COLOURS.len()] = ["█", "▓", "▒", "░", "▚", "·"];

/// More grids than this are harder to read than one list.
const MOST_GRIDS: usize = 8;

/// The bytes of a point's label and of the highest figure there, apart from any long digits.
const POINT_BYTES: u64 = 300;

/// The names of the trends. Those too long to give whole lose first what they all start with.
fn titles(trends: &[Trend<'_>]) -> Vec<String> {
    let first = &trends[0].name;
    let is_shared = |&end: &usize| trends.iter().all(|it| it.name.starts_with(&first[..end]));
    let word_ends = first.match_indices(' ').map(|found| found.0 + 1);
    let shared = word_ends.take_while(is_shared).last().unwrap_or(0);
    let title = |trend: &Trend<'_>| match trend.name.chars().count() {
        ..=LABEL_COLUMNS => printable(&trend.name),
        _ if shared == 0 || trends.len() == 1 => shortened(&trend.name, LABEL_COLUMNS),
        _ => shortened(&format!("…{}", &trend.name[shared..]), LABEL_COLUMNS),
    };
    trends.iter().map(title).collect()
}

/// The text of a figure, after its fraction if that was asked for.
pub(super) fn after_fraction(report: &Report, figure: &FieldValue, text: String) -> String {
    match figure.fraction().filter(|_| report.fractions) {
        Some(fraction) => format!("({fraction}) {text}"),
        None => text,
    }
}

/// The chances at a point end to end, with certainty at `length`.
fn stacked_bar(trends: &[Trend<'_>], point: usize, length: usize, layout: &Layout) -> String {
    let (mut bar, mut sum, mut drawn) = (String::new(), 0.0, 0);
    for (index, trend) in trends.iter().enumerate() {
        sum += trend.at(point).height().unwrap_or(0.0);
        let end = (sum * length as f64).round() as usize;
        bar += &paint(layout, COLOURS[index], &SHADES[index].repeat(end - drawn));
        drawn = end;
    }
    bar
}

impl Page<'_> {
    pub(super) fn sweep(&mut self) -> io::Result<()> {
        let bytes = POINT_BYTES * self.report.sweep.points() as u64;
        let _memory = self.ctx.reserve(bytes).map_err(io::Error::other)?;
        for (index, group) in sweep::groups(self.report, MOST_LINES).iter().enumerate() {
            if index > 0 {
                self.line("")?;
            }
            self.trends(group)?;
        }
        Ok(())
    }

    fn trends(&mut self, group: &TrendGroup<'_>) -> io::Result<()> {
        let TrendGroup { subject, rolls, trends, is_named, order, .. } = group;
        let (report, layout) = (self.report, self.layout);
        let is_alone = trends.len() == 1 && !is_named;
        let titles = if is_alone { vec![subject.clone()] } else { titles(trends) };
        let is_titled = |finding: &Finding| titles.iter().find(|it| it.contains(&*finding.name));
        let title = |it: &Finding| is_titled(it).filter(|_| !is_named && !is_alone).cloned();
        self.headings(rolls.iter().map(|own| &own[0]), |it| title(it).unwrap_or_default())?;

        cost::tick(self.ctx, (400 * trends.len() * group.points()) as u64)?;
        let cells = SweepCells::new(group, &report.sweep, layout.digits);
        let cell = |trend: &Trend<'_>, point: usize| {
            let figure = trend.at(point);
            (after_fraction(report, &figure, cells.text(&figure)), cells.is_marked(trend, point))
        };
        let sides = GridSide::of_sweep(&report.sweep).filter(|_| trends.len() <= MOST_GRIDS);
        if let Some([down, across]) = &sides {
            for (trend, title) in trends.iter().zip(&titles) {
                if !is_alone {
                    self.bold(title)?;
                }
                let width = across.labels.len();
                self.grid([down, across], &|row, column| cell(trend, row * width + column), None)?;
            }
        } else {
            let sides = [&self.points(), &GridSide { name: String::new(), labels: titles.clone() }];
            let bar = |point, room| stacked_bar(trends, point, bar_length(room), layout);
            let is_stacked = group.are_shares() && (2..=SHADES.len()).contains(&trends.len());
            let cells = |point, trend: usize| cell(&trends[trend], point);
            if self.grid(sides, &cells, is_stacked.then_some(&bar))? {
                self.key(&titles)?;
            }
        }
        order.iter().try_for_each(|order| self.remark(order))?;
        let marks = cells.marked.as_ref().map(|it| format!("; * marks {it}")).unwrap_or_default();
        let accuracy = wording::joint_accuracy(rolls.iter().copied().flatten());
        self.remark(&format!("{subject}{marks} ({accuracy})"))
    }

    /// Which shade of a stacked bar is which outcome.
    fn key(&mut self, titles: &[String]) -> io::Result<()> {
        let entry =
            |(at, title)| format!("{} {title}  ", paint(self.layout, COLOURS[at], SHADES[at]));
        let entries: String = titles.iter().enumerate().map(entry).collect();
        self.line(&entries)
    }

    /// The values at each point, in a column for each parameter.
    pub(super) fn points(&self) -> GridSide {
        let sweep = &self.report.sweep;
        let values = |point| sweep.at(point).map(|it| printable(&it.1.to_string())).collect();
        let names = std::iter::once(sweep.names().map(printable).collect());
        let mut lines =
            columns::aligned(names.chain((0..sweep.points()).map(values)), columns::flush_right);
        GridSide { name: lines.next().unwrap_or_default(), labels: lines.collect() }
    }
}
