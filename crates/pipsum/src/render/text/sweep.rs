//! A sweep as compact tables: a row per point and a column per trend, or for two parameters a grid
//! for each trend.

use std::io;

use super::{DIM, LABEL_COLUMNS, MOST_LINES, Page, columns, paint};
use crate::render::cost;
use crate::render::safe::{printable, shortened};
use crate::render::view::grid::GridSide;
use crate::render::view::sweep::{self, Trend, TrendGroup};
use crate::render::view::wording;

/// A roll with a longer name heads its column with a number.
const NAME_COLUMNS: usize = 20;

/// More grids than this are harder to read than one list.
const MOST_GRIDS: usize = 8;

/// The bytes of a point's label and of the highest figure there, apart from any long digits.
const POINT_BYTES: u64 = 300;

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
        let TrendGroup { subject, rolls, trends, is_named } = group;
        let sides = GridSide::of_sweep(&self.report.sweep).filter(|_| trends.len() <= MOST_GRIDS);
        let is_long = |trend: &Trend<'_>| shortened(&trend.name, NAME_COLUMNS).ends_with('…');
        let is_numbered = rolls.len() > 1 && trends.iter().any(is_long) && sides.is_none();
        for (number, findings) in (1..).zip(rolls) {
            if is_numbered {
                let field = findings[0].field.as_ref().map(|field| format!(": the field {field}"));
                let number = format!("roll {number}{}", field.unwrap_or_default());
                self.line(&paint(self.layout, DIM, &printable(&number)))?;
            }
            self.heading(&findings[0])?;
        }
        self.line("")?;

        cost::tick(self.ctx, (200 * trends.len() * rolls[0].len()) as u64)?;
        let (highest, is_alone) = (group.highest(), trends.len() == 1 && !is_named);
        let cell = |trend: &Trend<'_>, point: usize| {
            let (figure, best) = (trend.at(point), highest[point].as_ref());
            let is_best = figure.height().is_some() && best.is_some_and(|it| !figure.is_below(it));
            (Some(figure), is_best)
        };
        if let Some([down, across]) = &sides {
            for trend in trends {
                if !is_alone {
                    self.bold(&shortened(&trend.name, LABEL_COLUMNS))?;
                }
                let width = across.labels.len();
                self.grid([down, across], &|row, column| cell(trend, row * width + column))?;
            }
        } else {
            let title = |(number, trend): (usize, &Trend<'_>)| match is_alone {
                true => subject.clone(),
                false if is_numbered => format!("roll {number}"),
                false => trend.name.clone(),
            };
            let labels = (1..).zip(trends).map(title).collect();
            let sides = [&self.points(), &GridSide { name: String::new(), labels }];
            self.grid(sides, &|point, trend| cell(&trends[trend], point))?;
        }
        let marks = match highest.iter().any(Option::is_some) {
            false => "",
            true if is_alone => "; * marks the highest",
            true => "; * marks the highest at each setting",
        };
        let accuracy = wording::joint_accuracy(rolls.iter().copied().flatten());
        self.remark(&format!("{subject}{marks} ({accuracy})"))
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
