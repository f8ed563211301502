//! A sweep as one compact table: a row per value, a column per roll.

use std::io;

use super::{BOLD, DIM, Page, grid, joint_accuracy, paint};
use crate::report::safe::{printable, shortened};
use crate::report::sweep::{Column, Score};
use crate::report::{Question, printing};

/// A roll with a longer name heads its column with a letter or a number.
const NAME_COLUMNS: usize = 20;
const BEST: &str = " *";

impl Page<'_> {
    pub(super) fn sweep(&mut self) -> io::Result<()> {
        let (report, columns) = (self.report, self.report.columns());
        let is_numbered = report.question != Question::Versus
            && columns.iter().any(|column| shortened(&column.name, NAME_COLUMNS).ends_with('…'));
        for (index, output) in report.outputs.iter().step_by(report.per_roll).enumerate() {
            if is_numbered && columns.len() > 1 {
                self.line(&paint(self.layout, DIM, &format!("roll {}", index + 1)))?;
            }
            self.heading(output)?;
        }
        self.line("")?;
        let title = |(index, column): (usize, &Column)| match columns.len() {
            1 => report.subject() + "  ",
            _ if is_numbered => format!("roll {}  ", index + 1),
            _ => printable(&column.name) + "  ",
        };
        let names = report.swept.iter().map(|name| printable(name));
        let mut rows = vec![names.chain(columns.iter().enumerate().map(title)).collect::<Vec<_>>()];
        let best_overall = highest(columns.iter().flat_map(|column| &column.scores));
        for (row, output) in report.outputs.iter().take(report.per_roll).enumerate() {
            printing::tick(self.ctx, 1000 * columns.len() as u64)?;
            let scores = columns.iter().map(|column| &column.scores[row]);
            let best = if columns.len() == 1 { best_overall } else { highest(scores.clone()) };
            let cell = |score: &Score| {
                let is_best =
                    score.value().is_some() && best.is_some_and(|best| !score.is_below(best));
                self.score(score) + if is_best { BEST } else { "  " }
            };
            rows.push(
                output.values.iter().map(ToString::to_string).chain(scores.map(cell)).collect(),
            );
        }
        let widths = grid::widths(&rows);
        for (index, row) in rows.iter().enumerate() {
            let cell = |(cell, &width): (&String, &usize)| match grid::flush_right(cell, width) {
                text if index == 0 || cell.ends_with(BEST) => paint(self.layout, BOLD, &text),
                text => text,
            };
            self.line(&row.iter().zip(&widths).map(cell).collect::<Vec<_>>().join("  "))?;
        }
        self.line("")?;
        let marks = match (best_overall, columns.len()) {
            (None, _) => "",
            (_, 1) => "; * marks the highest",
            _ => "; * marks the highest in each row",
        };
        self.remark(&format!("{}{marks} ({})", report.subject(), joint_accuracy(&report.outputs)))
    }

    fn score(&self, score: &Score) -> String {
        let text = score.text(self.places());
        match score
            .fraction()
            .filter(|_| self.report.fractions && !matches!(score, Score::Total(_)))
        {
            Some(fraction) => format!("({fraction}) {text}"),
            None => text,
        }
    }
}

fn highest<'a>(scores: impl Iterator<Item = &'a Score>) -> Option<&'a Score> {
    let known = scores.filter(|score| score.value().is_some());
    known.reduce(|best, score| if best.is_below(score) { score } else { best })
}
