//! A sweep as one compact table: a row per point, a column per roll.

use std::io;

use super::table::MOST_LINES;
use super::{BOLD, DIM, LABEL_COLUMNS, Page, grid, paint};
use crate::context::Reservation;
use crate::render::cost;
use crate::render::safe::{printable, shortened};
use crate::render::view::grid::FigureGrid;
use crate::render::view::record::FieldValue;
use crate::render::view::sweep::{self, OutcomeTrends, Trend, highest};
use crate::render::view::wording;

/// A roll with a longer name heads its column with a number.
const NAME_COLUMNS: usize = 20;
const BEST: &str = " *";

/// More grids than this are harder to read than one list.
const MOST_GRIDS: usize = 8;

/// The bytes of one figure in a grid, with its text both ways round.
const CELL_BYTES: u64 = 400;

impl Page<'_> {
    pub(super) fn sweep(&mut self) -> io::Result<()> {
        let trends = sweep::trends(self.report);
        if !trends.is_empty() {
            self.trends(&trends)?;
        }
        for (index, named) in sweep::outcome_trends(self.report, MOST_LINES).iter().enumerate() {
            if index > 0 || !trends.is_empty() {
                self.line("")?;
            }
            self.outcome_sweep(named)?;
        }
        Ok(())
    }

    /// A grid for each trend; `false` if the sweep does not take that form.
    fn sweep_grids(&mut self, trends: &[Trend<'_>]) -> io::Result<bool> {
        for trend in trends {
            let _memory = self.reserve_cells(1)?;
            let Some(figures) = FigureGrid::of_sweep(self.report, trend) else { return Ok(false) };
            if trends.len() > 1 || trend.findings[0].outcomes().is_some() {
                self.line(&paint(self.layout, BOLD, &shortened(&trend.name, LABEL_COLUMNS)))?;
            }
            self.figure_grid(figures)?;
        }
        Ok(true)
    }

    fn reserve_cells(&self, trends: usize) -> io::Result<Reservation> {
        let cells = if self.report.is_of_a_game { self.report.sweep.points() * trends } else { 0 };
        self.ctx.reserve(CELL_BYTES * cells as u64).map_err(io::Error::other)
    }

    fn outcome_sweep(&mut self, named: &OutcomeTrends<'_>) -> io::Result<()> {
        self.heading(&named.findings[0])?;
        self.line("")?;
        if named.trends.len() > MOST_GRIDS || !self.sweep_grids(&named.trends)? {
            let _memory = self.reserve_cells(named.trends.len())?;
            self.figure_grid(FigureGrid::of_trends(self.report, &named.trends))?;
        }
        let but = match named.left_out {
            0 => String::new(),
            count => format!(" but the {count} least likely"),
        };
        let accuracy = wording::joint_accuracy(named.findings);
        self.remark(&format!("chance of each outcome{but} ({accuracy})"))
    }

    fn trends(&mut self, trends: &[Trend<'_>]) -> io::Result<()> {
        let report = self.report;
        let (points, subject) = (report.sweep.points(), wording::subject(report));
        let is_long = |trend: &Trend<'_>| shortened(&trend.name, NAME_COLUMNS).ends_with('…');
        let is_grid = report.is_of_a_game && report.sweep.names().len() == 2;
        let is_numbered = trends.len() > 1 && trends.iter().any(is_long) && !is_grid;
        let firsts = report.findings.iter().step_by(points).filter(|it| it.outcomes().is_none());
        for (index, finding) in firsts.enumerate() {
            if is_numbered {
                let field = finding.field.as_ref().map(|field| format!(": the field {field}"));
                let number = format!("roll {}{}", index + 1, field.unwrap_or_default());
                self.line(&paint(self.layout, DIM, &printable(&number)))?;
            }
            self.heading(finding)?;
        }
        self.line("")?;
        let accuracy = wording::joint_accuracy(trends.iter().flat_map(|trend| trend.findings));
        if self.sweep_grids(trends)? {
            return self.remark(&format!("{subject} ({accuracy})"));
        }
        let title = |(index, trend): (usize, &Trend<'_>)| match trends.len() {
            1 => format!("{subject}  "),
            _ if is_numbered => format!("roll {}  ", index + 1),
            _ => printable(&trend.name) + "  ",
        };
        let titles = trends.iter().enumerate().map(title);
        let header: Vec<_> = report.sweep.names().map(printable).chain(titles).collect();
        let best =
            highest(trends.iter().flat_map(|trend| (0..points).map(|point| trend.at(point))));
        // Rows are made twice, once to measure them, so that none need be kept.
        let mut widths = vec![0; header.len()];
        grid::widen(&mut widths, &header);
        for point in 0..points {
            grid::widen(&mut widths, &self.sweep_row(trends, point, best.as_ref())?);
        }
        self.aligned(&header, &widths, |_| true)?;
        for point in 0..points {
            let row = self.sweep_row(trends, point, best.as_ref())?;
            self.aligned(&row, &widths, |cell| cell.ends_with(BEST))?;
        }
        self.line("")?;
        let marks = match (best, trends.len()) {
            (None, _) => "",
            (_, 1) => "; * marks the highest",
            _ => "; * marks the highest in each row",
        };
        self.remark(&format!("{subject}{marks} ({accuracy})"))
    }

    fn sweep_row(
        &self,
        trends: &[Trend<'_>],
        point: usize,
        best_of_all: Option<&FieldValue<'_>>,
    ) -> io::Result<Vec<String>> {
        cost::tick(self.ctx, 1000 * trends.len() as u64)?;
        let figures: Vec<_> = trends.iter().map(|trend| trend.at(point)).collect();
        let best =
            if trends.len() == 1 { best_of_all.cloned() } else { highest(figures.iter().cloned()) };
        let cell = |figure: &FieldValue<'_>| {
            let is_best = figure.height().is_some()
                && best.as_ref().is_some_and(|best| !figure.is_below(best));
            self.figure(figure) + if is_best { BEST } else { "  " }
        };
        let values = self.report.sweep.at(point).map(|(_, value)| printable(&value.to_string()));
        Ok(values.chain(figures.iter().map(cell)).collect())
    }

    fn aligned(
        &mut self,
        row: &[String],
        widths: &[usize],
        is_bold: fn(&str) -> bool,
    ) -> io::Result<()> {
        let cell = |(cell, &width): (&String, &usize)| match grid::flush_right(cell, width) {
            text if is_bold(cell) => paint(self.layout, BOLD, &text),
            text => text,
        };
        self.line(&row.iter().zip(widths).map(cell).collect::<Vec<_>>().join("  "))
    }
}
