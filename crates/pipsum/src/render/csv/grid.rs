//! A sweep as the grid that text shows, for a spreadsheet to chart.

use std::io::{self, Write};

use super::{Sheet, column, text_cell, value_cell};
use crate::ask::request::{FieldValue, Finding};
use crate::context::Context;
use crate::render::cost;
use crate::render::view::sweep::{self, Trend, TrendGroup};

const OWN_COLUMNS: [&str; 3] = ["label", "error_bound", "exact"];

/// An outcome goes by its roll too.
fn name(group: &TrendGroup<'_>, trend: &Trend<'_>) -> String {
    match group.is_named {
        true => format!("{}: {}", group.rolls[0][0].name, trend.name),
        false => trend.name.clone(),
    }
}

impl Sheet<'_> {
    /// One parameter runs down, with a column for each roll. Of more, the last runs across, and
    /// each roll has its own rows.
    pub(super) fn write_grid(&self, out: &mut dyn Write, ctx: &Context) -> io::Result<()> {
        let (sweep, groups) = (&self.report.sweep, sweep::groups(self.report, usize::MAX));
        let trends = groups.iter().flat_map(|it| it.trends.iter().map(move |trend| (it, trend)));
        let trends: Vec<_> = trends.map(|(group, trend)| (name(group, trend), trend)).collect();
        let names = sweep.names().map(|name| column(name, &OWN_COLUMNS, "_parameter"));
        let mut header: Vec<_> = names.collect();
        let values = |point| sweep.at(point).map(|(_, value)| value_cell(value));
        let Some(width) = sweep.last_len() else {
            header.extend(trends.iter().map(|(name, _)| column(name, &OWN_COLUMNS, "_roll")));
            self.header(out, header)?;
            return (0..sweep.points()).try_for_each(|point| {
                let cells: Vec<_> = trends.iter().map(|(_, trend)| (*trend, point)).collect();
                self.row(out, values(point).collect(), &cells, ctx)
            });
        };
        header.pop();
        let leading = header.len();
        header.insert(0, "label".into());
        header.extend((0..width).map(|point| text_cell(&sweep.describe(point, leading))));
        self.header(out, header)?;
        for (name, trend) in &trends {
            for first in (0..sweep.points()).step_by(width) {
                let start = [text_cell(name)].into_iter().chain(values(first).take(leading));
                let cells: Vec<_> = (first..first + width).map(|point| (*trend, point)).collect();
                self.row(out, start.collect(), &cells, ctx)?;
            }
        }
        Ok(())
    }

    fn header(&self, out: &mut dyn Write, names: Vec<String>) -> io::Result<()> {
        let bound = if self.has_bounds { ",error_bound" } else { "" };
        writeln!(out, "{}{bound},exact", names.join(","))
    }

    /// It ends with the accuracy of its least accurate cell.
    fn row(
        &self,
        out: &mut dyn Write,
        mut line: Vec<String>,
        cells: &[(&Trend<'_>, usize)],
        ctx: &Context,
    ) -> io::Result<()> {
        cost::tick(ctx, 500 * cells.len() as u64)?;
        let spelled = |figure: FieldValue| match figure.fraction() {
            Some(fraction) if self.report.fractions => fraction.to_string(),
            _ => self.spelled(&figure),
        };
        line.extend(cells.iter().map(|(trend, point)| spelled(trend.at(*point))));
        let findings = || cells.iter().map(|(trend, point)| &trend.findings[*point]);
        let bound = findings().filter_map(Finding::error_bound).max();
        line.extend(self.has_bounds.then(|| bound.map(|it| it.to_string()).unwrap_or_default()));
        writeln!(out, "{},{}", line.join(","), findings().all(Finding::is_exact))
    }
}
