//! The CSV form: tidy, with a row per observation.

use std::io::{self, Write};

use super::digits::Digits;
use super::figures::{self, Share, total_number};
use super::series::Series;
use super::{Body, Layout, Output, Report, printing, safe};
use crate::answer::{Chance, Figure, Row};
use crate::context::Context;
use crate::number::Total;

/// Named cells, which hold only numbers and so need no quoting.
type Cells = Vec<(String, String)>;

struct Sheet<'a> {
    report: &'a Report,
    places: Option<usize>,
    has_bounds: bool,
    has_beyond: bool,
    has_fractional_totals: bool,
}

pub(super) fn write(
    report: &Report,
    out: &mut dyn Write,
    layout: &Layout,
    ctx: &Context,
) -> io::Result<()> {
    let sheet = Sheet {
        report,
        places: layout.digits,
        has_bounds: report.outputs.iter().any(|output| output.body.error_bound().is_some()),
        has_beyond: report.tables().any(|(_, series)| series.rows.beyond().is_some()),
        has_fractional_totals: report.tables().any(|(_, series)| series.rows.legend.is_some()),
    };
    let has_bins = report.tables().any(|(_, series)| series.bins.is_some());
    if report.outputs.is_empty() {
        return out.write_all(b"label,total,p,exact\n");
    }
    let mut needs_header = true;
    for output in &report.outputs {
        let values = output.values.iter().map(|&value| total_number(value));
        let start = record(std::iter::once(safe::cell(&output.name)).chain(values))?;
        let (end_names, end): (Vec<_>, Vec<_>) = sheet.closing_cells(output).into_iter().unzip();
        let end = end.join(",");
        let header = |out: &mut dyn Write, names: Vec<String>| {
            let is_taken =
                |name: &String| name == "label" || names.contains(name) || end_names.contains(name);
            let column =
                |name: &String| safe::cell(name) + if is_taken(name) { "_parameter" } else { "" };
            let swept: Vec<_> = report.swept.iter().map(column).collect();
            let all =
                std::iter::once("label".into()).chain(swept).chain(names).chain(end_names.clone());
            writeln!(out, "{}", record(all)?)
        };
        match &output.body {
            Body::Table(series) if !has_bins => {
                if std::mem::take(&mut needs_header) {
                    header(out, sheet.row_names())?;
                }
                sheet.write_rows(out, series, &start, &end, ctx)?;
            }
            body => {
                for cells in sheet.observations(body) {
                    let (names, cells): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
                    if std::mem::take(&mut needs_header) {
                        header(out, names)?;
                    }
                    writeln!(out, "{start},{},{end}", record(cells.into_iter())?)?;
                    printing::tick(ctx, 500)?;
                }
            }
        }
    }
    Ok(())
}

/// Cells joined and quoted, without a line end.
fn record(cells: impl Iterator<Item = String>) -> io::Result<String> {
    // Spreadsheets in much of the world split at semicolons, and must not find a formula after one.
    let cells: Vec<_> = cells.collect();
    let style = match cells.iter().any(|cell| cell.contains(';')) {
        true => ::csv::QuoteStyle::NonNumeric,
        false => ::csv::QuoteStyle::Necessary,
    };
    let mut writer =
        ::csv::WriterBuilder::new().quote_style(style).buffer_capacity(256).from_writer(Vec::new());
    writer.write_record(cells)?;
    let bytes = writer.into_inner().map_err(|error| error.into_error())?;
    Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\n').into())
}

impl Sheet<'_> {
    fn closing_cells(&self, output: &Output) -> Cells {
        let mut cells = Cells::new();
        if let (Body::Table(series), true) = (&output.body, self.has_beyond) {
            let beyond =
                series.rows.beyond().map_or("0".into(), |beyond| self.decimal(beyond.into()));
            cells.push(("beyond".into(), beyond));
        }
        if self.has_bounds {
            let bound = output.body.error_bound().map(|bound| bound.to_string());
            cells.push(("error_bound".into(), bound.unwrap_or_default()));
        }
        cells.push(("exact".into(), output.body.is_exact().to_string()));
        cells
    }

    fn decimal(&self, share: Share) -> String {
        self.places.map_or_else(|| share.value.to_string(), |places| share.decimal(places))
    }

    fn row_names(&self) -> Vec<String> {
        let fraction = self.has_fractional_totals.then_some("total_fraction");
        let counts =
            self.report.fractions.then_some(["count", "denominator"]).into_iter().flatten();
        ["total"].into_iter().chain(fraction).chain(["p"]).chain(counts).map(String::from).collect()
    }

    fn write_rows(
        &self,
        out: &mut dyn Write,
        series: &Series,
        start: &str,
        end: &str,
        ctx: &Context,
    ) -> io::Result<()> {
        let rows = &series.rows;
        let whole = rows.denominator();
        let denominator = whole.as_ref().filter(|_| self.report.fractions).map(ToString::to_string);
        let words = if denominator.is_some() { rows.table.words() } else { 0 };
        let digits = Digits::new(words as usize, rows.table.len());
        printing::write_rows(out, rows, words, ctx, |text, row: Row<'_>| {
            _ = write!(text, "{start},{},", total_number(row.total()));
            if self.has_fractional_totals {
                _ = write!(text, "{},", row.total());
            }
            let ratio = self.places.and_then(|_| Some((row.count()?.0, whole.clone()?.0)));
            text.extend(
                self.decimal(Share { value: row.chance(), ratio, is_certain: false }).bytes(),
            );
            if let Some(denominator) = &denominator {
                text.push(b',');
                digits.push(text, rows.table.count(row.position));
                _ = write!(text, ",{denominator}");
            }
            _ = writeln!(text, ",{end}");
        })
    }

    fn with_fraction(
        &self,
        name: &str,
        value: String,
        fraction: Option<&crate::Fraction>,
    ) -> Cells {
        let mut cells = vec![(name.into(), value)];
        if self.report.fractions {
            cells.push((
                format!("{name}_fraction"),
                fraction.map(ToString::to_string).unwrap_or_default(),
            ));
        }
        cells
    }

    fn chance(&self, name: &str, chance: &Chance) -> Cells {
        self.with_fraction(name, self.decimal(chance.into()), chance.fraction())
    }

    fn number(&self, figure: &Figure) -> String {
        self.places.map_or_else(
            || figure.value().to_string(),
            |places| figures::figure_text(figure, places),
        )
    }

    fn figure(&self, name: &str, figure: &Figure) -> Cells {
        self.with_fraction(name, self.number(figure), figure.fraction())
    }

    fn observations<'a>(&'a self, body: &'a Body) -> Box<dyn Iterator<Item = Cells> + 'a> {
        let cell = |name: &str, value: String| vec![(name.to_owned(), value)];
        let total = move |name: &str, total: Option<Total>| {
            cell(name, total.map(total_number).unwrap_or_default())
        };
        let between = move |from, to| [total("from", Some(from)), total("to", Some(to))].concat();
        let one = match body {
            Body::Table(series) => {
                let bin = move |row: Row<'_>| {
                    let (from, to) = series.span(row.position);
                    [between(from, to), self.chance("p", &Chance::float(row.chance()))].concat()
                };
                return Box::new(series.rows.rows().map(bin));
            }
            Body::Modes(modes) => {
                let tie = move |range: std::ops::RangeInclusive<Total>| {
                    [total("mode", Some(modes.smallest())), between(*range.start(), *range.end())]
                        .concat()
                };
                return Box::new(modes.ranges().map(tie));
            }
            Body::Rolls(rolls) => {
                let roll = move |rolled: &crate::Rolled| {
                    [
                        total("total", Some(rolled.total())),
                        cell("detail", safe::cell(rolled.detail())),
                    ]
                    .concat()
                };
                return Box::new(rolls.iter().map(roll));
            }
            Body::Mean(mean) => self.figure("mean", mean),
            Body::Chance(chance) => self.chance("p", chance),
            Body::Residue(residue) => cell("residue", residue.to_string()),
            Body::Stats(stats) => [
                total("min", stats.min),
                total("max", stats.max),
                self.figure("mean", &stats.mean),
                self.figure("variance", &stats.variance),
                cell("sd", self.number(&Figure::float(stats.deviation()))),
                total("median", stats.median),
                total("mode", stats.mode),
            ]
            .concat(),
            Body::Threshold(found) => {
                [total("total", Some(found.total)), self.chance("p", &found.chance)].concat()
            }
            Body::Versus(odds) => [
                self.chance("win", &odds.win),
                self.chance("tie", &odds.tie),
                self.chance("lose", &odds.lose),
            ]
            .concat(),
        };
        Box::new(std::iter::once(one))
    }
}
