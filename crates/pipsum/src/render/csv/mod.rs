//! The CSV form: tidy, with a row per observation.

mod games;

use std::io::{self, Write};

use super::rows::{self, Piece};
use super::view::record::{self, FieldValue, Record};
use super::view::rounding::{self, ShownChance, total_number};
use super::view::wording;
use super::{Layout, cost, safe};
use crate::ask::request::{Content, Finding, Report, ReportedTable};
use crate::context::Context;
use crate::number::Chance;
use crate::table::Extreme;

/// Cells under the names of their columns.
type NamedCells = Vec<(String, String)>;

struct Sheet<'a> {
    report: &'a Report,
    places: Option<usize>,
    /// Whether the rows are the choices, in place of the answers.
    is_strategy: bool,
    has_fields: bool,
    has_bounds: bool,
    has_beyond: bool,
    has_cuts: bool,
    has_unknown_ends: bool,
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
        is_strategy: report.choices().next().is_some(),
        has_fields: report.findings.iter().any(|finding| finding.field.is_some()),
        has_bounds: report
            .findings
            .iter()
            .any(|finding| record::error_bound(&finding.content).is_some()),
        has_unknown_ends: report
            .findings
            .iter()
            .flat_map(ends)
            .any(|(_, end)| matches!(end, Extreme::Within(_) | Extreme::Unknown)),
        has_cuts: report.tables().any(|(_, reported)| reported.rows.is_cut_short()),
        has_beyond: report.findings.iter().any(|finding| beyond(finding).is_some()),
        has_fractional_totals: report.tables().any(|(_, reported)| reported.rows.legend.is_some()),
    };
    let has_bins = report.tables().any(|(_, reported)| reported.bins.is_some());
    if report.findings.is_empty() {
        return out.write_all(b"label,total,p,exact\n");
    }
    let (outcomes, situations) =
        (games::OutcomeColumns::of(report), games::situation_names(report));
    let mut needs_header = true;
    for finding in &report.findings {
        let values = report.sweep.at(finding.point).map(|(_, value)| {
            value.number().map_or_else(|| safe::cell(&value.to_string()), total_number)
        });
        let start = joined(std::iter::once(safe::cell(&finding.name)).chain(values))?;
        let (end_names, end): (Vec<_>, Vec<_>) = sheet.closing_cells(finding).into_iter().unzip();
        let end = end.join(",");
        let header = |out: &mut dyn Write, names: Vec<String>| {
            let is_taken =
                |name: &str| name == "label" || names.iter().chain(&end_names).any(|n| n == name);
            let column = |name| safe::cell(name) + if is_taken(name) { "_parameter" } else { "" };
            let swept: Vec<_> = report.sweep.names().map(column).collect();
            let all =
                std::iter::once("label".into()).chain(swept).chain(names).chain(end_names.clone());
            writeln!(out, "{}", joined(all)?)
        };
        let observations = match (&finding.content, &outcomes) {
            _ if sheet.is_strategy => games::choice_rows(&situations, finding),
            (_, Some(columns)) => sheet.outcome_rows(columns, finding),
            (Content::Table(reported), None) if !has_bins => {
                if std::mem::take(&mut needs_header) {
                    header(out, sheet.row_names())?;
                }
                sheet.write_rows(out, reported, &start, &end, ctx)?;
                continue;
            }
            (content, None) => {
                Box::new(record::observations(content).map(|record| sheet.cells(finding, record)))
            }
        };
        for cells in observations {
            let (names, cells): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
            if std::mem::take(&mut needs_header) {
                header(out, names)?;
            }
            writeln!(out, "{start},{},{end}", joined(cells.into_iter())?)?;
            cost::tick(ctx, 500)?;
        }
    }
    Ok(())
}

fn beyond(finding: &Finding) -> Option<&Chance> {
    match &finding.content {
        Content::Table(reported) => reported.rows.beyond(),
        Content::Outcomes(table) => table.beyond.as_ref(),
        _ => None,
    }
}

/// The ends of statistics, under the columns that tell an unknown one from an endless one.
fn ends(finding: &Finding) -> impl Iterator<Item = (&'static str, Extreme)> {
    let Content::Stats(stats) = &finding.content else { return None.into_iter().flatten() };
    Some([("min_status", stats.lowest), ("max_status", stats.highest)]).into_iter().flatten()
}

/// Cells joined and quoted, without a line end.
fn joined(cells: impl Iterator<Item = String>) -> io::Result<String> {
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
    fn closing_cells(&self, finding: &Finding) -> NamedCells {
        let mut cells = NamedCells::new();
        if self.has_beyond {
            let beyond = beyond(finding).map_or("0".into(), |beyond| self.cell(&beyond.into()));
            cells.push(("beyond".into(), beyond));
        }
        if self.has_bounds {
            let bound = record::error_bound(&finding.content).map(|bound| bound.to_string());
            cells.push(("error_bound".into(), bound.unwrap_or_default()));
        }
        cells.push(("exact".into(), record::is_exact(&finding.content).to_string()));
        for (name, end) in ends(finding).filter(|_| self.has_unknown_ends) {
            cells.push((name.into(), wording::status(end).into()));
        }
        if self.has_cuts {
            cells.push(("cut_short".into(), record::is_cut_short(&finding.content).to_string()));
        }
        cells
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
        reported: &ReportedTable,
        start: &str,
        end: &str,
        ctx: &Context,
    ) -> io::Result<()> {
        let whole = reported.rows.denominator().filter(|_| self.report.fractions);
        let denominator = whole.as_ref().map_or_else(String::new, |whole| format!(",{whole}"));
        let (start, end) = (format!("{start},"), format!("{denominator},{end}\n"));
        let mut pieces = vec![Piece::Fixed(&start), Piece::Total];
        if self.has_fractional_totals {
            pieces.push(Piece::OfTotal(|text, total| _ = write!(text, ",{total}")));
        }
        pieces.extend([Piece::Fixed(","), Piece::Chance(self.places)]);
        if whole.is_some() {
            pieces.extend([Piece::Fixed(","), Piece::Count]);
        }
        pieces.push(Piece::Fixed(&end));
        rows::write(out, &reported.rows, &pieces, ctx)
    }

    /// Every row has the same columns, so a fraction that is not known leaves its cell empty.
    fn cells(&self, finding: &Finding, record: Record<'_>) -> NamedCells {
        let mut cells = NamedCells::new();
        if self.has_fields {
            cells.push(("field".into(), safe::cell(finding.field.as_deref().unwrap_or_default())));
        }
        for (name, datum) in record {
            cells.push((name.into(), self.cell(&datum)));
            if self.report.fractions && datum.is_real() {
                let fraction = datum.fraction().map(ToString::to_string);
                cells.push((format!("{name}_fraction"), fraction.unwrap_or_default()));
            }
        }
        cells
    }

    fn cell(&self, datum: &FieldValue<'_>) -> String {
        match (datum, self.places) {
            (FieldValue::Total(total), _) => total.map(total_number).unwrap_or_default(),
            (FieldValue::OpenEnd(_), _) => String::new(),
            (FieldValue::Chance(chance), places) => ShownChance::from(&**chance).decimal(places),
            (FieldValue::Figure(figure), Some(places)) => rounding::figure_text(figure, places),
            (FieldValue::Figure(figure), None) => figure.value().to_string(),
            (&FieldValue::Deviation(deviation), Some(places)) => {
                rounding::deviation_text(deviation, places)
            }
            (FieldValue::Deviation(deviation), None) => deviation.to_string(),
            (FieldValue::Residue(residue), _) => residue.to_string(),
            (FieldValue::Text(text), _) => safe::cell(text),
            (FieldValue::Outcome(outcome), _) => games::cell(outcome),
        }
    }
}
