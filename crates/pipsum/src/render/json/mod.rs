//! The JSON form. It is written by hand because chances may pass a double's range, and because a
//! table of millions of rows must stream.

mod games;
mod page;

use std::fmt::Display;
use std::io::{self, Write};

use super::rows::{self, Piece};
use super::view::record::{self, FieldValue};
use super::view::rounding::total_number;
use super::view::wording;
use super::{Format, cost, safe};
use crate::ask::request::{Content, Finding, Question, Report, ReportedTable};
use crate::context::Context;
use crate::notation::ParameterValue;
use crate::number::{Chance, Total};
use crate::table::Extreme;

pub(super) fn write(
    report: &Report,
    out: &mut dyn Write,
    format: Format,
    ctx: &Context,
) -> io::Result<()> {
    out.write_all(b"{\"outputs\":[")?;
    for (index, finding) in report.findings.iter().enumerate() {
        cost::tick(ctx, 1500)?;
        let separator = if index == 0 { "" } else { "," };
        write!(
            out,
            "{separator}\n{{\"label\":{}",
            safe::json(&wording::label(report, finding, &finding.name))
        )?;
        let mut object = JsonObject { out, fractions: report.fractions, ctx };
        object.finding(report, finding)?;
        if format == Format::Page {
            object.shown(finding)?;
        } else if let Some(choices) = &finding.choices {
            object.choices(choices)?;
        }
        out.write_all(b"}")?;
    }
    out.write_all(b"\n]")?;
    let mut whole = JsonObject { out, fractions: false, ctx };
    if !report.warnings.is_empty() {
        whole.strings("warnings", &report.warnings)?;
    }
    if format == Format::Page {
        whole.chart(report)?;
    }
    out.write_all(b"}\n")
}

/// An object that already has its first field.
struct JsonObject<'a> {
    out: &'a mut dyn Write,
    fractions: bool,
    ctx: &'a Context,
}

fn number(value: f64) -> String {
    if value.is_finite() { crate::number::float_text(value) } else { "null".into() }
}

/// From here on, a reader that keeps numbers as doubles cannot tell whole numbers apart.
const PAST_DOUBLES: u64 = 1 << 53;

fn is_past_doubles(total: Total) -> bool {
    total.to_i64().is_some_and(|whole| whole.unsigned_abs() >= PAST_DOUBLES)
}

fn in_quotes(total: Total) -> String {
    format!("\"{total}\"")
}

/// The field that goes beside a total which a double cannot hold.
#[inline]
fn write_digits(out: &mut (impl Write + ?Sized), name: &str, total: Total) -> io::Result<()> {
    match total.to_i64() {
        None => write!(out, ",\"{name}_fraction\":\"{total}\""),
        Some(_) if is_past_doubles(total) => write!(out, ",\"{name}_text\":\"{total}\""),
        Some(_) => Ok(()),
    }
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
            cost::tick(self.ctx, 100)?;
            write!(self.out, "{}{item}", if index == 0 { "" } else { "," })?;
        }
        self.out.write_all(b"]")
    }

    fn strings(&mut self, name: &str, texts: &[impl AsRef<str>]) -> io::Result<()> {
        self.list(name, texts.iter().map(|text| safe::json(text.as_ref())))
    }

    fn datum(&mut self, name: &str, datum: &FieldValue<'_>) -> io::Result<()> {
        let value = match datum {
            FieldValue::Total(total) => total.map_or("null".into(), total_number),
            FieldValue::OpenEnd(_) => "null".into(),
            FieldValue::Chance(chance) => chance.value().to_string(),
            FieldValue::Figure(figure) => number(figure.value()),
            FieldValue::Deviation(deviation) => number(*deviation),
            FieldValue::Residue(residue) => residue.to_string(),
            FieldValue::Text(text) => safe::json(text),
            FieldValue::Outcome(outcome) => games::value(outcome),
        };
        self.field(name, value)?;
        match (datum, datum.fraction()) {
            (&FieldValue::Total(Some(total)), _) => write_digits(self.out, name, total),
            (&FieldValue::OpenEnd(end), _) => {
                self.quoted(&format!("{name}_status"), wording::status(end))?;
                let Extreme::Within(bound) = end else { return Ok(()) };
                self.datum(&format!("{name}_bound"), &bound.into())
            }
            (FieldValue::Residue(residue @ PAST_DOUBLES..), _) => {
                self.quoted(&format!("{name}_text"), residue)
            }
            (_, Some(fraction)) if self.fractions => {
                self.quoted(&format!("{name}_fraction"), fraction)
            }
            _ => Ok(()),
        }
    }

    fn finding(&mut self, report: &Report, finding: &Finding) -> io::Result<()> {
        if let Some(field) = &finding.field {
            self.field("field", safe::json(field))?;
        }
        self.field("exact", record::is_exact(&finding.content))?;
        if let Some(reading) = &finding.reading {
            self.field("reading", safe::json(reading))?;
            self.strings("notes", &finding.notes)?;
            self.field("yes_or_no", finding.is_yes_or_no)?;
        } else if let Content::Table(reported) = &finding.content {
            self.field("cut_short", reported.rows.is_cut_short())?;
        }
        if !report.warnings.is_empty() {
            self.strings("warnings", &report.warnings)?;
        }
        if report.sweep.points() > 1 {
            let values = |spell: fn(Total) -> String| {
                let pair = |(name, value): (_, &ParameterValue)| {
                    let value =
                        value.number().map_or_else(|| safe::json(&value.to_string()), spell);
                    format!("{}:{value}", safe::json(name))
                };
                let pairs: Vec<_> = report.sweep.at(finding.point).map(pair).collect();
                format!("{{{}}}", pairs.join(","))
            };
            self.field("roll", safe::json(&finding.name))?;
            self.field("parameters", values(total_number))?;
            if report
                .sweep
                .at(finding.point)
                .filter_map(|(_, value)| value.number())
                .any(is_past_doubles)
            {
                self.field("parameters_text", values(in_quotes))?;
            }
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
        self.lists(&finding.content)
    }

    fn lists(&mut self, content: &Content) -> io::Result<()> {
        match content {
            Content::Table(reported) => self.table(reported),
            Content::Outcomes(table) => self.outcomes(table),
            Content::Likeliest(likeliest) => {
                self.list("modes", likeliest.ties.iter().map(games::value))
            }
            Content::Plays(plays) => self.plays(plays),
            Content::Modes(modes) => {
                let ends = || modes.ranges().map(|range| range.into_inner());
                let ties = |spell: fn(Total) -> String| {
                    ends().map(move |(a, b)| format!("[{},{}]", spell(a), spell(b)))
                };
                self.list("modes", ties(total_number))?;
                if ends().any(|(a, b)| is_past_doubles(a) || is_past_doubles(b)) {
                    self.list("modes_text", ties(in_quotes))?;
                }
                Ok(())
            }
            Content::Rolls(rolls) => {
                let totals = rolls.iter().map(|rolled| rolled.total());
                self.list("totals", totals.clone().map(total_number))?;
                if totals.clone().any(|total| total.to_i64().is_none()) {
                    self.list("total_fractions", totals.clone().map(in_quotes))?;
                }
                if totals.clone().any(is_past_doubles) {
                    self.list("totals_text", totals.map(in_quotes))?;
                }
                self.list("details", rolls.iter().map(|rolled| safe::json(rolled.detail())))
            }
            _ => Ok(()),
        }
    }

    fn beyond(&mut self, beyond: Option<&Chance>) -> io::Result<()> {
        match beyond {
            Some(beyond) => self.datum("beyond", &beyond.into()),
            None => self.field("beyond", 0),
        }
    }

    fn table(&mut self, reported: &ReportedTable) -> io::Result<()> {
        let rows = &reported.rows;
        self.beyond(rows.beyond())?;
        if let Some(bins) = &reported.bins {
            self.field("bins", "[")?;
            for (index, bin) in bins.iter().enumerate() {
                write!(
                    self.out,
                    "{}{{\"from\":{}",
                    if index == 0 { "" } else { "," },
                    total_number(bin.from)
                )?;
                write_digits(self.out, "from", bin.from)?;
                self.datum("to", &bin.to.into())?;
                write!(self.out, ",\"p\":{}}}", bin.chance)?;
            }
            return self.out.write_all(b"]");
        }
        let denominator = rows.denominator().filter(|_| self.fractions);
        if let Some(denominator) = &denominator {
            self.quoted("denominator", denominator)?;
        }
        self.field("rows", "[")?;
        let mut pieces = vec![
            Piece::Separator(","),
            Piece::Fixed("\n{\"total\":"),
            Piece::Total,
            Piece::Fixed(",\"p\":"),
            Piece::Chance(None),
            Piece::OfTotal(|text, total| _ = write_digits(text, "total", total)),
        ];
        if denominator.is_some() {
            pieces.extend([Piece::Fixed(",\"count\":\""), Piece::Count, Piece::Fixed("\"")]);
        }
        pieces.push(Piece::Fixed("}"));
        rows::write(self.out, rows, &pieces, self.ctx)?;
        self.out.write_all(b"]")
    }
}
