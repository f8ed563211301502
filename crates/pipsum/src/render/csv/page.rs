//! The columns that [`Format::PageCsv`](crate::Format::PageCsv) adds for the web page's controls:
//! the view, the threshold, the parameters that are not swept, and the dialect.

use super::{Line, cell, text_cell, value_cell};
use crate::ask::request::{Finding, Report, ReportedTable, View};
use crate::number::Float;
use crate::render::rows::Piece;
use crate::render::view::lines::ShownLine;
use crate::render::view::rounding::{ShownChance, total_number};
use crate::render::view::running::RunningChances;

/// The names of the added columns that some finding fills.
pub(super) fn columns(report: &Report) -> Vec<String> {
    let mut names = indexmap::IndexSet::new();
    for finding in &report.findings {
        names.extend(chances(report, finding, |_| Vec::new()).into_iter().map(|cell| cell.0));
    }
    names.into_iter().chain(parameters(report).map(|cell| cell.0)).collect()
}

pub(super) fn cells<'a>(report: &Report, finding: &Finding) -> Line<'a> {
    let mut line = chances(report, finding, |reported| running(reported, report.view));
    line.extend(parameters(report));
    line
}

/// `running` gives the chance in the report's view at each position of a table.
fn chances<'a>(
    report: &Report,
    finding: &Finding,
    running: impl Fn(&ReportedTable) -> Vec<String>,
) -> Line<'a> {
    let mut line = Line::new();
    let mut add = |name: &str, chance, slack: Float| {
        line.push((name.into(), chance));
        line.extend(
            (!slack.is_zero()).then(|| cell(format!("{name}_error_bound"), slack.to_string())),
        );
    };
    let table = finding.table().filter(|_| !finding.is_yes_or_no && !finding.is_named());
    if let Some(reported) = table.filter(|_| report.view != View::Exactly) {
        let name = if report.view == View::AtLeast { "p_at_least" } else { "p_at_most" };
        let chances = running(reported);
        add(name, Piece::of(move |row| chances[row.position].clone()), reported.slack(report.view));
    }
    if let Some((total, chance)) = report.threshold.zip(finding.at_least.as_ref()) {
        add("threshold", Piece::fixed(total_number(total)), Float::ZERO);
        // In a sweep it is the finding's own figure.
        if !report.is_compact {
            let digits = Piece::fixed(ShownChance::from(chance).decimal(None));
            add("p_threshold", digits, chance.error_bound().unwrap_or_default());
        }
    }
    line
}

fn running(reported: &ReportedTable, view: View) -> Vec<String> {
    let mut reader = RunningChances::new(reported, view, false);
    let chance = |position| {
        let (from, to) = reported.span(position);
        reader.read(ShownLine::new(Some(from), Some(to))).unwrap_or_default().decimal(None)
    };
    (0..reported.rows.table.len()).map(chance).collect()
}

fn parameters<'a>(report: &Report) -> impl Iterator<Item = (String, Piece<'a>)> {
    let column = |name| text_cell(&format!("{name}_parameter"));
    let fixed = report.fixed.iter().map(move |(name, value)| cell(column(name), value_cell(value)));
    fixed.chain(report.dialect.map(|dialect| cell("dialect", dialect.to_string())))
}
