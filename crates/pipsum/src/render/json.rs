//! The JSON form. It is written by hand because chances may pass a double's range, and because a
//! table of millions of rows must stream.

use std::fmt::Display;
use std::io::{self, Write};

use super::view::record::{self, Datum};
use super::view::rounding::total_number;
use super::view::wording;
use super::{rows, safe};
use crate::answer::Bin;
use crate::context::Context;
use crate::notation::ParameterValue;
use crate::request::{Content, Finding, Listing, Question, Report};

pub(super) fn write(report: &Report, out: &mut dyn Write, ctx: &Context) -> io::Result<()> {
    out.write_all(b"{\"outputs\":[")?;
    for (index, finding) in report.findings.iter().enumerate() {
        let separator = if index == 0 { "" } else { "," };
        write!(
            out,
            "{separator}\n{{\"label\":{}",
            safe::json(&wording::label(report, finding, &finding.name))
        )?;
        JsonObject { out, fractions: report.fractions }.finding(report, finding, ctx)?;
        out.write_all(b"}")?;
    }
    out.write_all(b"\n]")?;
    if !report.warnings.is_empty() {
        JsonObject { out, fractions: false }.strings("warnings", &report.warnings)?;
    }
    out.write_all(b"}\n")
}

/// An object that already has its first field.
struct JsonObject<'a> {
    out: &'a mut dyn Write,
    fractions: bool,
}

fn number(value: f64) -> String {
    if value.is_finite() { ryu::Buffer::new().format_finite(value).into() } else { "null".into() }
}

impl JsonObject<'_> {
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

    fn datum(&mut self, name: &str, datum: &Datum<'_>) -> io::Result<()> {
        let value = match datum {
            Datum::Total(total) => total.map_or("null".into(), total_number),
            Datum::Chance(chance) => chance.value().to_string(),
            Datum::Figure(figure) => number(figure.value()),
            Datum::Deviation(deviation) => number(*deviation),
            Datum::Residue(residue) => residue.to_string(),
            Datum::Text(text) => safe::json(text),
        };
        self.field(name, value)?;
        let name = format!("{name}_fraction");
        match (datum, datum.fraction()) {
            (Datum::Total(Some(total)), _) if total.to_i64().is_none() => self.quoted(&name, total),
            (_, Some(fraction)) if self.fractions => self.quoted(&name, fraction),
            _ => Ok(()),
        }
    }

    fn finding(&mut self, report: &Report, finding: &Finding, ctx: &Context) -> io::Result<()> {
        self.field("exact", record::is_exact(&finding.content))?;
        if let Some(reading) = &finding.reading {
            self.field("reading", safe::json(reading))?;
            self.strings("notes", &finding.notes)?;
            self.field("yes_or_no", finding.is_yes_or_no)?;
        }
        if !report.warnings.is_empty() {
            self.strings("warnings", &report.warnings)?;
        }
        if report.sweep.points() > 1 {
            let pair = |(name, value): (_, &ParameterValue)| {
                let value =
                    value.number().map_or_else(|| safe::json(&value.to_string()), total_number);
                format!("{}:{value}", safe::json(name))
            };
            let pairs: Vec<_> = report.sweep.at(finding.point).map(pair).collect();
            self.field("roll", safe::json(&finding.name))?;
            self.field("parameters", format_args!("{{{}}}", pairs.join(",")))?;
        }
        if let Some(bound) = record::error_bound(&finding.content) {
            self.field("error_bound", bound)?;
        }
        if let Question::Rolls { seed, .. } = report.question {
            self.quoted("seed", seed)?;
        }
        for (name, datum) in record::fields(&finding.content) {
            self.datum(name, &datum)?;
        }
        self.lists(&finding.content, ctx)
    }

    fn lists(&mut self, content: &Content, ctx: &Context) -> io::Result<()> {
        match content {
            Content::Table(listing) => self.table(listing, ctx),
            Content::Modes(modes) => {
                let ends = modes.ranges().map(|range| range.into_inner());
                self.list(
                    "modes",
                    ends.map(|(a, b)| format!("[{},{}]", total_number(a), total_number(b))),
                )
            }
            Content::Rolls(rolls) => {
                self.list("totals", rolls.iter().map(|rolled| total_number(rolled.total())))?;
                if rolls.iter().any(|rolled| rolled.total().to_i64().is_none()) {
                    self.list(
                        "total_fractions",
                        rolls.iter().map(|rolled| format!("\"{}\"", rolled.total())),
                    )?;
                }
                self.list("details", rolls.iter().map(|rolled| safe::json(rolled.detail())))
            }
            _ => Ok(()),
        }
    }

    fn table(&mut self, listing: &Listing, ctx: &Context) -> io::Result<()> {
        let rows = &listing.rows;
        match rows.beyond() {
            Some(beyond) => self.datum("beyond", &beyond.into())?,
            None => self.field("beyond", 0)?,
        }
        if let Some(bins) = &listing.bins {
            let bin = |bin: &Bin| {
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
        rows::write(self.out, rows, denominator.is_some(), None, ctx, |text, row| {
            let comma = if row.is_first { "" } else { "," };
            _ = write!(text, "{comma}\n{{\"total\":{},\"p\":", total_number(row.total));
            text.extend(row.chance);
            if row.total.to_i64().is_none() {
                _ = write!(text, ",\"total_fraction\":\"{}\"", row.total);
            }
            if !row.count.is_empty() {
                [&b",\"count\":\""[..], row.count, b"\""]
                    .into_iter()
                    .for_each(|part| text.extend(part));
            }
            text.push(b'}');
        })?;
        self.out.write_all(b"]")
    }
}
