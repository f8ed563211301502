//! The answers that are a few figures each.

use std::io;

use super::{BOLD, LABEL_COLUMNS, Page, columns, paint};
use crate::ask::request::{FieldValue, Finding, List, Question, Sampling};
use crate::notation::Goal;
use crate::number::{Chance, Figure, Fraction};
use crate::render::cost;
use crate::render::safe::{printable, shortened};
use crate::render::view::rounding::{self, trimmed};
use crate::render::view::wording::{self, SIDES, accuracy, joint_accuracy};
use crate::table::Modes;

/// A fraction with a longer denominator than this, about 15 digits, tells a reader nothing.
const LONGEST_TELLING: u128 = 1 << 50;

/// The chances that are easier to grasp as "1 in so many".
const LONG_ODDS: std::ops::Range<f64> = 1e-9..0.1;

/// The figures of a sample, in the order of the statistics.
const ESTIMATES: [&str; 7] =
    ["min_seen", "max_seen", "mean", "variance", "sd", "median", "mode_seen"];

pub(super) fn of_field(finding: &Finding) -> String {
    finding.field.as_ref().map(|field| format!(" of {}", printable(field))).unwrap_or_default()
}

impl Page<'_> {
    pub(super) fn answers(&mut self, findings: &[Finding]) -> io::Result<()> {
        let report = self.report;
        for (index, finding) in findings.iter().enumerate() {
            if !report.question.is_bare() {
                if index > 0 && !finding.repeats_roll {
                    self.line("")?;
                }
                self.heading(finding)?;
            }
            self.answer(finding)?;
        }
        Ok(())
    }

    fn answer(&mut self, finding: &Finding) -> io::Result<()> {
        let subject = wording::subject(self.report);
        match (&finding.list, &finding.figures[..]) {
            _ if finding.is_figure() => self.value(finding),
            _ if let Some(sampling) = finding.sampling => {
                self.estimate(&subject, finding, sampling)
            }
            (List::Modes(modes), _) => self.modes(modes),
            (List::Rolls { rolls, is_named }, _) => self.rolls(rolls, *is_named),
            (_, [(_, FieldValue::Residue(residue))]) => self.line(&residue.to_string()),
            (_, [(_, FieldValue::Chance(chance))]) => {
                self.line(&format!("{subject}: {}", self.chance(chance, finding)))
            }
            (_, [(_, mean @ FieldValue::Figure(_))]) => self.line(&format!(
                "{subject}{}: {}",
                of_field(finding),
                self.number(mean, finding)
            )),
            (_, [(_, FieldValue::Outcome(total)), (_, FieldValue::Chance(chance))]) => {
                let is_quantile = matches!(self.report.question, Question::Quantile(_));
                let side = if is_quantile { "most" } else { "least" };
                self.line(&format!("{subject}: {}", paint(self.layout, BOLD, &total.to_string())))?;
                self.line(&format!("chance of at {side} {total}: {}", self.chance(chance, finding)))
            }
            _ => SIDES.into_iter().try_for_each(|(name, side)| {
                let FieldValue::Chance(chance) = finding.figure(name) else { return Ok(()) };
                self.line(&format!("{:14} {}", format!("{side}:"), self.chance(chance, finding)))
            }),
        }
    }

    /// A line that is a figure, or the value that a `find` has solved for.
    fn value(&mut self, finding: &Finding) -> io::Result<()> {
        let (report, value) = (self.report, &finding.figures[0].1);
        let is_root = report.searched.as_ref().is_some_and(|it| it.goal == Goal::Equal)
            && std::ptr::eq(finding, &report.findings[0]);
        let (name, text) = match (value, report.sweep.names().next().filter(|_| is_root)) {
            (FieldValue::Figure(figure), _) if report.question.is_bare() => {
                return self.line(&figure.value().to_string());
            }
            (FieldValue::Chance(chance), _) if report.question.is_bare() => {
                return self.line(&chance.value().to_string());
            }
            (FieldValue::Figure(root), Some(name)) if !root.is_exact() => (
                name,
                format!("{} (to nine digits)", paint(self.layout, BOLD, &root.value().to_string())),
            ),
            (FieldValue::Chance(chance), _) => ("value", self.chance(chance, finding)),
            (_, name) => (name.unwrap_or("value"), self.number(value, finding)),
        };
        self.line(&format!("{}: {text}", printable(name)))
    }

    /// `12.2446 (exactly 15869/1296)`.
    fn number(&self, value: &FieldValue, finding: &Finding) -> String {
        let fraction = value.fraction().filter(|it| it.denominator().to_u128() != Some(1));
        let exactness = match fraction.is_some() && self.fraction(fraction).is_none() {
            true => "exact before rounding".into(),
            false => self.exactness(fraction, finding),
        };
        format!("{} ({exactness})", paint(self.layout, BOLD, &self.decimal(value)))
    }

    fn estimate(&mut self, subject: &str, finding: &Finding, sampling: Sampling) -> io::Result<()> {
        let (name, value) = &finding.figures[0];
        let value = paint(self.layout, BOLD, &self.estimated(value));
        let ends = self.interval(finding, name).map(|ends| format!(" (95% interval {ends})"));
        self.line(&format!("{subject}{}: {value}{}", of_field(finding), ends.unwrap_or_default()))?;
        self.remark(&format!("estimated from {} plays, seed {}", sampling.plays, sampling.seed))
    }

    fn estimated(&self, value: &FieldValue) -> String {
        match value {
            FieldValue::Chance(chance) => {
                rounding::chance_text(chance, self.layout.digits.or(Some(2)))
            }
            _ => self.decimal(value),
        }
    }

    fn interval(&self, finding: &Finding, name: &str) -> Option<String> {
        let [low, high] = wording::interval(finding, name)?.map(|end| self.estimated(end));
        Some(format!("{low} to {high}"))
    }

    /// Ties of text or records may hold spaces, so each gets a line.
    fn modes(&mut self, modes: &Modes) -> io::Result<()> {
        if !self.layout.all {
            return self.line(&printable(&modes.smallest().to_string()));
        }
        let between = if modes.named.is_empty() { " " } else { "\n" };
        for (index, range) in modes.ranges().enumerate() {
            cost::tick(self.ctx, 100)?;
            let first = printable(&range.start().to_string());
            write!(self.out, "{}{first}", if index == 0 { "" } else { between })?;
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

    /// `exactly 5/54`, or else how far the finding can be trusted.
    fn exactness(&self, fraction: Option<&Fraction>, finding: &Finding) -> String {
        self.fraction(fraction).map_or_else(|| accuracy(finding), |it| format!("exactly {it}"))
    }

    /// `9.25926% (exactly 5/54, 1 in 10.8)`.
    fn chance(&self, chance: &Chance, finding: &Finding) -> String {
        let mut remarks = self.exactness(chance.fraction(), finding);
        let is_unit = chance.fraction().is_some_and(|exact| exact.numerator().to_u128() == Some(1));
        if LONG_ODDS.contains(&chance.to_f64()) && !is_unit {
            remarks += &format!(", about 1 in {:.0}", 1.0 / chance.to_f64());
        }
        format!(
            "{} ({remarks})",
            paint(self.layout, BOLD, &rounding::chance_text(chance, self.layout.digits))
        )
    }

    pub(super) fn stats(&mut self, findings: &[Finding]) -> io::Result<()> {
        let names = ["", "min", "max", "mean", "variance", "deviation", "median", "mode"];
        let mut rows: Vec<_> = names.map(|name| vec![name.to_owned()]).into();
        let short = |name: &str| shortened(name, LABEL_COLUMNS / 4);
        let (report, needs_no_titles) =
            (self.report, findings.len() == 1 && findings[0].field.is_none());
        let title = |finding: &Finding| wording::column_name(report, finding, short);
        self.headings(
            findings.iter(),
            |it| if needs_no_titles { String::new() } else { title(it) },
        )?;
        for finding in findings {
            let figures = match finding.sampling {
                Some(_) => ESTIMATES.map(|name| self.estimated_statistic(finding, name)).into(),
                None => Vec::from_iter(finding.figures.iter().map(|field| self.statistic(field))),
            };
            let column = std::iter::once(title(finding)).chain(figures);
            rows.iter_mut().zip(column).for_each(|(row, cell)| row.push(cell));
        }
        let rows = rows[usize::from(needs_no_titles)..].iter().cloned();
        columns::aligned(rows, columns::flush_left).try_for_each(|line| self.line(&line))?;
        self.line("")?;
        match findings[0].sampling {
            Some(Sampling { plays, seed }) => self
                .remark(&format!("estimated from {plays} plays, seed {seed}, with 95% intervals")),
            None => self.remark(&joint_accuracy(findings)),
        }
    }

    fn estimated_statistic(&self, finding: &Finding, name: &str) -> String {
        let otherwise = if name.ends_with("_seen") { "in these plays" } else { "no interval" };
        let remark = self.interval(finding, name).unwrap_or_else(|| otherwise.into());
        format!("{} ({remark})", self.decimal(finding.figure(name)))
    }

    fn statistic(&self, (name, datum): &(&str, FieldValue)) -> String {
        let text = match datum {
            &FieldValue::OpenEnd(end) => {
                return wording::extreme(end, if *name == "min" { "below" } else { "above" });
            }
            FieldValue::OutOfReach => return "out of reach".into(),
            _ => self.decimal(datum),
        };
        match self.fraction(datum.fraction()).filter(|fraction| fraction.contains('/')) {
            Some(fraction) => format!("{text} ({fraction})"),
            None => text,
        }
    }

    fn decimal(&self, value: &FieldValue) -> String {
        let text = wording::value_text(value, self.layout.digits.unwrap_or(4));
        match (value, self.layout.digits) {
            (FieldValue::Figure(figure), None) => trimmed(&text, figure).into(),
            (&FieldValue::Deviation(size), None) => trimmed(&text, &Figure::float(size)).into(),
            _ => text,
        }
    }
}
