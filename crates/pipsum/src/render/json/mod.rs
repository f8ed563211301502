//! The JSON form. It is written by hand because chances may pass a double's range, and because a
//! table of millions of rows must stream.

mod page;
mod strategy;
mod sweep;

use std::fmt::Display;
use std::io::{self, Write};

use super::rows::{self, Piece};
use super::view::rounding::total_number;
use super::view::{tally, wording};
use super::{Format, cost, safe};
use crate::ask::Rolled;
use crate::ask::request::{FieldValue, Finding, List, Question, Report, ReportedTable, Sampling};
use crate::context::Context;
use crate::notation::ParameterValue;
use crate::number::Total;
use crate::simulate::Move;
use crate::table::{Extreme, Modes, Outcome};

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
        object.finding(report, finding, format)?;
        if format == Format::Page {
            object.shown(report, finding)?;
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

fn object<'a>(fields: impl Iterator<Item = (&'a str, String)>) -> String {
    let fields: Vec<_> = fields.map(|(name, value)| safe::json(name) + ":" + &value).collect();
    format!("{{{}}}", fields.join(","))
}

/// A number, a string, an object or an array.
fn value(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Number(total) => total_number(*total),
        Outcome::Text(text) => safe::json(text),
        Outcome::List(items) => {
            format!("[{}]", items.iter().map(value).collect::<Vec<_>>().join(","))
        }
        Outcome::Record(fields) => object(fields.iter().map(|it| (&*it.0, value(&it.1)))),
    }
}

fn moves(rolled: &Rolled) -> String {
    let line = |line: &Move| {
        let fields = [("call", line.call()), ("dice", line.dice()), ("choice", line.choice())];
        format!("\n{}", object(fields.into_iter().map(|(name, text)| (name, safe::json(text)))))
    };
    format!("[{}]", rolled.moves().iter().map(line).collect::<Vec<_>>().join(","))
}

fn as_string(outcome: &Outcome) -> String {
    safe::json(&outcome.to_string())
}

fn outruns_doubles(outcome: &Outcome) -> bool {
    outcome.has_total(&|total| total.to_i64().is_none() || is_past_doubles(total))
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

    fn figure(&mut self, name: &str, figure: &FieldValue) -> io::Result<()> {
        let text = match figure {
            FieldValue::Outcome(outcome) => value(outcome),
            FieldValue::OutOfReach | FieldValue::OpenEnd(_) => "null".into(),
            FieldValue::Chance(chance) => chance.value().to_string(),
            FieldValue::Figure(figure) if let Some((sign, size)) = figure.beyond_doubles() => {
                format!("{sign}{size}")
            }
            FieldValue::Figure(figure) => number(figure.value()),
            FieldValue::Deviation(deviation) => number(*deviation),
            FieldValue::Residue(residue) => residue.to_string(),
        };
        self.field(name, text)?;
        match (figure, figure.fraction()) {
            (&FieldValue::Outcome(Outcome::Number(total)), _) => {
                write_digits(self.out, name, total)
            }
            (&FieldValue::OpenEnd(end), _) => {
                self.quoted(&format!("{name}_status"), wording::status(end))?;
                let Extreme::Within(bound) = end else { return Ok(()) };
                self.figure(&format!("{name}_bound"), &Some(bound).into())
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

    fn finding(&mut self, report: &Report, finding: &Finding, format: Format) -> io::Result<()> {
        if let Some(field) = &finding.field {
            self.field("field", safe::json(field))?;
        }
        self.field("exact", finding.is_exact())?;
        if let Some(reading) = &finding.reading {
            if finding.has_words || format != Format::Page {
                self.field("reading", safe::json(reading))?;
            }
            self.strings("notes", &finding.notes)?;
            self.field("yes_or_no", finding.is_yes_or_no)?;
        } else if let Some(rows) = finding.rows() {
            self.field("cut_short", rows.is_cut_short())?;
        }
        if !report.warnings.is_empty() {
            self.strings("warnings", &report.warnings)?;
        }
        if report.sweep.is_swept() {
            let swept = || report.sweep.at(finding.point);
            let values = |spell: fn(Total) -> String| {
                let text = |it: &ParameterValue| {
                    it.number().map_or_else(|| safe::json(&it.to_string()), spell)
                };
                object(swept().map(|(name, value)| (name, text(value))))
            };
            self.field("roll", safe::json(&finding.name))?;
            self.field("parameters", values(total_number))?;
            if swept().filter_map(|(_, value)| value.number()).any(is_past_doubles) {
                self.field("parameters_text", values(in_quotes))?;
            }
        }
        if let Some(bound) = finding.error_bound() {
            self.field("error_bound", bound)?;
        }
        if let Question::Rolls { seed, .. } = report.question {
            self.quoted("seed", seed)?;
        }
        if let Some(Sampling { plays, seed }) = finding.sampling {
            self.field("samples", plays)?;
            self.quoted("seed", seed)?;
        }
        finding.figures.iter().try_for_each(|(name, figure)| self.figure(name, figure))?;
        match &finding.list {
            List::None | List::Options(_) => Ok(()),
            List::Table(reported) => self.table(reported, finding.sampling),
            List::Modes(modes) => self.modes(modes),
            List::Rolls { rolls, is_named } => self.rolls(rolls, *is_named),
        }
    }

    fn modes(&mut self, modes: &Modes) -> io::Result<()> {
        if !modes.named.is_empty() {
            return self.list("modes", modes.named.iter().map(value));
        }
        let ends = || modes.totals().map(|range| range.into_inner());
        let ties = |spell: fn(Total) -> String| {
            ends().map(move |(a, b)| format!("[{},{}]", spell(a), spell(b)))
        };
        self.list("modes", ties(total_number))?;
        if ends().any(|(a, b)| is_past_doubles(a) || is_past_doubles(b)) {
            self.list("modes_text", ties(in_quotes))?;
        }
        Ok(())
    }

    fn rolls(&mut self, rolls: &[Rolled], is_named: bool) -> io::Result<()> {
        let outcomes = || rolls.iter().map(Rolled::outcome);
        let totals = || outcomes().filter(|_| !is_named).filter_map(Outcome::total);
        self.list(if is_named { "outcomes" } else { "totals" }, outcomes().map(value))?;
        let exactly = [
            ("outcomes_text", is_named && outcomes().any(outruns_doubles)),
            ("total_fractions", totals().any(|total| total.to_i64().is_none())),
            ("totals_text", totals().any(is_past_doubles)),
        ];
        for (name, _) in exactly.into_iter().filter(|(_, is_needed)| *is_needed) {
            self.list(name, outcomes().map(as_string))?;
        }
        self.list("details", rolls.iter().map(|rolled| safe::json(rolled.detail())))?;
        if cost::has_moves(rolls) {
            self.list("moves", rolls.iter().map(moves))?;
        }
        let counts = tally::counts(rolls);
        if counts.is_empty() {
            return Ok(());
        }
        let line =
            |(outcome, count)| format!("{{\"outcome\":{},\"count\":{count}}}", value(outcome));
        self.list("tally", counts.into_iter().map(line))
    }

    fn table(&mut self, reported: &ReportedTable, sampling: Option<Sampling>) -> io::Result<()> {
        let rows = &reported.rows;
        match rows.beyond() {
            Some(beyond) => self.figure("beyond", &FieldValue::Chance(beyond.clone()))?,
            None => self.field("beyond", 0)?,
        }
        if let Some(bins) = &reported.bins {
            self.field("bins", "[")?;
            for (index, bin) in bins.iter().enumerate() {
                let separator = if index == 0 { "" } else { "," };
                write!(self.out, "{separator}{{\"from\":{}", total_number(bin.from))?;
                write_digits(self.out, "from", bin.from)?;
                self.figure("to", &Some(bin.to).into())?;
                write!(self.out, ",\"p\":{}}}", bin.chance)?;
            }
            return self.out.write_all(b"]");
        }
        let (start, outcome, exactly) = if rows.is_named() {
            let exactly = Piece::of(|row| match row.outcome() {
                it if outruns_doubles(&it) => format!(",\"outcome_text\":{}", as_string(&it)),
                _ => String::new(),
            });
            ("\n{\"outcome\":", Piece::of(|row| value(&row.outcome())), exactly)
        } else {
            let exactly = Piece::Of(Box::new(|text, row| {
                _ = row.total().map(|total| write_digits(text, "total", total))
            }));
            ("\n{\"total\":", Piece::Total, exactly)
        };
        let mut pieces = vec![Piece::Separator(","), Piece::fixed(start), outcome];
        pieces.extend([Piece::fixed(",\"p\":"), Piece::Chance(None), exactly]);
        if let Some(denominator) = rows.denominator().filter(|_| self.fractions) {
            self.quoted("denominator", denominator)?;
            pieces.extend([Piece::fixed(",\"count\":\""), Piece::Count, Piece::fixed("\"")]);
        }
        pieces.extend(sampling.map(|sampling| {
            Piece::of(move |row| {
                let [low, high] = sampling.interval(row.chance());
                format!(",\"p_low\":{low},\"p_high\":{high}")
            })
        }));
        pieces.push(Piece::fixed("}"));
        self.field("rows", "[")?;
        rows::write(self.out, rows, &pieces, self.ctx)?;
        self.out.write_all(b"]")
    }
}
