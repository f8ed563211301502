//! The answers that are a few figures each.

use std::io;

use super::{BOLD, LABEL_COLUMNS, Page, grid, paint};
use crate::ask::request::{Content, Finding, Question};
use crate::number::{Chance, Fraction};
use crate::render::cost;
use crate::render::safe::{printable, shortened};
use crate::render::view::record::{self, FieldValue};
use crate::render::view::rounding::{self, without_trailing_zeros};
use crate::render::view::wording::{self, SIDES, accuracy, joint_accuracy};
use crate::table::Modes;

/// A fraction with a longer denominator than this, about 15 digits, tells a reader nothing.
const LONGEST_TELLING: u128 = 1 << 50;

/// The chances that are easier to grasp as "1 in so many".
const LONG_ODDS: std::ops::Range<f64> = 1e-9..0.1;

impl Page<'_> {
    pub(super) fn answers(&mut self) -> io::Result<()> {
        let report = self.report;
        for (index, finding) in report.findings.iter().enumerate() {
            if !matches!(
                finding.content,
                Content::Modes(_) | Content::Likeliest(_) | Content::Residue(_)
            ) {
                if index > 0 {
                    self.line("")?;
                }
                self.heading(finding)?;
            }
            self.answer(finding)?;
        }
        match report.question {
            Question::Rolls { seed, .. } => self.remark(&format!("seed {seed}")),
            _ => Ok(()),
        }
    }

    fn answer(&mut self, finding: &Finding) -> io::Result<()> {
        let subject = wording::subject(self.report);
        match &finding.content {
            Content::Modes(modes) => self.modes(modes),
            Content::Residue(residue) => self.line(&residue.to_string()),
            Content::Chance(chance) => {
                self.line(&format!("{subject}: {}", self.chance(chance, &finding.content)))
            }
            Content::Threshold(found) => {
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
                    self.chance(&found.chance, &finding.content)
                ))
            }
            Content::Versus(odds) => SIDES
                .into_iter()
                .zip([&odds.win, &odds.tie, &odds.lose])
                .try_for_each(|(side, chance)| {
                    self.line(&format!(
                        "{:14} {}",
                        format!("{side}:"),
                        self.chance(chance, &finding.content)
                    ))
                }),
            Content::Rolls(rolls) => {
                let width =
                    rolls.iter().map(|rolled| rolled.total().to_string().len()).max().unwrap_or(0);
                rolls.iter().try_for_each(|rolled| {
                    cost::tick(self.ctx, 300)?;
                    let total = paint(
                        self.layout,
                        BOLD,
                        &grid::flush_right(&rolled.total().to_string(), width),
                    );
                    self.line(&format!("{total} = {}", printable(rolled.detail())))
                })
            }
            Content::Plays(plays) => self.plays(plays),
            Content::Likeliest(likeliest) => {
                let mut ties =
                    likeliest.ties.iter().take(if self.layout.all { usize::MAX } else { 1 });
                ties.try_for_each(|tie| self.line(&printable(&tie.to_string())))
            }
            Content::Table(_) | Content::Outcomes(_) | Content::Mean(_) | Content::Stats(_) => {
                Ok(())
            }
        }
    }

    fn modes(&mut self, modes: &Modes) -> io::Result<()> {
        if !self.layout.all {
            return self.line(&modes.smallest().to_string());
        }
        for (index, range) in modes.ranges().enumerate() {
            cost::tick(self.ctx, 100)?;
            write!(self.out, "{}{}", if index == 0 { "" } else { " " }, range.start())?;
            if range.start() != range.end() {
                write!(self.out, "..{}", range.end())?;
            }
        }
        self.line("")
    }

    /// A fraction is shown when it was asked for, or is short enough to mean something.
    fn fraction(&self, fraction: Option<&Fraction>) -> Option<String> {
        let is_short = |fraction: &Fraction| {
            fraction.denominator().to_u128().is_some_and(|d| d < LONGEST_TELLING)
        };
        fraction
            .filter(|fraction| self.report.fractions || is_short(fraction))
            .map(ToString::to_string)
    }

    /// `9.25926% (exactly 5/54, 1 in 10.8)`.
    fn chance(&self, chance: &Chance, content: &Content) -> String {
        let mut remarks = match self.fraction(chance.fraction()) {
            Some(fraction) => format!("exactly {fraction}"),
            None => accuracy(content),
        };
        let is_unit = chance.fraction().is_some_and(|exact| exact.numerator().to_u128() == Some(1));
        if LONG_ODDS.contains(&chance.to_f64()) && !is_unit {
            remarks += &format!(", about 1 in {:.0}", 1.0 / chance.to_f64());
        }
        format!(
            "{} ({remarks})",
            paint(self.layout, BOLD, &rounding::chance_text(chance, self.layout.digits))
        )
    }

    pub(super) fn stats(&mut self) -> io::Result<()> {
        let findings = &self.report.findings;
        let names = ["", "min", "max", "mean", "variance", "deviation", "median", "mode"];
        let mut rows: Vec<_> = names.map(|name| vec![name.to_owned()]).into();
        let short = |name: &str| shortened(name, LABEL_COLUMNS / 4);
        for finding in findings {
            self.heading(finding)?;
            let figures =
                record::fields(&finding.content).into_iter().map(|field| self.statistic(field));
            let column =
                std::iter::once(wording::column_name(self.report, finding, short)).chain(figures);
            rows.iter_mut().zip(column).for_each(|(row, cell)| row.push(cell));
        }
        self.line("")?;
        let mut widths = vec![0; findings.len() + 1];
        rows.iter().for_each(|row| grid::widen(&mut widths, row));
        for row in &rows[usize::from(findings.len() == 1 && findings[0].field.is_none())..] {
            let cells: Vec<_> = row
                .iter()
                .zip(&widths)
                .map(|(cell, &width)| grid::flush_left(cell, width))
                .collect();
            self.line(&cells.join("  "))?;
        }
        self.line("")?;
        self.remark(&joint_accuracy(findings))
    }

    fn statistic(&self, (name, datum): (&str, FieldValue<'_>)) -> String {
        let text = match datum {
            FieldValue::OpenEnd(end) => {
                return wording::extreme(end, if name == "min" { "below" } else { "above" });
            }
            FieldValue::Total(None) => return "out of reach".into(),
            _ => super::datum_text(&datum, self.layout.digits.unwrap_or(4)),
        };
        let text = if self.layout.digits.is_some() { &text } else { without_trailing_zeros(&text) };
        match self.fraction(datum.fraction()).filter(|fraction| fraction.contains('/')) {
            Some(fraction) => format!("{text} ({fraction})"),
            None => text.into(),
        }
    }
}
