//! The answers that are a few figures each.

use std::io;

use super::{BOLD, LABEL_COLUMNS, Page, accuracy, grid, joint_accuracy, paint};
use crate::answer::{Chance, Figure, Modes, Stats};
use crate::number::{Float, Fraction, Total};
use crate::report::figures::{self, without_trailing_zeros};
use crate::report::safe::{printable, shortened};
use crate::report::{Body, Output, Question, printing};

impl Page<'_> {
    pub(super) fn answers(&mut self) -> io::Result<()> {
        let report = self.report;
        for (index, output) in report.outputs.iter().enumerate() {
            if !matches!(output.body, Body::Modes(_) | Body::Residue(_)) {
                if index > 0 {
                    self.line("")?;
                }
                self.heading(output)?;
            }
            self.answer(output)?;
        }
        match report.question {
            Question::Rolls { seed, .. } => self.remark(&format!("seed {seed}")),
            _ => Ok(()),
        }
    }

    fn answer(&mut self, output: &Output) -> io::Result<()> {
        let subject = self.report.subject();
        match &output.body {
            Body::Modes(modes) => self.modes(modes),
            Body::Residue(residue) => self.line(&residue.to_string()),
            Body::Chance(chance) => {
                self.line(&format!("{subject}: {}", self.chance(chance, &output.body)))
            }
            Body::Threshold(found) => {
                let side = if matches!(self.report.question, Question::Quantile(_)) {
                    "most"
                } else {
                    "least"
                };
                self.line(&format!(
                    "{subject}: {}",
                    paint(self.layout, BOLD, &found.total.to_string())
                ))?;
                self.line(&format!(
                    "chance of at {side} {}: {}",
                    found.total,
                    self.chance(&found.chance, &output.body)
                ))
            }
            Body::Versus(odds) => {
                let sides = [
                    ("first higher: ", &odds.win),
                    ("tie:          ", &odds.tie),
                    ("second higher:", &odds.lose),
                ];
                sides.into_iter().try_for_each(|(name, chance)| {
                    self.line(&format!("{name} {}", self.chance(chance, &output.body)))
                })
            }
            Body::Rolls(rolls) => {
                let width =
                    rolls.iter().map(|rolled| rolled.total().to_string().len()).max().unwrap_or(0);
                rolls.iter().try_for_each(|rolled| {
                    printing::tick(self.ctx, 300)?;
                    let total = paint(
                        self.layout,
                        BOLD,
                        &grid::flush_right(&rolled.total().to_string(), width),
                    );
                    self.line(&format!("{total} = {}", printable(rolled.detail())))
                })
            }
            Body::Table(_) | Body::Mean(_) | Body::Stats(_) => Ok(()),
        }
    }

    fn modes(&mut self, modes: &Modes) -> io::Result<()> {
        if !self.layout.all {
            return self.line(&modes.smallest().to_string());
        }
        for (index, range) in modes.ranges().enumerate() {
            printing::tick(self.ctx, 100)?;
            write!(self.out, "{}{}", if index == 0 { "" } else { " " }, range.start())?;
            if range.start() != range.end() {
                write!(self.out, "..{}", range.end())?;
            }
        }
        self.line("")
    }

    /// A fraction is shown when it was asked for, or is short enough to mean something.
    fn fraction(&self, fraction: Option<&Fraction>) -> Option<String> {
        let is_short =
            |fraction: &Fraction| fraction.denominator().to_u128().is_some_and(|d| d < 1 << 50);
        fraction
            .filter(|fraction| self.report.fractions || is_short(fraction))
            .map(ToString::to_string)
    }

    /// `9.25926% (exactly 5/54, 1 in 10.8)`.
    fn chance(&self, chance: &Chance, body: &Body) -> String {
        let mut remarks = match self.fraction(chance.fraction()) {
            Some(fraction) => format!("exactly {fraction}"),
            None => accuracy(body),
        };
        let is_unit = chance.fraction().is_some_and(|exact| exact.numerator().to_u128() == Some(1));
        if (Float::new(1e-9)..Float::new(0.1)).contains(&chance.value()) && !is_unit {
            remarks += &format!(", about 1 in {:.0}", 1.0 / chance.to_f64());
        }
        format!(
            "{} ({remarks})",
            paint(self.layout, BOLD, &figures::chance_text(chance, self.layout.digits))
        )
    }

    pub(super) fn stats(&mut self) -> io::Result<()> {
        let outputs = &self.report.outputs;
        let names = ["", "min", "max", "mean", "variance", "deviation", "median", "mode"];
        let mut rows: Vec<_> = names.map(|name| vec![name.to_owned()]).into();
        for output in outputs {
            self.heading(output)?;
            if let Body::Stats(stats) = &output.body {
                let label = shortened(&output.name, LABEL_COLUMNS / 4);
                let column = std::iter::once(label).chain(self.stats_column(stats));
                rows.iter_mut().zip(column).for_each(|(row, cell)| row.push(cell));
            }
        }
        self.line("")?;
        let widths = grid::widths(&rows);
        for row in &rows[usize::from(outputs.len() == 1)..] {
            let cells: Vec<_> = row
                .iter()
                .zip(&widths)
                .map(|(cell, &width)| grid::flush_left(cell, width))
                .collect();
            self.line(&cells.join("  "))?;
        }
        self.line("")?;
        self.remark(&joint_accuracy(outputs))
    }

    fn stats_column(&self, stats: &Stats) -> [String; 7] {
        let places = self.layout.digits.unwrap_or(4);
        let trim = |text: String| match self.layout.digits {
            Some(_) => text,
            None => without_trailing_zeros(&text).to_owned(),
        };
        let figure = |figure: &Figure| match self
            .fraction(figure.fraction())
            .filter(|text| text.contains('/'))
        {
            Some(fraction) => {
                format!("{} ({fraction})", trim(figures::figure_text(figure, places)))
            }
            None => trim(figures::figure_text(figure, places)),
        };
        let total = |total: Option<Total>, absent: &str| {
            total.map_or(absent.into(), |total| total.to_string())
        };
        [
            total(stats.min, "none"),
            total(stats.max, "none"),
            figure(&stats.mean),
            figure(&stats.variance),
            trim(figures::deviation_text(&stats.variance, places)),
            total(stats.median, "out of reach"),
            total(stats.mode, "out of reach"),
        ]
    }
}
