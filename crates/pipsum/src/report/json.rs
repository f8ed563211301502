//! The JSON form. It is written by hand because chances may pass a double's range, and because a
//! table of millions of rows must stream.

use std::fmt::Display;
use std::io::{self, Write};

use super::digits::Digits;
use super::figures::total_number;
use super::series::Series;
use super::{Body, Output, Question, Report, printing, safe};
use crate::answer::{Chance, Figure, Modes, Row};
use crate::context::Context;
use crate::number::Total;

pub(super) fn write(report: &Report, out: &mut dyn Write, ctx: &Context) -> io::Result<()> {
    out.write_all(b"{\"outputs\":[")?;
    for (index, output) in report.outputs.iter().enumerate() {
        let separator = if index == 0 { "" } else { "," };
        write!(out, "{separator}\n{{\"label\":{}", safe::json(&report.label(output)))?;
        Object { out, fractions: report.fractions }.output(report, output, ctx)?;
        out.write_all(b"}")?;
    }
    out.write_all(b"\n]")?;
    if !report.warnings.is_empty() {
        Object { out, fractions: false }.strings("warnings", &report.warnings)?;
    }
    out.write_all(b"}\n")
}

/// An object that already has its first field.
struct Object<'a> {
    out: &'a mut dyn Write,
    fractions: bool,
}

fn number(value: f64) -> String {
    if value.is_finite() { ryu::Buffer::new().format_finite(value).into() } else { "null".into() }
}

impl Object<'_> {
    fn field(&mut self, name: &str, value: impl Display) -> io::Result<()> {
        write!(self.out, ",\"{name}\":{value}")
    }

    fn quoted(&mut self, name: &str, digits: impl Display) -> io::Result<()> {
        self.field(name, format_args!("\"{digits}\""))
    }

    fn list(&mut self, name: &str, items: impl Iterator<Item = String>) -> io::Result<()> {
        self.field(name, "[")?;
        for (index, item) in items.enumerate() {
            write!(self.out, "{}{item}", if index == 0 { "" } else { "," })?;
        }
        self.out.write_all(b"]")
    }

    fn strings(&mut self, name: &str, texts: &[impl AsRef<str>]) -> io::Result<()> {
        self.list(name, texts.iter().map(|text| safe::json(text.as_ref())))
    }

    fn total(&mut self, name: &str, total: Option<Total>) -> io::Result<()> {
        self.field(name, total.map_or("null".into(), total_number))?;
        match total.filter(|total| total.to_i64().is_none()) {
            Some(total) => self.quoted(&format!("{name}_fraction"), total),
            None => Ok(()),
        }
    }

    fn chance(&mut self, name: &str, chance: &Chance) -> io::Result<()> {
        self.field(name, chance.value())?;
        match chance.fraction().filter(|_| self.fractions) {
            Some(fraction) => self.quoted(&format!("{name}_fraction"), fraction),
            None => Ok(()),
        }
    }

    fn figure(&mut self, name: &str, figure: &Figure) -> io::Result<()> {
        self.field(name, number(figure.value()))?;
        match figure.fraction().filter(|_| self.fractions) {
            Some(fraction) => self.quoted(&format!("{name}_fraction"), fraction),
            None => Ok(()),
        }
    }

    fn moments(&mut self, mean: &Figure, variance: &Figure) -> io::Result<()> {
        self.figure("mean", mean)?;
        self.figure("variance", variance)?;
        self.field("sd", number(variance.value().sqrt()))
    }

    fn output(&mut self, report: &Report, output: &Output, ctx: &Context) -> io::Result<()> {
        self.field("exact", output.body.is_exact())?;
        if let Some(reading) = &output.reading {
            self.field("reading", safe::json(reading))?;
            self.strings("notes", &output.notes)?;
            self.field("yes_or_no", output.is_yes_or_no)?;
        }
        if !report.warnings.is_empty() {
            self.strings("warnings", &report.warnings)?;
        }
        if !report.swept.is_empty() {
            let pair = |(name, &value): (&String, _)| {
                format!("{}:{}", safe::json(name), total_number(value))
            };
            let pairs: Vec<_> = report.swept.iter().zip(&output.values).map(pair).collect();
            self.field("roll", safe::json(&output.name))?;
            self.field("parameters", format_args!("{{{}}}", pairs.join(",")))?;
        }
        if let Some(bound) = output.body.error_bound() {
            self.field("error_bound", bound)?;
        }
        if let Question::Rolls { seed, .. } = report.question {
            self.quoted("seed", seed)?;
        }
        self.body(&output.body, ctx)
    }

    fn body(&mut self, body: &Body, ctx: &Context) -> io::Result<()> {
        match body {
            Body::Table(series) => self.table(series, ctx),
            Body::Mean(mean) => self.figure("mean", mean),
            Body::Chance(chance) => self.chance("p", chance),
            Body::Residue(residue) => self.field("residue", residue),
            Body::Modes(modes) => {
                self.total("mode", Some(modes.smallest()))?;
                let ends = modes.ranges().map(|range| range.into_inner());
                self.list(
                    "modes",
                    ends.map(|(a, b)| format!("[{},{}]", total_number(a), total_number(b))),
                )
            }
            Body::Stats(stats) => {
                self.total("min", stats.min)?;
                self.total("max", stats.max)?;
                self.moments(&stats.mean, &stats.variance)?;
                self.total("median", stats.median)?;
                self.total("mode", stats.mode)
            }
            Body::Threshold(threshold) => {
                self.total("total", Some(threshold.total))?;
                self.chance("p", &threshold.chance)
            }
            Body::Versus(odds) => {
                self.chance("win", &odds.win)?;
                self.chance("tie", &odds.tie)?;
                self.chance("lose", &odds.lose)
            }
            Body::Rolls(rolls) => {
                self.list("totals", rolls.iter().map(|rolled| total_number(rolled.total())))?;
                if rolls.iter().any(|rolled| rolled.total().to_i64().is_none()) {
                    self.list(
                        "total_fractions",
                        rolls.iter().map(|rolled| format!("\"{}\"", rolled.total())),
                    )?;
                }
                self.list("details", rolls.iter().map(|rolled| safe::json(rolled.detail())))
            }
        }
    }

    fn table(&mut self, series: &Series, ctx: &Context) -> io::Result<()> {
        let rows = &series.rows;
        if let Some(summary) = &series.summary {
            self.total("min", summary.min)?;
            self.total("max", summary.max)?;
            self.moments(&summary.mean, &summary.variance)?;
            self.total("mode", summary.modes.as_ref().map(Modes::smallest))?;
        }
        match rows.beyond() {
            Some(beyond) => self.chance("beyond", beyond)?,
            None => self.field("beyond", 0)?,
        }
        if let Some(bins) = &series.bins {
            let bin = |bin: &crate::Bin| {
                format!(
                    "{{\"from\":{},\"to\":{},\"p\":{}}}",
                    total_number(bin.from),
                    total_number(bin.to),
                    bin.chance
                )
            };
            return self.list("bins", bins.iter().map(bin));
        }
        let denominator = rows.denominator().filter(|_| self.fractions);
        if let Some(denominator) = &denominator {
            self.quoted("denominator", denominator)?;
        }
        self.field("rows", "[")?;
        let words = if denominator.is_some() { rows.table.words() } else { 0 };
        let digits = Digits::new(words as usize, rows.table.len());
        printing::write_rows(self.out, rows, words, ctx, |text, row: Row<'_>| {
            let (comma, total) = (if row.position == 0 { "" } else { "," }, row.total());
            _ = write!(text, "{comma}\n{{\"total\":{},\"p\":{}", total_number(total), row.chance());
            if total.to_i64().is_none() {
                _ = write!(text, ",\"total_fraction\":\"{total}\"");
            }
            if words > 0 {
                text.extend(b",\"count\":\"");
                digits.push(text, rows.table.count(row.position));
                text.push(b'"');
            }
            text.push(b'}');
        })?;
        self.out.write_all(b"]")
    }
}
