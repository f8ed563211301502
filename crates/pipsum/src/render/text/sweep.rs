//! A sweep as one compact table: a row per point, a column per roll.

use std::io;

use super::{BOLD, DIM, Page, datum_text, grid, paint};
use crate::render::cost;
use crate::render::safe::{printable, shortened};
use crate::render::view::record::Datum;
use crate::render::view::sweep::{self, Trend, highest};
use crate::render::view::wording;

/// A roll with a longer name heads its column with a number.
const NAME_COLUMNS: usize = 20;
const BEST: &str = " *";

impl Page<'_> {
    pub(super) fn sweep(&mut self) -> io::Result<()> {
        let (report, trends) = (self.report, sweep::trends(self.report));
        let (points, subject) = (report.sweep.points(), wording::subject(report));
        let is_numbered = trends.len() > 1
            && trends.iter().any(|trend| shortened(trend.name, NAME_COLUMNS).ends_with('…'));
        for (index, finding) in report.findings.iter().step_by(points).enumerate() {
            if is_numbered {
                self.line(&paint(self.layout, DIM, &format!("roll {}", index + 1)))?;
            }
            self.heading(finding)?;
        }
        self.line("")?;
        let title = |(index, trend): (usize, &Trend<'_>)| match trends.len() {
            1 => format!("{subject}  "),
            _ if is_numbered => format!("roll {}  ", index + 1),
            _ => printable(trend.name) + "  ",
        };
        let titles = trends.iter().enumerate().map(title);
        let header: Vec<_> = report.sweep.names().map(printable).chain(titles).collect();
        let best =
            highest(trends.iter().flat_map(|trend| (0..points).map(|point| trend.at(point))));
        // Rows are made twice, once to measure them, so that none need be kept.
        let mut widths = vec![0; header.len()];
        grid::widen(&mut widths, &header);
        for point in 0..points {
            grid::widen(&mut widths, &self.sweep_row(&trends, point, best.as_ref())?);
        }
        self.aligned(&header, &widths, |_| true)?;
        for point in 0..points {
            let row = self.sweep_row(&trends, point, best.as_ref())?;
            self.aligned(&row, &widths, |cell| cell.ends_with(BEST))?;
        }
        self.line("")?;
        let marks = match (best, trends.len()) {
            (None, _) => "",
            (_, 1) => "; * marks the highest",
            _ => "; * marks the highest in each row",
        };
        self.remark(&format!("{subject}{marks} ({})", wording::joint_accuracy(&report.findings)))
    }

    fn sweep_row(
        &self,
        trends: &[Trend<'_>],
        point: usize,
        best_of_all: Option<&Datum<'_>>,
    ) -> io::Result<Vec<String>> {
        cost::tick(self.ctx, 1000 * trends.len() as u64)?;
        let figures: Vec<_> = trends.iter().map(|trend| trend.at(point)).collect();
        let best =
            if trends.len() == 1 { best_of_all.cloned() } else { highest(figures.iter().cloned()) };
        let cell = |figure: &Datum<'_>| {
            let fraction = figure.fraction().filter(|_| self.report.fractions);
            let is_best = figure.height().is_some()
                && best.as_ref().is_some_and(|best| !figure.is_below(best));
            fraction.map(|fraction| format!("({fraction}) ")).unwrap_or_default()
                + &datum_text(figure, self.places())
                + if is_best { BEST } else { "  " }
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
